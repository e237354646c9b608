//! Fits a sum into an address: base + index * scale + displacement.

use crate::features::{self, Features};
use crate::table::ADDRESS;
use whyasm_codegen::graph::{Access, Graph, op};
use whyasm_codegen::mir::SlotKind;
use whyasm_codegen::rewrite::Lowering;
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    MODE = optional Select "x86.address" "An address may be a base, plus an index times 1, 2, 4 or 8, plus a constant, so that arithmetic needs no instruction of its own.";
}

/// How many operations deep to look.
const MAX_DEPTH: u32 = 5;
/// How far from a symbol an address may be and still certainly fit 32 bits.
const SYMBOL_REACH: i64 = 1 << 24;
/// The address spaces that stand for segments, from 256 on.
pub const SEGMENTS: [&str; 3] = ["gs", "fs", "ss"];
pub const FIRST_SEGMENT: u32 = 256;

/// What the linker puts in the place of a symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reference {
    #[default]
    Address,
    /// The place of its entry in the global offset table.
    Entry,
    /// Its distance from the thread's own block.
    InThread,
    /// The place of an entry that holds that distance.
    ThreadEntry,
    /// The place of an entry that the runtime finds the thread's copy by.
    ThreadLookUp,
}

/// What an address has besides registers and a displacement. An `ADDRESS` node has operands memory, base, index and
/// displacement, and this above an `Access` as its payload.
#[derive(Clone, Copy, Debug)]
pub struct Form {
    pub scale: i64,
    pub reference: Reference,
    /// An index into `SEGMENTS`.
    pub segment: Option<usize>,
    /// The size of the index, if that is a vector; otherwise 0.
    pub vector_bytes: u16,
}

impl Form {
    /// With nothing else, a scale is packed as itself.
    pub fn pack(self) -> i64 {
        self.scale
            | (self.reference as i64) << 4
            | self.segment.map_or(0, |index| index as i64 + 1) << 7
            | i64::from(self.vector_bytes) << 9
    }

    pub fn unpack(packed: i64) -> Self {
        use Reference::*;
        let reference = [Address, Entry, InThread, ThreadEntry, ThreadLookUp][(packed >> 4 & 7) as usize % 5];
        let segment = ((packed >> 7 & 3) as usize).checked_sub(1);
        Self { scale: packed & 15, reference, segment, vector_bytes: (packed >> 9) as u16 }
    }

    pub fn of_node(payload: i64) -> Self {
        Self::unpack(payload >> Access::BITS)
    }

    /// Whether a symbol's place counts from the global offset table, where a register points at that.
    pub fn is_from_table(self, features: Features) -> bool {
        features.has_table_register() && self.reference != Reference::InThread
    }
}

#[derive(Clone, Debug, Default)]
struct Mode {
    base: Option<NodeId>,
    index: Option<(NodeId, i64)>,
    symbol: Option<u32>,
    reference: Reference,
    offset: i64,
    /// It is for an access that names no segment of its own.
    may_use_segment: bool,
    /// The operations that it has taken in.
    covered: smallvec::SmallVec<[NodeId; 4]>,
}

