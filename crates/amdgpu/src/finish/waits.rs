//! Waits for loads. The hardware only counts the accesses that are under way, and the code must wait for a count.

use super::teller::Teller;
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
use whyasm_codegen::reasons::listed;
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

const ON_ENTRY: &str = "The calling convention lets a caller leave loads under way, even into the arguments' registers. This function cannot know of them, so it first waits until these three counts of pending accesses are 0.";

/// Why a counter must reach 0, though no register is waited for.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    Volatile,
    /// A fence, a barrier, a call or a return.
    Boundary,
    Overtaking,
}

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
        && let Some(fired) = cx.decide(
            cx.attempt(&ENTRY).for_purpose(|| ON_ENTRY.into()).captioned(|| "wait for the caller's loads".into()),
        )
    {
        function.blocks[0].insts.insert(0, Inst { origin: fired.origin(), ..waitcnt([Some(0); 3]) });
    }
}

/// The purpose and the caption of a wait for all accesses of a kind.
fn ordering(teller: Teller, inst: &Inst, order: Order, accesses: &str) -> [String; 2] {
    let next = teller.instruction(inst, "below");
    let purpose = match (order, code::op_of(inst)) {
        (Order::Volatile, _) => {
            "The access above is volatile or atomic, so the wave waits until it is over before it does anything else."
                .to_owned()
        }
        (Order::Overtaking, _) => format!(
            "{next} could change memory that a scalar load has not read yet, so the wave waits until lgkmcnt, the count of those, is 0."
        ),
        (_, Some(ops::FENCE)) => {
            // The last access may be one that the stores' own count leaves out.
            let latest = if accesses == "stores" { String::new() } else { teller.latest_access() };
            let cause = teller.ordering(inst);
            format!(
                "Because of {cause}, other threads may rely on this wave's earlier {accesses}{latest}, so it waits until none is pending."
            )
        }
        (_, Some(isa::S_BARRIER)) => format!(
            "After the barrier other waves may rely on this one's earlier {accesses}, so it waits until none is pending."
        ),
        _ if teller.is_call(inst) => format!(
            "Across a call whyasm keeps no track of pending {accesses}, so before {next} the wave waits until this count of them is 0."
        ),
        _ => format!(
            "The code that runs after the return cannot know of this function's {accesses}, so the wave waits until this count of them is 0."
        ),
    };
    [purpose, format!("wait for earlier {accesses}")]
}

/// So many characters may name the values that a wait is for.
const MAX_AWAITED: usize = 32;

