//! The code round calls.
//!
//! There is no frame pointer: the stack pointer moves past the caller's frame just before each call, and back after it.

use crate::hardware::code::{is_call, number, read, written};
use crate::hardware::registers::{RETURN_ADDRESS, STACK_POINTER};
use crate::hardware::table::isa;
use crate::hardware::{Generation, code};
use crate::subtarget::{Context, Subtarget};
use whyasm_codegen::mir::{Function, Inst, Origin, Reg};
use whyasm_rules::pass_rules;

pass_rules! {
    STACK = required Frame "amdgpu.call.stack" "The stack grows upwards, so the stack pointer moves past the caller's frame for as long as a call lasts.";
    WAY_BACK = required Frame "amdgpu.call.way-back" "A call overwrites the return address, so a function that makes one keeps its own in two lanes of a vector register.";
}

/// The stack pointer counts the bytes of the whole wave before gfx1100.
pub fn stack_units(gpu: &Subtarget, bytes: u64) -> i64 {
    bytes as i64 * if gpu.chip.generation < Generation::Gfx11 { gpu.chip.lanes.into() } else { 1 }
}

/// `bytes` is where a callee's frame starts. `after` makes again what a call destroys.
pub fn move_stack(cx: &mut Context, function: &mut Function, bytes: u64, after: &[Inst]) {
    let fired = cx.decide(cx.attempt(&STACK).saying(|| format!("the frame takes {bytes} bytes of each lane")));
    let (origin, units) = (fired.map_or(Origin::Node(0), |fired| fired.origin()), stack_units(cx.target, bytes));
    if cx.target.abi.entry.is_launched() {
        let start = code::instruction(isa::S_MOV_B32, [written(STACK_POINTER, 1), number(units)], origin);
        return function.blocks[0].insts.insert(0, start);
    }
    let add = |units: i64| {
        code::instruction(isa::S_ADD_I32, [written(STACK_POINTER, 1), read(STACK_POINTER, 1), number(units)], origin)
    };
    let round =
        |inst: Inst| if is_call(&inst) { [&[add(units), inst, add(-units)], after].concat() } else { vec![inst] };
    for block in &mut function.blocks {
        block.insts = std::mem::take(&mut block.insts).into_iter().flat_map(round).collect();
    }
}

/// The code that puts the return address in the first two lanes of a register, and the code that takes it out.
pub fn keep_way_back(cx: &mut Context, holder: Reg) -> [Vec<Inst>; 2] {
    let origin = cx.decide(cx.attempt(&WAY_BACK)).map_or(Origin::Node(0), |fired| fired.origin());
    let halves = || RETURN_ADDRESS.span(2).zip(0i64..);
    let keep = |(half, lane)| {
        code::instruction(isa::V_WRITELANE_B32, [written(holder, 1), read(half, 1), number(lane)], origin)
    };
    let take = |(half, lane)| {
        code::instruction(isa::V_READLANE_B32, [written(half, 1), read(holder, 1), number(lane)], origin)
    };
    [halves().map(keep).collect(), halves().map(take).collect()]
}
