//! What families ask of a module, and how they answer.

use whyasm_ir::{Arrange, Diagnostic, DiagnosticKind, Function, Module, Symbol, SymbolKind, Type};

/// Whether a function has a vector whose lanes and bits in a lane pass the test.
pub fn has_vector(module: &Module, function: &Function, pointer_bits: u32, test: impl Fn(u32, u32) -> bool) -> bool {
    function.has_value_of(module, |ty| match module.types[ty] {
        Type::Vector { lanes, element } => match module.types[element] {
            Type::Int(bits) => test(lanes, bits),
            Type::Float(kind) => test(lanes, kind.bits()),
            _ => test(lanes, pointer_bits),
        },
        _ => false,
    })
}

/// Its [`definitions`], as they stand in the text.
pub fn definitions_in_order(module: &Module) -> Vec<(&Symbol, &Function)> {
    let mut defined: Vec<_> = definitions(module).collect();
    defined.arrange_by_key(|(symbol, _)| symbol.span);
    defined
}

/// The functions that have a body.
pub fn definitions(module: &Module) -> impl Iterator<Item = (&Symbol, &Function)> {
    module.symbols.iter().filter_map(|symbol| match &symbol.kind {
        SymbolKind::Function(function) if function.body.is_some() => Some((symbol, function)),
        _ => None,
    })
}

pub fn fault(message: String) -> Diagnostic {
    Diagnostic::new(DiagnosticKind::Target, message)
}

pub fn note(message: String) -> Diagnostic {
    Diagnostic::new(DiagnosticKind::Note, message)
}
