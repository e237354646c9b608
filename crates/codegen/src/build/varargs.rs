//! Reading variadic arguments.

use super::{Built, Translator};
use crate::abi::{Location, Part, VariadicList};
use crate::target::Machinery;
use whyasm_ir::{Diagnostic, DiagnosticKind, InstKind, TypeId, Value};
use whyasm_rules::{NodeId, pass_rules};

pass_rules! {
    START = required Build "build.variadic.start" "A function that reads variadic arguments notes, as it starts, where the named ones end, and saves any registers that may hold more.";
    NEXT = required Build "build.variadic.next" "The next variadic argument is loaded from where the list points, and the list moves on.";
}

impl<'a, T: Machinery> Translator<'a, '_, T> {
    fn list(&self) -> Built<&'a dyn VariadicList<T>> {
        self.cx.target.variadic_list().ok_or_else(|| Diagnostic::unsupported("reading variadic arguments"))
    }

    pub(super) fn receive_variadic(&mut self, named: (&[Part], &[Location])) -> Built<()> {
        let starts = |kind: &InstKind| matches!(kind, InstKind::Call(call) if self.intrinsic_name(call).is_some_and(|name| name.starts_with("llvm.va_start")));
        if self.function.signature.variadic && self.body.insts.iter().any(|inst| starts(&inst.kind)) {
            let list = self.list()?;
            let purpose = || {
                "Variable arguments are read from memory, so those that may have come in registers are saved on entry."
                    .to_owned()
            };
            let attempt = self
                .cx
                .attempt(&START, None)
                .for_purpose(purpose)
                .captioned(|| "save the variable arguments".to_owned());
            self.cx.cursor.decision = self.cx.decide(attempt).and_then(|fired| fired.decision);
            self.variadic_fields = list.start(self.cx, &mut self.memory, named, self.incoming_bytes);
            self.cx.cursor.decision = None;
        }
        Ok(())
    }

    pub(super) fn start_list(&mut self, address: NodeId) -> Built<()> {
        if !self.function.signature.variadic {
            return Err(Diagnostic::new(DiagnosticKind::Invalid, "`llvm.va_start` needs a variadic function"));
        }
        let mut offset = 0;
        for field in self.variadic_fields.clone() {
            let (memory, access) = (self.memory, self.cx.stack_access(4));
            let role = || {
                format!(
                    "the field at byte {offset} of {address}, one of those that tell va_arg where the next argument is"
                )
            };
            self.memory = self.cx.as_part(role, |cx| cx.store(field, access, memory, address, offset));
            offset += u64::from(self.type_at(field).bytes());
        }
        Ok(())
    }

    pub(super) fn copy_list(&mut self, to: NodeId, from: NodeId) -> Built<()> {
        let (word, access) = (self.cx.stack_pointer_type(), self.cx.stack_access(4));
        for offset in (0..self.list()?.bytes()).step_by(word.bytes() as usize) {
            let value = self.cx.load(word, access, self.memory, from, offset);
            self.memory = self.cx.store(value, access, self.memory, to, offset);
        }
        Ok(())
    }

    pub(super) fn next_argument(&mut self, list: Value, ty: TypeId) -> Built<NodeId> {
        let (list, stated, held) = (self.single(list)?, self.stated_type(ty)?, self.ty(ty)?);
        _ = self.cx.decide(self.cx.attempt(&NEXT, None));
        let address = self.list()?.next(self.cx, &mut self.memory, list, stated).map_err(Diagnostic::unsupported)?;
        Ok(self.cx.load(held, self.cx.stack_access(4), self.memory, address, 0))
    }
}
