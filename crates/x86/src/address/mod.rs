//! The memory operands that rules ask for.

mod fitting;
mod form;

pub use form::{FIRST_SEGMENT, Form, Reference, SEGMENTS, describe};

use crate::features::{self, Features};
use crate::subtarget::Builder;
use fitting::Mode;
use whyasm_codegen::graph::{Access, Graph, op};
use whyasm_codegen::mir::SlotKind;
use whyasm_ir::ThreadModel;
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    MODE = optional Select "x86.address" "An address may be a base, plus an index times 1, 2, 4 or 8, plus a constant, so that arithmetic needs no instruction of its own."
        llvm "X86DAGToDAGISel::matchAddressRecursively in Target/X86/X86ISelDAGToDAG.cpp";
}

/// Whether the linker knows where a symbol lies, so that no table need be read.
pub fn is_direct(cx: &Builder, id: NodeId) -> bool {
    let (node, features) = (&cx.graph[id], cx.target.features);
    let is_local = || cx.graph.symbols[node.payload as usize].is_local;
    let is_fixed = !features.is(features::Mode::PositionIndependent);
    match node.op {
        op::SYMBOL => {
            is_local() || is_fixed && features.is(features::Mode::Bits32) && !features.is(features::Mode::Darwin)
        }
        op::THREAD_LOCAL => is_local() && is_fixed || thread_model(cx, id) == Some(ThreadModel::LocalExec),
        _ => true,
    }
}

fn thread_model(cx: &Builder, id: NodeId) -> Option<ThreadModel> {
    cx.graph.thread_models.get(&(cx.graph[id].payload as u32)).copied()
}

/// Whether a thread-local variable has its place before the program starts, or the IR says to take it so.
pub fn is_loaded_at_start(cx: &Builder, id: NodeId) -> bool {
    !cx.target.features.is(features::Mode::PositionIndependent)
        || thread_model(cx, id) >= Some(ThreadModel::InitialExec)
}

/// The address space of the thread's own block.
pub fn thread_space(features: Features) -> u32 {
    FIRST_SEGMENT + u32::from(!features.is(features::Mode::Bits32))
}

/// The memory operand of a load, a store, or anything else with operands memory and address.
pub fn memory(cx: &mut Builder, id: NodeId) -> NodeId {
    let node = cx.graph[id].clone();
    let (op::LOAD | op::STORE | op::PUSH_RESULT | op::POP_RESULT | op::PREFETCH, &[memory, address, ref value @ ..]) =
        (node.op, node.operands.as_slice())
    else {
        return cx.misuse(node.ty, format!("a memory operand of {}, which is not a load or a store", cx.name_of(id)));
    };
    let ty = value.first().map_or(if node.op == op::LOAD { node.ty } else { Ty::NOTHING }, |&value| cx.graph[value].ty);
    let access = if matches!(node.op, op::LOAD | op::STORE) { node.payload } else { 0 };
    operand(cx, ty, access, memory, address)
}

/// Where a plain load or store starts, and the memory that it finds.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub memory: NodeId,
    /// Absent among the arguments on the stack, each of which has a slot of its own.
    pub base: Option<NodeId>,
    pub space: u32,
    pub start: i64,
}

pub fn place_of(graph: &Graph, id: NodeId) -> Option<Place> {
    let (node, access) = (&graph[id], Access::unpack(graph[id].payload));
    let (op::LOAD | op::STORE, false, &[memory, address, ..]) = (node.op, access.volatile, &node.operands[..]) else {
        return None;
    };
    let (base, offset) = match (graph[address].op, &graph[address].operands[..]) {
        (op::ADD, &[base, by]) if let Some(by) = graph.constant(by) => (base, by),
        _ => (address, 0),
    };
    let (base, start) = match (graph[base].op == op::FRAME).then(|| graph.slots[graph[base].payload as usize].kind) {
        Some(SlotKind::Incoming(start)) => (None, start),
        _ => (Some(base), 0),
    };
    Some(Place { memory, base, space: access.space, start: offset.wrapping_add(start.into()) })
}

/// Whether these are plain loads, at one moment, of bytes that follow one another.
pub fn are_adjacent(graph: &Graph, loads: &[NodeId]) -> bool {
    let place = |id: NodeId| place_of(graph, id).filter(|_| graph[id].op == op::LOAD);
    let after =
        |id: NodeId| place(id).map(|it| Place { start: it.start.wrapping_add(graph[id].ty.bytes().into()), ..it });
    loads.windows(2).all(|two| after(two[0]).is_some_and(|next| Some(next) == place(two[1])))
}

