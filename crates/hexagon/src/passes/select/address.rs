//! Fits a sum into an addressing mode: `Rs+#offset`, `Rs+Rt<<#n`, `##address` or `Rt<<#n+##address`.

use crate::code::ops::{Pseudo, immediate};
use crate::subtarget::Builder;
use smallvec::SmallVec;
use whyasm_codegen::graph::{Access, op};
use whyasm_codegen::view::View;
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    MODE = optional Select "hexagon.address" "An address may be a register or a symbol, plus a constant or a shifted register, so that arithmetic needs no instruction of its own."
        llvm "Loadxgi_pat in Target/Hexagon/HexagonPatterns.td";
}

/// An address's payload has its index's shift above the access.
const SHIFT_AT: u32 = 48;

pub fn shift(payload: i64) -> i64 {
    payload >> SHIFT_AT
}

pub fn access(payload: i64) -> Access {
    Access::unpack(payload & ((1 << SHIFT_AT) - 1))
}

#[derive(Default)]
struct Mode {
    base: Option<NodeId>,
    index: Option<(NodeId, i64)>,
    symbol: Option<u32>,
    offset: i32,
    /// The operations that it has taken in.
    covered: SmallVec<[NodeId; 4]>,
}

impl Mode {
    /// The two terms of a sum. An `or` of values that share no bit is one.
    fn terms(cx: &Builder, id: NodeId) -> Option<[NodeId; 2]> {
        match (cx.graph[id].op, cx.graph[id].operands.as_slice()) {
            (op::ADD, &[a, b]) => Some([a, b]),
            (op::OR, &[a, b]) if cx.are_zero(a, !cx.graph.known(b).zeros) => Some([a, b]),
            _ => None,
        }
    }

    /// Takes constants off a sum, and gives the rest.
    fn peel(&mut self, cx: &Builder, mut id: NodeId) -> NodeId {
        while let Some((rest, constant)) = Self::terms(cx, id).and_then(|[a, b]| Some((a, cx.graph.constant(b)?))) {
            self.covered.push(id);
            (id, self.offset) = (rest, self.offset.wrapping_add(constant as i32));
        }
        id
    }

    fn scaled(cx: &Builder, id: NodeId) -> Option<(NodeId, i64)> {
        let (op::SHL, &[index, by]) = (cx.graph[id].op, cx.graph[id].operands.as_slice()) else { return None };
        Some((index, cx.graph.constant(by).filter(|by| (1..=3).contains(by))?))
    }

    fn plain(cx: &Builder, address: NodeId) -> Self {
        let mut mode = Self::default();
        mode.base = Some(mode.peel(cx, address));
        mode
    }

    fn of(cx: &Builder, address: NodeId) -> Self {
        let mut mode = Self::plain(cx, address);
        let rest = mode.base.take().unwrap_or(address);
        let symbol = |id: NodeId| (cx.graph[id].op == op::SYMBOL).then_some(cx.graph[id].payload as u32);
        if let Some(constant) = cx.graph.constant(rest) {
            return Self { offset: mode.offset.wrapping_add(constant as i32), ..mode };
        } else if symbol(rest).is_some() {
            return Self { symbol: symbol(rest), ..mode };
        }
        let Some([a, b]) = Self::terms(cx, rest) else { return Self { base: Some(rest), ..mode } };
        for (fixed, other) in [(a, b), (b, a)] {
            let inner = Self::plain(cx, fixed);
            if let Some(symbol) = inner.base.and_then(symbol) {
                let (index, offset) = (Self::scaled(cx, other), mode.offset.wrapping_add(inner.offset));
                mode.covered.extend([rest].into_iter().chain(inner.covered).chain(index.map(|_| other)));
                return Self { base: index.is_none().then_some(other), index, symbol: Some(symbol), offset, ..mode };
            }
        }
        if mode.offset != 0 {
            return Self { base: Some(rest), ..mode };
        }
        let (base, index) = if Self::scaled(cx, a).is_some() { (b, a) } else { (a, b) };
        mode.covered.extend([rest].into_iter().chain(Self::scaled(cx, index).map(|_| index)));
        Self { base: Some(base), index: Self::scaled(cx, index).or(Some((index, 0))), ..mode }
    }

    /// How the instruction finds its address. It is empty where the instruction shows that plainly.
    fn note(&self, cx: &Builder) -> String {
        match (self.base, self.index) {
            (Some(base), Some((index, 0))) => {
                format!("The address, {base} + {index}, is worked out within the instruction.")
            }
            (_, Some((index, shift))) => {
                let more = if self.offset == 0 { String::new() } else { format!(", and {} are added", self.offset) };
                format!("Addresses count bytes, so `<<#{shift}` multiplies {index} by {}{more}.", 1 << shift)
            }
            (Some(base), None) if self.symbol.is_none() && cx.graph[base].op != op::FRAME && self.offset != 0 => {
                format!("The offset {} from {base} is part of the instruction.", self.offset)
            }
            _ => String::new(),
        }
    }

