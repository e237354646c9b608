//! Allocates one instruction: commutes and folds its operands, places them, and emits the copies around it.

use smallvec::SmallVec;

use super::demands::{Demand, Demands};
use super::placement::Placement;
use super::{Resident, Walk};
use crate::mir::{Constraint, Inst, Opcode, Operand, Origin, Reg, RegOperand, Role, VReg};
use crate::regalloc::flow::{READ, STEP};
use crate::regalloc::liveness::DEAD;
use crate::regalloc::output::Place;
use crate::regalloc::program::{Kind, PerBank};
use crate::regalloc::shuffle::Source;
use crate::regalloc::{Cause, Event};

/// What an operand costs, for deciding whether to commute.
const OFF_PLAN: u32 = 1;
const LIKELY_COPY: u32 = 2;
const COPY: u32 = 3;

impl Walk<'_> {
    pub(super) fn instruction(&mut self, original: &Inst) -> Result<(), String> {
        let peak = self.step_liveness(original);
        if original.opcode == Opcode::Undefined {
            return Ok(());
        }
        let mut inst = Inst { operands: SmallVec::from_slice(&original.operands), ..*original };
        self.commute_if_cheaper(&mut inst);
        if self.program.has_runs {
            self.fix_runs(&mut inst)?;
        }
        if self.stays_in_place(&mut inst) {
            self.release_runs(&mut inst);
            self.out.blocks[self.block].push(inst);
            return Ok(());
        }
        self.fold_reload(&mut inst);
        let demands = Demands::new(self.program, &inst);
        let mut placement = self.place(&demands)?;
        let regs: SmallVec<[Reg; 8]> = placement.regs.iter().flatten().copied().collect();

        for (demand, &reg) in demands.list.iter().zip(&regs) {
            self.out.untouched.remove_span(reg, self.program.width(demand.value));
            self.queue_operand(demand, reg, inst.origin);
        }
        let moving = self.rehouse(&demands, &regs, &mut placement, inst.origin, &peak);
        for operand in inst.reg_uses() {
            if !self.is_live(operand.vreg) {
                self.homes.vacate(operand.vreg);
            }
        }
        placement.displaced.iter().for_each(|&value| self.homes.vacate(value));
        self.flush_copies(inst.origin)?;

        self.fill_operands(&mut inst, &demands, &regs);
        moving.into_iter().for_each(|Resident { value, reg, stored }| self.homes.settle(value, reg, stored));
        self.release_runs(&mut inst);
        self.out.blocks[self.block].push(inst);
        self.settle_results(&demands, &regs, original.origin)
    }

    /// Allocates the common instruction that needs no copy: each use is where it must be, and a single result has its
    /// planned register free. Otherwise it changes no home, and the operands are placed in full.
    fn stays_in_place(&mut self, inst: &mut Inst) -> bool {
        let mut result = None;
        for operand in &mut inst.operands {
            let Operand::Reg(operand) = operand else { continue };
            let value = operand.vreg;
            let reg = match operand.role {
                Role::Use => self.homes.of(value),
                Role::Def if result.is_none() && self.is_live(value) => self.preferred(value),
                _ => None,
            };
            match (reg, operand.constraint) {
                (Some(reg), Constraint::Fixed(fixed)) if reg == fixed && operand.role == Role::Use => operand.reg = reg,
                (Some(reg), Constraint::Any | Constraint::Tied(_)) if self.program.allows(value, reg) => {
                    operand.reg = reg
                }
                _ => return false,
            }
            result = result.or((operand.role == Role::Def).then_some(*operand));
        }
        let is_free = |def: RegOperand| {
            let is_in_source = !matches!(def.constraint, Constraint::Tied(index) if inst.reg_operand(index.into()).is_none_or(|source| source.reg != def.reg));
            is_in_source
                && def
                    .reg
                    .span(self.program.width(def.vreg))
                    .all(|unit| self.homes.occupant(unit).is_none_or(|value| !self.is_live(value)))
        };
        if inst.clobbers.is_some() || !result.is_none_or(is_free) {
            return false;
        }
        for operand in inst.reg_uses() {
            if !self.is_live(operand.vreg) {
                self.homes.vacate(operand.vreg);
            }
        }
        if let Some(def) = result {
            self.out.untouched.remove_span(def.reg, self.program.width(def.vreg));
            self.homes.settle(def.vreg, def.reg, false);
        }
        true
    }

    /// Moves the next uses past this instruction, and returns the most units that are live during it.
    fn step_liveness(&mut self, inst: &Inst) -> PerBank {
        let before = PerBank::from_slice(&self.live_units);
        for operand in inst.reg_operands() {
            let (value, next) = (operand.vreg, self.upcoming.pop().unwrap_or(DEAD));
            let was_live = std::mem::replace(&mut self.next_use[value.index()], next) != DEAD;
            let (units, width) = (&mut self.live_units[self.program.bank(value)], u32::from(self.program.width(value)));
            *units = *units + u32::from(next != DEAD) * width - u32::from(was_live) * width;
        }
        let mut peak = self.program.units_taken(inst.reg_defs().map(|def| def.vreg).filter(|&def| !self.is_live(def)));
        for (bank, units) in peak.iter_mut().enumerate() {
            *units = (*units + self.live_units[bank]).max(before[bank]);
        }
        peak
    }

    fn commute_if_cheaper(&self, inst: &mut Inst) {
        let Some((left, right)) = inst.commutes.map(|(left, right)| (usize::from(left), usize::from(right))) else {
            return;
        };
        let value_at =
            |index| inst.reg_operand(index).filter(|operand| operand.role == Role::Use).map(|operand| operand.vreg);
        let (Some(first), Some(second)) = (value_at(left), value_at(right)) else { return };
        let cost = |first, second| self.operand_cost(inst, left, first) + self.operand_cost(inst, right, second);
        if self.program.class_index(first) == self.program.class_index(second)
            && cost(second, first) < cost(first, second)
        {
            inst.commute_uses();
        }
    }

    fn operand_cost(&self, inst: &Inst, index: usize, value: VReg) -> u32 {
        let Some(operand) = inst.reg_operand(index).filter(|_| !self.program.is_undefined(value)) else { return 0 };
        let Some(home) = self.homes.of(value) else {
            let wanted = inst.def_tied_to(index).and_then(|def| self.preferred(def.vreg));
            let detour = if wanted.is_some_and(|reg| self.homes.occupant(reg).is_some()) { LIKELY_COPY } else { 0 };
            return if self.can_fold(inst, index, operand, value) { 0 } else { COPY + detour };
        };
        match (operand.constraint, inst.def_tied_to(index)) {
            (Constraint::Fixed(reg), _) if reg != home => COPY,
            (Constraint::Fixed(_), _) | (_, None) => 0,
            (_, Some(_)) if self.is_live(value) => COPY,
            (_, Some(def)) if self.wanted_elsewhere(def.vreg, value, home).is_some() => LIKELY_COPY,
            (_, Some(def)) if self.preferred(def.vreg).is_some_and(|reg| reg != home) => OFF_PLAN,
            _ => 0,
        }
    }

    fn can_fold(&self, inst: &Inst, index: usize, operand: &RegOperand, value: VReg) -> bool {
        self.options.fold_reloads
            && (operand.role, operand.constraint) == (Role::Use, Constraint::Any)
            && (1..=self.program.bytes(value)).contains(&operand.slot_bytes)
            && self.homes.of(value).is_none()
            && matches!(self.program.kind(value), Kind::Ordinary)
            && inst.def_tied_to(index).is_none()
            && inst.reg_uses().filter(|other| other.vreg == value).count() == 1
    }

    /// At most one operand, since no target reads two from memory.
    fn fold_reload(&mut self, inst: &mut Inst) {
        let foldable = (0..inst.operands.len()).find_map(|index| {
            let operand = inst.reg_operand(index)?;
            self.can_fold(inst, index, operand, operand.vreg).then_some((index, operand.vreg))
        });
        if let Some((index, vreg)) = foldable {
            inst.operands[index] = Operand::Slot(self.out.slot_of(&self.plan.webs, vreg));
            self.out.record(Event { vreg, cause: Cause::FoldedReload, at: inst.origin });
        }
    }

    fn queue_operand(&mut self, demand: &Demand, reg: Reg, at: Origin) {
        let Some(value) = demand.read else { return };
        let home = self.homes.of(value);
        let cause = match home {
            _ if self.in_runs.contains(reg) => Cause::Tuple(reg),
            _ if demand.fixed.is_some() => Cause::Fixed(reg),
            None => Cause::Reload,
            Some(home) if home == reg || !demand.is_written => Cause::Displaced(home),
            Some(_) if self.is_live(value) => Cause::Tied,
            Some(home) if self.wanted_elsewhere(demand.value, value, home) == Some(reg) => Cause::Hinted(reg),
            Some(home) => Cause::Displaced(home),
        };
        let source = match home {
            // The first definition is read later in any case, and a copy is never dearer than repeating it.
            Some(home) if cause == Cause::Tied => Some(Source::At(Place::Reg(home))),
            _ => self.source(value, home, Place::Reg(reg)),
        };
        if let Some(source) = source {
            self.queue_copy(value, source, reg, cause, at);
        }
    }

    /// Finds new homes for the live values that were displaced or loaded, and stores those that get none.
    fn rehouse(
        &mut self,
        demands: &Demands,
        regs: &[Reg],
        placement: &mut Placement,
        at: Origin,
        peak: &[u32],
    ) -> SmallVec<[Resident; 4]> {
        let mut homeless = placement.displaced.clone();
        for value in demands.list.iter().filter_map(|demand| demand.read) {
            if self.is_live(value) && self.homes.of(value).is_none() && !homeless.contains(&value) {
                homeless.push(value);
            }
        }
        homeless.sort_unstable_by_key(|&value| (self.next_use[value.index()], value));
        let mut moving = SmallVec::new();
        for value in homeless {
            let overwritten = placement.taken.after | demands.clobbers;
            let (width, stored) = (self.program.width(value), self.homes.is_stored(value));
            let mut copies = demands.list.iter().zip(regs).filter(|(demand, _)| demand.read == Some(value));
            if let Some((_, &reg)) = copies.find(|&(_, &reg)| !overwritten.overlaps(reg, width)) {
                moving.push(Resident { value, reg, stored });
                continue;
            }
            // A later reload costs no more than a move now, and may fold.
            let Some(home) = self.homes.of(value).filter(|_| !stored) else { continue };
            let blocked = overwritten | placement.taken.before | placement.staying;
            if let Some(reg) = self.choose(value, self.now + READ, |reg| !blocked.overlaps(reg, width)) {
                placement.staying.insert_span(reg, width);
                self.out.untouched.remove_span(reg, width);
                self.queue_copy(value, Source::At(Place::Reg(home)), reg, Cause::Displaced(home), at);
                moving.push(Resident { value, reg, stored });
            } else {
                let is_destroyed = demands.clobbers.overlaps(home, width);
                let cause = if is_destroyed { Cause::SpillClobber } else { self.pressure_cause(value, peak) };
                self.spill_reasons.insert(value, (cause, at));
                self.queue_spill(value, home, (cause, at));
            }
        }
        moving
    }

    fn fill_operands(&self, inst: &mut Inst, demands: &Demands, regs: &[Reg]) {
        for index in 0..inst.operands.len() {
            let is_tied = inst.def_tied_to(index).is_some();
            let (Operand::Reg(operand), Some(demand)) = (&mut inst.operands[index], demands.of_operand[index]) else {
                continue;
            };
            // A use that could share a copy reads the original where that stays, and so does not wait for the copy.
            let is_plain_use = operand.role == Role::Use && operand.constraint == Constraint::Any && !is_tied;
            let home =
                self.homes.of(operand.vreg).filter(|&home| is_plain_use && self.program.allows(operand.vreg, home));
            operand.reg = home.unwrap_or(regs[demand]);
        }
    }

    /// A result that arrives in a fixed register goes to its planned one at once: one copy for all paths.
    fn settle_results(&mut self, demands: &Demands, regs: &[Reg], at: Origin) -> Result<(), String> {
        let mut leaving = SmallVec::<[(VReg, Reg, Reg); 2]>::new();
        for (&Demand { value, is_written, fixed, .. }, &reg) in demands.list.iter().zip(regs) {
            if !is_written || !self.is_live(value) {
                continue;
            }
            self.homes.settle(value, reg, false);
            match self.preferred(value) {
                None if self.is_awaited(value) && self.program.allows(value, reg) => self.prefer(value, reg),
                Some(to) if fixed.is_some() && to != reg && self.plan.webs.of(value).reserved == Some(to) => {
                    leaving.push((value, reg, to));
                }
                _ => {}
            }
        }
        // One that finds its register taken stays, and may in turn be in the way of another.
        loop {
            let mut taken = self.homes.taken();
            leaving.iter().for_each(|&(value, from, _)| taken.remove_span(from, self.program.width(value)));
            let count = leaving.len();
            leaving.retain(|&mut (value, _, to)| !taken.overlaps(to, self.program.width(value)));
            if leaving.len() == count {
                break;
            }
        }
        for &(value, from, to) in &leaving {
            let (cause, at) = self.reason_to_leave(value, from, to).unwrap_or((Cause::Displaced(from), at));
            self.queue_copy(value, Source::At(Place::Reg(from)), to, cause, at);
            self.homes.vacate(value);
        }
        self.flush_copies(at)?;
        leaving.into_iter().for_each(|(value, _, to)| self.homes.settle(value, to, false));
        Ok(())
    }

    fn reason_to_leave(&self, value: VReg, from: Reg, to: Reg) -> Option<(Cause, Origin)> {
        let (cause, point) =
            match (self.plan.first_fixed_use(value), self.plan.next_claim(value, from, self.now + STEP)) {
                (Some((reg, point)), _) if reg == to => (Cause::Fixed(to), point),
                (_, Some(point)) => (Cause::Displaced(from), point),
                _ if self.is_awaited(value) => (Cause::Edge, self.plan.webs.of(value).wanted_until),
                _ => return None,
            };
        Some((cause, self.flow.origin(point)))
    }
}
