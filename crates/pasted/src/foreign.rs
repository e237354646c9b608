//! Text in a language that whyasm does not read, and the way from there to one that it does.

use crate::lines::split;
use crate::{Language, Languages};
use whyasm_ir::{Diagnostic, DiagnosticKind};

/// Whether a text is of the kind, and what to say then. The first that fits is taken.
type Kind = (fn(&str) -> bool, &'static str);

const BINARY: [Kind; 2] = [
    (
        |text| text.starts_with("BC\u{fffd}") || text.starts_with("\u{fffd}\u{fffd}\x17\x0b"),
        "this is LLVM bitcode; turn it into text with `llvm-dis file.bc -o -`",
    ),
    (
        |text| text.chars().take(64).filter(|&c| c == '\0').count() > 1,
        "this is a binary file, and whyasm reads LLVM IR as text, such as `clang -S -emit-llvm` writes",
    ),
];

/// Some of their lines resemble IR.
const RELATIVES: [Kind; 2] = [
    (
        |text| has_line(text, |line| line.starts_with("func.func ") || line.starts_with("llvm.func ")),
        "this is MLIR; lower it to the LLVM dialect, and make IR of that with `mlir-translate --mlir-to-llvmir`",
    ),
    (
        |text| has_line(text, |line| line.starts_with("# Machine code for function")),
        "this is a dump of machine code, which not even LLVM reads back; `llc -stop-before=PASS` writes machine IR that it does",
    ),
];

const SOURCES: [Kind; 3] = [
    (
        |text| has_line(text, |line| line.split(' ').take(5).any(|word| word == "fn") && line.contains('(')),
        "this looks like Rust; make IR of it with `rustc -O --crate-type=lib --emit=llvm-ir file.rs`",
    ),
    (
        |text| {
            has_line(text, |line| line.starts_with("#include"))
                || [')', '{', ';'].iter().all(|&mark| text.contains(mark)) && !has_line(text, names_symbol)
        },
        PROGRAM,
    ),
    (|text| has_statement(text, &[".text", ".globl", "Disassembly"]) && !text.contains("define"), OTHER_ASSEMBLY),
];

/// These are told even from a file that is named as assembly.
const ASSEMBLY: Kind = (
    |text| has_statement(text, &["ret", "retq", "retl", "s_endpgm", "s_setpc_b64"]) && !text.contains("define"),
    OTHER_ASSEMBLY,
);

/// The advice for C.
pub const PROGRAM: &str = "this looks like C or one of its relatives; `whyasm -x c` has clang make IR of it, as `clang -O2 -S -emit-llvm file.c -o -` would";

const OTHER_ASSEMBLY: &str = "this looks like assembly, which whyasm reads alone only for {reader}; to test it against its IR, use `whyasm check --asm`, or Check in the page";

/// In C, an `@` stands only in comments and strings.
fn names_symbol(line: &str) -> bool {
    let code = ["//", "/*", "\""].iter().fold(line, |code, mark| code.split(mark).next().unwrap_or_default());
    code.contains('@') && !line.starts_with('*')
}

fn has_statement(text: &str, names: &[&str]) -> bool {
    has_line(text, |line| names.contains(&line.split_whitespace().next().unwrap_or_default()))
}

fn has_line(text: &str, is_telling: impl Fn(&str) -> bool) -> bool {
    text.lines().map(str::trim).any(is_telling)
}

/// One error to stand for all that the parser found in a text that was read as `language`. `reader` names the family
/// whose assembly can be read.
pub fn advice(text: &str, language: Language, languages: Languages, reader: &str) -> Option<Diagnostic> {
    let lines = split(text);
    let is_ir =
        language == Language::Ir && lines.iter().find_map(|line| languages.of_marked(line)) != Some(Language::Ir);
    let is_foreign = language != Language::Mir && languages.of_lines(&lines).is_none();
    let groups = [(&BINARY[..], true), (&RELATIVES, is_ir), (&SOURCES, is_ir && is_foreign), (&[ASSEMBLY], is_foreign)];
    let (_, words) = groups.iter().filter(|group| group.1).flat_map(|group| group.0).find(|(fits, _)| fits(text))?;
    Some(Diagnostic::new(DiagnosticKind::Syntax, words.replace("{reader}", reader)))
}
