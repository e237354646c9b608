//! From a request to a verdict on each function: does its assembly do what its IR says?

use crate::choice::Choice;
use crate::family::Machine;
use crate::{Language, Report, Request, cleanup, compile};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use whyasm_ir::{Diagnostic, Function, Module, Symbol, SymbolId, SymbolKind};
use whyasm_judge::{Input, Judge, Parameter, Trace, Verdict};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
    cleanup::read(request, |request| as_written(request, assembly))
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
    let cleaned = compile(request).cleaned_source.map(|source| Request { source, ..request.clone() });
    let request = cleaned.as_ref().unwrap_or(request);
    let (module, mut faults) = whyasm_ir::parse(&request.source);
    let choice =
        Choice::of_request(request).and_then(|choice| choice.for_module(&request.source, &module, &mut faults));
    let choice = choice.map_err(|fault| fault.message)?;
    let found = defined(&choice, &module).find(|&(id, _)| module.symbol(id).name == function);
    let (id, machine) = found.ok_or_else(|| format!("the text defines no function @{function} in LLVM IR"))?;
    let assembly = assembly.map_or_else(|| compile_for_emulator(request).assembly, str::to_owned);
    let emulator = machine.emulator(&assembly);
    let judge = Judge::new(&module, &request.source, &*emulator).map_err(|stop| stop.to_string())?;
    work(&judge, id)
}

/// The emulator reads x86 only in AT&T's syntax. Intel's has the same lines, after one more that asks for it.
fn compile_for_emulator(request: &Request) -> Report {
    let mut report = compile::as_written(request);
    if report.assembly.contains("\t.intel_syntax") {
        let options = request.options.clone().into_iter().chain([("intel".to_owned(), false)]).collect();
        report.assembly = format!("\n{}", compile(&Request { options, ..request.clone() }).assembly);
    }
    report
}

/// The functions that have a body, with what runs each.
fn defined(choice: &Choice, module: &Module) -> impl Iterator<Item = (SymbolId, Machine)> {
    (0..).map(SymbolId).zip(&module.symbols).filter_map(|(id, symbol)| match &symbol.kind {
        SymbolKind::Function(function @ Function { body: Some(_), .. }) => Some((id, choice.machine(Some(function)))),
        _ => None,
    })
}

fn fill(request: &Request, assembly: Option<&str>, judgement: &mut Judgement) -> Result<(), Diagnostic> {
    let choice = Choice::of_request(request).inspect_err(|_| judgement.bad_request = true)?;
    if request.language() != Language::Ir {
        return Err(Diagnostic::unsupported("checking anything but LLVM IR"));
    }
    let (module, diagnostics) = whyasm_ir::parse(&request.source);
    judgement.diagnostics = diagnostics;
    let choice = choice.for_module(&request.source, &module, &mut judgement.diagnostics)?;
    let own;
    let assembly = if let Some(given) = assembly {
        given
    } else {
        own = compile_for_emulator(request);
        (judgement.diagnostics, judgement.bad_request) = (own.diagnostics, own.bad_request);
        &own.assembly
    };
    if !judgement.bad_request {
        judgement.verdicts = verdicts(&choice, &module, &request.source, assembly, &judgement.diagnostics);
    }
    Ok(())
}

fn verdicts(choice: &Choice, module: &Module, source: &str, assembly: &str, faults: &[Diagnostic]) -> Vec<Verdict> {
    let errors = faults.iter().rev().filter(|fault| fault.is_error());
    let refusals: HashMap<_, _> = errors.filter_map(|fault| Some((fault.symbol.as_ref()?, &fault.message))).collect();
    let refused = |symbol: &Symbol| Some((symbol.span, Verdict::not_run(&symbol.name, refusals.get(&symbol.name)?)));
    let functions = module.symbols.iter().filter(|symbol| matches!(symbol.kind, SymbolKind::Function(_)));
    let mut verdicts: Vec<_> = functions.filter_map(refused).collect();
    let is_lowered = |&(id, _): &(SymbolId, Machine)| !refusals.contains_key(&module.symbol(id).name);
    let mut waiting: Vec<_> = defined(choice, module).filter(is_lowered).collect();
    // The assembly is read once for each processor that the functions ask for.
    while let Some(&(_, machine)) = waiting.first() {
        let emulator = machine.emulator(assembly);
        let judge = Judge::new(module, source, &*emulator).map_err(|stop| stop.to_string());
        for (id, _) in waiting.extract_if(.., |function| function.1 == machine) {
            let symbol = module.symbol(id);
            let verdict =
                judge.as_ref().map_or_else(|reason| Verdict::not_run(&symbol.name, reason), |judge| judge.check(id));
            verdicts.push((symbol.span, verdict));
        }
    }
    verdicts.sort_by_key(|verdict| verdict.0);
    verdicts.into_iter().map(|verdict| verdict.1).collect()
}
