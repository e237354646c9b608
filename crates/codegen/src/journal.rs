//! What has been decided about one function, and what went wrong with it. Only the fault and the switches are ever
//! read to decide.

use crate::mir::{Origin, VReg};
use crate::reasons::{Ir, Lineage};
use crate::regalloc::{Checker, Event};
use crate::rewrite::Rulebook;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;
use whyasm_ir::{Diagnostic, DiagnosticKind, SymbolId, Variable};
use whyasm_rules::picture::Picture;
use whyasm_rules::{Attempt, Decision, DecisionId, NodeId, Outcome, PassRule, RuleId, Stage, Stop, Switches, Variant};

/// What a request asks beside the assembly.
#[derive(Clone, Copy)]
pub enum Question<'a> {
    /// The code after each pass.
    Stages,
    /// About these variants, with those of a rule side by side, and the IR instruction of this index, or else all.
    WhyNot { variants: &'a [&'a Variant], origin: Option<u32> },
}

/// What holds for every function of a request.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub rulebook: &'a Rulebook,
    pub switches: &'a Switches,
    pub explain: bool,
    /// Decisions get their reasons alone.
    pub is_brief: bool,
    /// Absent unless each allocation is to be proved. It is a pointer so that a program may do without its code.
    pub checker: Option<Checker>,
    /// Where each line of the reader's text starts in the source. It is empty unless reasons are asked for.
    pub line_starts: &'a [u32],
    /// What the source's debug information calls its values. It is empty then too.
    pub variables: &'a [Variable<'a>],
    /// The most registers of one kind that values may take.
    pub most_registers: Option<u32>,
    pub question: Option<Question<'a>>,
}

impl Settings<'_> {
    /// Whether decisions get their guards, code and pictures.
    pub fn draws(&self) -> bool {
        self.explain && !self.is_brief
    }
}

/// A rule that has fired. It has a decision only if explanations were asked for.
#[derive(Clone, Copy, Debug)]
pub struct Fired {
    pub(crate) rule: RuleId,
    pub decision: Option<DecisionId>,
}

impl Fired {
    /// The origin of an instruction that this rule adds to the machine IR.
    pub fn origin(self) -> Origin {
        self.decision.map_or(Origin::Unexplained, |decision| Origin::Decision(decision.0))
    }
}

/// The first fault of a function. After it, no rule is tried and no pass runs.
pub(crate) struct Failure {
    pub fault: Diagnostic,
    /// The IR instruction that it arose in.
    pub origin: Option<u32>,
    /// The rules that it names.
    pub culprits: Vec<RuleId>,
}

/// What the IR calls its values and blocks.
#[derive(Default)]
pub(crate) struct Names {
    /// Where each node's name lies in `text`. It is empty for a node without one.
    spans: Vec<(u32, u32)>,
    /// Likewise for the result of each IR instruction.
    results: Vec<(u32, u32)>,
    text: String,
    /// Where those names start that end in the number of an aggregate's member.
    members: FxHashSet<u32>,
    pub blocks: Vec<String>,
    /// By their numbers in the graph: the IR's symbols, and the addresses of its stack variables.
    pub symbols: FxHashMap<u32, SymbolId>,
    pub slots: FxHashMap<u32, NodeId>,
    /// Those of values that a pass on machine code has added.
    pub registers: FxHashMap<VReg, String>,
}

impl Names {
    fn span(&self, node: NodeId) -> Option<(u32, u32)> {
        self.spans.get(node.index()).copied().filter(|(start, end)| start < end)
    }

    fn set(&mut self, node: NodeId, span: (u32, u32)) {
        if self.spans.len() <= node.index() {
            self.spans.resize(2 * node.index() + 64, (0, 0));
        }
        self.spans[node.index()] = span;
    }

    pub fn of(&self, node: NodeId) -> Option<&str> {
        self.span(node).map(|(start, end)| &self.text[start as usize..end as usize])
    }

