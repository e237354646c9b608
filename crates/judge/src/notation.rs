//! Values as a user reads and types them: `-3`, `0xff`, `1.5`, `<1, 2, 3, 4>` for a vector or an aggregate, and
//! `1, 2, [9] = 3` for memory.

use crate::arrays::Elements;
use crate::cpu::float::Format;
use crate::{Class, Leaf, Scalars, Shape, low_bits};
use serde::{Deserialize, Serialize};
use whyasm_ir::FloatKind;
use whyasm_ir::interpreter::BigUint;

/// An integer that needs more bits than this, beside its sign, is written in hexadecimal.
const DECIMAL_BITS: u64 = 16;

/// So many zeros between two elements are written out.
const MAX_WRITTEN_GAP: i64 = 3;
const MAX_TYPED_ELEMENTS: usize = 1 << 16;

/// A value in each way of writing it. A float is the same signed and unsigned, and an address is always hexadecimal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Forms {
    pub signed: String,
    pub unsigned: String,
    pub hex: String,
}

/// A scalar's bits, or a word in their place.
pub type Shown = (Leaf, Result<BigUint, &'static str>);

fn format(leaf: Leaf) -> Option<Format> {
    match leaf.class {
        Class::Float(FloatKind::Half) => Some(Format::Half),
        Class::Float(FloatKind::Float) => Some(Format::Single),
        Class::Float(FloatKind::Double) => Some(Format::Double),
        _ => None,
    }
}

fn negated(value: &BigUint, width: u32) -> BigUint {
    low_bits(&((BigUint::from(1u8) << width) - value), width)
}

/// As the IR writes it.
pub fn type_name(leaf: Leaf) -> String {
    let scalar = match leaf.class {
        Class::Integer => format!("i{}", leaf.width),
        Class::Float(kind) => kind.name().to_owned(),
        Class::Pointer(0) => "ptr".to_owned(),
        Class::Pointer(space) => format!("ptr addrspace({space})"),
    };
    if leaf.is_vector { format!("<{} x {scalar}>", leaf.count) } else { scalar }
}

/// A NaN is written as its bits, so that it can be read back.
fn decimal(leaf: Leaf, bits: &BigUint, is_signed: bool) -> String {
    let low = bits.iter_u64_digits().next().unwrap_or(0);
    match format(leaf).filter(|format| !format.is_nan(low)) {
        Some(Format::Double) => format!("{:?}", f64::from_bits(low)),
        Some(format) => format!("{:?}", format.decode(low) as f32),
        None if leaf.class != Class::Integer => format!("{bits:#x}"),
        None if is_signed && leaf.width > 1 && bits.bits() == leaf.width.into() => {
            format!("-{}", negated(bits, leaf.width))
        }
        None => bits.to_string(),
    }
}

pub fn write_scalar(leaf: Leaf, bits: &BigUint) -> String {
    let is_long = leaf.class == Class::Integer && bits.bits().min(negated(bits, leaf.width).bits()) > DECIMAL_BITS;
    if is_long { format!("{bits:#x}") } else { decimal(leaf, bits, true) }
}

pub fn write_with(scalars: &[Shown], write: impl Fn(Leaf, &BigUint) -> String) -> String {
    let text = |(leaf, bits): &Shown| bits.as_ref().map_or_else(|&word| word.to_owned(), |bits| write(*leaf, bits));
    match scalars {
        [] => "void".to_owned(),
        [single] => text(single),
        _ => format!("<{}>", scalars.iter().map(text).collect::<Vec<_>>().join(", ")),
    }
}

pub fn write_value(scalars: &[Shown]) -> String {
    write_with(scalars, write_scalar)
}

pub fn shown(shape: &Shape, value: &[BigUint]) -> Vec<Shown> {
    shape.scalars().zip(value).map(|(leaf, bits)| (leaf, Ok(low_bits(bits, leaf.width)))).collect()
}

impl Forms {
    pub(crate) fn map(self, change: impl Fn(String) -> String) -> Self {
        Self { signed: change(self.signed), unsigned: change(self.unsigned), hex: change(self.hex) }
    }

    pub(crate) fn of(scalars: &[Shown]) -> Self {
        let [signed, unsigned] =
            [true, false].map(|is_signed| write_with(scalars, |leaf, bits| decimal(leaf, bits, is_signed)));
        Self { signed, unsigned, hex: write_with(scalars, |_, bits| format!("{bits:#x}")) }
    }
}

/// Zeros at the end, and long runs of them, are left out.
pub fn write_elements(leaf: Leaf, elements: &[(i64, BigUint)]) -> String {
    let (mut words, mut next) = (Vec::new(), 0);
    for (index, bits) in elements.iter().filter(|element| element.1 != BigUint::ZERO) {
        if (next..=next + MAX_WRITTEN_GAP).contains(index) {
            words.extend((next..*index).map(|_| write_scalar(leaf, &BigUint::ZERO)));
            words.push(write_scalar(leaf, bits));
        } else {
            words.push(format!("[{index}] = {}", write_scalar(leaf, bits)));
        }
        next = index + 1;
    }
    if words.is_empty() { write_scalar(leaf, &BigUint::ZERO) } else { words.join(", ") }
}

fn read_float(format: Format, word: &str) -> Result<BigUint, String> {
    let number = word.parse::<f64>().map_err(|_| format!("`{word}` is not a number"))?;
    let bits = match (format, word.parse::<f32>()) {
        (Format::Single, Ok(single)) => single.to_bits().into(),
        _ => Format::Double.convert(format, number.to_bits()),
    };
    let overflows = format.decode(bits).is_infinite() && word.contains(|c: char| c.is_ascii_digit());
    if overflows { Err(format!("`{word}` is too large for this type")) } else { Ok(bits.into()) }
}

pub fn read_scalar(leaf: Leaf, word: &str) -> Result<BigUint, String> {
    let digits = word.strip_prefix(['-', '+']).unwrap_or(word);
    let is_negative = word.starts_with('-');
    let magnitude = match (digits.strip_prefix("0x").or(digits.strip_prefix("0X")), format(leaf)) {
        (None, Some(format)) => return read_float(format, word),
        (Some(_), _) if is_negative && leaf.class != Class::Integer => None,
        (Some(digits), _) => BigUint::parse_bytes(digits.as_bytes(), 16),
        _ if matches!((word, leaf.class), ("false", Class::Integer) | ("null", Class::Pointer(_)) | ("0", _)) => {
            Some(BigUint::ZERO)
        }
        _ if matches!(leaf.class, Class::Float(_)) => {
            return Err(format!("give `{}` by its bits, as `0x…`", type_name(leaf.scalar())));
        }
        _ if word == "true" => Some(1u8.into()),
        _ => BigUint::parse_bytes(digits.as_bytes(), 10),
    };
    let magnitude = magnitude.ok_or_else(|| format!("`{word}` is not a number of {} bits", leaf.width))?;
    let least = BigUint::from(1u8) << (leaf.width - 1);
    if magnitude.bits() > leaf.width.into() || is_negative && magnitude > least {
        return Err(format!(
            "`{word}` does not fit in {} bits, which hold -{least} to {}",
            leaf.width,
            2u8 * &least - 1u8
        ));
    }
    Ok(if is_negative { negated(&magnitude, leaf.width) } else { magnitude })
}

fn words<'t>(text: &'t str, brackets: &str) -> impl Iterator<Item = &'t str> {
    text.split(move |c: char| c.is_whitespace() || c == ',' || brackets.contains(c)).filter(|word| !word.is_empty())
}

