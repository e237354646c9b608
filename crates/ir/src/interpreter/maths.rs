//! The float intrinsics beyond arithmetic, on one lane.

use super::Scalar;
use super::float::Unit;
use super::scalar::ones;
use crate::Flags;
use crate::ieee::{Format, Operation};
use num_bigint::BigInt;
use num_traits::ToPrimitive;
use rustc_apfloat::{Float, Round};
use std::cmp::Ordering;

/// The IR bounds the error of no library function. Powers and logarithms of a fixed base may be so many floats off.
const LIBRARY_ULPS: u8 = 4;
/// The others may be off by this share of what `Unit::rough` is told.
const ROUGH_ERROR: f64 = 1.0 / 512.0;
/// An estimate may be off by this share of its result.
const ESTIMATE_ERROR: f64 = 1.0 / 32.0;

fn to_host(format: Format, bits: u128) -> f64 {
    f64::from_bits(Format::Double.narrow(format.widen(bits)) as u64)
}

fn from_host(format: Format, value: f64) -> u128 {
    format.narrow(Format::Double.widen(value.to_bits().into()))
}

impl Unit {
    fn each(self, operands: &[Scalar], compute: impl Fn(&[u128]) -> Vec<u128>) -> Scalar {
        self.checked(operands, self.gather(self.results(operands, self.format, compute), Vec::new()))
    }

    /// An integer that depends on the value of one float.
    fn measure(self, lane: &Scalar, width: u32, compute: impl Fn(u128) -> Scalar) -> Scalar {
        let found = self.values(lane).and_then(|values| values.into_iter().map(compute).reduce(Scalar::or_else));
        found.unwrap_or(Scalar::any(width)).poison_if(lane.poison)
    }

    fn is_approximate(self) -> bool {
        self.flags.has(Flags::AFN) || self.format.width() > 64 || self.allowed_error() > LIBRARY_ULPS / 2
    }

    pub fn library(self, function: fn(f64) -> f64, operands: &[Scalar]) -> Scalar {
        if self.is_approximate() {
            return self.approximated(|a, _| function(a), operands);
        }
        let format = self.format;
        self.each(operands, |row| format.neighbours(from_host(format, function(to_host(format, row[0]))), LIBRARY_ULPS))
    }

    /// A GPU rounds the angle as it turns it into turns, so the error grows with it.
    pub fn of_angle(self, function: fn(f64) -> f64, operands: &[Scalar]) -> Scalar {
        let growth = if self.format.width() == 16 { 1.0 } else { 1.0 / 1024.0 };
        self.rough(|a, _| (function(a), 1.0 + a.abs() * growth), operands)
    }

    /// `function` gives the result, and a size that its error is a small share of.
    pub fn rough(self, function: impl Fn(f64, f64) -> (f64, f64), operands: &[Scalar]) -> Scalar {
        if self.is_approximate() {
            return self.approximated(|a, b| function(a, b).0, operands);
        }
        let format = self.format;
        let bounds = self.results(operands, format, |row| {
            let (value, size) = function(to_host(format, row[0]), to_host(format, row[row.len() - 1]));
            let error = if value.is_finite() { size.abs() * ROUGH_ERROR } else { 0.0 };
            vec![from_host(format, value - error), from_host(format, if error == 0.0 { value } else { value + error })]
        });
        // A library may or may not let a signalling NaN spoil a result that a quiet one would not, as in `pow(x, 0)`.
        let signals = |lane| self.values(lane).is_none_or(|all| all.iter().any(|&bits| format.is_signalling(bits)));
        // Under `reassoc`, the factor that made an operand infinite may be merged with one of the function's own.
        let is_open = |bounds: &[u128]| match bounds.iter().all(|&bits| format.is_nan(bits)) {
            true => self.flags.has(Flags::REASSOC),
            false => operands.iter().any(signals),
        };
        let lane = match bounds.filter(|bounds| !is_open(bounds)) {
            Some(bounds) if bounds.iter().all(|&bits| format.is_nan(bits)) => self.gather(Some(bounds), Vec::new()),
            Some(bounds)
                if !bounds.iter().any(|&bits| {
                    format.is_denormal(bits) || self.flags.has(Flags::NSZ) && format.widen(bits).is_zero()
                }) =>
            {
                self.between(&bounds)
            }
            _ => self.gather(None, Vec::new()),
        };
        self.checked(operands, lane)
    }

