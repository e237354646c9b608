//! Which value is in which register at the current point of the walk.

use crate::mir::{Reg, RegSet, VReg};
use crate::regalloc::program::{Kind, Program};

struct Tenant {
    home: Option<Reg>,
    width: u16,
    /// Its slot holds it too.
    stored: bool,
    is_repeatable: bool,
}

#[derive(Default)]
pub struct Homes {
    occupants: Vec<Option<VReg>>,
    tenants: Vec<Tenant>,
    taken: RegSet,
}

impl Homes {
    pub fn reset(&mut self, program: &Program) {
        self.clear();
        self.occupants.resize(RegSet::CAPACITY, None);
        self.tenants.clear();
        self.tenants.extend(program.values.iter().map(|value| Tenant {
            home: None,
            width: value.width,
            stored: false,
            is_repeatable: value.kind == Kind::Repeatable,
        }));
    }

    pub fn of(&self, value: VReg) -> Option<Reg> {
        self.tenants[value.index()].home
    }

    pub fn occupant(&self, unit: Reg) -> Option<VReg> {
        self.occupants[usize::from(unit.0)]
    }

    pub fn taken(&self) -> RegSet {
        self.taken
    }

    /// Whether a live value can do without a register at no further cost.
    pub fn is_stored(&self, value: VReg) -> bool {
        let tenant = &self.tenants[value.index()];
        tenant.home.is_none() || tenant.stored || tenant.is_repeatable
    }

    pub fn all(&self) -> impl Iterator<Item = (VReg, Reg)> {
        self.taken
            .units()
            .filter_map(|unit| self.occupant(unit).filter(|&value| self.of(value) == Some(unit)).zip(Some(unit)))
    }

    #[inline]
    pub fn settle(&mut self, value: VReg, reg: Reg, stored: bool) {
        let tenant = &mut self.tenants[value.index()];
        (tenant.home, tenant.stored) = (Some(reg), stored);
        for unit in reg.span(tenant.width) {
            self.taken.insert(unit);
            self.occupants[usize::from(unit.0)] = Some(value);
        }
    }

    #[inline]
    pub fn vacate(&mut self, value: VReg) {
        let tenant = &mut self.tenants[value.index()];
        let Some(reg) = tenant.home.take() else { return };
        for unit in reg.span(tenant.width) {
            self.taken.remove(unit);
            self.occupants[usize::from(unit.0)] = None;
        }
    }

    pub fn clear(&mut self) {
        if self.taken.is_empty() {
            return;
        }
        for unit in std::mem::take(&mut self.taken).units() {
            if let Some(value) = self.occupants[usize::from(unit.0)].take() {
                self.tenants[value.index()].home = None;
            }
        }
    }
}