impl Mode {
    /// Adds a term, if there is room. A sum for `lea` takes in only what nothing else needs.
    fn with(self, cx: &Lowering, id: NodeId, depth: u32, is_sum: bool) -> Option<Self> {
        let node = &cx.graph[id];
        let constant = node.operands.get(1).and_then(|&operand| cx.graph.constant(operand));
        let may_open = depth < MAX_DEPTH && (!is_sum || depth == 0 || cx.is_used_once(id));
        let mut opened = self.clone();
        opened.covered.push(id);
        let taken = match (node.op, node.operands.as_slice(), constant) {
            (op::CONST, ..) => self.clone().displaced(node.payload),
            (op::SYMBOL, ..) if self.symbol.is_none() && is_direct(cx, id) => {
                Self { symbol: Some(node.payload as u32), ..self.clone() }.displaced(0)
            }
            (op::THREAD_LOCAL, ..) if self.symbol.is_none() && self.may_use_segment && is_direct(cx, id) => {
                Self { symbol: Some(node.payload as u32), reference: Reference::InThread, ..opened }.displaced(0)
            }
            (op::ADD | op::OR, &[a, b], _)
                if may_open && (node.op == op::ADD || cx.are_zero(a, !cx.graph.known(b).zeros)) =>
            {
                let both = |first, second| {
                    opened.clone().with(cx, first, depth + 1, is_sum)?.with(cx, second, depth + 1, is_sum)
                };
                both(a, b)
                    .or_else(|| both(b, a))
                    .or_else(|| opened.clone().with_register(&cx.graph, a)?.with_register(&cx.graph, b))
            }
            (op::SHL, &[a, _], Some(by @ 1..=3)) if may_open && self.index.is_none() => {
                Some(Self { index: Some((a, 1 << by)), ..opened })
            }
            (op::MUL, &[a, _], Some(by @ (3 | 5 | 9))) if may_open && self.index.is_none() && self.base.is_none() => {
                Some(Self { base: Some(a), index: Some((a, by - 1)), ..opened })
            }
            _ => None,
        };
        taken.filter(|mode| mode.fits(cx)).or_else(|| self.with_register(&cx.graph, id)).filter(|mode| mode.fits(cx))
    }

    /// In code that may be loaded anywhere, a symbol counts from the instruction or from the table's register.
    fn fits(&self, cx: &Lowering) -> bool {
        let features = Features::of(cx);
        let room = match features.is(features::Mode::PositionIndependent) {
            true => usize::from(features.has_table_register()),
            false => 2,
        };
        let registers = usize::from(self.base.is_some()) + usize::from(self.index.is_some());
        self.symbol.is_none() || registers <= room && !self.is_on_stack(&cx.graph)
    }

    fn is_on_stack(&self, graph: &Graph) -> bool {
        self.base.is_some_and(|base| graph[base].op == op::FRAME)
    }

    fn with_register(self, graph: &Graph, id: NodeId) -> Option<Self> {
        match (self.base, self.index) {
            (None, _) => Some(Self { base: Some(id), ..self }),
            (Some(base), None) if graph[id].op == op::FRAME => {
                Some(Self { base: Some(id), index: Some((base, 1)), ..self })
            }
            (Some(_), None) => Some(Self { index: Some((id, 1)), ..self }),
            _ => None,
        }
    }

    /// A stack slot's own offset is added later, so the reach stops short of 32 bits.
    fn displaced(self, by: i64) -> Option<Self> {
        let reach = if self.symbol.is_some() { SYMBOL_REACH } else { 1 << 29 };
        self.offset
            .checked_add(by)
            .filter(|offset| (-reach..reach).contains(offset))
            .map(|offset| Self { offset, ..self })
    }

    fn of(cx: &Lowering, id: NodeId, access: Option<Access>) -> Self {
        let start =
            Self { may_use_segment: access.is_some_and(|access| access.space < FIRST_SEGMENT), ..Self::default() };
        start.with(cx, id, 0, access.is_none()).unwrap_or(Self { base: Some(id), ..Self::default() })
    }

    fn node(&self, cx: &mut Lowering, ty: Ty, access: i64, memory: NodeId) -> NodeId {
        let none = cx.none();
        let base = match self.base {
            Some(base) if cx.graph[base].op == op::FRAME => {
                cx.intern(op::SLOT, Ty::NOTHING, cx.graph[base].payload, &[])
            }
            base => base.unwrap_or(none),
        };
        let (index, scale) = self.index.unwrap_or((none, 1));
        let displacement = match self.symbol {
            Some(symbol) => cx.relocation(symbol, self.offset as i32),
            None => cx.intern(op::IMMEDIATE, Ty::int(32), self.offset, &[]),
        };
        let is_threads = self.reference == Reference::InThread && self.may_use_segment;
        let space = if is_threads { thread_space(Features::of(cx)) } else { Access::unpack(access).space };
        let segment = space.checked_sub(FIRST_SEGMENT).map(|index| index as usize);
        let vector_bytes = if cx.graph[index].ty.is_vector() { cx.graph[index].ty.bytes() as u16 } else { 0 };
        let form = Form { scale, reference: self.reference, segment, vector_bytes };
        cx.intern(ADDRESS, ty, form.pack() << Access::BITS | access, &[memory, base, index, displacement])
    }
}