    pub fn of_result(&self, instruction: u32) -> Option<&str> {
        let &(start, end) = self.results.get(instruction as usize).filter(|(start, end)| start < end)?;
        Some(&self.text[start as usize..end as usize])
    }

    pub fn give_result(&mut self, instruction: u32, name: &str) {
        let start = self.text.len() as u32;
        self.text.extend(["%", name]);
        self.results.resize(self.results.len().max(instruction as usize + 1), (0, 0));
        self.results[instruction as usize] = (start, self.text.len() as u32);
    }

    /// A node keeps the first name that it is given.
    pub fn give(&mut self, node: NodeId, pieces: &[&str]) {
        if self.span(node).is_none() {
            let start = self.text.len() as u32;
            self.text.extend(pieces.iter().copied());
            self.set(node, (start, self.text.len() as u32));
        }
    }

    pub fn give_member(&mut self, node: NodeId, pieces: &[&str]) {
        if self.span(node).is_none() {
            self.members.insert(self.text.len() as u32);
            self.give(node, pieces);
        }
    }

    pub fn is_member(&self, node: NodeId) -> bool {
        self.span(node).is_some_and(|(start, _)| self.members.contains(&start))
    }

    pub fn pass_on(&mut self, old: NodeId, new: NodeId) {
        if let (Some(span), None) = (self.span(old), self.span(new)) {
            self.set(new, span);
        }
    }
}

/// How far a journal has got.
#[derive(Clone, Copy)]
pub struct Bookmark {
    count: u32,
    pictures: usize,
}

pub struct Journal<'a> {
    pub settings: Settings<'a>,
    /// That of the pass at work. The driver sets it.
    pub(crate) stage: Stage,
    pub(crate) failure: Option<Box<Failure>>,
    pub(crate) decisions: Vec<Decision>,
    pub(crate) names: Names,
    pub ir: Ir<'a>,
    pub(crate) lineage: Lineage,
    /// For each block that the target has judged so, whether lanes may go different ways at its end.
    pub(crate) divergent_branches: FxHashMap<u32, bool>,
    /// The pairs of the IR's blocks whose order a pass of the target has explained.
    pub(crate) explained_orders: FxHashSet<[u32; 2]>,
    /// The blocks of machine IR that start in the middle of one of the IR's.
    pub(crate) sequels: FxHashSet<u32>,
    /// Why an instruction, the second node, takes a constant or a copy in a register, where its target has said.
    pub(crate) operand_needs: FxHashMap<[NodeId; 2], String>,
    /// What led the allocator to each of its decisions.
    pub(crate) moves: FxHashMap<u32, Event>,
    /// Those of the function as a whole.
    pub(crate) pictures: Vec<Rc<Picture>>,
    /// For each rule, the answer so far to the question "why not?", and the node that it concerns.
    pub(crate) closest_misses: Vec<(Stop, NodeId)>,
    /// The IR instruction of that question, as the group `combine` meets it.
    pub(crate) asked_node: Option<NodeId>,
}

impl<'a> Journal<'a> {
    pub(crate) fn new(settings: Settings<'a>, ir: Ir<'a>) -> Self {
        let (failure, decisions, names, lineage, divergent_branches, pictures, closest_misses) = Default::default();
        let (stage, (explained_orders, sequels, operand_needs, moves)) = (Stage::Build, Default::default());
        Self {
            settings,
            stage,
            failure,
            decisions,
            names,
            ir,
            lineage,
            divergent_branches,
            explained_orders,
            sequels,
            operand_needs,
            moves,
            pictures,
            closest_misses,
            asked_node: None,
        }
    }

    /// `origin` is the index of the IR instruction that is being lowered.
    pub fn attempt(&self, rule: &'static PassRule, subject: Option<NodeId>, origin: Option<u32>) -> Attempt {
        Attempt::new(rule, subject, self.settings.explain).brief(self.settings.is_brief).at(origin)
    }

    pub fn is_on(&self, rule: &'static PassRule) -> bool {
        self.settings.rulebook.set.find_declared(rule).is_some_and(|id| self.settings.switches.is_on(id))
    }

