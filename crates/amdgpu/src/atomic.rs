//! Atomic accesses and fences. An access is only atomic; the fences that the shared code puts round it order it.

use crate::ops::{self, Details, GLC};
use crate::subtarget::Builder;
use crate::table::{EXPECTS_FIRST, Form, ROWS, Row, isa};
use crate::{Generation, Subtarget, System, memory, space};
use whyasm_codegen::graph::{Atomic, Operands, Predicate, Scope, op};
use whyasm_codegen::target::AtomicWay;
use whyasm_ir::AtomicAction as Action;
use whyasm_rules::{NodeId, Op, Ty, pass_rules};

pass_rules! {
    ACCESS = required Select "amdgpu.atomic.access" "The memory unit makes an atomic access for each lane in turn, and gives the old value only if something reads it.";
    FENCE = required Select "amdgpu.atomic.fence" "A fence waits for earlier accesses. To acquire, it then empties the caches that the other threads do not share.";
}

/// The instructions of a form that make a change by themselves.
fn changes(form: Form, action: Action) -> impl Iterator<Item = &'static Row> {
    // They are at the table's end.
    ROWS.iter().rev().filter(move |row| row.form == form && row.change == Some(action))
}

/// Global memory may lie across a bus that carries no other changes. A difference goes as a sum.
const ACROSS_A_BUS: [Action; 4] = [Action::Swap, Action::CompareSwap, Action::Add, Action::Sub];

pub fn way(gpu: &Subtarget, atomic: Atomic, ty: Ty) -> AtomicWay {
    let Atomic { action, access, .. } = atomic;
    let is_listed = match access.space {
        space::LOCAL => changes(Form::Ds, action).next().is_some(),
        _ => (atomic.is_coarse || ACROSS_A_BUS.contains(&action)) && changes(Form::Global, action).next().is_some(),
    };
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
pub fn unshared_test(cx: &mut Builder, atomic: Atomic, address: NodeId) -> Option<NodeId> {
    let is_change = !matches!(atomic.action, Action::Load | Action::Store);
    (is_change && atomic.access.space == space::FLAT && atomic.bytes == 8).then(|| {
        let (high, window) = (cx.half_of(address, 1), space::window(cx, space::PRIVATE));
        cx.compare(Predicate::EQ, high, window)
    })
}

fn fence(cx: &mut Builder, atomic: Atomic, memory: NodeId) -> NodeId {
    let caches: &[Op] = match (cx.target.chip.generation, atomic.scope) {
        _ if !atomic.ordering.acquires() => &[],
        (Generation::Gfx9, Scope::Group) => &[],
        // Graphics drivers do not mark shared memory as volatile.
        (Generation::Gfx9, _) if matches!(cx.target.chip.system, System::Pal | System::Mesa) => &[isa::BUFFER_WBINVL1],
        (Generation::Gfx9, _) => &[isa::BUFFER_WBINVL1_VOL],
        // A work-group may span two compute units.
        (_, Scope::Group) => &[isa::BUFFER_GL0_INV],
        _ => &[isa::BUFFER_GL1_INV, isa::BUFFER_GL0_INV],
    };
    let effects = [ops::FENCE].into_iter().chain(caches.iter().copied());
    effects.fold(memory, |memory, effect| cx.intern(effect, Ty::MEMORY, 0, &[memory]))
}

fn tuple(cx: &mut Builder, values: &[NodeId]) -> NodeId {
    let mut words = Operands::new();
    for &value in values {
        match cx.graph[value].ty.bits {
            64 => words.extend([0, 1].map(|half| cx.half_of(value, half))),
            _ => words.push(value),
        }
    }
    cx.intern(ops::TUPLE, Ty::NOTHING, 0, &words)
}

/// The instruction for a change, and the operands that hold its data.
fn change(cx: &mut Builder, atomic: Atomic, values: &[NodeId]) -> Option<(Op, Operands)> {
    let (bits, mut values, mut action) = (8 * atomic.bytes, Operands::from_slice(values), atomic.action);
    let form = match atomic.access.space {
        space::LOCAL => Form::Ds,
        space::FLAT => Form::Flat,
        _ => Form::Global,
    };
    if form != Form::Ds && action == Action::Sub && !atomic.is_coarse {
        let zero = cx.int(Ty::int(bits), 0);
        (values[0], action) = (cx.binary(op::SUB, zero, values[0]), Action::Add);
    }
    let has_result = form != Form::Ds || atomic.is_read || action == Action::Swap;
    let row = changes(form, action).find(|row| {
        row.changed_bits() == bits
            && row.results.is_empty() != has_result
            && row.spelling(cx.target.chip.generation).is_some()
    })?;
    if !row.has(EXPECTS_FIRST) {
        values.reverse();
    }
    Some((row.op, if form == Form::Ds { values } else { Operands::from_elem(tuple(cx, &values), 1) }))
}

pub fn select(cx: &mut Builder, id: NodeId) -> Option<NodeId> {
    let node = cx.graph[id].clone();
    let atomic = Atomic::unpack(node.payload);
    let &[memory, address, ref values @ ..] = &node.operands[..] else {
        return cx.fire_rule(&FENCE, id, |cx| fence(cx, atomic, node.operands[0]));
    };
    cx.fire_rule(&ACCESS, id, |cx| {
        let form = memory::form_of(cx.target, atomic.access.space);
        let chosen = match atomic.action {
            Action::Load | Action::Store => {
                let (is_store, data) = (atomic.action == Action::Store, Operands::from_slice(values));
                memory::instruction(form, is_store, 64, 0)
                    .map(|op| (op, data, memory::volatile_flags(cx.target, form, is_store)))
            }
            _ => change(cx, atomic, values)
                .map(|(op, data)| (op, data, GLC * u16::from(atomic.is_read && form != Form::Ds))),
        };
        let Some((instruction, data, flags)) = chosen else { return cx.refuse(id) };
        let (mut operands, offset) = memory::addressed(cx, id, (form, None), address, data);
        operands.insert(0, memory);
        cx.intern(
            instruction,
            Ty::MEMORY,
            Details { offset: offset as i32, flags, ..Details::default() }.pack(),
            &operands,
        )
    })
}
