//! Halves, floats and doubles as bits, computed on as doubles.
//!
//! A double has more than twice the precision of the others, so for one operation that gives the same as rounding once.

use rustc_apfloat::ieee::{Double, Half};
use rustc_apfloat::{Float, FloatConvert};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Half,
    Single,
    Double,
}

impl Format {
    pub fn bytes(self) -> usize {
        2 << self as usize
    }

    pub fn fraction_bits(self) -> u32 {
        [10, 23, 52][self as usize]
    }

    pub fn sign(self) -> u64 {
        1 << (8 * self.bytes() - 1)
    }

    /// The bit that tells a quiet NaN from a signalling one.
    pub fn quiet(self) -> u64 {
        1 << (self.fraction_bits() - 1)
    }

    pub fn infinity(self) -> u64 {
        self.sign() - 2 * self.quiet()
    }

    pub fn is_nan(self, bits: u64) -> bool {
        bits & (self.sign() - 1) > self.infinity()
    }

    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::Half => {
                let wide: Double = Half::from_bits((bits & 0xffff).into()).convert(&mut false).value;
                f64::from_bits(wide.to_bits() as u64)
            }
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }

    /// Absent for a NaN, since processors and hosts differ in those that they make.
    pub fn encode(self, value: f64) -> Option<u64> {
        (!value.is_nan()).then(|| match self {
            Self::Half => {
                let narrow: Half = Double::from_bits(value.to_bits().into()).convert(&mut false).value;
                narrow.to_bits() as u64
            }
            Self::Single => (value as f32).to_bits().into(),
            Self::Double => value.to_bits(),
        })
    }

    /// A NaN keeps its sign and the top of its payload, and becomes quiet.
    pub fn convert(self, to: Self, bits: u64) -> u64 {
        to.encode(self.decode(bits)).unwrap_or_else(|| {
            let payload = bits << (64 - self.fraction_bits()) >> (64 - to.fraction_bits());
            to.infinity() | to.quiet() | payload | if bits & self.sign() == 0 { 0 } else { to.sign() }
        })
    }

    /// Rounds once.
    pub fn fused(self, a: f64, b: f64, c: f64) -> f64 {
        if self == Self::Single { (a as f32).mul_add(b as f32, c as f32).into() } else { a.mul_add(b, c) }
    }

    pub fn round_integer(self, value: i128) -> u64 {
        self.encode(if self == Self::Single { (value as f32).into() } else { value as f64 }).unwrap_or(0)
    }
}
