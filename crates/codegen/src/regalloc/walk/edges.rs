//! Moves values from where a block leaves them to where the join after it expects them.

use super::{Resident, Walk};
use crate::mir::{Origin, VReg};
use crate::regalloc::Cause;
use crate::regalloc::output::Place;
use crate::regalloc::shuffle::Transfer;

impl Walk<'_> {
    /// Appends the moves to `pred`, whose only successor is the join.
    pub(super) fn resolve_edge(&mut self, pred: usize) -> Result<(), String> {
        let blocks = &self.program.function.blocks;
        let edge = &blocks[pred].successors[0];
        let join = edge.block as usize;
        let at = self.program.step_at(self.flow.end(pred) - 1).origin;
        let passing = |sent, param| (Cause::Edge { block: edge.block, param, sent, goes_back: join <= pred }, at);
        for &value in &self.liveness.live_in[join] {
            let sent = self.find_resident(&self.exits[pred], value);
            let expected = self.find_resident(&self.entries[join], value);
            if let Some(Resident { reg, stored: false, .. }) = sent
                && expected.is_none_or(|expected| expected.stored)
            {
                self.queue_spill(value, reg, self.spill_reason(value, passing(value, None)));
            }
            if let Some(Resident { reg, .. }) = expected
                && let Some(from) = self.source(value, sent.map(|sent| sent.reg), Place::Reg(reg))
            {
                self.queue_copy(value, from, reg, passing(value, None).0, at);
            }
        }
        for (&param, &arg) in blocks[join].params.iter().zip(&edge.args) {
            if self.liveness.is_param_live(param) {
                let expected = self.find_resident(&self.entries[join], param);
                self.queue_argument(
                    arg,
                    self.find_resident(&self.exits[pred], arg),
                    param,
                    expected,
                    passing(arg, Some(param)),
                );
            }
        }
        let before = self.out.blocks[pred].len();
        self.shuffler.run(self.out, pred, std::iter::empty())?;
        self.out.edge_move_counts[pred] = self.out.blocks[pred].len() - before;
        Ok(())
    }

    fn queue_argument(
        &mut self,
        arg: VReg,
        sent: Option<Resident>,
        param: VReg,
        expected: Option<Resident>,
        passing: (Cause, Origin),
    ) {
        let (to, (cause, at)) = match expected {
            Some(expected) => (Place::Reg(expected.reg), passing),
            None => (Place::Slot(self.out.slot_of(&self.plan.webs, param)), self.spill_reason(param, passing)),
        };
        let shares_slot = self.plan.webs.root(arg) == self.plan.webs.root(param) && !self.program.is_repeatable(arg);
        if expected.is_none() && shares_slot {
            if let Some(Resident { reg, stored: false, .. }) = sent {
                self.queue_spill(arg, reg, (cause, at));
            }
        } else if let Some(from) = self.source(arg, sent.map(|sent| sent.reg), to) {
            // The smaller of the two fits both of their slots.
            let value = if self.program.bytes(param) < self.program.bytes(arg) { param } else { arg };
            self.shuffler.transfers.push(Transfer { value, from, to, cause, at, is_spill: false });
        }
    }

    fn spill_reason(&self, value: VReg, passing: (Cause, Origin)) -> (Cause, Origin) {
        self.spill_reasons.get(&value).copied().unwrap_or(passing)
    }
}
