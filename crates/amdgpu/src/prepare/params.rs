//! Replaces blocks' parameters with others that stand for them.

use crate::subtarget::Builder;
use rustc_hash::FxHashMap;
use whyasm_codegen::graph::{Predicate, op};
use whyasm_rules::NodeId;
use whyasm_rules::{PassRule, Ty, pass_rules};

pass_rules! {
    HALVES = required Legalise "amdgpu.phi.halves" "A 64-bit value that depends on the way taken is passed as two words, since each register is given out on its own.";
    MASK = required Legalise "amdgpu.phi.mask" "Where lanes meet that came by different ways, each brings its truth value as 0 or 1 in a vector register, since a mask would be overwritten as a whole.";
}

const WORD: Ty = Ty::int(32);

pub fn halve_wide(cx: &mut Builder) {
    let is_wide = |cx: &Builder, param: NodeId| cx.graph[param].ty.size() == 64;
    let receive = |cx: &mut Builder, param: NodeId| {
        let halves = ["low", "high"]
            .map(|half| cx.as_part(|| format!("the {half} half of {param}"), |cx| cx.new_param(cx.block(), WORD)));
        let whole = cx.pair_all(&halves);
        cx.cast(op::BITCAST, cx.graph[param].ty, whole)
    };
    let pass = |cx: &mut Builder, arg| {
        let whole = cx.cast(op::BITCAST, Ty::int(64), arg);
        [0, 1].map(|half| cx.half_of(whole, half)).to_vec()
    };
    replace_params(cx, (&HALVES, "as two words"), is_wide, receive, pass);
}

/// Lanes that come by different ways each bring a bit of a mask. In a vector register, `exec` does the merging.
pub fn widen_merged_masks(cx: &mut Builder) {
    let is_merged_mask = |cx: &Builder, param: NodeId| {
        let analysis = &cx.state.divergence;
        cx.graph[param].ty == Ty::BOOL
            && analysis.waiting.gathers[analysis.shape.places[cx.graph[param].block as usize]]
    };
    let receive = |cx: &mut Builder, param| {
        let wide = cx.as_part(|| format!("{param} as 0 or 1"), |cx| cx.new_param(cx.block(), WORD));
        let facts = &mut cx.state.divergence.params;
        facts.insert(wide, facts.get(&param).copied().unwrap_or_default());
        let purpose = || {
            format!(
                "Lanes come here by different ways, so each has brought {param} as 0 or 1. That becomes a mask again, with a bit for each lane."
            )
        };
        cx.for_purpose(purpose, |cx| cx.compare_with(Predicate::NE, wide, 0))
    };
    let pass = |cx: &mut Builder, arg| {
        let purpose = || {
            format!(
                "Lanes will meet that came by different ways, and a mask would be overwritten as a whole, so each takes {arg} along as 0 or 1 in a vector register."
            )
        };
        vec![cx.for_purpose(purpose, |cx| cx.cast(op::ZEXT, WORD, arg))]
    };
    replace_params(
        cx,
        (&MASK, "as 0 or 1 in each lane, since lanes come by different ways"),
        is_merged_mask,
        receive,
        pass,
    );
}

/// `receive` adds the new parameters to the block and gives the value that they stand for. `pass` gives their arguments.
fn replace_params(
    cx: &mut Builder,
    (rule, how): (&'static PassRule, &str),
    is_replaced: impl Fn(&Builder, NodeId) -> bool,
    receive: impl Fn(&mut Builder, NodeId) -> NodeId,
    pass: impl Fn(&mut Builder, NodeId) -> Vec<NodeId>,
) {
    cx.graph.prune();
    if !cx.graph.blocks.iter().flat_map(|block| &block.params).any(|&param| is_replaced(cx, param)) {
        return;
    }
    cx.count_uses();
    let old: Vec<Vec<NodeId>> = cx.graph.blocks.iter().map(|block| block.params.clone()).collect();
    cx.graph.blocks.iter_mut().for_each(|block| block.params.clear());
    let mut values = FxHashMap::default();
    for &param in old.iter().flatten() {
        cx.focus(param);
        if is_replaced(cx, param) {
            let reason =
                || format!("{} comes to {} {how}", cx.name_of(param), cx.state.divergence.shape.name(cx.block()));
            let fired = cx.decide(cx.attempt(rule, param).saying(reason));
            values.insert(param, (cx.as_work_of(fired, |cx| receive(cx, param)), fired));
        } else {
            let block = cx.block() as usize;
            cx.graph.blocks[block].params.push(param);
        }
    }
    cx.map_nodes(|cx, id, operands| values.get(&id).map_or_else(|| cx.copy(id, operands), |&(value, _)| value));
    for block in cx.graph.order.clone() {
        let mut edges = std::mem::take(&mut cx.graph.blocks[block as usize].successors);
        for edge in &mut edges {
            for (arg, param) in std::mem::take(&mut edge.args).into_iter().zip(&old[edge.block as usize]) {
                cx.focus(arg);
                match values.get(param) {
                    Some(&(_, fired)) => {
                        edge.args.extend(cx.in_block(block, |cx| cx.as_work_of(fired, |cx| pass(cx, arg))))
                    }
                    None => edge.args.push(arg),
                }
            }
        }
        cx.graph.blocks[block as usize].successors = edges;
    }
}
