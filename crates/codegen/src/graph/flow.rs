//! Blocks and edges, and what is reachable and live among them.

use super::Graph;
use smallvec::SmallVec;
use whyasm_rules::NodeId;

#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub block: u32,
    /// One value for each of the block's parameters.
    pub args: Vec<NodeId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub params: Vec<NodeId>,
    /// The last effect: a terminator, or with one successor just memory as the block leaves it.
    pub exit: NodeId,
    /// A branch goes to the first when its condition holds.
    pub successors: SmallVec<[Edge; 2]>,
}

/// The blocks that block 0 reaches. Where there is a choice, a block's earlier successors come first.
pub fn reverse_postorder(count: usize, successors: impl Fn(u32) -> SmallVec<[u32; 2]>) -> Vec<u32> {
    if count == 1 {
        return vec![0];
    }
    let mut seen = vec![false; count];
    seen[0] = true;
    let (mut stack, mut order) = (vec![(0, successors(0))], Vec::with_capacity(count));
    while let Some((block, pending)) = stack.last_mut() {
        match pending.pop() {
            Some(next) if !std::mem::replace(&mut seen[next as usize], true) => stack.push((next, successors(next))),
            Some(_) => {}
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

impl Graph {
    /// Drops unreachable blocks and unused parameters. Returns how often each node is used; a dead one has 0.
    pub fn prune(&mut self) -> Vec<u32> {
        // Nodes never change, so the answer stands for as long as the blocks do.
        if self.pruned.0 != self.blocks {
            self.pruned.1 = self.count_uses();
            self.pruned.0.clone_from(&self.blocks);
        }
        self.pruned.1.resize(self.node_count(), 0);
        self.pruned.1.clone()
    }

    fn count_uses(&mut self) -> Vec<u32> {
        if self.order.len() != 1 {
            self.order = reverse_postorder(self.blocks.len(), |block| {
                let mut successors: SmallVec<_> =
                    self.blocks[block as usize].successors.iter().map(|edge| edge.block).collect();
                successors.sort_unstable();
                successors
            });
        }
        let mut incoming: Vec<(NodeId, NodeId)> = Vec::new();
        for edge in self.order.iter().flat_map(|&block| &self.blocks[block as usize].successors) {
            incoming.extend(self.blocks[edge.block as usize].params.iter().copied().zip(edge.args.iter().copied()));
        }
        incoming.sort_unstable();

        let mut uses = vec![0; self.node_count()];
        let mut pending: Vec<NodeId> = Vec::with_capacity(self.node_count());
        pending.extend(self.order.iter().map(|&block| self.blocks[block as usize].exit));
        while let Some(node) = pending.pop() {
            uses[node.index()] += 1;
            if uses[node.index()] == 1 {
                self[node].operands.iter().for_each(|&operand| pending.push(operand));
                if self[node].op == super::op::PARAM {
                    let first = incoming.partition_point(|&(param, _)| param < node);
                    pending
                        .extend(incoming[first..].iter().take_while(|&&(param, _)| param == node).map(|&(_, arg)| arg));
                }
            }
        }

        for &block in self.order.iter().filter(|_| !incoming.is_empty()) {
            let mut successors = std::mem::take(&mut self.blocks[block as usize].successors);
            for edge in &mut successors {
                let mut params = self.blocks[edge.block as usize].params.iter();
                edge.args.retain(|_| params.next().is_some_and(|param| uses[param.index()] > 0));
            }
            self.blocks[block as usize].successors = successors;
        }
        self.blocks.iter_mut().for_each(|block| block.params.retain(|param| uses[param.index()] > 0));
        uses
    }

    /// Puts each block's exit and edge arguments through `map`.
    pub fn map_roots(&mut self, map: impl Fn(NodeId) -> NodeId) {
        for &block in &self.order {
            let block = &mut self.blocks[block as usize];
            block.exit = map(block.exit);
            block.successors.iter_mut().flat_map(|edge| &mut edge.args).for_each(|arg| *arg = map(*arg));
        }
    }
}
