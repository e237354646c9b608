//! Takes and records decisions, for written rules and pass rules alike.

use super::Lowering;
use crate::graph::Source;
use crate::mir::Origin;
use whyasm_ir::DiagnosticKind;
use whyasm_rules::{Attempt, Bindings, Decision, DecisionId, NodeId, Outcome, PassRule, RuleId, Variant, Verdict};

/// A pass rule that has fired. It has a decision only if explanations were asked for.
#[derive(Clone, Copy, Debug)]
pub struct Fired {
    rule: RuleId,
    pub decision: Option<DecisionId>,
}

impl Lowering<'_> {
    fn push_decision(&mut self, decision: Decision) -> DecisionId {
        self.decisions.push(decision);
        DecisionId(self.decisions.len() as u32 - 1)
    }

    pub(super) fn record(
        &mut self,
        variant: &Variant,
        node: NodeId,
        bindings: &Bindings,
        verdict: Verdict,
        outcome: Outcome,
    ) -> Option<DecisionId> {
        if !self.settings.explain {
            return None;
        }
        let guards = if self.settings.draws() { variant.trace(self, bindings, verdict) } else { Vec::new() };
        let reason = variant.reason(self, bindings, verdict);
        let covered = if self.settings.draws() || outcome == Outcome::Fired {
            variant.covered(self, bindings)
        } else {
            Vec::new()
        };
        let (rule, stage, origin) = (variant.rule, self.stage, self.source.origin);
        Some(self.push_decision(Decision {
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
        }))
    }

    /// Builds a rule's result, marking the new nodes as its work.
    pub(super) fn under(
        &mut self,
        rule: RuleId,
        decision: Option<DecisionId>,
        build: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        if let Some(decision) = decision.filter(|_| self.settings.question.is_some()) {
            self.ask_of_taken(decision);
        }
        let outer = self.source;
        self.source = Source { decision, copy_of: None, ..outer };
        self.active.push(rule);
        let result = build(self);
        self.active.pop();
        self.source = outer;
        if let Some(DecisionId(index)) = decision {
            self.decisions[index as usize].result = Some(result);
        }
        result
    }

    pub fn attempt(&self, rule: &'static PassRule, subject: impl Into<Option<NodeId>>) -> Attempt {
        Attempt::new(rule, subject.into(), self.settings.explain).brief(self.settings.is_brief)
    }

    /// The index that the next decision will have.
    pub fn decision_count(&self) -> u32 {
        self.decisions.len() as u32
    }

    /// Takes back the decisions after the first `count`, with the work that they belong to.
    pub fn forget_decisions(&mut self, count: u32) {
        self.decisions.truncate(count as usize);
    }

    /// Notes whether lanes may go different ways at the end of the block at hand.
    pub fn note_branch(&mut self, is_divergent: bool) {
        if self.settings.explain {
            self.divergent_branches.insert(self.block, is_divergent);
        }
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
            self.fail(DiagnosticKind::Internal, format!("the rule {} is not declared", attempt.rule.id));
            return None;
        };
        let outcome = Outcome::of(attempt.passed, self.settings.switches.is_on(rule))?;
        let Attempt { subject, guards, reason, covered, picture, .. } = attempt;
        let (stage, origin) = (self.stage, self.source.origin);
        let decision =
            Decision { rule, stage, outcome, guards, reason, subject, covered, result: None, origin, picture };
        let decision = self.settings.explain.then(|| self.push_decision(decision));
        (outcome == Outcome::Fired).then_some(Fired { rule, decision })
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
        self.fire(self.attempt(rule, subject), build)
    }
}

impl Fired {
    /// The origin of an instruction that this rule adds to the machine IR.
    pub fn origin(self) -> Origin {
        self.decision.map_or(Origin::Unexplained, |decision| Origin::Decision(decision.0))
    }
}
