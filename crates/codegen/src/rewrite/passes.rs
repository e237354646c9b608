//! The passes that put a whole function through the rules: combining and legalising.

use super::Builder;
use crate::graph::{FLOATING, op};
use crate::target::Machinery;
use whyasm_rules::{NodeId, pass_rules};

pass_rules! {
    DECIDED = optional Combine "combine.branch.decided" "A branch on a constant always goes the same way, so the other edge is dropped.";
    pub(crate) MERGE = required Combine "combine.equal" "Two operations of one block that do the same to the same values are computed once.";
}

pub(crate) fn combine<T: Machinery>(cx: &mut Builder<T>) {
    cx.count_uses();
    cx.map_nodes(remake);
    drop_decided_branches(cx);
}

pub(crate) fn legalise<T: Machinery>(cx: &mut Builder<T>) {
    std::mem::swap(&mut cx.memo.earlier, &mut cx.memo.rewritten);
    cx.count_uses();
    cx.limit_wide_products();
    let mut replaced = rustc_hash::FxHashMap::default();
    for block in 0..cx.graph.blocks.len() {
        for param in std::mem::take(&mut cx.graph.blocks[block].params) {
            cx.focus(param);
            let first_new = cx.graph.node_count();
            let legal = cx.legal_param(param);
            cx.note_replacement(param, legal, first_new);
            replaced.insert(param, legal);
        }
    }
    cx.map_nodes(
        |cx, old, operands| if cx.graph[old].op == op::PARAM { replaced[&old] } else { remake(cx, old, operands) },
    );
    for place in 0..cx.graph.order.len() {
        let block = cx.graph.order[place];
        for edge in 0..cx.graph.blocks[block as usize].successors.len() {
            let mut legal = Vec::new();
            for argument in std::mem::take(&mut cx.graph.blocks[block as usize].successors[edge].args) {
                cx.focus(argument);
                cx.in_block(block, |cx| cx.flatten(argument, &mut legal));
            }
            cx.graph.blocks[block as usize].successors[edge].args = legal;
        }
    }
    drop_decided_branches(cx);
}

/// Puts the legalised function through the rules again, now with the group `lower`. Its blocks and their parameters
/// stay as they are.
pub(crate) fn lower<T: Machinery>(cx: &mut Builder<T>) {
    cx.memo.is_lowering = true;
    std::mem::swap(&mut cx.memo.earlier, &mut cx.memo.rewritten);
    cx.memo.rewritten.clear();
    cx.count_uses();
    cx.map_nodes(remake);
}

fn remake<T: Machinery>(cx: &mut Builder<T>, old: NodeId, operands: &[NodeId]) -> NodeId {
    let node = &cx.graph[old];
    if node.has_operands(operands) {
        cx.rewrite(old)
    } else {
        cx.make_promising(cx.graph.facts(old).promises, node.op, node.ty, node.payload, operands)
    }
}

fn drop_decided_branches<T: Machinery>(cx: &mut Builder<T>) {
    for place in 0..cx.graph.order.len() {
        let block = cx.graph.order[place] as usize;
        let exit = cx.graph.blocks[block].exit;
        let (op::BRANCH, &[memory, condition]) = (cx.graph[exit].op, cx.graph[exit].operands.as_slice()) else {
            continue;
        };
        let Some(value) = cx.graph.constant(condition).or(cx.graph.is_undefined(condition).then_some(0)) else {
            continue;
        };
        cx.focus(exit);
        if cx.decide(cx.attempt(&DECIDED, exit)).is_some() {
            let block = &mut cx.graph.blocks[block];
            block.exit = memory;
            block.successors.remove(usize::from(value != 0));
        }
    }
}

impl<T: Machinery> Builder<'_, T> {
    /// Drops what is dead, and makes `uses` exact.
    pub fn count_uses(&mut self) {
        self.graph.prune().clone_into(&mut self.uses);
    }

    /// Puts every live node through `visit`, operands first. It is given the node and its new operands.
    pub fn map_nodes(&mut self, mut visit: impl FnMut(&mut Self, NodeId, &[NodeId]) -> NodeId) {
        let mut map = std::mem::take(&mut self.memo.replacements);
        map.clear();
        map.extend(self.uses.iter().zip(0..).map(|(&uses, index)| (uses, NodeId(index))));
        self.uses.resize(2 * map.len(), 0);
        for index in 0..map.len() {
            let (uses @ 1.., old) = map[index] else { continue };
            let mut operands = self.graph[old].clone().operands;
            let operands = operands.as_mut_slice();
            operands.iter_mut().for_each(|operand| *operand = map[operand.index()].1);
            self.focus(old);
            let first_new = self.graph.node_count();
            let new = visit(self, old, operands);
            if new == old {
                continue;
            }
            if self.uses.len() <= new.index() {
                self.uses.resize(2 * self.graph.node_count(), 0);
            }
            let is_operand = operands.contains(&new);
            if self.journal.settings.explain {
                self.note_replacement(old, new, first_new);
                self.explain_replacement(old, new, self.uses[new.index()] > 0 && !is_operand);
            }
            // An operand that takes its user's place has lost that use.
            self.uses[new.index()] += uses - u32::from(is_operand);
            map[index].1 = new;
        }
        self.graph.map_roots(|node| map[node.index()].1);
        self.memo.replacements = map;
    }

    /// The node with other operands of the same values, without trying any rule.
    pub fn copy(&mut self, id: NodeId, operands: &[NodeId]) -> NodeId {
        let (node, promises) = (&self.graph[id], self.graph.facts(id).promises);
        if node.has_operands(operands) {
            id
        } else {
            self.intern_promising(promises, node.op, node.ty, node.payload, operands)
        }
    }

    /// `is_in_use` says that the new node stands for another old one already.
    pub(super) fn explain_replacement(&mut self, old: NodeId, new: NodeId, is_in_use: bool) {
        if is_in_use {
            self.note_merge(new);
        }
        self.journal.names.pass_on(old, new);
    }

    /// Records that the value being made is `node`, if another IR instruction has made that.
    pub(crate) fn note_merge(&mut self, node: NodeId) {
        let is_shared = self.twin == Some(node) && self.graph[node].block != FLOATING;
        let origins = self.cursor.origin.zip(self.graph.origin(node)).filter(|&(own, first)| is_shared && own != first);
        let name = |origin| self.journal.names.of_result(origin);
        let Some((own, first)) = origins.and_then(|(own, first)| name(own).zip(name(first))) else { return };
        let reason =
            || format!("{own} needs a value that is computed for {first} as well, so one computation serves both");
        self.decide(self.attempt(&MERGE, node).saying(reason));
    }
}
