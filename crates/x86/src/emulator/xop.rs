//! AMD's own vector instructions: XOP, and the bit fields of SSE4A.

use super::step::{Handled, Step};
use super::vector::{Vector, saturated, split_lanes};

/// In the order of their immediates.
pub const COMPARISONS: [&str; 8] = ["lt", "le", "gt", "ge", "eq", "neq", "false", "true"];

impl Step<'_, '_, '_> {
    fn inputs<const N: usize>(&mut self) -> Result<[Vector; N], whyasm_judge::Failure> {
        let mut inputs = [Vector::default(); N];
        for (index, input) in inputs.iter_mut().enumerate() {
            *input = self.vector(index + 1, self.length())?;
        }
        Ok(inputs)
    }

    pub fn xop(&mut self, name: &str) -> Handled {
        match (name, split_lanes(name)) {
            ("extrq" | "insertq", _) => self.bit_field(name == "insertq"),
            ("pcmov", _) => {
                let [a, b, mask] = self.inputs()?;
                self.give_lanes(8, |it| a.lane(8, it) & mask.lane(8, it) | b.lane(8, it) & !mask.lane(8, it))
            }
            ("pperm", _) => {
                let [a, b, control] = self.inputs()?;
                self.give_lanes(1, |index| {
                    let control = usize::from(control.0[index]);
                    let byte = [a, b][control >> 4 & 1].0[control & 15];
                    let changed = [byte, byte.reverse_bits(), 0, (byte as i8 >> 7) as u8][control >> 6];
                    (if control & 32 == 0 { changed } else { !changed }).into()
                })
            }
            ("permil2ps" | "permil2pd", _) => {
                let ([a, b, control], zeroing) = (self.inputs()?, self.immediate().unwrap_or(0) & 3);
                let (size, count) = if name.ends_with('s') { (4, 4) } else { (8, 2) };
                self.give_lanes(size, |index| match control.lane(size, index) as usize {
                    control if zeroing >= 2 && control >> 3 & 1 != zeroing & 1 => 0,
                    control => [a, b][control >> 2 & 1].lane(size, index / count * count + (control & 3) * count / 4),
                })
            }
            (_, Some((stem @ ("prot" | "pshl" | "psha"), size))) => {
                let ([value, counts], is_uniform, bits) =
                    (self.inputs()?, self.immediate().is_some(), 8 * size as i128);
                self.give_lanes(size, |index| {
                    let (count, lane) = (
                        counts.number(1, if is_uniform { 0 } else { index * size }, true),
                        value.number(size, index, stem == "psha"),
                    );
                    (match count.rem_euclid(bits) {
                        by if stem == "prot" => lane << by | lane >> (bits - by),
                        by if count >= 0 => lane << by,
                        _ => lane >> ((-count - 1) % bits + 1),
                    }) as u64
                })
            }
            (_, Some((stem, size))) if let Some(rest) = stem.strip_prefix("pcom") => {
                let (test, is_signed) = rest.strip_suffix('u').map_or((rest, true), |test| (test, false));
                let Some(number) = COMPARISONS.iter().position(|known| *known == test).or(self.immediate()) else {
                    return Ok(false);
                };
                let [a, b] = self.inputs()?;
                self.give_lanes(size, |index| {
                    let [a, b] = [a, b].map(|input| input.number(size, index, is_signed));
                    u64::MAX * u64::from([a < b, a <= b, a > b, a >= b, a == b, a != b, false, true][number & 7])
                })
            }
            (_, Some((stem, to))) if let Some((kind @ ("phadd" | "phaddu" | "phsub"), from)) = split_lanes(stem) => {
                let ([value], count) = (self.inputs()?, to / from);
                let term = |it: usize| {
                    value.number(from, it, kind != "phaddu") * if kind == "phsub" && it % 2 == 1 { -1 } else { 1 }
                };
                self.give_lanes(to, |index| (index * count..(index + 1) * count).map(term).sum::<i128>() as u64)
            }
            _ => self.multiply_and_add(name),
        }
    }

    fn multiply_and_add(&mut self, name: &str) -> Handled {
        let Some((kind @ ("pma" | "pmad"), rest)) = name.split_once("cs") else { return Ok(false) };
        // The bytes of the factors and of the sums, and which factors under a sum's lane are multiplied.
        let (from, to, taken) = match (kind, rest.trim_start_matches('s')) {
            ("pmad", "wd") => (2, 4, 0..2),
            (_, "ww") => (2, 2, 0..1),
            (_, "wd") => (2, 4, 1..2),
            (_, "dd") => (4, 4, 0..1),
            (_, "dql") => (4, 8, 0..1),
            (_, "dqh") => (4, 8, 1..2),
            _ => return Ok(false),
        };
        let [a, b, addend] = self.inputs()?;
        self.give_lanes(to, |index| {
            let products = taken
                .clone()
                .map(|it| index * to / from + it)
                .map(|it| a.number(from, it, true) * b.number(from, it, true));
            let sum = products.sum::<i128>() + addend.number(to, index, true);
            (if rest.starts_with('s') { saturated(sum, to, true) } else { sum }) as u64
        })
    }

    /// The upper half of the result is undefined.
    fn bit_field(&mut self, inserts: bool) -> Handled {
        let (old, other, count) = (self.get(0, 8)?, self.vector(1, 16)?, self.instruction.operands.len());
        let (length, offset) = match self.immediate() {
            Some(offset) => (self.get(count.saturating_sub(2), 1)?, offset as u64),
            None => [0, 1].map(|byte| other.lane(1, 8 * usize::from(inserts) + byte)).into(),
        };
        let (mask, offset) = (u64::MAX >> (length.wrapping_neg() & 63), offset & 63);
        let value =
            if inserts { old & !(mask << offset) | (other.lane(8, 0) & mask) << offset } else { old >> offset & mask };
        let garbage = self.state.garbage.bits();
        self.give_lanes(8, |index| [value, garbage][index % 2])
    }
}
