//! The hazards of gfx1010.

use super::{BRANCH, Clause, History, MEMORY_SOURCES, OVERWRITE, Seen, last_to, name, scalars, shared};
use crate::finish::teller::Teller;
use crate::finish::watch::Remedy;
use crate::hardware::code;
use crate::hardware::code::{number, read, written};
use crate::hardware::registers::NULL;
use crate::hardware::table::{Form, isa};
use whyasm_codegen::mir::RegSet;

#[derive(Clone, Default, PartialEq)]
pub struct Recent {
    scalar_clause: Clause,
    /// The scalar registers that vector and scalar accesses may not have read yet.
    vector_sources: RegSet,
    scalar_sources: RegSet,
    /// For local and other memory: the last access was to it; and a branch has come since.
    accessed: [bool; 2],
    branched: [bool; 2],
}

/// 0 for local memory, and 1 for all that goes through the vector cache.
fn side(form: Form) -> Option<usize> {
    (form == Form::Ds || form.is_vector_memory()).then_some(usize::from(form != Form::Ds))
}

impl History for Recent {
    fn remedy(&self, seen: &Seen) -> Option<Remedy> {
        if let Some(side) = side(seen.form) {
            let reason = |teller: Teller, own: &str| {
                let [kind, other] = if side == 0 { ["local", "other"] } else { ["other", "local"] };
                let is_other = |inst: &_| code::row_of(inst).and_then(|row| self::side(row.form)) == Some(1 - side);
                let earlier = teller.last("an access", is_other);
                format!(
                    "On gfx1010 {own}, in {kind} memory, could overtake {earlier}, in {other} memory, if a branch lies between them. This wait keeps them in order."
                )
            };
            self.branched[1 - side]
                .then(|| seen.after(&BRANCH, isa::S_WAITCNT_VSCNT, [read(NULL, 1), number(0)], reason))
        } else if seen.form.is_vector_alu() {
            let reg = shared(self.scalar_sources, seen.writes)?;
            Some(seen.after(&OVERWRITE, isa::S_MOV_B32, [written(NULL, 1), number(0)], |teller, own| {
                let load = last_to(teller, false, reg, "a scalar load", |form| form == Form::Smem);
                format!("On gfx1010 {load} may not have read {} yet, and {own} overwrites that. A scalar move waits for the read, so this one is added, which changes nothing.", name(reg))
            }))
        } else if seen.form == Form::Smem
            && let Some(remedy) = self.scalar_clause.remedy(seen)
        {
            Some(remedy)
        } else {
            let reg = shared(self.vector_sources, seen.writes)?;
            let reason = |teller: Teller, own: &str| {
                let access = last_to(teller, false, reg, "a memory access", |form| side(form).is_some());
                format!(
                    "On gfx1010 {access} may not have read {} yet, and {own} overwrites that, so the wave waits until it has.",
                    name(reg)
                )
            };
            Some(seen.after_wait(&OVERWRITE, MEMORY_SOURCES, reason))
        }
    }

    fn pass(&mut self, seen: &Seen) {
        let (form, side) = (seen.form, side(seen.form));
        self.scalar_clause.pass(seen, form == Form::Smem);
        if form.is_vector_alu() || seen.waits_for(MEMORY_SOURCES) {
            self.vector_sources = RegSet::default();
        } else if side.is_some() {
            self.vector_sources = self.vector_sources | scalars(seen.reads);
        }
        if form == Form::Smem {
            self.scalar_sources = self.scalar_sources | seen.reads;
        } else if matches!(form, Form::Sop1 | Form::Sop2 | Form::Sopc)
            || seen.is(isa::S_WAITCNT) && seen.has_number(2, 0)
        {
            self.scalar_sources = RegSet::default();
        }
        if side.is_some() || seen.is(isa::S_WAITCNT_VSCNT) {
            (self.accessed, self.branched) = ([0, 1].map(|own| side == Some(own)), [false; 2]);
        }
    }

    fn merge(&mut self, other: &Self) {
        self.scalar_clause.merge(&other.scalar_clause);
        self.vector_sources = self.vector_sources | other.vector_sources;
        self.scalar_sources = self.scalar_sources | other.scalar_sources;
        self.accessed = [0, 1].map(|side| self.accessed[side] || other.accessed[side]);
        self.branched = [0, 1].map(|side| self.branched[side] || other.branched[side]);
    }

    fn pass_branch(&mut self) {
        self.branched = self.accessed;
    }
}
