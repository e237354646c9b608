//! Reads `instructions.table`, the one place that describes each instruction.

use crate::condition;
use crate::features::{Feature, Features};
use crate::lanes::Movement;
use crate::registers::{RAX, RBX, RCX, RDI, RDX, XMM0, XMM1};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;
use whyasm_codegen::graph::op::FIRST_INSTRUCTION;
use whyasm_codegen::mir::{Inst, Opcode, Reg};
use whyasm_rules::{Kind, Op, OpInfo, ResultType, Ty};

pub const SIZED: u16 = 1;
pub const EXTENDS: u16 = 1 << 1;
pub const FLAGS: u16 = 1 << 2;
pub const SETS: u16 = 1 << 3;
pub const COMMUTES: u16 = 1 << 4;
pub const LOAD: u16 = 1 << 5;
pub const MERGES: u16 = 1 << 6;
pub const TIED: u16 = 1 << 7;
pub const IDIOM: u16 = 1 << 8;
pub const NARROWS: u16 = 1 << 9;
pub const LOCKED: u16 = 1 << 10;
pub const WORD: u16 = 1 << 11;
pub const TRANSFERS: u16 = 1 << 12;
const VECTOR: u16 = 1 << 13;
const TRAITS: [&str; 14] = [
    "sized",
    "extends",
    "flags",
    "sets",
    "commutes",
    "load",
    "merges",
    "tied",
    "idiom",
    "narrows",
    "locked",
    "word",
    "transfers",
    "vector",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    General,
    OwnSize,
    General32,
    Vector,
    Xmm,
    /// A register that the instruction does not name.
    Implied(Reg),
    /// A vector register of the instruction's size, which the allocator has no choice of.
    Pinned(Reg),
    Cl,
    /// `xmm0` under SSE, and any vector register under AVX.
    BlendMask,
    Memory,
    Flags,
    State,
    Part,
}

const PLACES: [(&str, Place); 20] = [
    ("r", Place::General),
    ("s", Place::OwnSize),
    ("r32", Place::General32),
    ("v", Place::Vector),
    ("x", Place::Xmm),
    ("rax", Place::Implied(RAX)),
    ("rdx", Place::Implied(RDX)),
    ("rcx", Place::Implied(RCX)),
    ("rbx", Place::Implied(RBX)),
    ("rdi", Place::Implied(RDI)),
    ("x0", Place::Implied(XMM0)),
    ("x1", Place::Implied(XMM1)),
    ("v0", Place::Pinned(XMM0)),
    ("v1", Place::Pinned(XMM1)),
    ("cl", Place::Cl),
    ("xmm0", Place::BlendMask),
    ("m", Place::Memory),
    ("flags", Place::Flags),
    ("state", Place::State),
    ("part", Place::Part),
];

impl Place {
    pub fn is_register(self) -> bool {
        !matches!(self, Place::Memory | Place::Flags | Place::State | Place::Part)
    }

    pub fn is_vector(self) -> bool {
        matches!(self, Place::Vector | Place::Xmm | Place::BlendMask | Place::Pinned(_) | Place::Implied(XMM0 | XMM1))
    }

    pub fn fixed(self, features: Features) -> Option<Reg> {
        match self {
            Place::Implied(reg) | Place::Pinned(reg) => Some(reg),
            Place::Cl => Some(RCX),
            Place::BlendMask if !features.has(Feature::Avx) => Some(XMM0),
            _ => None,
        }
    }
}

/// How much memory an operand reads in the place of a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Whole,
    Bytes(u16),
    Fraction(u16),
}

#[derive(Clone, Copy, Debug)]
pub struct Spec {
    pub place: Place,
    pub is_tied: bool,
    pub takes_immediate: bool,
    pub memory: Option<Reach>,
}

/// The sizes, in bytes, that an instruction's operands go by.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    pub main: u16,
    /// That of an `s` operand, or of the memory that `movz.load` reads.
    pub own: u16,
}

impl Spec {
    pub fn register_bytes(self, sizes: Sizes) -> u16 {
        match self.place {
            Place::OwnSize => sizes.own,
            Place::General32 => 4,
            Place::Xmm => 16,
            Place::Cl => 1,
            _ => sizes.main,
        }
    }

