//! What the functions of the assembly's algebra compute on floats. Every NaN that they make is all ones.

use whyasm_ir::ieee::{self, Format::Quad, Operation};
use whyasm_judge::cpu::float::Format;
use whyasm_tables::meaning::{Call, Value};

const NAN: u64 = u64::MAX;

fn format(name: &str) -> Option<Format> {
    [("sf", Format::Single), ("df", Format::Double)].into_iter().find(|known| known.0 == name).map(|known| known.1)
}

fn truth(holds: bool) -> u64 {
    0xff * u64::from(holds)
}

fn single(value: Value) -> f64 {
    Format::Single.decode(value.bits())
}

fn encoded(format: Format, value: f64) -> u64 {
    format.encode(value).unwrap_or(NAN)
}

fn convert(from: &str, to: &str, call: &Call) -> Option<u64> {
    let value = *call.arguments.first()?;
    let Some(from) = format(from) else {
        return Some(format(to)?.round_integer(if from.starts_with('u') {
            value.bits().into()
        } else {
            value.signed().into()
        }));
    };
    let exact = from.decode(value.bits());
    let whole = if call.modifiers == ":chop" { exact } else { exact.round_ties_even() };
    Some(match to {
        _ if exact.is_nan() => NAN,
        "w" => whole as i32 as u64,
        "uw" => (whole as u32).into(),
        "d" => whole as i64 as u64,
        "ud" => whole as u64,
        _ => encoded(format(to)?, exact),
    })
}

pub fn apply(call: &Call) -> Option<u64> {
    if let Some((from, to)) = call.name.strip_prefix("convert_").and_then(|rest| rest.split_once('2')) {
        return convert(from, to, call);
    }
    let ((prefix, operation), &[a, b]) = (call.name.split_at_checked(2)?, call.arguments) else { return None };
    let format = format(prefix)?;
    let (x, y) = (format.decode(a.bits()), format.decode(b.bits()));
    let choose = |takes_first: bool| encoded(format, if y.is_nan() || !x.is_nan() && takes_first { x } else { y });
    Some(match operation {
        "add" => encoded(format, x + y),
        "sub" => encoded(format, x - y),
        "mpy" => encoded(format, x * y),
        "mpyfix" => {
            let evens_out =
                |small: f64, large: f64| small.is_subnormal() && large.is_normal() && exponent(large.to_bits()) >= 512;
            match (evens_out(x, y), evens_out(y, x)) {
                (true, _) => encoded(format, x * 2f64.powi(52)),
                (_, true) => encoded(format, x * 2f64.powi(-52)),
                _ => a.bits(),
            }
        }
        "mpyll" => {
            let product = low_word(a) * low_word(b);
            product >> 32 << 1 | u64::from(product as u32 != 0)
        }
        "mpylh" => (low_word(a) * high_digits(b)) << 1,
        "min" => choose(x.total_cmp(&y).is_lt()),
        "max" => choose(x.total_cmp(&y).is_gt()),
        "cmp.eq" => truth(x == y),
        "cmp.gt" => truth(x > y),
        "cmp.ge" => truth(x >= y),
        "cmp.uo" => truth(x.is_nan() || y.is_nan()),
        "fixupn" => encoded(format, Division::of(a, b).numerator),
        "fixupd" => encoded(format, Division::of(a, b).denominator),
        _ => return None,
    })
}

fn exponent(double: u64) -> u64 {
    double >> 52 & 0x7ff
}

fn low_word(double: Value) -> u64 {
    double.bits() & 0xffff_ffff
}

/// The top of a normal double's significand.
fn high_digits(double: Value) -> u64 {
    double.bits() >> 32 & 0xf_ffff | 1 << 20
}

