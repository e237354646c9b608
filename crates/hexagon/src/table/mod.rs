//! The rows of `tables/*.table`. Rules, printing, reading, checking and encoding all use them.
//!
//! The operands of a row are its whole syntax, and it needs a version such as `v66`, or else `v5`. `bytes:` says how
//! many it moves, and `reads:` and `writes:` list the registers that its syntax does not name.
//!
//! | In the syntax | Is |
//! |---|---|
//! | `Rd`, `Rdd`, `Pd`, `Pe` | a register, pair or predicate that is written; with `x`, read and written; with any other letter, read |
//! | `Nt.new` | a register that the same packet writes |
//! | `#s11:2`, `#U6` | a constant: signed or not, its bits, and its scale. `##` marks the one that an extender can widen |
//! | `Lr22` | a label |
//! | `[!]`, `[.new]`, `[:t]` | the parts of a condition that may be there or not |
//!
//! In the bits, a register's letter marks its field, `i` and `I` the constants written with a small and a capital
//! letter, `n`, `w` and `h` the three parts of a condition, and `PP` the bits that end a packet.

pub mod halves;
mod syntax;
mod timing;

pub use syntax::{Kind, Operand, Piece, Range, Syntax};

use crate::registers::{LOOPS, Units};
use halves::{Demand, Group, Half};
use whyasm_codegen::graph::op::FIRST_INSTRUCTION;
use whyasm_rules::Op;

include!(concat!(env!("OUT_DIR"), "/rows.rs"));

/// Each other way to write an instruction, and the text that it stands for.
pub static ALIASES: &[(Syntax, &str)] = include!(concat!(env!("OUT_DIR"), "/aliases.rs"));

whyasm_tables::traits! {
    LOAD,
    STORE,
    /// It changes a value where it lies in memory.
    CHANGES,
    /// Its address is a shifted register and a constant.
    SCALED,
    BRANCH,
    /// A plain jump or call to a label, which may share its packet with another.
    DIRECT,
    FLOAT,
    /// It takes slot 3 where it can.
    SLOT3,
    /// Nothing else may be in its packet.
    ALONE,
    /// It always has an extender.
    EXTENDED,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cost {
    Plain,
    /// Its predicate comes too late for `.new`.
    Late,
}

/// Another form of an instruction. The tables tie the two together by their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    /// `.if`
    Conditional,
    /// `.if.new`, where the syntax has no `[.new]`.
    NewPredicate,
    /// `.new`: it stores a result of its own packet.
    NewValue,
    /// `.indexed`
    Indexed,
    /// `.scaled`
    Scaled,
    /// `.absolute`
    Absolute,
    /// `.post`
    PostIncrement,
    /// Without the `.i`: it takes a register in the place of a constant.
    FromRegister,
}

#[derive(Debug)]
pub struct Row {
    pub op: Op,
    pub name: &'static str,
    pub description: &'static str,
    /// The description with `!`, with `.new` and with both, if it has a condition.
    pub conditional_help: &'static [&'static str],
    traits: u32,
    pub cost: Cost,
    pub syntax: Syntax,
    pub pattern: Pattern,
    /// A bit for each slot that can run it.
    pub slots: u8,
    /// The first version of the architecture that has it.
    pub version: u8,
    /// How many a load or a store moves.
    pub bytes: u32,
    /// Registers that its syntax does not name.
    pub reads: Units,
    pub writes: Units,
    variants: &'static [(Variant, Op)],
    /// Its short forms.
    pub halves: &'static [Half],
}

/// An encoding, highest bit first, with letters for its fields.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// With every field zero.
    pub opcode: u32,
    fields: &'static [(u8, u32)],
}

impl Pattern {
    /// The low bits of `value`, spread over a field.
    pub fn place(&self, letter: u8, mut value: u32) -> u32 {
        let mut mask = self.fields.iter().find(|field| field.0 == letter).map_or(0, |field| field.1);
        let mut placed = 0;
        while mask != 0 {
            placed |= (value & 1) << mask.trailing_zeros();
            (mask, value) = (mask & (mask - 1), value >> 1);
        }
        placed
    }
}

impl Row {
    /// The word before its first bracket. A plain assignment has none.
    pub fn mnemonic(&self) -> Option<&'static str> {
        let word = |piece: &Piece| match *piece {
            Piece::Text(text) => text.split_once('(')?.0.rsplit([' ', '+', '-', '!']).next(),
            _ => None,
        };
        self.syntax.pieces.iter().find_map(word)
    }

    pub fn variant(&self, wanted: Variant) -> Option<&'static Row> {
        self.variants.iter().find(|known| known.0 == wanted).map(|known| row(known.1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_has_a_field_of_the_right_width_for_each_operand() {
        for row in &ROWS {
            assert!(row.slots != 0 && row.has(LOAD | STORE) == (row.bytes != 0), "{}", row.name);
            assert!(!row.has(LOAD | STORE) || row.slots <= 0b11, "{} reaches memory from an upper slot", row.name);
            for operand in row.syntax.operands {
                let width = match operand.kind {
                    Kind::Word | Kind::Pair => 5,
                    Kind::Predicate => 2,
                    Kind::New => 3,
                    Kind::Constant(range) | Kind::Label(range) => range.bits.into(),
                };
                assert_eq!(row.pattern.place(operand.letter, u32::MAX).count_ones(), width, "{}", row.name);
            }
        }
    }
}
