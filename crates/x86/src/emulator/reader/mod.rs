//! Reads one instruction, in either syntax, and refuses what no assembler takes.

mod att;
mod encodable;
mod intel;
mod operand;
mod spelling;

#[cfg(test)]
pub use encodable::register_of;
pub use operand::{Address, GENERAL, Operand, register};
pub use spelling::split_size;

use whyasm_judge::cpu::{Image, names_in};

/// Prefixes and hints that change nothing on one thread.
const IDLE: &str =
    "lock notrack bnd data16 rex64 rex.w rex cs ds es ss xacquire xrelease {vex} {vex3} {disp8} {disp32}";
const REPEATS: [&str; 3] = ["rep", "repe", "repz"];

#[derive(Default)]
pub struct Instruction<'a> {
    /// AT&T's, in lower case. That of a general instruction is without the letter for its size.
    pub mnemonic: String,
    /// The size at which a general instruction works.
    pub bytes: usize,
    /// The destination comes first.
    pub operands: Vec<Operand<'a>>,
    pub repeats: bool,
    /// It jumps to the value of its operand.
    pub is_indirect: bool,
    pub is_locked: bool,
    /// Absent for instructions on strings and on the x87 stack alone.
    pub encoding: Option<Encoding<'a>>,
}

/// A form that takes an instruction, with the operands as that form has them.
pub struct Encoding<'a> {
    pub code: iced_x86::Code,
    pub operands: Vec<Operand<'a>>,
}

pub enum Fault {
    /// No assembler takes it, for this reason.
    Impossible(String),
    /// It needs 64-bit mode.
    Wide,
    Avx512,
    /// It may be right, but the emulator cannot say what it does.
    Unknown(&'static str),
}

pub fn impossible<T>(why: impl Into<String>) -> Result<T, Fault> {
    Err(Fault::Impossible(why.into()))
}

/// What a statement's meaning depends on, beside its text.
#[derive(Clone, Copy)]
pub struct Setting<'s> {
    /// Of a statement that has no `%` to show that it is AT&T's.
    pub is_intel: bool,
    /// The bytes of an address.
    pub word: usize,
    pub image: &'s Image<'s>,
}

/// An instruction as it stands in the text, but that the destination comes first.
#[derive(Default)]
struct Written<'a> {
    mnemonic: String,
    operands: Vec<Operand<'a>>,
    is_intel: bool,
    /// What `dword ptr` and its kin say.
    memory_bytes: Option<usize>,
    is_indirect: bool,
    is_locked: bool,
    encoding: Option<Encoding<'a>>,
}

/// Whether a statement could only be in Intel's syntax.
pub fn shows_intel(text: &str) -> bool {
    !text.contains(['%', '=']) && (text.contains('[') || names_in(text).skip(1).any(|word| register(word).is_some()))
}

/// Splits at the commas outside brackets and quotes.
fn operand_texts(text: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut is_quoted) = (0i64, false);
    let is_separator = move |c: char| {
        is_quoted ^= c == '"';
        depth += if is_quoted { 0 } else { i64::from(c == '(') - i64::from(c == ')') };
        c == ',' && depth == 0 && !is_quoted
    };
    text.split(is_separator).map(str::trim).filter(move |_| !text.is_empty())
}

/// Why an operand was not understood.
fn unread(text: &str) -> Fault {
    let number = |word: &str, file: &str| word.to_ascii_lowercase().strip_prefix(file)?.parse::<u8>().ok();
    let is_new = |word| {
        [("zmm", 0..32), ("xmm", 16..32), ("ymm", 16..32), ("k", 0..8)]
            .iter()
            .any(|(file, numbers)| number(word, file).is_some_and(|number| numbers.contains(&number)))
    };
    let is_old = |word| number(word, "mm").is_some() || Address::in_segment(word).is_some() && !text.contains(':');
    if ["{%k", "{k", "{1to", "sae}"].iter().any(|mark| text.contains(mark)) || names_in(text).any(is_new) {
        Fault::Avx512
    } else if names_in(text).any(is_old) {
        Fault::Unknown("the emulator lacks that register")
    } else {
        Fault::Impossible(format!("`{text}` is no operand"))
    }
}

impl<'a> Instruction<'a> {
    /// `repeats` is for a `rep` that stood on its own before it.
    pub fn read(mut text: &'a str, mut repeats: bool, setting: Setting) -> Result<Self, Fault> {
        let mut written = Written { is_intel: setting.is_intel && !text.contains('%'), ..Written::default() };
        loop {
            let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
            written.mnemonic = if word.is_empty() { "nop".to_owned() } else { word.to_ascii_lowercase() };
            text = rest.trim_start();
            match written.mnemonic.as_str() {
                word if REPEATS.contains(&word) => repeats = true,
                "repne" | "repnz" => return Err(Fault::Unknown("the emulator lacks `repne`")),
                "{evex}" => return Err(Fault::Avx512),
                word if IDLE.split(' ').any(|known| known == word) => {
                    written.is_locked |= word == "lock" && !text.is_empty()
                }
                _ => break,
            }
        }
        for operand in operand_texts(text) {
            let read = if written.is_intel {
                intel::operand(operand, &mut written, setting)
            } else {
                att::operand(operand, &mut written)
            };
            written.operands.push(read.ok_or_else(|| unread(operand))?);
        }
        if !written.is_intel {
            written.operands.reverse();
        }
        encodable::check_registers(&written.operands, setting.word)?;
        let (mnemonic, bytes) = spelling::settle(&mut written, setting.word)?;
        let mut addresses = written.operands.iter().filter_map(Operand::address);
        if addresses.any(|address| address.is_relative && address.displacement.is_constant()) {
            return Err(Fault::Unknown("the text does not show what lies at that distance from rip"));
        }
        let Written { operands, is_indirect, is_locked, encoding, .. } = written;
        Ok(Self { mnemonic, bytes, operands, repeats, is_indirect, is_locked, encoding })
    }
}
