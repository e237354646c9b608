//! Shuffles of 256 bits, where most instructions cannot move a lane from one half to the other.

use super::{Byte, CROSS_FIRST, CROSS_LAST, HALVES, LOOK_UP, MERGE_FIRST, PACK, SPLIT, Shuffle, insert_half, reasons};
use crate::features::Feature;
use crate::lanes::Pick;
use crate::subtarget::Builder;
use crate::table::{isa, row};
use smallvec::SmallVec;
use whyasm_codegen::graph::op;
use whyasm_ir::Arrange;
use whyasm_rules::NodeId;

impl Shuffle {
    pub(super) fn lower_wide(&self, cx: &mut Builder) -> Option<NodeId> {
        let has_avx2 = cx.target.features.has(Feature::Avx2);
        let fills_low_half =
            self.bytes[16..].iter().all(|&pick| pick == Pick::Any) && self.moves().all(|(.., from)| from < 16);
        if fills_low_half {
            return self.split(cx);
        }
        let found = self.insert_low_half(cx).or_else(|| self.single_instruction(cx));
        let found = match found {
            Some(_) => found,
            None if !has_avx2 && self.grain() < 4 && !self.is_in_place() => None,
            None if !self.crosses_halves() => self.lower_in_steps(cx),
            None => (self.look_up_across(cx).or_else(|| self.pack_across(cx)))
                .or_else(|| self.cross_first(cx))
                .or_else(|| self.halves_last(cx).or_else(|| self.quarters_last(cx)).or_else(|| self.blend_first(cx)))
                .or_else(|| if has_avx2 { self.merge_last(cx).or_else(|| self.with_swapped_halves(cx)) } else { None }),
        };
        found.or_else(|| self.split(cx))
    }

    /// The low halves of two vectors, side by side.
    fn insert_low_half(&self, cx: &mut Builder) -> Option<NodeId> {
        let mut sources = [None; 2];
        for (to, source, from) in self.moves() {
            if from != to % 16 || *sources[to / 16].get_or_insert(source) != source {
                return None;
            }
        }
        let high = sources[1].filter(|_| !self.has_zeros())?;
        self.fire(cx, self.attempt(cx, &HALVES), |cx| {
            cx.remark(|| "The upper half is to be the low 128 bits of a vector, so those are inserted; the 1 picks the upper place.".to_owned());
            let low = self.source_as(cx, sources[0].unwrap_or(high), self.ty.lane());
            insert_half(cx, low, self.sources[high], 1)
        })
    }

    fn look_up_across(&self, cx: &mut Builder) -> Option<NodeId> {
        let ([source], Some(lanes), false) = (&self.sources[..], self.lanes(4), self.has_zeros()) else { return None };
        let opcode = if self.ty.is_float() { isa::VPERMPS } else { isa::VPERMD };
        self.fire(
            cx,
            cx.target.features.require(self.attempt(cx, &LOOK_UP), Feature::Avx2, row(opcode).mnemonic),
            |cx| {
                cx.remark(|| reasons::look_up(&lanes, 4, lanes.len()));
                let numbers = self.constant(
                    cx,
                    4,
                    lanes.iter().map(|pick| if let Pick::From(_, lane) = *pick { lane.into() } else { 0 }),
                );
                self.instruction(cx, opcode, 0, &[numbers, *source])
            },
        )
    }

    /// The even lanes of two vectors are gathered within each half, and the quarters are then put in order.
    fn pack_across(&self, cx: &mut Builder) -> Option<NodeId> {
        let is_even_words = self.grain() == 4
            && self
                .moves()
                .all(|(to, source, from)| source == to / 16 && from % 16 / 8 == to % 8 / 4 && from / 16 == to % 16 / 8);
        if !cx.target.features.has(Feature::Avx2)
            || !is_even_words && self.as_pack(|to| (to / 16, to % 16)).is_none()
            || self.has_zeros()
        {
            return None;
        }
        let plan = self.through(|to, _| Some([0, 16, 8, 24][to / 8] + to % 8))?;
        self.fire(cx, self.attempt(cx, &PACK), |cx| self.after(cx, plan, "gathered within each half first"))
    }

    /// Moves whole quarters, or without AVX2 whole halves, so that what is left stays within each half.
    fn cross_first(&self, cx: &mut Builder) -> Option<NodeId> {
        let size = if cx.target.features.has(Feature::Avx2) && self.sources.len() == 1 { 8 } else { 16 };
        let plan = self.through(|to, from| {
            let piece = |(_, source, from): (usize, usize, usize)| (source, from / size);
            let mut pieces: SmallVec<[_; 16]> =
                self.moves().filter(|&(other, ..)| other / 16 == to / 16).map(piece).collect();
            pieces.arrange();
            pieces.dedup();
            let Pick::From(source, _) = self.bytes[to] else { return None };
            let slot = pieces
                .iter()
                .position(|&piece| piece == (source.into(), from / size))
                .filter(|_| pieces.len() <= 16 / size)?;
            Some(to / 16 * 16 + slot * size + from % size)
        });
        let plan = plan.filter(|(first, _)| first.is_cheap(cx))?;
        self.fire(cx, self.attempt(cx, &CROSS_FIRST), |cx| {
            self.after(cx, plan, "as the next step cannot cross between 128-bit halves")
        })
    }

