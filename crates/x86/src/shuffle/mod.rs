//! The search for instructions that move lanes.
//!
//! Every shuffle is seen as bytes, whatever its lanes, so that one search serves all types. It looks for a single
//! instruction first, and then for ways to take the shuffle apart into simpler ones.

mod moved;
mod narrow;
mod reasons;
mod single;
mod steps;
mod wide;

pub use moved::moved_bytes;
pub use single::single_instructions;

use crate::build;
use crate::features::Feature;
use crate::lanes::{Pick, Picks};
use crate::subtarget::Builder;
use crate::table::isa;
use smallvec::SmallVec;
use whyasm_codegen::graph::Lane;
use whyasm_codegen::graph::op;
use whyasm_codegen::text::Append;
use whyasm_rules::{Attempt, NodeId, Op, PassRule, Ty, pass_rules};

pass_rules! {
    NOTHING = required Select "x86.shuffle.nothing" "The lanes are where they are wanted already.";
    BROADCAST = optional Select "x86.shuffle.broadcast" "One instruction copies the lowest lane to every lane.";
    REPEAT = optional Select "x86.shuffle.repeat" "One instruction repeats each even or each odd lane.";
    EXTEND = optional Select "x86.shuffle.extend" "The low lanes with zeros between them are a zero extension."
        llvm "lowerShuffleAsZeroOrAnyExtend in Target/X86/X86ISelLowering.cpp";
    SHIFT = optional Select "x86.shuffle.shift" "Lanes that all move the same distance, with zeros behind them, are a shift.";
    BLEND = optional Select "x86.shuffle.blend" "Lanes that stay in place, each from one vector or the other, are a blend."
        llvm "lowerShuffleAsBlend in Target/X86/X86ISelLowering.cpp";
    UNPACK = required Select "x86.shuffle.unpack" "Lanes that alternate between the low or the high halves of two vectors are an interleave.";
    PERMUTE = required Select "x86.shuffle.permute" "One instruction picks these lanes by the bits of a constant.";
    INSERT = optional Select "x86.shuffle.insert" "One 32-bit lane moves, and the others stay or are cleared.";
    ALIGN = optional Select "x86.shuffle.align" "The end of one vector followed by the start of another is one instruction.";
    HALVES = optional Select "x86.shuffle.halves" "Whole 128-bit halves are moved by one instruction.";
    PACK = optional Select "x86.shuffle.pack" "The low halves of all lanes are gathered by a pack, once each value is sure to fit its half."
        llvm "LowerTruncateVecPack in Target/X86/X86ISelLowering.cpp";
    MASK = required Select "x86.shuffle.mask" "Lanes that must be zero, or come from another vector, are cleared with a constant mask.";
    LOOK_UP = optional Select "x86.shuffle.look-up" "A constant vector of lane numbers tells one instruction where each lane comes from."
        llvm "lowerShuffleWithPSHUFB in Target/X86/X86ISelLowering.cpp";
    TWO_SOURCES = optional Select "x86.shuffle.two-sources" "XOP picks any lanes of two vectors in one instruction.";
    MERGE_FIRST = optional Select "x86.shuffle.merge-first" "One instruction brings all the wanted lanes into one register, and a second puts them in order."
        llvm "lowerShuffleAsBlendAndPermute in Target/X86/X86ISelLowering.cpp";
    MERGE_LAST = required Select "x86.shuffle.merge-last" "Each vector's lanes are put in order on their own, and the results are merged.";
    WORDS = required Select "x86.shuffle.words" "SSE2 moves 16-bit lanes only within each 64 bits, so pairs of them are moved across before or after.";
    BYTES = required Select "x86.shuffle.bytes" "SSE2 cannot pick bytes, so they are widened to 16 bits, shuffled, and packed again.";
    CROSS_FIRST = optional Select "x86.shuffle.cross-first" "Most instructions stay within each 128 bits, so the lanes are first brought into the right half."
        llvm "lowerShuffleAsLanePermuteAndPermute in Target/X86/X86ISelLowering.cpp";
    CROSS_LAST = optional Select "x86.shuffle.cross-last" "The lanes are put in order within each 128 bits, and whole halves or quarters are then moved to their places.";
    SPLIT = required Select "x86.shuffle.split" "Each 128-bit half of the result is shuffled on its own.";
}

/// The bytes that a vector is to hold.
#[derive(Clone, Debug)]
struct Shuffle {
    /// The node that the decisions are about.
    root: NodeId,
    ty: Ty,
    sources: SmallVec<[NodeId; 2]>,
    bytes: Picks,
    /// What it is for, if it is a step towards another shuffle. It only explains.
    aim: Option<&'static str>,
}

