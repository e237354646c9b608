//! Clears the upper halves of the vector registers before code that may not expect them to be in use.

use crate::emit::{Details, instruction};
use crate::subtarget::Context;
use crate::table::{TRANSFERS, isa, row_of};
use whyasm_codegen::mir::{Function, Inst, Opcode};
use whyasm_rules::{Attempt, pass_rules};

pass_rules! {
    UPPER = optional Finish "x86.vzeroupper" "Code that has used 256-bit registers clears their upper halves before it calls or returns, or SSE code would run slowly."
        llvm "VZeroUpperInserter::processBasicBlock in Target/X86/X86VZeroUpper.cpp";
}

fn attempt(cx: &Context, transfer: &Inst) -> Attempt {
    let purpose = || {
        let view = cx.view();
        let next = view.node_of(transfer.origin).map_or("the call".to_owned(), |node| view.instruction_for(node));
        format!(
            "The function may have used 256-bit ymm registers by now, and on many processors SSE code is slow until their upper halves are cleared. So they are cleared before {next}, which may lead to such code."
        )
    };
    cx.attempt_for(&UPPER, transfer.origin).for_purpose(purpose).captioned(|| "clear the upper halves".to_owned())
}

pub fn clear(cx: &mut Context, function: &mut Function) {
    let is_transfer = |inst: &Inst| row_of(inst).is_some_and(|row| row.has(TRANSFERS));
    let after = |is_dirty: bool, inst: &Inst| {
        inst.sizes().main > 16 || is_dirty && inst.clobbers.is_none() && !is_transfer(inst)
    };
    if function.vregs.iter().all(|info| info.bytes <= 16)
        && !function.blocks.iter().flat_map(|block| &block.insts).any(|inst| after(false, inst))
    {
        return;
    }
    // Blocks are in reverse postorder, so a second round has seen every edge that leads back.
    let mut starts_dirty = vec![false; function.blocks.len()];
    let arguments = function.blocks[0].insts.iter().filter(|inst| inst.opcode == Opcode::Arguments);
    starts_dirty[0] = arguments.flat_map(Inst::reg_defs).any(|def| function.vregs[def.vreg.index()].bytes > 16);
    for (number, block) in function.blocks.iter().enumerate().chain(function.blocks.iter().enumerate()) {
        let ends_dirty = block.insts.iter().fold(starts_dirty[number], after);
        block.successors.iter().for_each(|edge| starts_dirty[edge.block as usize] |= ends_dirty);
    }
    for (block, mut is_dirty) in function.blocks.iter_mut().zip(starts_dirty) {
        let room = Vec::with_capacity(block.insts.len() + 1);
        for inst in std::mem::replace(&mut block.insts, room) {
            if is_dirty
                && is_transfer(&inst)
                && inst.sizes().own <= 16
                && let Some(fired) = cx.decide(attempt(cx, &inst))
            {
                block.insts.push(instruction(isa::VZEROUPPER, 0, [], fired.origin()));
            }
            is_dirty = after(is_dirty, &inst);
            block.insts.push(inst);
        }
    }
}
