//! Writes a value as the patterns that match it, for someone who starts a rule.

use crate::graph::op;
use crate::view::View;
use whyasm_rules::{NodeId, Ty};

const MAX_DEPTH: usize = 5;
const NAMES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

/// In the rules' notation.
#[derive(Debug)]
pub struct Pattern {
    pub text: String,
    /// Those that it gives to the values at its ends.
    pub names: &'static [&'static str],
}

/// The shallowest first. Empty if the value is no plain operation.
pub(super) fn matching(cx: View, root: NodeId) -> Vec<Pattern> {
    let to_depth = |depth| {
        let mut ends = Vec::new();
        let text = write(cx, root, cx.graph[root].ty, depth, &mut ends)?;
        Some(Pattern { text, names: &NAMES[..ends.len()] })
    };
    (1..=MAX_DEPTH).take_while(|_| is_plain(cx, root)).map_while(to_depth).collect()
}

fn is_plain(cx: View, id: NodeId) -> bool {
    let op = cx.graph[id].op;
    op::is_lanewise(op) && cx.vocabulary().op(op).buildable
}

/// Absent if there are more ends than names.
fn write(cx: View, id: NodeId, outer: Ty, depth: usize, ends: &mut Vec<NodeId>) -> Option<String> {
    let node = &cx.graph[id];
    let is_uniform = |&first: &i64| (1..node.ty.lanes()).all(|lane| cx.graph.constant_lane(id, lane) == Some(first));
    if let Some(number) = cx.graph.constant_lane(id, 0).filter(is_uniform).filter(|_| node.ty.is_int()) {
        return Some(number.to_string());
    }
    if depth > 0 && is_plain(cx, id) {
        let operands = node.operands.iter().map(|&operand| write(cx, operand, node.ty, depth - 1, ends));
        return Some(format!("({} {})", cx.heading(id), operands.collect::<Option<Vec<_>>>()?.join(" ")));
    }
    if let Some(place) = ends.iter().position(|&end| end == id) {
        return Some(NAMES[place].to_owned());
    }
    let name = NAMES.get(ends.len())?;
    ends.push(id);
    let lanes = if node.ty.is_vector() { format!("{}x", node.ty.lanes()) } else { String::new() };
    let class = if node.ty.is_int() { 'i' } else { 'f' };
    Some(if node.ty == outer { (*name).to_owned() } else { format!("{name}:{lanes}{class}{}", node.ty.bits) })
}
