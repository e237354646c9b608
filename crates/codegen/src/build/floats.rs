//! The intrinsics that take a float apart, or mix floats and integers. The float may be soft, so its type is given.

use super::{Built, Members, Translator};
use crate::graph::{Edge, Predicate, head_fraction_bits, op, power_of_two};
use crate::target::Machinery;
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

impl<T: Machinery> Translator<'_, '_, T> {
    /// A float's bits, or of an `fp128` the top 64, with the lowest set if any below them is.
    fn head(&mut self, a: NodeId, ty: Ty) -> NodeId {
        let cx = &mut *self.cx;
        let bits = cx.cast(op::BITCAST, ty.as_int(), a);
        if ty.bits <= 64 {
            return bits;
        }
        let top = cx.binary_with(op::LSHR, bits, 64);
        let [top, rest] = [top, bits].map(|word| cx.resize(op::ZEXT, 64, word));
        let sticky = cx.binary_with(op::UMIN, rest, 1);
        cx.binary(op::OR, top, sticky)
    }

    pub(super) fn is_of_class(&mut self, a: NodeId, ty: Ty, mask: i64) -> NodeId {
        let (least_normal, infinity) = (1u64 << head_fraction_bits(ty), power_of_two(ty, u32::MAX) as u64);
        let sign = 1u64 << (ty.bits.min(64) - 1);
        let starts = [0, 1, least_normal, infinity, infinity + 1, infinity + least_normal / 2, sign];
        _ = self.cx.decide(self.cx.attempt(&CLASS, None));
        let (bits, cx) = (self.head(a, ty), &mut *self.cx);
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
        found
    }

    /// The fraction, and the exponent in lanes of `bits`.
    pub(super) fn frexp(&mut self, a: NodeId, ty: Ty, bits: u32) -> Built<Members> {
        let (fraction, infinity) = (head_fraction_bits(ty), power_of_two(ty, u32::MAX));
        let (half, below_head) = (power_of_two(ty, 0) - (1 << fraction), ty.bits.saturating_sub(64));
        _ = self.cx.decide(self.cx.attempt(&FREXP, None));
        let own = self.head(a, ty);
        let own_field = self.cx.binary_with(op::AND, own, infinity);
        let is_tiny = self.cx.compare_with(Predicate::EQ, own_field, 0);
        let factor = self.float_power(ty, fraction + below_head);
        let raised = self.float_operation(op::FMUL, ty, &[a, factor])?;
        let whole = self.cx.choose(is_tiny, raised, a);
        let (normal, cx) = (self.head(whole, ty), &mut *self.cx);
        let (field, rest) = (cx.binary_with(op::AND, normal, infinity), cx.binary_with(op::AND, normal, !infinity));
        let [is_zero, is_not_finite] = [0, infinity].map(|special| cx.compare_with(Predicate::EQ, field, special));
        let is_special = cx.binary(op::OR, is_zero, is_not_finite);

        let scaled = cx.binary_with(op::OR, rest, half);
        let mut scaled = cx.choose(is_special, normal, scaled);
        if below_head > 0 {
            let change = cx.binary(op::XOR, scaled, normal);
            let change = cx.resize(op::ZEXT, ty.bits, change);
            let change = cx.binary_with(op::SHL, change, below_head.into());
            scaled = cx.binary(op::XOR, whole, change);
        }
        let [usual, tiny, zero] = [half >> fraction, (half >> fraction) + i64::from(fraction + below_head), 0]
            .map(|bias| cx.int(cx.graph[normal].ty, bias));
        let (biased, bias) = (cx.binary_with(op::LSHR, field, fraction.into()), cx.choose(is_tiny, tiny, usual));
        let exponent = cx.binary(op::SUB, biased, bias);
        let exponent = cx.choose(is_special, zero, exponent);
        Ok(smallvec![cx.cast(op::BITCAST, cx.graph[a].ty, scaled), cx.resize(op::SEXT, bits, exponent)])
    }

