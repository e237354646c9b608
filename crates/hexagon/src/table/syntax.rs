//! An instruction's syntax: text with places for operands.

use crate::registers::{FIRST_PREDICATE, Units};
use std::fmt;

/// What a constant's field can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub is_signed: bool,
    pub bits: u8,
    /// The field counts in steps of 2 to this power.
    pub scale: u8,
    pub is_extendable: bool,
}

impl Range {
    pub fn limits(self) -> (i64, i64) {
        let least = if self.is_signed { -1 << (self.bits - 1) } else { 0 };
        (least << self.scale, (least + (1 << self.bits) - 1) << self.scale)
    }

    pub fn holds(self, value: i64) -> bool {
        let (least, most) = self.limits();
        (least..=most).contains(&value) && value.trailing_zeros() >= self.scale.into()
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{}{}", if self.is_signed { 's' } else { 'u' }, self.bits)?;
        if self.scale > 0 { write!(f, ":{}", self.scale) } else { Ok(()) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Pair,
    Predicate,
    /// A word that the same packet writes.
    New,
    Constant(Range),
    Label(Range),
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub kind: Kind,
    /// That of its field.
    pub letter: u8,
    /// As the table spells it.
    pub name: &'static str,
    /// The units that it reads and writes if its number is 0.
    pub reads: Units,
    pub writes: Units,
}

impl Operand {
    pub(super) const fn new(kind: Kind, letter: u8, name: &'static str) -> Self {
        let units = match kind {
            Kind::Word | Kind::New => 1,
            Kind::Pair => 3,
            Kind::Predicate => 1 << FIRST_PREDICATE,
            Kind::Constant(_) | Kind::Label(_) => 0,
        };
        let (reads, writes) = match letter {
            b'd' | b'e' => (0, units),
            b'x' => (units, units),
            _ => (units, 0),
        };
        Self { kind, letter, name, reads, writes }
    }

    pub fn is_written(self) -> bool {
        self.writes != 0
    }

    pub fn is_read(self) -> bool {
        self.reads != 0
    }

    pub fn range(self) -> Option<Range> {
        if let Kind::Constant(range) | Kind::Label(range) = self.kind { Some(range) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    Text(&'static str),
    /// An index into the operands.
    Operand(usize),
    Not,
    New,
    Hint,
}

impl Piece {
    pub const OPTIONAL: [(&'static str, Self); 3] = [("[!]", Self::Not), ("[.new]", Self::New), ("[:t]", Self::Hint)];
}

#[derive(Debug)]
pub struct Syntax {
    pub pieces: &'static [Piece],
    /// In the order they are first written.
    pub operands: &'static [Operand],
    /// The first operand is a predicate that decides whether it runs.
    pub is_conditional: bool,
    /// That predicate is `.new` in every case.
    pub is_always_new: bool,
    /// The index of the operand that an extender widens.
    pub extendable: Option<usize>,
}