/// An `ADDRESS` node as a sum in brackets.
pub fn describe(cx: &Lowering, id: NodeId) -> String {
    let node = &cx.graph[id];
    let [base, index, displacement] =
        [1, 2, 3].map(|at| Some(node.operands[at]).filter(|&part| cx.graph[part].op != op::NONE));
    let (symbol, offset) = match displacement.map(|part| (part, &cx.graph[part])) {
        Some((part, relocation)) if relocation.op == op::RELOCATION => {
            (Some(cx.name_of(part)), relocation.payload >> 32)
        }
        other => (None, other.map_or(0, |(_, immediate)| immediate.payload)),
    };
    let index = index.map(|index| format!("{} * {}", cx.name_of(index), Form::of_node(node.payload).scale));
    let terms = [symbol, base.map(|base| cx.name_of(base)), index, (offset != 0).then(|| offset.to_string())];
    format!("[{}]", terms.into_iter().flatten().collect::<Vec<_>>().join(" + "))
}

/// Whether the linker knows where a symbol lies, so that no table need be read.
pub fn is_direct(cx: &Lowering, id: NodeId) -> bool {
    let (node, features) = (&cx.graph[id], Features::of(cx));
    let is_local = || cx.graph.symbols[node.payload as usize].is_local;
    let is_fixed = !features.is(features::Mode::PositionIndependent);
    match node.op {
        op::SYMBOL => {
            is_local() || is_fixed && features.is(features::Mode::Bits32) && !features.is(features::Mode::Darwin)
        }
        op::THREAD_LOCAL => is_local() && is_fixed,
        _ => true,
    }
}

/// The address space of the thread's own block.
pub fn thread_space(features: Features) -> u32 {
    FIRST_SEGMENT + u32::from(!features.is(features::Mode::Bits32))
}

