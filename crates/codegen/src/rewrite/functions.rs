//! The functions that every target's rules can call.

use super::{Builder, RuleFunction};
use crate::graph::{Access, FloatPredicate, Predicate, low_bits, op, power_of_two};
use crate::rule_functions;
use crate::target::Machinery;
use std::cmp::Ordering;
use whyasm_ir::Flags;
use whyasm_rules::{Group, NodeId, Op, Ty};

/// How many operations deep to look for a splat.
const SPLAT_DEPTH: u32 = 4;

pub(super) fn all<T: Machinery>() -> Vec<RuleFunction<T>> {
    rule_functions! {
        // Types. A value stands for its type.
        bits(_, ty: Ty) -> u32 = ty.bits;
        lanes(_, ty: Ty) -> u32 = ty.lanes();
        size(_, ty: Ty) -> u32 = ty.size();
        is_vector(_, ty: Ty) -> bool = ty.is_vector();
        same_type(_, a: Ty, b: Ty) -> bool = a == b;
        half_type(_, ty: Ty) -> Ty = ty.half();
        as_int(_, ty: Ty) -> Ty = ty.as_int();
        with_bits(_, ty: Ty, bits: u32) -> Ty = ty.with_bits(bits);
        with_lanes(_, ty: Ty, lanes: u32) -> Ty = ty.with_lanes(lanes.min(1 << 12));
        doubled(_, ty: Ty) -> Ty = ty.with_bits(ty.bits.saturating_mul(2));
        promoted(cx, ty: Ty) -> Ty = cx.promoted(ty);

        // Numbers.
        ones(_, count: u32) -> i64 = low_bits(count) as i64;
        is_power_of_two(_, value: i64) -> bool = (value as u64).is_power_of_two();
        log2(_, value: i64) -> u32 = value.trailing_zeros();
        min(_, a: i64, b: i64) -> i64 = a.min(b);
        count(_, condition: bool) -> i64 = condition.into();
        value(cx, c: NodeId) -> i64 = cx.graph[c].payload;
        unsigned(cx, c: NodeId) -> i64 = cx.graph[c].payload & low_bits(cx.graph[c].ty.bits) as i64;
        every_byte(_, byte: i64) -> i64 = (byte & 255).wrapping_mul(0x0101_0101_0101_0101);
        float_bits(_, ty: Ty, exponent: u32) -> i64 = power_of_two(ty, exponent);

        // Predicates.
        inverse(_, p: Predicate) -> Predicate = p.inverse();
        is_signed(_, p: Predicate) -> bool = p.is_signed();
        is_equality(_, p: Predicate) -> bool = p.is_equality();
        accepts_equal(_, p: Predicate) -> bool = p.accepts(Ordering::Equal);
        as_it_is(_, p: Predicate) -> Predicate = p;
        as_signed(_, p: Predicate) -> Predicate = p.with_sign(true);
        as_unsigned(_, p: Predicate) -> Predicate = p.with_sign(false);
        float_inverse(_, p: FloatPredicate) -> FloatPredicate = p.inverse();

        // Facts about values.
        same(_, a: NodeId, b: NodeId) -> bool = a == b;
        once(cx, a: NodeId) -> bool = cx.is_used_once(a);
        is_constant(cx, a: NodeId) -> bool = cx.graph.is_constant(a);
        greatest(cx, a: NodeId) -> i64 = cx.lanes_of(a).max().unwrap_or(0).min(u32::MAX.into()) as i64;
        least(cx, a: NodeId) -> i64 = cx.lanes_of(a).min().unwrap_or(0).min(u32::MAX.into()) as i64;
        is_undefined(cx, a: NodeId) -> bool = cx.graph.is_undefined(a);
        is_splat(cx, a: NodeId) -> bool = cx.is_splat(a, SPLAT_DEPTH);
        is_divisor(cx, a: NodeId) -> bool = cx.divisors(a).is_some();
        is_volatile(cx, access: NodeId) -> bool = Access::unpack(cx.graph[access].payload).volatile;
        alignment(cx, access: NodeId) -> i64 = Access::unpack(cx.graph[access].payload).align as i64;
        no_nans(cx, a: NodeId) -> bool = Flags(cx.graph[a].payload as u16).has(Flags::NNAN);
        no_signed_zeros(cx, a: NodeId) -> bool = Flags(cx.graph[a].payload as u16).has(Flags::NSZ);
        may_contract(cx, a: NodeId) -> bool = Flags(cx.graph[a].payload as u16).has(Flags::CONTRACT);
        may_approximate(cx, a: NodeId) -> bool = Flags(cx.graph[a].payload as u16).has(Flags::AFN);
        may_narrow(cx, load: NodeId, part: Ty) -> bool = cx.may_narrow(load, part);
        address_space(cx, access: NodeId) -> u32 = Access::unpack(cx.graph[access].payload).space;
        word_bits(cx) -> u32 = cx.types.word_bits;
        runtime_bits(cx) -> u32 = cx.runtime_bits();
        trailing_zeros(cx, a: NodeId) -> u32 = cx.graph.known(a).zeros.trailing_ones();
        known_ones(cx, a: NodeId) -> i64 = cx.graph.known(a).ones as i64;
        leading_zeros(cx, a: NodeId) -> u32 = cx.graph.known(a).leading_zeros(cx.graph[a].ty.bits);
        sign_bits(cx, a: NodeId) -> u32 = cx.graph.known(a).sign_bits;
        source_of(cx, a: NodeId, mask: i64) -> NodeId = cx.source_of(a, mask as u64);

        cost(cx, instruction: Op, ty: Ty) -> u32 = cx.target.latency(instruction, ty);

        // Building.
        lo(cx, a: NodeId) -> NodeId = cx.half_of(a, 0);
        hi(cx, a: NodeId) -> NodeId = cx.half_of(a, 1);
        join(cx, low: NodeId, high: NodeId) -> NodeId = cx.join(low, high);
        slice(cx, a: NodeId, first: u32, count: u32) -> NodeId = cx.slice(a, first, count.clamp(1, 1 << 12));
        splat(cx, ty: Ty, a: NodeId) -> NodeId = cx.splat(ty, a);
        splatted(cx, a: NodeId) -> NodeId = cx.splatted(a);
        turn(cx, amount: NodeId) -> NodeId = cx.turn(amount);
        smear(cx, a: NodeId) -> NodeId = cx.smear(a);
        zext_or_trunc(cx, ty: Ty, a: NodeId) -> NodeId = cx.resize(op::ZEXT, ty.bits, a);
        sext_or_trunc(cx, ty: Ty, a: NodeId) -> NodeId = cx.resize(op::SEXT, ty.bits, a);
        anyext_or_trunc(cx, ty: Ty, a: NodeId) -> NodeId = cx.resize(op::ANYEXT, ty.bits, a);
        minnum_like(cx, like: NodeId, a: NodeId, b: NodeId) -> NodeId = cx.with_flags_of(like, op::MINNUM, a, b);
        maxnum_like(cx, like: NodeId, a: NodeId, b: NodeId) -> NodeId = cx.with_flags_of(like, op::MAXNUM, a, b);
        split(cx, a: NodeId) -> NodeId = cx.split(a);
        scalarise(cx, a: NodeId) -> NodeId = cx.scalarise(a);
        reverse_bytes(cx, a: NodeId) -> NodeId = cx.reverse_bytes(a);
        load_part(cx, load: NodeId, ty: Ty, offset: u32) -> NodeId = cx.load_part(load, ty, offset.into());
        restore(cx, store: NodeId, value: NodeId) -> NodeId = cx.restore(store, value);
        store_halves(cx, store: NodeId, value: NodeId) -> NodeId = cx.store_halves(store, value);
        promote(cx, a: NodeId) -> NodeId = cx.legalise_as(Group::Promote, a);
        halve(cx, a: NodeId) -> NodeId = cx.legalise_as(Group::Halve, a);
        call_runtime(cx, a: NodeId) -> NodeId = cx.call_runtime(a);
        udiv_by(cx, a: NodeId, b: NodeId) -> NodeId = cx.divide_by(a, b, Builder::divide_unsigned);
        sdiv_by(cx, a: NodeId, b: NodeId) -> NodeId = cx.divide_by(a, b, Builder::divide_signed);
    }
}

