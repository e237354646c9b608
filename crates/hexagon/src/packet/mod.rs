//! Packets: what may share one, and the words that it becomes.

mod check;
pub mod compound;
pub mod duplex;
mod encode;
mod halves;
mod picture;
mod slots;

pub use encode::{Place, encode};

use crate::instruction::Instruction;
use crate::table::halves::Half;
use itoa::Buffer;
use slots::Refusal;
use smallvec::SmallVec;
use whyasm_rules::{Attempt, PassRule};

pub const MAX_WORDS: usize = 4;

/// Instructions that run together.
#[derive(Clone, Debug, Default)]
pub struct Packet {
    pub instructions: SmallVec<[Instruction; 4]>,
    /// A bit for each of the two loops that it ends.
    pub ends_loops: u8,
    /// `:mem_noshuf`: its loads and stores happen in the order written.
    pub keeps_memory_order: bool,
}

/// What fills one word, by the indices of its instructions.
#[derive(Clone, Copy, Debug)]
enum Word {
    Plain(usize),
    /// A test or a move, and a jump.
    Compound(usize, &'static Half, usize),
    /// Those of slot 1 and slot 0, and the word's class.
    Duplex([(usize, &'static Half); 2], u32),
    /// A `nop` that gives the end of a loop room for its mark.
    Padding,
}

impl Word {
    /// The instruction whose extender goes before it.
    fn leader(self) -> Option<usize> {
        match self {
            Self::Plain(index) | Self::Compound(.., index) | Self::Duplex([(index, _), _], _) => Some(index),
            Self::Padding => None,
        }
    }
}

type Words = SmallVec<[Word; 4]>;

/// A packet whose words are chosen and in order.
#[derive(Clone, Debug)]
pub struct Assembled {
    pub packet: Packet,
    words: Words,
    version: u8,
}

/// Why a packet is illegal, and the instruction that shows it, if one does.
#[derive(Debug)]
pub struct Fault {
    pub message: String,
    pub instruction: Option<usize>,
}

/// What the rules of assembling need.
pub struct Assembler<'a> {
    pub version: u8,
    pub symbols: &'a [String],
    pub explain: bool,
    /// Decisions get their reasons alone.
    pub is_brief: bool,
    /// Records an attempt on the two instructions of these indices, and says whether it fires.
    pub decide: &'a mut dyn FnMut(Attempt, [usize; 2]) -> bool,
}

impl Assembler<'_> {
    fn attempt(&self, rule: &'static PassRule) -> Attempt {
        Attempt::new(rule, None, self.explain).brief(self.is_brief)
    }
}

impl Packet {
    fn plain_words(&self) -> Words {
        let mut words = Words::new();
        (0..self.instructions.len()).for_each(|index| words.push(Word::Plain(index)));
        words
    }

    /// With their extenders.
    fn length(&self, words: &[Word]) -> usize {
        words.iter().map(|word| word.leader().map_or(1, |index| self.instructions[index].words())).sum()
    }

    /// The mark of the first loop's end is in the first word, and that of the second in the next. Neither is the last.
    fn least_length(&self) -> usize {
        [1, 2, 3, 3][usize::from(self.ends_loops)]
    }

    /// Whether it is legal as it stands, without a duplex or a compound.
    pub fn check_plain(&self, version: u8, symbols: &[String]) -> Result<(), Fault> {
        self.check(version, symbols)?;
        self.check_room(version, symbols)
    }

    /// Whether its instructions find slots and words.
    pub fn has_room(&self, version: u8) -> bool {
        let words = self.plain_words();
        self.length(&words) <= MAX_WORDS && slots::choices(self, &words, version).is_ok()
    }

    /// Likewise, with the reason if they do not.
    pub fn check_room(&self, version: u8, symbols: &[String]) -> Result<(), Fault> {
        self.finish(&mut self.plain_words(), version, symbols)
    }

    /// Pads the words and puts them in order.
    fn finish(&self, words: &mut Words, version: u8, symbols: &[String]) -> Result<(), Fault> {
        let length = self.length(words);
        (length..self.least_length()).for_each(|_| words.push(Word::Padding));
        let arranged =
            if length > MAX_WORDS { Err(Refusal::Length(length)) } else { slots::arrange(self, words, version) };
        arranged.map_err(|refusal| Fault { message: refusal.describe(self, words, symbols), instruction: None })
    }

    /// Checks it, joins what can share a word, and orders the words, as `llvm-mc` does.
    pub fn assemble(self, assembler: &mut Assembler) -> Result<Assembled, Fault> {
        let Assembler { version, symbols, .. } = *assembler;
        self.check(version, symbols)?;
        let mut words = self.plain_words();
        if words.len() > 1 {
            compound::fuse(&self, &mut words, assembler);
            _ = slots::arrange(&self, &mut words, version);
            duplex::pair(&self, &mut words, assembler);
        }
        self.finish(&mut words, version, symbols)?;
        Ok(Assembled { words, packet: self, version })
    }
}

impl Assembled {
    pub fn bytes(&self) -> usize {
        4 * self.packet.length(&self.words)
    }

    /// What it would take with each duplex as two words.
    pub fn bytes_without_duplex(&self) -> usize {
        let count = |test: fn(&&Word) -> bool| self.words.iter().filter(test).count();
        let (duplexes, padding) =
            (count(|word| matches!(word, Word::Duplex(..))), count(|word| matches!(word, Word::Padding)));
        self.bytes() + 4 * duplexes.saturating_sub(padding)
    }

    /// The line that ends it, with its bytes as `llvm-mc` spells them.
    pub fn write_closing(&self, words: &[u32], text: &mut String) {
        text.push_str(if self.packet.keeps_memory_order { "\t} :mem_noshuf" } else { "\t}" });
        if self.packet.ends_loops != 0 {
            text.push_str([" :endloop0", " :endloop1", " :endloop01"][usize::from(self.packet.ends_loops - 1)]);
        }
        text.push_str(" // encoding: [");
        for word in words {
            let mut spelt = *b"0x00,0x00,0x00,0x00,";
            for (place, byte) in spelt.chunks_exact_mut(5).zip(word.to_le_bytes()) {
                [place[2], place[3]] = [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]);
            }
            text.push_str(str::from_utf8(&spelt).unwrap_or_default());
        }
        text.truncate(text.len() - usize::from(!words.is_empty()));
        text.push(']');
    }
}

/// The line that tells the size of a function's packets.
pub fn write_sizes(packets: &[Assembled], text: &mut String) {
    let total = |bytes: fn(&Assembled) -> usize| packets.iter().map(bytes).sum::<usize>();
    text.push_str("\t// ");
    text.push_str(Buffer::new().format(total(Assembled::bytes)));
    text.push_str(" bytes, ");
    text.push_str(Buffer::new().format(total(Assembled::bytes_without_duplex)));
    text.push_str(" without duplexes");
}
