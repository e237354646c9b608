//! Tries one way of calling a function on one input after another.

use crate::compare::{Difference, describe_inputs, difference};
use crate::inputs::Inputs;
use crate::reference::{Expected, Reference};
use crate::values::Style;
use crate::{Ending, Failure, Ram, Routine, Subject, Trial};
use serde::{Deserialize, Serialize};
use whyasm_ir::SymbolId;
use whyasm_ir::interpreter::{BigUint, Memory, Obstacle, Program, Scalar, Stop};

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
pub const LAST_FUEL: u64 = 200_000;

/// So many scalars of a counterexample are tried with smaller values.
const MAX_SHRUNK: usize = 128;

/// All that decides a run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// Chooses memory, the garbage in registers, and every argument that is not given.
    pub seed: u64,
    /// By parameter: a number such as `-3`, `0xff` or `1.5`, or one for each lane or member. An empty one is not given.
    pub arguments: Vec<String>,
}

/// A function, its code, and what makes its inputs.
pub struct Bench<'a> {
    pub program: &'a Program<'a>,
    /// It holds the module's variables.
    pub memory: &'a Memory,
    pub source: &'a str,
    pub id: SymbolId,
    pub subject: &'a Subject<'a>,
    pub routine: &'a dyn Routine,
    pub inputs: Inputs<'a>,
}

pub enum Outcome {
    /// On so many inputs.
    Agrees(u64),
    Differs(String, Input),
    NotRun(String),
}

enum Attempt {
    /// In so many lanes with a defined result.
    Agrees(u64),
    Differs(Difference),
    Undefined(Stop),
    Unable(String),
}

impl Bench<'_> {
    /// An odd seed has small values.
    pub fn draw(&self, seed: u64) -> Result<(Trial, Memory), Stop> {
        let (mut memory, small) = (self.memory.clone(), (seed % 2 == 1).then_some(Style::Small));
        let trial = self.inputs.trial(seed / 2, if seed == 0 { Some(Style::Edge) } else { small }, &mut memory)?;
        Ok((trial, memory))
    }

    pub fn usual_fuel(&self) -> u64 {
        FUEL + 2 * self.subject.body.insts.len() as u64
    }

    pub fn reference(&self, fuel: u64) -> Reference<'_> {
        Reference { program: self.program, id: self.id, subject: self.subject, routine: self.routine, fuel }
    }

    fn attempt(&self, trial: &mut Trial, memory: &Memory, fuel: u64, spent: &mut u64) -> Attempt {
        let (expected, effort) = match self.reference(fuel).expect(trial, memory, spent) {
            Ok(found) => found,
            Err(stop @ Stop::NotRun(Obstacle::Unknown(_))) => return Attempt::Unable(stop.to_string()),
            Err(stop) => return Attempt::Undefined(stop),
        };
        let mut ram = Ram::new(memory).with_edits(self.subject.edits);
        match self.routine.run(trial, effort, &mut ram) {
            Ok(ending) => {
                *spent += if let Ending::Returned { work, .. } = ending { work / EMULATED_PER_INTERPRETED } else { 0 };
                let found = difference(self.subject, trial, &expected, ending, &ram);
                found.map_or_else(|| Attempt::Agrees(count_defined(&expected, trial.active)), Attempt::Differs)
            }
            Err(Failure::Wrong(what)) => Attempt::Differs(what.into()),
            Err(Failure::Unable(why)) => Attempt::Unable(why),
        }
    }

    pub fn run_trials(&self) -> Outcome {
        let (mut agreed, mut counted_trials, mut spent, mut starved) = (0, 0, 0, 0);
        let mut reason = "every result is poison".to_owned();
        for number in 0..MAX_TRIALS {
            let has_enough = counted_trials >= MIN_TRIALS && (agreed >= ENOUGH_INPUTS || spent >= ENOUGH_WORK);
            if has_enough || spent >= if agreed == 0 { MAX_WORK } else { MAX_WORK / 2 } {
                break;
            }
            // Where most inputs are undefined, they are probably indices or counts.
            let seed = 2 * number + u64::from(number == 1 || number % 2 == 1 && number > 4 * counted_trials);
            let ((mut trial, memory), mut fuel) = match self.draw(seed) {
                Ok(drawn) => (drawn, self.usual_fuel()),
                Err(stop) => return Outcome::NotRun(stop.to_string()),
            };
            if agreed == 0 && starved >= 6 {
                (fuel, starved) = (LAST_FUEL, 0);
                trial.active &= trial.active.wrapping_neg();
            }
            match self.attempt(&mut trial, &memory, fuel, &mut spent) {
                Attempt::Agrees(lanes) => {
                    agreed += if self.inputs.is_uniform() { lanes.min(1) } else { lanes };
                    counted_trials += lanes.min(1);
                }
                Attempt::Differs(found) => return self.counterexample(seed, trial, &memory, found),
                Attempt::Undefined(stop) => {
                    starved += u64::from(stop == Stop::OutOfFuel);
                    reason = format!("no input has a defined result ({stop})");
                }
                Attempt::Unable(why) => return Outcome::NotRun(why),
            }
        }
        if agreed == 0 { Outcome::NotRun(reason) } else { Outcome::Agrees(agreed) }
    }

    /// Where there is one lane, each scalar in turn becomes the smallest value that still shows a difference.
    fn counterexample(&self, seed: u64, mut trial: Trial, memory: &Memory, mut found: Difference) -> Outcome {
        let (has_one_lane, mut spent) = (trial.arguments.len() == 1, 0);
        let params =
            self.subject.params.iter().enumerate().filter(|&(param, _)| has_one_lane && self.is_editable(param));
        let scalars = params.flat_map(|(param, shape)| (0..shape.scalars().count()).map(move |index| (param, index)));
        for (param, index) in scalars.take(MAX_SHRUNK) {
            let old = trial.arguments[0][param][index].clone();
            for smaller in [BigUint::ZERO, 1u8.into(), &old & BigUint::from(0xffu8)].into_iter().filter(|it| *it < old)
            {
                let mut changed = trial.clone();
                changed.arguments[0][param][index] = smaller;
                if spent < MAX_WORK
                    && let Attempt::Differs(still) = self.attempt(&mut changed, memory, self.usual_fuel(), &mut spent)
                {
                    (trial, found) = (changed, still);
                    break;
                }
            }
        }
        let inputs = describe_inputs(self.subject, self.source, &trial, found.lane);
        let arguments = if has_one_lane { self.written_arguments(&trial) } else { Vec::new() };
        Outcome::Differs(format!("{}; {inputs}", found.what), Input { seed, arguments })
    }
}

/// The lanes whose result is not all poison.
fn count_defined(expected: &Expected, active: u64) -> u64 {
    let Expected::Return(results, _) = expected else { return 1 };
    let is_defined = |&lane: &usize| results[lane].is_empty() || !results[lane].iter().all(Scalar::is_poison);
    crate::lanes_of(active).filter(is_defined).count() as u64
}
