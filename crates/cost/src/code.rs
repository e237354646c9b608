//! What a family says of a processor, and of each instruction in a text.

use crate::{Resources, Wait};

/// A family numbers them as it likes, below [`MEMORY`].
pub type Register = u32;

/// From here on, numbers stand for places in memory.
pub(crate) const MEMORY: Register = 1 << 30;

/// A bit for each of a model's ports.
pub type Ports = u32;

pub struct Model {
    pub title: String,
    pub engine: Engine,
    pub ports: &'static [Port],
    /// Empty for one that stands for no real register.
    pub register_name: fn(Register) -> String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    /// It takes in so many micro-operations a cycle, holds so many, and starts each when it can.
    OutOfOrder { width: u32, window: u32 },
    /// An instruction that waits holds up all that follow.
    InOrder,
    /// Likewise, for a packet.
    Packets,
}

/// Something that only so many micro-operations can use in one cycle.
pub struct Port {
    pub name: &'static str,
    pub count: u32,
}

/// Any one of these ports, for so many cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Demand {
    pub ports: Ports,
    pub cycles: u32,
}

#[derive(Clone, Copy)]
pub struct Read {
    pub register: Register,
    /// It is not needed until so many cycles after the start, as where a load comes first.
    pub slack: u32,
    /// It comes from the same packet.
    pub is_new: bool,
}

impl From<Register> for Read {
    fn from(register: Register) -> Self {
        Self { register, slack: 0, is_new: false }
    }
}

#[derive(Clone, Copy)]
pub struct Write {
    pub register: Register,
    pub latency: u32,
}

/// Two with the same anchor and offset are one place, until a register of the address changes.
pub struct Access {
    pub text: String,
    /// The text without the offset.
    pub anchor: String,
    pub offset: i64,
    /// Each with the factor that it has in the address.
    pub registers: Vec<(Register, i64)>,
    pub loads: bool,
    pub stores: bool,
    /// The cycles that a load saves if its value comes straight from a store.
    pub shortcut: u32,
}

#[derive(Default)]
pub struct Operation {
    /// From 0.
    pub line: u32,
    pub text: String,
    /// What a chain calls it.
    pub mnemonic: String,
    pub latency: u32,
    pub micro_ops: u32,
    pub demands: Vec<Demand>,
    pub reads: Vec<Read>,
    pub writes: Vec<Write>,
    pub access: Option<Access>,
    /// It only adds this number to this register.
    pub stride: Option<(Register, i64)>,
    /// The operations that it may jump to.
    pub targets: Vec<usize>,
    /// The next one never follows it.
    pub leaves: bool,
    /// It is in the packet of the one before.
    pub joins: bool,
    /// In order, the next starts so many cycles later than it otherwise would.
    pub pause: u32,
    /// The first of a packet has those of all.
    pub bytes: u32,
    /// What the figures leave out: "the call of `f`".
    pub omission: Option<String>,
}

pub struct Label {
    pub name: String,
    pub line: u32,
    /// The one that follows it.
    pub operation: usize,
}

/// The code of one function.
#[derive(Default)]
pub struct Routine {
    /// That of its label.
    pub line: u32,
    pub operations: Vec<Operation>,
    /// Of several in one place, the last names a loop that starts there.
    pub labels: Vec<Label>,
    pub resources: Option<Resources>,
    pub waits: Vec<Wait>,
}

impl Routine {
    /// Those that may run just after one.
    pub fn successors(&self, index: usize) -> impl Iterator<Item = usize> {
        let (operation, count) = (&self.operations[index], self.operations.len());
        let next = (!operation.leaves).then_some(index + 1);
        next.into_iter().chain(operation.targets.iter().copied()).filter(move |&index| index < count)
    }
}

/// A statement as a listing shows it: with one space between words.
pub fn tidy(statement: &str) -> String {
    statement.split_whitespace().collect::<Vec<_>>().join(" ")
}
