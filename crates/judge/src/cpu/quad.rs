//! The library's functions on `fp128`.

use super::runtime::Kind::Quad as Q;
use super::runtime::Meaning::Bits;
use super::runtime::{F16, F32, F64, Function, I32, I64, I128, function};
use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, Round};
use std::cmp::Ordering::{self, Greater, Less};
use whyasm_ir::ieee::Format::{self, Double, Half, Single};
use whyasm_ir::ieee::Operation::{self, *};

const QUAD: Format = Format::Quad;

fn compute(operation: Operation, operands: &[u128]) -> u128 {
    QUAD.compute(operation, operands)
}

fn nearest(x: &[u128]) -> u128 {
    compute(ToIntegral(Round::NearestTiesToEven), x)
}

fn order(x: &[u128]) -> Option<Ordering> {
    Quad::from_bits(x[0]).partial_cmp(&Quad::from_bits(x[1]))
}

/// The zeros are ordered.
fn extreme(x: &[u128], wanted: Ordering, nan_wins: bool) -> u128 {
    match order(x) {
        None if nan_wins || x.iter().all(|&bits| QUAD.is_nan(bits)) => QUAD.nan(false),
        None => x[usize::from(QUAD.is_nan(x[0]))],
        Some(order) => x[usize::from(order.then(x[1].cmp(&x[0])) != wanted)],
    }
}

/// The interpreter judges these only roughly, so a double's precision will do.
fn roughly(x: &[u128], compute: fn(f64, f64) -> f64) -> u128 {
    let host = |bits| f64::from_bits(QUAD.convert(bits, Double) as u64);
    Double.convert(compute(host(x[0]), host(x[x.len() - 1])).to_bits().into(), QUAD)
}

fn from_signed(value: i128) -> u128 {
    Quad::from_i128(value).value.to_bits()
}

