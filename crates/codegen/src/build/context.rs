//! The intrinsics that reach into a function's surroundings: its variadic arguments, its thread, its exceptions.

use super::intrinsics::base_name;
use super::masked::Lanes;
use super::{Built, Members, Translator};
use crate::target::Machinery;
use smallvec::smallvec;
use whyasm_ir::{Call, Clause, Flags, TypeId, Value};
use whyasm_rules::Ty;

const MASKED: [(&str, Lanes, bool); 6] = [
    ("masked.load", Lanes::InPlace, true),
    ("masked.store", Lanes::InPlace, false),
    ("masked.gather", Lanes::Scattered, true),
    ("masked.scatter", Lanes::Scattered, false),
    ("masked.expandload", Lanes::Packed, true),
    ("masked.compressstore", Lanes::Packed, false),
];

impl<T: Machinery> Translator<'_, '_, T> {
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
            _ => return self.intrinsic(name, call, ty, flags),
        }
        Ok(Members::new())
    }
}
