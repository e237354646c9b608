//! The whyasm engine: a pure function from a [`Request`] to a [`Report`].

mod permalink;
mod report;
mod request;

pub use permalink::{Permalink, PermalinkError};
pub use report::*;
pub use request::*;
pub use whyasm_ir::{Diagnostic, DiagnosticKind, Span};

/// The engine's version, as reports and permalinks record it.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
