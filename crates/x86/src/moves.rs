//! Turns the allocator's moves and swaps into instructions, and leaves only physical registers in the code.

use crate::emit::{Details, instruction};
use crate::features::Features;
use crate::registers::VECTOR;
use whyasm_codegen::mir::{Function, Inst, Opcode, Operand, Origin, VRegInfo};

pub fn expand(features: Features, function: &mut Function) {
    let vregs = &function.vregs;
    for block in &mut function.blocks {
        block.insts.retain(|inst| !matches!(inst.opcode, Opcode::Arguments | Opcode::Undefined));
        let mut next = 0;
        while let Some(inst) = block.insts.get_mut(next) {
            let origin = inst.origin;
            next += 1;
            match (inst.opcode, inst.operands.as_slice()) {
                (Opcode::Move(value), &[to, from]) => *inst = copy(vregs[value.index()], to, from, origin),
                (Opcode::Swap(value), &[a, b]) if vregs[value.index()].class == VECTOR => {
                    let xor =
                        |(to, with)| instruction("XORPS", vregs[value.index()].bytes.max(16), [to, to, with], origin);
                    block.insts.splice(next - 1..next, [(a, b), (b, a), (a, b)].map(xor));
                    continue;
                }
                (Opcode::Swap(_), &[a, b]) => *inst = instruction("XCHG", features.word_bytes(), [a, b], origin),
                _ => {}
            }
            to_physical(inst);
        }
    }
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
pub fn vector_moves(bytes: u16) -> [&'static str; 3] {
    match bytes {
        4 => ["MOVAPS.copy", "MOVSS.load", "MOVSS.store"],
        8 => ["MOVAPS.copy", "MOVSD.load", "MOVSD.store"],
        16 => ["MOVAPS.copy", "MOVAPS.load", "MOVAPS.store"],
        _ => ["MOVAPS.copy", "MOVUPS.load", "MOVUPS.store"],
    }
}

fn copy(VRegInfo { class, bytes }: VRegInfo, to: Operand, from: Operand, origin: Origin) -> Inst {
    let [copy, load, store] = if class == VECTOR { vector_moves(bytes) } else { ["MOV.copy", "MOV.load", "MOV.store"] };
    let name = match (to, from) {
        (Operand::Slot(_), _) => store,
        (_, Operand::Slot(_)) => load,
        _ => copy,
    };
    instruction(name, bytes, [to, from], origin)
}
