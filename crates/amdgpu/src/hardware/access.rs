//! Which instruction reaches which memory, and how much it can move and add.

use super::ops::{DLC, GLC, VOLATILE};
use super::table::{DESCRIBED, Form, HIGH, LOAD, LOW, ROWS, Row, SIGNED, STORE, STRIDED, TWO};
use super::{Chip, Generation, System, space};
use rustc_hash::FxHashMap;
use std::hash::Hash;
use std::ops::RangeInclusive;
use std::sync::LazyLock;
use whyasm_codegen::graph::Access;
use whyasm_ir::AtomicAction as Action;
use whyasm_rules::Op;

/// What the offset fields of a buffer or scratch instruction can be relied on to hold.
pub const PRIVATE_REACH: RangeInclusive<i64> = 0..=4095;
pub const LOCAL_REACH: RangeInclusive<i64> = 0..=0xffff;
/// The most that each offset of an instruction with two holds.
pub const MOST_STEPS: i64 = 255;

/// A form; whether it stores; its bits; which of `VARIANTS` it has.
type Purpose = (Form, bool, u32, [bool; 3]);
const VARIANTS: [u32; 3] = [SIGNED, TWO, STRIDED];

/// The loads and stores of whole registers, and of their low bytes. Of two for one purpose, the first counts.
static ACCESSES: LazyLock<FxHashMap<Purpose, Op>> = LazyLock::new(|| {
    let rows = ROWS.iter().rev().filter(|row| row.has(LOAD | STORE) && !row.has(LOW | HIGH | DESCRIBED));
    rows.map(|row| ((row.form, row.has(STORE), 8 * row.bytes, VARIANTS.map(|it| row.has(it))), row.op)).collect()
});

/// The instructions of a form that make a change by themselves.
pub fn changes(form: Form, action: Action) -> impl Iterator<Item = &'static Row> {
    // They are at the table's end.
    ROWS.iter().rev().filter(move |row| row.form == form && row.change == Some(action))
}

/// `traits` may have `SIGNED`, `TWO` and `STRIDED`.
pub fn instruction(form: Form, is_store: bool, bits: u32, traits: u32) -> Option<Op> {
    let wanted = (form, is_store, bits, VARIANTS.map(|it| traits & it != 0));
    ACCESSES.get(&wanted).copied()
}

/// The unit in which an instruction with two offsets can count both `start` and `start + distance`, if there is one.
/// `bytes` are moved at each.
pub fn pair_step(bytes: i64, start: i64, distance: i64) -> Option<i64> {
    let counts = |step: &i64| start % step == 0 && distance % step == 0 && start + distance <= MOST_STEPS * step;
    [bytes, 64 * bytes].into_iter().find(counts).filter(|_| start >= 0)
}

/// Whether [`instruction`] gives it for any purpose.
pub fn is_chosen(op: Op) -> bool {
    ACCESSES.values().any(|&chosen| chosen == op)
}

/// A volatile access goes past the caches.
pub fn volatile_flags(chip: Chip, form: Form, is_store: bool) -> u16 {
    let generation = chip.generation;
    match (form.is_vector_memory(), is_store) {
        (false, _) => VOLATILE,
        (_, true) => VOLATILE | if generation >= Generation::Gfx11 { DLC } else { 0 },
        (_, false) => VOLATILE | GLC | if generation >= Generation::Gfx10 { DLC } else { 0 },
    }
}

pub fn form_of(chip: Chip, space: u32) -> Form {
    match space {
        space::FLAT => Form::Flat,
        space::LOCAL => Form::Ds,
        space::PRIVATE if chip.generation >= Generation::Gfx11 => Form::Scratch,
        space::PRIVATE => Form::Buffer,
        _ => Form::Global,
    }
}

/// Whether one vector instruction can move so many bytes.
pub fn can_move(chip: Chip, access: Access, bytes: u64) -> bool {
    let form = form_of(chip, access.space);
    let needed = match form {
        // The lanes' private words lie between one another.
        Form::Buffer if bytes > 4 => return false,
        Form::Buffer => bytes,
        // With two addresses, each needs only half the alignment.
        Form::Ds if bytes > 4 => {
            if bytes == 12 {
                16
            } else {
                bytes / 2
            }
        }
        // gfx1010 garbles a wide access to local memory that is not aligned.
        Form::Flat if bytes > 4 && chip.generation == Generation::Gfx10 => bytes.next_power_of_two(),
        _ if chip.system == System::Hsa => 1,
        _ => bytes.min(4),
    };
    bytes <= 16 && access.align >= needed
}

/// The kinds of instruction, whose offset fields differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Segment {
    Global,
    Flat,
}

impl Segment {
    /// What the offset field can hold.
    pub fn reach(self, generation: Generation) -> RangeInclusive<i64> {
        match (self, generation) {
            // gfx1010's flat instructions have a field, but the hardware misreads it.
            (_, Generation::Gfx6 | Generation::Gfx8) | (Self::Flat, Generation::Gfx10) => 0..=0,
            (Self::Flat, _) => 0..=4095,
            (Self::Global, Generation::Gfx10) => -2048..=2047,
            (Self::Global, _) => -4096..=4095,
        }
    }
}
