//! The registers that the allocator may give out.

use crate::hardware::Generation;
use crate::hardware::registers::{RETURN_ADDRESS, STACK_POINTER, VCC, mask_width, vector};
use crate::subtarget::abi::Entry;
use crate::subtarget::budget::{scalar_budget, vector_budget};
use crate::subtarget::inputs::Input;
use crate::subtarget::{Context, LARGEST_GROUP, Subtarget, abi};
use whyasm_codegen::mir::{Reg, RegClass, RegSet, RegisterFile};

/// No attribute leaves a kernel fewer vector registers than this.
const FEWEST_VECTORS: u32 = 16;

/// How many a kernel's attributes allow. Its callees know nothing of them.
fn asked_budget(cx: &Context) -> u16 {
    let (file, granule) = match cx.target.chip.generation {
        Generation::Gfx11 => (1536 * 32 / cx.target.chip.lanes, 24 * 32 / cx.target.chip.lanes),
        Generation::Gfx10 => (1024 * 32 / cx.target.chip.lanes, 8 * 32 / cx.target.chip.lanes),
        _ => (256, 4),
    };
    let asked =
        cx.target.most_vectors.into_iter().chain(cx.target.least_waves.map(|waves| file / waves / granule * granule));
    let applies = cx.target.abi.entry == Entry::Kernel && !cx.state.frame.makes_calls();
    asked.filter(|_| applies).fold(256, u32::min).max(FEWEST_VECTORS) as u16
}

/// Those for values, and those whose lanes may take scalar spills if no value does. A function keeps to the budget
/// that every kernel which makes calls declares, and only its spills may be in registers that it has to save.
pub fn vector_registers(cx: &Context, value_count: usize, kept_back: usize) -> (Vec<Reg>, Vec<Reg>) {
    let (is_launched, makes_calls) = (cx.target.abi.entry.is_launched(), cx.state.frame.makes_calls());
    let budget = vector_budget(
        cx.target,
        if cx.target.abi.entry == Entry::Function { LARGEST_GROUP } else { cx.target.group_size },
    );
    let budget = budget.min(asked_budget(cx));
    let is_usable = |number: &u16| is_launched || !abi::is_kept_vector(*number);
    let holds_spills = |number: &u16| if makes_calls { abi::is_kept_vector(*number) } else { is_usable(number) };
    let holders: Vec<Reg> = (0..budget).filter(holds_spills).map(vector).collect();
    let kept_back = &holders[holders.len().saturating_sub(kept_back.min(usize::from(budget) / 4))..];
    let usable = (0..budget).filter(is_usable).map(vector).filter(|reg| !kept_back.contains(reg));
    // Each register costs the allocator time, and a small function has no use for most.
    (usable.take(if makes_calls { usize::MAX } else { 40 + 2 * value_count }).collect(), holders)
}

pub fn scalar_registers(cx: &Context) -> Vec<Reg> {
    let count = scalar_budget(cx.target);
    let has_buffer = !cx.target.abi.entry.is_launched() && cx.target.chip.generation < Generation::Gfx11;
    let buffer = cx.state.inputs.place(Input::ScratchBuffer).or(has_buffer.then_some(Reg(0)));
    let is_free = |&Reg(number): &Reg| match cx.target.abi.entry {
        Entry::Function => abi::is_destroyed_scalar(number) && !RETURN_ADDRESS.overlaps(2, Reg(number), 1),
        Entry::Graphics => number < 4 || (35..64).contains(&number),
        _ => !(cx.state.frame.makes_calls() && (RETURN_ADDRESS..=STACK_POINTER).contains(&Reg(number))),
    };
    Reg(0).span(count).filter(|&reg| is_free(&reg) && buffer.is_none_or(|buffer| !buffer.overlaps(4, reg, 1))).collect()
}

pub fn file(gpu: &Subtarget, scalars: &[Reg], vectors: &[Reg]) -> RegisterFile {
    let width = mask_width(gpu.chip);
    let usable: RegSet = scalars.iter().copied().collect();
    let is_mask = |reg: &Reg| reg.0.is_multiple_of(width) && reg.span(width).all(|unit| usable.contains(unit));
    let masks: Vec<Reg> = scalars.iter().copied().filter(is_mask).collect();
    let classes = vec![
        RegClass { name: "scalar registers", width: 1, run_align: 4, order: scalars.to_vec() },
        RegClass { name: "lane masks", width, run_align: 1, order: [&[VCC], &masks[..]].concat() },
        RegClass { name: "vector registers", width: 1, run_align: 1, order: vectors.to_vec() },
        RegClass { name: "lane masks", width, run_align: 1, order: masks },
    ];
    RegisterFile { classes, callee_saved: RegSet::default() }
}
