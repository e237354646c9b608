//! What the engine is asked.

use crate::Language;
use serde::{Deserialize, Serialize};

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
    /// `-mtriple`
    pub triple: Option<String>,
    /// `-march`
    pub arch: Option<String>,
    /// `-mcpu`
    pub cpu: Option<String>,
    /// `-mattr`: `+avx2,-fma`
    pub features: Option<String>,
    /// `-O0` to `-O3`; absent is 2. At 0 only the required rules run.
    pub opt_level: Option<u8>,
    /// `-verify-machineinstrs`: prove the register allocation.
    pub verify: bool,
    /// Record decisions and origins.
    pub explain: bool,
    pub disabled_rules: Vec<String>,
    pub enabled_rules: Vec<String>,
    /// The text of a rule file. Its rules replace those with the same ID, and the others are tried first.
    pub rules: Option<String>,
}

impl Request {
    pub(crate) fn language(&self) -> Language {
        self.language.unwrap_or_else(|| Language::of_text(&self.source))
    }
}
