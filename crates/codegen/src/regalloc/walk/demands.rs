//! The registers that one instruction needs, and which of them may coincide.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::instruction::Current;
use crate::mir::{Constraint, Reg, RegSet, Role, VReg};
use crate::regalloc::program::Program;
use whyasm_ir::Arrange;

/// How many registers an exhaustive search may try before the instruction counts as impossible.
const SEARCH_FUEL: u32 = 1 << 20;

/// One register: read, written, or both for a tied pair. Several uses of a value share one where they can.
#[derive(Clone, Copy)]
pub struct Demand {
    /// The value that is written if there is one, or else the one that is read.
    pub value: VReg,
    pub read: Option<VReg>,
    pub is_written: bool,
    pub is_early: bool,
    pub fixed: Option<Reg>,
}

impl Demand {
    pub fn is_needed_before(&self) -> bool {
        self.read.is_some() || self.is_early
    }
}

/// The units that an instruction's demands hold as it reads and as it writes.
#[derive(Clone, Copy, Default)]
pub struct Taken {
    pub before: RegSet,
    pub after: RegSet,
}

impl Taken {
    pub fn add(&mut self, demand: &Demand, reg: Reg, width: u16) {
        if demand.is_needed_before() {
            self.before.insert_span(reg, width);
        }
        if demand.is_written {
            self.after.insert_span(reg, width);
        }
    }
}

pub struct Demands<'a> {
    program: &'a Program<'a>,
    /// Those of the definitions come first, in their order.
    pub list: SmallVec<[Demand; 8]>,
    /// For each use that takes a register, its index in `list`.
    pub of_use: SmallVec<[Option<u32>; 8]>,
    pub clobbers: &'a RegSet,
}

impl<'a> Demands<'a> {
    pub fn new(program: &'a Program<'a>, inst: &Current) -> Self {
        let of_use = SmallVec::from_elem(None, inst.uses.len());
        let mut demands = Self { program, list: SmallVec::new(), of_use, clobbers: program.clobbers(inst.step) };
        for (index, def) in (0..).zip(inst.defs.iter()) {
            let (is_early, fixed) = (def.role == Role::EarlyDef, inst.fixed_register(def));
            let mut demand = Demand { value: def.vreg, read: None, is_written: true, is_early, fixed };
            if let Constraint::Tied(tied) = def.constraint {
                demand.read = Some(inst.uses[usize::from(tied)].vreg);
                demands.of_use[usize::from(tied)] = Some(index);
            }
            demands.list.push(demand);
        }
        // Fixed uses go first, so that the others can share their registers.
        for wants_fixed in [true, false] {
            for (index, operand) in inst.uses.iter().enumerate() {
                let fixed = inst.fixed_register(operand);
                if fixed.is_some() == wants_fixed && demands.of_use[index].is_none() && !inst.is_folded(index) {
                    demands.of_use[index] = Some(demands.add_use(operand.vreg, fixed) as u32);
                }
            }
        }
        demands
    }

    fn add_use(&mut self, value: VReg, fixed: Option<Reg>) -> usize {
        let suits = |demand: &Demand| match fixed {
            Some(_) => demand.fixed == fixed,
            None => demand.fixed.is_none_or(|reg| self.program.allows(value, reg)),
        };
        let shared =
            self.list.iter().position(|demand| demand.read == Some(value) && !demand.is_early && suits(demand));
        shared.unwrap_or_else(|| {
            self.list.push(Demand { value, read: Some(value), is_written: false, is_early: false, fixed });
            self.list.len() - 1
        })
    }

    /// Whether the constraints let a demand have this register beside those already taken.
    pub fn fits(&self, demand: &Demand, reg: Reg, taken: &Taken) -> bool {
        let width = self.program.width(demand.value);
        let collides = demand.is_needed_before() && taken.before.overlaps(reg, width)
            || demand.is_written && taken.after.overlaps(reg, width);
        let in_class =
            || self.program.allows(demand.value, reg) && demand.read.is_none_or(|read| self.program.allows(read, reg));
        !collides && (demand.fixed.is_some() || in_class() && !(demand.is_early && self.clobbers.overlaps(reg, width)))
    }

    /// The indices of the demands, the hardest to place first.
    pub fn hardest_first(&self) -> SmallVec<[usize; 8]> {
        let mut order: SmallVec<[usize; 8]> = (0..self.list.len()).collect();
        order.arrange_by_key(|&index| {
            let demand = &self.list[index];
            let class = self.program.class(demand.value);
            (demand.fixed.is_none(), !demand.is_needed_before(), Reverse(class.width), class.order.len())
        });
        order
    }

    /// Finds a register for each demand by backtracking, with no regard for where the values are now.
    pub fn search(&self) -> Option<SmallVec<[Reg; 8]>> {
        let order = self.hardest_first();
        let mut regs = SmallVec::from_elem(Reg(0), order.len());
        // For each demand so far: what was taken before it, and the next candidate to try.
        let mut trail = vec![(Taken::default(), 0)];
        for _ in 0..SEARCH_FUEL {
            let Some(&index) = order.get(trail.len().checked_sub(1)?) else { return Some(regs) };
            let demand = &self.list[index];
            let class = self.program.class(demand.value);
            let candidates = if demand.fixed.is_some() { demand.fixed.as_slice() } else { &class.order };
            let (taken, next) = trail.last_mut()?;
            *next += 1;
            match candidates.get(*next - 1) {
                Some(&reg) if self.fits(demand, reg, taken) => {
                    let mut taken = *taken;
                    taken.add(demand, reg, class.width);
                    regs[index] = reg;
                    trail.push((taken, 0));
                }
                Some(_) => {}
                None => trail.truncate(trail.len() - 1),
            }
        }
        None
    }
}
