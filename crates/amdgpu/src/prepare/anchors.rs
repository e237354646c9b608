//! Finds the accesses whose constants are too large for their fields, and gives them anchors.

use super::checks;
use super::divergence::level_in;
use super::offsets;
use crate::address::{data_type, join, split};
use crate::hardware::access::Segment;
use crate::hardware::space;
use crate::state::levels::Level;
use crate::subtarget::Builder;
use rustc_hash::FxHashMap;
use whyasm_codegen::graph::{Access, Operands, op};
use whyasm_ir::Flags;
use whyasm_rules::{NodeId, Ty};

/// It is the last pass before selection, so what cannot be selected is refused here.
pub fn promote_offsets(cx: &mut Builder) {
    share_anchors(cx);
    checks::require_uniform_operands(cx);
}

/// Lets accesses whose constants are too large for their fields share the 64-bit add of an anchor.
fn share_anchors(cx: &mut Builder) {
    cx.count_uses();
    let mut found = Vec::new();
    for id in (0..cx.uses.len() as u32).map(NodeId) {
        if cx.uses[id.index()] == 0 {
            continue;
        }
        let node = &cx.graph[id];
        let (op::LOAD | op::STORE, &[_, address, ..]) = (node.op, node.operands.as_slice()) else { continue };
        let segment = match Access::unpack(node.payload).space {
            space::GLOBAL | space::CONSTANT => Segment::Global,
            space::FLAT => Segment::Flat,
            _ => continue,
        };
        let (block, op) = (node.block, node.op);
        if let (Some(base), constant) = split(&cx.graph, address)
            && !segment.reach(cx.target.chip.generation).contains(&constant)
            && level_in(cx, base, block) != Level::Scalar
            // An anchor then lies between the base and each flat access that uses it, and so in the same object.
            && (segment == Segment::Global || constant > 0 && cx.graph.facts(address).promises.has(Flags::INBOUNDS))
        {
            let key = (block, op.0, data_type(&cx.graph, id).size(), segment, base);
            found.push((id, offsets::Access { key, segment, constant, is_free: true }));
        }
    }
    if found.is_empty() {
        return;
    }
    found.sort_by_key(|&(id, _)| cx.graph.facts(id).position);
    let (nodes, accesses): (Vec<NodeId>, Vec<_>) = found.into_iter().unzip();
    let promotion =
        offsets::promote(&accesses, cx.target.chip.generation, cx.journal.settings.explain, |index, mut attempt| {
            (attempt.subject, attempt.origin) = (Some(nodes[index]), cx.graph.origin(nodes[index]));
            let remark =
                "The constant is too large for an offset field, so nearby accesses share one computed address.";
            cx.decide(attempt.remarking(|| remark.to_owned()))
        });
    let rebased: FxHashMap<_, _> =
        nodes.into_iter().zip(promotion.rebased).filter_map(|(id, to)| Some((id, to?))).collect();
    if rebased.is_empty() {
        return;
    }
    cx.map_nodes(|cx, id, operands| {
        let Some(to) = rebased.get(&id) else { return cx.copy(id, operands) };
        let (anchor, mut operands) = (promotion.anchors[to.anchor], Operands::from_slice(operands));

        let is_flat = Access::unpack(cx.graph[id].payload).space == space::FLAT;
        let promises = if is_flat { Flags::INBOUNDS } else { Flags::default() };
        cx.as_work_of(Some(anchor.fired), |cx| {
            let base = split(&cx.graph, operands[1]).0;
            let role = || format!("the shared address {} + {}", base.unwrap_or(id), anchor.constant);
            let shared = cx.as_part(role, |cx| join(cx, promises, Ty::int(64), base, anchor.constant));
            operands[1] = join(cx, promises, Ty::int(64), Some(shared), to.offset);
            cx.copy(id, &operands)
        })
    });
}
