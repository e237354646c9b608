//! Which atomic accesses are one instruction.

use super::Subtarget;
use crate::hardware::access::changes;
use crate::hardware::table::Form;
use crate::hardware::{Generation, space};
use whyasm_codegen::graph::{Atomic, Scope};
use whyasm_codegen::target::AtomicWay;
use whyasm_ir::AtomicAction as Action;
use whyasm_rules::Ty;

/// Global memory may lie across a bus that carries no other changes. A difference goes as a sum.
const ACROSS_A_BUS: [Action; 4] = [Action::Swap, Action::CompareSwap, Action::Add, Action::Sub];

pub fn way(gpu: &Subtarget, atomic: Atomic, ty: Ty) -> AtomicWay {
    let Atomic { action, access, .. } = atomic;
    let has = |form, action| !ty.is_vector() && changes(form, action).any(|row| row.changed_bits() == ty.bits);
    let is_listed = match access.space {
        // A difference of floats goes as a sum.
        space::LOCAL => has(Form::Ds, if action == Action::FSub { Action::FAdd } else { action }),
        _ => (atomic.is_coarse || ACROSS_A_BUS.contains(&action)) && has(Form::Global, action),
    };
    match action {
        Action::Fence if atomic.scope <= Scope::Wave => AtomicWay::Plain,
        _ if gpu.chip.generation < Generation::Gfx9 => AtomicWay::None,
        Action::Fence => AtomicWay::Instruction,
        _ if access.space == space::PRIVATE => AtomicWay::Unshared,
        Action::Load | Action::Store if ty.bits <= 32 || space::is_constant(access.space) => AtomicWay::Plain,
        Action::Load | Action::Store if ty.bits == 64 => AtomicWay::Instruction,
        _ if is_listed => AtomicWay::Instruction,
        _ => AtomicWay::None,
    }
}