    /// The half of its sources that all of these places take their bytes from, if there is only one.
    fn only_half(&self, places: std::ops::Range<usize>) -> Option<usize> {
        let mut halves = self.moves().filter(|(to, ..)| places.contains(to)).map(|(.., from)| from / 16);
        let first = halves.next().unwrap_or(places.start / 16);
        halves.all(|half| half == first).then_some(first)
    }

    /// Each half is made where its lanes lie, and the two are then brought together. An interleave's other result takes
    /// the other halves of the same two vectors.
    fn halves_last(&self, cx: &mut Builder) -> Option<NodeId> {
        let homes = [self.only_half(0..16)?, self.only_half(16..32)?];
        let part = |half: usize| {
            self.with(|at| match self.byte(16 * half + at % 16) {
                Byte::Of(source, from) => Byte::Of(source, from % 16 + at as u32 / 16 * 16),
                byte => byte,
            })
        };
        let parts = [part(0), part(1)];
        let is_whole = |&source: &NodeId| cx.graph[source].ty.size() > 128;
        if self.sources.len() != 2 || !self.sources.iter().all(is_whole) || !parts.iter().all(|part| part.is_cheap(cx))
        {
            return None;
        }
        let joined =
            |parts: &[NodeId]| self.with(|to| Byte::Of(parts[to / 16], (16 * homes[to / 16] + to % 16) as u32));
        joined(&self.sources).is_cheap(cx).then_some(())?;
        self.fire(cx, self.attempt(cx, &CROSS_LAST), |cx| {
            let parts = parts.map(|part| part.lower_as_step(cx, "within each 128 bits, as that is all it can reach"));
            joined(&parts).lower(cx)
        })
    }

    /// Likewise for quarters, which AVX2 can put in any order.
    fn quarters_last(&self, cx: &mut Builder) -> Option<NodeId> {
        let (mut taken, mut places) = ([0; 2], [0; 4]);
        for (quarter, place) in places.iter_mut().enumerate() {
            let half = self.only_half(8 * quarter..8 * quarter + 8)?;
            *place = Some(16 * half + 8 * taken[half]).filter(|_| taken[half] < 2)?;
            taken[half] += 1;
        }
        let is_possible = cx.target.features.has(Feature::Avx2) && !self.has_zeros();
        let plan = self.through(|to, _| Some(places[to / 8] + to % 8)).filter(|_| is_possible)?;
        self.fire(cx, self.attempt(cx, &CROSS_LAST), |cx| self.after(cx, plan, "gathered within each half first"))
    }

    /// Lanes that lie in different places of two vectors are blended where they are, and then moved together.
    fn blend_first(&self, cx: &mut Builder) -> Option<NodeId> {
        let (blend, places) = self.through(|_, from| Some(from))?;
        let keeps_all = self.moves().all(|(to, _, from)| blend.byte(from) == self.byte(to));
        if self.sources.len() != 2 || !keeps_all || !cx.target.features.has(Feature::Avx2) {
            return None;
        }
        self.fire(cx, self.attempt(cx, &MERGE_FIRST), |cx| self.after(cx, (blend, places), "still to be put in order"))
    }

    /// With a copy whose halves have changed places, every byte is within reach in one vector or the other.
    fn with_swapped_halves(&self, cx: &mut Builder) -> Option<NodeId> {
        let [source] = self.sources[..] else { return None };
        self.fire(cx, self.attempt(cx, &CROSS_FIRST), |cx| {
            cx.remark(|| "Small lanes cannot cross between halves, so 78 picks the 64-bit lanes 2,3,0,1 to bring them within reach.".to_owned());
            let swapped = cx.as_part(|| format!("{source} with its halves swapped"), |cx| self.instruction(cx, isa::VPERMQ, 0x4e, &[source]));
            let near = |to: usize| match self.byte(to) {
                Byte::Of(_, from) if from as usize / 16 != to / 16 => Byte::Of(swapped, from ^ 16),
                byte => byte,
            };
            self.with(near).lower(cx)
        })
    }

    fn split(&self, cx: &mut Builder) -> Option<NodeId> {
        self.fire(cx, self.attempt(cx, &SPLIT), |cx| {
            cx.remark(|| "Most shuffles stay within 128 bits, so each half is made by itself.".to_owned());
            let [low, high] = [0, 16].map(|start| {
                let in_half = |at: usize| match self.byte(start + at) {
                    Byte::Of(source, from) if cx.graph[source].ty.size() > 128 => Byte::Of(
                        cx.make(op::HALF, cx.graph[source].ty.half(), (from / 16).into(), &[source]),
                        from % 16,
                    ),
                    byte => byte,
                };
                let bytes: Vec<Byte> = (0..16).map(in_half).collect();
                Shuffle::new(self.root, self.ty.half(), bytes.into_iter())
                    .lower_as_step(cx, if start == 0 { "for the low half" } else { "for the high half" })
            });
            let low = cx.cast(op::VIEW, self.ty, low);
            if cx.graph.is_undefined(high) { low } else { insert_half(cx, low, high, 1) }
        })
    }
}
