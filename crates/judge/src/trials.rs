//! Tries one way of calling a function on one input after another: drawn ones, then long ones for its loops, then
//! those that are steered towards what has not run, and last those for faults that no coverage shows.

use crate::Input;
use crate::bench::{Attempt, Bench, Fuel, Outcome, is_unknown};
use crate::coverage::{Coverage, Explored};
use crate::drawing::Recipe;
use crate::steering::Lead;
use rustc_hash::FxHashSet;
use std::ops::ControlFlow::{self, Break, Continue};
use whyasm_ir::interpreter::Stop;

const MAX_TRIALS: u64 = 96;

/// The drawn trials end early when they have covered this many inputs, or cost this many IR instructions.
const ENOUGH_INPUTS: u64 = 768;
const ENOUGH_WORK: u64 = 30_000;
const MIN_TRIALS: u64 = 6;

/// How much is spent on a function for which no input has worked yet.
const MAX_WORK: u64 = 400_000;

/// After so many inputs on which a side cannot say what happens, no more are tried.
const MAX_REFUSALS: u32 = 6;

pub enum Conclusion {
    /// On so many inputs.
    Agrees(u64, Coverage),
    Differs(Input, Fuel),
    NotRun(String),
}

/// Breaks with a conclusion, or goes on with how one input fared.
pub type Progress<T = Tried> = ControlFlow<Conclusion, T>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tried {
    /// With whether it showed anything new.
    Agreed(bool),
    OutOfFuel,
    Useless,
}

pub struct Trials<'a> {
    pub bench: &'a Bench<'a>,
    pub explored: Explored,
    /// The inputs that showed something new.
    pub leads: Vec<Lead>,
    /// In IR instructions.
    pub spent: u64,
    pub agreed: u64,
    tried: FxHashSet<Input>,
    /// Why the IR last had no result.
    stop: Option<Stop>,
    /// Whether both sides have run some input to its end.
    has_finished: bool,
    /// What a side lacked, with the emulator's statement.
    refusals: Vec<(String, Option<usize>)>,
    /// A place where the assembly has other data, in a variable that is read or named.
    altered: Option<String>,
}

impl<'a> Trials<'a> {
    pub fn run(bench: &'a Bench<'a>) -> Conclusion {
        let mut trials = Self {
            bench,
            explored: Explored::new(bench.routine.outline()),
            leads: Vec::new(),
            spent: 0,
            agreed: 0,
            tried: FxHashSet::default(),
            stop: None,
            has_finished: false,
            refusals: Vec::new(),
            altered: None,
        };
        match trials.all() {
            Break(conclusion) => conclusion,
            Continue(()) => trials.conclusion(),
        }
    }

    fn all(&mut self) -> Progress<()> {
        self.drawn()?;
        self.long()?;
        self.overlapping()?;
        self.steered()?;
        self.short()?;
        self.tabled()
    }

    /// A statement that has run to its end on another input was stopped only by a limit.
    fn conclusion(&self) -> Conclusion {
        let is_lack = |(_, at): &&(String, Option<usize>)| at.is_none_or(|at| !self.explored.has_run(at));
        match self.refusals.iter().find(is_lack).or(self.refusals.first().filter(|_| self.agreed == 0)) {
            Some((why, _)) => Conclusion::NotRun(why.clone()),
            None if self.agreed == 0 => Conclusion::NotRun(match self.stop.as_ref().filter(|_| !self.has_finished) {
                Some(stop) => format!("no input has a defined result ({stop})"),
                None => "every result is poison, or left open by the IR".to_owned(),
            }),
            None if let Some(place) = &self.altered => Conclusion::NotRun(format!(
                "the assembly's data at {place} is not the IR's, and no input was found that shows what that changes"
            )),
            None => Conclusion::Agrees(self.agreed, self.explored.coverage()),
        }
    }

    fn refuse(&mut self, why: String, statement: Option<usize>) -> Progress {
        self.refusals.push((why, statement));
        if self.refusals.len() as u32 >= MAX_REFUSALS { Break(self.conclusion()) } else { Continue(Tried::Useless) }
    }

    pub fn try_input(&mut self, input: Input, fuel: Fuel) -> Progress {
        if !self.tried.insert(input.clone()) {
            return Continue(Tried::Useless);
        }
        let (bench, before) = (self.bench, self.spent);
        let case = match bench.case(&input) {
            Ok(case) => case,
            Err(_) if input.is_typed() => return Continue(Tried::Useless),
            Err(why) => return Break(Conclusion::NotRun(why)),
        };
        match bench.attempt(case, fuel, &mut self.spent) {
            Ok(Attempt { outcome: Outcome::Differs(_), .. }) => Break(Conclusion::Differs(input, fuel)),
            Ok(ref attempt @ Attempt { outcome: Outcome::Unable(ref why), .. }) => {
                self.refuse(why.clone(), attempt.path.last())?;
                if self.refusals.len() == 1 {
                    self.shortened(&Lead::of(input, attempt, None, 0), fuel)?;
                }
                Continue(Tried::Useless)
            }
            Ok(attempt) => {
                self.has_finished = true;
                let lanes = attempt.expected.count_defined(&attempt.case.trial);
                self.agreed += if bench.inputs.is_uniform() { lanes.min(1) } else { lanes };
                let is_new = lanes > 0 && self.explored.add(&attempt.path);
                let altered = bench.altered_read(&attempt);
                let is_new = is_new || altered.is_some() && self.altered.is_none();
                let address = altered.map(|found| found.0).or_else(|| bench.altered_named());
                self.altered = self.altered.take().or(address.map(|address| attempt.case.places.pointer(address)));
                // An input whose result is poison may still be a step away from one that is not.
                if is_new || lanes == 0 && self.leads.is_empty() {
                    self.leads.push(Lead::of(input, &attempt, altered.map(|found| found.1), self.spent - before));
                }
                Continue(if lanes > 0 { Tried::Agreed(is_new) } else { Tried::Useless })
            }
            Err(stop) if is_unknown(&stop) => self.refuse(stop.to_string(), None),
            Err(stop) => {
                let tried = if stop == Stop::OutOfFuel { Tried::OutOfFuel } else { Tried::Useless };
                self.stop = Some(stop);
                Continue(tried)
            }
        }
    }

    fn drawn(&mut self) -> Progress<()> {
        let (mut counted, mut starved) = (0, 0);
        for number in 0..MAX_TRIALS {
            let has_enough = counted >= MIN_TRIALS && (self.agreed >= ENOUGH_INPUTS || self.spent >= ENOUGH_WORK);
            if has_enough || self.spent >= if self.agreed == 0 { MAX_WORK } else { MAX_WORK / 4 } {
                break;
            }
            // Where most inputs are undefined, they are probably indices or counts.
            let is_small = number == 1 || number % 2 == 1 && number > 4 * counted;
            let mut fuel = self.bench.usual_fuel();
            if self.agreed == 0 && starved >= 6 {
                (fuel, starved) = (Fuel::LONG, 0);
            }
            match self.try_input(Input::of_seed(Recipe::drawn(number, is_small)), fuel)? {
                Tried::Agreed(_) => counted += 1,
                Tried::OutOfFuel => starved += 1,
                Tried::Useless => {}
            }
        }
        Continue(())
    }
}
