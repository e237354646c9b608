//! Finds the constants that are put in a register which holds them already, to say so.

use super::AGAIN;
use crate::context::Context;
use crate::graph::op;
use crate::mir::{Function, Opcode, Operand, Reg, RegisterFile};
use crate::target::Machinery;
use smallvec::SmallVec;
use whyasm_rules::Ty;

/// A register, how many units it has, and the constant in it.
type Held = SmallVec<[(Reg, u16, (Ty, i64)); 4]>;

pub(super) fn explain<T: Machinery>(cx: &mut Context<T>, function: &Function, file: &RegisterFile) {
    let mut entries = vec![0; function.blocks.len()];
    function.blocks.iter().flat_map(|block| &block.successors).for_each(|edge| entries[edge.block as usize] += 1);
    let mut known = vec![Held::new(); function.blocks.len()];
    for (number, block) in function.blocks.iter().enumerate() {
        let mut held = std::mem::take(&mut known[number]);
        for inst in &block.insts {
            let width = |vreg: crate::mir::VReg| file.classes[usize::from(function.vregs[vreg.index()].class)].width;
            let made = inst.repeatable_def().and_then(|def| {
                let first = &cx.graph[cx.journal.lineage.first_form(cx.view().node_of(inst.origin)?)];
                (first.op == op::CONST).then_some((def.reg, width(def.vreg), (first.ty, first.payload)))
            });
            if let Some((reg, width, (ty, _))) = made.filter(|made| held.contains(made)) {
                let name = cx.target.register_name_for(reg, width, ty.bytes() as u16);
                let remark = || {
                    format!("It changes nothing, as {name} holds that already, but whyasm does not make use of this.")
                };
                cx.decide(cx.attempt_on(&AGAIN, inst.origin).remarking(remark));
            }
            let clobbers = function.clobbered_by(inst);
            held.retain(|&mut (reg, units, _)| {
                let is_moved_to = |operand: &Operand| match (inst.opcode, operand) {
                    (Opcode::Move(vreg) | Opcode::Swap(vreg), &Operand::Physical(own)) => {
                        own.overlaps(width(vreg), reg, units)
                    }
                    _ => false,
                };
                let targets = if matches!(inst.opcode, Opcode::Swap(_)) { 2 } else { 1 };
                !clobbers.overlaps(reg, units)
                    && !inst.operands.iter().take(targets).any(is_moved_to)
                    && inst.reg_defs().all(|def| !def.reg.overlaps(width(def.vreg), reg, units))
            });
            held.extend(made);
        }
        let only_ways = block.successors.iter().map(|edge| edge.block as usize).filter(|&next| entries[next] == 1);
        only_ways.for_each(|next| known[next].clone_from(&held));
    }
}
