//! Conversions between `fp128` and integers that are too wide for the runtime library.

use super::Translator;
use crate::graph::{Predicate, op};
use crate::rewrite::Builder;
use crate::target::Machinery;
use whyasm_rules::{NodeId, pass_rules};

pass_rules! {
    FIELDS = required Build "build.soft.quad-fields" "No runtime function converts so wide an integer, so its digits are shifted to or from the fields of the 128-bit float.";
}

const BITS: u32 = 128;
const FRACTION_BITS: i64 = 112;
const BIAS: i64 = 16383;

/// `value`, negated where `sign` is all ones.
fn with_sign(cx: &mut Builder<impl Machinery>, value: NodeId, sign: NodeId) -> NodeId {
    let flipped = cx.binary(op::XOR, value, sign);
    cx.binary(op::SUB, flipped, sign)
}

fn subtracted_from(cx: &mut Builder<impl Machinery>, number: i64, value: NodeId) -> NodeId {
    let number = cx.int(cx.graph[value].ty, number);
    cx.binary(op::SUB, number, value)
}

impl<T: Machinery> Translator<'_, '_, T> {
    /// A negative float gives poison as an unsigned integer, so both kinds are converted alike.
    pub(super) fn wide_from_quad(&mut self, quad: NodeId, bits: u32) -> NodeId {
        let (cx, wide) = (&mut *self.cx, bits.max(BITS));
        _ = cx.decide(cx.attempt(&FIELDS, None));
        // The digits start at the top, with their leading one, and move down to where the exponent says.
        let one = cx.int(cx.graph[quad].ty.with_bits(wide), 1);
        let (leading, own) = (cx.binary_with(op::SHL, one, (wide - 1).into()), cx.resize(op::SEXT, wide, quad));
        let digits = cx.binary_with(op::SHL, own, i64::from(wide - 1) - FRACTION_BITS);
        let digits = cx.binary(op::OR, digits, leading);
        let field = cx.binary_with(op::LSHR, own, FRACTION_BITS);
        let field = cx.binary_with(op::AND, field, 2 * BIAS + 1);
        let distance = subtracted_from(cx, BIAS + i64::from(wide - 1), field);
        let (size, is_fraction) = (cx.binary(op::LSHR, digits, distance), cx.compare_with(Predicate::ULT, field, BIAS));
        let (zero, sign) = (cx.int(cx.graph[size].ty, 0), cx.binary_with(op::ASHR, own, (wide - 1).into()));
        let size = cx.choose(is_fraction, zero, size);
        let whole = with_sign(cx, size, sign);
        cx.resize(op::ZEXT, bits, whole)
    }

    pub(super) fn quad_from_wide(&mut self, is_signed: bool, integer: NodeId) -> NodeId {
        let (wide, cx) = (self.type_at(integer).bits.max(BITS), &mut *self.cx);
        _ = cx.decide(cx.attempt(&FIELDS, None));
        let (own, top) = (cx.resize(if is_signed { op::SEXT } else { op::ZEXT }, wide, integer), i64::from(wide - 1));
        let (ty, quad) = (cx.graph[own].ty, cx.graph[own].ty.with_bits(BITS));
        let sign = if is_signed { cx.binary_with(op::ASHR, own, top) } else { cx.int(ty, 0) };
        let size = with_sign(cx, own, sign);
        let zeros = cx.cast(op::CTLZ, ty, size);
        let raised = cx.binary(op::SHL, size, zeros);
        let digits = cx.binary_with(op::LSHR, raised, top - FRACTION_BITS);

        // What is lost rounds up if it is over a half, as a half is once an odd last digit is put below it.
        let (lost, last) = (cx.binary_with(op::SHL, raised, FRACTION_BITS + 1), cx.binary_with(op::AND, digits, 1));
        let (lost, one) = (cx.binary(op::OR, lost, last), cx.int(ty, 1));
        let half = cx.binary_with(op::SHL, one, top);
        let rounds_up = cx.compare(Predicate::UGT, lost, half);

        // The leading digit adds one to the exponent's field, and so may the rounding.
        let [digits, zeros, sign, step] = [digits, zeros, sign, rounds_up].map(|part| cx.resize(op::ZEXT, BITS, part));
        let field = subtracted_from(cx, BIAS + top - 1, zeros);
        let (field, sign) =
            (cx.binary_with(op::SHL, field, FRACTION_BITS), cx.binary_with(op::SHL, sign, (BITS - 1).into()));
        let sum = [field, step, sign].into_iter().fold(digits, |sum, part| cx.binary(op::ADD, sum, part));
        let (is_zero, zero) = (cx.compare_with(Predicate::EQ, own, 0), cx.int(quad, 0));
        cx.choose(is_zero, zero, sum)
    }
}
