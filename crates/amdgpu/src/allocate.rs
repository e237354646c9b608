//! Allocates the two banks in turn.
//!
//! An instruction writes a vector register only in the running lanes, so those are allocated along the paths that
//! single lanes take, as on a CPU. Scalar registers belong to the wave, and are allocated along its path, which is
//! made in between.

use crate::abi::Entry;
use crate::code::{self, NO_VALUE, number, read, written};
use crate::inputs::{self, Input};
use crate::memory::PRIVATE_REACH;
use crate::registers::{Bank, RETURN_ADDRESS, STACK_POINTER, VCC, mask_width, vector};
use crate::subtarget::Context;
use crate::subtarget::LARGEST_GROUP;
use crate::table::{Form, isa};
use crate::{Generation, Subtarget, calls, flow, frame, ops};
use rustc_hash::FxHashMap;

use whyasm_codegen::mir::{
    Function, Inst, Opcode, Operand, Reg, RegClass, RegSet, RegisterFile, Role, SlotId, SlotKind, VReg,
};
use whyasm_ir::DiagnosticKind;

/// So many vector registers are kept back at first, for their lanes to take scalar spills.
const KEPT_BACK: usize = 2;
/// The most that are. The frame has room for saving so many.
const MOST_KEPT_BACK: usize = 16;
/// No attribute leaves a kernel fewer vector registers than this.
const FEWEST_VECTORS: u32 = 16;

/// How many vector registers a wave may have if a work-group of this size is to fit.
pub fn vector_budget(gpu: &Subtarget, group_size: u32) -> u16 {
    let (file, granule) = match gpu.chip.generation {
        Generation::Gfx11 => (768, 24),
        Generation::Gfx10 => (512, 8),
        _ => (256, 4),
    };
    (file / group_size.div_ceil(256) / granule * granule).min(256) as u16
}

/// How many a kernel's attributes allow. Its callees know nothing of them.
fn asked_budget(cx: &Context) -> u16 {
    let (file, granule) = match cx.target.chip.generation {
        Generation::Gfx11 => (1536 * 32 / cx.target.chip.lanes, 24 * 32 / cx.target.chip.lanes),
        Generation::Gfx10 => (1024 * 32 / cx.target.chip.lanes, 8 * 32 / cx.target.chip.lanes),
        _ => (256, 4),
    };
    let asked =
        cx.target.most_vectors.into_iter().chain(cx.target.least_waves.map(|waves| file / waves / granule * granule));
    let applies = cx.target.abi.entry == Entry::Kernel && !cx.state.frame.makes_calls();
    asked.filter(|_| applies).fold(256, u32::min).max(FEWEST_VECTORS) as u16
}

/// Those for values, and those whose lanes may take scalar spills if no value does. A function keeps to the budget
/// that every kernel which makes calls declares, and only its spills may be in registers that it has to save.
fn vector_registers(cx: &Context, value_count: usize, kept_back: usize) -> (Vec<Reg>, Vec<Reg>) {
    let (is_launched, makes_calls) = (cx.target.abi.entry.is_launched(), cx.state.frame.makes_calls());
    let budget = vector_budget(
        cx.target,
        if cx.target.abi.entry == Entry::Function { LARGEST_GROUP } else { cx.target.group_size },
    );
    let budget = budget.min(asked_budget(cx));
    let is_usable = |number: &u16| is_launched || !calls::is_kept_vector(*number);
    let holds_spills = |number: &u16| if makes_calls { calls::is_kept_vector(*number) } else { is_usable(number) };
    let holders: Vec<Reg> = (0..budget).filter(holds_spills).map(vector).collect();
    let kept_back = &holders[holders.len().saturating_sub(kept_back.min(usize::from(budget) / 4))..];
    let usable = (0..budget).filter(is_usable).map(vector).filter(|reg| !kept_back.contains(reg));
    // Each register costs the allocator time, and a small function has no use for most.
    (usable.take(if makes_calls { usize::MAX } else { 40 + 2 * value_count }).collect(), holders)
}

