//! Small changes that depend on which registers were chosen, or on whether the flags are live.

use crate::emit::{Details, instruction};
use crate::features::Features;
use crate::registers::callee_saved;
use crate::table::{FLAGS, Place, Row, SETS, TRANSFERS, isa, op_of, row_of};
use whyasm_codegen::mir::{Function, Inst, Opcode, Operand, Origin};
use whyasm_codegen::rewrite::Lowering;
use whyasm_rules::{PassRule, Stage, pass_rules};

pass_rules! {
    LEA = optional Finish "x86.peephole.lea" "A copy and then an addition or a small shift of the copy are one lea, which has a destination of its own.";
    ZERO = optional Finish "x86.peephole.zero" "A register is cleared by xor with itself, which is shorter than moving zero to it but destroys the flags.";
    TEST = optional Finish "x86.peephole.test" "A value need not be tested if the instruction that made it has set the same flags.";
    TARGET = optional Finish "x86.peephole.jump-target" "A tail call jumps through the register that holds its target, if the epilogue leaves that one alone.";
    UPPER = optional Finish "x86.vzeroupper" "Code that has used 256-bit registers clears their upper halves before it calls or returns, or SSE code would run slowly.";
}

/// What reads the flags as they are at some point.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Readers {
    None,
    /// Only of the zero flag and the sign flag.
    OfResult,
    Any,
}

pub fn run(cx: &mut Lowering, function: &mut Function) {
    cx.stage = Stage::Finish;
    for block in &mut function.blocks {
        if let [.., copy, jump] = &mut block.insts[..]
            && (op_of(copy), op_of(jump)) == (Some(isa::MOV_COPY), Some(isa::JMP_TAIL))
            && let [to, Operand::Physical(from)] = copy.operands[..]
            && jump.operands[0] == to
            && !callee_saved(Features::of(cx)).contains(&from)
            && let Some(origin) = decide(cx, &TARGET, jump)
        {
            (jump.operands[0], jump.origin) = (Operand::Physical(from), origin);
            block.insts.remove(block.insts.len() - 2);
        }
        // Flags are never live from one block into the next.
        let (mut readers, mut unseen, mut dropped) = (Readers::None, &mut block.insts[..], Vec::new());
        while let Some((inst, before)) = unseen.split_last_mut() {
            let Some(row) = row_of(inst) else { break };
            let mut kept = before.len();
            if row.op == isa::TEST
                && readers == Readers::OfResult
                && is_tested_already(before, inst)
                && decide(cx, &TEST, inst).is_some()
            {
                dropped.push(kept);
                unseen = before;
                continue;
            }
            if readers == Readers::None {
                if let Some(address) = before.last().and_then(|copy| as_address(copy, inst, row))
                    && let Some(origin) = decide(cx, &LEA, inst)
                {
                    kept -= 1;
                    dropped.push(kept);
                    *inst = instruction(
                        isa::LEA,
                        inst.sizes().main.max(4),
                        inst.operands[..1].iter().copied().chain(address),
                        origin,
                    );
                    inst.set_address(1);
                } else if row.op == isa::MOV_IMM
                    && inst.operands[1] == Operand::Imm(0)
                    && let Some(origin) = decide(cx, &ZERO, inst)
                {
                    *inst = instruction(isa::XOR_ZERO, 4, [inst.operands[0]], origin);
                }
            }
            readers = if row.has(FLAGS) { Readers::None } else { readers };
            if row.operands.last().is_some_and(|spec| spec.place == Place::Flags) {
                readers = readers.max(if row.payload.is_some() && inst.condition().reads_only_result() {
                    Readers::OfResult
                } else {
                    Readers::Any
                });
            }
            unseen = &mut before[..kept];
        }
        let mut places = 0..;
        block.insts.retain(|_| places.next().is_some_and(|place| dropped.pop_if(|next| *next == place).is_none()));
    }
    clear_upper_halves(cx, function);
}

fn decide(cx: &mut Lowering, rule: &'static PassRule, inst: &Inst) -> Option<Origin> {
    let node = inst.origin.node();
    cx.source.origin = node.and_then(|node| cx.graph.source(node).origin);
    cx.decide(cx.attempt(rule, node)).map(|fired| fired.origin())
}

/// Whether the last instruction to write the flags or the tested register set both from one result.
fn is_tested_already(before: &[Inst], test: &Inst) -> bool {
    let [tested @ Operand::Physical(_), other] = test.operands[..] else { return false };
    let matters = |(inst, row): &(&Inst, &Row)| {
        let writes = row
            .results
            .iter()
            .zip(&inst.operands)
            .any(|(spec, &operand)| spec.place.is_register() && operand == tested);
        row.has(FLAGS) || writes || matches!(row.op, isa::XCHG | isa::XCHG_MEMORY | isa::MOV_IMM)
    };
    let last = before.iter().rev().take(8).filter_map(|inst| Some((inst, row_of(inst)?))).find(matters);
    tested == other
        && last.is_some_and(|(inst, row)| {
            // A shift by nothing leaves the flags as they were.
            let shifts =
                matches!((row.op, inst.operands.last()), (isa::SHL | isa::SHR | isa::SAR, Some(Operand::Imm(1..32))));
            (row.has(SETS) || shifts) && inst.operands[0] == tested && inst.sizes().main == test.sizes().main
        })
}

/// The address that equals the result of `inst`, if `copy` has just filled the register that it overwrites.
fn as_address(copy: &Inst, inst: &Inst, row: &Row) -> Option<[Operand; 4]> {
    let (&[to, from], &[result, _, other]) = (copy.operands.as_slice(), inst.operands.as_slice()) else { return None };
    if op_of(copy)? != isa::MOV_COPY || to != result || copy.sizes().main < inst.sizes().main {
        return None;
    }
    match (row.op, other) {
        (isa::ADD, Operand::Physical(_)) => {
            Some([from, if other == to { from } else { other }, Operand::Imm(1), Operand::Imm(0)])
        }
        (isa::ADD, Operand::Imm(_)) => Some([from, Operand::Absent, Operand::Imm(1), other]),
        (isa::SHL, Operand::Imm(by @ 1..=3)) => Some([Operand::Absent, from, Operand::Imm(1 << by), Operand::Imm(0)]),
        _ => None,
    }
}

fn clear_upper_halves(cx: &mut Lowering, function: &mut Function) {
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
                && let Some(fired) = cx.decide(cx.attempt(&UPPER, None))
            {
                block.insts.push(instruction(isa::VZEROUPPER, 0, [], fired.origin()));
            }
            is_dirty = after(is_dirty, &inst);
            block.insts.push(inst);
        }
    }
}
