//! Atomic accesses and fences. An access is only atomic; the fences that the shared code puts round it order it.

use crate::ops::{self, Details, GLC};
use crate::table::Form;
use crate::{Generation, Subtarget, System, memory, space};
use whyasm_codegen::graph::{Atomic, Operands, Predicate, Scope, op};
use whyasm_codegen::rewrite::Lowering;
use whyasm_codegen::target::AtomicWay;
use whyasm_ir::AtomicAction as Action;
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    ACCESS = required Select "amdgpu.atomic.access" "The memory unit makes an atomic access for each lane in turn, and gives the old value only if something reads it.";
    FENCE = required Select "amdgpu.atomic.fence" "A fence waits for earlier accesses. To acquire, it then empties the caches that the other threads do not share.";
}

/// Each change that memory makes by itself: how local memory spells it, the letter of its type there, and how global
/// memory spells it.
const CHANGES: [(Action, &str, char, &str); 14] = [
    (Action::Swap, "wrxchg", 'b', "swap"),
    (Action::CompareSwap, "cmpst", 'b', "cmpswap"),
    (Action::Add, "add", 'u', "add"),
    (Action::Sub, "sub", 'u', "sub"),
    (Action::And, "and", 'b', "and"),
    (Action::Or, "or", 'b', "or"),
    (Action::Xor, "xor", 'b', "xor"),
    (Action::Max, "max", 'i', "smax"),
    (Action::Min, "min", 'i', "smin"),
    (Action::UMax, "max", 'u', "umax"),
    (Action::UMin, "min", 'u', "umin"),
    (Action::IncrementWrap, "inc", 'u', "inc"),
    (Action::DecrementWrap, "dec", 'u', "dec"),
    (Action::FAdd, "add", 'f', ""),
];

/// Global memory may lie across a bus that carries no other changes. A difference goes as a sum.
const ACROSS_A_BUS: [Action; 4] = [Action::Swap, Action::CompareSwap, Action::Add, Action::Sub];

pub fn way(gpu: &Subtarget, atomic: Atomic, ty: Ty) -> AtomicWay {
    let Atomic { action, access, .. } = atomic;
    let is_carried = |global: &str| !global.is_empty() && (atomic.is_coarse || ACROSS_A_BUS.contains(&action));
    let is_listed = CHANGES.iter().any(|row| row.0 == action && (access.space == space::LOCAL || is_carried(row.3)));
    match action {
        Action::Fence if atomic.scope <= Scope::Wave => AtomicWay::Plain,
        _ if gpu.chip.generation < Generation::Gfx9 => AtomicWay::None,
        Action::Fence => AtomicWay::Instruction,
        _ if access.space == space::PRIVATE => AtomicWay::Unshared,
        Action::Load | Action::Store if ty.bits <= 32 || space::is_constant(access.space) => AtomicWay::Plain,
        Action::Load | Action::Store if ty.bits == 64 => AtomicWay::Instruction,
        _ if is_listed && (ty == Ty::int(32) || ty == Ty::int(64) || ty == Ty::float(32)) => AtomicWay::Instruction,
        _ => AtomicWay::None,
    }
}

/// A flat atomic of 64 bits does nothing where the address is private.
pub fn unshared_test(cx: &mut Lowering, atomic: Atomic, address: NodeId) -> Option<NodeId> {
    let is_change = !matches!(atomic.action, Action::Load | Action::Store);
    (is_change && atomic.access.space == space::FLAT && atomic.bytes == 8).then(|| {
        let (high, window) = (cx.half_of(address, 1), space::window(cx, space::PRIVATE));
        cx.compare(Predicate::EQ, high, window)
    })
}

