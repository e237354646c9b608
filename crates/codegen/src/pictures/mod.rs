//! Pictures of what the shared passes work on. They are made only to explain.

mod flow;
mod lanes;
mod live;

pub(crate) use flow::flow;
pub use lanes::MovedByte;
pub(crate) use live::live_ranges;

use crate::graph::op;
use crate::view::View;
use whyasm_rules::picture::{KnownValue, Picture};
use whyasm_rules::{Decision, NodeId, Stage, Ty};

/// What a decision's nodes show. Nodes never change, so these are the facts that its guards saw.
pub(crate) fn of_decision(cx: View, decision: &Decision) -> Option<Picture> {
    let subject = decision.subject?;
    halves(cx, decision.stage, subject).or_else(|| lanes::lanes(cx, subject, decision.result?))
}

/// An operation on two 64-bit integers, on a target that holds each in two registers.
fn halves(cx: View, stage: Stage, subject: NodeId) -> Option<Picture> {
    let node = &cx.graph[subject];
    let is_wide = |id: &NodeId| cx.graph[*id].ty == Ty::int(64);
    let is_split = cx.target.register_types().word_bits == 32 && stage >= Stage::Legalise && op::is_lanewise(node.op);
    if !(is_split && node.operands.len() == 2 && node.operands.iter().chain([&subject]).all(is_wide)) {
        return None;
    }
    let value = |&id: &NodeId| {
        let known = cx.graph.known(id);
        KnownValue { label: cx.name_of(id), zeros: known.zeros, ones: known.ones }
    };
    Some(Picture::Halves(node.operands.iter().chain([&subject]).map(value).collect()))
}
