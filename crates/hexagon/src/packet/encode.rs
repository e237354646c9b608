//! The bits of a run of packets, with the distances between them.

use super::{Assembled, MAX_WORDS, Word};
use crate::instruction::Instruction;
use crate::table::{self, Kind, Range, isa};
use smallvec::SmallVec;

/// How far a compound can jump.
const COMPOUND_REACH: Range = Range { is_signed: true, bits: 9, scale: 2, is_extendable: true };
/// The linker takes a jump of this many bits as it is, and anything shorter only with an extender.
const LONGEST_JUMP: u8 = 22;

/// Where a symbol is. The linker or the assembler fills in what is not in the run, and it is encoded as zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// At the packet of this index.
    Packet(usize),
    Nearby,
    Outside,
}

/// Gives each packet's words. As in `llvm-mc`, a branch that cannot reach its label gets an extender, if there is
/// room. Fails with the index of a packet in which there is none.
pub fn encode(run: &mut [Assembled], place: impl Fn(u32) -> Place) -> Result<Vec<SmallVec<[u32; 4]>>, usize> {
    loop {
        let mut starts = Vec::with_capacity(run.len() + 1);
        starts.push(0);
        run.iter().for_each(|packet| starts.push(starts[starts.len() - 1] + packet.bytes() as i64));
        let distance = |at: usize, instruction: &Instruction| match instruction.symbol.map(&place) {
            Some(Place::Packet(to)) => Some(starts[to] - starts[at]),
            Some(Place::Outside) => None,
            _ => Some(0),
        };
        let mut has_grown = false;
        for (at, assembled) in run.iter_mut().enumerate() {
            for word in 0..assembled.words.len() {
                let Some((index, reach)) = assembled.branch(assembled.words[word]) else { continue };
                let (has_room, instruction) =
                    (assembled.bytes() < 4 * MAX_WORDS, &mut assembled.packet.instructions[index]);
                let offset = i64::from(instruction.field(b'i').unwrap_or(0));
                match distance(at, instruction).map(|distance| reach.holds(distance + offset)) {
                    Some(true) => {}
                    None if reach.bits == LONGEST_JUMP || !has_room => {}
                    _ if has_room => (instruction.is_extended, has_grown) = (true, true),
                    _ => return Err(at),
                }
            }
        }
        if !has_grown {
            let words = |(at, packet): (usize, &Assembled)| packet.encode(|instruction| distance(at, instruction));
            return Ok(run.iter().enumerate().map(words).collect());
        }
    }
}

impl Assembled {
    /// The instruction of a word that names a label without an extender, and how far it reaches.
    fn branch(&self, word: Word) -> Option<(usize, Range)> {
        let index = word.leader().filter(|&index| !self.packet.instructions[index].is_extended)?;
        let reach = self.packet.instructions[index].label_reach()?;
        Some((index, if matches!(word, Word::Compound(..)) { COMPOUND_REACH } else { reach }))
    }

    fn encode(&self, distance: impl Fn(&Instruction) -> Option<i64>) -> SmallVec<[u32; 4]> {
        let resolved = |index: usize| {
            let mut instruction = self.packet.instructions[index];
            if let (Some(_), Some(operand)) = (instruction.symbol, instruction.row.syntax.extendable) {
                let found = instruction.label_reach().and_then(|_| distance(&instruction));
                instruction.values[operand] =
                    found.map_or(0, |found| instruction.values[operand].wrapping_add(found as i32));
            }
            instruction
        };
        let mut words: SmallVec<[u32; 4]> = SmallVec::new();
        for (at, &word) in self.words.iter().enumerate() {
            let Some(leader) = word.leader().map(resolved) else {
                words.push(table::row(isa::NOP).pattern.opcode);
                continue;
            };
            let wide = leader.row.syntax.extendable.map_or(0, |operand| leader.values[operand]);
            words.extend(leader.is_extended.then_some((wide as u32 >> 20) << 16 | wide as u32 >> 6 & 0x3fff));
            let field = |scale: u8| (if leader.is_extended { wide & 63 } else { wide >> scale }) as u32;
            words.push(match word {
                Word::Duplex([(_, upper), (low, lower)], class) => {
                    class >> 1 << 29 | upper.encode(&leader) << 16 | (class & 1) << 13 | lower.encode(&resolved(low))
                }
                Word::Compound(other, half, _) => {
                    let parts = [(b'n', leader.is_negated.into()), (b'h', leader.is_likely.into()), (b'j', field(2))];
                    parts.iter().fold(half.encode(&resolved(other)), |bits, &(letter, value)| {
                        bits | half.pattern.place(letter, value)
                    })
                }
                _ => {
                    let producer = self.packet.producer(&leader);
                    let back =
                        self.words[..at].iter().rev().position(|word| producer.is_some() && word.leader() == producer);
                    plain(&leader, field, back.map_or(0, |back| back as u32 + 1))
                }
            });
        }
        let (last, is_duplex) = (words.len().saturating_sub(1), matches!(self.words.last(), Some(Word::Duplex(..))));
        for (at, word) in words.iter_mut().enumerate() {
            *word |= match at == last {
                true if is_duplex => 0b00,
                true => 0b11,
                false if self.packet.ends_loops >> at & 1 == 1 => 0b10,
                false => 0b01,
            } << 14;
        }
        words
    }
}

/// A `.new` register is named by how many words `back` its producer is.
fn plain(instruction: &Instruction, extendable_field: impl Fn(u8) -> u32, back: u32) -> u32 {
    let Instruction { row, is_negated, is_new, is_likely, .. } = *instruction;
    let operands = instruction.operands().enumerate().map(|(index, (operand, value))| {
        let bits = match operand.range() {
            Some(range) if row.syntax.extendable == Some(index) => extendable_field(range.scale),
            Some(range) => (value >> range.scale) as u32,
            None if operand.kind == Kind::New => back << 1,
            None => value as u32,
        };
        (operand.letter, bits)
    });
    let condition = [(b'n', is_negated.into()), (b'w', is_new.into()), (b'h', is_likely.into())];
    operands.chain(condition).fold(row.pattern.opcode, |bits, (letter, value)| bits | row.pattern.place(letter, value))
}
