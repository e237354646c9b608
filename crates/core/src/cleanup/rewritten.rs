//! A text that is made of pieces of another, and knows where each came from.

use whyasm_ir::Span;

#[derive(Default)]
pub(super) struct Rewritten {
    pub text: String,
    /// Where each piece starts here, and what it stands for in the other text. Both only grow.
    pieces: Vec<(u32, Span)>,
}

impl Rewritten {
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
            if at >= end { origin.end } else { (origin.start + at - start).min(origin.end) }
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
