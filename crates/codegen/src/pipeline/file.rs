//! Lowers a whole module: its functions, then its data.

use super::job::{self, Definition, Lowered, Refusal};
use crate::build::Input;
use crate::data::DataPrinter;
use crate::journal::Settings;
use crate::listing::Listing;
use crate::rewrite::rule_functions_of;
use crate::symbols::Format;
use crate::target::Machinery;
use whyasm_ir::{Diagnostic, Function, Linkage, Symbol, SymbolKind};

pub struct Assembly {
    pub text: String,
    pub comment_mark: &'static str,
    /// For the variables that are left out, and the functions that no pass has seen.
    pub faults: Vec<Diagnostic>,
}

/// Whoever asks for a module's code.
pub trait Outcomes {
    /// Whether to lower this function.
    fn wants(&self, definition: Definition) -> bool;
    fn take(&mut self, definition: Definition, outcome: Result<Lowered, Box<Refusal>>);
}

/// A family's pipeline, for callers that do not know its types. Any function is one that gives the family's target
/// for a function's symbol, or without one for the module's data.
pub trait Pipeline {
    /// Whether there is a target for this function.
    fn accepts(&self, symbol: &Symbol) -> bool;
    /// The symbols are printed in their order. It fails if there is no target for the module.
    fn lower(
        &self,
        settings: Settings,
        input: Input,
        symbols: &[&Symbol],
        outcomes: &mut dyn Outcomes,
    ) -> Result<Assembly, Diagnostic>;
    /// What would keep a function from being lowered. Nothing is printed.
    fn first_fault(&self, settings: Settings, input: Input, definition: Definition) -> Option<Diagnostic>;
}

impl<T: Machinery, F: Fn(Option<&Symbol>) -> Result<T, Diagnostic>> Pipeline for F {
    fn accepts(&self, symbol: &Symbol) -> bool {
        self(Some(symbol)).is_ok()
    }

    fn lower(
        &self,
        settings: Settings,
        input: Input,
        symbols: &[&Symbol],
        outcomes: &mut dyn Outcomes,
    ) -> Result<Assembly, Diagnostic> {
        let (plain, functions) = (self(None)?, rule_functions_of::<T>());
        let (mut listing, mut faults, mut targets) = (Listing::new(plain.comment_mark()), Vec::new(), Vec::new());
        listing.format = plain.habits().format;
        let placed = |fault: Diagnostic, symbol: &Symbol| fault.at(symbol.span).within(&symbol.name);
        for &symbol in symbols.iter().filter(|symbol| symbol.linkage != Linkage::AvailableExternally) {
            let SymbolKind::Function(function @ Function { body: Some(body), .. }) = &symbol.kind else { continue };
            let definition = Definition { symbol, function, body };
            match self(Some(symbol)) {
                Ok(target) if outcomes.wants(definition) => targets.push((definition, target)),
                Ok(_) => {}
                Err(fault) => faults.push(placed(fault, symbol)),
            }
        }
        if !symbols.is_empty() {
            plain.begin_file(input.module, &mut listing);
        }
        let report = |definition, outcome| outcomes.take(definition, outcome);
        let printed = job::lower(settings, input, (&targets, &functions), &mut listing, report);
        let data = DataPrinter::new(input.module, &plain);
        for symbol in symbols.iter().filter(|symbol| plain.prints_variables(symbol.address_space)) {
            faults.extend(data.print(&mut listing, symbol).err().map(|fault| placed(fault, symbol)));
        }
        data.print_requests(&mut listing);
        if listing.lines > 0 {
            match listing.format {
                Format::Elf => listing.section(".section\t\".note.GNU-stack\",\"\",@progbits"),
                Format::MachO => listing.join(&[".subsections_via_symbols"]),
            }
            plain.end_file(input, &printed, &mut listing);
        }
        Ok(Assembly { text: listing.text, comment_mark: plain.comment_mark(), faults })
    }

    fn first_fault(&self, settings: Settings, input: Input, definition: Definition) -> Option<Diagnostic> {
        self(Some(definition.symbol)).map_or_else(Some, |target| job::first_fault(settings, input, definition, &target))
    }
}
