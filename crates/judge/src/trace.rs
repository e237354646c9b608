//! One run on chosen inputs, with both sides' results and the machine's every step.

use crate::compare::difference;
use crate::notation::{read_value, write_value};
use crate::recorder::{Recorder, Register, Step};
use crate::reference::Expected;
use crate::trials::{Bench, Input, LAST_FUEL};
use crate::{Class, Effort, Ending, Failure, Finding, Ram, Trial, lanes_of, low_bits};
use serde::{Deserialize, Serialize};
use whyasm_ir::interpreter::{Memory, Scalar};

/// So many seeds are tried for one on which the IR is defined.
const MAX_SEEDS: u64 = 16;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Parameter {
    pub name: String,
    /// As the first running lane has it, in the notation of [`Input::arguments`].
    pub value: String,
    /// A pointer cannot be typed in, since it points to an object that the judge makes.
    pub is_editable: bool,
}

/// What a lane returned. A CPU has only lane 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LaneResult {
    pub lane: usize,
    /// Absent if that side did not return.
    pub interpreted: Option<String>,
    pub emulated: Option<String>,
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
}

impl Bench<'_> {
    pub(crate) fn is_editable(&self, param: usize) -> bool {
        let leaves = &self.subject.params[param].leaves;
        !leaves.iter().any(|leaf| matches!(leaf.class, Class::Pointer(_)))
            && self.routine.role(param).from_address.is_none()
    }

    fn chosen(&self, seed: u64, typed: &[String]) -> Result<(Trial, Memory), String> {
        let (mut trial, memory) = self.draw(seed).map_err(|stop| stop.to_string())?;
        for (param, (shape, text)) in self.subject.params.iter().zip(typed).enumerate() {
            if !text.trim().is_empty() && self.is_editable(param) {
                let name = self.subject.param_name(param, self.source);
                let value = read_value(shape, text).map_err(|why| format!("%{name}: {why}"))?;
                lanes_of(trial.active).for_each(|lane| trial.arguments[lane][param] = value.clone());
            }
        }
        Ok((trial, memory))
    }

    pub(crate) fn trace(&self, input: &Input) -> Result<Trace, String> {
        let interpreted = |seed: u64, fuel| {
            let (mut trial, memory) = self.chosen(seed, &input.arguments)?;
            let expected = self.reference(fuel).expect(&mut trial, &memory, &mut 0);
            Ok::<_, String>((seed, trial, memory, expected))
        };
        let mut tries = (0..MAX_SEEDS).map(|more| interpreted(input.seed.wrapping_add(more), self.usual_fuel()));
        let defined = tries.find(|found| !matches!(found, Ok((.., Err(_)))));
        let (seed, trial, memory, expected) = defined.unwrap_or_else(|| interpreted(input.seed, LAST_FUEL))?;

        let mut ram = Ram::new(&memory).with_edits(self.subject.edits);
        ram.recorder = Some(Recorder::default());
        let ending = self.routine.run(&trial, expected.as_ref().map_or(Effort::default(), |found| found.1), &mut ram);
        let results =
            lanes_of(trial.active).map(|lane| LaneResult {
                lane,
                interpreted: if let Ok((Expected::Return(all, _), _)) = &expected {
                    Some(self.allowed(&all[lane]))
                } else {
                    None
                },
                emulated: if let Ok(Ending::Returned { results, .. }) = &ending { results.get(lane) } else { None }
                    .map(|scalars| {
                        let scalars = self.subject.result.scalars().zip(scalars);
                        write_value(scalars.map(|(leaf, bits)| {
                            (leaf, bits.as_ref().map(|bits| low_bits(bits, leaf.width)).ok_or("?"))
                        }))
                    }),
            });
        let results = results.collect();
        let (finding, detail) = match (expected, ending) {
            (Err(stop), Err(Failure::Wrong(what) | Failure::Unable(what))) => {
                (Finding::NotRun, format!("the IR has no result ({stop}); in the code, {what}"))
            }
            (Err(stop), _) => (Finding::NotRun, format!("the IR has no result ({stop})")),
            (_, Err(Failure::Unable(why))) => (Finding::NotRun, why),
            (_, Err(Failure::Wrong(what))) => (Finding::Differs, what),
            (Ok((expected, _)), Ok(ending)) => difference(self.subject, &trial, &expected, ending, &ram)
                .map_or((Finding::Agrees, String::new()), |found| (Finding::Differs, found.what)),
        };
        let parameters = self.parameters(self.written_arguments(&trial));
        let recorder = ram.recorder.unwrap_or_default();
        let (registers, is_cut) = (recorder.registers(), recorder.is_cut);
        Ok(Trace { seed, parameters, results, finding, detail, registers, steps: recorder.steps, is_cut })
    }

    pub(crate) fn parameters(&self, values: Vec<String>) -> Vec<Parameter> {
        let parameter = |(param, value)| Parameter {
            name: self.subject.param_name(param, self.source),
            value,
            is_editable: self.is_editable(param),
        };
        values.into_iter().enumerate().map(parameter).collect()
    }

    fn allowed(&self, scalars: &[Scalar]) -> String {
        let value = |scalar: &Scalar| if scalar.is_poison() { Err("poison") } else { Ok(scalar.example().clone()) };
        let text = write_value(self.subject.result.scalars().zip(scalars.iter().map(value)));
        let is_open = scalars.iter().any(|scalar| !scalar.is_poison() && scalar.exact().is_none());
        if is_open { text + " or the like" } else { text }
    }

    pub(crate) fn written_arguments(&self, trial: &Trial) -> Vec<String> {
        let values = self.subject.params.iter().zip(&trial.arguments[trial.active.trailing_zeros() as usize]);
        values.map(|(shape, value)| write_value(shape.scalars().zip(value.iter().cloned().map(Ok)))).collect()
    }
}
