//! The engine counts bytes of UTF-8, and the editor counts units of UTF-16 with one for each line break.

use serde::Serialize;
use whyasm_core::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct EditorRange {
    pub from: u32,
    pub to: u32,
}

/// The starts of a text's lines, so that finding a place does not read the whole text again.
pub struct Places {
    text: String,
    /// In bytes, and in the editor's units.
    line_starts: Vec<(usize, usize)>,
}

impl Places {
    pub fn new(text: &str) -> Self {
        let mut line_starts = vec![(0, 0)];
        let (mut bytes, mut units) = (0, 0);
        for piece in text.split_inclusive(['\n', '\r']) {
            bytes += piece.len();
            let is_half_a_break = piece.ends_with('\r') && text[bytes..].starts_with('\n');
            units += piece.encode_utf16().count() - usize::from(is_half_a_break);
            if piece.ends_with(['\n', '\r']) && !is_half_a_break {
                line_starts.push((bytes, units));
            }
        }
        Self { text: text.to_owned(), line_starts }
    }

    /// The bytes of a line, which counts from 0.
    pub fn line(&self, index: usize) -> Span {
        let start = |index: usize| self.line_starts.get(index).map_or(self.text.len(), |start| start.0) as u32;
        Span { start: start(index), end: start(index + 1) }
    }

    /// The line that holds a byte, without the space around it.
    pub fn text_around(&self, byte: u32) -> &str {
        self.line(self.locate(byte).0).text(&self.text).trim()
    }

    pub fn range(&self, span: Span) -> EditorRange {
        let offset = |byte| {
            let (line, before) = self.locate(byte);
            (self.line_starts[line].1 + before.encode_utf16().count()) as u32
        };
        EditorRange { from: offset(span.start), to: offset(span.end) }
    }

    /// The byte at a column of a line, as the editor counts them from 0.
    pub fn byte(&self, line: usize, column: usize) -> u32 {
        let (span, mut units) = (self.line(line), 0);
        let is_past = |(_, character): &(usize, char)| {
            units += character.len_utf16();
            units > column
        };
        span.text(&self.text).char_indices().find(is_past).map_or(span.end, |(at, _)| span.start + at as u32)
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
        assert_eq!(places.byte(1, 3), start);
        assert_eq!(Places::new("a\rb\r\n c").text_around(6), "c");
    }

    #[test]
    fn a_span_inside_a_character_or_past_the_end_is_clamped() {
        assert_eq!(Places::new("aé\n").range(Span { start: 2, end: 99 }), EditorRange { from: 1, to: 3 });
    }
}
