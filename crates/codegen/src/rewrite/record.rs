//! Takes and records decisions, for written rules and pass rules alike.

use super::Builder;
use super::Cursor;
use crate::journal::{Fired, Journal};
use crate::reasons::Label;
use crate::target::Machinery;
use whyasm_rules::{Attempt, Bindings, Decision, DecisionId, NodeId, Outcome, PassRule, RuleId, Variant, Verdict};

impl<T: Machinery> Builder<'_, T> {
    /// Finds the first variant that fires, and records what became of each whose pattern fits.
    #[inline(never)]
    pub(super) fn try_aloud<'v>(
        &mut self,
        variants: &mut dyn Iterator<Item = &'v Variant>,
        node: NodeId,
        bindings: &mut Bindings,
    ) -> Option<(&'v Variant, Option<DecisionId>)> {
        let switches = self.journal.settings.switches;
        let (winner, decision) = loop {
            let variant = variants.next()?;
            let verdict = variant.test(self, node, bindings);
            let outcome = Outcome::of(verdict == Verdict::Passed, switches.is_on(variant.rule));
            let Some(outcome) = outcome.filter(|_| verdict != Verdict::Unmatched) else { continue };
            let decision = self.record(variant, node, bindings, verdict, outcome);
            if outcome == Outcome::Fired {
                break (variant, decision);
            }
        };
        for variant in variants.filter(|variant| variant.rule != winner.rule && switches.is_on(variant.rule)) {
            let mut bindings = Bindings::default();
            if variant.test(self, node, &mut bindings) == Verdict::Passed {
                self.record(variant, node, &bindings, Verdict::Passed, Outcome::Outranked(winner.rule));
            }
        }
        Some((winner, Some(decision)))
    }

    fn record(
        &mut self,
        variant: &Variant,
        node: NodeId,
        bindings: &Bindings,
        verdict: Verdict,
        outcome: Outcome,
    ) -> DecisionId {
        let guards = if self.journal.settings.draws() { variant.trace(self, bindings, verdict) } else { Vec::new() };
        let reason = variant.reason(self, bindings, verdict);
        let covered = if self.journal.settings.draws() || outcome == Outcome::Fired {
            variant.covered(self, bindings)
        } else {
            Vec::new()
        };
        let (rule, stage, origin) = (variant.rule, self.stage(), self.cursor.origin);
        self.journal.record(Decision {
            rule,
            stage,
            outcome,
            guards,
            reason,
            subject: Some(node),
            covered,
            result: None,
            origin,
            picture: None,
            words: None,
            amends: None,
        })
    }

    #[inline(never)]
    pub(super) fn note_remark(&mut self, DecisionId(index): DecisionId, variant: &Variant, bindings: &Bindings) {
        if let Some(remark) = variant.remark(self, bindings) {
            self.journal.decisions[index as usize].words.get_or_insert_default().remark = Some(remark);
        }
    }

    /// Gives the decision that is being carried out its remark, from a function that knows more than the rule does.
    pub fn remark(&mut self, text: impl FnOnce() -> String) {
        if let Some(DecisionId(index)) = self.cursor.decision.filter(|_| self.journal.settings.draws()) {
            self.journal.decisions[index as usize].words.get_or_insert_default().remark = Some(text());
        }
    }

    /// Builds a part of a sequence, and says what it is: "the sign of {x}, in every bit". Up to its first comma, that
    /// is its name too. A value that was there before keeps what it had.
    pub fn as_part(&mut self, role: impl FnOnce() -> String, build: impl FnOnce(&mut Self) -> NodeId) -> NodeId {
        self.labelled(build, |_| Label::Part(role()))
    }

    /// Likewise for a value that has been built since there were `first_new` nodes.
    pub fn name_part(&mut self, node: NodeId, first_new: usize, role: impl FnOnce() -> String) {
        if self.journal.settings.draws() {
            self.journal.lineage.give_label(&self.graph, node, first_new, Label::Part(role()));
        }
    }

    pub fn give_purpose(&mut self, node: NodeId, first_new: usize, purpose: impl FnOnce() -> String) {
        if self.journal.settings.draws() {
            self.journal.lineage.give_label(&self.graph, node, first_new, Label::Purpose(purpose()));
        }
    }

    /// Like [`Self::as_part`], with the whole reason of the instruction that comes of it.
    pub fn for_purpose(&mut self, purpose: impl FnOnce() -> String, build: impl FnOnce(&mut Self) -> NodeId) -> NodeId {
        self.labelled(build, |_| Label::Purpose(purpose()))
    }

    #[inline]
    pub(crate) fn labelled(
        &mut self,
        build: impl FnOnce(&mut Self) -> NodeId,
        label: impl FnOnce(&mut Self) -> Label,
    ) -> NodeId {
        let first_new = self.graph.node_count();
        let node = build(self);
        if self.journal.settings.draws() {
            let label = label(self);
            self.journal.lineage.give_label(&self.graph, node, first_new, label);
        }
        node
    }

    /// Notes that `new` has taken the place of `old`, if it was made since there were `first_new` nodes.
    pub fn note_replacement(&mut self, old: NodeId, new: NodeId, first_new: usize) {
        if self.journal.settings.explain {
            self.journal.lineage.note_replacement(&self.graph, [old, new], first_new, None);
        }
    }

    /// Builds a rule's result, marking the new nodes as its work.
    pub(super) fn under(
        &mut self,
        rule: RuleId,
        decision: Option<DecisionId>,
        build: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        if let Some(decision) = decision.filter(|_| self.journal.settings.question.is_some()) {
            self.ask_of_taken(decision);
        }
        self.memo.active.push(rule);
        let first_new = self.graph.node_count();
        let result = self.with_cursor(Cursor { decision, copy_of: None, ..self.cursor }, build);
        self.memo.active.pop();
        if let Some(DecisionId(index)) = decision {
            let Journal { decisions, lineage, .. } = &mut self.journal;
            decisions[index as usize].result = Some(result);
            if let Some(subject) = decisions[index as usize].subject {
                let nested = decisions.iter().zip(0..).skip(index as usize + 1);
                for (inner, number) in nested.filter(|(inner, _)| inner.subject == Some(subject)) {
                    let step = inner.result.filter(|&step| lineage.forms(result).all(|form| form.0 != step));
                    step.into_iter().for_each(|step| lineage.note_step(step, DecisionId(number)));
                }
                lineage.note_replacement(&self.graph, [subject, result], first_new, decision);
            }
        }
        result
    }

    /// For the IR instruction that is being lowered.
    pub fn attempt(&self, rule: &'static PassRule, subject: impl Into<Option<NodeId>>) -> Attempt {
        self.journal.attempt(rule, subject.into(), self.cursor.origin)
    }

    /// Records the outcome of an attempt, and says whether the rule fires.
    pub fn decide(&mut self, attempt: Attempt) -> Option<Fired> {
        self.journal.decide(attempt)
    }

    /// Builds the result of an attempt, if it fires.
    pub fn fire(&mut self, attempt: Attempt, build: impl FnOnce(&mut Self) -> NodeId) -> Option<NodeId> {
        let Fired { rule, decision } = self.decide(attempt)?;
        Some(self.under(rule, decision, build))
    }

    /// Applies a pass rule that has no guards, unless it is off.
    pub fn fire_rule(
        &mut self,
        rule: &'static PassRule,
        subject: NodeId,
        build: impl FnOnce(&mut Self) -> NodeId,
    ) -> Option<NodeId> {
        let Fired { rule, decision } = self.journal.decide_plainly(rule, subject, self.cursor.origin)?;
        Some(self.under(rule, decision, build))
    }
}
