//! Gives each demand of an instruction a register, disturbing as few values as it can.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::Walk;
use super::demands::{Demand, Demands, Taken};
use crate::mir::{Reg, RegSet, VReg};
use crate::regalloc::flow::{READ, STEP, WRITE};
use crate::regalloc::liveness::Distance;

pub struct Placement {
    /// By demand.
    pub regs: SmallVec<[Option<Reg>; 8]>,
    pub taken: Taken,
    /// The units of the values that outlive the instruction where they are, or where it has them loaded.
    pub staying: RegSet,
    /// The values that outlive the instruction, but not in their present homes.
    pub displaced: SmallVec<[VReg; 4]>,
}

impl Walk<'_> {
    pub(super) fn place(&self, demands: &Demands) -> Result<Placement, String> {
        if let Some(placement) = self.place_greedily(demands) {
            return Ok(placement);
        }
        // Operands that stay put can leave no gap for a tuple, or no register of a narrow class.
        let regs = demands.search().ok_or("no choice of registers meets the constraints of its operands")?;
        let mut placement = self.empty_placement(demands);
        regs.into_iter().enumerate().for_each(|(index, reg)| self.assign(&mut placement, demands, index, reg));
        Ok(placement)
    }

    fn empty_placement(&self, demands: &Demands) -> Placement {
        let regs = SmallVec::from_elem(None, demands.list.len());
        let mut placement =
            Placement { regs, taken: Taken::default(), staying: self.homes.taken(), displaced: SmallVec::new() };
        for value in demands.list.iter().filter_map(|demand| demand.read).filter(|&value| !self.is_live(value)) {
            if let Some(home) = self.homes.of(value) {
                placement.staying.remove_span(home, self.program.width(value));
            }
        }
        if !demands.clobbers.is_empty() {
            (placement.staying & *demands.clobbers).units().for_each(|unit| self.displace(&mut placement, unit));
        }
        placement
    }

    fn displace(&self, placement: &mut Placement, unit: Reg) {
        if let Some(value) = self.homes.occupant(unit)
            && let Some(home) = self.homes.of(value)
            && self.is_live(value)
            && !placement.displaced.contains(&value)
        {
            placement.staying.remove_span(home, self.program.width(value));
            placement.displaced.push(value);
        }
    }

    fn assign(&self, placement: &mut Placement, demands: &Demands, index: usize, reg: Reg) {
        let demand = &demands.list[index];
        let width = self.program.width(demand.value);
        placement.regs[index] = Some(reg);
        placement.taken.add(demand, reg, width);
        let home = self.homes.of(demand.value);
        if demand.is_written || home != Some(reg) {
            reg.span(width).for_each(|unit| self.displace(placement, unit));
        }
        let moves_in = home.is_none() || placement.displaced.contains(&demand.value);
        if !demand.is_written && moves_in && self.is_live(demand.value) && !demands.clobbers.overlaps(reg, width) {
            placement.staying.insert_span(reg, width);
        }
    }

    fn place_greedily(&self, demands: &Demands) -> Option<Placement> {
        let mut placement = self.empty_placement(demands);
        for (index, demand) in demands.list.iter().enumerate() {
            if let Some(reg) = demand.fixed {
                demands
                    .fits(demand, reg, &placement.taken)
                    .then(|| self.assign(&mut placement, demands, index, reg))?;
            }
        }
        // Plain uses come first, so that a tied definition does not move onto one of them.
        for is_tied in [false, true] {
            for (index, demand) in demands.list.iter().enumerate() {
                if placement.regs[index].is_none()
                    && demand.is_written == is_tied
                    && let Some(reg) = self.without_forced_copy(&placement, demands, demand)
                {
                    self.assign(&mut placement, demands, index, reg);
                }
            }
        }
        if !placement.regs.contains(&None) {
            return Some(placement);
        }
        for index in demands.hardest_first() {
            if placement.regs[index].is_none() {
                let demand = &demands.list[index];
                let free = self.free_register(&placement, demands, demand);
                let reg = free.or_else(|| self.cheapest_to_evict(&placement, demands, demand))?;
                self.assign(&mut placement, demands, index, reg);
            }
        }
        Some(placement)
    }

    /// A result keeps out of its instruction's clobbers unless there is no other way.
    fn is_suitable(&self, placement: &Placement, demands: &Demands, demand: &Demand, reg: Reg) -> bool {
        demands.fits(demand, reg, &placement.taken)
            && !(demand.is_written && demands.clobbers.overlaps(reg, self.program.width(demand.value)))
    }

    fn is_free(&self, placement: &Placement, demands: &Demands, demand: &Demand, reg: Reg) -> bool {
        !placement.staying.overlaps(reg, self.program.width(demand.value))
            && self.is_suitable(placement, demands, demand, reg)
    }

    /// The home of the value that is read, if that will do, or else where a tied result is wanted.
    fn without_forced_copy(&self, placement: &Placement, demands: &Demands, demand: &Demand) -> Option<Reg> {
        let source = demand.read?;
        let home = self.homes.of(source).filter(|&home| self.is_suitable(placement, demands, demand, home))?;
        if !demand.is_written {
            return Some(home);
        }
        if self.is_live(source) {
            return None;
        }
        let wanted = self.wanted_elsewhere(demand.value, source, home);
        Some(wanted.filter(|&reg| self.is_free(placement, demands, demand, reg)).unwrap_or(home))
    }

    /// Where a tied result should go, if leaving it in the register of its source would only put off a copy.
    pub(super) fn wanted_elsewhere(&self, def: VReg, source: VReg, home: Reg) -> Option<Reg> {
        let reg = self.preferred(def).filter(|&reg| reg != home)?;
        let planned_copy = self.plan.webs.of(source).reserved == Some(home)
            && self.plan.webs.of(def).reserved == Some(reg)
            && self.plan.next_conflict(self.program, def, home, self.now + STEP).is_some();
        (self.is_awaited(def)
            || planned_copy
            || self.plan.next_claim(self.program, def, home, self.now + STEP).is_some())
        .then_some(reg)
    }

    fn free_register(&self, placement: &Placement, demands: &Demands, demand: &Demand) -> Option<Reg> {
        let is_free = |reg| self.is_free(placement, demands, demand, reg);
        if demand.is_written {
            return self.choose(demand.value, self.now + WRITE, is_free);
        }
        let overwritten = placement.taken.after | *demands.clobbers;
        let lasts = |reg| is_free(reg) && !overwritten.overlaps(reg, self.program.width(demand.value));
        let lasting = if self.is_live(demand.value) { self.choose(demand.value, self.now + READ, lasts) } else { None };
        lasting.or_else(|| self.choose(demand.value, self.now + READ, is_free))
    }

    /// The register whose values are needed latest. One that needs no store counts as twice as far off.
    fn cheapest_to_evict(&self, placement: &Placement, demands: &Demands, demand: &Demand) -> Option<Reg> {
        let class = self.program.class(demand.value);
        let position = Distance::from((self.now - self.flow.start(self.block)) / STEP - 1);
        let distance = |unit: Reg| {
            let loaded = demands.list.iter().zip(&placement.regs).find(|(other, reg)| {
                !other.is_written && reg.is_some_and(|reg| reg.overlaps(self.program.width(other.value), unit, 1))
            });
            let value = loaded.map(|(other, _)| other.value).or(self.homes.occupant(unit))?;
            let distance = self.next_use[value.index()] - position;
            Some(if self.homes.is_stored(value) { distance.saturating_mul(2) } else { distance })
        };
        let candidates = class.order.iter().copied().filter(|&reg| self.is_suitable(placement, demands, demand, reg));
        candidates.min_by_key(|&reg| {
            let occupied = || reg.span(class.width).filter(|&unit| placement.staying.contains(unit));
            let is_awaited =
                occupied().filter_map(|unit| self.homes.occupant(unit)).any(|value| self.is_awaited(value));
            (Reverse(occupied().filter_map(distance).min()), is_awaited, occupied().count())
        })
    }
}
