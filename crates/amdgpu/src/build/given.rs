//! Reads what the hardware or a caller gives a function besides its arguments.

use super::local;
use crate::hardware::registers::vector;
use crate::hardware::{Generation, System, registers};
use crate::subtarget::abi::Entry;
use crate::subtarget::inputs::{
    IMPLICIT_DENIAL, INPUTS, Input, PASSED, PASSED_IMPLICIT, PASSED_WORK_ITEM, WORK_ITEM_DENIALS, stand_in,
};
use crate::subtarget::{Builder, abi};
use whyasm_codegen::graph::op;
use whyasm_codegen::mir::Reg;
use whyasm_ir::{Body, Diagnostic, Module, Symbol};
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    ALONE = optional Build "amdgpu.work-item.alone" "gfx1100 packs the work-item IDs in one register, but a kernel that asks only for x finds nothing else there, and needs no mask.";
}

pub const AXES: [char; 3] = ['x', 'y', 'z'];
const IMPLICIT: &str = "the pointer to the hidden arguments";

pub fn study(cx: &mut Builder, module: &Module, body: &Body) {
    let may_read_others = |callee: Option<&Symbol>| {
        callee.is_none_or(|Symbol { name, .. }| {
            !name.starts_with("llvm.") || name.contains(".workitem.id.y") || name.contains(".workitem.id.z")
        })
    };
    cx.state.inputs.is_x_alone = cx.target.abi.entry == Entry::Kernel
        && cx.target.chip.generation >= Generation::Gfx11
        && !local::all_callees(module, body).any(may_read_others);
    cx.state.inputs.implicit_bytes = match cx.target.implicit_bytes {
        _ if cx.target.chip.system == System::Mesa => 16,
        Some(bytes) => bytes.into(),
        None if abi::code_object_version(module) < 5 => 56,
        None => 256,
    };
}

/// The words that a call passes beside its arguments, each with its register.
pub fn for_callee(cx: &mut Builder) -> Vec<(Reg, NodeId)> {
    let denials = &cx.target.denials;
    let (mut passed, is_wanted) = (Vec::new(), |denial| !denials.contains(&denial));
    for (input, first, width, _) in PASSED.into_iter().filter(|passed| is_wanted(passed.3)) {
        let value = match input {
            Some(input) => read(cx, input).ok(),
            None => (Reg(first) == PASSED_IMPLICIT).then(|| implicit_arguments(cx).ok()).flatten(),
        };
        let Some(value) = value else { continue };
        passed.extend(
            Reg(first)
                .span(width)
                .zip(0..)
                .map(|(reg, half)| (reg, if width == 1 { value } else { cx.half_of(value, half) })),
        );
    }
    let dimensions = WORK_ITEM_DENIALS.into_iter().rposition(is_wanted).map_or(0, |last| last as u16 + 1);
    if dimensions > 0 {
        let known = cx.state.inputs.dimensions;
        cx.state.inputs.dimensions = known.max(dimensions);
        let is_apart = cx.target.abi.entry == Entry::Kernel && cx.target.chip.generation < Generation::Gfx11;
        let first = if is_apart { own_id(cx, 0) } else { packed_ids(cx) };
        let packed = (1..dimensions).filter(|_| is_apart).fold(first, |packed, dimension| {
            let (own, axis, place) = (own_id(cx, dimension), AXES[usize::from(dimension)], 10 * dimension);
            let role = || format!("the {axis} ID in its place, as a callee takes the work-item's IDs in one register");
            let shifted = cx.as_part(role, |cx| cx.binary_with(op::SHL, own, place.into()));
            let role = || format!("the work-item's packed IDs, with {axis} from bit {place} on, as a callee takes them in one register");
            cx.as_part(role, |cx| cx.binary(op::OR, packed, shifted))
        });
        passed.push((PASSED_WORK_ITEM, packed));
    }
    passed
}

fn argument(cx: &mut Builder, reg: Reg, name: impl FnOnce() -> String) -> NodeId {
    cx.as_part(name, |cx| cx.in_block(0, |cx| cx.intern(op::ARGUMENT, Ty::int(32), reg.0.into(), &[])))
}

fn arguments(cx: &mut Builder, first: Reg, width: u16, noun: &str) -> NodeId {
    let part = |reg| {
        if width == 1 {
            ""
        } else if reg == first {
            "the low half of "
        } else {
            "the high half of "
        }
    };
    let words: Vec<NodeId> = first.span(width).map(|reg| argument(cx, reg, || [part(reg), noun].concat())).collect();
    cx.as_part(|| noun.to_owned(), |cx| cx.pair_all(&words))
}

