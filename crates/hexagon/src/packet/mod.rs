//! Packets: what may share one, and the words that it becomes.

mod check;
pub mod compound;
pub mod duplex;
mod encode;
mod picture;
mod slots;

pub use encode::{Place, encode};

use crate::instruction::Instruction;
use crate::table::halves::Half;
use slots::Refusal;
use smallvec::SmallVec;
use whyasm_rules::Attempt;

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

/// A packet whose instructions find no room.
pub struct Crowding {
    refusal: Refusal,
    packet: Packet,
    words: Words,
}

impl Crowding {
    pub fn describe(&self, symbols: &[String]) -> String {
        self.refusal.describe(&self.packet, &self.words, symbols)
    }

    fn fault(&self, symbols: &[String]) -> Fault {
        Fault { message: self.describe(symbols), instruction: None }
    }
}

/// What the rules of assembling need.
pub struct Assembler<'a> {
    pub version: u8,
    pub symbols: &'a [String],
    pub explain: bool,
    /// Records an attempt on the two instructions of these indices, and says whether it fires.
    pub decide: &'a mut dyn FnMut(Attempt, [usize; 2]) -> bool,
}

impl Packet {
    fn plain_words(&self) -> Words {
        (0..self.instructions.len()).map(Word::Plain).collect()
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
        self.finish(self.plain_words(), version).map(drop).map_err(|crowding| crowding.fault(symbols))
    }

    /// Why its instructions find no room, if they do not.
    pub fn crowding(&self, version: u8) -> Option<Box<Crowding>> {
        self.finish(self.plain_words(), version).err()
    }

    fn finish(&self, mut words: Words, version: u8) -> Result<Words, Box<Crowding>> {
        let length = self.length(&words);
        words.extend((length..self.least_length()).map(|_| Word::Padding));
        let arranged =
            if length > MAX_WORDS { Err(Refusal::Length(length)) } else { slots::arrange(self, &words, version) };
        arranged.map_err(|refusal| Box::new(Crowding { refusal, packet: self.clone(), words }))
    }

    /// Checks it, joins what can share a word, and orders the words, as `llvm-mc` does.
    pub fn assemble(self, assembler: &mut Assembler) -> Result<Assembled, Fault> {
        let Assembler { version, symbols, .. } = *assembler;
        self.check(version, symbols)?;
        let mut words = self.plain_words();
        if words.len() > 1 {
            compound::fuse(&self, &mut words, assembler);
            words = slots::arrange(&self, &words, version).unwrap_or(words);
            duplex::pair(&self, &mut words, assembler);
        }
        Ok(Assembled {
            words: self.finish(words, version).map_err(|crowding| crowding.fault(symbols))?,
            packet: self,
            version,
        })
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
    pub fn closing(&self, words: &[u32]) -> String {
        let mut text = String::with_capacity(128);
        text.push_str("\t}");
        text.push_str(if self.packet.keeps_memory_order { " :mem_noshuf" } else { "" });
        text.push_str(["", " :endloop0", " :endloop1", " :endloop01"][usize::from(self.packet.ends_loops)]);
        text.push_str(" // encoding: ");
        for (index, byte) in words.iter().flat_map(|word| word.to_le_bytes()).enumerate() {
            text.push_str(if index == 0 { "[0x" } else { ",0x" });
            text.extend([byte >> 4, byte & 15].map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)])));
        }
        text + "]"
    }
}

/// The line that tells the size of a function's packets.
pub fn size_comment(packets: &[Assembled]) -> String {
    let total = |bytes: fn(&Assembled) -> usize| packets.iter().map(bytes).sum::<usize>();
    format!("\t// {} bytes, {} without duplexes", total(Assembled::bytes), total(Assembled::bytes_without_duplex))
}
