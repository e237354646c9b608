//! Pairs two instructions of a packet as the sub-instructions of one word.

use super::{Assembler, Packet, Word, Words, slots};
use crate::instruction::Instruction;
use crate::table::halves::{Group, Half};
use crate::table::{STORE, isa};
use smallvec::SmallVec;
use whyasm_rules::{Attempt, pass_rules};

pass_rules! {
    pub(crate) FORM = optional Finish "hexagon.duplex.form"
        "Two instructions of a packet share one 32-bit word if each has a 13-bit form, and their groups go together."
        llvm "HexagonMCInstrInfo::getDuplexPossibilties in Target/Hexagon/MCTargetDesc/HexagonMCDuplexInfo.cpp";
}

/// The class of a word, by the groups of slot 0 and then slot 1.
const CLASSES: [&[u32]; 5] = [&[3], &[4, 0], &[5, 1, 2], &[6, 8, 9, 10], &[7, 12, 13, 11, 14]];

/// An instruction as a candidate.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    index: usize,
    instruction: &'a Instruction,
    half: Option<&'static Half>,
    /// Its place among the packet's words, extenders included.
    place: usize,
}

impl Candidate<'_> {
    fn verdict(&self, symbols: &[String]) -> String {
        let text = self.instruction.text(symbols);
        let forms = self.instruction.row.halves.iter().filter(|half| half.group.is_duplex());
        match (self.half, forms.min_by_key(|half| half.distance(self.instruction))) {
            (Some(half), _) => format!("`{text}` is of group {:?}", half.group),
            (None, Some(nearest)) => format!("in `{text}`, {}", nearest.misfit(self.instruction, symbols)),
            (None, None) => format!("`{text}` has no sub-instruction form"),
        }
    }
}

pub(super) fn pair(packet: &Packet, words: &mut Words, assembler: &mut Assembler) {
    let mut candidates: SmallVec<[Candidate; 4]> = SmallVec::new();
    for (at, word) in words.iter().enumerate() {
        if let Word::Plain(index) = *word {
            let instruction = &packet.instructions[index];
            let half = instruction.row.halves.iter().find(|half| half.group.is_duplex() && half.fits(instruction));
            if half.is_some() || assembler.explain {
                candidates.push(Candidate { index, instruction, half, place: packet.length(&words[..=at]) });
            }
        }
    }
    if candidates.len() < 2 {
        return;
    }
    let mut pairs = SmallVec::<[[&Candidate; 2]; 6]>::new();
    for (at, second) in candidates.iter().enumerate() {
        candidates[..at].iter().for_each(|first| pairs.push([first, second]));
    }
    pairs.sort_by_key(|[first, second]| (second.place - first.place, first.place));

    let mut taken: Option<Words> = None;
    for &[&first, &second] in pairs.iter().rev() {
        for (is_swapped, pair) in [(false, [first, second]), (true, [second, first])] {
            let (mut attempt, duplex) = try_order(packet, pair, is_swapped, assembler);
            // The other order would fail the same way, or is not needed.
            let is_last = attempt.passed || first.half.is_none() || second.half.is_none();
            let mut paired = None;
            if let Some(duplex) = duplex.filter(|_| attempt.passed) {
                let is = |word: &Word, slot: usize| matches!(*word, Word::Plain(index) if index == pair[slot].index);
                let joined = |&word: &Word| if is(&word, 0) { duplex } else { word };
                let mut trial: Words = words.iter().filter(|word| !is(word, 1)).map(joined).collect();
                let arranged = slots::arrange(packet, &mut trial, assembler.version);
                attempt = attempt
                    .guard("the packet's other instructions still find slots", arranged.is_ok(), || match &arranged {
                        Ok(_) => "they do".to_owned(),
                        Err(refusal) => refusal.describe(packet, &trial, assembler.symbols),
                    })
                    .guard("no pair that lies farther apart or later has been taken", taken.is_none(), || {
                        if taken.is_none() {
                            "none has"
                        } else {
                            "another pair has been taken, and a packet holds one duplex"
                        }
                        .to_owned()
                    });
                paired = arranged.is_ok().then_some(trial);
            }
            if (assembler.decide)(attempt, pair.map(|candidate| candidate.index)) {
                taken = paired;
            }
            if is_last {
                break;
            }
        }
    }
    if let Some(paired) = taken {
        *words = paired;
    }
}

