//! Turns the text of a number into bits.

use crate::FloatKind;
use rustc_apfloat::{Float, ieee::Double};
use smallvec::{SmallVec, smallvec};

pub type Words = SmallVec<[u64; 2]>;

/// The longest exact spelling of a `double` has 1,077 characters.
pub const MAX_DECIMAL: usize = 2000;

pub fn zero_words(bits: u32) -> Words {
    smallvec![0; bits.div_ceil(64) as usize]
}

pub fn is_hexadecimal_integer(word: &str) -> bool {
    word.starts_with("u0x") || word.starts_with("s0x")
}

/// A decimal, `u0x` or `s0x` integer. One that is too large wraps, as it does in LLVM.
pub fn integer(text: &str, bits: u32) -> Option<Words> {
    let (digits, radix) =
        if is_hexadecimal_integer(text) { (&text[3..], 16) } else { (text.strip_prefix('-').unwrap_or(text), 10) };
    if digits.is_empty() {
        return None;
    }
    let mut words = zero_words(bits);
    let mut significant_bits = 0;
    for digit in digits.chars() {
        let digit = digit.to_digit(radix)?;
        multiply_add(&mut words, radix.into(), digit.into());
        significant_bits = if significant_bits > 0 { significant_bits + 4 } else { u32::BITS - digit.leading_zeros() };
    }
    if text.starts_with('-') {
        words.iter_mut().for_each(|word| *word = !*word);
        multiply_add(&mut words, 1, 1);
    } else if text.starts_with('s') && significant_bits > 0 {
        // The highest bit that is set counts as the sign, however many zeros stand before it.
        (significant_bits..bits).for_each(|bit| words[bit as usize / 64] |= 1 << (bit % 64));
    }
    *words.last_mut()? &= u64::MAX >> (bits.next_multiple_of(64) - bits);
    Some(words)
}

fn multiply_add(words: &mut [u64], factor: u64, addend: u64) {
    let mut carry = addend;
    for word in words {
        (*word, carry) = word.carrying_mul(factor, carry);
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum FloatError {
    Malformed,
    TooLong,
    /// The spelling belongs to another type.
    WrongForm,
    Inexact,
}

/// The letter after `0x` in the spelling that gives a type's own bits.
pub fn hexadecimal_letter(kind: FloatKind) -> &'static str {
    match kind {
        FloatKind::Half => "H",
        FloatKind::BFloat => "R",
        FloatKind::Float | FloatKind::Double => "",
        FloatKind::X86Fp80 => "K",
        FloatKind::Fp128 => "L",
        FloatKind::PpcFp128 => "M",
    }
}

pub fn float(text: &str, kind: FloatKind) -> Result<Words, FloatError> {
    let double = match text.strip_prefix("0x") {
        Some(digits) if digits.starts_with(['H', 'R', 'K', 'L', 'M']) => return own_bits(digits, kind),
        Some(digits) if !digits.is_empty() => hexadecimal(digits)?,
        _ if text.len() > MAX_DECIMAL => return Err(FloatError::TooLong),
        // The standard library's parser has a table that would add 9 kB to the page.
        _ if text.contains('.') && !text.ends_with(['e', 'E', '+', '-']) => {
            text.parse::<Double>().map_err(|_| FloatError::Malformed)?.to_bits() as u64
        }
        _ => return Err(FloatError::Malformed),
    };
    let bits = match kind {
        FloatKind::Half => narrow(double, 5, 10),
        FloatKind::BFloat => narrow(double, 8, 7),
        FloatKind::Float => narrow(double, 8, 23),
        FloatKind::Double => Some(double),
        _ => return Err(FloatError::WrongForm),
    };
    Ok(smallvec![bits.ok_or(FloatError::Inexact)?])
}

fn hexadecimal(digits: &str) -> Result<u64, FloatError> {
    if digits.is_empty() { Ok(0) } else { u64::from_str_radix(digits, 16).map_err(|_| FloatError::Malformed) }
}

fn own_bits(text: &str, kind: FloatKind) -> Result<Words, FloatError> {
    let (letter, digits) = text.split_at(1);
    if letter != hexadecimal_letter(kind) {
        return Err(FloatError::WrongForm);
    }
    if digits.is_empty() || digits.len() > kind.bits() as usize / 4 {
        return Err(FloatError::Malformed);
    }
    let (low, high) = match kind {
        FloatKind::Half | FloatKind::BFloat => return Ok(smallvec![hexadecimal(digits)?]),
        FloatKind::X86Fp80 => {
            let (high, low) = digits.split_at(digits.len().min(4));
            (low, high)
        }
        // The 128-bit types are written low word first.
        _ => digits.split_at_checked(16).unwrap_or(("", digits)),
    };
    Ok(smallvec![hexadecimal(low)?, hexadecimal(high)?])
}

/// A double in a narrower format, if no bit is lost. Done on integers, since a cast would quieten a NaN.
fn narrow(double: u64, exponent_bits: u32, fraction_bits: u32) -> Option<u64> {
    const IMPLICIT_ONE: u64 = 1 << 52;
    let fraction = double % IMPLICIT_ONE;
    let all_ones = (1i64 << exponent_bits) - 1;
    let dropped = i64::from(52 - fraction_bits);
    let (exponent, significand, dropped) = match (double >> 52 & 0x7ff) as i64 {
        0 if fraction == 0 => (0, 0, dropped),
        0x7ff => (all_ones, fraction, dropped),
        biased => match biased - 1023 + all_ones / 2 {
            exponent if exponent >= all_ones => return None,
            exponent if exponent > 0 => (exponent, fraction, dropped),
            subnormal => (0, IMPLICIT_ONE | fraction, dropped + 1 - subnormal),
        },
    };
    let sign = double >> 63 << (exponent_bits + fraction_bits);
    (i64::from(significand.trailing_zeros()) >= dropped)
        .then(|| sign | (exponent as u64) << fraction_bits | significand >> dropped)
}
