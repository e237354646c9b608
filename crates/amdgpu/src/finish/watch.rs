//! Follows what the hardware has under way along every path of the wave, and adds the instructions that wait for it.

use super::teller::{self, Teller, Words};
use crate::subtarget::Context;
use smallvec::SmallVec;
use std::collections::BTreeSet;
use whyasm_codegen::mir::{Function, Inst};
use whyasm_rules::PassRule;

/// An instruction that must go before another.
pub struct Remedy {
    pub inst: Inst,
    pub rule: &'static PassRule,
    pub reason: String,
    pub caption: String,
}

pub trait Watcher: Clone + PartialEq {
    /// Adds what may be under way on another path.
    fn merge(&mut self, other: &Self);
    /// Moves past an instruction, and appends the remedies that it needs. They have reasons only with a teller.
    fn step(&mut self, inst: &Inst, teller: Option<Teller>, remedies: &mut Vec<Remedy>);
    fn pass_branch(&mut self) {}
}

pub fn watch(cx: &mut Context, function: &mut Function, start: impl Watcher) {
    let words = cx.journal.settings.explain.then(|| teller::words(cx.view(), function));
    if let [only] = &mut function.blocks[..] {
        return mend(cx, &mut only.insts, start, words.as_ref());
    }
    let entries = find_entries(function, start);
    for (block, state) in function.blocks.iter_mut().zip(entries) {
        state.into_iter().for_each(|state| mend(cx, &mut block.insts, state, words.as_ref()));
    }
}

/// What may be under way as each block starts. That only grows, so the search ends.
fn find_entries<W: Watcher>(function: &Function, start: W) -> Vec<Option<W>> {
    let (mut entries, mut remedies) = (vec![None; function.blocks.len()], Vec::new());
    let mut ends_in_branch = vec![false; entries.len()];
    for placed in &function.layout {
        ends_in_branch[placed.block as usize] = placed.branch.is_some() || placed.jump.is_some();
    }
    entries[0] = Some(start);
    let mut pending = BTreeSet::from([0]);
    while let Some(number) = pending.pop_first() {
        let block = &function.blocks[number];
        let Some(mut state) = entries[number].clone().filter(|_| !block.successors.is_empty()) else { continue };
        block.insts.iter().for_each(|inst| state.step(inst, None, &mut remedies));
        remedies.clear();
        if ends_in_branch[number] {
            state.pass_branch();
        }
        for next in block.successors.iter().map(|edge| edge.block as usize) {
            let mut merged = state.clone();
            entries[next].iter().for_each(|known| merged.merge(known));
            if entries[next].as_ref() != Some(&merged) {
                entries[next] = Some(merged);
                pending.insert(next);
            }
        }
    }
    entries
}

fn mend(cx: &mut Context, insts: &mut Vec<Inst>, mut state: impl Watcher, words: Option<&Words>) {
    let (mut remedies, mut places) = (Vec::new(), SmallVec::<[usize; 16]>::new());
    for (place, inst) in insts.iter().enumerate() {
        state.step(inst, words.map(|words| Teller { view: cx.view(), words, earlier: &insts[..place] }), &mut remedies);
        while places.len() < remedies.len() {
            places.push(place);
        }
    }
    if remedies.is_empty() {
        return;
    }
    let room = Vec::with_capacity(insts.len() + remedies.len() + 1);
    let (mut old, mut copied) = (std::mem::replace(insts, room).into_iter(), 0);
    for (Remedy { inst, rule, reason, caption }, place) in remedies.into_iter().zip(places) {
        insts.extend(old.by_ref().take(place - std::mem::replace(&mut copied, place)));
        let next = old.as_slice()[0].origin;
        let attempt = cx.attempt_for(rule, next).for_purpose(|| reason).captioned(|| caption);
        let origin = cx.decide(attempt).map_or(next, |fired| fired.origin());
        insts.push(Inst { origin, ..inst });
    }
    insts.extend(old);
}
