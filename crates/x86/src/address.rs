//! Fits a sum into an address: base + index * scale + displacement.

use crate::table::ADDRESS;
use whyasm_codegen::graph::{Access, Graph, Symbol, op};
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
const SCALE_SHIFT: u32 = 8;

/// An `ADDRESS` node has operands memory, base, index and displacement, and the scale above an `Access` as its payload.
pub fn scale(payload: i64) -> i64 {
    payload >> SCALE_SHIFT
}

#[derive(Clone, Debug, Default)]
struct Mode {
    base: Option<NodeId>,
    index: Option<(NodeId, i64)>,
    symbol: Option<u32>,
    offset: i64,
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
            (op::SYMBOL, ..) if self.symbol.is_none() && is_local(&cx.graph, id) => {
                Self { symbol: Some(node.payload as u32), ..self.clone() }.displaced(0)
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
        taken
            .or_else(|| self.with_register(&cx.graph, id))
            .filter(|mode| mode.symbol.is_none() || !mode.is_on_stack(&cx.graph))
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

    fn of(cx: &Lowering, id: NodeId, is_sum: bool) -> Self {
        Self::default().with(cx, id, 0, is_sum).unwrap_or(Self { base: Some(id), ..Self::default() })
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
        cx.intern(ADDRESS, ty, scale << SCALE_SHIFT | access, &[memory, base, index, displacement])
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
    let index = index.map(|index| format!("{} * {}", cx.name_of(index), scale(node.payload)));
    let terms = [symbol, base.map(|base| cx.name_of(base)), index, (offset != 0).then(|| offset.to_string())];
    format!("[{}]", terms.into_iter().flatten().collect::<Vec<_>>().join(" + "))
}

pub fn is_local(graph: &Graph, id: NodeId) -> bool {
    graph[id].op != op::SYMBOL || graph.symbols[graph[id].payload as usize].is_local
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
    let mode = Mode::of(cx, address, false);
    if mode.covered.is_empty() {
        return mode.node(cx, ty, access, memory);
    }
    let attempt = cx.attempt(&MODE, address).covering(mode.covered.iter().copied());
    let folded = cx.fire(attempt, |cx| mode.node(cx, ty, access, memory));
    folded.unwrap_or_else(|| Mode { base: Some(address), ..Mode::default() }.node(cx, ty, access, memory))
}

/// A value as the operand of `lea`.
pub fn sum(cx: &mut Lowering, id: NodeId) -> NodeId {
    let none = cx.none();
    Mode::of(cx, id, true).node(cx, cx.graph[id].ty, 0, none)
}

/// How many operations' worth of terms `sum` would find: a scale or a stack slot counts as one more.
pub fn terms(cx: &Lowering, id: NodeId) -> u32 {
    let mode = Mode::of(cx, id, true);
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

fn at_symbol(cx: &mut Lowering, ty: Ty, symbol: u32) -> NodeId {
    let (never_changes, access) = (cx.none(), Access { align: ty.bytes().into(), volatile: false, space: 0 });
    Mode { symbol: Some(symbol), ..Mode::default() }.node(cx, ty, access.pack(), never_changes)
}

/// A constant, in the constant pool.
pub fn pool(cx: &mut Lowering, constant: NodeId) -> NodeId {
    let ty = cx.graph[constant].ty;
    if !cx.graph.is_constant(constant) {
        return cx.misuse(ty, format!("a pool entry of {}, which is not a constant", cx.name_of(constant)));
    }
    let symbol = cx.pool_symbol(constant);
    at_symbol(cx, ty, symbol)
}

/// A symbol's entry in the global offset table.
pub fn got_entry(cx: &mut Lowering, id: NodeId) -> NodeId {
    let node = &cx.graph[id];
    if node.op != op::SYMBOL {
        return cx.misuse(node.ty, "a table entry for what is not a symbol".into());
    }
    let name = format!("{}@GOTPCREL", cx.graph.symbols[node.payload as usize].name);
    let symbol = cx.graph.intern_symbol(Symbol { name, is_local: true });
    at_symbol(cx, cx.pointer_type(), symbol)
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
