//! The control-flow graph, as the selector left it.

use crate::view::View;
use whyasm_rules::picture::{FlowBlock, Picture};

/// Absent for a function of one block.
pub(crate) fn flow(cx: View) -> Option<Picture> {
    let graph = &cx.graph;
    // A block that a pass has put on an edge is drawn as that edge.
    let passed_to = |block: u32| match &graph.blocks[block as usize].successors[..] {
        [only] if block as usize >= cx.journal.names.blocks.len() => Some(only.block),
        _ => None,
    };
    let shown: Vec<u32> = graph.order.iter().copied().filter(|&block| passed_to(block).is_none()).collect();
    let mut places = vec![None; graph.blocks.len()];
    shown.iter().zip(0..).for_each(|(&block, place)| places[block as usize] = Some(place));
    let place = |block: u32| {
        let mut way = std::iter::successors(Some(block), |&block| passed_to(block)).take(graph.blocks.len());
        way.find_map(|block| places[block as usize])
    };
    let block = |&block: &u32| FlowBlock {
        name: cx.block_name(block),
        successors: graph.blocks[block as usize].successors.iter().filter_map(|edge| place(edge.block)).collect(),
        is_divergent: cx.journal.divergent_branches.get(&block).copied(),
    };
    (shown.len() > 1).then(|| Picture::Flow(shown.iter().map(block).collect()))
}
