//! The registers.

use super::flags::Flags;
use super::reader::GENERAL;
use super::vector::Vector;
use super::x87::Stack;
use whyasm_judge::cpu::{Registers, little_endian};
use whyasm_judge::{Random, Reading};

pub const RAX: usize = 0;
pub const RCX: usize = 1;
pub const RDX: usize = 2;
pub const RBX: usize = 3;
pub const RSP: usize = 4;
pub const RBP: usize = 5;
pub const RSI: usize = 6;
pub const RDI: usize = 7;

/// The judge's numbers for registers go on with the vectors, and then the top of the x87 stack.
pub const XMM0: u8 = 16;
pub const ST0: u8 = 32;

pub struct State {
    pub general: [u64; 16],
    pub vectors: [Vector; 16],
    pub flags: Flags,
    pub x87: Stack,
    /// Gives what the instruction set leaves undefined.
    pub garbage: Random,
}

pub fn general_name(number: usize, word_bytes: usize) -> String {
    let prefix = if word_bytes == 8 { 'r' } else { 'e' };
    GENERAL.get(number).map_or(format!("r{number}"), |name| format!("{prefix}{name}"))
}

pub fn half_name(number: usize, half: usize) -> String {
    if half == 0 { format!("xmm{number}") } else { format!("ymm{number}, upper half") }
}

impl Registers for State {
    fn new(random: &mut Random) -> Self {
        Self {
            general: std::array::from_fn(|_| random.bits()),
            vectors: std::array::from_fn(|_| Vector::of(32, 8, |_| random.bits())),
            flags: Flags::garbage(random),
            x87: Stack::default(),
            garbage: Random::new(random.bits()),
        }
    }

    fn take(&mut self, register: u8, bytes: usize) -> Vec<u8> {
        match register {
            ..XMM0 => self.general[usize::from(register)].to_le_bytes()[..bytes].to_vec(),
            XMM0..ST0 => self.vectors[usize::from(register - XMM0)].0[..bytes].to_vec(),
            _ => self.x87.take_result(bytes).to_le_bytes()[..bytes].to_vec(),
        }
    }

    fn put(&mut self, register: u8, bytes: &[u8]) {
        match register {
            ..XMM0 => {
                let old = &mut self.general[usize::from(register)];
                *old = old.unbounded_shr(8 * bytes.len() as u32).unbounded_shl(8 * bytes.len() as u32);
                *old |= little_endian(bytes) as u64;
            }
            XMM0..ST0 => self.vectors[usize::from(register - XMM0)].0[..bytes.len()].copy_from_slice(bytes),
            _ => self.x87.load(bytes.len(), little_endian(bytes)),
        }
    }

    fn readings(&self, word_bytes: usize) -> Vec<(u8, Reading)> {
        let bits = 8 * word_bytes as u32;
        let general = (0..).zip(self.general).map(|(number, value): (u8, u64)| {
            let name = general_name(number.into(), word_bytes);
            (number, Reading { name, bits, lanes: vec![value & u64::MAX >> (64 - bits)] })
        });
        let vectors = (0..).zip(&self.vectors).flat_map(|(number, vector): (u8, _)| {
            let half = |half: usize| Reading {
                name: half_name(number.into(), half),
                bits: 32,
                lanes: (0..4).map(|it| vector.lane(4, 4 * half + it)).collect(),
            };
            [(XMM0 + number, half(0)), (u8::MAX, half(1))]
        });
        let others = self.flags.readings().chain([self.x87.reading()]).map(|reading| (u8::MAX, reading));
        general.chain(vectors).chain(others).collect()
    }

    fn disorder(&self) -> Option<String> {
        self.x87.disorder().map(str::to_owned)
    }
}
