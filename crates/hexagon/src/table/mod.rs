//! The instructions, read from `tables/*.table`. Rules, printing, reading, checking and encoding all use these rows.
//!
//! A row is `NAME | syntax | bits | slots and marks | description`, and `"` repeats the description above it.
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

pub use syntax::{Kind, Operand, Piece, Range, Syntax};

use crate::registers::{Units, unit_named};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

const FILES: [&str; 7] = [
    include_str!("../../tables/integer.table"),
    include_str!("../../tables/bits.table"),
    include_str!("../../tables/vector.table"),
    include_str!("../../tables/float.table"),
    include_str!("../../tables/load.table"),
    include_str!("../../tables/store.table"),
    include_str!("../../tables/control.table"),
];

const MARKS: [&str; 9] = ["load", "store", "branch", "direct", "float", "late", "slot3", "alone", "extended"];

#[derive(Clone, Copy, Debug)]
pub enum Mark {
    Load,
    Store,
    Branch,
    /// A plain jump or call to a label, which may share its packet with another.
    Direct,
    Float,
    /// Its predicate comes too late for `.new`.
    Late,
    /// It takes slot 3 where it can.
    PrefersSlot3,
    /// Nothing else may be in its packet.
    Alone,
    /// It always has an extender.
    Extended,
}

#[derive(Debug)]
pub struct Row {
    pub number: u16,
    pub name: &'static str,
    pub syntax: Syntax,
    pub pattern: Pattern,
    /// A bit for each slot that can run it.
    pub slots: u8,
    marks: u16,
    /// The first version of the architecture that has it.
    pub version: u8,
    /// Registers that its syntax does not name.
    pub reads: Units,
    pub writes: Units,
    pub description: &'static str,
}

/// An encoding, highest bit first, with letters for its fields.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// With every field zero.
    pub opcode: u32,
    fields: Vec<(u8, u32)>,
}

impl Pattern {
    fn read(text: &str) -> Self {
        let mask = |letter: u8| text.bytes().fold(0, |mask, bit| mask << 1 | u32::from(bit == letter));
        let mut letters: Vec<u8> = text.bytes().filter(|bit| !b"01P".contains(bit)).collect();
        letters.sort_unstable();
        letters.dedup();
        Self { opcode: mask(b'1'), fields: letters.into_iter().map(|letter| (letter, mask(letter))).collect() }
    }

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
    pub fn is(&self, mark: Mark) -> bool {
        self.marks >> mark as u16 & 1 == 1
    }

    /// The row whose name is this one's and then `suffix`.
    pub fn variant(&self, suffix: &str) -> Option<&'static Row> {
        find(&[self.name, suffix].concat())
    }

    /// How many bytes a load or a store moves, as its name says.
    pub fn access_bytes(&self) -> u32 {
        match self.name.split('.').nth(1) {
            Some("b" | "ub") => 1,
            Some("h" | "uh" | "high") => 2,
            Some("w") => 4,
            _ => 8,
        }
    }
}

struct Table {
    rows: Vec<Row>,
    numbers: FxHashMap<&'static str, usize>,
}

pub(crate) fn lines(file: &'static str) -> impl Iterator<Item = impl Iterator<Item = &'static str>> {
    // The `|=` of an accumulating instruction is no column's end.
    let columns = |line: &'static str| line.split(" | ").map(str::trim);
    file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(columns)
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut rows: Vec<Row> = Vec::new();
    for mut columns in FILES.into_iter().flat_map(lines) {
        let [name, syntax, bits, marks, description] = std::array::from_fn(|_| columns.next().unwrap_or_default());
        let words = || marks.split(' ');
        let units =
            |key: &'static str| words().filter_map(move |word| word.strip_prefix(key)).flat_map(|list| list.split(','));
        let units = |key| units(key).filter_map(unit_named).fold(0, |units, unit| units | 1 << unit);
        rows.push(Row {
            number: rows.len() as u16,
            name,
            syntax: Syntax::read(syntax),
            pattern: Pattern::read(bits),
            slots: marks.bytes().take_while(u8::is_ascii_digit).fold(0, |slots, slot| slots | 1 << (slot - b'0')),
            marks: words().filter_map(|word| MARKS.iter().position(|mark| *mark == word)).map(|bit| 1 << bit).sum(),
            version: words().find_map(|word| word.strip_prefix('v')?.parse().ok()).unwrap_or(5),
            reads: units("reads="),
            writes: units("writes="),
            description: rows.last().filter(|_| description == "\"").map_or(description, |above| above.description),
        });
    }
    let numbers = rows.iter().enumerate().map(|(number, row)| (row.name, number)).collect();
    Table { rows, numbers }
});

pub fn rows() -> &'static [Row] {
    &TABLE.rows
}

pub fn find(name: &str) -> Option<&'static Row> {
    TABLE.numbers.get(name).map(|&number| &TABLE.rows[number])
}

/// For the names that the code itself spells out.
pub fn named(name: &str) -> &'static Row {
    find(name).unwrap_or_else(|| unreachable!("the table has no {name}"))
}

/// Each other way to write an instruction, and the text that it stands for.
pub fn aliases() -> &'static [(Syntax, &'static str)] {
    static ALIASES: LazyLock<Vec<(Syntax, &str)>> = LazyLock::new(|| {
        let lines = lines(include_str!("../../tables/aliases.table"));
        lines.filter_map(|mut columns| Some((Syntax::read(columns.next()?), columns.next()?))).collect()
    });
    &ALIASES
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_has_a_field_of_the_right_width_for_each_operand() {
        assert_eq!(TABLE.numbers.len(), rows().len(), "a name is taken twice");
        for row in rows() {
            assert!(row.slots != 0 && row.description.ends_with('.'), "{}", row.name);
            for operand in &row.syntax.operands {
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
