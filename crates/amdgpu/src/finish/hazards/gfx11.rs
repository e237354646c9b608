//! The hazards of gfx1100.

use super::{FORWARDING, History, MASK_WRITERS, Seen, VECTOR_RESULTS, age, last_to, name, scalars, shared, unite};
use crate::finish::teller::Teller;
use crate::finish::watch::Remedy;
use crate::hardware::registers::{EXEC, VCC, is_vector};
use crate::hardware::table::{Cost, Form, Kind};
use whyasm_codegen::mir::RegSet;

/// The vector instructions after which it has surely finished an earlier one.
const FORWARDED: usize = 6;

#[derive(Clone, Default, PartialEq)]
pub struct Recent {
    /// By how many vector instructions ago, the results of transcendental ones.
    slow_results: [RegSet; FORWARDED],
    /// In a wave of 64: the scalars read as masks, those of them written since, and that exec has changed.
    masks: RegSet,
    rewritten_masks: [RegSet; 3],
    has_switched: bool,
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

impl History for Recent {
    fn remedy(&self, seen: &Seen) -> Option<Remedy> {
        let (is_vector_alu, reads) = (seen.form.is_vector_alu(), seen.reads);
        if is_vector_alu && let Some(reg) = self.slow_results.iter().find_map(|&slow| shared(slow, reads)) {
            let reason = |teller: Teller, own: &str| {
                let writer = last_to(teller, true, reg, "an instruction", Form::is_vector_alu);
                format!(
                    "{own} reads {}, which {writer} gives. On gfx1100 an approximation's result may be handed on before it is complete, so the wave waits for it.",
                    name(reg)
                )
            };
            return Some(seen.after_wait(&FORWARDING, VECTOR_RESULTS, reason));
        } else if seen.chip.lanes == 32 {
            return None;
        } else if is_vector_alu && self.has_switched && reads.units().filter(|&reg| is_vector(reg)).count() > 1 {
            let reason = |teller: Teller, own: &str| {
                let switch = last_to(teller, true, EXEC, "an instruction", Form::is_scalar_alu);
                format!(
                    "{own} may read one register from before {switch} changed exec, and one from after. With 64 lanes gfx1100 can mix those up, so the wave waits for both."
                )
            };
            return Some(seen.after_wait(&FORWARDING, VECTOR_RESULTS, reason));
        }
        let (writer, reg) = (0..3).find_map(|writer| Some((writer, shared(self.rewritten_masks[writer], reads)?)))?;
        let reason = |teller: Teller, own: &str| {
            let writer = last_to(teller, true, reg, "an instruction", |_| true);
            format!(
                "{own} reads {}, which served as a lane mask until {writer} wrote it. With 64 lanes gfx1100 could give the old value, so the wave waits for the write.",
                name(reg)
            )
        };
        Some(seen.after_wait(&FORWARDING, MASK_WRITERS + writer, reason))
    }

    fn pass(&mut self, seen: &Seen) {
        let form = seen.form;
        if seen.waits_for(VECTOR_RESULTS) || form.is_vector_memory() || form == Form::Ds {
            (self.slow_results, self.has_switched) = Default::default();
        } else if form.is_vector_alu() {
            let is_slow = seen.row.is_some_and(|row| row.cost == Cost::Transcendental);
            age(&mut self.slow_results, if is_slow { seen.writes } else { RegSet::default() });
        }
        if seen.chip.lanes == 64 {
            self.follow_masks(seen);
            self.has_switched |= form.is_scalar_alu() && seen.writes.contains(EXEC);
        }
    }

    fn merge(&mut self, other: &Self) {
        unite(&mut self.slow_results, &other.slow_results);
        unite(&mut self.rewritten_masks, &other.rewritten_masks);
        self.masks = self.masks | other.masks;
        self.has_switched |= other.has_switched;
    }
}
