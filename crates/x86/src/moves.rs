//! Turns the allocator's moves and swaps into instructions, and leaves only physical registers in the code.

use crate::emit::{Details, instruction};
use crate::registers::VECTOR;
use crate::subtarget::Context;
use crate::table::isa;
use whyasm_codegen::allocated::{Instruction, Touched};
use whyasm_codegen::mir::{Function, Inst, Opcode, Operand, Origin, RegSet, VRegInfo};
use whyasm_rules::Op;

pub fn expand(cx: &mut Context, mut function: Function) -> Function {
    let (features, vregs) = (cx.target.features, &function.vregs);
    for block in &mut function.blocks {
        block.insts.retain(|inst| !matches!(inst.opcode, Opcode::Arguments | Opcode::Undefined));
        let mut next = 0;
        while let Some(inst) = block.insts.get_mut(next) {
            let origin = inst.origin;
            next += 1;
            match (inst.opcode, inst.operands.as_slice()) {
                (Opcode::Move(value), &[to, from]) => *inst = copy(vregs[value.index()], to, from, origin),
                (Opcode::Swap(value), &[a, b]) if vregs[value.index()].class == VECTOR => {
                    let xor = |(to, with)| {
                        instruction(isa::XORPS, vregs[value.index()].bytes.max(16), [to, to, with], origin)
                    };
                    block.insts.splice(next - 1..next, [(a, b), (b, a), (a, b)].map(xor));
                    continue;
                }
                (Opcode::Swap(_), &[a, b]) => *inst = instruction(isa::XCHG, features.word_bytes(), [a, b], origin),
                _ => {}
            }
            to_physical(inst);
        }
    }
    function
}

fn to_physical(inst: &mut Inst) {
    for operand in &mut inst.operands {
        if let Operand::Reg(allocated) = *operand {
            *operand = Operand::Physical(allocated.reg);
        }
    }
    // A slot that stands alone is a spilled value.
    if let (None, Some(at)) =
        (inst.address(), inst.operands.iter().position(|operand| matches!(operand, Operand::Slot(_))))
    {
        inst.operands.insert_many(at + 1, [Operand::Absent, Operand::Imm(1), Operand::Imm(0)]);
        inst.set_address(at);
    }
}

/// What copies, loads and stores so many bytes of a vector register. A 256-bit spill slot is aligned to only 16 bytes.
pub fn vector_moves(bytes: u16) -> [Op; 3] {
    match bytes {
        4 => [isa::MOVAPS_COPY, isa::MOVSS_LOAD, isa::MOVSS_STORE],
        8 => [isa::MOVAPS_COPY, isa::MOVSD_LOAD, isa::MOVSD_STORE],
        16 => [isa::MOVAPS_COPY, isa::MOVAPS_LOAD, isa::MOVAPS_STORE],
        _ => [isa::MOVAPS_COPY, isa::MOVUPS_LOAD, isa::MOVUPS_STORE],
    }
}

fn copy(VRegInfo { class, bytes }: VRegInfo, to: Operand, from: Operand, origin: Origin) -> Inst {
    let [copy, load, store] =
        if class == VECTOR { vector_moves(bytes) } else { [isa::MOV_COPY, isa::MOV_LOAD, isa::MOV_STORE] };
    let opcode = match (to, from) {
        (Operand::Slot(_), _) => store,
        (_, Operand::Slot(_)) => load,
        _ => copy,
    };
    instruction(opcode, bytes, [to, from], origin)
}

/// For code whose moves are still the allocator's. Those only write their first register.
pub fn touched(inst: &Inst) -> Touched {
    let mut touched = inst.touched();
    if let (Opcode::Move(_), &[Operand::Physical(to), _]) = (inst.opcode, &inst.operands[..]) {
        touched.reads.remove(to);
        touched.writes = RegSet::from_iter([to]);
    }
    touched
}

pub fn is_copy(inst: &Inst) -> bool {
    matches!((inst.opcode, &inst.operands[..]), (Opcode::Move(_), [Operand::Physical(_), Operand::Physical(_)]))
}
