//! Vector instructions that move whole values or single lanes: loads, stores, inserts, extracts and broadcasts.

use super::flags::Flags;
use super::reader::Operand;
use super::step::{Handled, Step};
use super::vector::{Vector, split_floats, split_lanes};
use whyasm_judge::cpu::unable;

impl Step<'_, '_, '_> {
    pub fn vector_move(&mut self, name: &str) -> Handled {
        let (length, operands, immediate) = (self.length(), &self.instruction.operands, self.immediate().unwrap_or(0));
        let stores = operands.first().is_some_and(Operand::is_memory);
        match name {
            "movaps" | "movapd" | "movups" | "movupd" | "movdqa" | "movdqu" | "lddqu" | "movntps" | "movntpd"
            | "movntdq" | "movntdqa" => self.source(length).and_then(|value| self.give_vector(length, value)),
            "movd" | "movq" | "movss" | "movsd" | "movntss" | "movntsd" => {
                let is_long =
                    matches!(name, "movq" | "movsd" | "movntsd") || operands.iter().any(|it| it.bytes() == Some(8));
                let (size, merges) =
                    (if is_long { 8 } else { 4 }, name.len() > 4 && operands.iter().all(Operand::is_vector));
                let (rest, value) = if merges { self.sources(size)? } else { (Vector::default(), self.source(size)?) };
                self.give_vector(size, rest.with(size, 0, value.lane(size, 0)))
            }
            "movlps" | "movlpd" | "movhps" | "movhpd" | "movlhps" | "movhlps" => {
                let (to, from) =
                    (usize::from(name.starts_with("movhp") || name == "movlhps"), usize::from(name == "movhlps"));
                let (rest, value) = if stores { (Vector::default(), self.source(8)?) } else { self.sources(8)? };
                self.give_vector(
                    8,
                    if stores { rest.with(8, 0, value.lane(8, to)) } else { rest.with(8, to, value.lane(8, from)) },
                )
            }
            "pmovmskb" | "movmskps" | "movmskpd" => {
                let (size, value) = (split_floats(name).map_or(1, |found| found.1), self.source(length)?);
                let mask = (0..length / size).map(|index| u64::from(value.is_negative(size, index)) << index).sum();
                self.give(4, mask).map(|()| true)
            }
            "ptest" | "testps" | "testpd" => {
                let (a, b) = (self.vector(0, length)?, self.vector(1, length)?);
                let (size, tested) =
                    split_floats(name).map_or((8, u64::MAX), |(_, size, _)| (size, 1 << (8 * size - 1)));
                let is_clear =
                    |flip: u64| (0..length / size).all(|it| (a.lane(size, it) ^ flip) & b.lane(size, it) & tested == 0);
                self.state.flags = Flags { zero: is_clear(0), carry: is_clear(u64::MAX), ..Flags::default() };
                Ok(true)
            }
            "zeroupper" | "zeroall" => {
                let kept = if name == "zeroall" { 0 } else { 16 };
                self.state.vectors.iter_mut().for_each(|vector| vector.0[kept..].fill(0));
                Ok(true)
            }
            "extractf128" | "extracti128" => {
                let value = self.source(32)?;
                self.give_vector(16, Vector::of(16, 8, |index| value.lane(8, immediate % 2 * 2 + index)))
            }
            "insertf128" | "inserti128" => {
                let (rest, half) = self.sources(16)?;
                self.give_lanes(8, |index| {
                    if index / 2 == immediate % 2 { half.lane(8, index % 2) } else { rest.lane(8, index) }
                })
            }
            "insertps" => {
                let (rest, value) = self.sources(4)?;
                let from = if operands.iter().any(Operand::is_memory) { 0 } else { immediate >> 6 };
                let merged = rest.with(4, immediate >> 4 & 3, value.lane(4, from));
                self.give_lanes(4, |index| if immediate >> index & 1 == 1 { 0 } else { merged.lane(4, index) })
            }
            "extractps" => self.extract(4, immediate),
            "broadcastss" => self.broadcast(4),
            "broadcastsd" => self.broadcast(8),
            "broadcastf128" | "broadcasti128" => self.broadcast(16),
            "maskmovps" | "pmaskmovd" => self.masked(4, stores),
            "maskmovpd" | "pmaskmovq" => self.masked(8, stores),
            _ => match split_floats(name).map(|(stem, size, _)| (stem, size)).or(split_lanes(name)) {
                Some(("pextr", size)) => self.extract(size, immediate),
                Some(("pbroadcast", size)) => self.broadcast(size),
                Some(("pinsr", size)) => {
                    let (rest, value) = self.sources(size)?;
                    self.give_vector(16, rest.with(size, immediate % (16 / size), value.lane(size, 0)))
                }
                Some(("gatherd" | "pgatherd", size)) => self.gather(4, size),
                Some(("gatherq" | "pgatherq", size)) => self.gather(8, size),
                Some((stem, to)) if let Some((kind @ ("pmovsx" | "pmovzx"), from)) = split_lanes(stem) => {
                    let value = self.source(length / to * from)?;
                    self.give_lanes(to, |index| value.number(from, index, kind == "pmovsx") as u64)
                }
                _ => Ok(false),
            },
        }
    }

    fn extract(&mut self, size: usize, index: usize) -> Handled {
        let value = self.source(16)?.lane(size, index % (16 / size));
        self.give(size, value).map(|()| true)
    }

    fn broadcast(&mut self, size: usize) -> Handled {
        let value = self.source(size)?;
        self.give_lanes(1, |index| value.lane(1, index % size))
    }

    /// A lane that is masked off is not reached at all.
    fn masked(&mut self, size: usize, stores: bool) -> Handled {
        let (mask, start) = (self.vector(1, 32)?, self.address(self.operand(if stores { 0 } else { 2 })?)?);
        let mut value = if stores { self.vector(2, 32)? } else { Vector::default() };
        for index in (0..self.length() / size).filter(|&index| mask.is_negative(size, index)) {
            let address = start.wrapping_add((index * size) as u64);
            match stores {
                true => self.space.store(address, size, value.lane(size, index))?,
                false => value = value.with(size, index, self.space.load(address, size)?),
            }
        }
        if stores { Ok(true) } else { self.give_vector(32, value) }
    }

    fn gather(&mut self, index_size: usize, size: usize) -> Handled {
        let (Operand::Memory(place), &Operand::Vector { number: mask, bytes }) = (self.operand(1)?, self.operand(2)?)
        else {
            return unable("an operand is of the wrong kind");
        };
        let Some(Operand::Vector { number, bytes: index_bytes }) = place.index else {
            return unable("it has no indices");
        };
        let (indices, count) = (self.state.vectors[number], (bytes / size).min(index_bytes / index_size));
        let (mask, mut value) = (std::mem::take(&mut self.state.vectors[mask]), self.vector(0, 32)?);
        for lane in (0..count).filter(|&lane| mask.is_negative(size, lane)) {
            let address = self.indexed(place, indices.number(index_size, lane, true) as u64)?;
            value = value.with(size, lane, self.space.load(address, size)?);
        }
        self.give_vector(32, Vector::of(count * size, size, |lane| value.lane(size, lane)))
    }
}
