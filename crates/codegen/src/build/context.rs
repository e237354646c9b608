//! The intrinsics that reach into a function's surroundings: its variadic arguments, its thread, its exceptions.

use super::intrinsics::base_name;
use super::masked::Lanes;
use super::{Builder, Built, Members};
use crate::graph::op;
use smallvec::smallvec;
use whyasm_ir::{Call, Clause, ConstKind, Diagnostic, Flags, TypeId, Value};
use whyasm_rules::Ty;

const MASKED: [(&str, Lanes, bool); 6] = [
    ("masked.load", Lanes::InPlace, true),
    ("masked.store", Lanes::InPlace, false),
    ("masked.gather", Lanes::Scattered, true),
    ("masked.scatter", Lanes::Scattered, false),
    ("masked.expandload", Lanes::Packed, true),
    ("masked.compressstore", Lanes::Packed, false),
];

impl Builder<'_, '_> {
    pub(super) fn call_intrinsic(&mut self, name: &str, call: &Call, ty: TypeId, flags: Flags) -> Built<Members> {
        let base = base_name(name);
        if let Some(&(_, lanes, loads)) = MASKED.iter().find(|row| row.0 == base) {
            let result = loads.then(|| self.ty(ty)).transpose()?;
            return self.masked(base, call, lanes, result);
        }
        let pointer = Some(self.cx.stack_pointer_type());
        let takes_pointers = || call.args.iter().all(|&value| self.ty(self.type_of(value)).ok() == pointer);
        let is_void = || self.members(ty).is_ok_and(|members| members.is_empty());
        match (base, &call.args[..]) {
            ("va_start", &[list]) if takes_pointers() && is_void() => {
                let list = self.single(list)?;
                self.start_list(list)?;
            }
            ("va_copy", &[to, from]) if takes_pointers() && is_void() => {
                let (to, from) = (self.single(to)?, self.single(from)?);
                self.copy_list(to, from)?;
            }
            ("va_end", _) if is_void() => {}
            ("threadlocal.address", &[variable]) if self.type_of(variable) == ty => return self.value(variable),
            ("eh.typeid.for", &[Value::Const(id)]) if self.ty(ty)? == Ty::int(32) => {
                let selector = self.selector(Clause::Catch(id))?;
                return Ok(smallvec![self.cx.int(Ty::int(32), selector.into())]);
            }
            _ if self.mentions_soft_floats(call) => return self.soft_intrinsic(name, call, ty, flags),
            _ => return self.intrinsic(name, call, ty, flags),
        }
        Ok(Members::new())
    }

    /// The constraints of the inline assembly that is called, if it has no instruction.
    pub(super) fn empty_assembly(&self, call: &Call) -> Option<&str> {
        let Value::Const(id) = call.callee else { return None };
        if let ConstKind::EmptyAssembly(constraints) = &self.module.constant(id).kind {
            Some(constraints)
        } else {
            None
        }
    }

    /// Such assembly hides values from the optimiser. Its inputs are computed, and each output is the input tied to it.
    pub(super) fn hide_values(&mut self, call: &Call, ty: TypeId) -> Built<Members> {
        let constraints = self.empty_assembly(call).unwrap_or_default().to_owned();
        let takes_argument = |text: &&str| !text.starts_with(['~', '=']) || text.contains('*');
        let inputs: Vec<&str> = constraints.split(',').filter(takes_argument).collect();
        let mut outputs = Members::new();
        for (number, (ty, _)) in self.members(ty)?.into_iter().enumerate() {
            let tied = inputs.iter().zip(&call.args).find(|(text, _)| text.parse() == Ok(number));
            let value = tied.map(|(_, &value)| self.single(value)).transpose()?;
            let refusal = || Diagnostic::unsupported("inline assembly with an output that is not one of its inputs");
            outputs.push(value.filter(|&value| self.type_at(value) == ty).ok_or_else(refusal)?);
        }
        for &argument in &call.args {
            self.value(argument)?.into_iter().for_each(|member| self.effect(op::KEEP, 0, &[member]));
        }
        self.barrier();
        Ok(outputs)
    }
}
