//! Answers "why not this rule?" by trying it on each node that is asked about, as the rules meet it.

use super::Builder;
use crate::journal::Question;
use crate::target::Machinery;
use whyasm_rules::{Bindings, DecisionId, Group, Host, Miss, NodeId, Obstacle, Outcome, Stop, Variant, Verdict};

fn by_rule<'a, 'v>(variants: &'a [&'v Variant]) -> impl Iterator<Item = &'a [&'v Variant]> {
    variants.chunk_by(|a, b| a.rule == b.rule)
}

impl<T: Machinery> Builder<'_, T> {
    /// Keeps, for each rule, the miss that comes closest.
    #[cold]
    pub(super) fn ask(&mut self, group: Group, node: NodeId) {
        let Some(Question::WhyNot { variants, origin }) = self.journal.settings.question else { return };
        if origin.is_some() && self.cursor.origin != origin || self.has_failed() {
            return;
        }
        // Its parts come before it, and what a rule makes of it after.
        let is_outermost = self.journal.asked_node.is_none_or(|part| self.graph[node].operands.contains(&part));
        if origin.is_some() && group == Group::Combine && is_outermost {
            self.journal.asked_node = Some(node);
        }
        let own = self.graph[node].op;
        for variants in by_rule(variants).filter(|variants| variants[0].group == group) {
            let tried = variants.iter().filter(|variant| variant.op == own);
            let mut misses: Vec<Miss> =
                tried.map(|variant| variant.miss(self, node).unwrap_or_else(|| self.fate(variant, node))).collect();
            // Of a whole function, it is no news that most of it is some other operation.
            if misses.is_empty() && origin.is_some() {
                let (wanted, found) = (Variant::roots(variants, self.vocabulary()), &self.vocabulary().op(own).name);
                let reason = format!("the pattern wants {wanted}, but finds `{found}`");
                misses.push(Miss { progress: 0, obstacle: Obstacle::Pattern, reason, guards: Vec::new() });
            }
            if let Some(miss) = misses.into_iter().rev().max_by_key(|miss| miss.progress) {
                self.keep_if_closest(Stop { rule: variants[0].rule, origin: self.cursor.origin, miss }, node);
            }
        }
    }

    /// What becomes of a variant that passes. Its rule's decisions would not tell which row of its table they are for.
    fn fate(&mut self, variant: &Variant, node: NodeId) -> Miss {
        let (set, switches) = (&self.journal.settings.rulebook.set, self.journal.settings.switches);
        let earlier = set.variants(variant.group, variant.op).iter().take_while(|&other| !std::ptr::eq(other, variant));
        let mut earlier = earlier.filter(|other| switches.is_on(other.rule));
        let winner = earlier.find(|other| other.test(self, node, &mut Bindings::default()) == Verdict::Passed);
        let (outcome, reason) = match winner.map(|winner| winner.rule) {
            Some(rule) if rule == variant.rule => {
                (Outcome::Outranked(rule), "another row of it comes first".to_owned())
            }
            Some(rule) => (Outcome::Outranked(rule), format!("{} comes first", set.rule(rule).id)),
            None if switches.is_on(variant.rule) => (Outcome::Fired, String::new()),
            None => (Outcome::Off, "it would have fired, but is switched off".to_owned()),
        };
        variant.passed(self, node, outcome, reason)
    }

    /// Notes it if a rule that has just fired takes a node which one that is asked about fits, before that has its turn.
    #[cold]
    pub(super) fn ask_of_taken(&mut self, DecisionId(index): DecisionId) {
        let Some(Question::WhyNot { variants, origin }) = self.journal.settings.question else { return };
        for variants in by_rule(variants) {
            let (set, decision) = (&self.journal.settings.rulebook.set, &self.journal.decisions[index as usize]);
            let rule = variants[0].rule;
            let (asked, taker) = (set.rule(rule), set.rule(decision.rule));
            let Some(group) = asked.group.filter(|_| decision.rule != rule) else { continue };
            let is_to_come = |variant: &Variant| self.stage() <= asked.stage || variant.group == Group::Expand;
            let is_wanted = |&node: &NodeId| {
                (origin.is_none() || self.graph.origin(node) == origin)
                    && variants.iter().any(|variant| is_to_come(variant) && variant.fits(self, node))
            };
            let Some(node) = decision.subject.iter().chain(&decision.covered).copied().find(is_wanted) else {
                continue;
            };
            let how = match decision.subject.filter(|&subject| subject != node) {
                Some(user) => format!("took it in as a part of `{}`", self.name_of(user)),
                None => "rewrote it".to_owned(),
            };
            let whose = taker.group.map(|group| format!(", of the group `{group}`,")).unwrap_or_default();
            let (name, id) = (self.name_of(node), &taker.id);
            let reason =
                format!("the pattern fits `{name}`, but {id}{whose} {how} before the group `{group}` was tried on it");
            self.keep_if_closest(Stop { rule, origin: self.graph.origin(node), miss: Miss::forestalled(reason) }, node);
        }
    }

    fn keep_if_closest(&mut self, stop: Stop, node: NodeId) {
        let (names, stops) = (&self.journal.names, &mut self.journal.closest_misses);
        // Of two that come as close, the one with a name is the instruction itself rather than a part of it.
        let closeness = |stop: &Stop, node| (stop.miss.progress, names.of(node).is_some());
        match stops.iter_mut().find(|(known, _)| known.rule == stop.rule) {
            Some(best) if closeness(&stop, node) > closeness(&best.0, best.1) => *best = (stop, node),
            Some(_) => {}
            None => stops.push((stop, node)),
        }
    }
}
