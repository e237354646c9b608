//! Instructions that only intrinsics ask for: ciphers, strings, sums of products, and the processor's own state.

use super::ciphers::{aes, carryless, checksum};
use super::float::{computed, format};
use super::state::{RAX, RCX, RDI, RDX};
use super::step::{Handled, Step, low};
use super::strings::Matches;
use super::vector::Vector;

/// Rounding to nearest, with every exception masked.
const USUAL_MXCSR: u64 = 0x1f80;

/// A lane of `dpps` or `dppd`. `lane` takes an input's number and an index.
pub fn dot_product(size: usize, index: usize, control: usize, lane: impl Fn(usize, usize) -> u64) -> u64 {
    let (format, count) = (format(size), 16 / size);
    let product = |within: usize| match control >> (4 + within) & 1 {
        0 => 0,
        _ => computed(format, [0, 1].map(|input| lane(input, index / count * count + within)), |[a, b]| a * b),
    };
    let sum = |pair| computed(format, pair, |[a, b]| a + b);
    let pair = |first| sum([first, first + 1].map(product));
    match control >> (index % count) & 1 {
        0 => 0,
        _ if count == 2 => pair(0),
        _ => sum([0, 2].map(pair)),
    }
}

/// A lane of `mpsadbw`.
pub fn sliding_distance(index: usize, control: usize, byte: impl Fn(usize, usize) -> u64) -> u64 {
    let (start, control) = (index / 8 * 16, control >> (index / 8 * 3));
    let (window, block) = (start + (control & 4) + index % 8, start + 4 * (control & 3));
    (0..4).map(|step| byte(0, window + step).abs_diff(byte(1, block + step))).sum()
}

fn block(vector: &Vector, half: usize) -> u128 {
    u128::from(vector.lane(8, 2 * half + 1)) << 64 | u128::from(vector.lane(8, 2 * half))
}

impl Step<'_, '_, '_> {
    fn give_blocks(&mut self, block: impl Fn(usize) -> u128) -> Handled {
        self.give_lanes(8, |index| (block(index / 2) >> (index % 2 * 64)) as u64)
    }

    pub fn special_vector(&mut self, name: &str) -> Handled {
        let (length, control) = (self.length(), self.immediate().unwrap_or(0));
        match name {
            "dpps" | "dppd" => {
                let (inputs, size): ([_; 2], _) = (self.sources(length)?.into(), if name == "dpps" { 4 } else { 8 });
                self.give_lanes(size, |index| {
                    dot_product(size, index, control, |input, it| inputs[input].lane(size, it))
                })
            }
            "mpsadbw" => {
                let inputs: [_; 2] = self.sources(length)?.into();
                self.give_lanes(2, |index| sliding_distance(index, control, |input, it| inputs[input].lane(1, it)))
            }
            "pclmulqdq" => {
                let (a, b) = self.sources(length)?;
                self.give_blocks(|half| {
                    carryless(a.lane(8, 2 * half + (control & 1)), b.lane(8, 2 * half + (control >> 4 & 1)))
                })
            }
            "pcmpistri" | "pcmpistrm" | "pcmpestri" | "pcmpestrm" => {
                let lengths = name.contains('e').then(|| [RAX, RDX].map(|number| self.state.general[number] as i32));
                let matches = Matches::of([self.vector(0, 16)?, self.vector(1, 16)?], lengths, control);
                let written = if self.is_vex() { 32 } else { 16 };
                match name.ends_with('i') {
                    true => self.set(RCX, 4, matches.index()),
                    false => self.state.vectors[0].0[..written].copy_from_slice(&matches.mask().0[..written]),
                }
                self.state.flags = matches.flags;
                Ok(true)
            }
            "maskmovdqu" => {
                let (value, mask, start) = (self.vector(0, 16)?, self.vector(1, 16)?, self.state.general[RDI]);
                for index in (0..16).filter(|&index| mask.is_negative(1, index)) {
                    self.space.store(low(start.wrapping_add(index as u64), self.word), 1, value.lane(1, index))?;
                }
                Ok(true)
            }
            "ldmxcsr" | "stmxcsr" => self.special(name, 4),
            _ if let Some(step) = name.strip_prefix("aes").filter(|step| aes(step, 0, 0).is_some()) => {
                let (state, key) = match step {
                    "imc" | "keygenassist" => (self.source(16)?, Vector::default().with(1, 0, control as u64)),
                    _ => self.sources(length)?,
                };
                self.give_blocks(|half| aes(step, block(&state, half), block(&key, half)).unwrap_or(0))
            }
            _ => Ok(false),
        }
    }

    pub fn special(&mut self, name: &str, bytes: usize) -> Handled {
        match name {
            "crc32" => {
                let bytes = self.operand(1)?.bytes().unwrap_or(bytes);
                let sum = checksum(self.get(0, 4)?, self.get(1, bytes)?, bytes.min(8));
                self.give(4, sum)?;
            }
            "rdtsc" => [RAX, RDX].into_iter().for_each(|number| {
                let ticks = self.state.garbage.bits();
                self.set(number, 4, ticks);
            }),
            "stmxcsr" => self.give(4, USUAL_MXCSR)?,
            // The IR takes floats to be computed in the usual mode, whatever is loaded.
            "ldmxcsr" => _ = self.get(0, 4)?,
            "clflush" => _ = self.get(0, 1)?,
            "monitor" | "mwait" | "int3" => {}
            _ => return Ok(false),
        }
        Ok(true)
    }
}
