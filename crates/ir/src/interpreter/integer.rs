//! The integer instructions, on one lane.

use super::outcome::require;
use super::scalar::ones;
use super::{Scalar, Stop, Undefined, labels, pointer};
use crate::{BinaryOp, Flags, IntPredicate};
use num_bigint::{BigInt, BigUint};
use num_traits::{ToPrimitive, Zero};
use std::cmp::Ordering::{self, Equal, Greater, Less};

/// Each flag that forbids wrapping, and whether it speaks of signed numbers.
const NO_WRAP: [(Flags, bool); 2] = [(Flags::NUW, false), (Flags::NSW, true)];

pub type Arithmetic = fn(BigInt, BigInt) -> BigInt;

pub fn binary(op: BinaryOp, flags: Flags, a: &Scalar, b: &Scalar) -> Result<Scalar, Stop> {
    use BinaryOp::*;
    let result = match op {
        Add | Sub if let Some(result) = pointer::integer_arithmetic(op, flags, a, b) => result,
        Add | Sub if let Some(result) = labels::arithmetic(op, a, b) => result,
        Add => arithmetic(flags, a, b, |a, b| a + b),
        Sub => arithmetic(flags, a, b, |a, b| a - b),
        Mul if [a, b].iter().any(|factor| factor.greatest().is_zero()) => Scalar::new(a.width, 0u8),
        Mul => arithmetic(flags, a, b, |a, b| a * b),
        UDiv | SDiv => divide(flags, a, b, op == SDiv, |a, b| a / b)?,
        URem | SRem => divide(flags, a, b, op == SRem, |a, b| a % b)?,
        Shl | LShr | AShr => shift(op, flags, a, b),
        And => pointer::rounded_down(a, b).unwrap_or_else(|| and(a, b)),
        Or => or(a, b).poison_if(flags.has(Flags::DISJOINT) && !(a.greatest() & b.greatest()).is_zero()),
        Xor => xor(a, b),
        FAdd | FSub | FMul | FDiv | FRem => return Err(Stop::unknown("float arithmetic on integers")),
    };
    Ok(result.poison_if(a.poison || b.poison))
}

fn between(width: u32, must_be_set: BigUint, may_be_set: BigUint) -> Scalar {
    let unknown = &must_be_set ^ may_be_set;
    Scalar::partly_known(width, must_be_set, unknown)
}

pub fn and(a: &Scalar, b: &Scalar) -> Scalar {
    between(a.width, a.least() & b.least(), a.greatest() & b.greatest())
}

pub fn or(a: &Scalar, b: &Scalar) -> Scalar {
    between(a.width, a.least() | b.least(), a.greatest() | b.greatest())
}

pub fn xor(a: &Scalar, b: &Scalar) -> Scalar {
    Scalar::partly_known(a.width, &a.bits ^ &b.bits, &a.unknown | &b.unknown)
}

/// The least and the greatest number that a lane may hold.
fn bounds(lane: &Scalar, signed: bool) -> [BigInt; 2] {
    let open_sign = if signed { &lane.unknown & lane.sign_bit() } else { BigUint::ZERO };
    [lane.least(), lane.greatest()].map(|bits| Scalar::new(lane.width, bits ^ &open_sign).number(signed))
}

/// Sums, differences and products: their extremes are at the bounds, and no bit depends on a higher one.
pub fn arithmetic(flags: Flags, a: &Scalar, b: &Scalar, operation: Arithmetic) -> Scalar {
    let may_wrap = |signed| {
        let wraps = |first: &BigInt, second| !Scalar::fits(a.width, &operation(first.clone(), second), signed);
        bounds(a, signed).iter().any(|a| bounds(b, signed).into_iter().any(|b| wraps(a, b)))
    };
    let mut result = Scalar::wrapping(a.width, &operation(a.number(false), b.number(false)));
    if let Some(known) = (&a.unknown | &b.unknown).trailing_zeros() {
        result.unknown = ones(a.width) >> known << known;
    }
    result.poison_if(NO_WRAP.iter().any(|&(flag, signed)| flags.has(flag) && may_wrap(signed)))
}

pub fn require_divisor(lane: &Scalar) -> Result<(), Stop> {
    require(!lane.poison, Undefined::PoisonUsed)?;
    require(!lane.least().is_zero(), Undefined::DivisionByZero)
}

