//! What a call passes beside its arguments.

use crate::build::given;
use crate::hardware::registers::is_vector;
use crate::state::frame::Callee;
use crate::subtarget::Builder;
use whyasm_codegen::graph::{Operands, op};
use whyasm_ir::Diagnostic;
use whyasm_rules::{NodeId, Op, Ty, pass_rules};

pass_rules! {
    INPUTS = required Legalise "amdgpu.call.inputs" "A callee may read any of a kernel's inputs, so a call passes on each that no attribute rules out.";
}

pub fn is_call(op: Op) -> bool {
    matches!(op, op::CALL | op::TAIL_CALL)
}

/// Makes each callee an address, and adds the inputs to the arguments.
pub fn pass_inputs(cx: &mut Builder) {
    cx.count_uses();
    let graph = &cx.graph;
    let mut calls = (0..).map(NodeId).zip(&cx.uses).filter(|&(id, &uses)| uses > 0 && is_call(graph[id].op)).peekable();
    let has_scalars =
        |call: NodeId| !graph.calls[graph[call].payload as usize].arguments.iter().copied().all(is_vector);
    if calls.peek().is_none() {
        return;
    }
    if let Some((call, _)) = calls.find(|&(call, _)| has_scalars(call)) {
        return cx.journal.fail(Diagnostic::unsupported("a call with `inreg` arguments"), graph.origin(call));
    }
    cx.map_nodes(|cx, id, operands| {
        if !is_call(cx.graph[id].op) {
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
        cx.state.frame.returning_calls += u32::from(cx.graph[id].op == op::CALL);
        let passed = given::for_callee(cx);
        cx.decide(cx.attempt(&INPUTS, id).saying(|| format!("they take {} registers", passed.len())));
        operands.extend(passed.iter().map(|input| input.1));
        cx.graph.calls[site].arguments.extend(passed.iter().map(|input| input.0));
        cx.copy(id, &operands)
    });
}
