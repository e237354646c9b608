//! Stack protectors: a secret word between a function's buffers and its return address, checked before it leaves.

use super::{Builder, Built};
use crate::graph::{Access, Predicate, op};
use crate::mir::SlotKind;
use crate::target::StackGuard;
use whyasm_ir::{InstKind, Type, TypeId, Value};
use whyasm_rules::{NodeId, pass_rules};

pass_rules! {
    PROTECT = required Build "build.stack-protector" "A function that asks for it keeps a secret word above its buffers, and ends the program if that has changed when it leaves.";
}

/// Under `ssp`, the shortest array of bytes that counts as a buffer.
const BUFFER_BYTES: u64 = 8;

impl Builder<'_, '_> {
    fn holds_array(&self, ty: TypeId, counts: &impl Fn(u64, TypeId) -> bool, fuel: &mut u32) -> bool {
        *fuel = fuel.saturating_sub(1);
        match &self.module.types[ty] {
            _ if *fuel == 0 => true,
            &Type::Array { length, element } => counts(length, element) || self.holds_array(element, counts, fuel),
            Type::Struct { fields, .. } => fields.iter().any(|&field| self.holds_array(field, counts, fuel)),
            _ => false,
        }
    }

    /// Whether the function has a buffer, or if `is_strong` any array or local whose address goes further than an access.
    fn has_exposed_local(&self, is_strong: bool) -> bool {
        let insts = &self.body.insts;
        let least = self.function.attribute("stack-protector-buffer-size").and_then(|bytes| bytes.parse().ok());
        let counts = |length: u64, element: TypeId| {
            is_strong || self.module.types[element] == Type::Int(8) && length >= least.unwrap_or(BUFFER_BYTES)
        };
        let is_local =
            |value| matches!(value, Value::Inst(id) if matches!(insts[id.0 as usize].kind, InstKind::Alloca { .. }));
        insts.iter().any(|inst| match &inst.kind {
            &InstKind::Alloca { ty, count, .. } => {
                let is_one = |count| matches!(count, Value::Const(id) if self.module.uniform_integer(id) == Some(1));
                !count.is_none_or(is_one) || self.holds_array(ty, &counts, &mut 1000)
            }
            InstKind::Load { .. } => false,
            &InstKind::Store { value, .. } => is_strong && is_local(value),
            InstKind::Call(call) if self.intrinsic_name(call).is_some_and(|name| name.starts_with("llvm.lifetime")) => {
                false
            }
            kind => {
                let mut escapes = false;
                kind.for_each_operand(|value| escapes |= is_strong && is_local(value));
                escapes
            }
        })
    }

    fn secret(&mut self, guard: StackGuard) -> NodeId {
        let word = self.cx.pointer_type();
        let (address, space) = match guard {
            StackGuard::At { space, address } => (self.cx.int(word, address), space),
            StackGuard::Variable => {
                let symbol = self.cx.external_symbol("__stack_chk_guard");
                (self.cx.intern(op::SYMBOL, word, symbol.into(), &[]), 0)
            }
        };
        self.cx.load(word, Access { space, ..self.guard_access() }, self.memory, address, 0)
    }

    fn guard_access(&self) -> Access {
        Access { volatile: true, ..self.cx.stack_access(self.cx.pointer_type().bytes().into()) }
    }

    pub(super) fn protect_stack(&mut self) {
        let Some(guard) = self.cx.target.stack_guard() else { return };
        let Some(level) =
            ["sspreq", "sspstrong", "ssp"].into_iter().find(|name| self.function.attribute(name).is_some())
        else {
            return;
        };
        let is_due = level == "sspreq" || self.has_exposed_local(level == "sspstrong");
        let attempt = self.cx.attempt(&PROTECT, None).guard("it has a local that could overflow", is_due, || {
            format!("it has {} that `{level}` protects", if is_due { "one" } else { "none" })
        });
        if let Some(fired) = self.cx.decide(attempt) {
            self.cx.source.decision = fired.decision;
            let (secret, access) = (self.secret(guard), self.guard_access());
            let slot = self.cx.stack_slot(SlotKind::Guard, access.align, access.align);
            self.memory = self.cx.store(secret, access, self.memory, slot, 0);
            (self.guard_slot, self.cx.source.decision) = (Some(slot), None);
        }
    }

    pub(super) fn check_protector(&mut self) -> Built<()> {
        let Some((slot, guard)) = self.guard_slot.zip(self.cx.target.stack_guard()) else { return Ok(()) };
        let secret = self.secret(guard);
        let kept = self.cx.load(self.cx.pointer_type(), self.guard_access(), self.memory, slot, 0);
        let is_broken = self.cx.compare(Predicate::NE, secret, kept);
        let (intact, broken) = (self.extra_block(), self.extra_block());
        self.branch(is_broken, [broken.clone(), intact.clone()]);
        self.enter(broken.block);
        self.call_library("__stack_chk_fail", &[])?;
        self.end_unreached();
        self.enter(intact.block);
        Ok(())
    }
}
