//! Truth values that the carry flag can hold.

use crate::subtarget::Builder;
use whyasm_codegen::graph::{Predicate, op};
use whyasm_rules::{NodeId, RuleValue, Ty};

/// A comparison as whether the first value is below the second, unsigned, and whether it is the opposite of that.
fn as_below(cx: &Builder, test: NodeId) -> Option<([NodeId; 2], bool)> {
    let (op::ICMP, &[a, b]) = (cx.graph[test].op, &cx.graph[test].operands[..]) else { return None };
    match Predicate::from_raw(cx.graph[test].payload) {
        Predicate::ULT => Some(([a, b], false)),
        Predicate::UGT => Some(([b, a], false)),
        Predicate::UGE => Some(([a, b], true)),
        Predicate::ULE => Some(([b, a], true)),
        _ => None,
    }
}

/// The terms of a sum of this block that is compared with one of them, and whether the test is for no carry.
pub fn wrapped_sum(cx: &Builder, test: NodeId) -> Option<([NodeId; 2], bool)> {
    let ([sum, term], is_opposite) = as_below(cx, test)?;
    let (op::ADD, &[a, b]) = (cx.graph[sum].op, &cx.graph[sum].operands[..]) else { return None };
    ((term == a || term == b) && cx.graph[sum].block == cx.block()).then_some(([a, b], is_opposite))
}

/// The terms keep their order, so that one instruction gives the sum and the carry.
pub fn of_sum(cx: &mut Builder, test: NodeId) -> NodeId {
    let Some((terms, is_opposite)) = wrapped_sum(cx, test) else {
        return cx.misuse(Ty::BOOL, "the carry of what is no test of a sum".into());
    };
    let carry = cx.make(op::UADDO, Ty::BOOL, 0, &terms);
    if is_opposite { cx.binary_with(op::XOR, carry, -1) } else { carry }
}

/// What a truth value is the borrow of, perhaps with a number in the second place, and whether it is the opposite.
fn as_borrow(cx: &Builder, test: NodeId) -> Option<(NodeId, Result<NodeId, i64>, bool)> {
    let node = &cx.graph[test];
    let number = node.operands.get(1).and_then(|&operand| cx.graph.constant(operand)).filter(|_| node.op == op::ICMP);
    let is_own = node.block == cx.block() && cx.is_used_once(test) && node.ty == Ty::BOOL;
    match (number.map(|number| (Predicate::from_raw(node.payload), number)), is_own) {
        (_, false) => None,
        _ if node.operands.first().is_none_or(|&first| cx.graph[first].ty.bits < 8) => None,
        (Some((Predicate::EQ, 0)), _) => Some((node.operands[0], Err(1), false)),
        (Some((Predicate::NE, 0)), _) => Some((node.operands[0], Err(1), true)),
        (Some((Predicate::UGT, limit)), _) if limit != -1 => Some((node.operands[0], Err(limit.wrapping_add(1)), true)),
        _ => as_below(cx, test).filter(|([a, _], _)| !cx.graph.is_constant(*a)).map(|([a, b], not)| (a, Ok(b), not)),
    }
}

fn is_carry(cx: &Builder, id: NodeId) -> bool {
    matches!(cx.graph[id].op, op::UADDO | op::USUBO | op::CARRY | op::BORROW) && cx.graph[id].block == cx.block()
}

/// 1 if the carry flag would hold a truth value, -1 if its opposite, and else 0.
pub fn sense(cx: &Builder, id: NodeId) -> i64 {
    if is_carry(cx, id) { 1 } else { as_borrow(cx, id).map_or(0, |(.., is_opposite)| if is_opposite { -1 } else { 1 }) }
}

/// What the carry flag would hold.
pub fn flag(cx: &mut Builder, id: NodeId) -> NodeId {
    let Some((a, b, _)) = as_borrow(cx, id) else { return id };
    let b = b.unwrap_or_else(|number| cx.int(cx.graph[a].ty, number));
    let role = || format!("whether {a} is below {b}, in the carry flag");
    cx.serving(id, |cx| cx.as_part(role, |cx| cx.make(op::USUBO, Ty::BOOL, 0, &[a, b])))
}
