//! Control flow. A wave runs the blocks in one fixed order, and `exec` says which lanes take part in each.
//!
//! `shape` gives the function that order. `waiting` finds where lanes wait for their block's turn, which tells the
//! divergence analysis where values of different lanes meet. `linear` writes the code that moves lanes in and out of
//! `exec`, once the vector registers have been allocated along the paths that single lanes take.

pub mod linear;
pub mod shape;
pub mod waiting;

use crate::divergence;
use crate::functions::{mask_test, scalar_condition};
use crate::ops;
use crate::subtarget::Builder;
use crate::table::isa;
use whyasm_codegen::graph::op;
use whyasm_ir::{Diagnostic, DiagnosticKind};
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    UNIFORM = required Select "amdgpu.branch.uniform" "When every lane goes the same way, the wave branches as a CPU would.";
    DIVERGENT = required Select "amdgpu.branch.divergent" "When lanes may go different ways, the wave runs both ways in turn, each with only its own lanes in exec.";
}

/// How deep loops may nest, and at how many blocks lanes may wait at once. Each block's work grows with both.
pub const MAX_NESTING: usize = 512;

pub fn too_deep() -> Diagnostic {
    let message = format!("loops may nest at most {MAX_NESTING} deep, and lanes may wait at no more blocks at once");
    Diagnostic::new(DiagnosticKind::Limit, message)
}

pub fn select_branch(cx: &mut Builder, branch: NodeId) -> Option<NodeId> {
    let &[memory, condition] = cx.graph[branch].operands.as_slice() else { return None };
    let is_masked = cx.state.divergence.is_masked(cx.block());
    cx.journal.note_branch(cx.block(), is_masked);
    let reason = divergence::reason(cx, condition, cx.block());
    let why = || reason.clone();
    let attempt = cx.attempt(&UNIFORM, branch).guard("the condition is the same in every lane", !is_masked, why);
    let divergent = cx.attempt(&DIVERGENT, branch).saying(why);
    let uniform = cx.fire(attempt, |cx| {
        let flags = scalar_condition(cx, condition);
        cx.intern(isa::S_CBRANCH_SCC1, Ty::MEMORY, 0, &[memory, flags])
    });
    uniform.or_else(|| {
        let (mask, is_inverted) = mask_test(cx, condition);
        cx.fire(divergent, |cx| cx.intern(ops::BRANCH_LANES, Ty::MEMORY, is_inverted.into(), &[memory, mask]))
    })
}

/// Whether a block ends in a branch, and on what.
pub fn condition_of(cx: &Builder, block: u32) -> Option<NodeId> {
    let exit = &cx.graph[cx.graph.blocks[block as usize].exit];
    (exit.op == op::BRANCH).then(|| exit.operands[1])
}
