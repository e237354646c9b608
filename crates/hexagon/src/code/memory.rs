//! Which loads and stores may touch the same bytes.

use super::ops::{FLAGS, IS_VOLATILE, OBJECT, row_of_inst};
use crate::abi::WORD;
use crate::table::{ALONE, LOAD, SCALED, STORE, isa};
use rustc_hash::FxHashMap;
use whyasm_codegen::graph::Object;
use whyasm_codegen::mir::{Function, Inst, Operand, SlotId, SlotKind, VReg};

/// What an address is an offset from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Base {
    Unknown,
    Value(VReg),
    Symbol(u32),
    Local(SlotId),
    Outgoing,
    // No pointer leads to the rest.
    Spill(SlotId),
    Saved,
    NeverChanges,
}

/// The values that are another plus a constant, as a pointer is after its step.
#[derive(Default)]
pub struct Sums(FxHashMap<VReg, (VReg, i32)>);

impl Sums {
    pub fn of(function: &Function) -> Self {
        let (mut sums, is_word) = (Self::default(), |value: VReg| function.vregs[value.index()].class == WORD.class);
        for inst in function.blocks.iter().flat_map(|block| &block.insts) {
            if let [Operand::Reg(sum), Operand::Reg(source), Operand::Imm(constant)] = inst.operands[..]
                && row_of_inst(inst).is_some_and(|row| row.op == isa::ADD_I && is_word(source.vreg))
            {
                let (base, more) = sums.parts(source.vreg);
                sums.0.insert(sum.vreg, (base, more.wrapping_add(constant as i32)));
            }
        }
        sums
    }

    fn parts(&self, value: VReg) -> (VReg, i32) {
        self.0.get(&value).copied().unwrap_or((value, 0))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    base: Base,
    offset: i32,
    bytes: u32,
    object: Object,
    pub is_store: bool,
    pub is_volatile: bool,
}

impl Access {
    pub const ANYWHERE: Self =
        Self { base: Base::Unknown, offset: 0, bytes: 8, object: Object::Unknown, is_store: true, is_volatile: true };

    pub fn spilling(slot: SlotId, is_store: bool) -> Self {
        Self { base: Base::Spill(slot), is_store, is_volatile: false, ..Self::ANYWHERE }
    }

    pub fn saving(register: i32, is_store: bool) -> Self {
        Self { base: Base::Saved, offset: 4 * register, is_store, is_volatile: false, ..Self::ANYWHERE }
    }

    pub fn of(function: &Function, sums: &Sums, inst: &Inst) -> Option<Self> {
        let row = row_of_inst(inst)?;
        if row.has(ALONE) || !row.has(LOAD | STORE) {
            return row.has(ALONE).then_some(Self::ANYWHERE);
        }
        let (is_store, object) = (row.has(STORE), Object::unpack(inst.detail[OBJECT] as u8));
        let (base, offset) = match inst.operands[usize::from(!is_store)..] {
            _ if object == Object::Fixed && !is_store => (Base::NeverChanges, 0),
            _ if row.has(SCALED) => (Base::Unknown, 0),
            [Operand::Symbol(symbol, offset), ..] => (Base::Symbol(symbol), offset),
            // It may be either word of a pair.
            [Operand::Reg(base), ..] if function.vregs[base.vreg.index()].class != WORD.class => (Base::Unknown, 0),
            [Operand::Reg(base), Operand::Imm(offset), ..] => {
                let (base, more) = sums.parts(base.vreg);
                (Base::Value(base), offset + i64::from(more))
            }
            [Operand::Slot(slot), Operand::Imm(offset), ..] => match function.slots[slot.0 as usize].kind {
                SlotKind::Outgoing(at) => (Base::Outgoing, offset + i64::from(at)),
                _ => (Base::Local(slot), offset),
            },
            _ => (Base::Unknown, 0),
        };
        Some(Self {
            base,
            offset: offset as i32,
            bytes: row.bytes,
            object,
            is_store,
            is_volatile: inst.detail[FLAGS] & IS_VOLATILE != 0,
        })
    }

    pub fn base_value(self) -> Option<VReg> {
        if let Base::Value(value) = self.base { Some(value) } else { None }
    }

    /// The same access once its base has moved by so many bytes, or by a number that is not known.
    pub fn moved(self, by: Option<i32>) -> Self {
        by.map_or(Self { base: Base::Unknown, ..self }, |by| Self { offset: self.offset.wrapping_add(by), ..self })
    }

    /// Whether the two must keep their order.
    pub fn conflicts(self, other: Self) -> bool {
        let starts_within = |a: Self, b: Self| (a.offset.wrapping_sub(b.offset) as u32) < b.bytes;
        let is_apart = |a: Object, b: Object| matches!(a, Object::Own(_)) && b != a && b != Object::Unknown;
        let may_overlap = match (self.base, other.base) {
            _ if is_apart(self.object, other.object) || is_apart(other.object, self.object) => false,
            (Base::Unknown, Base::Unknown) => true,
            (own, others) if own == others => starts_within(self, other) || starts_within(other, self),
            (Base::Spill(_) | Base::Saved | Base::NeverChanges, _)
            | (_, Base::Spill(_) | Base::Saved | Base::NeverChanges) => false,
            (Base::Local(_) | Base::Outgoing, Base::Local(_) | Base::Outgoing | Base::Symbol(_)) => false,
            (Base::Symbol(_), Base::Local(_) | Base::Outgoing) => false,
            // Two symbols may be names of one variable.
            _ => true,
        };
        self.is_volatile && other.is_volatile || (self.is_store || other.is_store) && may_overlap
    }
}
