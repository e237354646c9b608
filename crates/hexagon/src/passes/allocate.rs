//! The registers that allocation may use, and what is refused once the frame's slots are known.

use super::frame;
use crate::abi::{BASE, CALLEE_SAVED};
use crate::code::ops::Pseudo;
use crate::registers::FIRST_PREDICATE;
use crate::subtarget::{Context, Subtarget};
use std::sync::OnceLock;
use whyasm_codegen::allocate::{allocate, limit::limited};
use whyasm_codegen::allocated::Instruction;
use whyasm_codegen::mir::{Function, Inst, Reg, RegClass, RegSet, RegisterFile};
use whyasm_ir::DiagnosticKind;
use whyasm_rules::pass_rules;

pass_rules! {
    SHORT = optional Allocate "hexagon.allocate.short" "Registers that sub-instructions can name, r0-r7 and r16-r23, are taken before the others of their kind.";
}

pub fn run(cx: &mut Context, function: &mut Function) {
    static FILES: [[OnceLock<RegisterFile>; 2]; 2] = [const { [const { OnceLock::new() }; 2] }; 2];
    let next = cx.journal.decision_count();
    let (prefers_short, keeps_base) = (cx.decide(cx.attempt(&SHORT)).is_some(), frame::needs_base(function));
    cx.state.preference = (cx.journal.decision_count() > next).then_some(next);
    let file = &FILES[usize::from(prefers_short)][usize::from(keeps_base)];
    let file = file.get_or_init(|| register_file(prefers_short, keeps_base));
    let fewer = limited(cx, function, file, &[0]);
    allocate(cx, function, fewer.as_ref().unwrap_or(file));
    if let Some(demand) = unmet_demand(cx.target, function) {
        cx.fail(DiagnosticKind::Unsupported, format!("{demand} is not supported on Hexagon"));
    }
}

/// Those that need no saving come first. Among each kind, sub-instructions can name the lower ones.
fn register_file(prefers_short: bool, keeps_base: bool) -> RegisterFile {
    let runs = if prefers_short { [0..8, 8..16, 16..24, 24..28] } else { [8..16, 0..8, 24..28, 16..24] };
    let order = |width: u16| {
        let is_free = |first: &u16| first.is_multiple_of(width) && !(keeps_base && first + width > BASE as u16);
        runs.clone().into_iter().flatten().filter(is_free).map(Reg).collect()
    };
    let class = |name, width, order| RegClass { name, width, order, run_align: 1 };
    let predicates = (0..4).map(|number| Reg(FIRST_PREDICATE as u16 + number)).collect();
    RegisterFile {
        classes: vec![
            class("registers", 1, order(1)),
            class("register pairs", 2, order(2)),
            class("predicates", 1, predicates),
        ],
        callee_saved: RegSet::of_word(CALLEE_SAVED),
    }
}

/// What the IR or the flags ask of this code, and it does not do.
fn unmet_demand(target: &Subtarget, function: &Function) -> Option<&'static str> {
    let bytes = function.slots.iter().map(|slot| slot.bytes + slot.align).sum::<u64>();
    let names_address = |inst: &Inst| {
        !matches!(Pseudo::of_inst(inst), Some(Pseudo::Call | Pseudo::TailCall)) && inst.symbols().next().is_some()
    };
    if target.guard_bytes.is_some_and(|guard| bytes > guard || frame::is_dynamic(function)) {
        return Some("`probe-stack` with a frame that may outgrow the guard page");
    }
    let mut insts = function.blocks.iter().flat_map(|block| &block.insts);
    (target.core.is_position_independent && insts.any(names_address))
        .then_some("a symbol's address in position-independent code")
}
