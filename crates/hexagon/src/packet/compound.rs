//! Joins a jump with the test or the move beside it, in one word.

use super::{Assembler, Packet, Word, Words, slots};
use crate::table::halves::Group;
use crate::table::isa;
use whyasm_rules::pass_rules;

pass_rules! {
    FORM = optional Finish "hexagon.compound.form"
        "A jump shares one word with the comparison that decides it, or with a move, if that has small operands."
        llvm "HexagonMCInstrInfo::tryCompound in Target/Hexagon/MCTargetDesc/HexagonMCCompound.cpp";
}

pub(super) fn fuse(packet: &Packet, words: &mut Words, assembler: &mut Assembler) {
    let Assembler { version, symbols, .. } = *assembler;
    for (jump, jumping) in packet.instructions.iter().enumerate() {
        let group = match jumping.row.op {
            isa::JUMP => Group::Move,
            isa::JUMP_IF if jumping.is_new => Group::Test,
            _ => continue,
        };
        for (other, instruction) in packet.instructions.iter().enumerate() {
            let is = |word: &Word, index| matches!(*word, Word::Plain(own) if own == index);
            let forms = instruction.row.halves.iter().filter(|half| half.group == group);
            let Some(nearest) = forms.min_by_key(|half| half.distance(instruction)) else { continue };
            if !words.iter().any(|word| is(word, other))
                || group == Group::Test && instruction.values[0] != jumping.values[0]
            {
                continue;
            }
            let joined = |&word: &Word| if is(&word, jump) { Word::Compound(other, nearest, jump) } else { word };
            let fused: Words = words.iter().filter(|word| !is(word, other)).map(joined).collect();
            let (fits, text) = (nearest.fits(instruction), || instruction.text(symbols));
            let is_forwarded = packet.instructions.iter().any(|reader| packet.producer(reader) == Some(other));
            let has_slots =
                slots::choices(packet, &fused, version).is_ok() || slots::choices(packet, words, version).is_err();
            let attempt = assembler
                .attempt(&FORM)
                .guard("the other instruction has a short form", fits, || {
                    if fits {
                        format!("`{}` has", text())
                    } else {
                        format!("in `{}`, {}", text(), nearest.misfit(instruction, symbols))
                    }
                })
                .guard("it has no extender", !instruction.is_extended, || {
                    format!("`{}` takes {} words", text(), instruction.words())
                })
                .guard("nothing reads its register as `.new`", !is_forwarded, || {
                    if is_forwarded { "a store does" } else { "nothing does" }.to_owned()
                })
                .guard("every word still finds a slot", has_slots, || {
                    if has_slots { "they do" } else { "the joined word finds none" }.to_owned()
                })
                .saying(|| format!("`{}` and `{}` share one word", text(), jumping.text(symbols)));
            if (assembler.decide)(attempt, [other, jump]) {
                *words = fused;
                break;
            }
        }
    }
}
