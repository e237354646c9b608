//! One run on chosen inputs, with both sides' results and memory, and the machine's every step.

use crate::arrays::Array;
use crate::bench::{Bench, Case, Fuel, Outcome};
use crate::compare::Sign;
use crate::drawing::{Recipe, TAME_STYLES};
use crate::flow::Computed;
use crate::input::MAX_ELEMENTS;
use crate::notation::{Forms, Shown, shown, type_name, write_elements, write_value};
use crate::recorder::{Recorder, Register, Step};
use crate::reference::{Expected, Finish, Reference};
use crate::values::Values;
use crate::{Ending, Finding, Input, Ram, Shape, lanes_of, low_bits};
use serde::{Deserialize, Serialize};
use whyasm_ir::interpreter::{BigUint, Byte, Scalar, Stop};

/// So many seeds are tried for one on which the IR is defined.
const MAX_SEEDS: u64 = 16;
const RICHER_SEEDS: u64 = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Parameter {
    pub name: String,
    /// As the IR writes it.
    pub ty: String,
    /// As the first running lane has it, in the notation of [`Input::arguments`].
    pub value: String,
    pub forms: Forms,
    /// A value that holds pointers among other things cannot be typed in.
    pub is_editable: bool,
    /// Absent unless it is a pointer through which something is reached.
    pub memory: Option<Pointed>,
}

/// The memory behind a pointer, as an array.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pointed {
    /// The type that is loaded, or else stored.
    pub element: String,
    /// The elements that the IR reads, in the notation of [`Input::memory`].
    pub value: String,
    /// Those that the IR touches or the machine writes, by rising index. Only the first thousand or so are here, and the
    /// one that differs.
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cell {
    pub index: i64,
    pub before: Forms,
    /// What each side leaves there. Absent if that is what was there before.
    pub interpreted: Option<Forms>,
    pub emulated: Option<Forms>,
    pub differs: bool,
}

/// What a lane returned. A CPU has only lane 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LaneResult {
    pub lane: usize,
    /// Absent if that side did not return.
    pub interpreted: Option<String>,
    pub emulated: Option<String>,
    pub interpreted_forms: Option<Forms>,
    pub emulated_forms: Option<Forms>,
    pub differs: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trace {
    /// The one that was taken: with it, the same request gives the same run.
    pub seed: u64,
    pub parameters: Vec<Parameter>,
    pub results: Vec<LaneResult>,
    pub finding: Finding,
    /// How the sides differ, or why they could not be compared. Empty if they agree.
    pub detail: String,
    /// Those that the run concerns, as they are before its first step.
    pub registers: Vec<Register>,
    pub steps: Vec<Step>,
    /// The run went on after the last of them.
    pub is_cut: bool,
    /// Where the sides differ, the index of the step at which that starts, if it was kept.
    pub astray: Option<usize>,
}

/// A case, and what the IR makes of it.
struct Interpreted<'a> {
    seed: u64,
    case: Case<'a>,
    expected: Result<Expected, Stop>,
}

/// Where a run that differs goes astray by its own values, and all the steps that the wrong value comes from.
struct Trail {
    astray: Option<usize>,
    behind: Vec<usize>,
}

fn allowed(shape: &Shape, scalars: &[Scalar]) -> Vec<Shown> {
    let value = |scalar: &Scalar| if scalar.is_poison() { Err("poison") } else { Ok(scalar.example().clone()) };
    shape.scalars().zip(scalars.iter().map(value)).collect()
}

fn type_of(shape: &Shape) -> String {
    match &shape.leaves[..] {
        &[leaf] => type_name(leaf),
        leaves => format!("{{ {} }}", leaves.iter().map(|&leaf| type_name(leaf)).collect::<Vec<_>>().join(", ")),
    }
}

