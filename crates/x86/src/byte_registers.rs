//! In 32 bits, only four registers can be named as bytes.

use crate::emit::{Details, instruction, placed_operands};
use crate::features::Mode;
use crate::registers::{RAX, RBX, RCX, RDX, is_vector, name};
use crate::subtarget::Context;
use crate::table::{isa, row_of};
use whyasm_codegen::mir::Operand::Physical;
use whyasm_codegen::mir::{Function, Inst, Reg};
use whyasm_rules::pass_rules;

pass_rules! {
    BORROW = required Finish "x86.byte-register" "In 32 bits only eax, ecx, edx and ebx have a low byte, so a byte in another register changes places with one of them for a moment.";
}

const WITH_BYTES: [Reg; 4] = [RAX, RCX, RDX, RBX];

fn unnamed_byte(inst: &Inst) -> Option<Reg> {
    let lacks_byte = |operand: &_| matches!(operand, Physical(reg) if !is_vector(*reg) && !WITH_BYTES.contains(reg));
    let mut bytes = placed_operands(inst, row_of(inst).filter(|_| inst.operands.iter().any(lacks_byte))?)
        .filter(|&(spec, at)| inst.address() != Some(at) && spec.register_bytes(inst.sizes()) == 1);
    bytes.find_map(|(_, at)| match inst.operands[at] {
        Physical(reg) if !is_vector(reg) && !WITH_BYTES.contains(&reg) => Some(reg),
        _ => None,
    })
}

pub fn borrow_registers(cx: &mut Context, function: &mut Function) {
    if !cx.target.features.is(Mode::Bits32) {
        return;
    }
    for block in function.blocks.iter_mut().filter(|block| block.insts.iter().any(|inst| unnamed_byte(inst).is_some()))
    {
        for mut inst in std::mem::take(&mut block.insts) {
            let mut returns = Vec::new();
            while let Some(reg) = unnamed_byte(&inst)
                && let Some(spare) = WITH_BYTES.into_iter().find(|&spare| !inst.operands.contains(&Physical(spare)))
            {
                let (from, to) = (name(reg, 4), name(spare, 4));
                let mut exchange = |purpose: &dyn Fn() -> String| {
                    let fired = cx.decide(
                        cx.attempt_for(&BORROW, inst.origin)
                            .for_purpose(purpose)
                            .captioned(|| "borrow a byte register".to_owned()),
                    );
                    instruction(
                        isa::XCHG,
                        4,
                        [Physical(spare), Physical(reg)],
                        fired.map_or(inst.origin, |fired| fired.origin()),
                    )
                };
                block.insts.push(exchange(&|| {
                    format!("The code below works on a byte in {from}, which has no byte form in 32-bit mode, so {from} changes places with {to}, which has.")
                }));
                returns.push(exchange(&|| {
                    format!("The code above borrowed {to} for a byte that belongs in {from}, so the two change back.")
                }));
                inst.operands
                    .iter_mut()
                    .filter(|operand| **operand == Physical(reg))
                    .for_each(|operand| *operand = Physical(spare));
            }
            block.insts.push(inst);
            block.insts.extend(returns);
        }
    }
}
