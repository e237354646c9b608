//! The engine counts bytes of UTF-8, and the editor counts units of UTF-16 with one for each line break.

use serde::Serialize;
use whyasm_core::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct EditorRange {
    pub from: u32,
    pub to: u32,
}

/// The starts of a text's lines, so that finding a place does not read the whole text again.
pub struct Places<'a> {
    text: &'a str,
    /// In bytes, and in the editor's units.
    line_starts: Vec<(usize, usize)>,
}

impl<'a> Places<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut line_starts = vec![(0, 0)];
        let (mut bytes, mut units) = (0, 0);
        for line in text.split_inclusive('\n').filter(|line| line.ends_with('\n')) {
            bytes += line.len();
            units += line.encode_utf16().count() - usize::from(line.ends_with("\r\n"));
            line_starts.push((bytes, units));
        }
        Self { text, line_starts }
    }

    pub fn range(&self, span: Span) -> EditorRange {
        let offset = |byte| {
            let (line, before) = self.locate(byte);
            (self.line_starts[line].1 + before.encode_utf16().count()) as u32
        };
        EditorRange { from: offset(span.start), to: offset(span.end) }
    }

    /// Both count from 1.
    pub fn line_and_column(&self, byte: u32) -> (usize, usize) {
        let (line, before) = self.locate(byte);
        (line + 1, before.chars().count() + 1)
    }

    /// The index of the byte's line, and that line up to the byte.
    fn locate(&self, byte: u32) -> (usize, &str) {
        let byte = self.text.floor_char_boundary(byte as usize);
        let line = self.line_starts.partition_point(|&(start, _)| start <= byte) - 1;
        (line, &self.text[self.line_starts[line].0..byte])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_characters_and_line_breaks_count_as_the_editor_counts_them() {
        let text = "; é🦀\r\n🦀 %x\n";
        let start = text.find('%').unwrap() as u32;
        let places = Places::new(text);
        assert_eq!(places.range(Span { start, end: start + 2 }), EditorRange { from: 9, to: 11 });
        assert_eq!(places.line_and_column(start), (2, 3));
    }

    #[test]
    fn a_span_inside_a_character_or_past_the_end_is_clamped() {
        assert_eq!(Places::new("aé\n").range(Span { start: 2, end: 99 }), EditorRange { from: 1, to: 3 });
    }
}
