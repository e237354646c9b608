//! Finds the code in text as people paste it: from a bug tracker, a mail, a review or a terminal.
//!
//! Only text that does not parse as it stands comes here.

mod characters;
mod completion;
mod demangled;
mod disassembly;
mod foreign;
mod likeness;
mod lines;
mod prompts;
mod prose;
mod rewritten;
mod wrappers;

use crate::{Language, Question, Report, Request};
use rewritten::Rewritten;
use whyasm_family::note;
use whyasm_ir::{Diagnostic, DiagnosticKind, Span};

/// Each line is held several times over, and nobody pastes more than this.
const MAX_LINES: usize = 1_000_000;

/// The code within a text.
#[derive(Default)]
struct Cleaned<'a> {
    pasted: &'a str,
    /// Each is made of the one before, and the first of the text as it was pasted.
    versions: Vec<Rewritten>,
    /// What was taken out, in words.
    set_aside: Vec<&'static str>,
    /// What was put in. Their places are in the text as it was pasted.
    additions: Vec<Diagnostic>,
}

/// Absent if there is nothing to take out or to put in.
fn clean(request: &Request) -> Option<Cleaned<'_>> {
    let (mut cleaned, mut set_aside) = (Cleaned { pasted: &request.source, ..Cleaned::default() }, Vec::new());
    cleaned.versions.extend(characters::plain(cleaned.pasted, &mut set_aside));
    if let Some(packets) = disassembly::packets(cleaned.text()) {
        cleaned.versions.push(packets);
        set_aside.push("a disassembly's headings, addresses, bytes and extenders");
    }
    cleaned.versions.extend(wrappers::unwrapped(cleaned.text(), &mut set_aside));
    cleaned.set_aside = set_aside;
    let is_ir = lines::language(&lines::split(cleaned.text())) == Some(Language::Ir);
    if request.language.is_none_or(|language| language == Language::Ir) && is_ir {
        cleaned.repair();
    }
    (!cleaned.versions.is_empty()).then_some(cleaned)
}

impl Cleaned<'_> {
    fn text(&self) -> &str {
        self.versions.last().map_or(self.pasted, |version| &version.text)
    }

    fn repair(&mut self) {
        if let Some(quoted) = demangled::quoted(self.text()) {
            self.add_note("demangled names are read as if they stood in quotes".to_owned(), Span::default());
            self.versions.push(quoted);
        }
        if let Some((whole, notes)) = completion::completed(self.text()) {
            notes.into_iter().for_each(|(words, span)| self.add_note(words, span));
            self.versions.push(whole);
        }
    }

    fn add_note(&mut self, words: String, mut span: Span) {
        self.as_pasted(&mut span);
        self.additions.push(note(words).at(span));
    }

    fn as_pasted(&self, span: &mut Span) {
        *span = self.versions.iter().rfold(*span, |span, version| version.before(span));
    }

    fn request(&self, pasted: &Request) -> Request {
        let mut question = pasted.question.clone();
        if let Some(Question::WhyNot { at, .. }) = &mut question {
            *at = self.versions.iter().fold(*at, |at, version| version.after(at));
        }
        Request { source: self.text().to_owned(), question, ..pasted.clone() }
    }

    /// Where what was taken out stands in the text as it was pasted: in order, and apart.
    fn left_out(&self) -> Vec<Span> {
        let (mut spans, mut other) = (Vec::new(), self.pasted);
        for (index, version) in self.versions.iter().enumerate() {
            let as_pasted = |span| self.versions[..index].iter().rfold(span, |span, version| version.before(span));
            spans.extend(version.left_out(other).into_iter().map(as_pasted).filter(|span| span.start < span.end));
            other = &version.text;
        }
        spans.sort();
        spans.dedup_by(|next, span| {
            let touches = next.start <= span.end;
            span.end = if touches { span.end.max(next.end) } else { span.end };
            touches
        });
        spans
    }

    fn notes(&self) -> impl Iterator<Item = Diagnostic> {
        let list = match &self.set_aside[..] {
            [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
            all => all.concat(),
        };
        let mut start = Span::default();
        self.as_pasted(&mut start);
        let taken = (!list.is_empty()).then(|| note(format!("read as pasted text, setting aside {list}")).at(start));
        taken.into_iter().chain(self.additions.iter().cloned())
    }
}

/// What the engine makes of a request.
pub(crate) trait Reading {
    fn diagnostics(&mut self) -> &mut Vec<Diagnostic>;
    /// Takes the code that it was made of, the places of the rest, and what moves a place to the text as it was pasted.
    fn relocate(&mut self, _code: String, _set_aside: Vec<Span>, _as_pasted: &dyn Fn(&mut Span)) {}
}

impl Reading for Report {
    fn diagnostics(&mut self) -> &mut Vec<Diagnostic> {
        &mut self.diagnostics
    }

    fn relocate(&mut self, code: String, set_aside: Vec<Span>, as_pasted: &dyn Fn(&mut Span)) {
        (self.cleaned_source, self.set_aside) = (Some(code), set_aside);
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
    let cleaned = clean(request);
    let within = cleaned.as_ref().map(|cleaned| cleaned.request(request));
    let mut second = within.as_ref().map(read_as_written);
    if second.as_mut().is_none_or(|second| second.diagnostics().iter().any(is_unread))
        && let Some(advice) = foreign::advice(within.as_ref().unwrap_or(request))
    {
        *reading.diagnostics() = vec![advice];
        return reading;
    }
    let (Some(cleaned), Some(within), Some(mut reading)) = (cleaned, within, second) else { return reading };
    let diagnostics = reading.diagnostics();
    diagnostics.iter_mut().flat_map(|diagnostic| &mut diagnostic.span).for_each(|span| cleaned.as_pasted(span));
    diagnostics.splice(..0, cleaned.notes());
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    reading.relocate(within.source, cleaned.left_out(), &|span| cleaned.as_pasted(span));
    reading
}
