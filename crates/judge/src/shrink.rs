//! Cuts a counterexample down: its arguments become small, and its memory becomes zero, while it still differs.

use crate::arrays::Array;
use crate::bench::{Attempt, Bench, Fuel, Outcome};
use crate::cpu::float::Format;
use crate::notation::{shown, write_value};
use crate::{Class, Input, Leaf, low_bits};
use whyasm_ir::FloatKind;
use whyasm_ir::interpreter::BigUint;

/// In IR instructions, of which setting an attempt up costs about as much as a few hundred.
const MAX_WORK: u64 = 600_000;
const WORK_PER_ATTEMPT: u64 = 300;

/// So many scalars of a parameter, and elements of an array, are tried with smaller values.
const MAX_SHRUNK: usize = 64;

pub struct Shrunk<'a> {
    bench: &'a Bench<'a>,
    fuel: Fuel,
    spent: u64,
    pub input: Input,
    pub attempt: Attempt<'a>,
}

/// Simpler values than this one, the simplest first.
fn simpler(leaf: Leaf, old: &BigUint) -> Vec<BigUint> {
    let one = |format: Format| BigUint::from(Format::Double.convert(format, 1f64.to_bits()));
    let all = match leaf.class {
        Class::Float(FloatKind::Half) => vec![BigUint::ZERO, one(Format::Half)],
        Class::Float(FloatKind::Float) => vec![BigUint::ZERO, one(Format::Single)],
        Class::Float(FloatKind::Double) => vec![BigUint::ZERO, one(Format::Double)],
        Class::Float(_) | Class::Pointer(_) => vec![BigUint::ZERO],
        Class::Integer => {
            let small = [0u8, 1, 2, 3, 4, 8, 16, 32, 64, 128].map(BigUint::from).into_iter().filter(|it| it < old);
            let minus_one = (old.bits() > 8).then(|| (BigUint::from(1u8) << leaf.width) - 1u8);
            small.chain([low_bits(old, 8)]).chain(minus_one).chain([low_bits(old, 16)]).collect()
        }
    };
    let is_before = |bits: &BigUint| bits != old;
    all.into_iter().take_while(is_before).collect()
}

impl<'a> Shrunk<'a> {
    /// Absent if the input does not differ.
    pub fn of(bench: &'a Bench<'a>, input: Input, fuel: Fuel) -> Option<Self> {
        let attempt = bench.differing(&input, fuel, &mut 0)?;
        let mut shrunk = Self { bench, fuel, spent: 0, input, attempt };
        shrunk.arguments();
        shrunk.attempt.case.places.arrays.clone().iter().for_each(|array| shrunk.array(array));
        shrunk.arguments();
        Some(shrunk)
    }

    fn lane(&self) -> usize {
        let trial = &self.attempt.case.trial;
        let lane =
            if let Outcome::Differs(found) = &self.attempt.outcome { found.lane(trial) } else { trial.first_lane() };
        lane % trial.arguments.len()
    }

    /// What differs, and for which input.
    pub fn words(&self) -> String {
        let what = if let Outcome::Differs(found) = &self.attempt.outcome { &found.what[..] } else { "" };
        format!("{what}; {}", self.bench.describe(&self.attempt, self.lane()))
    }

    /// Takes the input if it still differs.
    fn accepts(&mut self, input: Input) -> bool {
        self.spent += WORK_PER_ATTEMPT;
        // What needs much more fuel is no smaller.
        let for_lane = self.fuel.for_lane.min(2 * self.attempt.expected.effort.longest_lane + 100);
        let fuel = Fuel { for_lane: for_lane.max(self.bench.usual_fuel().for_lane), ..self.fuel };
        let is_plain = self.attempt.expected.events.iter().all(Vec::is_empty) && self.bench.routine.lanes() == 1;
        let fuel = if is_plain { fuel } else { self.fuel };
        let found = (self.spent < MAX_WORK).then(|| self.bench.differing(&input, fuel, &mut self.spent)).flatten();
        found.map(|attempt| (self.input, self.attempt) = (input, attempt)).is_some()
    }

    fn arguments(&mut self) {
        let bench = self.bench;
        for (param, shape) in bench.subject.params.iter().enumerate() {
            if !bench.is_plain(param) {
                self.end(param);
                continue;
            }
            let mut value = self.attempt.case.trial.arguments[self.lane()][param].clone();
            let typed = |input: &Input, value: &[BigUint]| {
                input.clone().with_argument(param, write_value(&shown(shape, value)))
            };
            // Lanes may have to differ from one another.
            if value.is_empty() || !self.accepts(typed(&self.input, &value)) {
                continue;
            }
            for (index, leaf) in shape.scalars().enumerate().take(MAX_SHRUNK) {
                for bits in simpler(leaf, &value[index]) {
                    let old = std::mem::replace(&mut value[index], bits);
                    if self.accepts(typed(&self.input, &value)) {
                        break;
                    }
                    value[index] = old;
                }
            }
        }
    }

    /// Brings a pointer to the end of an array nearer to its start.
    fn end(&mut self, param: usize) {
        let text = self.input.arguments.get(param).cloned().unwrap_or_default();
        let Some((start, Ok(bytes))) = text.rsplit_once(" + ").map(|(start, rest)| (start, rest.parse::<u64>())) else {
            return;
        };
        for shorter in (0..u64::BITS).map(|bit| 1 << bit).take_while(|&shorter| shorter < bytes) {
            if self.accepts(self.input.clone().with_argument(param, format!("{start} + {shorter}"))) {
                break;
            }
        }
    }

    /// Zeroes halves, then quarters and so on, and makes what is left simple.
    fn array(&mut self, array: &Array) {
        let mut elements = self.attempt.elements_read(array);
        elements.retain(|element| element.1 != BigUint::ZERO);
        let typed = |input: &Input, elements: &[_]| input.clone().with_elements(array, elements);
        if self.accepts(typed(&self.input, &[])) || !self.accepts(typed(&self.input, &elements)) {
            return;
        }
        let mut size = elements.len();
        while size > 1 && self.spent < MAX_WORK {
            size = size.div_ceil(2);
            let mut start = 0;
            while start < elements.len() {
                let rest = [&elements[..start], elements.get(start + size..).unwrap_or_default()].concat();
                if self.accepts(typed(&self.input, &rest)) { elements = rest } else { start += size }
            }
        }
        for at in 0..elements.len().min(MAX_SHRUNK) {
            for bits in simpler(array.leaf, &elements[at].1).into_iter().skip(1) {
                let old = std::mem::replace(&mut elements[at].1, bits);
                if self.accepts(typed(&self.input, &elements)) {
                    break;
                }
                elements[at].1 = old;
            }
        }
    }
}
