//! The allocated code as it grows: instructions, events and spill slots.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::Event;
use super::flow::Point;
use super::program::Program;
use super::webs::Webs;
use crate::lists::refill;
use crate::mir::{Operand, Reg, RegOperand, RegSet, Slot, SlotId, SlotKind, VReg};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Reg(Reg),
    Slot(SlotId),
}

impl From<Place> for Operand {
    fn from(place: Place) -> Self {
        match place {
            Place::Reg(reg) => Operand::Physical(reg),
            Place::Slot(slot) => Operand::Slot(slot),
        }
    }
}

/// A store of a value to its own slot, which could stand at its definition instead.
pub struct Spill {
    pub value: VReg,
    pub slot: SlotId,
    pub block: usize,
    pub event: u32,
}

/// An instruction of the allocated code. Each that the allocator adds has its event.
#[derive(Clone, Copy)]
pub enum Item {
    /// One of the function's own, by the number of its step. One of its uses may be read from a slot.
    Original {
        step: u32,
        folded: Option<(u32, SlotId)>,
    },
    Move {
        value: VReg,
        to: Place,
        from: Place,
        event: u32,
    },
    Swap {
        value: VReg,
        left: Reg,
        right: Reg,
        event: u32,
    },
    /// The definition of a repeatable value, once more.
    Repeat {
        value: VReg,
        to: Reg,
        event: u32,
    },
}

#[derive(Default)]
pub struct Output {
    /// There may be more than the function has, kept for their memory.
    pub blocks: Vec<Vec<Item>>,
    /// The program's operands, commuted and with their registers.
    pub operands: Vec<RegOperand>,
    /// How many instructions at the end of each block belong to its edge.
    pub edge_move_counts: Vec<usize>,
    pub events: Vec<Event>,
    pub slots: Vec<Slot>,
    pub spills: Vec<Spill>,
    /// The block parameters that arrive in registers, in the order of their blocks.
    pub param_regs: Vec<(VReg, Reg)>,
    /// The callee-saved units that nothing uses yet.
    pub untouched: RegSet,
    web_slots: FxHashMap<VReg, SlotId>,
    /// For each size, the webs' slots by the point where they fall free.
    expiring: FxHashMap<u16, BinaryHeap<Reverse<(Point, u32)>>>,
    reuses_slots: bool,
    spare_slots: Vec<SlotId>,
}

impl Output {
    pub fn reset(&mut self, program: &Program, untouched: RegSet) {
        let count = program.function.blocks.len();
        if self.blocks.len() < count {
            self.blocks.resize_with(count, Vec::new);
        }
        self.blocks[..count].iter_mut().for_each(Vec::clear);
        program.operands.clone_into(&mut self.operands);
        refill(&mut self.edge_move_counts, count, 0);
        self.events.clear();
        self.slots.clone_from(&program.function.slots);
        self.spills.clear();
        self.param_regs.clear();
        self.untouched = untouched;
        self.web_slots.clear();
        self.expiring.values_mut().for_each(BinaryHeap::clear);
        self.reuses_slots = !program.function.is_reentered;
        self.spare_slots.clear();
    }

    pub fn record(&mut self, event: Event) -> u32 {
        self.events.push(event);
        self.events.len() as u32 - 1
    }

    /// The slot that belongs to a value's web from the first point of its lifetime to the last.
    pub fn slot_of(&mut self, webs: &Webs, value: VReg) -> SlotId {
        let root = webs.root(value);
        *self.web_slots.entry(root).or_insert_with(|| {
            let web = webs.of(root);
            let hull = web.lifetime.hull();
            let expiring = self.expiring.entry(web.bytes).or_default();
            let slot = match expiring.peek() {
                Some(&Reverse((end, slot))) if end <= hull.start && self.reuses_slots => {
                    expiring.pop();
                    SlotId(slot)
                }
                _ => add_slot(&mut self.slots, web.bytes),
            };
            expiring.push(Reverse((hull.end, slot.0)));
            slot
        })
    }

    /// A slot for use within one parallel copy.
    pub fn take_spare_slot(&mut self, bytes: u16) -> SlotId {
        match self.spare_slots.iter().position(|slot| self.slots[slot.0 as usize].bytes == u64::from(bytes)) {
            Some(index) => self.spare_slots.swap_remove(index),
            None => add_slot(&mut self.slots, bytes),
        }
    }

    pub fn return_spare_slot(&mut self, slot: SlotId) {
        self.spare_slots.push(slot);
    }
}

fn add_slot(slots: &mut Vec<Slot>, bytes: u16) -> SlotId {
    let bytes = u64::from(bytes);
    slots.push(Slot { kind: SlotKind::Spill, bytes, align: bytes.next_power_of_two().min(16) });
    SlotId(slots.len() as u32 - 1)
}
