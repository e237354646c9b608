//! Moves lanes by treating them as bit fields of words.

use crate::code::ops::{Pseudo, immediate};
use crate::subtarget::Builder;
use crate::table::isa;
use smallvec::SmallVec;
use whyasm_codegen::graph::{Operands, Predicate, low_bits, op};
use whyasm_rules::{NodeId, Op, RuleValue, Ty, pass_rules};

pass_rules! {
    FIELDS = required Select "hexagon.lanes.fields" "A lane is a bit field, so each word of a vector is put together from fields of other words.";
    SIGNS = required Select "hexagon.lanes.signs" "The top bit of each lane is shifted to its place in an integer.";
    ONE_STEP = optional Select "hexagon.lanes.shuffle" "One instruction interleaves the lanes of two pairs, or keeps every other one.";
}

const WORD: Ty = Ty::int(32);

/// Equal, greater and greater without a sign; for bytes, halfwords and words; of two pairs, and with a constant.
const COMPARISONS: [[(Op, Op); 3]; 3] = [
    [(isa::VCMPB_EQ, isa::VCMPB_EQ_I), (isa::VCMPH_EQ, isa::VCMPH_EQ_I), (isa::VCMPW_EQ, isa::VCMPW_EQ_I)],
    [(isa::VCMPB_GT, isa::VCMPB_GT_I), (isa::VCMPH_GT, isa::VCMPH_GT_I), (isa::VCMPW_GT, isa::VCMPW_GT_I)],
    [(isa::VCMPB_GTU, isa::VCMPB_GTU_I), (isa::VCMPH_GTU, isa::VCMPH_GTU_I), (isa::VCMPW_GTU, isa::VCMPW_GTU_I)],
];

/// Instructions on two pairs, and for each byte of the result, its byte among theirs, in the order they are written.
const SHUFFLES: [(Op, [u8; 8]); 6] = [
    (isa::SHUFFEB, [8, 0, 10, 2, 12, 4, 14, 6]),
    (isa::SHUFFOB, [9, 1, 11, 3, 13, 5, 15, 7]),
    (isa::SHUFFEH, [8, 9, 0, 1, 12, 13, 4, 5]),
    (isa::SHUFFOH, [10, 11, 2, 3, 14, 15, 6, 7]),
    (isa::VTRUNEWH, [8, 9, 12, 13, 0, 1, 4, 5]),
    (isa::VTRUNOWH, [10, 11, 14, 15, 2, 3, 6, 7]),
];

#[derive(Clone, Copy)]
enum Lane {
    Undefined,
    Constant(i64),
    Scalar(NodeId),
    /// A vector, and the lowest bit of the lane in it.
    Bits(NodeId, u32),
}

/// The low (0) or high (1) word of a vector.
pub fn word(cx: &mut Builder, vector: NodeId, index: u32) -> NodeId {
    let size = cx.graph[vector].ty.size();
    let whole = cx.cast(op::BITCAST, Ty::int(size), vector);
    if size == 64 { cx.half_of(whole, index.min(1)) } else { whole }
}

pub fn constant_bits(cx: &mut Builder, constant: NodeId) -> NodeId {
    let ty = cx.graph[constant].ty;
    let lane = |lane: u32| {
        (cx.graph.constant_lane(constant, lane).unwrap_or(0) & low_bits(ty.bits) as i64).unbounded_shl(lane * ty.bits)
    };
    let bits = (0..ty.lanes()).map(lane).fold(0, |bits, lane| bits | lane);
    cx.int(Ty::int(ty.size().max(1)), bits)
}

fn scalar_lane(cx: &Builder, scalar: NodeId) -> Lane {
    match cx.graph[scalar].op {
        op::POISON | op::UNDEF => Lane::Undefined,
        op::CONST => Lane::Constant(cx.graph[scalar].payload),
        op::EXTRACT => vector_lane(cx, cx.graph[scalar].operands[0], cx.graph[scalar].payload as u32),
        _ => Lane::Scalar(scalar),
    }
}

