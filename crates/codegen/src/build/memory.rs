//! Loads, stores and the stack.

use super::{Built, Members, Translator};
use crate::graph::{Access, Object, Predicate, low_bits, op};
use crate::mir::SlotKind;
use crate::target::Machinery;
use smallvec::SmallVec;
use whyasm_ir::{ConstKind, InstKind, TypeId, Value};
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    VARIABLE_LANE = required Build "build.lane.variable" "A lane whose number is known only at run time is reached through a copy of the vector on the stack.";
    CHOSEN_LANE = required Build "build.lane.chosen" "A lane whose number is known only at run time is found by comparing that number with each lane's own.";
}

/// A stack frame's offsets must fit an instruction's displacement.
pub const MAX_FRAME_BYTES: u64 = 1 << 30;
/// The most lanes that are tried in turn.
const MAX_CHOSEN_LANES: u32 = 64;
/// An address is followed back through so many offsets and phis, each with so many ways in.
const MAX_SOURCES: usize = 24;
const MAX_WAYS: usize = 4;

impl<T: Machinery> Translator<'_, '_, T> {
    pub(super) fn access(&self, ty: TypeId, align: Option<u64>, volatile: bool, space: u32) -> Access {
        Access {
            volatile,
            ..Access::plain(align.unwrap_or_else(|| self.layout.align_of(&self.module.types, ty)), space)
        }
    }

    /// What is reached through a `noalias` parameter is written through no other, and through a `readonly` one
    /// nothing is written.
    pub(super) fn object_of(&self, address: Value) -> Object {
        let (params, mut seen) = (&self.function.signature.params, SmallVec::<[Value; 8]>::from_elem(address, 1));
        let (mut found, mut next) = (None, 0);
        while let Some(&address) = seen.get(next) {
            next += 1;
            let mut follow = |source: Value| {
                if !seen.contains(&source) {
                    seen.push(source);
                }
            };
            let object = match address {
                _ if next > MAX_SOURCES => return Object::Unknown,
                Value::Param(index) => {
                    let (before, own) = params.split_at(index as usize);
                    let number = || before.iter().filter(|param| param.is_unaliased && !param.is_read_only).count();
                    match own.first() {
                        Some(param) if param.is_unaliased && param.is_read_only => Object::Fixed,
                        Some(param) if param.is_unaliased && number() < Object::MOST_OWN.into() => {
                            Object::Own(number() as u8)
                        }
                        _ => Object::Shared,
                    }
                }
                Value::Const(id) if matches!(self.module.constant(id).kind, ConstKind::Address(_)) => Object::Shared,
                Value::Const(_) => return Object::Unknown,
                Value::Inst(id) => {
                    match &self.body.insts[id.0 as usize].kind {
                        &InstKind::GetElementPtr { base, .. } => follow(base),
                        InstKind::Phi(ways) if ways.len() <= MAX_WAYS => ways.iter().for_each(|way| follow(way.0)),
                        _ => return Object::Unknown,
                    }
                    continue;
                }
            };
            if *found.get_or_insert(object) != object {
                return Object::Unknown;
            }
        }
        found.unwrap_or(Object::Unknown)
    }

    pub(super) fn load(&mut self, ty: TypeId, access: Access, address: NodeId) -> Built<Members> {
        Ok(self.members(ty)?.iter().map(|&(ty, offset)| self.load_member(ty, access, address, offset)).collect())
    }

    pub(super) fn load_member(&mut self, ty: Ty, access: Access, address: NodeId, offset: u64) -> NodeId {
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
        runs_once: bool,
    ) -> Built<NodeId> {
        let types = &self.module.types;
        let (each, align) =
            (self.layout.alloc_size(types, ty), align.unwrap_or_else(|| self.layout.preferred_align_of(types, ty)));
        let pointer = self.cx.stack_pointer_type();
        let count = match count {
            Some(count) => self.single(count)?,
            None => self.cx.int(pointer, 1),
        };
        let known = self.cx.graph.constant(count).map(|value| value as u64 & low_bits(self.type_at(count).bits));
        if let Some(count) = known.filter(|_| runs_once) {
            let bytes = each.saturating_mul(count).max(1);
            let slot = self.cx.stack_slot(SlotKind::Local, bytes, align);
            self.expose(slot, ty, count, bytes);
            return Ok(slot);
        }
        let count = self.cx.resize(op::ZEXT, pointer.bits, count);
        let bytes = self.scaled(count, each);
        let stack_align = self.cx.habits.stack_align;
        let role = || format!("the size plus {}, to round it up", align.max(stack_align) - 1);
        let padded = self.cx.as_part(role, |cx| cx.offset(bytes, align.max(stack_align) - 1));
        let role = || format!("the rounded size, a multiple of {stack_align} that keeps the stack aligned");
        let rounded = self.cx.as_part(role, |cx| cx.binary_with(op::AND, padded, -(stack_align as i64)));
        self.effect(op::GROW_STACK, 0, &[rounded]);
        let top = self.stack_top();
        if align <= stack_align {
            return Ok(top);
        }
        let raised = self.cx.offset(top, align - 1);
        Ok(self.cx.binary_with(op::AND, raised, (align as i64).wrapping_neg()))
    }

