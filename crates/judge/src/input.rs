//! An input as a user types it, and the case that it stands for.

use crate::arrays::{Array, Elements, Places};
use crate::bench::{Attempt, Bench, Case};
use crate::drawing::Recipe;
use crate::notation::{read_elements, read_scalar, read_value, shown, write_elements, write_value, write_with};
use crate::values::admits;
use crate::{Class, Leaf, Scalars, Trial, lanes_of};
use serde::{Deserialize, Serialize};
use whyasm_ir::interpreter::{BigUint, Memory, Promises};

/// So many elements of an array are shown, searched and shrunk.
pub const MAX_ELEMENTS: usize = 1024;

/// Longer values are cut short in a verdict.
const MAX_DESCRIBED_BYTES: usize = 200;

/// All that decides a run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Input {
    /// Chooses the garbage in registers, what calls return, and all that is not given.
    pub seed: u64,
    /// By parameter: a number such as `-3`, `0xff` or `1.5`, or one for each lane or member; for a pointer, `null` or
    /// the like of `%p + 8`. An empty one is not given.
    pub arguments: Vec<String>,
    /// By parameter: what it points to, as in `1, 2, [9] = 3`. All other elements are zero. An empty one is not given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub memory: Vec<String>,
}

fn set(texts: &mut Vec<String>, param: usize, text: String) {
    texts.resize(texts.len().max(param + 1), String::new());
    texts[param] = text;
}

fn given(texts: &[String]) -> impl Iterator<Item = (usize, &str)> {
    texts.iter().map(|text| text.trim()).enumerate().filter(|(_, text)| !text.is_empty())
}

impl Input {
    pub(crate) fn of_seed(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    pub(crate) fn with_argument(mut self, param: usize, text: String) -> Self {
        set(&mut self.arguments, param, text);
        self
    }

    pub(crate) fn with_elements(mut self, array: &Array, elements: &[(i64, BigUint)]) -> Self {
        set(&mut self.memory, array.param, write_elements(array.leaf, elements));
        self
    }

    pub(crate) fn is_typed(&self) -> bool {
        given(&self.arguments).chain(given(&self.memory)).next().is_some()
    }
}

impl<'a> Bench<'a> {
    pub(crate) fn name(&self, param: usize) -> String {
        format!("%{}", self.subject.param_name(param, self.source))
    }

    /// The leaf of a parameter that is one pointer, and its address space.
    pub(crate) fn pointer(&self, param: usize) -> Option<(Leaf, u32)> {
        match self.subject.params[param].leaves[..] {
            [leaf @ Leaf { class: Class::Pointer(space), count: 1, .. }] => Some((leaf, space)),
            _ => None,
        }
    }

    /// Whether it is made of numbers alone.
    pub(crate) fn is_plain(&self, param: usize) -> bool {
        let leaves = &self.subject.params[param].leaves;
        !leaves.iter().any(|leaf| matches!(leaf.class, Class::Pointer(_)))
            && self.routine.role(param).from_address.is_none()
    }

    fn array(&self, param: usize, arguments: &[Scalars], memory: &Memory) -> Option<Array> {
        let pointee = self.inputs.survey.pointees.get(param).filter(|pointee| pointee.is_used)?;
        let address = memory.host_address(self.pointer(param)?.1, arguments[param].first()?.try_into().ok()?);
        Some(Array { param, name: self.name(param), address, object: memory.extent(address)?, leaf: pointee.element() })
    }

    /// As the first running lane sees them.
    pub(crate) fn places(&self, trial: &Trial, memory: &Memory) -> Places<'a> {
        let arguments = &trial.arguments[trial.first_lane()];
        let arrays = (0..arguments.len()).filter_map(|param| self.array(param, arguments, memory));
        Places { arrays: arrays.collect(), symbols: self.subject.addresses, views: self.inputs.views }
    }