pub fn scalar_budget(gpu: &Subtarget) -> u16 {
    match gpu.chip.generation {
        Generation::Gfx6 | Generation::Gfx8 => 80,
        Generation::Gfx9 => 102,
        _ => 106,
    }
}

fn scalar_registers(cx: &Context) -> Vec<Reg> {
    let count = scalar_budget(cx.target);
    let has_buffer = !cx.target.abi.entry.is_launched() && cx.target.chip.generation < Generation::Gfx11;
    let buffer = cx.state.inputs.place(Input::ScratchBuffer).or(has_buffer.then_some(Reg(0)));
    let is_free = |&Reg(number): &Reg| match cx.target.abi.entry {
        Entry::Function => calls::is_destroyed_scalar(number) && !RETURN_ADDRESS.overlaps(2, Reg(number), 1),
        Entry::Graphics => number < 4 || (35..64).contains(&number),
        _ => !(cx.state.frame.makes_calls() && (RETURN_ADDRESS..=STACK_POINTER).contains(&Reg(number))),
    };
    Reg(0).span(count).filter(|&reg| is_free(&reg) && buffer.is_none_or(|buffer| !buffer.overlaps(4, reg, 1))).collect()
}

fn file(gpu: &Subtarget, scalars: &[Reg], vectors: &[Reg]) -> RegisterFile {
    let width = mask_width(gpu.chip);
    let usable: RegSet = scalars.iter().copied().collect();
    let is_mask = |reg: &Reg| reg.0.is_multiple_of(width) && reg.span(width).all(|unit| usable.contains(unit));
    let masks: Vec<Reg> = scalars.iter().copied().filter(is_mask).collect();
    let classes = vec![
        RegClass { name: "scalar registers", width: 1, run_align: 4, order: scalars.to_vec() },
        RegClass { name: "lane masks", width, run_align: 1, order: [&[VCC], &masks[..]].concat() },
        RegClass { name: "vector registers", width: 1, run_align: 1, order: vectors.to_vec() },
        RegClass { name: "lane masks", width, run_align: 1, order: masks },
    ];
    RegisterFile { classes, callee_saved: RegSet::default() }
}

fn insts(function: &mut Function) -> impl Iterator<Item = &mut Inst> {
    function.blocks.iter_mut().flat_map(|block| &mut block.insts)
}

