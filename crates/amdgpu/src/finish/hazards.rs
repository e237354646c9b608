//! Pairs of instructions that the hardware does not keep apart by itself.

use super::watch::{Remedy, Watcher, watch};
use crate::hardware::code::{Field, number, read, written};
use crate::hardware::registers::{EXEC, NULL, VCC, is_vector};
use crate::hardware::table::{Cost, Form, Kind, Row, isa};
use crate::hardware::{Chip, Generation, code, ops, registers};
use crate::subtarget::Context;
use whyasm_codegen::mir::{Function, Inst, Reg, RegSet};
use whyasm_rules::{Op, PassRule, pass_rules};

pass_rules! {
    STATES = required Finish "amdgpu.hazard.wait-states" "On gfx900 some results reach their readers a few instructions late, and nothing stalls for them.";
    CLAUSE = required Finish "amdgpu.hazard.clause" "Loads in a row may all run again after a page fault, so none may overwrite another's address.";
    OVERWRITE = required Finish "amdgpu.hazard.overwrite" "On gfx1010 a memory instruction reads its scalar registers late, and one that overwrites them must wait.";
    BRANCH = required Finish "amdgpu.hazard.branch" "On gfx1010 accesses to local and to other memory can pass each other when a branch lies between them.";
    FORWARDING = required Finish "amdgpu.hazard.forwarding" "On gfx1100 some results are handed on to their readers before they are complete.";
}

/// What `s_waitcnt_depctr` can wait for.
pub const DEPENDENCIES: [&str; 5] =
    ["depctr_vm_vsrc(0)", "depctr_va_vdst(0)", "depctr_sa_sdst(0)", "depctr_va_vcc(0)", "depctr_va_sdst(0)"];

const MEMORY_SOURCES: usize = 0;
const VECTOR_RESULTS: usize = 1;
pub const SCALAR_RESULTS: usize = 2;
/// The writers of a mask, each with a wait of its own from here on: a scalar instruction, a vector one that writes vcc,
/// and one that writes another register.
const MASK_WRITERS: usize = 2;
/// The instructions that must lie between a vector instruction's write of a scalar register and these readers.
const BEFORE_MEMORY: usize = 5;
const BEFORE_VECTOR_UNIT: usize = 4;
/// The vector instructions after which gfx1100 has surely finished an earlier one.
const FORWARDED: usize = 6;

#[derive(Clone, Default, PartialEq)]
struct Recent {
    /// By how many instructions ago, the scalar registers that vector instructions wrote.
    scalar_results: [RegSet; BEFORE_MEMORY],
    /// What the last instruction, a wide store, may still read.
    store_data: RegSet,
    /// For scalar and vector memory: what the accesses in a row have read and written.
    clauses: [(RegSet, RegSet); 2],
    /// The scalar registers that vector and scalar accesses may not have read yet.
    vector_sources: RegSet,
    scalar_sources: RegSet,
    /// For local and other memory: the last access was to it; and a branch has come since.
    accessed: [bool; 2],
    branched: [bool; 2],
    /// By how many vector instructions ago, the results of transcendental ones.
    slow_results: [RegSet; FORWARDED],
    /// In a wave of 64: the scalars read as masks, those of them written since, and that exec has changed.
    masks: RegSet,
    rewritten_masks: [RegSet; 3],
    has_switched: bool,
}

#[derive(Clone, PartialEq)]
struct Hazards {
    chip: Chip,
    recent: Recent,
}

pub fn insert(cx: &mut Context, function: &mut Function) {
    watch(cx, function, Hazards { chip: cx.target.chip, recent: Recent::default() });
}

fn shared(a: RegSet, b: RegSet) -> Option<Reg> {
    (a & b).units().next()
}

fn scalars(set: RegSet) -> RegSet {
    set.units().filter(|&reg| !is_vector(reg)).collect()
}

fn age<const N: usize>(history: &mut [RegSet; N], newest: RegSet) {
    history.rotate_right(1);
    history[0] = newest;
}

/// An instruction as the hazards see it.
struct Seen<'a> {
    inst: &'a Inst,
    row: Option<&'static Row>,
    form: Form,
    reads: RegSet,
    writes: RegSet,
}

impl<'a> Seen<'a> {
    fn new(inst: &'a Inst) -> Self {
        let (row, (reads, writes)) = (code::row_of(inst), code::touched(inst));
        // An address is made in steps, which read what the first has written.
        let reads = if code::op_of(inst) == Some(ops::ADDRESS) { reads | writes } else { reads };
        Self { inst, row, form: row.map_or(Form::Sop1, |row| row.form), reads, writes }
    }

    fn is(&self, op: Op) -> bool {
        self.row.is_some_and(|row| row.op == op)
    }

    fn has_number(&self, index: usize, value: i64) -> bool {
        code::fields(self.inst).get(index) == Some(&Field::Number(value))
    }

    fn waits_for(&self, dependency: usize) -> bool {
        self.is(isa::S_WAITCNT_DEPCTR) && self.has_number(0, dependency as i64)
    }

