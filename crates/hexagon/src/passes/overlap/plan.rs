//! Gives each instruction of a loop its cycle, such that a new round can start at a fixed interval.
//!
//! Instructions take the first packet with room, counted modulo the interval. One that comes too late for another sends
//! that one back to be placed again.

use super::body::MAX_STAGES;
use super::needs::{Needs, Wait};
use crate::instruction::Instruction;
use crate::packet::{MAX_WORDS, Packet};
use crate::table::Variant;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Each instruction may be placed about so many times.
const TRIES: usize = 4;
/// Longest paths are followed through so many waits that lead back. A cycle of waits that is too long never settles.
const MAX_SWEEPS: usize = 8;

#[derive(Clone)]
pub struct Plan {
    pub interval: i32,
    /// From 0, for each instruction.
    pub times: Vec<i32>,
}

/// For each instruction the longest chain of waits that ends at it, or else that starts. Absent if a round cannot start
/// that often.
pub fn chains(needs: &Needs, interval: i32, ends: bool) -> Option<Vec<i32>> {
    let (count, mut lengths) = (needs.forms.len(), vec![0; needs.forms.len()]);
    for _ in 0..MAX_SWEEPS {
        let mut has_grown = false;
        for at in (0..count).map(|at| if ends { at } else { count - 1 - at }) {
            for wait in
                if ends { &needs.before[at] } else { &needs.after[at] }.iter().map(|&it| &needs.waits[it as usize])
            {
                let length = lengths[if ends { wait.from } else { wait.to }] + wait.least(interval);
                has_grown |= length > lengths[at];
                lengths[at] = lengths[at].max(length);
            }
        }
        if !has_grown {
            return Some(lengths);
        }
    }
    None
}

struct Planner<'a> {
    needs: &'a Needs,
    version: u8,
    interval: i32,
    times: Vec<Option<i32>>,
    /// Each with the forms that its members have there.
    packets: Vec<SmallVec<[(usize, Instruction); 4]>>,
}

/// Tries the instructions by their `ranks`, none before its time in `earliest`.
pub fn find(needs: &Needs, version: u8, interval: i32, earliest: &[i32], ranks: &[i32]) -> Option<Plan> {
    let (count, packets) = (needs.forms.len(), vec![SmallVec::new(); interval as usize]);
    let mut planner = Planner { needs, version, interval, times: vec![None; count], packets };
    let entry = |at: usize| Reverse((ranks[at], at));
    let mut pending: BinaryHeap<_> = (0..count).filter(|&at| needs.forms[at].is_some()).map(entry).collect();
    let (mut tried, mut budget) = (vec![-1; count], TRIES * count);
    while let Some(Reverse((_, at))) = pending.pop() {
        budget = budget.checked_sub(1)?;
        let first =
            planner.waits(&needs.before[at]).filter_map(|it| Some(planner.times[it.from]? + it.least(interval)));
        let first = first.fold(earliest[at], i32::max);
        let free = (first..=first + interval).find(|&time| planner.fits(at, time).is_some());
        let time = free.or_else(|| (first.max(tried[at] + 1)..).find(|&time| planner.form(at, time).is_some()))?;
        (time < MAX_STAGES * interval).then_some(())?;
        while planner.fits(at, time).is_none() {
            let members = planner.packets[(time % interval) as usize].iter().map(|member| member.0);
            let rivals = members.max_by_key(|&other| (planner.competes(at, other), ranks[other]))?;
            pending.push(entry(planner.remove(rivals)));
        }
        planner.place(at, time);
        tried[at] = time;
        for &index in &needs.after[at] {
            let wait = &needs.waits[index as usize];
            if planner.times[wait.to].is_some_and(|later| later + wait.rounds * interval - time < wait.cycles) {
                pending.push(entry(planner.remove(wait.to)));
            }
        }
    }
    planner.delay_sources();
    let start = planner.times.iter().flatten().copied().min()?;
    let mut times: Vec<i32> = planner.times.iter().map(|time| time.map_or(0, |time| time - start)).collect();
    needs.riders.iter().for_each(|&(rider, access)| times[rider] = times[access]);
    Some(Plan { interval, times })
}

