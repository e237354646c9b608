//! The intrinsics that take a float apart, or mix floats and integers.

use super::{Builder, Members};
use crate::graph::{Edge, Predicate, op, power_of_two};
use smallvec::smallvec;
use whyasm_ir::FloatPredicate;
use whyasm_rules::{NodeId, Op, Ty, pass_rules};

pass_rules! {
    CLASS = required Build "build.float.class" "Each class of floats is a range of their bits, so neighbouring classes are tested with one comparison of integers.";
    FREXP = required Build "build.float.frexp" "A float's exponent is read from its bits and replaced by that of a half, after a denormal has been scaled up.";
    MODF = required Build "build.float.modf" "A float's fraction is what is left after its whole part is taken away, and an infinity has none.";
    POWER = optional Build "build.powi.constant" "A constant power is a few products: the base is squared once for each bit of the exponent.";
    POWER_LOOP = required Build "build.powi.loop" "With no runtime to call, a loop squares the base once for each bit of the exponent.";
}

const WORD: Ty = Ty::int(32);

/// The bits of `llvm.is.fpclass` for the positive and the negative values of each class, by rising magnitude.
const CLASSES: [[u32; 2]; 6] = [[6, 5], [7, 4], [8, 3], [9, 2], [0, 0], [1, 1]];

fn fraction_bits(ty: Ty) -> Option<u32> {
    [(16, 10), (32, 23), (64, 52)].into_iter().find(|&(bits, _)| ty.is_float() && ty.bits == bits).map(|found| found.1)
}

impl Builder<'_, '_> {
    pub(super) fn is_of_class(&mut self, a: NodeId, mask: i64) -> Option<NodeId> {
        let ty = self.type_at(a);
        let (least_normal, infinity) = (1u64 << fraction_bits(ty)?, power_of_two(ty, u32::MAX) as u64);
        let sign = 1u64 << (ty.bits - 1);
        let starts = [0, 1, least_normal, infinity, infinity + 1, infinity + least_normal / 2, sign];
        let cx = &mut *self.cx;
        _ = cx.decide(cx.attempt(&CLASS, None));
        let bits = cx.cast(op::BITCAST, ty.as_int(), a);
        let magnitude = cx.binary_with(op::AND, bits, (sign - 1) as i64);
        let wanted = CLASSES.map(|signs| signs.map(|bit| mask >> bit & 1 == 1));
        let (mut found, mut class) = (cx.int(ty.as_bool(), 0), 0);
        for run in wanted.chunk_by(|a, b| a == b) {
            let (start, count) = (starts[class], starts[class + run.len()] - starts[class]);
            class += run.len();
            let (tested, start) = match run[0] {
                [false, false] => continue,
                [true, true] => (magnitude, start),
                [true, false] => (bits, start),
                [false, true] => (bits, sign + start),
            };
            let is_within = if count == 1 {
                cx.compare_with(Predicate::EQ, tested, start as i64)
            } else {
                let offset = cx.binary_with(op::SUB, tested, start as i64);
                cx.compare_with(Predicate::ULT, offset, count as i64)
            };
            found = cx.binary(op::OR, found, is_within);
        }
        Some(found)
    }

    /// The fraction, and the exponent in lanes of `bits`.
    pub(super) fn frexp(&mut self, a: NodeId, bits: u32) -> Option<Members> {
        let (ty, cx) = (self.type_at(a), &mut *self.cx);
        let (fraction, infinity) = (fraction_bits(ty)?, power_of_two(ty, u32::MAX));
        let half = power_of_two(ty, 0) - (1 << fraction);
        _ = cx.decide(cx.attempt(&FREXP, None));
        let own = cx.cast(op::BITCAST, ty.as_int(), a);
        let own_field = cx.binary_with(op::AND, own, infinity);
        let is_tiny = cx.compare_with(Predicate::EQ, own_field, 0);
        let raised = cx.binary_with(op::FMUL, a, power_of_two(ty, fraction));
        let normal = cx.choose(is_tiny, raised, a);
        let normal = cx.cast(op::BITCAST, ty.as_int(), normal);
        let (field, rest) = (cx.binary_with(op::AND, normal, infinity), cx.binary_with(op::AND, normal, !infinity));
        let [is_zero, is_not_finite] = [0, infinity].map(|special| cx.compare_with(Predicate::EQ, field, special));
        let is_special = cx.binary(op::OR, is_zero, is_not_finite);

        let scaled = cx.binary_with(op::OR, rest, half);
        let scaled = cx.choose(is_special, normal, scaled);
        let [usual, tiny, zero] =
            [half >> fraction, (half >> fraction) + i64::from(fraction), 0].map(|bias| cx.int(ty.as_int(), bias));
        let (biased, bias) = (cx.binary_with(op::LSHR, field, fraction.into()), cx.choose(is_tiny, tiny, usual));
        let exponent = cx.binary(op::SUB, biased, bias);
        let exponent = cx.choose(is_special, zero, exponent);
        Some(smallvec![cx.cast(op::BITCAST, ty, scaled), cx.resize(op::SEXT, bits, exponent)])
    }

