//! Takes the constants out of the indices of addresses, so that `a[i]` and `a[i + 1]` have one base.
//!
//! It runs before any rule, while each sum still has the IR's promise that it does not wrap.

use crate::address::{join, split};
use crate::hardware::access::{LOCAL_REACH, Segment};
use crate::hardware::space;
use crate::subtarget::Builder;
use rustc_hash::FxHashMap;
use smallvec::smallvec;
use whyasm_codegen::graph::{Access, Atomic, Graph, Operands, low_bits, op, sign_extended};
use whyasm_ir::Flags;
use whyasm_rules::{NodeId, pass_rules};

pass_rules! {
    INDEX = optional Combine "amdgpu.address.index" "A constant that is added to an index is added to the address instead, where the offset field takes it and neighbours share the rest."
        llvm "ConstantOffsetExtractor::find in Transforms/Scalar/SeparateConstOffsetFromGEP.cpp";
}

/// So many operations deep a constant is sought.
const DEPTH: u32 = 7;

/// How the value at hand is extended on its way to the address.
#[derive(Clone, Copy, PartialEq)]
enum Extension {
    None,
    Zero,
    Sign,
}

/// An operation through which a constant can be taken out.
enum Step {
    /// The second operand counts with this sign.
    Sum(i64),
    Scaled(i64),
    Cast(Extension),
}

fn step(graph: &Graph, id: NodeId, extension: Extension) -> Option<Step> {
    let (node, promises) = (&graph[id], graph.facts(id).promises);
    if node.ty.is_vector() || node.ty.bits > 64 {
        return None;
    }
    let constant = node.operands.get(1).and_then(|&second| graph.constant(second));
    // What is left of an unsigned sum is no larger than the sum. What is left of a signed one may overflow.
    let is_exact = match extension {
        Extension::None => true,
        Extension::Zero => promises.has(Flags::NUW),
        Extension::Sign => promises.has(Flags::NSW) && node.op == op::ADD && constant.is_some(),
    };
    let is_disjoint = || {
        let zeros = node.operands.iter().fold(0, |zeros, &operand| zeros | graph.known(operand).zeros);
        promises.has(Flags::DISJOINT) || zeros == low_bits(node.ty.bits)
    };
    match node.op {
        op::ADD if is_exact => Some(Step::Sum(1)),
        op::OR if is_disjoint() && (extension != Extension::Sign || constant.is_some()) => Some(Step::Sum(1)),
        op::SUB if extension == Extension::None => Some(Step::Sum(-1)),
        op::MUL if is_exact => Some(Step::Scaled(number(graph, node.operands[1], extension)?)),
        op::SHL if is_exact => {
            constant.filter(|by| (0..node.ty.bits.into()).contains(by)).map(|by| Step::Scaled(1 << by))
        }
        op::ZEXT if extension != Extension::Sign => Some(Step::Cast(Extension::Zero)),
        op::SEXT if extension != Extension::Zero => Some(Step::Cast(Extension::Sign)),
        op::TRUNC if extension == Extension::None => Some(Step::Cast(extension)),
        _ => None,
    }
}

fn number(graph: &Graph, id: NodeId, extension: Extension) -> Option<i64> {
    let mask = if extension == Extension::Zero { low_bits(graph[id].ty.bits) as i64 } else { -1 };
    graph.constant(id).map(|value| value & mask)
}

/// What the constants in a value add to it.
fn constant_in(graph: &Graph, id: NodeId, extension: Extension, depth: u32) -> i64 {
    let inner = |index: usize, extension| constant_in(graph, graph[id].operands[index], extension, depth - 1);
    match step(graph, id, extension).filter(|_| depth > 0) {
        Some(Step::Sum(sign)) => inner(0, extension).wrapping_add(inner(1, extension).wrapping_mul(sign)),
        Some(Step::Scaled(factor)) => inner(0, extension).wrapping_mul(factor),
        Some(Step::Cast(extension)) => inner(0, extension),
        None => number(graph, id, extension).unwrap_or(0),
    }
}

