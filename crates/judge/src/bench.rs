//! One way of calling a function, and one attempt on it: the IR, then the machine, then the comparison.

use crate::arrays::Places;
use crate::compare::{Difference, Sign};
use crate::coverage::Path;
use crate::drawing::Inputs;
use crate::reference::{Expected, Reference};
use crate::{Calls, Effort, Ending, Failure, Input, Ram, Routine, Subject, Trial};
use whyasm_ir::SymbolId;
use whyasm_ir::interpreter::{Memory, Obstacle, Program, Stop};

/// The emulator runs about so many instructions in the time that the interpreter runs one.
const EMULATED_PER_INTERPRETED: u64 = 16;

const USUAL_FUEL: u64 = 4_000;

/// The IR instructions that a lane may run, and after how many a round starts no more lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Fuel {
    pub for_lane: u64,
    pub for_round: u64,
}

impl Fuel {
    /// For loops that are meant to go round often.
    pub const LONG: Self = Self { for_lane: 200_000, for_round: 32_000 };
}

/// A function, its code, and what makes its inputs.
pub struct Bench<'a> {
    pub program: &'a Program<'a>,
    /// It holds the module's variables.
    pub memory: &'a Memory,
    /// Of each that the assembly starts otherwise, the address of the first such byte.
    pub altered: &'a [u64],
    pub source: &'a str,
    pub id: SymbolId,
    pub subject: &'a Subject<'a>,
    pub routine: &'a dyn Routine,
    pub inputs: Inputs<'a>,
}

/// An input, made into values and objects.
pub struct Case<'a> {
    pub trial: Trial,
    pub memory: Memory,
    pub places: Places<'a>,
}

/// A case that both sides have run.
pub struct Attempt<'a> {
    pub case: Case<'a>,
    pub expected: Expected,
    pub path: Path,
    pub outcome: Outcome,
}

pub enum Outcome {
    Agrees,
    Differs(Difference),
    /// The emulator cannot say.
    Unable(String),
}

/// Whether the interpreter lacks something, rather than that the input is a poor one.
pub fn is_unknown(stop: &Stop) -> bool {
    matches!(stop, Stop::NotRun(Obstacle::Unknown(_)))
}

impl<'a> Bench<'a> {
    pub fn usual_fuel(&self) -> Fuel {
        let for_lane = USUAL_FUEL + 2 * self.subject.body.insts.len() as u64;
        Fuel { for_lane, for_round: 4 * for_lane }
    }

    /// Without an expectation the machine only runs.
    pub fn emulate(&self, case: &Case, expected: Option<&Expected>, ram: &mut Ram) -> (Option<Ending>, Outcome) {
        let mut calls = Calls::new(Some(self.subject), &case.places, expected.map_or(&[], |it| &it.events));
        let effort = expected.map_or(Effort::default(), |expected| expected.effort);
        let ending = match self.routine.run(&case.trial, effort, ram, &mut calls) {
            Ok(ending) => ending,
            Err(Failure::Unable(why)) => {
                let found = expected.and_then(|expected| case.places.trespass(expected, ram));
                return (None, found.map_or(Outcome::Unable(why), Outcome::Differs));
            }
            Err(Failure::Wrong(what)) => {
                let sign = calls.misled.map_or(Sign::Conduct, Sign::Argument);
                return (None, Outcome::Differs(Difference { what, sign }));
            }
        };
        let missing = calls.missing(&case.trial).map(Difference::from);
        let found = missing.or_else(|| case.places.difference(self.subject, &case.trial, expected?, &ending, ram));
        (Some(ending), found.map_or(Outcome::Agrees, Outcome::Differs))
    }

    /// Fails if the IR has no result. Adds its work to `spent`.
    pub fn attempt(&self, mut case: Case<'a>, fuel: Fuel, spent: &mut u64) -> Result<Attempt<'a>, Stop> {
        let reference = Reference { bench: self, fuel, keeps_values: false };
        let expected = reference.expect(&mut case.trial, &case.memory, spent)?;
        case.places = self.places(&case.trial, &case.memory);
        let mut ram = Ram::new(&case.memory).with_edits(self.subject.edits);
        let (ending, outcome) = self.emulate(&case, Some(&expected), &mut ram);
        let work = if let Some(Ending::Returned { work, .. }) = ending { work } else { ram.path.steps };
        *spent += work / EMULATED_PER_INTERPRETED;
        let path = ram.path;
        Ok(Attempt { case, expected, path, outcome })
    }

    /// The attempt, if the input shows a difference.
    pub fn differing(&self, input: &Input, fuel: Fuel, spent: &mut u64) -> Option<Attempt<'a>> {
        let attempt = self.attempt(self.case(input).ok()?, fuel, spent).ok()?;
        matches!(attempt.outcome, Outcome::Differs(_)).then_some(attempt)
    }
}