impl<'a> Bench<'a> {
    fn interpreted(&self, input: &Input, fuel: Fuel) -> Result<Interpreted<'a>, String> {
        let mut case = self.case(input)?;
        let reference = Reference { bench: self, fuel, keeps_values: true };
        let expected = reference.expect(&mut case.trial, &case.memory, &mut 0);
        case.places = self.places(&case.trial, &case.memory);
        Ok(Interpreted { seed: input.seed, case, expected })
    }

    /// The fuel with which an input differs. How much there is decides which lanes run, and at which call a run ends.
    pub(crate) fn fuel_that_differs(&self, input: &Input) -> Option<Fuel> {
        [self.usual_fuel(), Fuel::LONG].into_iter().find(|&fuel| self.differing(input, fuel, &mut 0).is_some())
    }

    /// Other seeds are tried until the IR is defined.
    fn chosen(&self, input: &Input) -> Result<Interpreted<'a>, String> {
        let own = self.fuel_that_differs(input).or(input.is_typed().then_some(Fuel::LONG)).map(|fuel| (0, fuel));
        let others = (0..MAX_SEEDS).map(|more| (more, self.usual_fuel()));
        let mut tries = own.into_iter().chain(others).map(|(more, fuel)| {
            self.interpreted(&Input { seed: input.seed.wrapping_add(more), ..input.clone() }, fuel)
        });
        let defined = tries.find(|found| !matches!(found, Ok(Interpreted { expected: Err(_), .. })));
        defined.unwrap_or_else(|| self.interpreted(input, Fuel::LONG))
    }

    pub(crate) fn trace(&self, input: &Input) -> Result<Trace, String> {
        let (mut trace, trail) = self.recorded(self.chosen(input)?);
        // Among the zeros and ones of a small input nearly any value is one of the IR's, so a richer one is asked first.
        let richer = if trail.behind.is_empty() { Vec::new() } else { self.richer(input) };
        let lines = richer.iter().find_map(|(other, fuel)| {
            self.differing(other, *fuel, &mut 0)?;
            let (trace, trail) = self.recorded(self.interpreted(other, *fuel).ok()?);
            Some(trace.steps.get(trail.astray?)?.lines.clone())
        });
        let is_there = |&step: &usize| trace.steps.get(step).is_some_and(|step| Some(&step.lines) == lines.as_ref());
        trace.astray = trail.behind.iter().copied().find(is_there).or(trail.astray);
        Ok(trace)
    }

    /// Inputs with random memory: first with random arguments too, and then with those of this one, which may be counts.
    fn richer(&self, input: &Input) -> Vec<(Input, Fuel)> {
        let mut values = Values::new(input.seed, &[]);
        let seeds = || (0..RICHER_SEEDS).map(|number| Input::of_seed(Recipe::tame(number * TAME_STYLES)));
        let at_random = |mut other: Input| {
            for (param, shape) in self.subject.params.iter().enumerate().filter(|&(param, _)| self.is_plain(param)) {
                let value: Vec<_> = shape.scalars().map(|leaf| values.dense(leaf)).collect();
                other = other.with_argument(param, write_value(&shown(shape, &value)));
            }
            (other, self.usual_fuel())
        };
        let has_memory = self.inputs.survey.pointees.iter().any(|pointee| pointee.is_used);
        let as_typed = |other| (Input { arguments: input.arguments.clone(), ..other }, Fuel::LONG);
        seeds().map(at_random).chain(seeds().filter(|_| has_memory).map(as_typed)).collect()
    }

    fn recorded(&self, Interpreted { seed, case, expected }: Interpreted) -> (Trace, Trail) {
        let mut ram = Ram::new(&case.memory).with_edits(self.subject.edits);
        ram.recorder = Some(Recorder::default());
        let (ending, outcome) = self.emulate(&case, expected.as_ref().ok(), &mut ram);
        let mut recorder = ram.recorder.take().unwrap_or_default();
        recorder.settle();
        let mut trail = Trail { astray: None, behind: Vec::new() };
        let (mut sign, is_compared) = (None, ending.is_some());
        let (finding, detail) = match (&expected, outcome) {
            (Err(stop), Outcome::Differs(crate::compare::Difference { what, .. }) | Outcome::Unable(what)) => {
                (Finding::NotRun, format!("the IR has no result ({stop}); in the code, {what}"))
            }
            (Err(stop), _) => (Finding::NotRun, format!("the IR has no result ({stop})")),
            (_, Outcome::Unable(why)) => (Finding::NotRun, why),
            (_, Outcome::Agrees) => (Finding::Agrees, String::new()),
            (Ok(expected), Outcome::Differs(found)) => {
                (trail, sign) = (self.trail(&case, expected, &recorder, found.sign), Some(found.sign));
                (Finding::Differs, found.what)
            }
        };
        let expected = expected.as_ref().ok();
        let mut parameters = self.parameters();
        for (param, (parameter, shape)) in parameters.iter_mut().zip(&self.subject.params).enumerate() {
            let lane = case.trial.first_lane();
            parameter.value = self.written_argument(&case, lane, param);
            parameter.forms = Forms::of(&shown(shape, &case.trial.arguments[lane][param]));
        }
        for array in &case.places.arrays {
            let wrong = if let Some(Sign::Memory(address)) = sign { Some(address) } else { None };
            let returned = expected.filter(|expected| is_compared && matches!(expected.finish, Finish::Return(_)));
            parameters[array.param].memory = Some(pointed(array, &case, (expected, returned.is_some()), &ram, wrong));
        }
        let results = lanes_of(case.trial.active).map(|lane| self.result(lane, expected, ending.as_ref())).collect();
        let (registers, is_cut) = (recorder.registers(), recorder.is_cut);
        let steps = recorder.steps;
        (Trace { seed, parameters, results, finding, detail, registers, steps, is_cut, astray: None }, trail)
    }

    fn trail(&self, case: &Case, expected: &Expected, recorder: &Recorder, sign: Sign) -> Trail {
        let (flow, last) = (&recorder.flow, recorder.steps.len().checked_sub(1).filter(|_| !recorder.is_cut));
        let (wrong, lane, fallback) = match sign {
            Sign::Result(lane) if !recorder.is_cut => {
                let wrong = flow.last_read();
                let latest = wrong.iter().map(|&made| flow.step_of(made)).max();
                (wrong, lane, latest.or(last))
            }
            Sign::Argument(lane) if !recorder.is_cut => (flow.last_read(), lane, last),
            Sign::Memory(address) => {
                let stored = flow.stored_at(address);
                (stored.into_iter().collect(), case.trial.first_lane(), stored.map(|made| flow.step_of(made)).or(last))
            }
            _ => (Vec::new(), 0, last),
        };
        let scalars = |(shape, value): (&Shape, &Vec<BigUint>)| {
            shape.scalars().zip(value).map(|(leaf, bits)| Scalar::new(leaf.width, bits.clone())).collect()
        };
        let arguments = self.subject.params.iter().zip(&case.trial.arguments[lane % case.trial.arguments.len()]);
        let constants =
            self.inputs.survey.constants.iter().map(|(width, bits)| vec![Scalar::new(*width, bits.clone())]);
        let given: Vec<Vec<Scalar>> = arguments.map(scalars).chain(constants).collect();
        let values = expected.values.iter().filter(|value| value.0 == lane).map(|value| &value.1);
        let computed = Computed::of(values.chain(&given).map(Vec::as_slice));
        Trail { astray: flow.astray(&wrong, lane, &computed).or(fallback), behind: flow.steps_behind(&wrong) }
    }

    fn result(&self, lane: usize, expected: Option<&Expected>, ending: Option<&Ending>) -> LaneResult {
        let shape = &self.subject.result;
        let scalars = expected.and_then(|it| if let Finish::Return(all) = &it.finish { all.get(lane) } else { None });
        let actual = if let Some(Ending::Returned { results, .. }) = ending { results.get(lane) } else { None };
        let interpreted = scalars.map(|scalars| allowed(shape, scalars));
        let emulated = actual.map(|actual| {
            let cut = |(leaf, bits): (crate::Leaf, &Option<BigUint>)| {
                (leaf, bits.as_ref().map(|it| low_bits(it, leaf.width)).ok_or("?"))
            };
            shape.scalars().zip(actual).map(cut).collect::<Vec<Shown>>()
        });
        let is_open = scalars.into_iter().flatten().any(|scalar| !scalar.is_poison() && scalar.exact().is_none());
        let hedged = |text: String| if is_open { text + " or the like" } else { text };
        let mut pairs = scalars.into_iter().flatten().zip(actual.into_iter().flatten());
        LaneResult {
            lane,
            interpreted: interpreted.as_deref().map(write_value).map(hedged),
            emulated: emulated.as_deref().map(write_value),
            interpreted_forms: interpreted.as_deref().map(Forms::of).map(|forms| forms.map(hedged)),
            emulated_forms: emulated.as_deref().map(Forms::of),
            differs: pairs.any(|(scalar, bits)| bits.as_ref().is_some_and(|bits| !scalar.allows(bits))),
        }
    }

    /// Without their values.
    pub(crate) fn parameters(&self) -> Vec<Parameter> {
        let parameter = |(param, shape): (usize, &Shape)| {
            let pointee =
                Some(&self.inputs.survey.pointees[param]).filter(|it| it.is_used && self.pointer(param).is_some());
            Parameter {
                name: self.subject.param_name(param, self.source),
                ty: type_of(shape),
                is_editable: self.is_editable(param),
                memory: pointee.map(|pointee| Pointed { element: type_name(pointee.element()), ..Pointed::default() }),
                ..Parameter::default()
            }
        };
        self.subject.params.iter().enumerate().map(parameter).collect()
    }
}

