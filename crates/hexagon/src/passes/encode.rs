//! Turns each packet into its words.

use crate::code::{Code, End, Item};
use crate::packet::{Assembled, Assembler, Fault, Packet, Place, duplex, encode};
use crate::subtarget::Context;
use crate::table::{EXTENDED, Kind};
use smallvec::SmallVec;
use whyasm_codegen::journal::Settings;
use whyasm_ir::DiagnosticKind;
use whyasm_rules::{Attempt, pass_rules};

pass_rules! {
    EXTENDER = required Finish "hexagon.extender" "An address, or a constant that does not fit its instruction, is written with `##` and has its high bits in a word of its own.";
}

/// A function's packets in their order, and the words of each.
#[derive(Default)]
pub struct Encoded {
    pub packets: Vec<Assembled>,
    pub words: Vec<SmallVec<[u32; 4]>>,
}

/// It fails only by a fault of an earlier pass.
pub fn run(cx: &mut Context, code: &mut Code) {
    let items = code.blocks.iter().flat_map(|block| &block.insts);
    let mut packets = Vec::with_capacity(items.filter(|item| item.starts_packet).count());
    let mut starts = SmallVec::<[usize; 8]>::with_capacity(code.layout.len());
    for placed in &code.layout {
        starts.push(packets.len());
        for items in code.blocks[placed.block as usize].insts.split_inclusive_mut(|item| item.ends.is_some()) {
            match assemble(cx, items, &code.symbols) {
                Ok(packet) => packets.push(packet),
                Err(fault) => {
                    return cx.fail(DiagnosticKind::Internal, format!("a packet is illegal: {}", fault.message));
                }
            }
        }
    }
    let first_label = cx.state.first_label;
    let place = |symbol: u32| {
        symbol.checked_sub(first_label).map_or(Place::Outside, |place| Place::Packet(starts[place as usize]))
    };
    match encode(&mut packets, place) {
        Ok(words) => cx.state.encoded = Encoded { packets, words },
        Err(_) => cx.fail(DiagnosticKind::Internal, "a branch cannot reach its label".to_owned()),
    }
}

fn explain_extender(cx: &mut Context, item: &mut Item) {
    let instruction = item.instruction;
    let Some(at) = instruction.row.syntax.extendable else { return };
    let Kind::Constant(range) = instruction.row.syntax.operands[at].kind else { return };
    let note = || match (range.limits(), instruction.values[at]) {
        _ if instruction.symbol.is_some() || instruction.row.has(EXTENDED) => {
            "An address has 32 bits, so `##` adds a word to hold it.".to_owned()
        }
        ((least, most), value) if (least..=most).contains(&value.into()) => {
            format!("The instruction holds only multiples of {}, so `##` adds a word for {value}.", 1 << range.scale)
        }
        // The form without an extender may share its bits between the two constants in another way.
        _ if instruction
            .row
            .syntax
            .operands
            .iter()
            .filter(|operand| matches!(operand.kind, Kind::Constant(_)))
            .count()
            > 1 =>
        {
            "The constant is too large for the instruction's field, so `##` adds a word for it.".to_owned()
        }
        ((least, most), _) => {
            format!("The instruction holds only {least} to {most}, so `##` adds a word for the constant.")
        }
    };
    item.explain(cx, &EXTENDER, |_, attempt| attempt.noting(note));
}

fn assemble(cx: &mut Context, items: &mut [Item], symbols: &[String]) -> Result<Assembled, Fault> {
    let ends_loops = if let Some(End::Loop(level)) = items.last().and_then(|last| last.ends) { 1 << level } else { 0 };
    let mut packet = Packet { ends_loops, ..Packet::default() };
    items.iter_mut().filter(|item| item.instruction.is_extended).for_each(|item| explain_extender(cx, item));
    items.iter().for_each(|item| packet.instructions.push(item.instruction));
    let (version, Settings { explain, is_brief, .. }) = (cx.target.core.version, cx.journal.settings);
    let mut decide = |attempt: Attempt, [first, second]: [usize; 2]| {
        // Nobody expects a word to be shared by an instruction that has no short form at all.
        let is_long = |at: usize| !items[at].instruction.row.halves.iter().any(|half| half.group.is_duplex());
        if !attempt.passed && attempt.rule.id == duplex::FORM.id && (is_long(first) || is_long(second)) {
            return false;
        }
        let before = cx.journal.decision_count();
        let fires = items[first].decide(cx, attempt);
        items[second].note_decisions_since(cx, before);
        fires
    };
    packet.assemble(&mut Assembler { version, symbols, explain, is_brief, decide: &mut decide })
}
