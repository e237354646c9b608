//! Which loads and stores may touch the same bytes.

use super::ops::{IS_VOLATILE, NEVER_CHANGES, row_of_inst};
use crate::table::{ALONE, LOAD, SCALED, STORE};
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

#[derive(Clone, Copy, Debug)]
pub struct Access {
    base: Base,
    offset: i32,
    bytes: u32,
    pub is_store: bool,
    pub is_volatile: bool,
}

impl Access {
    pub const ANYWHERE: Self = Self { base: Base::Unknown, offset: 0, bytes: 8, is_store: true, is_volatile: true };

    pub fn spilling(slot: SlotId, is_store: bool) -> Self {
        Self { base: Base::Spill(slot), is_store, is_volatile: false, ..Self::ANYWHERE }
    }

    pub fn saving(register: i32, is_store: bool) -> Self {
        Self { base: Base::Saved, offset: 4 * register, is_store, is_volatile: false, ..Self::ANYWHERE }
    }

    pub fn of(function: &Function, inst: &Inst) -> Option<Self> {
        let row = row_of_inst(inst)?;
        if row.has(ALONE) || !row.has(LOAD | STORE) {
            return row.has(ALONE).then_some(Self::ANYWHERE);
        }
        let is_store = row.has(STORE);
        let (base, offset) = match inst.operands[usize::from(!is_store)..] {
            _ if inst.detail[NEVER_CHANGES] == 1 => (Base::NeverChanges, 0),
            _ if row.has(SCALED) => (Base::Unknown, 0),
            [Operand::Symbol(symbol, offset), ..] => (Base::Symbol(symbol), offset),
            [Operand::Reg(base), Operand::Imm(offset), ..] => (Base::Value(base.vreg), offset),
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
            is_store,
            is_volatile: inst.detail[IS_VOLATILE] == 1,
        })
    }

    /// Whether the two must keep their order.
    pub fn conflicts(self, other: Self) -> bool {
        let starts_within = |a: Self, b: Self| (a.offset.wrapping_sub(b.offset) as u32) < b.bytes;
        let may_overlap = match (self.base, other.base) {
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
