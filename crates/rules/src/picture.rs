//! The facts behind a decision, in shapes that can be drawn. The code that decides fills them in.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Picture {
    Lanes(Lanes),
    Halves(Vec<KnownValue>),
    Offsets(Offsets),
    Registers(Registers),
    Packet(Packet),
    LiveRanges(LiveRanges),
    Flow(Vec<FlowBlock>),
    Overlap(Overlap),
}

impl Picture {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Lanes(_) => "lanes",
            Self::Halves(_) => "halves",
            Self::Offsets(_) => "offsets",
            Self::Registers(_) => "registers",
            Self::Packet(_) => "packet",
            Self::LiveRanges(_) => "live-ranges",
            Self::Flow(_) => "flow",
            Self::Overlap(_) => "overlap",
        }
    }
}

/// Vectors, each made of the lanes of earlier ones.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lanes {
    pub lane_bits: u32,
    pub rows: Vec<LaneRow>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LaneRow {
    /// The value's name, or the operation that makes it.
    pub label: String,
    pub lanes: Vec<Lane>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lane {
    /// Empty if nothing reads it.
    pub text: String,
    /// The row and the lane that it is copied from.
    pub from: Option<(u32, u32)>,
}

/// A 64-bit value, with a bit set in `zeros` or `ones` for each bit that is known.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KnownValue {
    pub label: String,
    pub zeros: u64,
    pub ones: u64,
}

/// Accesses at one base, by their constants.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offsets {
    /// The access that was being decided.
    pub own: i64,
    pub later: Vec<i64>,
    pub anchor: Option<i64>,
    /// The least and the most that an offset field holds.
    pub reach: (i64, i64),
}

/// Values that take registers in order, which may be more than there are.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Registers {
    /// What a register's name starts with.
    pub prefix: String,
    pub limit: u32,
    /// Each value, and how many it takes.
    pub values: Vec<(String, u32)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Packet {
    /// By its number, what each slot runs.
    pub slots: Vec<Option<String>>,
    pub bytes: u32,
    /// The fields of a word that two instructions share, from the top bit down. Empty if there is none.
    pub shared_word: Vec<BitField>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BitField {
    pub label: String,
    pub width: u32,
    pub value: u32,
}

/// The values that compete for one bank of registers, over the steps of a function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LiveRanges {
    pub bank: String,
    pub capacity: u32,
    /// How many registers each step would need if nothing were spilled.
    pub pressure: Vec<u32>,
    /// The steps that destroy registers of the bank.
    pub calls: Vec<u32>,
    pub values: Vec<LiveRange>,
    /// How many more values there are. Those that were spilled or live longest are kept.
    pub left_out: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LiveRange {
    pub name: String,
    /// A register in which it was made.
    pub register: String,
    pub is_spilled: bool,
    /// From the step that writes it to the last that needs it.
    pub spans: Vec<(u32, u32)>,
    /// The indices of the values that are live at some time when it is. A picture of many values has none.
    pub clashes: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FlowBlock {
    pub name: String,
    /// Indices of blocks. A branch goes to the first when its condition holds.
    pub successors: Vec<u32>,
    /// Whether lanes may go different ways at its end; absent without a branch, or without lanes.
    pub is_divergent: Option<bool>,
}

/// One round of a loop, of which several are under way at once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Overlap {
    /// The cycles from the start of one round to that of the next.
    pub interval: u32,
    /// What a round does in each of its cycles.
    pub cycles: Vec<Vec<String>>,
}
