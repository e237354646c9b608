//! Takes a shuffle that stays within each 128 bits apart into simpler ones.

use super::{BLEND, Byte, LOOK_UP, MASK, MERGE_FIRST, MERGE_LAST, PACK, Shuffle, TWO_SOURCES, reasons};
use crate::features::Feature;
use crate::lanes::Pick;
use crate::subtarget::Builder;
use crate::table::{isa, row};
use smallvec::SmallVec;
use whyasm_codegen::graph::op;
use whyasm_rules::{NodeId, Ty};

type Strategy = fn(&Shuffle, &mut Builder) -> Option<NodeId>;

/// Cheapest first. Each returns at once if the shuffle is not of its kind.
const STRATEGIES: [Strategy; 12] = [
    Shuffle::mask_in_place,
    Shuffle::pack_fitting,
    Shuffle::look_up,
    Shuffle::two_sources,
    Shuffle::merge_first,
    Shuffle::pack_masked,
    Shuffle::interleave_last,
    Shuffle::extend_in_steps,
    Shuffle::mask_last,
    Shuffle::merge_last,
    Shuffle::words,
    Shuffle::bytes_as_words,
];

impl Shuffle {
    pub(super) fn lower_in_steps(&self, cx: &mut Builder) -> Option<NodeId> {
        STRATEGIES.iter().find_map(|strategy| strategy(self, cx))
    }

    /// The bytes that come from `sources`, with `others` in the place of the rest.
    fn only(&self, sources: &[NodeId], others: Byte) -> Self {
        self.with(|at| match self.byte(at) {
            Byte::Of(source, _) if !sources.contains(&source) => others,
            Byte::Zero => others,
            byte => byte,
        })
    }

    /// Bytes that stay in place are kept by `and`, and those of two vectors joined by `or`.
    fn mask_in_place(&self, cx: &mut Builder) -> Option<NodeId> {
        if !self.is_in_place() {
            return None;
        }
        if let ([a, b], false, true) = (&self.sources[..], self.has_zeros(), self.has_byte_blend(cx))
            && let Some(blended) = self.fire(cx, self.attempt(cx, &BLEND), |cx| {
                cx.remark(|| {
                    "The bytes are in their places already, so a constant mask says which vector each is from."
                        .to_owned()
                });
                let mask =
                    self.constant(cx, 1, self.bytes.iter().map(|pick| -i64::from(matches!(pick, Pick::From(1, _)))));
                self.instruction(cx, isa::PBLENDVB, 0, &[*a, *b, mask])
            })
        {
            return Some(blended);
        }
        self.fire(cx, self.attempt(cx, &MASK), |cx| {
            cx.remark(|| "The lanes are in their places already, so a mask of all ones keeps the wanted ones and clears the rest.".to_owned());
            let size = self.grain();
            let lanes = self.lanes(size).unwrap_or_default();
            let masked = |index: usize| {
                let mask = self.constant(
                    cx,
                    size,
                    lanes
                        .iter()
                        .map(|pick| -i64::from(matches!(*pick, Pick::From(source, _) if usize::from(source) == index))),
                );
                let source = self.source_as(cx, index, Ty::int(8 * size as u32));
                cx.as_part(|| format!("the wanted lanes alone, from {}", self.sources[index]), |cx| cx.binary(op::AND, source, mask))
            };
            let kept: SmallVec<[NodeId; 2]> = (0..self.sources.len()).map(masked).collect();
            kept[1..].iter().fold(kept[0], |all, &next| cx.as_part(|| "both parts merged".to_owned(), |cx| cx.binary(op::OR, all, next)))
        })
    }

    /// Before AVX, its mask must be in xmm0.
    fn has_byte_blend(&self, cx: &Builder) -> bool {
        cx.target.features.has(if self.width() > 16 { Feature::Avx2 } else { Feature::Avx })
    }

    fn mask_last(&self, cx: &mut Builder) -> Option<NodeId> {
        if !self.has_zeros() {
            return None;
        }
        self.fire(cx, self.attempt(cx, &MASK), |cx| {
            let moved = self.only(&self.sources, Byte::Any).lower_as_step(cx, "before the other lanes are cleared");
            self.with(|at| if let Byte::Of(..) = self.byte(at) { Byte::Of(moved, at as u32) } else { self.byte(at) })
                .lower(cx)
        })
    }

