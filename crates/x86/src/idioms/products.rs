//! Sums of two products of narrow lanes, which one instruction makes from neighbouring lanes.

use super::{by_registers, is_narrow};
use crate::subtarget::Builder;
use whyasm_codegen::graph::{Lane, op};
use whyasm_rules::{NodeId, Op};

/// A product, and the lane of it that each lane of a value is.
struct Product {
    factors: [NodeId; 2],
    lanes: Vec<Option<u32>>,
}

/// Of bytes, the first factor is unsigned and the second signed. Of 16-bit lanes, both are signed.
fn product(cx: &Builder, id: NodeId, bits: u32) -> Option<Product> {
    let (mut moved, ty) = (id, cx.graph[id].ty);
    if cx.graph[id].op == op::TRUNC && ty.bits >= 2 * bits {
        moved = cx.graph[id].operands[0];
    }
    let is_shuffled = cx.graph[moved].op == op::SHUFFLE;
    let whole = if is_shuffled { cx.graph[moved].operands[0] } else { moved };
    let (op::MUL, &[a, b], true) = (cx.graph[whole].op, &cx.graph[whole].operands[..], ty.is_vector()) else {
        return None;
    };
    let fits = |&[a, b]: &[NodeId; 2]| is_narrow(cx, a, bits, bits == 16) && is_narrow(cx, b, bits, true);
    let factors = [[a, b], [b, a]].into_iter().find(fits)?;
    let own = |lane: Lane| lane.map_or(Some(None), |(source, at)| (source == whole).then_some(Some(at)));
    let lanes = match is_shuffled {
        true => cx.graph.moved_lanes(moved).into_iter().map(own).collect::<Option<_>>()?,
        false => (0..ty.lanes()).map(Some).collect(),
    };
    Some(Product { factors, lanes })
}

pub fn has_factors(cx: &Builder, id: NodeId, bits: u32) -> bool {
    product(cx, id, bits).is_some()
}

/// Whether two such values are products of their own, or else the even and the odd lanes of one.
pub fn are_pairs(cx: &Builder, terms: [NodeId; 2], bits: u32) -> bool {
    let [Some(first), Some(second)] = terms.map(|term| product(cx, term, bits)) else { return false };
    let are_neighbours = |(a, b): (&Option<u32>, &Option<u32>)| a.zip(*b).is_none_or(|(a, b)| a ^ b == 1);
    first.factors != second.factors || first.lanes.iter().zip(&second.lanes).all(are_neighbours)
}

/// The sum of two values that have such factors.
pub fn sum(cx: &mut Builder, instruction: Op, bits: u32, terms: [NodeId; 2]) -> NodeId {
    let ty = cx.graph[terms[0]].ty;
    let [Some(even), Some(odd)] = terms.map(|term| product(cx, term, bits).filter(|_| cx.graph[term].ty == ty)) else {
        return cx.misuse(ty, "a sum of products from what are not products".into());
    };
    let narrow = [&even, &odd].map(|product| product.factors.map(|factor| cx.resize(op::ZEXT, bits, factor)));
    // Either product may come first, and the one from the lower lane may be in its place already.
    let origin =
        |(term, at): (usize, u32)| cx.graph.moved_lane(narrow[term][0], at).flatten().map_or(at, |lane| lane.1);
    let pairs = even.lanes.iter().zip(&odd.lanes).map(|(a, b)| [a.map(|at| (0, at)), b.map(|at| (1, at))]);
    let ordered = |[a, b]: [Option<_>; 2]| {
        if a.zip(b).is_some_and(|(a, b)| origin(a) == origin(b) + 1) { [b, a] } else { [a, b] }
    };
    let picks: Vec<_> = pairs.flat_map(ordered).collect();
    let operands = [0, 1].map(|which| {
        let lanes: Vec<Lane> = picks.iter().map(|pick| pick.map(|(term, at)| (narrow[term][which], at))).collect();
        let role = || format!("the {} factors of the two products, side by side", ["first", "second"][which]);
        cx.as_part(role, |cx| cx.gather(ty.with_bits(bits).with_lanes(2 * ty.lanes()), &lanes))
    });
    by_registers(cx, instruction, 2 * bits, operands)
}
