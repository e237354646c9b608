//! Blocks and edges, and what is reachable and live among them.

use super::Graph;
use smallvec::SmallVec;
use whyasm_ir::Arrange;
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

/// Says whether it is the first.
fn count_use(uses: &mut [u32], node: NodeId) -> bool {
    uses[node.index()] += 1;
    uses[node.index()] == 1
}

impl Graph {
    /// Drops unreachable blocks and unused parameters. Returns how often each node is used; a dead one has 0.
    pub fn prune(&mut self) -> &[u32] {
        // Nodes never change, so the answer stands for as long as the blocks do.
        if self.pruned.0 != self.blocks {
            self.count_uses();
            self.pruned.0.clone_from(&self.blocks);
        }
        self.pruned.1.resize(self.node_count(), 0);
        &self.pruned.1
    }

    fn count_uses(&mut self) {
        if self.order.len() != 1 {
            self.order = reverse_postorder(self.blocks.len(), |block| {
                let mut successors: SmallVec<_> =
                    self.blocks[block as usize].successors.iter().map(|edge| edge.block).collect();
                successors.arrange();
                successors
            });
        }
        let mut incoming: Vec<(NodeId, NodeId)> = Vec::new();
        for edge in self.order.iter().flat_map(|&block| &self.blocks[block as usize].successors) {
            incoming.extend(self.blocks[edge.block as usize].params.iter().copied().zip(edge.args.iter().copied()));
        }
        incoming.arrange();

        let (nodes, uses, pending) = (&self.nodes, &mut self.pruned.1, &mut self.pending);
        uses.clear();
        uses.resize(nodes.len(), 0);
        pending.extend(self.order.iter().map(|&block| self.blocks[block as usize].exit));
        pending.retain(|exit| count_use(uses, *exit));
        while let Some(id) = pending.pop() {
            let node = &nodes[id.index()];
            for &operand in &node.operands {
                if count_use(uses, operand) {
                    pending.push(operand);
                }
            }
            if node.op == super::op::PARAM {
                let later = &incoming[incoming.partition_point(|&(param, _)| param < id)..];
                let arguments = later.iter().take_while(|&&(param, _)| param == id).map(|&(_, argument)| argument);
                pending.extend(arguments.filter(|&argument| count_use(uses, argument)));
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
