//! Puts two 16-bit lanes in one register, wherever they come from.

use crate::hardware::table::isa;
use crate::prepare::divergence;
use crate::subtarget::Builder;
use whyasm_codegen::graph::{Graph, op};
use whyasm_rules::{NodeId, Ty};

const WORD: Ty = Ty::int(32);
/// A value, and whether the lane is the high half of its register. Absent if nothing reads the lane.
type Half = Option<(NodeId, bool)>;

fn half_holding(graph: &Graph, mut lane: NodeId) -> Half {
    let mut is_high = false;
    loop {
        match (graph[lane].op, graph[lane].operands.as_slice()) {
            (op::POISON | op::UNDEF, _) => return None,
            (op::BITCAST | op::TRUNC, &[source]) if graph[source].ty.size() <= 32 => lane = source,
            (op::LSHR, &[source, by]) if !is_high && graph[lane].ty == WORD && graph.constant(by) == Some(16) => {
                (lane, is_high) = (source, true)
            }
            _ => return Some((lane, is_high)),
        }
    }
}

/// Selects a built vector, an insertion or a shuffle.
pub fn select(cx: &mut Builder, id: NodeId) -> NodeId {
    let (graph, node) = (&cx.graph, &cx.graph[id]);
    let ty = node.ty;
    let half = |lane: u32| match (node.op, node.operands.as_slice()) {
        (op::BUILD, lanes) => half_holding(graph, lanes[lane as usize]),
        (op::INSERT, &[_, scalar]) if node.payload == i64::from(lane) => half_holding(graph, scalar),
        (op::INSERT, &[vector, _]) => Some((vector, lane == 1)),
        _ => cx.graph.moved_lane(id, lane).flatten().map(|(source, lane)| (source, lane == 1)),
    };
    if ty != ty.with_bits(16).with_lanes(2) || !matches!(node.op, op::BUILD | op::INSERT | op::SHUFFLE) {
        return cx.misuse(ty, format!("a pair of lanes from {}", cx.name_of(id)));
    }
    let is_zero = |half: Half| half.is_some_and(|(source, _)| graph.constant(source) == Some(0));
    let (low, high) = (half(0), half(1));
    let zeros = (is_zero(low), is_zero(high));
    let is_scalar = divergence::is_scalar(cx, id);
    let word = |cx: &mut Builder, source| cx.cast(op::VIEW, WORD, source);
    let with = |cx: &mut Builder, op, source, constant| {
        let source = word(cx, source);
        cx.binary_with(op, source, constant)
    };
    let packed = match (low, high) {
        (None, None) => cx.poison(WORD),
        (Some((source, false)), None) | (None, Some((source, true))) => source,
        (Some((source, false)), Some((same, true))) if source == same => source,
        (Some((source, true)), _) if high.is_none() || zeros.1 => with(cx, op::LSHR, source, 16),
        (_, Some((source, false))) if low.is_none() || zeros.0 => with(cx, op::SHL, source, 16),
        (Some((source, false)), _) if zeros.1 => with(cx, op::AND, source, 0xffff),
        (Some((low, low_half)), Some((high, high_half))) if is_scalar => {
            let low = if low_half && !high_half { with(cx, op::LSHR, low, 16) } else { low };
            let pack = if !high_half {
                isa::S_PACK_LL_B32_B16
            } else if low_half {
                isa::S_PACK_HH_B32_B16
            } else {
                isa::S_PACK_LH_B32_B16
            };
            cx.intern(pack, WORD, 0, &[low, high])
        }
        (Some((low, low_half)), Some((high, high_half))) => {
            // Each byte of the selector names one of the eight bytes of the two sources, the second's first.
            let selector = 0x0504_0100 + 0x0202 * i64::from(low_half) + 0x0202_0000 * i64::from(high_half);
            let role = || format!("{id}, as each byte of {selector:#x} picks one of the 8 bytes of two registers");
            let selector = cx.int(WORD, selector);
            cx.as_part(role, |cx| cx.intern(isa::V_PERM_B32, WORD, 0, &[high, low, selector]))
        }
        (Some((source, _)), None) | (None, Some((source, _))) => source,
    };
    cx.cast(op::VIEW, ty, packed)
}
