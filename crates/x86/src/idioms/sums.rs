//! Where only the sum of a vector's lanes is wanted, an instruction may add some of them up on the way.

use super::{by_registers, is_narrow};
use crate::features::Feature;
use crate::subtarget::Builder;
use crate::table::isa;
use whyasm_codegen::graph::{Graph, low_bits, op};
use whyasm_rules::{NodeId, PassRule, pass_rules};

pass_rules! {
    DISTANCES = optional Combine "x86.sum.distances" "Bytes, or their distances from other bytes, are added up eight at a time if only the sum of all lanes is wanted."
        llvm "X86PartialReduction::trySADReplacement in Target/X86/X86PartialReduction.cpp";
    PRODUCTS = optional Combine "x86.sum.products" "Products of 16-bit lanes are made and added in pairs if only the sum of all lanes is wanted."
        llvm "X86PartialReduction::tryMAddReplacement in Target/X86/X86PartialReduction.cpp";
}

/// A parameter that turns out to be read otherwise may spoil another, so many times over.
const MAX_ROUNDS: usize = 4;

/// What the users of a vector take from it.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    /// At most the sum of all its lanes.
    Total,
    /// That, and the sum of these lanes, which ends up in this scalar.
    Lanes(NodeId, u64),
    More,
}

impl Need {
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Total, need) | (need, Self::Total) => need,
            (Self::Lanes(sum, these), Self::Lanes(other, those)) if sum == other && these & those == 0 => {
                Self::Lanes(sum, these | those)
            }
            _ => Self::More,
        }
    }
}

/// For each node, whether nothing but the sum of its lanes matters.
fn totals(graph: &Graph, uses: &[u32]) -> Option<Vec<bool>> {
    let (mut is_total, mut is_read) = (vec![true; uses.len()], vec![false; uses.len()]);
    for _ in 0..MAX_ROUNDS {
        let (mut needs, mut is_settled) = (vec![Need::Total; uses.len()], true);
        for edge in graph.order.iter().flat_map(|&block| &graph.blocks[block as usize].successors) {
            for (param, arg) in graph.blocks[edge.block as usize].params.iter().zip(&edge.args) {
                is_read[arg.index()] = true;
                needs[arg.index()] = if is_total[param.index()] { needs[arg.index()] } else { Need::More };
            }
        }
        for id in (0..uses.len() as u32).rev().map(NodeId).filter(|id| uses[id.index()] > 0) {
            let node = &graph[id];
            let has_total_reader = is_read[id.index()];
            let part = if let Need::Lanes(sum, _) = needs[id.index()] { sum } else { id };
            let need = match needs[id.index()] {
                _ if !node.ty.is_vector() || node.ty.lanes() > 64 => Need::More,
                Need::Lanes(_, lanes) if lanes == low_bits(node.ty.lanes()) => Need::Total,
                // One user wants the total, and another a part of it.
                Need::Lanes(..) if has_total_reader => Need::More,
                need => need,
            };
            let was_total = std::mem::replace(&mut is_total[id.index()], need == Need::Total);
            is_settled &= node.op != op::PARAM || was_total == (need == Need::Total) || !node.ty.is_vector();
            let mut pass = |operand: NodeId, need: Need| {
                is_read[operand.index()] |= need == Need::Total;
                needs[operand.index()] = needs[operand.index()].and(need);
            };
            let lane = |sum, at: u32| 1u64.checked_shl(at).map_or(Need::More, |bit| Need::Lanes(sum, bit));
            match (node.op, need) {
                (op::EXTRACT, _) => pass(node.operands[0], lane(id, node.payload as u32)),
                // Two shuffles may each bring a part of one vector.
                (op::ADD, Need::Total) => node.operands.iter().for_each(|&operand| {
                    let all = Need::Lanes(id, low_bits(node.ty.lanes()));
                    pass(operand, if graph[operand].op == op::SHUFFLE { all } else { need });
                }),
                (op::ADD, _) | (op::SUB, Need::Total) => node.operands.iter().for_each(|&operand| pass(operand, need)),
                (op::SHUFFLE, Need::Total | Need::Lanes(..)) => {
                    let wanted = if let Need::Lanes(_, lanes) = need { lanes } else { u64::MAX };
                    let sum = if has_total_reader { id } else { part };
                    let moved = (0..node.ty.lanes()).filter(|at| wanted >> at & 1 == 1);
                    moved.filter_map(|at| graph.moved_lane(id, at)?).for_each(|(from, at)| pass(from, lane(sum, at)));
                }
                _ => node.operands.iter().for_each(|&operand| pass(operand, Need::More)),
            }
        }
        if is_settled {
            return Some(is_total);
        }
    }
    None
}

/// The two unsigned values that this is the distance between.
fn distance(graph: &Graph, id: NodeId) -> Option<[NodeId; 2]> {
    let &[left, right] = &graph[id].operands[..] else { return None };
    let (&[a, b], others) = (&graph[left].operands[..], &graph[right].operands[..]) else { return None };
    let is_distance = match [id, left, right].map(|node| graph[node].op) {
        [op::OR, op::USUB_SAT, op::USUB_SAT] => others == [b, a],
        [op::SUB, op::UMAX, op::UMIN] => others == [a, b] || others == [b, a],
        _ => false,
    };
    is_distance.then_some([a, b])
}

