//! Keeps a short loop within one 64-byte line of code, since the processor fetches a line at a time.

use crate::emit::Details;
use crate::subtarget::Context;
use crate::table::{isa, row_of};
use whyasm_codegen::mir::{Function, Inst, Operand};
use whyasm_rules::pass_rules;

pass_rules! {
    LINE = optional Finish "x86.loop.line" "A loop that fits a 64-byte line of code, but would cross into the next, is moved to the start of that."
        llvm "MachineBlockPlacement::alignBlocks in CodeGen/MachineBlockPlacement.cpp";
}

const LINE_BYTES: usize = 64;
/// Every loop starts at a multiple of this.
const ALIGNMENT: usize = 16;

/// Only the assembler knows exactly. This errs upwards, which at worst pads where there was no need.
fn rough_length(inst: &Inst) -> usize {
    let Some(row) = row_of(inst).filter(|row| row.op != isa::CFI) else { return 0 };
    let extra = |(at, operand): (usize, &Operand)| match *operand {
        Operand::Imm(_) if inst.address() == at.checked_sub(2) && at >= 2 => 1,
        Operand::Imm(0) if inst.address() == at.checked_sub(3) && at >= 3 => 0,
        Operand::Imm(-128..128) => 1,
        Operand::Imm(_) | Operand::Symbol(..) => 4,
        _ => 0,
    };
    let is_vector = row.results.iter().chain(row.operands).any(|spec| spec.place.is_vector());
    (if is_vector { 5 } else { 3 }) + inst.operands.iter().enumerate().map(extra).sum::<usize>()
}

/// For the loop that starts at a place, the most padding that it may take to keep it in one line.
pub fn padding(cx: &mut Context, function: &Function, place: usize) -> Option<usize> {
    let mut bytes = 0;
    for (block, at) in function.layout[place..].iter().zip(place..) {
        let insts = &function.blocks[block.block as usize].insts;
        bytes += insts.iter().take(LINE_BYTES).map(rough_length).sum::<usize>() + 2 * usize::from(block.jump.is_some());
        if bytes > LINE_BYTES || at > place && block.starts_loop {
            return None;
        }
        if block.branch.is_some_and(|(to, _)| to == place) || block.jump.is_some_and(|(to, _)| to == place) {
            let most = Some(bytes.saturating_sub(1)).filter(|&most| most >= ALIGNMENT)?;
            let reason = || format!("the loop has about {bytes} bytes, so up to {most} of padding keep it in one line");
            let attempt = cx.attempt_for(&LINE, insts.last()?.origin).saying(reason);
            return cx.decide(attempt).map(|_| most);
        }
    }
    None
}
