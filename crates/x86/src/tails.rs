//! Jumps that take the place of calls: to the runtime library, and straight from a branch.

use crate::calls::FOR_RUNTIME;
use crate::emit::{Details, instruction};
use crate::features::Mode;
use crate::subtarget::Context;
use crate::table::{isa, op_of};
use whyasm_codegen::mir::{Block, Function, Opcode, Operand, RegOperand, Role, SlotKind};
use whyasm_rules::pass_rules;

pass_rules! {
    RUNTIME = optional Schedule "x86.call.runtime-tail" "A call of the runtime library that is the last thing to do becomes a jump."
        llvm "TargetLowering::isInTailCallPosition in CodeGen/SelectionDAG/TargetLowering.cpp";
    CONDITIONAL = optional Finish "x86.call.conditional-tail" "A branch to a block that only jumps to another function goes there itself."
        llvm "X86InstrInfo::replaceBranchWithTailCall in Target/X86/X86InstrInfo.cpp";
}

pub fn jump_to_runtime(cx: &mut Context, function: &mut Function) {
    for block in &mut function.blocks {
        let [.., call, ret] = &mut block.insts[..] else { continue };
        if op_of(call) != Some(isa::CALL) || op_of(ret) != Some(isa::RET) || call.detail[3] & FOR_RUNTIME == 0 {
            continue;
        }
        let is_left =
            |read: &RegOperand| call.reg_defs().any(|it| (it.vreg, it.constraint) == (read.vreg, read.constraint));
        let is_on_stack = call.operands.iter().any(|operand| matches!(operand, Operand::Imm(_)));
        let has_frame = function.slots.iter().any(|slot| !matches!(slot.kind, SlotKind::Incoming(_)));
        let is_allowed = cx.target.allows_tail_calls && !function.is_reentered;
        // In 32 bits the arguments would have to take the place of this function's own.
        if !ret.reg_uses().all(is_left) || is_on_stack || cx.target.features.is(Mode::Bits32) {
            continue;
        }
        let attempt = (cx.attempt_on(&RUNTIME, call.origin))
            .guard("the function allows tail calls", is_allowed, || {
                format!("it does{}", if is_allowed { "" } else { " not" })
            })
            .guard("the callee can need nothing in the frame", !has_frame, || {
                format!("the function keeps {} on the stack", if has_frame { "data" } else { "nothing" })
            })
            .remarking(|| "Nothing is left to do afterwards, so it is a jump.".to_owned());
        if let Some(fired) = cx.decide(attempt) {
            call.operands.retain(|operand| !matches!(operand, Operand::Reg(RegOperand { role: Role::Def, .. })));
            (call.opcode, call.clobbers, call.origin) = (Opcode::Target(isa::JMP_TAIL.0), None, fired.origin());
            block.insts.pop();
        }
    }
}

pub fn jump_from_branches(cx: &mut Context, function: &mut Function) {
    for number in 0..function.blocks.len() {
        let block = &function.blocks[number];
        let Some(branch) = block.insts.last().filter(|last| op_of(last) == Some(isa::J) && block.successors.len() == 2)
        else {
            continue;
        };
        let callee = |way: usize| match &function.blocks[block.successors[way].block as usize].insts[..] {
            [only] if op_of(only) == Some(isa::JMP_TAIL) && matches!(only.operands[0], Operand::Symbol(..)) => {
                Some((way, only.operands[0], only.origin))
            }
            _ => None,
        };
        let Some((way, callee, call)) = callee(0).or_else(|| callee(1)) else { continue };
        let purpose = || {
            let view = cx.view();
            let test = view.node_of(branch.origin).and_then(|node| view.branch_condition(node, way == 0));
            let call = view.node_of(call).map_or("a call".to_owned(), |node| view.instruction_for(node));
            let test = test.map_or("On one way".to_owned(), |test| format!("If {test}"));
            format!("{test}, nothing is left to do but {call}, so the branch itself jumps to the callee.")
        };
        let Some(fired) = cx.decide(cx.attempt_for(&CONDITIONAL, call).for_purpose(purpose)) else { continue };
        let condition = if way == 0 { branch.condition() } else { branch.condition().inverse() };
        let mut jump = instruction(isa::J, 0, [callee], fired.origin());
        jump.detail[3] = condition.0.into();
        let block = &mut function.blocks[number];
        block.insts.pop();
        block.insts.push(jump);
        let dropped = block.successors.remove(way).block;
        function.blocks[dropped as usize] = Block::default();
    }
}
