//! Small changes that depend on which registers were chosen, or on whether the flags are live.

use crate::emit::{Details, instruction};
use crate::registers::callee_saved;
use crate::subtarget::Context;
use crate::table::{FLAGS, Place, Row, SETS, isa, op_of, row_of};
use whyasm_codegen::mir::{Function, Inst, Operand, Origin};
use whyasm_rules::{Op, PassRule, pass_rules};

pass_rules! {
    LEA = optional Finish "x86.peephole.lea" "A copy and then an addition or a small shift of the copy are one lea, which has a destination of its own."
        llvm "X86InstrInfo::convertToThreeAddress in Target/X86/X86InstrInfo.cpp";
    ZERO = optional Finish "x86.peephole.zero" "A register is cleared by xor with itself, which is shorter than moving zero to it but destroys the flags."
        llvm "MOV32r0 in Target/X86/X86InstrCompiler.td";
    TEST = optional Finish "x86.peephole.test" "A value need not be tested if the instruction that made it has set the same flags.";
    BACK = optional Finish "x86.peephole.copy-back" "A value that has just been copied from a register is still in that register.";
    TARGET = optional Finish "x86.peephole.jump-target" "A tail call jumps through the register that holds its target, if the epilogue leaves that one alone.";
}

/// What reads the flags as they are at some point.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Readers {
    None,
    /// Only of the zero, sign and parity flags.
    OfResult,
    Any,
}

/// What a peephole leaves of an instruction and of the one before it.
enum Edit {
    Remove,
    Replace(Inst),
    ReplaceBoth(Inst),
}

/// Looks at an instruction, given those before it and what reads the flags after it.
type Peephole = fn(&mut Context, &[Inst], &Inst, Readers) -> Option<Edit>;

fn peephole_for(op: Op) -> Option<Peephole> {
    match op {
        isa::JMP_TAIL => Some(jump_directly),
        isa::MOV_COPY | isa::MOVAPS_COPY => Some(drop_copy_back),
        isa::TEST => Some(drop_test),
        isa::ADD | isa::SHL => Some(use_lea),
        isa::MOV_IMM => Some(clear_by_xor),
        _ => None,
    }
}

pub fn run(cx: &mut Context, function: &mut Function) {
    // Flags are live into a block only after a choice that has become a branch, and so never round a loop.
    let mut on_entry = vec![Readers::None; function.blocks.len()];
    for (number, block) in function.blocks.iter_mut().enumerate().rev() {
        let later = block.successors.iter().map(|edge| on_entry[edge.block as usize]).max();
        let (mut readers, mut unseen, mut dropped) = (later.unwrap_or(Readers::None), &mut block.insts[..], Vec::new());
        while let Some((inst, before)) = unseen.split_last_mut() {
            let Some(row) = row_of(inst) else { break };
            let (mut kept, edit) =
                (before.len(), peephole_for(row.op).and_then(|look| look(cx, before, inst, readers)));
            match edit {
                None => readers = readers.before(inst, row),
                Some(Edit::Remove) => dropped.push(kept),
                Some(Edit::Replace(new)) => *inst = new,
                Some(Edit::ReplaceBoth(new)) => {
                    (*inst, kept) = (new, kept - 1);
                    dropped.push(kept);
                }
            }
            unseen = &mut before[..kept];
        }
        on_entry[number] = readers;
        if !dropped.is_empty() {
            let mut places = 0..;
            block.insts.retain(|_| places.next().is_some_and(|place| dropped.pop_if(|next| *next == place).is_none()));
        }
    }
}

impl Readers {
    fn before(self, inst: &Inst, row: &Row) -> Self {
        let later = if row.has(FLAGS) { Self::None } else { self };
        if row.operands.last().is_none_or(|spec| spec.place != Place::Flags) {
            return later;
        }
        later.max(if row.payload.is_some() && inst.condition().reads_only_result() {
            Self::OfResult
        } else {
            Self::Any
        })
    }
}

