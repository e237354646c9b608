//! Work on whole vectors that the IR spells lane by lane, or by shuffles.

use crate::features::Feature;
use crate::subtarget::Builder;
use whyasm_codegen::graph::{Graph, Lane, Operands, Predicate, op};
use whyasm_ir::Arrange;
use whyasm_rules::{NodeId, Op, RuleValue, Ty};

/// Each has an instruction for lanes of every width, so that none is taken apart again.
const WHOLE: [Op; 9] = [op::AND, op::OR, op::XOR, op::ADD, op::SUB, op::FADD, op::FSUB, op::FMUL, op::FDIV];

type Step = (Op, [NodeId; 2]);

/// For each lane of a built vector, its operation and operands, if those are constants or lanes of few vectors.
fn steps(cx: &Builder, id: NodeId) -> Option<Vec<Option<Step>>> {
    let (graph, mut sources, mut first) = (&cx.graph, Operands::new(), None);
    let lane =
        |scalar: NodeId| (graph[scalar].op == op::EXTRACT).then(|| (graph[scalar].operands[0], graph[scalar].payload));
    let step = |&scalar: &NodeId| {
        let node = &graph[scalar];
        if graph.is_undefined(scalar) {
            return Some(None);
        }
        let (true, &[a, b]) = (WHOLE.contains(&node.op) && cx.is_used_once(scalar), &node.operands[..]) else {
            return None;
        };
        let is_sum = |op| op == op::FADD || op == op::FSUB;
        let leader = *first.get_or_insert(node.op);
        (node.op == leader || is_sum(node.op) && is_sum(leader)).then_some(())?;
        let [left, right] = [lane(a)?, if graph.is_constant(b) { lane(a)? } else { lane(b)? }];
        sources.extend([left.0, right.0]);
        Some(Some((node.op, if op::commutes(node.op) && right < left { [b, a] } else { [a, b] })))
    };
    let steps: Vec<_> = graph[id].operands.iter().map(step).collect::<Option<_>>()?;
    sources.arrange();
    sources.dedup();
    let count = steps.iter().flatten().count();
    (graph[id].op == op::BUILD && count >= 2 && sources.len() <= count.min(4) && graph[id].ty.bits >= 8)
        .then_some(steps)
}

pub fn is_lanewise(cx: &Builder, id: NodeId) -> bool {
    cx.graph[id].op == op::BUILD && steps(cx, id).is_some()
}

pub fn on_whole_vectors(cx: &mut Builder, id: NodeId) -> NodeId {
    let ty = cx.graph[id].ty;
    let Some(steps) = steps(cx, id) else { return cx.misuse(ty, "a vector operation from unlike lanes".into()) };
    let operands = [0, 1].map(|side| {
        let poison = cx.poison(ty.lane());
        let scalars: Operands = steps.iter().map(|step| step.map_or(poison, |(_, operands)| operands[side])).collect();
        cx.as_part(|| format!("each lane's {} operand", ["first", "second"][side]), |cx| cx.assemble(ty, &scalars))
    });
    let result = |(step, at): (&Option<(Op, _)>, u32)| step.map(|(op, _)| (cx.make(op, ty, 0, &operands), at));
    let lanes: Vec<Lane> = steps.iter().zip(0..).map(result).collect();
    cx.gather(ty, &lanes)
}

/// The two vectors whose even and odd lanes an operation on two shuffles pairs, within each 128 bits.
pub fn neighbours(graph: &Graph, id: NodeId) -> Option<[NodeId; 2]> {
    let (ty, mut sources) = (graph[id].ty, [None; 2]);
    let (&[left, right], run @ 2..) = (&graph[id].operands[..], 128 / ty.bits.max(1)) else { return None };
    [left, right].iter().all(|&it| graph[it].op == op::SHUFFLE && graph[it].ty == ty).then_some(())?;
    for at in 0..ty.lanes() {
        let Some((a, b)) = graph.moved_lane(left, at)?.zip(graph.moved_lane(right, at)?) else { continue };
        let (source, even) =
            (*sources[(at % run / (run / 2)) as usize].get_or_insert(a.0), at / run * run + at % (run / 2) * 2);
        let pair = [(source, even), (source, even + 1)];
        (graph[source].ty == ty && (pair == [a, b] || pair == [b, a] && op::commutes(graph[id].op))).then_some(())?;
    }
    Some([sources[0].or(sources[1])?, sources[1].or(sources[0])?])
}

/// The operands of a shuffle's difference and sum, if it takes its even lanes from the one and its odd ones from the other.
pub fn alternation(graph: &Graph, id: NodeId) -> Option<[NodeId; 2]> {
    let mut parts = [None; 2];
    for at in 0..graph[id].ty.lanes() {
        let Some((source, lane)) = graph.moved_lane(id, at)? else { continue };
        (lane == at && *parts[at as usize % 2].get_or_insert(source) == source).then_some(())?;
    }
    let (difference, sum) = (&graph[parts[0]?], &graph[parts[1]?]);
    let (op::FSUB, op::FADD, &[a, b]) = (difference.op, sum.op, &difference.operands[..]) else { return None };
    (sum.has_operands(&[a, b]) || sum.has_operands(&[b, a])).then_some([a, b])
}

