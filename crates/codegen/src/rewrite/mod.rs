//! Rewriting: every node is put through the rules as it is made.

mod ask;
mod construct;
pub(crate) mod demand;
mod describe;
mod divide;
pub(crate) mod fold;
mod functions;
pub(crate) mod lanes;
pub(crate) mod passes;
mod record;
mod rulebook;

pub use ask::Question;
pub use describe::spell_lane;
pub use lanes::Lane;
pub use record::Fired;
pub use rulebook::{RuleFunction, Rulebook};

use crate::graph::{FLOATING, Facts, Graph, Node, Operands, Predicate, Source, op};
use crate::target::{Habits, RegisterTypes, Target};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use whyasm_ir::{Diagnostic, DiagnosticKind, Flags};
use whyasm_rules::picture::Picture;
use whyasm_rules::{
    Bindings, Decision, Group, Host, Miss, NodeId, Op, Outcome, Outline, RuleId, RuleValue, Stage, Switches, Ty,
    Variant, Verdict, Vocabulary,
};

/// Rules nested deeper than this are taken to be in a cycle.
const MAX_DEPTH: usize = 160;
/// The most nodes that one function may come to, old and new together: at least, more for each IR instruction, and at most.
const MAX_NODES: (usize, usize, usize) = (1_500_000, 100, 8_000_000);

/// What holds for every function of a request.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub rulebook: &'a Rulebook,
    pub switches: &'a Switches,
    pub explain: bool,
    /// Decisions get their reasons alone.
    pub is_brief: bool,
    pub verify: bool,
    pub question: Option<Question<'a>>,
}

impl Settings<'_> {
    /// Whether decisions get their guards, code and pictures.
    pub fn draws(&self) -> bool {
        self.explain && !self.is_brief
    }
}

/// One function on its way through the pipeline.
pub struct Lowering<'a> {
    pub graph: Graph,
    pub target: &'a dyn Target,
    pub settings: Settings<'a>,
    /// The function's number in the module, for its labels.
    pub number: usize,
    pub stage: Stage,
    /// The block of new nodes.
    pub block: u32,
    /// The [`Facts::position`] of new nodes.
    pub(crate) position: u32,
    /// The source of new nodes.
    pub source: Source,
    /// How often each node is used. It is exact when a pass starts, and an estimate for nodes made since.
    pub uses: Vec<u32>,
    pub(crate) types: RegisterTypes,
    pub habits: Habits,
    max_nodes: usize,
    /// The rules of the group `lower` apply.
    is_lowering: bool,
    pub(crate) decisions: Vec<Decision>,
    /// The IR's names for values, kept only to explain.
    pub(crate) names: FxHashMap<NodeId, Rc<str>>,
    pub(crate) block_names: Vec<String>,
    /// For each block that the target has judged so, whether lanes may go different ways at its end.
    pub(crate) divergent_branches: FxHashMap<u32, bool>,
    /// Those of the function as a whole.
    pub(crate) pictures: Vec<Rc<Picture>>,
    /// The answer so far to the question "why not?", and the node that it concerns.
    pub(crate) closest_miss: Option<(Miss, NodeId)>,
    /// The first fault, and the IR instruction that it arose in. After it, no rule is tried.
    pub(crate) failure: Option<(Diagnostic, Option<u32>)>,
    /// The rules that it names.
    pub(crate) culprits: Vec<RuleId>,
    /// What each node has been rewritten to in this stage.
    rewritten: Vec<Option<NodeId>>,
    /// The same for combining, once that is over. A node that it left alone need not be simplified again.
    combined: Vec<Option<NodeId>>,
    /// The rules whose results are being built, outermost first.
    active: Vec<RuleId>,
}

impl<'a> Lowering<'a> {
    pub fn new(target: &'a dyn Target, settings: Settings<'a>, number: usize) -> Self {
        Self {
            graph: Graph::default(),
            target,
            settings,
            number,
            stage: Stage::Build,
            block: 0,
            position: 0,
            source: Source::default(),
            uses: Vec::new(),
            types: target.register_types(),
            habits: target.habits(),
            max_nodes: MAX_NODES.0,
            is_lowering: false,
            decisions: Vec::new(),
            names: FxHashMap::default(),
            block_names: Vec::new(),
            divergent_branches: FxHashMap::default(),
            pictures: Vec::new(),
            closest_miss: None,
            failure: None,
            culprits: Vec::new(),
            rewritten: Vec::new(),
            combined: Vec::new(),
            active: Vec::new(),
        }
    }

