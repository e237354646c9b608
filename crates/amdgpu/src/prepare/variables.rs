//! Where a function's variables lie in private memory.

use crate::state::frame::STACK_ALIGN;
use crate::subtarget::Builder;
use crate::subtarget::budget::max_bytes;
use whyasm_codegen::graph::op;
use whyasm_codegen::mir::SlotKind;
use whyasm_codegen::view::View;
use whyasm_ir::Diagnostic;
use whyasm_ir::DiagnosticKind;
use whyasm_rules::NodeId;
use whyasm_rules::pass_rules;

pass_rules! {
    PLACE = required Legalise "amdgpu.frame.variable" "A variable that lives in memory gets a fixed offset in the private memory of each lane.";
}

/// A call's arguments on the stack lie above the spills, whose size is not known when those arguments are placed.
const SPILL_ROOM: u64 = 1024;
const MAX_LOCAL_BYTES: u64 = 1 << 16;

/// Gives each variable that is still used its offset.
pub fn lay_out(cx: &mut Builder) {
    require_room(cx);
    let frame = &mut cx.state.frame;
    frame.local_bytes = frame.local_bytes.next_multiple_of(frame.dynamic_align.max(1));
    if !cx.graph.slots.is_empty() {
        place_slots(cx);
    }
    if cx.state.frame.bytes > max_bytes(cx.target) {
        cx.fail(DiagnosticKind::Limit, format!("a lane has at most {} bytes of private memory", max_bytes(cx.target)));
    }
}

fn place_slots(cx: &mut Builder) {
    cx.count_uses();
    let (uses, frame) = (&cx.uses, &mut cx.state.frame);
    frame.offsets = vec![0; cx.graph.slots.len()];
    let mut outgoing_bytes = 0;
    for id in (0..uses.len() as u32).map(NodeId).filter(|&id| uses[id.index()] > 0 && cx.graph[id].op == op::FRAME) {
        let slot = cx.graph.slots[cx.graph[id].payload as usize];
        let bytes = slot.bytes.min(1 << 32);
        frame.offsets[cx.graph[id].payload as usize] = match slot.kind {
            SlotKind::Incoming(offset) => offset.into(),
            SlotKind::Outgoing(offset) => {
                outgoing_bytes = outgoing_bytes.max(u64::from(offset) + bytes);
                offset.into()
            }
            _ if slot.align > STACK_ALIGN && !cx.target.abi.entry.is_launched() => {
                frame.take(bytes + slot.align - STACK_ALIGN, STACK_ALIGN)
            }
            _ => frame.take(bytes, slot.align),
        };
        if slot.kind == SlotKind::Local {
            let view = View { graph: &cx.graph, journal: &cx.journal, target: cx.target };
            let offset = frame.offsets[cx.graph[id].payload as usize];
            let reason = || {
                format!("{} gets room for {bytes} bytes from offset {offset} of each lane's frame", view.name_of(id))
            };
            cx.journal.decide(cx.journal.attempt(&PLACE, Some(id), cx.graph.origin(id)).saying(reason));
        }
    }
    let start = (frame.bytes + SPILL_ROOM).next_multiple_of(STACK_ALIGN);
    frame.outgoing = (outgoing_bytes > 0).then_some(start..start + outgoing_bytes);
}

fn require_room(cx: &mut Builder) {
    if cx.state.frame.local_bytes > MAX_LOCAL_BYTES {
        cx.fail(DiagnosticKind::Limit, format!("local memory has {MAX_LOCAL_BYTES} bytes"));
    } else if cx.target.reserved_local_bytes > 0 && cx.state.frame.shared_local_bytes > 0 {
        let fault = Diagnostic::unsupported("`amdgpu-lds-size` on a kernel whose callees name local variables");
        cx.fail(fault.kind, fault.message);
    }
}
