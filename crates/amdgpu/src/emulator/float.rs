//! What the floating-point instructions compute.
//!
//! Halves and floats are computed as doubles and then rounded. A double has more than twice their precision, so
//! for one operation that gives the same as rounding once.

use super::division;
use super::wave::{Keeps, Mode};
use crate::hardware::table::Kind;
use rustc_apfloat::ieee::{Double, Half};
use rustc_apfloat::{Float, FloatConvert, Round};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Half,
    Single,
    Double,
}

pub fn soft(value: f64) -> Double {
    Double::from_bits(value.to_bits().into())
}

pub fn native(value: Double) -> f64 {
    f64::from_bits(value.to_bits() as u64)
}

pub fn scale(value: f64, exponent: i32) -> f64 {
    native(soft(value).scalbn(exponent))
}

impl Format {
    pub fn of(kind: Kind) -> Option<Self> {
        match kind {
            Kind::F16 | Kind::V2F16 => Some(Self::Half),
            Kind::F32 => Some(Self::Single),
            Kind::F64 => Some(Self::Double),
            _ => None,
        }
    }

    pub fn fraction_bits(self) -> u32 {
        [10, 23, 52][self as usize]
    }

    pub fn least_normal(self) -> f64 {
        [1.0 / 16384.0, f32::MIN_POSITIVE.into(), f64::MIN_POSITIVE][self as usize]
    }

    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::Half => native(Half::from_bits((bits & 0xffff).into()).convert(&mut false).value),
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }

    /// Every NaN becomes the same one, since hosts differ in the NaNs that they make.
    pub fn encode(self, value: f64) -> u64 {
        match self {
            _ if value.is_nan() => [0x7e00, 0x7fc0_0000, 0x7ff8 << 48][self as usize],
            Self::Half => FloatConvert::<Half>::convert(soft(value), &mut false).value.to_bits() as u64,
            Self::Single => (value as f32).to_bits().into(),
            Self::Double => value.to_bits(),
        }
    }

    pub fn truncate_to_half(value: f64) -> u64 {
        let half = FloatConvert::<Half>::convert_r(soft(value), Round::TowardZero, &mut false).value;
        if value.is_nan() { Self::Half.encode(value) } else { half.to_bits() as u64 }
    }

    pub fn round(self, value: f64) -> f64 {
        self.decode(self.encode(value))
    }

    pub fn flush(self, value: f64) -> f64 {
        if value.abs() < self.least_normal() { 0f64.copysign(value) } else { value }
    }

    fn keeps(self, mode: Mode) -> Keeps {
        if self == Self::Single { mode.singles } else { mode.others }
    }

    pub fn flush_source(self, mode: Mode, value: f64) -> f64 {
        if self.keeps(mode).sources { value } else { self.flush(value) }
    }

    pub fn flush_result(self, mode: Mode, value: f64) -> f64 {
        if self.keeps(mode).results { value } else { self.flush(value) }
    }

    pub fn is_signalling(self, bits: u64) -> bool {
        bits >> (self.fraction_bits() - 1) & 1 == 0 && self.decode(bits).is_nan()
    }

    /// The bit that `v_cmp_class` has for a value.
    pub fn class(self, bits: u64) -> u32 {
        let value = self.decode(bits);
        let size = [0.0 < value.abs(), self.least_normal() <= value.abs(), value.is_infinite()];
        let size = size.into_iter().map(u32::from).sum::<u32>();
        match value {
            _ if value.is_nan() => u32::from(!self.is_signalling(bits)),
            _ if value.is_sign_negative() => 5 - size,
            _ => 6 + size,
        }
    }
}

/// One lane's sources. An integer among them has been converted.
pub struct Floats {
    pub a: f64,
    pub b: f64,
    pub c: f64,
    /// The bit of `vcc` that `v_div_fmas` reads.
    pub flag: bool,
    /// Which are NaNs that win a minimum or maximum.
    pub signals: [bool; 3],
    /// That of the first source.
    pub format: Format,
}

pub type Operation = fn(&Floats) -> f64;

/// A value, and whether it signals.
type Candidate = (f64, bool);

fn extreme(is_least: bool, (a, a_signals): Candidate, (b, b_signals): Candidate) -> Candidate {
    let takes_a = b.is_nan() || !a.is_nan() && a.total_cmp(&b).is_lt() == is_least;
    (
        if a_signals || b_signals {
            f64::NAN
        } else if takes_a {
            a
        } else {
            b
        },
        false,
    )
}

impl Floats {
    fn fused(&self) -> f64 {
        match self.format {
            Format::Single => (self.a as f32).mul_add(self.b as f32, self.c as f32).into(),
            _ => self.a.mul_add(self.b, self.c),
        }
    }

