//! The graph builder: every node is put through the rules as it is made.

mod ask;
mod construct;
mod cursor;
pub(crate) mod demand;
mod divide;
pub(crate) mod fold;
mod functions;
mod host;
pub(crate) mod lanes;
pub(crate) mod passes;
mod record;
mod rulebook;
pub(crate) mod select;

pub(crate) use cursor::Cursor;
pub(crate) use rulebook::rule_functions_of;
pub use rulebook::{RuleFunction, Rulebook};

use crate::graph::{FLOATING, Facts, Graph, Node, Operands, Predicate, op};
use crate::journal::{Failure, Journal, Settings};
use crate::target::{Habits, Machinery, RegisterTypes};
use crate::view::View;
use whyasm_ir::{Arrange, Diagnostic, DiagnosticKind, Flags};
use whyasm_rules::{Bindings, Group, Host, NodeId, Op, Outline, RuleId, RuleValue, Stage, Ty, Variant, Verdict};

/// Rules nested deeper than this are taken to be in a cycle.
const MAX_DEPTH: usize = 160;
/// The most nodes that one function may come to, old and new together: at least, more for each IR instruction, and at most.
const MAX_NODES: (usize, usize, usize) = (1_500_000, 100, 8_000_000);

/// What rewriting remembers.
#[derive(Default)]
struct Memo {
    /// What each node has been rewritten to in this stage.
    rewritten: Vec<Option<NodeId>>,
    /// The same for the pass before. A node that it left alone need not go through its rules again.
    earlier: Vec<Option<NodeId>>,
    /// The rules whose results are being built, outermost first.
    active: Vec<RuleId>,
    /// For each node at the start of a pass, its uses and what has taken its place.
    replacements: Vec<(u32, NodeId)>,
    selection: select::Memo,
    max_nodes: usize,
    /// The rules of the group `lower` apply.
    is_lowering: bool,
}

/// The memory of a function that is done, for the next to use.
#[derive(Default)]
pub(crate) struct Storage(Graph, Vec<u32>, Memo);

/// Makes the nodes of one function. Passes on the graph work through it.
pub struct Builder<'a, T: Machinery> {
    pub target: &'a T,
    pub state: T::State,
    pub graph: Graph,
    pub journal: Journal<'a>,
    pub habits: Habits,
    /// The function's number in the module, for its labels.
    pub number: usize,
    /// How often each node is used. It is exact when a shared pass starts, and an estimate for nodes made since.
    pub uses: Vec<u32>,
    pub(crate) types: RegisterTypes,
    pub(crate) cursor: Cursor,
    /// The last node that was asked for and existed already. It is kept only to explain.
    pub(crate) twin: Option<NodeId>,
    functions: &'a [RuleFunction<T>],
    memo: Memo,
}

impl<'a, T: Machinery> Builder<'a, T> {
    pub(crate) fn new(
        target: &'a T,
        functions: &'a [RuleFunction<T>],
        journal: Journal<'a>,
        number: usize,
        Storage(graph, mut uses, mut memo): Storage,
    ) -> Self {
        uses.clear();
        memo.rewritten.clear();
        memo.earlier.clear();
        memo.is_lowering = false;
        Self {
            target,
            state: T::State::default(),
            graph: graph.recycled(),
            journal,
            habits: target.habits(),
            number,
            uses,
            types: target.register_types(),
            cursor: Cursor::default(),
            twin: None,
            functions,
            memo,
        }
    }

    pub(crate) fn into_parts(self) -> (T::State, Storage) {
        (self.state, Storage(self.graph, self.uses, self.memo))
    }

    /// Frees what only serves to make nodes. No more may be made.
    pub(crate) fn release(&mut self) {
        (self.memo, self.uses) = Default::default();
        self.graph.forget_index();
    }

