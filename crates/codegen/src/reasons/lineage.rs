//! What each node stands for. It is noted as nodes take each other's places, and is read only to explain.

use crate::graph::{Graph, op};
use rustc_hash::FxHashMap;
use whyasm_rules::{DecisionId, NodeId};

/// What the code that made a value says of it.
#[derive(Clone, Debug)]
pub(crate) enum Label {
    /// What it is within a sequence. Up to its first comma, that is its name too.
    Part(String),
    /// The whole purpose of its instruction.
    Purpose(String),
}

#[derive(Clone, Copy, Debug, Default)]
struct Link {
    /// The node whose place it took, and the decision by which it did.
    replaces: Option<(NodeId, Option<DecisionId>)>,
    /// The first `pair` or `parts` that has it among several.
    holder: Option<NodeId>,
}

/// A forest, in which each tree is one value in all its forms.
#[derive(Default)]
pub(crate) struct Lineage {
    links: Vec<Link>,
    labels: FxHashMap<NodeId, Label>,
}

impl Lineage {
    fn link(&mut self, node: NodeId) -> &mut Link {
        if self.links.len() <= node.index() {
            self.links.resize(2 * node.index() + 64, Link::default());
        }
        &mut self.links[node.index()]
    }

    /// The forms of a value from this one back to its first, each with the decision that made it of the next.
    pub fn forms(&self, node: NodeId) -> impl Iterator<Item = (NodeId, Option<DecisionId>)> {
        let replaced = |node: NodeId| self.links.get(node.index())?.replaces;
        let nodes = std::iter::successors(Some(node), move |&node| Some(replaced(node)?.0));
        nodes.map(move |node| (node, replaced(node).and_then(|link| link.1)))
    }

    pub fn first_form(&self, node: NodeId) -> NodeId {
        self.forms(node).last().map_or(node, |form| form.0)
    }

    /// A value that is older than `first_new` has a purpose already, and keeps it.
    pub fn note_replacement(
        &mut self,
        graph: &Graph,
        [old, new]: [NodeId; 2],
        first_new: usize,
        by: Option<DecisionId>,
    ) {
        let first = self.first_form(new);
        if first.index() < first_new || first == self.first_form(old) {
            return;
        }
        self.link(first).replaces = Some((old, by));
        self.note_wrapper(graph, new, first_new);
    }

    /// Takes back that a decision's result replaces its subject, as it has turned out to be only a step towards that.
    pub fn note_step(&mut self, result: NodeId, by: DecisionId) {
        let made = self.forms(result).find(|form| form.1 == Some(by));
        made.into_iter().for_each(|(form, _)| self.link(form).replaces = None);
    }

    /// The same bits under another name are the same value.
    fn note_wrapper(&mut self, graph: &Graph, node: NodeId, first_new: usize) {
        let (outer, &[inner]) = (&graph[node], graph[node].operands.as_slice()) else { return };
        let is_same = match outer.op {
            op::VIEW | op::ZEROED | op::RESULT | op::PARTS => true,
            // Any other cast may move the bits to another kind of register, which is a step of its own.
            op::BITCAST => outer.ty.is_vector() && graph[inner].ty.is_vector(),
            op::TRUNC => !outer.ty.is_vector() && outer.ty.bits > 1 && graph[inner].ty.bits <= 64,
            _ => false,
        };
        if is_same {
            self.note_replacement(graph, [node, inner], first_new, None);
        }
    }

    pub fn note_parts(&mut self, graph: &Graph, holder: NodeId) {
        let node = &graph[holder];
        if matches!(node.op, op::PAIR | op::PARTS) && node.operands.len() > 1 {
            node.operands.iter().for_each(|&part| _ = self.link(part).holder.get_or_insert(holder));
        }
    }

    /// The `pair` or `parts` that a value is a part of, and its place there.
    pub fn holder(&self, graph: &Graph, node: NodeId) -> Option<(NodeId, u32)> {
        self.forms(node).find_map(|(form, _)| {
            let holder = self.links.get(form.index())?.holder?;
            Some((holder, graph[holder].operands.iter().position(|&part| part == form)? as u32))
        })
    }

    /// Constants are shared, so none has one purpose.
    pub fn give_label(&mut self, graph: &Graph, node: NodeId, first_new: usize, label: Label) {
        let first = self.first_form(node);
        if first.index() < first_new || graph.is_constant(first) {
            return;
        }
        self.note_wrapper(graph, node, first_new);
        self.labels.insert(first, label);
    }

    /// The label that says most of what a value is for.
    pub fn first_label(&self, node: NodeId) -> Option<&Label> {
        self.forms(node).filter_map(|(form, _)| self.labels.get(&form)).last()
    }

    /// The label that is nearest to this form of a value.
    pub fn label(&self, node: NodeId) -> Option<&Label> {
        self.forms(node).find_map(|(form, _)| self.labels.get(&form))
    }
}
