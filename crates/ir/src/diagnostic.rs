//! Places in the source text, and what is said about them.

use serde::{Deserialize, Serialize};

/// A range of bytes in the source text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The part of `source` that this span covers.
    pub fn text(self, source: &str) -> &str {
        &source[self.start as usize..self.end as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DiagnosticKind {
    /// The text does not parse.
    Syntax,
    /// It parses, but breaks a rule of the language.
    Invalid,
    /// It is valid, but whyasm cannot lower it.
    Unsupported,
    /// It does not suit the chosen target.
    Target,
    /// It is past a stated limit.
    Limit,
    /// A fault in whyasm or in an edited rule.
    Internal,
    /// Not an error: something that the reader should know.
    Note,
}

impl DiagnosticKind {
    pub fn name(self) -> &'static str {
        ["syntax", "invalid", "unsupported", "target", "limit", "internal", "note"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub kind: DiagnosticKind,
    pub message: String,
    /// The function or global concerned, without its `@`.
    pub symbol: Option<String>,
    /// Absent when the cause is not in the text, such as a flag.
    pub span: Option<Span>,
}

impl Diagnostic {
    pub fn new(kind: DiagnosticKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), symbol: None, span: None }
    }

    pub fn unsupported(what: impl std::fmt::Display) -> Self {
        Self::new(DiagnosticKind::Unsupported, format!("{what} is not supported"))
    }

    /// Places the diagnostic, unless it has a place already.
    pub fn at(self, span: Span) -> Self {
        Self { span: self.span.or(Some(span)), ..self }
    }

    pub fn within(self, symbol: &str) -> Self {
        Self { symbol: Some(symbol.to_owned()), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.kind != DiagnosticKind::Note
    }
}