    pub fn view(&self) -> View<'_> {
        View { graph: &self.graph, journal: &self.journal, target: self.target }
    }

    /// The IR's name for a value, a constant's value, or a description.
    pub fn name_of(&self, id: NodeId) -> String {
        self.view().name_of(id)
    }

    pub(crate) fn stage(&self) -> Stage {
        self.journal.stage
    }

    /// Makes room for a function of so many IR instructions.
    pub(crate) fn expect(&mut self, instructions: usize) {
        self.journal.decisions.reserve(if self.journal.settings.explain { 8 + 4 * instructions } else { 0 });
        self.graph.reserve(48 + 8 * instructions);
        self.memo.max_nodes = MAX_NODES.2.min(MAX_NODES.0 + MAX_NODES.1 * instructions);
    }

    /// Refuses the function, for the node that is in focus.
    pub fn fail(&mut self, kind: DiagnosticKind, message: String) {
        self.journal.fail(Diagnostic::new(kind, message), self.cursor.origin);
    }

    pub fn has_failed(&self) -> bool {
        self.journal.has_failed()
    }

    /// Fails, and gives a value to go on with until the pass ends.
    #[cold]
    pub fn give_up(&mut self, ty: Ty, kind: DiagnosticKind, message: String) -> NodeId {
        self.fail(kind, message);
        self.intern(op::POISON, ty, 0, &[])
    }

    fn give_up_on(&mut self, culprits: Vec<RuleId>, ty: Ty, message: String) -> NodeId {
        let fault = Diagnostic::new(DiagnosticKind::Internal, message);
        self.journal.blame(Failure { fault, origin: self.cursor.origin, culprits });
        self.poison(ty)
    }

    /// Fails because the rule being applied has asked for something that makes no sense.
    #[cold]
    pub fn misuse(&mut self, ty: Ty, what: String) -> NodeId {
        match self.memo.active.last() {
            Some(&rule) => {
                let id = &self.journal.settings.rulebook.set.rule(rule).id;
                self.give_up_on(vec![rule], ty, format!("the rule {id} makes {what}"))
            }
            None if self.stage() == Stage::Build => {
                self.give_up(ty, DiagnosticKind::Invalid, format!("there is no {what}"))
            }
            None => self.give_up(ty, DiagnosticKind::Internal, format!("a pass makes {what}")),
        }
    }

    /// Adds a node as it is, without trying any rule.
    pub fn intern(&mut self, op: Op, ty: Ty, payload: i64, operands: &[NodeId]) -> NodeId {
        self.intern_promising(Flags::default(), op, ty, payload, operands)
    }

    /// Likewise, for a user that may rely on `promises`.
    pub fn intern_promising(&mut self, promises: Flags, op: Op, ty: Ty, payload: i64, operands: &[NodeId]) -> NodeId {
        let graph = &self.graph;
        let all_float = || operands.iter().all(|&operand| graph[operand].block == FLOATING);
        let block = match op {
            op::CONST | op::POISON | op::UNDEF | op::SYMBOL | op::THREAD_LOCAL | op::FRAME => FLOATING,
            op::IMMEDIATE | op::RELOCATION | op::SLOT | op::NONE => FLOATING,
            op::BUILD if operands.iter().all(|&lane| graph.constant(lane).is_some() || graph.is_undefined(lane)) => {
                FLOATING
            }
            op::ADD
                if matches!(graph[operands[0]].op, op::SYMBOL | op::FRAME) && graph[operands[1]].op == op::CONST =>
            {
                FLOATING
            }
            op::LOAD | op::BITCAST | op::VIEW if all_float() => FLOATING,
            // What reads memory belongs where that memory is, even if a rule found it from another block.
            _ => match operands.first().map(|&first| &graph[first]) {
                Some(first) if first.ty == Ty::MEMORY || self.is_memory_operand(first) => first.block,
                _ => self.cursor.block,
            },
        };
        let facts = Facts { promises, position: self.cursor.position };
        let id = self.graph.intern((op, ty, block, payload), operands, facts, self.cursor.origin);
        if self.journal.settings.explain {
            self.attribute(id);
        }
        id
    }

    fn is_memory_operand(&self, node: &Node) -> bool {
        op::is_instruction(node.op)
            && node.operands.first().is_some_and(|&first| self.graph[first].ty == Ty::MEMORY)
            && self.target.traits(node.op).is_operand
    }

    /// The node for an operation, after every rule that applies to it.
    pub fn make(&mut self, op: Op, ty: Ty, payload: i64, operands: &[NodeId]) -> NodeId {
        self.make_promising(Flags::default(), op, ty, payload, operands)
    }

    /// Likewise, for a user that may rely on `promises`. What a rule puts in the node's place has none.
    pub fn make_promising(&mut self, promises: Flags, op: Op, ty: Ty, payload: i64, operands: &[NodeId]) -> NodeId {
        if self.has_failed() {
            return self.intern(op::POISON, ty, 0, &[]);
        }
        if op::is_instruction(op) {
            return self.intern_promising(promises, op, ty, payload, operands);
        }
        match (op, operands) {
            (op::ZEXT | op::SEXT | op::ANYEXT | op::TRUNC | op::BITCAST | op::VIEW, &[same])
                if self.graph[same].ty == ty =>
            {
                return same;
            }
            (_, &[a, b, ref rest @ ..]) if (op::commutes(op) || op == op::ICMP) && self.rank(a) > self.rank(b) => {
                let payload = if op == op::ICMP { Predicate::from_raw(payload).swapped().to_raw() } else { payload };
                let swapped: Operands = [b, a].iter().chain(rest).copied().collect();
                return self.make_promising(promises, op, ty, payload, &swapped);
            }
            _ => {}
        }
        if !self.graph.is_well_typed(op, ty, payload, operands) {
            return self.report_types(op, ty, operands);
        }
        let node = self.intern_promising(promises, op, ty, payload, operands);
        if self.stage() == Stage::Build { node } else { self.rewrite(node) }
    }

    #[cold]
    fn report_types(&mut self, op: Op, ty: Ty, operands: &[NodeId]) -> NodeId {
        let types: Vec<_> = operands.iter().map(|&operand| self.graph[operand].ty.to_string()).collect();
        self.misuse(ty, format!("`{}` from ({}) to {ty}", self.vocabulary().op(op).name, types.join(", ")))
    }

    /// Constants go to the right of an operation that commutes, so that rules need only look there.
    fn rank(&self, node: NodeId) -> u8 {
        u8::from(self.graph.is_constant(node)) + u8::from(self.graph[node].op == op::CONST)
    }

    #[inline]
    pub(crate) fn rewrite(&mut self, node: NodeId) -> NodeId {
        match self.memo.rewritten.get(node.index()) {
            Some(&Some(done)) => done,
            _ => self.rewrite_anew(node),
        }
    }

    fn rewrite_anew(&mut self, node: NodeId) -> NodeId {
        if self.memo.active.len() > MAX_DEPTH || self.graph.node_count() > self.memo.max_nodes {
            return self.meet_limit(self.graph[node].ty);
        }
        let is_settled = self.memo.earlier.get(node.index()) == Some(&Some(node));
        let simpler = if is_settled { None } else { self.simplify(node) };
        let result = simpler
            .or_else(|| match self.stage() {
                Stage::Combine => self.apply(Group::Combine, node),
                _ if is_settled && self.memo.is_lowering => None,
                _ => self.apply(Group::Legalise, node).or_else(|| self.legalise_types(node)),
            })
            .or_else(|| if self.memo.is_lowering { self.apply(Group::Lower, node) } else { None })
            .unwrap_or(node);
        if self.memo.rewritten.len() <= node.index() {
            self.memo.rewritten.resize(self.graph.node_count() + node.index() / 2 + 16, None);
        }
        self.memo.rewritten[node.index()] = Some(result);
        result
    }

    #[inline]
    fn simplify(&mut self, node: NodeId) -> Option<NodeId> {
        let op = self.graph[node].op;
        let simpler = match op {
            op::EXTRACT | op::INSERT | op::BUILD | op::SHUFFLE | op::HALF | op::CONCAT => self.simplify_lanes(node),
            _ => self.fold(node),
        };
        (simpler.or_else(|| self.apply(Group::Simplify, node)))
            .or_else(|| if op::is_lanewise(op) { self.simplify_bits(node) } else { None })
    }

    #[cold]
    fn meet_limit(&mut self, ty: Ty) -> NodeId {
        if self.memo.active.len() > MAX_DEPTH {
            return self.report_cycle(ty, self.memo.active[MAX_DEPTH / 2..].to_vec());
        }
        self.give_up(ty, DiagnosticKind::Limit, format!("the function grows past {} operations", self.memo.max_nodes))
    }

    #[cold]
    fn report_cycle(&mut self, ty: Ty, rules: Vec<RuleId>) -> NodeId {
        let mut ids: Vec<&str> =
            rules.iter().map(|&rule| self.journal.settings.rulebook.set.rule(rule).id.as_str()).collect();
        ids.arrange();
        ids.dedup();
        self.give_up_on(rules, ty, format!("rewriting does not end: a cycle through {}", ids.join(", ")))
    }

    /// Applies the first rule of a group that fires on a node.
    #[inline(always)]
    pub(crate) fn apply(&mut self, group: Group, node: NodeId) -> Option<NodeId> {
        self.apply_which(group, node).map(|(_, result)| result)
    }

    #[inline(always)]
    fn apply_which(&mut self, group: Group, node: NodeId) -> Option<(RuleId, NodeId)> {
        if self.journal.settings.question.is_some() {
            self.ask(group, node);
        }
        let variants = self.journal.settings.rulebook.set.variants(group, self.graph[node].op);
        if variants.is_empty() || self.has_failed() { None } else { self.apply_first(variants, node) }
    }

    fn apply_first(&mut self, variants: &[Variant], node: NodeId) -> Option<(RuleId, NodeId)> {
        let outline = Outline::of(self, node);
        let first = variants.iter().position(|variant| variant.might_match(&outline))?;
        let (Settings { switches, explain, .. }, mut bindings) = (self.journal.settings, Bindings::default());
        let mut remaining = variants[first..].iter().filter(|variant| variant.might_match(&outline));
        let (winner, decision) = if explain {
            self.try_aloud(&mut remaining, node, &mut bindings)?
        } else {
            let fires = |variant: &&Variant| {
                switches.is_on(variant.rule) && variant.test(self, node, &mut bindings) == Verdict::Passed
            };
            (remaining.find(fires)?, None)
        };
        let result = self.under(winner.rule, decision, |cx| winner.apply(cx, &mut bindings));
        if let Some(decision) = decision.filter(|_| self.journal.settings.draws()) {
            self.note_remark(decision, winner, &bindings);
        }
        Some((winner.rule, result))
    }

    pub fn is_used_once(&self, node: NodeId) -> bool {
        self.uses.get(node.index()).is_none_or(|&count| count <= 1)
    }
}