    /// Records the outcome of an attempt, and says whether the rule fires.
    pub fn decide(&mut self, attempt: Attempt) -> Option<Fired> {
        if !attempt.passed && !self.settings.explain {
            return None;
        }
        let Some(rule) = self.settings.rulebook.set.find_declared(attempt.rule) else {
            let fault = format!("the rule {} is not declared", attempt.rule.id);
            self.fail(Diagnostic::new(DiagnosticKind::Internal, fault), attempt.origin);
            return None;
        };
        let outcome = Outcome::of(attempt.passed, self.settings.switches.is_on(rule))?;
        let decision = self.settings.explain.then(|| self.record(attempt.into_decision(rule, self.stage, outcome)));
        (outcome == Outcome::Fired).then_some(Fired { rule, decision })
    }

    /// Likewise for a rule that has no guards.
    pub(crate) fn decide_plainly(
        &mut self,
        rule: &'static PassRule,
        subject: NodeId,
        origin: Option<u32>,
    ) -> Option<Fired> {
        match self.settings.rulebook.set.find_declared(rule) {
            Some(rule) if !self.settings.explain => {
                self.settings.switches.is_on(rule).then_some(Fired { rule, decision: None })
            }
            _ => self.decide(self.attempt(rule, Some(subject), origin)),
        }
    }

    pub(crate) fn record(&mut self, decision: Decision) -> DecisionId {
        self.decisions.push(decision);
        DecisionId(self.decisions.len() as u32 - 1)
    }

    /// The index that the next decision will have.
    pub fn decision_count(&self) -> u32 {
        self.decisions.len() as u32
    }

    pub fn bookmark(&self) -> Bookmark {
        Bookmark { count: self.decision_count(), pictures: self.pictures.len() }
    }

    /// Forgets what has been decided and drawn since, for a pass that starts again.
    pub fn rewind(&mut self, Bookmark { count, pictures }: Bookmark) {
        self.pictures.truncate(pictures);
        self.decisions.truncate(count as usize);
        self.moves.retain(|&index, _| index < count);
    }

    /// Notes that a decision says why the second block follows the first, so that layout need not.
    pub fn note_order(&mut self, pair: [u32; 2]) {
        self.explained_orders.insert(pair);
    }

    /// Notes that a block of machine IR goes on with the IR's block that an earlier one has begun.
    pub fn note_sequel(&mut self, block: u32) {
        self.sequels.extend(self.settings.explain.then_some(block));
    }

    /// Says why an instruction takes a constant or a copy in a register. Those are shared, so each user has its own reason.
    pub fn note_operand_need(&mut self, operand: NodeId, user: NodeId, need: String) {
        self.operand_needs.entry([operand, user]).or_insert(need);
    }

    /// Names a value that has no node.
    pub fn name_register(&mut self, vreg: VReg, name: String) {
        self.names.registers.insert(vreg, name);
    }

    /// For a copy, a spill or a reload, what forced it.
    pub fn cause_of_move(&self, origin: Origin) -> Option<Event> {
        if let Origin::Decision(index) = origin { self.moves.get(&index).copied() } else { None }
    }

    /// Keeps what these decisions have remarked out of reasons, as a later one has made it untrue.
    pub fn mute_remarks(&mut self, decisions: &[u32]) {
        for &index in decisions {
            let words = self.decisions.get_mut(index as usize).and_then(|decision| decision.words.as_mut());
            words.and_then(|words| words.remark.as_mut()).into_iter().for_each(String::clear);
        }
    }

    /// Notes whether lanes may go different ways at the end of a block.
    pub fn note_branch(&mut self, block: u32, is_divergent: bool) {
        if self.settings.explain {
            self.divergent_branches.insert(block, is_divergent);
        }
    }

    pub fn fail(&mut self, fault: Diagnostic, origin: Option<u32>) {
        self.blame(Failure { fault, origin, culprits: Vec::new() });
    }

    #[cold]
    pub(crate) fn blame(&mut self, failure: Failure) {
        self.failure.get_or_insert_with(|| Box::new(failure));
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }
}
