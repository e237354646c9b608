//! Atomic accesses and fences. What a target lacks is made of `cmpxchg`, or left to the runtime library.

use super::{Built, Members, Translator};
use crate::graph::{Access, Atomic, Edge, Operands, Predicate, Scope, low_bits, op};
use crate::mir::SlotKind;
use crate::target::AtomicWay;
use crate::target::Machinery;
use smallvec::smallvec;
use whyasm_ir::{
    AtomicAction as Action, BinaryOp, CastOp, Diagnostic, Flags, InstId, InstKind, Ordering, Type, TypeId, Value,
};
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    PLAIN = required Build "build.atomic.plain" "The target's ordinary accesses are atomic and stay in this order, so the compiler need only keep from moving them.";
    LOOP = required Build "build.atomic.loop" "With no instruction for an atomic change, the new value is computed and swapped in, again and again until nothing has come between. A value too narrow for that goes with the word that holds it.";
    LINKED = required Build "build.atomic.linked" "The value is loaded with a reservation, changed, and stored only if nothing has come between; otherwise it all starts again.";
    UNSHARED = required Build "build.atomic.unshared" "In memory that no other thread can reach, an atomic change is a plain load and a plain store.";
    LIBRARY = required Build "build.atomic.library" "A value too wide or too little aligned for an atomic instruction is left to the runtime library, which may take a lock.";
}

/// The C library's number for the strongest ordering.
const SEQUENTIAL: i64 = 5;

const RETRY: &str = "If another thread has come between the read and the write, the atomic change starts again.";

impl<T: Machinery> Translator<'_, '_, T> {
    pub(super) fn atomic(&mut self, written: &whyasm_ir::Atomic, result: TypeId) -> Built<Members> {
        let &whyasm_ir::Atomic { action, ordering, volatile, is_coarse, .. } = written;
        let scope = Scope::named(written.scope.as_deref().unwrap_or(""));
        let operands = written.operands.iter().map(|&value| self.single(value)).collect::<Built<Operands>>()?;
        let Some((&address, values)) = operands.split_first() else {
            let access = Access { volatile, ..Access::plain(1, 0) };
            self.fence(Atomic { action, ordering, scope, access, bytes: 0, is_read: false, is_coarse })?;
            return Ok(Members::new());
        };
        let declared = written.operands.get(1).map_or(result, |&value| self.type_of(value));
        let (ty, space) = (self.ty(declared)?, self.space_of(self.type_of(written.operands[0])));
        let access = Access { volatile, ..Access::plain(written.align.unwrap_or(ty.bytes().into()), space) };
        let atomic =
            Atomic { action, ordering, scope, access, bytes: ty.bytes(), is_read: self.is_result_read(), is_coarse };
        let seen = if action.is_on_floats() { self.stated_type(declared)? } else { Ty::int(ty.size()) };
        let held = if action.is_on_floats() { ty } else { seen };
        let values: Operands = values.iter().map(|&value| self.cx.cast(op::BITCAST, held, value)).collect();
        if let Some(bit) = self.only_bit_read(written).filter(|_| access.align >= ty.bytes().into()) {
            let operands = [self.memory, address, self.single(bit)?];
            if let Some([old, memory]) = T::change_bit(self.cx, atomic, operands) {
                self.memory = memory;
                return Ok(smallvec![old]);
            }
        }
        let is_fenced = self.cx.habits.fences_atomics;
        if is_fenced && ordering.releases() {
            self.fence(Atomic { action: Action::Fence, ordering: Ordering::Release, ..atomic })?;
        }
        let old = match T::unshared_test(self.cx, atomic, address) {
            Some(is_unshared) => self.access_either_way(is_unshared, atomic, seen, address, &values)?,
            None => self.access_atomically(atomic, seen, address, &values)?,
        };
        if is_fenced && ordering.acquires() && action != Action::Store {
            self.fence(Atomic { action: Action::Fence, ordering: Ordering::Acquire, ..atomic })?;
        }
        Ok(match action {
            Action::Store => Members::new(),
            Action::CompareSwap => smallvec![old, self.cx.compare(Predicate::EQ, old, values[0])],
            _ => smallvec![self.cx.cast(op::BITCAST, ty, old)],
        })
    }

