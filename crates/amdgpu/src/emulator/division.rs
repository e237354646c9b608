//! The three instructions that keep the steps of a division in range.

use super::float::{Floats, Format, native, scale, soft};
use rustc_apfloat::ieee::{Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

/// The power of two by which operands are scaled.
fn step(format: Format) -> i32 {
    if format == Format::Double { 128 } else { 64 }
}

/// The exponent's field.
fn exponent(format: Format, value: f64) -> i32 {
    (format.encode(value.abs()) >> format.fraction_bits()) as i32
}

fn wide(value: f64) -> Quad {
    soft(value).convert(&mut false).value
}

/// `v_div_scale` of a value, the denominator and the numerator. Says too whether the quotient is changed.
pub fn scaled(x: &Floats) -> (f64, bool) {
    let (value, denominator, numerator, format) = (x.a, x.b, x.c, x.format);
    let (step, least) = (step(format), format.least_normal());
    let only = |chosen: f64, step| (if value == chosen { scale(value, step) } else { value }, true);
    let is_huge = denominator.abs() > least.recip();
    let underflows = (wide(numerator) / wide(denominator)).value.abs() < wide(least);
    let (widest_gap, tiny) = if format == Format::Double { (768, 53) } else { (96, 23) };
    match () {
        () if numerator == 0.0 || denominator == 0.0 => (f64::NAN, false),
        () if exponent(format, numerator) - exponent(format, denominator) >= widest_gap => only(denominator, step),
        () if denominator.abs() < least => (scale(value, step), false),
        () if is_huge && underflows => only(denominator, -step),
        () if is_huge => (scale(value, -step), false),
        () if underflows => only(numerator, step),
        () if exponent(format, numerator) <= tiny => (scale(value, step), false),
        () => (value, false),
    }
}

/// `v_div_fmas`. The third source is the quotient so far, whose size tells which way it was scaled.
pub fn scaled_back(x: &Floats) -> f64 {
    let step = if x.c.abs() >= 1.0 { step(x.format) } else { -step(x.format) };
    let sum = wide(x.a).mul_add_r(wide(x.b), wide(x.c), Round::TowardZero);
    // An odd last bit remembers what was cut off, so that the one rounding comes after the scaling.
    let exact = Quad::from_bits(sum.value.to_bits() | u128::from(sum.status.contains(Status::INEXACT)));
    let result = exact.scalbn(if x.flag { step } else { 0 });
    match x.format {
        Format::Double => native(result.convert(&mut false).value),
        _ => Format::Single.decode(FloatConvert::<Single>::convert(result, &mut false).value.to_bits() as u64),
    }
}

/// `v_div_fixup` of the quotient, the denominator and the numerator.
pub fn fixed(x: &Floats) -> f64 {
    let (quotient, denominator, numerator, format) = (x.a, x.b, x.c, x.format);
    let is_special = |value: f64| value == 0.0 || !value.is_finite();
    let vanishes = if format == Format::Double { -1075 } else { -150 };
    let magnitude = match () {
        () if is_special(numerator) || is_special(denominator) => numerator / denominator,
        () if exponent(format, numerator) - exponent(format, denominator) < vanishes => 0.0,
        () if !quotient.is_finite() => f64::INFINITY,
        () => quotient,
    };
    if numerator.is_sign_negative() == denominator.is_sign_negative() { magnitude.abs() } else { -magnitude.abs() }
}
