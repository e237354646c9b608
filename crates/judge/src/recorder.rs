//! Keeps what each step of a run changes, so that it can be stepped through in both directions.

use crate::flow::Flow;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// Later steps run but are not kept.
const MAX_STEPS: usize = 10_000;
const MAX_KEPT_VALUES: usize = 500_000;

/// A register, as an emulator reads it.
pub struct Reading {
    pub name: String,
    /// Those of each lane.
    pub bits: u32,
    pub lanes: Vec<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Register {
    pub name: String,
    /// In hexadecimal, lowest lane first. A scalar has one.
    pub lanes: Vec<String>,
}

/// Bytes that a step wrote.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Store {
    /// The kind of memory, such as `stack`.
    pub area: String,
    pub address: u64,
    pub bytes: Vec<u8>,
}

/// An instruction, or on Hexagon a packet.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Step {
    /// The lines of the assembly that it takes, counted from 0.
    pub lines: std::ops::Range<usize>,
    /// The registers that it changed, as they are afterwards.
    pub changes: Vec<Register>,
    pub stores: Vec<Store>,
    /// On a GPU, a bit for each lane that is on as it starts. A register with several lanes then has one for each.
    pub active: Option<u64>,
    /// Where several waves run, what the names of this one's registers start with.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub scope: String,
    /// What a call of a function outside the module was given, and gave.
    pub note: Option<String>,
}

#[derive(Default)]
pub struct Recorder {
    /// Each register as it was at first, its bits now, and whether the run concerns it.
    seen: Vec<(Register, Vec<u64>, bool)>,
    numbers: FxHashMap<String, usize>,
    pub(crate) steps: Vec<Step>,
    kept_values: usize,
    pub(crate) is_cut: bool,
    pub flow: Flow,
}

impl Reading {
    fn shown(&self) -> Register {
        let digits = self.bits.div_ceil(4) as usize;
        Register { name: self.name.clone(), lanes: self.lanes.iter().map(|lane| format!("{lane:0digits$x}")).collect() }
    }
}

impl Recorder {
    pub fn begin(&mut self, lines: std::ops::Range<usize>, active: Option<u64>) {
        self.settle();
        self.flow.swap_sources(Vec::new());
        self.is_cut |= self.steps.len() == MAX_STEPS || self.kept_values > MAX_KEPT_VALUES;
        self.steps.extend((!self.is_cut).then_some(Step { lines, active, ..Step::default() }));
    }

    /// Gives the step that has begun its [`Step::scope`].
    pub fn within(&mut self, scope: String) {
        if let Some(step) = self.steps.last_mut().filter(|_| !self.is_cut) {
            step.scope = scope;
        }
    }

    /// What the last step wrote can now be read. Its registers must have been seen since.
    pub fn settle(&mut self) {
        let is_wave = self.steps.last().is_some_and(|step| step.active.is_some());
        self.flow.settle(|name| {
            let Some((register, lanes, _)) = self.numbers.get(name).map(|&number| &self.seen[number]) else {
                return Vec::new();
            };
            let size = register.lanes.first().map_or(1, |digits| digits.len().div_ceil(2));
            let lanes: Vec<_> = lanes.iter().map(|lane| lane.to_le_bytes()[..size.min(8)].to_vec()).collect();
            if is_wave { lanes } else { vec![lanes.concat()] }
        });
    }

    pub fn writes(&mut self, register: String) {
        let is_per_lane = self.numbers.get(&register).is_some_and(|&number| self.seen[number].1.len() > 1);
        if let Some(step) = self.steps.last() {
            self.flow.writes(self.steps.len() - 1, register, step.active.filter(|_| is_per_lane));
        }
    }

    pub fn note(&mut self, note: Option<String>) {
        self.steps.last_mut().into_iter().for_each(|step| step.note = step.note.take().or(note.clone()));
    }

    /// The first reading of a register is how it started. One that is neither used nor ever changed is left out.
    pub fn see(&mut self, reading: Reading, is_used: bool) {
        let Some(&number) = self.numbers.get(&reading.name) else {
            self.numbers.insert(reading.name.clone(), self.seen.len());
            return self.seen.push((reading.shown(), reading.lanes, is_used));
        };
        let (_, now, is_shown) = &mut self.seen[number];
        if let Some(step) = self.steps.last_mut().filter(|_| *now != reading.lanes && !self.is_cut) {
            self.kept_values += reading.lanes.len();
            step.changes.push(reading.shown());
            (*now, *is_shown) = (reading.lanes, true);
        }
    }

    pub fn store(&mut self, area: &str, address: u64, byte: u8) {
        self.steps.len().checked_sub(1).into_iter().for_each(|step| self.flow.stores(step, address));
        let Some(step) = self.steps.last_mut().filter(|_| self.kept_values <= MAX_KEPT_VALUES) else { return };
        self.kept_values += 1;
        match step.stores.last_mut() {
            Some(last) if last.area == area && last.address.wrapping_add(last.bytes.len() as u64) == address => {
                last.bytes.push(byte);
            }
            _ => step.stores.push(Store { area: area.to_owned(), address, bytes: vec![byte] }),
        }
    }

    pub(crate) fn registers(&self) -> Vec<Register> {
        self.seen.iter().filter(|seen| seen.2).map(|seen| seen.0.clone()).collect()
    }
}
