//! Tests of the crate through its public interface.

mod constants;
mod functions;
mod layout;
mod limits;
mod metadata;
mod recovery;
mod symbols;
mod verifier;

use whyasm_ir::{Body, Diagnostic, Function, Module, Symbol, SymbolKind, parse};

#[track_caller]
fn parse_clean(text: &str) -> Module {
    let (module, diagnostics) = parse(text);
    assert_eq!(diagnostics, [], "{text}");
    module
}

#[track_caller]
fn only_diagnostic(text: &str) -> (Module, Diagnostic) {
    let (module, mut diagnostics) = parse(text);
    assert_eq!(diagnostics.len(), 1, "{text:.500}\n{diagnostics:?}");
    (module, diagnostics.remove(0))
}

fn symbol<'m>(module: &'m Module, name: &str) -> &'m Symbol {
    module.symbols.iter().find(|symbol| symbol.name == name).expect("the symbol exists")
}

fn function<'m>(module: &'m Module, name: &str) -> &'m Function {
    match &symbol(module, name).kind {
        SymbolKind::Function(function) => function,
        other => panic!("@{name} is {other:?}"),
    }
}

fn body<'m>(module: &'m Module, name: &str) -> &'m Body {
    function(module, name).body.as_ref().expect("the function has a body")
}
