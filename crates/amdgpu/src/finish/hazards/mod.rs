//! Pairs of instructions that the hardware does not keep apart by itself.

mod gfx10;
mod gfx11;
mod gfx9;

use super::teller::Teller;
use super::watch::{Remedy, Watcher, watch};
use crate::hardware::code::{Field, number};
use crate::hardware::table::{Form, Row, isa};
use crate::hardware::{Chip, Generation, code, ops, registers};
use crate::subtarget::Context;
use std::sync::LazyLock;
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
static SCALARS: LazyLock<RegSet> = LazyLock::new(|| Reg(0).span(registers::vector(0).0).collect());

pub fn insert(cx: &mut Context, function: &mut Function) {
    let chip = cx.target.chip;
    match chip.generation {
        Generation::Gfx11 => watch(cx, function, Hazards { chip, recent: gfx11::Recent::default() }),
        Generation::Gfx10 => watch(cx, function, Hazards { chip, recent: gfx10::Recent::default() }),
        _ => watch(cx, function, Hazards { chip, recent: gfx9::Recent::default() }),
    }
}

/// What one generation must remember of the last instructions.
trait History: Clone + PartialEq {
    /// What must go before an instruction, if anything.
    fn remedy(&self, seen: &Seen) -> Option<Remedy>;
    fn pass(&mut self, seen: &Seen);
    fn merge(&mut self, other: &Self);
    fn pass_branch(&mut self) {}
}

#[derive(Clone, PartialEq)]
struct Hazards<H> {
    chip: Chip,
    recent: H,
}

impl<H: History> Watcher for Hazards<H> {
    fn merge(&mut self, other: &Self) {
        self.recent.merge(&other.recent);
    }

    fn step(&mut self, inst: &Inst, teller: Option<Teller>, remedies: &mut Vec<Remedy>) {
        if code::row_of(inst).is_some() || matches!(code::op_of(inst), Some(ops::ADDRESS | ops::EPILOG)) {
            let seen = Seen::new(self.chip, inst, teller);
            // Each remedy ends the hazard that it is for.
            while let Some(remedy) = self.recent.remedy(&seen) {
                self.recent.pass(&Seen::new(self.chip, &remedy.inst, None));
                remedies.push(remedy);
            }
            self.recent.pass(&seen);
        }
    }

    fn pass_branch(&mut self) {
        self.recent.pass_branch();
    }
}

/// An instruction as the hazards see it.
struct Seen<'a> {
    chip: Chip,
    /// With one, its remedies get reasons.
    teller: Option<Teller<'a>>,
    inst: &'a Inst,
    row: Option<&'static Row>,
    form: Form,
    reads: RegSet,
    writes: RegSet,
}

impl<'a> Seen<'a> {
    fn new(chip: Chip, inst: &'a Inst, teller: Option<Teller<'a>>) -> Self {
        let (row, (reads, writes)) = (code::row_of(inst), code::touched(inst));
        // An address is made in steps, which read what the first has written.
        let reads = if code::op_of(inst) == Some(ops::ADDRESS) { reads | writes } else { reads };
        Self { chip, teller, inst, row, form: row.map_or(Form::Sop1, |row| row.form), reads, writes }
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

    /// The remedy that puts it after another instruction. `reason` is given this one's name.
    fn after<const N: usize>(
        &self,
        rule: &'static PassRule,
        op: Op,
        fields: [code::Operands; N],
        reason: impl FnOnce(Teller, &str) -> String,
    ) -> Remedy {
        let tell = |teller: Teller| {
            [reason(teller, &teller.instruction(self.inst, "below")), "avoid a hardware hazard".to_owned()]
        };
        let [reason, caption] = self.teller.map(tell).unwrap_or_default();
        Remedy { inst: code::instruction(op, fields, self.inst.origin), rule, reason, caption }
    }

    fn after_wait(
        &self,
        rule: &'static PassRule,
        dependency: usize,
        reason: impl FnOnce(Teller, &str) -> String,
    ) -> Remedy {
        self.after(rule, isa::S_WAITCNT_DEPCTR, [number(dependency as i64)], reason)
    }
}

/// What the accesses in a row have read and written, where a page fault replays them all.
#[derive(Clone, Copy, Default, PartialEq)]
struct Clause {
    read: RegSet,
    loaded: RegSet,
}

impl Clause {
    /// For an access that would continue it.
    fn remedy(&self, seen: &Seen) -> Option<Remedy> {
        let both = shared(self.read | seen.reads, self.loaded | seen.writes).filter(|_| !seen.writes.is_empty());
        let reason = |teller: Teller, own: &str| {
            let clash = match both {
                Some(reg) => format!("{} is both an address and a result among them", name(reg)),
                None => "the store could change what a load has read".to_owned(),
            };
            let other = teller.last("a load", |inst| code::row_of(inst).is_some_and(|row| ops::is_memory(row.form)));
            format!(
                "After a page fault, accesses in a row all run again, and {clash}. So a nop parts {own} from {other}."
            )
        };
        let must_end = !self.loaded.is_empty() && (both.is_some() || seen.writes.is_empty());
        must_end.then(|| seen.after(&CLAUSE, isa::S_NOP, [number(0)], reason))
    }

    fn pass(&mut self, seen: &Seen, is_member: bool) {
        *self = match is_member && seen.chip.may_replay() {
            true => Self { read: self.read | seen.reads, loaded: self.loaded | seen.writes },
            false => Self::default(),
        };
    }

    fn merge(&mut self, other: &Self) {
        *self = Self { read: self.read | other.read, loaded: self.loaded | other.loaded };
    }
}

/// The last instruction of a kind that has written a register, or else read it.
fn last_to(teller: Teller, writes: bool, reg: Reg, kind: &str, fits: impl Fn(Form) -> bool) -> String {
    teller.last(kind, |inst| {
        let (read, written) = code::touched(inst);
        code::row_of(inst).is_some_and(|row| fits(row.form)) && if writes { written } else { read }.contains(reg)
    })
}

fn shared(a: RegSet, b: RegSet) -> Option<Reg> {
    Some(a & b).filter(|both| !both.is_empty())?.units().next()
}

fn scalars(set: RegSet) -> RegSet {
    set & *SCALARS
}

fn name(reg: Reg) -> String {
    registers::name(reg, 1)
}

fn age<const N: usize>(history: &mut [RegSet; N], newest: RegSet) {
    history.copy_within(..N - 1, 1);
    history[0] = newest;
}

fn unite(own: &mut [RegSet], other: &[RegSet]) {
    own.iter_mut().zip(other).for_each(|(own, &other)| *own = *own | other);
}
