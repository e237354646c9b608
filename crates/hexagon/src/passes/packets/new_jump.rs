//! A jump that does its own comparison, on a register that its packet computes.

use crate::code::Item;
use crate::instruction::Instruction;
use crate::packet::Packet;
use crate::registers::Units;
use crate::subtarget::Context;
use crate::table::{isa, row};
use whyasm_rules::pass_rules;

pass_rules! {
    NEW_VALUE = optional Finish "hexagon.jump.new-value" "A jump compares a result of its own packet, read as `.new`, which saves the packet of the comparison."
        llvm "HexagonNewValueJump::runOnMachineFunction in Target/Hexagon/HexagonNewValueJump.cpp";
}

/// The jump's form for a comparison whose operand `new` comes from its packet.
fn fused(test: &Instruction, jump: &Instruction, written: Units) -> Option<Instruction> {
    let [_, a, b, ..] = test.values;
    let is_new = |register: i32| written >> register & 1 == 1;
    let is_only_new = |one, other| is_new(one) && !is_new(other);
    let with_constant = || is_new(a) && (0..32).contains(&b) && !test.is_extended;
    let (fused, values) = match test.row.op {
        isa::CMP_EQ if is_only_new(a, b) => (isa::JUMP_EQ, [a, b]),
        isa::CMP_EQ if is_only_new(b, a) => (isa::JUMP_EQ, [b, a]),
        isa::CMP_GT if is_only_new(a, b) => (isa::JUMP_GT, [a, b]),
        isa::CMP_GT if is_only_new(b, a) => (isa::JUMP_GT_SWAPPED, [a, b]),
        isa::CMP_GTU if is_only_new(a, b) => (isa::JUMP_GTU, [a, b]),
        isa::CMP_GTU if is_only_new(b, a) => (isa::JUMP_GTU_SWAPPED, [a, b]),
        isa::CMP_EQ_I if with_constant() => (isa::JUMP_EQ_I, [a, b]),
        isa::CMP_GT_I if with_constant() => (isa::JUMP_GT_I, [a, b]),
        isa::CMP_GTU_I if with_constant() => (isa::JUMP_GTU_I, [a, b]),
        isa::TSTBIT_I if is_new(a) && b == 0 => (isa::JUMP_TSTBIT, [a, 0]),
        _ => return None,
    };
    Some(Instruction {
        is_negated: jump.is_negated,
        is_likely: jump.is_likely,
        ..Instruction::new(row(fused), &values, jump.symbol)
    })
}

/// Tries the end of a block, after which `live` is live. `distance` is the most that may lie between jump and label.
pub fn run(cx: &mut Context, packed: &mut Vec<Item>, live: Units, distance: usize, symbols: &[String]) {
    let [earlier @ .., test @ Item { starts_packet: true, ends: None, .. }, jump] = &mut packed[..] else { return };
    let Some(start) = earlier.iter().rposition(|item| item.starts_packet) else { return };
    let before = &mut earlier[start..];
    if jump.op() != isa::JUMP_IF || !jump.instruction.is_new || before.iter().any(|item| item.is_branch()) {
        return;
    }
    let written = before.iter().fold(0, |units, item| units | item.changes());
    let Some(instruction) = fused(&test.instruction, &jump.instruction, written) else { return };
    let instructions = before.iter().map(|item| item.instruction).chain([instruction]).collect();
    let fault = Packet { instructions, ..Packet::default() }.check_plain(cx.target.core.version, symbols).err();
    let (is_dead, reach) = (test.changes() & live == 0, instruction.label_reach().map_or(0, |range| range.limits().1));
    let attempt = (cx.attempt(&NEW_VALUE))
        .guard("nothing else reads the predicate", is_dead, || {
            format!("p{} is {}", test.instruction.values[0], if is_dead { "free afterwards" } else { "read later" })
        })
        .guard(format_args!("the label is surely within {reach} bytes"), distance as i64 <= reach, || {
            format!("it may be {distance} away")
        })
        .guard("the packet before can take it", fault.is_none(), || {
            fault.map_or("it has a slot".to_owned(), |fault| fault.message)
        });
    let new = instruction.new_value().unwrap_or_default();
    let remark =
        || format!("The jump does the comparison itself, on the r{new} that this same packet computes (`.new`).");
    let known = jump.decisions.len();
    if jump.decide(cx, attempt.remarking(remark)) {
        // The last decision before this one gave the jump its `.new` predicate.
        cx.journal.mute_remarks(&jump.decisions[known.saturating_sub(1)..known]);
        cx.journal.mute_remarks(&test.decisions);
        jump.instruction = instruction;
        jump.decisions.extend_from_slice(&test.decisions);
        before[before.len() - 1].ends = None;
        packed.remove(packed.len() - 2);
    }
}
