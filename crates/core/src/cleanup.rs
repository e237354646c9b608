//! Reads the code within a pasted text, and gives places in the text as it was pasted.

use crate::families::{FAMILIES, LANGUAGES, reader_of};
use crate::{Inquiry, Language, Question, Report, Request};
use whyasm_ir::{Arrange, Diagnostic, DiagnosticKind, Span};
use whyasm_pasted::{Cleaned, advice, clean};

/// Each line is held several times over, and nobody pastes more than this.
const MAX_LINES: usize = 1_000_000;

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
        self.source_lines.iter_mut().map(|line| &mut line.span).for_each(as_pasted);
        self.instructions.iter_mut().flat_map(|instruction| &mut instruction.origins).for_each(as_pasted);
        self.decisions.iter_mut().flat_map(|decision| &mut decision.origins).for_each(as_pasted);
        if let Some(Inquiry { at, candidates, .. }) = &mut self.inquiry {
            candidates.iter_mut().flat_map(|candidate| &mut candidate.origin).chain(at).for_each(as_pasted);
        }
    }
}

/// Reads the request's text as it stands, and if that does not parse, the code within it.
pub(crate) fn read<T: Reading>(request: &Request, read_as_written: impl Fn(&Request, Option<&Cleaned>) -> T) -> T {
    let is_unread = |diagnostic: &Diagnostic| diagnostic.kind == DiagnosticKind::Syntax && diagnostic.span.is_some();
    let mut reading = read_as_written(request, None);
    let is_too_long = || request.source.matches(['\n', '\r']).nth(MAX_LINES).is_some();
    if !reading.diagnostics().iter().any(is_unread) || is_too_long() {
        return reading;
    }
    let of_disassembly = |text: &str| FAMILIES.iter().find_map(|family| family.of_disassembly(text));
    let cleaned = clean(&request.source, request.language, LANGUAGES, of_disassembly);
    let within = cleaned.as_ref().map(|cleaned| request_within(cleaned, request));
    let mut second = within.as_ref().map(|within| read_as_written(within, cleaned.as_ref()));
    if second.as_mut().is_none_or(|second| second.diagnostics().iter().any(is_unread))
        && let Some(advice) = advice_on(within.as_ref().unwrap_or(request))
    {
        *reading.diagnostics() = vec![advice];
        return reading;
    }
    let (Some(cleaned), Some(within), Some(mut reading)) = (cleaned, within, second) else { return reading };
    let diagnostics = reading.diagnostics();
    diagnostics.iter_mut().flat_map(|diagnostic| &mut diagnostic.span).for_each(|span| cleaned.as_pasted(span));
    diagnostics.splice(..0, cleaned.notes());
    diagnostics.arrange_by_key(|diagnostic| diagnostic.span);
    reading.relocate(within.source, cleaned.left_out(), &|span| cleaned.as_pasted(span));
    reading
}

/// Where each line of the pasted text starts in the code. One that was left out starts with the next that was kept.
pub(crate) fn line_starts(pasted: &str, cleaned: Option<&Cleaned>) -> Vec<u32> {
    let ends_line = |&(at, mark): &(usize, &str)| mark == "\n" || !pasted[at + 1..].starts_with('\n');
    let starts =
        [0].into_iter().chain(pasted.match_indices(['\n', '\r']).filter(ends_line).map(|end| end.0 as u32 + 1));
    starts.map(|start| cleaned.map_or(start, |cleaned| cleaned.in_code(start))).collect()
}

fn request_within(cleaned: &Cleaned, pasted: &Request) -> Request {
    let mut question = pasted.question.clone();
    if let Some(Question::WhyNot { at, .. } | Question::Inquiry { at: Some(at), .. }) = &mut question {
        *at = cleaned.in_code(*at);
    }
    Request { source: cleaned.text().to_owned(), question, ..pasted.clone() }
}

fn advice_on(request: &Request) -> Option<Diagnostic> {
    let reader = reader_of(Language::Asm).map(|(family, _)| family.name());
    advice(&request.source, request.language(), LANGUAGES, reader.unwrap_or_default())
}
