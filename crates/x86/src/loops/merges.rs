//! Cuts the chain that runs through a loop where an instruction waits for a register that it only overwrites.

use crate::emit::instruction;
use crate::models::Model;
use crate::registers::name;
use crate::subtarget::Context;
use crate::table::{MERGES, isa, row_of};
use whyasm_codegen::loops::Loops;
use whyasm_codegen::mir::{Function, Inst, Operand, Reg};
use whyasm_rules::{Op, pass_rules};

pass_rules! {
    CUT = optional Finish "x86.loop.false-dependence" "In a loop, a register is cleared before an instruction that would wait for its old value without needing it."
        llvm "BreakFalseDeps::processDefs in CodeGen/BreakFalseDeps.cpp";
}

/// The register that an instruction waits for in vain, and what clears it.
fn awaited(inst: &Inst, model: Model) -> Option<(Reg, Op)> {
    let (row, &[result @ Operand::Physical(reg), ref others @ ..]) = (row_of(inst)?, &inst.operands[..]) else {
        return None;
    };
    let clears = match row.op {
        isa::POPCNT if model == Model::Skylake => isa::XOR_ZERO,
        _ if row.has(MERGES) => isa::XORPS_ZERO,
        _ => return None,
    };
    (!others.contains(&result)).then_some((reg, clears))
}

pub fn run(cx: &mut Context, function: &mut Function) {
    let (model, mut loops) = (cx.target.model, None);
    for number in 1..function.blocks.len() {
        if function.blocks[number].insts.iter().all(|inst| awaited(inst, model).is_none())
            || loops.get_or_insert_with(|| Loops::of_function(function)).depth[number] == 0
        {
            continue;
        }
        for inst in std::mem::take(&mut function.blocks[number].insts) {
            if let Some((reg, clears)) = awaited(&inst, model) {
                let bytes = if clears == isa::XOR_ZERO { 4 } else { 16 };
                let purpose = || {
                    let (next, reg) = (row_of(&inst).map_or("", |row| row.mnemonic), name(reg, bytes));
                    let cause = match clears {
                        isa::XOR_ZERO => format!("On {}, `{next}` waits for the old value of {reg}", model.title()),
                        _ => format!("`{next}` keeps the upper lanes of {reg}, so it waits for their old value"),
                    };
                    format!("{cause}, which may come from the loop's last round. Clearing {reg} first ends that wait.")
                };
                let attempt = cx.attempt_for(&CUT, inst.origin).for_purpose(purpose);
                let fired = cx.decide(attempt.captioned(|| "cut a false dependence".to_owned()));
                let clearing = fired.map(|fired| instruction(clears, bytes, [Operand::Physical(reg)], fired.origin()));
                function.blocks[number].insts.extend(clearing);
            }
            function.blocks[number].insts.push(inst);
        }
    }
}
