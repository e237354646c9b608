//! Refuses what the wave does once, where lanes would differ.

use super::calls::is_call;
use super::divergence::level_in;
use crate::hardware::ops;
use crate::hardware::table::Form;
use crate::state::levels::Level;
use crate::subtarget::Builder;
use whyasm_ir::Diagnostic;
use whyasm_rules::NodeId;

/// The whole wave jumps to one address, and reads one descriptor and one scalar offset for a buffer.
pub fn require_uniform_operands(cx: &mut Builder) {
    if !cx.state.has_buffers && cx.state.frame.callees.is_empty() {
        return;
    }
    cx.count_uses();
    for id in (0..cx.uses.len() as u32).map(NodeId) {
        let node = &cx.graph[id];
        let (operands, what) = match node.operands[..] {
            _ if cx.uses[id.index()] == 0 => continue,
            [_, callee, ..] if is_call(node.op) => ([callee; 2], "a call through a pointer that differs between lanes"),
            [.., resource, offset] if ops::row(node.op).is_some_and(|row| row.form == Form::Buffer) => {
                ([resource, offset], "a buffer whose descriptor or scalar offset differs between lanes")
            }
            _ => continue,
        };
        let block = node.block;
        if operands.into_iter().any(|operand| level_in(cx, operand, block) == Level::Divergent) {
            let fault = Diagnostic::unsupported(what);
            return cx.journal.fail(fault, cx.graph.origin(id));
        }
    }
}
