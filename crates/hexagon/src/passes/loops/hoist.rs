//! Takes out of a loop what is the same in every round. Mostly those are constants, which each block makes for itself.

use super::{Loop, find, title};
use crate::abi::{PAIR, PREDICATE};
use crate::code::ops::{Pseudo, is_copy, row_of_inst};
use crate::passes::notes;
use crate::subtarget::Context;
use crate::table::{ALONE, LOAD, STORE};
use rustc_hash::{FxHashMap, FxHashSet};
use whyasm_codegen::loops::Loops;
use whyasm_codegen::mir::{Function, Inst, VReg};
use whyasm_rules::pass_rules;

pass_rules! {
    HOIST = optional Schedule "hexagon.loop.hoist" "What is the same in every round of a loop is worked out once, before it."
        llvm "MachineLICMImpl::HoistOutOfLoop in CodeGen/MachineLICM.cpp";
}

/// So many registers may be given to such values for the whole of a loop.
const MAX_REGISTERS: u32 = 8;

pub fn run(cx: &mut Context, function: &mut Function) {
    if function.blocks.len() > 1 {
        find(&Loops::of_function(function), |place| place).iter().for_each(|found| hoist(cx, function, found));
    }
}

fn is_pure(inst: &Inst) -> bool {
    row_of_inst(inst).is_some_and(|row| !row.has(LOAD | STORE | ALONE)) || is_copy(inst)
}

fn hoist(cx: &mut Context, function: &mut Function, found: &Loop) {
    let blocks = || found.body.iter().map(|&block| &function.blocks[block as usize]);
    let insts = || blocks().flat_map(|block| &block.insts);
    if insts().any(|inst| Pseudo::of_inst(inst) == Some(Pseudo::Call)) {
        return;
    }
    let defined = insts().flat_map(Inst::reg_defs).map(|def| def.vreg);
    let mut changing: FxHashSet<VReg> = blocks().flat_map(|block| &block.params).copied().chain(defined).collect();
    // A value that is only passed on or overwritten would be copied in every round, which is no cheaper.
    let mut read = FxHashSet::default();
    for inst in insts() {
        let kept = (0..inst.operands.len()).filter(|&at| inst.def_tied_to(at).is_none());
        let kept =
            kept.filter_map(|at| inst.reg_operand(at).filter(|operand| inst.reg_uses().any(|it| it == *operand)));
        read.extend(kept.map(|operand| operand.vreg));
    }

    let (mut hoisted, mut twins, mut registers) = (Vec::<Inst>::new(), FxHashMap::default(), 0);
    let source = function.blocks[found.header as usize].source;
    for &block in &found.own {
        for mut inst in std::mem::take(&mut function.blocks[block as usize].insts) {
            let result = inst.reg_defs().next().map(|def| def.vreg).filter(|result| read.contains(result));
            let is_fixed = is_pure(&inst) && !inst.reg_uses().any(|operand| changing.contains(&operand.vreg));
            let class = |value: VReg| function.vregs[value.index()].class;
            let is_plain = |&result: &VReg| class(result) != PREDICATE.class && inst.reg_defs().count() == 1;
            if let Some(result) = result.filter(|result| is_fixed && is_plain(result)) {
                let is_twin = |other: &&Inst| {
                    inst.repeatable && other.opcode == inst.opcode && other.operands[1..] == inst.operands[1..]
                };
                let twin = hoisted.iter().find(is_twin).and_then(|twin| twin.reg_defs().next()).map(|def| def.vreg);
                let needed = registers + if twin.is_some() { 0 } else { 1 + u32::from(class(result) == PAIR.class) };
                let attempt = (cx.attempt_for(&HOIST, inst.origin))
                    .guard(
                        format_args!("such values take at most {MAX_REGISTERS} registers"),
                        needed <= MAX_REGISTERS,
                        || {
                            format!(
                                "with {} they would take {needed}",
                                cx.view().name_of(function.holders[result.index()])
                            )
                        },
                    )
                    .remarking(|| {
                        format!("No round changes it, so it is made once, before {}.", title(cx.view(), source))
                    });
                if notes::decide(cx, &mut inst, attempt) {
                    changing.remove(&result);
                    registers = needed;
                    match twin {
                        Some(twin) => _ = twins.insert(result, twin),
                        None => hoisted.push(inst),
                    }
                    continue;
                }
            }
            function.blocks[block as usize].insts.push(inst);
        }
    }
    // Only its own block reads a constant, and the edges out of that.
    let name = |value: VReg| *twins.get(&value).unwrap_or(&value);
    let onward = |&block: &u32| function.blocks[block as usize].successors.iter().map(|edge| edge.block);
    for block in found.body.iter().filter(|_| !twins.is_empty()).flat_map(onward).collect::<FxHashSet<_>>() {
        function.blocks[block as usize].rename(name);
    }
    hoisted.iter_mut().for_each(|inst| inst.rename(name));
    function.blocks[found.entrance as usize].insts.append(&mut hoisted);
}
