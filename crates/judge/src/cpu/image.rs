//! Assembly text, sorted into the statements of its code, the bytes of its data, and the labels of both.

use super::expression::{Expression, split_name};
use super::{address_of, map};
use rustc_hash::FxHashMap;

/// The judge takes variables from the IR, so only what a compiler adds must be right here, and that is small.
const MAX_GAP: i64 = 1 << 12;

const WIDTHS: [(&str, usize); 10] = [
    (".byte", 1),
    (".short", 2),
    (".half", 2),
    (".value", 2),
    (".2byte", 2),
    (".long", 4),
    (".int", 4),
    (".4byte", 4),
    (".quad", 8),
    (".8byte", 8),
];

pub struct Syntax {
    pub comment: &'static str,
    /// What `.word` stands for.
    pub word_bytes: usize,
    /// Characters that are statements by themselves.
    pub brackets: &'static [char],
}

pub struct Statement<'a> {
    pub line: usize,
    /// Empty where a function ends.
    pub text: &'a str,
}

/// Data that depends on an address.
pub(super) struct Fixup<'a> {
    pub offset: usize,
    pub bytes: usize,
    pub value: Expression<'a>,
}

#[derive(Default)]
pub struct Image<'a> {
    pub statements: Vec<Statement<'a>>,
    pub(super) labels: FxHashMap<&'a str, u64>,
    pub(super) aliases: FxHashMap<&'a str, Expression<'a>>,
    pub(super) data: Vec<u8>,
    /// In order of offset.
    pub(super) fixups: Vec<Fixup<'a>>,
    is_darwin: bool,
    is_in_data: bool,
}

/// The statements of a line, without its comment.
fn statements<'a>(line: &'a str, syntax: &Syntax) -> Vec<&'a str> {
    let (mut found, mut start, mut end, mut is_quoted, mut is_escaped) = (Vec::new(), 0, line.len(), false, false);
    for (at, c) in line.char_indices() {
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        if !is_quoted && line[at..].starts_with(syntax.comment) {
            end = at;
            break;
        } else if !is_quoted && (c == ';' || syntax.brackets.contains(&c)) {
            found.extend([&line[start..at], if c == ';' { "" } else { &line[at..=at] }]);
            start = at + 1;
        }
    }
    found.push(&line[start..end]);
    found.into_iter().map(str::trim).filter(|text| !text.is_empty() && !text.starts_with('#')).collect()
}

impl<'a> Image<'a> {
    pub fn read(text: &'a str, syntax: &Syntax) -> Self {
        let (mut image, mut is_between_functions) = (Self::default(), false);
        for (line, number) in text.lines().zip(1..) {
            for mut text in statements(line, syntax) {
                while let Some((name, rest)) = split_name(text)
                    && let Some(rest) = rest.strip_prefix(':').filter(|rest| !rest.starts_with(char::is_alphanumeric))
                {
                    is_between_functions = image.is_in_data || name.trim_start_matches('.').starts_with("Lfunc_end");
                    image.label(name, number, is_between_functions);
                    text = rest.trim_start();
                }
                let (word, rest) = split_name(text).unwrap_or(("", text));
                if let Some(value) = rest.trim_start().strip_prefix('=').filter(|_| is_between_functions) {
                    image.aliases.extend(Expression::read(value).map(|value| (word, value)));
                } else if word.starts_with('.') {
                    image.directive(word, rest.trim(), syntax);
                } else if !text.is_empty() && !image.is_in_data {
                    image.statements.push(Statement { line: number, text });
                }
            }
        }
        image
    }

    fn label(&mut self, name: &'a str, line: usize, ends_function: bool) {
        let address =
            if self.is_in_data { map::DATA + self.data.len() as u64 } else { address_of(self.statements.len()) };
        self.labels.insert(name, address);
        if ends_function && !self.is_in_data {
            self.statements.push(Statement { line, text: "" });
        }
    }

