//! Follows what the hardware has under way along every path of the wave, and adds the instructions that wait for it.

use crate::subtarget::Context;
use std::collections::BTreeSet;
use whyasm_codegen::mir::{Function, Inst};
use whyasm_rules::PassRule;

/// An instruction that must go before another.
pub struct Remedy {
    pub inst: Inst,
    pub rule: &'static PassRule,
    pub reason: String,
}

pub trait Watcher: Clone + PartialEq {
    /// Adds what may be under way on another path.
    fn merge(&mut self, other: &Self);
    /// Moves past an instruction and the remedies that it needs. Their reasons matter only with a `Context`.
    fn step(&mut self, inst: &Inst, cx: Option<&Context>) -> Vec<Remedy>;
    fn leave_block(&mut self) {}
}

pub fn watch(cx: &mut Context, function: &mut Function, start: impl Watcher) {
    // What a block may find only grows, so this ends.
    let mut entries = vec![None; function.blocks.len()];
    entries[0] = Some(start);
    let mut pending = BTreeSet::from([0]);
    while let Some(number) = pending.pop_first().filter(|_| function.blocks.len() > 1) {
        let (block, Some(mut state)) = (&function.blocks[number], entries[number].clone()) else { continue };
        block.insts.iter().for_each(|inst| _ = state.step(inst, None));
        state.leave_block();
        for next in block.successors.iter().map(|edge| edge.block as usize) {
            let mut merged = state.clone();
            entries[next].iter().for_each(|known| merged.merge(known));
            if entries[next].as_ref() != Some(&merged) {
                entries[next] = Some(merged);
                pending.insert(next);
            }
        }
    }
    for (block, state) in function.blocks.iter_mut().zip(entries) {
        let Some(mut state) = state else { continue };
        for inst in std::mem::take(&mut block.insts) {
            for Remedy { inst: remedy, rule, reason } in
                state.step(&inst, Some(&*cx).filter(|cx| cx.journal.settings.explain))
            {
                let origin = cx
                    .decide(cx.attempt_for(rule, inst.origin).saying(|| reason))
                    .map_or(inst.origin, |fired| fired.origin());
                block.insts.push(Inst { origin, ..remedy });
            }
            block.insts.push(inst);
        }
    }
}