/// `is_compared` if both sides returned. `wrong` is the address at which they differ.
fn pointed(
    array: &Array,
    case: &Case,
    (expected, is_compared): (Option<&Expected>, bool),
    ram: &Ram,
    wrong: Option<u64>,
) -> Pointed {
    let Case { memory, places, .. } = case;
    let touched = |only_reads| expected.into_iter().flat_map(move |it| it.touched(memory, array.address, only_reads));
    let stored = ram.stored().map(|(address, _)| address..address + 1);
    let mut indices = places.indices(array, touched(false).chain(stored), MAX_ELEMENTS);
    indices.extend(places.indices(array, wrong.map(|address| address..address + 1).into_iter(), 1));
    let forms = |bits| Forms::of(&[(array.leaf, bits)]);
    let cell = |(index, before): (i64, BigUint)| {
        let left = expected.and_then(|it| array.bytes(index, |at| Some(it.memory.peek(0, at)?.0)));
        let allowed = left.as_deref().map(|bytes: &[Byte]| match bytes {
            _ if bytes.iter().any(|byte| byte.poison != 0) => Err("poison"),
            _ if bytes.iter().all(|byte| byte.unknown == u8::MAX) => Err("anything"),
            _ => Ok(BigUint::from_bytes_le(&bytes.iter().map(|byte| byte.value).collect::<Vec<_>>())),
        });
        let bytes = array.bytes(index, |at| ram.load(at)).unwrap_or_default();
        let actual = BigUint::from_bytes_le(&bytes);
        let differs = match expected.filter(|_| left.is_some()) {
            Some(it) => matches!(it.memory.first_difference(0, array.address_of(index), &bytes), Ok(Some(_))),
            None => actual != before,
        };
        Cell {
            index,
            interpreted: allowed.filter(|allowed| allowed.as_ref() != Ok(&before)).map(forms),
            emulated: (actual != before).then(|| forms(Ok(actual))),
            before: forms(Ok(before)),
            differs: differs && is_compared,
        }
    };
    Pointed {
        element: type_name(array.leaf),
        value: write_elements(array.leaf, &array.elements(memory, places.indices(array, touched(true), MAX_ELEMENTS))),
        cells: array.elements(memory, indices).into_iter().map(cell).collect(),
    }
}