/// The memory operand of a load, a store, or anything else with operands memory and address.
pub fn memory(cx: &mut Lowering, id: NodeId) -> NodeId {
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

/// Whether these are plain loads, at one moment, of bytes that follow one another.
pub fn are_adjacent(graph: &Graph, loads: &[NodeId]) -> bool {
    let place = |&id: &NodeId| {
        let (load, access) = (&graph[id], Access::unpack(graph[id].payload));
        let (op::LOAD, false, &[memory, address]) = (load.op, access.volatile, &load.operands[..]) else { return None };
        let (base, offset) = match (graph[address].op, &graph[address].operands[..]) {
            (op::ADD, &[base, by]) if let Some(by) = graph.constant(by) => (base, by),
            _ => (address, 0),
        };
        // Each argument on the stack has a slot of its own.
        let (base, start) = match (graph[base].op == op::FRAME).then(|| graph.slots[graph[base].payload as usize].kind)
        {
            Some(SlotKind::Incoming(start)) => (None, start),
            _ => (Some(base), 0),
        };
        let start = offset.wrapping_add(start.into());
        Some(((memory, base, access.space), start, start.wrapping_add(load.ty.bytes().into())))
    };
    loads
        .windows(2)
        .all(|two| place(&two[0]).zip(place(&two[1])).is_some_and(|(low, high)| low.0 == high.0 && low.2 == high.1))
}

/// The memory operand for loads that are adjacent.
pub fn memory_of_all(cx: &mut Lowering, loads: &[NodeId]) -> NodeId {
    let first = cx.graph[loads[0]].clone();
    let ty = first.ty.with_lanes(loads.len() as u32);
    if !are_adjacent(&cx.graph, loads) {
        return cx.misuse(ty, "one memory operand of what are not adjacent loads".into());
    }
    operand(cx, ty, first.payload, first.operands[0], first.operands[1])
}

/// The operand for an access of `ty` at `address`.
pub fn operand(cx: &mut Lowering, ty: Ty, access: i64, memory: NodeId, address: NodeId) -> NodeId {
    let mode = Mode::of(cx, address, Some(Access::unpack(access)));
    if mode.covered.is_empty() {
        return mode.node(cx, ty, access, memory);
    }
    let attempt = cx.attempt(&MODE, address).covering(mode.covered.iter().copied());
    let folded = cx.fire(attempt, |cx| mode.node(cx, ty, access, memory));
    folded.unwrap_or_else(|| in_register(cx, ty, access, memory, address))
}

/// Likewise, with the whole address in one register.
pub fn in_register(cx: &mut Lowering, ty: Ty, access: i64, memory: NodeId, address: NodeId) -> NodeId {
    Mode { base: Some(address), ..Mode::default() }.node(cx, ty, access, memory)
}

/// The operand of a gather.
pub fn scattered(cx: &mut Lowering, memory: NodeId, base: NodeId, indices: NodeId, scale: i64) -> NodeId {
    Mode { base: Some(base), index: Some((indices, scale)), ..Mode::default() }.node(cx, Ty::NOTHING, 0, memory)
}

/// A value as the operand of `lea`.
pub fn sum(cx: &mut Lowering, id: NodeId) -> NodeId {
    let none = cx.none();
    Mode::of(cx, id, None).node(cx, cx.graph[id].ty, 0, none)
}

/// How many operations' worth of terms `sum` would find: a scale or a stack slot counts as one more.
pub fn terms(cx: &Lowering, id: NodeId) -> u32 {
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
fn unchanging(cx: &mut Lowering, ty: Ty, space: u32, mode: Mode) -> NodeId {
    let (none, access) = (cx.none(), Access { align: ty.bytes().into(), volatile: false, space });
    mode.node(cx, ty, access.pack(), none)
}

/// A constant, in the constant pool.
pub fn pool(cx: &mut Lowering, constant: NodeId) -> NodeId {
    let ty = cx.graph[constant].ty;
    if !cx.graph.is_constant(constant) {
        return cx.misuse(ty, format!("a pool entry of {}, which is not a constant", cx.name_of(constant)));
    }
    let symbol = cx.pool_symbol(constant);
    unchanging(cx, ty, 0, Mode { symbol: Some(symbol), ..Mode::default() })
}

/// What the linker makes of a symbol or a thread-local variable, added to `base`.
pub fn linked(cx: &mut Lowering, id: NodeId, reference: Reference, base: Option<NodeId>) -> NodeId {
    let node = &cx.graph[id];
    if node.op != if reference == Reference::Entry { op::SYMBOL } else { op::THREAD_LOCAL } {
        return cx.misuse(node.ty, format!("a reference that does not suit {}", cx.name_of(id)));
    }
    unchanging(cx, node.ty, 0, Mode { symbol: Some(node.payload as u32), reference, base, ..Mode::default() })
}

/// The first word of the thread's own block, which holds that block's address.
pub fn thread_block(cx: &mut Lowering) -> NodeId {
    unchanging(cx, cx.pointer_type(), thread_space(Features::of(cx)), Mode::default())
}

/// Marks the frame as one that grows while the function runs, even if nothing reads what it gains.
pub fn growing(cx: &mut Lowering, memory: NodeId) -> NodeId {
    cx.stack_slot(SlotKind::Dynamic, 0, 1);
    memory
}

/// The start of what `grow_stack` has taken, as of `memory`.
pub fn dynamic_area(cx: &mut Lowering, memory: NodeId) -> NodeId {
    let slot = cx.stack_slot(SlotKind::Dynamic, 0, 1);
    Mode { base: Some(slot), ..Mode::default() }.node(cx, cx.pointer_type(), 0, memory)
}
