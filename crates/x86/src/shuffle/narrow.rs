//! Shuffles of 8-bit and 16-bit lanes from one vector, without a byte look-up.

use super::{BYTES, Byte, Shuffle, WORDS};
use crate::lanes::Pick;
use crate::subtarget::Builder;
use crate::table::isa;
use smallvec::SmallVec;
use whyasm_ir::Arrange;
use whyasm_rules::NodeId;

impl Shuffle {
    /// One source, in 16-bit lanes.
    pub(super) fn words(&self, cx: &mut Builder) -> Option<NodeId> {
        let words = self.lanes(2).filter(|_| self.width() == 16)?;
        let stays_in_half = self.moves().all(|(to, _, from)| to / 8 == from / 8);
        // The place of an item among the distinct ones, if there are at most two.
        let slot = |item: usize, items: &mut dyn Iterator<Item = usize>| {
            let mut distinct: SmallVec<[usize; 8]> = items.collect();
            distinct.arrange();
            distinct.dedup();
            distinct.iter().position(|&other| other == item).filter(|_| distinct.len() <= 2)
        };
        let low_first = || self.through(|to, from| Some(if to < 8 { to } else { from }));
        let pairs_first = || {
            self.through(|to, from| {
                let pairs = &mut self.moves().filter(|&(other, ..)| other / 8 == to / 8).map(|(.., from)| from / 4);
                Some(to / 8 * 8 + 4 * slot(from / 4, pairs)? + from % 4)
            })
        };
        let pairs_last = || {
            let lane = |pick: Pick| if let Pick::From(_, lane) = pick { Some(usize::from(lane)) } else { None };
            let pair = |to: usize| {
                (
                    lane(words[to / 4 * 2]).or(lane(words[to / 4 * 2 + 1])),
                    lane(words[to / 4 * 2 + 1]).or(lane(words[to / 4 * 2])),
                )
            };
            let key = |to: usize| 8 * pair(to).0.unwrap_or(0) + pair(to).1.unwrap_or(0);
            self.through(|to, from| {
                let pairs = &mut self.moves().filter(|&(.., other)| other / 8 == from / 8).map(|(to, ..)| key(to));
                (pair(to).0? / 4 == pair(to).1? / 4).then_some(from / 8 * 8 + 4 * slot(key(to), pairs)? + to % 4)
            })
        };
        let plan = if stays_in_half {
            low_first()
        } else {
            let (before, after) = (pairs_first(), pairs_last());
            if after.as_ref().is_some_and(|(first, _)| first.is_cheap(cx)) { after } else { before.or(after) }
        };
        self.fire(cx, self.attempt(cx, &WORDS), |cx| match plan {
            Some(plan) => self.after(cx, plan, "as SSE2 picks 16-bit lanes only within 64 bits at a time"),
            None => {
                let from_half = |half: usize| {
                    self.with(|at| {
                        if matches!(self.bytes[at], Pick::From(_, from) if usize::from(from) / 8 == half) {
                            self.byte(at)
                        } else {
                            Byte::Any
                        }
                    })
                };
                let parts = [0, 1].map(|half| {
                    from_half(half).lower_as_step(cx, "as SSE2 picks 16-bit lanes only within 64 bits at a time")
                });
                self.with(|at| {
                    if let Pick::From(_, from) = self.bytes[at] {
                        Byte::Of(parts[usize::from(from / 8)], at as u32)
                    } else {
                        Byte::Any
                    }
                })
                .lower(cx)
            }
        })
    }

    /// One source, in bytes.
    pub(super) fn bytes_as_words(&self, cx: &mut Builder) -> Option<NodeId> {
        let source = *self.sources.first().filter(|_| self.width() == 16)?;
        let is_doubled = self.bytes.chunks(2).all(|pair| pair[0] == pair[1] || pair.contains(&Pick::Any));
        self.fire(cx, self.attempt(cx, &BYTES), |cx| {
            let beside = if is_doubled { source } else { cx.int(self.ty, 0) };
            cx.remark(|| match is_doubled {
                true => {
                    "Each byte is wanted in both halves of a 16-bit lane, which unpacking with itself does.".to_owned()
                }
                false => {
                    "SSE2 cannot pick single bytes, so they are widened to 16 bits, moved, and packed again.".to_owned()
                }
            });
            let widened = [(isa::PUNPCKLBW, "low"), (isa::PUNPCKHBW, "high")].map(|(opcode, side)| {
                let role = || {
                    format!(
                        "the {side} bytes of {source}, each {}",
                        if is_doubled { "doubled" } else { "widened to 16 bits" }
                    )
                };
                cx.as_part(role, |cx| self.instruction(cx, opcode, 0, &[source, beside]))
            });
            let word = |pick: Pick, within: usize| match pick {
                Pick::From(_, from) => {
                    Byte::Of(widened[usize::from(from / 8)], u32::from(from % 8) * 2 + within as u32)
                }
                _ => Byte::Any,
            };
            if is_doubled {
                return self.with(|at| word(self.bytes[at], at % 2)).lower(cx);
            }
            let halves = [0, 8].map(|start| self.with(|at| word(self.bytes[start + at / 2], at % 2)));
            let halves = [0, 1].map(|half| {
                halves[if halves[half].sources.is_empty() { 1 - half } else { half }]
                    .clone()
                    .lower_as_step(cx, "to be packed into bytes again")
            });
            self.instruction(cx, isa::PACKUSWB, 0, &halves)
        })
    }
}
