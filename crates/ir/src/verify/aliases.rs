//! Makes sure that following an alias comes to an end.

use crate::order::{dependency_order, left_out};
use crate::{ConstId, ConstKind, Diagnostic, DiagnosticKind, Module, SymbolKind, Value};

/// Turns each alias that is in a cycle, or leads into one, into an unknown symbol, and reports it.
pub fn remove_cycles(module: &mut Module) -> Vec<Diagnostic> {
    let mut dependencies = vec![Vec::new(); module.symbols.len()];
    for (symbol, mentioned) in module.symbols.iter().zip(&mut dependencies) {
        if let SymbolKind::Alias { target, .. } = symbol.kind {
            collect_symbols(module, target, mentioned);
        }
    }
    let remove = |index: usize| {
        let symbol = &mut module.symbols[index];
        symbol.kind = SymbolKind::Unknown;
        Diagnostic::new(DiagnosticKind::Invalid, "this alias leads into a cycle of aliases")
            .at(symbol.span)
            .within(&symbol.name)
    };
    left_out(&dependency_order(&dependencies), dependencies.len()).map(remove).collect()
}

fn collect_symbols(module: &Module, constant: ConstId, found: &mut Vec<usize>) {
    match &module.constant(constant).kind {
        ConstKind::Address(symbol) => found.push(symbol.0 as usize),
        ConstKind::Splat(lane) => collect_symbols(module, *lane, found),
        ConstKind::Aggregate(members) => members.iter().for_each(|&member| collect_symbols(module, member, found)),
        ConstKind::Expression(kind) => kind.for_each_operand(|operand| {
            if let Value::Const(operand) = operand {
                collect_symbols(module, operand, found);
            }
        }),
        _ => {}
    }
}