/// The value without those constants, if anything is left, and what they add. A new node may merge with an old one and
/// take a promise from it, so that may be less than [`constant_in`] has found.
fn take_apart(cx: &mut Builder, id: NodeId, extension: Extension, depth: u32) -> (Option<NodeId>, i64) {
    let Some(step) = step(&cx.graph, id, extension).filter(|_| depth > 0) else {
        return number(&cx.graph, id, extension).map_or((Some(id), 0), |constant| (None, constant));
    };
    let node = cx.graph[id].clone();
    let mut inner = |index: usize, extension| take_apart(cx, node.operands[index], extension, depth - 1);
    let (operands, constant): (Option<Operands>, i64) = match step {
        Step::Sum(sign) => {
            let ((first, one), (second, other)) = (inner(0, extension), inner(1, extension));
            let constant = one.wrapping_add(other.wrapping_mul(sign));
            match (first, second) {
                (_, None) => return (first, constant),
                (None, _) if sign > 0 => return (second, constant),
                (_, Some(second)) => (Some(smallvec![first.unwrap_or_else(|| cx.int(node.ty, 0)), second]), constant),
            }
        }
        Step::Scaled(factor) => {
            let (rest, constant) = inner(0, extension);
            (rest.map(|rest| smallvec![rest, node.operands[1]]), constant.wrapping_mul(factor))
        }
        Step::Cast(extension) => {
            let (rest, constant) = inner(0, extension);
            (rest.map(|rest| smallvec![rest]), constant)
        }
    };
    let rest = operands.map(|operands| {
        if node.has_operands(&operands) {
            return id;
        }
        let op = if node.op == op::OR { op::ADD } else { node.op };
        let build = |cx: &mut Builder| cx.in_block(node.block, |cx| cx.intern(op, node.ty, 0, &operands));
        cx.serving(id, |cx| cx.as_part(|| format!("{id} without its constant part"), build))
    });
    (rest, constant)
}

/// The constant of an access's address, if that lies deeper than its last sum and the offset field holds it.
fn hidden_constant(cx: &Builder, access: NodeId) -> Option<i64> {
    let (graph, node) = (&cx.graph, &cx.graph[access]);
    let space = match node.op {
        op::LOAD | op::STORE => Access::unpack(node.payload).space,
        op::ATOMIC => Atomic::unpack(node.payload).access.space,
        _ => return None,
    };
    // The other kinds of access take an offset only if the rest of the address is known to be in range.
    let reach = match space {
        space::LOCAL => LOCAL_REACH,
        space::GLOBAL | space::CONSTANT => Segment::Global.reach(cx.target.chip.generation),
        _ => return None,
    };
    let address = *node.operands.get(1)?;
    let constant = sign_extended(constant_in(graph, address, Extension::None, DEPTH), graph[address].ty.bits);
    (constant != split(graph, address).1 && reach.contains(&constant)).then_some(constant)
}

pub fn expose_constants(cx: &mut Builder) {
    cx.count_uses();
    let live = (0..).map(NodeId).zip(&cx.uses).filter(|&(_, &uses)| uses > 0);
    let found: FxHashMap<NodeId, i64> = live.filter_map(|(id, _)| Some((id, hidden_constant(cx, id)?))).collect();
    if found.is_empty() {
        return;
    }
    cx.map_nodes(|cx, id, operands| {
        let Some(&constant) = found.get(&id) else { return cx.copy(id, operands) };
        let (address, mut operands) = (operands[1], Operands::from_slice(operands));
        let attempt = (cx.attempt(&INDEX, address))
            .saying(|| format!("the constants within {address} come to {constant} bytes, which are added last"))
            .remarking(|| "The index's constant is left to the offset field of the access.".to_owned());
        let rebuilt = cx.fire(attempt, |cx| {
            let (base, constant) = take_apart(cx, address, Extension::None, DEPTH);
            join(cx, Flags::default(), cx.graph[address].ty, base, constant)
        });
        operands[1] = rebuilt.unwrap_or(address);
        cx.copy(id, &operands)
    });
}
