//! The registers.

use crate::registers::{FIRST_LOOP, FIRST_PREDICATE, unit_name};
use whyasm_judge::cpu::{Registers, little_endian};
use whyasm_judge::{Random, Reading};

/// After the predicates come the start of each loop, and then the count of each.
pub const LOOP_START: usize = FIRST_LOOP as usize;
pub const LOOP_COUNT: usize = LOOP_START + 2;
pub const UNITS: usize = LOOP_COUNT + 2;

pub struct State {
    pub units: [u32; UNITS],
    /// The address of the last locked load, until a locked store.
    pub reserved: Option<u32>,
}

pub fn is_predicate(unit: usize) -> bool {
    (FIRST_PREDICATE as usize..LOOP_START).contains(&unit)
}

pub fn name(unit: usize) -> String {
    match unit {
        ..LOOP_START => unit_name(unit as u32),
        LOOP_START..LOOP_COUNT => format!("sa{}", unit - LOOP_START),
        _ => format!("lc{}", unit - LOOP_COUNT),
    }
}

impl Registers for State {
    fn new(random: &mut Random) -> Self {
        let garbage = |unit| random.bits() as u32 & if is_predicate(unit) { 0xff } else { u32::MAX };
        Self { units: std::array::from_fn(garbage), reserved: None }
    }

    /// More than four bytes are a pair's.
    fn take(&mut self, register: u8, bytes: usize) -> Vec<u8> {
        self.units[register.into()..].iter().flat_map(|word| word.to_le_bytes()).take(bytes).collect()
    }

    fn put(&mut self, register: u8, bytes: &[u8]) {
        for (unit, word) in self.units[register.into()..].iter_mut().zip(bytes.chunks(4)) {
            *unit = little_endian(word) as u32;
        }
    }

    fn readings(&self, _: usize) -> Vec<(u8, Reading)> {
        let reading = |unit: usize| Reading {
            name: name(unit),
            bits: if is_predicate(unit) { 8 } else { 32 },
            lanes: vec![self.units[unit].into()],
        };
        (0..UNITS).map(|unit| (unit as u8, reading(unit))).collect()
    }
}