fn vector_lane(cx: &Builder, vector: NodeId, lane: u32) -> Lane {
    let node = &cx.graph[vector];
    match node.op {
        op::POISON | op::UNDEF => Lane::Undefined,
        op::CONST => Lane::Constant(node.payload),
        op::BUILD if cx.graph.is_constant(vector) || cx.is_used_once(vector) => {
            scalar_lane(cx, node.operands[lane as usize])
        }
        _ => Lane::Bits(vector, lane * node.ty.bits),
    }
}

fn lanes(cx: &Builder, id: NodeId) -> Option<SmallVec<[Lane; 8]>> {
    let node = &cx.graph[id];
    let (count, operands) = (node.ty.lanes(), &node.operands);
    let lane = |at: u32| match node.op {
        op::BUILD => Some(scalar_lane(cx, operands[at as usize])),
        op::INSERT if i64::from(at) == node.payload => Some(scalar_lane(cx, operands[1])),
        op::INSERT => Some(vector_lane(cx, operands[0], at)),
        op::PACK => Some(vector_lane(cx, operands[(2 * at / count) as usize], at % (count / 2))),
        _ => Some(cx.graph.moved_lane(id, at)?.map_or(Lane::Undefined, |(vector, lane)| vector_lane(cx, vector, lane))),
    };
    (0..count).map(lane).collect()
}

pub fn select(cx: &mut Builder, id: NodeId) -> Option<NodeId> {
    let ty = cx.graph[id].ty;
    match cx.graph[id].op {
        op::SIGNS => cx.fire_rule(&SIGNS, id, |cx| signs(cx, cx.graph[id].operands[0], ty)),
        op::BUILD | op::INSERT | op::PACK | op::SHUFFLE | op::HALF | op::CONCAT => {
            let lanes = lanes(cx, id)?;
            one_step(cx, id, &lanes).or_else(|| {
                cx.fire_rule(&FIELDS, id, |cx| {
                    cx.remark(|| format!("The lanes are {}-bit fields of ordinary registers.", ty.bits));
                    let whole = if cx.graph.is_constant(id) {
                        constant_bits(cx, id)
                    } else {
                        let words: Operands =
                            lanes.chunks((32 / ty.bits) as usize).map(|lanes| assemble(cx, lanes, ty.bits)).collect();
                        cx.pair_all(&words)
                    };
                    cx.cast(op::VIEW, ty, whole)
                })
            })
        }
        _ => None,
    }
}

fn one_step(cx: &mut Builder, id: NodeId, lanes: &[Lane]) -> Option<NodeId> {
    let ty = Some(cx.graph[id].ty).filter(|ty| ty.size() == 64 && ty.bits < 32)?;
    let width = ty.bits / 8;
    let sources = |bytes: &[u8; 8]| {
        let mut sources = [None; 2];
        for (byte, at) in bytes.iter().map(|&byte| u32::from(byte)).zip(0u32..) {
            match lanes[(at / width) as usize] {
                Lane::Undefined => {}
                Lane::Bits(vector, bit) if cx.graph[vector].ty.size() == 64 && bit / 8 + at % width == byte % 8 => {
                    (*sources[(byte / 8) as usize].get_or_insert(vector) == vector).then_some(())?;
                }
                _ => return None,
            }
        }
        Some([sources[0].or(sources[1])?, sources[1].or(sources[0])?])
    };
    let (opcode, operands) = SHUFFLES.iter().find_map(|(opcode, bytes)| Some((*opcode, sources(bytes)?)))?;
    cx.fire_rule(&ONE_STEP, id, |cx| cx.make(opcode, ty, 0, &operands))
}

/// Bits of one word that go to another together.
#[derive(Clone, Copy)]
struct Field {
    source: NodeId,
    from: u32,
    to: u32,
    width: u32,
}