    fn directive(&mut self, name: &str, rest: &'a str, syntax: &Syntax) {
        let mut values = rest.split(',').map(Expression::read);
        let mut number = || values.next().flatten().map_or(0, |value| value.constant);
        match name {
            ".text" | ".data" | ".bss" => self.is_in_data = name != ".text",
            ".section" => {
                self.is_darwin |= rest.starts_with("__TEXT");
                self.is_in_data = !(rest.starts_with(".text") || rest.contains("__text") || rest.contains("\"ax"));
            }
            ".set" | ".equ" => {
                let (name, value) = split_name(rest).unwrap_or_default();
                self.aliases.extend(Expression::read(value.trim_start_matches([',', ' '])).map(|value| (name, value)));
            }
            _ if !self.is_in_data => {}
            ".p2align" => self.align(1 << number().clamp(0, MAX_GAP.ilog2().into())),
            ".align" | ".balign" => self.align(number()),
            ".zero" | ".space" | ".skip" => {
                let (count, byte) = (number().clamp(0, MAX_GAP), number());
                self.data.resize(self.data.len() + count as usize, byte as u8);
            }
            _ => {
                let listed = WIDTHS.iter().find(|known| known.0 == name).map(|known| known.1);
                let Some(bytes) = listed.or((name == ".word").then_some(syntax.word_bytes)) else { return };
                for value in values.map(Option::unwrap_or_default) {
                    let offset = self.data.len();
                    self.data.extend(&value.constant.to_le_bytes()[..bytes]);
                    self.fixups.extend((!value.is_constant()).then_some(Fixup { offset, bytes, value }));
                }
            }
        }
    }

    fn align(&mut self, bytes: i64) {
        self.data.resize(self.data.len().next_multiple_of(bytes.clamp(1, MAX_GAP) as usize), 0);
    }

    /// What may stand before a name of the IR.
    fn prefixes(&self) -> &'static [&'static str] {
        if self.is_darwin { &["_", "L_", "l_"] } else { &["", ".L"] }
    }

    /// Where the code of a function of the IR starts.
    pub(super) fn entry(&self, name: &str) -> Option<usize> {
        let address = self.prefixes().iter().find_map(|prefix| self.labels.get([prefix, name].concat().as_str()))?;
        self.statement_at(*address)
    }

    pub(super) fn statement_at(&self, address: u64) -> Option<usize> {
        usize::try_from(address.checked_sub(map::CODE)?).ok().filter(|&number| number <= self.statements.len())
    }

    /// The name in the IR that a name in the assembly may stand for.
    pub(super) fn plain_names<'n>(&self, name: &'n str) -> impl Iterator<Item = &'n str> {
        self.prefixes().iter().filter_map(move |prefix| name.trim_end_matches("$local").strip_prefix(prefix))
    }

    /// The statements between the braces that open at this one, or else itself, with the number of the last line.
    fn bundle(&self, statement: usize) -> (Vec<&str>, usize) {
        let rest = self.statements.get(statement..).unwrap_or_default();
        let is_packet = rest.first().is_some_and(|first| first.text == "{");
        let last = rest.iter().position(|found| !is_packet || found.text == "}").unwrap_or(0);
        let texts = rest.iter().take(last + 1).map(|found| found.text).filter(|text| !matches!(*text, "{" | "}"));
        (texts.collect(), rest.get(last).map_or(0, |found| found.line))
    }

    /// Counted from 0.
    pub(super) fn lines(&self, statement: usize) -> std::ops::Range<usize> {
        self.statements.get(statement).map_or(0, |found| found.line - 1)..self.bundle(statement).1
    }

    pub(super) fn quote(&self, statement: usize) -> String {
        match self.statements.get(statement) {
            Some(found) if found.text.is_empty() => format!("line {}", found.line),
            Some(found) => format!("line {}, `{}`", found.line, self.bundle(statement).0.join("; ").replace('\t', " ")),
            None => "the end of the text".to_owned(),
        }
    }
}
