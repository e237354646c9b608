//! The scheduler's rules, and how their decisions are recorded.

use super::Scheduler;
use crate::graph::{FLOATING, op};
use crate::view::View;
use rustc_hash::FxHashMap;
use whyasm_rules::{Attempt, DecisionId, NodeId, PassRule, pass_rules};

pass_rules! {
    LATE = required Schedule "schedule.when-needed" "A value is computed when its first reader needs it, so that it holds a register no longer than it must.";
    pub(super) HUNGRY = optional Schedule "schedule.hungriest-first" "Of an instruction's operands, the one that takes the most registers to compute goes first, while the most are free."
        llvm "BURRSort in CodeGen/SelectionDAG/ScheduleDAGRRList.cpp";
    pub(super) SPARE = optional Schedule "schedule.reader-first" "An instruction that only reads a value goes before the one that overwrites it, which saves a copy."
        llvm "TwoAddressInstructionImpl::rescheduleKillAboveMI in CodeGen/TwoAddressInstructionPass.cpp";
    pub(super) BEFORE_CALL = optional Schedule "schedule.before-call" "What the IR computes before a call stays before it, or all of its operands would have to outlive the call.";
    pub(super) AT_ONCE = optional Schedule "schedule.flags.at-once" "Flags are read as soon as they are set, before another instruction overwrites them.";
    pub(crate) CONSTANT = required Schedule "schedule.constant" "A constant or an address belongs to no block. It is made where it is first needed, again in each block and after each call.";
    AGAIN = required Schedule "schedule.flags.again" "Flags cannot be kept in a register, so where they have been overwritten, the instruction that set them runs again.";
}

/// A choice to place the first node before the second. It comes to nothing if the first turns out to need the second.
pub(super) struct Preference([NodeId; 2], Attempt);

impl Scheduler<'_, '_> {
    fn view(&self) -> View<'_> {
        View { graph: self.graph, journal: self.journal, target: self.target }
    }

    fn attempt(&self, rule: &'static PassRule, id: NodeId, reason: impl FnOnce(View) -> String) -> Attempt {
        self.journal.attempt(rule, Some(id), self.graph.origin(id)).saying(|| reason(self.view()))
    }

    /// Whether a rule fires for a node. Its decision comes with it, if there is one.
    pub(super) fn decide(
        &mut self,
        rule: &'static PassRule,
        id: NodeId,
        reason: impl FnOnce(View) -> String,
    ) -> Option<Option<DecisionId>> {
        if !self.journal.settings.explain {
            return self.journal.is_on(rule).then_some(None);
        }
        self.journal.decide(self.attempt(rule, id, reason)).map(|fired| fired.decision)
    }

    /// Whether a rule puts one node before another. That is recorded once it has come about.
    pub(super) fn prefer(
        &mut self,
        rule: &'static PassRule,
        pair: [NodeId; 2],
        reason: impl FnOnce(View) -> String,
    ) -> bool {
        if !self.journal.settings.explain || !self.journal.is_on(rule) {
            return self.decide(rule, pair[0], reason).is_some();
        }
        self.preferences.push(Preference(pair, self.attempt(rule, pair[0], reason)));
        true
    }

    /// Records what has come about now that a node has its place.
    pub(super) fn explain_place(&mut self, id: NodeId) {
        while self.preferences.last().is_some_and(|last| self.is_placed(last.0[0])) {
            let last =
                self.preferences.pop().filter(|&Preference([first, second], _)| first == id && !self.is_placed(second));
            last.into_iter().for_each(|Preference(_, attempt)| _ = self.journal.decide(attempt));
        }
        for index in 0..self.study.values(id).len() {
            let value = self.study.values(id)[index];
            if std::mem::take(&mut self.study[value].is_late) && self.graph[value].block == self.block {
                self.decide(&LATE, value, |view| {
                    format!("nothing needs {} before {} does", view.phrase_for(value), view.phrase_for(id))
                });
            }
        }
        let (node, position) = (&self.graph[id], self.graph.facts(id).position);
        if node.block != FLOATING && op::is_instruction(node.op) {
            let is_asked_for = self.stack.last().is_some_and(|&reader| self.study.values(reader).contains(&id));
            self.study[id].is_late = is_asked_for && position < self.latest && self.journal.names.of(id).is_some();
            self.latest = self.latest.max(position);
        }
    }

    /// The decision to run an instruction for the sake of a reader of its flags, unless this is its only run.
    pub(super) fn explain_repetition(&mut self, setter: NodeId, reader: NodeId) -> Option<DecisionId> {
        let is_elsewhere = ![FLOATING, self.block].contains(&self.graph[setter].block);
        let reason = |view: View| {
            let fate = if is_elsewhere { "were set in another block" } else { "have been overwritten" };
            let (reader, setter) = (view.instruction_for(reader), view.instruction_for(setter));
            format!(
                "{reader} needs the flags that {setter} sets. Those {fate}, and whyasm never saves flags, so it runs again."
            )
        };
        let attempt = self.journal.attempt(&AGAIN, Some(setter), self.graph.origin(setter));
        let attempt = attempt.for_purpose(|| reason(self.view()));
        if self.runs_elsewhere(setter) { self.journal.decide(attempt)?.decision } else { None }
    }

    /// Gives each constant among a block's steps, from `start` on, the decision that says whom it is for.
    pub(super) fn explain_constants(&mut self, start: usize) {
        let graph = self.graph;
        let mut needs = FxHashMap::default();
        for edge in graph.blocks[self.block as usize].successors.iter().rev() {
            for (argument, &param) in edge.args.iter().zip(&graph.blocks[edge.block as usize].params).rev() {
                let mut values = Vec::new();
                self.study.values_in(graph, &[*argument], &mut values);
                needs.extend(values.into_iter().map(|value| (value, param)));
            }
        }
        for at in (start..self.steps.len()).rev() {
            let (id, repetition) = self.steps[at];
            let user = if graph[id].block == FLOATING { needs.remove(&id) } else { Some(id) };
            let Some(user) = user else { continue };
            let constants = self.study.values(id).iter().filter(|&&value| graph[value].block == FLOATING);
            needs.extend(constants.map(|&constant| (constant, user)));
            if user != id && repetition.is_none() && op::is_instruction(graph[id].op) {
                let attempt = self.journal.attempt(&CONSTANT, Some(id), graph.origin(user)).covering([user]);
                let attempt = attempt.for_purpose(|| self.view().constant_purpose(id, user));
                self.steps[at].1 = self.journal.decide(attempt).and_then(|fired| fired.decision);
            }
        }
    }

    /// Whether an instruction that sets flags has a place already, or will have one in its own block.
    fn runs_elsewhere(&self, setter: NodeId) -> bool {
        let (home, facts) = (self.graph[setter].block, &self.study[setter]);
        if home == self.block || home == FLOATING {
            return self.is_placed(setter);
        }
        self.study.readers(facts.value_readers).next().is_some()
            || self.study.readers(facts.flag_readers).any(|reader| self.graph[reader].block == home)
    }
}
