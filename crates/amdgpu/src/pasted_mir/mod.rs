//! LLVM's machine IR as an input language: it is read, its offsets are promoted, and it is printed again.

mod body;
mod documents;
mod instruction;
mod print;
mod promote;

pub use documents::embedded_module;

use crate::hardware::Chip;
use whyasm_codegen::journal::Settings;
use whyasm_codegen::transcript::Transcript;
use whyasm_ir::{Diagnostic, DiagnosticKind, Span};

/// LLVM's name for the pass.
pub const PASS: &str = "si-load-store-opt";

/// Runs the pass on each function. `chip` takes a function's name.
pub fn run<'a>(source: &str, chip: &dyn Fn(&str) -> Chip, settings: Settings<'a>) -> Transcript<'a> {
    let mut out = Transcript::new(settings, ";");
    out.line(&format!("# Of {PASS}, whyasm models only offset promotion: it merges no loads or stores."));
    for document in documents::split(source) {
        if document.is_module {
            out.line("--- |");
            document.lines.iter().for_each(|line| out.line(line.text));
            out.line("...");
            continue;
        }
        match body::Function::read(&document) {
            Ok(mut function) => {
                promote::run(chip(function.name), &mut function, &mut out);
                print::function(&function, &mut out);
            }
            Err(fault) => out.diagnostics.push(fault),
        }
    }
    out
}

/// A piece of the source, which knows its place.
#[derive(Clone, Copy, Debug)]
struct Piece<'a> {
    text: &'a str,
    start: usize,
}

impl<'a> Piece<'a> {
    fn span(self) -> Span {
        Span { start: self.start as u32, end: (self.start + self.text.len()) as u32 }
    }

    fn before(self, end: usize) -> Self {
        Self { text: &self.text[..end], ..self }
    }

    fn after(self, start: usize) -> Self {
        Self { text: &self.text[start..], start: self.start + start }
    }

    fn trim(self) -> Self {
        let rest = self.after(self.text.len() - self.text.trim_start().len());
        rest.before(rest.text.trim_end().len())
    }

    fn strip_prefix(self, prefix: &str) -> Option<Self> {
        self.text.starts_with(prefix).then(|| self.after(prefix.len()))
    }

    /// Splits after the leading characters that pass the test.
    fn take_while(self, test: impl Fn(char) -> bool) -> (&'a str, Self) {
        let end = self.text.find(|c| !test(c)).unwrap_or(self.text.len());
        (&self.text[..end], self.after(end))
    }

    fn fault(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(DiagnosticKind::Syntax, message).at(self.span())
    }
}