/// Selects a shuffle, a zero extension or a pack.
pub fn select(cx: &mut Builder, id: NodeId) -> NodeId {
    let ty = cx.graph[id].ty;
    let (mut bytes, mut last) = (Vec::with_capacity(ty.bytes() as usize), Byte::Any);
    // The bytes of a lane move together, unless it is extended or comes from constants.
    let within = if cx.graph[id].op == op::ZEXT_LOW { 0 } else { (ty.bits / 8).max(1) - 1 };
    for at in 0..ty.bytes() {
        last = match last {
            Byte::Of(source, before) if at & within != 0 && cx.graph[source].op != op::BUILD => {
                Byte::Of(source, before + 1)
            }
            _ => step_back(cx, id, at).unwrap_or(Byte::Any),
        };
        bytes.push(last);
    }
    look_through(cx, id, ty, bytes).lower(cx)
}

/// Selects a vector of these lanes, which come from at most two registers.
pub fn select_lanes(cx: &mut Builder, root: NodeId, ty: Ty, lanes: &[Lane]) -> NodeId {
    let size = ty.bits / 8;
    let bytes = (0..ty.bytes()).map(|at| {
        lanes[(at / size) as usize].map_or(Byte::Any, |(source, lane)| Byte::Of(source, lane * size + at % size))
    });
    Shuffle::new(root, ty, bytes).lower(cx)
}

/// `vector` with its low (0) or high (1) half replaced.
pub fn insert_half(cx: &mut Builder, vector: NodeId, half: NodeId, which: i64) -> NodeId {
    let ty = cx.graph[vector].ty;
    let opcode = if ty.is_int() && cx.target.features.has(Feature::Avx2) { isa::VINSERTI128 } else { isa::VINSERTF128 };
    cx.make(opcode, ty, which & 1, &[vector, half])
}

/// A byte of a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Byte {
    Any,
    Zero,
    Of(NodeId, u32),
}

/// Where a byte of `id` comes from, if `id` only moves bytes.
fn step_back(cx: &Builder, id: NodeId, at: u32) -> Option<Byte> {
    let node = &cx.graph[id];
    let size = (node.ty.bits / 8).max(1);
    let (lane, within) = (at / size, at % size);
    let found = match node.op {
        op::SHUFFLE | op::CONCAT => {
            cx.graph.moved_lane(id, lane)?.map_or(Byte::Any, |(source, lane)| Byte::Of(source, lane * size + within))
        }
        op::HALF if node.payload == 0 => Byte::Of(node.operands[0], at),
        op::ZEXT_LOW => match cx.graph[node.operands[0]].ty.bits / 8 {
            narrow if within < narrow => Byte::Of(node.operands[0], lane * narrow + within),
            _ => Byte::Zero,
        },
        op::PACK => {
            let count = node.ty.lanes() / 2;
            Byte::Of(node.operands[(lane / count) as usize], lane % count * 2 * size + within)
        }
        _ => return None,
    };
    let Byte::Of(mut source, at) = found else { return Some(found) };
    while let (op::BITCAST, &[inner]) = (cx.graph[source].op, cx.graph[source].operands.as_slice())
        && cx.graph[inner].ty.is_vector()
    {
        source = inner;
    }
    Some(match cx.graph.constant_lane(source, 8 * at / cx.graph[source].ty.bits) {
        _ if cx.graph.is_undefined(source) => Byte::Any,
        Some(0) => Byte::Zero,
        _ => Byte::Of(source, at),
    })
}

/// Takes in the shuffles below one, as long as that leaves a shuffle that is no harder than the two were.
fn look_through(cx: &mut Builder, root: NodeId, ty: Ty, mut bytes: Vec<Byte>) -> Shuffle {
    let mut best = Shuffle::new(root, ty, bytes.iter().copied());
    let can_pick_bytes = cx.target.features.has(Feature::Ssse3) && ty.size() == 128;
    for _ in 0..8 {
        let mut deeper = best.sources.iter().filter(|&&source| step_back(cx, source, 0).is_some()).map(|&inner| {
            let follow = |&byte: &Byte| {
                if let Byte::Of(source, at) = byte
                    && source == inner
                {
                    step_back(cx, inner, at).unwrap_or(byte)
                } else {
                    byte
                }
            };
            let bytes: Vec<Byte> = bytes.iter().map(follow).collect();
            (inner, Shuffle::new(root, ty, bytes.iter().copied()), bytes)
        });
        let is_better = |(inner, merged, _): &(NodeId, Shuffle, Vec<Byte>)| {
            let fits = merged.sources.len() <= 2
                && merged.bytes.iter().all(|pick| !matches!(pick, Pick::From(_, at) if u32::from(*at) >= ty.bytes()));
            fits && (merged.is_cheap(cx) || can_pick_bytes && merged.sources.len() == 1 && cx.is_used_once(*inner))
        };
        let Some((_, merged, merged_bytes)) = deeper.find(is_better) else { break };
        (best, bytes) = (merged, merged_bytes);
    }
    best
}