impl Waits {
    /// The purpose and the caption of a wait for loads. `awaited` has each with a register that `inst` touches.
    fn awaiting(
        &self,
        teller: Teller,
        inst: &Inst,
        awaited: &[(Pending, Reg)],
        counts: [Option<u8>; 3],
    ) -> [String; 2] {
        let reader = teller.instruction(inst, "below");
        let is_read = |&&(_, reg): &&(Pending, Reg)| code::named_units(inst).any(|unit| unit == (reg, false));
        let mut values: Vec<String> =
            awaited.iter().filter(is_read).map(|(load, reg)| teller.loaded(load.origin, load.first, *reg)).collect();
        values.dedup();
        // The count's derivation needs its room.
        if values.len() > 1 && teller.view.sentence(&values.concat()).len() > MAX_AWAITED {
            values = vec![format!("{} and more", values[0])];
        }
        let (values, reg) = (listed(values, 2), registers::name(awaited[0].1, 1));
        let (need, caption) = match values.is_empty() {
            true => (format!("{reader} overwrites {reg}, which a pending access may still write or read"), reg),
            false => (format!("{reader} needs {values}, which may not have arrived from memory yet"), values),
        };
        let is_only = counts.iter().flatten().count() == 1;
        let count = |(counter, count): (usize, Option<u8>)| {
            let name = COUNTERS[counter];
            Some(match count? {
                0 if awaited.iter().all(|(load, _)| load.counter != counter) => {
                    format!("other accesses must be over here too, so {name} must fall to 0")
                }
                _ if self.is_unordered[counter] => {
                    let kind =
                        if counter == VECTOR_MEMORY { "a flat access" } else { "a scalar load or a flat access" };
                    format!("{kind} may be pending, which can end out of order, so {name} must fall to 0")
                }
                0 if !is_only => format!("the count {name} must fall to 0"),
                0 if awaited.iter().any(|(load, _)| load.counter == counter && load.later == 0) => {
                    let is =
                        if awaited.iter().all(|(load, _)| teller.is_in_block(load.origin)) { "is" } else { "may be" };
                    format!(
                        "the newest access {is} among those awaited, so {name}, the count of pending ones, must fall to 0"
                    )
                }
                0 => format!("other accesses must be over here too, so {name} must fall to 0"),
                later => {
                    format!("accesses end in order, so the {later} started after it may stay pending: {name}({later})")
                }
            })
        };
        let mut derived: Vec<String> = counts.into_iter().enumerate().filter_map(count).collect();
        if self.is_unordered[VECTOR_MEMORY] && counts[VECTOR_MEMORY].is_some() && counts[OTHER_MEMORY].is_some() {
            derived = vec![
                "a flat access may take either of two paths, in any order, so both counts must fall to 0".to_owned(),
            ];
        }
        let mut derived = derived.join("; ");
        derived[..1].make_ascii_uppercase();
        [format!("{need}. {derived}."), format!("wait for {caption}")]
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
    fn settle(&mut self, inst: &Inst, teller: Option<Teller>, remedies: &mut Vec<Remedy>) {
        let (op, row) = (code::op_of(inst), code::row_of(inst));
        let orders_stores = matches!(op, Some(isa::S_BARRIER | ops::FENCE));
        let is_fence = orders_stores || code::is_call(inst) || matches!(op, Some(isa::S_SETPC_B64 | ops::EPILOG));

        let (mut counts, mut rule): (_, &'static PassRule) = ([None::<u8>; 3], &ORDER);
        let (mut awaited, mut order) = (Vec::new(), Order::Boundary);
        for pending in &self.pending {
            let is_touched = |&(reg, is_written): &(Reg, bool)| {
                pending.first.overlaps(pending.width, reg, 1) && (is_written || pending.counter != EXPORT)
            };
            if let Some((reg, _)) = code::named_units(inst).find(is_touched) {
                let count = if self.is_unordered[pending.counter] { 0 } else { pending.later };
                counts[pending.counter] = Some(counts[pending.counter].map_or(count, |known| known.min(count)));
                awaited.extend(teller.map(|_| (*pending, reg)));
                rule = &LOAD;
            }
        }
        let overtakes =
            self.reads_changeable && row.is_some_and(|row| row.has(STORE | ATOMIC) && row.form.is_vector_memory());
        let may_wait = overtakes || is_fence || self.is_due != [false; 3];
        for (counter, count) in counts.iter_mut().enumerate().take_while(|_| may_wait) {
            let causes = [
                (self.is_due[counter], Order::Volatile),
                (is_fence && self.is_busy[counter], Order::Boundary),
                (overtakes && counter == OTHER_MEMORY, Order::Overtaking),
            ];
            if let Some((_, cause)) = causes.into_iter().find(|cause| cause.0 && *count != Some(0)) {
                (*count, order) = (Some(0), cause);
            }
        }

        if counts.iter().any(Option::is_some) {
            let tell = |teller| match awaited.is_empty() {
                true => ordering(teller, inst, order, "memory accesses"),
                false => self.awaiting(teller, inst, &awaited, counts),
            };
            let [reason, caption] = teller.map(tell).unwrap_or_default();
            self.pending.retain(|pending| counts[pending.counter].is_none_or(|count| pending.later < count));
            for counter in (0..3).filter(|&counter| counts[counter] == Some(0)) {
                (self.is_busy[counter], self.is_unordered[counter], self.is_due[counter]) = (false, false, false);
            }
            self.reads_changeable &= self.is_busy[OTHER_MEMORY];
            remedies.push(Remedy { inst: waitcnt(counts), rule, reason, caption });
        }
        if self.stores.1 || self.stores.0 && orders_stores {
            let order = if self.stores.1 { Order::Volatile } else { Order::Boundary };
            let [mut reason, caption] =
                teller.map(|teller| ordering(teller, inst, order, "stores")).unwrap_or_default();
            reason.extend(
                teller.map(|_| " vscnt counts those to global memory, which a caller may have left pending too."),
            );
            self.stores = (false, false);
            let inst = code::instruction(isa::S_WAITCNT_VSCNT, [read(NULL, 1), number(0)], inst.origin);
            remedies.push(Remedy { inst, rule: &ORDER, reason, caption });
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

    fn step(&mut self, inst: &Inst, teller: Option<Teller>, remedies: &mut Vec<Remedy>) {
        if self.is_busy != [false; 3] || self.stores != (false, false) {
            self.settle(inst, teller, remedies);
        }
        self.start(inst);
    }
}