    /// The size of the narrow lanes and the sources of the two halves, if it takes the low half of every lane in order.
    pub(super) fn as_pack(&self, place: impl Fn(usize) -> (usize, usize)) -> Option<(usize, [usize; 2])> {
        [1, 2].into_iter().filter(|_| !self.has_zeros()).find_map(|size| {
            let mut sides = [None; 2];
            for (to, source, from) in self.moves() {
                let (side, narrow) = place(to);
                if from != narrow / size * 2 * size + narrow % size || *sides[side].get_or_insert(source) != source {
                    return None;
                }
            }
            Some((size, [sides[0].or(sides[1])?, sides[1].or(sides[0])?]))
        })
    }

    fn as_pack_within_halves(&self) -> Option<(usize, [usize; 2])> {
        self.as_pack(|to| (to % 16 / 8, to / 16 * 8 + to % 8))
    }

    /// A pack that needs nothing done first, because the values are known to fit.
    fn pack_fitting(&self, cx: &mut Builder) -> Option<NodeId> {
        let (size, sides) = self.as_pack_within_halves()?;
        let bits = 8 * size as u32;
        let all = |holds: &dyn Fn(NodeId) -> bool| {
            self.sources.iter().all(|&source| cx.graph[source].ty.bits == 2 * bits && holds(source))
        };
        let opcode = match (
            all(&|source| cx.graph.known(source).sign_bits > bits),
            all(&|source| cx.graph.known(source).leading_zeros(2 * bits) >= bits),
        ) {
            (true, _) => [isa::PACKSSWB, isa::PACKSSDW][size - 1],
            (_, true) if size == 1 || cx.target.features.has(Feature::Sse41) => {
                [isa::PACKUSWB, isa::PACKUSDW][size - 1]
            }
            _ => return None,
        };
        let remark = || {
            format!(
                "A pack clamps each lane to {bits} bits, which changes nothing here, as the values are known to fit."
            )
        };
        self.fire(cx, self.attempt(cx, &PACK).remarking(remark), |cx| {
            self.instruction(cx, opcode, 0, &sides.map(|side| self.sources[side]))
        })
    }

    fn pack_masked(&self, cx: &mut Builder) -> Option<NodeId> {
        let (size, sides) = self.as_pack_within_halves()?;
        let (bits, is_unsigned) = (8 * size as i64, size == 1 || cx.target.features.has(Feature::Sse41));
        self.fire(cx, self.attempt(cx, &PACK), |cx| {
            cx.remark(|| match is_unsigned {
                true => format!(
                    "A pack clamps each lane to {bits} bits, so a mask of {} first makes sure that the values fit.",
                    (1 << bits) - 1
                ),
                false => format!(
                    "SSE2's pack clamps to {bits} signed bits, so two shifts first extend the sign of the low {bits}."
                ),
            });
            let operands = sides.map(|side| {
                let source = self.sources[side];
                let low_bits = || format!("the low {bits} bits of {source}, ready to be packed");
                let wide = self.source_as(cx, side, Ty::int(2 * bits as u32));
                if is_unsigned {
                    return cx.as_part(low_bits, |cx| cx.binary_with(op::AND, wide, (1 << bits) - 1));
                }
                let raised = cx.as_part(
                    || format!("the low {bits} bits of {source} on top"),
                    |cx| cx.binary_with(op::SHL, wide, bits),
                );
                cx.as_part(low_bits, |cx| cx.binary_with(op::ASHR, raised, bits))
            });
            self.instruction(
                cx,
                if is_unsigned { [isa::PACKUSWB, isa::PACKUSDW][size - 1] } else { isa::PACKSSDW },
                0,
                &operands,
            )
        })
    }

    /// For each lane of `size` bytes, its number among the lanes of its half of both sources; 0x80 for none.
    fn numbers(&self, cx: &mut Builder, size: usize) -> NodeId {
        let per_half = 16 / size as i64;
        cx.remark(|| reasons::look_up(&self.lanes(size).unwrap_or_default(), size, 16 / size));
        let number = |pick: Pick| match pick {
            Pick::From(source, lane) => i64::from(source) * per_half + i64::from(lane) % per_half,
            _ => {
                if size == 1 {
                    0x80
                } else {
                    0
                }
            }
        };
        self.constant(cx, size, self.lanes(size).into_iter().flatten().map(number))
    }

    fn look_up(&self, cx: &mut Builder) -> Option<NodeId> {
        let [source] = self.sources[..] else { return None };
        let (opcode, size, feature) = match self.width() {
            32 if self.grain() >= 4 && !self.has_zeros() => (isa::VPERMILPS_BY, 4, Feature::Avx),
            32 => (isa::PSHUFB, 1, Feature::Avx2),
            _ => (isa::PSHUFB, 1, Feature::Ssse3),
        };
        self.fire(cx, cx.target.features.require(self.attempt(cx, &LOOK_UP), feature, "pshufb"), |cx| {
            let numbers = self.numbers(cx, size);
            self.instruction(cx, opcode, 0, &[source, numbers])
        })
    }

