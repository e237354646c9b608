//! Lines that remember where they were, and how to tell that they hold code.

use crate::likeness::{
    code_of, is_any_heading, is_heading, is_label, is_machine_code, opened_braces, resembles_ir, starts_item,
};
use crate::{Language, Languages};

/// So many blank lines stand where text between two pieces of IR was taken out.
pub(crate) const BREAK: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Line<'a> {
    pub text: &'a str,
    pub start: usize,
    /// What goes before it.
    pub indent: &'static str,
}

pub(crate) type Lines<'a> = Vec<Line<'a>>;

pub fn split(text: &str) -> Lines<'_> {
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

    /// Without whatever marks stand before it.
    fn bare(&self) -> &'a str {
        self.text.trim_start_matches(|c: char| c.is_ascii_digit() || " \t>+-|:.│".contains(c))
    }
}

impl Languages {
    /// The language that a line is surely in.
    pub(crate) fn of_marked(self, line: &Line) -> Option<Language> {
        let text = line.bare();
        if self.is_only_assembly {
            return (self.is_assembly)(text).then_some(Language::Asm);
        }
        match self.of_line(text)? {
            Language::Ir => (text.contains('@') && text.contains('(')).then_some(Language::Ir),
            other => Some(other),
        }
    }

    /// Machine IR may hold IR, and a report about either may show assembly, so they count in that order.
    pub(crate) fn of_lines(self, lines: &[Line]) -> Option<Language> {
        if self.is_only_assembly {
            return lines.iter().find_map(|line| self.of_marked(line));
        }
        let order = |language: &Language| [1, 0, 2][*language as usize];
        match lines.iter().filter_map(|line| self.of_marked(line)).min_by_key(order) {
            Some(Language::Mir) => Some(Language::Mir),
            _ if Self::has_machine_function(lines.iter().map(Line::bare)) => Some(Language::Mir),
            Some(Language::Asm) | None if lines.iter().any(|line| resembles_ir(line.bare())) => Some(Language::Ir),
            sure => sure,
        }
    }
}

/// For each line, whether it lies between a function's heading and its closing brace.
pub(crate) fn enclosed(lines: &[Line]) -> Vec<bool> {
    let (mut enclosed, mut open) = (vec![false; lines.len()], None);
    for (at, line) in lines.iter().enumerate() {
        let code = code_of(line.text);
        open = if is_heading(code, "define") { Some((at, 0)) } else { open };
        open = open.map(|(start, depth)| (start, depth + opened_braces(code)));
        if let Some((start, _)) = open.take_if(|(_, depth)| code == "}" || *depth <= 0 && code.ends_with('}')) {
            enclosed[start..=at].fill(true);
        }
    }
    enclosed
}

/// Parts what is kept so far from the line that will come next.
pub(crate) fn push_break<'a>(kept: &mut Lines<'a>, next: Line<'a>) {
    if !kept.is_empty() {
        kept.extend([Line { text: "", ..next }; BREAK]);
    }
}

/// A tool's message may quote a line of IR, so without a function or a global it is the first line that tells.
fn language_of_section(languages: Languages, section: &[Line]) -> Option<Language> {
    let mut codes = section.iter().map(|line| code_of(line.bare())).filter(|code| !code.is_empty());
    let is_item = |text| is_any_heading(text) || starts_item(text) && resembles_ir(text);
    let has_item = section.iter().map(Line::bare).any(is_item);
    let first = codes.find(|code| !is_label(code)).unwrap_or_default();
    match languages.of_lines(section) {
        Some(Language::Ir) if !has_item && !languages.may_be(Language::Ir, first) => {
            section.iter().find_map(|line| languages.of_marked(line))
        }
        other => other,
    }
}

/// The sections that hold code, one after another.
pub(crate) fn code_among<'a>(languages: Languages, sections: &[&[Line<'a>]]) -> Option<Lines<'a>> {
    let found: Vec<_> = sections.iter().map(|section| language_of_section(languages, section)).collect();
    // Where there is IR, a dump of machine IR beside it shows what became of that.
    let wanted = [Language::Ir, Language::Mir, Language::Asm].into_iter().find(|one| found.contains(&Some(*one)))?;
    let goes_with = |text: &str| match wanted {
        Language::Ir => starts_item(text) || text.starts_with('}'),
        Language::Mir => is_machine_code(text),
        Language::Asm => text.starts_with(['{', '}']),
    };
    let mut kept = Lines::new();
    for (section, language) in sections.iter().zip(found) {
        let is_telling = |line: &&Line| !line.is_blank() && !line.text.trim_start().starts_with([';', '/']);
        let first = section.iter().find(is_telling).map(|line| line.text.trim_start());
        if language.map_or(first.is_some_and(goes_with), |language| language == wanted) {
            if wanted == Language::Ir {
                push_break(&mut kept, section[0]);
            }
            kept.extend(*section);
        }
    }
    Some(kept)
}
