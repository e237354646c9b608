//! The syntax column of the table: text with places for operands.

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
    /// Reads `#u4:2` or `##s16` from the start of a text, and gives the rest.
    pub(super) fn read(text: &str) -> Option<(Self, &str)> {
        fn number(text: &str) -> Option<(u8, &str)> {
            let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
            Some((text[..text.len() - rest.len()].parse().ok()?, rest))
        }
        let letter = text.trim_start_matches(['#', 'L']);
        let (bits, rest) = number(letter.strip_prefix(['s', 'S', 'u', 'U', 'r'])?)?;
        let (scale, rest) = rest.strip_prefix(':').and_then(number).unwrap_or((0, rest));
        let (is_signed, is_label) = (!letter.starts_with(['u', 'U']), text.starts_with('L'));
        let scale = if is_label { 2 } else { scale };
        Some((Self { is_signed, bits, scale, is_extendable: is_label || text.starts_with("##") }, rest))
    }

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
}

impl Operand {
    pub fn is_written(self) -> bool {
        b"dex".contains(&self.letter)
    }

    pub fn is_read(self) -> bool {
        self.range().is_none() && !b"de".contains(&self.letter)
    }

    pub fn range(self) -> Option<Range> {
        if let Kind::Constant(range) | Kind::Label(range) = self.kind { Some(range) } else { None }
    }

    /// Reads one from the start of a text.
    fn read(text: &'static str) -> Option<Self> {
        let (kind, letter, length) = match *text.as_bytes() {
            [b'R', letter, again, ..] if letter == again => (Kind::Pair, letter, 3),
            [b'R', letter, ..] => (Kind::Word, letter, 2),
            [b'P', letter, ..] => (Kind::Predicate, letter, 2),
            [b'N', letter, ..] => (Kind::New, letter, 2),
            [first @ (b'#' | b'L'), ..] => {
                let (range, rest) = Range::read(text)?;
                let letter = if text.trim_start_matches('#').starts_with(['S', 'U']) { b'I' } else { b'i' };
                (
                    if first == b'L' { Kind::Label(range) } else { Kind::Constant(range) },
                    letter,
                    text.len() - rest.len(),
                )
            }
            _ => return None,
        };
        Some(Self { kind, letter, name: &text[..length] })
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
    pub pieces: Vec<Piece>,
    /// In the order they are first written.
    pub operands: Vec<Operand>,
    /// The first operand is a predicate that decides whether it runs.
    pub is_conditional: bool,
    /// That predicate is `.new` in every case.
    pub is_always_new: bool,
    /// The index of the operand that an extender widens.
    pub extendable: Option<usize>,
}

impl Syntax {
    pub(super) fn read(text: &'static str) -> Self {
        let (mut pieces, mut operands) = (Vec::new(), Vec::<Operand>::new());
        let (mut start, mut at) = (0, 0);
        while at < text.len() {
            let rest = &text[at..];
            let optional = Piece::OPTIONAL.iter().find(|(name, _)| rest.starts_with('[') && rest.starts_with(name));
            let found = optional.map(|&(name, piece)| (name.len(), piece)).or_else(|| {
                let operand = Operand::read(rest)?;
                let index = operands.iter().position(|known| known.name == operand.name).unwrap_or(operands.len());
                operands.extend((index == operands.len()).then_some(operand));
                Some((operand.name.len(), Piece::Operand(index)))
            });
            let Some((length, piece)) = found else {
                at += 1;
                continue;
            };
            pieces.extend((start < at).then(|| Piece::Text(&text[start..at])).into_iter().chain([piece]));
            at += length;
            start = at;
        }
        pieces.extend((start < at).then(|| Piece::Text(&text[start..])));
        let extendable = operands.iter().position(|operand| operand.range().is_some_and(|range| range.is_extendable));
        let (is_conditional, is_always_new) = (text.starts_with("if ([!]Pu"), text.starts_with("if ([!]Pu.new"));
        Self { pieces, operands, is_conditional, is_always_new, extendable }
    }
}
