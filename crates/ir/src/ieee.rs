//! Correctly rounded arithmetic on the bits of floats, in software, so that every host agrees. The interpreter
//! and constant folding share it.

use crate::FloatKind;
use num_bigint::{BigInt, BigUint};
use num_traits::{Signed, ToPrimitive};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round};

/// Evaluates `$body` with `$name` as the format's type.
macro_rules! in_format {
    ($format:expr, $name:ident => $body:expr) => {
        in_format!($format, $name, $body; Half BFloat Single Double X87DoubleExtended Quad)
    };
    ($format:expr, $name:ident, $body:expr; $($each:ident)*) => {
        match $format {
            $(Format::$each => {
                type $name = $each;
                $body
            })*
        }
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Half,
    BFloat,
    Single,
    Double,
    X87DoubleExtended,
    Quad,
}

/// An operation whose result has the format of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    FusedMultiplyAdd,
    SquareRoot,
    ToIntegral(Round),
}

impl Format {
    /// `ppc_fp128` is a pair of doubles, and has no single right result.
    pub fn of(kind: FloatKind) -> Option<Self> {
        use Format::*;
        [Half, BFloat, Single, Double, X87DoubleExtended, Quad].get(kind as usize).copied()
    }

    /// The IEEE format of so many bits.
    pub fn of_width(bits: u32) -> Option<Self> {
        [Self::Half, Self::Single, Self::Double, Self::Quad].into_iter().find(|format| format.width() == bits)
    }

    pub fn width(self) -> u32 {
        in_format!(self, F => F::BITS as u32)
    }

    /// How many bits a significand has.
    pub fn precision(self) -> u32 {
        in_format!(self, F => F::PRECISION as u32)
    }

    /// Those of the normal numbers.
    pub fn exponents(self) -> std::ops::RangeInclusive<i32> {
        in_format!(self, F => F::MIN_EXP..=F::MAX_EXP)
    }

    /// Its bit in a mask of `llvm.is.fpclass`.
    pub fn class(self, bits: u128) -> u16 {
        let value = self.widen(bits);
        let size = [!value.is_zero(), !value.is_zero() && !self.is_denormal(bits), value.is_infinite()];
        let size: u16 = size.into_iter().map(u16::from).sum();
        1 << match value {
            _ if value.is_nan() => (!self.is_signalling(bits)).into(),
            _ if value.is_negative() => 5 - size,
            _ => 6 + size,
        }
    }

    pub fn sign_bit(self) -> u128 {
        1 << (self.width() - 1)
    }

    pub fn infinity(self) -> u128 {
        in_format!(self, F => F::INFINITY.to_bits())
    }

    pub fn nan(self, signalling: bool) -> u128 {
        in_format!(self, F => if signalling { F::snan(None) } else { F::NAN }.to_bits())
    }

    pub fn is_nan(self, bits: u128) -> bool {
        in_format!(self, F => F::from_bits(bits).is_nan())
    }

    pub fn is_signalling(self, bits: u128) -> bool {
        in_format!(self, F => F::from_bits(bits).is_signaling())
    }

    pub fn is_denormal(self, bits: u128) -> bool {
        in_format!(self, F => F::from_bits(bits).is_denormal())
    }

    /// Every format fits in this one without rounding.
    pub fn widen(self, bits: u128) -> Quad {
        in_format!(self, F => F::from_bits(bits).convert(&mut false).value)
    }

    pub fn narrow(self, value: Quad) -> u128 {
        in_format!(self, F => FloatConvert::<F>::convert(value, &mut false).value.to_bits())
    }

    pub fn convert(self, bits: u128, to: Self) -> u128 {
        to.narrow(self.widen(bits))
    }

    /// The value with the `steps` nearest on each side of it.
    pub fn neighbours(self, bits: u128, steps: u8) -> Vec<u128> {
        in_format!(self, F => {
            let (mut below, mut above, mut found) = (F::from_bits(bits), F::from_bits(bits), vec![bits]);
            for _ in 0..steps {
                (below, above) = (below.next_down().value, above.next_up().value);
                found.extend([below.to_bits(), above.to_bits()]);
            }
            found
        })
    }

    pub fn compute(self, operation: Operation, operands: &[u128]) -> u128 {
        in_format!(self, F => compute::<F>(operation, operands).to_bits())
    }

    pub fn round_integer(self, value: &BigInt) -> u128 {
        in_format!(self, F => {
            let magnitude = scaled::<F>(value.magnitude(), 0, false);
            if value.is_negative() { -magnitude } else { magnitude }.to_bits()
        })
    }

    /// Rounds towards zero.
    pub fn whole_part(self, bits: u128) -> Option<BigInt> {
        let value = self.widen(bits);
        if !value.is_finite_non_zero() {
            return value.is_zero().then_some(BigInt::ZERO);
        }
        let (digits, exponent) = decompose(value);
        let magnitude = BigInt::from(if exponent < 0 { digits >> -exponent } else { digits << exponent });
        Some(if value.is_negative() { -magnitude } else { magnitude })
    }
}

fn compute<F: Float>(operation: Operation, operands: &[u128]) -> F {
    let operand = |index: usize| F::from_bits(operands[index]);
    match operation {
        Operation::Add => (operand(0) + operand(1)).value,
        Operation::Subtract => (operand(0) - operand(1)).value,
        Operation::Multiply => (operand(0) * operand(1)).value,
        Operation::Divide => (operand(0) / operand(1)).value,
        Operation::Remainder => operand(0).c_fmod(operand(1)).value,
        Operation::FusedMultiplyAdd => operand(0).mul_add(operand(1), operand(2)).value,
        Operation::SquareRoot => square_root(operand(0)),
        Operation::ToIntegral(direction) => operand(0).round_to_integral(direction).value,
    }
}

/// The magnitude of a finite value other than zero, as an integer times a power of two.
fn decompose<F: Float>(value: F) -> (BigUint, i32) {
    let exponent = value.ilogb() - (F::PRECISION as i32 - 1);
    (value.abs().scalbn(-exponent).to_u128(128).value.into(), exponent)
}

/// Rounds `digits * 2^exponent`, which must not be denormal. `inexact` says that the true value is a little more.
fn scaled<F: Float>(digits: &BigUint, exponent: i32, inexact: bool) -> F {
    // Rounding needs two bits past the precision, the last of which is set if anything lower is.
    let dropped = digits.bits().saturating_sub(F::PRECISION as u64 + 2);
    let sticky = inexact || digits.trailing_zeros().is_some_and(|zeros| zeros < dropped);
    let kept = (digits >> dropped).to_u128().unwrap_or(u128::MAX) | u128::from(sticky);
    F::from_u128(kept).value.scalbn(exponent + dropped as i32)
}

fn square_root<F: Float>(value: F) -> F {
    if value.is_negative() && !value.is_zero() {
        return F::NAN;
    }
    if !value.is_finite_non_zero() {
        return value;
    }
    let (digits, exponent) = decompose(value);
    let extra = 2 * F::PRECISION as i32 + (exponent & 1);
    let square = digits << extra;
    let root = square.sqrt();
    scaled(&root, (exponent - extra) / 2, &root * &root != square)
}
