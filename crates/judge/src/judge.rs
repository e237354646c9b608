//! Tries a function on one input after another, and gives the verdict.

use crate::compare::{Difference, describe_inputs, difference};
use crate::inputs::Inputs;
use crate::reference::{Expected, Reference};
use crate::survey::Survey;
use crate::values::Style;
use crate::{Ending, Failure, Machine, Ram, Random, Routine, Shape, Subject};
use serde::{Deserialize, Serialize};
use std::fmt;
use whyasm_ir::interpreter::{Memory, Obstacle, Program, Scalar, Stop, View};
use whyasm_ir::{Body, Function, Module, Symbol, SymbolId, SymbolKind};

const MAX_TRIALS: u64 = 96;

/// The trials end early when they have covered this many inputs, or cost this many IR instructions.
const ENOUGH_INPUTS: u64 = 768;
const ENOUGH_WORK: u64 = 60_000;
const MIN_TRIALS: u64 = 6;

/// The emulator runs about so many instructions in the time that the interpreter runs one.
const EMULATED_PER_INTERPRETED: u64 = 16;

/// How much is spent on a function for which no input has worked yet.
const MAX_WORK: u64 = 400_000;

/// The IR instructions that a lane may run, and those of a last try at a function that always needs more.
const FUEL: u64 = 4_000;
const LAST_FUEL: u64 = 200_000;

/// A variable that the module only declares has so many known bytes.
const MAX_INVENTED_BYTES: u64 = 1 << 13;

/// Promises that the parser drops. The inputs may break one, and then a difference proves nothing.
const UNCHECKED: [&str; 7] =
    ["!range", " range(", "nofpclass(", "!align", "!fpmath", "!reqd_work_group_size", "!invariant.load"];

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
pub struct Verdict {
    pub function: String,
    pub finding: Finding,
    /// On how many inputs it agrees, how and for which it differs, or why it was not run.
    pub detail: String,
}

