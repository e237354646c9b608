//! The registers of a wave.

use crate::reader::{EXEC, NULL, REGISTERS, Register, V0};
use whyasm_judge::Random;

/// Which subnormals are kept.
#[derive(Clone, Copy)]
pub struct Keeps {
    pub sources: bool,
    pub results: bool,
}

impl Keeps {
    /// From two bits of the mode register.
    pub fn of_field(bits: u64) -> Self {
        Self { sources: bits & 1 != 0, results: bits & 2 != 0 }
    }
}

/// How floats are treated.
#[derive(Clone, Copy)]
pub struct Mode {
    /// For floats, and for the other two formats.
    pub singles: Keeps,
    pub others: Keeps,
    /// A signalling NaN wins a minimum or maximum.
    pub is_ieee: bool,
    /// Clamping turns a NaN into zero.
    pub clamps_nan: bool,
}

#[derive(Clone)]
pub struct Wave {
    pub lanes: usize,
    scalars: [u32; V0],
    vectors: Vec<[u32; 64]>,
    pub scc: bool,
    pub mode: Mode,
}

impl Wave {
    /// Every register but `exec` holds garbage.
    pub fn new(lanes: u32, active: u64, mode: Mode, seed: u64) -> Self {
        let mut random = Random::new(seed);
        let scalars = std::array::from_fn(|_| random.bits() as u32);
        let mut garbage = |_| {
            let bits = random.bits();
            std::array::from_fn(|lane| (bits.wrapping_mul(2 * lane as u64 + 1) >> 24) as u32)
        };
        let vectors = (V0..REGISTERS).map(&mut garbage).collect();
        let mut wave = Self { lanes: lanes as usize, scalars, vectors, scc: random.one_in(2), mode };
        wave.set_pair(EXEC, active);
        wave
    }

    /// A scalar register has the same value for every lane. One that does not exist reads as zero.
    pub fn get(&self, register: Register, lane: usize) -> u32 {
        match register.checked_sub(V0) {
            Some(number) => self.vectors.get(number).map_or(0, |vector| vector[lane]),
            None if register >= NULL => 0,
            None => self.scalars[register],
        }
    }

    pub fn set(&mut self, register: Register, lane: usize, value: u32) {
        match register.checked_sub(V0) {
            Some(number) => self.vectors.get_mut(number).into_iter().for_each(|vector| vector[lane] = value),
            None => self.scalars[register] = value,
        }
    }

    /// From one register or two.
    pub fn get_wide(&self, first: Register, count: usize, lane: usize) -> u64 {
        u64::from(self.get(first, lane)) | if count > 1 { u64::from(self.get(first + 1, lane)) << 32 } else { 0 }
    }

    pub fn set_wide(&mut self, first: Register, count: usize, lane: usize, value: u64) {
        (0..count.min(2)).for_each(|index| self.set(first + index, lane, (value >> (32 * index)) as u32));
    }

    pub fn set_pair(&mut self, first: Register, value: u64) {
        self.set_wide(first, 2, 0, value);
    }

    pub fn mask(&self, first: Register) -> u64 {
        self.get_wide(first, self.lanes / 32, 0)
    }

    pub fn exec(&self) -> u64 {
        self.mask(EXEC)
    }
}
