//! Answers "why not this rule here?" by trying the rule on each node of one IR instruction, as the rules meet it.

use super::Builder;
use crate::journal::Question;
use crate::target::Machinery;
use whyasm_rules::{DecisionId, Group, Host, Miss, NodeId, Obstacle, Variant};

impl<T: Machinery> Builder<'_, T> {
    /// Keeps the miss that comes closest.
    #[cold]
    pub(super) fn ask(&mut self, group: Group, node: NodeId) {
        let Some(Question::WhyNot { variants, origin, .. }) = self.journal.settings.question else { return };
        if self.cursor.origin != Some(origin) || self.has_failed() {
            return;
        }
        let tried = || variants.iter().filter(|variant| variant.group == group);
        let own = self.graph[node].op;
        let mut misses: Vec<Miss> =
            tried().filter(|variant| variant.op == own).filter_map(|variant| variant.miss(self, node)).collect();
        if tried().next().is_some() && tried().all(|variant| variant.op != own) {
            let name = |op| format!("`{}`", self.vocabulary().op(op).name);
            let mut wanted: Vec<_> = tried().map(|variant| name(variant.op)).collect();
            wanted.dedup();
            let reason = format!("the pattern wants {}, but finds {}", wanted.join(" or "), name(own));
            misses.push(Miss { progress: 0, obstacle: Obstacle::Pattern, reason, guards: Vec::new() });
        }
        if let Some(miss) = misses.into_iter().rev().max_by_key(|miss| miss.progress) {
            self.keep_if_closest(miss, node);
        }
    }

    /// Notes it if a rule that has just fired takes a node which the one asked about fits, before that has its turn.
    #[cold]
    pub(super) fn ask_of_taken(&mut self, DecisionId(index): DecisionId) {
        let Some(Question::WhyNot { rule, variants, origin }) = self.journal.settings.question else { return };
        let (set, decision) = (&self.journal.settings.rulebook.set, &self.journal.decisions[index as usize]);
        let (asked, taker) = (set.rule(rule), set.rule(decision.rule));
        let Some(group) = asked.group.filter(|_| decision.rule != rule) else { return };
        let is_to_come = |variant: &Variant| self.stage() <= asked.stage || variant.group == Group::Expand;
        let is_wanted = |&node: &NodeId| {
            self.graph.origin(node) == Some(origin)
                && variants.iter().any(|variant| is_to_come(variant) && variant.fits(self, node))
        };
        let Some(node) = decision.subject.iter().chain(&decision.covered).copied().find(is_wanted) else { return };
        let how = match decision.subject.filter(|&subject| subject != node) {
            Some(user) => format!("took it in as a part of `{}`", self.name_of(user)),
            None => "rewrote it".to_owned(),
        };
        let whose = taker.group.map(|group| format!(", of the group `{group}`,")).unwrap_or_default();
        let (name, id) = (self.name_of(node), &taker.id);
        let reason =
            format!("the pattern fits `{name}`, but {id}{whose} {how} before the group `{group}` was tried on it");
        self.keep_if_closest(Miss::forestalled(reason), node);
    }

    fn keep_if_closest(&mut self, miss: Miss, node: NodeId) {
        // Of two that come as close, the one with a name is the instruction itself rather than a part of it.
        let closeness = |miss: &Miss, node| (miss.progress, self.journal.names.of(node).is_some());
        if self.journal.closest_miss.as_ref().is_none_or(|(best, at)| closeness(&miss, node) > closeness(best, *at)) {
            self.journal.closest_miss = Some((miss, node));
        }
    }
}
