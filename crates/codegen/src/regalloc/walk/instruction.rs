//! Allocates one instruction: commutes and folds its operands, places them, and emits the copies around it.

use smallvec::SmallVec;

use super::demands::{Demand, Demands};
use super::placement::Placement;
use super::{Resident, Walk};
use crate::mir::{Constraint, Origin, Reg, RegOperand, RegSet, Role, SlotId, VReg};
use crate::regalloc::flow::{READ, STEP};
use crate::regalloc::liveness::DEAD;
use crate::regalloc::output::{Item, Place};
use crate::regalloc::program::{Kind, Step};
use crate::regalloc::registers::PerBank;
use crate::regalloc::shuffle::Source;
use crate::regalloc::{Cause, Event};
use whyasm_ir::Arrange;

/// What an operand costs, for deciding whether to commute.
const OFF_PLAN: u32 = 1;
const LIKELY_COPY: u32 = 2;
const COPY: u32 = 3;

/// The instruction that is getting its registers.
pub struct Current<'a> {
    pub step: &'a Step,
    pub uses: &'a mut [RegOperand],
    pub defs: &'a mut [RegOperand],
    /// The use that reads a slot in place of a register.
    pub folded: Option<(u32, SlotId)>,
}

impl Current<'_> {
    /// The definition that overwrites this use.
    fn def_tied_to(&self, index: usize) -> Option<&RegOperand> {
        self.defs.iter().find(|def| matches!(def.constraint, Constraint::Tied(tied) if usize::from(tied) == index))
    }

    pub fn is_folded(&self, index: usize) -> bool {
        self.folded.is_some_and(|(folded, _)| folded as usize == index)
    }

    /// The one register that an operand can be in, by its own constraint or that of the use that it is tied to.
    pub fn fixed_register(&self, operand: &RegOperand) -> Option<Reg> {
        match operand.constraint {
            Constraint::Fixed(reg) => Some(reg),
            Constraint::Tied(index) if let Constraint::Fixed(reg) = self.uses[usize::from(index)].constraint => {
                Some(reg)
            }
            _ => None,
        }
    }
}

