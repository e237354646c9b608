//! From a request to a verdict on each function: does its assembly do what its IR says?

use crate::choice::Choice;
use crate::families::{BackEnds, emulation_of};
use crate::listing::Listing;
use crate::{Language, Request, cleanup, compile};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use whyasm_ir::{Diagnostic, Module, SymbolId, SymbolKind};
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
    let checker = Checker::new(request, assembly);
    let mut verdicts = vec![None; checker.functions().count()];
    checker.judge((0..verdicts.len()).collect(), |index, verdict| verdicts[index] = Some(verdict));
    Judgement { verdicts: verdicts.into_iter().flatten().collect(), ..checker.judgement }
}

/// Runs one function on one input, in `assembly` or else in whyasm's own, and keeps every step. It fails, with the
/// reason, if the function cannot be called or an argument cannot be read.
pub fn trace(request: &Request, assembly: Option<&str>, function: &str, input: &Input) -> Result<Trace, String> {
    Checker::new(request, assembly).trace(function, input)
}

/// A smaller input on which the function still differs. It fails, with the reason, if this one does not.
pub fn shrink(request: &Request, assembly: Option<&str>, function: &str, input: &Input) -> Result<Input, String> {
    Checker::new(request, assembly).with_judge(function, |judge, id| judge.shrink(id, input))
}

/// The parameters of such a run, without their values. Nothing is run.
pub fn parameters(request: &Request, assembly: Option<&str>, function: &str) -> Result<Vec<Parameter>, String> {
    Checker::new(request, assembly).with_judge(function, |judge, id| judge.parameters(id))
}

/// IR and assembly that have been read once, so that their functions can be judged in any order.
pub struct Checker {
    /// It has no verdicts.
    judgement: Judgement,
    /// Absent if a fault stops the whole module.
    case: Option<Case>,
}

struct Case {
    source: String,
    module: Module,
    choice: Choice,
    code: Code,
    /// Those that have a body or are refused, in source order, each with the reason if it is.
    functions: Vec<(SymbolId, Option<String>)>,
}

enum Code {
    Own(String),
    Other(Listing),
}

impl cleanup::Reading for Checker {
    fn diagnostics(&mut self) -> &mut Vec<Diagnostic> {
        &mut self.judgement.diagnostics
    }
}

impl Checker {
    /// Of `assembly`, or else of whyasm's own.
    pub fn new(request: &Request, assembly: Option<&str>) -> Self {
        cleanup::read(request, |request, _| {
            let mut judgement = Judgement::default();
            let case = Case::read(request, assembly, &mut judgement).map_err(|fault| judgement.diagnostics.push(fault));
            judgement.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
            Self { case: case.ok().filter(|_| !judgement.bad_request), judgement }
        })
    }

    /// The names of those that get a verdict, in source order.
    pub fn functions(&self) -> impl Iterator<Item = &str> {
        self.case.iter().flat_map(|case| case.functions.iter().map(|&(id, _)| &case.module.symbol(id).name[..]))
    }

    /// How the other assembly was read.
    pub fn notes(&self) -> &[Diagnostic] {
        self.listing().map_or(&[], |listing| &listing.notes)
    }

    /// Gives `take` the verdict on each function of these indices, as soon as it is reached. Functions for one
    /// processor keep their order.
    pub fn judge(&self, mut waiting: Vec<usize>, mut take: impl FnMut(usize, Verdict)) {
        let Some(case @ Case { source, module, choice, functions, .. }) = &self.case else { return };
        let mut give = |index, mut verdict| {
            self.listing().into_iter().for_each(|listing| listing.qualify(&mut verdict));
            take(index, verdict);
        };
        let symbol = |index: usize| module.symbol(functions[index].0);
        waiting.retain(|&index| {
            let Some((_, refusal)) = functions.get(index) else { return false };
            refusal.iter().for_each(|reason| give(index, Verdict::not_run(&symbol(index).name, reason)));
            refusal.is_none()
        });
        let mut waiting: Vec<_> =
            waiting.into_iter().filter_map(|index| Some((index, symbol(index).function()?))).collect();
        let emulation = emulation_of(choice.family);
        // The assembly is read once for each processor that the functions ask for.
        while let Some(&(_, first)) = waiting.first() {
            let emulator = emulation.emulator(&choice.flags, first, case.assembly());
            let judge = Judge::new(module, source, &*emulator).map_err(|stop| stop.to_string());
            for (index, _) in waiting.extract_if(.., |it| emulation.share_emulator(&choice.flags, [first, it.1])) {
                let not_run = |reason| Verdict::not_run(&symbol(index).name, reason);
                give(index, judge.as_ref().map_or_else(not_run, |judge| judge.check(functions[index].0)));
            }
        }
    }

