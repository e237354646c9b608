//! Pairs accesses to local memory that lie apart, for the instructions with two offsets.

use super::merge::Run;
use crate::hardware::access::pair_step;
use crate::subtarget::Builder;
use whyasm_rules::pass_rules;

pass_rules! {
    PAIR = optional Legalise "amdgpu.memory.pair" "Two accesses to local memory at constant distances from one address become one instruction with two offsets."
        llvm "SILoadStoreOptimizer::mergeRead2Pair in Target/AMDGPU/SILoadStoreOptimizer.cpp";
}

/// The bytes of a run that can be one half of such an instruction.
fn half_bytes(run: &Run) -> Option<i64> {
    let bytes = 4 * run.words;
    (bytes <= 8 && run.access.align >= bytes.into()).then_some(bytes.into())
}

/// Whether one instruction reaches the first two runs, from an address so many bytes past their base.
fn reaches(runs: &[Run], anchor: i64) -> bool {
    let [first, second, ..] = runs else { return false };
    let bytes = half_bytes(first).filter(|_| half_bytes(first) == half_bytes(second));
    let distance = second.start() - first.start();
    bytes.is_some_and(|bytes| distance >= bytes && pair_step(bytes, first.start() - anchor, distance).is_some())
}

/// Takes the runs of one base by rising offset.
pub(super) fn pair_runs(cx: &mut Builder, mut runs: Vec<Run>, paired: &mut Vec<Run>) {
    let (mut at, mut latest) = (0, 0);
    while at < runs.len() {
        let (rest, start) = (&runs[at..], runs[at].start());
        // A new address takes an add, which only a second pair pays for.
        let is_shared = rest.get(2..).is_some_and(|later| reaches(later, start));
        let anchor = [0, latest].into_iter().chain(is_shared.then_some(start)).find(|&anchor| reaches(rest, anchor));
        let fired = anchor.and_then(|_| {
            let ([first, second], end) = ([0, 1].map(|index| rest[index].members[0].1), rest[1].start());
            cx.focus(first);
            let reason = || format!("the accesses at offsets {start} and {end} of one address are one instruction");
            cx.decide(cx.attempt(&PAIR, first).covering([second]).saying(reason))
        });
        let mut run = Run { members: std::mem::take(&mut runs[at].members), ..runs[at] };
        if let Some(anchor) = anchor.filter(|_| fired.is_some()) {
            at += 1;
            (run.distance, run.anchor, run.words, run.fired) = (runs[at].start() - start, anchor, 2 * run.words, fired);
            run.members.append(&mut runs[at].members);
            latest = if anchor == 0 { latest } else { anchor };
        }
        paired.push(run);
        at += 1;
    }
}
