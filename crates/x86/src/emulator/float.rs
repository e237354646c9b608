//! Arithmetic on floats in vector registers.

use super::flags::Flags;
use super::lanes::neighbours;
use super::step::{Handled, Step};
use super::vector::{Vector, split_floats};
use whyasm_judge::cpu::float::Format;

/// In the order of their immediates. Those from 16 on differ only in which NaNs they signal.
pub const COMPARISONS: [&str; 32] = [
    "eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord", "eq_uq", "nge", "ngt", "false", "neq_oq", "ge", "gt",
    "true", "eq_os", "lt_oq", "le_oq", "unord_s", "neq_us", "nlt_uq", "nle_uq", "ord_s", "eq_us", "nge_uq", "ngt_uq",
    "false_os", "neq_os", "ge_oq", "gt_oq", "true_us",
];

pub fn format(size: usize) -> Format {
    if size == 4 { Format::Single } else { Format::Double }
}

/// The first operand that is a NaN is the result, made quiet. A NaN from nowhere is negative.
pub fn computed<const N: usize>(format: Format, operands: [u64; N], compute: impl Fn([f64; N]) -> f64) -> u64 {
    let given = operands.into_iter().find(|&bits| format.is_nan(bits)).map(|bits| bits | format.quiet());
    let made = || format.encode(compute(operands.map(|bits| format.decode(bits))));
    given.or_else(made).unwrap_or(format.sign() | format.infinity() | format.quiet())
}

/// The low two bits of an immediate choose the direction, unless the next leaves it to the usual mode.
pub fn rounded(value: f64, immediate: usize) -> f64 {
    [f64::round_ties_even, f64::floor, f64::ceil, f64::trunc][if immediate & 4 == 0 { immediate & 3 } else { 0 }](value)
}

pub fn compares(number: usize, a: f64, b: f64) -> bool {
    match a.partial_cmp(&b) {
        None => (number & 3 == 3) ^ (number & 4 != 0) ^ (number & 8 != 0),
        Some(order) => [order.is_eq(), order.is_lt(), order.is_le(), false][number & 3] ^ (number & 4 != 0),
    }
}

impl Step<'_, '_, '_> {
    pub fn float(&mut self, name: &str) -> Handled {
        let Some((stem, size, is_scalar)) = split_floats(name) else { return Ok(false) };
        let (format, bytes, immediate) = (format(size), if is_scalar { size } else { self.length() }, self.immediate());
        let comparison =
            stem.strip_prefix("cmp").and_then(|rest| COMPARISONS.iter().position(|known| *known == rest).or(immediate));
        let unary: Option<fn(f64, usize) -> f64> = match stem {
            "sqrt" => Some(|value, _| value.sqrt()),
            // The hardware's estimates are good to 12 bits, and differ between processors.
            "rcp" => Some(|value, _| value.recip()),
            "rsqrt" => Some(|value, _| value.sqrt().recip()),
            "round" => Some(rounded),
            "frcz" => Some(|value, _| value - value.trunc()),
            _ => None,
        };
        if let Some(compute) = unary {
            let rest = if is_scalar && stem != "frcz" { self.sources(size)?.0 } else { Vector::default() };
            let value = self.source(bytes)?;
            return self.give_floats(rest, size, bytes, |index| {
                computed(format, [value.lane(size, index)], |[value]| compute(value, immediate.unwrap_or(0)))
            });
        } else if matches!(stem, "ucomi" | "comi") {
            let [a, b] = [self.vector(0, size)?, self.vector(1, size)?].map(|value| format.decode(value.lane(size, 0)));
            self.state.flags = Flags::of_order(a.partial_cmp(&b));
            return Ok(true);
        } else if stem.starts_with("fm") || stem.starts_with("fnm") {
            return self.fused(stem, size, bytes);
        } else if comparison.is_none()
            && !matches!(stem, "add" | "sub" | "mul" | "div" | "min" | "max" | "hadd" | "hsub" | "addsub")
        {
            return Ok(false);
        }
        let (first, second) = self.sources(bytes)?;
        self.give_floats(first, size, bytes, |index| {
            let (input, lane) = neighbours(index, size);
            let pair @ [a, b] = match stem {
                "hadd" | "hsub" => [lane, lane + 1].map(|lane| [first, second][input].lane(size, lane)),
                _ => [first, second].map(|vector| vector.lane(size, index)),
            };
            match (stem, comparison) {
                (_, Some(number)) => u64::MAX * u64::from(compares(number, format.decode(a), format.decode(b))),
                ("min", _) => [b, a][usize::from(format.decode(a) < format.decode(b))],
                ("max", _) => [b, a][usize::from(format.decode(a) > format.decode(b))],
                ("mul", _) => computed(format, pair, |[a, b]| a * b),
                ("div", _) => computed(format, pair, |[a, b]| a / b),
                _ if stem.ends_with("add") || stem == "addsub" && index % 2 == 1 => {
                    computed(format, pair, |[a, b]| a + b)
                }
                _ => computed(format, pair, |[a, b]| a - b),
            }
        })
    }

    /// The lanes past `bytes` are those of `rest`.
    fn give_floats(&mut self, rest: Vector, size: usize, bytes: usize, lane: impl Fn(usize) -> u64) -> Handled {
        self.give_lanes(size, |index| if index * size < bytes { lane(index) } else { rest.lane(size, index) })
    }

    /// FMA's digits say which operands are multiplied and which is added. FMA4 has none, and a separate destination.
    fn fused(&mut self, stem: &str, size: usize, bytes: usize) -> Handled {
        let operation = stem.trim_end_matches(|c: char| c.is_ascii_digit());
        let (order, rest) = match &stem[operation.len()..] {
            "132" => ([0, 2, 1], self.vector(0, bytes)?),
            "213" => ([1, 0, 2], self.vector(0, bytes)?),
            "231" => ([1, 2, 0], self.vector(0, bytes)?),
            _ => ([1, 2, 3], Vector::default()),
        };
        let (product_sign, addend_signs) = match operation {
            "fmadd" => (1.0, [1.0, 1.0]),
            "fmsub" => (1.0, [-1.0, -1.0]),
            "fnmadd" => (-1.0, [1.0, 1.0]),
            "fnmsub" => (-1.0, [-1.0, -1.0]),
            "fmaddsub" => (1.0, [-1.0, 1.0]),
            "fmsubadd" => (1.0, [1.0, -1.0]),
            _ => return Ok(false),
        };
        let inputs = [self.vector(order[0], bytes)?, self.vector(order[1], bytes)?, self.vector(order[2], bytes)?];
        self.give_floats(rest, size, bytes, |index| {
            let compute = |[a, b, c]: [f64; 3]| format(size).fused(product_sign * a, b, addend_signs[index % 2] * c);
            computed(format(size), inputs.map(|input| input.lane(size, index)), compute)
        })
    }
}
