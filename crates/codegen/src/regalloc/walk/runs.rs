//! Chooses where each run of consecutive registers starts. Its operands are then placed as fixed ones are.

use smallvec::SmallVec;

use super::Walk;
use super::instruction::Current;
use crate::mir::{Constraint, Reg, RegOperand, Role};
use crate::regalloc::flow::WRITE;
use crate::regalloc::program::runs_in;

/// What a member of a run costs in a register.
const LIKELY_COPY: u32 = 2;
const COPY: u32 = 3;
const DISPLACEMENT: u32 = 4;

impl Walk<'_> {
    /// Uses go first, since a result may take the registers of those that die.
    pub(super) fn fix_runs(&mut self, inst: &mut Current) -> Result<(), String> {
        for are_uses in [true, false] {
            let runs: SmallVec<[_; 4]> = runs_in(if are_uses { inst.uses } else { inst.defs }).collect();
            for run in runs {
                let members = if are_uses { &inst.uses[run.clone()] } else { &inst.defs[run.clone()] };
                let first = self.best_start(inst, members).ok_or("no consecutive registers are left for an operand")?;
                self.in_runs.insert_span(first, run.len() as u16);
                let members = if are_uses { &mut inst.uses[run] } else { &mut inst.defs[run] };
                members
                    .iter_mut()
                    .zip(first.0..)
                    .for_each(|(member, reg)| member.constraint = Constraint::Fixed(Reg(reg)));
            }
        }
        Ok(())
    }

    fn best_start(&self, inst: &Current, members: &[RegOperand]) -> Option<Reg> {
        let leader = members.first()?.vreg;
        let mut suggested = members.iter().zip(0..).filter_map(|(member, place)| {
            let reg = self.homes.of(member.vreg).or(self.preferred(member.vreg))?;
            reg.0.checked_sub(place).map(Reg)
        });
        let cost_at = |first: Reg| {
            let costs = members.iter().zip(first.0..).map(|(member, reg)| self.member_cost(inst, member, Reg(reg)));
            self.program.allows_run(leader, first, members.len()).then(|| costs.sum::<Option<u32>>()).flatten()
        };
        let mut best: Option<(Reg, u32)> = None;
        let mut search = |starts: &mut dyn Iterator<Item = Reg>, floor: u32| {
            while best.is_none_or(|(_, least)| least > floor)
                && let Some(first) = starts.next()
            {
                let cost = cost_at(first).filter(|&cost| best.is_none_or(|(_, least)| cost < least));
                best = cost.map(|cost| (first, cost)).or(best);
            }
        };
        search(&mut suggested, 0);
        // At any other start, every member is out of its place.
        let floor = members.iter().filter_map(|member| self.cost_out_of_place(member)).sum();
        search(&mut self.program.class(leader).order.iter().copied(), floor);
        best.map(|(first, _)| first)
    }

    /// Absent for a result that has no place which matters.
    fn cost_out_of_place(&self, member: &RegOperand) -> Option<u32> {
        match member.role {
            Role::Use => Some(if self.program.is_undefined(member.vreg) { 0 } else { COPY }),
            _ => (self.preferred(member.vreg).is_some() && self.is_live(member.vreg)).then_some(LIKELY_COPY),
        }
    }

    /// Absent if another operand has a claim on the register.
    fn member_cost(&self, inst: &Current, member: &RegOperand, reg: Reg) -> Option<u32> {
        let (value, is_use) = (member.vreg, member.role == Role::Use);
        let excludes = |other: &RegOperand| match (member.role, other.role) {
            (Role::Use, Role::Use) => other.vreg != value,
            (Role::Use, Role::Def) | (Role::Def, Role::Use) => false,
            _ => true,
        };
        let takes = |other: &RegOperand| matches!(other.constraint, Constraint::Fixed(fixed) if fixed.overlaps(self.program.width(other.vreg), reg, 1));
        if inst.uses.iter().chain(inst.defs.iter()).any(|other| takes(other) && excludes(other)) {
            return None;
        }
        let is_in_the_way = |other| {
            other != value
                && (self.is_live(other) || member.role != Role::Def && inst.uses.iter().any(|used| used.vreg == other))
        };
        let displacement = if self.homes.occupant(reg).is_some_and(is_in_the_way) { DISPLACEMENT } else { 0 };
        let place = if is_use { self.homes.of(value) } else { self.preferred(value) };
        let conflict = || self.plan.next_conflict(self.program, value, reg, self.now + WRITE).is_some().into();
        let own = if place == Some(reg) { 0 } else { self.cost_out_of_place(member).unwrap_or_else(conflict) };
        Some(own + displacement)
    }
}