impl Verdict {
    pub fn not_run(function: &str, reason: impl fmt::Display) -> Self {
        Self { function: function.to_owned(), finding: Finding::NotRun, detail: reason.to_string() }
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
}

impl<'m> Judge<'m> {
    pub fn new(module: &'m Module, source: &'m str, machine: &'m dyn Machine) -> Result<Self, Stop> {
        let views = machine.views();
        let mut memory = Memory::with_views(views.clone());
        let (mut used, mut addresses, mut declared) = (0u64, Vec::new(), Vec::new());
        let program = Program::new(module, machine.layout(), &mut memory, |placement| {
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
        for (space, address, size) in declared {
            let mut random = Random::new(address);
            memory.set_bytes(space, address, &(0..size).map(|_| random.bits() as u8).collect::<Vec<_>>())?;
        }
        Ok(Self { module, source, machine, views, program, memory, addresses })
    }

    pub fn check(&self, id: SymbolId) -> Verdict {
        let symbol = self.module.symbol(id);
        let SymbolKind::Function(function @ Function { body: Some(body), .. }) = &symbol.kind else {
            return Verdict::not_run(&symbol.name, "it has no body");
        };
        let (finding, detail) = self.decide(id, function, body).unwrap_or_else(|reason| (Finding::NotRun, reason));
        Verdict { function: symbol.name.clone(), finding, detail }
    }

    fn decide(&self, id: SymbolId, function: &Function, body: &Body) -> Result<(Finding, String), String> {
        let (module, layout, signature) = (self.module, self.machine.layout(), &function.signature);
        let shape = |ty| Shape::of(&module.types, layout, ty).ok_or("an argument or the result has too many parts");
        let survey = Survey::of(module, layout, function, body);
        let subject = Subject {
            module,
            symbol: module.symbol(id),
            function,
            body,
            params: signature.params.iter().map(|param| shape(param.ty)).collect::<Result<_, _>>()?,
            result: shape(signature.result.ty)?,
            mentions: survey.mentions.clone(),
            addresses: &self.addresses,
        };
        let text = self.text_of(&subject);
        let may_alias = !ALIAS_PROMISES.iter().any(|promise| text.contains(promise));
        let may_be_null = survey.tests_pointers && !NULL_PROMISES.iter().any(|promise| text.contains(promise));
        let mut first_difference = None;
        for routine in self.machine.prepare(&subject)? {
            let inputs = Inputs {
                subject: &subject,
                routine: &*routine,
                survey: &survey,
                views: &self.views,
                may_alias,
                may_be_null,
            };
            match self.run_trials(id, &subject, &*routine, &inputs) {
                Ok(1) => return Ok((Finding::Agrees, "on 1 input".to_owned())),
                Ok(count) => return Ok((Finding::Agrees, format!("on {count} inputs"))),
                Err(Failure::Unable(reason)) => return Err(reason),
                Err(Failure::Wrong(what)) => first_difference = first_difference.or(Some(what)),
            }
        }
        let what = first_difference.ok_or("there is no way to call it")?;
        match UNCHECKED.iter().find(|promise| text.contains(*promise)) {
            Some(promise) => {
                Err(format!("`{}` is not checked, and may excuse this: {what}", promise.trim_matches([' ', '('])))
            }
            None => Ok((Finding::Differs, what)),
        }
    }

    /// The whole lines from a function's name to its last instruction.
    fn text_of(&self, subject: &Subject) -> &str {
        let name = subject.symbol.span.start as usize;
        let last = subject.body.insts.last().map_or(name, |inst| inst.span.end as usize);
        let start = self.source.get(..name).and_then(|before| before.rfind('\n')).unwrap_or(0);
        let rest = self.source.get(last..).and_then(|after| after.find('\n')).unwrap_or(0);
        self.source.get(start..last + rest).unwrap_or_default()
    }

    /// Gives the number of inputs that agreed.
    fn run_trials(
        &self,
        id: SymbolId,
        subject: &Subject,
        routine: &dyn Routine,
        inputs: &Inputs,
    ) -> Result<u64, Failure> {
        let usual_fuel = FUEL + 2 * subject.body.insts.len() as u64;
        let mut reference = Reference { program: &self.program, id, subject, routine, fuel: usual_fuel };
        let (mut agreed, mut counted_trials, mut spent, mut starved) = (0, 0, 0, 0);
        let mut reason = "every result is poison".to_owned();
        for number in 0..MAX_TRIALS {
            let has_enough = counted_trials >= MIN_TRIALS && (agreed >= ENOUGH_INPUTS || spent >= ENOUGH_WORK);
            if has_enough || spent >= if agreed == 0 { MAX_WORK } else { MAX_WORK / 2 } {
                break;
            }
            let mut memory = self.memory.clone();
            // Where most inputs are undefined, they are probably indices or counts.
            let stays_small = number == 1 || number % 2 == 1 && number > 4 * counted_trials;
            let style = if number == 0 { Some(Style::Edge) } else { stays_small.then_some(Style::Small) };
            let mut trial =
                inputs.trial(number, style, &mut memory).map_err(|stop| Failure::Unable(stop.to_string()))?;
            reference.fuel = usual_fuel;
            if agreed == 0 && starved >= 6 {
                (reference.fuel, starved) = (LAST_FUEL, 0);
                trial.active &= trial.active.wrapping_neg();
            }
            let (expected, effort) = match reference.expect(&mut trial, &memory, &mut spent) {
                Ok(found) => found,
                Err(stop @ Stop::NotRun(Obstacle::Unknown(_))) => return Err(Failure::Unable(stop.to_string())),
                Err(stop) => {
                    starved += u64::from(stop == Stop::OutOfFuel);
                    reason = format!("no input has a defined result ({stop})");
                    continue;
                }
            };
            let mut ram = Ram::new(&memory);
            let found = match routine.run(&trial, effort, &mut ram) {
                Ok(ending) => {
                    spent +=
                        if let Ending::Returned { work, .. } = ending { work / EMULATED_PER_INTERPRETED } else { 0 };
                    difference(subject, &trial, &expected, ending, &ram)
                }
                Err(Failure::Wrong(what)) => Some(what.into()),
                Err(unable) => return Err(unable),
            };
            if let Some(Difference { what, lane }) = found {
                return Err(Failure::Wrong(format!("{what}; {}", describe_inputs(subject, self.source, &trial, lane))));
            }
            let defined = count_defined(&expected, trial.active).min(if inputs.is_uniform() { 1 } else { u64::MAX });
            (agreed, counted_trials) = (agreed + defined, counted_trials + defined.min(1));
        }
        if agreed == 0 { Err(Failure::Unable(reason)) } else { Ok(agreed) }
    }
}

/// The lanes whose result is not all poison.
fn count_defined(expected: &Expected, active: u64) -> u64 {
    let Expected::Return(results, _) = expected else { return 1 };
    let is_defined = |&lane: &usize| results[lane].is_empty() || !results[lane].iter().all(Scalar::is_poison);
    crate::lanes_of(active).filter(is_defined).count() as u64
}
