//! What a family offers its users: presets, switches, examples, and a language of its own.

use serde::{Deserialize, Serialize};
use std::ops::Range;
use whyasm_pasted::Language;

pub struct PresetRow {
    pub id: &'static str,
    pub label: &'static str,
    /// Whether the page has a button for it.
    pub is_offered: bool,
    /// It is a whole processor, which the page offers in a menu.
    pub is_processor: bool,
}

pub const fn preset(id: &'static str, label: &'static str, is_offered: bool) -> PresetRow {
    PresetRow { id, label, is_offered, is_processor: false }
}

pub const fn processor(id: &'static str, label: &'static str) -> PresetRow {
    PresetRow { id, label, is_offered: false, is_processor: true }
}

/// What runs a function, as a report tells it.
pub struct Machine {
    pub title: String,
    /// Those that can be switched singly.
    pub features: Vec<Feature>,
    /// The choices beside the processor that it has.
    pub options: Vec<Feature>,
    /// The words of the table of promises that are true of it.
    pub conditions: Vec<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Feature {
    /// What `-mattr` takes.
    pub name: String,
    pub title: String,
    pub is_on: bool,
}

impl Feature {
    pub fn new(name: &str, title: &str, is_on: bool) -> Self {
        Self { name: name.to_owned(), title: title.to_owned(), is_on }
    }
}

/// A language beside IR that only one family reads.
pub struct OwnLanguage {
    pub language: Language,
    /// The pass of `llc` that is run on it.
    pub pass: Option<&'static str>,
    /// Where a text holds a module of IR.
    pub embedded_module: fn(&str) -> Option<Range<usize>>,
    /// What to say of such a text when another family is chosen.
    pub refusal: &'static str,
}

/// Input that shows something worth seeing.
pub struct Showcase {
    pub title: &'static str,
    /// The ID of a preset.
    pub target: &'static str,
    /// The ID of the rule that it shows.
    pub rule: &'static str,
    pub file: &'static str,
    pub source: &'static str,
    /// Another compiler's code for it, which is wrong.
    pub other_assembly: Option<&'static str>,
}

/// Each row has a title, a target, a rule, and one or two files of the crate's `showcase/`.
#[macro_export]
macro_rules! showcases {
    (@text $file:literal) => { include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/showcase/", $file)) };
    (@other) => { None };
    (@other $file:literal) => { Some($crate::showcases!(@text $file)) };
    ($($title:literal $target:literal $rule:literal $file:literal $($other:literal)?;)*) => {
        &[$($crate::Showcase {
            title: $title,
            target: $target,
            rule: $rule,
            file: $file,
            source: $crate::showcases!(@text $file),
            other_assembly: $crate::showcases!(@other $($other)?),
        }),*]
    };
}