impl<T: Machinery> Builder<'_, T> {
    /// Whether every lane of a vector holds the same value.
    pub fn is_splat(&self, vector: NodeId, depth: u32) -> bool {
        let node = &self.graph[vector];
        let all_equal = |mut lanes: Vec<_>| {
            lanes.dedup();
            lanes.len() <= 1
        };
        match node.op {
            op::CONST => true,
            op::BUILD => all_equal(
                node.operands.iter().filter(|&&lane| !self.graph.is_undefined(lane)).map(|&lane| (lane, 0)).collect(),
            ),
            op::SHUFFLE => all_equal(self.graph.moved_lanes(vector).into_iter().flatten().collect()),
            op::HALF | op::AND | op::SUB | op::XOR => {
                depth > 0 && node.operands.iter().all(|&operand| self.is_splat(operand, depth - 1))
            }
            op::CONCAT => node.operands[0] == node.operands[1] && self.is_splat(node.operands[0], depth),
            _ => false,
        }
    }

    /// The value in the lanes of a vector that `is_splat` accepts.
    pub fn splatted(&mut self, vector: NodeId) -> NodeId {
        let node = self.graph[vector].clone();
        match node.op {
            op::CONST => self.built_lane(vector, 0),
            op::BUILD => {
                node.operands.iter().copied().find(|&lane| !self.graph.is_undefined(lane)).unwrap_or(node.operands[0])
            }
            op::SHUFFLE => {
                let (source, lane) = self.graph.moved_lanes(vector).into_iter().flatten().next().unwrap_or((vector, 0));
                self.extract(source, lane)
            }
            op::HALF | op::CONCAT => self.splatted(node.operands[0]),
            op::AND | op::SUB | op::XOR if self.is_splat(vector, SPLAT_DEPTH) => {
                let (a, b) = (self.splatted(node.operands[0]), self.splatted(node.operands[1]));
                self.binary(node.op, a, b)
            }
            _ => self.extract(vector, 0),
        }
    }

    /// The defined lanes of a constant, unsigned.
    fn lanes_of(&self, constant: NodeId) -> impl Iterator<Item = u64> {
        let ty = self.graph[constant].ty;
        let count = if self.graph[constant].op == op::BUILD { ty.lanes() } else { 1 };
        (0..count)
            .filter_map(move |at| self.graph.constant_lane(constant, at))
            .map(move |bits| bits as u64 & low_bits(ty.bits))
    }

    fn with_flags_of(&mut self, like: NodeId, op: Op, a: NodeId, b: NodeId) -> NodeId {
        self.make(op, self.graph[a].ty, self.graph[like].payload & i64::from(Flags::FAST.0), &[a, b])
    }

    /// A shift amount, modulo the width.
    fn turn(&mut self, amount: NodeId) -> NodeId {
        let ty = self.graph[amount].ty;
        match self.graph.constant(amount).filter(|&value| value >= 0) {
            Some(value) => self.int(ty, value % i64::from(ty.bits.max(1))),
            None if ty.bits.is_power_of_two() => self.binary_with(op::AND, amount, (ty.bits - 1).into()),
            None if ty.bits <= self.runtime_bits().max(64) || ty.is_vector() => {
                self.binary_with(op::UREM, amount, ty.bits.into())
            }
            // Nothing divides so wide a number, but each of its words adds a small multiple of itself to the remainder.
            None => {
                let (mut sum, mut weight) = (self.int(Ty::int(64), 0), 1);
                for at in (0..ty.bits).step_by(32) {
                    let word = self.field(amount, at, (ty.bits - at).min(32));
                    let wide = self.cast(op::ZEXT, Ty::int(64), word);
                    let weighted = self.binary_with(op::MUL, wide, weight);
                    (sum, weight) = (self.binary(op::ADD, sum, weighted), (weight << 32) % i64::from(ty.bits));
                }
                let remainder = self.binary_with(op::UREM, sum, ty.bits.into());
                self.cast(op::ZEXT, ty, remainder)
            }
        }
    }

    fn runtime_bits(&self) -> u32 {
        if self.habits.has_runtime { self.habits.runtime_bits } else { 0 }
    }

    /// Copies the highest set bit into every bit below it.
    fn smear(&mut self, a: NodeId) -> NodeId {
        (0..self.graph[a].ty.bits.max(1).ilog2()).fold(a, |smeared, step| {
            let shifted = self.binary_with(op::LSHR, smeared, 1 << step);
            self.binary(op::OR, smeared, shifted)
        })
    }

    fn divide_by(&mut self, a: NodeId, b: NodeId, divide: fn(&mut Self, NodeId, &[i64]) -> NodeId) -> NodeId {
        match self.divisors(b).filter(|_| self.graph[a].ty == self.graph[b].ty) {
            Some(divisors) => divide(self, a, &divisors),
            None => self.misuse(self.graph[a].ty, "a reciprocal of what is not a constant divisor".into()),
        }
    }

    fn reverse_bytes(&mut self, a: NodeId) -> NodeId {
        let ty = self.graph[a].ty;
        let (byte_type, width) = (ty.recut(Ty::int(8)), (ty.bits / 8).max(1));
        let bytes = self.cast(op::BITCAST, byte_type, a);
        let lanes: Vec<_> =
            (0..byte_type.lanes()).map(|at| Some((bytes, at / width * width + (width - 1 - at % width)))).collect();
        if self.has_failed() { a } else { self.gather(byte_type, &lanes) }
    }

    /// Treats an operation as if the target lacked its type.
    fn legalise_as(&mut self, group: Group, id: NodeId) -> NodeId {
        self.apply(group, id).or_else(|| self.apply(Group::Expand, id)).unwrap_or_else(|| self.refuse(id))
    }

    /// Two stores in the place of `store`, of the halves of an integer with the same bytes.
    fn store_halves(&mut self, store: NodeId, value: NodeId) -> NodeId {
        let low = self.half_of(value, 0);
        let (high, memory) = (self.half_of(value, 1), self.restore(store, low));
        let node = self.graph[store].clone();
        let &[_, address, _] = node.operands.as_slice() else { return memory };
        self.store(high, Access::unpack(node.payload), memory, address, self.graph[low].ty.bytes().into())
    }

    /// A store like `store`, of another value with the same bytes.
    fn restore(&mut self, store: NodeId, value: NodeId) -> NodeId {
        let node = self.graph[store].clone();
        if node.op != op::STORE {
            return self.misuse(node.ty, "a store from what is not one".into());
        }
        self.store(value, Access::unpack(node.payload), node.operands[0], node.operands[1], 0)
    }
}
