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
        let suggested = members.iter().zip(0..).filter_map(|(member, place)| {
            let reg = self.homes.of(member.vreg).or(self.preferred(member.vreg))?;
            reg.0.checked_sub(place).map(Reg)
        });
        let mut best = None;
        for first in suggested.chain(self.program.class(leader).order.iter().copied()) {
            let costs = members.iter().zip(first.0..).map(|(member, reg)| self.member_cost(inst, member, Reg(reg)));
            match self.program.allows_run(leader, first, members.len()).then(|| costs.sum()).flatten() {
                Some(0) => return Some(first),
                Some(cost) if best.is_none_or(|(_, least)| cost < least) => best = Some((first, cost)),
                _ => {}
            }
        }
        best.map(|(first, _)| first)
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
        let own = match self.preferred(value) {
            _ if is_use && (self.homes.of(value) == Some(reg) || self.program.is_undefined(value)) => 0,
            _ if is_use => COPY,
            Some(preferred) if preferred == reg => 0,
            Some(_) if self.is_live(value) => LIKELY_COPY,
            _ => self.plan.next_conflict(self.program, value, reg, self.now + WRITE).is_some().into(),
        };
        Some(own + displacement)
    }
}
