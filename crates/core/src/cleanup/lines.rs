//! Lines that remember where they were, and how to tell that they hold code.

use crate::Language;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Line<'a> {
    pub text: &'a str,
    pub start: usize,
    /// What goes before it.
    pub indent: &'static str,
}

pub(super) type Lines<'a> = Vec<Line<'a>>;

pub(super) fn split(text: &str) -> Lines<'_> {
    let (mut lines, mut start) = (Vec::new(), if text.starts_with('\u{feff}') { 3 } else { 0 });
    while start < text.len() {
        let rest = &text[start..];
        let length = rest.find(['\n', '\r']).unwrap_or(rest.len());
        lines.push(Line { text: &rest[..length], start, indent: "" });
        start += length + if rest[length..].starts_with("\r\n") { 2 } else { 1 };
    }
    lines
}

impl<'a> Line<'a> {
    /// Takes the end of its own text.
    pub fn keeping(self, end: &'a str) -> Self {
        Self { text: end, start: self.start + self.text.len() - end.len(), ..self }
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    pub fn margin(&self) -> usize {
        self.text.len() - self.text.trim_start_matches([' ', '\t']).len()
    }

    /// The language that it is surely in, whatever marks stand before it.
    pub fn language(&self) -> Option<Language> {
        let text = self.text.trim_start_matches(|c: char| c.is_ascii_digit() || " \t>+-|:.│".contains(c));
        match Language::of_line(text)? {
            Language::Ir => (text.contains('@') && text.contains('(')).then_some(Language::Ir),
            other => Some(other),
        }
    }
}

/// Machine IR may hold IR, and a report about either may show assembly, so they count in that order.
pub(super) fn language<'a: 'b, 'b>(lines: impl IntoIterator<Item = &'b Line<'a>>) -> Option<Language> {
    let order = |language: &Language| [1, 0, 2][*language as usize];
    lines.into_iter().filter_map(Line::language).min_by_key(order)
}

/// The sections that hold code, one after another.
pub(super) fn code_among<'a>(sections: &[&[Line<'a>]]) -> Option<Lines<'a>> {
    let languages: Vec<_> = sections.iter().map(|section| language(*section)).collect();
    // Where there is IR, a dump of machine IR beside it shows what became of that.
    let wanted =
        [Language::Ir, Language::Mir, Language::Asm].into_iter().find(|one| languages.contains(&Some(*one)))?;
    let is_wanted = |(section, language): &(&&[Line], Option<Language>)| match language {
        Some(language) => *language == wanted,
        None => {
            wanted == Language::Ir
                && section.iter().find(|line| !line.is_blank()).is_some_and(|line| starts_item(line.text))
        }
    };
    Some(sections.iter().zip(languages).filter(is_wanted).flat_map(|(section, _)| section.iter().copied()).collect())
}

/// Whether a line starts something of IR's other than a function.
pub(super) fn starts_item(line: &str) -> bool {
    let line = line.trim_start();
    let is_named = line.starts_with(['@', '!', '$', '^']) || line.starts_with('%') && line.contains("type");
    let assigns = line.split_once('=').is_some_and(|(name, _)| name.contains('"') || !name.trim_end().contains(' '));
    let starts = ["attributes #", "target triple", "target datalayout", "source_filename", "module asm"];
    is_named && assigns || starts.iter().any(|start| line.starts_with(start))
}
