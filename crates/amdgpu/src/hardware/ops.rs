//! The table's instructions as operations of the graph, and the few that stand for no one instruction.

use super::registers::mask_width;
use super::table::{AFTER_ROWS, COMMUTES, Form, Kind, Row, isa};
use super::{Chip, Generation, table};
use whyasm_codegen::graph::{Node, Object};
use whyasm_codegen::mir::Reg;
use whyasm_rules::{Op, OpInfo, ResultType, Ty};

/// Values that are to lie in consecutive registers.
pub const TUPLE: Op = Op(AFTER_ROWS);
/// A register outside allocation, as wide as the type. The payload is its first unit.
pub const REGISTER: Op = Op(AFTER_ROWS + 1);
/// A register that holds nothing in particular. The payload is 1 for a vector register.
pub const UNDEFINED: Op = Op(AFTER_ROWS + 2);
/// The address of a symbol, from the program counter. The payload is 1 for that of its entry in the offset table.
pub const ADDRESS: Op = Op(AFTER_ROWS + 3);
/// A branch that lanes take or not on their own. The payload is 1 if they take it when their bit is clear.
pub const BRANCH_LANES: Op = Op(AFTER_ROWS + 4);
/// The end of a shader, which runs on into code that the driver appends.
pub const EPILOG: Op = Op(AFTER_ROWS + 5);
/// The end of a block that is never reached.
pub const END: Op = Op(AFTER_ROWS + 6);
/// Every earlier access is over before it. It is no instruction, but the waits before it are.
pub const FENCE: Op = Op(AFTER_ROWS + 7);
/// What follows a trap that the hardware may ignore. It never ends.
pub const HALT: Op = Op(AFTER_ROWS + 8);

const OTHERS: [&str; 9] =
    ["TUPLE", "REGISTER", "UNDEFINED", "ADDRESS", "BRANCH_LANES", "EPILOG", "END", "FENCE", "HALT"];

pub const CLAMP: u16 = 1;
pub const GLC: u16 = 1 << 1;
pub const SLC: u16 = 1 << 2;
pub const DLC: u16 = 1 << 3;
/// No access passes it, and one of vector memory must be over before the next instruction.
pub const VOLATILE: u16 = 1 << 4;
/// A scalar load of memory that a later store may change.
pub const CHANGEABLE: u16 = 1 << 5;
/// It is printed in the 32-bit encoding.
pub const SHORT: u16 = 1 << 6;
/// A scalar load that may lie across two pages, and run again after it has written a part of its result.
pub const REPLAYED: u16 = 1 << 7;
/// From this bit on, the flags of an access hold its [`Object`].
const OBJECT_SHIFT: u32 = 8;

/// The floats that an operand's field can name: as a half, a float and the high word of a double.
const INLINE_FLOATS: [(&str, u16, u32, u32); 8] = [
    ("0.5", 0x3800, 0x3f00_0000, 0x3fe0_0000),
    ("-0.5", 0xb800, 0xbf00_0000, 0xbfe0_0000),
    ("1.0", 0x3c00, 0x3f80_0000, 0x3ff0_0000),
    ("-1.0", 0xbc00, 0xbf80_0000, 0xbff0_0000),
    ("2.0", 0x4000, 0x4000_0000, 0x4000_0000),
    ("-2.0", 0xc000, 0xc000_0000, 0xc000_0000),
    ("4.0", 0x4400, 0x4080_0000, 0x4010_0000),
    ("-4.0", 0xc400, 0xc080_0000, 0xc010_0000),
];

pub use table::row_of_op as row;

/// An operation on lane masks, whose instruction depends on the size of the wave.
#[derive(Clone, Copy)]
pub enum OnMasks {
    Move,
    And,
    /// With the second mask inverted.
    AndNot,
    Or,
    /// These give the old `exec`, and join the mask to it.
    SaveAnd,
    SaveAndNot,
    SaveOr,
    SaveXor,
}

pub fn for_masks(operation: OnMasks, chip: Chip) -> Op {
    let [narrow, wide] = match operation {
        OnMasks::Move => [isa::S_MOV_B32, isa::S_MOV_B64],
        OnMasks::And => [isa::S_AND_B32, isa::S_AND_B64],
        OnMasks::AndNot => [isa::S_ANDN2_B32, isa::S_ANDN2_B64],
        OnMasks::Or => [isa::S_OR_B32, isa::S_OR_B64],
        OnMasks::SaveAnd => [isa::S_AND_SAVEEXEC_B32, isa::S_AND_SAVEEXEC_B64],
        OnMasks::SaveAndNot => [isa::S_ANDN1_SAVEEXEC_B32, isa::S_ANDN1_SAVEEXEC_B64],
        OnMasks::SaveOr => [isa::S_OR_SAVEEXEC_B32, isa::S_OR_SAVEEXEC_B64],
        OnMasks::SaveXor => [isa::S_XOR_SAVEEXEC_B32, isa::S_XOR_SAVEEXEC_B64],
    };
    if chip.lanes == 32 { narrow } else { wide }
}

/// The kinds of the operands that a node of this instruction has.
pub fn sources(row: &Row) -> impl Iterator<Item = Kind> {
    row.sources.iter().copied().filter(|&kind| kind != Kind::Label)
}

pub fn is_memory(form: Form) -> bool {
    form.is_vector_memory() || matches!(form, Form::Smem | Form::Ds)
}

