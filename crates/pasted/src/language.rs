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
}

/// Tells the languages apart.
#[derive(Clone, Copy)]
pub struct Languages {
    /// Whether a line starts as only an instruction does, in an assembly language that can be read.
    pub is_assembly: fn(&str) -> bool,
    /// Only assembly is wanted, so any IR beside it is so much other text.
    pub is_only_assembly: bool,
}

impl Languages {
    /// By the first line that tells.
    pub fn of_text(self, source: &str) -> Language {
        let lines = source.split(['\n', '\r']);
        let by_shape =
            || (source.contains("name:") && Self::has_machine_function(lines.clone())).then_some(Language::Mir);
        lines.clone().find_map(|line| self.of_line(line)).or_else(by_shape).unwrap_or_default()
    }

    /// This tells machine IR even if its `body: |` has a slip.
    pub(crate) fn has_machine_function<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
        let mut lines = lines.map(str::trim);
        lines.any(|line| line.starts_with("name:"))
            && lines.any(|line| line.starts_with("body:") || line.starts_with("bb.") && line.ends_with(':'))
    }

    pub(crate) fn of_line(self, line: &str) -> Option<Language> {
        let line = line.trim_start_matches('\u{feff}');
        let mut words = line.split_whitespace();
        match (words.next()?, words.next().unwrap_or_default()) {
            ("---" | "body:", "|") => Some(Language::Mir),
            ("define" | "declare", _) => Some(Language::Ir),
            (";", _) => None,
            _ => (self.is_assembly)(line).then_some(Language::Asm),
        }
    }
}
