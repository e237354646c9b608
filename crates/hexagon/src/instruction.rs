//! An instruction with its real registers, whether it was compiled or pasted.

use crate::registers::Units;
use crate::table::{self, EXTENDED, Kind, LOAD, Operand, Piece, Range, Row, STORE};
use itoa::Buffer;
use whyasm_rules::Op;

pub const MAX_OPERANDS: usize = 5;
/// The first version in which a jump on an old predicate can be marked as likely.
pub const HINTING_VERSION: u8 = 60;

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub row: &'static Row,
    /// For each operand, a constant or a register's number. A pair has that of its low word.
    pub values: [i32; MAX_OPERANDS],
    /// What is added to the extendable operand: an index into a list of names.
    pub symbol: Option<u32>,
    /// A word before it holds the high 26 bits of that operand.
    pub is_extended: bool,
    pub is_negated: bool,
    pub is_new: bool,
    /// It has the hint `:t`.
    pub is_likely: bool,
}

/// A predicate's number, and whether it must be false.
pub type Condition = (i32, bool);

impl Instruction {
    /// It has an extender if it needs one.
    pub fn new(row: &'static Row, given: &[i32], symbol: Option<u32>) -> Self {
        let values = std::array::from_fn(|index| given.get(index).copied().unwrap_or(0));
        let is_extended = row.syntax.extendable.is_some_and(|index| match row.syntax.operands[index].kind {
            Kind::Constant(range) => row.has(EXTENDED) || symbol.is_some() || !range.holds(values[index].into()),
            _ => false,
        });
        Self { row, values, symbol, is_extended, is_negated: false, is_new: row.syntax.is_always_new, is_likely: false }
    }

    pub fn of(op: Op, values: &[i32]) -> Self {
        Self::new(table::row(op), values, None)
    }

    pub fn operands(&self) -> impl Iterator<Item = (Operand, i32)> + use<> {
        self.row.syntax.operands.iter().copied().zip(self.values)
    }

    /// The value of the operand whose field has this letter.
    pub fn field(&self, letter: u8) -> Option<i32> {
        self.operands().find(|(operand, _)| operand.letter == letter).map(|(_, value)| value)
    }

    pub fn is_symbolic(&self, index: usize) -> bool {
        self.symbol.is_some() && self.row.syntax.extendable == Some(index)
    }

    pub fn condition(&self) -> Option<Condition> {
        self.row.syntax.is_conditional.then_some((self.values[0], self.is_negated))
    }

    /// The register that it reads as `.new`, other than a predicate.
    pub fn new_value(&self) -> Option<i32> {
        self.operands().find(|(operand, _)| operand.kind == Kind::New).map(|(_, value)| value)
    }

    /// The one word that it computes, which others may read as `.new`.
    pub fn forwarded(&self) -> Option<i32> {
        let (operand, value) = self.operands().find(|(operand, _)| operand.is_written())?;
        (operand.kind == Kind::Word && !(operand.letter == b'x' && self.accesses_memory())).then_some(value)
    }

    /// How far its label may be, if it names one.
    pub fn label_reach(&self) -> Option<Range> {
        let syntax = &self.row.syntax;
        if let Kind::Label(reach) = syntax.operands[syntax.extendable?].kind { Some(reach) } else { None }
    }

    pub fn accesses_memory(&self) -> bool {
        self.row.has(LOAD | STORE)
    }

    pub fn words(&self) -> usize {
        1 + usize::from(self.is_extended)
    }

    pub fn reads(&self) -> Units {
        self.operands().fold(self.row.reads, |all, (operand, value)| all | operand.reads.wrapping_shl(value as u32))
    }

    pub fn writes(&self) -> Units {
        self.operands().fold(self.row.writes, |all, (operand, value)| all | operand.writes.wrapping_shl(value as u32))
    }

    /// What it does, as it is written.
    pub fn description(&self) -> &'static str {
        let form = (usize::from(self.is_negated) + 2 * usize::from(self.is_new)).checked_sub(1);
        form.and_then(|form| self.row.conditional_help.get(form).copied()).unwrap_or(self.row.description)
    }

    pub fn text(&self, symbols: &[String]) -> String {
        let mut text = String::with_capacity(48);
        self.write(symbols, &mut text);
        text
    }

    pub fn write(&self, symbols: &[String], text: &mut String) {
        for piece in self.row.syntax.pieces {
            match *piece {
                Piece::Text(words) => text.push_str(words),
                Piece::Operand(index) => self.write_operand(index, symbols, text),
                Piece::Not => text.push_str(if self.is_negated { "!" } else { "" }),
                Piece::New => text.push_str(if self.is_new { ".new" } else { "" }),
                Piece::Hint => text.push_str(if self.is_likely { ":t" } else { ":nt" }),
            }
        }
    }

    pub fn operand_text(&self, index: usize, symbols: &[String]) -> String {
        let mut text = String::new();
        self.write_operand(index, symbols, &mut text);
        text
    }

    fn write_operand(&self, index: usize, symbols: &[String], text: &mut String) {
        let (value, mut digits) = (self.values[index], Buffer::new());
        match self.row.syntax.operands[index].kind {
            Kind::Word | Kind::New => text.push('r'),
            Kind::Pair => text.extend(["r", digits.format(value + 1), ":"]),
            Kind::Predicate => text.push('p'),
            _ if self.is_extended && self.row.syntax.extendable == Some(index) => text.push_str("##"),
            Kind::Constant(_) => text.push('#'),
            Kind::Label(_) => {}
        }
        match self.symbol.filter(|_| self.is_symbolic(index)) {
            Some(symbol) if value == 0 => text.push_str(&symbols[symbol as usize]),
            Some(symbol) => {
                text.extend([symbols[symbol as usize].as_str(), if value > 0 { "+" } else { "" }, digits.format(value)])
            }
            None => text.push_str(digits.format(value)),
        }
    }
}

/// The units of a register operand.
pub fn units((operand, value): (Operand, i32)) -> Units {
    (operand.reads | operand.writes).wrapping_shl(value as u32)
}
