//! Conversions between integers and floats, and between floats of different sizes.

use super::reader::Operand;
use super::step::{Handled, Step, signed};
use super::vector::Vector;
use whyasm_judge::cpu::float::Format;

/// What each side of a mnemonic's `2` holds: floats or else integers, and whether only one.
const SIDES: [(&str, Option<Format>, bool); 7] = [
    ("ps", Some(Format::Single), false),
    ("pd", Some(Format::Double), false),
    ("ph", Some(Format::Half), false),
    ("ss", Some(Format::Single), true),
    ("sd", Some(Format::Double), true),
    ("dq", None, false),
    ("si", None, true),
];

/// What does not fit becomes the least integer.
pub fn to_integer(whole: f64, bytes: usize) -> u64 {
    let least = -1i128 << (8 * bytes - 1);
    Some(whole as i128).filter(|value| !whole.is_nan() && (least..-least).contains(value)).unwrap_or(least) as u64
}

/// From a float. The low two bits of `mode` choose the direction, unless the next leaves it to the usual one.
pub fn to_half(bits: u64, mode: usize) -> u64 {
    let (exact, nearest) = (Format::Single.decode(bits), Format::Single.convert(Format::Half, bits));
    let excess = Format::Half.decode(nearest).abs() - exact.abs();
    let is_outward = match mode & 7 {
        1 => exact < 0.0,
        2 => exact > 0.0,
        3 => false,
        _ => return nearest,
    };
    nearest + u64::from(is_outward && excess < 0.0) - u64::from(!is_outward && excess > 0.0)
}

impl Step<'_, '_, '_> {
    pub fn convert(&mut self, name: &str) -> Handled {
        let side = |text: &str| SIDES.into_iter().find(|side| text.starts_with(side.0));
        let Some((from, to)) = name.strip_prefix("cvt").and_then(|rest| rest.split_once('2')) else { return Ok(false) };
        let (truncates, suffix) = (from.starts_with('t'), to.get(2..).unwrap_or(""));
        let Some(((_, from, is_scalar), (_, to, _))) = side(from.trim_start_matches('t')).zip(side(to)) else {
            return Ok(false);
        };
        let mode = self.immediate().unwrap_or(0);
        let general = self.instruction.operands.iter().filter_map(Operand::bytes).find(|&bytes| bytes <= 8);
        let integer = general.unwrap_or(if suffix == "q" { 8 } else { 4 });
        let [from_size, to_size] = [from, to].map(|format| format.map_or(integer, Format::bytes));
        let count =
            if is_scalar { 1 } else { (if suffix == "y" { 32 } else { self.length() }) / from_size.max(to_size) };
        let rest = if is_scalar && to.is_some() { self.sources(from_size)?.0 } else { Vector::default() };
        let value = self.source(count * from_size)?;
        let lane = |bits: u64| match (from, to) {
            (_, Some(Format::Half)) => to_half(bits, mode),
            (Some(from), Some(to)) => from.convert(to, bits),
            (Some(from), None) if truncates => to_integer(from.decode(bits).trunc(), to_size),
            (Some(from), None) => to_integer(from.decode(bits).round_ties_even(), to_size),
            (None, to) => to.map_or(bits, |to| to.round_integer(signed(bits, from_size).into())),
        };
        let result =
            (0..count).fold(rest, |result, index| result.with(to_size, index, lane(value.lane(from_size, index))));
        self.give_vector(count * to_size, result)
    }
}
