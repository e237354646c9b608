//! Moves out of loops what is the same in every round. `opt` has done so for the IR, but lowering makes more of it.

use crate::hardware::ops;
use crate::reuse::{find_flag_setters, is_pure};
use crate::subtarget::Builder;
use rustc_hash::FxHashMap;
use whyasm_codegen::graph::{FLOATING, op};
use whyasm_rules::{NodeId, pass_rules};

pass_rules! {
    HOIST = optional Refine "amdgpu.loop.hoist" "An instruction that gives the same in every round of a loop runs once, before the loop."
        llvm "MachineLICMImpl::Hoist in CodeGen/MachineLICM.cpp";
}

/// Each value holds a register for the whole loop, and too many of those cost a wave.
const MOST_VALUES: u32 = 6;

/// By place, the first place of the innermost loop around it.
fn find_headers(latches: &[Option<usize>]) -> Vec<Option<usize>> {
    let mut open: Vec<usize> = Vec::new();
    let innermost = |place: usize| {
        while open.pop_if(|header| latches[*header] < Some(place)).is_some() {}
        open.extend(latches[place].map(|_| place));
        open.last().copied()
    };
    (0..latches.len()).map(innermost).collect()
}

pub fn run(cx: &mut Builder) {
    // Keeping a value across a call costs more than computing it again.
    if cx.state.divergence.latches.iter().all(Option::is_none) || cx.state.frame.makes_calls() {
        return;
    }
    cx.count_uses();
    let (headers, sets_flags) = (find_headers(&cx.state.divergence.latches), find_flag_setters(cx));
    let mut counts: FxHashMap<usize, u32> = FxHashMap::default();
    cx.map_nodes(|cx, id, operands| {
        let (graph, shape) = (&cx.graph, &cx.state.divergence.shape);
        let place = |id: NodeId| {
            Some(graph[id].block).filter(|&block| block != FLOATING).map(|block| shape.places[block as usize])
        };
        let is_before = |header: &usize| operands.iter().all(|&operand| place(operand) < Some(*header));
        let is_wrapper = matches!(graph[id].op, op::RESULT | ops::TUPLE);
        let may_move = is_wrapper || is_pure(graph, id) && !sets_flags[id.index()];
        let Some(header) = place(id).and_then(|place| headers[place]).filter(|_| may_move).filter(is_before) else {
            return cx.copy(id, operands);
        };
        let (before, old) = (shape.order[header - 1], cx.graph[id].clone());
        let moved = |cx: &mut Builder| cx.in_block(before, |cx| cx.intern(old.op, old.ty, old.payload, operands));
        if is_wrapper {
            return moved(cx);
        }
        // It takes over the register of an operand that has moved, and that nothing else reads.
        let takes_over = old.operands.iter().zip(operands).any(|(old, new)| old != new && cx.uses[old.index()] == 1);
        let (count, name) = (counts.entry(header).or_default(), shape.name(shape.order[header]));
        let has_room = takes_over || *count < MOST_VALUES;
        let attempt = (cx.attempt(&HOIST, id))
            .guard(
                format_args!("at most {MOST_VALUES} such values take registers for the whole loop"),
                has_room,
                || format!("{count} have been moved out of the loop at {name}"),
            )
            .saying(|| format!("{id} is the same in every round of the loop at {name}"))
            .remarking(|| "It is the same in every round, so it runs once, before the loop.".to_owned());
        if cx.decide(attempt).is_none() {
            return cx.copy(id, operands);
        }
        *count += u32::from(!takes_over);
        moved(cx)
    });
}
