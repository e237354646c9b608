//! Finds the work of one instruction where the IR spells it in many steps.

pub mod bytes;
pub mod clamps;
pub mod lanes;
pub mod products;
pub mod sums;

use crate::features::Feature;
use crate::subtarget::Builder;
use crate::table::isa;
use whyasm_codegen::graph::op;
use whyasm_rules::{NodeId, Op, Ty};

/// The bits of the widest register that has instructions for integer lanes.
pub fn register_bits(cx: &Builder) -> u32 {
    if cx.target.features.has(Feature::Avx2) { 256 } else { 128 }
}

/// Whether narrowing a vector to lanes of so many bits takes no more than undoing how it was widened, and loses nothing.
pub fn is_narrow(cx: &Builder, id: NodeId, bits: u32, is_signed: bool) -> bool {
    let (node, known) = (&cx.graph[id], cx.graph.known(id));
    let is_widened = matches!(node.op, op::ZEXT | op::SEXT) && cx.graph[node.operands[0]].ty.bits <= bits;
    let spare = if is_signed { known.sign_bits - 1 } else { known.leading_zeros(node.ty.bits) };
    (is_widened || cx.graph.is_constant(id)) && spare + bits >= node.ty.bits
}

/// An instruction on two vectors of one size, a register at a time. Its result is as large, in lanes of `bits`.
pub fn by_registers(cx: &mut Builder, instruction: Op, bits: u32, [a, b]: [NodeId; 2]) -> NodeId {
    let ty = cx.graph[a].ty;
    if !ty.is_vector() || ty != cx.graph[b].ty || !ty.size().is_multiple_of(bits) || !128u32.is_multiple_of(ty.bits) {
        return cx.misuse(ty, format!("an instruction on the lanes of a {ty} and a {}", cx.graph[b].ty));
    }
    let size = ty.size().next_power_of_two().max(128);
    let result = if size > register_bits(cx) {
        let count = size / 2 / ty.bits;
        let [low, high] = [0, count].map(|first| {
            let halves = [a, b].map(|whole| cx.slice(whole, first, count));
            by_registers(cx, instruction, bits, halves)
        });
        cx.join(low, high)
    } else {
        let operands = [a, b].map(|short| cx.slice(short, 0, size / ty.bits));
        cx.make(instruction, Ty::int(bits).with_lanes(size / bits), 0, &operands)
    };
    cx.slice(result, 0, ty.size() / bits)
}

/// Rounded up.
pub fn average(cx: &mut Builder, operands: [NodeId; 2]) -> NodeId {
    let (instruction, bits) = if cx.graph[operands[0]].ty.bits == 8 { (isa::PAVGB, 8) } else { (isa::PAVGW, 16) };
    by_registers(cx, instruction, bits, operands)
}