/// The same picks in lanes twice as wide, if neighbours always move together.
fn doubled(lanes: &[Pick]) -> Option<Picks> {
    let mut wide = [Pick::Any; 32];
    for (place, pair) in wide.iter_mut().zip(lanes.chunks_exact(2)) {
        *place = match (pair[0], pair[1]) {
            (Pick::Any, Pick::Any) => Pick::Any,
            (Pick::Any | Pick::Zero, Pick::Any | Pick::Zero) => Pick::Zero,
            (Pick::From(source, at), next)
                if at % 2 == 0 && (next == Pick::Any || next == Pick::From(source, at + 1)) =>
            {
                Pick::From(source, at / 2)
            }
            (Pick::Any, Pick::From(source, at)) if at % 2 == 1 => Pick::From(source, at / 2),
            _ => return None,
        };
    }
    Some(Picks::from_buf_and_len(wide, wide.len().min(lanes.len() / 2)))
}

impl Shuffle {
    fn new(root: NodeId, ty: Ty, bytes: impl Iterator<Item = Byte>) -> Self {
        let (mut sources, mut last) = (SmallVec::<[NodeId; 2]>::new(), None);
        let pick = |byte| match (byte, last) {
            (Byte::Any, _) => Pick::Any,
            (Byte::Zero, _) => Pick::Zero,
            (Byte::Of(source, at), Some((known, number))) if source == known => Pick::From(number, at as u8),
            (Byte::Of(source, at), _) => {
                let number = sources.iter().position(|&known| known == source).unwrap_or(sources.len());
                sources.extend((number == sources.len()).then_some(source));
                last = Some((source, number as u8));
                Pick::From(number as u8, at as u8)
            }
        };
        let bytes = bytes.map(pick).collect();
        Self { root, ty, sources, bytes, aim: None }
    }

    fn width(&self) -> usize {
        self.bytes.len()
    }

    fn byte(&self, at: usize) -> Byte {
        match self.bytes[at] {
            Pick::Any => Byte::Any,
            Pick::Zero => Byte::Zero,
            Pick::From(source, at) => Byte::Of(self.sources[usize::from(source)], at.into()),
        }
    }

    /// Another shuffle of the same type, with the bytes that `byte` gives for each place.
    fn with(&self, byte: impl FnMut(usize) -> Byte) -> Self {
        Self { aim: self.aim, ..Self::new(self.root, self.ty, (0..self.width()).map(byte)) }
    }

    fn has_zeros(&self) -> bool {
        self.bytes.contains(&Pick::Zero)
    }

    /// Each place that takes a byte, with that byte's source and place.
    fn moves(&self) -> impl Iterator<Item = (usize, usize, usize)> + Clone {
        let moved = |(to, pick): (usize, &Pick)| {
            if let Pick::From(source, from) = *pick { Some((to, source.into(), from.into())) } else { None }
        };
        self.bytes.iter().enumerate().filter_map(moved)
    }

    fn is_in_place(&self) -> bool {
        self.moves().all(|(to, _, from)| to == from)
    }

    fn crosses_halves(&self) -> bool {
        self.moves().any(|(to, _, from)| to / 16 != from / 16)
    }

    /// The shuffle in lanes of `size` bytes, if it moves only whole ones.
    fn lanes(&self, size: usize) -> Option<Picks> {
        (0..size.ilog2()).try_fold(Picks::from_slice(&self.bytes), |lanes, _| doubled(&lanes))
    }

    /// The widest lanes, in bytes, that it moves whole.
    fn grain(&self) -> usize {
        1 << std::iter::successors(doubled(&self.bytes), |lanes| doubled(lanes)).take(3).count()
    }

    fn is_trivial(&self) -> bool {
        self.sources.is_empty() || self.sources.len() == 1 && self.is_in_place() && !self.has_zeros()
    }

