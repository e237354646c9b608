//! Stack protectors: a secret word between a function's buffers and its return address, checked before it leaves.

use super::{Built, Translator};
use crate::graph::{Access, Predicate, op};
use crate::mir::SlotKind;
use crate::symbols::{Format, spelt};
use crate::target::Machinery;
use crate::target::{GuardPlace, StackGuard};
use whyasm_ir::{Call, Diagnostic, InstKind, Type, TypeId, Value};
use whyasm_rules::{NodeId, pass_rules};

pass_rules! {
    PROTECT = required Build "build.stack-protector" "A function that asks for it keeps a secret word above its buffers, and ends the program if that has changed when it leaves.";
}

/// Under `ssp`, the shortest array of bytes that counts as a buffer.
const BUFFER_BYTES: u64 = 8;

impl<T: Machinery> Translator<'_, '_, T> {
    fn holds_array(&self, ty: TypeId, counts: &impl Fn(u64, TypeId) -> bool, fuel: &mut u32) -> bool {
        *fuel = fuel.saturating_sub(1);
        match &self.module.types[ty] {
            _ if *fuel == 0 => true,
            &Type::Array { length, element } => counts(length, element) || self.holds_array(element, counts, fuel),
            Type::Struct { fields, .. } => fields.iter().any(|&field| self.holds_array(field, counts, fuel)),
            _ => false,
        }
    }

    fn buffer_bytes(&self) -> u64 {
        let least = self.function.attribute("stack-protector-buffer-size").and_then(|bytes| bytes.parse().ok());
        least.unwrap_or(BUFFER_BYTES)
    }

    /// Arrays lie next to the secret, long ones first, so that an overflow meets it before it meets another local.
    pub(super) fn expose(&mut self, slot: NodeId, ty: TypeId, count: u64, bytes: u64) {
        if self.guard.is_some() {
            let is_array = count > 1 || self.holds_array(ty, &|_, _| true, &mut 1000);
            let exposure = 1 + u8::from(is_array) + u8::from(is_array && bytes >= self.buffer_bytes());
            self.cx.graph.exposures.insert(self.cx.graph[slot].payload as usize, exposure);
        }
    }