    /// The fraction, and the whole part.
    pub(super) fn modf(&mut self, a: NodeId, stated: Ty) -> Built<Members> {
        _ = self.cx.decide(self.cx.attempt(&MODF, None));
        let (a, ty) = self.widened(a, stated)?;
        let (whole, zero) = (self.float_operation(op::FTRUNC, ty, &[a])?, self.cx.int(self.held(ty), 0));
        let is_whole = self.compare_floats(FloatPredicate::Oeq as i64, ty, a, whole)?;
        let rest = self.float_operation(op::FSUB, ty, &[a, whole])?;
        let rest = self.cx.choose(is_whole, zero, rest);
        let fraction = self.float_operation(op::COPYSIGN, ty, &[rest, a])?;
        [fraction, whole].into_iter().map(|part| self.convert(op::FPTRUNC, part, ty, stated)).collect()
    }

    /// A float as an integer. What is out of range gives the nearest limit, and a NaN gives zero.
    pub(super) fn saturating(&mut self, signed: bool, a: NodeId, from: Ty, ty: Ty) -> Built<NodeId> {
        let (a, from) = self.widened(a, from)?;
        let (zero, ones) = (self.cx.int(ty, 0), self.cx.int(ty, -1));
        let largest = if signed && ty.bits == 1 { zero } else { self.cx.binary_with(op::LSHR, ones, signed.into()) };
        let past = self.float_power(from, ty.bits - u32::from(signed));
        let (start, smallest) = if signed {
            (self.float_operation(op::FNEG, from, &[past])?, self.cx.binary_with(op::XOR, largest, -1))
        } else {
            (self.cx.int(self.held(from), 0), zero)
        };
        let converted = self.convert(if signed { op::FPTOSI } else { op::FPTOUI }, a, from, ty)?;
        // The bounds are infinite if the integer holds every finite float, so each must be met as well as passed.
        let cases = [
            (FloatPredicate::Oge, past, largest),
            (FloatPredicate::Ole, start, smallest),
            (FloatPredicate::Uno, a, zero),
        ];
        cases.into_iter().try_fold(converted, |value, (predicate, bound, instead)| {
            let is_outside = self.compare_floats(predicate as i64, from, a, bound)?;
            Ok(self.cx.choose(is_outside, instead, value))
        })
    }

    /// A float rounded by `op`, as an integer. What does not fit gives some value, but not poison.
    pub(super) fn rounded(&mut self, op: Op, a: NodeId, from: Ty, ty: Ty) -> Built<NodeId> {
        let (a, from) = self.widened(a, from)?;
        let whole = self.float_operation(op, from, &[a])?;
        let converted = self.convert(op::FPTOSI, whole, from, ty)?;
        Ok(self.cx.cast(op::FREEZE, ty, converted))
    }

    /// `ldexp` or `powi`, lane by lane. A half is worked on as a float.
    pub(super) fn with_exponent(&mut self, op: Op, a: NodeId, ty: Ty, exponent: NodeId) -> Built<NodeId> {
        let wide = Ty::float(ty.bits.max(32));
        let lane = |lane| {
            let (a, exponent) = (self.cx.extract(a, lane), self.cx.extract(exponent, lane));
            let (a, exponent) = (self.convert(op::FPEXT, a, ty.lane(), wide)?, self.as_word(exponent));
            let own = if op == op::POWI && !self.cx.is_soft(wide) { self.multiplied(a, exponent) } else { None };
            let result = own.map_or_else(|| self.float_operation(op, wide, &[a, exponent]), Ok)?;
            self.convert(op::FPTRUNC, result, wide, ty.lane())
        };
        let lanes = (0..ty.lanes()).map(lane).collect::<Built<Vec<_>>>()?;
        Ok(self.cx.assemble(self.held(ty), &lanes))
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
