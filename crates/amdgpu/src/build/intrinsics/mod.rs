//! The `llvm.amdgcn` intrinsics.

mod buffer;
pub mod direct;
mod lanes;
mod reasons;

use super::{given, pointers};
use crate::hardware::meanings::{COMPARISONS, FIRST_COMPARISON};
use crate::hardware::table::isa;
use crate::hardware::{System, meanings, ops, space};
use crate::subtarget::Builder;
use crate::subtarget::inputs::Input;
use whyasm_codegen::graph::{Predicate, op};
use whyasm_codegen::target::Intrinsic;
use whyasm_ir::{Diagnostic, DiagnosticKind};
use whyasm_rules::{NodeId, Op, Ty, pass_rules};

pass_rules! {
    INTRINSIC = required Build "amdgpu.intrinsic" "An intrinsic of the GPU reads a register that the hardware has filled, or is one of its instructions.";
}

#[derive(Clone, Copy)]
enum Meaning {
    WorkItem(u16),
    Input(Input),
    Arguments,
    ImplicitArguments,
    WaveSize,
    IsIn(u32),
    ReadLane,
    WriteLane,
    Ballot,
    /// A ballot on a comparison of integers.
    Compare,
    /// An instruction of the local memory unit that moves values between lanes.
    Exchange(Op),
    /// An instruction that has no result.
    Effect(Op),
    /// It only keeps the compiler from moving accesses past it.
    Ordering,
    DebugTrap,
    BufferLoad,
    ConstantBufferLoad,
    BufferStore,
    DivisionScale,
    Direct,
}

const INTRINSICS: &[(&str, Meaning)] = &[
    ("workitem.id.x", Meaning::WorkItem(0)),
    ("workitem.id.y", Meaning::WorkItem(1)),
    ("workitem.id.z", Meaning::WorkItem(2)),
    ("workgroup.id.x", Meaning::Input(Input::GroupX)),
    ("workgroup.id.y", Meaning::Input(Input::GroupY)),
    ("workgroup.id.z", Meaning::Input(Input::GroupZ)),
    ("dispatch.ptr", Meaning::Input(Input::Dispatch)),
    ("dispatch.id", Meaning::Input(Input::DispatchId)),
    ("queue.ptr", Meaning::Input(Input::Queue)),
    ("kernarg.segment.ptr", Meaning::Arguments),
    ("implicitarg.ptr", Meaning::ImplicitArguments),
    ("wavefrontsize", Meaning::WaveSize),
    ("is.shared", Meaning::IsIn(space::LOCAL)),
    ("is.private", Meaning::IsIn(space::PRIVATE)),
    ("readfirstlane", Meaning::ReadLane),
    ("readlane", Meaning::ReadLane),
    ("writelane", Meaning::WriteLane),
    ("ballot", Meaning::Ballot),
    ("icmp", Meaning::Compare),
    ("ds.bpermute", Meaning::Exchange(isa::DS_BPERMUTE_B32)),
    ("ds.permute", Meaning::Exchange(isa::DS_PERMUTE_B32)),
    ("s.barrier", Meaning::Effect(isa::S_BARRIER)),
    ("s.sleep", Meaning::Effect(isa::S_SLEEP)),
    ("s.setprio", Meaning::Effect(isa::S_SETPRIO)),
    ("wave.barrier", Meaning::Ordering),
    ("sched.barrier", Meaning::Ordering),
    ("sched.group.barrier", Meaning::Ordering),
    ("raw.buffer.load", Meaning::BufferLoad),
    ("s.buffer.load", Meaning::ConstantBufferLoad),
    ("raw.buffer.store", Meaning::BufferStore),
    ("div.scale", Meaning::DivisionScale),
];

/// The instructions that the list names, each with its intrinsic.
pub fn instructions() -> impl Iterator<Item = (&'static str, Op)> {
    INTRINSICS.iter().filter_map(|&(name, meaning)| match meaning {
        Meaning::Exchange(op) | Meaning::Effect(op) => Some((name, op)),
        _ => None,
    })
}

const DEBUG_TRAP: i64 = 3;
const WORD: Ty = Ty::int(32);

pub fn build(cx: &mut Builder, call: Intrinsic) -> Option<Result<Vec<NodeId>, Diagnostic>> {
    let name = call.name.strip_prefix("amdgcn.").unwrap_or(call.name);
    let listed = INTRINSICS.iter().find(|known| known.0 == name).map(|known| known.1);
    let meaning = match call.name {
        // Only amdhsa has a handler.
        "debugtrap" if cx.target.chip.system == System::Hsa => Meaning::DebugTrap,
        whole if whole == name => return None,
        _ => listed.or(meanings::is_known(name).then_some(Meaning::Direct))?,
    };
    let attempt = reasons::told(cx.attempt(&INTRINSIC, None), meaning, name);
    let (goal, fired, wanted) = (attempt.origin, cx.decide(attempt)?, call.results);
    let is_typed = |cx: &Builder, values: &[NodeId]| values.iter().map(|&value| &cx.graph[value].ty).eq(wanted);
    let values = cx.as_work_of(Some(fired), |cx| values(cx, (name, meaning, goal), call));
    let mistyped =
        || Diagnostic::new(DiagnosticKind::Invalid, format!("`llvm.amdgcn.{name}` does not take these types"));
    Some(values.filter(|values| values.iter().all(|values| is_typed(cx, values))).unwrap_or_else(|| Err(mistyped())))
}

