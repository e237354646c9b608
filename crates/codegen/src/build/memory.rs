//! Loads, stores, the stack, and copying and filling memory.

use super::{Builder, Built, Members};
use crate::graph::{Access, op};
use crate::mir::SlotKind;
use whyasm_ir::{Diagnostic, DiagnosticKind, TypeId, Value};
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    INLINE = optional Build "build.memory.inline" "A short copy or fill of known length becomes loads and stores, rather than a call.";
    VARIABLE_LANE = required Build "build.lane.variable" "A lane whose number is known only at run time is reached through a copy of the vector on the stack.";
}

/// A stack frame's offsets must fit an instruction's displacement.
pub const MAX_FRAME_BYTES: u64 = 1 << 30;
/// The most loads or stores that are worth writing out in the place of a call.
const MAX_PIECES: u64 = 8;
/// The longest `llvm.memcpy.inline` or `llvm.memset.inline`.
const MAX_FORCED_BYTES: u64 = 1 << 16;
const STACK_ALIGN: u64 = 16;

/// A copy or a fill.
pub(super) struct Transfer {
    /// The C library's function for it.
    pub function: &'static str,
    pub to: (NodeId, Access),
    /// An address, or the byte to fill with.
    pub from: (NodeId, Access),
    pub length: NodeId,
    /// It may not become a call.
    pub is_forced: bool,
}

impl Builder<'_, '_> {
    pub(super) fn access(&self, ty: TypeId, align: Option<u64>, volatile: bool) -> Access {
        Access { align: align.unwrap_or_else(|| self.layout.align_of(&self.module.types, ty)), volatile }
    }

    pub(super) fn load(&mut self, ty: TypeId, access: Access, address: NodeId) -> Built<Members> {
        Ok(self.members(ty)?.iter().map(|&(ty, offset)| self.load_member(ty, access, address, offset)).collect())
    }

    fn load_member(&mut self, ty: Ty, access: Access, address: NodeId, offset: u64) -> NodeId {
        let value = self.cx.load(ty, access, self.memory, address, offset);
        if access.volatile {
            self.effect(op::KEEP, 0, &[value]);
        }
        value
    }

    pub(super) fn store(&mut self, ty: TypeId, members: &[NodeId], access: Access, address: NodeId) -> Built<()> {
        for (&value, (_, offset)) in members.iter().zip(self.members(ty)?) {
            self.memory = self.cx.store(value, access, self.memory, address, offset);
        }
        Ok(())
    }

    pub(super) fn alloca(
        &mut self,
        ty: TypeId,
        count: Option<Value>,
        align: Option<u64>,
        is_in_entry: bool,
    ) -> Built<NodeId> {
        let types = &self.module.types;
        let (each, align) =
            (self.layout.alloc_size(types, ty), align.unwrap_or_else(|| self.layout.preferred_align_of(types, ty)));
        let pointer = self.cx.pointer_type();
        let count = match count {
            Some(count) => self.single(count)?,
            None => self.cx.int(pointer, 1),
        };
        let known =
            self.cx.graph.constant(count).map(|value| value as u64 & crate::graph::low_bits(self.type_at(count).bits));
        if let Some(count) = known.filter(|_| is_in_entry) {
            return Ok(self.cx.stack_slot(SlotKind::Local, each.saturating_mul(count).max(1), align));
        }
        let count = self.cx.resize(op::ZEXT, pointer.bits, count);
        let bytes = self.scaled(count, each);
        let padded = self.cx.offset(bytes, align.max(STACK_ALIGN) - 1);
        let rounded = self.cx.binary_with(op::AND, padded, -(STACK_ALIGN as i64));
        self.effect(op::GROW_STACK, 0, &[rounded]);
        let top = self.stack_top();
        if align <= STACK_ALIGN {
            return Ok(top);
        }
        let raised = self.cx.offset(top, align - 1);
        Ok(self.cx.binary_with(op::AND, raised, (align as i64).wrapping_neg()))
    }

    pub(super) fn stack_top(&mut self) -> NodeId {
        self.cx.make(op::STACK_TOP, self.cx.pointer_type(), 0, &[self.memory])
    }

    /// Stores a vector in a new slot, in lanes of whole bytes. Returns the slot and the address of the lane `index`.
    fn spill_vector(&mut self, vector: NodeId, index: NodeId) -> (Ty, Access, NodeId, NodeId) {
        _ = self.cx.decide(self.cx.attempt(&VARIABLE_LANE, None));
        let narrow = self.type_at(vector);
        let wide = self.cx.resize(op::ANYEXT, narrow.bits.next_power_of_two().max(8), vector);
        let padded = self.cx.slice(wide, 0, narrow.lanes().next_power_of_two());
        let (ty, access) = (self.type_at(padded), Access { align: STACK_ALIGN, volatile: false });
        let slot = self.cx.stack_slot(SlotKind::Local, ty.bytes().into(), access.align);
        self.memory = self.cx.store(padded, access, self.memory, slot, 0);
        // An index out of range gives poison, but must not reach outside the slot.
        let index = self.cx.cast(op::FREEZE, self.type_at(index), index);
        let index = self.cx.resize(op::ZEXT, self.cx.pointer_type().bits, index);
        let index = self.cx.binary_with(op::AND, index, (ty.lanes() - 1).into());
        let offset = self.scaled(index, (ty.bits / 8).into());
        (ty, access, slot, self.cx.binary(op::ADD, slot, offset))
    }

