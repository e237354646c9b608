//! Values as a user reads and types them: `-3`, `0xff`, `1.5`, or `<1, 2, 3, 4>` for a vector or an aggregate.

use crate::cpu::float::Format;
use crate::{Class, Leaf, Scalars, Shape, low_bits};
use whyasm_ir::FloatKind;
use whyasm_ir::interpreter::BigUint;

/// An integer that needs more bits than this, beside its sign, is written in hexadecimal.
const DECIMAL_BITS: u64 = 16;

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

/// A NaN is written as its bits, so that it can be read back.
fn write_scalar(leaf: Leaf, bits: &BigUint) -> String {
    let (low, magnitude) = (bits.iter_u64_digits().next().unwrap_or(0), negated(bits, leaf.width));
    match format(leaf).filter(|format| !format.is_nan(low)) {
        Some(Format::Double) => format!("{:?}", f64::from_bits(low)),
        Some(format) => format!("{:?}", format.decode(low) as f32),
        None if leaf.class != Class::Integer => format!("{bits:#x}"),
        None if magnitude < *bits && magnitude.bits() <= DECIMAL_BITS => format!("-{magnitude}"),
        None if bits.bits() <= DECIMAL_BITS => bits.to_string(),
        None => format!("{bits:#x}"),
    }
}

/// A scalar without bits has a word in their place.
pub fn write_value(scalars: impl Iterator<Item = (Leaf, Result<BigUint, &'static str>)>) -> String {
    let texts: Vec<_> =
        scalars.map(|(leaf, bits)| bits.map_or_else(str::to_owned, |it| write_scalar(leaf, &it))).collect();
    match &texts[..] {
        [] => "void".to_owned(),
        [single] => single.clone(),
        _ => format!("<{}>", texts.join(", ")),
    }
}

fn read_scalar(leaf: Leaf, word: &str) -> Option<BigUint> {
    let digits = word.strip_prefix('-').unwrap_or(word);
    let magnitude = match (digits.strip_prefix("0x"), format(leaf)) {
        (Some(digits), _) => BigUint::parse_bytes(digits.as_bytes(), 16)?,
        (_, Some(Format::Single)) => return Some(word.parse::<f32>().ok()?.to_bits().into()),
        (_, Some(format)) => return Some(Format::Double.convert(format, word.parse::<f64>().ok()?.to_bits()).into()),
        _ if matches!(word, "true" | "false") => u8::from(word == "true").into(),
        _ => BigUint::parse_bytes(digits.as_bytes(), 10)?,
    };
    (magnitude.bits() <= leaf.width.into())
        .then(|| if digits == word { magnitude } else { negated(&magnitude, leaf.width) })
}

/// One scalar stands for all of them.
pub fn read_value(shape: &Shape, text: &str) -> Result<Scalars, String> {
    let words: Vec<_> =
        text.split(|c: char| c.is_whitespace() || ",<>{}[]".contains(c)).filter(|it| !it.is_empty()).collect();
    let count = shape.scalars().count();
    if words.len() != 1 && words.len() != count {
        return Err(format!("expected {count} values or one, not {}", words.len()));
    }
    let scalar = |(leaf, word): (Leaf, &&str)| {
        read_scalar(leaf, word).ok_or_else(|| format!("`{word}` is not a number of {} bits", leaf.width))
    };
    shape.scalars().zip(words.iter().cycle()).map(scalar).collect()
}
