//! The code round calls.
//!
//! There is no frame pointer: the stack pointer moves past the caller's frame just before each call, and back after it.

use crate::allocate::moves::spill_access;
use crate::hardware::code::{is_call, number, read, written};
use crate::hardware::registers::{RETURN_ADDRESS, STACK_POINTER};
use crate::hardware::table::isa;
use crate::hardware::{Generation, code, registers};
use crate::subtarget::{Context, Subtarget};
use whyasm_codegen::mir::{Function, Inst, Origin, Reg, Role};
use whyasm_rules::{PassRule, pass_rules};

pass_rules! {
    STACK = required Frame "amdgpu.call.stack" "The stack grows upwards, so the stack pointer moves past the caller's frame for as long as a call lasts.";
    KEPT = required Frame "amdgpu.frame.kept" "A function that puts values in registers that callees keep saves its caller's first, and restores them before it ends.";
    WAY_BACK = required Frame "amdgpu.call.way-back" "A call overwrites the return address, so a function that makes one keeps its own in two lanes of a vector register.";
}

/// That of an instruction which serves the function as a whole.
pub fn origin(cx: &mut Context, rule: &'static PassRule, caption: &str, purpose: impl FnOnce() -> String) -> Origin {
    let attempt = cx.attempt(rule).for_purpose(purpose).captioned(|| caption.to_owned());
    cx.decide(attempt).map_or(Origin::Node(0), |fired| fired.origin())
}

/// The stack pointer counts the bytes of the whole wave before gfx1100.
pub fn stack_units(gpu: &Subtarget, bytes: u64) -> i64 {
    bytes as i64 * if gpu.chip.generation < Generation::Gfx11 { gpu.chip.lanes.into() } else { 1 }
}

/// `bytes` is where a callee's frame starts. `after` makes again what a call destroys.
pub fn move_stack(cx: &mut Context, function: &mut Function, bytes: u64, after: &[Inst]) {
    let (units, lanes) = (stack_units(cx.target, bytes), stack_units(cx.target, 1));
    let size = || match lanes {
        1 => format!("{bytes} bytes"),
        _ => format!("{bytes} bytes for each of {lanes} lanes, {units} ({units:#x}) in all"),
    };
    if cx.target.abi.entry.is_launched() {
        let purpose = || {
            format!(
                "The functions that this calls need a stack, so the stack pointer s32 starts past its own frame: {}.",
                size()
            )
        };
        let origin = origin(cx, &STACK, "set up the stack", purpose);
        let start = code::instruction(isa::S_MOV_B32, [written(STACK_POINTER, 1), number(units)], origin);
        return function.blocks[0].insts.insert(0, start);
    }
    let up = origin(cx, &STACK, "move the stack pointer past the frame", || {
        format!(
            "The callee's frame starts at the stack pointer s32, and the stack grows upwards, so s32 first moves past this function's frame: {}.",
            size()
        )
    });
    let down = origin(cx, &STACK, "move the stack pointer back", || {
        format!(
            "The call is over, and this function finds its own frame from the stack pointer s32, so that moves back by adding -{units}: {}.",
            size()
        )
    });
    let add = |units: i64, origin| {
        code::instruction(isa::S_ADD_I32, [written(STACK_POINTER, 1), read(STACK_POINTER, 1), number(units)], origin)
    };
    let round = |inst: Inst| {
        if is_call(&inst) { [&[add(units, up), inst, add(-units, down)], after].concat() } else { vec![inst] }
    };
    for block in &mut function.blocks {
        block.insts = std::mem::take(&mut block.insts).into_iter().flat_map(round).collect();
    }
}

/// The code that puts the return address in the first two lanes of a register, and the code that takes it out.
pub fn keep_way_back(cx: &mut Context, holder: Reg) -> [Vec<Inst>; 2] {
    let mut codes = [Vec::new(), Vec::new()];
    for ((half, lane), part) in RETURN_ADDRESS.span(2).zip(0i64..).zip(["low", "high"]) {
        let place = || format!("lane {lane} of {}", registers::name(holder, 1));
        let keep = origin(cx, &WAY_BACK, "keep the return address", || {
            format!(
                "A call overwrites this function's own return address in s[30:31], so its {part} half is parked in {}, a register that callees leave as it is.",
                place()
            )
        });
        let take = origin(cx, &WAY_BACK, "fetch the return address", || {
            format!(
                "The return needs its address in s[30:31], which calls overwrite, so its {part} half is fetched back from {}.",
                place()
            )
        });
        codes[0].push(code::instruction(isa::V_WRITELANE_B32, [written(holder, 1), read(half, 1), number(lane)], keep));
        codes[1].push(code::instruction(isa::V_READLANE_B32, [written(half, 1), read(holder, 1), number(lane)], take));
    }
    codes
}

/// The code that saves the callee-saved registers in use, and the code that restores them. Absent if the frame is too far.
pub fn keep_callers_values(cx: &mut Context) -> Option<[Vec<Inst>; 2]> {
    let origins = |cx: &mut Context, reg: Reg, place: &dyn Fn() -> String| {
        let name = || registers::name(reg, 1);
        let save = origin(cx, &KEPT, "save the caller's registers", || {
            format!(
                "This function puts a value in {}, which calls leave as it is. Its own caller counts on that too, so the old value is saved: {}.",
                name(),
                place()
            )
        });
        let restore = origin(cx, &KEPT, "restore the caller's registers", || {
            format!("The caller counts on {} being as it was, so the old value is fetched back: {}.", name(), place())
        });
        [save, restore]
    };
    let (mut saves, mut restores) = (Vec::new(), Vec::new());
    for reg in cx.state.frame.kept_vectors.clone() {
        let offset = cx.state.frame.take(4, 4);
        let [save, restore] = origins(cx, reg, &|| format!("its place is at offset {offset} of the frame"));
        saves.push(spill_access(cx, reg, Role::Use, offset, save)?);
        restores.push(spill_access(cx, reg, Role::Def, offset, restore)?);
    }
    for (reg, holder, lane) in cx.state.frame.kept_scalars.clone() {
        let [save, restore] =
            origins(cx, reg, &|| format!("its place is lane {lane} of {}", registers::name(holder, 1)));
        saves.push(code::instruction(isa::V_WRITELANE_B32, [written(holder, 1), read(reg, 1), number(lane)], save));
        restores.push(code::instruction(
            isa::V_READLANE_B32,
            [written(reg, 1), read(holder, 1), number(lane)],
            restore,
        ));
    }
    Some([saves, restores])
}