/// `Rxx += dfmpyhh(Rss,Rtt)`. `lower` has the other partial products, above a bit that says whether any were lost.
pub fn finished_product(a: Value, b: Value, lower: Value) -> u64 {
    let [x, y] = [a, b].map(|value| Format::Double.decode(value.bits()));
    let sign = (a.bits() ^ b.bits()) & Format::Double.sign();
    if [x, y].iter().any(|value| !value.is_finite() || *value == 0.0) {
        return encoded(Format::Double, x * y);
    } else if x.is_subnormal() || y.is_subnormal() {
        return sign;
    }
    let digits = u128::from(lower.bits()) + (u128::from(high_digits(a) * high_digits(b)) << 33);
    // Each exponent has a bias of 1023, the digits have 73 bits after the point, and a quad's bias is 16383.
    let power = u128::from(exponent(a.bits()) + exponent(b.bits()) + 16383 - 2 * 1023 - 73) << 112;
    let exact = Quad.compute(Operation::Multiply, &[Quad.round_integer(&digits.into()), power]);
    sign | Quad.convert(exact, ieee::Format::Double) as u64
}

/// `Rx += sfmpy(Rs,Rt)` and its kin, which round once.
pub fn fused(arguments: &[Value], old: Value, modifiers: &str, subtracts: bool) -> u64 {
    let (a, b, c) = (single(arguments[0]), single(arguments[1]), single(old));
    let product = if subtracts { -a * b } else { a * b };
    let (is_lib, is_plain) = (modifiers == ":lib", modifiers.is_empty());
    if !is_plain && product == 0.0 && c == 0.0 {
        return old.bits();
    } else if is_lib && product.is_infinite() && product == -c {
        return 0;
    }
    let scale = arguments.get(2).map_or(0, |predicate| predicate.signed() as i32);
    let bits = encoded(Format::Single, sum_rounded_to_odd(product, c) * 2f64.powi(scale));
    let overflows = Format::Single.decode(bits).is_infinite() && [a, b, c].iter().all(|value| value.is_finite());
    bits - u64::from(is_lib && overflows)
}

/// An inexact sum has its last bit set, so that rounding it again gives what rounding once would.
fn sum_rounded_to_odd(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let error = (a - (sum - (sum - a))) + (b - (sum - a));
    if !sum.is_finite() || error == 0.0 || sum.to_bits() & 1 == 1 {
        sum
    } else if error > 0.0 {
        sum.next_up()
    } else {
        sum.next_down()
    }
}

/// The operands of a division, scaled so that its steps neither overflow nor lose bits.
struct Division {
    numerator: f64,
    denominator: f64,
    /// The power of two by which the last step scales the quotient back. Absent if the numerator is the quotient.
    scale: Option<i8>,
}

impl Division {
    fn of(a: Value, b: Value) -> Self {
        let (x, y) = (single(a), single(b));
        if [x, y].iter().any(|value| !value.is_finite() || *value == 0.0) {
            return Self { numerator: x / y, denominator: if (x / y).is_nan() { f64::NAN } else { 1.0 }, scale: None };
        }
        let [above, below] = [a, b].map(|value| (value.bits() >> 23 & 0xff) as i32);
        let (up, down) = match above - below + 127 {
            ..=23 => (64, -64),
            231.. => (-32, 32),
            _ if above <= 25 => (64, 64),
            _ if below <= 1 => (32, 32),
            _ if below > 252 => (-32, -32),
            _ => (0, 0),
        };
        Self { numerator: x * 2f64.powi(up), denominator: y * 2f64.powi(down), scale: Some((down - up) as i8) }
    }
}

/// The reciprocal, to nine bits, of the middle of the range that the denominator's first seven bits give; and the scale.
pub fn reciprocal(a: Value, b: Value) -> (u64, u64) {
    let Division { denominator, scale, .. } = Division::of(a, b);
    let bits = encoded(Format::Single, denominator);
    let Some(scale) = scale else { return (bits, 0) };
    let (middle, exponent) = (257 + 2 * (bits >> 16 & 0x7f), 253u64.wrapping_sub(bits >> 23) & 0xff);
    // The last range is rounded down, so that a denominator of all ones ends with the right quotient.
    let fraction = if middle == 511 { 0 } else { ((1 << 17) + middle / 2) / middle - 256 };
    (bits & 1 << 31 | exponent << 23 | fraction << 15 | 1, (scale as u8).into())
}