    /// `drawn` has the arguments that the seed gives.
    fn read_pointer(&self, (leaf, space): (Leaf, u32), text: &str, drawn: &[Scalars]) -> Result<BigUint, String> {
        if text == "null" {
            return Ok(self.inputs.view(space).null.into());
        } else if !text.starts_with('%') {
            return read_scalar(leaf, text);
        }
        let is_alike = |&param: &usize| self.pointer(param).is_some_and(|other| other.1 == space);
        let offset = |param: usize| {
            let rest: String = text.strip_prefix(&self.name(param))?.split_whitespace().collect();
            let is_sum = rest.is_empty() || rest.starts_with(['+', '-']);
            is_sum.then(|| (param, if rest.is_empty() { "0".to_owned() } else { rest }))
        };
        let found = (0..drawn.len()).filter(is_alike).find_map(offset);
        let (param, offset) =
            found.ok_or_else(|| format!("`{text}` is not another pointer, plus or minus a number"))?;
        let offset = read_scalar(Leaf { class: Class::Integer, ..leaf }, &offset)?;
        Ok(crate::low_bits(&(&drawn[param][0] + offset), leaf.width))
    }

    fn read_argument(&self, param: usize, text: &str, drawn: &[Scalars]) -> Result<Scalars, String> {
        if let Some(pointer) = self.pointer(param) {
            return Ok(vec![self.read_pointer(pointer, text, drawn)?]);
        }
        let (shape, declared) = (&self.subject.params[param], &self.subject.function.signature.params[param]);
        let (value, promises) = (read_value(shape, text)?, Promises::of_param(self.subject.module, declared));
        let is_promised = shape.scalars().zip(&value).all(|(leaf, bits)| admits(&promises, leaf, bits));
        if is_promised { Ok(value) } else { Err(format!("`{text}` is outside its `range` or `nofpclass`")) }
    }

    fn type_memory(&self, param: usize, text: &str, trial: &Trial, memory: &mut Memory) -> Result<(), String> {
        let is_uniform = self.routine.role(param).is_uniform;
        for lane in lanes_of(trial.active).take(if is_uniform { 1 } else { usize::MAX }) {
            let array = self.array(param, &trial.arguments[lane], memory).ok_or("nothing is read or written there")?;
            memory.clear(array.address);
            for (index, bits) in read_elements(array.leaf, text)? {
                let mut bytes = bits.to_bytes_le();
                bytes.resize(array.element_bytes() as usize, 0);
                let is_inside = array.object.contains(&array.address_of(index)) && index.unsigned_abs() < 1 << 44;
                let stored = is_inside.then(|| memory.set_bytes(0, array.address_of(index), &bytes).ok()).flatten();
                stored.ok_or_else(|| format!("element {index} lies outside the object"))?;
            }
        }
        Ok(())
    }

