//! What a call passes beside its arguments, and where it may lead.

use super::divergence;
use crate::build::given;
use crate::hardware::registers::is_vector;
use crate::state::frame::Callee;
use crate::state::levels::Level;
use crate::subtarget::Builder;
use whyasm_codegen::graph::{Operands, op};
use whyasm_ir::Diagnostic;
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    INPUTS = required Legalise "amdgpu.call.inputs" "A callee may read any of a kernel's inputs, so a call passes on each that no attribute rules out.";
}

fn live_calls(cx: &mut Builder) -> Vec<NodeId> {
    cx.count_uses();
    (0..cx.uses.len() as u32).map(NodeId).filter(|&id| cx.uses[id.index()] > 0 && cx.graph[id].op == op::CALL).collect()
}

fn refuse(cx: &mut Builder, call: NodeId, what: &str) {
    let fault = Diagnostic::unsupported(what);
    cx.focus(call);
    cx.fail(fault.kind, fault.message);
}

/// Makes each callee an address, and adds the inputs to the arguments.
pub fn pass_inputs(cx: &mut Builder) {
    let calls = live_calls(cx);
    let has_scalars =
        |&&call: &&NodeId| !cx.graph.calls[cx.graph[call].payload as usize].arguments.iter().copied().all(is_vector);
    if let Some(&call) = calls.iter().find(has_scalars) {
        return refuse(cx, call, "a call with `inreg` arguments");
    } else if calls.is_empty() {
        return;
    }
    cx.map_nodes(|cx, id, operands| {
        if cx.graph[id].op != op::CALL {
            return cx.copy(id, operands);
        }
        let (mut operands, site) = (Operands::from_slice(operands), cx.graph[id].payload as usize);
        if cx.graph[operands[1]].op == op::RELOCATION {
            operands[1] = cx.intern(op::SYMBOL, Ty::int(64), cx.graph[operands[1]].payload, &[]);
        }
        let callee = match &cx.graph[operands[1]] {
            node if node.op == op::SYMBOL => Callee::Named(cx.graph.symbols[node.payload as u32 as usize].name.clone()),
            _ => Callee::Unknown,
        };
        cx.state.frame.callees.push(callee);
        let passed = given::for_callee(cx);
        cx.decide(cx.attempt(&INPUTS, id).saying(|| format!("they take {} registers", passed.len())));
        operands.extend(passed.iter().map(|input| input.1));
        cx.graph.calls[site].arguments.extend(passed.iter().map(|input| input.0));
        cx.copy(id, &operands)
    });
}

/// The whole wave jumps to one address.
pub fn check_callees(cx: &mut Builder) {
    for call in live_calls(cx) {
        if divergence::level_in(cx, cx.graph[call].operands[1], cx.graph[call].block) == Level::Divergent {
            return refuse(cx, call, "a call through a pointer that differs between lanes");
        }
    }
}
