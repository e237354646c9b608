//! Waits for loads. The hardware only counts the accesses that are under way, and the code must wait for a count.

use super::watch::{Remedy, Watcher, watch};
use crate::hardware::code::{Field, number, read};
use crate::hardware::ops::{CHANGEABLE, VOLATILE};
use crate::hardware::registers::NULL;
use crate::hardware::table::{ATOMIC, Form, STORE, isa};
use crate::hardware::{Generation, code, ops, registers};
use crate::subtarget::Context;
use smallvec::SmallVec;
use whyasm_codegen::emit::plain_inst;
use whyasm_codegen::mir::{Function, Inst, Origin, Reg};
use whyasm_codegen::mir::{Opcode, Operand};
use whyasm_codegen::view::View;
use whyasm_rules::{PassRule, pass_rules};

pass_rules! {
    LOAD = required Finish "amdgpu.wait.load" "A register that a load will write is neither read nor written until the count of accesses under way shows that the load is done.";
    ORDER = required Finish "amdgpu.wait.order" "A volatile access, a fence, a barrier, a call or a return waits until earlier accesses are done, and a store until no scalar load could still read the old value.";
    ENTRY = required Finish "amdgpu.wait.entry" "A function's arguments may still be on their way from its caller's loads, so it starts by waiting for them all.";
}

/// In the order in which `s_waitcnt` prints them.
pub const COUNTERS: [&str; 3] = ["vmcnt", "expcnt", "lgkmcnt"];
const VECTOR_MEMORY: usize = 0;
const EXPORT: usize = 1;
const OTHER_MEMORY: usize = 2;
/// The highest counts that every generation can wait for.
const HIGHEST: [u8; 3] = [14, 6, 14];

/// Registers that an access has not finished with.
#[derive(Clone, Copy, PartialEq)]
struct Pending {
    first: Reg,
    width: u16,
    counter: usize,
    /// How many accesses have been counted since, at least.
    later: u8,
    origin: Origin,
}

#[derive(Clone, PartialEq)]
struct Waits {
    generation: Generation,
    pending: SmallVec<[Pending; 8]>,
    /// For each counter: it may not be zero; its accesses may end in any order; a volatile one has just begun.
    is_busy: [bool; 3],
    is_unordered: [bool; 3],
    is_due: [bool; 3],
    /// Likewise for the count of stores, where they have their own.
    stores: (bool, bool),
    reads_changeable: bool,
}

fn waitcnt(counts: [Option<u8>; 3]) -> Inst {
    let fields = counts.map(|count| Operand::Imm(count.map_or(-1, i64::from)));
    plain_inst(Opcode::Target(isa::S_WAITCNT.0), fields, Origin::Unexplained)
}

pub fn insert(cx: &mut Context, function: &mut Function) {
    let (generation, idle) = (cx.target.chip.generation, [false; 3]);
    let start = Waits {
        generation,
        pending: SmallVec::new(),
        is_busy: idle,
        is_unordered: idle,
        is_due: idle,
        stores: (!cx.target.abi.entry.is_launched() && generation >= Generation::Gfx10, false),
        reads_changeable: false,
    };
    watch(cx, function, start);
    if !cx.target.abi.entry.is_launched()
        && let Some(fired) = cx.decide(cx.attempt(&ENTRY))
    {
        function.blocks[0].insts.insert(0, Inst { origin: fired.origin(), ..waitcnt([Some(0); 3]) });
    }
}

impl Waits {
    fn describe(&self, view: View, pending: &Pending) -> String {
        let (registers, counter) = (registers::name(pending.first, pending.width), COUNTERS[pending.counter]);
        let load =
            pending.origin.node().map_or("a reload".to_owned(), |node| format!("the load of {}", view.name_of(node)));
        let order = match pending.later {
            _ if self.is_unordered[pending.counter] => {
                format!("scalar and flat loads may end in any order, so {counter} must reach 0")
            }
            0 => format!("it is the last that {counter} counts"),
            later => format!("the {later} after it may still be under way"),
        };
        if pending.counter == EXPORT {
            format!("a store may still read {registers}")
        } else {
            format!("{registers} comes from {load}, and {order}")
        }
    }

    fn count(&mut self, counter: usize, fields: &[Field], origin: Origin, is_held: impl Fn(Field) -> bool) {
        for pending in self.pending.iter_mut().filter(|pending| pending.counter == counter) {
            pending.later = (pending.later + 1).min(HIGHEST[counter]);
        }
        self.is_busy[counter] = true;
        for &field in fields {
            if let (Field::Registers { first, width, .. }, true) = (field, is_held(field)) {
                self.pending.push(Pending { first, width, counter, later: 0, origin });
            }
        }
    }

