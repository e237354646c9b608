//! Tells lines of assembly from others, and one architecture's from another's.

use super::words::{code, split_labels};
use super::{Dialect, Sheet};

/// So many instructions tell the architecture.
const SAMPLE: usize = 64;

/// An address, bytes or a FileCheck prefix may take so many words before an instruction.
const MAX_LEADING_WORDS: usize = 18;

/// Whether a mnemonic and its operands are of the architecture.
type Sign = fn(&str, &str) -> bool;

/// Those that whyasm has no emulator for.
const OTHERS: [(&str, Sign); 8] = [
    ("AArch64", |mnemonic, operands| {
        starts_with_register(operands, "w x wzr xzr")
            || operands.split_once('.').is_some_and(|(first, _)| is_register(first, "v z"))
            || mnemonic.starts_with(['f', 'l', 's', 'u']) && starts_with_register(operands, "d q h")
            || mnemonic.starts_with('f') && starts_with_register(operands, "s")
    }),
    ("RISC-V", |_, operands| starts_with_register(operands, "a t s fa ft fs ra zero")),
    ("ARM", |mnemonic, operands| {
        starts_with_register(operands, "r pc") && !is_register(first(operands), "r8 r9 r10 r11 r12 r13 r14 r15")
            || mnemonic.starts_with("bx")
            || operands.starts_with("{r")
            || mnemonic.starts_with('v') && mnemonic.contains('.')
    }),
    ("PowerPC", |mnemonic, operands| {
        mnemonic == "blr" && operands.is_empty()
            || operands.contains(',') && operands.chars().all(|c| c.is_ascii_digit() || "-,() ".contains(c))
    }),
    ("LoongArch", |mnemonic, operands| {
        operands.starts_with("$a") || operands.starts_with("$fa") && mnemonic.contains('.')
    }),
    ("MIPS", |_, operands| operands.starts_with('$') && !operands.contains('%')),
    ("WebAssembly", |mnemonic, _| ["local.", "i32.", "i64.", "f32.", "f64."].iter().any(|it| mnemonic.starts_with(it))),
    ("PTX", |mnemonic, operands| mnemonic.contains('.') && operands.ends_with(';')),
];

fn first(operands: &str) -> &str {
    operands.split(',').next().unwrap_or_default()
}

/// Whether it is one of these names, or one with a number after it.
fn is_register(word: &str, names: &str) -> bool {
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
    names.split(' ').any(|name| name == stem && stem != word || name == word && name.len() > 1)
}

fn starts_with_register(operands: &str, names: &str) -> bool {
    operands.contains(',') && is_register(first(operands), names)
}

fn other_architecture(statement: &str) -> Option<&'static str> {
    let (mnemonic, operands) = statement.split_once([' ', '\t']).unwrap_or((statement, ""));
    let is_mnemonic = mnemonic.starts_with(|c: char| c.is_ascii_lowercase());
    OTHERS.iter().find(|(_, fits)| is_mnemonic && fits(mnemonic, operands.trim())).map(|found| found.0)
}

impl Dialect {
    /// Whether it takes what stands on a line between the labels and the comment.
    pub(super) fn takes(&self, line: &str) -> bool {
        let (_, statement) = split_labels(code(line, self.comment));
        statement.starts_with(|c: char| c.is_ascii_alphabetic() || c == '{') && (self.is_instruction)(statement)
    }
}

/// Whether a line has data, or ends in an instruction of any architecture, whatever stands before that.
pub fn holds_code(line: &str, dialects: &[&Dialect]) -> bool {
    let starts =
        line.match_indices([' ', '\t']).map(|(at, _)| &line[at + 1..]).filter(|rest| !rest.starts_with([' ', '\t']));
    [line].into_iter().chain(starts).take(MAX_LEADING_WORDS).any(|rest| {
        [".long", ".quad", ".byte", ".short", ".word", ".zero", ".asci", ".string"]
            .iter()
            .any(|it| rest.starts_with(it))
            || dialects.iter().any(|dialect| dialect.takes(rest))
            || other_architecture(rest).is_some()
    })
}

impl Sheet<'_> {
    /// Each line votes for the target's family if that takes it, and else for another.
    pub(super) fn foreign_architecture(&self) -> Option<&'static str> {
        let own = self.purpose.dialect;
        let vote = |line: &String| {
            let mut families = [own].into_iter().chain(self.purpose.dialects.iter().copied());
            let family = families.find(|dialect| dialect.takes(line));
            family.map(|dialect| dialect.name).or_else(|| other_architecture(split_labels(line.trim()).1))
        };
        let votes: Vec<_> = self.lines.iter().filter_map(vote).take(SAMPLE).collect();
        // `ret` and `nop` are everyone's, so a tie goes to the architecture that only its operands could tell.
        let rank = |name: &&str| {
            let count = votes.iter().filter(|vote| *vote == name).count();
            (count, OTHERS.iter().any(|other| other.0 == *name), *name == own.name)
        };
        votes.iter().copied().max_by_key(rank).filter(|&name| name != own.name)
    }
}
