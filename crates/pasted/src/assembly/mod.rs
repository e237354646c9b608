//! Makes plain assembly of a pasted text, for the judge. Each line stays at its number, since verdicts name lines.
//!
//! Where the text does not show what an instruction does, an `.error` directive stands in its place, with the reason.

mod architecture;
mod checks;
mod demangling;
mod dump;
mod labels;
mod names;
mod patch;
mod remarks;
mod words;

pub use architecture::holds_code;
pub use dump::{Dump, Relocation, Row};
pub use words::quoted;

use crate::lines::split;
use crate::wrappers::{AROUND_ASSEMBLY, BESIDE_LINES, Wrapper};
use crate::{Languages, characters, cleaned};
use whyasm_ir::{Diagnostic, DiagnosticKind, Module};

/// Real text has a few wrappers at most.
const MAX_ROUNDS: usize = 8;

/// How a family's assembly is written.
pub struct Dialect {
    pub name: &'static str,
    pub comment: &'static str,
    /// Semicolons part the instructions of a line, and start no comment there.
    pub has_packets: bool,
    /// Whether a statement is one of its instructions, on any of its processors.
    pub is_instruction: fn(&str) -> bool,
    /// A disassembler's row as an assembler would take it, or what the dump does not show of it.
    pub link: fn(&Dump, usize) -> Result<String, &'static str>,
}

/// What the assembly is wanted for.
pub struct Purpose<'a> {
    pub module: &'a Module,
    pub dialect: &'static Dialect,
    /// Those of all families.
    pub dialects: &'a [&'static Dialect],
    /// [`holds_code`], for those.
    pub holds_code: fn(&str) -> bool,
    /// The FileCheck prefixes of the RUN line that chose the target.
    pub prefixes: &'a [String],
    /// Whether one version of a function's code may be meant for the target.
    pub suits: &'a dyn Fn(&str) -> bool,
}

pub struct Listing {
    pub text: String,
    pub notes: Vec<Diagnostic>,
    /// The architecture that it is for, if that is not the dialect's.
    pub foreign: Option<&'static str>,
    /// Functions whose code may be other than it was read, so that a difference proves nothing, each with the reason.
    pub doubts: Vec<(String, String)>,
    /// It came from a disassembler, which shows addresses for names.
    pub is_dump: bool,
    /// The documents about a GPU's kernels that were taken out, each between its directives.
    pub metadata: String,
}

/// The text while it is being cleaned.
struct Sheet<'a> {
    purpose: &'a Purpose<'a>,
    lines: Vec<String>,
    metadata: String,
    set_aside: Vec<&'static str>,
    notes: Vec<String>,
    /// Each is about the function that its line is in.
    doubts: Vec<(usize, String)>,
}

pub fn read(pasted: &str, purpose: &Purpose) -> Listing {
    let lines = split(pasted).iter().map(|line| line.text.to_owned()).collect();
    let (metadata, set_aside, notes, doubts) = Default::default();
    let mut sheet = Sheet { purpose, lines, metadata, set_aside, notes, doubts };
    sheet.plain_characters();
    sheet.without_metadata();
    for _ in 0..MAX_ROUNDS {
        let has_own_numbers = |sheet: &Sheet| sheet.is_dump() || sheet.has_numeric_labels();
        if !(sheet.unwrap(AROUND_ASSEMBLY)
            || sheet.new_side()
            || !has_own_numbers(&sheet) && sheet.unwrap(BESIDE_LINES))
        {
            break;
        }
    }
    if sheet.of_checks() {
        sheet.plain_characters();
    }
    let is_dump = sheet.of_dump();
    sheet.without_metadata();
    sheet.without_remarks();
    sheet.name_numeric_labels();
    sheet.use_names_of_ir();
    sheet.keep_first_versions();
    sheet.supply_label();

    let (foreign, doubts) = (sheet.foreign_architecture(), sheet.doubts_by_function());
    let list = cleaned::listed(&sheet.set_aside);
    let taken = (!list.is_empty()).then(|| format!("the assembly is read as pasted text, setting aside {list}"));
    let notes = taken.into_iter().chain(sheet.notes).map(|words| Diagnostic::new(DiagnosticKind::Note, words));
    Listing { text: sheet.lines.join("\n"), notes: notes.collect(), foreign, doubts, is_dump, metadata: sheet.metadata }
}

impl Sheet<'_> {
    fn sets_aside(&mut self, what: &'static str) {
        if !self.set_aside.contains(&what) {
            self.set_aside.push(what);
        }
    }

    fn plain_characters(&mut self) {
        for at in 0..self.lines.len() {
            // Only characters beyond ASCII, escapes and colours can stand for others.
            if !self.lines[at].is_ascii() || self.lines[at].contains(['&', '\x1b']) {
                let mut kinds = Vec::new();
                if let Some(plain) = characters::plain(&self.lines[at], &mut kinds) {
                    self.lines[at] = plain.text.replace('\n', " ");
                }
                kinds.into_iter().for_each(|kind| self.sets_aside(kind));
            }
        }
    }

    /// Takes off the first of these that is there, as for IR, and says whether one was.
    fn unwrap(&mut self, wrappers: &[Wrapper]) -> bool {
        let languages = Languages { is_assembly: self.purpose.holds_code, is_only_assembly: true };
        let text = self.lines.join("\n");
        let lines = split(&text);
        let inside = |&(name, unwrap): &Wrapper| {
            let mut within = vec![String::new(); self.lines.len()];
            for kept in unwrap(languages, &lines)? {
                let number = lines.partition_point(|line| line.start <= kept.start).saturating_sub(1);
                within[number] += kept.text;
            }
            within.iter().zip(&self.lines).any(|(new, old)| new.trim() != old.trim()).then_some((name, within))
        };
        let Some((name, within)) = wrappers.iter().find_map(inside) else { return false };
        self.lines = within;
        self.sets_aside(name);
        true
    }
}