/// The first lanes of the four runs that a shuffle interleaves.
pub fn four_runs(graph: &Graph, id: NodeId) -> Option<[(NodeId, u32); 4]> {
    let ty = Some(graph[id].ty).filter(|ty| ty.lanes() >= 16 && ty.lanes().is_power_of_two())?;
    let lane = |at: u32| graph.moved_lane(id, at).flatten();
    let starts = [lane(0)?, lane(1)?, lane(2)?, lane(3)?];
    let follows = |at: u32| {
        let (source, first) = starts[at as usize % 4];
        let is_same_number = |(found, lane)| {
            graph.constant_lane(found, lane).is_some_and(|it| Some(it) == graph.constant_lane(source, first))
        };
        lane(at).is_some_and(|found| found == (source, first + at / 4) || is_same_number(found))
    };
    let is_steady = |&(source, first): &(NodeId, u32)| {
        let same = |at| graph.constant_lane(source, at) == graph.constant_lane(source, first);
        first + ty.lanes() / 4 <= graph[source].ty.lanes() && (first..first + ty.lanes() / 4).all(same)
    };
    ((4..ty.lanes()).all(follows) && starts.iter().all(is_steady) && starts.iter().any(|&it| it != starts[0]))
        .then_some(starts)
}

/// Interleaves the runs in pairs, and then the pairs as lanes of twice the width.
pub fn in_two_rounds(cx: &mut Builder, id: NodeId) -> NodeId {
    let ty = cx.graph[id].ty;
    let Some(starts) = four_runs(&cx.graph, id) else {
        return cx.misuse(ty, "two rounds of what is no interleave".into());
    };
    let (count, wide) = (ty.lanes() / 4, Ty::int(2 * ty.bits));
    let interleave = |cx: &mut Builder, runs: [NodeId; 2]| {
        let lanes: Vec<Lane> = (0..2 * count).map(|at| Some((runs[at as usize % 2], at / 2))).collect();
        cx.gather(cx.graph[runs[0]].ty.with_lanes(2 * count), &lanes)
    };
    let pairs = [0, 2].map(|first| {
        let runs = [0, 1].map(|at| cx.slice(starts[first + at].0, starts[first + at].1, count));
        let pair = interleave(cx, runs);
        cx.cast(op::BITCAST, wide.with_lanes(count), pair)
    });
    let whole = interleave(cx, pairs);
    cx.cast(op::BITCAST, ty, whole)
}

/// A shuffle of one widened vector, as the same shuffle of what was widened.
pub fn before_widening(cx: &mut Builder, id: NodeId) -> NodeId {
    let (ty, lanes) = (cx.graph[id].ty, cx.graph.moved_lanes(id));
    let wide =
        cx.graph[id].operands.first().map(|&wide| cx.graph[wide].clone()).filter(|_| cx.graph[id].op == op::SHUFFLE);
    let Some((op, &[narrow])) = wide.as_ref().map(|wide| (wide.op, &wide.operands[..])) else {
        return cx.misuse(ty, "a shuffle of what was not widened".into());
    };
    let lanes: Vec<Lane> = lanes.into_iter().map(|lane| lane.map(|(_, at)| (narrow, at))).collect();
    let moved = cx.gather(cx.graph[narrow].ty.with_lanes(ty.lanes()), &lanes);
    cx.cast(op, ty, moved)
}

/// The size of the vector that a mask is made from, by a comparison or by keeping each lane's lowest bit.
pub fn mask_bits(graph: &Graph, mask: NodeId) -> u32 {
    match graph[mask].op {
        op::ICMP | op::FCMP | op::TRUNC => graph[graph[mask].operands[0]].ty.size(),
        op::AND | op::OR => graph[mask].operands.iter().map(|&it| first_bits(graph, it)).min().unwrap_or(0),
        _ => 0,
    }
}

/// Likewise, looking only along the first operands of logic.
fn first_bits(graph: &Graph, mask: NodeId) -> u32 {
    let is_logic = |id: &NodeId| matches!(graph[*id].op, op::AND | op::OR);
    let chain = std::iter::successors(Some(mask), |id| is_logic(id).then(|| graph[*id].operands[0]));
    chain.take(8).find(|id| !is_logic(id)).map_or(0, |made| mask_bits(graph, made))
}

/// A mask of half as many lanes, of which any or all hold just if any or all of this one's do.
pub fn folded_mask(cx: &mut Builder, is_any: bool, mask: NodeId) -> NodeId {
    let (node, logic) = (cx.graph[mask].clone(), if is_any { op::OR } else { op::AND });
    if node.ty.lanes() < 2 || node.ty.bits != 1 {
        return cx.misuse(node.ty, format!("a folded mask of a {}", node.ty));
    }
    let (half, count) = (node.ty.half(), node.ty.lanes() / 2);
    let halves = |cx: &mut Builder, whole: NodeId| [0, count].map(|first| cx.slice(whole, first, count));
    let merged = |cx: &mut Builder, logic: Op, whole: NodeId| {
        let [low, high] = halves(cx, whole);
        cx.binary(logic, low, high)
    };
    let can_test = cx.target.features.has(Feature::Sse41);
    let for_zero = if is_any { Predicate::NE } else { Predicate::EQ };
    match (node.op, &node.operands[..]) {
        (op::TRUNC, &[wide]) => {
            let both = merged(cx, logic, wide);
            cx.cast(op::TRUNC, half, both)
        }
        (op::ICMP, &[a, b])
            if Predicate::from_raw(node.payload) == for_zero && (can_test || cx.graph.constant(b) == Some(0)) =>
        {
            let differences = cx.binary(op::XOR, a, b);
            let both = merged(cx, op::OR, differences);
            cx.compare_with(for_zero, both, 0)
        }
        (op::ICMP | op::FCMP, &[a, b]) => {
            let (left, right) = (halves(cx, a), halves(cx, b));
            let [low, high] = [0, 1].map(|at| cx.make(node.op, half, node.payload, &[left[at], right[at]]));
            cx.binary(logic, low, high)
        }
        _ => merged(cx, logic, mask),
    }
}