    /// The bits that the atomic instruction being built changes, if all that is read of its result is those, at once.
    fn only_bit_read(&self, atomic: &whyasm_ir::Atomic) -> Option<Value> {
        let index = self.cx.cursor.position.checked_sub(1).filter(|&index| self.reads_of(index) == 1)?;
        let (own, given) = (Value::Inst(InstId(index)), *atomic.operands.get(1)?);
        let number = |value| if let Value::Const(id) = value { self.module.uniform_integer(id) } else { None };
        let kind = |value| if let Value::Inst(id) = value { Some(&self.body.insts[id.0 as usize].kind) } else { None };
        let bits = self.ty(self.type_of(given)).ok()?.bits;
        let (all, near) = (low_bits(bits), || self.body.insts[index as usize..].iter().zip(index..).take(4));
        let keeps_lowest = |shifted: u32| {
            let reads = |value| value == Value::Inst(InstId(shifted)) && self.reads_of(shifted) == 1;
            near().any(|(inst, _)| match inst.kind {
                InstKind::Binary(BinaryOp::And, a, b) => reads(a) && number(b) == Some(1),
                InstKind::Cast(CastOp::Trunc, a) => reads(a) && self.module.types[inst.ty] == Type::Int(1),
                _ => false,
            })
        };
        let is_bit = |bit, place| match (kind(bit), number(place)) {
            (Some(&InstKind::Binary(BinaryOp::Shl, one, by)), _) => number(one) == Some(1) && by == place,
            (_, place) => {
                place.is_some_and(|place| place < 64 && number(bit).is_some_and(|bit| bit & all == 1 << place))
            }
        };
        let read = near().find_map(|(inst, at)| match inst.kind {
            InstKind::Binary(BinaryOp::And, a, b) if a == own || b == own => Some(if a == own { b } else { a }),
            // The bit may be moved down first, and the top one then needs no mask.
            InstKind::Binary(BinaryOp::LShr, a, place) if a == own => {
                let bit = if let Some(&InstKind::Binary(BinaryOp::Xor, bit, _)) = kind(given) { bit } else { given };
                (is_bit(bit, place) && (number(place) == Some(u64::from(bits) - 1) || keeps_lowest(at))).then_some(bit)
            }
            _ => None,
        })?;
        let is_complement = match kind(given) {
            Some(&InstKind::Binary(BinaryOp::Xor, a, b)) => {
                a == read && number(b).is_some_and(|bits| bits & all == all)
            }
            _ => number(given).zip(number(read)).is_some_and(|(kept, bit)| (kept ^ bit) & all == all),
        };
        match atomic.action {
            Action::Or | Action::Xor => (read == given).then_some(read),
            Action::And => is_complement.then_some(read),
            _ => None,
        }
    }

    fn fence(&mut self, atomic: Atomic) -> Built<()> {
        match self.cx.target.atomic_way(atomic, Ty::NOTHING) {
            AtomicWay::Instruction => self.effect(op::ATOMIC, atomic.pack(), &[]),
            AtomicWay::Plain => {
                _ = self.cx.decide(self.cx.attempt(&PLAIN, None));
                self.barrier();
            }
            _ => return Err(Diagnostic::unsupported("`fence`")),
        }
        Ok(())
    }

    /// No access moves past this.
    pub(super) fn barrier(&mut self) {
        let none = self.cx.none();
        self.effect(op::KEEP, 0, &[none]);
    }

    fn way(&self, atomic: Atomic, ty: Ty) -> AtomicWay {
        let is_possible = atomic.access.align >= ty.bytes().into() && !self.cx.is_soft(ty);
        if is_possible { self.cx.target.atomic_way(atomic, ty) } else { AtomicWay::None }
    }

