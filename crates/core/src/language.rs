//! The input languages, and how they are told apart.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    Ir,
    /// LLVM's machine IR.
    Mir,
    /// Assembly.
    Asm,
}

impl Language {
    const ALL: [Self; 3] = [Self::Ir, Self::Mir, Self::Asm];

    /// What `-x` takes.
    pub fn name(self) -> &'static str {
        ["ir", "mir", "asm"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|language| language.name() == name)
    }

    pub fn title(self) -> &'static str {
        ["LLVM IR", "Machine IR", "Pasted assembly"][self as usize]
    }

    /// The end of a file's name, without the dot.
    pub fn extension(self) -> &'static str {
        ["ll", "mir", "s"][self as usize]
    }

    pub fn of_extension(extension: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|language| language.extension().eq_ignore_ascii_case(extension))
    }

    /// By the first line that tells.
    pub(crate) fn of_text(source: &str) -> Self {
        source.split(['\n', '\r']).find_map(Self::of_line).unwrap_or_default()
    }

    pub(crate) fn of_line(line: &str) -> Option<Self> {
        let line = line.trim_start_matches('\u{feff}');
        let mut words = line.split_whitespace();
        match (words.next()?, words.next().unwrap_or_default()) {
            ("---" | "body:", "|") => Some(Self::Mir),
            ("define" | "declare", _) => Some(Self::Ir),
            _ => is_hexagon(line).then_some(Self::Asm),
        }
    }
}

/// Whether a line starts as only an instruction of Hexagon's does.
fn is_hexagon(line: &str) -> bool {
    const STARTS: [&str; 9] =
        ["memb(", "memh(", "memw(", "memd(", "jumpr ", "allocframe", "dealloc", "if (p", "if (!p"];
    let line = line.trim_start_matches(['{', ' ', '\t']);
    let is_digit = |c: char| c.is_ascii_digit();
    let after_register = line.strip_prefix(['r', 'p']).filter(|rest| rest.starts_with(is_digit));
    let is_assignment = after_register
        .is_some_and(|rest| rest.trim_start_matches(|c| is_digit(c) || ": +-&|^".contains(c)).starts_with('='));
    is_assignment
        || STARTS.iter().any(|start| {
            line.strip_prefix(start).is_some_and(|rest| !start.ends_with('p') || rest.starts_with(is_digit))
        })
}
