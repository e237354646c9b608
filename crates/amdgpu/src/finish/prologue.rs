//! The code that makes private memory reachable, and that keeps what the caller needs.
//!
//! The stack grows upwards. On gfx900 and gfx1010 the stack pointer counts the bytes of the whole wave, while a
//! pointer counts those of one lane.

use super::stack::{self, origin};
use crate::allocate;
use crate::allocate::moves::spill_access;
use crate::hardware::code::{Operands, number, read, single, written};
use crate::hardware::ops::OnMasks;
use crate::hardware::registers::{EXEC, FLAT_SCRATCH, STACK_POINTER, VCC, mask_width};
use crate::hardware::table::isa;
use crate::hardware::{Generation, System, code, ops, registers, trap};
use crate::state::frame::STACK_ALIGN;
use crate::subtarget::Context;
use crate::subtarget::abi::{Entry, Stage};
use crate::subtarget::budget;
use crate::subtarget::inputs::Input;
use whyasm_codegen::mir::{Function, Inst, Operand, Reg, Role};
use whyasm_codegen::reasons::listed;
use whyasm_rules::pass_rules;

pass_rules! {
    SCRATCH = required Frame "amdgpu.frame.scratch" "A wave that has private memory starts by finding its own part of the scratch buffer.";
    END = required Frame "amdgpu.frame.end" "A kernel or a shader has no caller to return to, so it ends its wave.";
    WHOLE_WAVE = required Frame "amdgpu.frame.whole-wave" "A register that takes scalar spills is written in lanes that are not running, so the caller's values there are saved and restored.";
}

const FINDING: &str = "find private memory";

/// A name that the assembler knows, as an operand.
pub fn symbol(function: &mut Function, name: &str) -> Operands {
    function.symbols.push(name.to_owned());
    single(Operand::Symbol(function.symbols.len() as u32 - 1, 0))
}

