//! Which step made each value of a run, and from which others: the trail from a wrong value back to where it went astray.

use rustc_hash::{FxHashMap, FxHashSet};
use whyasm_ir::interpreter::Scalar;

/// What one instruction left in a register, or in memory.
struct Made {
    step: usize,
    /// The bytes of each lane, for a register. A CPU has one lane.
    lanes: Vec<Vec<u8>>,
    sources: Vec<usize>,
    /// What the register held before, which lanes that were off still have.
    previous: Option<usize>,
    active: Option<u64>,
}

#[derive(Default)]
pub struct Flow {
    made: Vec<Made>,
    registers: FxHashMap<String, usize>,
    memory: FxHashMap<u64, usize>,
    /// What the running instruction has read so far.
    sources: Vec<usize>,
    /// The registers that the running step has written. Others see them only after it.
    written: Vec<(String, usize)>,
}

/// The values that the IR computed in one lane, as bytes.
pub(crate) struct Computed(Vec<(Vec<u8>, Vec<Vec<u8>>)>);

impl Computed {
    pub fn of<'v>(values: impl Iterator<Item = &'v [Scalar]>) -> Self {
        let bytes = |lane: &Scalar| {
            let mut bytes = lane.example().to_bytes_le();
            bytes.resize(lane.width().div_ceil(8) as usize, 0);
            bytes
        };
        let wide = values.filter(|value| value.first().is_some_and(|lane| lane.width() >= 8));
        Self(wide.map(|value| value.iter().map(bytes).collect()).map(|lanes: Vec<_>| (lanes.concat(), lanes)).collect())
    }

    /// Whether a register starts with a value, or holds a piece or a lane of one.
    fn has(&self, register: &[u8]) -> bool {
        self.0.iter().any(|(whole, lanes)| {
            whole.chunks(register.len().max(1)).any(|piece| register.starts_with(piece))
                || register.len() <= 8 && lanes.iter().any(|lane| register.starts_with(lane))
        })
    }
}

impl Flow {
    /// A value that the same packet makes is `is_new`.
    pub fn reads(&mut self, register: &str, is_new: bool) {
        let new = self.written.iter().rfind(|(name, _)| is_new && name == register).map(|(_, made)| made);
        self.sources.extend(new.or(self.registers.get(register)));
    }

    pub fn loads(&mut self, address: u64) {
        self.sources.extend(self.memory.get(&address).filter(|made| self.sources.last() != Some(made)));
    }

    /// What has been read so far may have gone into an address, or belong to another instruction of the packet.
    pub(crate) fn swap_sources(&mut self, sources: Vec<usize>) -> Vec<usize> {
        std::mem::replace(&mut self.sources, sources)
    }

    fn make(&mut self, step: usize, previous: Option<usize>, active: Option<u64>) -> usize {
        self.made.push(Made { step, lanes: Vec::new(), sources: self.sources.clone(), previous, active });
        self.made.len() - 1
    }

    pub(crate) fn writes(&mut self, step: usize, register: String, active: Option<u64>) {
        let made = self.make(step, self.registers.get(&register).copied(), active);
        self.written.push((register, made));
    }

    pub(crate) fn stores(&mut self, step: usize, address: u64) {
        let is_same = |last: &Made| last.step == step && last.lanes.is_empty() && last.sources == self.sources;
        let is_register = self.written.last().is_some_and(|(_, made)| made + 1 == self.made.len());
        let made = if !is_register && self.made.last().is_some_and(is_same) {
            self.made.len() - 1
        } else {
            self.make(step, None, None)
        };
        self.memory.insert(address, made);
    }

    /// Ends a step, with what its registers now hold.
    pub(crate) fn settle(&mut self, lanes_of: impl Fn(&str) -> Vec<Vec<u8>>) {
        for (register, made) in self.written.drain(..) {
            self.made[made].lanes = lanes_of(&register);
            self.registers.insert(register, made);
        }
    }

    /// The trail starts at what was read last, as by a return or a call.
    pub(crate) fn last_read(&self) -> Vec<usize> {
        self.sources.clone()
    }

    pub(crate) fn stored_at(&self, address: u64) -> Option<usize> {
        self.memory.get(&address).copied()
    }

    pub(crate) fn step_of(&self, made: usize) -> usize {
        self.made[made].step
    }

    fn in_lane(&self, made: usize, lane: usize) -> Option<usize> {
        let is_on = |&made: &usize| self.made[made].active.is_none_or(|active| active >> (lane % 64) & 1 != 0);
        std::iter::successors(Some(made), |&made| self.made[made].previous).find(is_on)
    }

    /// The first of these values, looking through memory, that is none of the IR's.
    fn stranger(&self, among: &[usize], lane: usize, computed: &Computed) -> Option<usize> {
        let (mut waiting, mut seen, mut strangers) = (among.to_vec(), FxHashSet::default(), Vec::new());
        while let Some(made) = waiting.pop() {
            let Some(made) = self.in_lane(made, lane).filter(|&made| seen.insert(made)) else { continue };
            match &self.made[made].lanes[..] {
                [] => waiting.extend(&self.made[made].sources),
                lanes => strangers.extend((!computed.has(&lanes[lane % lanes.len()])).then_some(made)),
            }
        }
        strangers.into_iter().min()
    }

    /// Goes back from wrong values while each was made from one that the IR never computes. Absent if they are all the IR's.
    pub(crate) fn astray(&self, wrong: &[usize], lane: usize, computed: &Computed) -> Option<usize> {
        let earlier = |&made: &usize| self.stranger(&self.made[made].sources, lane, computed);
        std::iter::successors(self.stranger(wrong, lane, computed), earlier).last().map(|made| self.made[made].step)
    }

    /// The steps that these values come from, in order.
    pub(crate) fn steps_behind(&self, values: &[usize]) -> Vec<usize> {
        let (mut waiting, mut seen) = (values.to_vec(), FxHashSet::default());
        while let Some(made) = waiting.pop() {
            waiting.extend(seen.insert(made).then_some(&self.made[made].sources).into_iter().flatten());
        }
        let mut steps: Vec<_> = seen.into_iter().map(|made| self.made[made].step).collect();
        steps.sort_unstable();
        steps
    }
}
