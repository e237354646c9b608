//! The whyasm engine: a pure function from a [`Request`] to a [`Report`].
//!
//! Its structs gain fields from release to release, so fill in a request from its default:
//!
//! ```
//! use whyasm_core::{Finding, Request, check, compile};
//!
//! let source = "define i32 @f(i32 %x) {\n  ret i32 %x\n}".to_owned();
//! let request = Request { source, explain: true, ..Request::default() };
//! let report = compile(&request);
//! assert_eq!(report.functions[0].name, "f");
//! assert_eq!(check(&request, None).verdicts[0].finding, Finding::Agrees);
//! ```

mod blame;
pub mod brief;
mod check;
mod choice;
mod cleanup;
mod compile;
mod elsewhere;
mod estimate;
mod examples;
mod families;
mod inquiry;
mod listing;
mod own_language;
mod own_rules;
mod permalink;
mod program;
mod promises;
mod question;
mod recorder;
mod report;
mod request;
mod rulebook;
mod run_line;
mod scene;

pub use check::{Checker, Judgement, check, parameters, shrink, trace};
pub use choice::{presets, processors, switches_of};
pub use compile::{compile, compile_for_first_family, read};
pub use estimate::{Estimate, Model, estimate, models};
pub use examples::{example_of, examples};
pub use families::{FamilyInfo, families};
pub use inquiry::{Candidate, Inquiry, Standing, first_lacked, is_instruction};
pub use permalink::{Permalink, PermalinkError, fingerprint};
pub use program::{Dialect, Program, clang_flags};
pub use question::{Question, Reach, StageCode, WhyNot};
pub use report::*;
pub use request::*;
pub use rulebook::{rules, rules_with_own};
pub use scene::{CodeView, DecisionList, Notation, Scene, SideView};
pub use whyasm_codegen::target::feature_items;
pub use whyasm_cost::{
    Bound, Dependence, FunctionCost, Limit, Packets, Pressure, Resources, Run, Stretch, Timing, Wait, counted, cycles,
    joined,
};
pub use whyasm_family::Feature;
pub use whyasm_ir::{Arrange, Diagnostic, DiagnosticKind, MAX_TEXT_BYTES, Span};
pub use whyasm_judge::{
    Cell, Coverage, Finding, Forms, Input, LaneResult, Parameter, Pointed, Register, Step, Store, Trace, Verdict,
};
pub use whyasm_pasted::Language;
pub use whyasm_rules::picture::{self, Picture};

/// The engine's version, as reports and permalinks record it.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
