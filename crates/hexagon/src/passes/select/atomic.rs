//! Atomic accesses. A change is a locked load and a store that fails if anything has come between.

use crate::subtarget::Builder;
use crate::table::isa;
use whyasm_codegen::graph::{Atomic, Scope};
use whyasm_codegen::target::AtomicWay;
use whyasm_ir::AtomicAction as Action;
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    LOCKED = required Select "hexagon.atomic.locked" "A locked load reserves its address, and a locked store succeeds only while that reservation holds.";
    FENCE = required Select "hexagon.atomic.fence" "A barrier lets no later access start until the earlier ones are over.";
}

pub fn way(atomic: Atomic, ty: Ty) -> AtomicWay {
    match (atomic.action, ty.size()) {
        (Action::Fence, _) if atomic.scope == Scope::Thread => AtomicWay::Plain,
        (Action::Fence, _) => AtomicWay::Instruction,
        (Action::Load | Action::Store, ..=64) => AtomicWay::Plain,
        (_, 32 | 64) => AtomicWay::Linked,
        _ => AtomicWay::None,
    }
}

pub fn select(cx: &mut Builder, id: NodeId) -> Option<NodeId> {
    let node = cx.graph[id].clone();
    let (rule, opcode) = match Atomic::unpack(node.payload) {
        Atomic { action: Action::Fence, .. } => (&FENCE, isa::BARRIER),
        Atomic { action: Action::Load, bytes: 4, .. } => (&LOCKED, isa::LOAD_W_LOCKED),
        Atomic { action: Action::Load, .. } => (&LOCKED, isa::LOAD_D_LOCKED),
        Atomic { bytes: 4, .. } => (&LOCKED, isa::STORE_W_LOCKED),
        _ => (&LOCKED, isa::STORE_D_LOCKED),
    };
    let remark = || match opcode {
        isa::BARRIER => String::new(),
        isa::LOAD_W_LOCKED | isa::LOAD_D_LOCKED => {
            "This load reserves the address, to notice any other write to it.".to_owned()
        }
        _ => {
            "This store happens only if the reservation still holds, and its predicate says whether it did.".to_owned()
        }
    };
    cx.fire(cx.attempt(rule, id).remarking(remark), |cx| cx.intern(opcode, Ty::MEMORY, 0, &node.operands))
}
