//! Tells code that was made for another width, convention or vector length than the target's.

use super::Emulator;
use super::reader::{Fault, Instruction, Operand, register};
use super::state::{RCX, RDI, RDX, RSI, RSP};
use std::ops::Range;
use whyasm_judge::cpu::names_in;
use whyasm_judge::{Class, Subject};

const SIGNS_OF_WINDOWS: [&str; 9] =
    [".seh_proc", ".scl\t", ".scl ", "@feat.00", "__real@", "__xmm@", "__chkstk", "file format coff", "file format pe"];

const NARROW: &str = "this is 32-bit x86 code, and the target is 64-bit; give the triple i686";
pub const WIDE: &str = "this is 64-bit x86 code, and the target is 32-bit; give the triple x86_64";
const WINDOWS: &str = "this code follows Windows's calling convention, and the target System V's";

fn shows_narrow(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let mut words = names_in(&text);
    let is_narrow = |word| register(word).is_some_and(|register| register.bytes() == Some(4));
    match words.next().unwrap_or_default() {
        "retl" | "calll" | "pushl" | "popl" => true,
        "push" | "pop" if words.next().is_some_and(is_narrow) => true,
        name => {
            !name.starts_with("lea") && ["(%esp", "[esp", "(%ebp", "[ebp"].iter().any(|it| text.contains(it))
                || names_in(&text).any(|word| word == "esp")
        }
    }
}

fn shows_wide(text: &str) -> bool {
    let is_wide =
        |word| matches!(register(word), Some(Operand::General { bytes: 8, .. } | Operand::General { number: 8.., .. }));
    names_in(text).any(|word| ["retq", "rip"].contains(&word) || is_wide(word))
}

/// A bit for each general register that is read before any line above has written it.
fn inputs<'i>(instructions: impl Iterator<Item = &'i Instruction<'i>>) -> u16 {
    let bit = |operand: &Operand| if let Operand::General { number, .. } = operand { 1u16 << number } else { 0 };
    let (mut read, mut written) = (0, 0);
    for Instruction { mnemonic, operands, .. } in instructions.filter(|it| it.mnemonic != "push") {
        let is_named = |starts: &[&str]| starts.iter().any(|start| mnemonic.starts_with(start));
        let is_self = matches!(&operands[..], [a, b] if a == b);
        let sets = is_named(&["mov", "lea", "pop", "set", "cvt", "v", "p"]) || operands.len() > 2;
        let within = operands.iter().filter_map(Operand::address).flat_map(|address| address.registers());
        let sources = operands.iter().skip(if is_self { 2 } else { usize::from(sets) });
        read |= sources.chain(within).map(bit).fold(0, |all, one| all | one) & !written;
        written |=
            operands.first().map_or(0, bit) | u16::from(is_named(&["cltd", "cqto", "mul", "div", "idiv"])) << RDX;
        written |= if mnemonic == "call" { u16::MAX } else { 0 };
    }
    read
}

/// How many arguments are passed as integers, if each takes one register.
fn integer_params(subject: &Subject) -> Option<usize> {
    let signature = &subject.function.signature;
    let mut shapes = subject.params.iter().chain([&subject.result]);
    let is_plain = shapes
        .all(|shape| shape.leaves.len() <= 1 && shape.leaves.iter().all(|it| !it.is_vector && it.width <= 64))
        && signature.convention.is_none()
        && !signature.variadic
        && signature.params.iter().all(|param| !param.inreg);
    let leaves = subject.params.iter().flat_map(|shape| &shape.leaves);
    is_plain.then(|| leaves.filter(|leaf| !matches!(leaf.class, Class::Float(_))).count())
}

