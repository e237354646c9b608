//! A target's rules, indexed by the operation that they match, and the switches on them.

use crate::parser::parse;
use crate::{Group, Op, PassRule, Rule, RuleError, RuleId, Variant, Vocabulary};
use rustc_hash::FxHashMap;
use std::ops::Range;

#[derive(Clone, Debug)]
pub struct RuleSet {
    pub vocabulary: Vocabulary,
    rules: Vec<Rule>,
    ids: FxHashMap<String, RuleId>,
    /// Pass rules by their address, which is quicker to look up than their ID.
    declared: FxHashMap<usize, RuleId>,
    /// For each group and operation, the variants in the order they are tried.
    index: Vec<Vec<Variant>>,
    overlaid: Vec<Overlaid>,
}

/// A rule of a user's.
#[derive(Clone, Debug)]
pub struct Overlaid {
    pub rule: RuleId,
    /// Where its ID and its `gives` clause stand in the user's file.
    pub name: Range<usize>,
    pub result: Range<usize>,
    /// Those of the built-in rule whose place it took, each with its row.
    replaced: Vec<(usize, Variant)>,
}

impl RuleSet {
    pub fn new(vocabulary: Vocabulary) -> Self {
        let index = vec![Vec::new(); Group::ALL.len() * vocabulary.op_count()];
        let (rules, ids, declared, overlaid) = Default::default();
        Self { vocabulary, rules, ids, declared, index, overlaid }
    }

    pub fn declare(&mut self, rule: &'static PassRule) {
        self.declared.insert(std::ptr::from_ref(rule).addr(), RuleId(self.rules.len() as u32));
        let (id, sentence) = (rule.id.to_owned(), rule.sentence.to_owned());
        self.push(Rule {
            id,
            stage: rule.stage,
            sentence,
            llvm: rule.llvm.map(str::to_owned),
            required: rule.required,
            on_by_default: rule.on_by_default,
            group: None,
            source: None,
        });
    }

    fn push(&mut self, rule: Rule) -> RuleId {
        let id = RuleId(self.rules.len() as u32);
        self.ids.insert(rule.id.clone(), id);
        self.rules.push(rule);
        id
    }

    fn row(&self, group: Group, op: Op) -> usize {
        group as usize * self.vocabulary.op_count() + usize::from(op.0)
    }

    /// Adds a file's rules after those that are loaded.
    pub fn load(&mut self, source: &str) -> Result<(), RuleError> {
        for (rule, variants) in parse(source, &self.vocabulary)? {
            if self.ids.contains_key(&rule.id) {
                return Err(error_at(&variants[0], format!("there is already a rule {}", rule.id)));
            }
            let id = self.push(rule);
            for variant in variants {
                let row = self.row(variant.group, variant.op);
                self.insert(row, self.index[row].len(), Variant { rule: id, ..variant }, RuleId(0))?;
            }
        }
        Ok(())
    }

    /// Adds a user's rules. One with a known ID takes that rule's place, and the others go before all that are loaded.
    pub fn overlay(&mut self, source: &str) -> Result<(), RuleError> {
        let first_new = RuleId(self.rules.len() as u32);
        for (rule, variants) in parse(source, &self.vocabulary)? {
            let known = self.find(&rule.id);
            if known.is_some_and(|id| self.overlaid.iter().any(|own| own.rule == id)) {
                return Err(error_at(&variants[0], format!("there is already a rule {}", rule.id)));
            }
            if known.is_some_and(|id| self.rule(id).source.is_none()) {
                return Err(error_at(
                    &variants[0],
                    format!("{} belongs to a pass and has no text to replace", rule.id),
                ));
            }
            let id = match known {
                Some(id) => {
                    self.rules[id.0 as usize] = rule;
                    id
                }
                None => self.push(rule),
            };
            let (name, result) = (variants[0].range.clone(), variants[0].result_range.clone());
            let replaced = known.map(|id| self.take_variants(id)).unwrap_or_default();
            self.overlaid.push(Overlaid { rule: id, name, result, replaced });
            let rank = |id: RuleId| (id.0 < first_new.0, id.0);
            for variant in variants {
                let row = self.row(variant.group, variant.op);
                let place = self.index[row].partition_point(|other| rank(other.rule) <= rank(id));
                self.insert(row, place, Variant { rule: id, ..variant }, first_new)?;
            }
        }
        Ok(())
    }

    /// The user's rules, in the order of their file.
    pub fn overlaid(&self) -> &[Overlaid] {
        &self.overlaid
    }

    /// Takes a user's rule out again, and puts back the one that it replaced. Every `RuleId` stays valid.
    pub fn withdraw(&mut self, own: &Overlaid) {
        self.take_variants(own.rule);
        let is_new = |id| self.overlaid.iter().any(|other| other.rule == id && other.replaced.is_empty());
        for (row, variant) in &own.replaced {
            let place = self.index[*row].partition_point(|other| is_new(other.rule) || other.rule.0 <= own.rule.0);
            self.index[*row].insert(place, variant.clone());
        }
    }

    fn take_variants(&mut self, rule: RuleId) -> Vec<(usize, Variant)> {
        let mut taken = Vec::new();
        for (row, variants) in self.index.iter_mut().enumerate() {
            taken.extend(variants.extract_if(.., |variant| variant.rule == rule).map(|variant| (row, variant)));
        }
        taken
    }

    /// A rule that can be switched off hides nothing, unless it and the hidden rule are both a user's new ones.
    fn insert(&mut self, row: usize, place: usize, variant: Variant, first_new: RuleId) -> Result<(), RuleError> {
        let always_on =
            |id: RuleId| self.rule(id).required || first_new.0 > 0 && id.0.min(variant.rule.0) >= first_new.0;
        if let Some(earlier) =
            self.index[row][..place].iter().find(|earlier| always_on(earlier.rule) && earlier.hides(&variant))
        {
            let (hidden, by) = (&self.rule(variant.rule).id, &self.rule(earlier.rule).id);
            return Err(error_at(
                &variant,
                format!("{hidden} can never fire: {by} comes first and matches all that it does"),
            ));
        }
        self.index[row].insert(place, variant);
        Ok(())
    }

    pub fn rule(&self, id: RuleId) -> &Rule {
        &self.rules[id.0 as usize]
    }

    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    pub fn find(&self, id: &str) -> Option<RuleId> {
        self.ids.get(id).copied()
    }

    pub fn find_declared(&self, rule: &'static PassRule) -> Option<RuleId> {
        self.declared.get(&std::ptr::from_ref(rule).addr()).copied()
    }

    pub fn all_variants(&self) -> impl Iterator<Item = &Variant> {
        self.index.iter().flatten()
    }

    pub fn variants_of(&self, rule: RuleId) -> Vec<&Variant> {
        self.all_variants().filter(|variant| variant.rule == rule).collect()
    }

    pub fn variants(&self, group: Group, op: Op) -> &[Variant] {
        &self.index[self.row(group, op)]
    }
}

fn error_at(variant: &Variant, message: String) -> RuleError {
    RuleError { message, range: variant.range.clone() }
}

/// Which rules of a set are on.
#[derive(Clone, Debug)]
pub struct Switches(Vec<bool>);

impl Switches {
    pub fn new(set: &RuleSet, is_on: impl Fn(&Rule) -> bool) -> Self {
        Self(set.rules.iter().map(|rule| rule.required || is_on(rule)).collect())
    }

    pub fn is_on(&self, rule: RuleId) -> bool {
        self.0[rule.0 as usize]
    }
}