fn own_id(cx: &mut Builder, dimension: u16) -> NodeId {
    argument(cx, vector(dimension), || format!("the work-item's {} ID", AXES[usize::from(dimension)]))
}

fn packed_register(cx: &Builder) -> Reg {
    if cx.target.abi.entry == Entry::Kernel { vector(0) } else { PASSED_WORK_ITEM }
}

fn packed_ids(cx: &mut Builder) -> NodeId {
    argument(cx, packed_register(cx), || "the word with the work-item's IDs".to_owned())
}

fn lacking(what: &str) -> Diagnostic {
    Diagnostic::unsupported(format_args!("{what}, which this calling convention does not pass,"))
}

pub fn read(cx: &mut Builder, input: Input) -> Result<NodeId, Diagnostic> {
    let first = match cx.target.abi.entry {
        Entry::Kernel => Some(stand_in(input)),
        Entry::Function => PASSED.iter().find(|passed| passed.0 == Some(input)).map(|passed| Reg(passed.1)),
        _ => None,
    };
    let first = first.ok_or_else(|| lacking("an input of a kernel"))?;
    Ok(arguments(cx, first, INPUTS[input as usize].1, input.noun()))
}

/// The address of a kernel's arguments, from which the code may read on into those that the system adds.
pub fn all_arguments(cx: &mut Builder) -> Result<NodeId, Diagnostic> {
    cx.state.inputs.has_implicit_arguments |= !cx.target.denials.contains(&IMPLICIT_DENIAL);
    read(cx, Input::Kernarg)
}

/// The address of the arguments that the system adds to a kernel's own.
pub fn implicit_arguments(cx: &mut Builder) -> Result<NodeId, Diagnostic> {
    if cx.target.abi.entry == Entry::Function {
        return Ok(arguments(cx, PASSED_IMPLICIT, 2, IMPLICIT));
    }
    let block = read(cx, Input::Kernarg)?;
    cx.state.inputs.has_implicit_arguments = true;
    let start = cx.state.inputs.implicit_start(cx.target.chip.system);
    Ok(cx.as_part(
        || format!("{IMPLICIT}, which lie {start} bytes after the start of the kernel's own"),
        |cx| cx.offset(block, start),
    ))
}

/// Where the three share a register, each has ten bits of it. `goal` is the IR instruction that asks.
pub fn work_item(cx: &mut Builder, dimension: u16, goal: Option<u32>) -> Result<NodeId, Diagnostic> {
    let inputs = &mut cx.state.inputs;
    inputs.dimensions = inputs.dimensions.max(dimension + 1);
    let reason = || "the kernel reads neither y nor z, so v0 holds x alone".to_owned();
    let is_alone = inputs.is_x_alone && cx.decide(cx.attempt(&ALONE, None).saying(reason)).is_some();
    let id = match cx.target.abi.entry {
        Entry::Kernel if is_alone || cx.target.chip.generation < Generation::Gfx11 => own_id(cx, dimension),
        Entry::Kernel | Entry::Function => {
            let (packed, reg, first) = (packed_ids(cx), packed_register(cx), 10 * dimension);
            let name =
                goal.filter(|_| cx.journal.settings.explain).map(|goal| cx.journal.ir.result(goal)).unwrap_or_default();
            let purpose = |step: &str| {
                let (axis, reg, last) = (AXES[usize::from(dimension)], registers::name(reg, 1), first + 9);
                format!(
                    "{name} is this work-item's (thread's) {axis} index in its work-group. All three indices arrive packed in {reg}, and {axis} is bits {first} to {last}, {step}."
                )
            };
            let shift = |cx: &mut Builder| cx.binary_with(op::LSHR, packed, first.into());
            let shifted =
                if dimension == 0 { packed } else { cx.for_purpose(|| purpose("so those are shifted down"), shift) };
            let step = if dimension == 0 {
                "so the mask 0x3ff, ten ones, keeps only those"
            } else {
                "so those ten are taken out"
            };
            cx.for_purpose(|| purpose(step), |cx| cx.binary_with(op::AND, shifted, 0x3ff))
        }
        _ => return Err(lacking("the work-item ID")),
    };
    Ok(cx.make(op::ASSUME_ZEXT, Ty::int(32), cx.target.group_size.max(2).next_power_of_two().ilog2().into(), &[id]))
}
