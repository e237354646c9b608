//! What the engine answers.

use crate::{Feature, Inquiry, Language, Picture, StageCode, WhyNot};
use serde::{Deserialize, Serialize};
use whyasm_ir::{Diagnostic, Span};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    pub version: String,
    /// The target that was used, in words.
    pub target: String,
    /// Its family, as in [`Preset`].
    #[serde(default)]
    pub family: String,
    /// The flags with which `llc` lowers for the same target.
    #[serde(default)]
    pub llc_flags: Vec<String>,
    /// The target's features that can be switched singly.
    #[serde(default)]
    pub features: Vec<Feature>,
    /// Likewise its options, for [`Request::options`](crate::Request::options).
    #[serde(default)]
    pub options: Vec<Feature>,
    /// What the text was read as.
    #[serde(default)]
    pub language: Language,
    /// The code within the text, if that had to be set apart. Places still refer to the text as it was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cleaned_source: Option<String>,
    /// The places of what was taken out of it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub set_aside: Vec<Span>,
    /// The flags of each RUN line of the text that names a back end's tool.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub run_lines: Vec<String>,
    /// In the order of the text, if it has `!dbg` and the request asks to explain.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub source_lines: Vec<SourceLine>,
    /// Of the files that those name, the one that was compiled.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub source_file: String,
    /// For machine IR, this is machine IR too.
    pub assembly: String,
    /// What starts a comment in the assembly.
    #[serde(default)]
    pub comment_mark: String,
    /// The functions that were lowered, in the order of the assembly.
    pub functions: Vec<FunctionReport>,
    /// In the order of the assembly. Empty unless the request asks to explain, as are `decisions` and `rules`.
    pub instructions: Vec<Instruction>,
    pub decisions: Vec<Decision>,
    /// The rules that the decisions name.
    pub rules: Vec<RuleInfo>,
    /// Decisions, instructions and functions name these by their indices.
    #[serde(default)]
    pub pictures: Vec<Picture>,
    /// Indices of the decisions that kept a function from being lowered.
    #[serde(default)]
    pub refusals: Vec<u32>,
    /// The answers to a [`Question`](crate::Question). Empty if the text has no such function or instruction.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stages: Vec<StageCode>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why_not: Option<WhyNot>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inquiry: Option<Inquiry>,
    /// In source order.
    pub diagnostics: Vec<Diagnostic>,
    /// The IDs of presets that get past an error about the target: the nearest to a processor that whyasm lacks, or
    /// those that take a function of another family.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_targets: Vec<String>,
    /// The text looks like C or one of its relatives, which only clang can read.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_program: bool,
    /// The request itself is at fault (an unknown rule or target, a bad rule file), and nothing was lowered.
    pub bad_request: bool,
    /// What is wrong with the request's rules. It is among the diagnostics too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule_fault: Option<RuleFault>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RuleFault {
    pub message: String,
    /// In the text of the rules.
    pub span: Span,
}

/// The line of a program that an instruction or a definition of the IR was made of.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SourceLine {
    /// In the IR. It overlaps the instruction's own span.
    pub span: Span,
    pub file: String,
    /// From 0.
    pub line: u32,
}

impl SourceLine {
    pub(crate) fn of(place: &whyasm_ir::Place) -> Self {
        Self { span: place.span, file: whyasm_ir::unescaped(place.file), line: place.line - 1 }
    }
}

impl Report {
    /// The line that the IR in a span was made of.
    pub fn source_line(&self, span: Span) -> Option<&SourceLine> {
        let first = self.source_lines.partition_point(|line| line.span.end <= span.start);
        self.source_lines.get(first).filter(|line| line.span.start < span.end)
    }

    pub fn instruction_count(&self) -> usize {
        self.functions.iter().map(|function| function.instruction_count as usize).sum()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FunctionReport {
    pub name: String,
    pub span: Span,
    /// The line of its label in the assembly, from 0.
    pub line: u32,
    pub instruction_count: u32,
    /// Indices of the decisions that belong to no one instruction.
    pub decisions: Vec<u32>,
    #[serde(default)]
    pub pictures: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Instruction {
    /// Its line in the assembly, from 0.
    pub line: u32,
    /// What the mnemonic does, in a sentence.
    pub description: String,
    /// Why it is there: its purpose in this function, and then the reason for its form.
    #[serde(default)]
    pub why: String,
    /// That purpose in a few words. The instructions that serve one purpose have the same.
    #[serde(default)]
    pub caption: String,
    /// The IR that it comes from.
    pub origins: Vec<Span>,
    /// The index of the decision that made it.
    pub made_by: Option<u32>,
    /// Indices of all decisions behind it, `made_by` among them, in the order they were taken.
    pub decisions: Vec<u32>,
    /// Those of them that lead from the IR down to this line, in that order, less any that a later one undid.
    #[serde(default)]
    pub story: Vec<u32>,
    /// Those that did not fire, where a reader might have expected them to.
    #[serde(default)]
    pub near_misses: Vec<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picture: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    #[default]
    Fired,
    /// The pattern matched and a guard failed.
    Rejected,
    /// It would have fired, but is switched off.
    Off,
    /// It would have fired, but an earlier rule did.
    Outranked,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        ["fired", "rejected", "off", "outranked"][self as usize]
    }

    /// Higher for a rule that came nearer to firing.
    pub fn nearness(self) -> u8 {
        [3, 0, 2, 1][self as usize]
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Decision {
    /// An index into `Report::rules`.
    pub rule: u32,
    pub stage: String,
    pub outcome: Outcome,
    /// One line: what it did, the failed guard's reason with its values, or the rule that outranked it.
    pub reason: String,
    /// What it says of this function, in words; empty if it has only its rule's sentence.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub said: String,
    /// The guards in the order they were tried. In a rejection the last one failed.
    pub guards: Vec<Guard>,
    /// The IR that it concerns.
    pub origins: Vec<Span>,
    /// The code that the rule looked at; may be empty.
    pub before: String,
    /// What it made; empty unless it fired.
    pub after: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picture: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Guard {
    /// The condition as the rule states it: `same(a, c)`.
    pub condition: String,
    pub passed: bool,
    /// What it saw, by name: `("a", "%x")`.
    pub values: Vec<(String, String)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RuleInfo {
    pub id: String,
    pub stage: String,
    /// What the rule does, for a student.
    pub sentence: String,
    /// Its counterpart in LLVM.
    pub llvm: Option<String>,
    /// Where that can be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub llvm_url: Option<String>,
    /// A required rule cannot be switched off.
    pub required: bool,
    pub on_by_default: bool,
    /// Its group and its text; absent for a rule that a pass declares in Rust.
    #[serde(default)]
    pub group: Option<String>,
    pub source: Option<String>,
}

/// A target that is one click away.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Preset {
    /// What `--target` takes: `sse4.1`.
    pub id: String,
    pub label: String,
    pub family: String,
}

/// IR worth opening, with the decision to look at first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Example {
    pub title: String,
    /// Its name in its family's `showcase/`.
    pub file: String,
    pub source: String,
    /// The ID of a preset.
    pub target: String,
    /// The ID of the rule that it shows.
    pub rule: String,
    /// Another compiler's code for it, which is wrong.
    pub other_assembly: Option<String>,
}