    /// 0 for local memory, and 1 for all that goes through the vector cache.
    fn side(&self) -> Option<usize> {
        (self.form == Form::Ds || self.form.is_vector_memory()).then_some(usize::from(self.form != Form::Ds))
    }
}

impl Hazards {
    /// 0 for scalar memory and 1 for vector memory, where page faults replay accesses.
    fn clause(&self, seen: &Seen) -> Option<usize> {
        match self.chip.generation {
            _ if !self.chip.may_replay() => None,
            _ if seen.form == Form::Smem => Some(0),
            Generation::Gfx9 if seen.form.is_vector_memory() => Some(1),
            _ => None,
        }
    }

    fn remedy(&self, seen: &Seen) -> Option<Remedy> {
        let (recent, &Seen { form, reads, writes, .. }) = (&self.recent, seen);
        let remedy = |rule: &'static PassRule, op, fields: &[code::Operands], reason: String| {
            Some(Remedy { inst: code::instruction(op, fields.iter().cloned(), seen.inst.origin), rule, reason })
        };
        let wait =
            |rule, dependency: usize, reason| remedy(rule, isa::S_WAITCNT_DEPCTR, &[number(dependency as i64)], reason);
        let name = |reg| registers::name(reg, 1);
        if self.chip.generation < Generation::Gfx10 {
            let (needed, read) = match seen.row.and_then(|row| row.sources.last()) {
                Some(Kind::Vcc) if form.is_vector_alu() => (BEFORE_VECTOR_UNIT, VCC.span(2).collect()),
                Some(Kind::S32) => (BEFORE_VECTOR_UNIT, reads - EXEC.span(2).collect()),
                _ if form.is_vector_memory() => (BEFORE_MEMORY, reads),
                _ => (0, reads),
            };
            if let Some((since, reg)) =
                (0..needed).find_map(|since| Some((since, shared(recent.scalar_results[since], read)?)))
            {
                let reason = format!(
                    "a vector instruction wrote {}, and {needed} must lie between that and this reader, not {since}",
                    name(reg)
                );
                return remedy(&STATES, isa::S_NOP, &[number((needed - since - 1) as i64)], reason);
            }
            if let Some(reg) = shared(recent.store_data, writes).filter(|_| form.is_vector_alu()) {
                return remedy(
                    &STATES,
                    isa::S_NOP,
                    &[number(0)],
                    format!("the wide store before it may still read {}", name(reg)),
                );
            }
        }
        if let Some((read, loaded)) =
            self.clause(seen).map(|kind| recent.clauses[kind]).filter(|(_, loaded)| !loaded.is_empty())
        {
            let reason = match shared(read | reads, loaded | writes) {
                _ if writes.is_empty() => Some("the store could change what the loads before it read".to_owned()),
                reg => reg.map(|reg| format!("{} is both an address and a result", name(reg))),
            };
            if let Some(reason) = reason {
                return remedy(&CLAUSE, isa::S_NOP, &[number(0)], reason);
            }
        }
        if let Some(reg) = shared(recent.vector_sources, writes).filter(|_| form.is_scalar_alu() || form == Form::Smem)
        {
            return wait(&OVERWRITE, MEMORY_SOURCES, format!("a vector access may not have read {} yet", name(reg)));
        }
        if let Some(reg) = shared(recent.scalar_sources, writes).filter(|_| form.is_vector_alu()) {
            let reason =
                format!("a scalar load may not have read {} yet, and any scalar instruction waits for that", name(reg));
            return remedy(&OVERWRITE, isa::S_MOV_B32, &[written(NULL, 1), number(0)], reason);
        }
        if seen.side().is_some_and(|side| recent.branched[1 - side]) {
            return remedy(
                &BRANCH,
                isa::S_WAITCNT_VSCNT,
                &[read(NULL, 1), number(0)],
                "the last access was to the other kind of memory".into(),
            );
        }
        if let Some(reg) =
            recent.slow_results.iter().find_map(|&slow| shared(slow, reads)).filter(|_| form.is_vector_alu())
        {
            return wait(
                &FORWARDING,
                VECTOR_RESULTS,
                format!("{} comes from the slow unit for approximations", name(reg)),
            );
        }
        if recent.has_switched && form.is_vector_alu() && reads.units().filter(|&reg| is_vector(reg)).count() > 1 {
            return wait(
                &FORWARDING,
                VECTOR_RESULTS,
                "its sources may have been written under different values of exec".into(),
            );
        }
        let (writer, reg) = (0..3).find_map(|writer| Some((writer, shared(recent.rewritten_masks[writer], reads)?)))?;
        wait(
            &FORWARDING,
            MASK_WRITERS + writer,
            format!("{} was read as a lane mask, and then written again", name(reg)),
        )
    }

    fn pass(&mut self, seen: &Seen) {
        let (&Seen { form, reads, writes, .. }, none) = (seen, RegSet::default());
        let (clause, recent, generation) = (self.clause(seen), &mut self.recent, self.chip.generation);
        for (kind, known) in recent.clauses.iter_mut().enumerate() {
            *known = if clause == Some(kind) { (known.0 | reads, known.1 | writes) } else { (none, none) };
        }
        if generation < Generation::Gfx10 {
            let fields = code::fields(seen.inst);
            let states = if let (true, Some(&Field::Number(more))) = (seen.is(isa::S_NOP), fields.first()) {
                more + 1
            } else {
                1
            };
            (0..states).for_each(|_| {
                age(&mut recent.scalar_results, if form.is_vector_alu() { scalars(writes) } else { none })
            });
            let is_wide_store =
                form.is_vector_memory() && seen.row.is_some_and(|row| row.sources.iter().any(|kind| kind.bits() > 64));
            recent.store_data = if is_wide_store { reads } else { none };
        } else if generation == Generation::Gfx10 {
            if form.is_vector_alu() || seen.waits_for(MEMORY_SOURCES) {
                recent.vector_sources = none;
            } else if form.is_vector_memory() || form == Form::Ds {
                recent.vector_sources = recent.vector_sources | scalars(reads);
            }
            if form == Form::Smem {
                recent.scalar_sources = recent.scalar_sources | reads;
            } else if matches!(form, Form::Sop1 | Form::Sop2 | Form::Sopc)
                || seen.is(isa::S_WAITCNT) && seen.has_number(2, 0)
            {
                recent.scalar_sources = none;
            }
            if seen.side().is_some() || seen.is(isa::S_WAITCNT_VSCNT) {
                (recent.accessed, recent.branched) = ([0, 1].map(|side| seen.side() == Some(side)), [false; 2]);
            }
        } else {
            if seen.waits_for(VECTOR_RESULTS) || form.is_vector_memory() || form == Form::Ds {
                (recent.slow_results, recent.has_switched) = Default::default();
            } else if form.is_vector_alu() {
                age(
                    &mut recent.slow_results,
                    if seen.row.is_some_and(|row| row.cost == Cost::Transcendental) { writes } else { none },
                );
            }
            if self.chip.lanes == 64 {
                recent.follow_masks(seen);
                recent.has_switched |= form.is_scalar_alu() && writes.contains(EXEC);
            }
        }
    }
}