impl Emulator<'_> {
    fn texts(&self, statements: Range<usize>) -> impl Iterator<Item = &str> {
        self.image.statements[statements].iter().filter(|it| it.obstacle().is_none()).map(|statement| statement.text)
    }

    /// Whether its vector instructions are AVX's. Absent if it has none.
    fn has_avx(&self, statements: Range<usize>) -> Option<bool> {
        let is_vector = |text: &&str| names_in(text).any(|word| register(word).is_some_and(|it| it.is_vector()));
        self.texts(statements).filter(is_vector).map(|text| text.starts_with(['v', 'V'])).max()
    }

    pub(crate) fn seems_narrow(&self) -> bool {
        self.other_platform(0..self.image.statements.len()) == Some(NARROW)
    }

    fn other_platform(&self, statements: Range<usize>) -> Option<&'static str> {
        let has = |sign: fn(&str) -> bool| self.texts(statements.clone()).any(sign);
        match self.platform.is_narrow {
            _ if self.is_windows => Some(WINDOWS),
            false if has(shows_narrow) && !has(shows_wide) => Some(NARROW),
            _ => None,
        }
    }

    /// Where no instruction tells, the registers in which the code expects its arguments may.
    fn other_convention(&self, subject: &Subject, statements: Range<usize>) -> Option<&'static str> {
        let mut leaves = subject.params.iter().chain([&subject.result]).flat_map(|shape| &shape.leaves);
        let is_long = leaves.any(|leaf| leaf.is_vector && leaf.width * leaf.count > 128 && leaf.width > 1);
        match self.has_avx(statements.clone()).filter(|&has_avx| is_long && has_avx != self.platform.has_avx()) {
            Some(true) => {
                return Some("this code is for AVX, which passes long vectors otherwise than the target; add +avx");
            }
            Some(false) => {
                return Some("this code is for SSE, which passes long vectors otherwise than the target's AVX");
            }
            None => {}
        }
        let plain = |at| self.instruction(at);
        let (count, inputs) = (integer_params(subject)?, inputs(statements.clone().filter_map(plain)));
        let reads = |number: usize| inputs >> number & 1 == 1;
        if self.platform.is_narrow {
            (count > 0 && reads(RDI) && !reads(RSP) && !self.texts(statements).any(shows_narrow)).then_some(WIDE)
        } else {
            let is_past_own = matches!(count, 2 | 3) || count == 4 && reads(8);
            (is_past_own && reads(RCX) && reads(RDX) && !reads(RDI) && !reads(RSI)).then_some(WINDOWS)
        }
    }

    pub(crate) fn impossible_line(&self, mut statements: Range<usize>) -> Option<String> {
        statements.find_map(|at| {
            let fault = self.statement(at).as_ref().err().filter(|fault| !matches!(fault, Fault::Unknown(_)))?;
            Some(match fault {
                Fault::Wide => format!("{WIDE} (at {})", self.image.quote(at)),
                _ => format!("at {}, {}", self.image.quote(at), fault.words()),
            })
        })
    }

    pub(super) fn misfit(&self, subject: &Subject, statements: Range<usize>) -> Option<String> {
        (self.other_platform(statements.clone()).map(str::to_owned))
            .or_else(|| self.impossible_line(statements.clone()))
            .or_else(|| self.other_convention(subject, statements).map(str::to_owned))
    }

    /// Whether the whole text may be meant for this processor.
    pub fn is_suited(&self) -> bool {
        let all = 0..self.image.statements.len();
        self.other_platform(all.clone()).is_none()
            && self.impossible_line(all.clone()).is_none()
            && self.has_avx(all).is_none_or(|has_avx| has_avx == self.platform.has_avx())
    }
}

pub fn is_for_windows(text: &str) -> bool {
    let mut lines = text.lines().filter(|line| !line.contains(".asci") && !line.contains(".string"));
    lines.any(|line| line.trim_end().ends_with(" PROC") || SIGNS_OF_WINDOWS.iter().any(|sign| line.contains(sign)))
}

impl Fault {
    pub fn words(&self) -> &str {
        match self {
            Self::Impossible(why) => why,
            Self::Wide => WIDE,
            Self::Avx512 => "it uses AVX-512's registers, which the emulator lacks",
            Self::Unknown(why) => why,
        }
    }
}