    /// Whether the function has a buffer, or if `is_strong` any array or local whose address goes further than an access.
    fn has_exposed_local(&self, is_strong: bool) -> bool {
        let (insts, least) = (&self.body.insts, self.buffer_bytes());
        let types = &self.module.types;
        // On Darwin an array of any type is a buffer.
        let is_buffer = |element| types[element] == Type::Int(8) || self.cx.habits.format == Format::MachO;
        let counts = |length: u64, element: TypeId| {
            is_strong || is_buffer(element) && length.saturating_mul(self.layout.alloc_size(types, element)) >= least
        };
        let overruns = |address, accessed| match address {
            Value::Inst(id) if let InstKind::Alloca { ty, .. } = insts[id.0 as usize].kind => {
                is_strong && self.layout.store_size(types, accessed) > self.layout.alloc_size(types, ty)
            }
            _ => false,
        };
        let is_local =
            |value| matches!(value, Value::Inst(id) if matches!(insts[id.0 as usize].kind, InstKind::Alloca { .. }));
        insts.iter().any(|inst| match &inst.kind {
            &InstKind::Alloca { ty, count, .. } => {
                let is_one = |count| matches!(count, Value::Const(id) if self.module.uniform_integer(id) == Some(1));
                !count.is_none_or(is_one) || self.holds_array(ty, &counts, &mut 1000)
            }
            &InstKind::Load { address, .. } => overruns(address, inst.ty),
            &InstKind::Store { value, address, .. } => {
                is_strong && is_local(value) || overruns(address, self.type_of(value))
            }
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

    fn secret(&mut self, StackGuard { space, place }: &StackGuard) -> NodeId {
        let word = self.cx.pointer_type();
        let address = match place {
            &GuardPlace::Address(address) => self.cx.int(word, address),
            GuardPlace::Variable(name) => {
                let symbol = self.cx.external_symbol(&spelt(name));
                self.cx.intern(op::SYMBOL, word, symbol.into(), &[])
            }
        };
        let (access, memory) = (Access { space: *space, ..self.guard_access() }, self.memory);
        let role = || "the secret word, which an overflow cannot guess".to_owned();
        self.cx.as_part(role, |cx| cx.load(word, access, memory, address, 0))
    }

    fn guard_access(&self) -> Access {
        Access { volatile: true, ..self.cx.stack_access(self.cx.pointer_type().bytes().into()) }
    }

    pub(super) fn protect_stack(&mut self) -> Built<()> {
        let Some(level) =
            ["sspreq", "sspstrong", "ssp"].into_iter().find(|name| self.function.attribute(name).is_some())
        else {
            return Ok(());
        };
        let is_due = level == "sspreq" || self.has_exposed_local(level == "sspstrong");
        let attempt = self.cx.attempt(&PROTECT, None).guard("it has a local that could overflow", is_due, || {
            format!("it has {} that `{level}` protects", if is_due { "one" } else { "none" })
        });
        let remark = || format!("The IR asks for a stack protector (`{level}`).");
        let attempt = attempt.remarking(remark).captioned(|| "guard the stack".to_owned());
        if let Some(fired) = self.cx.decide(attempt) {
            let refusal = || Diagnostic::unsupported(format_args!("the stack protector of `{level}`, on this target,"));
            let guard = self.cx.target.stack_guard(self.module).ok_or_else(refusal)?;
            self.cx.cursor.decision = fired.decision;
            let (secret, access) = (self.secret(&guard), self.guard_access());
            let slot = self.cx.stack_slot(SlotKind::Guard, access.align, access.align);
            let purpose = || {
                "The secret word goes between the buffers and the return address, where an overflow would change it."
                    .to_owned()
            };
            let memory = self.memory;
            self.memory = self.cx.for_purpose(purpose, |cx| cx.store(secret, access, memory, slot, 0));
            (self.guard, self.cx.cursor.decision) = (Some((slot, guard, fired.decision)), None);
        }
        Ok(())
    }

    /// A call that can end only by throwing, as `__cxa_throw` does, leaves the function as a return would.
    pub(super) fn check_before_throw(&mut self, call: &Call) -> Built<()> {
        let throws = self.guard.is_some() && self.call_has(call, "noreturn") && !self.call_has(call, "nounwind");
        if throws { self.check_protector() } else { Ok(()) }
    }

    pub(super) fn check_protector(&mut self) -> Built<()> {
        let Some((slot, guard, decision)) = self.guard.clone() else { return Ok(()) };
        let outer = std::mem::replace(&mut self.cx.cursor.decision, decision);
        let secret = self.secret(&guard);
        let (word, access, memory) = (self.cx.pointer_type(), self.guard_access(), self.memory);
        let kept = self
            .cx
            .as_part(|| "the frame's copy of the secret word".to_owned(), |cx| cx.load(word, access, memory, slot, 0));
        let role = || "whether an overflow has changed the frame's copy of the secret word".to_owned();
        let is_broken = self.cx.as_part(role, |cx| cx.compare(Predicate::NE, secret, kept));
        let (intact, broken) = (self.extra_block(), self.extra_block());
        self.branch_for(is_broken, [broken.clone(), intact.clone()], |_| {
            "If the secret word has changed, so may the return address have, and the function must not return."
                .to_owned()
        });
        self.cx.cursor.decision = outer;
        self.enter(broken.block);
        let remark =
            || "It runs only if the stack protector's secret word has changed, and ends the program.".to_owned();
        self.call_library("__stack_chk_fail", &[], remark)?;
        self.end_implicitly();
        self.enter(intact.block);
        Ok(())
    }
}