    /// An address on the stack as a pointer of type `ty`. IR that was made for a CPU has them in address space 0.
    pub(super) fn out_of_stack_space(&mut self, address: NodeId, ty: TypeId) -> Built<NodeId> {
        let (_, from, to) = (self.ty(ty)?, self.layout.stack_space, self.space_of(ty));
        Ok(if from == to { address } else { self.cast_pointer(address, from, to) })
    }

    pub(super) fn stack_top(&mut self) -> NodeId {
        self.cx.make(op::STACK_TOP, self.cx.stack_pointer_type(), 0, &[self.memory])
    }

    /// Stores a vector in a new slot, in lanes of whole bytes. Returns the slot and the address of the lane `index`.
    fn spill_vector(&mut self, vector: NodeId, index: NodeId) -> (Ty, Access, NodeId, NodeId) {
        _ = self.cx.decide(self.cx.attempt(&VARIABLE_LANE, None));
        let narrow = self.type_at(vector);
        let wide = self.cx.resize(op::ANYEXT, narrow.bits.next_power_of_two().max(8), vector);
        let padded = self.cx.slice(wide, 0, narrow.lanes().next_power_of_two());
        let (ty, access) = (self.type_at(padded), self.cx.stack_access(self.cx.habits.stack_align));
        let slot = self.cx.stack_slot(SlotKind::Local, ty.bytes().into(), access.align);
        self.memory = self.cx.store(padded, access, self.memory, slot, 0);
        // An index out of range gives poison, but must not reach outside the slot.
        let index = self.cx.cast(op::FREEZE, self.type_at(index), index);
        let index = self.cx.resize(op::ZEXT, self.cx.stack_pointer_type().bits, index);
        let index = self.cx.binary_with(op::AND, index, (ty.lanes() - 1).into());
        let offset = self.scaled(index, (ty.bits / 8).into());
        (ty, access, slot, self.cx.binary(op::ADD, slot, offset))
    }

    /// For each lane, whether `index` names it; absent if the stack is the better way.
    fn lane_tests(&mut self, vector: NodeId, index: NodeId) -> Option<Vec<NodeId>> {
        let count = self.type_at(vector).lanes();
        if !self.cx.habits.chooses_lanes || count > MAX_CHOSEN_LANES {
            return None;
        }
        let remark = || {
            format!(
                "{index} is known only at run time, so it is compared with each element's number, 0 to {}.",
                count - 1
            )
        };
        _ = self.cx.decide(self.cx.attempt(&CHOSEN_LANE, None).remarking(remark));
        let index = self.cx.resize(op::ZEXT, 32, index);
        Some((0..count).map(|lane| self.cx.compare_with(Predicate::EQ, index, lane.into())).collect())
    }

    pub(super) fn extract_variable(&mut self, vector: NodeId, index: NodeId) -> NodeId {
        if let Some(tests) = self.lane_tests(vector, index) {
            let first = self.cx.extract(vector, 0);
            return tests.into_iter().zip(0..).skip(1).fold(first, |found, (test, lane)| {
                let value = self.cx.extract(vector, lane);
                self.cx.choose(test, value, found)
            });
        }
        let (ty, access, _, address) = self.spill_vector(vector, index);
        let lane = self.cx.load(ty.lane(), access.at((ty.bits / 8).into()), self.memory, address, 0);
        self.cx.resize(op::ANYEXT, self.type_at(vector).bits, lane)
    }

    pub(super) fn insert_variable(&mut self, vector: NodeId, lane: NodeId, index: NodeId) -> NodeId {
        let narrow = self.type_at(vector);
        if let Some(tests) = self.lane_tests(vector, index) {
            let choose = |(test, at)| {
                let old = self.cx.extract(vector, at);
                self.cx.choose(test, lane, old)
            };
            let lanes: Vec<NodeId> = tests.into_iter().zip(0..).map(choose).collect();
            return self.cx.assemble(narrow, &lanes);
        }
        let (ty, access, slot, address) = self.spill_vector(vector, index);
        let lane = self.cx.resize(op::ANYEXT, ty.bits, lane);
        self.memory = self.cx.store(lane, access.at((ty.bits / 8).into()), self.memory, address, 0);
        let padded = self.cx.load(ty, access, self.memory, slot, 0);
        let wide = self.cx.slice(padded, 0, narrow.lanes());
        self.cx.resize(op::ANYEXT, narrow.bits, wide)
    }
}