fn fields(cx: &mut Builder, lanes: &[Lane], bits: u32) -> SmallVec<[Field; 4]> {
    let constant = |(lane, index): (&Lane, u32)| {
        if let Lane::Constant(value) = lane { (value & low_bits(bits) as i64) << (index * bits) } else { 0 }
    };
    let constants = lanes.iter().zip(0..).map(constant).sum();
    let mut fields: SmallVec<[Field; 4]> = SmallVec::new();
    for (&lane, to) in lanes.iter().zip((0..).step_by(bits as usize)) {
        let (source, from) = match lane {
            Lane::Undefined => continue,
            Lane::Constant(_) => (cx.int(WORD, constants), to),
            Lane::Scalar(scalar) => (cx.cast(op::VIEW, WORD, scalar), 0),
            Lane::Bits(vector, at) => (word(cx, vector, at / 32), at % 32),
        };
        match fields.last_mut() {
            Some(last) if last.source == source && last.from + to == last.to + from => last.width = to + bits - last.to,
            _ => fields.push(Field { source, from, to, width: bits }),
        }
    }
    fields
}

/// One word of a vector.
fn assemble(cx: &mut Builder, lanes: &[Lane], bits: u32) -> NodeId {
    let fields = fields(cx, lanes, bits);
    let shifted = |cx: &mut Builder, source, from: u32, to: u32| match from.cmp(&to) {
        std::cmp::Ordering::Equal => source,
        std::cmp::Ordering::Less => cx.binary_with(op::SHL, source, (to - from).into()),
        std::cmp::Ordering::Greater => cx.binary_with(op::LSHR, source, (from - to).into()),
    };
    if let [low, high] = fields[..]
        && low.to + low.width <= 16
        && high.to >= 16
        && [low, high].iter().all(|field| field.from % 16 == field.to % 16)
    {
        let opcode = [isa::COMBINE_LL, isa::COMBINE_LH, isa::COMBINE_HL, isa::COMBINE_HH]
            [(high.from / 16 * 2 + low.from / 16) as usize];
        return cx.make(opcode, WORD, 0, &[high.source, low.source]);
    }
    if fields.len() > 2
        && fields
            .iter()
            .all(|field| field.source == fields[0].source && field.width == 8 && field.from == 24 - field.to)
    {
        return cx.make(isa::SWIZ, WORD, 0, &[fields[0].source]);
    }
    // The others are inserted into the word that has most bits in place, or needs only a shift.
    let is_with =
        |start: Field, field: &Field| field.source == start.source && field.from + start.to == field.to + start.from;
    let worth =
        |&&start: &&Field| (fields.iter().filter(|field| is_with(start, field)).count(), start.from == start.to);
    let Some(&start) = fields.iter().max_by_key(worth) else { return cx.intern(op::UNDEF, WORD, 0, &[]) };
    let role = || format!("{} shifted, so that bit {} is at bit {}", start.source, start.from, start.to);
    let first = cx.as_part(role, |cx| shifted(cx, start.source, start.from, start.to));
    fields.iter().filter(|field| !is_with(start, field)).fold(first, |word, field| {
        let operands = [
            word,
            cx.as_part(
                || format!("the bits of {} from bit {} on, moved down to be inserted", field.source, field.from),
                |cx| shifted(cx, field.source, field.from, 0),
            ),
            immediate(cx, field.width.into()),
            immediate(cx, field.to.into()),
        ];
        let role = || format!("a word of the vector, with {} more bits inserted at bit {}", field.width, field.to);
        cx.as_part(role, |cx| cx.make(isa::INSERT, WORD, 0, &operands))
    })
}

fn signs(cx: &mut Builder, vector: NodeId, ty: Ty) -> NodeId {
    let from = cx.graph[vector].ty;
    let zero = cx.int(WORD, 0);
    let gathered = (0..from.lanes()).fold(zero, |gathered, lane| {
        let top = (lane + 1) * from.bits - 1;
        let source = word(cx, vector, top / 32);
        let operands = [
            gathered,
            cx.as_part(
                || format!("the top bit of lane {lane}, moved down to bit 0"),
                |cx| cx.binary_with(op::LSHR, source, (top % 32).into()),
            ),
            immediate(cx, 1),
            immediate(cx, lane.into()),
        ];
        let role = || format!("the top bits so far, with that of lane {lane} at bit {lane}");
        cx.as_part(role, |cx| cx.make(isa::INSERT, WORD, 0, &operands))
    });
    cx.resize(op::ZEXT, ty.bits, gathered)
}

