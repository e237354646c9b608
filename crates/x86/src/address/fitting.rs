//! Fits a sum into an address: base + index * scale + displacement.

use super::form::{FIRST_SEGMENT, Form, Reference};
use super::{is_direct, thread_space};
use crate::features::{self};
use crate::subtarget::Builder;
use crate::table::isa;
use whyasm_codegen::graph::{Access, Graph, op};
use whyasm_codegen::reasons::counted;
use whyasm_ir::InstKind;
use whyasm_rules::{NodeId, Ty};

/// How many operations deep to look.
const MAX_DEPTH: u32 = 5;
/// How far from a symbol an address may be and still certainly fit 32 bits.
const SYMBOL_REACH: i64 = 1 << 24;

#[derive(Clone, Debug, Default)]
pub(super) struct Mode {
    pub base: Option<NodeId>,
    pub index: Option<(NodeId, i64)>,
    pub symbol: Option<u32>,
    pub reference: Reference,
    pub offset: i64,
    /// It is for an access that names no segment of its own.
    pub may_use_segment: bool,
    /// The operations that it has taken in.
    pub covered: smallvec::SmallVec<[NodeId; 4]>,
}

impl Mode {
    /// Adds a term, if there is room. A sum for `lea` takes in only what nothing else needs.
    fn with(self, cx: &Builder, id: NodeId, depth: u32, is_sum: bool) -> Option<Self> {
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
                let whole = Self { index: Some((a, 1 << by)), ..opened };
                whole.clone().with_offset_of_index(cx, is_sum).or(Some(whole))
            }
            (op::MUL, &[a, _], Some(by @ (3 | 5 | 9))) if may_open && self.index.is_none() && self.base.is_none() => {
                Some(Self { base: Some(a), index: Some((a, by - 1)), ..opened })
            }
            _ => None,
        };
        taken.filter(|mode| mode.fits(cx)).or_else(|| self.with_register(&cx.graph, id)).filter(|mode| mode.fits(cx))
    }

    /// Moves a constant that is added to the index into the displacement.
    fn with_offset_of_index(mut self, cx: &Builder, is_sum: bool) -> Option<Self> {
        let (index, scale) = self.index.filter(|&(index, _)| !is_sum || cx.is_used_once(index))?;
        let (op @ (op::ADD | op::OR), &[a, b]) = (cx.graph[index].op, &cx.graph[index].operands[..]) else {
            return None;
        };
        let offset = cx.graph.constant(b).filter(|&bits| op == op::ADD || cx.are_zero(a, bits as u64))?;
        // In a later block the sum may be all that is left of its operand.
        if cx.graph[index].block != cx.block() {
            return None;
        }
        self.covered.push(index);
        Self { index: Some((a, scale)), ..self }.displaced(offset.checked_mul(scale)?)
    }

    /// In code that may be loaded anywhere, a symbol counts from the instruction or from the table's register.
    fn fits(&self, cx: &Builder) -> bool {
        let features = cx.target.features;
        let room = match features.is(features::Mode::PositionIndependent) {
            true => usize::from(features.has_table_register()),
            false => 2,
        };
        let registers = usize::from(self.base.is_some()) + usize::from(self.index.is_some());
        self.symbol.is_none() || registers <= room && !self.is_on_stack(&cx.graph)
    }

    pub fn is_on_stack(&self, graph: &Graph) -> bool {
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

    pub fn of(cx: &Builder, id: NodeId, access: Option<Access>) -> Self {
        let is_allowed = !cx.target.features.is(features::Mode::NoSegmentOffsets);
        let may_use_segment = is_allowed && access.is_some_and(|access| access.space < FIRST_SEGMENT);
        let start = Self { may_use_segment, ..Self::default() };
        start.with(cx, id, 0, access.is_none()).unwrap_or(Self { base: Some(id), ..Self::default() })
    }

    /// How an element's or a field's place comes to be counted in bytes. Where the IR counts so itself, that is plain.
    pub fn remark(&self, cx: &Builder, address: NodeId) -> String {
        let is_field =
            |origin| matches!(cx.journal.ir.kind(origin), InstKind::GetElementPtr { indices, .. } if indices.len() > 1);
        let sign = if self.offset < 0 { '-' } else { '+' };
        let offset = if self.offset == 0 { String::new() } else { format!(" {sign} {}", self.offset.abs()) };
        match (self.base, self.index) {
            (base, Some((index, scale))) if scale > 1 && base != Some(index) => {
                format!("Addresses count bytes, so the operand adds {index} * {scale}{offset}.")
            }
            (Some(base), None)
                if self.offset > 0 && self.symbol.is_none() && cx.graph.origin(address).is_some_and(is_field) =>
            {
                format!("Its operand in memory is {} past {base}.", counted(self.offset, "byte"))
            }
            _ => String::new(),
        }
    }

    pub fn node(&self, cx: &mut Builder, ty: Ty, access: i64, memory: NodeId) -> NodeId {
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
        let space = if is_threads { thread_space(cx.target.features) } else { Access::unpack(access).space };
        let segment = space.checked_sub(FIRST_SEGMENT).map(|index| index as usize);
        let vector_bytes = if cx.graph[index].ty.is_vector() { cx.graph[index].ty.bytes() as u16 } else { 0 };
        let form = Form { scale, reference: self.reference, segment, vector_bytes };
        cx.intern(isa::ADDRESS, ty, form.pack() << Access::BITS | access, &[memory, base, index, displacement])
    }
}
