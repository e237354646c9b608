//! Turns copies that happen all at once into moves, swaps and repeats that happen one after another.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::ops::Range;
use whyasm_ir::Arrange;

use smallvec::SmallVec;

use super::output::{Item, Output, Place, Spill};
use super::program::Program;
use super::{Cause, Event};
use crate::mir::{Origin, Reg, RegSet, SlotId, VReg};

#[derive(Clone, Copy)]
pub enum Source {
    At(Place),
    Repeat(VReg),
}

/// No two transfers of a shuffle write the same place. A register that must keep its value is a transfer to itself.
#[derive(Clone, Copy)]
pub struct Transfer {
    /// Gives the class and the bytes to copy.
    pub value: VReg,
    pub from: Source,
    pub to: Place,
    /// Why it is copied or stored. Reloads and repeats speak for themselves.
    pub cause: Cause,
    pub at: Origin,
    /// It stores the value to the value's own slot.
    pub is_spill: bool,
}

impl Transfer {
    pub fn stays(&self) -> bool {
        matches!(self.from, Source::At(place) if place == self.to)
    }

    /// Stores free registers and loads fill them, so this order leaves the most to serve as scratch.
    fn turn(&self) -> (bool, bool) {
        (matches!(self.to, Place::Reg(_)), !matches!(self.from, Source::At(Place::Reg(_))))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Waiting,
    /// Its source was copied to a place that no transfer writes.
    Parked,
    Done,
}

/// A register that serves as scratch while the values in it wait in spare slots.
struct Loan {
    reg: Reg,
    width: u16,
    at: Origin,
    saved: SmallVec<[(VReg, Reg, SlotId); 2]>,
}

/// Up to so many transfers are compared in pairs, to see whether they can skip the search for an order.
const FEW: usize = 6;

#[derive(Default)]
pub struct Buffers {
    transfers: Vec<Transfer>,
    progress: Vec<Progress>,
    maybe_ready: VecDeque<usize>,
    readers: Vec<u32>,
    writers: Vec<Option<u32>>,
}

pub struct Shuffler<'a> {
    program: &'a Program<'a>,
    pub transfers: &'a mut Vec<Transfer>,
    progress: &'a mut Vec<Progress>,
    maybe_ready: &'a mut VecDeque<usize>,
    /// For each cell, which is a unit or a slot: how many unfinished transfers read it, and which one writes it.
    readers: &'a mut Vec<u32>,
    writers: &'a mut Vec<Option<u32>>,
    /// The units that hold their final values.
    finished: RegSet,
    loan: Option<Loan>,
    block: usize,
}

impl<'a> Shuffler<'a> {
    pub fn new(program: &'a Program<'a>, buffers: &'a mut Buffers) -> Self {
        let Buffers { transfers, progress, maybe_ready, readers, writers } = buffers;
        transfers.clear();
        maybe_ready.clear();
        readers.clear();
        writers.clear();
        let finished = RegSet::EMPTY;
        Self { program, transfers, progress, maybe_ready, readers, writers, finished, loan: None, block: 0 }
    }

    /// Appends the code for `transfers` to a block, and empties them. The values that are `kept` stay where they are.
    #[inline]
    pub fn run(&mut self, out: &mut Output, block: usize, kept: impl Iterator<Item = Transfer>) -> Result<(), String> {
        self.block = block;
        if self.transfers.iter().all(Transfer::stays) || self.emit_if_independent(out) {
            self.transfers.clear();
            return Ok(());
        }
        self.transfers.extend(kept);
        self.emit_in_order(out)
    }