/// Whether the comparison's instruction answers the opposite question.
pub fn is_opposite(predicate: Predicate) -> bool {
    predicate == Predicate::NE || !predicate.is_equality() && predicate.accepts(std::cmp::Ordering::Equal)
}

/// The predicate with a bit for each byte of a comparison of pairs, or of its opposite.
pub fn test(cx: &mut Builder, compare: NodeId) -> NodeId {
    let node = cx.graph[compare].clone();
    let (op::ICMP, &[a, b], 64, bits @ (8 | 16 | 32)) =
        (node.op, node.operands.as_slice(), node.ty.size(), node.ty.bits)
    else {
        return cx.misuse(Ty::BOOL, "a test of lanes from what is not a comparison of pairs".into());
    };
    let asked = Predicate::from_raw(node.payload);
    let predicate = if is_opposite(asked) { asked.inverse() } else { asked };
    let (a, b) = if predicate.accepts(std::cmp::Ordering::Less) { (b, a) } else { (a, b) };
    let order = if predicate.is_equality() {
        0
    } else if predicate.is_signed() {
        1
    } else {
        2
    };
    let (of_pairs, with_constant) = COMPARISONS[order][(bits / 16) as usize];
    let role = || {
        format!(
            "whether {a} {} {b} in each lane, as a predicate bit for each byte",
            if order == 0 { "==" } else { ">" }
        )
    };
    cx.as_part(role, |cx| match cx.graph.constant(b).filter(|value| (0..128).contains(value)) {
        Some(value) => {
            let value = immediate(cx, value);
            cx.make(with_constant, Ty::BOOL, 0, &[a, value])
        }
        None => cx.make(of_pairs, Ty::BOOL, 0, &[a, b]),
    })
}

/// The operation of a node on short vectors, done on pairs whose high words are anything.
pub fn in_pair(cx: &mut Builder, id: NodeId) -> NodeId {
    let node = cx.graph[id].clone();
    if !op::is_lanewise(node.op) || node.operands.iter().any(|&operand| cx.graph[operand].ty.size() != 32) {
        return cx.misuse(node.ty, "a pair's operation of what is not on short vectors".into());
    }
    let doubled = |ty: Ty| ty.with_lanes(2 * ty.lanes());
    let mut widen = |(at, &operand): (usize, &NodeId)| match (cx.graph[operand].op, doubled(cx.graph[operand].ty)) {
        (op::CONST, ty) => cx.int(ty, cx.graph[operand].payload),
        (op::ICMP, _) if node.op == op::SELECT && at == 0 => in_pair(cx, operand),
        (_, ty) => cx.as_part(
            || format!("{operand}, as the low half of a pair"),
            |cx| cx.make(Pseudo::Widen.op(), ty, 0, &[operand]),
        ),
    };
    let operands: Operands = node.operands.iter().enumerate().map(&mut widen).collect();
    cx.make(node.op, doubled(node.ty), node.payload, &operands)
}

/// The pair of two short vectors, which may be the halves of one already.
pub fn joined(cx: &mut Builder, low: NodeId, high: NodeId) -> NodeId {
    let whole = |half: NodeId, index| {
        (cx.graph[half].op == op::HALF && cx.graph[half].payload == index).then(|| cx.graph[half].operands[0])
    };
    match whole(low, 0) {
        Some(pair) if whole(high, 1) == Some(pair) => pair,
        _ if cx.graph.is_undefined(high) => cx.make(Pseudo::Widen.op(), Ty::int(64), 0, &[low]),
        _ => {
            let words = [low, high].map(|half| word(cx, half, 0));
            cx.pair_all(&words)
        }
    }
}

pub fn reversed(cx: &mut Builder, vector: NodeId) -> NodeId {
    let ty = cx.graph[vector].ty;
    let lanes: Vec<_> = (0..ty.lanes()).rev().map(|lane| Some((vector, lane))).collect();
    if ty.is_vector() { cx.gather(ty, &lanes) } else { vector }
}
