//! A calculation in one lane: which bits each source gives, the operation, and where the result goes.

use super::decode::look_up;
use super::division;
use super::float::{self, Floats, Format};
use super::integer::{self, Integers, extend};
use super::wave::Mode;
use crate::hardware::table::{Form, Kind, NONZERO};
use crate::hardware::{Chip, Generation};
use crate::reader::{Instruction, Operand, Place};
use std::cmp::Ordering;

/// The outcomes that satisfy each condition: 1 less, 2 equal, 4 greater, 8 unordered.
const CONDITIONS: [(&str, u8); 14] = [
    ("lt", 1),
    ("eq", 2),
    ("le", 3),
    ("gt", 4),
    ("lg ne", 5),
    ("ge", 6),
    ("o", 7),
    ("u", 8),
    ("nge", 9),
    ("nlg", 10),
    ("ngt", 11),
    ("nle", 12),
    ("neq", 13),
    ("nlt", 14),
];

/// SDWA's names for the parts of a register, each with its place and width.
const SELECTIONS: [(&str, (u32, u32)); 7] = [
    ("BYTE_0", (0, 8)),
    ("BYTE_1", (8, 8)),
    ("BYTE_2", (16, 8)),
    ("BYTE_3", (24, 8)),
    ("WORD_0", (0, 16)),
    ("WORD_1", (16, 16)),
    ("DWORD", (0, 32)),
];

pub struct Calculation<'a> {
    meaning: Meaning,
    /// What SCC or the mask says of an integer result, unless that is whether it has wrapped.
    flag: Option<fn(&Integers, i128) -> bool>,
    pub sources: Vec<Source<'a>>,
    /// A packed instruction runs twice, and the second time on these.
    high_sources: Vec<Source<'a>>,
    /// The width and signedness of the type that the mnemonic ends with.
    bits: u32,
    is_signed: bool,
    /// The format in which floats are computed.
    format: Format,
    result: Output,
}

#[derive(Clone, Copy)]
enum Meaning {
    Integer(integer::Operation),
    Float(float::Operation),
    DivisionScale,
    Compare(u8),
    Class,
}

#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// A constant has been turned into the bits that the hardware would supply.
    pub operand: Operand<'a>,
    pub kind: Kind,
    /// The part of the register that is selected.
    shift: u32,
    selected: u32,
    /// The width that the operation sees.
    bits: u32,
    format: Option<Format>,
}

