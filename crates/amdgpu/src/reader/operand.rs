//! Registers, constants and symbols, with the modifiers that are written around them.

use std::ops::Range;

/// Registers have one numbering: the scalar ones, then the special ones, then the vector ones.
pub type Register = usize;

pub const NUMBERED_SCALARS: Register = 106;
pub const VCC: Register = 106;
const TRAP_TEMPORARIES: Register = 108;
pub const M0: Register = 124;
/// Reads as zero, and drops what is written. It may stand for a pair.
pub const NULL: Register = 130;
pub const EXEC: Register = 126;
pub const FLAT_SCRATCH: Register = 128;
pub const V0: Register = 132;
pub const REGISTERS: Register = V0 + 256;

const NAMED: [(&str, Register, usize); 11] = [
    ("vcc", VCC, 2),
    ("vcc_lo", VCC, 1),
    ("vcc_hi", VCC + 1, 1),
    ("exec", EXEC, 2),
    ("exec_lo", EXEC, 1),
    ("exec_hi", EXEC + 1, 1),
    ("flat_scratch", FLAT_SCRATCH, 2),
    ("flat_scratch_lo", FLAT_SCRATCH, 1),
    ("flat_scratch_hi", FLAT_SCRATCH + 1, 1),
    ("m0", M0, 1),
    ("null", NULL, 0),
];

const FILES: [(&str, Range<Register>); 3] =
    [("v", V0..REGISTERS), ("s", 0..NUMBERED_SCALARS), ("ttmp", TRAP_TEMPORARIES..M0)];

pub fn register_name(register: Register) -> String {
    let numbered = FILES.iter().find(|file| file.1.contains(&register));
    let named = || NAMED.iter().find(|named| (named.1, named.2) == (register, 1)).map_or("null", |named| named.0);
    numbered.map_or_else(|| named().to_owned(), |(letters, file)| format!("{letters}{}", register - file.start))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place<'a> {
    /// The first, and how many; none for `null`.
    Registers(Register, usize),
    Integer(i64),
    Float(f64),
    Scc,
    /// `off`: an address has no such part.
    Off,
    /// A label, a symbol with its relocation, or a name such as `src_shared_base` or `hwreg(...)`.
    Name(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operand<'a> {
    pub place: Place<'a>,
    pub negates: bool,
    pub is_absolute: bool,
    pub extends_sign: bool,
    /// `.h`
    pub is_high_half: bool,
}

impl<'a> From<Place<'a>> for Operand<'a> {
    fn from(place: Place<'a>) -> Self {
        Self { place, negates: false, is_absolute: false, extends_sign: false, is_high_half: false }
    }
}

/// Decimal or hexadecimal.
pub fn number(text: &str) -> Option<i64> {
    let (digits, is_negative) = text.strip_prefix('-').map_or((text, false), |rest| (rest, true));
    let value = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u64::from_str_radix(hex, 16)).ok()?;
    Some(if is_negative { value.wrapping_neg() } else { value } as i64)
}

/// What stands in the brackets of `name(...)`.
pub fn argument_of<'a>(name: &str, text: &'a str) -> Option<&'a str> {
    text.strip_prefix(name)?.strip_prefix('(')?.strip_suffix(')')
}

fn registers(text: &str) -> Option<Place<'static>> {
    if let Some(&(_, first, count)) = NAMED.iter().find(|named| named.0 == text) {
        return Some(Place::Registers(first, count));
    }
    let (numbers, file) = FILES.iter().find_map(|(letters, file)| Some((text.strip_prefix(letters)?, file)))?;
    let bracketed = numbers.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let (first, last) = bracketed.map_or((numbers, numbers), |both| both.split_once(':').unwrap_or((both, both)));
    let (first, last): (usize, usize) = (first.trim().parse().ok()?, last.trim().parse().ok()?);
    (first <= last && last < file.len()).then(|| Place::Registers(file.start + first, last - first + 1))
}

fn plain(text: &str) -> Place<'_> {
    let is_numeric = text.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit());
    let numeric = || number(text).map(Place::Integer).or_else(|| text.parse().ok().map(Place::Float));
    match text {
        "off" => Place::Off,
        "scc" | "src_scc" => Place::Scc,
        _ => if is_numeric { numeric() } else { registers(text) }.unwrap_or(Place::Name(text)),
    }
}

impl<'a> Operand<'a> {
    pub fn read(text: &'a str) -> Self {
        let unwrap = |inner: Option<&'a str>, text: &'a str| (inner.unwrap_or(text), inner.is_some());
        let text = argument_of("lit", text).unwrap_or(text);
        let minus = text.strip_prefix('-').filter(|rest| !rest.starts_with(|first: char| first.is_ascii_digit()));
        let (text, negates) = unwrap(minus.or(argument_of("neg", text)), text);
        let bars = text.strip_prefix('|').and_then(|rest| rest.strip_suffix('|'));
        let (text, is_absolute) = unwrap(bars.or(argument_of("abs", text)), text);
        let (text, extends_sign) = unwrap(argument_of("sext", text), text);
        let half = |suffix| text.strip_suffix(suffix).filter(|rest| registers(rest).is_some());
        let (text, is_high_half) = unwrap(half(".h"), half(".l").unwrap_or(text));
        Self { place: plain(text), negates, is_absolute, extends_sign, is_high_half }
    }

    /// Empty for `null` and for what is no register.
    pub fn registers(&self) -> Range<Register> {
        if let Place::Registers(first, count) = self.place { first..first + count } else { 0..0 }
    }
}
