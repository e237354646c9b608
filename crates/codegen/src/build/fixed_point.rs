//! Products and quotients of fixed-point numbers.

use super::{Built, Translator};
use crate::graph::{Predicate, op};
use crate::target::Machinery;
use whyasm_ir::{BinaryOp, Flags};
use whyasm_rules::{NodeId, pass_rules};

pass_rules! {
    FIXED = required Build "build.fixed-point" "Fixed-point numbers are multiplied or divided at twice their width, with a shift that puts the point back.";
}

#[derive(Clone, Copy)]
pub(super) struct Fixed {
    pub divides: bool,
    pub signed: bool,
    pub saturates: bool,
}

impl<T: Machinery> Translator<'_, '_, T> {
    /// `scale` bits lie after the point. What is lost is rounded down.
    pub(super) fn fixed_point(&mut self, kind: Fixed, a: NodeId, b: NodeId, scale: i64) -> Built<NodeId> {
        _ = self.cx.decide(self.cx.attempt(&FIXED, None));
        let (ty, extension) = (self.type_at(a), if kind.signed { op::SEXT } else { op::ZEXT });
        // The least number over -1 needs one bit more than its dividend.
        let bits = 2 * ty.bits + u32::from(kind.divides && kind.signed && scale == ty.bits.into());
        let [a, b] = [a, b].map(|value| self.cx.resize(extension, bits, value));
        let mut exact = if kind.divides {
            let raised = self.cx.binary_with(op::SHL, a, scale);
            self.floor_quotient(kind.signed, raised, b)?
        } else {
            let product = self.cx.binary(op::MUL, a, b);
            self.cx.binary_with(if kind.signed { op::ASHR } else { op::LSHR }, product, scale)
        };
        if kind.saturates {
            let ones = self.cx.int(ty.with_bits(bits), -1);
            let largest = self.cx.binary_with(op::LSHR, ones, (bits - ty.bits + u32::from(kind.signed)).into());
            exact = self.cx.binary(if kind.signed { op::SMIN } else { op::UMIN }, exact, largest);
            if kind.signed {
                let least = self.cx.binary(op::XOR, largest, ones);
                exact = self.cx.binary(op::SMAX, exact, least);
            }
        }
        Ok(self.cx.cast(op::TRUNC, ty, exact))
    }

    fn floor_quotient(&mut self, signed: bool, a: NodeId, b: NodeId) -> Built<NodeId> {
        let division = if signed { BinaryOp::SDiv } else { BinaryOp::UDiv };
        let quotient = self.arithmetic(division, self.type_at(a), a, b, Flags::default())?;
        if !signed {
            return Ok(quotient);
        }
        let cx = &mut *self.cx;
        let (back, signs) = (cx.binary(op::MUL, quotient, b), cx.binary(op::XOR, a, b));
        let (is_cut, is_negative) = (cx.compare(Predicate::NE, back, a), cx.compare_with(Predicate::SLT, signs, 0));
        let is_high = cx.binary(op::AND, is_cut, is_negative);
        let step = cx.cast(op::SEXT, cx.graph[a].ty, is_high);
        Ok(cx.binary(op::ADD, quotient, step))
    }
}
