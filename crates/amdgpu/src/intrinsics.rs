//! The `llvm.amdgcn` intrinsics.

use crate::divergence::{self, Level};
use crate::inputs::{self, Input};
use crate::ops::{self, DLC, Details, GLC, SLC, VOLATILE};
use crate::table::Form;
use crate::{Generation, Subtarget, memory};
use whyasm_codegen::graph::op;
use whyasm_codegen::rewrite::Lowering;
use whyasm_codegen::target::Intrinsic;
use whyasm_ir::{Diagnostic, DiagnosticKind};
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    INTRINSIC = required Build "amdgpu.intrinsic" "An intrinsic of the GPU reads a register that the hardware has filled, or is one of its instructions.";
}

#[derive(Clone, Copy)]
enum Meaning {
    WorkItem(u16),
    Input(Input),
    FirstLane,
    Barrier,
    BufferLoad,
    BufferStore,
}

const INTRINSICS: [(&str, Meaning); 14] = [
    ("workitem.id.x", Meaning::WorkItem(0)),
    ("workitem.id.y", Meaning::WorkItem(1)),
    ("workitem.id.z", Meaning::WorkItem(2)),
    ("workgroup.id.x", Meaning::Input(Input::GroupX)),
    ("workgroup.id.y", Meaning::Input(Input::GroupY)),
    ("workgroup.id.z", Meaning::Input(Input::GroupZ)),
    ("dispatch.ptr", Meaning::Input(Input::Dispatch)),
    ("dispatch.id", Meaning::Input(Input::DispatchId)),
    ("queue.ptr", Meaning::Input(Input::Queue)),
    ("kernarg.segment.ptr", Meaning::Input(Input::Kernarg)),
    ("readfirstlane", Meaning::FirstLane),
    ("s.barrier", Meaning::Barrier),
    ("raw.buffer.load", Meaning::BufferLoad),
    ("raw.buffer.store", Meaning::BufferStore),
];

const WORD: Ty = Ty::int(32);
const MAX_BUFFER_OFFSET: i64 = 4095;
/// The bits of a buffer intrinsic's last argument.
const POLICIES: [(i64, u16); 4] = [(1, GLC), (2, SLC), (4, DLC), (1 << 31, VOLATILE)];

pub fn build(gpu: &Subtarget, cx: &mut Lowering, call: Intrinsic) -> Option<Result<Vec<NodeId>, Diagnostic>> {
    let name = call.name.strip_prefix("amdgcn.")?;
    let &(_, meaning) = INTRINSICS.iter().find(|known| known.0 == name)?;
    let outer = cx.source;
    cx.source.decision = cx.decide(cx.attempt(&INTRINSIC, None))?.decision;
    let mistyped =
        || Diagnostic::new(DiagnosticKind::Invalid, format!("`llvm.{}` does not take these types", call.name));
    let value = match (meaning, call.results, call.arguments) {
        (Meaning::WorkItem(dimension), _, []) => inputs::work_item(gpu, cx, dimension).map(Some),
        (Meaning::Input(input), _, []) => inputs::read(gpu, cx, input).map(Some),
        (Meaning::FirstLane, _, &[value]) => {
            let first_lane = ops::named("v_readfirstlane_b32");
            let read: Vec<_> = words(cx, value).iter().map(|&word| cx.intern(first_lane, WORD, 0, &[word])).collect();
            Ok(Some(from_words(cx, cx.graph[value].ty, &read)))
        }
        (Meaning::Barrier, _, []) => {
            *call.memory = cx.intern(ops::named("s_barrier"), Ty::MEMORY, 0, &[*call.memory]);
            Ok(None)
        }
        (Meaning::BufferLoad, &[ty], address) => {
            buffer(gpu, cx, call.memory, ty, None, address).unwrap_or_else(|| Err(mistyped()))
        }
        (Meaning::BufferStore, _, &[data, ref address @ ..]) => {
            buffer(gpu, cx, call.memory, cx.graph[data].ty, Some(data), address).unwrap_or_else(|| Err(mistyped()))
        }
        _ => Err(mistyped()),
    };
    cx.source = outer;
    Some(value.map(Vec::from_iter))
}

