//! What follows for a symbol from the way that the rest of the module names it.

use super::Parser;
use crate::{Diagnostic, InstKind, SymbolKind};

impl Parser<'_> {
    pub(super) fn retain_used(&mut self) {
        let module = &self.module;
        let lists = module.symbols.iter().filter_map(|symbol| match symbol.kind {
            SymbolKind::Variable { initializer, .. } if symbol.name == "llvm.used" => initializer,
            _ => None,
        });
        let used: Vec<_> =
            lists.flat_map(|list| module.members(list)).filter_map(|&member| module.base_symbol(member)).collect();
        used.into_iter().for_each(|id| self.symbol_mut(id).is_retained = true);
    }

    /// A block's address is only a number here. Where no `indirectbr` can use it, it must be meant as a real address.
    pub(super) fn refuse_inspected_blocks(&mut self) {
        for id in self.block_numbers.keys() {
            let symbol = &mut self.module.symbols[id.0 as usize];
            let SymbolKind::Function(function) = &mut symbol.kind else { continue };
            let jumps = |inst: &crate::Inst| matches!(inst.kind, InstKind::IndirectBr(..));
            if function.body.take_if(|body| !body.insts.iter().any(jumps)).is_some() {
                let fault = Diagnostic::unsupported("a `blockaddress` in a function without `indirectbr`");
                self.diagnostics.push(fault.at(symbol.span).within(&symbol.name));
            }
        }
    }
}