    /// A function of the library that is `afn`, or finer than the host's, is taken to be as near as an estimate, but only
    /// at moderate positive numbers.
    fn approximated(self, function: impl Fn(f64, f64) -> f64, operands: &[Scalar]) -> Scalar {
        let format = self.format;
        let bounds = |row: &Vec<u128>| {
            let [a, b] = [row[0], row[row.len() - 1]].map(|bits| to_host(format, bits));
            let value = function(a, b);
            let is_tame = [a, b].iter().all(|it| (0.125..8.0).contains(it)) && (0.125..4096.0).contains(&value.abs());
            is_tame.then(|| {
                [1.0, 1.0 - ESTIMATE_ERROR, 1.0 + ESTIMATE_ERROR].map(|share| from_host(format, value * share))
            })
        };
        let is_judged =
            matches!(format, Format::Single | Format::Double | Format::Quad) && self.allowed_error() < u8::MAX;
        let rows = self.combinations(operands).filter(|_| is_judged);
        self.checked(operands, self.bounded(rows.and_then(|rows| rows.iter().map(bounds).collect())))
    }

    fn bounded(self, bounds: Option<Vec<[u128; 3]>>) -> Scalar {
        bounds.map_or_else(|| self.gather(None, Vec::new()), |bounds| self.between(bounds.as_flattened()))
    }

    /// The IR bounds the error of no `afn` quotient or root. Far from the ends of a format, where estimates break down,
    /// it is taken to be within `ESTIMATE_ERROR`, which is far more than that of any processor's.
    pub(super) fn estimate(self, operation: Operation, operands: &[Scalar]) -> Scalar {
        let (format, reach) = (self.format, f64::from((self.format.exponents().end() / 3).min(300)).exp2());
        let is_tame = |bits: &u128| (1.0 / reach..reach).contains(&to_host(format, *bits).abs());
        let bounds = |row: &Vec<u128>| {
            let nearest = Some(format.compute(operation, row)).filter(|&bits| !format.is_nan(bits))?;
            let off = [1.0 - ESTIMATE_ERROR, 1.0 + ESTIMATE_ERROR].map(|share| to_host(format, nearest) * share);
            row.iter().all(is_tame).then(|| [nearest, from_host(format, off[0]), from_host(format, off[1])])
        };
        let rows = self.corners(operands).filter(|_| operation != Operation::Remainder);
        self.bounded(rows.and_then(|rows| rows.iter().map(bounds).collect()))
    }

    /// The order of the products is open, and each of them rounds.
    pub fn whole_power(self, operands: &[Scalar]) -> Scalar {
        let format = self.format;
        let exponent =
            operands[1].exact().and_then(|_| operands[1].number(true).to_i32()).filter(|n| n.abs_diff(0) <= 8);
        if let Some(n) = exponent.filter(|_| self.is_approximate()) {
            return self.approximated(|a, _| a.powi(n), &operands[..1]).poison_if(operands[1].poison);
        }
        let is_tame = |bits: &u128| {
            (0.25..4.0).contains(&to_host(format, *bits).abs())
                || format.width() > 16 && (1e-4..1e4).contains(&to_host(format, *bits).abs())
        };
        let base = self.values(&operands[0]).filter(|values| values.iter().all(is_tame));
        let power = |(base, n): (Vec<u128>, i32)| {
            let nearest = base.into_iter().map(|bits| from_host(format, to_host(format, bits).powi(n)));
            nearest.flat_map(|bits| format.neighbours(bits, n.unsigned_abs() as u8)).collect()
        };
        self.checked(&operands[..1], self.gather(base.zip(exponent).map(power), Vec::new()))
            .poison_if(operands[1].poison)
    }

