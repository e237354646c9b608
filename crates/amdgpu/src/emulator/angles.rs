//! `v_trig_preop_f64`, which looks up the bits of 2/pi.

use super::float::Floats;
use std::sync::LazyLock;
use whyasm_ir::interpreter::BigUint;

/// How many bits the hardware has, and how many more are computed so that those are right.
const TABLE_BITS: u32 = 1201;
const SPARE_BITS: u32 = 64;
const SEGMENT_BITS: u32 = 53;

/// The arc tangent of 1/n, as a multiple of `one`.
fn arc_cotangent(n: u32, one: &BigUint) -> BigUint {
    let powers = std::iter::successors(Some(one / n), |power| Some(power / (n * n)).filter(|next| next.bits() > 0));
    let mut sums = [BigUint::ZERO, BigUint::ZERO];
    powers.enumerate().for_each(|(index, power)| sums[index % 2] += power / (2 * index + 1));
    &sums[0] - &sums[1]
}

static TABLE: LazyLock<BigUint> = LazyLock::new(|| {
    let one = BigUint::from(1u8) << (TABLE_BITS + SPARE_BITS);
    let pi = arc_cotangent(5, &one) * 16u8 - arc_cotangent(239, &one) * 4u8;
    (one << (TABLE_BITS + 1)) / pi
});

/// A larger angle skips the bits that would only add whole turns, and the largest get theirs scaled up.
pub fn segment(x: &Floats) -> f64 {
    let exponent = (x.a.to_bits() >> 52 & 0x7ff) as u32;
    let skipped = (x.b as i64 & 31) as u32 * SEGMENT_BITS + exponent.saturating_sub(1077);
    let digits = (&*TABLE << (skipped + SEGMENT_BITS) >> TABLE_BITS).iter_u64_digits().next().unwrap_or(0);
    let power = if exponent >= 1968 { 128 } else { 0 } - (skipped + SEGMENT_BITS) as i32;
    super::float::scale((digits % (1 << SEGMENT_BITS)) as f64, power)
}

#[cfg(test)]
mod tests {
    use super::super::float::Format;
    use super::*;

    #[test]
    fn the_first_segments_add_up_to_two_over_pi() {
        let at = |b| segment(&Floats { a: 1.0, b, c: 0.0, flag: false, signals: [false; 3], format: Format::Double });
        assert_eq!([at(0.0), at(1.0)].map(f64::to_bits), [0x3fe4_5f30_6dc9_c882, 0x3c94_a7f0_9d5f_47d4]);
    }
}
