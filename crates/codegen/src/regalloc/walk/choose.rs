//! Picks the best of the free registers for a value.

use super::Walk;
use crate::mir::{Reg, VReg};
use crate::regalloc::flow::Point;

impl Walk<'_> {
    pub(super) fn preferred(&self, value: VReg) -> Option<Reg> {
        self.preferred[self.plan.webs.root(value).index()]
    }

    pub(super) fn prefer(&mut self, value: VReg, reg: Reg) {
        if self.options.hints {
            self.preferred[self.plan.webs.root(value).index()] = Some(reg);
        }
    }

    /// Whether a fixed use or an edge that is still to come expects the value's web in its preferred register.
    pub(super) fn is_awaited(&self, value: VReg) -> bool {
        self.plan.webs.of(value).wanted_until > self.now
    }

    /// A register of the value's class that `is_free` accepts, for the value to keep from `start` on.
    pub(super) fn choose(&self, value: VReg, start: Point, is_free: impl Fn(Reg) -> bool) -> Option<Reg> {
        let class = self.program.class(value);
        let is_costly = |reg: Reg| self.out.untouched.overlaps(reg, class.width);
        let candidates = class.order.iter().copied().filter(|&reg| is_free(reg));
        if !self.options.hints {
            return candidates.clone().find(|&reg| !is_costly(reg)).or_else(|| candidates.clone().next());
        }
        if let Some(reg) = self.preferred(value).filter(|&reg| is_free(reg)) {
            return Some(reg);
        }
        if let Some((reg, point)) = self.plan.first_fixed_use(value)
            && point > start
            && self.plan.webs.of(value).reserved.is_none()
            && self.program.allows(value, reg)
            && is_free(reg)
            && self.plan.next_conflict(self.program, value, reg, start).is_none_or(|conflict| conflict > point)
        {
            return Some(reg);
        }
        // A save and a restore only pay where they spare a value a spill around a call.
        let is_worth_saving = || !self.program.is_repeatable(value) && self.plan.meets_call(value, start);
        let mut best = None;
        for reg in candidates {
            let merit = match (self.plan.next_conflict(self.program, value, reg, start), is_costly(reg)) {
                (None, false) => return Some(reg),
                (None, true) if is_worth_saving() => Point::MAX,
                (Some(conflict), false) => conflict + 1,
                (_, true) => 0,
            };
            if best.is_none_or(|(_, most)| merit > most) {
                best = Some((reg, merit));
            }
        }
        best.map(|(reg, _)| reg)
    }
}
