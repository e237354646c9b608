//! The bytes that an assembly's directives spell.

use super::expression::Expression;
use super::map;

/// A longer run of equal bytes takes only so many addresses. It is a variable's, which lies where the IR's does.
const MAX_SPAN: u64 = 1 << 18;
const MAX_ALIGN: u64 = 1 << 12;

const INTEGERS: [(&str, u64); 6] = [
    (".byte", 1),
    (".short .half .hword .value .2byte", 2),
    (".long .int .4byte", 4),
    (".quad .8byte", 8),
    (".octa", 16),
    (".uleb128 .sleb128", 0),
];

pub(super) enum Content<'a> {
    /// Repeated to the piece's length.
    Bytes(Vec<u8>),
    Text(Vec<u8>),
    /// It depends on an address.
    Value(Expression<'a>),
    Unreadable,
}

pub(super) struct Piece<'a> {
    pub address: u64,
    pub length: u64,
    pub content: Content<'a>,
}

/// A length, and what fills it.
pub(super) type Item<'a> = (u64, Content<'a>);

#[derive(Default)]
pub(super) struct Data<'a> {
    pub pieces: Vec<Piece<'a>>,
}

impl<'a> Data<'a> {
    pub fn end(&self) -> u64 {
        self.pieces.last().map_or(map::DATA, |last| last.address + last.length.min(MAX_SPAN))
    }

    pub fn push(&mut self, (length, content): Item<'a>) {
        self.pieces.extend((length > 0).then_some(Piece { address: self.end(), length, content }));
    }

    pub fn align(&mut self, bytes: u64) {
        self.push(zeros(self.end().next_multiple_of(bytes.clamp(1, MAX_ALIGN)) - self.end()));
    }

    pub fn piece_at(&self, address: u64) -> Option<&Piece<'a>> {
        let after = self.pieces.partition_point(|piece| piece.address <= address);
        self.pieces.get(after.checked_sub(1)?).filter(|_| address < self.end())
    }
}

pub(super) fn zeros<'a>(length: u64) -> Item<'a> {
    (length, Content::Bytes(vec![0]))
}

pub(super) const UNREADABLE: Item = (1, Content::Unreadable);

/// Splits at the commas outside quotes.
pub(super) fn fields(text: &str) -> impl Iterator<Item = &str> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let separates = move |c| {
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        c == ',' && !is_quoted
    };
    text.split(separates).map(str::trim)
}

pub(super) fn constant(text: &str) -> Option<u64> {
    Expression::read(text).filter(Expression::is_constant).map(|value| value.constant as u64)
}

fn integer(text: &str, bytes: u64) -> Option<Item<'_>> {
    let wide = || text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| u128::from_str_radix(hex, 16)).ok();
    let value = match Expression::read(text) {
        Some(value) if !value.is_constant() => {
            return (1..=8).contains(&bytes).then_some((bytes, Content::Value(value)));
        }
        value => wide().filter(|_| bytes == 16).or(value.map(|value| i128::from(value.constant) as u128))?,
    };
    (bytes > 0).then(|| (bytes, Content::Bytes(value.to_le_bytes().to_vec())))
}

fn string(text: &str, is_terminated: bool) -> Option<Item<'_>> {
    let (mut rest, mut bytes) = (text.strip_prefix('"')?.strip_suffix('"')?.as_bytes(), Vec::new());
    while let Some(&byte) = rest.split_off_first() {
        let mut digits = |rest: &mut &[u8], radix: u32, most| {
            let values = rest.iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix));
            let (count, value) =
                values.fold((0, 0u32), |(count, high), low| (count + 1, high.wrapping_mul(radix) | low));
            *rest = &rest[count..];
            bytes.push(value as u8);
        };
        match (byte, rest.first()) {
            (b'\\', Some(b'0'..=b'7')) => digits(&mut rest, 8, 3),
            (b'\\', Some(b'x' | b'X')) => {
                rest = &rest[1..];
                digits(&mut rest, 16, usize::MAX);
            }
            (b'\\', Some(&letter)) => {
                bytes.push(b"btnvfr".iter().position(|&known| known == letter).map_or(letter, |at| 8 + at as u8));
                rest = &rest[1..];
            }
            _ => bytes.push(byte),
        }
    }
    bytes.extend(is_terminated.then_some(0));
    Some((bytes.len() as u64, Content::Text(bytes)))
}

fn repeated<'a>(count: Option<u64>, size: Option<u64>, value: Option<u64>) -> Option<Item<'a>> {
    let pattern = value?.to_le_bytes().get(..usize::try_from(size?).ok()?)?.to_vec();
    Some((count?.checked_mul(size?)?, Content::Bytes(pattern)))
}

/// Absent unless the directive is one of data.
pub(super) fn items<'a>(directive: &str, rest: &'a str, word_bytes: u64) -> Option<Vec<Item<'a>>> {
    let number = |index, usual| fields(rest).nth(index).map_or(usual, constant);
    let each = |read: &dyn Fn(&'a str) -> Option<Item<'a>>| {
        fields(rest).filter(|field| !field.is_empty()).map(|field| read(field).unwrap_or(UNREADABLE)).collect()
    };
    Some(match directive {
        ".zero" | ".space" | ".skip" => {
            vec![repeated(number(0, None), Some(1), number(1, Some(0))).unwrap_or(UNREADABLE)]
        }
        ".fill" => vec![repeated(number(0, None), number(1, Some(1)), number(2, Some(0))).unwrap_or(UNREADABLE)],
        ".ascii" | ".asciz" | ".string" => each(&|text| string(text, directive != ".ascii")),
        ".float" | ".single" => each(&|text| Some((4, Content::Bytes(text.parse::<f32>().ok()?.to_le_bytes().into())))),
        ".double" => each(&|text| Some((8, Content::Bytes(text.parse::<f64>().ok()?.to_le_bytes().into())))),
        ".word" => each(&|text| integer(text, word_bytes)),
        ".base64" | ".incbin" => vec![UNREADABLE],
        _ => {
            let (_, bytes) = INTEGERS.iter().find(|row| row.0.split(' ').any(|known| known == directive))?;
            each(&|text| integer(text, *bytes))
        }
    })
}