/// Makes the descriptor of the wave's private memory, from what the system provides.
fn find_scratch(cx: &mut Context, function: &mut Function) -> Vec<Inst> {
    let inputs = &cx.state.inputs;
    let flat = inputs.place(Input::FlatScratch);
    let (Some(buffer), Some(wave)) = (inputs.place(Input::ScratchBuffer), inputs.place(Input::WaveOffset)) else {
        return Vec::new();
    };
    let (chip, entry, table_high_bits) = (cx.target.chip, cx.target.abi.entry, cx.target.table_high_bits);
    let mut insts = Vec::new();
    let mut push = |op, fields: &[Operands], step: &str| {
        let purpose =
            || format!("Each lane has a stack in private memory, which the wave must first find: this {step}.");
        insts.push(code::instruction(op, fields, origin(cx, &SCRATCH, FINDING, purpose)))
    };
    let word = |index: u16| Reg(buffer.0 + index);
    match chip.system {
        System::Hsa | System::Mesa if entry == Entry::Kernel => {}
        // The driver's table is in the same 4 GiB as the code, and the low half of its address comes in a register.
        System::Pal => {
            let table = Reg(if matches!(entry, Entry::Shader(Stage::Hull | Stage::Geometry)) { 8 } else { 0 });
            match table_high_bits {
                Some(bits) => push(
                    isa::S_MOV_B32,
                    &[written(word(3), 1), number(bits as i32)],
                    "sets the high half of the address of the driver's table, as an attribute gives it",
                ),
                None => push(
                    isa::S_GETPC_B64,
                    &[written(word(2), 2)],
                    "reads the program counter, whose high half is also that of the driver's table",
                ),
            }
            push(
                isa::S_MOV_B32,
                &[written(word(2), 1), read(table, 1)],
                "takes the low half of the address of the driver's table",
            );
            let place = if entry == Entry::Shader(Stage::Compute) { 16 } else { 0 };
            push(
                isa::S_LOAD_DWORDX4,
                &[written(buffer, 4), read(word(2), 2), number(place)],
                "loads the descriptor of that memory from the driver's table",
            );
            if chip.lanes == 32 {
                // The stride between a lane's words is set for 64 lanes.
                push(
                    isa::S_AND_B32,
                    &[written(word(3), 1), read(word(3), 1), number(!(1 << 21))],
                    "clears bit 21 of the descriptor, which turns its stride from 64 lanes to 32",
                );
            }
        }
        _ => {
            let format = if chip.generation >= Generation::Gfx10 { 0x3101_6000 } else { 0 };
            let swizzle = 1 << 23 | if chip.lanes == 64 { 3 } else { 2 } << 21;
            match (chip.system, entry) {
                // Mesa passes the first half itself to a compute shader, and its address to any other.
                (System::Mesa, Entry::Shader(Stage::Compute)) => push(
                    isa::S_MOV_B64,
                    &[written(buffer, 2), read(Reg(0), 2)],
                    "copies the address that the driver passes into that memory's descriptor",
                ),
                (System::Mesa, _) => push(
                    isa::S_LOAD_DWORDX2,
                    &[written(buffer, 2), read(Reg(0), 2), number(0)],
                    "loads the first half of that memory's descriptor from where the driver has put it",
                ),
                _ => {
                    for (name, index) in ["SCRATCH_RSRC_DWORD0", "SCRATCH_RSRC_DWORD1"].into_iter().zip(0..) {
                        push(
                            isa::S_MOV_B32,
                            &[written(word(index), 1), symbol(function, name)],
                            "sets a word of that memory's address, which the loader fills in",
                        );
                    }
                }
            }
            push(
                isa::S_MOV_B32,
                &[written(word(2), 1), number(-1)],
                "sets the size in that memory's descriptor to the greatest, all ones",
            );
            push(
                isa::S_MOV_B32,
                &[written(word(3), 1), number(format | swizzle)],
                "sets the descriptor's last word, which makes each lane add its own number to addresses",
            );
        }
    }
    let mut add_wave = |to: Reg, from: Reg, is_flat: bool| {
        let [low, high] = match is_flat {
            true => [
                "adds the wave's own offset to the low half of the base that flat pointers use",
                "adds the carry to the high half of the base that flat pointers use",
            ],
            false => [
                "adds the wave's own offset to the low half of the address in that memory's descriptor",
                "adds the carry to the high half of the address in that memory's descriptor",
            ],
        };
        push(isa::S_ADD_U32, &[written(to, 1), read(from, 1), read(wave, 1)], low);
        push(isa::S_ADDC_U32, &[written(Reg(to.0 + 1), 1), read(Reg(from.0 + 1), 1), number(0)], high);
    };
    add_wave(buffer, buffer, false);
    match flat {
        Some(flat) if chip.generation == Generation::Gfx9 => add_wave(FLAT_SCRATCH, flat, true),
        Some(flat) => {
            add_wave(flat, flat, true);
            for (name, half) in ["hwreg(HW_REG_FLAT_SCR_LO)", "hwreg(HW_REG_FLAT_SCR_HI)"].into_iter().zip(flat.span(2))
            {
                push(
                    isa::S_SETREG_B32,
                    &[symbol(function, name), read(half, 1)],
                    "hands the hardware one half of the base for flat pointers into that memory",
                );
            }
        }
        None => {}
    }
    insts
}

