//! The addresses of variables in private memory.

use crate::hardware::registers::STACK_POINTER;
use crate::hardware::{Generation, ops};
use crate::state::frame::STACK_ALIGN;
use crate::subtarget::Builder;
use whyasm_codegen::graph::op;
use whyasm_codegen::mir::SlotKind;
use whyasm_rules::{NodeId, Ty};

pub fn stack_pointer(cx: &mut Builder) -> NodeId {
    cx.intern(ops::REGISTER, Ty::int(32), STACK_POINTER.0.into(), &[])
}

pub fn slot_address(cx: &mut Builder, id: NodeId) -> NodeId {
    let (index, word) = (cx.graph[id].payload as usize, Ty::int(32));
    let offset = cx.state.frame.offsets.get(index).copied().filter(|_| cx.graph[id].op == op::FRAME);
    let Some(offset) = offset else { return cx.misuse(word, "the address of what is no slot".into()) };
    let outgoing =
        cx.state.frame.outgoing.clone().filter(|_| matches!(cx.graph.slots[index].kind, SlotKind::Outgoing(_)));
    let offset = offset + outgoing.map_or(0, |outgoing| outgoing.start);
    if cx.target.abi.entry.is_launched() {
        return cx.int(word, offset as i64);
    }
    let (none, slot) = (cx.none(), cx.graph.slots[index]);
    let (generation, lanes) = (cx.target.chip.generation, cx.target.chip.lanes);
    let purpose = || {
        match generation < Generation::Gfx11 {
        true => format!(
            "The addresses of stack variables are counted from that of the frame. The stack pointer s32 counts the bytes of all {lanes} lanes, so a shift by {} divides by {lanes}, which gives the address of one lane's frame.",
            lanes.ilog2()
        ),
        false => {
            "The addresses of stack variables are counted from that of the frame, which this takes from the stack pointer s32."
                .to_owned()
        }
    }
    };
    let base = cx.for_purpose(purpose, |cx| cx.intern(op::STACK_TOP, word, 0, &[none]));
    if slot.align <= STACK_ALIGN || slot.kind != SlotKind::Local {
        let purpose = || {
            format!(
                "The code needs the address of {id}, which lies {offset} bytes into the stack frame, so that is added to the frame's address."
            )
        };
        return cx.for_purpose(purpose, |cx| cx.offset(base, offset));
    }
    let raised = cx.offset(base, offset + slot.align - 1);
    cx.binary_with(op::AND, raised, (slot.align as i64).wrapping_neg())
}