    /// Gives the old value.
    fn access_atomically(&mut self, atomic: Atomic, ty: Ty, address: NodeId, values: &[NodeId]) -> Built<NodeId> {
        let (bits, word) = (Ty::int(ty.size()), Ty::int(32));
        let swap = Atomic { action: Action::CompareSwap, is_read: true, ..atomic };
        let word_swap = Atomic { bytes: 4, access: Access { align: 4, ..atomic.access }, ..swap };
        let (access, can_swap) = (Access { volatile: true, ..atomic.access }, self.way(swap, bits) != AtomicWay::None);
        match (self.way(atomic, ty), atomic.action) {
            (AtomicWay::Instruction, _) => Ok(self.atomic_node(atomic, ty, address, values)),
            (AtomicWay::Linked, _) => self.link_until_done(atomic, ty, address, values),
            (AtomicWay::Unshared, _) => self.access_unshared(atomic, ty, address, values),
            (AtomicWay::Plain, _) => {
                let mut attempt = self.cx.attempt(&PLAIN, None);
                if self.cx.habits.fences_atomics {
                    attempt = attempt.remarking(|| "An ordinary access of this size is atomic already.".to_owned());
                }
                _ = self.cx.decide(attempt);
                // An integer that is too wide would be moved in pieces.
                let moved = if ty.bits > self.cx.types.int_bits.1 { Ty::float(ty.bits) } else { ty };
                let &[value] = values else {
                    let loaded = self.load_member(moved, access, address, 0);
                    return Ok(self.cx.cast(op::BITCAST, ty, loaded));
                };
                let stored = self.cx.cast(op::BITCAST, moved, value);
                self.memory = self.cx.store(stored, access, self.memory, address, 0);
                Ok(value)
            }
            (_, Action::Load) if can_swap => {
                let zero = self.cx.int(ty, 0);
                self.access_atomically(swap, ty, address, &[zero, zero])
            }
            _ if !can_swap
                && bits.bits < word.bits
                && access.align >= ty.bytes().into()
                && self.way(word_swap, word) != AtomicWay::None =>
            {
                let (start, within) =
                    (self.cx.binary_with(op::AND, address, -4), self.cx.resize(op::ZEXT, 32, address));
                let within = self.cx.binary_with(op::AND, within, 3);
                let shift = self.cx.binary_with(op::SHL, within, 3);
                let field = |builder: &mut Self, whole| {
                    let lowered = builder.cx.binary(op::LSHR, whole, shift);
                    builder.cx.cast(op::TRUNC, bits, lowered)
                };
                let found = self.swap_until_done(word_swap, word, start, &|builder, whole| {
                    let old = field(builder, whole);
                    let new = builder.changed(atomic.action, ty, old, values)?;
                    let flips = builder.cx.binary(op::XOR, old, new);
                    let wide = builder.cx.cast(op::ZEXT, word, flips);
                    let placed = builder.cx.binary(op::SHL, wide, shift);
                    Ok(builder.cx.binary(op::XOR, whole, placed))
                })?;
                Ok(field(self, found))
            }
            (_, Action::Load | Action::CompareSwap) => self.call_atomic_library(atomic, ty, address, values),
            _ => self
                .swap_until_done(swap, bits, address, &|builder, old| builder.changed(atomic.action, ty, old, values)),
        }
    }

    fn atomic_node(&mut self, atomic: Atomic, ty: Ty, address: NodeId, values: &[NodeId]) -> NodeId {
        let word = if ty.is_int() { ty.with_bits(ty.bits.min(self.cx.types.int_bits.1)) } else { ty };
        let (count, mut operands) = (ty.bits / word.bits, vec![address]);
        for &value in values {
            let part = |index| if count == 1 { value } else { self.cx.field(value, index * word.bits, word.bits) };
            operands.extend((0..count).map(part));
        }
        self.effect(op::ATOMIC, atomic.pack(), &operands);
        let words: Operands =
            (0..count).map(|index| self.cx.intern(op::RESULT, word, index.into(), &[self.memory])).collect();
        self.cx.pair_all(&words)
    }

