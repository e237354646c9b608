//! Removes the copies that pairs and calls leave behind, and what nothing reads.

use crate::code::{Block, Cargo, Code, Item, remove_items};
use crate::instruction::units;
use crate::registers::Units;
use crate::subtarget::Context;
use crate::table::{Kind, isa};
use smallvec::SmallVec;
use whyasm_codegen::allocated::Liveness;
use whyasm_rules::pass_rules;

pass_rules! {
    RETARGET = optional Finish "hexagon.copy.retarget" "A value that is only copied is computed in the copy's register instead.";
    FORWARD = optional Finish "hexagon.copy.forward" "An instruction reads a register rather than its copy, so that it need not wait for the copy."
        llvm "CopyPropagation::run in Target/Hexagon/RDFCopy.cpp";
    UNREAD = optional Finish "hexagon.unread" "An instruction whose result nothing reads any more is dropped."
        llvm "DeadMachineInstructionElimImpl::eliminateDeadMI in CodeGen/DeadMachineInstructionElim.cpp";
}

/// How far back from a copy to look for what it copies.
const WINDOW: usize = 24;

pub fn run(cx: &mut Context, code: &mut Code) {
    let live = Liveness::of(code);
    for number in 0..code.blocks.len() {
        let (after, block) = (live.after(code, number).word(), &mut code.blocks[number]);
        sweep(cx, block, after, &code.symbols);
        if block.insts.iter().any(|item| copied(item).is_some()) && forward(cx, block) {
            sweep(cx, block, after, &code.symbols);
        }
    }
}

fn copied(item: &Item) -> Option<(i32, i32)> {
    (item.op() == isa::MOVE).then_some((item.instruction.values[0], item.instruction.values[1]))
}

/// Whether its reason speaks of its registers, and so must be given again when they change.
fn names_registers(cx: &Context, item: &Item) -> bool {
    item.cargo.is_some() || cx.view().aim_of(item.origin).is_some()
}

/// Goes back through a block, dropping what is not needed.
fn sweep(cx: &mut Context, block: &mut Block, mut live: Units, symbols: &[String]) {
    let (mut unseen, mut dropped) = (&mut block.insts[..], SmallVec::<[usize; 8]>::new());
    while let Some((item, before)) = unseen.split_last_mut() {
        let is_idle = item.changes() & live == 0 || copied(item).is_some_and(|(to, from)| to == from);
        let is_dropped = if is_idle && item.is_pure() {
            let instruction = item.instruction;
            let reason = || format!("nothing reads what `{}` writes", instruction.text(symbols));
            item.decide(cx, cx.attempt(&UNREAD).saying(reason))
        } else {
            copied(item).is_some_and(|(to, from)| live >> from & 1 == 0 && retarget(cx, before, item, to, from))
        };
        if is_dropped {
            dropped.push(before.len());
        } else {
            live = item.live_before(live);
        }
        unseen = before;
    }
    dropped.reverse();
    remove_items(block, &dropped);
}

/// Makes the last writer of `from` write `to`, if nothing after it minds.
fn retarget(cx: &mut Context, items: &mut [Item], copy: &Item, to: i32, from: i32) -> bool {
    let both: Units = 1 << to | 1 << from;
    let minds = |item: &&mut Item| (item.needs() | item.changes()) & both != 0 || item.is_branch();
    let Some(writer) = items.iter_mut().rev().take(WINDOW).find(minds) else { return false };
    let is_result = |(operand, value): (crate::table::Operand, i32)| {
        (operand.kind, operand.letter, value) == (Kind::Word, b'd', from)
    };
    let is_plain = writer.changes() == 1 << from && writer.instruction.condition().is_none();
    let Some(at) = writer.instruction.operands().position(is_result).filter(|_| is_plain) else { return false };
    let mut attempt = cx.attempt(&RETARGET).saying(|| format!("r{from} would only be copied to r{to}"));
    if cx.journal.settings.explain && cx.journal.is_on(&RETARGET) && names_registers(cx, writer) {
        let cargo = Cargo { aim: Cargo::of(cx.view(), copy).aim, ..Cargo::of(cx.view(), writer) };
        attempt = attempt.for_purpose(|| match writer.op() {
            isa::LOAD_W => format!("{} It was spilled, so it is loaded from the stack.", cargo.brought_to(to)),
            _ => cargo.brought_to(to),
        });
        cx.journal.mute_remarks(&writer.decisions);
        writer.cargo = Some(Box::new(cargo));
    }
    let fires = writer.decide(cx, attempt);
    writer.instruction.values[at] = if fires { to } else { from };
    fires
}

fn decide_to_forward(cx: &mut Context, item: &mut Item, copy: i32, source: i32) -> bool {
    let mut attempt = cx.attempt(&FORWARD).saying(|| format!("r{copy} is a copy of r{source}"));
    // Only the allocator's reasons name the register that is read.
    if let Some((to, _)) = copied(item).filter(|_| cx.view().aim_of(item.origin).is_some()) {
        attempt = attempt.for_purpose(|| Cargo::of(cx.view(), item).brought_to(to));
        if cx.journal.is_on(&FORWARD) {
            cx.journal.mute_remarks(&item.decisions);
        }
    }
    item.decide(cx, attempt)
}

/// Says whether anything has changed.
fn forward(cx: &mut Context, block: &mut Block) -> bool {
    let mut sources: [i32; 32] = std::array::from_fn(|register| register as i32);
    let (mut copies, mut has_changed): (Units, _) = (0, false);
    for item in &mut block.insts {
        for (at, (operand, value)) in item.instruction.operands().enumerate() {
            if units((operand, value)) & copies == 0 || operand.is_written() {
                continue;
            }
            let source = sources[value as usize];
            let is_whole = source != value
                && (operand.kind == Kind::Word || source % 2 == 0 && sources[value as usize + 1] == source + 1);
            if is_whole && decide_to_forward(cx, item, value, source) {
                (item.instruction.values[at], has_changed) = (source, true);
            }
        }
        let changed = item.changes();
        for register in (0..32).take_while(|_| copies != 0) {
            if changed & (1 << register | 1 << sources[register]) != 0 {
                sources[register] = register as i32;
            }
        }
        copies &= !changed;
        if let Some((to, from)) = copied(item) {
            sources[to as usize] = from;
            copies |= 1 << to;
        }
    }
    has_changed
}