    /// As [`trace`].
    pub fn trace(&self, function: &str, input: &Input) -> Result<Trace, String> {
        let mut trace = self.with_judge(function, |judge, id| judge.trace(id, input))?;
        // A run claims no more than a verdict would.
        let mut verdict = Verdict::not_run(function, &trace.detail);
        verdict.finding = trace.finding;
        self.listing().into_iter().for_each(|listing| listing.qualify(&mut verdict));
        (trace.finding, trace.detail) = (verdict.finding, verdict.detail);
        Ok(trace)
    }

    fn listing(&self) -> Option<&Listing> {
        if let Code::Other(listing) = &self.case.as_ref()?.code { Some(listing) } else { None }
    }

    fn with_judge<T>(&self, name: &str, work: impl FnOnce(&Judge, SymbolId) -> Result<T, String>) -> Result<T, String> {
        let undefined = || format!("the text defines no function @{name} in LLVM IR");
        let Some(case @ Case { source, module, choice, functions, .. }) = &self.case else {
            let fault = self.judgement.diagnostics.iter().find(|fault| fault.is_error() && fault.symbol.is_none());
            return Err(fault.map_or_else(undefined, |fault| fault.message.clone()));
        };
        let (id, refusal) = functions.iter().find(|it| module.symbol(it.0).name == name).ok_or_else(undefined)?;
        if let Some(reason) = self.listing().and_then(|listing| listing.refusal.as_ref()).or(refusal.as_ref()) {
            return Err(reason.clone());
        }
        let function = module.symbol(*id).function().ok_or_else(undefined)?;
        let emulator = emulation_of(choice.family).emulator(&choice.flags, function, case.assembly());
        work(&Judge::new(module, source, &*emulator).map_err(|stop| stop.to_string())?, *id)
    }
}

impl Case {
    fn read(request: &Request, assembly: Option<&str>, judgement: &mut Judgement) -> Result<Self, Diagnostic> {
        let choice = Choice::of_request(request).inspect_err(|_| judgement.bad_request = true)?;
        if request.language() != Language::Ir {
            return Err(Diagnostic::unsupported("checking anything but LLVM IR"));
        }
        let (mut module, diagnostics) = whyasm_ir::parse(&request.source);
        whyasm_judge::add_variable_arguments(&mut module);
        judgement.diagnostics = diagnostics;
        let choice = choice.for_module(&request.source, &module, &mut judgement.diagnostics)?;
        let code = if let Some(pasted) = assembly {
            let listing = Listing::read(&choice, &module, &request.source, pasted);
            judgement.diagnostics.extend(listing.notes.iter().cloned());
            Code::Other(listing)
        } else {
            let report = compile::as_written(&BackEnds::all(), request);
            (judgement.diagnostics, judgement.bad_request) = (report.diagnostics, report.bad_request);
            Code::Own(report.assembly)
        };
        let functions = to_judge(&module, &judgement.diagnostics);
        Ok(Self { source: request.source.clone(), module, choice, code, functions })
    }

    fn assembly(&self) -> &str {
        let (Code::Own(text) | Code::Other(Listing { text, .. })) = &self.code;
        text
    }
}

fn to_judge(module: &Module, faults: &[Diagnostic]) -> Vec<(SymbolId, Option<String>)> {
    let errors = faults.iter().rev().filter(|fault| fault.is_error());
    let refusals: HashMap<_, _> = errors.filter_map(|fault| Some((fault.symbol.as_ref()?, &fault.message))).collect();
    let mut functions = Vec::new();
    for (id, symbol) in (0..).map(SymbolId).zip(&module.symbols) {
        let refusal = refusals.get(&symbol.name).map(|&reason| reason.clone());
        if matches!(&symbol.kind, SymbolKind::Function(function) if function.body.is_some() || refusal.is_some()) {
            functions.push((id, refusal));
        }
    }
    functions.sort_by_key(|&(id, _)| module.symbol(id).span);
    functions
}