/// Adds the code before the function's own, and that before it returns. Says whether the spills are within reach.
fn try_to_enclose(cx: &mut Context, function: &mut Function) -> Option<()> {
    let mut prologue = find_scratch(cx, function);
    let (spill_base, spill_lanes) = (cx.state.frame.spill_base, cx.state.frame.spill_lanes.clone());
    let find_spills = spill_base.map(|(base, offset)| {
        let start = if cx.target.abi.entry.is_launched() { number(0) } else { read(STACK_POINTER, 1) };
        code::instruction(
            isa::S_ADD_I32,
            [written(base, 1), start, number(stack::stack_units(cx.target, offset))],
            origin(cx, &SCRATCH, "find the spill slots", || {
                format!("The spill slots start {offset} bytes into the frame, too far for an offset field to reach them all, so a register points to them.")
            }),
        )
    });
    prologue.extend(find_spills.clone());
    let makes_calls = cx.state.frame.makes_calls();
    if !cx.target.abi.entry.is_launched() && !spill_lanes.is_empty() {
        let width = mask_width(cx.target.chip);
        let first = cx.state.frame.take(4 * spill_lanes.len() as u64, 4);
        let [mut keep, mut take] =
            if makes_calls { stack::keep_way_back(cx, spill_lanes[0]) } else { Default::default() };
        let [saves, restores] = stack::keep_callers_values(cx)?;
        keep.extend(saves);
        take.splice(..0, restores);
        let for_other_lanes = |cx: &mut Context, role| {
            let (verb, caption) = if role == Role::Use {
                ("saved", "save the caller's registers")
            } else {
                ("restored", "restore the caller's registers")
            };
            let holders = || listed(spill_lanes.iter().map(|&reg| registers::name(reg, 1)), 2);
            let widen = origin(cx, &WHOLE_WAVE, caption, || {
                let lanes =
                    if makes_calls { "all lanes are switched on" } else { "just the idle lanes are switched on" };
                format!(
                    "This function parks scalars in lanes of {}, running or not, so the caller's values there must be {verb}. For that {lanes}, and the old exec is kept in vcc.",
                    holders()
                )
            });
            let operation = if makes_calls { OnMasks::SaveOr } else { OnMasks::SaveXor };
            let mut insts = vec![code::instruction(
                ops::for_masks(operation, cx.target.chip),
                [written(VCC, width), number(-1)],
                widen,
            )];
            for (&reg, offset) in spill_lanes.iter().zip((first..).step_by(4)) {
                let own = origin(cx, &WHOLE_WAVE, caption, || {
                    let (reg, way) = (registers::name(reg, 1), if role == Role::Use { "at" } else { "from" });
                    format!(
                        "This function parks scalars in lanes of {reg}, but the caller counts on its own values there, so those are {verb} {way} offset {offset} of the frame."
                    )
                });
                insts.push(spill_access(cx, reg, role, offset, own)?);
            }
            let narrow = origin(cx, &WHOLE_WAVE, caption, || {
                format!(
                    "The caller's values in {} have been {verb}, so exec goes back to the lanes that were really running.",
                    holders()
                )
            });
            insts.push(code::instruction(
                ops::for_masks(OnMasks::Move, cx.target.chip),
                [written(EXEC, width), read(VCC, width)],
                narrow,
            ));
            Some(insts)
        };

        prologue.extend(for_other_lanes(cx, Role::Use)?.into_iter().chain(keep));
        for block in function.blocks.iter_mut().filter(|block| block.successors.is_empty()) {
            let last = block.insts.pop();
            block.insts.extend(take.iter().cloned().chain(for_other_lanes(cx, Role::Def)?).chain(last));
        }
    }
    if makes_calls {
        let end = cx.state.frame.take(0, STACK_ALIGN);
        let outgoing = cx.state.frame.outgoing.clone().unwrap_or(end..end);
        (end <= outgoing.start).then_some(())?;
        cx.state.frame.bytes = outgoing.end;
        stack::move_stack(cx, function, outgoing.start, find_spills.as_slice());
    }
    let trap = cx.state.frame.homeless.map(|origin| trap::instructions(cx.target.chip, origin));
    function.blocks[0].insts.splice(..0, trap.into_iter().flatten().chain(prologue));
    Some(())
}

fn explain_ends(cx: &mut Context, function: &Function) {
    let what = if cx.target.abi.entry == Entry::Kernel { "kernel" } else { "shader" };
    for last in function.blocks.iter().filter_map(|block| block.insts.last()) {
        if code::op_of(last) == Some(isa::S_ENDPGM) {
            let purpose = || {
                format!(
                    "The {what} is done. The hardware started it, so there is no caller to return to: this ends the wave, the group of threads that run it in step."
                )
            };
            cx.decide(cx.attempt_on(&END, last.origin).for_purpose(purpose).captioned(|| format!("end the {what}")));
        }
    }
}

pub fn enclose(cx: &mut Context, function: &mut Function) {
    if cx.journal.settings.explain {
        explain_ends(cx, function);
    }
    if try_to_enclose(cx, function).is_none() || cx.state.frame.bytes > budget::max_bytes(cx.target) {
        allocate::refuse_spills(cx);
    }
}
