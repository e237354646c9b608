//! Division by a constant, as multiplication by its reciprocal (Granlund and Montgomery, 1994).

use super::Builder;
use crate::graph::{low_bits, op, sign_extended};
use crate::target::Machinery;
use whyasm_rules::NodeId;

const UNSCALED: &str = "the quotient, by shifting the reciprocal's scale out";

/// A multiplier `m` and a shift `s` with `x / divisor == x * m >> bits + s`.
#[derive(Clone, Copy)]
struct Reciprocal {
    multiplier: u128,
    shift: u32,
}

/// The reciprocal with the least shift, for dividends of at most `2^precision`, if its multiplier is below `2^limit`.
fn short_reciprocal(divisor: u64, bits: u32, precision: u32, limit: u32) -> Option<Reciprocal> {
    let divisor = u128::from(divisor);
    let found = (0..bits).find_map(|shift| {
        let multiplier = (1 << (bits + shift)) / divisor + 1;
        let error = multiplier * divisor - (1 << (bits + shift));
        (error <= 1 << (bits + shift - precision)).then_some(Reciprocal { multiplier, shift })
    });
    found.filter(|reciprocal| reciprocal.multiplier >> limit == 0)
}

fn ceil_log2(value: u64) -> u32 {
    64 - (value - 1).leading_zeros()
}

