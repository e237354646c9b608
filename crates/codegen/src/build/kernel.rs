//! Arguments that arrive in one block of memory, as a kernel's do.

use super::{Built, MAX_FRAME_BYTES, Members, Translator};
use crate::abi::Field;
use crate::graph::{Access, op};
use crate::target::Machinery;
use whyasm_ir::{Diagnostic, DiagnosticKind, Type};
use whyasm_rules::{NodeId, Ty};

impl<T: Machinery> Translator<'_, '_, T> {
    pub(super) fn load_arguments(&mut self) -> Built<()> {
        let (types, signature) = (&self.module.types, &self.function.signature);
        let (mut fields, mut end) = (Vec::new(), 0u64);
        for param in &signature.params {
            if let Some(attribute) = param.special.or(param.byval.map(|_| "byval")) {
                return Err(Diagnostic::unsupported(format_args!("the attribute `{attribute}` here")).at(param.span));
            }
            let ty = param.byref.unwrap_or(param.ty);
            let align = param.byref.and(param.align).unwrap_or_else(|| self.layout.align_of(types, ty));
            let space = if let Type::Ptr { address_space } = types[ty] { Some(address_space) } else { None };
            let field =
                Field { offset: end.next_multiple_of(align), bytes: self.layout.alloc_size(types, ty), align, space };
            end = field.offset.saturating_add(field.bytes);
            if end > MAX_FRAME_BYTES {
                let message = format!("arguments take at most {MAX_FRAME_BYTES} bytes");
                return Err(Diagnostic::new(DiagnosticKind::Limit, message).at(param.span));
            }
            fields.push(field);
        }
        let block = T::argument_block(self.cx, &fields).filter(|_| types[signature.result.ty] == Type::Void);
        let (address, access) =
            block.ok_or_else(|| Diagnostic::new(DiagnosticKind::Invalid, "a kernel returns nothing"))?;
        for (param, field) in signature.params.iter().zip(fields) {
            let members = self.members(param.ty).map_err(|fault| fault.at(param.span))?;
            let read = |&(ty, offset): &(Ty, u64)| match param.byref {
                Some(_) => {
                    let pointer = self.cx.offset(address, field.offset);
                    self.cx.resize(op::ZEXT, ty.bits, pointer)
                }
                None => self.load_field(ty, access, address, field.offset + offset),
            };
            let values: Members = members.iter().map(read).collect();
            self.params.push(values);
        }
        Ok(())
    }

    /// The block may be read in whole words, so what is smaller is cut out of those.
    fn load_field(&mut self, ty: Ty, access: Access, address: NodeId, offset: u64) -> NodeId {
        let (word, never_changes) = (self.cx.target.narrowest_load(access.space), self.cx.none());
        let skipped = offset % u64::from(word / 8);
        if skipped == 0 && ty.size().is_multiple_of(word) {
            return self.cx.load(ty, access, never_changes, address, offset);
        }
        let covering = Ty::int((8 * skipped as u32 + ty.size()).next_multiple_of(word));
        let words = self.cx.load(covering, access, never_changes, address, offset - skipped);
        let bits = self.cx.field(words, 8 * skipped as u32, ty.size());
        self.cx.cast(op::BITCAST, ty, bits)
    }
}
