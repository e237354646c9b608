//! The graph as written rules see it.

use super::Builder;
use crate::graph::op;
use crate::reasons::Label;
use crate::target::Machinery;
use whyasm_rules::{Host, NodeId, Op, Ty, Vocabulary};

impl<T: Machinery> Host for Builder<'_, T> {
    fn vocabulary(&self) -> &Vocabulary {
        &self.journal.settings.rulebook.set.vocabulary
    }

    fn op(&self, node: NodeId) -> Op {
        self.graph[node].op
    }

    fn ty(&self, node: NodeId) -> Ty {
        self.graph[node].ty
    }

    fn payload(&self, node: NodeId) -> i64 {
        self.graph[node].payload
    }

    fn operands(&self, node: NodeId) -> &[NodeId] {
        &self.graph[node].operands
    }

    fn constant(&self, node: NodeId) -> Option<i64> {
        self.graph.constant(node)
    }

    fn name(&self, node: NodeId) -> String {
        self.name_of(node)
    }

    fn requirement(&self, op: Op, ty: Option<Ty>, root: NodeId) -> Option<(&'static str, bool)> {
        let root = &self.graph[root];
        let widest = || root.operands.iter().map(|&operand| self.graph[operand].ty).fold(root.ty, wider);
        self.target.requirement(op, ty.unwrap_or_else(widest))
    }

    fn call(&mut self, function: u16, arguments: &[i64]) -> i64 {
        (self.functions[usize::from(function)].call)(self, arguments)
    }

    fn build(&mut self, op: Op, ty: Ty, payload: i64, operands: &[NodeId]) -> NodeId {
        self.make(op, ty, payload, operands)
    }

    fn build_constant(&mut self, ty: Ty, value: i64) -> NodeId {
        if ty.is_value() && ty.bits > 0 {
            self.int(ty, value)
        } else {
            self.misuse(ty, format!("a constant of type {ty}"))
        }
    }

    fn reinterpret(&mut self, node: NodeId, ty: Ty) -> NodeId {
        if self.graph[node].ty == ty { node } else { self.cast(op::BITCAST, ty, node) }
    }

    fn build_part(
        &mut self,
        build: impl FnOnce(&mut Self) -> NodeId,
        role: impl FnOnce(&mut Self) -> String,
    ) -> NodeId {
        self.labelled(build, |cx| Label::Part(role(cx)))
    }
}

fn wider(a: Ty, b: Ty) -> Ty {
    if b.size() > a.size() { b } else { a }
}
