//! Replaces blocks' parameters with others that stand for them.

use crate::subtarget::Builder;
use rustc_hash::FxHashMap;
use whyasm_rules::NodeId;

/// `receive` adds the new parameters to the block and gives the value that they stand for. `pass` gives their arguments.
pub fn replace_params(
    cx: &mut Builder,
    is_replaced: impl Fn(&Builder, NodeId) -> bool,
    receive: impl Fn(&mut Builder, NodeId) -> NodeId,
    pass: impl Fn(&mut Builder, NodeId) -> Vec<NodeId>,
) {
    cx.count_uses();
    let old: Vec<Vec<NodeId>> = cx.graph.blocks.iter().map(|block| block.params.clone()).collect();
    if !old.iter().flatten().any(|&param| is_replaced(cx, param)) {
        return;
    }
    cx.graph.blocks.iter_mut().for_each(|block| block.params.clear());
    let mut values = FxHashMap::default();
    for &param in old.iter().flatten() {
        cx.focus(param);
        if is_replaced(cx, param) {
            values.insert(param, receive(cx, param));
        } else {
            let block = cx.block() as usize;
            cx.graph.blocks[block].params.push(param);
        }
    }
    cx.map_nodes(|cx, id, operands| values.get(&id).copied().unwrap_or_else(|| cx.copy(id, operands)));
    for block in cx.graph.order.clone() {
        let mut edges = std::mem::take(&mut cx.graph.blocks[block as usize].successors);
        for edge in &mut edges {
            for (arg, param) in std::mem::take(&mut edge.args).into_iter().zip(&old[edge.block as usize]) {
                cx.focus(arg);
                edge.args.extend(if values.contains_key(param) {
                    cx.in_block(block, |cx| pass(cx, arg))
                } else {
                    vec![arg]
                });
            }
        }
        cx.graph.blocks[block as usize].successors = edges;
    }
}
