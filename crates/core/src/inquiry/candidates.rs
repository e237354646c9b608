//! Finds the rules that can make an instruction, and where each of them came nearest.

use super::scope::Scope;
use super::{Candidate, text_of};
use crate::rulebook::rule_info;
use crate::{Outcome, Reach, Report, WhyNot};
use std::cmp::Reverse;
use whyasm_codegen::build::Input;
use whyasm_codegen::explain::Pattern;
use whyasm_codegen::graph::op;
use whyasm_codegen::journal::{Question, Settings};
use whyasm_codegen::pipeline::{Definition, Lowered, Outcomes, Pipeline, Refusal};
use whyasm_codegen::rewrite::Rulebook;
use whyasm_family::Maker;
use whyasm_ir::{Module, Span};
use whyasm_rules::{Miss, Obstacle, Op, Product, RuleId, RuleSet, Switches, Variant};

/// How many instructions or intrinsics a reason names.
const MAX_NAMED: usize = 3;

/// The rules to ask about.
#[derive(Default)]
pub(super) struct Wanted<'a> {
    /// Only the rows of a rule's table that make the instruction.
    variants: Vec<&'a Variant>,
    /// Those of other rules, which build an operation that one of those starts from.
    feeders: Vec<(&'a Variant, Op)>,
    pass_rules: Vec<RuleId>,
    /// The rule that builds intrinsics, with the names of those for the instruction.
    intrinsics: Option<(RuleId, Vec<String>)>,
    /// The instruction is known not to be there, so a rule that fired has not left it.
    is_missing: bool,
}

impl<'a> Wanted<'a> {
    pub fn rule(set: &'a RuleSet, rule: RuleId) -> Self {
        let pass_rules = Vec::from_iter(set.rule(rule).source.is_none().then_some(rule));
        Self { variants: set.variants_of(rule), pass_rules, ..Self::default() }
    }

    pub fn makers(set: &'a RuleSet, makers: Vec<(Maker, Vec<Op>)>, rows: &[Op]) -> Self {
        let mut wanted = Self { is_missing: true, ..Self::default() };
        let mut products: Vec<_> = rows.iter().copied().map(Product::Operation).collect();
        for (maker, _) in makers.into_iter().filter(|(_, made)| made.iter().any(|op| rows.contains(op))) {
            match maker {
                Maker::Function(name) => products.push(Product::Call(name)),
                Maker::Operation(op) => products.push(Product::Operation(op)),
                Maker::Rule(id) => wanted.pass_rules.extend(set.find(id)),
                Maker::Intrinsic(id, name) => {
                    let Some(rule) = set.find(id) else { continue };
                    wanted.intrinsics.get_or_insert((rule, Vec::new())).1.extend(name);
                }
            }
        }
        wanted.pass_rules.sort_by_key(|rule| rule.0);
        wanted.pass_rules.dedup();
        let all: Vec<_> = set.all_variants().map(|variant| (variant, variant.products(&set.vocabulary))).collect();
        let direct = all.iter().filter(|(_, own)| own.iter().any(|product| products.contains(product)));
        wanted.variants = direct.map(|&(variant, _)| variant).collect();
        for (variant, own) in all.iter().filter(|(it, _)| wanted.variants.iter().all(|direct| direct.rule != it.rule)) {
            let mut roots = wanted.variants.iter().map(|direct| direct.op).filter(|&root| !op::is_instruction(root));
            let fed = roots.find(|&root| root != variant.op && own.contains(&Product::Operation(root)));
            wanted.feeders.extend(fed.map(|root| (*variant, root)));
        }
        wanted
    }

    pub fn has_rules(&self) -> bool {
        !self.variants.is_empty() || !self.pass_rules.is_empty()
    }

    pub fn has_intrinsic(&self) -> bool {
        self.intrinsics.is_some()
    }
}

/// What it takes to lower the scope again.
pub(super) struct Search<'a> {
    pub pipeline: &'a dyn Pipeline,
    pub rulebook: &'a Rulebook,
    pub switches: &'a Switches,
    pub module: &'a Module,
    pub source: &'a str,
    pub line_starts: &'a [u32],
    pub most_registers: Option<u32>,
    pub report: &'a Report,
    pub scope: &'a Scope<'a>,
}

