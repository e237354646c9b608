//! Calls that may throw, and the pads at which their exceptions land.

use super::{Built, Members, Translator};
use crate::graph::{CallSite, op};
use crate::target::Machinery;
use crate::unwind::Action;
use whyasm_ir::{BlockId, Call, Clause, ConstId, ConstKind, Diagnostic, DiagnosticKind, Flags, InstKind, Value};
use whyasm_rules::{Ty, pass_rules};

pass_rules! {
    INVOKE = required Build "build.invoke" "A call that may throw costs nothing more: a table tells the unwinder where to land, and which exceptions to stop for.";
    RESUME = required Build "build.resume" "An exception that is not caught here is handed back to the unwinder.";
}

impl<T: Machinery> Translator<'_, '_, T> {
    /// The pad's own value comes to its block as parameters, after those of its phis.
    pub(super) fn invoke(&mut self, from: u32, index: u32, call: &Call, normal: BlockId, unwind: BlockId) -> Built<()> {
        let ty = self.body.insts[index as usize].ty;
        if self.intrinsic_name(call).is_some() || self.assembly(call).is_some() {
            self.values[index as usize] = self.call(call, ty, Flags::default())?;
        } else {
            let registers = self.convention(None)?.exception_registers();
            let registers = registers.ok_or_else(|| Diagnostic::unsupported("`invoke`, on this target,"))?;
            let (action, types) = self.pad_of(unwind)?;
            self.check_before_throw(call)?;
            // Nothing may be computed between the call and its two edges, so the call has a block to itself.
            let [own, returned, thrown] = [(); 3].map(|()| self.extra_block());
            self.leave([own.clone()]);
            self.enter(own.block);
            let pending = self.start_call(call, ty)?;
            self.cx.cursor.decision = self.cx.decide(self.cx.attempt(&INVOKE, None)).and_then(|fired| fired.decision);
            self.effect(op::UNWIND, action.into(), &[]);
            self.leave([thrown.clone(), returned.clone()]);

            self.enter(thrown.block);
            let word = self.cx.pointer_type();
            let site = CallSite { results: registers.map(|reg| (reg, word)).into(), ..CallSite::default() };
            self.memory = self.cx.add_call(op::LANDING, Ty::MEMORY, site, &[self.memory]);
            self.cx.cursor.decision = None;
            let mut edge = self.edge(from, unwind)?;
            for (number, ty) in (0..).zip(types) {
                let (role, landing) =
                    (|| ["the exception", "the exception's type"][number as usize].to_owned(), self.memory);
                let value = self.cx.as_part(role, |cx| cx.intern(op::RESULT, word, number, &[landing]));
                edge.args.push(self.cx.resize(op::ZEXT, ty.bits, value));
            }
            self.leave([edge]);

            self.enter(returned.block);
            self.values[index as usize] = self.finish_call(pending, ty)?;
        }
        let edge = self.edge(from, normal)?;
        self.leave([edge]);
        Ok(())
    }

    /// The number of a pad's action, and the types of its value.
    fn pad_of(&mut self, block: BlockId) -> Built<(u32, Vec<Ty>)> {
        let (body, mut action, mut types) = (self.body, Action::default(), Vec::new());
        for inst in body.blocks[block.0 as usize].insts.clone().map(|index| &body.insts[index as usize]) {
            let InstKind::LandingPad { is_cleanup, clauses } = &inst.kind else { continue };
            let selectors = clauses.iter().map(|&clause| self.selector(clause)).collect::<Built<_>>();
            action = Action { is_cleanup: *is_cleanup, selectors: selectors.map_err(|fault| fault.at(inst.span))? };
            types = self.members(inst.ty)?.iter().map(|&(ty, _)| ty).collect();
            if types.len() > 2 || types.iter().any(|ty| !ty.is_int() || ty.is_vector()) {
                return Err(Diagnostic::unsupported("a `landingpad` of this type").at(inst.span));
            }
        }
        let personality = body.personality.map(|function| self.type_name(function)).transpose()?.flatten();
        let personality = personality.ok_or_else(|| Diagnostic::unsupported("a personality that is no function"))?;
        Ok((self.cx.graph.handlers.add(personality, action), types))
    }

    /// The symbol that stands for a type of exception; absent for `null`, which stands for all.
    fn type_name(&self, id: ConstId) -> Built<Option<String>> {
        match self.module.constant(id).kind {
            ConstKind::Zero => Ok(None),
            ConstKind::Address(symbol) => Ok(Some(self.cx.habits.format.symbol_name(self.module.symbol(symbol)))),
            _ => Err(Diagnostic::unsupported("a type of exception that is neither a symbol nor `null`")),
        }
    }

    /// The number that a landing pad is given when this clause has stopped an exception.
    pub(super) fn selector(&mut self, clause: Clause) -> Built<i32> {
        match clause {
            Clause::Catch(id) => self.type_name(id).map(|name| self.cx.graph.handlers.type_number(name)),
            Clause::Filter(id) => {
                let constant = self.module.constant(id);
                let names = match &constant.kind {
                    ConstKind::Aggregate(items) => {
                        items.iter().map(|&item| self.type_name(item)).collect::<Built<_>>()?
                    }
                    _ => Vec::from_iter(self.module.types.member(constant.ty, 0).map(|_| None)),
                };
                Ok(self.cx.graph.handlers.filter_number(names))
            }
        }
    }

    pub(super) fn resume(&mut self, value: Value) -> Built<()> {
        let members: Members = self.value(value)?;
        let Some(&exception) = members.first().filter(|&&first| self.type_at(first) == self.cx.pointer_type()) else {
            return Err(Diagnostic::new(DiagnosticKind::Invalid, "`resume` needs a value that starts with a pointer"));
        };
        self.check_protector()?;
        _ = self.cx.decide(self.cx.attempt(&RESUME, None));
        self.call_library("_Unwind_Resume", &[exception], String::new)?;
        self.end_implicitly();
        Ok(())
    }
}
