//! Selects from the roots down, so that a rule sees its operands before they are instructions and can take them in.

use super::Builder;
use crate::graph::{FLOATING, Node, Operands, op};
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
    /// The nodes that wait for the one at work, each with the number of replacements that led to it from a node of the legalised function.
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
    let (mut node, mut generation) = (root, 0);
    while !cx.has_failed() {
        // What the node waits for: an operand, or what takes its place.
        let next = match progress[node.index()] {
            Progress::Done(_) => node,
            Progress::Fresh if !op::is_selected(cx.graph[node].op) => select_node(cx, node, progress),
            Progress::Replaced(new, _) => new,
            Progress::Fresh | Progress::Waiting => {
                progress[node.index()] = Progress::Waiting;
                pending_operand(&cx.graph[node], progress)
                    .unwrap_or_else(|is_changed| refine_node(cx, node, is_changed, progress))
            }
        };
        match progress[next.index()] {
            Progress::Done(selected) => loop {
                progress[node.index()] = Progress::Done(selected);
                if cx.journal.settings.explain {
                    cx.journal.names.pass_on(node, selected);
                }
                let Some(below) = stack.pop() else { return };
                (node, generation) = below;
                if !matches!(progress[node.index()], Progress::Replaced(..)) {
                    break;
                }
            },
            Progress::Fresh
                if next.index() < cx.uses.len() || generation < MAX_REPLACEMENTS + 4 * cx.graph[next].ty.lanes() =>
            {
                stack.push((node, generation));
                (node, generation) = (next, if next.index() < cx.uses.len() { 0 } else { generation + 1 });
            }
            _ => {
                stack.push((node, generation));
                report_cycle(cx, next, progress, stack);
            }
        }
    }
}

/// The first operand that is not yet selected. Or else, whether any has been replaced.
#[inline]
fn pending_operand(node: &Node, progress: &[Progress]) -> Result<NodeId, bool> {
    let mut is_changed = false;
    for &operand in &node.operands {
        let Progress::Done(selected) = progress[operand.index()] else { return Ok(operand) };
        is_changed |= selected != operand;
    }
    Err(is_changed)
}

#[cold]
fn report_cycle<T: Machinery>(cx: &mut Builder<T>, next: NodeId, progress: &[Progress], stack: &[(NodeId, u32)]) {
    let rule =
        |&(node, _): &(NodeId, u32)| if let Progress::Replaced(_, rule) = progress[node.index()] { rule } else { None };
    let generation = stack.last().map_or(0, |last| last.1 as usize);
    let start = stack.iter().rposition(|&(node, _)| node == next).unwrap_or(stack.len() - generation / 2);
    cx.report_cycle(cx.graph[next].ty, stack[start..].iter().filter_map(rule).collect());
}

/// Notes what takes a node's place, with room for the nodes that have been made since.
#[inline]
fn replace<T: Machinery>(
    cx: &mut Builder<T>,
    progress: &mut Vec<Progress>,
    (old, first_new): (NodeId, usize),
    (rule, new): (Option<RuleId>, NodeId),
) -> NodeId {
    if progress.len() < cx.graph.node_count() {
        progress.resize(2 * cx.graph.node_count(), Progress::Fresh);
    }
    if cx.twin == Some(new) && progress[new.index()] != Progress::Fresh && !cx.graph[old].operands.contains(&new) {
        cx.note_merge(new);
    }
    cx.note_replacement(old, new, first_new);
    progress[old.index()] = Progress::Replaced(new, rule);
    new
}

fn select_node<T: Machinery>(cx: &mut Builder<T>, node: NodeId, progress: &mut Vec<Progress>) -> NodeId {
    cx.focus(node);
    cx.journal.stage = Stage::Select;
    let first_new = cx.graph.node_count();
    let selected = (cx.apply_which(Group::Select, node).map(|(rule, new)| (Some(rule), new)))
        .or_else(|| T::select(cx, node).map(|new| (None, new)))
        .or_else(|| cx.apply_which(Group::Expand, node).map(|(rule, new)| (Some(rule), new)))
        .unwrap_or_else(|| (None, cx.refuse(node)));
    replace(cx, progress, (node, first_new), selected)
}

/// Puts an instruction on its selected operands, and then tries the rules that look at those.
fn refine_node<T: Machinery>(
    cx: &mut Builder<T>,
    id: NodeId,
    is_changed: bool,
    progress: &mut Vec<Progress>,
) -> NodeId {
    cx.focus(id);
    cx.journal.stage = Stage::Refine;
    let (graph, node, first_new) = (&cx.graph, &cx.graph[id], cx.graph.node_count());
    let selected = |operand: NodeId| if let Progress::Done(new) = progress[operand.index()] { new } else { operand };
    if node.block == FLOATING && node.operands.iter().any(|&operand| graph[selected(operand)].block != FLOATING) {
        cx.fail(DiagnosticKind::Internal, "a constant is made from a value".into());
        return id;
    }
    // Views are followed recursively, so they must not pile up.
    let inner = (node.op == op::VIEW).then(|| &graph[selected(node.operands[0])]).filter(|inner| inner.op == op::VIEW);
    let refined = if let Some(inner) = inner {
        (None, cx.intern(op::VIEW, node.ty, node.payload, &[inner.operands[0]]))
    } else if is_changed {
        let mut node = node.clone();
        node.operands.iter_mut().for_each(|operand| *operand = selected(*operand));
        (None, cx.intern(node.op, node.ty, node.payload, &node.operands))
    } else if let Some((rule, new)) = cx.apply_which(Group::Refine, id) {
        (Some(rule), new)
    } else {
        progress[id.index()] = Progress::Done(id);
        return id;
    };
    replace(cx, progress, (id, first_new), refined)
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