fn decide(cx: &mut Context, rule: &'static PassRule, inst: &Inst, remark: impl FnOnce() -> String) -> Option<Origin> {
    cx.decide(cx.attempt_on(rule, inst.origin).remarking(remark)).map(|fired| fired.origin())
}

fn jump_directly(cx: &mut Context, before: &[Inst], jump: &Inst, _: Readers) -> Option<Edit> {
    let copy = before.last().filter(|copy| op_of(copy) == Some(isa::MOV_COPY))?;
    let [to, target @ Operand::Physical(from)] = copy.operands[..] else { return None };
    if jump.operands[0] != to || callee_saved(cx.target.features).contains(&from) {
        return None;
    }
    let mut direct = Inst { origin: decide(cx, &TARGET, jump, String::new)?, ..jump.clone() };
    direct.operands[0] = target;
    Some(Edit::ReplaceBoth(direct))
}

fn drop_copy_back(cx: &mut Context, before: &[Inst], copy: &Inst, _: Readers) -> Option<Edit> {
    let there = before.last().filter(|there| there.opcode == copy.opcode && there.sizes().main == copy.sizes().main)?;
    let is_back = there.operands.iter().eq(copy.operands.iter().rev());
    (is_back && cx.decide(cx.attempt(&BACK)).is_some()).then_some(Edit::Remove)
}

fn drop_test(cx: &mut Context, before: &[Inst], test: &Inst, readers: Readers) -> Option<Edit> {
    let is_needless = readers == Readers::OfResult && is_tested_already(before, test);
    (is_needless && decide(cx, &TEST, test, String::new).is_some()).then_some(Edit::Remove)
}

fn use_lea(cx: &mut Context, before: &[Inst], inst: &Inst, readers: Readers) -> Option<Edit> {
    let address = as_address(before.last()?, inst).filter(|_| readers == Readers::None)?;
    let operands = [inst.operands[0]].into_iter().chain(address);
    let remark = || match address {
        [Operand::Absent, _, Operand::Imm(scale), _] => {
            format!(
                "The shift multiplies by {scale}, which `lea` can do into another register; `shl` would need a copy first."
            )
        }
        _ => "`lea` can put a sum in another register, where `add` would need a copy first.".to_owned(),
    };
    let mut lea = instruction(isa::LEA, inst.sizes().main.max(4), operands, decide(cx, &LEA, inst, remark)?);
    lea.set_address(1);
    Some(Edit::ReplaceBoth(lea))
}

fn clear_by_xor(cx: &mut Context, _: &[Inst], inst: &Inst, readers: Readers) -> Option<Edit> {
    if inst.operands[1] != Operand::Imm(0) || readers != Readers::None {
        return None;
    }
    let remark = || "Xor of a register with itself gives 0, in fewer bytes than a `mov`.".to_owned();
    Some(Edit::Replace(instruction(isa::XOR_ZERO, 4, [inst.operands[0]], decide(cx, &ZERO, inst, remark)?)))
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
fn as_address(copy: &Inst, inst: &Inst) -> Option<[Operand; 4]> {
    let (&[to, from], &[result, _, other]) = (copy.operands.as_slice(), inst.operands.as_slice()) else { return None };
    if op_of(copy)? != isa::MOV_COPY || to != result || copy.sizes().main < inst.sizes().main {
        return None;
    }
    match (op_of(inst)?, other) {
        (isa::ADD, Operand::Physical(_)) => {
            Some([from, if other == to { from } else { other }, Operand::Imm(1), Operand::Imm(0)])
        }
        (isa::ADD, Operand::Imm(_)) => Some([from, Operand::Absent, Operand::Imm(1), other]),
        (isa::SHL, Operand::Imm(by @ 1..=3)) => Some([Operand::Absent, from, Operand::Imm(1 << by), Operand::Imm(0)]),
        _ => None,
    }
}