    /// Most shuffles have a few transfers, which need no scratch and do not wait for one another.
    fn emit_if_independent(&mut self, out: &mut Output) -> bool {
        let mut moving = SmallVec::<[&Transfer; FEW]>::new();
        let waits_for = |writer: &Transfer, reader: &Transfer| {
            let (written, read) = (self.cells(writer.to, writer.value), self.source_cells(reader));
            written.start < read.end && read.start < written.end
        };
        for transfer in self.transfers.iter().filter(|transfer| !transfer.stays()) {
            if moving.len() == FEW
                || self.relayed(transfer).is_some()
                || moving.iter().any(|other| waits_for(transfer, other) || waits_for(other, transfer))
            {
                return false;
            }
            moving.push(transfer);
        }
        moving.arrange_by_key(|transfer| transfer.turn());
        moving.iter().for_each(|&&transfer| self.emit_one(out, transfer));
        true
    }

    fn emit_in_order(&mut self, out: &mut Output) -> Result<(), String> {
        self.prepare(out);
        let mut stuck = 0;
        loop {
            while let Some(index) = self.maybe_ready.pop_front() {
                let transfer = self.transfers[index];
                if self.progress[index] != Progress::Done && self.is_ready(&transfer) {
                    self.emit(out, transfer)?;
                    self.finish(out, index);
                }
            }
            let blocks_others = |index: &usize| {
                self.progress[*index] == Progress::Waiting
                    && self.source_cells(&self.transfers[*index]).any(|cell| self.writers[cell].is_some())
            };
            let Some(index) = (stuck..self.transfers.len()).find(blocks_others) else { break };
            stuck = index;
            self.break_cycle(out, index)?;
        }
        self.repay_loan(out);
        self.transfers.clear();
        Ok(())
    }

    fn prepare(&mut self, out: &Output) {
        self.make_cells(out);
        self.finished = RegSet::default();
        self.progress.clear();
        for index in 0..self.transfers.len() {
            let transfer = self.transfers[index];
            if transfer.stays() {
                self.progress.push(Progress::Done);
                self.mark_finished(&transfer);
            } else {
                self.progress.push(Progress::Waiting);
                self.source_cells(&transfer).for_each(|cell| self.readers[cell] += 1);
                self.cells(transfer.to, transfer.value).for_each(|cell| self.writers[cell] = Some(index as u32));
                self.maybe_ready.push_back(index);
            }
        }
        self.maybe_ready.make_contiguous().arrange_by_key(|&index| self.transfers[index].turn());
    }

    fn make_cells(&mut self, out: &Output) {
        self.readers.resize(self.program.unit_count + out.slots.len(), 0);
        self.writers.resize(self.readers.len(), None);
    }

    fn cells(&self, place: Place, value: VReg) -> Range<usize> {
        let (first, count) = match place {
            Place::Reg(reg) => (reg.0.into(), self.program.width(value).into()),
            Place::Slot(slot) => (self.program.unit_count + slot.0 as usize, 1),
        };
        first..first + count
    }

    fn source_cells(&self, transfer: &Transfer) -> Range<usize> {
        match transfer.from {
            Source::At(place) => self.cells(place, transfer.value),
            Source::Repeat(_) => 0..0,
        }
    }

    fn is_ready(&self, transfer: &Transfer) -> bool {
        let own = self.source_cells(transfer);
        transfer.stays()
            || self.cells(transfer.to, transfer.value).all(|cell| self.readers[cell] == u32::from(own.contains(&cell)))
    }

    fn mark_finished(&mut self, transfer: &Transfer) {
        if let Place::Reg(reg) = transfer.to {
            self.finished.insert_span(reg, self.program.width(transfer.value));
        }
    }

    fn release_source(&mut self, index: usize) {
        for cell in self.source_cells(&self.transfers[index]) {
            self.readers[cell] -= 1;
            self.maybe_ready.extend(self.writers[cell].map(|writer| writer as usize));
        }
    }

    fn change_source(&mut self, index: usize, place: Place) {
        self.release_source(index);
        self.transfers[index].from = Source::At(place);
        self.source_cells(&self.transfers[index]).for_each(|cell| self.readers[cell] += 1);
        self.maybe_ready.push_back(index);
    }

