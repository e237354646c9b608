//! Whether a function's values may go in the registers that callees keep, which it must then save for its own caller.

use crate::hardware::code;
use crate::hardware::registers::is_vector;
use crate::subtarget::{Context, abi};
use whyasm_codegen::loops::Loops;
use whyasm_codegen::mir::{Function, Reg, RegSet};
use whyasm_codegen::reasons::counted;
use whyasm_rules::pass_rules;

pass_rules! {
    KEEP = optional Allocate "amdgpu.call.kept-registers" "Values outlive calls in the registers that callees keep. Saving each of those once costs less than fetching the value again after every call.";
}

pub fn decide(cx: &mut Context, function: &Function) {
    let calls = cx.state.frame.returning_calls;
    if calls == 0 || cx.target.abi.entry.is_launched() {
        return;
    }
    let depths = Loops::of_function(function).depth;
    let is_in_loop =
        function.blocks.iter().zip(depths).any(|(block, depth)| depth > 0 && block.insts.iter().any(code::is_call));
    let seen = || match is_in_loop {
        true => "it makes a call in a loop".to_owned(),
        false => format!("it makes {}, outside any loop", counted(calls, "call")),
    };
    let attempt = cx.attempt(&KEEP).guard("it may make more than one call", calls > 1 || is_in_loop, seen).saying(seen);
    let is_fired = cx.decide(attempt).is_some();
    // A scalar comes back from a lane in one instruction, as it would from another register, so only a loop gains.
    (cx.state.frame.uses_kept_vectors, cx.state.frame.uses_kept_scalars) = (is_fired, is_fired && is_in_loop);
}

/// Those of one bank that its code names.
pub fn in_use(cx: &Context, function: &Function, are_vectors: bool) -> Vec<Reg> {
    if !cx.state.frame.uses_kept_vectors {
        return Vec::new();
    }
    let units = function.blocks.iter().flat_map(|block| &block.insts).flat_map(code::named_units);
    let named: RegSet = units.map(|(reg, _)| reg).collect();
    (named & abi::kept()).units().filter(|&reg| is_vector(reg) == are_vectors).collect()
}