    pub fn memory_bytes(self, sizes: Sizes) -> Option<u16> {
        self.memory.map(|reach| match reach {
            Reach::Whole => self.register_bytes(sizes),
            Reach::Bytes(bytes) => bytes,
            Reach::Fraction(part) => sizes.main / part,
        })
    }
}

#[derive(Debug)]
pub struct Row {
    /// As rules write it.
    pub name: String,
    pub mnemonic: &'static str,
    pub description: String,
    pub lane_bytes: u16,
    pub results: Vec<Spec>,
    pub payload: Option<Kind>,
    pub operands: Vec<Spec>,
    pub movement: Option<Movement>,
    features: [Option<Feature>; 2],
    traits: u16,
    has_vectors: bool,
}

struct Table {
    rows: Vec<Row>,
    numbers: FxHashMap<String, u16>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let rows: Vec<Row> = table_lines().filter_map(read_family).flatten().collect();
    Table { numbers: rows.iter().map(|row| row.name.clone()).zip(0..).collect(), rows }
});

fn table_lines() -> impl Iterator<Item = &'static str> {
    include_str!("../instructions.table").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn read_spec(text: &str, lane_bytes: u16) -> Option<Spec> {
    let mut parts = text.split('+');
    let place = parts.next()?;
    let found = PLACES.iter().find(|(name, _)| *name == place.trim_end_matches('~'))?;
    let mut spec = Spec { place: found.1, is_tied: place.ends_with('~'), takes_immediate: false, memory: None };
    for part in parts {
        match part.strip_prefix('m') {
            None => spec.takes_immediate = true,
            Some("") => spec.memory = Some(Reach::Whole),
            Some("@") => spec.memory = Some(Reach::Bytes(lane_bytes)),
            Some(size) if size.starts_with('/') => spec.memory = Some(Reach::Fraction(size[1..].parse().ok()?)),
            Some(size) => spec.memory = Some(Reach::Bytes(size.parse().ok()?)),
        }
    }
    Some(spec)
}

fn read_family(line: &'static str) -> Option<Vec<Row>> {
    let &[names, shape, features, traits, description] = line.split('|').map(str::trim).collect::<Vec<_>>().as_slice()
    else {
        return None;
    };
    let (results, operands) = shape.split_once('=')?;
    let (narrow, wide) = features.split_once('/').unwrap_or((features, features));
    let feature = |name| if name == "-" { Some(None) } else { Feature::named(name).map(Some) };
    let (mut bits, mut movement) = (0, None);
    for word in traits.split_whitespace() {
        match TRAITS.iter().position(|&name| name == word) {
            Some(bit) => bits |= 1 << bit,
            None => movement = Some(Movement::named(word)?),
        }
    }
    let read_row = |name: &'static str| {
        let (name, lane_bits) = name.split_once(':').unwrap_or((name, "0"));
        let lane_bytes = lane_bits.parse::<u16>().ok()? / 8;
        let specs = |text: &str| {
            text.split_whitespace()
                .filter(|word| !matches!(*word, "#" | "cc"))
                .map(|word| read_spec(word, lane_bytes))
                .collect::<Option<_>>()
        };
        Some(Row {
            name: rule_name(name),
            mnemonic: name.split('.').next()?,
            description: description.replace("{}", lane_bits),
            lane_bytes,
            results: specs(results)?,
            payload: [("#", Kind::Int), ("cc", Kind::Word(condition::FAMILY))]
                .iter()
                .find(|(mark, _)| operands.contains(mark))
                .map(|found| found.1),
            operands: specs(operands)?,
            movement,
            features: [feature(narrow)?, feature(wide)?],
            traits: bits,
            has_vectors: shape.split([' ', '+', '~']).any(|place| matches!(place, "v" | "x" | "v0"))
                || bits & VECTOR != 0,
        })
    };
    names.split_whitespace().map(read_row).collect()
}

pub fn rows() -> &'static [Row] {
    &TABLE.rows
}

pub fn row(op: Op) -> &'static Row {
    &TABLE.rows[usize::from(op.0.saturating_sub(FIRST_INSTRUCTION))]
}