    fn access_unshared(&mut self, atomic: Atomic, ty: Ty, address: NodeId, values: &[NodeId]) -> Built<NodeId> {
        _ = self.cx.decide(self.cx.attempt(&UNSHARED, None));
        let old = self.load_member(Ty::int(ty.size()), atomic.access, address, 0);
        if atomic.action != Action::Load {
            let new = self.changed(atomic.action, ty, old, values)?;
            self.memory = self.cx.store(new, atomic.access, self.memory, address, 0);
        }
        Ok(old)
    }

    fn access_either_way(
        &mut self,
        is_unshared: NodeId,
        atomic: Atomic,
        ty: Ty,
        address: NodeId,
        values: &[NodeId],
    ) -> Built<NodeId> {
        let (ways, done, bits) = ([self.extra_block(), self.extra_block()], self.extra_block(), Ty::int(ty.size()));
        self.branch(is_unshared, ways.clone());
        for (way, access) in ways.iter().zip([Self::access_unshared, Self::access_atomically]) {
            self.enter(way.block);
            let old = access(self, atomic, ty, address, values)?;
            let old = if atomic.is_read { self.cx.cast(op::BITCAST, bits, old) } else { self.cx.poison(bits) };
            self.leave([Edge { args: vec![old], ..done }]);
        }
        self.enter(done.block);
        Ok(self.cx.new_param(done.block, bits))
    }

    fn link_until_done(&mut self, atomic: Atomic, ty: Ty, address: NodeId, values: &[NodeId]) -> Built<NodeId> {
        _ = self.cx.decide(self.cx.attempt(&LINKED, None));
        let (round, done) = (self.extra_block(), self.extra_block());
        self.leave([round.clone()]);
        self.enter(round.block);
        let old = self.atomic_node(Atomic { action: Action::Load, ..atomic }, Ty::int(ty.size()), address, &[]);
        let new = self.changed(atomic.action, ty, old, values)?;
        self.effect(op::ATOMIC, Atomic { action: Action::Store, ..atomic }.pack(), &[address, new]);
        let is_stored = self.cx.intern(op::RESULT, Ty::BOOL, 0, &[self.memory]);
        self.branch_for(is_stored, [done.clone(), round], |_| RETRY.to_owned());
        self.enter(done.block);
        Ok(old)
    }

    fn swap_until_done(
        &mut self,
        swap: Atomic,
        ty: Ty,
        address: NodeId,
        change: &dyn Fn(&mut Self, NodeId) -> Built<NodeId>,
    ) -> Built<NodeId> {
        _ = self.cx.decide(self.cx.attempt(&LOOP, None));
        let guess = self.cx.load(ty, Access { volatile: true, ..swap.access }, self.memory, address, 0);
        let (round, done) = (self.extra_block(), self.extra_block());
        self.leave([Edge { args: vec![guess], ..round }]);
        self.enter(round.block);
        let expected = self.cx.as_part(|| "the value last seen".to_owned(), |cx| cx.new_param(round.block, ty));
        let (first_new, new) = (self.cx.graph.node_count(), change(self, expected)?);
        self.cx.name_part(new, first_new, || "the new value, to be swapped in".to_owned());
        let found = self.access_atomically(swap, ty, address, &[expected, new])?;
        let role = || "whether another thread changed the value first".to_owned();
        let has_lost = self.cx.as_part(role, |cx| cx.compare(Predicate::NE, found, expected));
        self.branch_for(has_lost, [Edge { args: vec![found], ..round }, done.clone()], |_| RETRY.to_owned());
        self.enter(done.block);
        Ok(found)
    }

