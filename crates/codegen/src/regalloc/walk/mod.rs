//! One pass over the blocks that gives every operand its register, and copies, spills and reloads on the way.
//!
//! At any point a live value has at most one register, its home. Without one, it is in its slot or repeatable.

mod choose;
mod demands;
mod edges;
mod homes;
mod instruction;
mod joins;
mod placement;
mod runs;

use std::ops::Range;

use rustc_hash::FxHashMap;

use self::homes::Homes;
use self::instruction::Current;
use super::flow::{Flow, Point, STEP};
use super::liveness::{DEAD, Distance, Liveness};
use super::output::{Output, Place};
use super::plan::Plan;
use super::program::{Kind, Program};
use super::registers::PerBank;
use super::shuffle::{self, Shuffler, Source, Transfer};
use super::{Cause, Options};
use crate::lists::refill;
use crate::mir::{Origin, Reg, RegOperand, RegSet, VReg};
use whyasm_ir::Arrange;

/// A value that is in a register at the start or the end of a block.
#[derive(Clone, Copy)]
struct Resident {
    value: VReg,
    reg: Reg,
    /// Its slot holds it too.
    stored: bool,
}

#[derive(Default)]
pub struct Buffers {
    shuffle: shuffle::Buffers,
    homes: Homes,
    next_use: Vec<Distance>,
    upcoming: Vec<Distance>,
    preferred: Vec<Option<Reg>>,
    spill_reasons: FxHashMap<VReg, (Cause, Origin)>,
    residents: Vec<Resident>,
    entries: Vec<Range<usize>>,
    exits: Vec<Range<usize>>,
}

struct Walk<'a> {
    program: &'a Program<'a>,
    flow: &'a Flow,
    liveness: &'a Liveness,
    options: &'a Options,
    plan: &'a Plan,
    out: &'a mut Output,
    shuffler: Shuffler<'a>,
    block: usize,
    now: Point,
    homes: &'a mut Homes,
    /// During an instruction, the next use after it.
    next_use: &'a mut [Distance],
    /// For each operand in this block, the next use after it.
    upcoming: &'a mut [Distance],
    /// The units that the live values would take if all were in registers.
    live_units: PerBank,
    /// For each web, by its root, the register that its members should take: the plan's, until a join settles it.
    preferred: &'a mut [Option<Reg>],
    /// Why each value last had to leave its register, for the stores that this causes on other paths.
    spill_reasons: &'a mut FxHashMap<VReg, (Cause, Origin)>,
    /// The registers of the present instruction's runs.
    in_runs: RegSet,
    /// The lists that `entries` and `exits` point into, each sorted by value.
    residents: &'a mut Vec<Resident>,
    entries: &'a mut [Range<usize>],
    exits: &'a mut [Range<usize>],
}

pub fn run(
    program: &Program,
    flow: &Flow,
    liveness: &Liveness,
    plan: &Plan,
    options: &Options,
    buffers: &mut Buffers,
    out: &mut Output,
) -> Result<(), String> {
    let block_count = program.function.blocks.len();
    out.reset(program, plan.untouched);
    buffers.homes.reset(program);
    buffers.spill_reasons.clear();
    buffers.residents.clear();
    buffers.upcoming.resize(program.operands.len(), DEAD);
    let preferred = refill(&mut buffers.preferred, program.value_count(), None);
    plan.webs.all().for_each(|(root, web)| preferred[root.index()] = web.reserved);
    let mut operands = std::mem::take(&mut out.operands);
    let mut walk = Walk {
        program,
        flow,
        liveness,
        options,
        plan,
        out,
        shuffler: Shuffler::new(program, &mut buffers.shuffle),
        block: 0,
        now: 0,
        homes: &mut buffers.homes,
        next_use: refill(&mut buffers.next_use, program.value_count(), DEAD),
        upcoming: &mut buffers.upcoming,
        live_units: PerBank::default(),
        preferred,
        spill_reasons: &mut buffers.spill_reasons,
        in_runs: RegSet::EMPTY,
        residents: &mut buffers.residents,
        entries: refill(&mut buffers.entries, block_count, 0..0),
        exits: refill(&mut buffers.exits, block_count, 0..0),
    };
    for block in 0..block_count {
        walk.block(block, &mut operands).map_err(|problem| format!("block {block}: {problem}"))?;
    }
    out.operands = operands;
    Ok(())
}

