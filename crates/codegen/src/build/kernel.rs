//! Arguments that arrive in one block of memory, as a kernel's do.

use super::{Built, MAX_FRAME_BYTES, Members, Translator};
use crate::abi::Field;
use crate::graph::{Access, op};
use crate::rewrite::Builder;
use crate::target::Machinery;
use whyasm_ir::{Diagnostic, DiagnosticKind, Type, Value};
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
        for ((param, field), index) in signature.params.iter().zip(fields).zip(0..) {
            let argument = Value::Param(index);
            let members = self.members(param.ty).map_err(|fault| fault.at(param.span))?;
            let read = |&(ty, offset): &(Ty, u64)| match param.byref {
                Some(_) => {
                    let name = self.argument_name(argument);
                    let purpose = || {
                        format!(
                            "{name} points to the kernel's own copy of an argument, {} bytes into the block that holds them all.",
                            field.offset
                        )
                    };
                    let pointer = self.cx.for_purpose(purpose, |cx| cx.offset(address, field.offset));
                    self.cx.resize(op::ZEXT, ty.bits, pointer)
                }
                None => self.load_field(argument, ty, access, address, field.offset + offset),
            };
            let values: Members = members.iter().map(read).collect();
            self.params.push(values);
        }
        Ok(())
    }

    /// Empty unless explanations are asked for.
    fn argument_name(&self, argument: Value) -> String {
        if self.cx.journal.settings.explain { self.cx.journal.ir.value(argument) } else { String::new() }
    }

    /// The block may be read in whole words, so what is smaller is cut out of those.
    fn load_field(&mut self, argument: Value, ty: Ty, access: Access, address: NodeId, offset: u64) -> NodeId {
        let (word, never_changes) = (self.cx.target.narrowest_load(access.space), self.cx.none());
        let skipped = offset % u64::from(word / 8);
        if skipped == 0 && ty.size().is_multiple_of(word) {
            return self.cx.load(ty, access, never_changes, address, offset);
        }
        let covering = Ty::int((8 * skipped as u32 + ty.size()).next_multiple_of(word));
        let name = self.argument_name(argument);
        let load = |cx: &mut Builder<T>| cx.load(covering, access, never_changes, address, offset - skipped);
        let words = self.cx.as_part(|| format!("the word that holds {name}"), load);
        let purpose = || {
            let place = 8 * skipped;
            format!(
                "The kernel's arguments are loaded in whole words, and {name} starts at bit {place} of its word, so it is shifted down."
            )
        };
        let shift = |cx: &mut Builder<T>| cx.binary_with(op::LSHR, words, 8 * skipped as i64);
        let shifted = if skipped == 0 { words } else { self.cx.for_purpose(purpose, shift) };
        let bits = self.cx.field(shifted, 0, ty.size());
        self.cx.cast(op::BITCAST, ty, bits)
    }
}
