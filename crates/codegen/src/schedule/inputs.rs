//! What a selected node depends on, seen through addresses, views and projections.

use crate::graph::{Graph, op};
use crate::target::Target;
use whyasm_rules::{NodeId, Ty};

#[derive(Clone, Copy, Debug)]
pub enum Input {
    Value(NodeId),
    /// The instruction whose flags it reads.
    Flags(NodeId),
    /// The effect whose memory it reads or follows.
    Memory(NodeId),
}

impl Input {
    pub fn node(self) -> NodeId {
        let (Self::Value(node) | Self::Flags(node) | Self::Memory(node)) = self;
        node
    }
}

/// Whether a node has a place of its own in the code, rather than being a part or a view of another.
pub fn is_emitted(graph: &Graph, target: &(impl Target + ?Sized), id: NodeId) -> bool {
    let op = graph[id].op;
    if op::is_instruction(op) { !target.traits(op).is_operand } else { op.0 < op::RESULT.0 }
}

/// Visits what these operands stand for. `is_emitted` answers as the function of that name does.
pub fn for_each_input(
    graph: &Graph,
    operands: &[NodeId],
    is_emitted: &impl Fn(NodeId) -> bool,
    visit: &mut impl FnMut(Input),
) {
    for &id in operands {
        let node = &graph[id];
        match node.op {
            op::RESULT => visit(Input::Value(node.operands[0])),
            op::FLAGS => visit(Input::Flags(node.operands[0])),
            op::IMMEDIATE | op::RELOCATION | op::SLOT | op::NONE => {}
            _ if !is_emitted(id) => for_each_input(graph, &node.operands, is_emitted, visit),
            _ if node.ty == Ty::FLAGS => visit(Input::Flags(id)),
            _ if node.ty == Ty::MEMORY => visit(Input::Memory(id)),
            _ => visit(Input::Value(id)),
        }
    }
}
