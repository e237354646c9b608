//! A text that is made of pieces of another, and knows where each came from.

use std::ops::Range;
use whyasm_ir::Span;

#[derive(Default)]
pub struct Rewritten {
    pub text: String,
    /// Where each piece starts here, and what it stands for in the other text. Both only grow.
    pieces: Vec<(u32, Span)>,
}

impl Rewritten {
    /// The other text with these ranges replaced, which are in order. Absent if there are none.
    pub fn edited(other: &str, edits: Vec<(Range<usize>, String)>) -> Option<Self> {
        let (mut edited, mut kept) = (Self::default(), 0);
        for (range, piece) in &edits {
            edited.push(&other[kept..range.start], kept, range.start - kept);
            edited.push(piece, range.start, range.len());
            kept = range.end;
        }
        edited.push(&other[kept..], kept, other.len() - kept);
        (!edits.is_empty()).then_some(edited)
    }

    /// The parts of the other text that no piece stands for, line by line and without the space around them.
    pub fn left_out(&self, other: &str) -> Vec<Span> {
        let end = Span { start: other.len() as u32, end: other.len() as u32 };
        let (mut spans, mut covered) = (Vec::new(), if other.starts_with('\u{feff}') { 3 } else { 0 });
        for origin in self.pieces.iter().map(|piece| piece.1).chain([end]) {
            let gap = other.get(covered as usize..origin.start as usize).unwrap_or_default();
            for line in gap.split_inclusive(['\n', '\r']) {
                let start = covered + (line.len() - line.trim_start().len()) as u32;
                spans.extend(
                    Some(Span { start, end: start + line.trim().len() as u32 }).filter(|span| start < span.end),
                );
                covered += line.len() as u32;
            }
            covered = covered.max(origin.end);
        }
        spans
    }

    /// Adds a piece that stands for `length` bytes from `start`.
    pub fn push(&mut self, piece: &str, start: usize, length: usize) {
        if !piece.is_empty() {
            self.pieces.push((self.text.len() as u32, Span { start: start as u32, end: (start + length) as u32 }));
            self.text.push_str(piece);
        }
    }

    /// Where a span of this text lies in the other.
    pub fn before(&self, span: Span) -> Span {
        let place = |at: u32, is_end: bool| {
            let index = self.pieces.partition_point(|piece| piece.0 + u32::from(is_end) <= at).saturating_sub(1);
            let Some(&(start, origin)) = self.pieces.get(index) else { return 0 };
            let end = self.pieces.get(index + 1).map_or(self.text.len() as u32, |next| next.0);
            match end - start == origin.end - origin.start {
                _ if at >= end => origin.end,
                true => origin.start + at - start,
                false => [origin.start, origin.end][usize::from(is_end)],
            }
        };
        let start = place(span.start, false);
        Span { start, end: place(span.end, true).max(start) }
    }

    /// Where a byte of the other text lies in this, or else the next that was kept. Space is passed over.
    pub fn after(&self, at: u32) -> u32 {
        let piece = self.pieces.get(self.pieces.partition_point(|piece| piece.1.end <= at));
        let here = piece.map_or(u32::MAX, |(start, origin)| start + at.saturating_sub(origin.start));
        let rest = self.text.get(here as usize..).unwrap_or_default();
        here + (rest.len() - rest.trim_start_matches([' ', '\t']).len()) as u32
    }
}
