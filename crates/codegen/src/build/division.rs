//! Quotients and remainders that no instruction or runtime function gives, as loops.

use super::Translator;
use crate::graph::{Edge, Predicate, op, power_of_two};
use crate::target::Machinery;
use whyasm_ir::FloatPredicate;
use whyasm_rules::{NodeId, Op, Ty, pass_rules};

pass_rules! {
    LONG_DIVISION = required Build "build.divide.loop" "Where no runtime function divides so many bits, a loop works out one bit of the quotient at a time.";
    REMAINDER = required Build "build.frem.loop" "With no C library to call, a float's remainder is found by doubling the divisor, and taking it away wherever it fits on the way back down.";
}

impl<T: Machinery> Translator<'_, '_, T> {
    pub(super) fn long_division(&mut self, op: Op, a: NodeId, b: NodeId) -> NodeId {
        _ = self.cx.decide(self.cx.attempt(&LONG_DIVISION, None));
        let (ty, signed) = (self.type_at(a), matches!(op, op::SDIV | op::SREM));
        let top = i64::from(ty.bits - 1);
        let [dividend, divisor] = [a, b].map(|value| if signed { self.cx.cast(op::ABS, ty, value) } else { value });
        let (round, done) = (self.extra_block(), self.extra_block());
        let start = vec![dividend, self.cx.int(ty, 0), self.cx.int(Ty::int(32), ty.bits.into())];
        self.leave([Edge { args: start, ..round }]);

        // The dividend's bits move out at the top of `bits` as the quotient's move in at the bottom.
        self.enter(round.block);
        let cx = &mut *self.cx;
        let [bits, rest, count] = [ty, ty, Ty::int(32)].map(|ty| cx.new_param(round.block, ty));
        let (doubled, next_bit) = (cx.binary_with(op::SHL, rest, 1), cx.binary_with(op::LSHR, bits, top));
        let trial = cx.binary(op::OR, doubled, next_bit);
        let (overflowed, is_enough) =
            (cx.compare_with(Predicate::SLT, rest, 0), cx.compare(Predicate::UGE, trial, divisor));
        let (fits, reduced) = (cx.binary(op::OR, overflowed, is_enough), cx.binary(op::SUB, trial, divisor));
        let remainder = cx.choose(fits, reduced, trial);
        let (shifted, digit) = (cx.binary_with(op::SHL, bits, 1), cx.cast(op::ZEXT, ty, fits));
        let (quotient, left) = (cx.binary(op::OR, shifted, digit), cx.binary_with(op::ADD, count, -1));
        let goes_on = cx.compare_with(Predicate::NE, left, 0);
        self.branch(goes_on, [Edge { args: vec![quotient, remainder, left], ..round }, done.clone()]);

        self.enter(done.block);
        let (size, signs) = match op {
            op::UDIV => return quotient,
            op::UREM => return remainder,
            op::SDIV => (quotient, self.cx.binary(op::XOR, a, b)),
            _ => (remainder, a),
        };
        let sign = self.cx.binary_with(op::ASHR, signs, top);
        let flipped = self.cx.binary(op::XOR, size, sign);
        self.cx.binary(op::SUB, flipped, sign)
    }

    /// Every step is exact.
    pub(super) fn long_remainder(&mut self, a: NodeId, b: NodeId) -> NodeId {
        _ = self.cx.decide(self.cx.attempt(&REMAINDER, None));
        let ty = self.type_at(a);
        let test = |builder: &mut Self, predicate: FloatPredicate, a, b| {
            builder.cx.make(op::FCMP, Ty::BOOL, predicate as i64, &[a, b])
        };
        let (one, two) = (power_of_two(ty, 0), power_of_two(ty, 1));
        let [zero, one, half, infinity, not_a_number] =
            [0, one, one - (two - one), power_of_two(ty, u32::MAX), -1].map(|bits| self.cx.int(ty, bits));
        let [dividend, divisor] = [a, b].map(|value| self.cx.cast(op::FABS, ty, value));
        let (is_finite, divides) =
            (test(self, FloatPredicate::Olt, dividend, infinity), test(self, FloatPredicate::Ogt, divisor, zero));
        let is_defined = self.cx.binary(op::AND, is_finite, divides);
        let mut needs_loop = is_defined;
        if ["denormal-fp-math", "denormal-fp-math-f32"].iter().any(|name| self.function.attribute(name).is_some()) {
            // Where only results are flushed, doubling a denormal gets nowhere. Its remainder is flushed too.
            let kept = self.cx.cast(op::CANONICALIZE, ty, divisor);
            let is_kept = test(self, FloatPredicate::Ogt, kept, zero);
            needs_loop = self.cx.binary(op::AND, is_defined, is_kept);
        }
        let [dividend, divisor] = [dividend, divisor].map(|value| self.cx.choose(needs_loop, value, one));
        let [up, down, done] = [(); 3].map(|()| self.extra_block());
        self.leave([Edge { args: vec![divisor], ..up }]);

        self.enter(up.block);
        let multiple = self.cx.new_param(up.block, ty);
        let doubled = self.cx.binary(op::FADD, multiple, multiple);
        let fits = test(self, FloatPredicate::Ole, doubled, dividend);
        self.branch(fits, [Edge { args: vec![doubled], ..up }, Edge { args: vec![multiple, dividend], ..down }]);

        self.enter(down.block);
        let [multiple, rest] = [ty; 2].map(|ty| self.cx.new_param(down.block, ty));
        let (fits, reduced) =
            (test(self, FloatPredicate::Ole, multiple, rest), self.cx.binary(op::FSUB, rest, multiple));
        let (rest, halved) = (self.cx.choose(fits, reduced, rest), self.cx.binary(op::FMUL, multiple, half));
        let goes_on = test(self, FloatPredicate::Ogt, multiple, divisor);
        self.branch(goes_on, [Edge { args: vec![halved, rest], ..down }, done.clone()]);

        self.enter(done.block);
        let signed = self.cx.binary(op::COPYSIGN, rest, a);
        self.cx.choose(is_defined, signed, not_a_number)
    }
}