impl<'a> Planner<'a> {
    fn waits(&self, indices: &'a [u32]) -> impl Iterator<Item = &'a Wait> + use<'a> {
        let needs = self.needs;
        indices.iter().map(|&index| &needs.waits[index as usize])
    }

    /// Its form at that time, if its operands are ready.
    fn form(&self, at: usize, time: i32) -> Option<Instruction> {
        let mut form = self.needs.forms[at]?;
        for wait in self.waits(&self.needs.before[at]) {
            match self.times[wait.from].map(|made| time + wait.rounds * self.interval - made) {
                Some(0) if wait.may_share => form.row = form.row.variant(Variant::NewValue).unwrap_or(form.row),
                Some(gap) if gap < wait.cycles => return None,
                _ => {}
            }
        }
        Some(form)
    }

    fn fits(&self, at: usize, time: i32) -> Option<Instruction> {
        let members = &self.packets[(time % self.interval) as usize];
        let form = self.form(at, time).filter(|_| members.len() < MAX_WORDS)?;
        let instructions = members.iter().map(|member| member.1).chain([form]).collect();
        (members.is_empty() || Packet { instructions, ..Packet::default() }.has_room(self.version)).then_some(form)
    }

    /// Whether the other can run only in slots that this one could have.
    fn competes(&self, at: usize, other: usize) -> bool {
        let slots = |at: usize| self.needs.forms[at].map_or(0, |form| form.row.slots);
        slots(other) & !slots(at) == 0
    }

    fn place(&mut self, at: usize, time: i32) {
        let form = self.form(at, time);
        self.packets[(time % self.interval) as usize].extend(form.map(|form| (at, form)));
        self.times[at] = Some(time);
    }

    fn remove(&mut self, at: usize) -> usize {
        if let Some(time) = self.times[at].take() {
            self.packets[(time % self.interval) as usize].retain(|member| member.0 != at);
        }
        at
    }

    /// Moves what takes a register and frees at most one as near to its readers as there is room.
    fn delay_sources(&mut self) {
        for at in (0..self.times.len()).rev() {
            let is_source = self.needs.inputs(at) <= 1 && self.needs.has_readers(at);
            let Some(time) = self.times[at].filter(|_| is_source) else { continue };
            let limits = self
                .waits(&self.needs.after[at])
                .filter(|it| it.to != at)
                .filter_map(|it| Some(self.times[it.to]? + it.rounds * self.interval - it.cycles));
            if let Some(last) = limits.min().filter(|&last| last > time) {
                self.remove(at);
                let later = (time + 1..=last).rev().find(|&later| self.fits(at, later).is_some());
                self.place(at, later.unwrap_or(time));
            }
        }
    }
}

impl Plan {
    pub fn length(&self) -> i32 {
        self.times.iter().max().map_or(0, |last| last + 1)
    }

    pub fn stages(&self) -> i32 {
        (self.length() - 1) / self.interval + 1
    }

    /// The packets of one pass through the loop, and its cycles if each operand takes as long as `needs` says.
    pub fn costs(&self, needs: &Needs) -> [i32; 2] {
        let mut cycles = vec![0; self.interval as usize];
        self.times.iter().for_each(|time| cycles[(time % self.interval) as usize] = 1);
        let packets = cycles.iter().sum();
        cycles.fill(1);
        for wait in &needs.waits {
            let gap = self.times[wait.to] + wait.rounds * self.interval - self.times[wait.from];
            if (1..wait.cycles).contains(&gap) {
                cycles[(self.times[wait.to] % self.interval) as usize] = 2;
            }
        }
        [packets, cycles.iter().sum()]
    }
}
