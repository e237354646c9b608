//! The operations on bit vectors that every meaning comes down to, and their implementation on numbers.

/// On two vectors of one width. Each is as in SMT-LIB, so a shift by the width or more leaves none of the bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    /// These three give one bit.
    Equal,
    Less,
    LessSigned,
}

/// A vector of 1 to 128 bits. Its width is always known, but its bits need not be, so nothing here can branch on them.
pub trait Bits: Copy {
    fn width(self) -> u32;

    /// The low bits of `value`. `self` only says where it belongs, such as among which solver's terms.
    fn constant(self, value: u128, width: u32) -> Self;

    fn apply(self, operation: Operation, other: Self) -> Self;

    fn slice(self, lowest: u32, width: u32) -> Self;

    /// `self` goes above `low`.
    fn concat(self, low: Self) -> Self;

    /// To a greater width.
    fn extend(self, width: u32, is_signed: bool) -> Self;

    /// `self` is one bit.
    fn select(self, if_set: Self, if_clear: Self) -> Self;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    bits: u128,
    width: u32,
}

impl Number {
    pub fn new(bits: u128, width: u32) -> Self {
        debug_assert!((1..=128).contains(&width));
        Self { bits: bits & u128::MAX >> (128 - width), width }
    }

    pub fn bits(self) -> u128 {
        self.bits
    }

    pub fn signed(self) -> i128 {
        (self.bits << (128 - self.width)) as i128 >> (128 - self.width)
    }
}

impl Bits for Number {
    fn width(self) -> u32 {
        self.width
    }

    fn constant(self, value: u128, width: u32) -> Self {
        Self::new(value, width)
    }

    #[inline]
    fn apply(self, operation: Operation, other: Self) -> Self {
        debug_assert_eq!(self.width, other.width, "{operation:?}");
        let (a, b, amount) = (self.bits, other.bits, other.bits.min(128) as u32);
        let bits = match operation {
            Operation::Add => a.wrapping_add(b),
            Operation::Sub => a.wrapping_sub(b),
            Operation::Mul => a.wrapping_mul(b),
            Operation::And => a & b,
            Operation::Or => a | b,
            Operation::Xor => a ^ b,
            Operation::ShiftLeft => a.checked_shl(amount).unwrap_or(0),
            Operation::ShiftRight => a.checked_shr(amount).unwrap_or(0),
            Operation::ShiftRightSigned => (self.signed() >> amount.min(127)) as u128,
            Operation::Equal => return Self::new((a == b).into(), 1),
            Operation::Less => return Self::new((a < b).into(), 1),
            Operation::LessSigned => return Self::new((self.signed() < other.signed()).into(), 1),
        };
        Self::new(bits, self.width)
    }

    fn slice(self, lowest: u32, width: u32) -> Self {
        debug_assert!(lowest + width <= self.width);
        Self::new(self.bits >> lowest, width)
    }

    fn concat(self, low: Self) -> Self {
        Self::new(self.bits << low.width | low.bits, self.width + low.width)
    }

    fn extend(self, width: u32, is_signed: bool) -> Self {
        Self::new(if is_signed { self.signed() as u128 } else { self.bits }, width)
    }

    fn select(self, if_set: Self, if_clear: Self) -> Self {
        debug_assert_eq!((self.width, if_set.width), (1, if_clear.width));
        if self.bits == 1 { if_set } else { if_clear }
    }
}
