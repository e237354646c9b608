//! The hazards of gfx900 and those before it.

use super::{Clause, History, STATES, Seen, age, last_to, name, scalars, shared, unite};
use crate::finish::watch::Remedy;
use crate::hardware::code::number;
use crate::hardware::registers::{EXEC, VCC};
use crate::hardware::table::{Form, Kind, Row, isa};
use whyasm_codegen::mir::Operand;
use whyasm_codegen::mir::RegSet;

/// The instructions that must lie between a vector instruction's write of a scalar register and these readers.
const BEFORE_MEMORY: usize = 5;
const BEFORE_VECTOR_UNIT: usize = 4;

#[derive(Clone, Default, PartialEq)]
pub struct Recent {
    /// By how many instructions ago, the scalar registers that vector instructions wrote.
    scalar_results: [RegSet; BEFORE_MEMORY],
    /// What the last instruction, a wide store, may still read.
    store_data: RegSet,
    scalar_clause: Clause,
    vector_clause: Clause,
}

impl Recent {
    fn late_scalar(&self, seen: &Seen) -> Option<Remedy> {
        let (needed, read) = match seen.row?.sources.last() {
            Some(Kind::Vcc) if seen.form.is_vector_alu() => (BEFORE_VECTOR_UNIT, VCC.span(2).collect()),
            Some(Kind::S32) => (BEFORE_VECTOR_UNIT, seen.reads - EXEC.span(2).collect()),
            _ if seen.form.is_vector_memory() => (BEFORE_MEMORY, seen.reads),
            _ => return None,
        };
        let (since, reg) = (0..needed).find_map(|since| Some((since, shared(self.scalar_results[since], read)?)))?;
        Some(seen.after(&STATES, isa::S_NOP, [number((needed - since - 1) as i64)], |teller, own| {
            let (writer, gap) = (last_to(teller, true, reg, "an instruction", Form::is_vector_alu), needed - since);
            format!(
                "{writer} writes {}, and {own} may read that only {needed} steps later, as the hardware does not wait. With {since} between so far, this adds {gap}: its operand plus 1.",
                name(reg)
            )
        }))
    }
}

impl History for Recent {
    fn remedy(&self, seen: &Seen) -> Option<Remedy> {
        self.late_scalar(seen).or_else(|| match seen.form {
            Form::Smem => self.scalar_clause.remedy(seen),
            form if form.is_vector_memory() => self.vector_clause.remedy(seen),
            form if form.is_vector_alu() => {
                let reg = shared(self.store_data, seen.writes)?;
                Some(seen.after(&STATES, isa::S_NOP, [number(0)], |teller, own| {
                    let store = last_to(teller, false, reg, "a store", Form::is_vector_memory);
                    format!(
                        "{store} reads its wide data a step late, and {own} overwrites {}, so a nop keeps them apart.",
                        name(reg)
                    )
                }))
            }
            _ => None,
        })
    }

    fn pass(&mut self, seen: &Seen) {
        let (form, none) = (seen.form, RegSet::default());
        self.scalar_clause.pass(seen, form == Form::Smem);
        self.vector_clause.pass(seen, form.is_vector_memory());
        age(&mut self.scalar_results, if form.is_vector_alu() { scalars(seen.writes) } else { none });
        if let (true, &[Operand::Imm(more)]) = (seen.is(isa::S_NOP), &seen.inst.operands[..]) {
            (0..more).for_each(|_| age(&mut self.scalar_results, none));
        }
        let is_wide = |row: &Row| row.sources.iter().any(|kind| kind.bits() > 64);
        self.store_data = if form.is_vector_memory() && seen.row.is_some_and(is_wide) { seen.reads } else { none };
    }

    fn merge(&mut self, other: &Self) {
        unite(&mut self.scalar_results, &other.scalar_results);
        self.store_data = self.store_data | other.store_data;
        self.scalar_clause.merge(&other.scalar_clause);
        self.vector_clause.merge(&other.vector_clause);
    }
}
