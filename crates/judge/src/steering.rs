//! Steers inputs towards what has not run: an input that showed something new is changed so that one of its
//! comparisons turns, or else at random.

use crate::arrays::{Array, Elements};
use crate::bench::{Attempt, Bench, Fuel};
use crate::coverage::Comparison;
use crate::drawing::Recipe;
use crate::notation::{shown, write_value};
use crate::trials::{Progress, Trials, Tried};
use crate::values::{Style, Values};
use crate::{Class, Input, Scalars, low_bits};
use std::ops::ControlFlow::Continue;
use whyasm_ir::interpreter::BigUint;

const MAX_ATTEMPTS: u32 = 400;
/// In IR instructions.
const MAX_WORK: u64 = 200_000;

/// For each way in which a comparison is still to turn: from one input, and from all.
const MAX_AIMS: usize = 4;
const MAX_AIMS_IN_ALL: u32 = 8;

/// Changes at random end after so many in a row that showed nothing new.
const MAX_MISSES: u32 = 48;

/// The last index of the longest table whose entries are all tried.
const MAX_INDEX: u64 = 255;

/// An input that showed something new, with what changing it needs.
pub struct Lead {
    input: Input,
    /// Those of the first lane.
    arguments: Vec<Scalars>,
    arrays: Vec<(Array, Elements)>,
    comparisons: Vec<Comparison>,
    cost: u64,
}

impl Lead {
    pub fn of(input: Input, attempt: &Attempt, altered: Option<Comparison>, cost: u64) -> Self {
        let (trial, arrays) = (&attempt.case.trial, &attempt.case.places.arrays);
        Self {
            input,
            arguments: trial.arguments[trial.first_lane()].clone(),
            arrays: arrays.iter().map(|array| (array.clone(), attempt.elements_read(array))).collect(),
            comparisons: altered.into_iter().chain(attempt.path.comparisons()).collect(),
            cost,
        }
    }

    fn with_scalar(&self, bench: &Bench, (param, index): (usize, usize), bits: BigUint) -> Input {
        let mut value = self.arguments[param].clone();
        value[index] = bits;
        self.input.clone().with_argument(param, write_value(&shown(&bench.subject.params[param], &value)))
    }

    /// Inputs that might leave the sides of a comparison `gap` apart. First come those that change a value which is
    /// one of the sides, and then those that take a side to rise or fall with an argument.
    fn aims(&self, bench: &Bench, comparison: Comparison, gap: i64) -> Vec<Input> {
        let change = gap.wrapping_sub(comparison.gap());
        let moved = |bits: &BigUint, by: i64, width: u32| {
            let sum = if by < 0 {
                bits + (BigUint::from(1u8) << width.max(64)) - by.unsigned_abs()
            } else {
                bits + by as u64
            };
            low_bits(&sum, width)
        };
        // A side may be a narrower value, extended either way.
        let step = |bits: &BigUint, width: u32| {
            let mask = comparison.mask() & u64::MAX >> 64u32.saturating_sub(width);
            let own = bits.iter_u64_digits().next().unwrap_or(0);
            [(comparison.left, change), (comparison.right, change.wrapping_neg())]
                .into_iter()
                .filter(move |(side, _)| (side ^ own) & mask == 0)
                .map(|(_, by)| by)
        };
        let (mut direct, mut guessed) = (Vec::new(), Vec::new());
        for param in (0..self.arguments.len()).filter(|&param| bench.is_plain(param)) {
            for (index, (leaf, bits)) in bench.subject.params[param].scalars().zip(&self.arguments[param]).enumerate() {
                let aim = |by| self.with_scalar(bench, (param, index), moved(bits, by, leaf.width));
                direct.extend(step(bits, leaf.width).take(MAX_AIMS.saturating_sub(direct.len())).map(aim));
                if leaf.class == Class::Integer && guessed.len() < MAX_AIMS {
                    guessed.extend([change, change.wrapping_neg()].map(aim));
                }
            }
        }
        for (array, elements) in self.arrays.iter().filter(|(array, _)| array.leaf.class == Class::Integer) {
            let width = array.leaf.width;
            let found = elements.iter().enumerate().find_map(|(at, (_, bits))| Some((at, step(bits, width).next()?)));
            let aim = |(at, by): (usize, i64)| {
                let mut elements = elements.clone();
                elements[at].1 = moved(&elements[at].1, by, width);
                self.input.clone().with_elements(array, &elements)
            };
            direct.extend(found.map(aim));
            guessed.extend(
                [(0, change), (0, change.wrapping_neg())].into_iter().filter(|_| !elements.is_empty()).map(aim),
            );
        }
        direct.into_iter().chain(guessed).take(MAX_AIMS).collect()
    }

