//! Finds the code in text as people paste it: from a bug tracker, a mail, a review or a terminal.
//!
//! Only text that does not parse as it stands comes here.

mod characters;
mod foreign;
mod lines;
mod prose;
mod rewritten;
mod wrappers;

use crate::family::note;
use crate::{Question, Report, Request};
use rewritten::Rewritten;
use whyasm_ir::{Diagnostic, DiagnosticKind, Span};

/// Each line is held several times over, and nobody pastes more than this.
const MAX_LINES: usize = 1_000_000;

/// The code within a text.
struct Cleaned {
    /// Each is made of the one before, and the first of the text as it was pasted.
    versions: Vec<Rewritten>,
    /// What was taken out, in words.
    set_aside: Vec<&'static str>,
}

/// Absent if there is nothing to take out.
fn clean(source: &str) -> Option<Cleaned> {
    let mut set_aside = Vec::new();
    let mut versions = Vec::from_iter(characters::plain(source, &mut set_aside));
    let text = versions.last().map_or(source, |version| &version.text);
    versions.extend(wrappers::unwrapped(text, &mut set_aside));
    (!versions.is_empty()).then_some(Cleaned { versions, set_aside })
}

impl Cleaned {
    fn as_pasted(&self, span: &mut Span) {
        *span = self.versions.iter().rfold(*span, |span, version| version.before(span));
    }

    fn request(&self, pasted: &Request) -> Request {
        let source = self.versions.last().map(|version| version.text.clone()).unwrap_or_default();
        let mut question = pasted.question.clone();
        if let Some(Question::WhyNot { at, .. }) = &mut question {
            *at = self.versions.iter().fold(*at, |at, version| version.after(at));
        }
        Request { source, question, ..pasted.clone() }
    }

    fn note(&self) -> Diagnostic {
        let list = match &self.set_aside[..] {
            [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
            all => all.concat(),
        };
        note(format!("read as pasted text, setting aside {list}")).at(Span::default())
    }
}

/// What the engine makes of a request.
pub(crate) trait Reading {
    fn diagnostics(&mut self) -> &mut Vec<Diagnostic>;
    /// Takes the code that it was made of, and what moves a place in that to the text as it was pasted.
    fn relocate(&mut self, _code: String, _as_pasted: &dyn Fn(&mut Span)) {}
}

impl Reading for Report {
    fn diagnostics(&mut self) -> &mut Vec<Diagnostic> {
        &mut self.diagnostics
    }

    fn relocate(&mut self, code: String, as_pasted: &dyn Fn(&mut Span)) {
        self.cleaned_source = Some(code);
        self.functions.iter_mut().map(|function| &mut function.span).for_each(as_pasted);
        self.instructions.iter_mut().flat_map(|instruction| &mut instruction.origins).for_each(as_pasted);
        self.decisions.iter_mut().flat_map(|decision| &mut decision.origins).for_each(as_pasted);
    }
}

/// Reads the request's text as it stands, and if that does not parse, the code within it.
pub(crate) fn read<T: Reading>(request: &Request, read_as_written: impl Fn(&Request) -> T) -> T {
    let is_unread = |diagnostic: &Diagnostic| diagnostic.kind == DiagnosticKind::Syntax && diagnostic.span.is_some();
    let mut reading = read_as_written(request);
    let is_too_long = || request.source.matches(['\n', '\r']).nth(MAX_LINES).is_some();
    if !reading.diagnostics().iter().any(is_unread) || is_too_long() {
        return reading;
    }
    let Some(cleaned) = clean(&request.source) else {
        if let Some(advice) = foreign::advice(request) {
            *reading.diagnostics() = vec![advice];
        }
        return reading;
    };
    let within = cleaned.request(request);
    let mut reading = read_as_written(&within);
    let diagnostics = reading.diagnostics();
    match diagnostics.iter().any(is_unread).then(|| foreign::advice(&within)).flatten() {
        Some(advice) => *diagnostics = vec![advice],
        None => diagnostics.insert(0, cleaned.note()),
    }
    diagnostics.iter_mut().flat_map(|diagnostic| &mut diagnostic.span).for_each(|span| cleaned.as_pasted(span));
    reading.relocate(within.source, &|span| cleaned.as_pasted(span));
    reading
}