fn divide(flags: Flags, a: &Scalar, b: &Scalar, signed: bool, operation: Arithmetic) -> Result<Scalar, Stop> {
    require_divisor(b)?;
    require(!(signed && a.allows(&a.sign_bit()) && b.allows(&ones(b.width))), Undefined::DivisionOverflow)?;
    if a.exact().and(b.exact()).is_none() {
        return Ok(Scalar::any(a.width).poison_if(flags.has(Flags::EXACT)));
    }
    let (dividend, divisor) = (a.number(signed), b.number(signed));
    let inexact = flags.has(Flags::EXACT) && !(&dividend % &divisor).is_zero();
    Ok(Scalar::wrapping(a.width, &operation(dividend, divisor)).poison_if(inexact))
}

fn shift(op: BinaryOp, flags: Flags, a: &Scalar, amount: &Scalar) -> Scalar {
    let width = a.width;
    let Some(furthest) = amount.greatest().to_u32().filter(|&furthest| furthest < width) else {
        return Scalar::poison(width);
    };
    let shifted = match op {
        _ if amount.exact().is_none() => Scalar::any(width),
        BinaryOp::Shl => a.rearranged(width, |bits| bits << furthest),
        _ => a.resized(width + furthest, op == BinaryOp::AShr).rearranged(width, |bits| bits >> furthest),
    };
    let drops_ones = flags.has(Flags::EXACT) && !(a.greatest() & ones(furthest)).is_zero();
    shifted.poison_if(drops_ones || may_not_fit(flags, a, width - furthest))
}

/// Whether `nuw` or `nsw` may be broken by keeping only the low bits.
fn may_not_fit(flags: Flags, lane: &Scalar, width: u32) -> bool {
    NO_WRAP.iter().any(|&(flag, signed)| {
        flags.has(flag) && bounds(lane, signed).iter().any(|bound| !Scalar::fits(width, bound, signed))
    })
}

pub fn truncate(flags: Flags, lane: &Scalar, width: u32) -> Scalar {
    lane.resized(width, false).poison_if(may_not_fit(flags, lane, width))
}

/// Whether a predicate is signed, and the orderings that satisfy it.
fn meaning(predicate: IntPredicate) -> (bool, &'static [Ordering]) {
    match predicate {
        IntPredicate::Eq => (false, &[Equal]),
        IntPredicate::Ne => (false, &[Less, Greater]),
        IntPredicate::Ugt => (false, &[Greater]),
        IntPredicate::Uge => (false, &[Greater, Equal]),
        IntPredicate::Ult => (false, &[Less]),
        IntPredicate::Ule => (false, &[Less, Equal]),
        IntPredicate::Sgt => (true, &[Greater]),
        IntPredicate::Sge => (true, &[Greater, Equal]),
        IntPredicate::Slt => (true, &[Less]),
        IntPredicate::Sle => (true, &[Less, Equal]),
    }
}

/// `distinct` says that the two are known to differ, whatever their bits.
pub fn compare(predicate: IntPredicate, flags: Flags, a: &Scalar, b: &Scalar, distinct: bool) -> Scalar {
    let (signed, satisfying) = meaning(predicate);
    let ([a_least, a_greatest], [b_least, b_greatest]) = (bounds(a, signed), bounds(b, signed));
    let difference = xor(a, b);
    let possible = [
        (Less, a_least < b_greatest),
        (Equal, !distinct && difference.least().is_zero()),
        (Greater, a_greatest > b_least),
    ];
    let answers = possible.iter().filter(|row| row.1).map(|row| Scalar::truth(satisfying.contains(&row.0)));
    let signs_may_differ = flags.has(Flags::SAMESIGN) && difference.may_be_negative();
    answers.reduce(Scalar::or_else).unwrap_or(Scalar::any(1)).poison_if(a.poison || b.poison || signs_may_differ)
}

pub fn select(condition: &Scalar, chosen: &Scalar, other: &Scalar) -> Scalar {
    match condition.exact() {
        Some(bit) if bit.is_zero() => other.clone(),
        Some(_) => chosen.clone(),
        None => chosen.clone().or_else(other.clone()).poison_if(condition.poison),
    }
}