impl<T: Machinery> Builder<'_, T> {
    /// The lanes of a constant divisor, if none is zero and they fit 64 bits.
    pub(super) fn divisors(&self, divisor: NodeId) -> Option<Vec<i64>> {
        let ty = self.graph[divisor].ty;
        let lane = |lane| self.graph.constant_lane(divisor, lane).filter(|&value| value != 0);
        (self.graph.is_constant(divisor) && (8..=64).contains(&ty.bits)).then(|| (0..ty.lanes()).map(lane).collect())?
    }

    /// `a` combined with a constant that has a value for each divisor.
    fn with_each<R>(&mut self, op: whyasm_rules::Op, a: NodeId, lanes: &[R], value: impl Fn(&R) -> i64) -> NodeId {
        let constant = self.ints(self.graph[a].ty, lanes.iter().map(value));
        self.binary(op, a, constant)
    }

    pub(super) fn divide_unsigned(&mut self, x: NodeId, divisors: &[i64]) -> NodeId {
        let bits = self.graph[x].ty.bits;
        let divisors: Vec<u64> = divisors.iter().map(|&divisor| divisor as u64 & low_bits(bits)).collect();
        let precision = bits - self.graph.known(x).leading_zeros(bits);
        // Taking the factors of two out of a divisor first leaves a dividend short enough for a short multiplier.
        for use_factors in [false, true] {
            let factors = |divisor: &u64| if use_factors { divisor.trailing_zeros() } else { 0 };
            let short = |divisor: &u64| {
                short_reciprocal(divisor >> factors(divisor), bits, precision.saturating_sub(factors(divisor)), bits)
            };
            if let Some(reciprocals) = divisors.iter().map(short).collect::<Option<Vec<_>>>() {
                let first = reciprocals[0];
                self.derive(&divisors, bits, || {
                    (first.multiplier, bits + first.shift, divisors[0] >> factors(&divisors[0]))
                });
                let odd = self.as_part(
                    || format!("{x} shifted down, which divides by the factors of two first"),
                    |cx| cx.with_each(op::LSHR, x, &divisors, |divisor| factors(divisor).into()),
                );
                let high = self.as_part(
                    || format!("the scaled quotient, as the high half of {odd} times the reciprocal"),
                    |cx| cx.with_each(op::MULHU, odd, &reciprocals, |reciprocal| reciprocal.multiplier as i64),
                );
                return self.as_part(
                    || UNSCALED.to_owned(),
                    |cx| cx.with_each(op::LSHR, high, &reciprocals, |reciprocal| reciprocal.shift.into()),
                );
            }
        }
        // The multiplier needs one bit more than a lane has. Adding x stands for that bit, halved so as not to overflow.
        let low_multiplier =
            |&divisor: &u64| (((1 << ceil_log2(divisor)) - u128::from(divisor)) << bits) / u128::from(divisor) + 1;
        let first = divisors[0];
        self.derive(&divisors, bits, || (low_multiplier(&first) + (1 << bits), bits + ceil_log2(first), first));
        let high = self.as_part(
            || format!("the high half of the product, {x} times the reciprocal's low {bits} bits"),
            |cx| cx.with_each(op::MULHU, x, &divisors, |divisor| low_multiplier(divisor) as i64),
        );
        let rest = self.as_part(
            || format!("{x} less the product, so that the bit that did not fit can be added without overflow"),
            |cx| cx.binary(op::SUB, x, high),
        );
        let half = self.as_part(
            || "half that difference, which keeps the next sum from overflowing".to_owned(),
            |cx| cx.with_each(op::LSHR, rest, &divisors, |&divisor| ceil_log2(divisor).min(1).into()),
        );
        let sum = self.as_part(
            || format!("the scaled quotient, as the mean of {x} and the product"),
            |cx| cx.binary(op::ADD, half, high),
        );
        self.as_part(
            || UNSCALED.to_owned(),
            |cx| cx.with_each(op::LSHR, sum, &divisors, |&divisor| ceil_log2(divisor).saturating_sub(1).into()),
        )
    }

    /// Says where the multiplier comes from. `first` gives the first lane's, its power of two and its divisor.
    fn derive<D: PartialEq>(&mut self, divisors: &[D], bits: u32, first: impl FnOnce() -> (u128, u32, u64)) {
        self.remark(|| {
            if divisors.iter().any(|divisor| *divisor != divisors[0]) {
                return "Multiplying is faster than dividing, so each lane is multiplied by its divisor's reciprocal."
                    .to_owned();
            }
            let (multiplier, power, divisor) = first();
            let (low, signed) = (multiplier as u64 & low_bits(bits), sign_extended(multiplier as i64, bits));
            let number = if signed < 0 { format!("{low} (signed, {signed})") } else { low.to_string() };
            let rest =
                if multiplier >> bits == 0 { String::new() } else { format!(", less the 2^{bits} that does not fit") };
            format!("Multiplying is faster than dividing: {number} is 2^{power} / {divisor}, rounded up{rest}.")
        });
    }

    pub(super) fn divide_signed(&mut self, x: NodeId, divisors: &[i64]) -> NodeId {
        let bits = self.graph[x].ty.bits;
        let short = |divisor: &i64| short_reciprocal(divisor.unsigned_abs(), bits, bits - 1, bits - 1);
        let long = |divisor: &i64| {
            let shift = ceil_log2(divisor.unsigned_abs()).max(1) - 1;
            Reciprocal { multiplier: (1 << (bits + shift)) / u128::from(divisor.unsigned_abs()) + 1, shift }
        };
        let short: Option<Vec<_>> = divisors.iter().map(short).collect();
        let reciprocals = short.clone().unwrap_or_else(|| divisors.iter().map(long).collect());
        let first = reciprocals[0];
        self.derive(divisors, bits, || (first.multiplier, bits + first.shift, divisors[0].unsigned_abs()));
        let mut high = self.as_part(
            || format!("the high half of the product, {x} times the reciprocal"),
            |cx| cx.with_each(op::MULHS, x, &reciprocals, |reciprocal| reciprocal.multiplier as i64),
        );
        if short.is_none() {
            // A lane holds a long multiplier less 2^bits.
            high = self.as_part(
                || format!("the scaled quotient, by adding {x}, as the multiply took the reciprocal for negative"),
                |cx| cx.binary(op::ADD, high, x),
            );
        }
        let floor = self.as_part(
            || format!("a first quotient, by shifting the reciprocal's scale out: 1 too low if {x} is negative"),
            |cx| cx.with_each(op::ASHR, high, &reciprocals, |reciprocal| reciprocal.shift.into()),
        );
        let sign = self.as_part(
            || format!("the sign of {x}, -1 or 0, which will round a negative quotient towards zero"),
            |cx| cx.binary_with(op::ASHR, x, (bits - 1).into()),
        );
        if divisors.iter().all(|&divisor| divisor < 0) {
            let role = || "the quotient, rounded towards zero and negated".to_owned();
            return self.as_part(role, |cx| cx.binary(op::SUB, sign, floor));
        }
        let quotient = self.as_part(
            || format!("the quotient rounded towards zero, by adding 1 if {x} is negative"),
            |cx| cx.binary(op::SUB, floor, sign),
        );
        let flipped = self.with_each(op::XOR, quotient, divisors, |divisor| divisor >> 63);
        self.with_each(op::SUB, flipped, divisors, |divisor| divisor >> 63)
    }
}
