//! Assembly text, sorted into the statements of its code, the bytes of its data, and the labels of both.

use super::data::{self, Content, Data, Item, constant, fields};
use super::expression::{Expression, split_name};
use super::{address_of, map};
use rustc_hash::FxHashMap;

/// What a label gets where the text has lost its directives: enough for any vector.
const ASSUMED_ALIGN: u64 = 64;

/// With these, the lines of the text are not the instructions that run.
const MACRO_DIRECTIVES: [&str; 6] = [".macro", ".rept", ".irp", ".if", ".include", ".inst"];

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

impl Statement<'_> {
    /// Why the code cannot be followed past it, if it is a directive. `.error` says so itself.
    pub fn obstacle(&self) -> Option<&str> {
        let other = || self.text.starts_with('.').then_some("the emulator does not follow this directive");
        self.error().or_else(other)
    }

    fn error(&self) -> Option<&str> {
        Some(self.text.strip_prefix(".error")?.trim().trim_matches('"'))
    }
}

#[derive(Default)]
pub struct Image<'a> {
    pub statements: Vec<Statement<'a>>,
    pub(super) labels: FxHashMap<&'a str, u64>,
    /// In order, each with the statement that follows it and with its line.
    pub(super) code_labels: Vec<(usize, &'a str, usize)>,
    /// The labels whose own data follows them, each with its first piece.
    pub(super) variables: FxHashMap<&'a str, usize>,
    /// The line of a label's second definition.
    pub(super) repeated: FxHashMap<&'a str, usize>,
    pub(super) aliases: FxHashMap<&'a str, Expression<'a>>,
    pub(super) data: Data<'a>,
    pub(super) is_darwin: bool,
}

/// Sections may have been filtered out, so it is what follows a label that makes it one of code or of data.
struct Reader<'a, 's> {
    image: Image<'a>,
    syntax: &'s Syntax,
    line: usize,
    /// The labels that nothing has followed yet, with their lines.
    waiting: Vec<(&'a str, usize)>,
    /// What the next data is to be aligned to, and the least that any label of data gets.
    align: u64,
    least_align: u64,
    is_data_section: bool,
    is_between_functions: bool,
    /// Darwin's linker puts this symbol's address in the next value.
    indirect: Option<Expression<'a>>,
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

impl<'a> Reader<'a, '_> {
    fn statement(&mut self, mut text: &'a str) {
        while let Some((name, rest)) = split_name(text)
            && let Some(rest) = rest.strip_prefix(':')
            && (self.syntax.brackets.is_empty() || !rest.starts_with(char::is_alphanumeric))
        {
            self.waiting.push((name, self.line));
            self.is_between_functions = false;
            if name.trim_start_matches('.').starts_with("Lfunc_end") {
                self.end_function();
            }
            text = rest.trim_start();
        }
        let (word, rest) = split_name(text).unwrap_or(("", text));
        // Where instructions are algebra, only its place tells an alias from one.
        let may_be_alias = self.is_between_functions || self.syntax.brackets.is_empty();
        if let Some(value) = rest.trim_start().strip_prefix('=').filter(|_| may_be_alias) {
            self.image.aliases.extend(Expression::read(value).map(|value| (word, value)));
        } else if word.starts_with('.') {
            self.directive(&word.to_ascii_lowercase(), rest.trim(), text);
        } else if !text.is_empty() {
            self.code(text);
        }
    }

    fn define(&mut self, name: &'a str, line: usize, address: u64) {
        if *self.image.labels.entry(name).or_insert(address) != address {
            self.image.repeated.entry(name).or_insert(line);
        }
    }

    fn place_in_code(&mut self) {
        for (name, line) in std::mem::take(&mut self.waiting) {
            self.image.code_labels.push((self.image.statements.len(), name, line));
            self.define(name, line, address_of(self.image.statements.len()));
        }
    }

    fn code(&mut self, text: &'a str) {
        self.place_in_code();
        self.image.statements.push(Statement { line: self.line, text });
        (self.align, self.is_between_functions) = (1, text.is_empty());
    }

    fn end_function(&mut self) {
        if !self.is_between_functions {
            self.code("");
        }
    }

    fn data(&mut self, items: Vec<Item<'a>>) {
        let least = if self.waiting.is_empty() { 1 } else { self.least_align };
        self.image.data.align(std::mem::take(&mut self.align).max(least));
        let own = self.waiting.iter().rfind(|label| !label.0.ends_with("$local"));
        self.image.variables.extend(own.map(|label| (label.0, self.image.data.pieces.len())));
        for (name, line) in std::mem::take(&mut self.waiting) {
            self.define(name, line, self.image.data.end());
        }
        for (length, content) in items {
            self.image
                .data
                .push((length, self.indirect.take().filter(|_| length <= 8).map_or(content, Content::Value)));
        }
        self.is_between_functions = true;
    }

    /// Zeros that the directive itself names. The size follows the name.
    fn common(&mut self, mut fields: impl Iterator<Item = &'a str>) {
        let (Some(name), Some(size)) = (fields.next(), fields.next().and_then(constant)) else { return };
        let others = std::mem::replace(&mut self.waiting, vec![(name.trim_matches('"'), self.line)]);
        self.align = ASSUMED_ALIGN;
        self.data(vec![data::zeros(size)]);
        self.waiting = others;
    }

    fn directive(&mut self, name: &str, rest: &'a str, text: &'a str) {
        let first = || fields(rest).next().and_then(constant).unwrap_or(0);
        match name {
            ".text" | ".data" | ".bss" | ".section" => {
                self.place_in_code();
                let is_code = rest.starts_with(".text") || rest.contains("__text") || rest.contains("\"ax");
                self.is_data_section = name != ".text" && !is_code;
                self.is_between_functions |= self.is_data_section;
            }
            ".set" | ".equ" => {
                let (name, value) = split_name(rest).unwrap_or_default();
                let value = Expression::read(value.trim_start_matches([',', ' ']));
                self.image.aliases.extend(value.map(|value| (name, value)));
            }
            ".cfi_endproc" => self.end_function(),
            ".p2align" => self.align = self.align.max(1 << first().min(32)),
            ".align" | ".balign" => self.align = self.align.max(first()),
            ".comm" | ".lcomm" => self.common(fields(rest)),
            ".zerofill" => self.common(fields(rest).skip(2)),
            ".indirect_symbol" => self.indirect = Expression::read(rest),
            ".error" if self.is_between_functions => self.image.data.push(data::UNREADABLE),
            _ if name == ".error" || MACRO_DIRECTIVES.iter().any(|start| name.starts_with(start)) => self.code(text),
            _ => match data::items(name, rest, self.syntax.word_bytes as u64) {
                Some(items) if self.is_data_section || self.is_between_functions || !self.waiting.is_empty() => {
                    self.data(items)
                }
                Some(_) => self.code(text),
                None => {}
            },
        }
    }
}

impl<'a> Image<'a> {
    pub fn read(text: &'a str, syntax: &Syntax) -> Self {
        let has_any = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
        let mut reader = Reader {
            image: Self { is_darwin: has_any(&["__TEXT,", "__DATA,", "## @", "## %bb."]), ..Self::default() },
            syntax,
            line: 0,
            waiting: Vec::new(),
            align: 1,
            least_align: if has_any(&[".p2align", ".align", ".balign"]) { 1 } else { ASSUMED_ALIGN },
            is_data_section: false,
            is_between_functions: false,
            indirect: None,
        };
        for line in text.lines() {
            reader.line += 1;
            statements(line, syntax).into_iter().for_each(|text| reader.statement(text));
        }
        reader.place_in_code();
        reader.image
    }