/// The row of an instruction in machine IR; absent for the allocator's own.
pub fn row_of(inst: &Inst) -> Option<&'static Row> {
    if let Opcode::Target(op) = inst.opcode { Some(row(Op(op))) } else { None }
}

/// The instruction that rules call `name`. An unknown name gives one that cannot be emitted.
pub fn named(name: &str) -> Op {
    debug_assert!(TABLE.numbers.contains_key(name), "there is no instruction {name}");
    Op(FIRST_INSTRUCTION + TABLE.numbers.get(name).copied().unwrap_or(0))
}

/// The instruction that the table calls `name`.
pub fn find(name: &str) -> Option<Op> {
    TABLE.numbers.get(&rule_name(name)).map(|number| Op(FIRST_INSTRUCTION + number))
}

fn rule_name(name: &str) -> String {
    let (mnemonic, form) = name.split_at(name.find('.').unwrap_or(name.len()));
    mnemonic.replace('%', "").to_uppercase() + form
}

/// The first row: a memory operand.
pub const ADDRESS: Op = Op(FIRST_INSTRUCTION);

impl Row {
    pub fn has(&self, traits: u16) -> bool {
        self.traits & traits != 0
    }

    pub fn is_part(&self) -> bool {
        self.results[0].place == Place::Part
    }

    /// What it needs beyond x86-64 itself.
    pub(crate) fn feature(&self, is_wide: bool) -> Option<Feature> {
        self.features[usize::from(is_wide)].filter(|&feature| feature != Feature::Sse2)
    }

    /// Whether it takes AVX's encoding, with a destination of its own.
    pub fn is_vex(&self, features: Features) -> bool {
        features.has(Feature::Avx) && self.has_vectors
    }

    /// The operand that the result overwrites.
    pub fn tied(&self, features: Features) -> Option<usize> {
        self.operands.iter().position(|spec| spec.is_tied).filter(|_| self.has(TIED) || !self.is_vex(features))
    }

    /// `types` are those of the node and then of its operands.
    pub fn sizes(&self, types: impl Iterator<Item = Ty> + Clone) -> Sizes {
        let places = || self.results.iter().take(1).chain(&self.operands).map(|spec| spec.place).zip(types.clone());
        let first = |wanted: fn(Place) -> bool| {
            places().find(|&(place, _)| wanted(place)).map(|(_, ty)| ty.bytes().min(32) as u16)
        };
        let main = first(|place| matches!(place, Place::Vector | Place::Pinned(_)))
            .map(|bytes| bytes.max(16))
            .or(first(|place| matches!(place, Place::General | Place::Implied(_))))
            .or(first(|place| place == Place::Memory).filter(|_| self.has(SIZED)));
        Sizes {
            main: main.unwrap_or(4),
            own: first(|place| matches!(place, Place::OwnSize | Place::Memory)).unwrap_or(0),
        }
    }

    /// How much an operand that can only be memory reads or writes.
    pub fn memory_bytes(&self, sizes: Sizes) -> u16 {
        match self.mnemonic {
            "lea" => 0,
            _ if self.lane_bytes > 0 && !self.mnemonic.contains("mask") => self.lane_bytes,
            _ => sizes.own.max(1),
        }
    }

    pub fn op_info(&self) -> OpInfo {
        let result = match self.results[0].place {
            Place::Flags => ResultType::Fixed(Ty::FLAGS),
            Place::State => ResultType::Fixed(Ty::MEMORY),
            _ if self.name == "SET" => ResultType::Fixed(Ty::BOOL),
            _ => ResultType::Instruction,
        };
        // The frame and calls add the instructions that have no place in the graph's order.
        let is_added_later =
            self.results[0].place == Place::State && self.operands.iter().all(|spec| spec.place.is_register());
        OpInfo {
            name: self.name.clone(),
            arity: Some(if self.is_part() { 4 } else { self.operands.len() as u8 }),
            payload: self.payload,
            commutes: false,
            same_type: 0,
            result,
            is_instruction: true,
            buildable: !self.is_part() && !is_added_later,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_read() {
        assert_eq!(table_lines().filter(|line| read_family(line).is_none()).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn names_are_distinct() {
        assert_eq!(TABLE.numbers.len(), TABLE.rows.len());
    }
}