pub(super) static FUNCTIONS: &[Function] = &[
    function("__addtf3", Q, &[Q; 2], Bits(|x| compute(Add, x))),
    function("__subtf3", Q, &[Q; 2], Bits(|x| compute(Subtract, x))),
    function("__multf3", Q, &[Q; 2], Bits(|x| compute(Multiply, x))),
    function("__divtf3", Q, &[Q; 2], Bits(|x| compute(Divide, x))),
    function("fmodf128", Q, &[Q; 2], Bits(|x| compute(Remainder, x))),
    function("fmaf128", Q, &[Q; 3], Bits(|x| compute(FusedMultiplyAdd, x))),
    function("sqrtf128", Q, &[Q], Bits(|x| compute(SquareRoot, x))),
    function("floorf128", Q, &[Q], Bits(|x| compute(ToIntegral(Round::TowardNegative), x))),
    function("ceilf128", Q, &[Q], Bits(|x| compute(ToIntegral(Round::TowardPositive), x))),
    function("truncf128", Q, &[Q], Bits(|x| compute(ToIntegral(Round::TowardZero), x))),
    function("roundf128", Q, &[Q], Bits(|x| compute(ToIntegral(Round::NearestTiesToAway), x))),
    function("rintf128 nearbyintf128 roundevenf128", Q, &[Q], Bits(nearest)),
    function("fminf128 fminimum_numf128", Q, &[Q; 2], Bits(|x| extreme(x, Less, false))),
    function("fmaxf128 fmaximum_numf128", Q, &[Q; 2], Bits(|x| extreme(x, Greater, false))),
    function("fminimumf128", Q, &[Q; 2], Bits(|x| extreme(x, Less, true))),
    function("fmaximumf128", Q, &[Q; 2], Bits(|x| extreme(x, Greater, true))),
    function("ldexpf128", Q, &[Q, I32], Bits(|x| Quad::from_bits(x[0]).scalbn(x[1] as i32).to_bits())),
    function("__powitf2", Q, &[Q, I32], Bits(|x| roughly(&[x[0], from_signed((x[1] as i32).into())], f64::powf))),
    function("__eqtf2 __netf2 __lttf2 __letf2", I32, &[Q; 2], Bits(|x| order(x).unwrap_or(Greater) as u128)),
    function("__gttf2 __getf2", I32, &[Q; 2], Bits(|x| order(x).unwrap_or(Less) as u128)),
    function("__unordtf2", I32, &[Q; 2], Bits(|x| order(x).is_none().into())),
    function("__extendhftf2", Q, &[F16], Bits(|x| Half.convert(x[0], QUAD))),
    function("__extendsftf2", Q, &[F32], Bits(|x| Single.convert(x[0], QUAD))),
    function("__extenddftf2", Q, &[F64], Bits(|x| Double.convert(x[0], QUAD))),
    function("__trunctfhf2", F16, &[Q], Bits(|x| QUAD.convert(x[0], Half))),
    function("__trunctfsf2", F32, &[Q], Bits(|x| QUAD.convert(x[0], Single))),
    function("__trunctfdf2", F64, &[Q], Bits(|x| QUAD.convert(x[0], Double))),
    function("__floatsitf", Q, &[I32], Bits(|x| from_signed((x[0] as i32).into()))),
    function("__floatditf", Q, &[I64], Bits(|x| from_signed((x[0] as i64).into()))),
    function("__floattitf", Q, &[I128], Bits(|x| from_signed(x[0] as i128))),
    function("__floatunsitf", Q, &[I32], Bits(|x| Quad::from_u128(x[0]).value.to_bits())),
    function("__floatunditf", Q, &[I64], Bits(|x| Quad::from_u128(x[0]).value.to_bits())),
    function("__floatuntitf", Q, &[I128], Bits(|x| Quad::from_u128(x[0]).value.to_bits())),
    function("__fixtfsi", I32, &[Q], Bits(|x| Quad::from_bits(x[0]).to_i128(32).value as u128)),
    function("__fixtfdi", I64, &[Q], Bits(|x| Quad::from_bits(x[0]).to_i128(64).value as u128)),
    function("__fixtfti", I128, &[Q], Bits(|x| Quad::from_bits(x[0]).to_i128(128).value as u128)),
    function("__fixunstfsi", I32, &[Q], Bits(|x| Quad::from_bits(x[0]).to_u128(32).value)),
    function("__fixunstfdi", I64, &[Q], Bits(|x| Quad::from_bits(x[0]).to_u128(64).value)),
    function("__fixunstfti", I128, &[Q], Bits(|x| Quad::from_bits(x[0]).to_u128(128).value)),
    function("sinf128", Q, &[Q], Bits(|x| roughly(x, |a, _| a.sin()))),
    function("cosf128", Q, &[Q], Bits(|x| roughly(x, |a, _| a.cos()))),
    function("tanf128", Q, &[Q], Bits(|x| roughly(x, |a, _| a.tan()))),
    function("asinf128", Q, &[Q], Bits(|x| roughly(x, |a, _| a.asin()))),
    function("acosf128", Q, &[Q], Bits(|x| roughly(x, |a, _| a.acos()))),
    function("atanf128", Q, &[Q], Bits(|x| roughly(x, |a, _| a.atan()))),
    function("sinhf128", Q, &[Q], Bits(|x| roughly(x, |a, _| a.sinh()))),
    function("coshf128", Q, &[Q], Bits(|x| roughly(x, |a, _| a.cosh()))),
    function("tanhf128", Q, &[Q], Bits(|x| roughly(x, |a, _| a.tanh()))),
    function("expf128", Q, &[Q], Bits(|x| roughly(x, |a, _| a.exp()))),
    function("exp2f128", Q, &[Q], Bits(|x| roughly(x, |a, _| a.exp2()))),
    function("logf128", Q, &[Q], Bits(|x| roughly(x, |a, _| a.ln()))),
    function("log2f128", Q, &[Q], Bits(|x| roughly(x, |a, _| a.log2()))),
    function("log10f128", Q, &[Q], Bits(|x| roughly(x, |a, _| a.log10()))),
    function("exp10f128", Q, &[Q], Bits(|x| roughly(x, |a, _| 10f64.powf(a)))),
    function("atan2f128", Q, &[Q; 2], Bits(|x| roughly(x, f64::atan2))),
    function("powf128", Q, &[Q; 2], Bits(|x| roughly(x, f64::powf))),
];
