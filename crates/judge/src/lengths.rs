//! Inputs for loops: counts that reach a vector body and each of its remainders, on data that keeps sums exact.

use crate::bench::{Bench, Fuel};
use crate::drawing::{Recipe, TAME_STYLES};
use crate::notation::write_scalar;
use crate::survey::Survey;
use crate::trials::{Progress, Trials, Tried};
use crate::{Class, Input, Leaf, Random};
use std::ops::ControlFlow::Continue;

/// The last goes twice round a body of 128 elements, and through every narrower one after it.
const LENGTHS: [u64; 9] = [1, 2, 3, 4, 7, 16, 39, 111, 383];

/// The IR instructions for rising lengths, and for other data at the longest that is cheap.
const MAX_WORK: u64 = 300_000;
const MAX_REPEATED_WORK: u64 = 150_000;
const CHEAP_WORK: u64 = 20_000;
const MAX_REPEATS: u64 = 48;

/// A loop that starts or ends one place off shows only when that place decides the result, as in a maximum it does once
/// in so many times. So each of these gets this many inputs for each of its places.
const SHORT_LENGTHS: [u64; 4] = [2, 3, 4, 5];
const INPUTS_FOR_PLACE: u64 = 3;
const MAX_SHORT_WORK: u64 = 5_000;

/// By how many elements two pointers lie apart. Each comes with random data, and then with small.
const OVERLAPS: [u64; 10] = [1, 1, 0, 0, 2, 2, 3, 3, 7, 7];
const OVERLAPPED_LENGTH: u64 = 71;
const MAX_PAIRS: usize = 6;
const MAX_OVERLAPPED_WORK: u64 = 40_000;

impl Bench<'_> {
    /// The leaf of a parameter that could be a count.
    pub(crate) fn count(&self, param: usize) -> Option<Leaf> {
        match self.subject.params[param].leaves[..] {
            [leaf @ Leaf { class: Class::Integer, width: 8.., count: 1, .. }] => Some(leaf),
            _ => None,
        }
    }

    /// A pointer that is only compared may be the end of the array before it.
    fn end_after(&self, param: usize, length: u64) -> Option<String> {
        let (pointees, (_, space)) = (&self.inputs.survey.pointees, self.pointer(param)?);
        let is_start = |&other: &usize| pointees[other].is_used && self.pointer(other).is_some_and(|it| it.1 == space);
        let start = (0..param).rfind(is_start).filter(|_| !pointees[param].is_used)?;
        let stride = pointees[start].stride.unwrap_or(u64::from(pointees[start].element().width / 8));
        Some(format!("{} + {}", self.name(start), length * stride))
    }

    /// Every integer becomes a count, but for those that `skips` leaves to the seed.
    pub(crate) fn with_length(&self, mut input: Input, length: u64, mut skips: impl FnMut() -> bool) -> Input {
        for param in 0..self.subject.params.len() {
            let as_count =
                |leaf: Leaf| write_scalar(leaf, &length.min(u64::MAX >> 65u32.saturating_sub(leaf.width)).into());
            if let Some(text) = self.count(param).filter(|_| !skips()).map(as_count).or(self.end_after(param, length)) {
                input = input.with_argument(param, text);
            }
        }
        input
    }
}

impl Trials<'_> {
    /// Pointers that lie a few elements apart, either way round.
    pub fn overlapping(&mut self) -> Progress<()> {
        let (bench, start) = (self.bench, self.spent);
        let Survey { pointees, repeats, .. } = bench.inputs.survey;
        let used = || (0..pointees.len()).filter(|&param| bench.inputs.may_alias && pointees[param].is_used);
        let pairs =
            used().flat_map(|first| used().filter(move |&second| second != first).map(move |second| (first, second)));
        let pairs: Vec<_> = pairs.filter(|&(first, _)| bench.pointer(first).is_some()).take(MAX_PAIRS).collect();
        for (number, (elements, &(first, second))) in
            (0..).zip(OVERLAPS.iter().flat_map(|it| pairs.iter().map(move |pair| (it, pair))))
        {
            let bytes = elements * u64::from(pointees[first].element().width / 8);
            let input = Input::of_seed(Recipe::tame(number / 2 * TAME_STYLES + number / pairs.len() as u64 % 2));
            let input = if *repeats { bench.with_length(input, OVERLAPPED_LENGTH, || false) } else { input };
            self.try_input(
                input.with_argument(first, format!("{} + {bytes}", bench.name(second))),
                bench.usual_fuel(),
            )?;
            if self.spent - start > MAX_OVERLAPPED_WORK {
                break;
            }
        }
        Continue(())
    }

    pub fn short(&mut self) -> Progress<()> {
        let (bench, start) = (self.bench, self.spent);
        let Survey { pointees, repeats, .. } = bench.inputs.survey;
        let lengths = SHORT_LENGTHS.into_iter().flat_map(|length| (0..length * INPUTS_FOR_PLACE).map(move |_| length));
        for (number, length) in (1..).zip(lengths).filter(|_| *repeats && pointees.iter().any(|it| it.is_used)) {
            let input = bench.with_length(Input::of_seed(Recipe::tame(number * TAME_STYLES)), length, || false);
            if !input.is_typed() || self.spent - start > MAX_SHORT_WORK {
                break;
            }
            self.try_input(input, bench.usual_fuel())?;
        }
        Continue(())
    }

    pub fn long(&mut self) -> Progress<()> {
        let (bench, start) = (self.bench, self.spent);
        let survey = bench.inputs.survey;
        let of_length = |number, length| bench.with_length(Input::of_seed(Recipe::tame(number)), length, || false);
        let has_counts = survey.repeats && of_length(0, 1).is_typed();
        let (mut number, mut cheap) = (0, None);
        for length in LENGTHS.into_iter().filter(|_| has_counts) {
            let before = self.spent;
            // Random integers often overflow, and small ones seldom do.
            let mut tried = self.try_input(of_length(number * TAME_STYLES, length), Fuel::LONG)?;
            if tried == Tried::Useless {
                tried = self.try_input(of_length(number * TAME_STYLES + 1, length), Fuel::LONG)?;
            }
            number += 1;
            if matches!(tried, Tried::Agreed(_)) && (self.spent - before <= CHEAP_WORK || cheap.is_none()) {
                cheap = Some(length);
            }
            if tried == Tried::OutOfFuel || self.spent - start > MAX_WORK {
                break;
            }
        }
        if !survey.repeats && !survey.has_floats && !survey.has_fields() && bench.routine.group_waves().is_empty() {
            return Continue(());
        }
        let (start, mut random) = (self.spent, Random::new(0));
        for other in 1..=if cheap.is_some() || survey.has_fields() { MAX_REPEATS } else { 2 * TAME_STYLES } {
            // Each style has two turns. In a maximum, only random data lets every place decide the result at some time.
            let is_late = other > 2 * TAME_STYLES;
            let number = number * TAME_STYLES + if is_late { other * TAME_STYLES } else { other };
            let length = cheap.map(|length| length - if is_late { random.below(length) } else { 0 });
            let input = length.map_or(Input::of_seed(Recipe::tame(number)), |length| of_length(number, length));
            let fuel = if survey.repeats { Fuel::LONG } else { bench.usual_fuel() };
            if self.try_input(input.clone(), fuel)? == Tried::Useless && !is_late {
                self.try_input(Input { seed: Recipe::tame_and_small(number), ..input }, fuel)?;
            }
            if self.spent - start > if is_late { MAX_REPEATED_WORK / 2 } else { MAX_REPEATED_WORK } {
                break;
            }
        }
        Continue(())
    }
}
