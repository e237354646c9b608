//! Selection: the functions that the rules call, and what takes a search rather than a rule.

pub mod atomic;
pub mod branch;
pub mod functions;
pub mod memory;
pub mod pack;
mod reasons;
pub mod slots;

use crate::subtarget::Builder;
use whyasm_codegen::graph::op;
use whyasm_ir::Diagnostic;
use whyasm_rules::NodeId;

/// What no written rule selects.
pub fn search(cx: &mut Builder, node: NodeId) -> Option<NodeId> {
    match cx.graph[node].op {
        op::LOAD | op::STORE => Some(memory::select(cx, node, false)),
        op::ATOMIC => atomic::select(cx, node),
        op::BRANCH => branch::select_branch(cx, node),
        op::GROW_STACK | op::STACK_TOP => {
            let fault = Diagnostic::unsupported("a stack that grows while the function runs, on this target,");
            Some(cx.give_up(cx.graph[node].ty, fault.kind, fault.message))
        }
        _ => None,
    }
}