    /// Makes room for a function of so many IR instructions.
    pub(crate) fn expect(&mut self, instructions: usize) {
        self.graph.reserve(32 + 6 * instructions);
        self.max_nodes = MAX_NODES.2.min(MAX_NODES.0 + MAX_NODES.1 * instructions);
    }

    pub fn fail(&mut self, kind: DiagnosticKind, message: String) {
        self.failure.get_or_insert((Diagnostic::new(kind, message), self.source.origin));
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    /// Fails, and gives a value to go on with until the pass ends.
    pub fn give_up(&mut self, ty: Ty, kind: DiagnosticKind, message: String) -> NodeId {
        self.fail(kind, message);
        self.intern(op::POISON, ty, 0, &[])
    }

    fn give_up_on(&mut self, culprits: Vec<RuleId>, ty: Ty, message: String) -> NodeId {
        if !self.has_failed() {
            self.culprits = culprits;
        }
        self.give_up(ty, DiagnosticKind::Internal, message)
    }

    /// Fails because the rule being applied has asked for something that makes no sense.
    pub fn misuse(&mut self, ty: Ty, what: String) -> NodeId {
        match self.active.last() {
            Some(&rule) => {
                let id = &self.settings.rulebook.set.rule(rule).id;
                self.give_up_on(vec![rule], ty, format!("the rule {id} makes {what}"))
            }
            None if self.stage == Stage::Build => {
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
                _ => self.block,
            },
        };
        self.graph.intern((op, ty, block, payload), operands, Facts { promises, position: self.position }, self.source)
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
        if self.failure.is_some() {
            return self.intern(op::POISON, ty, 0, &[]);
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
            let types: Vec<_> = operands.iter().map(|&operand| self.graph[operand].ty.to_string()).collect();
            let what = format!("`{}` from ({}) to {ty}", self.vocabulary().op(op).name, types.join(", "));
            return self.misuse(ty, what);
        }
        let node = self.intern_promising(promises, op, ty, payload, operands);
        if self.stage == Stage::Build || op::is_instruction(op) { node } else { self.rewrite(node) }
    }

    /// Constants go to the right of an operation that commutes, so that rules need only look there.
    fn rank(&self, node: NodeId) -> u8 {
        u8::from(self.graph.is_constant(node)) + u8::from(self.graph[node].op == op::CONST)
    }

    pub(crate) fn rewrite(&mut self, node: NodeId) -> NodeId {
        if let Some(&Some(done)) = self.rewritten.get(node.index()) {
            return done;
        }
        let ty = self.graph[node].ty;
        if self.active.len() > MAX_DEPTH {
            let cycle = self.active[MAX_DEPTH / 2..].to_vec();
            return self.report_cycle(ty, cycle);
        }
        if self.graph.node_count() > self.max_nodes {
            let message = format!("the function grows past {} operations", self.max_nodes);
            return self.give_up(ty, DiagnosticKind::Limit, message);
        }
        let is_simple = self.combined.get(node.index()) == Some(&Some(node));
        let simpler = if is_simple { None } else { self.simplify(node) };
        let result = simpler
            .or_else(|| match self.stage {
                Stage::Combine => self.apply(Group::Combine, node),
                _ => self.apply(Group::Legalise, node).or_else(|| self.legalise_types(node)),
            })
            .or_else(|| if self.is_lowering { self.apply(Group::Lower, node) } else { None })
            .unwrap_or(node);
        if self.rewritten.len() <= node.index() {
            self.rewritten.resize(2 * self.graph.node_count(), None);
        }
        self.rewritten[node.index()] = Some(result);
        result
    }

    fn simplify(&mut self, node: NodeId) -> Option<NodeId> {
        (self.fold(node).or_else(|| self.simplify_lanes(node)))
            .or_else(|| self.apply(Group::Simplify, node))
            .or_else(|| self.simplify_bits(node))
    }

    fn report_cycle(&mut self, ty: Ty, rules: Vec<RuleId>) -> NodeId {
        let mut ids: Vec<&str> = rules.iter().map(|&rule| self.settings.rulebook.set.rule(rule).id.as_str()).collect();
        ids.sort_unstable();
        ids.dedup();
        self.give_up_on(rules, ty, format!("rewriting does not end: a cycle through {}", ids.join(", ")))
    }

    /// Applies the first rule of a group that fires on a node.
    pub(crate) fn apply(&mut self, group: Group, node: NodeId) -> Option<NodeId> {
        self.apply_which(group, node).map(|(_, result)| result)
    }

    #[inline]
    fn apply_which(&mut self, group: Group, node: NodeId) -> Option<(RuleId, NodeId)> {
        if self.settings.question.is_some() {
            self.ask(group, node);
        }
        let variants = self.settings.rulebook.set.variants(group, self.graph[node].op);
        if variants.is_empty() || self.failure.is_some() { None } else { self.apply_first(variants, node) }
    }

    fn apply_first(&mut self, variants: &[Variant], node: NodeId) -> Option<(RuleId, NodeId)> {
        let Settings { switches, explain, .. } = self.settings;
        let outline = Outline::of(self, node);
        let first = variants.iter().position(|variant| variant.might_match(outline))?;
        let mut remaining = variants[first..].iter().filter(|variant| variant.might_match(outline));
        let mut bindings = Bindings::default();
        let winner = remaining.by_ref().find(|variant| {
            let is_on = switches.is_on(variant.rule);
            if !is_on && !explain {
                return false;
            }
            let verdict = variant.test(self, node, &mut bindings);
            match verdict {
                Verdict::Failed(_) if is_on => _ = self.record(variant, node, &bindings, verdict, Outcome::Rejected),
                Verdict::Passed if !is_on => _ = self.record(variant, node, &bindings, verdict, Outcome::Off),
                _ => {}
            }
            is_on && verdict == Verdict::Passed
        })?;
        let decision = self.record(winner, node, &bindings, Verdict::Passed, Outcome::Fired);
        for variant in remaining
            .take_while(|_| explain)
            .filter(|variant| variant.rule != winner.rule && switches.is_on(variant.rule))
        {
            let mut bindings = Bindings::default();
            if variant.test(self, node, &mut bindings) == Verdict::Passed {
                self.record(variant, node, &bindings, Verdict::Passed, Outcome::Outranked(winner.rule));
            }
        }
        Some((winner.rule, self.under(winner.rule, decision, |cx| winner.apply(cx, &mut bindings))))
    }

    pub fn is_used_once(&self, node: NodeId) -> bool {
        self.uses.get(node.index()).is_none_or(|&count| count <= 1)
    }
}

impl Host for Lowering<'_> {
    fn vocabulary(&self) -> &Vocabulary {
        &self.settings.rulebook.set.vocabulary
    }

