//! Refuses what the wave does once, where lanes would differ.

use super::divergence;
use crate::hardware::ops;
use crate::hardware::table::Form;
use crate::state::levels::Level;
use crate::subtarget::Builder;
use whyasm_ir::Diagnostic;
use whyasm_rules::NodeId;

/// A buffer's descriptor and scalar offset are read once for the whole wave.
pub fn check_buffers(cx: &mut Builder) {
    cx.count_uses();
    for id in (0..cx.uses.len() as u32).map(NodeId) {
        let node = &cx.graph[id];
        if cx.uses[id.index()] > 0
            && ops::row(node.op).is_some_and(|row| row.form == Form::Buffer)
            && let (block, &[.., resource, offset]) = (node.block, &node.operands[..])
            && [resource, offset]
                .into_iter()
                .any(|operand| divergence::level_in(cx, operand, block) == Level::Divergent)
        {
            let fault = Diagnostic::unsupported("a buffer whose descriptor or scalar offset differs between lanes");
            cx.focus(id);
            return cx.fail(fault.kind, fault.message);
        }
    }
}