impl Walk<'_> {
    fn block(&mut self, index: usize, operands: &mut [RegOperand]) -> Result<(), String> {
        let (program, flow) = (self.program, self.flow);
        let block = &program.function.blocks[index];
        self.block = index;
        self.now = flow.start(index);
        self.liveness.scan(program, flow, index, self.next_use, |step, after| {
            let pairs = self.upcoming[step.operands()].iter_mut().zip(&program.operands[step.operands()]);
            pairs.for_each(|(next, operand)| *next = after[operand.vreg.index()]);
        });
        let entering = self.liveness.live_in[index].iter().chain(&block.params).copied();
        self.live_units = program.units_taken(entering.filter(|&value| self.is_live(value)));
        match flow.loops.preds[index] {
            [] => {}
            [pred] if block.params.is_empty() => self.continue_from(pred as usize),
            _ => self.enter_join()?,
        }
        for (position, step) in program.steps[flow.steps(index)].iter().enumerate() {
            self.now += STEP;
            let (uses, defs) = operands[step.operands()].split_at_mut(step.uses().len());
            let inst = &mut Current { step, uses, defs, folded: None };
            self.instruction(inst).map_err(|problem| format!("instruction {position}: {problem}"))?;
        }
        if !block.successors.is_empty() {
            self.exits[index] = self.record_residents();
        }
        self.homes.clear();
        self.liveness.live_out(program, index).for_each(|value| self.next_use[value.index()] = DEAD);
        match &block.successors[..] {
            [edge] if edge.block as usize <= index => self.resolve_edge(index),
            _ => Ok(()),
        }
    }

    fn continue_from(&mut self, pred: usize) {
        for &Resident { value, reg, stored } in &self.residents[self.exits[pred].clone()] {
            if self.next_use[value.index()] != DEAD {
                self.homes.settle(value, reg, stored);
            }
        }
    }

    fn record_residents(&mut self) -> Range<usize> {
        let first = self.residents.len();
        let resident = |(value, reg)| Resident { value, reg, stored: self.homes.is_stored(value) };
        self.residents.extend(self.homes.all().map(resident));
        self.residents[first..].arrange_by_key(|resident| resident.value);
        first..self.residents.len()
    }

    fn find_resident(&self, list: &Range<usize>, value: VReg) -> Option<Resident> {
        let list = &self.residents[list.clone()];
        list.binary_search_by_key(&value, |resident| resident.value).ok().map(|index| list[index])
    }

    fn is_live(&self, value: VReg) -> bool {
        self.next_use[value.index()] != DEAD
    }

    /// Where to fetch a value that has this home. Repeating is preferred to copying, since the first definition
    /// may then go unread.
    fn source(&mut self, value: VReg, home: Option<Reg>, to: Place) -> Option<Source> {
        let repeat_is_direct = matches!(to, Place::Reg(reg) if Some(reg) != home && self.program.allows(value, reg));
        match (self.program.kind(value), home) {
            (Kind::Undefined, _) => None,
            (Kind::Repeatable, _) if home.is_none() || repeat_is_direct => Some(Source::Repeat(value)),
            (_, Some(reg)) => Some(Source::At(Place::Reg(reg))),
            (_, None) => Some(Source::At(Place::Slot(self.out.slot_of(&self.plan.webs, value)))),
        }
    }

    fn queue_copy(&mut self, value: VReg, from: Source, to: Reg, cause: Cause, at: Origin) {
        self.shuffler.transfers.push(Transfer { value, from, to: Place::Reg(to), cause, at, is_spill: false });
    }

    fn queue_spill(&mut self, value: VReg, from: Reg, (cause, at): (Cause, Origin)) {
        let to = Place::Slot(self.out.slot_of(&self.plan.webs, value));
        let from = Source::At(Place::Reg(from));
        self.shuffler.transfers.push(Transfer { value, from, to, cause, at, is_spill: true });
    }

    /// Emits the queued transfers, around the values that have homes.
    fn flush_copies(&mut self, at: Origin) -> Result<(), String> {
        if self.shuffler.transfers.is_empty() {
            return Ok(());
        }
        let kept = self.homes.all().map(|(value, reg)| {
            let place = Place::Reg(reg);
            Transfer { value, from: Source::At(place), to: place, cause: Cause::Displaced(reg), at, is_spill: false }
        });
        self.shuffler.run(self.out, self.block, kept)
    }

    fn pressure_cause(&self, value: VReg, live_units: &PerBank) -> Cause {
        let class = self.program.class(value);
        let live = live_units[self.program.bank(value)].div_ceil(class.width.into());
        Cause::SpillPressure { live, available: class.order.len() as u32 }
    }
}
