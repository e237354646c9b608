//! The error that ends the reading of one function or other top-level item.

use crate::{Diagnostic, DiagnosticKind, Span};

/// Boxed, so that the results passed around for every token stay small.
#[derive(Debug)]
pub struct Fault(pub Box<Diagnostic>);

pub type Fallible<T> = Result<T, Fault>;

impl Fault {
    #[cold]
    pub fn new(kind: DiagnosticKind, message: impl Into<String>) -> Self {
        Self(Box::new(Diagnostic::new(kind, message)))
    }

    pub fn syntax(message: impl Into<String>) -> Self {
        Self::new(DiagnosticKind::Syntax, message)
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(DiagnosticKind::Invalid, message)
    }

    pub fn limit(message: impl Into<String>) -> Self {
        Self::new(DiagnosticKind::Limit, message)
    }

    pub fn unsupported(construct: &str) -> Self {
        Self::new(DiagnosticKind::Unsupported, format!("{construct} is not supported"))
    }

    /// Places the fault, unless it has a place already.
    pub fn at(mut self, span: Span) -> Self {
        self.0.span.get_or_insert(span);
        self
    }
}
