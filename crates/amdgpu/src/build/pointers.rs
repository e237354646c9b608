//! Pointers in the address spaces, and casts between them.

use crate::hardware::space::{CONSTANT_32, FLAT, LOCAL, PRIVATE};
use crate::hardware::table::isa;
use crate::hardware::{Chip, space};
use crate::subtarget::Builder;
use whyasm_codegen::graph::{Atomic, Predicate, Symbol, op};
use whyasm_ir::AtomicAction as Action;
use whyasm_ir::{Function, InstKind, Module, Span, Type};
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    CAST = required Build "amdgpu.pointer.cast" "Local and private memory lie in windows of the flat address space, and their null pointer is -1 where the flat one is 0.";
}

/// A flat atomic of 64 bits does nothing where the address is private.
pub fn unshared_test(cx: &mut Builder, atomic: Atomic, address: NodeId) -> Option<NodeId> {
    let is_change = !matches!(atomic.action, Action::Load | Action::Store);
    (is_change && atomic.access.space == space::FLAT && atomic.bytes == 8).then(|| {
        let (high, window) = (cx.half_of(address, 1), window(cx, space::PRIVATE));
        cx.compare(Predicate::EQ, high, window)
    })
}

/// The first local variable that the IR has in the flat space, as a CPU's compiler writes it.
pub fn flat_local_variable(module: &Module, function: &Function) -> Option<Span> {
    let is_flat = |ty| module.types[ty] == Type::Ptr { address_space: FLAT };
    let copy = function.signature.params.iter().find(|param| param.byval.is_some() && is_flat(param.ty));
    let mut insts = function.body.iter().flat_map(|body| &body.insts);
    let mut slot = || insts.find(|inst| matches!(inst.kind, InstKind::Alloca { .. }) && is_flat(inst.ty));
    copy.map(|param| param.span).or_else(|| Some(slot()?.span))
}

/// The high half of the flat addresses that reach local or private memory.
pub fn window(cx: &mut Builder, space: u32) -> NodeId {
    let name = if space == LOCAL { "src_shared_base" } else { "src_private_base" }.to_owned();
    let symbol = cx.graph.intern_symbol(Symbol { name, is_local: true });
    let source = cx.relocation(symbol, 0);
    let what = if space == LOCAL { "addresses in local memory" } else { "the addresses of stack variables" };
    let purpose = || {
        format!("As flat pointers, of 64 bits, {what} all have the same high half, which this reads from the hardware.")
    };
    let base = cx.for_purpose(purpose, |cx| cx.intern(isa::S_MOV_B64, Ty::int(64), 0, &[source]));
    cx.as_part(
        || format!("the high half that all {} addresses share", if space == LOCAL { "local" } else { "stack" }),
        |cx| cx.half_of(base, 1),
    )
}

pub fn cast(cx: &mut Builder, pointer: NodeId, from: u32, to: u32) -> Option<NodeId> {
    let (ty, word) = (cx.graph[pointer].ty, Ty::int(32));
    let has_window = |space| matches!(space, LOCAL | PRIVATE);
    let widen = |cx: &mut Builder, high| {
        let (high, low) = (cx.splat(ty, high), cx.resize(op::ZEXT, 64, pointer));
        let high = cx.resize(op::ZEXT, 64, high);
        let high = cx.binary_with(op::SHL, high, 32);
        cx.binary(op::OR, low, high)
    };
    if from == CONSTANT_32 && !has_window(to) {
        let high = cx.int(word, cx.target.high_address_bits);
        return Some(widen(cx, high));
    }
    if !has_window(from) && !has_window(to) {
        return None;
    }
    let remark = || match to {
        FLAT => "A flat address's high half says which memory it is in, and its low half is the 32-bit pointer.",
        _ => "The 32-bit pointer is the low half of the flat address.",
    };
    cx.fire(cx.attempt(&CAST, None).remarking(|| remark().to_owned()), |cx| {
        let (cast, null, new_null) = match (from, to) {
            (FLAT, _) => (cx.resize(op::ZEXT, 32, pointer), 0, -1),
            (_, FLAT) => {
                cx.state.inputs.has_flat_scratch |= from == PRIVATE;
                let high = window(cx, from);
                (widen(cx, high), -1, 0)
            }
            // No pointer is in both spaces.
            _ => return cx.poison(ty.with_bits(Chip::data_layout().pointer_bits(to))),
        };
        if matches!(cx.graph[pointer].op, op::FRAME) {
            return cast;
        }
        let role = || format!("whether {pointer} is null, which is {null} before the cast and {new_null} after it");
        let is_null = cx.as_part(role, |cx| cx.compare_with(Predicate::EQ, pointer, null));
        let new_null = cx.int(cx.graph[cast].ty, new_null);
        cx.choose(is_null, new_null, cast)
    })
}
