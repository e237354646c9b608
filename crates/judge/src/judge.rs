//! Sets up a module's memory and each function's ways of being called, and gives the verdict.

use crate::bench::Bench;
use crate::drawing::Inputs;
use crate::shrink::Shrunk;
use crate::survey::Survey;
use crate::trials::{Conclusion, Trials};
use crate::{Coverage, Input, Machine, Random, Shape, Subject, Trace};
use serde::{Deserialize, Serialize};
use std::fmt;
use whyasm_ir::interpreter::{Memory, Program, Stop, View};
use whyasm_ir::{Function, Module, Symbol, SymbolId, SymbolKind};

/// A variable that the module only declares has so many known bytes.
const MAX_INVENTED_BYTES: u64 = 1 << 13;

/// With any of these, memory may be taken to stay as it is across a call.
const CALM_PROMISES: [&str; 2] = ["!noalias", "!invariant"];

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
    /// On how many inputs it agrees and how much of the code ran, how and for which it differs, or why it was not run.
    pub detail: String,
    /// One on which it differs, made as small as it can be.
    pub input: Option<Input>,
    /// Present where it agrees.
    pub coverage: Option<Coverage>,
}

impl Verdict {
    pub fn not_run(function: &str, reason: impl fmt::Display) -> Self {
        Self {
            function: function.to_owned(),
            finding: Finding::NotRun,
            detail: reason.to_string(),
            input: None,
            coverage: None,
        }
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
    altered: Vec<u64>,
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
        let altered = Bench::first_altered(&edits, &memory);
        Ok(Self { module, source, machine, views, program, memory, addresses, edits, altered })
    }

    pub fn check(&self, id: SymbolId) -> Verdict {
        let name = &self.module.symbol(id).name;
        let verdict = self.with_benches(id, |benches| {
            let (finding, detail, input, coverage) = match settle(benches)? {
                (_, Conclusion::NotRun(reason)) => return Err(reason),
                (_, Conclusion::Agrees(count, coverage)) => {
                    let detail = format!("on {count} input{}; {coverage}", if count == 1 { "" } else { "s" });
                    (Finding::Agrees, detail, None, Some(coverage))
                }
                (bench, Conclusion::Differs(input, fuel)) => {
                    let shrunk = Shrunk::of(bench, input, fuel).ok_or("a difference did not show a second time")?;
                    (Finding::Differs, shrunk.words(), Some(shrunk.input), None)
                }
            };
            Ok(Verdict { function: name.clone(), finding, detail, input, coverage })
        });
        verdict.unwrap_or_else(|reason| Verdict::not_run(name, reason))
    }

    /// A smaller input that still differs. Fails with the reason if this one does not.
    pub fn shrink(&self, id: SymbolId, input: &Input) -> Result<Input, String> {
        self.with_benches(id, |benches| {
            let bench = chosen(benches)?;
            bench.case(input)?;
            let shrunk = bench.fuel_that_differs(input).and_then(|fuel| Shrunk::of(bench, input.clone(), fuel));
            Ok(shrunk.ok_or("the code does not differ on this input")?.input)
        })
    }

    /// Fails with the reason if the function cannot be called, or an argument cannot be read.
    pub fn trace(&self, id: SymbolId, input: &Input) -> Result<Trace, String> {
        self.with_benches(id, |benches| chosen(benches)?.trace(input))
    }

    /// Without their values. Nothing is run.
    pub fn parameters(&self, id: SymbolId) -> Result<Vec<crate::Parameter>, String> {
        self.with_benches(id, |benches| Ok(benches.first().ok_or("there is no way to call it")?.parameters()))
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
        let may_alias = may_alias(text);
        let may_be_disturbed = !CALM_PROMISES.iter().any(|promise| text.contains(promise));
        let routines = self.machine.prepare(subject)?;
        let benches = routines.iter().map(|routine| {
            let routine = &**routine;
            let inputs = Inputs { layout, subject, routine, survey, views: &self.views, may_alias, may_be_disturbed };
            Bench {
                program: &self.program,
                memory: &self.memory,
                altered: &self.altered,
                source: self.source,
                id,
                subject,
                routine,
                inputs,
            }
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

/// Pointers that meet may be taken for different under `noalias`, or if their accesses have different types.
fn may_alias(text: &str) -> bool {
    let mut types = text.split("!tbaa").skip(1).map(|rest| rest.split([',', '\n']).next().unwrap_or_default().trim());
    let first = types.next();
    !text.contains("noalias") && types.all(|other| Some(other) == first)
}

fn chosen<'b, 'a>(benches: &'b [Bench<'a>]) -> Result<&'b Bench<'a>, String> {
    if let [only] = benches { Ok(only) } else { Ok(settle(benches)?.0) }
}

/// The first way of calling under which the code does not differ, or else the first of all.
fn settle<'b, 'a>(benches: &'b [Bench<'a>]) -> Result<(&'b Bench<'a>, Conclusion), String> {
    let mut first = None;
    for bench in benches {
        match Trials::run(bench) {
            outcome @ Conclusion::Differs(..) => first = first.or(Some((bench, outcome))),
            outcome => return Ok((bench, outcome)),
        }
    }
    first.ok_or("there is no way to call it".to_owned())
}