    fn two_sources(&self, cx: &mut Builder) -> Option<NodeId> {
        let [a, b] = self.sources[..] else { return None };
        let is_words = self.grain() >= 4 && !self.has_zeros() && (self.ty.is_float() || self.width() > 16);
        if !is_words && self.width() > 16 {
            return None;
        }
        // A byte look-up in two vectors is XOP's alone, and no reader would miss it elsewhere.
        if !is_words && !cx.target.features.has(Feature::Xop) {
            return None;
        }
        let (opcode, size) = if is_words { (isa::VPERMIL2PS, 4) } else { (isa::VPPERM, 1) };
        self.fire(
            cx,
            cx.target.features.require(self.attempt(cx, &TWO_SOURCES), Feature::Xop, row(opcode).mnemonic),
            |cx| {
                let numbers = self.numbers(cx, size);
                self.instruction(cx, opcode, 0, &[a, b, numbers])
            },
        )
    }

    /// Tries a blend, the interleaves, a rotation and a two-source permute, for one that keeps every wanted byte.
    fn merge_first(&self, cx: &mut Builder) -> Option<NodeId> {
        if self.sources.len() != 2 {
            return None;
        }
        let size = self.grain();
        let can_pick_bytes = cx.target.features.has(if self.width() > 16 { Feature::Avx2 } else { Feature::Ssse3 });
        // Each gives the place, within its half, that a source's byte has after the merge.
        let rank = |source: usize, from: usize| {
            let earlier = |lane: &usize| self.moves().any(|(_, other, at)| other == source && at % 16 / 4 == *lane);
            (0..from / 4).filter(earlier).count()
        };
        let turn = |source: usize| {
            self.moves().filter(|&(_, other, _)| other == source).map(|(.., from)| from % 16).min().unwrap_or(0)
        };
        let turns = [turn(0), turn(1)];
        let interleaved = |lanes: usize| {
            move |source: usize, from: usize| from % 8 / lanes * 2 * lanes + source * lanes + from % lanes
        };
        let placings: [&dyn Fn(usize, usize) -> usize; 6] = [
            &|_, from| from,
            &interleaved(size),
            &interleaved(8),
            &|source, from| 8 * source + 4 * rank(source, from) + from % 4,
            &|_, from| (from + 16 - turns[0]) % 16,
            &|_, from| (from + 16 - turns[1]) % 16,
        ];
        let (first, place) = placings.into_iter().find_map(|place| {
            let mut bytes = vec![Byte::Any; self.width()];
            for (_, source, from) in self.moves() {
                *bytes[from / 16 * 16..][..16].get_mut(place(source, from % 16))? =
                    Byte::Of(self.sources[source], from as u32);
            }
            let first = self.with(|at| bytes[at]);
            let is_whole = self.moves().all(|(_, source, from)| {
                bytes[from / 16 * 16 + place(source, from % 16)] == Byte::Of(self.sources[source], from as u32)
            });
            let is_worth_it = size > 1 || can_pick_bytes || self.finishing(self.root, place).is_cheap(cx);
            (is_whole && is_worth_it && first.is_cheap(cx)).then_some((first, place))
        })?;
        self.fire(cx, self.attempt(cx, &MERGE_FIRST), |cx| {
            let merged = first.lower_as_step(cx, "still to be put in order");
            self.finishing(merged, place).lower(cx)
        })
    }

    /// What is left to do once `merged` holds each source's byte where `place` says.
    fn finishing(&self, merged: NodeId, place: &dyn Fn(usize, usize) -> usize) -> Self {
        self.with(|at| match self.bytes[at] {
            Pick::From(source, from) => {
                Byte::Of(merged, (usize::from(from) / 16 * 16 + place(source.into(), usize::from(from) % 16)) as u32)
            }
            _ => self.byte(at),
        })
    }