    fn finish(&mut self, out: &mut Output, index: usize) {
        let transfer = self.transfers[index];
        if let (Progress::Parked, Source::At(Place::Slot(slot))) = (self.progress[index], transfer.from) {
            out.return_spare_slot(slot);
        }
        self.progress[index] = Progress::Done;
        self.cells(transfer.to, transfer.value).for_each(|cell| self.writers[cell] = None);
        self.release_source(index);
        self.mark_finished(&transfer);
    }

    /// The registers of a value's class that hold nothing needed and cost no save.
    fn idle_registers(&self, out: &Output, value: VReg) -> impl Iterator<Item = Reg> {
        let (class, unusable) = (self.program.class(value), self.finished | out.untouched);
        class.order.iter().copied().filter(move |&reg| {
            !unusable.overlaps(reg, class.width)
                && self.cells(Place::Reg(reg), value).all(|cell| self.readers[cell] == 0)
        })
    }

    fn break_cycle(&mut self, out: &mut Output, index: usize) -> Result<(), String> {
        let transfer = self.transfers[index];
        let unwritten =
            |&reg: &Reg| self.cells(Place::Reg(reg), transfer.value).all(|cell| self.writers[cell].is_none());
        let idle = self.idle_registers(out, transfer.value).find(unwritten);
        let place = match idle {
            Some(reg) => Place::Reg(reg),
            None if self.try_swap(out, index) => return Ok(()),
            None => Place::Slot(out.take_spare_slot(self.program.bytes(transfer.value))),
        };
        self.make_cells(out);
        self.emit(out, Transfer { to: place, cause: Cause::Parked, is_spill: false, ..transfer })?;
        self.change_source(index, place);
        self.progress[index] = Progress::Parked;
        Ok(())
    }

    /// A swap will do if the source serves no other transfer, and whatever is in the way can stand where it was.
    fn try_swap(&mut self, out: &mut Output, index: usize) -> bool {
        let Transfer { value, from: Source::At(Place::Reg(from)), to: Place::Reg(to), cause, at, .. } =
            self.transfers[index]
        else {
            return false;
        };
        let (program, width) = (self.program, self.program.width(value));
        let shared = self.cells(Place::Reg(from), value).any(|cell| self.readers[cell] > 1);
        if shared || self.finished.overlaps(from, width) || from.overlaps(width, to, width) {
            return false;
        }
        let mut largest = value;
        let mut in_the_way = SmallVec::<[(usize, Reg); 4]>::new();
        for (other, transfer) in self.transfers.iter().enumerate() {
            let Source::At(Place::Reg(reg)) = transfer.from else { continue };
            let other_width = program.width(transfer.value);
            if self.progress[other] == Progress::Done || !reg.overlaps(other_width, to, width) {
                continue;
            }
            if reg < to
                || reg.0 + other_width > to.0 + width
                || !program.allows(transfer.value, Reg(from.0 + reg.0 - to.0))
            {
                return false;
            }
            in_the_way.push((other, Reg(from.0 + reg.0 - to.0)));
            if other_width == width && program.bytes(transfer.value) > program.bytes(largest) {
                largest = transfer.value;
            }
        }
        self.repay_loan(out);
        let event = out.record(Event { vreg: value, cause, need: cause, at });
        out.blocks[self.block].push(Item::Swap { value: largest, left: to, right: from, event });
        self.finish(out, index);
        in_the_way.into_iter().for_each(|(other, reg)| self.change_source(other, Place::Reg(reg)));
        true
    }

    /// The value that must pass through a scratch register, if the transfer cannot be one instruction.
    fn relayed(&self, transfer: &Transfer) -> Option<VReg> {
        match (transfer.from, transfer.to) {
            (Source::At(Place::Slot(_)), Place::Slot(_)) => Some(transfer.value),
            (Source::Repeat(value), Place::Slot(_)) => Some(value),
            (Source::Repeat(value), Place::Reg(reg)) if !self.program.allows(value, reg) => Some(value),
            _ => None,
        }
    }

