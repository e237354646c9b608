//! Moves an instruction whose operand comes late into the next packet, where that has room and nothing misses it.

use crate::code::{End, Item, Purpose};
use crate::instruction::{Instruction, units};
use crate::packet::Packet;
use crate::registers::{Units, first_name};
use crate::subtarget::Context;
use crate::table::{ALONE, BRANCH, Operand};
use whyasm_rules::{Attempt, pass_rules};

pass_rules! {
    LATER = optional Finish "hexagon.packet.stall" "An instruction whose operand takes two cycles goes one packet later, if there is room, so that its packet need not stall for it."
        llvm "HexagonPacketizerList::producesStall in Target/Hexagon/HexagonVLIWPacketizer.cpp";
}

/// The registers that one instruction reads too early, if it is in the packet after the other's.
pub fn late_units(producer: &Instruction, reader: &Instruction) -> Units {
    let mut late = 0;
    for result in producer.operands().filter(|result| result.0.is_written()) {
        let latencies = producer.row.latencies(result.0);
        let waits =
            |read: &(Operand, i32)| latencies[usize::from(reader.row.reads_early(read.0))] > 1 && read.0.is_read();
        if latencies[1] > 1 {
            late |= reader.operands().filter(waits).fold(0, |all, read| all | units(read)) & units(result);
        }
    }
    late
}

fn stalls<'a>(before: impl IntoIterator<Item = &'a Item>, packet: &[Item]) -> bool {
    before.into_iter().any(|one| packet.iter().any(|other| late_units(&one.instruction, &other.instruction) != 0))
}

/// Whether an instruction does the same in the next packet as in its own, and leaves the others doing so.
fn can_move(item: &Item, own: &[&Item], next: &[Item]) -> bool {
    let (instruction, is_bound) = (item.instruction, |it: &Instruction| it.is_new || it.new_value().is_some());
    let (reads, writes) = (instruction.reads(), instruction.writes());
    let conflicts = |other: &Item| item.access.zip(other.access).is_some_and(|(one, other)| one.conflicts(other));
    let keeps = |other: &&Item| {
        let needs_it = is_bound(&other.instruction) && other.instruction.reads() & writes != 0;
        needs_it || other.is_branch() || other.instruction.writes() & (reads | writes) != 0 || conflicts(other)
    };
    let bars = |other: &Item| {
        let touched = other.instruction.reads() | other.instruction.writes();
        touched & writes != 0 || other.instruction.row.has(ALONE) || conflicts(other) || other.purpose == Purpose::Fence
    };
    !is_bound(&instruction)
        && !instruction.row.has(BRANCH)
        && !own.is_empty()
        && !own.iter().any(keeps)
        && !next.iter().any(bars)
}

/// For a reader that gets these registers late from a maker.
pub fn attempt(cx: &Context, pair: [&Item; 2], units: Units, symbols: &[String]) -> Attempt {
    let reason = || {
        let ([reader, maker], register) = (pair.map(|item| item.instruction.text(symbols)), first_name(units));
        format!(
            "`{reader}` would stall until {register} comes from `{maker}`, which takes 2 cycles, so it goes one packet later"
        )
    };
    cx.attempt(&LATER)
        .saying(reason)
        .noting(|| format!("It waits one packet for {}, which saves a stall.", first_name(units)))
}

pub fn run(cx: &mut Context, items: &mut [Item], symbols: &[String]) {
    let mut starts: Vec<_> = (0..items.len()).filter(|&at| items[at].starts_packet).chain([items.len()]).collect();
    for number in 1..starts.len().saturating_sub(2) {
        let [first, own, next, end] = [0, 1, 2, 3].map(|step| starts[number + step - 1]);
        let after = end..starts.get(number + 3).map_or(end, |&last| last);
        let late = |at: usize| {
            let mut found =
                (first..own).map(|maker| (maker, late_units(&items[maker].instruction, &items[at].instruction)));
            found.find(|found| found.1 != 0).map(|(maker, units)| (at, maker, units))
        };
        let mut waiting = (own..next).filter_map(late);
        let (Some((at, maker, units)), None) = (waiting.next(), waiting.next()) else { continue };
        let others: Vec<_> = (own..next).filter(|&other| other != at).map(|other| &items[other]).collect();
        let instructions = std::iter::once(at).chain(next..end).map(|at| items[at].instruction).collect();
        if !can_move(&items[at], &others, &items[next..end])
            || stalls([&items[at]], &items[after.clone()]) && !stalls(&items[next..end], &items[after])
            || (Packet { instructions, ..Packet::default() }).check_plain(cx.target.core.version, symbols).is_err()
        {
            continue;
        }
        let attempt = attempt(cx, [&items[at], &items[maker]], units, symbols);
        if items[at].decide(cx, attempt) {
            items[at..next].rotate_left(1);
            starts[number + 1] -= 1;
            for (at, item) in (own..end).zip(&mut items[own..end]) {
                item.starts_packet = at == own || at == next - 1;
                item.ends = (at + 2 == next || at + 1 == end).then_some(End::Packet);
            }
        }
    }
}
