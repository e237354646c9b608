//! Sets up a module's memory and each function's ways of being called, and gives the verdict.

use crate::inputs::Inputs;
use crate::survey::Survey;
use crate::trials::{Bench, Outcome};
use crate::{Input, Machine, Random, Shape, Subject, Trace};
use serde::{Deserialize, Serialize};
use std::fmt;
use whyasm_ir::interpreter::{Memory, Program, Stop, View};
use whyasm_ir::{Function, Module, Symbol, SymbolId, SymbolKind};

/// A variable that the module only declares has so many known bytes.
const MAX_INVENTED_BYTES: u64 = 1 << 13;

/// Promises that nothing checks. The inputs may break one, and then a difference proves nothing.
const UNCHECKED: [&str; 1] = ["!reqd_work_group_size"];

/// With any of these, pointers that are equal may be taken for different.
const ALIAS_PROMISES: [&str; 2] = ["noalias", "!tbaa"];

const NULL_PROMISES: [&str; 2] = ["nonnull", "dereferenceable("];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Finding {
    /// At least one input with a defined result ran to its end on both sides, and none showed a difference.
    Agrees,
    Differs,
    NotRun,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    pub function: String,
    pub finding: Finding,
    /// On how many inputs it agrees, how and for which it differs, or why it was not run.
    pub detail: String,
    /// One on which it differs.
    pub input: Option<Input>,
}

impl Verdict {
    pub fn not_run(function: &str, reason: impl fmt::Display) -> Self {
        Self { function: function.to_owned(), finding: Finding::NotRun, detail: reason.to_string(), input: None }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = match self.finding {
            Finding::Agrees => "agrees",
            Finding::Differs => "differs:",
            Finding::NotRun => "not run:",
        };
        write!(out, "@{}: {words} {}", self.function, self.detail)
    }
}

/// Judges the functions of one module against one machine.
pub struct Judge<'m> {
    module: &'m Module,
    source: &'m str,
    machine: &'m dyn Machine,
    views: Vec<(u32, View)>,
    program: Program<'m>,
    /// It holds the module's variables.
    memory: Memory,
    addresses: Vec<(&'m Symbol, u64)>,
    edits: crate::Edits,
}

impl<'m> Judge<'m> {
    pub fn new(module: &'m Module, source: &'m str, machine: &'m dyn Machine) -> Result<Self, Stop> {
        let views = machine.views();
        let mut memory = Memory::with_views(views.clone());
        let (mut used, mut addresses, mut declared) = (0u64, Vec::new(), Vec::new());
        let mut program = Program::new(module, machine.layout(), &mut memory, |placement| {
            let (symbol, area) = (placement.symbol, machine.symbol_area(placement.symbol.address_space)?);
            let address = area.start.checked_add(used)?.checked_next_multiple_of(placement.align.max(16))?;
            // The gap makes an access that is a little off miss every object.
            let end = address.checked_add(placement.size)?.checked_add(256).filter(|&end| end <= area.end)?;
            used = end - area.start;
            addresses.push((symbol, address));
            if let SymbolKind::Variable { initializer: None, .. } = symbol.kind {
                declared.push((symbol.address_space, address, placement.size.min(MAX_INVENTED_BYTES)));
            }
            Some(address)
        })?;
        program.list_kind = machine.list_kind();
        for (space, address, size) in declared {
            let mut random = Random::new(address);
            memory.set_bytes(space, address, &(0..size).map(|_| random.bits() as u8).collect::<Vec<_>>())?;
        }
        let edits = machine.edits(&addresses, &memory);
        Ok(Self { module, source, machine, views, program, memory, addresses, edits })
    }

