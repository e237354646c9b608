//! What the engine is asked.

use crate::families::LANGUAGES;
use crate::run_line::RunLine;
use crate::{Language, Program, Question};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Everything that decides a report. Absent fields take their defaults, so stored requests keep opening.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    pub source: String,
    /// `-x`; absent, the text tells.
    pub language: Option<Language>,
    /// `-run-pass`: the pass to run on machine IR.
    pub run_pass: Option<String>,
    /// The ID of a [`Preset`](crate::Preset). It overrides what the text says of its target.
    pub target: Option<String>,
    /// The RUN line, counted from 0, that chooses the target if no preset or flag does. Absent is the first.
    /// `features` change the target of a line that is named here, and take the place of one that is not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_line: Option<u32>,
    /// `-mtriple`
    pub triple: Option<String>,
    /// `-march`
    pub arch: Option<String>,
    /// `-mcpu`
    pub cpu: Option<String>,
    /// `-mattr`: `+avx2,-fma`. They change a preset too.
    pub features: Option<String>,
    /// Choices beside the processor, each on or off whatever the triple says. [`Report::options`](crate::Report::options)
    /// lists those of a target, and it passes the others over.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub options: BTreeMap<String, bool>,
    /// `-O0` to `-O3`; absent is 2. At 0 only the required rules run.
    pub opt_level: Option<u8>,
    /// `--registers`: the most of one kind that values may take, to see what a shortage does. Fewer than
    /// [`FEWEST_REGISTERS`] count as that many.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub registers: Option<u32>,
    /// `-verify-machineinstrs`: prove the register allocation.
    pub verify: bool,
    /// Record decisions and origins.
    pub explain: bool,
    /// With `explain`, keep only each decision's rule, outcome and reason, by the first instruction that it concerns.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub brief: bool,
    pub disabled_rules: Vec<String>,
    pub enabled_rules: Vec<String>,
    /// The text of a rule file. Its rules replace those with the same ID, and the others are tried first.
    pub rules: Option<String>,
    /// A switch, a RUN line or a rule that does not apply to this text and target is passed over with a note. The
    /// page and links ask for this, as their settings outlast the text, the target and the release.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lenient: bool,
    /// Asking one implies `explain`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<Question>,
    /// The C that `source` was made of. It travels with links and drafts, and has no part in the report.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<Program>,
}

/// A store takes a base, an index and a value.
pub const FEWEST_REGISTERS: u32 = 3;

impl Request {
    /// The same on a preset, as that is by default.
    pub fn on_target(&self, preset: &str) -> Self {
        Self { target: Some(preset.to_owned()), triple: None, arch: None, cpu: None, features: None, ..self.clone() }
    }

    /// The same with a feature added or taken away, after all the others.
    pub fn with_feature(&self, name: &str, on: bool) -> Self {
        let items = self.features.iter().flat_map(|list| list.split(','));
        let others = items.filter(|item| item.trim_start_matches(['+', '-']) != name).flat_map(|item| [item, ","]);
        let features = Some(others.chain([if on { "+" } else { "-" }, name]).collect());
        let is_by_text = !self.names_target() && self.features.is_none();
        let may_name_line = is_by_text && (self.lenient || RunLine::chosen(&self.source, None).is_some());
        let run_line = self.run_line.or(may_name_line.then_some(0));
        Self { features, run_line, ..self.clone() }
    }

    /// Whether a preset or a flag chooses the target, and not the text.
    pub fn names_target(&self) -> bool {
        [&self.target, &self.triple, &self.arch, &self.cpu].iter().any(|flag| flag.is_some())
    }

    /// Whether any rule, feature or number of registers is other than the target's usual.
    pub fn is_switched(&self) -> bool {
        let has_rules = self.rules.is_some() || !self.disabled_rules.is_empty() || !self.enabled_rules.is_empty();
        has_rules
            || self.opt_level == Some(0)
            || self.registers.is_some()
            || self.features.is_some() && self.features_are_changes()
    }

    /// The same without those changes.
    pub fn unswitched(&self) -> Self {
        let (disabled_rules, enabled_rules, rules, opt_level, registers) = Default::default();
        let features = self.features.clone().filter(|_| !self.features_are_changes());
        Self { disabled_rules, enabled_rules, rules, opt_level, registers, features, ..self.clone() }
    }

    /// Otherwise they are what chooses the target.
    fn features_are_changes(&self) -> bool {
        self.target.is_some() || self.run_line.is_some()
    }

    /// The same without a `language` that the text would tell anyway.
    pub fn without_needless_language(self) -> Self {
        Self { language: self.language.filter(|&language| language != LANGUAGES.of_text(&self.source)), ..self }
    }

    pub(crate) fn most_registers(&self) -> Option<u32> {
        self.registers.map(|most| most.max(FEWEST_REGISTERS))
    }

    pub(crate) fn language(&self) -> Language {
        self.language.unwrap_or_else(|| LANGUAGES.of_text(&self.source))
    }
}
