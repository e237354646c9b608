//! Bit vectors with Rust's operators, and what can be built from the operations of [`Bits`].

use super::{Bits, Number, Operation};
use std::cmp::Ordering;
use std::ops;

/// The two sides of an operator have one width, but for the amount of a shift, which may be narrower.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value<B = Number>(pub B);

impl Value {
    pub fn new(bits: u64, width: u32) -> Self {
        Self(Number::new(bits.into(), width))
    }

    /// The low 64.
    pub fn bits(self) -> u64 {
        self.0.bits() as u64
    }

    pub fn signed(self) -> i64 {
        self.0.signed() as i64
    }
}

impl<B: Bits> Value<B> {
    pub fn width(self) -> u32 {
        self.0.width()
    }

    /// A constant as wide as this is.
    pub fn like(self, value: i128) -> Self {
        Self(self.0.constant(value as u128, self.width()))
    }

    fn with(self, operation: Operation, other: Self) -> Self {
        Self(self.0.apply(operation, other.0))
    }

    pub fn slice(self, lowest: u32, width: u32) -> Self {
        if width == self.width() { self } else { Self(self.0.slice(lowest, width)) }
    }

    pub fn lane(self, index: u32, width: u32) -> Self {
        self.slice(index * width, width)
    }

    pub fn bit(self, index: u32) -> Self {
        self.slice(index, 1)
    }

    pub fn above(self, low: Self) -> Self {
        Self(self.0.concat(low.0))
    }

    /// A vector of `count` lanes, the lowest first.
    pub fn of_lanes(count: u32, lane: impl Fn(u32) -> Self) -> Self {
        (1..count).fold(lane(0), |low, index| lane(index).above(low))
    }

    /// Extended, or cut down.
    pub fn resized(self, width: u32, is_signed: bool) -> Self {
        match width.cmp(&self.width()) {
            Ordering::Greater => Self(self.0.extend(width, is_signed)),
            _ => self.slice(0, width),
        }
    }

    pub fn zext(self, width: u32) -> Self {
        self.resized(width, false)
    }

    pub fn sext(self, width: u32) -> Self {
        self.resized(width, true)
    }

    pub fn select(self, if_set: Self, if_clear: Self) -> Self {
        Self(self.0.select(if_set.0, if_clear.0))
    }

    pub fn equals(self, other: Self) -> Self {
        self.with(Operation::Equal, other)
    }

    pub fn is(self, value: i128) -> Self {
        self.equals(self.like(value))
    }

    pub fn is_negative(self) -> Self {
        self.bit(self.width() - 1)
    }

    pub fn less(self, other: Self, is_signed: bool) -> Self {
        self.with(if is_signed { Operation::LessSigned } else { Operation::Less }, other)
    }

    pub fn min(self, other: Self, is_signed: bool) -> Self {
        self.less(other, is_signed).select(self, other)
    }

    pub fn max(self, other: Self, is_signed: bool) -> Self {
        self.less(other, is_signed).select(other, self)
    }

    pub fn abs(self) -> Self {
        self.is_negative().select(-self, self)
    }

    pub fn shift_right(self, amount: Self, is_signed: bool) -> Self {
        let operation = if is_signed { Operation::ShiftRightSigned } else { Operation::ShiftRight };
        self.with(operation, amount.zext(self.width()))
    }

    /// A signed value, as the nearest that a smaller width holds.
    pub fn saturated(self, width: u32, is_signed: bool) -> Self {
        let least = if is_signed { -1 << (width - 1) } else { 0 };
        self.max(self.like(least), true).min(self.like(least + (1 << width) - 1), true).slice(0, width)
    }

    /// With its lanes of this width in the opposite order.
    pub fn reversed(self, width: u32) -> Self {
        let count = self.width() / width;
        Self::of_lanes(count, |index| self.lane(count - 1 - index, width))
    }

    pub fn count_ones(self) -> Self {
        (0..self.width()).fold(self.like(0), |count, index| count + self.bit(index).zext(self.width()))
    }

    pub fn trailing_zeros(self) -> Self {
        let none = self.like(self.width().into());
        (0..self.width()).rev().fold(none, |count, index| self.bit(index).select(self.like(index.into()), count))
    }

    pub fn leading_zeros(self) -> Self {
        self.reversed(1).trailing_zeros()
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $operation:ident,)*) => {$(
        impl<B: Bits> ops::$name for Value<B> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.with(Operation::$operation, other)
            }
        }
    )*};
}

operators! {
    Add add Add,
    Sub sub Sub,
    Mul mul Mul,
    BitAnd bitand And,
    BitOr bitor Or,
    BitXor bitxor Xor,
}

impl<B: Bits> ops::Shl for Value<B> {
    type Output = Self;

    fn shl(self, amount: Self) -> Self {
        self.with(Operation::ShiftLeft, amount.zext(self.width()))
    }
}

impl<B: Bits> ops::Not for Value<B> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ self.like(-1)
    }
}

impl<B: Bits> ops::Neg for Value<B> {
    type Output = Self;

    fn neg(self) -> Self {
        self.like(0) - self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_gives_what_rust_does() {
        for byte in 0..=u8::MAX {
            let value = Value::new(byte.into(), 8);
            let seen =
                [value.count_ones(), value.leading_zeros(), value.trailing_zeros(), value.reversed(1), value.abs()];
            let wanted = [
                byte.count_ones(),
                byte.leading_zeros(),
                byte.trailing_zeros(),
                byte.reverse_bits().into(),
                (byte as i8).unsigned_abs().into(),
            ];
            assert_eq!(seen.map(Value::bits), wanted.map(u64::from), "{byte}");
            assert_eq!(value.saturated(4, true).signed(), (byte as i8).clamp(-8, 7).into());
            assert_eq!(value.saturated(4, false).bits(), (byte as i8).clamp(0, 15) as u64);
        }
    }

    #[test]
    fn a_shift_by_the_width_or_more_leaves_no_bits() {
        let (value, far) = (Value::new(0x81, 8), Value::new(200, 8));
        assert_eq!(
            [value << far, value.shift_right(far, false), value.shift_right(far, true)].map(Value::bits),
            [0, 0, 0xff]
        );
    }
}
