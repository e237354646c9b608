//! The code that makes private memory reachable, and that keeps what the caller needs.
//!
//! The stack grows upwards. On gfx900 and gfx1010 the stack pointer counts the bytes of the whole wave, while a
//! pointer counts those of one lane.

use super::stack;
use crate::allocate;
use crate::allocate::moves::spill_access;
use crate::hardware::code::{Operands, number, read, single, written};
use crate::hardware::ops::OnMasks;
use crate::hardware::registers::{EXEC, FLAT_SCRATCH, STACK_POINTER, VCC, mask_width};
use crate::hardware::table::isa;
use crate::hardware::{Generation, System, code, ops, trap};
use crate::state::frame::STACK_ALIGN;
use crate::subtarget::Context;
use crate::subtarget::abi::{Entry, Stage};
use crate::subtarget::budget;
use crate::subtarget::inputs::Input;
use whyasm_codegen::mir::{Function, Inst, Operand, Origin, Reg, Role};
use whyasm_rules::{PassRule, pass_rules};

pass_rules! {
    SCRATCH = required Frame "amdgpu.frame.scratch" "A wave that has private memory starts by finding its own part of the scratch buffer.";
    WHOLE_WAVE = required Frame "amdgpu.frame.whole-wave" "A register that takes scalar spills is written in lanes that are not running, so the caller's values there are saved and restored.";
}

fn origin(cx: &mut Context, rule: &'static PassRule) -> Origin {
    cx.decide(cx.attempt(rule)).map_or(Origin::Node(0), |fired| fired.origin())
}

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
    let (origin, chip, entry) = (origin(cx, &SCRATCH), cx.target.chip, cx.target.abi.entry);
    let mut insts = Vec::new();
    let mut push = |op, fields: &[Operands]| insts.push(code::instruction(op, fields, origin));
    let word = |index: u16| Reg(buffer.0 + index);
    match chip.system {
        System::Hsa | System::Mesa if entry == Entry::Kernel => {}
        // The driver's table is in the same 4 GiB as the code, and the low half of its address comes in a register.
        System::Pal => {
            let table = Reg(if matches!(entry, Entry::Shader(Stage::Hull | Stage::Geometry)) { 8 } else { 0 });
            match cx.target.table_high_bits {
                Some(bits) => push(isa::S_MOV_B32, &[written(word(3), 1), number(bits as i32)]),
                None => push(isa::S_GETPC_B64, &[written(word(2), 2)]),
            }
            push(isa::S_MOV_B32, &[written(word(2), 1), read(table, 1)]);
            let place = if entry == Entry::Shader(Stage::Compute) { 16 } else { 0 };
            push(isa::S_LOAD_DWORDX4, &[written(buffer, 4), read(word(2), 2), number(place)]);
            if chip.lanes == 32 {
                // The stride between a lane's words is set for 64 lanes.
                push(isa::S_AND_B32, &[written(word(3), 1), read(word(3), 1), number(!(1 << 21))]);
            }
        }
        _ => {
            let format = if chip.generation >= Generation::Gfx10 { 0x3101_6000 } else { 0 };
            let swizzle = 1 << 23 | if chip.lanes == 64 { 3 } else { 2 } << 21;
            match (chip.system, entry) {
                // Mesa passes the first half itself to a compute shader, and its address to any other.
                (System::Mesa, Entry::Shader(Stage::Compute)) => {
                    push(isa::S_MOV_B64, &[written(buffer, 2), read(Reg(0), 2)])
                }
                (System::Mesa, _) => push(isa::S_LOAD_DWORDX2, &[written(buffer, 2), read(Reg(0), 2), number(0)]),
                _ => {
                    for (name, index) in ["SCRATCH_RSRC_DWORD0", "SCRATCH_RSRC_DWORD1"].into_iter().zip(0..) {
                        push(isa::S_MOV_B32, &[written(word(index), 1), symbol(function, name)]);
                    }
                }
            }
            push(isa::S_MOV_B32, &[written(word(2), 1), number(-1)]);
            push(isa::S_MOV_B32, &[written(word(3), 1), number(format | swizzle)]);
        }
    }
    let mut add_wave = |to: Reg, from: Reg| {
        push(isa::S_ADD_U32, &[written(to, 1), read(from, 1), read(wave, 1)]);
        push(isa::S_ADDC_U32, &[written(Reg(to.0 + 1), 1), read(Reg(from.0 + 1), 1), number(0)]);
    };
    add_wave(buffer, buffer);
    match flat {
        Some(flat) if chip.generation == Generation::Gfx9 => add_wave(FLAT_SCRATCH, flat),
        Some(flat) => {
            add_wave(flat, flat);
            for (name, half) in ["hwreg(HW_REG_FLAT_SCR_LO)", "hwreg(HW_REG_FLAT_SCR_HI)"].into_iter().zip(flat.span(2))
            {
                push(isa::S_SETREG_B32, &[symbol(function, name), read(half, 1)]);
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
            origin(cx, &SCRATCH),
        )
    });
    prologue.extend(find_spills.clone());
    let makes_calls = cx.state.frame.makes_calls();
    if !cx.target.abi.entry.is_launched() && !spill_lanes.is_empty() {
        let (origin, width) = (origin(cx, &WHOLE_WAVE), mask_width(cx.target.chip));
        let first = cx.state.frame.take(4 * spill_lanes.len() as u64, 4);
        let [keep, take] = if makes_calls { stack::keep_way_back(cx, spill_lanes[0]) } else { Default::default() };
        let for_other_lanes = |role| {
            let mut insts = vec![code::instruction(
                ops::for_masks(if makes_calls { OnMasks::SaveOr } else { OnMasks::SaveXor }, cx.target.chip),
                [written(VCC, width), number(-1)],
                origin,
            )];
            for (&reg, offset) in spill_lanes.iter().zip((first..).step_by(4)) {
                insts.push(spill_access(cx, reg, role, offset, origin)?);
            }
            insts.push(code::instruction(
                ops::for_masks(OnMasks::Move, cx.target.chip),
                [written(EXEC, width), read(VCC, width)],
                origin,
            ));
            Some(insts)
        };

        prologue.extend(for_other_lanes(Role::Use)?.into_iter().chain(keep));
        for block in function.blocks.iter_mut().filter(|block| block.successors.is_empty()) {
            let last = block.insts.pop();
            block.insts.extend(take.iter().cloned().chain(for_other_lanes(Role::Def)?).chain(last));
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

pub fn enclose(cx: &mut Context, function: &mut Function) {
    if try_to_enclose(cx, function).is_none() || cx.state.frame.bytes > budget::max_bytes(cx.target) {
        allocate::refuse_spills(cx);
    }
}