fn fence(gpu: &Subtarget, cx: &mut Lowering, atomic: Atomic, memory: NodeId) -> NodeId {
    let caches: &[&str] = match (gpu.chip.generation, atomic.scope) {
        _ if !atomic.ordering.acquires() => &[],
        (Generation::Gfx9, Scope::Group) => &[],
        // Graphics drivers do not mark shared memory as volatile.
        (Generation::Gfx9, _) if matches!(gpu.chip.system, System::Pal | System::Mesa) => &["buffer_wbinvl1"],
        (Generation::Gfx9, _) => &["buffer_wbinvl1_vol"],
        // A work-group may span two compute units.
        (_, Scope::Group) => &["buffer_gl0_inv"],
        _ => &["buffer_gl1_inv", "buffer_gl0_inv"],
    };
    let effects = [ops::FENCE].into_iter().chain(caches.iter().map(|name| ops::named(name)));
    effects.fold(memory, |memory, effect| cx.intern(effect, Ty::MEMORY, 0, &[memory]))
}

fn tuple(cx: &mut Lowering, values: &[NodeId]) -> NodeId {
    let mut words = Operands::new();
    for &value in values {
        match cx.graph[value].ty.bits {
            64 => words.extend([0, 1].map(|half| cx.half_of(value, half))),
            _ => words.push(value),
        }
    }
    cx.intern(ops::TUPLE, Ty::NOTHING, 0, &words)
}

/// The name of the instruction for a change, and the operands that hold its data.
fn change(gpu: &Subtarget, cx: &mut Lowering, atomic: Atomic, values: &[NodeId]) -> Option<(String, Operands)> {
    let (bits, mut values) = (8 * atomic.bytes, Operands::from_slice(values));
    let &(_, mut stem, letter, mut global) = CHANGES.iter().find(|row| row.0 == atomic.action)?;
    if atomic.access.space == space::LOCAL {
        if atomic.action == Action::CompareSwap && gpu.chip.generation >= Generation::Gfx11 {
            values.reverse();
            stem = "cmpstore";
        }
        let returns = if atomic.is_read || atomic.action == Action::Swap { "_rtn" } else { "" };
        return Some((format!("ds_{stem}{returns}_{letter}{bits}"), values));
    }
    if atomic.action == Action::Sub && !atomic.is_coarse {
        let zero = cx.int(Ty::int(bits), 0);
        (values[0], global) = (cx.binary(op::SUB, zero, values[0]), "add");
    }
    values.reverse();
    let form = if atomic.access.space == space::FLAT { "flat" } else { "global" };
    Some((
        format!("{form}_atomic_{global}{}", if bits == 64 { "_x2" } else { "" }),
        Operands::from_elem(tuple(cx, &values), 1),
    ))
}

pub fn select(gpu: &Subtarget, cx: &mut Lowering, id: NodeId) -> Option<NodeId> {
    let node = cx.graph[id].clone();
    let atomic = Atomic::unpack(node.payload);
    let &[memory, address, ref values @ ..] = &node.operands[..] else {
        return cx.fire_rule(&FENCE, id, |cx| fence(gpu, cx, atomic, node.operands[0]));
    };
    cx.fire_rule(&ACCESS, id, |cx| {
        let form = memory::form_of(gpu, atomic.access.space);
        let chosen = match atomic.action {
            Action::Load | Action::Store => {
                let (is_store, data) = (atomic.action == Action::Store, Operands::from_slice(values));
                memory::instruction(form, is_store, 64, 0)
                    .map(|op| (op, data, memory::volatile_flags(gpu, form, is_store)))
            }
            _ => change(gpu, cx, atomic, values).and_then(|(name, data)| {
                Some((ops::find(&name)?, data, GLC * u16::from(atomic.is_read && form != Form::Ds)))
            }),
        };
        let Some((instruction, data, flags)) = chosen else { return cx.refuse(id) };
        let (mut operands, offset) = memory::addressed(gpu, cx, id, (form, None), address, data);
        operands.insert(0, memory);
        cx.intern(
            instruction,
            Ty::MEMORY,
            Details { offset: offset as i32, flags, ..Details::default() }.pack(),
            &operands,
        )
    })
}