    /// Tries the interleaves and the two-source permute as the last step, for one whose inputs are cheap to make.
    fn interleave_last(&self, cx: &mut Builder) -> Option<NodeId> {
        if self.sources.len() + usize::from(self.has_zeros()) != 2 {
            return None;
        }
        // Each gives the operand, and the place in it, that a byte of a half of the result comes from.
        let interleaved =
            |size: usize, start: usize| move |to: usize| (to / size % 2, start + to / (2 * size) * size + to % size);
        let ways = [8, 4, 2, 1].into_iter().flat_map(|size| [interleaved(size, 0), interleaved(size, 8)]);
        let (inputs, way) = ways.into_iter().find_map(|way| {
            let mut bytes = [vec![Byte::Any; self.width()], vec![Byte::Any; self.width()]];
            (0..self.width()).for_each(|to| bytes[way(to % 16).0][to / 16 * 16 + way(to % 16).1] = self.byte(to));
            let inputs = bytes.map(|bytes| self.with(|at| bytes[at]));
            let is_simple =
                |input: &Self| input.sources.len() + usize::from(input.has_zeros()) == 1 && input.is_cheap(cx);
            inputs.iter().all(is_simple).then_some((inputs, way))
        })?;
        self.fire(cx, self.attempt(cx, &MERGE_LAST), |cx| {
            let inputs = inputs.map(|input| input.lower_as_step(cx, "ready to be interleaved"));
            self.with(|to| Byte::Of(inputs[way(to % 16).0], (to / 16 * 16 + way(to % 16).1) as u32)).lower(cx)
        })
    }

    /// Lanes with zeros or nothing between them are interleaved with those, one doubling at a time.
    fn extend_in_steps(&self, cx: &mut Builder) -> Option<NodeId> {
        if self.sources.len() != 1 || self.width() > 16 {
            return None;
        }
        let size = [4, 2].into_iter().find(|&size| self.moves().all(|(to, ..)| to / size % 2 == 0))?;
        let has_zeros = (0..16).any(|to| to / size % 2 == 1 && self.bytes[to] == Pick::Zero);
        let narrower = self.with(|at| if at < 8 { self.byte(at / size * 2 * size + at % size) } else { Byte::Any });
        if self.grain() >= size || !has_zeros {
            return None;
        }
        self.fire(cx, self.attempt(cx, &MERGE_LAST), |cx| {
            let narrow = narrower.lower_as_step(cx, "as lanes are widened one doubling at a time");
            self.with(|to| {
                if to / size % 2 == 0 {
                    Byte::Of(narrow, (to / (2 * size) * size + to % size) as u32)
                } else {
                    Byte::Zero
                }
            })
            .lower(cx)
        })
    }

    pub(super) fn merge_last(&self, cx: &mut Builder) -> Option<NodeId> {
        if self.sources.len() < 2 {
            return None;
        }
        let (first, second) = self.sources.split_at(self.sources.len() / 2);
        let merged_from = |parts: [NodeId; 2]| {
            self.with(|at| {
                if let Byte::Of(source, _) = self.byte(at) {
                    Byte::Of(parts[usize::from(second.contains(&source))], at as u32)
                } else {
                    self.byte(at)
                }
            })
        };
        let can_pick_bytes = cx.journal.is_on(&LOOK_UP)
            && cx.target.features.has(if self.width() > 16 { Feature::Avx2 } else { Feature::Ssse3 });
        // A byte look-up clears the other lanes for free, and then `or` merges.
        let clears = can_pick_bytes && self.grain() < 4 && !merged_from([first[0], second[0]]).is_cheap(cx);
        self.fire(cx, self.attempt(cx, &MERGE_LAST), |cx| {
            let parts = [first, second].map(|sources| {
                self.only(sources, if clears { Byte::Zero } else { Byte::Any }).lower_as_step(cx, "ready to be merged")
            });
            if !clears {
                return merged_from(parts).lower(cx);
            }
            cx.remark(|| "Each part has zeros where the other has its lanes, so an `or` merges them.".to_owned());
            let parts = parts.map(|part| cx.cast(op::BITCAST, self.ty.as_int(), part));
            cx.as_part(|| "both parts merged".to_owned(), |cx| cx.binary(op::OR, parts[0], parts[1]))
        })
    }

    /// Does the shuffle in two: `staged` says where the first step puts the byte that is wanted at a place.
    pub(super) fn through(&self, staged: impl Fn(usize, usize) -> Option<usize>) -> Option<(Self, Vec<usize>)> {
        let (mut bytes, mut places) = (vec![Byte::Any; self.width()], vec![0; self.width()]);
        for (to, _, from) in self.moves() {
            places[to] = staged(to, from)?;
            bytes[places[to]] = self.byte(to);
        }
        Some((self.with(|at| bytes[at]), places))
    }

    pub(super) fn after(&self, cx: &mut Builder, (first, places): (Self, Vec<usize>), aim: &'static str) -> NodeId {
        let staged = first.lower_as_step(cx, aim);
        self.with(
            |to| if let Pick::From(..) = self.bytes[to] { Byte::Of(staged, places[to] as u32) } else { self.byte(to) },
        )
        .lower(cx)
    }
}