/// Any value as the 32-bit words that hold its bits.
fn words(cx: &mut Lowering, value: NodeId) -> Vec<NodeId> {
    let size = cx.graph[value].ty.size();
    let whole = if size.is_multiple_of(32) {
        value
    } else {
        let bits = cx.cast(op::BITCAST, Ty::int(size), value);
        cx.resize(op::ANYEXT, size.next_multiple_of(32), bits)
    };
    let count = size.div_ceil(32);
    let vector = cx.cast(op::BITCAST, if count == 1 { WORD } else { WORD.with_lanes(count) }, whole);
    (0..count).map(|index| cx.extract(vector, index)).collect()
}

fn from_words(cx: &mut Lowering, ty: Ty, words: &[NodeId]) -> NodeId {
    let count = words.len() as u32;
    let mut whole = cx.assemble(if count == 1 { WORD } else { WORD.with_lanes(count) }, words);
    if !ty.size().is_multiple_of(32) {
        let bits = cx.cast(op::BITCAST, Ty::int(32 * count), whole);
        whole = cx.cast(op::TRUNC, Ty::int(ty.size()), bits);
    }
    cx.cast(op::BITCAST, ty, whole)
}

/// Absent if the arguments are not those of a buffer access.
fn buffer(
    gpu: &Subtarget,
    cx: &mut Lowering,
    memory: &mut NodeId,
    ty: Ty,
    data: Option<NodeId>,
    address: &[NodeId],
) -> Option<Result<Option<NodeId>, Diagnostic>> {
    let &[resource, offset, scalar_offset, policy] = address else { return None };
    let policy = cx.graph.constant(policy)?;
    if [resource, offset, scalar_offset].map(|operand| cx.graph[operand].ty) != [WORD.with_lanes(4), WORD, WORD] {
        return None;
    }
    let Some(op) = memory::instruction(Form::Buffer, data.is_some(), ty.size(), 0) else {
        return Some(Err(Diagnostic::unsupported(format_args!("a buffer access of type {ty}"))));
    };
    let mut flags = POLICIES.iter().filter(|(bit, _)| policy & bit != 0).fold(0, |flags, (_, flag)| flags | flag);
    flags |= if flags & VOLATILE == 0 { 0 } else { memory::volatile_flags(gpu, Form::Buffer, data.is_some()) };
    flags &= if gpu.chip.generation < Generation::Gfx10 { !DLC } else { !0 };
    // The range check is on the sum without wrapping, so a part that may be negative stays whole.
    let (base, constant) = Some(memory::split(&cx.graph, offset))
        .filter(|&(base, constant)| {
            (0..=MAX_BUFFER_OFFSET).contains(&constant)
                && base.is_none_or(|base| cx.graph.known(base).leading_zeros(32) > 0)
        })
        .unwrap_or((Some(offset), 0));

    let mut operands = vec![*memory];
    let tuple = |cx: &mut Lowering, value| {
        let words = words(cx, value);
        cx.intern(ops::TUPLE, Ty::NOTHING, 0, &words)
    };
    operands.extend(data.map(|data| tuple(cx, data)));
    operands.extend([base.unwrap_or_else(|| cx.none()), tuple(cx, resource), scalar_offset]);
    let payload = Details { offset: constant as i32, flags, ..Details::default() }.pack();
    if data.is_some() {
        *memory = cx.intern(op, Ty::MEMORY, payload, &operands);
        return Some(Ok(None));
    }
    let load = cx.intern(op, Ty::NOTHING, payload, &operands);
    let words: Vec<_> =
        (0..ty.size().div_ceil(32)).map(|index| cx.intern(op::RESULT, WORD, index.into(), &[load])).collect();
    if flags & VOLATILE != 0 {
        *memory = cx.make(op::KEEP, Ty::MEMORY, 0, &[*memory, words[0]]);
    }
    Some(Ok(Some(from_words(cx, ty, &words))))
}

/// A buffer's descriptor and scalar offset are read once for the whole wave.
pub fn check_buffers(gpu: &Subtarget, cx: &mut Lowering) {
    let uses = cx.graph.prune();
    for id in (0..uses.len() as u32).map(NodeId).filter(|id| uses[id.index()] > 0) {
        let node = &cx.graph[id];
        let is_divergent = |&operand: &NodeId| divergence::level_in(gpu, cx, operand, node.block) == Level::Divergent;
        if ops::row(node.op).is_some_and(|row| row.form == Form::Buffer)
            && node.operands.iter().rev().take(2).any(is_divergent)
        {
            let fault = Diagnostic::unsupported("a buffer whose descriptor or scalar offset differs between lanes");
            cx.focus(id);
            return cx.fail(fault.kind, fault.message);
        }
    }
}
