//! The rows of `instructions.table`, the one place that describes each instruction.

use super::Generation;
use whyasm_codegen::graph::op::FIRST_INSTRUCTION;
use whyasm_ir::AtomicAction as Action;
use whyasm_rules::Op;

include!(concat!(env!("OUT_DIR"), "/rows.rs"));

whyasm_tables::traits! {
    /// Its first two sources may be exchanged.
    COMMUTES,
    /// It has only the 32-bit encoding, and is printed without a suffix.
    BARE,
    /// SCC says whether the result is not zero.
    NONZERO,
    /// It writes `exec`.
    EXEC,
    /// The next instruction may not be the next to run.
    BRANCH,
    /// It changes no value.
    HINT,
    LOAD,
    STORE,
    /// It extends the sign of what it loads.
    SIGNED,
    /// It moves only the low half of the register.
    LOW,
    HIGH,
    /// It has two addresses, whose offsets count in elements.
    TWO,
    /// Those offsets count in 64s of elements.
    STRIDED,
    /// A scalar load through a buffer's descriptor.
    DESCRIBED,
    /// Its result depends on the lane's number, or on other lanes.
    LANES,
    /// `m0` is added to the number of one of its registers.
    INDEXED,
    /// It changes memory in one step. One that is not for LDS has its result only with `glc`.
    ATOMIC,
    /// The value that it compares memory with comes before the one that it stores.
    EXPECTS_FIRST,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cost {
    Plain,
    Conversion,
    /// It takes a quarter of the lanes at a time.
    Quarter,
    /// A step of a division that scales its operands or its result.
    Scale,
    /// It runs in the slower unit for approximations.
    Transcendental,
    /// Its result comes from memory, long after it starts.
    Load,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Sop1,
    Sop2,
    Sopc,
    Sopk,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    Global,
    Flat,
    Scratch,
    Buffer,
    Ds,
    Exp,
}

impl Form {
    pub fn is_scalar_alu(self) -> bool {
        matches!(self, Form::Sop1 | Form::Sop2 | Form::Sopc | Form::Sopk | Form::Sopp)
    }

    pub fn is_vector_alu(self) -> bool {
        matches!(self, Form::Vop1 | Form::Vop2 | Form::Vopc | Form::Vop3 | Form::Vop3p)
    }

    /// Whether it goes through the vector memory unit, as LDS instructions do not.
    pub fn is_vector_memory(self) -> bool {
        matches!(self, Form::Global | Form::Flat | Form::Scratch | Form::Buffer)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
    V2I16,
    V2F16,
    B96,
    B128,
    B256,
    B512,
    Mask,
    S32,
    Scc,
    Vcc,
    K,
    Label,
}

impl Kind {
    /// A mask counts as 64, though a wave of 32 lanes uses half of that.
    pub fn bits(self) -> u32 {
        match self {
            Kind::Scc => 1,
            Kind::I16 | Kind::F16 | Kind::Label => 16,
            Kind::I32 | Kind::F32 | Kind::V2I16 | Kind::V2F16 | Kind::S32 | Kind::K => 32,
            Kind::I64 | Kind::F64 | Kind::Mask | Kind::Vcc => 64,
            Kind::B96 => 96,
            Kind::B128 => 128,
            Kind::B256 => 256,
            Kind::B512 => 512,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Kind::F16 | Kind::F32 | Kind::F64 | Kind::V2F16)
    }

    pub fn is_printed(self) -> bool {
        !matches!(self, Kind::Scc | Kind::Vcc)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comparison {
    /// Those that satisfy it: 1 equal, 2 greater, 4 less, 8 unordered.
    pub outcomes: u8,
    pub is_signed: bool,
}

#[derive(Debug)]
pub struct Row {
    pub op: Op,
    /// It is not always a generation's spelling.
    pub name: &'static str,
    pub description: &'static str,
    traits: u32,
    pub cost: Cost,
    pub form: Form,
    pub results: &'static [Kind],
    pub sources: &'static [Kind],
    /// The first of the sources that are results too. They are not printed.
    pub tied: Option<usize>,
    tied_sources: u8,
    /// What does the same with the first two sources exchanged. Mind that a generation may lack it.
    pub swapped: Option<Op>,
    /// How many a memory instruction moves for each lane.
    pub bytes: u32,
    /// What an atomic does.
    pub change: Option<Action>,
    pub comparison: Option<Comparison>,
    /// These two go by the generation.
    spellings: [Option<&'static str>; 5],
    is_short: [bool; 5],
}

impl Row {
    /// The mnemonic, without a suffix; absent if the generation lacks the instruction.
    pub fn spelling(&self, generation: Generation) -> Option<&'static str> {
        self.spellings[generation as usize]
    }

    /// Whether it has a 32-bit vector encoding. Unless it is `BARE`, it is then printed with `_e32` or `_e64`.
    pub fn is_short(&self, generation: Generation) -> bool {
        self.is_short[generation as usize]
    }

    pub fn is_tied(&self, source: usize) -> bool {
        source < 8 && self.tied_sources >> source & 1 != 0
    }

    /// The width of the value in memory that an atomic changes.
    pub fn changed_bits(&self) -> u32 {
        self.results.first().or(self.sources.first()).map_or(0, |kind| kind.bits())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn swapping_twice_comes_back() {
        for one in &ROWS {
            if let Some(other) = one.swapped.map(row) {
                assert_eq!((other.swapped, other.sources), (Some(one.op), one.sources), "{}", one.name);
            }
        }
    }

    #[test]
    fn each_atomic_says_what_it_changes() {
        ROWS.iter().for_each(|row| assert_eq!(row.has(ATOMIC), row.change.is_some(), "{}", row.name));
    }

    #[test]
    fn spellings_follow_the_generation() {
        let add = row(isa::V_ADDC_CO_U32);
        assert_eq!(add.spelling(Generation::Gfx8), Some("v_addc_u32"));
        assert_eq!(add.spelling(Generation::Gfx11), Some("v_add_co_ci_u32"));
        assert_eq!(row(isa::GLOBAL_LOAD_DWORD).spelling(Generation::Gfx8), None);
    }
}
