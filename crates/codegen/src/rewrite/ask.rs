//! Answers "why not this rule here?" by trying the rule on each node of one IR instruction, as the rules meet it.

use super::Lowering;
use whyasm_rules::{Group, Host, Miss, NodeId, RuleId, Variant};

/// What a request asks beside the assembly.
#[derive(Clone, Copy)]
pub enum Question<'a> {
    /// The code after each stage.
    Stages,
    /// About a rule, with its variants, and the IR instruction of this index.
    WhyNot { rule: RuleId, variants: &'a [&'a Variant], origin: u32 },
}

impl Lowering<'_> {
    /// Keeps the miss that comes closest.
    #[cold]
    pub(super) fn ask(&mut self, group: Group, node: NodeId) {
        let Some(Question::WhyNot { variants, origin, .. }) = self.settings.question else { return };
        if self.source.origin != Some(origin) || self.failure.is_some() {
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
            misses.push(Miss { progress: 0, fits: false, reason, guards: Vec::new() });
        }
        // Of two that come as close, the one with a name is the instruction itself rather than a part of it.
        let closeness = |miss: &Miss, node| (miss.progress, self.names.contains_key(&node));
        let closest = misses.into_iter().rev().max_by_key(|miss| miss.progress);
        let is_closer = |miss: &Miss| {
            self.closest_miss.as_ref().is_none_or(|(best, at)| closeness(miss, node) > closeness(best, *at))
        };
        if let Some(miss) = closest.filter(is_closer) {
            self.closest_miss = Some((miss, node));
        }
    }
}