/// One scalar stands for all of them.
pub fn read_value(shape: &Shape, text: &str) -> Result<Scalars, String> {
    let (words, count): (Vec<_>, _) = (words(text, "<>{}[]").collect(), shape.scalars().count());
    if words.len() != 1 && words.len() != count {
        return Err(format!("expected {count} values or one, not {}", words.len()));
    }
    shape.scalars().zip(words.iter().cycle()).map(|(leaf, word)| read_scalar(leaf, word)).collect()
}

/// As C writes an array's initialiser, in brackets of any kind or none.
pub fn read_elements(leaf: Leaf, text: &str) -> Result<Elements, String> {
    let (mut elements, mut next) = (Elements::new(), 0i64);
    let mut runs = text.split('=').peekable();
    while let Some(run) = runs.next() {
        let mut words: Vec<_> = words(run, "<>{}[]").take(MAX_TYPED_ELEMENTS + 2).collect();
        let index = runs.peek().map(|_| {
            let index = words.pop().filter(|_| run.trim_end().ends_with(']')).and_then(|word| word.parse().ok());
            index.ok_or("`=` needs an index before it, as in `[8] = 1`")
        });
        for word in words {
            elements.push((next, read_scalar(leaf, word)?));
            next = next.saturating_add(1);
        }
        next = index.transpose()?.unwrap_or(next);
        if elements.len() > MAX_TYPED_ELEMENTS {
            return Err(format!("there are more than {MAX_TYPED_ELEMENTS} elements"));
        }
    }
    Ok(elements)
}