    /// The fraction, and the whole part.
    pub(super) fn modf(&mut self, a: NodeId) -> Members {
        let (ty, cx) = (self.type_at(a), &mut *self.cx);
        _ = cx.decide(cx.attempt(&MODF, None));
        let (whole, zero) = (cx.cast(op::FTRUNC, ty, a), cx.int(ty, 0));
        let is_whole = cx.make(op::FCMP, ty.as_bool(), FloatPredicate::Oeq as i64, &[a, whole]);
        let rest = cx.binary(op::FSUB, a, whole);
        let rest = cx.choose(is_whole, zero, rest);
        smallvec![cx.binary(op::COPYSIGN, rest, a), whole]
    }

    /// `ldexp` or `powi`, lane by lane. A half is worked on as a float.
    pub(super) fn with_exponent(&mut self, op: Op, a: NodeId, exponent: NodeId) -> NodeId {
        let ty = self.type_at(a);
        let lane = |lane| {
            let (a, exponent) = (self.cx.extract(a, lane), self.cx.extract(exponent, lane));
            let a = if ty.bits == 16 { self.cx.cast(op::FPEXT, Ty::float(32), a) } else { a };
            let exponent = self.as_word(exponent);
            let own = if op == op::POWI { self.multiplied(a, exponent) } else { None };
            let result = own.unwrap_or_else(|| self.cx.make(op, self.type_at(a), 0, &[a, exponent]));
            if ty.bits == 16 { self.cx.cast(op::FPTRUNC, ty.lane(), result) } else { result }
        };
        let lanes: Vec<_> = (0..ty.lanes()).map(lane).collect();
        self.cx.assemble(ty, &lanes)
    }

    /// An exponent past 32 bits does no more than the nearest one that fits.
    fn as_word(&mut self, mut exponent: NodeId) -> NodeId {
        let bits = self.type_at(exponent).bits;
        if let Some(value) = self.cx.graph.constant(exponent) {
            return self.cx.int(WORD, value.clamp(i32::MIN.into(), i32::MAX.into()));
        } else if bits > 32 {
            exponent = self.cx.binary_with(op::SMAX, exponent, i32::MIN.into());
            exponent = self.cx.binary_with(op::SMIN, exponent, i32::MAX.into());
        }
        self.cx.resize(op::SEXT, 32, exponent)
    }

    /// A whole power by multiplying; absent if it is left to the runtime.
    fn multiplied(&mut self, base: NodeId, exponent: NodeId) -> Option<NodeId> {
        let (ty, known) = (self.type_at(base), self.cx.graph.constant(exponent));
        fraction_bits(ty)?;
        let attempt = self.cx.attempt(&POWER, None).guard("the exponent is a constant", known.is_some(), || {
            known.map_or("it is known only at run time".into(), |value| format!("it is {value}"))
        });
        let one = self.cx.int(ty, power_of_two(ty, 0));
        let Some(known) = self.cx.decide(attempt).and(known) else {
            return (!self.cx.habits.has_runtime).then(|| self.power_loop(base, exponent, one));
        };
        let (mut product, mut square) = (None, base);
        for bit in 0..u64::BITS - known.unsigned_abs().leading_zeros() {
            if known.unsigned_abs() >> bit & 1 == 1 {
                product = Some(product.map_or(square, |product| self.cx.binary(op::FMUL, product, square)));
            }
            square = self.cx.binary(op::FMUL, square, square);
        }
        let product = product.unwrap_or(one);
        Some(if known < 0 { self.cx.binary(op::FDIV, one, product) } else { product })
    }

    fn power_loop(&mut self, base: NodeId, exponent: NodeId, one: NodeId) -> NodeId {
        _ = self.cx.decide(self.cx.attempt(&POWER_LOOP, None));
        let (ty, round, done) = (self.type_at(base), self.extra_block(), self.extra_block());
        let magnitude = self.cx.cast(op::ABS, WORD, exponent);
        self.leave([Edge { args: vec![one, base, magnitude], ..round }]);

        self.enter(round.block);
        let cx = &mut *self.cx;
        let [product, square, bits] = [ty, ty, WORD].map(|ty| cx.new_param(round.block, ty));
        let (is_odd, larger) = (cx.cast(op::TRUNC, Ty::BOOL, bits), cx.binary(op::FMUL, product, square));
        let (product, rest) = (cx.choose(is_odd, larger, product), cx.binary_with(op::LSHR, bits, 1));
        let (square, goes_on) = (cx.binary(op::FMUL, square, square), cx.compare_with(Predicate::NE, rest, 0));
        self.branch(goes_on, [Edge { args: vec![product, square, rest], ..round }, done.clone()]);

        self.enter(done.block);
        let (is_negative, inverse) =
            (self.cx.compare_with(Predicate::SLT, exponent, 0), self.cx.binary(op::FDIV, one, product));
        self.cx.choose(is_negative, inverse, product)
    }
}