impl Recent {
    fn follow_masks(&mut self, seen: &Seen) {
        if let Some(writer) = (0..3).find(|writer| seen.waits_for(MASK_WRITERS + writer)) {
            self.rewritten_masks[writer] = RegSet::default();
        }
        // The writers have different waits, so a second write of a mask needs its own.
        let watched = self.rewritten_masks.iter().fold(self.masks, |all, &rewritten| all | rewritten);
        let is_vector_alu = seen.form.is_vector_alu();
        let writer = if !is_vector_alu { 0 } else { 2 - usize::from(seen.writes.overlaps(VCC, 2)) };
        self.rewritten_masks[writer] = self.rewritten_masks[writer] | watched & seen.writes;
        self.masks = self.masks - seen.writes;
        if is_vector_alu && seen.row.is_some_and(|row| matches!(row.sources.last(), Some(Kind::Mask | Kind::Vcc))) {
            self.masks = self.masks | (scalars(seen.reads) - EXEC.span(2).collect());
        }
    }
}

impl Watcher for Hazards {
    fn merge(&mut self, other: &Self) {
        fn sets(recent: &mut Recent) -> impl Iterator<Item = &mut RegSet> {
            let singles =
                [&mut recent.store_data, &mut recent.vector_sources, &mut recent.scalar_sources, &mut recent.masks];
            let clauses = recent.clauses.iter_mut().flat_map(|(read, loaded)| [read, loaded]);
            singles
                .into_iter()
                .chain(clauses)
                .chain(&mut recent.rewritten_masks)
                .chain(&mut recent.scalar_results)
                .chain(&mut recent.slow_results)
        }
        let (own, mut other) = (&mut self.recent, other.recent.clone());
        sets(own).zip(sets(&mut other)).for_each(|(own, other)| *own = *own | *other);
        own.accessed = [0, 1].map(|side| own.accessed[side] || other.accessed[side]);
        own.branched = [0, 1].map(|side| own.branched[side] || other.branched[side]);
        own.has_switched |= other.has_switched;
    }

    fn step(&mut self, inst: &Inst, _: Option<&Context>) -> Vec<Remedy> {
        let mut remedies = Vec::new();
        if code::row_of(inst).is_some() || matches!(code::op_of(inst), Some(ops::ADDRESS | ops::EPILOG)) {
            let seen = Seen::new(inst);
            // Each remedy ends the hazard that it is for.
            while let Some(remedy) = self.remedy(&seen) {
                self.pass(&Seen::new(&remedy.inst));
                remedies.push(remedy);
            }
            self.pass(&seen);
        }
        remedies
    }

    /// Any block may end in a branch, once it is laid out.
    fn leave_block(&mut self) {
        self.recent.branched = self.recent.accessed;
    }
}
