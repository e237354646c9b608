//! When a result can be used. The pipeline has two stages to a cycle, so it matters how late a result is written and
//! how early an operand is read.

use super::{FLOAT, Kind, LOAD, Operand, Piece, Row, SLOT3, STORE};

/// The slots that have one.
const MULTIPLIERS: u8 = 0b1100;

impl Row {
    fn multiplies(&self) -> bool {
        let is_named =
            |piece: &Piece| matches!(piece, Piece::Text(text) if text.as_bytes().windows(3).any(|it| it == b"mpy"));
        self.slots == MULTIPLIERS && self.syntax.pieces.iter().any(is_named)
    }

    fn takes_float_unit(&self) -> bool {
        self.has(FLOAT) && !self.has(SLOT3) && self.syntax.operands[0].kind != Kind::Predicate
    }

    /// Addresses and factors are read a stage before other operands.
    pub fn reads_early(&self, operand: Operand) -> bool {
        let is_address = self.has(LOAD) || self.has(STORE) && operand.letter != b't';
        let is_factor = (self.multiplies() || self.takes_float_unit()) && operand.letter != b'x';
        matches!(operand.kind, Kind::Word | Kind::Pair) && (is_address || is_factor)
    }

    /// That of its slowest result, to the earliest reader.
    pub fn latency(&self) -> u32 {
        let results = self.syntax.operands.iter().filter(|operand| operand.is_written());
        results.map(|&result| self.latencies(result)[1]).max().unwrap_or(1)
    }

    /// The packets until a reader of this result can start, if it reads late and if it reads early.
    pub fn latencies(&self, result: Operand) -> [u32; 2] {
        let is_late = self.multiplies() || self.has(LOAD) && result.letter != b'x';
        if self.takes_float_unit() { [2, 2] } else { [1, 1 + u32::from(is_late)] }
    }
}
