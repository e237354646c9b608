//! Gives out the vector registers, and again from fewer if the gaps that the allocator left have cost a wave.

use super::files::Vectors;
use crate::hardware::registers::{Bank, is_vector, number};
use crate::subtarget::Context;
use whyasm_codegen::allocate::{allocate, limit::limited, try_to_allocate};
use whyasm_codegen::mir::{Function, Operand, SlotKind};
use whyasm_rules::pass_rules;

pass_rules! {
    TIGHT = optional Allocate "amdgpu.allocate.tight" "If the allocator spreads values over so many registers that a wave is lost, it is run again with fewer, unless it then has to spill.";
}

/// So many smaller files are tried, the smallest first.
const TRIES: usize = 3;

/// One more than the highest vector register in use.
fn used(function: &Function) -> u32 {
    let register = |operand: &Operand| match *operand {
        Operand::Reg(value) | Operand::Aside(value) => Some(value.reg),
        Operand::Physical(reg) => Some(reg),
        _ => None,
    };
    let operands = function.blocks.iter().flat_map(|block| &block.insts).flat_map(|inst| &inst.operands);
    operands.filter_map(register).filter(|&reg| is_vector(reg)).map(|reg| u32::from(number(reg)) + 1).max().unwrap_or(0)
}

fn spills(function: &Function) -> bool {
    function.slots.iter().any(|slot| slot.kind == SlotKind::Spill)
}

pub fn allocate_vectors(cx: &mut Context, function: &mut Function, kept_back: usize) {
    let whole = Vectors::of(cx).file(cx.target.chip, function.vregs.len(), kept_back);
    let whole = limited(cx, function, &whole, &[Bank::Vector as u8]).unwrap_or(whole);
    let (chip, bookmark) = (cx.target.chip, cx.journal.bookmark());
    let Some(goal) = cx.state.reachable_waves.filter(|_| !cx.state.frame.makes_calls()) else {
        return allocate(cx, function, &whole);
    };
    let start = function.clone();
    allocate(cx, function, &whole);
    let (spread, waves) = (used(function), chip.waves_by_vectors(used(function)));
    if waves >= goal || spills(function) || cx.journal.has_failed() {
        return;
    }
    let fits = |cx: &mut Context, function: &mut Function, most: u32| {
        let mut file = whole.clone();
        file.classes.iter_mut().for_each(|class| class.order.retain(|&reg| u32::from(number(reg)) < most));
        cx.journal.rewind(bookmark);
        function.clone_from(&start);
        try_to_allocate(cx, function, &file).is_ok() && !spills(function) && used(function) <= most
    };
    let mut sizes: Vec<_> = (waves + 1..=goal).rev().map(|waves| chip.vectors_for(waves)).collect();
    sizes.dedup();
    sizes.truncate(if cx.journal.is_on(&TIGHT) || cx.journal.settings.explain { TRIES } else { 0 });
    let found = sizes.iter().copied().find(|&most| fits(cx, function, most));
    let left = || format!("left to itself the allocator takes {spread} vector registers, which allow {waves} waves");
    let attempt = (cx.attempt(&TIGHT))
        .guard("the values fit fewer registers without a spill", found.is_some(), || match found {
            Some(most) => format!("they fit {most}"),
            None => format!("{}; with {} it would spill", left(), sizes.last().unwrap_or(&0)),
        })
        .saying(|| {
            let most = found.unwrap_or(spread);
            format!("{}; held to {most}, it needs no spill, and {} waves fit", left(), chip.waves_by_vectors(most))
        });
    if !sizes.is_empty() && (found.is_none() || !cx.journal.is_on(&TIGHT)) {
        cx.journal.rewind(bookmark);
        *function = start;
        allocate(cx, function, &whole);
    }
    cx.decide(attempt);
}
