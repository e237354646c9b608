//! Lets a block use what a block before it has computed. Within one block, equal nodes are one already.

use crate::hardware::ops;
use crate::hardware::table::{BRANCH, EXEC, INDEXED, Kind, LANES};
use crate::subtarget::Builder;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use whyasm_codegen::graph::{FLOATING, Graph, Operands, op};
use whyasm_ir::{Dominators, Edges};
use whyasm_rules::{NodeId, pass_rules};

pass_rules! {
    REUSE = optional Refine "amdgpu.reuse" "An instruction is left out if every lane has run the same one, on the same values, in an earlier block."
        llvm "MachineCSEImpl::ProcessBlockCSE in CodeGen/MachineCSE.cpp";
}

/// So many of the latest instructions with one value are remembered.
const REMEMBERED: usize = 4;

/// Whether it is an instruction whose result depends on nothing but its operands.
pub fn is_pure(graph: &Graph, id: NodeId) -> bool {
    let node = &graph[id];
    let is_plain = |id: NodeId| graph[id].op != ops::REGISTER && graph[id].ty.is_value();
    ops::row(node.op).is_some_and(|row| {
        (row.form.is_scalar_alu() || row.form.is_vector_alu())
            && !row.has(EXEC | BRANCH | INDEXED | LANES)
            && !row.results.contains(&Kind::S32)
    }) && is_plain(id)
        && !node.operands.is_empty()
        && node.operands.iter().copied().all(is_plain)
}

/// By node, whether its SCC is read, which does not last from one block to the next.
pub fn find_flag_setters(cx: &Builder) -> Vec<bool> {
    let mut sets_flags = vec![false; cx.uses.len()];
    for (id, _) in (0..).map(NodeId).zip(&cx.uses).filter(|&(id, &uses)| uses > 0 && cx.graph[id].op == op::FLAGS) {
        sets_flags[cx.graph[id].operands[0].index()] = true;
    }
    sets_flags
}

/// For each instruction that need not run, the earlier one with its value.
fn find_twins(cx: &Builder) -> FxHashMap<NodeId, NodeId> {
    let (graph, count) = (&cx.graph, cx.uses.len());
    let live = || (0..count as u32).map(NodeId).filter(|id| cx.uses[id.index()] > 0);
    let targets = |from: u32| graph.blocks[from as usize].successors.iter().map(move |edge| (from, edge.block));
    let edges = || graph.order.iter().flat_map(|&from| targets(from));
    let predecessors = Edges::new(graph.blocks.len(), edges().map(|(from, to)| (to, from)));
    let dominators = Dominators::new(&Edges::new(graph.blocks.len(), edges()), &predecessors);

    let sets_flags = find_flag_setters(cx);

    // Each value goes by the first node that has it, in whatever block.
    let mut firsts: Vec<NodeId> = (0..count as u32).map(NodeId).collect();
    let mut values: FxHashMap<_, (NodeId, SmallVec<[NodeId; REMEMBERED]>)> = FxHashMap::default();
    let mut twins = FxHashMap::default();
    for id in live().filter(|&id| graph[id].block != FLOATING) {
        let node = &graph[id];
        let is_wrapper = matches!(node.op, op::VIEW | op::ZEROED | op::RESULT | ops::TUPLE);
        if !is_wrapper && !is_pure(graph, id) {
            continue;
        }
        let operands: Operands = node.operands.iter().map(|operand| firsts[operand.index()]).collect();
        let (first, earlier) =
            values.entry((node.op, node.ty, node.payload, operands)).or_insert((id, SmallVec::new()));
        firsts[id.index()] = *first;
        if is_wrapper {
            continue;
        }
        let serves = |&&other: &&NodeId| {
            let home = graph[other].block;
            dominators.dominates(home, node.block) && !cx.state.divergence.crosses_rounds(home, node.block)
        };
        match earlier.iter().find(serves).filter(|_| !sets_flags[id.index()]) {
            Some(&twin) => _ = twins.insert(id, twin),
            None => {
                earlier.truncate(REMEMBERED - 1);
                earlier.insert(0, id);
            }
        }
    }
    twins
}

pub fn run(cx: &mut Builder) {
    // Keeping a value across a call costs more than computing it again.
    if cx.graph.order.len() == 1 || cx.state.frame.makes_calls() {
        return;
    }
    cx.count_uses();
    let twins = find_twins(cx);
    if twins.is_empty() {
        return;
    }
    let mut copies: FxHashMap<NodeId, NodeId> = twins.values().map(|&twin| (twin, twin)).collect();
    cx.map_nodes(|cx, id, operands| {
        if let Some(twin) = twins.get(&id).map(|twin| copies[twin]) {
            let home = cx.state.divergence.shape.name(cx.graph[twin].block);
            let attempt = cx.attempt(&REUSE, id).saying(|| format!("{id} has been computed in {home} already"));
            if cx.decide(attempt).is_some() {
                return twin;
            }
        }
        let copy = cx.copy(id, operands);
        copies.entry(id).and_modify(|known| *known = copy);
        copy
    });
}
