//! Reads what the hardware or a caller gives a function besides its arguments.

use crate::hardware::registers::vector;
use crate::hardware::{Generation, System};
use crate::subtarget::abi::Entry;
use crate::subtarget::inputs::{
    IMPLICIT_DENIAL, INPUTS, Input, PASSED, PASSED_IMPLICIT, PASSED_WORK_ITEM, WORK_ITEM_DENIALS, stand_in,
};
use crate::subtarget::{Builder, abi};
use whyasm_codegen::graph::op;
use whyasm_codegen::mir::Reg;
use whyasm_ir::{Diagnostic, Module};
use whyasm_rules::{NodeId, Ty};

pub fn study(cx: &mut Builder, module: &Module) {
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
        let first = argument(cx, if cx.target.abi.entry == Entry::Kernel { vector(0) } else { PASSED_WORK_ITEM });
        let packed = (1..dimensions).filter(|_| is_apart).fold(first, |packed, dimension| {
            let own = argument(cx, vector(dimension));
            let shifted = cx.binary_with(op::SHL, own, (10 * dimension).into());
            cx.binary(op::OR, packed, shifted)
        });
        passed.push((PASSED_WORK_ITEM, packed));
    }
    passed
}

fn argument(cx: &mut Builder, reg: Reg) -> NodeId {
    cx.in_block(0, |cx| cx.intern(op::ARGUMENT, Ty::int(32), reg.0.into(), &[]))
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
    let words: Vec<NodeId> = first.span(INPUTS[input as usize].1).map(|reg| argument(cx, reg)).collect();
    Ok(cx.pair_all(&words))
}

/// The address of a kernel's arguments, from which the code may read on into those that the system adds.
pub fn all_arguments(cx: &mut Builder) -> Result<NodeId, Diagnostic> {
    cx.state.inputs.has_implicit_arguments |= !cx.target.denials.contains(&IMPLICIT_DENIAL);
    read(cx, Input::Kernarg)
}

/// The address of the arguments that the system adds to a kernel's own.
pub fn implicit_arguments(cx: &mut Builder) -> Result<NodeId, Diagnostic> {
    if cx.target.abi.entry == Entry::Function {
        let words: Vec<NodeId> = PASSED_IMPLICIT.span(2).map(|reg| argument(cx, reg)).collect();
        return Ok(cx.pair_all(&words));
    }
    let block = read(cx, Input::Kernarg)?;
    cx.state.inputs.has_implicit_arguments = true;
    let start = cx.state.inputs.implicit_start(cx.target.chip.system);
    Ok(cx.offset(block, start))
}

/// Where the three share a register, each has ten bits of it.
pub fn work_item(cx: &mut Builder, dimension: u16) -> Result<NodeId, Diagnostic> {
    let inputs = &mut cx.state.inputs;
    inputs.dimensions = inputs.dimensions.max(dimension + 1);
    let id = match cx.target.abi.entry {
        Entry::Kernel if cx.target.chip.generation < Generation::Gfx11 => argument(cx, vector(dimension)),
        Entry::Kernel | Entry::Function => {
            let packed = argument(cx, if cx.target.abi.entry == Entry::Kernel { vector(0) } else { PASSED_WORK_ITEM });
            let shifted =
                if dimension == 0 { packed } else { cx.binary_with(op::LSHR, packed, (10 * dimension).into()) };
            cx.binary_with(op::AND, shifted, 0x3ff)
        }
        _ => return Err(lacking("the work-item ID")),
    };
    Ok(cx.make(op::ASSUME_ZEXT, Ty::int(32), cx.target.group_size.max(2).next_power_of_two().ilog2().into(), &[id]))
}
