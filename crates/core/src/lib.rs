//! The whyasm engine: a pure function from a [`Request`] to a [`Report`].

mod check;
mod choice;
mod compile;
mod examples;
mod family;
mod language;
mod pasted;
mod permalink;
mod report;
mod request;
mod rulebook;
mod run_line;

pub use check::{Judgement, check};
pub use choice::presets;
pub use compile::compile;
pub use examples::examples;
pub use language::Language;
pub use permalink::{Permalink, PermalinkError};
pub use report::*;
pub use request::*;
pub use rulebook::rules;
pub use whyasm_ir::{Diagnostic, DiagnosticKind, MAX_TEXT_BYTES, Span};
pub use whyasm_judge::{Finding, Verdict};

/// The engine's version, as reports and permalinks record it.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