    fn emit(&mut self, out: &mut Output, transfer: Transfer) -> Result<(), String> {
        if transfer.stays() {
            return Ok(());
        }
        if let Some(value) = self.relayed(&transfer) {
            let scratch = Place::Reg(self.scratch(out, value, transfer.at)?);
            self.emit_one(out, Transfer { to: scratch, is_spill: false, ..transfer });
            self.emit_one(out, Transfer { from: Source::At(scratch), ..transfer });
            // The destination may overlap the borrowed register, which must then serve no further.
            if matches!(transfer.to, Place::Reg(_)) {
                self.repay_loan(out);
            }
        } else {
            self.repay_loan(out);
            self.emit_one(out, transfer);
        }
        Ok(())
    }

    fn emit_one(&self, out: &mut Output, transfer: Transfer) {
        let Transfer { value, to, at, cause: need, .. } = transfer;
        let item = match (transfer.from, to) {
            (Source::At(from), _) => {
                let cause = if matches!(from, Place::Slot(_)) { Cause::Reload } else { need };
                let event = out.record(Event { vreg: value, cause, need, at });
                if let (true, Place::Slot(slot)) = (transfer.is_spill, to) {
                    out.spills.push(Spill { value, slot, block: self.block, event });
                }
                Item::Move { value, to, from, event }
            }
            (Source::Repeat(value), Place::Reg(to)) => {
                Item::Repeat { value, to, event: out.record(Event { vreg: value, cause: Cause::Repeat, need, at }) }
            }
            // It is relayed, and so never comes here.
            (Source::Repeat(_), Place::Slot(_)) => return,
        };
        out.blocks[self.block].push(item);
    }

    /// A register for `value` to pass through, borrowed if none is idle.
    fn scratch(&mut self, out: &mut Output, value: VReg, at: Origin) -> Result<Reg, String> {
        let class = self.program.class(value);
        if let Some(loan) = &self.loan
            && loan.width == class.width
            && self.program.allows(value, loan.reg)
        {
            return Ok(loan.reg);
        }
        self.repay_loan(out);
        if let Some(reg) = self.idle_registers(out, value).next() {
            return Ok(reg);
        }
        let reg = class.order.first().copied();
        let reg = reg.ok_or_else(|| format!("there are no {} to carry v{} to its place", class.name, value.0))?;
        self.borrow(out, reg, class.width, at);
        Ok(reg)
    }

    fn borrow(&mut self, out: &mut Output, reg: Reg, width: u16, at: Origin) {
        let resident = |(transfer, &progress): (&Transfer, &Progress)| match (progress, transfer.from, transfer.to) {
            (Progress::Done, _, Place::Reg(home)) => Some((transfer.value, home)),
            (Progress::Waiting | Progress::Parked, Source::At(Place::Reg(home)), _) => Some((transfer.value, home)),
            _ => None,
        };
        let mut residents: Vec<_> = self.transfers.iter().zip(self.progress.iter()).filter_map(resident).collect();
        residents.retain(|&(value, home)| home.overlaps(self.program.width(value), reg, width));
        residents.arrange_by_key(|&(value, home)| (home, Reverse(self.program.bytes(value))));
        residents.dedup_by_key(|&mut (_, home)| home);
        let mut saved = SmallVec::new();
        for (value, home) in residents {
            let slot = out.take_spare_slot(self.program.bytes(value));
            let (from, to) = (Source::At(Place::Reg(home)), Place::Slot(slot));
            self.emit_one(out, Transfer { value, from, to, cause: Cause::Lent, at, is_spill: false });
            saved.push((value, home, slot));
        }
        out.untouched.remove_span(reg, width);
        self.loan = Some(Loan { reg, width, at, saved });
    }

    fn repay_loan(&mut self, out: &mut Output) {
        let Some(Loan { at, saved, .. }) = self.loan.take() else { return };
        for (value, home, slot) in saved {
            let (from, to) = (Source::At(Place::Slot(slot)), Place::Reg(home));
            self.emit_one(out, Transfer { value, from, to, cause: Cause::Lent, at, is_spill: false });
            out.return_spare_slot(slot);
        }
    }
}
