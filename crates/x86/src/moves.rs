//! Turns the allocator's moves and swaps into instructions, and leaves only physical registers in the code.

use crate::emit::{Details, instruction};
use crate::registers::VECTOR;
use whyasm_codegen::mir::{Function, Inst, Opcode, Operand, Origin, VRegInfo};

pub fn expand(function: &mut Function) {
    for block in &mut function.blocks {
        let room = Vec::with_capacity(block.insts.len());
        for mut inst in std::mem::replace(&mut block.insts, room) {
            let origin = inst.origin;
            match (inst.opcode, inst.operands.as_slice()) {
                (Opcode::Move(value), &[to, from]) => inst = copy(function.vregs[value.0 as usize], to, from, origin),
                (Opcode::Swap(value), &[a, b]) if function.vregs[value.0 as usize].class == VECTOR => {
                    let bytes = function.vregs[value.0 as usize].bytes.max(16);
                    block.insts.extend(
                        [(a, b), (b, a), (a, b)].map(|(to, with)| instruction("XORPS", bytes, [to, to, with], origin)),
                    );
                    continue;
                }
                (Opcode::Swap(_), &[a, b]) => inst = instruction("XCHG", 8, [a, b], origin),
                (Opcode::Target(_), _) => {}
                _ => continue,
            }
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
            block.insts.push(inst);
        }
    }
}

/// A 256-bit spill slot is aligned to only 16 bytes.
fn copy(VRegInfo { class, bytes }: VRegInfo, to: Operand, from: Operand, origin: Origin) -> Inst {
    let [copy, load, store] = match (class, bytes) {
        (VECTOR, 4) => ["MOVAPS.copy", "MOVSS.load", "MOVSS.store"],
        (VECTOR, 8) => ["MOVAPS.copy", "MOVSD.load", "MOVSD.store"],
        (VECTOR, 16) => ["MOVAPS.copy", "MOVAPS.load", "MOVAPS.store"],
        (VECTOR, _) => ["MOVAPS.copy", "MOVUPS.load", "MOVUPS.store"],
        _ => ["MOV.copy", "MOV.load", "MOV.store"],
    };
    let name = match (to, from) {
        (Operand::Slot(_), _) => store,
        (_, Operand::Slot(_)) => load,
        _ => copy,
    };
    instruction(name, bytes, [to, from], origin)
}