struct Output {
    bits: u32,
    format: Option<Format>,
    is_signed: bool,
    clamps: bool,
    factor: f64,
    /// The part of the register that is written, and what becomes of the rest.
    shift: u32,
    selected: u32,
    rest: Rest,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rest {
    Zero,
    Sign,
    Kept,
}

fn is_type(word: &str) -> bool {
    word.strip_prefix(['i', 'u', 'b', 'f']).is_some_and(|bits| bits.parse::<u32>().is_ok())
}

fn is_packed(kind: Kind) -> bool {
    matches!(kind, Kind::V2I16 | Kind::V2F16)
}

fn ones(bits: u32) -> u64 {
    extend(u64::MAX, bits, false) as u64
}

/// What the hardware makes of a written constant, in an operand of some kind.
fn constant(place: Place<'_>, kind: Kind, is_signed: bool) -> Place<'_> {
    let usual = if kind.bits() == 64 { Format::Double } else { Format::Single };
    Place::Integer(match place {
        Place::Float(value) => Format::of(kind).unwrap_or(usual).encode(value) as i64,
        Place::Integer(value) if kind == Kind::K => extend(value as u64, 16, is_signed) as i64,
        // A literal has 32 bits: the high half of a double, or the low half of an integer.
        Place::Integer(value @ 65..=0xffff_ffff) if kind == Kind::F64 => value << 32,
        Place::Integer(value @ (-0x8000_0000..-16 | 65..=0xffff_ffff)) if kind == Kind::I64 => {
            extend(value as u64, 32, is_signed) as i64
        }
        _ => return place,
    })
}

impl<'a> Source<'a> {
    fn decode(instruction: &Instruction<'a>, index: usize, is_high: bool, is_signed: bool) -> Option<Self> {
        let (row, mut operand) = (instruction.row, instruction.sources[index]);
        let mut kind = row.sources[index];
        let bit = |name| instruction.bit(name, index);
        let mut takes_high = operand.is_high_half || bit("op_sel") == Some(true) && !row.is_tied(index);
        match kind {
            Kind::K if row.form.is_vector_alu() => kind = *row.results.first()?,
            Kind::F32 if bit("op_sel_hi") == Some(true) => kind = Kind::F16,
            _ if is_packed(kind) => {
                takes_high = if is_high { bit("op_sel_hi") != Some(false) } else { takes_high };
                operand.negates = bit(if is_high { "neg_hi" } else { "neg_lo" }) == Some(true);
            }
            _ => {}
        }
        let bits = if is_packed(kind) { 16 } else { kind.bits() };
        let (shift, selected) = match ["src0_sel", "src1_sel"].get(index).and_then(|name| instruction.modifier(name)) {
            Some(name) => look_up(&SELECTIONS, name)?,
            None => (if takes_high && bits == 16 { 16 } else { 0 }, bits),
        };
        operand.place = constant(operand.place, kind, is_signed);
        Some(Self { operand, kind, shift, selected, bits, format: Format::of(kind) })
    }

    fn select(&self, register: u64) -> u64 {
        let value = extend(register >> self.shift, self.selected, self.operand.extends_sign) as u64 & ones(self.bits);
        let sign = |applies: bool| u64::from(applies) << (self.bits - 1);
        value & !sign(self.operand.is_absolute) ^ sign(self.operand.negates)
    }
}

impl Output {
    fn decode(instruction: &Instruction, stem: &str, is_signed: bool, chip: Chip) -> Option<Self> {
        let (row, kind) = (instruction.row, *instruction.row.results.first()?);
        let bits = if row.form == Form::Vop3p && is_packed(kind) { 16 } else { kind.bits() };
        let mut output = Self {
            bits,
            format: Format::of(kind),
            is_signed,
            clamps: instruction.modifier("clamp").is_some(),
            factor: instruction.number("mul").unwrap_or(1) as f64 / instruction.number("div").unwrap_or(1) as f64,
            shift: 0,
            selected: kind.bits(),
            rest: Rest::Zero,
        };
        if instruction.is_sdwa && row.form != Form::Vopc {
            (output.shift, output.selected) = look_up(&SELECTIONS, instruction.modifier("dst_sel").unwrap_or("DWORD"))?;
            let rests = [("UNUSED_PAD", Rest::Zero), ("UNUSED_SEXT", Rest::Sign), ("UNUSED_PRESERVE", Rest::Kept)];
            output.rest = look_up(&rests, instruction.modifier("dst_unused").unwrap_or("UNUSED_PRESERVE"))?;
        } else if kind.bits() == 16 {
            let place = row.sources.iter().filter(|&&kind| kind != Kind::Mask).count();
            let is_selected = row.form != Form::Vop3p && instruction.bit("op_sel", place) == Some(true);
            output.shift =
                if is_selected || instruction.results[0].is_high_half || stem.ends_with("mixhi") { 16 } else { 0 };
            // The 16-bit instructions that gfx9 added keep the other half, and from gfx10 on all do.
            let is_newer = matches!(row.form, Form::Vop3 | Form::Vop3p) && !stem.ends_with("legacy");
            if chip.generation >= if is_newer { Generation::Gfx9 } else { Generation::Gfx10 } {
                output.rest = Rest::Kept;
            }
        }
        Some(output)
    }

    fn range(&self) -> (i128, i128) {
        if self.is_signed { (-1 << (self.bits - 1), (1 << (self.bits - 1)) - 1) } else { (0, (1 << self.bits) - 1) }
    }

    fn round(&self, value: f64, mode: Mode) -> u64 {
        let Some(format) = self.format else {
            let (least, greatest) = self.range();
            return (value as i128).clamp(least, greatest) as u64 & ones(self.bits);
        };
        let value = format.flush_result(mode, format.round(value * self.factor));
        format.encode(match value {
            _ if !self.clamps => value,
            _ if value <= 0.0 || value.is_nan() && mode.clamps_nan => 0.0,
            _ => value.clamp(0.0, 1.0),
        })
    }
}

impl<'a> Calculation<'a> {
    pub fn decode(instruction: &Instruction<'a>, chip: Chip) -> Option<Self> {
        let row = instruction.row;
        let (unit, rest) = row.name.split_once('_')?;
        let (types, words): (Vec<_>, Vec<_>) =
            rest.trim_start_matches("pk_").split('_').partition(|word| is_type(word));
        let (stem, last) = (words.join("_"), types.last()?);
        let is_signed = !last.starts_with(['u', 'b']);
        let has_floats = row.results.iter().chain(row.sources).any(|kind| kind.is_float());
        let meaning = match words[..] {
            ["cmp", "class"] => Meaning::Class,
            ["cmp" | "cmpk", condition] => Meaning::Compare(look_up(&CONDITIONS, condition)?),
            ["div", "scale"] => Meaning::DivisionScale,
            _ if has_floats && let Some(operation) = look_up(float::OPERATIONS, &stem) => Meaning::Float(operation),
            _ => Meaning::Integer(
                [format!("{unit}_{stem}"), stem.clone()].iter().find_map(|name| look_up(integer::OPERATIONS, name))?,
            ),
        };
        let sources = |is_high| {
            (0..row.sources.len())
                .map(|index| Source::decode(instruction, index, is_high, is_signed))
                .collect::<Option<_>>()
        };
        let mut result = Output::decode(instruction, &stem, !types[0].starts_with(['u', 'b']), chip)?;
        result.format = result.format.filter(|_| !matches!(meaning, Meaning::Integer(_)));
        Some(Self {
            meaning,
            flag: match stem.as_str() {
                _ if row.has(NONZERO) => Some(|_, result| result != 0),
                "min" => Some(|x, _| x.a < x.b),
                // The manuals differ on two equal numbers.
                "max" if chip.generation >= Generation::Gfx11 => Some(|x, _| x.a >= x.b),
                "max" => Some(|x, _| x.a > x.b),
                "bitcmp0" | "bitcmp1" => Some(|_, result| result != 0),
                _ => None,
            },
            sources: sources(false)?,
            high_sources: if row.sources.iter().any(|&kind| is_packed(kind)) { sources(true)? } else { Vec::new() },
            bits: last[1..].parse().ok()?,
            is_signed,
            format: row.sources.first().copied().and_then(Format::of).unwrap_or(Format::Single),
            result,
        })
    }

    /// Takes the whole register or constant of each source, and what the destination holds. Gives what it holds
    /// afterwards, and the bit for SCC or a mask.
    pub fn run(&self, registers: [u64; 4], old: u64, lane: usize, mode: Mode) -> (u64, bool) {
        let (value, flag) = self.compute(&self.sources, registers, lane, mode);
        if !self.high_sources.is_empty() {
            return (value | self.compute(&self.high_sources, registers, lane, mode).0 << 16, flag);
        }
        let Output { shift, selected, rest, .. } = self.result;
        let kept = if rest == Rest::Kept { old & !(ones(selected) << shift) } else { 0 };
        ((extend(value, selected, rest == Rest::Sign) as u64) << shift | kept, flag)
    }

    fn compute(&self, sources: &[Source], mut raw: [u64; 4], lane: usize, mode: Mode) -> (u64, bool) {
        raw.iter_mut().zip(sources).for_each(|(bits, source)| *bits = source.select(*bits));
        let integer = |index: usize| {
            let bits = sources.get(index).map_or(64, |source| source.bits);
            // A type such as `u24` or `i8` narrows the factors, but not what is added to their product.
            extend(raw[index], if index < 2 { bits.min(self.bits) } else { bits }, self.is_signed)
        };
        let format = |index: usize| sources.get(index).and_then(|source| source.format);
        let float = |index: usize| match format(index) {
            Some(format) => format.flush_source(mode, format.decode(raw[index])),
            None => extend(raw[index], sources.get(index).map_or(0, |source| source.bits), self.is_signed) as f64,
        };
        let floats = || {
            let signals = [0, 1, 2]
                .map(|index| mode.is_ieee && format(index).is_some_and(|format| format.is_signalling(raw[index])));
            Floats { a: float(0), b: float(1), c: float(2), flag: raw[3] != 0, signals, format: self.format }
        };
        match self.meaning {
            Meaning::Class => (0, raw[1] >> self.format.class(raw[0]) & 1 != 0),
            Meaning::Compare(outcomes) => {
                let order = if format(0).is_some() {
                    float(0).partial_cmp(&float(1))
                } else {
                    Some(integer(0).cmp(&integer(1)))
                };
                (0, outcomes >> order.map_or(3, |order: Ordering| order as i8 + 1) & 1 != 0)
            }
            Meaning::Float(operation) => (self.result.round(operation(&floats()), mode), false),
            Meaning::DivisionScale => {
                let (value, is_changed) = division::scaled(&floats());
                (self.result.round(value, mode), is_changed)
            }
            Meaning::Integer(operation) => {
                let bits = self.bits.next_power_of_two();
                let x = Integers {
                    a: integer(0),
                    b: integer(1),
                    c: integer(2),
                    raw,
                    bits,
                    is_signed: self.is_signed,
                    lane,
                };
                let (exact, (least, greatest)) = (operation(&x), self.result.range());
                let value = if self.result.clamps { exact.clamp(least, greatest) } else { exact } as u64
                    & ones(self.result.bits);
                (value, self.flag.map_or(!(least..=greatest).contains(&exact), |flag| flag(&x, value.into())))
            }
        }
    }
}