    /// What may stand before a name of the IR, the likeliest first.
    fn prefixes(&self) -> &'static [&'static str] {
        if self.is_darwin { &["_", "L_", "l_", ""] } else { &["", ".L", "_", "L_", "l_"] }
    }

    /// The labels that a name of the IR may have.
    pub(super) fn spellings(&self, name: &str) -> impl Iterator<Item = String> {
        self.prefixes().iter().map(move |prefix| [prefix, name].concat())
    }

    /// Where the code of a function of the IR starts.
    pub(super) fn entry(&self, name: &str) -> Option<usize> {
        self.statement_at(*self.spellings(name).find_map(|label| self.labels.get(label.as_str()))?)
    }

    /// Whether the text sets all the expression's names to numbers.
    pub fn is_number(&self, expression: &Expression) -> bool {
        expression.terms.iter().all(|term| self.aliases.get(term.name).is_some_and(Expression::is_constant))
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
        let texts = rest
            .iter()
            .take(last + 1)
            .map(|found| found.text)
            .filter(|text| !matches!(*text, "{" | "}") && !text.starts_with(".error"));
        (texts.collect(), rest.get(last).map_or(0, |found| found.line))
    }

    /// Counted from 0.
    pub(super) fn lines(&self, statement: usize) -> std::ops::Range<usize> {
        self.statements.get(statement).map_or(0, |found| found.line - 1)..self.bundle(statement).1
    }

    pub fn quote(&self, statement: usize) -> String {
        match self.statements.get(statement) {
            Some(found) if found.text.is_empty() || found.error().is_some() => format!("line {}", found.line),
            Some(found) => format!("line {}, `{}`", found.line, self.bundle(statement).0.join("; ").replace('\t', " ")),
            None => "the end of the text".to_owned(),
        }
    }
}
