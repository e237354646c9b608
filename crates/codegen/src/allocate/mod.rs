//! Runs the register allocator, and records why it added each instruction.

pub mod limit;
mod reasons;
mod repeats;
mod takers;

use crate::build::MAX_FRAME_BYTES;
use crate::context::Context;
use crate::mir::{self, Origin};
use crate::pictures;
use crate::regalloc::{self, Fault, Options};
use crate::target::Machinery;
use reasons::Teller;
use whyasm_ir::DiagnosticKind;
use whyasm_rules::pass_rules;

pass_rules! {
    TIED = required Allocate "allocate.copy.overwritten" "A value is copied before an instruction overwrites it, because it is needed again.";
    HINTS = optional Allocate "allocate.hints" "A value is computed in the register where it will be wanted. If its instruction overwrites an operand, that is copied there first."
        llvm "RAGreedy::tryAssign in CodeGen/RegAllocGreedy.cpp";
    FIXED = required Allocate "allocate.copy.fixed" "A value is copied to the one register in which an instruction or the calling convention takes it.";
    TUPLE = required Allocate "allocate.copy.tuple" "A value is copied next to others, because an instruction takes them in consecutive registers.";
    DISPLACED = required Allocate "allocate.copy.displaced" "A value moves out of a register that an instruction or a call needs or destroys.";
    EDGE = required Allocate "allocate.copy.edge" "A value moves to where the next block expects it.";
    SPILL = required Allocate "allocate.spill" "A value is stored on the stack because no register can keep it.";
    RELOAD = required Allocate "allocate.reload" "A value that was stored on the stack is loaded again.";
    REPEAT = optional Allocate "allocate.repeat" "A constant is made again where it is needed, rather than stored and reloaded."
        llvm "InlineSpiller::reMaterializeFor in CodeGen/InlineSpiller.cpp";
    AGAIN = required Allocate "allocate.constant.again" "Each value gets its constant for itself, even where its register holds that constant already.";
    FOLD = optional Allocate "allocate.fold-reload" "An instruction reads a spilled value from the stack, so that no register is needed for it.";
}

/// Gives a register of `file` to every value of the function, or else fails it.
pub fn allocate<T: Machinery>(cx: &mut Context<T>, function: &mut mir::Function, file: &mir::RegisterFile) {
    match try_to_allocate(cx, function, file) {
        Ok(()) if cx.journal.settings.draws() => repeats::explain(cx, function, file),
        Ok(()) => {}
        Err(Fault::Limit(message)) => cx.fail(DiagnosticKind::Limit, message),
        Err(Fault::Invalid(_)) if let Some(most) = cx.journal.settings.most_registers => {
            cx.fail(DiagnosticKind::Limit, format!("one of its instructions needs more than {most} registers at once"))
        }
        Err(Fault::Invalid(message)) => cx.fail(DiagnosticKind::Internal, message),
    }
}

/// Likewise, for a target that has another way to try.
pub fn try_to_allocate<T: Machinery>(
    cx: &mut Context<T>,
    function: &mut mir::Function,
    file: &mir::RegisterFile,
) -> Result<(), Fault> {
    let settings = cx.journal.settings;
    let before = settings.checker.map(|check| (check, function.clone()));
    let [hints, repeat, fold_reloads] = [&HINTS, &REPEAT, &FOLD].map(|rule| cx.journal.is_on(rule));
    let takers = settings.explain.then(|| takers::Takers::of(cx.graph, function));
    let banks = if settings.draws() { regalloc::banks(function, file) } else { Vec::new() };
    let events =
        regalloc::allocate_in(&mut cx.workspace.registers, function, file, &Options { hints, repeat, fold_reloads })?;
    function.is_allocated = true;
    if let Some((check, before)) = before {
        check(&before, function, file).map_err(|fault| format!("the register allocation is wrong: {fault}"))?;
    }
    let room = |total: u64, slot: &mir::Slot| total.saturating_add(slot.bytes).saturating_add(slot.align);
    if function.slots.iter().fold(0, room) > MAX_FRAME_BYTES {
        return Err(Fault::Limit(format!("a stack frame has at most {MAX_FRAME_BYTES} bytes")));
    }
    let (pictures, showing) = match banks.is_empty() {
        true => Default::default(),
        false => pictures::live_ranges(cx.view(), banks, (function, file), &events),
    };
    cx.journal.pictures.extend(pictures);
    let mut origins: Vec<Origin> = events.iter().map(|event| event.at).collect();
    if let Some(takers) = takers {
        takers.credit(cx, function, &events);
        let is_added = |inst: &&mir::Inst| matches!(inst.origin, Origin::Allocator(_));
        let mut added = function.blocks.iter().flat_map(|block| &block.insts).filter(is_added);
        let phis = reasons::phis(cx.view());
        for (event, origin) in events.iter().zip(&mut origins) {
            let mut attempt = Teller::attempt(cx.view(), (function, file), &phis, event, added.next());
            attempt.picture = showing.get(&event.vreg).cloned();
            *origin = cx.decide(attempt).map_or(event.at, |fired| fired.origin());
            if let Origin::Decision(index) = *origin {
                cx.journal.moves.insert(index, *event);
            }
        }
    }
    for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
        if let Origin::Allocator(event) = inst.origin {
            inst.origin = origins[event as usize];
        }
    }
    Ok(())
}
