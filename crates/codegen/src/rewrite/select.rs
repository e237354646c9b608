//! Selects from the roots down, so that a rule sees its operands before they are instructions and can take them in.

use super::Builder;
use crate::graph::{FLOATING, Operands, op};
use crate::target::Machinery;
use whyasm_ir::DiagnosticKind;
use whyasm_rules::{Group, Host, NodeId, RuleId, Stage};

/// A chain of replacements longer than this is taken to be a cycle.
const MAX_REPLACEMENTS: u32 = 160;

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Fresh,
    /// Its operands are being selected.
    Waiting,
    Replaced(NodeId, Option<RuleId>),
    Done(NodeId),
}

#[derive(Default)]
pub(super) struct Memo {
    progress: Vec<Progress>,
    /// The nodes at work, each with the number of replacements that led to it from a node of the legalised function.
    stack: Vec<(NodeId, u32)>,
}

pub(crate) fn run<T: Machinery>(cx: &mut Builder<T>) {
    cx.count_uses();
    let mut memo = std::mem::take(&mut cx.memo.selection);
    memo.progress.clear();
    memo.progress.resize(2 * cx.graph.node_count(), Progress::Fresh);
    for place in 0..cx.graph.order.len() {
        let block = &cx.graph.blocks[cx.graph.order[place] as usize];
        let arguments = block.successors.iter().flat_map(|edge| edge.args.iter().copied());
        for root in arguments.chain([block.exit]).collect::<Operands>() {
            select_tree(cx, root, &mut memo);
        }
    }
    if !cx.has_failed() {
        cx.graph.map_roots(|node| if let Progress::Done(new) = memo.progress[node.index()] { new } else { node });
        cx.count_uses();
    }
    cx.memo.selection = memo;
}

fn select_tree<T: Machinery>(cx: &mut Builder<T>, root: NodeId, Memo { progress, stack }: &mut Memo) {
    stack.clear();
    stack.push((root, 0));
    while let Some(&(node, generation)) = stack.last().filter(|_| !cx.has_failed()) {
        let next = match progress[node.index()] {
            Progress::Fresh if !op::is_selected(cx.graph[node].op) => select_node(cx, node, progress),
            Progress::Fresh | Progress::Waiting => {
                progress[node.index()] = Progress::Waiting;
                let is_pending = |operand: &&NodeId| !matches!(progress[operand.index()], Progress::Done(_));
                match cx.graph[node].operands.iter().find(is_pending) {
                    Some(&operand) => operand,
                    None => refine_node(cx, node, progress),
                }
            }
            Progress::Replaced(new, _) => new,
            Progress::Done(_) => node,
        };
        match (progress[next.index()], progress[node.index()]) {
            (Progress::Done(selected), Progress::Replaced(..) | Progress::Done(_)) => {
                progress[node.index()] = Progress::Done(selected);
                if cx.journal.settings.explain {
                    cx.journal.names.pass_on(node, selected);
                }
                stack.pop();
            }
            (Progress::Fresh, _) if next.index() < cx.uses.len() => stack.push((next, 0)),
            (Progress::Fresh, _) if generation < MAX_REPLACEMENTS + 4 * cx.graph[next].ty.lanes() => {
                stack.push((next, generation + 1))
            }
            _ => {
                let rule = |&(node, _): &(NodeId, u32)| {
                    if let Progress::Replaced(_, rule) = progress[node.index()] { rule } else { None }
                };
                let start =
                    stack.iter().rposition(|&(node, _)| node == next).unwrap_or(stack.len() - generation as usize / 2);
                cx.report_cycle(cx.graph[next].ty, stack[start..].iter().filter_map(rule).collect());
            }
        }
    }
}

/// Notes what takes a node's place, with room for the nodes that have been made since.
fn replace<T: Machinery>(
    cx: &mut Builder<T>,
    progress: &mut Vec<Progress>,
    old: NodeId,
    (rule, new): (Option<RuleId>, NodeId),
) -> NodeId {
    if progress.len() < cx.graph.node_count() {
        progress.resize(2 * cx.graph.node_count(), Progress::Fresh);
    }
    if cx.twin == Some(new) && progress[new.index()] != Progress::Fresh && !cx.graph[old].operands.contains(&new) {
        cx.note_merge(new, |view| view.name_behind(old));
    }
    progress[old.index()] = Progress::Replaced(new, rule);
    new
}

fn select_node<T: Machinery>(cx: &mut Builder<T>, node: NodeId, progress: &mut Vec<Progress>) -> NodeId {
    cx.focus(node);
    cx.journal.stage = Stage::Select;
    let selected = (cx.apply_which(Group::Select, node).map(|(rule, new)| (Some(rule), new)))
        .or_else(|| T::select(cx, node).map(|new| (None, new)))
        .or_else(|| cx.apply_which(Group::Expand, node).map(|(rule, new)| (Some(rule), new)))
        .unwrap_or_else(|| (None, cx.refuse(node)));
    replace(cx, progress, node, selected)
}

/// Puts an instruction on its selected operands, and then tries the rules that look at those.
fn refine_node<T: Machinery>(cx: &mut Builder<T>, id: NodeId, progress: &mut Vec<Progress>) -> NodeId {
    cx.focus(id);
    cx.journal.stage = Stage::Refine;
    let mut node = cx.graph[id].clone();
    let mut is_changed = false;
    for operand in &mut node.operands {
        if let Progress::Done(selected) = progress[operand.index()] {
            is_changed |= std::mem::replace(operand, selected) != selected;
        }
    }
    // Views are followed recursively, so they must not pile up.
    if node.op == op::VIEW && cx.graph[node.operands[0]].op == op::VIEW {
        (node.operands[0], is_changed) = (cx.graph[node.operands[0]].operands[0], true);
    }
    if node.block == FLOATING && node.operands.iter().any(|&operand| cx.graph[operand].block != FLOATING) {
        cx.fail(DiagnosticKind::Internal, "a constant is made from a value".into());
    }
    let refined = if is_changed {
        (None, cx.intern(node.op, node.ty, node.payload, &node.operands))
    } else if let Some((rule, new)) = cx.apply_which(Group::Refine, id) {
        (Some(rule), new)
    } else {
        progress[id.index()] = Progress::Done(id);
        return id;
    };
    replace(cx, progress, id, refined)
}

impl<T: Machinery> Builder<'_, T> {
    pub fn refuse(&mut self, node: NodeId) -> NodeId {
        let node = &self.graph[node];
        let from = node.operands.last().map(|&operand| self.graph[operand].ty).filter(|&from| from != node.ty);
        let types = from.map_or_else(|| format!("on {}", node.ty), |from| format!("from {from} to {}", node.ty));
        let message = format!("no rule lowers `{}` {types}", self.vocabulary().op(node.op).name);
        self.give_up(node.ty, DiagnosticKind::Unsupported, message)
    }
}