    fn op(&self, node: NodeId) -> Op {
        self.graph[node].op
    }

    fn ty(&self, node: NodeId) -> Ty {
        self.graph[node].ty
    }

    fn payload(&self, node: NodeId) -> i64 {
        self.graph[node].payload
    }

    fn operands(&self, node: NodeId) -> &[NodeId] {
        &self.graph[node].operands
    }

    fn constant(&self, node: NodeId) -> Option<i64> {
        self.graph.constant(node)
    }

    fn name(&self, node: NodeId) -> String {
        self.name_of(node)
    }

    fn requirement(&self, op: Op, ty: Option<Ty>, root: NodeId) -> Option<(&'static str, bool)> {
        let root = &self.graph[root];
        let widest = || root.operands.iter().map(|&operand| self.graph[operand].ty).fold(root.ty, wider);
        self.target.requirement(op, ty.unwrap_or_else(widest))
    }

    fn call(&mut self, function: u16, arguments: &[i64]) -> i64 {
        (self.settings.rulebook.functions[usize::from(function)].call)(self, arguments)
    }

    fn build(&mut self, op: Op, ty: Ty, payload: i64, operands: &[NodeId]) -> NodeId {
        self.make(op, ty, payload, operands)
    }

    fn build_constant(&mut self, ty: Ty, value: i64) -> NodeId {
        if ty.is_value() && ty.bits > 0 {
            self.int(ty, value)
        } else {
            self.misuse(ty, format!("a constant of type {ty}"))
        }
    }

    fn reinterpret(&mut self, node: NodeId, ty: Ty) -> NodeId {
        self.cast(op::BITCAST, ty, node)
    }
}

fn wider(a: Ty, b: Ty) -> Ty {
    if b.size() > a.size() { b } else { a }
}