/// Hides the scalar operands from the allocator, or shows them again.
fn hide_scalars(function: &mut Function, hides: bool) {
    let is_scalar: Vec<bool> = function.vregs.iter().map(|&info| Bank::of_class(info) != Bank::Vector).collect();
    for inst in insts(function) {
        for operand in &mut inst.operands {
            match *operand {
                Operand::Reg(value) if hides && is_scalar[value.vreg.index()] => *operand = Operand::Aside(value),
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
    let take = |values: &mut Vec<VReg>| {
        values.extract_if(.., |value| Bank::of_class(vregs[value.index()]) != Bank::Vector).collect()
    };
    let blocks = function.blocks.iter_mut();
    blocks
        .map(|block| {
            (take(&mut block.params), block.successors.first_mut().map(|edge| take(&mut edge.args)).unwrap_or_default())
        })
        .collect()
}

/// Takes the allocated operands out of allocation, and writes the allocator's moves as instructions.
fn settle(function: &mut Function, mut expand: impl FnMut(&Inst, u16, &mut Vec<Inst>) -> Option<()>) -> Option<()> {
    let Function { blocks, vregs, .. } = function;
    for block in blocks {
        let room = Vec::with_capacity(block.insts.len());
        for mut inst in std::mem::replace(&mut block.insts, room) {
            if let Opcode::Move(value) | Opcode::Swap(value) = inst.opcode {
                expand(&inst, vregs[value.index()].bytes / 4, &mut block.insts)?;
                continue;
            }
            for at in (0..inst.operands.len()).rev() {
                let Operand::Reg(value) = inst.operands[at] else { continue };
                let mut units = code::units(value.reg, vregs[value.vreg.index()].bytes / 4, value.role);
                if let Operand::Aside(first) = &mut units[0] {
                    first.follows = value.follows;
                }
                inst.operands[at] = units[0];
                if units.len() > 1 {
                    inst.operands.insert_from_slice(at + 1, &units[1..]);
                }
            }
            block.insts.push(inst);
        }
    }
    Some(())
}

fn vector_moves(cx: &mut Context, function: &mut Function) -> Option<()> {
    let mut offsets: FxHashMap<SlotId, u64> = FxHashMap::default();
    settle(function, |inst, _, out| {
        let mut spill = |reg, role, slot| {
            let offset = *offsets.entry(slot).or_insert_with(|| cx.state.frame.take(4, 4));
            frame::spill_access(cx, reg, role, offset, inst.origin)
                .filter(|_| cx.target.chip.generation >= Generation::Gfx9)
        };
        out.push(match (inst.opcode, &inst.operands[..]) {
            (Opcode::Swap(_), &[Operand::Physical(a), Operand::Physical(b)]) => {
                code::instruction(isa::V_SWAP_B32, [written(a, 1), written(b, 1)], inst.origin)
            }
            (_, &[Operand::Physical(to), Operand::Physical(from)]) => {
                code::instruction(isa::V_MOV_B32, [written(to, 1), read(from, 1)], inst.origin)
            }
            (_, &[Operand::Physical(to), Operand::Slot(slot)]) => spill(to, Role::Def, slot)?,
            (_, &[Operand::Slot(slot), Operand::Physical(from)]) => spill(from, Role::Use, slot)?,
            _ => return None,
        });
        Some(())
    })
}

/// A scalar is spilled to one lane of a vector register. Nothing here may change SCC.
fn scalar_moves(cx: &mut Context, function: &mut Function, spare: Reg, free_vectors: &[Reg]) -> Option<()> {
    let mut lanes: FxHashMap<(SlotId, u16), u32> = FxHashMap::default();
    // The return address comes first.
    let first = if cx.state.frame.makes_calls() && !cx.target.abi.entry.is_launched() { 2 } else { 0 };
    settle(function, |inst, width, out| {
        let mut push =
            |op, fields: &[code::Operands]| out.push(code::instruction(op, fields.iter().cloned(), inst.origin));
        let mut lane = |slot, unit| {
            let count = first + lanes.len() as u32;
            let lane = *lanes.entry((slot, unit)).or_insert(count);
            Some((*free_vectors.get((lane / cx.target.chip.lanes) as usize)?, number(lane % cx.target.chip.lanes)))
        };
        if let (Opcode::Move(_), &[Operand::Physical(to), Operand::Physical(from)]) = (inst.opcode, &inst.operands[..])
        {
            push(if width == 1 { isa::S_MOV_B32 } else { isa::S_MOV_B64 }, &[written(to, width), read(from, width)]);
            return Some(());
        }
        for unit in 0..width {
            let word = |reg: Reg| Reg(reg.0 + unit);
            match inst.operands[..] {
                [Operand::Physical(a), Operand::Physical(b)] => {
                    let steps = [(spare, word(a)), (word(a), word(b)), (word(b), spare)];
                    steps.into_iter().for_each(|(to, from)| push(isa::S_MOV_B32, &[written(to, 1), read(from, 1)]));
                }
                [Operand::Physical(to), Operand::Slot(slot)] => {
                    let (holder, lane) = lane(slot, unit)?;
                    push(isa::V_READLANE_B32, &[written(word(to), 1), read(holder, 1), lane]);
                }
                [Operand::Slot(slot), Operand::Physical(from)] => {
                    let (holder, lane) = lane(slot, unit)?;
                    push(isa::V_WRITELANE_B32, &[written(holder, 1), read(word(from), 1), lane]);
                }
                _ => return None,
            }
        }
        Some(())
    })?;
    cx.state.frame.spilled_scalars = lanes.len() as u32;
    cx.state.frame.spill_lanes =
        free_vectors.get(..(first + lanes.len() as u32).div_ceil(cx.target.chip.lanes) as usize)?.to_vec();
    Some(())
}

/// Absent after a fault.
fn run_allocator(cx: &mut Context, function: &mut Function, file: &RegisterFile) -> Option<()> {
    if !cx.journal.has_failed() {
        whyasm_codegen::allocate::allocate(cx, function, file);
    }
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
pub fn allocate(cx: &mut Context, function: &mut Function) {
    let scalars = function.vregs.iter().filter(|&&info| Bank::of_class(info) != Bank::Vector).count();
    let may_lack_lanes = scalars + 2 * function.blocks.len() > cx.target.chip.lanes as usize / 2;
    let start = may_lack_lanes
        .then(|| (function.clone(), cx.state.frame.clone(), cx.state.inputs.clone(), cx.journal.decision_count()));
    let mut fits = allocate_banks(cx, function, KEPT_BACK);
    if let Some((fresh, frame, inputs, decisions)) = start.filter(|_| fits == Some(false)) {
        // A mask takes two lanes in a wave of 64, and the return address two more.
        let lanes = (function.slots.len() + 2) * usize::from(mask_width(cx.target.chip));
        let kept_back = (lanes / cx.target.chip.lanes as usize + 2).min(MOST_KEPT_BACK);
        *function = fresh;
        (cx.state.frame, cx.state.inputs) = (frame, inputs);
        cx.journal.forget_decisions(decisions);
        fits = allocate_banks(cx, function, kept_back);
    }
    if fits == Some(false) {
        refuse_spills(cx);
    }
}

/// False if the scalar spills found too few lanes, and absent after a fault.
fn allocate_banks(cx: &mut Context, function: &mut Function, kept_back: usize) -> Option<bool> {
    let (vectors, holders) = vector_registers(cx, function.vregs.len(), kept_back);
    let scalar_params = take_scalar_params(function);
    hide_scalars(function, true);
    run_allocator(cx, function, &file(cx.target, &[], &vectors))?;

    let spills = function.slots.iter().filter(|slot| slot.kind == SlotKind::Spill).count() as u64;
    let variables = cx.state.frame.take(0, 4);
    let is_far = variables + 4 * spills + 4 * MOST_KEPT_BACK as u64 > *PRIVATE_REACH.end() as u64;
    // Private memory may also be reached through a pointer that was made from a number.
    let reads_private = |inst: &mut Inst| {
        code::row_of(inst).is_some_and(|row| row.form == Form::Scratch)
            || inst.operands.iter().any(|operand| matches!(operand, Operand::Aside(unit) if unit.vreg == NO_VALUE && unit.reg == inputs::scratch_buffer(cx.target)))
    };
    if variables == 0
        && (insts(function).any(reads_private) || cx.state.frame.makes_calls())
        && cx.target.abi.entry.is_launched()
    {
        cx.state.frame.take(4, 4);
    }
    let has_scratch = cx.state.frame.bytes + spills > 0;
    inputs::place(cx, function, has_scratch);
    let mut scalars = scalar_registers(cx);
    let spare = scalars.pop().unwrap_or(VCC);
    if is_far && (spills > 0 || !cx.target.abi.entry.is_launched()) {
        cx.state.frame.spill_base = scalars.pop().map(|base| (base, variables));
    }
    if vector_moves(cx, function).is_none() {
        refuse_spills(cx);
        return None;
    }

    hide_scalars(function, false);
    for (block, (params, args)) in function.blocks.iter_mut().zip(scalar_params) {
        block.params = params;
        block.successors.first_mut().into_iter().zip([args]).for_each(|(edge, args)| edge.args = args);
    }
    if let Err(message) = flow::linear::linearise(cx, function) {
        cx.fail(DiagnosticKind::Internal, message);
    }
    run_allocator(cx, function, &file(cx.target, &scalars, &[]))?;
    let mut used = RegSet::default();
    for operand in insts(function).flat_map(|inst| &inst.operands) {
        if let Operand::Aside(unit) = operand {
            used.insert(unit.reg);
        }
    }
    let free: Vec<Reg> = holders.into_iter().filter(|&reg| !used.contains(reg)).collect();
    let fits = scalar_moves(cx, function, spare, &free).is_some();
    let frame = &mut cx.state.frame;
    frame.spilled_vectors = spills;
    if spills == 0 && frame.spill_lanes.is_empty() {
        frame.spill_base = None;
    }
    Some(fits)
}