    pub fn check(&self, id: SymbolId) -> Verdict {
        let name = &self.module.symbol(id).name;
        let verdict = |finding, detail, input| Verdict { function: name.clone(), finding, detail, input };
        let outcome = self.with_benches(id, |benches| {
            let (bench, outcome) = settle(benches)?;
            let text = self.text_of(bench.subject);
            match (outcome, UNCHECKED.iter().find(|promise| text.contains(*promise))) {
                (Outcome::Differs(what, _), Some(promise)) => {
                    Err(format!("`{}` is not checked, and may excuse this: {what}", promise.trim_matches([' ', '('])))
                }
                (outcome, _) => Ok(outcome),
            }
        });
        match outcome {
            Ok(Outcome::Agrees(1)) => verdict(Finding::Agrees, "on 1 input".to_owned(), None),
            Ok(Outcome::Agrees(count)) => verdict(Finding::Agrees, format!("on {count} inputs"), None),
            Ok(Outcome::Differs(what, input)) => verdict(Finding::Differs, what, Some(input)),
            Ok(Outcome::NotRun(reason)) | Err(reason) => Verdict::not_run(name, reason),
        }
    }

    /// Fails with the reason if the function cannot be called, or an argument cannot be read.
    pub fn trace(&self, id: SymbolId, input: &Input) -> Result<Trace, String> {
        self.with_benches(id, |benches| if let [only] = benches { only } else { settle(benches)?.0 }.trace(input))
    }

    /// Without their values. Nothing is run.
    pub fn parameters(&self, id: SymbolId) -> Result<Vec<crate::Parameter>, String> {
        self.with_benches(id, |benches| {
            let bench = benches.first().ok_or("there is no way to call it")?;
            Ok(bench.parameters(vec![String::new(); bench.subject.params.len()]))
        })
    }

    /// There is a bench for each way in which the function may be meant to be called.
    fn with_benches<T>(&self, id: SymbolId, work: impl FnOnce(&[Bench]) -> Result<T, String>) -> Result<T, String> {
        let (module, layout, symbol) = (self.module, self.machine.layout(), self.module.symbol(id));
        let SymbolKind::Function(function @ Function { body: Some(body), signature, .. }) = &symbol.kind else {
            return Err("it has no body".to_owned());
        };
        let shape = |ty| Shape::of(&module.types, layout, ty).ok_or("an argument or the result has too many parts");
        let survey = &Survey::of(module, layout, function, body);
        let subject = &Subject {
            module,
            symbol,
            function,
            body,
            params: signature.params.iter().map(|param| shape(param.ty)).collect::<Result<_, _>>()?,
            result: shape(signature.result.ty)?,
            mentions: survey.mentions.clone(),
            addresses: &self.addresses,
            edits: &self.edits,
        };
        let text = self.text_of(subject);
        let may_alias = !ALIAS_PROMISES.iter().any(|promise| text.contains(promise));
        let may_be_null = survey.tests_pointers && !NULL_PROMISES.iter().any(|promise| text.contains(promise));
        let routines = self.machine.prepare(subject)?;
        let benches = routines.iter().map(|routine| {
            let routine = &**routine;
            let inputs = Inputs { subject, routine, survey, views: &self.views, may_alias, may_be_null };
            Bench { program: &self.program, memory: &self.memory, source: self.source, id, subject, routine, inputs }
        });
        work(&benches.collect::<Vec<_>>())
    }

    /// The whole lines from a function's name to its last instruction.
    fn text_of(&self, subject: &Subject) -> &str {
        let name = subject.symbol.span.start as usize;
        let last = subject.body.insts.last().map_or(name, |inst| inst.span.end as usize);
        let start = self.source.get(..name).and_then(|before| before.rfind('\n')).unwrap_or(0);
        let rest = self.source.get(last..).and_then(|after| after.find('\n')).unwrap_or(0);
        self.source.get(start..last + rest).unwrap_or_default()
    }
}

/// The first way of calling under which the code does not differ, or else the first of all.
fn settle<'b, 'a>(benches: &'b [Bench<'a>]) -> Result<(&'b Bench<'a>, Outcome), String> {
    let mut first = None;
    for bench in benches {
        match bench.run_trials() {
            outcome @ Outcome::Differs(..) => first = first.or(Some((bench, outcome))),
            outcome => return Ok((bench, outcome)),
        }
    }
    first.ok_or("there is no way to call it".to_owned())
}