    pub(super) fn extract_variable(&mut self, vector: NodeId, index: NodeId) -> NodeId {
        let (ty, access, _, address) = self.spill_vector(vector, index);
        let lane = self.cx.load(ty.lane(), access.at((ty.bits / 8).into()), self.memory, address, 0);
        self.cx.resize(op::ANYEXT, self.type_at(vector).bits, lane)
    }

    pub(super) fn insert_variable(&mut self, vector: NodeId, lane: NodeId, index: NodeId) -> NodeId {
        let narrow = self.type_at(vector);
        let (ty, access, slot, address) = self.spill_vector(vector, index);
        let lane = self.cx.resize(op::ANYEXT, ty.bits, lane);
        self.memory = self.cx.store(lane, access.at((ty.bits / 8).into()), self.memory, address, 0);
        let padded = self.cx.load(ty, access, self.memory, slot, 0);
        let wide = self.cx.slice(padded, 0, narrow.lanes());
        self.cx.resize(op::ANYEXT, narrow.bits, wide)
    }

    /// The widest moves that cover `length` bytes. The last may overlap the one before, unless each byte counts.
    fn pieces(&self, length: u64, is_volatile: bool) -> impl Iterator<Item = (Ty, u64)> + use<> {
        let types = self.cx.types;
        let fits = move |bytes: u64| {
            8 * bytes <= types.int_bits.1.into()
                || (types.vector_bits.0..=types.vector_bits.1).contains(&(8 * bytes as u32))
        };
        let sizes = move || (0..7).rev().map(|log| 1u64 << log).filter(move |&bytes| fits(bytes) && bytes <= length);
        let mut done = 0;
        std::iter::from_fn(move || {
            let left = length - done;
            let exact = sizes().find(|&bytes| bytes <= left)?;
            let bytes = sizes().rfind(|&bytes| bytes >= left && !is_volatile).unwrap_or(exact);
            done = length.min(done + bytes);
            let bits = 8 * bytes as u32;
            Some((if bits > types.int_bits.1 { Ty::int(8).with_lanes(bits / 8) } else { Ty::int(bits) }, done - bytes))
        })
    }

    pub(super) fn transfer(&mut self, transfer: &Transfer) -> Built<()> {
        let &Transfer { function, to: (to, to_access), from: (from, from_access), length, is_forced } = transfer;
        let length = self.cx.resize(op::ZEXT, self.cx.pointer_type().bits, length);
        let known = self.cx.graph.constant(transfer.length).and_then(|length| u64::try_from(length).ok());
        let count = known
            .map_or(0, |length| self.pieces(length, to_access.volatile).take(MAX_FORCED_BYTES as usize).count() as u64);
        if is_forced && known.is_some_and(|length| length > MAX_FORCED_BYTES) {
            return Err(Diagnostic::new(
                DiagnosticKind::Limit,
                format!("an inline copy or fill has at most {MAX_FORCED_BYTES} bytes"),
            ));
        }
        let attempt = (self.cx.attempt(&INLINE, None))
            .guard("the length is a constant", known.is_some(), || {
                known.map_or("it is known only at run time".into(), |length| format!("it is {length} bytes"))
            })
            .guard(format_args!("it takes at most {MAX_PIECES} moves"), count <= MAX_PIECES || is_forced, || {
                format!("it takes {count}")
            });
        let is_inline = self.cx.decide(attempt).is_some() || is_forced;
        let Some(length) = known.filter(|_| is_inline) else {
            let from = if function == "memset" { self.cx.resize(op::ZEXT, 32, from) } else { from };
            return self.call_library(function, &[to, from, length]);
        };
        // A move may overlap itself, so everything is read before anything is written.
        let pieces: Vec<_> = self.pieces(length, to_access.volatile).collect();
        for batch in pieces.chunks(MAX_PIECES as usize) {
            let read = |&(ty, offset): &(Ty, u64)| {
                if function == "memset" {
                    self.repeated(ty, from)
                } else {
                    self.load_member(ty, from_access, from, offset)
                }
            };
            let values: Vec<NodeId> = batch.iter().map(read).collect();
            for (value, &(_, offset)) in values.into_iter().zip(batch) {
                self.memory = self.cx.store(value, to_access, self.memory, to, offset);
            }
        }
        Ok(())
    }

    fn repeated(&mut self, ty: Ty, byte: NodeId) -> NodeId {
        if ty.is_vector() {
            return self.cx.splat(ty, byte);
        }
        let wide = self.cx.resize(op::ZEXT, self.cx.types.int_bits.1, byte);
        let spread = self.cx.binary_with(op::MUL, wide, 0x0101_0101_0101_0101);
        self.cx.cast(op::TRUNC, ty, spread)
    }
}
