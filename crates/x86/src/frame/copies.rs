//! Puts off the copies to registers that need saving, so that a way which does without them needs no frame.

use crate::moves::{is_copy, touched};
use crate::registers::callee_saved;
use crate::subtarget::Context;
use crate::table::{isa, op_of};
use whyasm_codegen::allocated::Liveness;
use whyasm_codegen::mir::{Constraint, Function, Inst, Operand, Reg, Role};
use whyasm_rules::pass_rules;

pass_rules! {
    SINK = optional Finish "x86.frame.copy-late" "A copy to a register that needs saving is made only on the way that reads it."
        llvm "PostRAMachineSinking::tryToSinkCopy in CodeGen/MachineSink.cpp";
}

/// Only so short a block is looked through.
const MAX_LENGTH: usize = 32;

/// Whether an instruction could read a value where it was, rather than in its copy.
fn does_without(inst: &Inst, [to, from]: [Reg; 2]) -> bool {
    let is_free = |(at, operand): (usize, &Operand)| match operand {
        Operand::Reg(read) => read.reg != to || read.constraint == Constraint::Any && inst.def_tied_to(at).is_none(),
        _ => *operand != Operand::Physical(to),
    };
    let writes = touched(inst).writes;
    !writes.contains(to)
        && !writes.contains(from)
        && inst.clobbers.is_none()
        && inst.operands.iter().enumerate().all(is_free)
}

pub fn run(cx: &mut Context, function: &mut Function) {
    let (saved, mut liveness, mut number) = (callee_saved(cx.target.features), None, 0);
    // It follows the ways that the copies take from the entry.
    while let block = &function.blocks[number]
        && let ([first, second], Some(isa::J)) = (&block.successors[..], block.insts.last().and_then(op_of))
        && block.insts.len() <= MAX_LENGTH
    {
        let (ways, mut taken) = ([first, second].map(|edge| edge.block as usize), None);
        for at in (0..block.insts.len()).rev() {
            let insts = &function.blocks[number].insts;
            let (true, &[Operand::Physical(to), Operand::Physical(from)]) =
                (is_copy(&insts[at]), &insts[at].operands[..])
            else {
                continue;
            };
            if !saved.contains(&to) || !insts[at + 1..].iter().all(|inst| does_without(inst, [to, from])) {
                continue;
            }
            let liveness = liveness.get_or_insert_with(|| Liveness::by(function, touched));
            let way = match ways.map(|way| liveness.before(way).contains(to)) {
                [true, false] => ways[0],
                [false, true] => ways[1],
                _ => continue,
            };
            // A copy that has gone ahead may read this one's register, on a way that liveness knows nothing of.
            if *taken.get_or_insert(way) != way {
                continue;
            }
            let remark = || "It waits until after the branch, as the other way does not need it.".to_owned();
            let Some(fired) = cx.decide(cx.attempt_on(&SINK, insts[at].origin).remarking(remark)) else { continue };
            let insts = &mut function.blocks[number].insts;
            let copy = Inst { origin: fired.origin(), ..insts.remove(at) };
            for operand in insts[at..].iter_mut().flat_map(|inst| &mut inst.operands) {
                if let Operand::Reg(read) = operand
                    && (read.role, read.reg) == (Role::Use, to)
                {
                    read.reg = from;
                }
            }
            function.blocks[way].insts.insert(0, copy);
        }
        let Some(next) = taken else { return };
        number = next;
    }
}
