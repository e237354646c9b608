//! Counts the registers and the bytes of the finished code.

use crate::hardware::code::Field;
use crate::hardware::ops::SHORT;
use crate::hardware::registers::{VCC, is_vector};
use crate::hardware::{code, ops, registers};
use crate::subtarget::{Context, LARGEST_GROUP, budget};
use whyasm_codegen::mir::{Function, Inst};
use whyasm_ir::DiagnosticKind;

/// How far a branch reaches, and the most that one instruction takes.
const BRANCH_BYTES: usize = 1 << 17;
const LONGEST_BYTES: usize = 12;

pub fn measure(cx: &mut Context, function: &mut Function) {
    let (mut scalars, mut vectors, mut uses_vcc) = (0, 1, false);
    for (reg, _) in function.blocks.iter().flat_map(|block| &block.insts).flat_map(code::named_units) {
        match reg {
            _ if is_vector(reg) => vectors = vectors.max(registers::number(reg) + 1),
            _ if reg < VCC => scalars = scalars.max(reg.0 + 1),
            _ => uses_vcc |= VCC.overlaps(2, reg, 1),
        }
    }
    let inputs = &cx.state.inputs;
    cx.state.frame.usage = (scalars.max(inputs.scalars), vectors.max(inputs.vectors), uses_vcc);

    if cx.state.frame.makes_calls() {
        let usage = &mut cx.state.frame.usage;
        *usage = (
            usage.0.max(budget::scalar_budget(cx.target)),
            usage.1.max(budget::vector_budget(cx.target, LARGEST_GROUP)),
            true,
        );
    }

    let most_bytes = function.blocks.iter().map(|block| 3 * block.insts.len() + 1).sum::<usize>() * LONGEST_BYTES;
    if most_bytes >= BRANCH_BYTES {
        check_reach(cx, function);
    }
}

fn check_reach(cx: &mut Context, function: &Function) {
    let placed = &function.layout;
    let mut starts = vec![0];
    for (place, block) in placed.iter().enumerate() {
        starts.push(
            starts[place] + function.blocks[block.block as usize].insts.iter().map(size).sum::<usize>() + LONGEST_BYTES,
        );
    }
    let targets = |place: usize| {
        placed[place].branch.map(|branch| branch.0).into_iter().chain(placed[place].jump.map(|jump| jump.0))
    };
    if (0..placed.len()).any(|place| targets(place).any(|to| starts[place + 1].abs_diff(starts[to]) >= BRANCH_BYTES)) {
        cx.fail(DiagnosticKind::Limit, format!("a branch reaches at most {BRANCH_BYTES} bytes"));
    }
}

/// At least its bytes.
fn size(inst: &Inst) -> usize {
    let is_halt = code::op_of(inst) == Some(ops::HALT);
    let Some(row) = code::row_of(inst) else { return if is_halt { 3 } else { 2 } * LONGEST_BYTES };
    let has_literal = code::fields(inst)
        .iter()
        .any(|field| !matches!(field, Field::Registers { .. } | Field::Off | Field::Number(-16..=64)));
    4 * (1 + usize::from(!row.form.is_scalar_alu() && !code::details(inst).has(SHORT)) + usize::from(has_literal))
}