    /// A jump table compares nothing, so each case of the function's switches is tried as each argument of its width.
    fn with_constants(&self, bench: &Bench) -> Vec<Input> {
        let counts = (0..self.arguments.len()).filter_map(|param| Some((param, bench.count(param)?.width)));
        let pairs = counts.flat_map(|(param, width)| {
            let constants = bench.inputs.survey.cases.iter().filter(move |case| case.0 == width);
            constants.map(move |(_, bits)| self.with_scalar(bench, (param, 0), bits.clone()))
        });
        pairs.take(MAX_ATTEMPTS as usize / 2).collect()
    }

    /// If this input is at the upper end of a table that has a case of the function's switches, one for each lower entry.
    fn through_table(&self, bench: &Bench) -> Vec<Input> {
        let tests = self.comparisons.iter().filter(|it| it.gap() == 0 && it.right <= MAX_INDEX);
        let (last, mut inputs) = (tests.map(|test| test.right).max().unwrap_or(0), Vec::new());
        for (param, width) in (0..self.arguments.len()).filter_map(|param| Some((param, bench.count(param)?.width))) {
            let top = &self.arguments[param][0] + (BigUint::from(1u8) << width);
            let entries = || (1..=last).map(|back| low_bits(&(&top - back), width));
            if entries().any(|bits| bench.inputs.survey.cases.iter().any(|case| case.0 == width && case.1 == bits)) {
                inputs.extend(entries().map(|bits| self.with_scalar(bench, (param, 0), bits)));
            }
        }
        inputs
    }

    fn changed(&self, bench: &Bench, values: &mut Values) -> Input {
        let (random, count) = (&mut values.random, self.arguments.len() as u64);
        let (param, number) = (random.below(count) as usize, random.below(1 << 16));
        let longest = *random.pick(&[8, 40, 40, 300]).unwrap_or(&8);
        match random.below(6) {
            0 | 1 if bench.inputs.survey.repeats => {
                let (input, length) = (Input::of_seed(Recipe::tame(number)), random.below(longest));
                bench.with_length(input, length, || number % 3 == 0 && random.one_in(2))
            }
            2 if count > 0 && bench.inputs.may_alias && bench.pointer(param).is_some() => {
                let (other, width) =
                    (bench.name(random.below(count) as usize), bench.inputs.survey.pointees[param].element().width);
                self.input.clone().with_argument(param, format!("{other} + {}", random.below(4) * u64::from(width / 8)))
            }
            2..=4 if count > 0 && bench.is_plain(param) && !self.arguments[param].is_empty() => {
                let index = random.below(self.arguments[param].len() as u64) as usize;
                let leaf = bench.subject.params[param].scalars().nth(index);
                let nearby =
                    |width| low_bits(&(&self.arguments[param][index] ^ BigUint::from(1 + number / 2 % 15)), width);
                let bits = leaf.map(|leaf| {
                    if number % 2 == 0 { nearby(leaf.width) } else { values.draw(leaf.class, leaf.width, Style::Mixed) }
                });
                self.with_scalar(bench, (param, index), bits.unwrap_or_default())
            }
            _ if number % 2 == 0 => Input { seed: Recipe::tame(number / 2), ..self.input.clone() },
            _ => Input { seed: number, ..self.input.clone() },
        }
    }

