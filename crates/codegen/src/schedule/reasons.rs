//! The scheduler's rules, and how their decisions are recorded.

use super::Scheduler;
use crate::graph::{FLOATING, op};
use crate::view::View;
use whyasm_rules::{Attempt, DecisionId, NodeId, PassRule, pass_rules};

pass_rules! {
    LATE = required Schedule "schedule.when-needed" "A value is computed when its first reader needs it, so that it holds a register no longer than it must.";
    pub(super) HUNGRY = optional Schedule "schedule.hungriest-first" "Of an instruction's operands, the one that takes the most registers to compute goes first, while the most are free.";
    pub(super) SPARE = optional Schedule "schedule.reader-first" "An instruction that only reads a value goes before the one that overwrites it, which saves a copy.";
    pub(super) EARLY = optional Schedule "schedule.start-early" "A slow instruction starts as soon as it can, so that its wait overlaps other work.";
    pub(super) BEFORE_CALL = optional Schedule "schedule.before-call" "What the IR computes before a call stays before it, or all of its operands would have to outlive the call.";
    pub(super) AT_ONCE = optional Schedule "schedule.flags.at-once" "Flags are read as soon as they are set, before another instruction overwrites them.";
    pub(crate) AGAIN = required Schedule "schedule.flags.again" "Flags cannot be kept in a register, so where they have been overwritten, the instruction that set them runs again.";
}

/// A choice to place the first node before the second. It comes to nothing if the first turns out to need the second.
pub(super) struct Preference([NodeId; 2], Attempt);

impl Scheduler<'_, '_> {
    fn attempt(&self, rule: &'static PassRule, id: NodeId, reason: impl FnOnce(View) -> String) -> Attempt {
        let view = View { graph: self.graph, journal: self.journal, target: self.target };
        self.journal.attempt(rule, Some(id), self.graph.origin(id)).saying(|| reason(view))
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
            let fate = if is_elsewhere { "do not last from block to block" } else { "have been overwritten" };
            format!("{} needs the flags of {}, which {fate}", view.phrase_for(reader), view.phrase_for(setter))
        };
        if self.runs_elsewhere(setter) { self.decide(&AGAIN, setter, reason)? } else { None }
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