#[derive(Default)]
struct Findings {
    /// For each written rule, its closest miss in any function, with the IR and the code there.
    closest: Vec<(RuleId, Miss, Option<Span>, String)>,
    patterns: Vec<Pattern>,
}

impl Outcomes for Findings {
    fn wants(&self, _: Definition) -> bool {
        true
    }

    fn take(&mut self, definition: Definition, outcome: Result<Lowered, Box<Refusal>>) {
        let Ok(Lowered { explanation, .. }) = outcome else { return };
        self.patterns = explanation.patterns;
        for (stop, code) in explanation.closest_misses {
            let origin = stop.origin.and_then(|index| definition.body.insts.get(index as usize)).map(|inst| inst.span);
            let found = (stop.rule, stop.miss, origin, code);
            match self.closest.iter_mut().find(|known| known.0 == found.0) {
                Some(known) if found.1.progress > known.1.progress => *known = found,
                Some(_) => {}
                None => self.closest.push(found),
            }
        }
    }
}

impl Search<'_> {
    /// The nearest first.
    pub fn run(&self, wanted: Wanted) -> Vec<Candidate> {
        let mut ranked = self.written(&wanted);
        ranked.extend(self.of_passes(&wanted.pass_rules));
        if let Some((rule, names)) = &wanted.intrinsics {
            let reason = match &names[..] {
                [] => "it makes the instruction only for a call of its intrinsic".to_owned(),
                _ => format!("it makes the instruction only for a call of {}", some_of(names.iter().cloned(), " or ")),
            };
            ranked.push((self.candidate(*rule, None, WhyNot::untried(reason)), 0));
        }
        for (candidate, _) in ranked.iter_mut().filter(|(it, _)| it.stop.reach == Reach::Decided(Outcome::Fired)) {
            candidate.stop.reason = self.aftermath(candidate.origin, wanted.is_missing);
        }
        ranked.sort_by_key(|(candidate, progress)| {
            let nearness = if let Reach::Decided(outcome) = candidate.stop.reach { 1 + outcome.nearness() } else { 0 };
            Reverse((nearness, candidate.by_way_of.is_none(), *progress))
        });
        ranked.into_iter().map(|(candidate, _)| candidate).collect()
    }

    fn candidate(&self, rule: RuleId, origin: Option<Span>, stop: WhyNot) -> Candidate {
        Candidate { rule: rule_info(self.rulebook.set.rule(rule)), origin, by_way_of: None, stop }
    }

    /// Each with its progress.
    fn written(&self, wanted: &Wanted) -> Vec<(Candidate, usize)> {
        let set = &self.rulebook.set;
        let mut variants: Vec<_> =
            wanted.variants.iter().chain(wanted.feeders.iter().map(|it| &it.0)).copied().collect();
        variants.sort_by_key(|variant| variant.rule.0);
        let closest = if variants.is_empty() { Vec::new() } else { self.try_out(&variants).closest };
        let stop_of = |rule| closest.iter().find(|found| found.0 == rule && found.1.progress > 0);
        let was_met = |root| wanted.variants.iter().any(|direct| direct.op == root && stop_of(direct.rule).is_some());
        let of_rule = |variants: &[&Variant]| {
            let rule = variants[0].rule;
            let fed = wanted.feeders.iter().find(|(feeder, _)| feeder.rule == rule).map(|&(_, root)| root);
            // A rule that only prepares the way is of interest if nothing did, and its own pattern fitted in vain.
            let has_fitted =
                |miss: &Miss| matches!(miss.obstacle, Obstacle::Guard | Obstacle::Passed(whyasm_rules::Outcome::Off));
            if fed.is_some_and(|root| was_met(root) || !stop_of(rule).is_some_and(|found| has_fitted(&found.1))) {
                return None;
            }
            let by_way_of = fed.map(|root| set.vocabulary.op(root).name.clone());
            let Some((_, miss, origin, code)) = stop_of(rule).cloned() else {
                let (roots, group) = (Variant::roots(variants, &set.vocabulary), set.rule(rule).group?);
                let source = self.few_sources(wanted, variants).unwrap_or_default();
                let reason = format!(
                    "its pattern starts with {roots}, and no such operation reached the group `{group}` here{source}"
                );
                return Some((self.candidate(rule, None, WhyNot::untried(reason)), 0));
            };
            let progress = miss.progress;
            Some((Candidate { by_way_of, ..self.candidate(rule, origin, WhyNot::of_miss(miss, code)) }, progress))
        };
        variants.chunk_by(|a, b| a.rule == b.rule).filter_map(of_rule).collect()
    }

    /// Where a reader can look next, if only a few rules build what these start from.
    fn few_sources(&self, wanted: &Wanted, variants: &[&Variant]) -> Option<String> {
        let is_root = |root: Op| variants.iter().any(|variant| variant.op == root);
        let feeders = wanted.feeders.iter().filter(|feeder| is_root(feeder.1));
        let mut sources: Vec<_> = feeders.map(|feeder| self.rulebook.set.rule(feeder.0.rule)).collect();
        sources.dedup_by_key(|rule| &rule.id);
        let ids: Vec<&str> = sources.iter().map(|rule| rule.id.as_str()).collect();
        match sources[..] {
            [rule] => Some(format!(". The rule {} builds one: {}", rule.id, rule.sentence)),
            _ => (2..=6).contains(&ids.len()).then(|| format!(". These rules build one: {}", ids.join(", "))),
        }
    }

    /// Those that match the line that is asked about.
    pub fn patterns(&self) -> Vec<Pattern> {
        self.scope.origin.map(|_| self.try_out(&[]).patterns).unwrap_or_default()
    }

    fn try_out(&self, variants: &[&Variant]) -> Findings {
        let Self { rulebook, switches, module, source, line_starts, most_registers, scope, .. } = *self;
        let question = Some(Question::WhyNot { variants, origin: scope.origin });
        let settings = Settings {
            rulebook,
            switches,
            explain: true,
            is_brief: false,
            checker: None,
            question,
            line_starts,
            variables: &[],
            most_registers,
        };
        let symbols: Vec<_> = scope.functions.iter().map(|definition| definition.symbol).collect();
        let mut findings = Findings::default();
        // These functions have been lowered before, so this does not fail.
        _ = self.pipeline.lower(settings, Input { module, source }, &symbols, &mut findings);
        findings
    }

    /// A pass records each decision that its rule is up for.
    fn of_passes(&self, rules: &[RuleId]) -> Vec<(Candidate, usize)> {
        let (report, decisions) = (self.report, self.scope.decisions(self.report));
        let of_rule = |&rule: &RuleId| {
            let all = decisions.iter().rev().map(|&index| &report.decisions[index as usize]);
            let own = all.filter(|decision| report.rules[decision.rule as usize].id == self.rulebook.set.rule(rule).id);
            let candidate = match own.max_by_key(|decision| (decision.outcome.nearness(), decision.guards.len())) {
                Some(nearest) => self.candidate(rule, nearest.origins.first().copied(), WhyNot::of_decision(nearest)),
                None => {
                    let reason = "it belongs to a pass, which found no use for it here".to_owned();
                    self.candidate(rule, None, WhyNot::untried(reason))
                }
            };
            (candidate, 0)
        };
        rules.iter().map(of_rule).collect()
    }

    /// What is left of the IR on which a rule has fired.
    fn aftermath(&self, origin: Option<Span>, is_missing: bool) -> String {
        let all = (0..).zip(&self.report.instructions);
        let made = all.filter(|(_, instruction)| origin.is_some_and(|origin| instruction.origins.contains(&origin)));
        let made = some_of(made.take(MAX_NAMED + 1).map(|(index, _)| text_of(self.report, index)), "; ");
        match (is_missing, made.is_empty()) {
            (true, true) => "it fired, but made another instruction, or one that did not last".to_owned(),
            (true, false) => format!("it fired, but in the end this became {made}"),
            (false, true) => "it fired".to_owned(),
            (false, false) => format!("it fired, and in the end this became {made}"),
        }
    }
}

fn some_of(items: impl Iterator<Item = String>, between: &str) -> String {
    let shown = |(place, item)| if place < MAX_NAMED { format!("`{item}`") } else { "others".to_owned() };
    items.take(MAX_NAMED + 1).enumerate().map(shown).collect::<Vec<_>>().join(between)
}