pub fn infos() -> Vec<OpInfo> {
    let plain = |name: String| OpInfo {
        name,
        arity: None,
        payload: None,
        commutes: false,
        same_type: 0,
        result: ResultType::Root,
        is_instruction: true,
        buildable: false,
    };
    let others = OTHERS.iter().map(|&name| OpInfo { buildable: name == "TUPLE", ..plain(name.to_owned()) });
    let rows = table::ROWS.iter().map(|row| {
        let result = row.results.first().and_then(|&kind| type_of(kind));
        let is_computed = row.form.is_scalar_alu() || row.form.is_vector_alu();
        // Only one scalar register can be both a source and the result.
        let can_tie = row.tied.is_none() || row.form.is_scalar_alu() && row.results == [Kind::I32];
        let is_pure = !row.has(table::EXEC | table::BRANCH) && can_tie && !row.sources.contains(&Kind::K);
        OpInfo {
            arity: is_computed.then(|| sources(row).count() as u8),
            commutes: row.has(COMMUTES),
            result: result.map_or(ResultType::Root, ResultType::Fixed),
            buildable: is_computed && is_pure && result.is_some(),
            ..plain(row.name.to_ascii_uppercase())
        }
    });
    rows.chain(others).collect()
}

pub fn type_of(kind: Kind) -> Option<Ty> {
    Some(match kind {
        Kind::I16 | Kind::I32 | Kind::I64 | Kind::S32 => Ty::int(kind.bits()),
        Kind::F16 | Kind::F32 | Kind::F64 => Ty::float(kind.bits()),
        Kind::V2I16 => Ty::int(16).with_lanes(2),
        Kind::V2F16 => Ty::float(16).with_lanes(2),
        Kind::Mask | Kind::Vcc => Ty::BOOL,
        Kind::Scc => Ty::FLAGS,
        _ => return None,
    })
}

/// The nearest processor that has an instruction, if some lack it, and whether `generation` has it.
pub fn requirement(op: Op, generation: Generation) -> Option<(&'static str, bool)> {
    let row = row(op)?;
    let has = |generation: &Generation| row.spelling(*generation).is_some();
    let first = [Generation::Gfx9, Generation::Gfx10, Generation::Gfx11, Generation::Gfx8].into_iter().find(has)?;
    (first != Generation::Gfx9 || !has(&generation)).then(|| (first.processor(), has(&generation)))
}

/// What an instruction has besides its operands. The masks have a bit for each source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Details {
    pub offset: i32,
    pub flags: u16,
    pub negated: u8,
    pub absolute: u8,
    /// The low lane of a pair reads the source's high half.
    pub low_from_high: u8,
    pub high_from_low: u8,
}

impl Details {
    pub fn has(self, flags: u16) -> bool {
        self.flags & flags != 0
    }

    pub fn object(self) -> Object {
        Object::unpack((self.flags >> OBJECT_SHIFT) as u8)
    }

    pub fn with_object(self, object: Object) -> Self {
        Self { flags: self.flags | u16::from(object.pack()) << OBJECT_SHIFT, ..self }
    }

    /// Whether it needs the fields that only the 64-bit encoding has.
    pub fn is_modified(self) -> bool {
        self.has(CLAMP) || self.negated | self.absolute != 0
    }

    pub fn to_words(self) -> [u16; 4] {
        let masks = [self.negated, self.absolute, self.low_from_high, self.high_from_low];
        let masks = masks.iter().rev().fold(0, |all, &mask| all << 4 | u16::from(mask));
        [self.offset as u16, (self.offset >> 16) as u16, self.flags, masks]
    }

    pub fn from_words([low, high, flags, masks]: [u16; 4]) -> Self {
        let [negated, absolute, low_from_high, high_from_low] = [0, 4, 8, 12].map(|at| (masks >> at & 15) as u8);
        Self { offset: i32::from(high) << 16 | i32::from(low), flags, negated, absolute, low_from_high, high_from_low }
    }

    /// As a node's payload.
    pub fn pack(self) -> i64 {
        self.to_words().iter().rev().fold(0, |all, &word| all << 16 | i64::from(word))
    }

    pub fn unpack(payload: i64) -> Self {
        Self::from_words([0, 16, 32, 48].map(|at| (payload >> at) as u16))
    }
}

/// The name of a float that an operand of this kind holds without a literal.
pub fn inline_float(value: i64, kind: Kind) -> Option<&'static str> {
    let found = INLINE_FLOATS.iter().find(|&&(_, half, float, double)| match kind {
        Kind::I16 | Kind::V2I16 => false,
        Kind::F16 | Kind::V2F16 => value == i64::from(half as i16),
        _ if kind.bits() == 64 => value == i64::from(double) << 32,
        _ => value == i64::from(float as i32),
    });
    found.map(|found| found.0)
}

/// Takes the value sign-extended from the width of its kind, or of one lane.
pub fn is_inline(value: i64, kind: Kind) -> bool {
    (-16..=64).contains(&value) || inline_float(value, kind).is_some()
}

/// The first unit and the width of a register outside allocation.
pub fn register_of(chip: Chip, node: &Node) -> (Reg, u16) {
    (Reg(node.payload as u16), if node.ty == Ty::BOOL { mask_width(chip) } else { node.ty.size() as u16 / 32 })
}