    /// The scalar that it holds, if it has that in its lowest lane and zeros above, as a move into the register leaves.
    fn lone_scalar(&self, cx: &Builder) -> Option<NodeId> {
        let built = Some(&cx.graph[*self.sources.first()?]).filter(|node| node.op == op::BUILD && node.ty.is_int())?;
        let (size, scalar) = (built.ty.bits as usize / 8, built.operands[0]);
        let is_right = |(at, pick): (usize, &Pick)| match *pick {
            Pick::From(source, from) => source == 0 && usize::from(from) == at && at < size,
            Pick::Zero => at >= size,
            Pick::Any => true,
        };
        let is_alone = built.operands[1..].iter().all(|&lane| cx.graph.is_undefined(lane));
        let is_moved_whole = (4..=usize::from(cx.target.features.word_bytes())).contains(&size) && self.width() == 16;
        (is_alone && is_moved_whole && self.has_zeros() && self.bytes.iter().enumerate().all(is_right))
            .then_some(scalar)
    }

    /// Whether it takes at most one instruction, and no constant.
    fn is_cheap(&self, cx: &Builder) -> bool {
        self.is_trivial() || self.has_single_instruction(cx)
    }

    fn attempt(&self, cx: &Builder, rule: &'static PassRule) -> Attempt {
        cx.attempt(rule, self.root).saying(|| self.describe(cx))
    }

    /// Builds the result of an attempt, if it fires, and says what that gives if it is only a step.
    fn fire(&self, cx: &mut Builder, attempt: Attempt, build: impl FnOnce(&mut Builder) -> NodeId) -> Option<NodeId> {
        cx.fire(attempt, |cx| {
            let (first_new, built) = (cx.graph.node_count(), build(cx));
            if let Some(aim) = self.aim.filter(|_| cx.journal.settings.draws()) {
                let lanes = self.in_words(&cx.graph);
                cx.name_part(built, first_new, || format!("{lanes}, {aim}"));
            }
            built
        })
    }

    fn lower_as_step(self, cx: &mut Builder, aim: &'static str) -> NodeId {
        Self { aim: Some(aim), ..self }.lower(cx)
    }

    fn describe(&self, cx: &Builder) -> String {
        let (size, names) = (self.grain(), self.sources.iter().map(|&source| cx.name_of(source)).collect::<Vec<_>>());
        let mut text = String::with_capacity(128);
        text.push_str("the ");
        text.put_number(8 * size as i64);
        text.push_str("-bit lanes are");
        for pick in self.lanes(size).iter().flatten() {
            match *pick {
                Pick::Any => text.push_str(" _"),
                Pick::Zero => text.push_str(" 0"),
                Pick::From(source, at) => {
                    text.put(&[" ", &names[usize::from(source)], "["]);
                    text.put_number(at);
                    text.push(']');
                }
            }
        }
        text
    }

    fn instruction(&self, cx: &mut Builder, opcode: Op, immediate: i64, operands: &[NodeId]) -> NodeId {
        cx.make(opcode, self.ty, immediate, operands)
    }

    /// A source as a value of this shuffle's size, in lanes of `lane`.
    fn source_as(&self, cx: &mut Builder, index: usize, lane: Ty) -> NodeId {
        let (source, ty) = (self.sources[index], self.ty.recut(lane));
        cx.cast(if cx.graph[source].ty.size() == ty.size() { op::BITCAST } else { op::VIEW }, ty, source)
    }

    /// A constant with a value for each lane of `size` bytes.
    fn constant(&self, cx: &mut Builder, size: usize, lanes: impl IntoIterator<Item = i64>) -> NodeId {
        cx.ints(self.ty.recut(Ty::int(8 * size as u32)), lanes)
    }

    fn lower(&self, cx: &mut Builder) -> NodeId {
        let found = if self.is_trivial() {
            cx.fire(cx.attempt(&NOTHING, self.root).remarking(String::new), |cx| match self.sources[..] {
                [] if self.has_zeros() => cx.int(self.ty, 0),
                [] => cx.poison(self.ty),
                _ => self.source_as(cx, 0, self.ty.lane()),
            })
        } else if let Some(scalar) = self.lone_scalar(cx) {
            cx.fire(cx.attempt(&NOTHING, self.root).remarking(String::new), |cx| build::in_register(cx, scalar))
        } else if self.sources.len() > 2 {
            self.merge_last(cx)
        } else if self.width() > 16 {
            self.lower_wide(cx)
        } else {
            self.single_instruction(cx).or_else(|| self.lower_in_steps(cx))
        };
        let result = found.unwrap_or_else(|| cx.misuse(self.ty, format!("no shuffle where {}", self.describe(cx))));
        cx.cast(op::BITCAST, self.ty, result)
    }
}