    /// Waits for what must be over before an instruction.
    fn settle(&mut self, inst: &Inst, view: Option<View>, remedies: &mut Vec<Remedy>) {
        let (op, row) = (code::op_of(inst), code::row_of(inst));
        let orders_stores = matches!(op, Some(isa::S_BARRIER | ops::FENCE));
        let is_fence = orders_stores || code::is_call(inst) || matches!(op, Some(isa::S_SETPC_B64 | ops::EPILOG));

        let (mut counts, mut reasons, mut rule): (_, _, &'static PassRule) = ([None::<u8>; 3], Vec::new(), &ORDER);
        for pending in &self.pending {
            let is_touched = |(reg, is_written): (Reg, bool)| {
                pending.first.overlaps(pending.width, reg, 1) && (is_written || pending.counter != EXPORT)
            };
            if code::named_units(inst).any(is_touched) {
                let count = if self.is_unordered[pending.counter] { 0 } else { pending.later };
                counts[pending.counter] = Some(counts[pending.counter].map_or(count, |known| known.min(count)));
                reasons.extend(view.map(|view| self.describe(view, pending)));
                rule = &LOAD;
            }
        }
        let overtakes =
            self.reads_changeable && row.is_some_and(|row| row.has(STORE | ATOMIC) && row.form.is_vector_memory());
        let may_wait = overtakes || is_fence || self.is_due != [false; 3];
        for (counter, count) in counts.iter_mut().enumerate().take_while(|_| may_wait) {
            let causes = [
                (self.is_due[counter], "the volatile access must be over first"),
                (is_fence && self.is_busy[counter], "earlier accesses must be over first"),
                (overtakes && counter == OTHER_MEMORY, "the store could overtake a scalar load"),
            ];
            if let Some((_, reason)) = causes.into_iter().find(|cause| cause.0 && *count != Some(0)) {
                *count = Some(0);
                reasons.extend(view.map(|_| reason.to_owned()));
            }
        }

        if counts.iter().any(Option::is_some) {
            self.pending.retain(|pending| counts[pending.counter].is_none_or(|count| pending.later < count));
            for counter in (0..3).filter(|&counter| counts[counter] == Some(0)) {
                (self.is_busy[counter], self.is_unordered[counter], self.is_due[counter]) = (false, false, false);
            }
            self.reads_changeable &= self.is_busy[OTHER_MEMORY];
            reasons.dedup();
            remedies.push(Remedy { inst: waitcnt(counts), rule, reason: reasons.join("; ") });
        }
        if self.stores.1 || self.stores.0 && orders_stores {
            self.stores = (false, false);
            let inst = code::instruction(isa::S_WAITCNT_VSCNT, [read(NULL, 1), number(0)], inst.origin);
            remedies.push(Remedy {
                inst,
                rule: &ORDER,
                reason: view.map_or("", |_| "stores have a count of their own, and must be over first").into(),
            });
        }
    }

    fn start(&mut self, inst: &Inst) {
        self.stores.0 |= code::is_call(inst) && self.generation >= Generation::Gfx10;
        let Some(row) = code::row_of(inst).filter(|row| ops::is_memory(row.form) && !inst.operands.is_empty()) else {
            return;
        };
        let (fields, details) = (code::fields(inst), code::details(inst));
        let is_loaded = |field| matches!(field, Field::Registers { is_written: true, .. });
        if row.form.is_vector_memory() && !fields.iter().copied().any(is_loaded) && self.generation >= Generation::Gfx10
        {
            self.stores = (true, details.has(VOLATILE));
        } else if row.form.is_vector_memory() {
            self.count(VECTOR_MEMORY, &fields, inst.origin, is_loaded);
            self.is_unordered[VECTOR_MEMORY] |= row.form == Form::Flat;
            self.is_due[VECTOR_MEMORY] |= details.has(VOLATILE);
        }
        if matches!(row.form, Form::Smem | Form::Ds | Form::Flat) {
            self.count(OTHER_MEMORY, &fields, inst.origin, is_loaded);
            self.is_unordered[OTHER_MEMORY] |= row.form != Form::Ds;
        }
        if row.has(STORE) && self.generation == Generation::Gfx6 {
            self.count(EXPORT, &fields[..1], inst.origin, |_| true);
        }
        self.reads_changeable |= details.has(CHANGEABLE);
    }
}

impl Watcher for Waits {
    fn merge(&mut self, other: &Self) {
        let own = std::mem::replace(&mut self.pending, other.pending.clone());
        for pending in own {
            match self.pending.iter_mut().find(|known| {
                (known.first, known.width, known.counter) == (pending.first, pending.width, pending.counter)
            }) {
                Some(known) => known.later = known.later.min(pending.later),
                None => self.pending.push(pending),
            }
        }
        for (own, other) in [
            (&mut self.is_busy, other.is_busy),
            (&mut self.is_unordered, other.is_unordered),
            (&mut self.is_due, other.is_due),
        ] {
            *own = std::array::from_fn(|counter| own[counter] || other[counter]);
        }
        self.stores = (self.stores.0 || other.stores.0, self.stores.1 || other.stores.1);
        self.reads_changeable |= other.reads_changeable;
    }

    fn step(&mut self, inst: &Inst, view: Option<View>, remedies: &mut Vec<Remedy>) {
        if self.is_busy != [false; 3] || self.stores != (false, false) {
            self.settle(inst, view, remedies);
        }
        self.start(inst);
    }
}
