//! Takes and records decisions, for written rules and pass rules alike.

use super::Builder;
use super::Cursor;
use crate::journal::Fired;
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
        })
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
        let result = self.with_cursor(Cursor { decision, copy_of: None, ..self.cursor }, build);
        self.memo.active.pop();
        if let Some(DecisionId(index)) = decision {
            self.journal.decisions[index as usize].result = Some(result);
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
