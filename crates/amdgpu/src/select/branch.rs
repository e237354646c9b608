//! Selects a branch of the whole wave, or one that lanes take on their own.

use super::functions::{mask_test, scalar_condition};
use crate::hardware::ops;
use crate::hardware::table::isa;
use crate::prepare::reasons;
use crate::subtarget::Builder;
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    UNIFORM = required Select "amdgpu.branch.uniform" "When every lane goes the same way, the wave branches as a CPU would.";
    DIVERGENT = required Select "amdgpu.branch.divergent" "When lanes may go different ways, the wave runs both ways in turn, each with only its own lanes in exec.";
}

pub fn select_branch(cx: &mut Builder, branch: NodeId) -> Option<NodeId> {
    let &[memory, condition] = cx.graph[branch].operands.as_slice() else { return None };
    let is_masked = cx.state.divergence.is_masked(cx.block());
    cx.journal.note_branch(cx.block(), is_masked);
    let reason = reasons::reason(cx, condition, cx.block());
    let why = || reason.clone();
    let attempt = cx.attempt(&UNIFORM, branch).guard("the condition is the same in every lane", !is_masked, why);
    let attempt =
        attempt.remarking(|| "All lanes (threads) go the same way, so the wave branches as a CPU would.".into());
    let divergent =
        cx.attempt(&DIVERGENT, branch).saying(why).remarking(|| format!("Lanes may differ here: {reason}."));
    let uniform = cx.fire(attempt, |cx| {
        let flags = scalar_condition(cx, condition);
        cx.intern(isa::S_CBRANCH_SCC1, Ty::MEMORY, 0, &[memory, flags])
    });
    uniform.or_else(|| {
        let (mask, is_inverted) = mask_test(cx, condition);
        let build = |cx: &mut Builder| cx.intern(ops::BRANCH_LANES, Ty::MEMORY, is_inverted.into(), &[memory, mask]);
        // The masks that are kept for the branch go by its name.
        cx.fire(divergent, |cx| cx.as_part(|| "a saved mask of lanes".to_owned(), build))
    })
}