/// The memory operand for loads that are adjacent.
pub fn memory_of_all(cx: &mut Builder, loads: &[NodeId]) -> NodeId {
    let first = cx.graph[loads[0]].clone();
    let ty = first.ty.with_lanes(loads.len() as u32);
    if !are_adjacent(&cx.graph, loads) {
        return cx.misuse(ty, "one memory operand of what are not adjacent loads".into());
    }
    operand(cx, ty, first.payload, first.operands[0], first.operands[1])
}

/// The operand for an access of `ty` at `address`.
pub fn operand(cx: &mut Builder, ty: Ty, access: i64, memory: NodeId, address: NodeId) -> NodeId {
    let mode = Mode::of(cx, address, Some(Access::unpack(access)));
    if mode.covered.is_empty() {
        return mode.node(cx, ty, access, memory);
    }
    let attempt =
        cx.attempt(&MODE, address).covering(mode.covered.iter().copied()).remarking(|| mode.remark(cx, address));
    let folded = cx.fire(attempt, |cx| mode.node(cx, ty, access, memory));
    folded.unwrap_or_else(|| in_register(cx, ty, access, memory, address))
}

/// Likewise, with the whole address in one register.
pub fn in_register(cx: &mut Builder, ty: Ty, access: i64, memory: NodeId, address: NodeId) -> NodeId {
    Mode { base: Some(address), ..Mode::default() }.node(cx, ty, access, memory)
}

/// The operand of a gather.
pub fn scattered(cx: &mut Builder, memory: NodeId, base: NodeId, indices: NodeId, scale: i64) -> NodeId {
    Mode { base: Some(base), index: Some((indices, scale)), ..Mode::default() }.node(cx, Ty::NOTHING, 0, memory)
}

/// A value as the operand of `lea`.
pub fn sum(cx: &mut Builder, id: NodeId) -> NodeId {
    let none = cx.none();
    Mode::of(cx, id, None).node(cx, cx.graph[id].ty, 0, none)
}

/// How many operations' worth of terms `sum` would find: a scale or a stack slot counts as one more.
pub fn terms(cx: &Builder, id: NodeId) -> u32 {
    let mode = Mode::of(cx, id, None);
    let is_scaled = mode.index.is_some_and(|(_, scale)| scale > 1);
    let parts = [
        mode.base.is_some(),
        mode.index.is_some(),
        is_scaled,
        mode.offset != 0,
        mode.symbol.is_some(),
        mode.symbol.is_some(),
        mode.is_on_stack(&cx.graph),
    ];
    if mode.covered.is_empty() { 0 } else { parts.into_iter().map(u32::from).sum() }
}

/// What lies at an address and never changes.
fn unchanging(cx: &mut Builder, ty: Ty, space: u32, mode: Mode) -> NodeId {
    let (none, access) = (cx.none(), Access::plain(ty.bytes().into(), space));
    mode.node(cx, ty, access.pack(), none)
}

/// A constant, in the constant pool.
pub fn pool(cx: &mut Builder, constant: NodeId) -> NodeId {
    let ty = cx.graph[constant].ty;
    if !cx.graph.is_constant(constant) {
        return cx.misuse(ty, format!("a pool entry of {}, which is not a constant", cx.name_of(constant)));
    }
    let symbol = cx.pool_symbol(constant);
    unchanging(cx, ty, 0, Mode { symbol: Some(symbol), ..Mode::default() })
}

/// What the linker makes of a symbol or a thread-local variable, added to `base`.
pub fn linked(cx: &mut Builder, id: NodeId, reference: Reference, base: Option<NodeId>) -> NodeId {
    let node = &cx.graph[id];
    if node.op != if reference == Reference::Entry { op::SYMBOL } else { op::THREAD_LOCAL } {
        return cx.misuse(node.ty, format!("a reference that does not suit {}", cx.name_of(id)));
    }
    unchanging(cx, node.ty, 0, Mode { symbol: Some(node.payload as u32), reference, base, ..Mode::default() })
}

/// The first word of the thread's own block, which holds that block's address.
pub fn thread_block(cx: &mut Builder) -> NodeId {
    unchanging(cx, cx.pointer_type(), thread_space(cx.target.features), Mode::default())
}

/// Marks the frame as one that grows while the function runs, even if nothing reads what it gains.
pub fn growing(cx: &mut Builder, memory: NodeId) -> NodeId {
    cx.stack_slot(SlotKind::Dynamic, 0, 1);
    memory
}

/// The start of what `grow_stack` has taken, as of `memory`.
pub fn dynamic_area(cx: &mut Builder, memory: NodeId) -> NodeId {
    let slot = cx.stack_slot(SlotKind::Dynamic, 0, 1);
    Mode { base: Some(slot), ..Mode::default() }.node(cx, cx.pointer_type(), 0, memory)
}