/// What an instruction could add up: its rule, and the values that it takes, of which the second may be left out.
fn terms(cx: &Builder, id: NodeId) -> Option<(&'static PassRule, NodeId, Option<NodeId>)> {
    let (graph, ty) = (&cx.graph, cx.graph[id].ty);
    if ty.size() < 128 || ty.lanes() < 4 || !matches!(ty.bits, 16 | 32 | 64) || !ty.lanes().is_power_of_two() {
        return None;
    }
    let (is_byte, is_short) = (|it| is_narrow(cx, it, 8, false), |it| ty.bits == 32 && is_narrow(cx, it, 16, true));
    let is_byte_test = |test: NodeId| graph[test].op == op::ICMP && graph[graph[test].operands[0]].ty.bits == 8;
    // SSE4.1 widens as it loads, which for so few lanes is less work than clearing the others.
    let is_long = ty.lanes() >= 8 || !cx.target.features.has(Feature::Sse41);
    let found = match (graph[id].op, &graph[id].operands[..]) {
        (op::ABS, &[inner]) => match (graph[inner].op, &graph[inner].operands[..]) {
            (op::SUB, &[a, b]) if is_byte(a) && is_byte(b) => Some((&DISTANCES, a, Some(b))),
            _ => None,
        },
        (op::ZEXT, &[narrow]) if graph[narrow].ty.bits == 8 || is_byte_test(narrow) => {
            Some(distance(graph, narrow).map_or((&DISTANCES, id, None), |[a, b]| (&DISTANCES, a, Some(b))))
        }
        (op::MUL, &[a, b]) if is_short(a) && is_short(b) => Some((&PRODUCTS, a, Some(b))),
        (op::SEXT, &[narrow]) if graph[narrow].ty.bits == 16 && is_short(id) => Some((&PRODUCTS, id, None)),
        _ => None,
    };
    found.filter(|&(rule, _, other)| is_long || other.is_some() && std::ptr::eq(rule, &DISTANCES))
}

/// A vector with zeros after its lanes, as far as `count`.
fn padded(cx: &mut Builder, vector: NodeId, count: u32) -> NodeId {
    let ty = cx.graph[vector].ty;
    let zeros = cx.int(ty, 0);
    let lanes: Vec<_> = (0..count).map(|at| Some(if at < ty.lanes() { (vector, at) } else { (zeros, 0) })).collect();
    cx.gather(ty.with_lanes(count), &lanes)
}

fn add_up(cx: &mut Builder, id: NodeId) -> Option<NodeId> {
    let (ty, (rule, a, b)) = (cx.graph[id].ty, terms(cx, id)?);
    let is_distance = std::ptr::eq(rule, &DISTANCES);
    let (instruction, bits, sum_bits) = if is_distance { (isa::PSADBW, 8, 64) } else { (isa::PMADDWD, 16, 32) };
    let remark = || {
        let work = match (is_distance, b.is_some()) {
            (true, true) => "`psadbw` adds up the distances of eight bytes at a time",
            (true, false) => "`psadbw` adds up eight bytes at a time, as their distances from 0",
            (false, true) => "`pmaddwd` multiplies 16-bit lanes and adds each two products",
            (false, false) => "`pmaddwd` by 1 adds each two 16-bit lanes",
        };
        format!("Only the sum of all its lanes is wanted, so {work}.")
    };
    cx.fire(cx.attempt(rule, id).remarking(remark).superseding(), |cx| {
        let count = ty.lanes().max(128 / bits);
        let b = b.unwrap_or_else(|| cx.int(ty, (!is_distance).into()));
        let [a, b] = [a, b].map(|wide| cx.resize(op::ZEXT, bits, wide));
        // Whatever a zero is multiplied by, the product adds nothing.
        let operands = [padded(cx, a, count), if is_distance { padded(cx, b, count) } else { cx.slice(b, 0, count) }];
        let role = || "a few sums that stand in for its lanes".to_owned();
        cx.as_part(role, |cx| {
            let sums = by_registers(cx, instruction, sum_bits, operands);
            let sums = cx.cast(op::BITCAST, cx.graph[sums].ty.recut(ty.lane()), sums);
            padded(cx, sums, ty.lanes())
        })
    })
}

pub fn run(cx: &mut Builder) {
    let nodes = (0..cx.graph.node_count() as u32).map(NodeId);
    let is_sum = |id: NodeId| cx.graph[id].op == op::EXTRACT && cx.graph[cx.graph[id].operands[0]].op == op::ADD;
    if !nodes.clone().any(is_sum) {
        return;
    }
    cx.count_uses();
    let Some(is_total) = totals(&cx.graph, &cx.uses) else { return };
    cx.map_nodes(|cx, old, operands| {
        let id = cx.copy(old, operands);
        is_total[old.index()].then(|| add_up(cx, id)).flatten().unwrap_or(id)
    });
}