    /// Fails with the reason if something that is typed cannot be read.
    pub(crate) fn case(&self, input: &Input) -> Result<Case<'a>, String> {
        let (mut memory, count) = (self.memory.clone(), self.subject.params.len());
        let mut trial = self.inputs.trial(Recipe::of(input.seed), &mut memory).map_err(|stop| stop.to_string())?;
        let is_editable = |&(param, _): &(usize, &str)| param < count && self.is_editable(param);
        for lane in lanes_of(trial.active).filter(|_| !input.arguments.is_empty()) {
            let drawn = trial.arguments[lane].clone();
            for (param, text) in given(&input.arguments).filter(is_editable) {
                let value = self.read_argument(param, text, &drawn);
                trial.arguments[lane][param] = value.map_err(|why| format!("{}: {why}", self.name(param)))?;
            }
        }
        for (param, text) in given(&input.memory).filter(|&(param, _)| param < count) {
            let typed = self.type_memory(param, text, &trial, &mut memory);
            typed.map_err(|why| format!("the memory at {}: {why}", self.name(param)))?;
        }
        Ok(Case { places: self.places(&trial, &memory), trial, memory })
    }

    pub(crate) fn is_editable(&self, param: usize) -> bool {
        self.is_plain(param) || self.pointer(param).is_some()
    }

    /// As it could be typed.
    pub(crate) fn written_argument(&self, case: &Case, lane: usize, param: usize) -> String {
        let array = case.places.arrays.iter().find(|array| array.param == param && lane == case.trial.first_lane());
        if let Some(relative) = array.and_then(|array| case.places.within_another(array)) {
            return relative;
        }
        let scalars = shown(&self.subject.params[param], &case.trial.arguments[lane][param]);
        let named = write_with(&scalars, |leaf, bits| case.places.scalar(leaf, bits));
        if named == self.name(param) || named.contains('@') { write_value(&scalars) } else { named }
    }

    /// Those that the IR read, where the trial gave them other contents than the module's.
    fn variables(&self, Attempt { case, expected, .. }: &Attempt) -> Vec<String> {
        let variable = |&address: &u64| {
            let read = expected.touched(&case.memory, address, true).next()?;
            let bytes = read.clone().take(MAX_DESCRIBED_BYTES / 8).map_while(|at| case.memory.peek(0, at));
            let bytes: Vec<_> = bytes.map(|(byte, _)| format!("{:02x}", byte.value)).collect();
            Some(format!("{} holding {}", case.places.pointer(read.start), bytes.join(" ")))
        };
        case.trial.varied.iter().filter_map(variable).collect()
    }

    /// The arguments of one lane, what it read behind them, and which lanes ran.
    pub(crate) fn describe(&self, attempt: &Attempt, lane: usize) -> String {
        let Case { trial, places, .. } = &attempt.case;
        let lane = lane % trial.arguments.len();
        let argument = |param: usize| {
            let is_zero = trial.arguments[lane][param].iter().all(|bits| *bits == BigUint::ZERO);
            if is_zero && self.subject.function.signature.params[param].is_unnamed {
                return None;
            }
            let array = places.arrays.iter().find(|array| array.param == param && lane == trial.first_lane());
            let elements = array.map(|array| (array.leaf, attempt.elements_read(array))).filter(|it| !it.1.is_empty());
            let is_apart = array.is_some_and(|array| places.within_another(array).is_none());
            let value = (!is_apart).then(|| format!("= {}", self.written_argument(&attempt.case, lane, param)));
            let memory = elements.map(|(leaf, elements)| format!("-> [{}]", write_elements(leaf, &elements)));
            let mut text = value.into_iter().chain(memory).reduce(|value, memory| format!("{value} {memory}"))?;
            if let Some(comma) = text.get(..MAX_DESCRIBED_BYTES).and_then(|start| start.rfind(',')) {
                text.replace_range(comma..text.len() - 1, ", ...");
            }
            Some(format!("{} {text}", self.name(param)))
        };
        let arguments = (0..self.subject.params.len())
            .filter_map(argument)
            .chain(self.variables(attempt))
            .collect::<Vec<_>>()
            .join(", ");
        let arguments = match (arguments.is_empty(), self.subject.params.is_empty()) {
            (true, true) => "no arguments",
            (true, false) => "pointers that the IR does not read through",
            _ => &arguments,
        };
        match (trial.arguments.len(), &trial.waves[..]) {
            (1, _) => format!("with {arguments}"),
            (_, [_]) => format!("lane {lane} of {:#x} has {arguments}", trial.active),
            (_, order) => format!("with {arguments}, when the waves run in the order {order:?}"),
        }
    }
}

impl Attempt<'_> {
    /// The elements that the IR read, as they were at the start.
    pub fn elements_read(&self, array: &Array) -> Elements {
        let Case { memory, places, .. } = &self.case;
        array.elements(memory, places.indices(array, self.expected.touched(memory, array.address, true), MAX_ELEMENTS))
    }
}