/// Tries the first candidate in slot 1 and the second in slot 0.
fn try_order(
    packet: &Packet,
    [high, low]: [Candidate; 2],
    is_swapped: bool,
    assembler: &Assembler,
) -> (Attempt, Option<Word>) {
    let symbols = assembler.symbols;
    let attempt = assembler
        .attempt(&FORM)
        .guard("the one for slot 1 has a sub-instruction form", high.half.is_some(), || high.verdict(symbols))
        .guard("so has the one for slot 0", low.half.is_some(), || low.verdict(symbols));
    let (Some(upper), Some(lower)) = (high.half, low.half) else { return (attempt, None) };

    let text = |candidate: Candidate| candidate.instruction.text(symbols);
    let are_stores = high.instruction.row.has(STORE) && low.instruction.row.has(STORE);
    let may_swap = !are_stores && !packet.keeps_memory_order;
    let class = CLASSES[lower.group as usize].get(upper.group as usize).copied();
    let is_stray = |candidate: Candidate, may_keep: bool| candidate.instruction.is_extended && !may_keep;
    let stray =
        [(low, false), (high, upper.keeps_extender())].into_iter().find(|&(one, may_keep)| is_stray(one, may_keep));
    let is_sorted = upper.group != lower.group || !may_swap || upper.pattern.opcode <= lower.pattern.opcode;
    let needs_slot_0 = matches!(high.instruction.row.op, isa::ALLOCFRAME | isa::JUMPR | isa::JUMPR_IF);
    let is_store = |group| matches!(group, Group::S1 | Group::S2);
    let attempt = attempt
        .guard("they are in their order, or may swap", !is_swapped || may_swap, || {
            match (is_swapped, may_swap) {
                (false, _) => "they are in their order",
                (true, true) => "they swap, and may",
                _ if are_stores => "two stores may not swap",
                _ => "`:mem_noshuf` forbids swapping them",
            }
            .to_owned()
        })
        .guard("only `Rx = add(Rx,#)` or `Rd = #` in slot 1 has an extender", stray.is_none(), || match stray {
            Some((one, _)) => {
                format!("`{}` would have an extender in slot {}", text(one), u8::from(one.index == high.index))
            }
            None => "no other has one".to_owned(),
        })
        .guard("`allocframe` and `jumpr r31` are in slot 0", !needs_slot_0, || {
            format!("`{}` {} slot 1", text(high), if needs_slot_0 { "may not go to" } else { "may go to" })
        })
        .guard("their groups give a class", class.is_some(), || match class {
            None if is_store(upper.group) && !is_store(lower.group) => {
                format!("a store in slot 1 needs a store in slot 0, and `{}` is of group {:?}", text(low), lower.group)
            }
            None => format!("there is no class for {:?} in slot 1 with {:?} in slot 0", upper.group, lower.group),
            Some(class) => format!("{:?} in slot 1 with {:?} in slot 0 is class {class}", upper.group, lower.group),
        })
        .guard("within one group, the smaller opcode is in slot 1 if they may swap", is_sorted, || {
            format!(
                "`{}` in slot 1 has opcode {:#06x}, and `{}` has {:#06x}",
                text(high),
                upper.pattern.opcode,
                text(low),
                lower.pattern.opcode
            )
        })
        .saying(|| {
            let (high, low, class) = (text(high), text(low), class.unwrap_or(0));
            format!(
                "`{high}` ({:?}, slot 1) and `{low}` ({:?}, slot 0) share a word of class {class}",
                upper.group, lower.group
            )
        });
    (attempt, class.map(|class| Word::Duplex([(high.index, upper), (low.index, lower)], class)))
}
