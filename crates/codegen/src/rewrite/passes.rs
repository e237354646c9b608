//! The passes that rewrite a whole function: combining, legalising and selecting.

use super::Lowering;
use crate::graph::{FLOATING, Operands, Source, op};
use smallvec::{SmallVec, smallvec};
use whyasm_ir::DiagnosticKind;
use whyasm_rules::{Group, Host, NodeId, RuleId, Stage, pass_rules};

pass_rules! {
    DECIDED = optional Combine "combine.branch.decided" "A branch on a constant always goes the same way, so the other edge is dropped.";
}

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

impl Lowering<'_> {
    /// Makes new nodes belong where `node` does.
    pub fn focus(&mut self, node: NodeId) {
        (self.block, self.position) = (self.graph[node].block, self.graph.facts(node).position);
        self.source = Source { origin: self.graph.source(node).origin, decision: None, copy_of: Some(node) };
    }

    fn inherit_name(&mut self, old: NodeId, new: NodeId) {
        if self.settings.explain
            && old != new
            && !self.names.contains_key(&new)
            && let Some(name) = self.names.get(&old)
        {
            self.names.insert(new, name.clone());
        }
    }

    /// Puts every live node through `visit`, operands first. It is given the node and its new operands.
    pub fn map_nodes(&mut self, mut visit: impl FnMut(&mut Self, NodeId, &[NodeId]) -> NodeId) {
        let old_uses = self.uses.clone();
        self.uses.resize(2 * old_uses.len(), 0);
        let mut operands = Vec::with_capacity(16);
        let mut map: Vec<NodeId> = (0..old_uses.len() as u32).map(NodeId).collect();
        for (index, &uses) in old_uses.iter().enumerate().filter(|&(_, &uses)| uses > 0) {
            let old = NodeId(index as u32);
            operands.clear();
            operands.extend(self.graph[old].operands.iter().map(|operand| map[operand.index()]));
            self.focus(old);
            let new = visit(self, old, &operands);
            if new != old {
                if self.uses.len() <= new.index() {
                    self.uses.resize(2 * self.graph.node_count(), 0);
                }
                // An operand that takes its user's place has lost that use.
                self.uses[new.index()] += uses - u32::from(operands.contains(&new));
                self.inherit_name(old, new);
            }
            map[index] = new;
        }
        self.graph.map_roots(|node| map[node.index()]);
    }

    /// The node with other operands of the same values, without trying any rule.
    pub fn copy(&mut self, id: NodeId, operands: &[NodeId]) -> NodeId {
        let (node, promises) = (&self.graph[id], self.graph.facts(id).promises);
        if node.operands.iter().eq(operands) {
            id
        } else {
            self.intern_promising(promises, node.op, node.ty, node.payload, operands)
        }
    }

    fn start(&mut self, stage: Stage) {
        self.stage = stage;
        self.uses = self.graph.prune();
        self.rewritten.resize(self.rewritten.len().max(3 * self.uses.len()), None);
    }

    fn remake(&mut self, old: NodeId, operands: &[NodeId]) -> NodeId {
        let node = &self.graph[old];
        if node.operands.iter().eq(operands) {
            self.rewrite(old)
        } else {
            self.make_promising(self.graph.facts(old).promises, node.op, node.ty, node.payload, operands)
        }
    }

    pub(crate) fn combine(&mut self) {
        self.start(Stage::Combine);
        self.map_nodes(Self::remake);
        self.drop_decided_branches();
    }

    pub(crate) fn legalise(&mut self) {
        self.combined = std::mem::take(&mut self.rewritten);
        self.start(Stage::Legalise);
        self.limit_wide_products();
        let mut replaced = rustc_hash::FxHashMap::default();
        for block in 0..self.graph.blocks.len() {
            for param in std::mem::take(&mut self.graph.blocks[block].params) {
                self.focus(param);
                replaced.insert(param, self.legal_param(param));
            }
        }
        self.map_nodes(
            |cx, old, operands| if cx.graph[old].op == op::PARAM { replaced[&old] } else { cx.remake(old, operands) },
        );
        for block in SmallVec::<[u32; 8]>::from_slice(&self.graph.order) {
            let mut successors = std::mem::take(&mut self.graph.blocks[block as usize].successors);
            for edge in &mut successors {
                for arg in std::mem::take(&mut edge.args) {
                    self.focus(arg);
                    self.block = block;
                    self.flatten(arg, &mut edge.args);
                }
            }
            self.graph.blocks[block as usize].successors = successors;
        }
        self.drop_decided_branches();
    }

    /// Puts the legalised function through the rules again, now with the group `lower`. Its blocks and their
    /// parameters stay as they are.
    pub fn lower(&mut self) {
        (self.is_lowering, self.rewritten) = (true, Vec::new());
        self.start(Stage::Legalise);
        self.map_nodes(Self::remake);
    }

    fn drop_decided_branches(&mut self) {
        for block in SmallVec::<[u32; 8]>::from_slice(&self.graph.order) {
            let exit = self.graph.blocks[block as usize].exit;
            let (op::BRANCH, &[memory, condition]) = (self.graph[exit].op, self.graph[exit].operands.as_slice()) else {
                continue;
            };
            let Some(value) = self.graph.constant(condition).or(self.graph.is_undefined(condition).then_some(0)) else {
                continue;
            };
            self.focus(exit);
            if self.decide(self.attempt(&DECIDED, exit)).is_some() {
                let block = &mut self.graph.blocks[block as usize];
                block.exit = memory;
                block.successors.remove(usize::from(value != 0));
            }
        }
    }

    /// Selects from the roots down, so that a rule sees its operands before they are instructions and can take them in.
    pub(crate) fn select(&mut self) {
        self.start(Stage::Select);
        let mut progress = vec![Progress::Fresh; 4 * self.graph.node_count()];
        for block in SmallVec::<[u32; 8]>::from_slice(&self.graph.order) {
            let block = &self.graph.blocks[block as usize];
            let arguments = block.successors.iter().flat_map(|edge| edge.args.iter().copied());
            for root in arguments.chain([block.exit]).collect::<Operands>() {
                self.select_tree(root, &mut progress);
            }
        }
        if self.failure.is_none() {
            self.graph.map_roots(|node| if let Progress::Done(new) = progress[node.index()] { new } else { node });
            self.start(Stage::Refine);
        }
    }

    fn select_tree(&mut self, root: NodeId, progress: &mut Vec<Progress>) {
        // Each node with the number of replacements that led to it from a node of the legalised function.
        let mut stack: SmallVec<[(NodeId, u32); 32]> = smallvec![(root, 0)];
        while let Some(&(node, generation)) = stack.last().filter(|_| self.failure.is_none()) {
            let next = match progress[node.index()] {
                Progress::Fresh if !op::is_selected(self.graph[node].op) => self.select_node(node, progress),
                Progress::Fresh | Progress::Waiting => {
                    progress[node.index()] = Progress::Waiting;
                    let is_pending = |operand: &&NodeId| !matches!(progress[operand.index()], Progress::Done(_));
                    match self.graph[node].operands.iter().find(is_pending) {
                        Some(&operand) => operand,
                        None => self.refine_node(node, progress),
                    }
                }
                Progress::Replaced(new, _) => new,
                Progress::Done(_) => node,
            };
            match (progress[next.index()], progress[node.index()]) {
                (Progress::Done(selected), Progress::Replaced(..) | Progress::Done(_)) => {
                    progress[node.index()] = Progress::Done(selected);
                    self.inherit_name(node, selected);
                    stack.pop();
                }
                (Progress::Fresh, _) if next.index() < self.uses.len() => stack.push((next, 0)),
                (Progress::Fresh, _) if generation < MAX_REPLACEMENTS + 4 * self.graph[next].ty.lanes() => {
                    stack.push((next, generation + 1))
                }
                _ => {
                    let rule = |&(node, _): &(NodeId, u32)| {
                        if let Progress::Replaced(_, rule) = progress[node.index()] { rule } else { None }
                    };
                    let start = stack
                        .iter()
                        .rposition(|&(node, _)| node == next)
                        .unwrap_or(stack.len() - generation as usize / 2);
                    self.report_cycle(self.graph[next].ty, stack[start..].iter().filter_map(rule).collect());
                }
            }
        }
    }

    /// Notes a node's progress, with room for the nodes that have been made since.
    fn advance(&self, progress: &mut Vec<Progress>, node: NodeId, state: Progress) {
        if progress.len() < self.graph.node_count() {
            progress.resize(2 * self.graph.node_count(), Progress::Fresh);
        }
        progress[node.index()] = state;
    }

    fn select_node(&mut self, node: NodeId, progress: &mut Vec<Progress>) -> NodeId {
        self.focus(node);
        self.stage = Stage::Select;
        let selected = (self.apply_which(Group::Select, node).map(|(rule, new)| (Some(rule), new)))
            .or_else(|| self.target.select(self, node).map(|new| (None, new)))
            .or_else(|| self.apply_which(Group::Expand, node).map(|(rule, new)| (Some(rule), new)));
        let (rule, new) = selected.unwrap_or_else(|| (None, self.refuse(node)));
        self.advance(progress, node, Progress::Replaced(new, rule));
        new
    }

    pub fn refuse(&mut self, node: NodeId) -> NodeId {
        let node = &self.graph[node];
        let from = node.operands.last().map(|&operand| self.graph[operand].ty).filter(|&from| from != node.ty);
        let types = from.map_or_else(|| format!("on {}", node.ty), |from| format!("from {from} to {}", node.ty));
        let message = format!("no rule lowers `{}` {types}", self.vocabulary().op(node.op).name);
        self.give_up(node.ty, DiagnosticKind::Unsupported, message)
    }

    /// Puts an instruction on its selected operands, and then tries the rules that look at those.
    fn refine_node(&mut self, id: NodeId, progress: &mut Vec<Progress>) -> NodeId {
        self.focus(id);
        self.stage = Stage::Refine;
        let mut node = self.graph[id].clone();
        let mut is_changed = false;
        for operand in &mut node.operands {
            if let Progress::Done(selected) = progress[operand.index()] {
                is_changed |= std::mem::replace(operand, selected) != selected;
            }
        }
        // Views are followed recursively, so they must not pile up.
        if node.op == op::VIEW && self.graph[node.operands[0]].op == op::VIEW {
            (node.operands[0], is_changed) = (self.graph[node.operands[0]].operands[0], true);
        }
        if self.block == FLOATING && node.operands.iter().any(|&operand| self.graph[operand].block != FLOATING) {
            self.fail(DiagnosticKind::Internal, "a constant is made from a value".into());
        }
        let (rule, new) = if is_changed {
            (None, self.intern(node.op, node.ty, node.payload, &node.operands))
        } else if let Some((rule, new)) = self.apply_which(Group::Refine, id) {
            (Some(rule), new)
        } else {
            progress[id.index()] = Progress::Done(id);
            return id;
        };
        self.advance(progress, id, Progress::Replaced(new, rule));
        new
    }
}
