//! The allocated code as it grows: instructions, events and spill slots.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::Event;
use super::flow::Point;
use super::program::Program;
use super::webs::Webs;
use crate::mir::{Inst, Opcode, Operand, Origin, Reg, RegSet, Slot, SlotId, SlotKind, VReg};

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

pub struct Output {
    pub blocks: Vec<Vec<Inst>>,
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
    pub fn new(program: &Program, untouched: RegSet) -> Self {
        Self {
            blocks: program.function.blocks.iter().map(|block| Vec::with_capacity(block.insts.len() + 4)).collect(),
            edge_move_counts: vec![0; program.function.blocks.len()],
            events: Vec::new(),
            slots: program.function.slots.clone(),
            spills: Vec::new(),
            param_regs: Vec::new(),
            untouched,
            web_slots: FxHashMap::default(),
            expiring: FxHashMap::default(),
            reuses_slots: !program.function.is_reentered,
            spare_slots: Vec::new(),
        }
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

/// A move or a swap.
pub fn copy_inst(opcode: Opcode, to: Place, from: Place, event: u32) -> Inst {
    Inst {
        opcode,
        operands: smallvec![to.into(), from.into()],
        detail: [0; 4],
        commutes: None,
        clobbers: None,
        repeatable: false,
        origin: Origin::Allocator(event),
    }
}
