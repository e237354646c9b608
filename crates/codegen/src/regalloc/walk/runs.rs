//! Chooses where each run of consecutive registers starts. Its operands are then placed as fixed ones are.

use smallvec::SmallVec;

use super::Walk;
use crate::mir::{Constraint, Inst, Operand, Reg, RegOperand, RegSet, Role};
use crate::regalloc::flow::WRITE;

/// What a member of a run costs in a register.
const LIKELY_COPY: u32 = 2;
const COPY: u32 = 3;
const DISPLACEMENT: u32 = 4;

impl Walk<'_> {
    /// Uses go first, since a result may take the registers of those that die.
    pub(super) fn fix_runs(&mut self, inst: &mut Inst) -> Result<(), String> {
        let mut runs: SmallVec<[_; 4]> = inst.runs().collect();
        runs.sort_by_key(|run| inst.reg_operand(run.start).map(|first| first.role != Role::Use));
        for run in runs {
            let members: SmallVec<[RegOperand; 4]> =
                run.clone().filter_map(|index| inst.reg_operand(index).copied()).collect();
            let first = self.best_start(inst, &members).ok_or("no consecutive registers are left for an operand")?;
            self.in_runs.insert_span(first, run.len() as u16);
            for (operand, reg) in inst.operands[run].iter_mut().zip(first.0..) {
                if let Operand::Reg(operand) = operand {
                    operand.constraint = Constraint::Fixed(Reg(reg));
                }
            }
        }
        Ok(())
    }

    pub(super) fn release_runs(&mut self, inst: &mut Inst) {
        if !self.program.has_runs {
            return;
        }
        self.in_runs = RegSet::default();
        for index in inst.runs().flatten().collect::<SmallVec<[usize; 16]>>() {
            if let Operand::Reg(operand) = &mut inst.operands[index] {
                operand.constraint = Constraint::Any;
            }
        }
    }

    fn best_start(&self, inst: &Inst, members: &[RegOperand]) -> Option<Reg> {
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
    fn member_cost(&self, inst: &Inst, member: &RegOperand, reg: Reg) -> Option<u32> {
        let (value, is_use) = (member.vreg, member.role == Role::Use);
        let excludes = |other: &RegOperand| match (member.role, other.role) {
            (Role::Use, Role::Use) => other.vreg != value,
            (Role::Use, Role::Def) | (Role::Def, Role::Use) => false,
            _ => true,
        };
        let takes = |other: &RegOperand| matches!(other.constraint, Constraint::Fixed(fixed) if fixed.overlaps(self.program.width(other.vreg), reg, 1));
        if inst.reg_operands().any(|other| takes(other) && excludes(other)) {
            return None;
        }
        let is_in_the_way = |other| {
            other != value
                && (self.is_live(other) || member.role != Role::Def && inst.reg_uses().any(|used| used.vreg == other))
        };
        let displacement = if self.homes.occupant(reg).is_some_and(is_in_the_way) { DISPLACEMENT } else { 0 };
        let own = match self.preferred(value) {
            _ if is_use && (self.homes.of(value) == Some(reg) || self.program.is_undefined(value)) => 0,
            _ if is_use => COPY,
            Some(preferred) if preferred == reg => 0,
            Some(_) if self.is_live(value) => LIKELY_COPY,
            _ => self.plan.next_conflict(value, reg, self.now + WRITE).is_some().into(),
        };
        Some(own + displacement)
    }
}
