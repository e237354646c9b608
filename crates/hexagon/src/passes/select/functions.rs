//! The functions that Hexagon's rules call.

use super::{address, clamp, lanes, unaligned};
use crate::code::ops::immediate;
use crate::subtarget::{Builder, Subtarget};
use whyasm_codegen::graph::{Graph, Predicate, op};
use whyasm_codegen::legalise::Action;
use whyasm_codegen::mir::SlotKind;
use whyasm_codegen::rewrite::RuleFunction;
use whyasm_codegen::rule_functions;
use whyasm_rules::{NodeId, RuleValue, Ty};

const FREE_DEPTH: u32 = 3;

/// Whether a byte or a halfword can be had with zeros above it by no more instructions than without.
fn widens_freely(graph: &Graph, id: NodeId, depth: u32) -> bool {
    let (node, is_free) = (&graph[id], |&operand: &NodeId| depth > 0 && widens_freely(graph, operand, depth - 1));
    let has_room = |&operand: &NodeId| graph.known(operand).leading_zeros(node.ty.bits) > 0;
    match node.op {
        op::CONST | op::LOAD | op::ZEXT => true,
        op::AND | op::OR | op::XOR => node.operands.iter().all(is_free),
        op::ADD => node.operands.iter().all(has_room) && node.operands.iter().all(is_free),
        _ => false,
    }
}

fn clamped(cx: &mut Builder, choice: NodeId) -> NodeId {
    let ty = cx.graph[choice].ty;
    let Some(clamp::Clamp { mut value, limits }) = clamp::find(&cx.graph, choice) else {
        return cx.misuse(ty, "a clamp of what is none".into());
    };
    let most = i64::MAX >> (64 - cx.graph[value].ty.bits);
    for (limit, (op, extreme)) in limits.into_iter().zip([(op::SMAX, !most), (op::SMIN, most)]) {
        value = if limit == extreme { value } else { cx.binary_with(op, value, limit) };
    }
    cx.cast(op::TRUNC, ty, value)
}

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

        widens_freely(cx, a: NodeId) -> bool = widens_freely(&cx.graph, a, FREE_DEPTH);
        tests_equality(cx, a: NodeId) -> bool = cx.graph[a].op == op::ICMP && Predicate::from_raw(cx.graph[a].payload).is_equality();

        // Choices that keep a value between two limits.
        is_clamp(cx, choice: NodeId) -> bool = clamp::find(&cx.graph, choice).is_some();
        clamp_limit(cx, choice: NodeId, index: u32) -> i64 = clamp::find(&cx.graph, choice).map_or(0, |it| it.limits[index as usize % 2]);
        clamped(cx, choice: NodeId) -> NodeId = clamped(cx, choice);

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
