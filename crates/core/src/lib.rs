//! The whyasm engine: a pure function from a [`Request`] to a [`Report`].

mod blame;
pub mod brief;
mod check;
mod choice;
mod cleanup;
mod compare;
mod compile;
pub mod diff;
mod elsewhere;
mod examples;
pub mod export;
mod families;
pub mod lessons;
mod own_language;
mod own_rules;
mod permalink;
mod promises;
mod question;
mod recorder;
mod report;
mod request;
mod rulebook;
mod run_line;
mod scene;

pub use check::{Judgement, check, parameters, trace};
pub use choice::{presets, switches_of};
pub use compare::{Column, Comparison, Parting, compare};
pub use compile::{compile, compile_for_first_family, read};
pub use examples::{example_of, examples};
pub use families::{FamilyInfo, families};
pub use permalink::{Permalink, PermalinkError};
pub use question::{Question, Reach, Remedy, StageCode, WhyNot, remedies};
pub use report::*;
pub use request::*;
pub use rulebook::{rules, rules_of_family, rules_with_own};
pub use scene::{CodeView, DecisionList, Scene, SideView};
pub use whyasm_codegen::target::feature_items;
pub use whyasm_family::Feature;
pub use whyasm_ir::{Diagnostic, DiagnosticKind, MAX_TEXT_BYTES, Span};
pub use whyasm_judge::{Finding, Input, LaneResult, Parameter, Register, Step, Store, Trace, Verdict};
pub use whyasm_pasted::Language;
pub use whyasm_rules::picture::{self, Picture};

/// The engine's version, as reports and permalinks record it.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
