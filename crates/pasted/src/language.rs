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
    pub fn of_text(source: &str) -> Self {
        let lines = source.split(['\n', '\r']);
        let by_shape = || (source.contains("name:") && Self::has_machine_function(lines.clone())).then_some(Self::Mir);
        lines.clone().find_map(Self::of_line).or_else(by_shape).unwrap_or_default()
    }

    /// This tells machine IR even if its `body: |` has a slip.
    pub fn has_machine_function<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
        let mut lines = lines.map(str::trim);
        lines.any(|line| line.starts_with("name:"))
            && lines.any(|line| line.starts_with("body:") || line.starts_with("bb.") && line.ends_with(':'))
    }

    pub fn of_line(line: &str) -> Option<Self> {
        let line = line.trim_start_matches('\u{feff}');
        let mut words = line.split_whitespace();
        match (words.next()?, words.next().unwrap_or_default()) {
            ("---" | "body:", "|") => Some(Self::Mir),
            ("define" | "declare", _) => Some(Self::Ir),
            (";", _) => None,
            _ => is_hexagon(line).then_some(Self::Asm),
        }
    }
}

/// Whether a line starts as only an instruction of Hexagon's does.
fn is_hexagon(line: &str) -> bool {
    const STARTS: [&str; 11] =
        ["memb(", "memh(", "memw(", "memd(", "jumpr ", "allocframe", "dealloc", "if (p", "if (!p", "loop0(", "loop1("];
    /// Other assembly has these too, but not after a brace.
    const IN_PACKETS: [&str; 4] = ["call ", "callr ", "jump ", "nop"];
    let is_digit = |c: char| c.is_ascii_digit();
    // A number before a colon is more likely the line's.
    let is_label = |text: &str| {
        text.is_empty() || text.ends_with(':') && !text.starts_with(is_digit) && !text.contains([' ', ';'])
    };
    let packet = line.split_once('{').filter(|(before, _)| is_label(before.trim())).map(|(_, inside)| inside);
    let line = packet.unwrap_or(line).trim_start_matches(['{', ' ', '\t']);
    let after_register = line.strip_prefix(['r', 'p']).filter(|rest| rest.starts_with(is_digit));
    let is_assignment = after_register
        .is_some_and(|rest| rest.trim_start_matches(|c| is_digit(c) || ": +-&|^".contains(c)).starts_with('='));
    is_assignment
        || packet.is_some() && IN_PACKETS.iter().any(|start| line.starts_with(start))
        || STARTS.iter().any(|start| {
            line.strip_prefix(start).is_some_and(|rest| !start.ends_with('p') || rest.starts_with(is_digit))
        })
}
