//! The steps from a pasted text to its code, and the way back.

use crate::{Language, Languages, Rewritten, characters, completion, demangled, lines, wrappers};
use whyasm_ir::{Arrange, Diagnostic, DiagnosticKind, Span};

/// The code within a text.
#[derive(Default)]
pub struct Cleaned<'a> {
    pasted: &'a str,
    /// Each is made of the one before, and the first of the text as it was pasted.
    versions: Vec<Rewritten>,
    /// What was taken out, in words.
    set_aside: Vec<&'static str>,
    /// What was put in. Their places are in the text as it was pasted.
    additions: Vec<Diagnostic>,
}

/// Absent if there is nothing to take out or to put in. `language` is the one that the text is said to be in, and
/// `of_disassembly` makes assembly of a disassembler's listing.
pub fn clean(
    pasted: &str,
    language: Option<Language>,
    languages: Languages,
    of_disassembly: impl Fn(&str) -> Option<Rewritten>,
) -> Option<Cleaned<'_>> {
    let (mut cleaned, mut set_aside) = (Cleaned { pasted, ..Cleaned::default() }, Vec::new());
    cleaned.versions.extend(characters::plain(cleaned.pasted, &mut set_aside));
    if let Some(assembly) = of_disassembly(cleaned.text()) {
        cleaned.versions.push(assembly);
        set_aside.push("a disassembly's headings, addresses, bytes and extenders");
    }
    cleaned.versions.extend(wrappers::unwrapped(cleaned.text(), languages, &mut set_aside));
    cleaned.set_aside = set_aside;
    let is_ir = languages.of_lines(&lines::split(cleaned.text())) == Some(Language::Ir);
    if language.is_none_or(|language| language == Language::Ir) && is_ir {
        cleaned.repair();
    }
    (!cleaned.versions.is_empty()).then_some(cleaned)
}

/// As `a, b and c`.
pub(crate) fn listed(items: &[&str]) -> String {
    match items {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        all => all.concat(),
    }
}

impl Cleaned<'_> {
    pub fn text(&self) -> &str {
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
        self.additions.push(Diagnostic::new(DiagnosticKind::Note, words).at(span));
    }

    /// Moves a place in the code to the text as it was pasted.
    pub fn as_pasted(&self, span: &mut Span) {
        *span = self.versions.iter().rfold(*span, |span, version| version.before(span));
    }

    /// Where a byte of the text as it was pasted lies in the code, or else the next that was kept.
    pub fn in_code(&self, at: u32) -> u32 {
        self.versions.iter().fold(at, |at, version| version.after(at))
    }

    /// Where what was taken out stands in the text as it was pasted: in order, and apart.
    pub fn left_out(&self) -> Vec<Span> {
        let (mut spans, mut other) = (Vec::new(), self.pasted);
        for (index, version) in self.versions.iter().enumerate() {
            let as_pasted = |span| self.versions[..index].iter().rfold(span, |span, version| version.before(span));
            spans.extend(version.left_out(other).into_iter().map(as_pasted).filter(|span| span.start < span.end));
            other = &version.text;
        }
        spans.arrange_by_key(|&it| it);
        spans.dedup_by(|next, span| {
            let touches = next.start <= span.end;
            span.end = if touches { span.end.max(next.end) } else { span.end };
            touches
        });
        spans
    }

    /// What was taken out and put in, for the reader.
    pub fn notes(&self) -> impl Iterator<Item = Diagnostic> {
        let list = listed(&self.set_aside);
        let mut start = Span::default();
        self.as_pasted(&mut start);
        let words = format!("read as pasted text, setting aside {list}");
        let taken = (!list.is_empty()).then(|| Diagnostic::new(DiagnosticKind::Note, words).at(start));
        taken.into_iter().chain(self.additions.iter().cloned())
    }
}
