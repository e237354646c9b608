//! The rows of `instructions.table`, the one place that describes each instruction.

use crate::condition;
use crate::features::{Feature, Features};
use crate::lanes::Movement;
use crate::models::Model;
use crate::registers::{RAX, RBX, RCX, RDI, RDX, XMM0, XMM1};
use whyasm_codegen::graph::op::FIRST_INSTRUCTION;
use whyasm_codegen::graph::{Graph, Node};
use whyasm_codegen::mir::{Inst, Opcode, Reg};
use whyasm_rules::{Kind, Op, OpInfo, ResultType, Ty};

include!(concat!(env!("OUT_DIR"), "/rows.rs"));

whyasm_tables::traits! {
    /// It takes b, w, l or q.
    SIZED,
    /// It takes two such letters.
    EXTENDS,
    /// It writes the flags.
    FLAGS,
    /// It sets the zero and sign flags from its result.
    SETS,
    COMMUTES,
    /// It does nothing but read memory.
    LOAD,
    /// It keeps the upper lanes of its destination.
    MERGES,
    /// Its result overwrites an operand even under AVX.
    TIED,
    /// It names its result as both sources.
    IDIOM,
    /// It says x or y with memory.
    NARROWS,
    /// It takes the lock prefix.
    LOCKED,
    /// It takes l or q, as the mode says.
    WORD,
    /// It calls or leaves the function.
    TRANSFERS,
    /// It gains a v though it names no vector.
    VECTOR,
    /// It may leave its destination as it was, upper half included.
    KEEPS,
    /// Its memory is a whole vector, of which a mask chooses lanes.
    MASKED,
    /// It clears vector registers that it does not name.
    CLEARS,
    /// Of two encodings that are equally short, assemblers take the later.
    LATER_CODE,
}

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
    pub op: Op,
    /// As rules write it.
    pub name: &'static str,
    pub description: &'static str,
    traits: u32,
    /// Without its condition.
    pub mnemonic: &'static str,
    /// Where in the mnemonic a condition goes.
    pub condition_at: Option<u8>,
    /// The mnemonic in Intel's syntax, if that differs by more than a size letter.
    pub intel: Option<&'static str>,
    pub lane_bytes: u16,
    pub results: &'static [Spec],
    pub payload: Option<Kind>,
    pub operands: &'static [Spec],
    pub movement: Option<Movement>,
    features: [Option<Feature>; 2],
    /// By model: at 32 or 128 bits, and at 64 or 256.
    latencies: [[u8; 2]; 3],
    has_vectors: bool,
    is_spelt_with_v: bool,
}

/// The operation of an instruction in machine IR; absent for the allocator's own.
pub fn op_of(inst: &Inst) -> Option<Op> {
    if let Opcode::Target(op) = inst.opcode { Some(Op(op)) } else { None }
}

pub fn row_of(inst: &Inst) -> Option<&'static Row> {
    row_of_op(op_of(inst)?)
}

impl Row {
    pub fn is_part(&self) -> bool {
        self.results[0].place == Place::Part
    }

    /// What it needs beyond x86-64 itself.
    pub(crate) fn feature(&self, is_wide: bool) -> Option<Feature> {
        self.features[usize::from(is_wide)].filter(|&feature| feature != Feature::Sse2)
    }

    /// On operands of so many bytes, none of which has been put in memory in the place of a register.
    pub fn latency(&self, model: Model, bytes: u32) -> u32 {
        self.latencies[model as usize][usize::from(bytes == 32 || bytes == 8)].into()
    }

    /// Whether its first two operands may change places, as those of a float comparison for equality or order may.
    pub fn commutes(&self, payload: i64) -> bool {
        self.has(COMMUTES) || matches!(self.op, isa::CMPPS | isa::CMPPD) && matches!(payload & 3, 0 | 3)
    }

    /// Whether it takes AVX's encoding, with a destination of its own.
    pub fn is_vex(&self, features: Features) -> bool {
        features.has(Feature::Avx) && self.has_vectors
    }

    pub fn gains_v(&self, features: Features) -> bool {
        self.is_vex(features) && !self.is_spelt_with_v
    }

    /// The operand that the result overwrites.
    pub fn tied(&self, features: Features) -> Option<usize> {
        self.operands.iter().position(|spec| spec.is_tied).filter(|_| self.has(TIED) || !self.is_vex(features))
    }

    /// For a node of this row.
    pub fn sizes(&self, graph: &Graph, node: &Node) -> Sizes {
        let (mut vector, mut general, mut memory, mut own) = (None, None, None, None);
        let mut note = |place: Place, ty: Ty| {
            let bytes = ty.bytes().min(32) as u16;
            match place {
                Place::Vector | Place::Pinned(_) => vector = vector.or(Some(bytes.max(16))),
                Place::General | Place::Implied(_) => general = general.or(Some(bytes)),
                Place::Memory => (memory, own) = (memory.or(Some(bytes)), own.or(Some(bytes))),
                Place::OwnSize => own = own.or(Some(bytes)),
                _ => {}
            }
        };
        note(self.results[0].place, node.ty);
        self.operands.iter().zip(&node.operands).for_each(|(spec, &operand)| note(spec.place, graph[operand].ty));
        Sizes { main: vector.or(general).or(memory.filter(|_| self.has(SIZED))).unwrap_or(4), own: own.unwrap_or(0) }
    }

    /// How much an operand that can only be memory reads or writes.
    pub fn memory_bytes(&self, sizes: Sizes) -> u16 {
        match self.op {
            isa::LEA => 0,
            _ if self.lane_bytes > 0 && !self.has(MASKED) => self.lane_bytes,
            _ => sizes.own.max(1),
        }
    }

    pub fn op_info(&self) -> OpInfo {
        let result = match self.results[0].place {
            Place::Flags => ResultType::Fixed(Ty::FLAGS),
            Place::State => ResultType::Fixed(Ty::MEMORY),
            _ if self.op == isa::SET => ResultType::Fixed(Ty::BOOL),
            _ => ResultType::Instruction,
        };
        // The frame and calls add the instructions that have no place in the graph's order.
        let is_added_later =
            self.results[0].place == Place::State && self.operands.iter().all(|spec| spec.place.is_register());
        OpInfo {
            name: self.name.to_owned(),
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
