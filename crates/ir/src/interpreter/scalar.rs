//! One lane of a value, and the machine values that may stand for it.

use super::float::Latitude;
use super::labels::Label;
use super::pointer::Origin;
use super::{Obstacle, Stop, Undefined};
use num_bigint::{BigInt, BigUint};
use num_traits::{One, ToPrimitive, Zero};
use std::rc::Rc;

/// A lane with this many unknown bits or fewer can be tried at each of its values.
const MAX_ENUMERATED_BITS: u64 = 3;

/// An integer, float or pointer. A vector, struct or array is the list of its scalars, in source order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scalar {
    pub(super) width: u32,
    /// Where a bit is unknown, this holds one of the values that it may have.
    pub(super) bits: BigUint,
    pub(super) unknown: BigUint,
    pub(super) poison: bool,
    pub(super) note: Option<Note>,
}

/// What is known of a lane beyond its bits. It lasts through copies and memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Note {
    Address(Origin),
    Float(Rc<Latitude>),
    Label(Label),
}

pub(super) fn ones(width: u32) -> BigUint {
    (BigUint::one() << width) - 1u8
}

impl Scalar {
    /// Bits above the width are dropped.
    pub fn new(width: u32, bits: impl Into<BigUint>) -> Self {
        Self::partly_known(width, bits.into(), BigUint::ZERO)
    }

    /// Any value, but not poison: `undef`, uninitialised memory, or frozen poison.
    pub fn any(width: u32) -> Self {
        Self::partly_known(width, BigUint::ZERO, ones(width))
    }

    pub fn poison(width: u32) -> Self {
        Self { poison: true, ..Self::any(width) }
    }

    pub(super) fn partly_known(width: u32, bits: BigUint, unknown: BigUint) -> Self {
        let cut = |value: BigUint| if value.bits() > width.into() { value & ones(width) } else { value };
        Self { width, bits: cut(bits), unknown: cut(unknown), poison: false, note: None }
    }

    pub(super) fn wrapping(width: u32, value: &BigInt) -> Self {
        Self::new(width, (value & BigInt::from(ones(width))).into_parts().1)
    }

    pub(super) fn truth(holds: bool) -> Self {
        Self::new(1, u8::from(holds))
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    pub fn is_poison(&self) -> bool {
        self.poison
    }

    /// One of the values that the lane may have.
    pub fn example(&self) -> &BigUint {
        &self.bits
    }

    /// The bits in which the values that it may have can differ.
    pub fn open_bits(&self) -> &BigUint {
        &self.unknown
    }

    /// The value, if the IR allows only one.
    pub fn exact(&self) -> Option<&BigUint> {
        self.unknown.is_zero().then_some(&self.bits)
    }

    /// Whether correct machine code may give `actual` for this lane. Bits above the width are ignored.
    pub fn allows(&self, actual: &BigUint) -> bool {
        let actual = actual & ones(self.width);
        let known_bits_agree = (&actual | &self.unknown) == self.greatest();
        known_bits_agree && self.latitude().is_none_or(|latitude| latitude.allows(&actual))
    }

    /// The value of a condition, address or size, which has to be settled for the run to go on.
    /// One that does not fit saturates.
    pub fn decisive(&self) -> Result<u64, Stop> {
        self.settled().map(|bits| bits.to_u64().unwrap_or(u64::MAX))
    }

    pub(super) fn settled(&self) -> Result<&BigUint, Stop> {
        self.exact().ok_or(if self.poison { Undefined::PoisonUsed.into() } else { Obstacle::OpenChoice.into() })
    }

    /// The unsigned bounds. They are also the bits that must be set, and those that may be.
    pub(super) fn least(&self) -> BigUint {
        self.greatest() ^ &self.unknown
    }

    pub(super) fn greatest(&self) -> BigUint {
        &self.bits | &self.unknown
    }

    pub(super) fn sign_bit(&self) -> BigUint {
        BigUint::one() << (self.width - 1)
    }

    pub(super) fn may_be_negative(&self) -> bool {
        self.greatest() >= self.sign_bit()
    }

    pub(super) fn is_aligned(&self, align: u64) -> bool {
        self.greatest().trailing_zeros().is_none_or(|zeros| zeros >= align.max(1).ilog2().into())
    }

    pub(super) fn number(&self, signed: bool) -> BigInt {
        let value = BigInt::from(self.bits.clone());
        if signed && self.bits.bits() == self.width.into() { value - (BigInt::one() << self.width) } else { value }
    }

    /// Whether the lane holds `value` without wrapping.
    pub(super) fn fits(width: u32, value: &BigInt, signed: bool) -> bool {
        Self::wrapping(width, value).number(signed) == *value
    }

    pub(super) fn origin(&self) -> Option<Origin> {
        if let Some(Note::Address(origin)) = self.note { Some(origin) } else { None }
    }

    pub(super) fn label(&self) -> Option<Label> {
        if let Some(Note::Label(label)) = self.note { Some(label) } else { None }
    }

    pub(super) fn latitude(&self) -> Option<&Latitude> {
        if let Some(Note::Float(latitude)) = &self.note { Some(latitude) } else { None }
    }

    pub(super) fn poison_if(self, condition: bool) -> Self {
        if condition { Self::poison(self.width) } else { self }
    }

    /// For an operation that only moves, copies or clears bits.
    pub(super) fn rearranged(&self, width: u32, rearrange: impl Fn(&BigUint) -> BigUint) -> Self {
        Self::partly_known(width, rearrange(&self.bits), rearrange(&self.unknown)).poison_if(self.poison)
    }

    pub(super) fn resized(&self, width: u32, signed: bool) -> Self {
        if width == self.width {
            return self.clone();
        }
        let extends_sign = |bits: &BigUint| signed && bits.bits() == self.width.into();
        self.rearranged(width, |bits| if extends_sign(bits) { bits | ones(width) << self.width } else { bits.clone() })
    }

    /// A lane that may be this one or the other.
    pub(super) fn or_else(self, other: Self) -> Self {
        if self == other {
            return self;
        }
        let unknown = (&self.bits ^ other.bits) | self.unknown | other.unknown;
        Self::partly_known(self.width, self.bits, unknown).poison_if(self.poison || other.poison)
    }

    /// Every value that the known bits allow, if there are few.
    pub(super) fn enumerate(&self) -> Option<Vec<BigUint>> {
        (!self.poison && self.unknown.count_ones() <= MAX_ENUMERATED_BITS).then(|| {
            let mut values = vec![self.least()];
            for bit in (0..self.unknown.bits()).filter(|&bit| self.unknown.bit(bit)) {
                values.extend(values.clone().into_iter().map(|value| value | BigUint::one() << bit));
            }
            values
        })
    }
}
