//! Lanes that are held within a narrower type's range and then narrowed, however the IR spells that.

use super::{is_narrow, register_bits};
use crate::features::Feature;
use crate::subtarget::Builder;
use crate::table::isa;
use whyasm_codegen::graph::{Graph, Predicate, op, sign_extended};
use whyasm_rules::{NodeId, Op, RuleValue, Ty};

/// The low bits of a value that is held between two signed limits.
#[derive(Clone, Copy)]
struct Clamp {
    value: NodeId,
    least: i64,
    most: i64,
}

impl Clamp {
    /// The limits that a value has of itself.
    fn natural(graph: &Graph, value: NodeId) -> Self {
        let (bits, known) = (graph[value].ty.bits, graph.known(value));
        let reach = 1 << (bits - known.sign_bits).min(62);
        Self { value, least: if known.leading_zeros(bits) > 0 { 0 } else { -reach }, most: reach - 1 }
    }

    /// Likewise, from the limits of its operands if it is a difference that cannot wrap.
    fn closest(graph: &Graph, value: NodeId) -> Self {
        let (op::SUB, &[a, b], 2..) = (graph[value].op, &graph[value].operands[..], graph.known(value).sign_bits)
        else {
            return Self::natural(graph, value);
        };
        let [a, b] = [a, b].map(|operand| Self::natural(graph, operand));
        Self { value, least: a.least - b.most, most: a.most - b.least }
    }

    fn at_least(self, limit: i64) -> Option<Self> {
        (limit <= self.most).then_some(Self { least: self.least.max(limit), ..self })
    }

    fn at_most(self, limit: i64) -> Option<Self> {
        (limit >= self.least).then_some(Self { most: self.most.min(limit), ..self })
    }

    fn of(graph: &Graph, id: NodeId, depth: u32) -> Self {
        let node = &graph[id];
        let inner = |at: usize| depth.checked_sub(1).map(|depth| Self::of(graph, node.operands[at], depth));
        // Under a truncation the limits are those of a wider value.
        let whole = || inner(0).filter(|clamp| graph[clamp.value].ty == node.ty).zip(graph.constant(node.operands[1]));
        let found = match node.op {
            op::TRUNC => inner(0),
            op::SMAX => whole().and_then(|(clamp, limit)| clamp.at_least(limit)),
            op::SMIN => whole().and_then(|(clamp, limit)| clamp.at_most(limit)),
            op::UMIN => whole().filter(|(clamp, _)| clamp.least >= 0).and_then(|(clamp, limit)| clamp.at_most(limit)),
            op::SELECT => [1, 2].into_iter().find_map(|at| {
                let replacement = graph.constant(node.operands[at])?;
                inner(3 - at)?.chosen(graph, node.operands[0], at == 1, replacement, node.ty.bits)
            }),
            _ => None,
        };
        found.unwrap_or_else(|| Self::closest(graph, id))
    }

    /// With a constant of `bits` in its place wherever a test comes out as `outcome`.
    fn chosen(self, graph: &Graph, test: NodeId, outcome: bool, replacement: i64, bits: u32) -> Option<Self> {
        let (op::ICMP, &[tested, bound]) = (graph[test].op, &graph[test].operands[..]) else { return None };
        let bound = graph.constant(bound).filter(|_| tested == self.value)?;
        // The test parts the values below this from the others.
        let (border, is_below) = match Predicate::from_raw(graph[test].payload) {
            Predicate::SLT => (bound, outcome),
            Predicate::SGT => (bound.checked_add(1)?, !outcome),
            _ => return None,
        };
        let limit = [border.checked_sub(1)?, border].into_iter().find(|&it| sign_extended(it, bits) == replacement)?;
        let is_within = (self.least..=self.most).contains(&limit);
        (if is_below { self.at_least(limit) } else { self.at_most(limit) }).filter(|_| is_within)
    }
}

/// The value that this one is the saturation of, to a signed or an unsigned range.
pub fn saturated(cx: &Builder, id: NodeId, is_signed: bool) -> Option<NodeId> {
    let (ty, clamp) = (cx.graph[id].ty, Clamp::of(&cx.graph, id, 4));
    let from = cx.graph[clamp.value].ty.bits;
    if !ty.is_vector() || !matches!((ty.bits, from), (8, 16) | (8 | 16, 32)) {
        return None;
    }
    let (natural, least) = (Clamp::closest(&cx.graph, clamp.value), -i64::from(is_signed) << (ty.bits - 1));
    let wanted = natural.at_least(least)?.at_most(least + (1 << ty.bits) - 1)?;
    let limits = |clamp: Clamp| (clamp.least, clamp.most);
    (limits(clamp) == limits(wanted) && limits(clamp) != limits(natural)).then_some(clamp.value)
}

