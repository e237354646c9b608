//! Allocates the two banks in turn.
//!
//! An instruction writes a vector register only in the running lanes, so those are allocated along the paths that
//! single lanes take, as on a CPU. Scalar registers belong to the wave, and are allocated along its path, which is
//! made in between.

pub mod files;
pub mod kept;
pub mod linear;
pub mod moves;
mod parting;
pub mod spills;
pub mod start;
pub mod tight;

use crate::hardware::access::PRIVATE_REACH;
use crate::hardware::code::NO_VALUE;
use crate::hardware::registers::{Bank, VCC, mask_width};
use crate::hardware::table::{Form, isa};
use crate::hardware::{code, ops};
use crate::subtarget::{Context, inputs};
use files::{Vectors, file, kept_scalars, scalar_registers};
use moves::{scalar_moves, vector_moves};
use whyasm_codegen::mir::VRegInfo;
use whyasm_codegen::mir::{Function, Inst, Opcode, Operand, RegSet, RegisterFile, SlotKind, VReg};
use whyasm_ir::DiagnosticKind;

/// So many vector registers are kept back at first, for their lanes to take scalar spills.
const KEPT_BACK: usize = 2;
/// The most that are. The frame has room for saving so many.
const MOST_KEPT_BACK: usize = 16;

fn insts(function: &mut Function) -> impl Iterator<Item = &mut Inst> {
    function.blocks.iter_mut().flat_map(|block| &mut block.insts)
}

fn is_scalar(info: VRegInfo) -> bool {
    Bank::of_class(info) != Bank::Vector
}

/// Hides the scalar operands from the allocator, or shows them again.
fn hide_scalars(function: &mut Function, hides: bool) {
    let Function { blocks, vregs, .. } = function;
    for inst in blocks.iter_mut().flat_map(|block| &mut block.insts) {
        for operand in &mut inst.operands {
            match *operand {
                Operand::Reg(value) if hides && is_scalar(vregs[value.vreg.index()]) => {
                    *operand = Operand::Aside(value)
                }
                Operand::Aside(value) if value.vreg != NO_VALUE => *operand = Operand::Reg(value),
                _ => {}
            }
        }
        // The allocator drops these.
        if hides && inst.opcode == Opcode::Undefined && inst.reg_defs().next().is_none() {
            inst.opcode = Opcode::Target(ops::UNDEFINED.0);
        } else if code::op_of(inst) == Some(ops::UNDEFINED) {
            inst.opcode = Opcode::Undefined;
        }
    }
}

/// Each block's parameters, and the arguments of its edge.
type Passed = Vec<(Vec<VReg>, Vec<VReg>)>;

fn take_scalar_params(function: &mut Function) -> Passed {
    let vregs = &function.vregs;
    let take = |values: &mut Vec<VReg>| values.extract_if(.., |value| is_scalar(vregs[value.index()])).collect();
    if function.blocks.len() == 1 {
        return Vec::new();
    }
    let blocks = function.blocks.iter_mut();
    blocks
        .map(|block| {
            (take(&mut block.params), block.successors.first_mut().map(|edge| take(&mut edge.args)).unwrap_or_default())
        })
        .collect()
}

/// A run cannot be fixed to registers, so the halves of a tail call's address have been given theirs one by one.
fn join_jump_target(function: &mut Function) {
    let ends = function.blocks.iter_mut().filter_map(|block| block.insts.last_mut());
    for jump in ends.filter(|last| code::op_of(last) == Some(isa::S_SETPC_B64)) {
        if let Some(Operand::Aside(high)) = jump.operands.get_mut(1) {
            high.follows = true;
        }
    }
}

/// Absent after a fault.
fn run_allocator(cx: &mut Context, function: &mut Function, file: &RegisterFile) -> Option<()> {
    whyasm_codegen::allocate::allocate(cx, function, file);
    (!cx.journal.has_failed()).then_some(())
}

pub fn refuse_spills(cx: &mut Context) {
    cx.fail(
        DiagnosticKind::Limit,
        "more values are live at once than the registers and the 4 KiB of spills for each lane can hold".into(),
    );
}