impl Walk<'_> {
    pub(super) fn instruction(&mut self, inst: &mut Current) -> Result<(), String> {
        let before = self.live_units;
        self.step_liveness(inst.step);
        if inst.step.is_undefined {
            return Ok(());
        }
        self.commute_if_cheaper(inst);
        if inst.step.has_runs {
            self.fix_runs(inst)?;
        }
        // Most instructions need no copy, and so no search for registers.
        let uses_stay = self.leave_uses(inst);
        if uses_stay && let Some(def) = self.follow_plan(inst) {
            self.vacate_dead_uses(inst);
            self.out.untouched.remove_span(def.reg, self.program.width(def.vreg));
            self.homes.settle(def.vreg, def.reg, false);
            self.emit(inst);
            return Ok(());
        }
        if uses_stay && self.take_fixed_results(inst) {
            self.vacate_dead_uses(inst);
        } else {
            self.place_in_full(inst, &before)?;
        }
        self.emit(inst);
        if inst.defs.is_empty() { Ok(()) } else { self.settle_results(inst) }
    }

    fn emit(&mut self, inst: &Current) {
        if inst.step.has_runs {
            self.in_runs = RegSet::EMPTY;
        }
        self.out.blocks[self.block].push(Item::Original { step: self.now / STEP, folded: inst.folded });
    }

    /// Gives each use the register that its value is in, and tells whether all of those will do.
    fn leave_uses(&self, inst: &mut Current) -> bool {
        inst.uses.iter_mut().all(|operand| {
            let Some(home) = self.homes.of(operand.vreg) else { return false };
            operand.reg = home;
            match operand.constraint {
                Constraint::Fixed(reg) => reg == home,
                _ => self.program.allows(operand.vreg, home),
            }
        })
    }

    /// Gives a single result its planned register, if that is free.
    fn follow_plan(&self, inst: &mut Current) -> Option<RegOperand> {
        let [def] = inst.defs else { return None };
        def.reg = self.preferred(def.vreg)?;
        let is_possible = match def.constraint {
            Constraint::Any => true,
            Constraint::Tied(index) => inst.uses[usize::from(index)].reg == def.reg,
            Constraint::Fixed(_) => false,
        };
        let suits = is_possible
            && def.role == Role::Def
            && inst.step.clobbers.is_none()
            && self.is_live(def.vreg)
            && self.program.allows(def.vreg, def.reg)
            && !def.reg.span(self.program.width(def.vreg)).any(|unit| self.holds_live_value(unit));
        suits.then_some(*def)
    }

    /// Gives the results their registers, if all are fixed and the instruction overwrites nothing that is live.
    fn take_fixed_results(&mut self, inst: &mut Current) -> bool {
        let mut written = RegSet::EMPTY;
        for def in inst.defs.iter_mut() {
            let (Role::Def, Constraint::Fixed(reg)) = (def.role, def.constraint) else { return false };
            for unit in reg.span(self.program.width(def.vreg)) {
                if written.contains(unit) || self.holds_live_value(unit) {
                    return false;
                }
                written.insert(unit);
            }
            def.reg = reg;
        }
        let destroyed = || (self.homes.taken() & *self.program.clobbers(inst.step)).units();
        if inst.step.clobbers.is_some() && destroyed().any(|unit| self.holds_live_value(unit)) {
            return false;
        }
        self.out.untouched = self.out.untouched - written;
        true
    }

    fn holds_live_value(&self, unit: Reg) -> bool {
        self.homes.occupant(unit).is_some_and(|value| self.is_live(value))
    }

    #[inline(always)]
    fn vacate_dead_uses(&mut self, inst: &Current) {
        for operand in inst.uses.iter() {
            if !self.is_live(operand.vreg) {
                self.homes.vacate(operand.vreg);
            }
        }
    }

    /// Finds a register for every operand, and emits the copies that must come first.
    #[inline(never)]
    fn place_in_full(&mut self, inst: &mut Current, live_before: &PerBank) -> Result<(), String> {
        let at = inst.step.origin;
        self.fold_reload(inst);
        let demands = Demands::new(self.program, inst);
        let mut placement = self.place(&demands)?;
        let regs: SmallVec<[Reg; 8]> = placement.regs.iter().map(|reg| reg.unwrap_or(Reg(0))).collect();
        for (demand, &reg) in demands.list.iter().zip(&regs) {
            self.out.untouched.remove_span(reg, self.program.width(demand.value));
            self.queue_operand(demand, reg, at);
        }
        let moving = self.rehouse(&demands, &regs, &mut placement, inst, live_before);
        self.vacate_dead_uses(inst);
        placement.displaced.iter().for_each(|&value| self.homes.vacate(value));
        self.flush_copies(at)?;
        self.fill_operands(inst, &demands, &regs);
        moving.iter().for_each(|&Resident { value, reg, stored }| self.homes.settle(value, reg, stored));
        Ok(())
    }

    /// Moves the next uses past this instruction.
    fn step_liveness(&mut self, step: &Step) {
        for (operand, &next) in self.program.operands[step.operands()].iter().zip(&self.upcoming[step.operands()]) {
            let was_live = std::mem::replace(&mut self.next_use[operand.vreg.index()], next) != DEAD;
            let value = &self.program.values[operand.vreg.index()];
            let (units, width) = (&mut self.live_units[usize::from(value.bank)], u32::from(value.width));
            *units = *units + u32::from(next != DEAD) * width - u32::from(was_live) * width;
        }
    }

    /// The most units that are live during the instruction.
    fn peak(&self, inst: &Current, live_before: &PerBank) -> PerBank {
        let unread = self.program.units_taken(inst.defs.iter().map(|def| def.vreg).filter(|&def| !self.is_live(def)));
        std::array::from_fn(|bank| (unread[bank] + self.live_units[bank]).max(live_before[bank]))
    }

    fn commute_if_cheaper(&self, inst: &mut Current) {
        let Some((left, right)) = inst.step.commutes else { return };
        let (left, right) = (usize::from(left), usize::from(right));
        let (first, second) = (inst.uses[left].vreg, inst.uses[right].vreg);
        let cost = |first, second| self.operand_cost(inst, left, first) + self.operand_cost(inst, right, second);
        let present = cost(first, second);
        if present > 0
            && self.program.class_index(first) == self.program.class_index(second)
            && cost(second, first) < present
        {
            (inst.uses[left].vreg, inst.uses[right].vreg) = (second, first);
        }
    }

    fn operand_cost(&self, inst: &Current, index: usize, value: VReg) -> u32 {
        if self.program.is_undefined(value) {
            return 0;
        }
        let Some(home) = self.homes.of(value) else {
            let wanted = inst.def_tied_to(index).and_then(|def| self.preferred(def.vreg));
            let detour = if wanted.is_some_and(|reg| self.homes.occupant(reg).is_some()) { LIKELY_COPY } else { 0 };
            return if self.can_fold(inst, index, value) { 0 } else { COPY + detour };
        };
        match (inst.uses[index].constraint, inst.def_tied_to(index)) {
            (Constraint::Fixed(reg), _) if reg != home => COPY,
            (Constraint::Fixed(_), _) | (_, None) => 0,
            (_, Some(_)) if self.is_live(value) => COPY,
            (_, Some(def)) if self.wanted_elsewhere(def.vreg, value, home).is_some() => LIKELY_COPY,
            (_, Some(def)) if self.preferred(def.vreg).is_some_and(|reg| reg != home) => OFF_PLAN,
            _ => 0,
        }
    }

    fn can_fold(&self, inst: &Current, index: usize, value: VReg) -> bool {
        self.homes.of(value).is_none()
            && self.options.fold_reloads
            && inst.uses[index].constraint == Constraint::Any
            && (1..=self.program.bytes(value)).contains(&inst.uses[index].slot_bytes)
            && self.program.kind(value) == Kind::Ordinary
            && inst.def_tied_to(index).is_none()
            && inst.uses.iter().filter(|other| other.vreg == value).count() == 1
    }

    /// At most one operand, since no target reads two from memory.
    fn fold_reload(&mut self, inst: &mut Current) {
        let mut values = inst.uses.iter().map(|operand| operand.vreg).enumerate();
        if let Some((index, vreg)) = values.find(|&(index, value)| self.can_fold(inst, index, value)) {
            inst.folded = Some((index as u32, self.out.slot_of(&self.plan.webs, vreg)));
            self.out.record(Event { vreg, cause: Cause::FoldedReload, need: Cause::Reload, at: inst.step.origin });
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
            Some(home) if self.wanted_elsewhere(demand.value, value, home) == Some(reg) => {
                let fixed = self.plan.first_fixed_use(demand.value).filter(|&(wanted, _)| wanted == reg);
                Cause::Hinted(reg, fixed.map(|(_, point)| self.program.step_at(point).origin))
            }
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
        inst: &Current,
        live_before: &PerBank,
    ) -> SmallVec<[Resident; 4]> {
        let (mut homeless, at) = (SmallVec::<[VReg; 4]>::from_slice(&placement.displaced), inst.step.origin);
        for value in demands.list.iter().filter_map(|demand| demand.read) {
            if self.is_live(value) && self.homes.of(value).is_none() && !homeless.contains(&value) {
                homeless.push(value);
            }
        }
        homeless.arrange_by_key(|&value| (self.next_use[value.index()], value));
        let mut moving = SmallVec::new();
        for &value in &homeless {
            let overwritten = placement.taken.after | *demands.clobbers;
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
                let cause = if is_destroyed {
                    Cause::SpillClobber
                } else {
                    self.pressure_cause(value, &self.peak(inst, live_before))
                };
                self.spill_reasons.insert(value, (cause, at));
                self.queue_spill(value, home, (cause, at));
            }
        }
        moving
    }

    fn fill_operands(&self, inst: &mut Current, demands: &Demands, regs: &[Reg]) {
        inst.defs.iter_mut().zip(regs).for_each(|(def, &reg)| def.reg = reg);
        for (index, &demand) in demands.of_use.iter().enumerate() {
            let Some(demand) = demand else { continue };
            // A use that could share a copy reads the original where that stays, and so does not wait for the copy.
            let is_plain = inst.uses[index].constraint == Constraint::Any && inst.def_tied_to(index).is_none();
            let value = inst.uses[index].vreg;
            let home = self.homes.of(value).filter(|&home| is_plain && self.program.allows(value, home));
            inst.uses[index].reg = home.unwrap_or(regs[demand as usize]);
        }
    }

    /// A result that arrives in a fixed register goes to its planned one at once: one copy for all paths.
    fn settle_results(&mut self, inst: &Current) -> Result<(), String> {
        let (mut leaving, at) = (SmallVec::<[(VReg, Reg, Reg); 4]>::new(), inst.step.origin);
        for def @ &RegOperand { vreg: value, reg, .. } in inst.defs.iter() {
            if !self.is_live(value) {
                continue;
            }
            self.homes.settle(value, reg, false);
            match self.preferred(value) {
                None if self.is_awaited(value) && self.program.allows(value, reg) => self.prefer(value, reg),
                Some(to)
                    if to != reg
                        && inst.fixed_register(def).is_some()
                        && self.plan.webs.of(value).reserved == Some(to) =>
                {
                    leaving.push((value, reg, to));
                }
                _ => {}
            }
        }
        if leaving.is_empty() {
            return Ok(());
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
            let (cause, at) = self.reason_to_leave(value, from, to).unwrap_or_else(|| {
                let makes_room = self.plan.next_conflict(self.program, value, from, self.now + STEP).is_some();
                (Cause::Planned { makes_room }, at)
            });
            self.queue_copy(value, Source::At(Place::Reg(from)), to, cause, at);
            self.homes.vacate(value);
        }
        self.flush_copies(at)?;
        leaving.into_iter().for_each(|(value, _, to)| self.homes.settle(value, to, false));
        Ok(())
    }

    fn reason_to_leave(&self, value: VReg, from: Reg, to: Reg) -> Option<(Cause, Origin)> {
        let (cause, point) = match (
            self.plan.first_fixed_use(value),
            self.plan.next_claim(self.program, value, from, self.now + STEP),
        ) {
            (Some((reg, point)), _) if reg == to => (Cause::Fixed(to), point),
            (_, Some(point)) => (Cause::Displaced(from), point),
            _ if self.is_awaited(value) => (Cause::Awaited, self.plan.webs.of(value).wanted_until),
            _ => return None,
        };
        Some((cause, self.program.step_at(point).origin))
    }
}