    /// The bits that an action on values of type `ty` leaves in the place of `old`.
    fn changed(&mut self, action: Action, ty: Ty, old: NodeId, values: &[NodeId]) -> Built<NodeId> {
        let (bits, Some(&value)) = (self.type_at(old), values.last()) else { return Ok(old) };
        let old = self.cx.cast(op::BITCAST, self.type_at(value), old);
        let cx = &mut *self.cx;
        let new = match action {
            Action::Add => cx.binary(op::ADD, old, value),
            Action::Sub => cx.binary(op::SUB, old, value),
            Action::And => cx.binary(op::AND, old, value),
            Action::Or => cx.binary(op::OR, old, value),
            Action::Xor => cx.binary(op::XOR, old, value),
            Action::Max => cx.binary(op::SMAX, old, value),
            Action::Min => cx.binary(op::SMIN, old, value),
            Action::UMax => cx.binary(op::UMAX, old, value),
            Action::UMin => cx.binary(op::UMIN, old, value),
            Action::SubSaturating => cx.binary(op::USUB_SAT, old, value),
            Action::Nand => {
                let both = cx.binary(op::AND, old, value);
                cx.binary_with(op::XOR, both, -1)
            }
            Action::CompareSwap => {
                let is_expected = cx.compare(Predicate::EQ, old, values[0]);
                cx.choose(is_expected, value, old)
            }
            Action::IncrementWrap => {
                let (wraps, zero) = (cx.compare(Predicate::UGE, old, value), cx.int(bits, 0));
                let next = cx.binary_with(op::ADD, old, 1);
                cx.choose(wraps, zero, next)
            }
            // One less than zero is the greatest number, so both cases of wrapping end at the limit.
            Action::DecrementWrap => {
                let next = cx.binary_with(op::ADD, old, -1);
                cx.binary(op::UMIN, next, value)
            }
            Action::SubIfEnough => {
                let (is_enough, rest) = (cx.compare(Predicate::UGE, old, value), cx.binary(op::SUB, old, value));
                cx.choose(is_enough, rest, old)
            }
            Action::FAdd => self.arithmetic(BinaryOp::FAdd, ty, old, value, Flags::default())?,
            Action::FSub => self.arithmetic(BinaryOp::FSub, ty, old, value, Flags::default())?,
            Action::FMax => self.float_operation(op::MAXNUM, ty, &[old, value])?,
            Action::FMin => self.float_operation(op::MINNUM, ty, &[old, value])?,
            Action::FMaximum => self.float_operation(op::MAXIMUM, ty, &[old, value])?,
            Action::FMinimum => self.float_operation(op::MINIMUM, ty, &[old, value])?,
            Action::Load | Action::Store | Action::Fence | Action::Swap => value,
        };
        Ok(self.cx.cast(op::BITCAST, bits, new))
    }

    /// A load, or a `cmpxchg`. The library takes values of any size through memory.
    fn call_atomic_library(&mut self, atomic: Atomic, ty: Ty, address: NodeId, values: &[NodeId]) -> Built<NodeId> {
        if !self.cx.habits.has_runtime || atomic.access.space != 0 {
            return Err(Diagnostic::unsupported(format_args!(
                "an atomic access of {} bytes, aligned to {}, in address space {},",
                atomic.bytes, atomic.access.align, atomic.access.space
            )));
        }
        _ = self.cx.decide(self.cx.attempt(&LIBRARY, None));
        let (size, order) =
            (self.cx.int(self.type_at(address), atomic.bytes.into()), self.cx.int(Ty::int(32), SEQUENTIAL));
        let (access, count) = (self.cx.stack_access(4), values.len().max(1));
        let slots: Operands = (0..count).map(|_| self.cx.stack_slot(SlotKind::Local, atomic.bytes.into(), 4)).collect();
        for (&value, &slot) in values.iter().zip(&slots) {
            self.memory = self.cx.store(value, access, self.memory, slot, 0);
        }
        let arguments = [&[size, address][..], &slots, &vec![order; count]].concat();
        self.call_library(
            if values.is_empty() { "__atomic_load" } else { "__atomic_compare_exchange" },
            &arguments,
            String::new,
        )?;
        Ok(self.cx.load(ty, access, self.memory, slots[0], 0))
    }
}
