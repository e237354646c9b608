//! Legalises bitcasts. Lane 0 holds the lowest bits, as on every target here.

use super::{Action, WIDEST_LANE};
use crate::graph::{Operands, Predicate, op};
use crate::rewrite::Builder;
use crate::target::Machinery;
use whyasm_rules::{NodeId, Stage, Ty};

/// Up to here a lane is shifted into or out of the whole. A longer integer is handled by its halves and words, or each lane would
/// cost as much as all of them.
const MAX_SHIFTED_BITS: u32 = 256;

impl<T: Machinery> Builder<'_, T> {
    /// Whether registers hold such lanes side by side, as memory does.
    pub(super) fn is_packed(&self, ty: Ty) -> bool {
        let is_lane = self.action(ty.lane()) == Action::Legal || ty.bits == WIDEST_LANE;
        ty.lanes() > 1 && ty != ty.as_bool() && self.holds_lanes(ty) && is_lane
    }

    pub(super) fn legalise_bitcast(&mut self, id: NodeId) -> NodeId {
        let (ty, source) = (self.graph[id].ty, self.graph[id].operands[0]);
        let from = self.graph[source].ty;
        match (self.action(from), self.action(ty)) {
            _ if self.types.only_lane_bits.is_some() && (from.is_vector() || ty.is_vector()) => self.recut(source, ty),
            (Action::Scalarise, _) => {
                let scalar = self.part(source, 0);
                self.cast(op::BITCAST, ty, scalar)
            }
            (_, Action::Scalarise) => {
                let scalar = self.cast(op::BITCAST, ty.lane(), source);
                self.wrap(ty, &[scalar])
            }
            (Action::Split, Action::Split) | (Action::Widen, Action::Widen)
                if self.is_packed(from) && self.is_packed(ty) =>
            {
                let (part, count) = self.part_type(ty);
                let recast = |index| {
                    let old = self.part(source, index);
                    self.cast(op::BITCAST, part, old)
                };
                let parts: Operands = (0..count).map(recast).collect();
                self.wrap(ty, &parts)
            }
            _ if !from.is_vector() && self.is_packed(ty) => self.scalar_to_register(source, ty),
            _ if !ty.is_vector() && self.is_packed(from) => self.register_to_scalar(source, ty),
            (Action::Mask, _) if ty == Ty::int(ty.size()) => self.mask_to_int(source),
            _ if ty == Ty::int(ty.size()) && from.is_vector() => self.lanes_to_int(source),
            _ if !ty.is_vector() && !from.is_vector() => {
                let halves = self.cast(op::BITCAST, Ty::int(ty.bits / 2).with_lanes(2), source);
                self.register_to_scalar(halves, ty)
            }
            (_, action) => {
                let whole = self.cast(op::BITCAST, Ty::int(ty.size()), source);
                match action {
                    Action::Mask => self.int_to_mask(whole, ty),
                    _ if ty.is_vector() => self.int_to_lanes(whole, ty),
                    _ => self.cast(op::BITCAST, ty, whole),
                }
            }
        }
    }

    /// The types of the values that the bits of `ty` lie in, lowest first, where most vectors are their lanes.
    fn pieces(&self, ty: Ty) -> Vec<Ty> {
        let together = if self.is_packed(ty) { self.types.vector_bits.1 / ty.bits } else { 1 };
        let packed = if together > 1 { ty.lanes() / together } else { 0 } as usize;
        let single = ty.lanes() as usize - packed * together as usize;
        [vec![ty.with_lanes(together); packed], vec![ty.lane(); single]].concat()
    }

    fn recut(&mut self, source: NodeId, ty: Ty) -> NodeId {
        let (mut integers, mut lane) = (Vec::new(), 0);
        for piece in self.pieces(self.graph[source].ty) {
            let value =
                if piece.is_vector() { self.slice(source, lane, piece.lanes()) } else { self.extract(source, lane) };
            lane += piece.lanes();
            integers.push(self.cast(op::BITCAST, Ty::int(piece.size()), value));
        }
        let (mut lanes, mut scalars, mut at) = (Vec::new(), Operands::new(), 0);
        for piece in self.pieces(ty) {
            let bits = self.bits_of(&integers, at, piece.size());
            let value = self.cast(op::BITCAST, piece, bits);
            at += piece.size();
            if self.is_packed(ty) {
                let vector = if piece.is_vector() { value } else { self.splat(piece.with_lanes(1), value) };
                lanes.extend((0..piece.lanes()).map(|lane| Some((vector, lane))));
            } else {
                scalars.push(value);
            }
        }
        if self.is_packed(ty) { self.gather(ty, &lanes) } else { self.assemble(ty, &scalars) }
    }

    /// `count` bits from bit `at` on, of integers side by side. All but the last few are equally wide.
    fn bits_of(&mut self, integers: &[NodeId], at: u32, count: u32) -> NodeId {
        let (usual, word) = (self.graph[integers[0]].ty.bits, self.types.word_bits);
        if count > word && usual < count && (count.is_multiple_of(word) || count > MAX_SHIFTED_BITS) {
            let words: Operands = (0..count.div_ceil(word))
                .map(|index| self.bits_of(integers, at + index * word, word.min(count - index * word)))
                .collect();
            let wide = self.pair_all(&words);
            return self.cast(op::TRUNC, Ty::int(count), wide);
        }
        let (mut whole, mut start) = (self.int(Ty::int(count), 0), at / usual * usual);
        for &integer in &integers[(at / usual) as usize..] {
            let end = start + self.graph[integer].ty.bits;
            let (first, last) = (start.max(at), end.min(at + count));
            if first >= at + count {
                break;
            } else if first < last {
                let piece = self.field(integer, first - start, last - first);
                whole = self.deposit(whole, piece, first - at);
            }
            start = end;
        }
        whole
    }

    /// A register's worth of lanes, or more, for moving a scalar of type `scalar` in or out.
    fn carrier(&self, scalar: Ty) -> Ty {
        let bits = scalar.bits.next_power_of_two();
        let lane = scalar.with_bits(bits.min(if scalar.is_int() { self.types.int_bits.1 } else { bits }));
        lane.with_lanes(bits.max(self.types.vector_bits.0).max(2 * lane.bits) / lane.bits)
    }

    fn scalar_to_register(&mut self, scalar: NodeId, ty: Ty) -> NodeId {
        let from = self.graph[scalar].ty;
        let carrier = self.carrier(from);
        let mut lanes = vec![self.poison(carrier.lane()); carrier.lanes() as usize];
        for (at, lane) in lanes.iter_mut().take(from.bits.div_ceil(carrier.bits) as usize).enumerate() {
            let shifted =
                if at == 0 { scalar } else { self.binary_with(op::LSHR, scalar, at as i64 * i64::from(carrier.bits)) };
            *lane = self.resize(op::ANYEXT, carrier.bits, shifted);
        }
        let vector = self.assemble(carrier, &lanes);
        let recut = self.cast(op::BITCAST, carrier.recut(ty.lane()), vector);
        self.slice(recut, 0, ty.lanes())
    }

    fn register_to_scalar(&mut self, vector: NodeId, ty: Ty) -> NodeId {
        let (from, carrier) = (self.graph[vector].ty, self.carrier(ty));
        let mut long = self.slice(vector, 0, carrier.size() / from.bits);
        if !ty.bits.is_multiple_of(carrier.bits) {
            // Part of the last lane is padding, which must not poison the rest of it.
            long = self.cast(op::FREEZE, self.graph[long].ty, long);
        }
        let recut = self.cast(op::BITCAST, carrier, long);
        let words = self.slice(recut, 0, ty.bits.div_ceil(carrier.bits));
        let whole = if ty.bits <= carrier.bits { self.extract(words, 0) } else { self.lanes_to_int(words) };
        self.cast(op::TRUNC, ty, whole)
    }

    fn lanes_to_int(&mut self, vector: NodeId) -> NodeId {
        let from = self.graph[vector].ty;
        if from.size() > MAX_SHIFTED_BITS && from.lanes() > 1 {
            let lane = |at| {
                let lane = self.extract(vector, at);
                self.cast(op::BITCAST, from.lane().as_int(), lane)
            };
            let lanes: Vec<NodeId> = (0..from.lanes()).map(lane).collect();
            return self.bits_of(&lanes, 0, from.size());
        }
        let mut whole = self.int(Ty::int(from.size()), 0);
        for at in 0..from.lanes() {
            let lane = self.extract(vector, at);
            let bits = self.cast(op::BITCAST, from.lane().as_int(), lane);
            whole = self.deposit(whole, bits, at * from.bits);
        }
        whole
    }

    /// `whole` with `piece` in the zeros from bit `at` on.
    pub(crate) fn deposit(&mut self, whole: NodeId, piece: NodeId, at: u32) -> NodeId {
        let wide = self.cast(op::ZEXT, self.graph[whole].ty, piece);
        if at == 0 && self.graph.constant(whole) == Some(0) {
            return wide;
        }
        let placed = self.binary_with(op::SHL, wide, at.into());
        self.binary(op::OR, whole, placed)
    }

    /// `bits` bits of `whole`, from bit `at` on.
    pub(crate) fn field(&mut self, whole: NodeId, at: u32, bits: u32) -> NodeId {
        let size = self.graph[whole].ty.bits.next_power_of_two();
        if size > MAX_SHIFTED_BITS && bits <= size / 2 && self.stage() >= Stage::Legalise {
            let (even, half) = (self.resize(op::ANYEXT, size, whole), size / 2);
            let (own, within) = (self.half_of(even, at / half), at % half);
            let start = self.field(own, within, bits.min(half - within));
            if within + bits <= half || at >= half {
                return self.resize(op::ZEXT, bits, start);
            }
            let high = self.half_of(even, 1);
            let (start, rest) = (self.resize(op::ZEXT, bits, start), self.field(high, 0, within + bits - half));
            return self.deposit(start, rest, half - within);
        }
        if at == self.types.word_bits && self.is_pair(self.graph[whole].ty) {
            let high = self.half_of(whole, 1);
            return self.cast(op::TRUNC, Ty::int(bits), high);
        }
        let shifted = if at == 0 { whole } else { self.binary_with(op::LSHR, whole, at.into()) };
        self.cast(op::TRUNC, Ty::int(bits), shifted)
    }

    fn int_to_lanes(&mut self, whole: NodeId, ty: Ty) -> NodeId {
        let lane = |at: u32| {
            let bits = self.field(whole, at * ty.bits, ty.bits);
            self.cast(op::BITCAST, ty.lane(), bits)
        };
        let lanes: Operands = (0..ty.lanes()).map(lane).collect();
        self.assemble(ty, &lanes)
    }

    fn mask_to_int(&mut self, mask: NodeId) -> NodeId {
        let count = self.graph[mask].ty.lanes();
        let mut wide = self.part(mask, 0);
        // Narrowing packs two registers into one, which is cheaper than reading both.
        while let ty = self.graph[wide].ty
            && ty.size() > self.types.vector_bits.1
            && ty.bits > self.types.int_bits.0
        {
            wide = self.resize(op::SEXT, ty.bits / 2, wide);
        }
        let bits = self.graph[wide].ty.bits;
        let (shortest, longest) = self.types.vector_bits;
        let step = count.next_power_of_two().clamp(shortest / bits, longest / bits);
        let mut whole = self.int(Ty::int(count), 0);
        for first in (0..count).step_by(step as usize) {
            let register = self.slice(wide, first, step);
            let signs = self.cast(op::SIGNS, Ty::int(step.max(32)), register);
            let piece = self.cast(op::TRUNC, Ty::int(step.min(count - first)), signs);
            whole = self.deposit(whole, piece, first);
        }
        whole
    }

    /// Gives each lane the word that holds its bit, and tests that bit.
    fn int_to_mask(&mut self, whole: NodeId, ty: Ty) -> NodeId {
        let wide = self.promoted(ty);
        let words = ty.lanes().div_ceil(wide.bits);
        let padded = self.resize(op::ANYEXT, words.next_power_of_two() * wide.bits, whole);
        let spread = if words == 1 {
            self.splat(wide, padded)
        } else {
            let vector = self.cast(op::BITCAST, wide.with_lanes(words.next_power_of_two()), padded);
            let lanes: Vec<_> = (0..ty.lanes()).map(|lane| Some((vector, lane / wide.bits))).collect();
            self.gather(wide, &lanes)
        };
        let bits = self.ints(wide, (0..ty.lanes()).map(|lane| 1 << (lane % wide.bits)));
        let tested = self.binary(op::AND, spread, bits);
        self.compare(Predicate::EQ, tested, bits)
    }
}