    fn node(&self, cx: &mut Builder, access: NodeId) -> NodeId {
        let (none, memory, payload) = (cx.none(), cx.graph[access].operands[0], cx.graph[access].payload);
        let base = match self.base {
            Some(base) if cx.graph[base].op == op::FRAME && self.index.is_none() && self.symbol.is_none() => {
                place(cx, base, 0)
            }
            base => base.unwrap_or(none),
        };
        let (index, shift) = self.index.unwrap_or((none, 0));
        let displacement = match self.symbol {
            Some(symbol) => cx.relocation(symbol, self.offset),
            None => immediate(cx, self.offset.into()),
        };
        cx.intern(Pseudo::Address.op(), Ty::NOTHING, payload | shift << SHIFT_AT, &[memory, base, index, displacement])
    }
}

/// A symbol plus an offset, or a stack slot, as part of an instruction.
pub fn place(cx: &mut Builder, id: NodeId, offset: i64) -> NodeId {
    match (cx.graph[id].op, cx.graph[id].payload) {
        (op::SYMBOL, symbol) => cx.relocation(symbol as u32, offset as i32),
        (op::FRAME, slot) if offset == 0 => cx.intern(op::SLOT, Ty::NOTHING, slot, &[]),
        _ => cx.misuse(Ty::int(32), "a place of what is neither a symbol nor a stack slot".into()),
    }
}

pub fn address_of(cx: &Builder, access: NodeId) -> Option<NodeId> {
    matches!(cx.graph[access].op, op::LOAD | op::STORE).then(|| cx.graph[access].operands[1])
}

/// The address of a load or a store. A plain one is a register and an offset.
pub fn memory(cx: &mut Builder, access: NodeId, is_plain: bool) -> NodeId {
    let Some(address) = address_of(cx, access) else {
        return cx.misuse(Ty::int(32), "an address of what is neither a load nor a store".into());
    };
    let mode = if is_plain { Mode::plain(cx, address) } else { Mode::of(cx, address) };
    let saves_work = !mode.covered.is_empty() || mode.base.is_none();
    let attempt =
        saves_work.then(|| cx.attempt(&MODE, address).covering(mode.covered.iter().copied()).noting(|| mode.note(cx)));
    let taken = attempt.and_then(|attempt| cx.fire(attempt, |cx| mode.node(cx, access)));
    taken.unwrap_or_else(|| Mode { base: Some(address), ..Mode::default() }.node(cx, access))
}

/// The values that an access would take in registers, to reach this address.
pub fn registers(cx: &Builder, address: NodeId) -> impl Iterator<Item = NodeId> {
    let mode = Mode::of(cx, address);
    mode.base.into_iter().chain(mode.index.map(|(index, _)| index))
}

/// Whether a store's address suits the one mode that can store a constant, `Rs+#u6`, as well as any other.
pub fn is_near(cx: &Builder, store: NodeId) -> bool {
    let &[_, address, value] = cx.graph[store].operands.as_slice() else { return false };
    let (mode, bytes) = (Mode::of(cx, address), cx.graph[value].ty.bytes().max(1) as i32);
    mode.base.is_some()
        && mode.index.is_none()
        && mode.symbol.is_none()
        && mode.offset % bytes == 0
        && (0..64).contains(&(mode.offset / bytes))
}

/// What the address is known to be a multiple of: what the IR says, or more for a stack slot.
pub fn known_alignment(cx: &Builder, access: NodeId) -> u64 {
    let Some(address) = address_of(cx, access) else { return 1 };
    let stated = Access::unpack(cx.graph[access].payload).align;
    if stated >= 8 {
        return stated;
    }
    let mode = Mode::plain(cx, address);
    let slot = mode
        .base
        .filter(|&base| cx.graph[base].op == op::FRAME)
        .map(|base| cx.graph.slots[cx.graph[base].payload as usize]);
    stated.max(slot.map_or(1, |slot| 1 << (slot.align | mode.offset as u64).trailing_zeros()))
}

pub fn describe(cx: View, id: NodeId) -> String {
    let node = &cx.graph[id];
    let mut text = String::with_capacity(48);
    for (at, &part) in node.operands.iter().enumerate().skip(1) {
        let own = &cx.graph[part];
        if own.op != op::NONE && (own.op, own.payload) != (op::IMMEDIATE, 0) {
            text.extend([if text.is_empty() { "[" } else { " + " }, &cx.name_of(part)]);
            if at == 2 {
                text.extend(["<<", itoa::Buffer::new().format(shift(node.payload))]);
            }
        }
    }
    if text.is_empty() { "[0]".to_owned() } else { text + "]" }
}
