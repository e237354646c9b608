//! Reads one instruction.

use whyasm_judge::cpu::Expression;

/// In the order of their numbers.
pub const GENERAL: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];

/// Prefixes and hints that change nothing on one thread.
const IDLE: [&str; 4] = ["lock", "notrack", "data16", "rex64"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operand<'a> {
    General {
        number: usize,
        bytes: usize,
    },
    /// `ah` and its kin.
    HighByte(usize),
    Vector {
        number: usize,
        bytes: usize,
    },
    /// Counted from the top of the x87 stack.
    Stacked(usize),
    Immediate(Expression<'a>),
    Memory(Box<Address<'a>>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address<'a> {
    pub displacement: Expression<'a>,
    /// Absent for `rip`, as the displacement then stands for the whole address.
    pub base: Option<Operand<'a>>,
    pub index: Option<Operand<'a>>,
    pub scale: u64,
    /// It is in `fs` or `gs`.
    pub is_per_thread: bool,
}

pub struct Instruction<'a> {
    /// As it is written.
    pub mnemonic: &'a str,
    /// The destination comes first.
    pub operands: Vec<Operand<'a>>,
    pub repeats: bool,
    /// Its operand has a `*`.
    pub is_indirect: bool,
}

fn register(name: &str) -> Option<Operand<'static>> {
    let numbered = |prefix, limit| name.strip_prefix(prefix)?.parse().ok().filter(|&number: &usize| number < limit);
    let vector = |(prefix, bytes)| Some(Operand::Vector { number: numbered(prefix, 16)?, bytes });
    let old = |(number, word): (usize, &&str)| {
        let byte = if number < 4 { &word[..1] } else { word };
        let bytes = match (name.strip_suffix(word), name.strip_prefix(byte)) {
            (Some("r"), _) => 8,
            (Some("e"), _) => 4,
            (Some(""), _) => 2,
            (_, Some("l")) => 1,
            (_, Some("h")) if number < 4 => return Some(Operand::HighByte(number)),
            _ => return None,
        };
        Some(Operand::General { number, bytes })
    };
    let new = |(suffix, bytes)| {
        let number = name.strip_prefix('r')?.strip_suffix(suffix)?.parse().ok().filter(|it| (8..16).contains(it))?;
        Some(Operand::General { number, bytes })
    };
    let stacked = || name.strip_prefix("st(")?.strip_suffix(')')?.parse().ok().map(Operand::Stacked);
    (GENERAL.iter().enumerate().find_map(old))
        .or_else(|| [("", 8), ("d", 4), ("w", 2), ("b", 1)].into_iter().find_map(new))
        .or_else(|| [("xmm", 16), ("ymm", 32)].into_iter().find_map(vector))
        .or_else(|| if name == "st" { Some(Operand::Stacked(0)) } else { stacked() })
}

fn address(text: &str) -> Option<Address<'_>> {
    let (segment, text) = text.split_once(':').filter(|_| text.starts_with('%')).unwrap_or(("", text));
    let bracket = text.find("(%").or(text.find("(,")).unwrap_or(text.len());
    let displacement = if bracket == 0 { Expression::default() } else { Expression::read(&text[..bracket])? };
    let mut parts = text[bracket..].trim_matches(['(', ')']).split(',').map(str::trim);
    let mut next = || match parts.next() {
        None | Some("" | "%rip") => Some(None),
        Some(name) => register(name.strip_prefix('%')?).map(Some),
    };
    let (base, index) = (next()?, next()?);
    let scale = parts.next().map_or(Some(1), |scale| scale.parse().ok())?;
    Some(Address { displacement, base, index, scale, is_per_thread: matches!(segment, "%fs" | "%gs") })
}

fn operand(text: &str) -> Option<Operand<'_>> {
    match text.split_at_checked(1) {
        Some(("$", value)) => Expression::read(value).map(Operand::Immediate),
        Some(("%", name)) if !name.contains(':') => register(name),
        _ => address(text).map(|address| Operand::Memory(Box::new(address))),
    }
}

impl<'a> Instruction<'a> {
    pub fn read(text: &'a str, repeats: bool) -> Option<Self> {
        let (mut mnemonic, mut rest, mut repeats) = ("", text, repeats);
        while mnemonic.is_empty() || mnemonic == "rep" || IDLE.contains(&mnemonic) {
            repeats |= mnemonic == "rep";
            (mnemonic, rest) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
            (mnemonic, rest) = (if mnemonic.is_empty() { "nop" } else { mnemonic }, rest.trim_start());
        }
        let (mut depth, mut is_quoted) = (0, false);
        let is_separator = |c: char| {
            is_quoted ^= c == '"';
            depth += if is_quoted { 0 } else { i32::from(c == '(') - i32::from(c == ')') };
            c == ',' && depth == 0 && !is_quoted
        };
        let texts = rest.trim_start_matches('*').split(is_separator).map(str::trim).filter(|text| !text.is_empty());
        let mut operands: Vec<_> = texts.map(operand).collect::<Option<_>>()?;
        operands.reverse();
        Some(Self { mnemonic, operands, repeats, is_indirect: rest.starts_with('*') })
    }
}

impl Operand<'_> {
    /// Absent unless it is a register that has a size.
    pub fn bytes(&self) -> Option<usize> {
        match *self {
            Self::General { bytes, .. } | Self::Vector { bytes, .. } => Some(bytes),
            Self::HighByte(_) => Some(1),
            _ => None,
        }
    }

    pub fn is_vector(&self) -> bool {
        matches!(self, Self::Vector { .. })
    }

    pub fn is_memory(&self) -> bool {
        matches!(self, Self::Memory(_))
    }

    pub fn is_immediate(&self) -> bool {
        matches!(self, Self::Immediate(_))
    }
}
