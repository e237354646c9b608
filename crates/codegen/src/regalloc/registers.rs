//! What follows from a register file alone, worked out once for all the functions that share it.

use crate::mir::{Reg, RegClass, RegSet, RegisterFile};

pub const MAX_BANKS: usize = 8;

/// A function may reserve registers of its own, but few in a module differ.
const MAX_REMEMBERED: usize = 16;

/// One number for each bank.
pub type PerBank = [u32; MAX_BANKS];

pub struct Registers {
    file: RegisterFile,
    /// The units of each bank. A bank is a group of classes that compete for the same units.
    pub banks: Vec<RegSet>,
    /// How many units each bank has.
    pub capacities: PerBank,
    /// One more than the highest unit of any class.
    pub unit_count: usize,
    pub bank_of_class: Vec<u8>,
    /// For each class, the units that its registers start at.
    pub first_units: Vec<RegSet>,
}

pub fn exists(reg: Reg, width: u16) -> bool {
    usize::from(reg.0) + usize::from(width) <= RegSet::CAPACITY
}

impl Registers {
    /// Looks for the file among those `known`, and adds it if it is new.
    pub fn find<'a>(known: &'a mut Vec<Self>, file: &RegisterFile) -> Result<&'a Self, String> {
        if let Some(index) = known.iter().position(|registers| registers.describes(file)) {
            return Ok(&known[index]);
        }
        known.truncate(MAX_REMEMBERED - 1);
        known.insert(0, Self::new(file)?);
        Ok(&known[0])
    }

    fn describes(&self, file: &RegisterFile) -> bool {
        // With no early exit, many registers are compared at a time.
        let is_same = |(own, other): (&RegClass, &RegClass)| {
            (own.width, own.order.len()) == (other.width, other.order.len())
                && own.order.iter().zip(&other.order).fold(0, |bits, (own, other)| bits | (own.0 ^ other.0)) == 0
        };
        self.file.classes.len() == file.classes.len() && self.file.classes.iter().zip(&file.classes).all(is_same)
    }

    fn new(file: &RegisterFile) -> Result<Self, String> {
        let mut class_units = Vec::new();
        let mut banks: Vec<RegSet> = Vec::new();
        for class in &file.classes {
            if class.width == 0 || !class.order.iter().all(|&reg| exists(reg, class.width)) {
                return Err(format!("the {} do not lie within the register units", class.name));
            }
            let units: RegSet = class.order.iter().flat_map(|reg| reg.span(class.width)).collect();
            let joined = banks.iter().filter(|&&bank| !(bank & units).is_empty()).fold(units, |all, &bank| all | bank);
            banks.retain(|bank| (*bank & units).is_empty());
            banks.push(joined);
            class_units.push(units);
        }
        if banks.len() > MAX_BANKS {
            return Err(format!("there may be at most {MAX_BANKS} banks of registers"));
        }
        let bank_of = |&units: &RegSet| banks.iter().position(|&bank| (units - bank).is_empty()).unwrap_or_default();
        Ok(Self {
            file: file.clone(),
            capacities: std::array::from_fn(|bank| banks.get(bank).map_or(0, |bank| bank.units().count() as u32)),
            unit_count: banks.iter().map(RegSet::end).max().unwrap_or(0),
            bank_of_class: class_units.iter().map(|units| bank_of(units) as u8).collect(),
            first_units: file.classes.iter().map(|class| class.order.iter().copied().collect()).collect(),
            banks,
        })
    }
}
