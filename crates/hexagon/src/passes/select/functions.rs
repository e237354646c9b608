//! The functions that Hexagon's rules call.

use super::{address, lanes, unaligned};
use crate::code::ops::immediate;
use crate::subtarget::Subtarget;
use whyasm_codegen::graph::{Predicate, op};
use whyasm_codegen::legalise::Action;
use whyasm_codegen::mir::SlotKind;
use whyasm_codegen::rewrite::RuleFunction;
use whyasm_codegen::rule_functions;
use whyasm_rules::{NodeId, Ty};

pub fn all() -> Vec<RuleFunction<Subtarget>> {
    rule_functions! {
        // Numbers are taken by their low word.
        imm(cx, value: i64) -> NodeId = immediate(cx, value);
        is_small(_, value: i64) -> bool = i8::try_from(value as i32).is_ok();
        is_uniform(_, value: i64) -> bool = matches!(value as i32, 0 | -1);

        is_legal(cx, ty: Ty) -> bool = cx.action(ty) == Action::Legal;
        whole(_, ty: Ty) -> Ty = Ty::int(ty.size());
        is_loaded(cx, a: NodeId) -> bool = cx.graph[a].op == op::LOAD;
        is_unsigned_word(cx, a: NodeId) -> bool = cx.are_zero(a, u64::MAX << 32);
        is_signed_word(cx, a: NodeId) -> bool = cx.graph.known(a).sign_bits > 32;
        either(_, is_first: bool, a: NodeId, b: NodeId) -> NodeId = if is_first { a } else { b };

        // Memory.
        place(cx, a: NodeId, offset: i64) -> NodeId = address::place(cx, a, offset);
        memory(cx, access: NodeId) -> NodeId = address::memory(cx, access, false);
        plain_memory(cx, access: NodeId) -> NodeId = address::memory(cx, access, true);
        is_near(cx, store: NodeId) -> bool = address::is_near(cx, store);
        known_alignment(cx, access: NodeId) -> i64 = address::known_alignment(cx, access).min(8) as i64;
        load_pieces(cx, load: NodeId) -> NodeId = unaligned::load(cx, load);
        store_pieces(cx, store: NodeId) -> NodeId = unaligned::store(cx, store);
        dynamic_area(cx) -> NodeId = {
            let area = cx.stack_slot(SlotKind::Dynamic, 0, 8);
            address::place(cx, area, 0)
        };

        // Vectors.
        word(cx, a: NodeId, index: u32) -> NodeId = lanes::word(cx, a, index);
        constant_bits(cx, a: NodeId) -> NodeId = lanes::constant_bits(cx, a);
        joined(cx, low: NodeId, high: NodeId) -> NodeId = lanes::joined(cx, low, high);
        reverse_lanes(cx, a: NodeId) -> NodeId = lanes::reversed(cx, a);
        in_pair(cx, a: NodeId) -> NodeId = lanes::in_pair(cx, a);
        lane_test(cx, compare: NodeId) -> NodeId = lanes::test(cx, compare);
        is_opposite(_, p: Predicate) -> bool = lanes::is_opposite(p);
    }
}
