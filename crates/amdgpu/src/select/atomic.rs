//! Atomic accesses and fences. An access is only atomic; the fences that the shared code puts round it order it.

use super::memory;
use crate::hardware::access::changes;
use crate::hardware::ops::{Details, GLC};
use crate::hardware::table::{EXPECTS_FIRST, Form, isa};
use crate::hardware::{Generation, System, access, ops, space};
use crate::subtarget::Builder;
use whyasm_codegen::graph::{Atomic, Operands, Scope, op};
use whyasm_ir::AtomicAction as Action;
use whyasm_rules::{NodeId, Op, Ty, pass_rules};

pass_rules! {
    ACCESS = required Select "amdgpu.atomic.access" "The memory unit makes an atomic access for each lane in turn, and gives the old value only if something reads it.";
    FENCE = required Select "amdgpu.atomic.fence" "A fence waits for earlier accesses. To acquire, it then empties the caches that the other threads do not share.";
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
    let ordered = cx.intern(ops::FENCE, Ty::MEMORY, 0, &[memory]);
    let others = if atomic.scope == Scope::Group { "the work-group's other waves" } else { "other threads" };
    let drop_cache = |memory, effect| {
        let cache = if effect == isa::BUFFER_GL1_INV {
            "the cache that it shares with its neighbours"
        } else {
            "its own cache"
        };
        let purpose = || {
            format!(
                "The IR asks for acquire ordering here: any later load from global memory must see what {others} have stored. They may run on another compute unit, so this one drops the old copies in {cache}."
            )
        };
        cx.for_purpose(purpose, |cx| cx.intern(effect, Ty::MEMORY, 0, &[memory]))
    };
    caches.iter().copied().fold(ordered, drop_cache)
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
        let (amount, role) =
            (values[0], || "the negated amount, since across the bus to the host only adding is atomic".to_owned());
        (values[0], action) = (cx.as_part(role, |cx| cx.binary(op::SUB, zero, amount)), Action::Add);
    }
    if action == Action::FSub {
        let (amount, role) =
            (values[0], || "the negated amount, since local memory can add floats but not subtract them".to_owned());
        let negate = |cx: &mut Builder| {
            let word = cx.cast(op::VIEW, Ty::int(32), amount);
            cx.binary_with(op::XOR, word, i32::MIN.into())
        };
        (values[0], action) = (cx.as_part(role, negate), Action::FAdd);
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
        let attempt = cx.attempt(&FENCE, id).remarking(String::new);
        return cx.fire(attempt, |cx| fence(cx, atomic, node.operands[0]));
    };
    let remark = match atomic.action {
        Action::Load | Action::Store => "One access of this size cannot be torn.",
        Action::CompareSwap => {
            "Memory stores the new value only if it still holds the expected one, and gives back what it held."
        }
        _ if atomic.is_read => {
            "Memory makes the change itself, so no other thread can come between, and gives back the old value."
        }
        _ => "Memory makes the change itself, one lane after another, so no other thread can come between.",
    };
    cx.fire(cx.attempt(&ACCESS, id).remarking(|| remark.to_owned()), |cx| {
        let form = access::form_of(cx.target.chip, atomic.access.space);
        let chosen = match atomic.action {
            Action::Load | Action::Store => {
                let (is_store, data) = (atomic.action == Action::Store, Operands::from_slice(values));
                access::instruction(form, is_store, 64, 0)
                    .map(|op| (op, data, access::volatile_flags(cx.target.chip, form, is_store)))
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