    /// A change may well make a loop endless, so it gets little more than its lead took.
    fn fuel(&self, bench: &Bench) -> Fuel {
        if 2 * self.cost > bench.usual_fuel().for_lane && bench.routine.lanes() == 1 {
            Fuel::LONG
        } else {
            bench.usual_fuel()
        }
    }
}

impl Trials<'_> {
    /// A run that did not finish may have stepped over a loop's end. These inputs end each loop after one round.
    pub fn shortened(&mut self, lead: &Lead, fuel: Fuel) -> Progress<()> {
        let repeated = lead.comparisons.windows(2).filter(|pair| pair[0].statement == pair[1].statement);
        let inputs: Vec<_> = repeated.take(MAX_AIMS).flat_map(|pair| lead.aims(self.bench, pair[0], 0)).collect();
        inputs.into_iter().try_for_each(|input| self.try_input(input, fuel).map_continue(drop))
    }

    /// A table's entry can be wrong although all the code has run.
    pub fn tabled(&mut self) -> Progress<()> {
        let (bench, limit) = (self.bench, self.spent + MAX_WORK);
        let leads = self.leads.iter().filter(|_| !bench.inputs.survey.cases.is_empty());
        for input in leads.flat_map(|lead| lead.through_table(bench)).take(MAX_ATTEMPTS as usize).collect::<Vec<_>>() {
            if self.spent < limit {
                self.try_input(input, bench.usual_fuel())?;
            }
        }
        Continue(())
    }

    pub fn steered(&mut self) -> Progress<()> {
        let (bench, limit) = (self.bench, self.spent + MAX_WORK);
        let mut values = Values::new(0, &bench.inputs.survey.constants);
        let mut aimed = rustc_hash::FxHashMap::<(usize, i64), u32>::default();
        let mut cases = self.leads.last().map_or(Vec::new(), |lead| lead.with_constants(bench)).into_iter();
        let (mut attempts, mut followed, mut misses) = (0, 0, 0);
        while attempts < MAX_ATTEMPTS && self.spent < limit && !self.leads.is_empty() {
            // The cheapest of those that have not been followed goes first.
            self.leads[followed..].sort_by_key(|lead| lead.cost);
            if let Some(lead) = self.leads.get(followed) {
                let (number, fuel, comparisons) = (followed, lead.fuel(bench), lead.comparisons.clone());
                followed += 1;
                for (gap, comparison) in
                    [0, -1, 1].into_iter().flat_map(|gap| comparisons.iter().map(move |&it| (gap, it)))
                {
                    let tries = aimed.entry((comparison.statement, gap)).or_default();
                    let is_open = |trials: &Self, tries: u32, attempts: u32| {
                        let is_affordable = tries < MAX_AIMS_IN_ALL && attempts < MAX_ATTEMPTS && trials.spent < limit;
                        is_affordable && !trials.explored.has_seen_gap(comparison.statement, gap)
                    };
                    let aims = is_open(self, *tries, attempts).then(|| self.leads[number].aims(bench, comparison, gap));
                    for input in aims.into_iter().flatten() {
                        if is_open(self, *tries, attempts) {
                            (*tries, attempts) = (*tries + 1, attempts + 1);
                            self.try_input(input, fuel)?;
                        }
                    }
                }
            } else if self.explored.is_complete() || misses == MAX_MISSES {
                break;
            } else if let Some(input) = cases.next() {
                attempts += 1;
                self.try_input(input, bench.usual_fuel())?;
            } else {
                let lead = &self.leads[values.random.below(self.leads.len() as u64) as usize];
                let fuel = if bench.inputs.survey.repeats && attempts % 4 == 0 { Fuel::LONG } else { lead.fuel(bench) };
                let tried = self.try_input(lead.changed(bench, &mut values), fuel)?;
                (attempts, misses) = (attempts + 1, if tried == Tried::Agreed(true) { 0 } else { misses + 1 });
            }
        }
        Continue(())
    }
}
