//! The passes that rewrite a whole function: combining, legalising and selecting.

use super::Lowering;
use crate::graph::{FLOATING, Operands, Source, op};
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
        self.block = self.graph[node].block;
        self.source = Source { origin: self.graph.source(node).origin, decision: None, copy_of: Some(node) };
    }

    fn inherit_name(&mut self, old: NodeId, new: NodeId) {
        if old != new
            && !self.names.contains_key(&new)
            && let Some(name) = self.names.get(&old)
        {
            self.names.insert(new, name.clone());
        }
    }

    /// Puts every live node through `visit`, operands first. It is given the node and its new operands.
    pub fn map_nodes(&mut self, mut visit: impl FnMut(&mut Self, NodeId, &[NodeId]) -> NodeId) {
        let old_uses = self.uses.clone();
        let mut map: Vec<NodeId> = (0..old_uses.len() as u32).map(NodeId).collect();
        for (index, &uses) in old_uses.iter().enumerate().filter(|&(_, &uses)| uses > 0) {
            let old = NodeId(index as u32);
            let operands: Operands = self.graph[old].operands.iter().map(|operand| map[operand.index()]).collect();
            self.focus(old);
            let new = visit(self, old, &operands);
            if new != old {
                self.uses.resize(self.graph.node_count(), 0);
                // An operand that takes its user's place has lost that use.
                self.uses[new.index()] += uses - u32::from(operands.contains(&new));
                self.inherit_name(old, new);
            }
            map[index] = new;
        }
        self.graph.map_roots(|node| map[node.index()]);
    }

    fn start(&mut self, stage: Stage) {
        self.stage = stage;
        self.uses = self.graph.prune();
    }

    fn remake(&mut self, old: NodeId, operands: &[NodeId]) -> NodeId {
        let node = &self.graph[old];
        if node.operands.as_slice() == operands {
            self.rewrite(old)
        } else {
            self.make(node.op, node.ty, node.payload, operands)
        }
    }

    pub(crate) fn combine(&mut self) {
        self.start(Stage::Combine);
        self.map_nodes(Self::remake);
        self.drop_decided_branches();
    }

    pub(crate) fn legalise(&mut self) {
        self.start(Stage::Legalise);
        self.rewritten.clear();
        let old_params: Vec<_> = self.graph.blocks.iter().map(|block| block.params.clone()).collect();
        let mut replaced = rustc_hash::FxHashMap::default();
        for (block, params) in old_params.iter().enumerate().filter(|(_, params)| !params.is_empty()) {
            self.graph.blocks[block].params.clear();
            for &param in params {
                self.focus(param);
                replaced.insert(param, self.legal_param(param));
            }
        }
        self.map_nodes(
            |cx, old, operands| if cx.graph[old].op == op::PARAM { replaced[&old] } else { cx.remake(old, operands) },
        );
        for block in self.graph.order.clone() {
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

    fn drop_decided_branches(&mut self) {
        for block in self.graph.order.clone() {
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
        let mut progress = Vec::new();
        for block in self.graph.order.clone() {
            let block = &self.graph.blocks[block as usize];
            let arguments = block.successors.iter().flat_map(|edge| edge.args.iter().copied());
            for root in arguments.chain([block.exit]).collect::<Vec<_>>() {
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
        let mut stack = vec![(root, 0)];
        while let Some(&(node, generation)) = stack.last().filter(|_| self.failure.is_none()) {
            progress.resize(self.graph.node_count(), Progress::Fresh);
            let mut wanted = Operands::new();
            match progress[node.index()] {
                Progress::Done(_) => _ = stack.pop(),
                Progress::Replaced(new, _) => match progress[new.index()] {
                    done @ Progress::Done(selected) => {
                        progress[node.index()] = done;
                        self.inherit_name(node, selected);
                    }
                    _ => wanted.push(new),
                },
                Progress::Fresh if !op::is_selected(self.graph[node].op) => {
                    progress[node.index()] = self.select_node(node)
                }
                Progress::Fresh => {
                    progress[node.index()] = Progress::Waiting;
                    let is_pending = |operand: &NodeId| !matches!(progress[operand.index()], Progress::Done(_));
                    wanted.extend(self.graph[node].operands.iter().rev().copied().filter(is_pending));
                }
                Progress::Waiting => progress[node.index()] = self.refine_node(node, progress),
            }
            for next in wanted {
                let generation = if next.index() < self.uses.len() { 0 } else { generation + 1 };
                if progress[next.index()] != Progress::Fresh
                    || generation > MAX_REPLACEMENTS + 4 * self.graph[next].ty.lanes()
                {
                    let rule = |&(node, _): &(NodeId, u32)| {
                        if let Progress::Replaced(_, rule) = progress[node.index()] { rule } else { None }
                    };
                    let start = stack
                        .iter()
                        .rposition(|&(node, _)| node == next)
                        .unwrap_or(stack.len() - generation as usize / 2);
                    self.report_cycle(self.graph[next].ty, stack[start..].iter().filter_map(rule).collect());
                }
                stack.push((next, generation));
            }
        }
    }

    fn select_node(&mut self, node: NodeId) -> Progress {
        self.focus(node);
        self.stage = Stage::Select;
        let selected = (self.apply_which(Group::Select, node).map(|(rule, new)| (Some(rule), new)))
            .or_else(|| self.target.select(self, node).map(|new| (None, new)))
            .or_else(|| self.apply_which(Group::Expand, node).map(|(rule, new)| (Some(rule), new)));
        let (rule, new) = selected.unwrap_or_else(|| (None, self.refuse(node)));
        Progress::Replaced(new, rule)
    }

    pub(crate) fn refuse(&mut self, node: NodeId) -> NodeId {
        let node = &self.graph[node];
        let from = node.operands.last().map(|&operand| self.graph[operand].ty).filter(|&from| from != node.ty);
        let types = from.map_or_else(|| format!("on {}", node.ty), |from| format!("from {from} to {}", node.ty));
        let message = format!("no rule lowers `{}` {types}", self.vocabulary().op(node.op).name);
        self.give_up(node.ty, DiagnosticKind::Unsupported, message)
    }

    /// Puts an instruction on its selected operands, and then tries the rules that look at those.
    fn refine_node(&mut self, id: NodeId, progress: &[Progress]) -> Progress {
        self.focus(id);
        self.stage = Stage::Refine;
        let node = &self.graph[id];
        let selected =
            |&operand: &NodeId| if let Progress::Done(new) = progress[operand.index()] { new } else { operand };
        let operands: Operands = node.operands.iter().map(selected).collect();
        if operands != node.operands {
            if self.block == FLOATING && operands.iter().any(|&operand| self.graph[operand].block != FLOATING) {
                self.fail(DiagnosticKind::Internal, "a constant is made from a value".into());
            }
            let node = &self.graph[id];
            return Progress::Replaced(self.intern(node.op, node.ty, node.payload, &operands), None);
        }
        self.apply_which(Group::Refine, id)
            .map_or(Progress::Done(id), |(rule, new)| Progress::Replaced(new, Some(rule)))
    }
}