/// Absent if the arguments are not the intrinsic's.
fn values(
    cx: &mut Builder,
    (name, meaning, goal): (&str, Meaning, Option<u32>),
    call: Intrinsic,
) -> Option<Result<Vec<NodeId>, Diagnostic>> {
    let types: Vec<Ty> = call.arguments.iter().map(|&argument| cx.graph[argument].ty).collect();
    let value = match (meaning, call.results, call.arguments) {
        (Meaning::WorkItem(dimension), _, []) => given::work_item(cx, dimension, goal),
        (Meaning::Input(input), _, []) => given::read(cx, input),
        (Meaning::Arguments, _, []) => given::all_arguments(cx),
        (Meaning::ImplicitArguments, _, []) => given::implicit_arguments(cx),
        (Meaning::WaveSize, _, []) => Ok(cx.int(WORD, cx.target.chip.lanes.into())),
        (Meaning::IsIn(space), _, &[pointer]) if types == [Ty::int(64)] => {
            let (high, window) = (cx.half_of(pointer, 1), pointers::window(cx, space));
            Ok(cx.compare(Predicate::EQ, high, window))
        }
        (Meaning::ReadLane, _, &[value]) => Ok(lanes::read(cx, value, None)),
        (Meaning::ReadLane, _, &[value, lane]) if types[1] == WORD => Ok(lanes::read(cx, value, Some(lane))),
        (Meaning::WriteLane, _, &[value, lane, old]) if types[1..] == [WORD, types[0]] => {
            Ok(lanes::write(cx, value, lane, old))
        }
        (Meaning::Ballot, &[ty], &[condition]) if types == [Ty::BOOL] && ty == Ty::int(ty.size()) => {
            Ok(lanes::ballot(cx, ty, condition))
        }
        (Meaning::Compare, &[ty], &[a, b, number])
            if types[0] == types[1] && [ty, types[0]].iter().all(|&ty| ty == Ty::int(ty.size())) =>
        {
            let index = usize::try_from(cx.graph.constant(number)?.checked_sub(FIRST_COMPARISON)?).ok()?;
            let condition = cx.compare(*COMPARISONS.get(index)?, a, b);
            Ok(lanes::ballot(cx, ty, condition))
        }
        (Meaning::Exchange(instruction), _, &[address, value]) if types == [WORD; 2] => {
            let none = cx.none();
            Ok(cx.intern(instruction, WORD, 0, &[none, address, value]))
        }
        (Meaning::Effect(op), _, numbers) => {
            let mut operands = vec![*call.memory];
            for &number in numbers {
                // The instruction's field has 16 bits.
                let field = cx.graph.constant(number)? & 0xffff;
                operands.push(cx.int(WORD, field));
            }
            (ops::row(op)?.sources.len() == numbers.len()).then_some(())?;
            *call.memory = cx.intern(op, Ty::MEMORY, 0, &operands);
            return Some(Ok(Vec::new()));
        }
        (Meaning::DebugTrap, _, []) => {
            let number = cx.int(WORD, DEBUG_TRAP);
            *call.memory = cx.intern(isa::S_TRAP, Ty::MEMORY, 0, &[*call.memory, number]);
            return Some(Ok(Vec::new()));
        }
        (Meaning::Ordering, ..) => {
            let none = cx.none();
            *call.memory = cx.intern(op::KEEP, Ty::MEMORY, 0, &[*call.memory, none]);
            return Some(Ok(Vec::new()));
        }
        (Meaning::BufferLoad, &[ty], address) => return buffer::access(cx, call.memory, ty, None, address),
        (Meaning::ConstantBufferLoad, &[ty], &[resource, offset, policy]) => {
            let address = [resource, offset, cx.int(WORD, 0), policy];
            return buffer::access(cx, call.memory, ty, None, &address);
        }
        (Meaning::BufferStore, _, &[data, ref address @ ..]) => {
            return buffer::access(cx, call.memory, types[0], Some(data), address);
        }
        (Meaning::DivisionScale, _, &[numerator, denominator, takes_first]) => {
            let scaled = if cx.graph.constant(takes_first)? == 0 { denominator } else { numerator };
            let row = meanings::division_scale(types[0].bits)?;
            return Some(
                direct::build(cx, row, &[scaled, denominator, numerator])?
                    .map(|value| vec![value, cx.intern(op::RESULT, Ty::BOOL, (types[0].bits / 32).into(), &[value])]),
            );
        }
        (Meaning::Direct, _, arguments) => {
            direct::build(cx, meanings::row_of_intrinsic(name, types.first()?.bits)?, arguments)?
        }
        _ => return None,
    };
    Some(value.map(|value| vec![value]))
}

/// Any value as the 32-bit words that hold its bits.
fn words(cx: &mut Builder, value: NodeId) -> Vec<NodeId> {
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

fn from_words(cx: &mut Builder, ty: Ty, words: &[NodeId]) -> NodeId {
    let count = words.len() as u32;
    let mut whole = cx.assemble(if count == 1 { WORD } else { WORD.with_lanes(count) }, words);
    if !ty.size().is_multiple_of(32) {
        let bits = cx.cast(op::BITCAST, Ty::int(32 * count), whole);
        whole = cx.cast(op::TRUNC, Ty::int(ty.size()), bits);
    }
    cx.cast(op::BITCAST, ty, whole)
}