/// How many lanes the scalar spills take is known only after the vector registers are given out. So if too few were
/// kept back, it all starts again.
pub fn allocate(cx: &mut Context, mut function: Function) -> Function {
    kept::decide(cx, &function);
    let scalars = function.vregs.iter().filter(|&&info| is_scalar(info)).count();
    let may_lack_lanes = scalars + 2 * function.blocks.len() > cx.target.chip.lanes as usize / 2;
    let start = may_lack_lanes
        .then(|| (function.clone(), cx.state.frame.clone(), cx.state.inputs.clone(), cx.journal.bookmark()));
    let mut fits = allocate_banks(cx, &mut function, KEPT_BACK);
    if let Some((fresh, frame, inputs, bookmark)) = start.filter(|_| fits == Some(false)) {
        // A mask takes two lanes in a wave of 64, and the return address two more.
        let lanes = (function.slots.len() + 2) * usize::from(mask_width(cx.target.chip)) + kept_scalars(cx).count();
        let kept_back = (lanes / cx.target.chip.lanes as usize + 2).min(MOST_KEPT_BACK);
        function = fresh;
        (cx.state.frame, cx.state.inputs) = (frame, inputs);
        cx.journal.rewind(bookmark);
        fits = allocate_banks(cx, &mut function, kept_back);
    }
    if fits == Some(false) {
        refuse_spills(cx);
    }
    function
}

/// False if the scalar spills found too few lanes, and absent after a fault.
fn allocate_banks(cx: &mut Context, function: &mut Function, kept_back: usize) -> Option<bool> {
    let (chip, vectors) = (cx.target.chip, Vectors::of(cx));
    let scalar_params = take_scalar_params(function);
    let has_scalars = |function: &Function| function.vregs.iter().any(|&info| is_scalar(info));
    if has_scalars(function) {
        hide_scalars(function, true);
    }
    tight::allocate_vectors(cx, function, kept_back);
    (!cx.journal.has_failed()).then_some(())?;

    let spills = function.slots.iter().filter(|slot| slot.kind == SlotKind::Spill).count() as u64;
    let variables = cx.state.frame.take(0, 4);
    // The most vector registers that may have to be saved.
    let saves = if cx.state.frame.uses_kept_vectors { u64::from(vectors.budget()) / 2 } else { 0 };
    let is_far = variables + 4 * (spills + saves) + 4 * MOST_KEPT_BACK as u64 > *PRIVATE_REACH.end() as u64;
    // Private memory may also be reached through a pointer that was made from a number.
    let reads_private = |inst: &mut Inst| {
        code::row_of(inst).is_some_and(|row| row.form == Form::Scratch)
            || inst.operands.iter().any(|operand| matches!(operand, Operand::Aside(unit) if unit.vreg == NO_VALUE && unit.reg == inputs::scratch_buffer(cx.target)))
    };
    if variables == 0
        && cx.target.abi.entry.is_launched()
        && (cx.state.frame.makes_calls() || insts(function).any(reads_private))
    {
        cx.state.frame.take(4, 4);
    }
    let has_scratch = cx.state.frame.bytes + spills > 0;
    start::place(cx, function, has_scratch);
    let mut scalars = scalar_registers(cx);
    let spare = scalars.pop().unwrap_or(VCC);
    if is_far && (spills > 0 || !cx.target.abi.entry.is_launched()) {
        cx.state.frame.spill_base = scalars.pop().map(|base| (base, variables));
    }
    if vector_moves(cx, function).is_none() {
        refuse_spills(cx);
        return None;
    }

    if has_scalars(function) {
        hide_scalars(function, false);
    }
    for (block, (params, args)) in function.blocks.iter_mut().zip(scalar_params) {
        block.params = params;
        block.successors.first_mut().into_iter().zip([args]).for_each(|(edge, args)| edge.args = args);
    }
    if let Err(message) = linear::linearise(cx, function) {
        cx.fail(DiagnosticKind::Internal, message);
    }
    if cx.journal.has_failed() {
        return None;
    }
    if has_scalars(function) {
        scalars.extend(kept_scalars(cx));
        run_allocator(cx, function, &file(chip, scalars, Vec::new(), cx.state.frame.uses_kept_scalars))?;
    }

    cx.state.frame.kept_vectors = kept::in_use(cx, function, true);
    let mut free = Vec::new();
    if cx.state.frame.makes_calls() || function.slots.iter().any(|slot| slot.kind == SlotKind::Spill) {
        let used: RegSet = insts(function).flat_map(|inst| code::named_units(inst)).map(|(reg, _)| reg).collect();
        free.extend(vectors.holders().filter(|&reg| !used.contains(reg)));
    }

    function.blocks[0].insts.retain(|inst| inst.opcode != Opcode::Arguments);
    let fits = scalar_moves(cx, function, spare, &free).is_some();
    join_jump_target(function);
    let frame = &mut cx.state.frame;
    frame.spilled_vectors = spills;
    if spills == 0 && frame.spill_lanes.is_empty() {
        frame.spill_base = None;
    }
    Some(fits)
}