    fn unfused(&self) -> f64 {
        let flush = |value| self.format.flush(self.format.round(value));
        flush(flush(flush(self.a) * flush(self.b)) + flush(self.c))
    }

    fn pair(&self, is_least: bool) -> Candidate {
        extreme(is_least, (self.a, self.signals[0]), (self.b, self.signals[1]))
    }

    fn triple(&self, first_is_least: bool, second_is_least: bool) -> f64 {
        extreme(second_is_least, self.pair(first_is_least), (self.c, self.signals[2])).0
    }

    fn median(&self) -> f64 {
        let mut all = [self.a, self.b, self.c];
        all.sort_by(f64::total_cmp);
        if all.iter().any(|value| value.is_nan()) { self.triple(true, true) } else { all[1] }
    }

    /// At single precision the approximating unit flushes subnormals whatever the mode.
    fn approximate(&self, function: fn(f64) -> f64) -> f64 {
        let flush = |value| if self.format == Format::Single { Format::Single.flush(value) } else { value };
        flush(self.format.round(function(flush(self.a))))
    }

    /// The hardware's float root may be a unit off, and its double root is no better than a float. Code must
    /// correct both, so neither is given exactly.
    fn square_root(&self) -> f64 {
        let (root, format) = (self.approximate(f64::sqrt), self.format);
        match format {
            Format::Single if root.is_normal() && root * root != self.a && format.encode(self.a) & 2 != 0 => {
                if root * root < self.a { (root as f32).next_up() } else { (root as f32).next_down() }.into()
            }
            Format::Double if root.is_normal() => f64::from_bits(root.to_bits() >> 26 << 26),
            _ => root,
        }
    }

    fn fraction(&self) -> f64 {
        let (fraction, below_one) = (self.a - self.a.floor(), self.format.decode(self.format.encode(1.0) - 1));
        if fraction > below_one { below_one } else { fraction }
    }

    fn exponent(&self) -> i32 {
        if self.a.is_finite() && self.a != 0.0 { soft(self.a).ilogb() + 1 } else { 0 }
    }

    fn byte(&self, index: u32) -> f64 {
        ((self.a as i64 >> (8 * index)) as u8).into()
    }
}

fn sine_of_turns(turns: f64) -> f64 {
    (turns % 1.0 * std::f64::consts::TAU).sin()
}

/// By the mnemonic without its unit and types.
pub const OPERATIONS: &[(&str, Operation)] = &[
    ("add", |x| x.a + x.b),
    ("sub", |x| x.a - x.b),
    ("subrev", |x| x.b - x.a),
    ("mul", |x| x.a * x.b),
    ("mul_legacy", |x| if x.a == 0.0 || x.b == 0.0 { 0.0 } else { x.a * x.b }),
    ("fma fmac fmaak fmamk fma_mix fma_mixlo fma_mixhi", Floats::fused),
    ("mad mac madak madmk mad_legacy mad_mix mad_mixlo mad_mixhi", Floats::unfused),
    ("min", |x| x.pair(true).0),
    ("max", |x| x.pair(false).0),
    ("min3", |x| x.triple(true, true)),
    ("max3", |x| x.triple(false, false)),
    ("minmax", |x| x.triple(true, false)),
    ("maxmin", |x| x.triple(false, true)),
    ("med3", Floats::median),
    ("floor cvt_flr", |x| x.a.floor()),
    ("ceil", |x| x.a.ceil()),
    ("trunc", |x| x.a.trunc()),
    ("rndne", |x| x.a.round_ties_even()),
    ("fract", Floats::fraction),
    ("ldexp", |x| scale(x.a, x.b.clamp(-5000.0, 5000.0) as i32)),
    ("frexp_mant", |x| scale(x.a, -x.exponent())),
    ("frexp_exp", |x| x.exponent().into()),
    ("rcp rcp_iflag", |x| x.approximate(f64::recip)),
    ("rsq", |x| x.approximate(|value| value.sqrt().recip())),
    ("exp", |x| x.approximate(f64::exp2)),
    ("log", |x| x.approximate(f64::log2)),
    ("sin", |x| x.format.round(sine_of_turns(x.a))),
    ("cos", |x| x.format.round(sine_of_turns(x.a % 1.0 + 0.25))),
    ("sqrt", Floats::square_root),
    ("trig_preop", super::angles::segment),
    ("div_fmas", division::scaled_back),
    ("div_fixup", division::fixed),
    ("cvt", |x| x.a),
    ("cvt_rpi", |x| (x.a + 0.5).floor()),
    ("cvt_ubyte0", |x| x.byte(0)),
    ("cvt_ubyte1", |x| x.byte(1)),
    ("cvt_ubyte2", |x| x.byte(2)),
    ("cvt_ubyte3", |x| x.byte(3)),
];
