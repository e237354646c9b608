//! Which value is in which register at the current point of the walk.

use crate::mir::{Reg, RegSet, VReg};
use crate::regalloc::program::Program;

pub struct Homes<'a> {
    program: &'a Program<'a>,
    occupants: Vec<Option<VReg>>,
    homes: Vec<Option<Reg>>,
    stored: Vec<bool>,
    taken: RegSet,
}

impl<'a> Homes<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        Self {
            program,
            occupants: vec![None; program.unit_count],
            homes: vec![None; program.value_count()],
            stored: vec![false; program.value_count()],
            taken: RegSet::default(),
        }
    }

    pub fn of(&self, value: VReg) -> Option<Reg> {
        self.homes[value.index()]
    }

    pub fn occupant(&self, unit: Reg) -> Option<VReg> {
        self.occupants[usize::from(unit.0)]
    }

    pub fn taken(&self) -> RegSet {
        self.taken
    }

    /// Whether a live value can do without a register at no further cost.
    pub fn is_stored(&self, value: VReg) -> bool {
        self.of(value).is_none() || self.stored[value.index()] || self.program.is_repeatable(value)
    }

    pub fn all(&self) -> impl Iterator<Item = (VReg, Reg)> {
        self.taken
            .units()
            .filter_map(|unit| self.occupant(unit).filter(|&value| self.of(value) == Some(unit)).zip(Some(unit)))
    }

    pub fn settle(&mut self, value: VReg, reg: Reg, stored: bool) {
        let width = self.program.width(value);
        self.homes[value.index()] = Some(reg);
        self.stored[value.index()] = stored;
        self.taken.insert_span(reg, width);
        reg.span(width).for_each(|unit| self.occupants[usize::from(unit.0)] = Some(value));
    }

    pub fn vacate(&mut self, value: VReg) {
        let Some(reg) = self.homes[value.index()].take() else { return };
        let width = self.program.width(value);
        self.taken.remove_span(reg, width);
        reg.span(width).for_each(|unit| self.occupants[usize::from(unit.0)] = None);
    }

    pub fn clear(&mut self) {
        for unit in self.taken.units() {
            if let Some(value) = self.occupant(unit) {
                self.vacate(value);
            }
        }
    }
}