    pub fn scale(self, operands: &[Scalar]) -> Scalar {
        let exponent = operands[1].number(true).clamp((-1 << 20).into(), (1 << 20).into()).to_i32().unwrap_or(0);
        let scaled = match operands[1].exact() {
            Some(_) => {
                self.each(&operands[..1], |row| vec![self.format.narrow(self.format.widen(row[0]).scalbn(exponent))])
            }
            None => self.gather(None, Vec::new()),
        };
        scaled.poison_if(operands[1].poison)
    }

    fn exponent(self, bits: u128) -> Option<i32> {
        let value = self.format.widen(bits);
        value.is_finite().then(|| if value.is_zero() { 0 } else { value.ilogb() + 1 })
    }

    pub fn frexp_fraction(self, operands: &[Scalar]) -> Scalar {
        let scaled = |bits| self.format.widen(bits).scalbn(-self.exponent(bits).unwrap_or(0));
        self.each(operands, |row| vec![self.format.narrow(scaled(row[0]))])
    }

    pub fn frexp_exponent(self, lane: &Scalar, width: u32) -> Scalar {
        let exponent = |bits| self.exponent(bits).map_or(Scalar::any(width), |n| Scalar::wrapping(width, &n.into()));
        let rows = self.combinations(std::slice::from_ref(lane));
        let found = rows.and_then(|rows| rows.iter().map(|row| exponent(row[0])).reduce(Scalar::or_else));
        found.unwrap_or(Scalar::any(width)).poison_if(lane.poison)
    }

    pub fn fraction(self, operands: &[Scalar]) -> Scalar {
        let format = self.format;
        self.each(operands, |row| {
            let whole = format.compute(Operation::ToIntegral(Round::TowardZero), row);
            let is_whole = whole == row[0] && !format.is_nan(whole);
            let rest = if is_whole { 0 } else { format.compute(Operation::Subtract, &[row[0], whole]) };
            vec![rest | row[0] & format.sign_bit()]
        })
    }

    pub fn canonical(self, operands: &[Scalar]) -> Scalar {
        self.each(operands, <[u128]>::to_vec)
    }

    /// `minimumnum` and `maximumnum`: every NaN loses, and the zeros are ordered.
    pub fn extreme_number(self, wanted: Ordering, operands: &[Scalar]) -> Scalar {
        let format = self.format;
        self.each(operands, |row| {
            vec![match format.widen(row[0]).partial_cmp(&format.widen(row[1])) {
                None => row[usize::from(format.is_nan(row[0]))],
                Some(Ordering::Equal) => row[usize::from(row[1].cmp(&row[0]) != wanted)],
                Some(ordering) => row[usize::from(ordering != wanted)],
            }]
        })
    }

    pub fn is_of_class(self, operands: &[Scalar], _: u32) -> Scalar {
        let (format, mask) = (self.format, operands[1].example());
        self.measure(&operands[0], 1, |bits| {
            // Only a NaN that was loaded or passed is known to be of one kind.
            if format.is_nan(bits) && operands[0].exact().is_none() && mask.bit(0) != mask.bit(1) {
                return Scalar::any(1);
            }
            Scalar::truth(mask.bit(format.class(bits).ilog2().into()))
        })
    }

    pub fn saturate(self, lane: &Scalar, width: u32, signed: bool) -> Scalar {
        let greatest = BigInt::from(ones(width - u32::from(signed)));
        let least = if signed { !&greatest } else { BigInt::ZERO };
        self.measure(lane, width, |bits| {
            let limit = if bits & self.format.sign_bit() == 0 { &greatest } else { &least };
            let whole = if self.format.is_nan(bits) { Some(BigInt::ZERO) } else { self.format.whole_part(bits) };
            Scalar::wrapping(width, whole.as_ref().map_or(limit, |whole| whole.clamp(&least, &greatest)))
        })
    }

    /// What does not fit gives any value, but not poison.
    pub fn round_to_integer(self, direction: Round, lane: &Scalar, width: u32) -> Scalar {
        let whole = self.arithmetic(Operation::ToIntegral(direction), std::slice::from_ref(lane));
        Scalar { poison: whole.poison, ..self.convert_to_integer(&whole, width, true) }
    }
}
