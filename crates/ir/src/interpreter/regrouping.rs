//! Tells when `reassoc` cannot change a result: where no order of the sums and products rounds at all.

use crate::ieee::Format;
use rustc_apfloat::Float;

/// How a float came about, as far as a later `reassoc` operation may care.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    /// Not by a `reassoc` operation, so it is a term of its own.
    Fixed,
    /// By sums and products that are exact in every order.
    Exact(Terms),
    /// Another order may give anything.
    Open,
}

/// Bounds a sum of products, as if every sign were positive, and with it all that regrouping computes on the way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Terms {
    /// Each product is a multiple of `2^scale`, and their magnitudes add up to at most so many of those.
    units: u128,
    scale: i32,
    /// A part of a product can be greater or finer than the whole. None passes `ceiling`, or has a bit below `2^floor`.
    ceiling: f64,
    floor: i32,
}

// A ceiling is never NaN.
impl Eq for Terms {}

impl Terms {
    /// Absent unless the float is finite.
    pub fn of(format: Format, bits: u128) -> Option<Self> {
        let value = format.widen(bits).abs();
        if !value.is_finite_non_zero() {
            return value.is_zero().then_some(Self { units: 0, scale: 0, ceiling: 1.0, floor: 0 });
        }
        let last_place = value.ilogb() - (Format::Quad.precision() as i32 - 1);
        let digits = value.scalbn(-last_place).to_u128(128).value;
        let scale = last_place + digits.trailing_zeros() as i32;
        let ceiling = f64::from_bits(Format::Double.narrow(value) as u64).max(1.0);
        Some(Self { units: digits >> digits.trailing_zeros(), scale, ceiling, floor: scale.min(0) })
    }

    /// The units of both, at the finer scale.
    fn aligned(self, other: Self) -> Option<(u128, u128, i32)> {
        let scale = [self, other].iter().filter(|terms| terms.units != 0).map(|terms| terms.scale).min().unwrap_or(0);
        let units = |terms: Self| match terms.units {
            0 => Some(0),
            units => units.checked_mul(1u128.checked_shl(terms.scale.abs_diff(scale))?),
        };
        Some((units(self)?, units(other)?, scale))
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        let (a, b, scale) = self.aligned(other)?;
        let (ceiling, floor) = (self.ceiling + other.ceiling, self.floor.min(other.floor));
        Some(Self { units: a.checked_add(b)?, scale, ceiling, floor })
    }

    pub fn times(self, other: Self) -> Option<Self> {
        Some(Self {
            units: self.units.checked_mul(other.units)?,
            scale: self.scale.checked_add(other.scale)?,
            ceiling: self.ceiling * other.ceiling,
            floor: self.floor.checked_add(other.floor)?,
        })
    }

    /// For a value that may be either.
    pub fn or(self, other: Self) -> Option<Self> {
        let (a, b, scale) = self.aligned(other)?;
        Some(Self {
            units: a.max(b),
            scale,
            ceiling: self.ceiling.max(other.ceiling),
            floor: self.floor.min(other.floor),
        })
    }

    /// Whether the sum, which comes to `total`, stays within a 256th of its share of a result if each term is scaled
    /// and rounded by itself. There are no more terms than units.
    pub fn is_steady(self, total: Self, format: Format) -> bool {
        let reach = format.exponents().end() / 3;
        let spread = self.aligned(total).and_then(|(all, left, _)| all.checked_mul(all)?.checked_div(left));
        spread.is_some_and(|spread| spread >> (format.precision() - 8) == 0)
            && self.ceiling < 2f64.powi(reach)
            && self.floor > -reach
    }

    /// Whether nothing on the way rounds, overflows or is denormal.
    pub fn fit(self, format: Format) -> bool {
        let exponents = format.exponents();
        self.units >> format.precision() == 0
            && self.ceiling < 2f64.powi(*exponents.end())
            && self.floor >= *exponents.start()
    }
}