/// The saturating operation that a saturation is, if it is of a sum or a difference of narrow values.
pub fn operation(cx: &Builder, id: NodeId, is_signed: bool) -> Option<(Op, [NodeId; 2])> {
    let (wide, bits) = (&cx.graph[saturated(cx, id, is_signed)?], cx.graph[id].ty.bits);
    let (op @ (op::ADD | op::SUB), &[a, b]) = (wide.op, &wide.operands[..]) else { return None };
    let is_product = |it: NodeId| is_signed && bits == 16 && super::products::has_factors(cx, it, 8);
    let fits = |it: NodeId| is_narrow(cx, it, bits, is_signed) || is_product(it);
    let operations = [[op::UADD_SAT, op::USUB_SAT], [op::SADD_SAT, op::SSUB_SAT]];
    (fits(a) && fits(b)).then_some((operations[usize::from(is_signed)][usize::from(op == op::SUB)], [a, b]))
}

pub fn by_operation(cx: &mut Builder, id: NodeId, is_signed: bool) -> NodeId {
    let ty = cx.graph[id].ty;
    let Some((op, operands)) = operation(cx, id, is_signed) else { return misuse(cx, ty) };
    let [a, b] = operands.map(|wide| cx.cast(op::TRUNC, ty, wide));
    cx.binary(op, a, b)
}

pub fn can_pack(cx: &Builder, ty: Ty, is_signed: bool) -> bool {
    is_signed || ty.bits == 8 || cx.target.features.has(Feature::Sse41)
}

pub fn by_packs(cx: &mut Builder, id: NodeId, is_signed: bool) -> NodeId {
    let ty = cx.graph[id].ty;
    let Some(mut value) = saturated(cx, id, is_signed) else { return misuse(cx, ty) };
    if cx.graph[value].ty.bits == 32 {
        let is_last = ty.bits == 16;
        let instruction = if is_last && !is_signed { isa::PACKUSDW } else { isa::PACKSSDW };
        let first_new = cx.graph.node_count();
        value = pack(cx, instruction, value);
        if is_last {
            return value;
        }
        cx.name_part(value, first_new, || "the lanes held to 16 signed bits, on the way to 8".to_owned());
    }
    pack(cx, if is_signed { isa::PACKSSWB } else { isa::PACKUSWB }, value)
}

/// Of 32-bit lanes that fit a byte.
pub fn packed_to_bytes(cx: &mut Builder, wide: NodeId) -> NodeId {
    let words = cx.as_part(|| "those bytes in 16-bit lanes".to_owned(), |cx| pack(cx, isa::PACKSSDW, wide));
    pack(cx, isa::PACKUSWB, words)
}

fn misuse(cx: &mut Builder, ty: Ty) -> NodeId {
    cx.misuse(ty, "a saturation of what is not one".into())
}

/// Halves the width of every lane.
fn pack(cx: &mut Builder, instruction: Op, wide: NodeId) -> NodeId {
    let ty = cx.graph[wide].ty;
    if !ty.is_vector() || !matches!(ty.bits, 16 | 32) {
        return cx.misuse(ty, format!("a pack of a {ty}"));
    }
    let size = ty.size().next_power_of_two().max(256) / 2;
    let (count, narrow) = (size / ty.bits, Ty::int(ty.bits / 2).with_lanes(2 * size / ty.bits));
    let low = cx.slice(wide, 0, count);
    let halves = [low, if ty.lanes() > count { cx.slice(wide, count, count) } else { low }];
    let packed = if size > register_bits(cx) {
        let [low, high] = halves.map(|half| pack(cx, instruction, half));
        cx.join(low, high)
    } else {
        // Each 128 bits of the result have their lanes from those bits of the first operand, and then of the second.
        let (packed, run) = (cx.make(instruction, narrow, 0, &halves), 128 / ty.bits);
        let place = |lane: u32| Some((packed, lane % count / run * 2 * run + lane / count * run + lane % run));
        cx.gather(narrow, &(0..narrow.lanes()).map(place).collect::<Vec<_>>())
    };
    cx.slice(packed, 0, ty.lanes())
}
