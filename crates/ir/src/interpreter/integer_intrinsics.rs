//! The integer intrinsics, on one lane. Their callers see to poison operands.

use super::Scalar;
use super::integer::{self, Arithmetic};
use super::scalar::ones;
use crate::{Flags, IntPredicate};
use num_bigint::{BigInt, BigUint};
use num_traits::{Signed, ToPrimitive, Zero};

/// For an operation in which one unknown bit can change every bit of the result.
fn if_exact(operands: &[Scalar], width: u32, compute: impl FnOnce() -> Scalar) -> Scalar {
    if operands.iter().all(|lane| lane.exact().is_some()) { compute() } else { Scalar::any(width) }
}

/// The first operand if the predicate holds, and else the second.
pub fn extreme(predicate: IntPredicate, lanes: &[Scalar]) -> Scalar {
    let holds = integer::compare(predicate, Flags::default(), &lanes[0], &lanes[1], false);
    integer::select(&holds, &lanes[0], &lanes[1])
}

pub fn three_way(lanes: &[Scalar], width: u32, signed: bool) -> Scalar {
    let sign = || (lanes[0].number(signed) - lanes[1].number(signed)).signum();
    if_exact(lanes, width, || Scalar::wrapping(width, &sign()))
}

/// The second operand of `abs`, `ctlz` and `cttz` makes the result poison at one value of the first.
fn is_excluded(lanes: &[Scalar], value: &BigUint) -> bool {
    !lanes[1].greatest().is_zero() && lanes[0].allows(value)
}

pub fn absolute(lanes: &[Scalar], width: u32) -> Scalar {
    if_exact(lanes, width, || Scalar::wrapping(width, &lanes[0].number(true).abs()))
        .poison_if(is_excluded(lanes, &lanes[0].sign_bit()))
}

/// For a count that only grows, or only shrinks, as more bits are set.
fn count(lane: &Scalar, measure: impl Fn(&BigUint) -> u64) -> Scalar {
    let (one_end, other_end) = (measure(&lane.least()), measure(&lane.greatest()));
    Scalar::partly_known(lane.width, one_end.into(), ones(u64::BITS - (one_end ^ other_end).leading_zeros()))
}

pub fn count_ones(lanes: &[Scalar], _: u32) -> Scalar {
    count(&lanes[0], BigUint::count_ones)
}

pub fn leading_zeros(lanes: &[Scalar], width: u32) -> Scalar {
    count(&lanes[0], |bits| u64::from(width) - bits.bits()).poison_if(is_excluded(lanes, &BigUint::ZERO))
}

pub fn trailing_zeros(lanes: &[Scalar], width: u32) -> Scalar {
    count(&lanes[0], |bits| bits.trailing_zeros().unwrap_or(width.into())).poison_if(is_excluded(lanes, &BigUint::ZERO))
}

/// Reverses the order of the groups of `group` bits.
pub fn reverse(lane: &Scalar, group: u32) -> Scalar {
    lane.rearranged(lane.width, |bits| {
        (0..lane.width / group).fold(BigUint::ZERO, |done, index| done << group | bits >> (index * group) & ones(group))
    })
}

pub fn funnel_shift(lanes: &[Scalar], width: u32, left: bool) -> Scalar {
    let amount = &lanes[2];
    let is_settled = amount.exact().is_some() || width.is_power_of_two() && (&amount.unknown % width).is_zero();
    let Some(amount) = (&amount.bits % width).to_u32().filter(|_| is_settled) else { return Scalar::any(width) };
    let dropped = if left { width - amount } else { amount };
    let high = lanes[0].rearranged(width, |bits| bits << (width - dropped));
    integer::or(&high, &lanes[1].rearranged(width, |bits| bits >> dropped))
}

pub fn saturating(lanes: &[Scalar], width: u32, signed: bool, operation: Arithmetic) -> Scalar {
    let greatest = BigInt::from(ones(width - u32::from(signed)));
    let least = if signed { !&greatest } else { BigInt::ZERO };
    if_exact(lanes, width, || {
        Scalar::wrapping(width, &operation(lanes[0].number(signed), lanes[1].number(signed)).clamp(least, greatest))
    })
}

pub fn saturating_shift(lanes: &[Scalar], width: u32, signed: bool) -> Scalar {
    if lanes[1].greatest() >= width.into() {
        return Scalar::poison(width);
    }
    saturating(lanes, width, signed, |value, amount| value << amount.to_u32().unwrap_or(0))
}

pub fn overflows(lanes: &[Scalar], signed: bool, operation: Arithmetic) -> Scalar {
    let unbounded = || operation(lanes[0].number(signed), lanes[1].number(signed));
    if_exact(lanes, 1, || Scalar::truth(!Scalar::fits(lanes[0].width, &unbounded(), signed)))
}

/// The third operand counts the bits after the point. What is lost may be rounded either way.
pub fn fixed_point(lanes: &[Scalar], width: u32, divides: bool, signed: bool, saturates: bool) -> Scalar {
    let (a, b, scale) =
        (lanes[0].number(signed), lanes[1].number(signed), lanes[2].bits.to_u32().unwrap_or(0).min(width));
    let (dividend, divisor) = if divides { (a << scale, b) } else { (a * b, BigInt::from(1) << scale) };
    let greatest = BigInt::from(ones(width - u32::from(signed)));
    let least = if signed { !&greatest } else { BigInt::ZERO };
    if lanes.iter().any(|lane| lane.exact().is_none()) {
        return Scalar::any(width).poison_if(!saturates);
    }
    let (cut, away) = (&dividend / &divisor, (&dividend % &divisor).signum() * divisor.signum());
    let [cut, rounded] = [cut.clone(), cut + away].map(|value| {
        let fitting = (&value).clamp(&least, &greatest);
        Scalar::wrapping(width, fitting).poison_if(!saturates && *fitting != value)
    });
    cut.or_else(rounded)
}
