//! The IR's constants as nodes.

use super::{Built, Members, Translator};
use crate::graph::{Symbol, op};
use crate::symbols::{Format, local_alias};
use crate::target::Machinery;
use smallvec::smallvec;
use whyasm_ir::{ConstId, ConstKind, Diagnostic, Flags, Linkage, SymbolId, Type};
use whyasm_rules::{NodeId, Ty};

impl<T: Machinery> Translator<'_, '_, T> {
    pub(super) fn constant(&mut self, id: ConstId) -> Built<Members> {
        let constant = self.module.constant(id);
        let is_vector = matches!(self.module.types[constant.ty], Type::Vector { .. });
        let uniform = |builder: &mut Self, op| {
            Ok(builder.members(constant.ty)?.iter().map(|&(ty, _)| builder.cx.intern(op, ty, 0, &[])).collect())
        };
        let node = match &constant.kind {
            ConstKind::Bits(words) => self.bits(self.ty(constant.ty)?, words),
            ConstKind::Zero => return uniform(self, op::CONST),
            ConstKind::Undef => return uniform(self, op::UNDEF),
            ConstKind::Poison => return uniform(self, op::POISON),
            ConstKind::Aggregate(items) => {
                self.members(constant.ty)?;
                let mut members = Members::new();
                for &item in items {
                    members.extend(self.constant(item)?);
                }
                if !is_vector {
                    return Ok(members);
                }
                self.cx.assemble(self.ty(constant.ty)?, &members)
            }
            &ConstKind::Splat(lane) => {
                let lane = self.constant(lane)?[0];
                self.cx.splat(self.ty(constant.ty)?, lane)
            }
            ConstKind::Bytes(bytes) => {
                self.members(constant.ty)?;
                return Ok(bytes.iter().map(|&byte| self.cx.int(Ty::int(8), byte.into())).collect());
            }
            &ConstKind::Address(symbol) => {
                if let Some(address) = T::place_variable(self.cx, self.module, self.module.symbol(symbol)) {
                    return Ok(smallvec![address?]);
                }
                let op = if self.module.symbol(symbol).thread_local.is_some() { op::THREAD_LOCAL } else { op::SYMBOL };
                let symbol = self.symbol(symbol)?;
                self.cx.intern(op, self.ty(constant.ty)?, symbol.into(), &[])
            }
            &ConstKind::BlockAddress(number) => self.cx.int(self.ty(constant.ty)?, number.into()),
            ConstKind::Assembly { .. } => return Err(Diagnostic::unsupported("inline assembly as a value")),
            ConstKind::Expression(kind) => return self.instruction(kind, constant.ty, Flags::default(), false),
            ConstKind::Other(name) => return Err(Diagnostic::unsupported(format_args!("`{name}`"))),
        };
        Ok(smallvec![node])
    }

    /// A constant that does not fit 64 bits is made of words that do.
    fn bits(&mut self, ty: Ty, words: &[u64]) -> NodeId {
        let low = words[0] as i64;
        let sign_word = |index: usize| (low >> 63) as u64 & crate::graph::low_bits(ty.bits - 64 * index as u32);
        if words.iter().enumerate().skip(1).all(|(index, &word)| word == sign_word(index)) {
            return self.cx.int(ty, low);
        }
        let words: Vec<NodeId> = words.iter().map(|&word| self.cx.int(Ty::int(64), word as i64)).collect();
        let wide = self.cx.pair_all(&words);
        self.cx.cast(op::TRUNC, ty, wide)
    }

    pub(super) fn symbol(&mut self, id: SymbolId) -> Built<u32> {
        let symbol = self.module.symbol(id);
        if symbol.thread_local.is_some() && !self.cx.habits.has_thread_locals {
            return Err(Diagnostic::unsupported(format_args!("the thread-local variable @{}", symbol.name)));
        }
        let format = self.cx.habits.format;
        // Mach-O binds each reference to the file's own definition, unless that is weak.
        let is_bound = format == Format::MachO && symbol.is_defined() && symbol.linkage == Linkage::External;
        let is_local = symbol.dso_local && symbol.linkage != Linkage::ExternWeak || is_bound;
        let name = local_alias(self.module, self.cx.habits, symbol).unwrap_or_else(|| format.symbol_name(symbol));
        let index = self.cx.graph.intern_symbol(Symbol { name, is_local });
        if self.cx.journal.settings.explain {
            self.cx.journal.names.symbols.insert(index, id);
        }
        self.cx.graph.thread_models.extend(symbol.thread_local.map(|model| (index, model)));
        Ok(index)
    }
}
