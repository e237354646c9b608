//! From a request to a verdict on each function: does its assembly do what its IR says?

use crate::choice::Choice;
use crate::families::{BackEnds, emulation_of};
use crate::listing::Listing;
use crate::{Language, Request, cleanup, compile, read};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use whyasm_ir::{Diagnostic, Function, Module, Symbol, SymbolId, SymbolKind};
use whyasm_judge::{Input, Judge, Parameter, Trace, Verdict};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Judgement {
    /// One for each function that is defined, in source order.
    pub verdicts: Vec<Verdict>,
    /// From reading the IR, and from lowering it if that was asked for.
    pub diagnostics: Vec<Diagnostic>,
    /// The request itself is at fault, whatever its text.
    pub bad_request: bool,
}

/// Judges `assembly`, or else whyasm's own. The same request always gives the same judgement.
pub fn check(request: &Request, assembly: Option<&str>) -> Judgement {
    cleanup::read(request, |request, _| as_written(request, assembly))
}

impl cleanup::Reading for Judgement {
    fn diagnostics(&mut self) -> &mut Vec<Diagnostic> {
        &mut self.diagnostics
    }
}

fn as_written(request: &Request, assembly: Option<&str>) -> Judgement {
    let mut judgement = Judgement::default();
    if let Err(fault) = fill(request, assembly, &mut judgement) {
        judgement.diagnostics.push(fault);
    }
    judgement.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    judgement
}

/// Runs one function on one input, in `assembly` or else in whyasm's own, and keeps every step. It fails, with the
/// reason, if the function cannot be called or an argument cannot be read.
pub fn trace(request: &Request, assembly: Option<&str>, function: &str, input: &Input) -> Result<Trace, String> {
    with_judge(request, assembly, function, |judge, id| judge.trace(id, input))
}

/// A smaller input on which the function still differs. It fails, with the reason, if this one does not.
pub fn shrink(request: &Request, assembly: Option<&str>, function: &str, input: &Input) -> Result<Input, String> {
    with_judge(request, assembly, function, |judge, id| judge.shrink(id, input))
}

/// The parameters of such a run, without their values. Nothing is run.
pub fn parameters(request: &Request, function: &str) -> Result<Vec<Parameter>, String> {
    with_judge(request, None, function, |judge, id| judge.parameters(id))
}

fn with_judge<T>(
    request: &Request,
    assembly: Option<&str>,
    function: &str,
    work: impl FnOnce(&Judge, SymbolId) -> Result<T, String>,
) -> Result<T, String> {
    let report = if assembly.is_some() { read(request) } else { compile(request) };
    let cleaned = report.cleaned_source.map(|source| Request { source, ..request.clone() });
    let request = cleaned.as_ref().unwrap_or(request);
    let (mut module, mut faults) = whyasm_ir::parse(&request.source);
    whyasm_judge::add_variable_arguments(&mut module);
    let choice =
        Choice::of_request(request).and_then(|choice| choice.for_module(&request.source, &module, &mut faults));
    let choice = choice.map_err(|fault| fault.message)?;
    let found = defined(&module).find(|&(id, _)| module.symbol(id).name == function);
    let (id, function) = found.ok_or_else(|| format!("the text defines no function @{function} in LLVM IR"))?;
    let listing = assembly.map(|pasted| Listing::read(&choice, &module, &request.source, pasted));
    let assembly = listing.map_or(Ok(report.assembly), |listing| listing.refusal.map_or(Ok(listing.text), Err))?;
    let emulator = emulation_of(choice.family).emulator(&choice.flags, function, &assembly);
    let judge = Judge::new(&module, &request.source, &*emulator).map_err(|stop| stop.to_string())?;
    work(&judge, id)
}

/// The functions that have a body.
fn defined(module: &Module) -> impl Iterator<Item = (SymbolId, &Function)> {
    let symbols = (0..).map(SymbolId).zip(&module.symbols);
    symbols.filter_map(|(id, symbol)| Some((id, symbol.function().filter(|function| function.body.is_some())?)))
}

fn fill(request: &Request, assembly: Option<&str>, judgement: &mut Judgement) -> Result<(), Diagnostic> {
    let choice = Choice::of_request(request).inspect_err(|_| judgement.bad_request = true)?;
    if request.language() != Language::Ir {
        return Err(Diagnostic::unsupported("checking anything but LLVM IR"));
    }
    let (mut module, diagnostics) = whyasm_ir::parse(&request.source);
    whyasm_judge::add_variable_arguments(&mut module);
    judgement.diagnostics = diagnostics;
    let choice = choice.for_module(&request.source, &module, &mut judgement.diagnostics)?;
    let listing = assembly.map(|pasted| Listing::read(&choice, &module, &request.source, pasted));
    let own;
    let assembly = if let Some(listing) = &listing {
        judgement.diagnostics.extend(listing.notes.iter().cloned());
        &listing.text
    } else {
        let report = compile::as_written(&BackEnds::all(), request);
        (judgement.diagnostics, judgement.bad_request) = (report.diagnostics, report.bad_request);
        own = report.assembly;
        &own
    };
    if !judgement.bad_request {
        judgement.verdicts = verdicts(&choice, &module, &request.source, assembly, &judgement.diagnostics);
    }
    if let Some(listing) = &listing {
        judgement.verdicts.iter_mut().for_each(|verdict| listing.qualify(verdict));
    }
    Ok(())
}

fn verdicts(choice: &Choice, module: &Module, source: &str, assembly: &str, faults: &[Diagnostic]) -> Vec<Verdict> {
    let errors = faults.iter().rev().filter(|fault| fault.is_error());
    let refusals: HashMap<_, _> = errors.filter_map(|fault| Some((fault.symbol.as_ref()?, &fault.message))).collect();
    let refused = |symbol: &Symbol| Some((symbol.span, Verdict::not_run(&symbol.name, refusals.get(&symbol.name)?)));
    let functions = module.symbols.iter().filter(|symbol| matches!(symbol.kind, SymbolKind::Function(_)));
    let mut verdicts: Vec<_> = functions.filter_map(refused).collect();
    let is_lowered = |&(id, _): &(SymbolId, &Function)| !refusals.contains_key(&module.symbol(id).name);
    let mut waiting: Vec<_> = defined(module).filter(is_lowered).collect();
    let emulation = emulation_of(choice.family);
    // The assembly is read once for each processor that the functions ask for.
    while let Some(&(_, first)) = waiting.first() {
        let emulator = emulation.emulator(&choice.flags, first, assembly);
        let judge = Judge::new(module, source, &*emulator).map_err(|stop| stop.to_string());
        for (id, _) in waiting.extract_if(.., |(_, other)| emulation.share_emulator(&choice.flags, [first, other])) {
            let symbol = module.symbol(id);
            let verdict =
                judge.as_ref().map_or_else(|reason| Verdict::not_run(&symbol.name, reason), |judge| judge.check(id));
            verdicts.push((symbol.span, verdict));
        }
    }
    verdicts.sort_by_key(|verdict| verdict.0);
    verdicts.into_iter().map(|verdict| verdict.1).collect()
}
