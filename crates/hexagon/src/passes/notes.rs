//! Decisions on single instructions of machine IR. One node may be emitted several times, so they cannot go by nodes.

use crate::code::ops::NOTE;
use crate::subtarget::Context;
use smallvec::SmallVec;
use whyasm_codegen::mir::{Inst, Origin};
use whyasm_rules::Attempt;

/// The origin of each instruction that has any, and its decisions. They only explain.
#[derive(Default)]
pub struct Notes(Vec<(Origin, SmallVec<[u32; 4]>)>);

impl Notes {
    pub fn give(&mut self, inst: &mut Inst, decisions: impl Iterator<Item = u32>) {
        let all: SmallVec<[u32; 4]> = self.of(inst).iter().copied().chain(decisions).collect();
        if let Some(number) = u16::try_from(self.0.len() + 1).ok().filter(|_| !all.is_empty()) {
            self.0.push((inst.origin, all));
            inst.detail[NOTE] = number;
        }
    }

    /// Where the allocator has repeated an instruction, the repetition has another origin, and none of these.
    pub fn of(&self, inst: &Inst) -> &[u32] {
        let note = usize::from(inst.detail[NOTE]).checked_sub(1).and_then(|index| self.0.get(index));
        note.filter(|note| note.0 == inst.origin).map_or(&[], |note| &note.1)
    }
}

/// Records an attempt that concerns this instruction, and says whether it fires.
pub fn decide(cx: &mut Context, inst: &mut Inst, attempt: Attempt) -> bool {
    let first = cx.journal.decision_count();
    let fires = cx.decide(attempt).is_some();
    cx.state.notes.give(inst, first..cx.journal.decision_count());
    fires
}
