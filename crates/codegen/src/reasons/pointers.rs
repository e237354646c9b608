//! Helps the reader to find the values that a text names: by the source's variable, or else by the line of IR.

use super::Ir;
use super::ir::MAX_NAME;
use super::sentence::shortened;
use rustc_hash::FxHashMap;
use whyasm_ir::{Block, Name, unescaped, variables_of};

/// What to say of a value or a block whose own name says little.
#[derive(Clone)]
pub(super) enum Pointer {
    Argument(usize),
    Line(usize),
    Entry,
    /// Its name, with `&` if the value is its address.
    Variable(String),
}

/// By the name with its `%`.
pub(super) type Pointers = FxHashMap<String, Pointer>;

/// A name in a text, with what stands before it and all that follows.
struct Mention<'t> {
    before: &'t str,
    name: &'t str,
    after: &'t str,
}

fn mentions(text: &str) -> impl Iterator<Item = Mention<'_>> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let at = rest.find('%')?;
        let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"$._-".contains(byte);
        let word = &rest[at..at + 1 + rest[at + 1..].bytes().take_while(is_part).count()];
        let (before, name) = (&rest[..at], word.trim_end_matches(['.', '-']));
        rest = &rest[at + name.len()..];
        Some(Mention { before, name, after: rest })
    })
}

impl Ir<'_> {
    /// The text with the source's names, and with a pointer to each value or block where it first comes.
    pub(crate) fn with_pointers(&self, text: &str) -> String {
        self.annotated(text, true)
    }

    /// The text with the source's names alone, where there is no room for more.
    pub(super) fn with_variables(&self, text: &str) -> String {
        if self.variables.is_empty() { text.to_owned() } else { self.annotated(text, false) }
    }

    fn annotated(&self, text: &str, points: bool) -> String {
        let (mut result, mut seen, mut rest) = (String::with_capacity(text.len() + 32), Vec::new(), text);
        let variable_of = |name: &str| match self.pointers().get(name) {
            Some(Pointer::Variable(variable)) => Some(variable.as_str()),
            _ => None,
        };
        for Mention { before, name, after } in mentions(text) {
            (result, rest) = (result + before, after);
            // `%0[%1]` reads badly with a note after `%0`.
            let (is_base, is_first) = (after.starts_with('['), points && !seen.contains(&name));
            seen.extend((!is_base).then_some(name));
            let Some(variable) = variable_of(name) else {
                result += name;
                match self.pointers().get(name).filter(|_| is_first && !is_base) {
                    Some(Pointer::Argument(index)) => result += &format!(" (argument {})", index + 1),
                    Some(Pointer::Line(line)) => result += &format!(" (line {line})"),
                    Some(Pointer::Entry) => result += " (the entry)",
                    _ => {}
                }
                continue;
            };
            let has_twin = mentions(text).any(|other| other.name != name && variable_of(other.name) == Some(variable));
            let is_storage = is_base || ["variable ", "address of "].iter().any(|words| before.ends_with(words));
            let variable = if is_storage { variable.trim_start_matches('&') } else { variable };
            result += &match is_base || before.ends_with('[') || result.matches('`').count() % 2 == 1 {
                true => variable.to_owned(),
                false if is_first || points && has_twin => format!("`{variable}` ({name})"),
                false => format!("`{variable}`"),
            };
        }
        result + rest
    }

    fn pointers(&self) -> &Pointers {
        self.pointers.get_or_init(|| {
            let line = |at: usize| Pointer::Line(self.line_at(at));
            let label = |block: &Block| {
                let (Name::Number(number), Some(last)) = (block.name, block.insts.start.checked_sub(1)) else {
                    return (block.name, Pointer::Entry);
                };
                let [from, to] = [last, block.insts.start].map(|at| self.body.insts[at as usize].span.start as usize);
                let written = self.source[from..to].rfind(&format!("{number}:"));
                (block.name, line(written.map_or(to, |at| from + at)))
            };
            let params = self.body.param_names.iter().enumerate().map(|(at, &name)| (name, Pointer::Argument(at)));
            let results = self.body.insts.iter().map(|inst| (inst.name, line(inst.span.start as usize)));
            let all = params.chain(results).chain(self.body.blocks.iter().map(label));
            let variables = match self.variables {
                [] => Vec::new(),
                known => variables_of((self.function, self.body), self.source, known),
            };
            let mut pointers = Pointers::default();
            for (index, (name, place)) in all.enumerate() {
                // `%sum.1` says that it is `sum` already.
                let is_said = |variable: &str| matches!(name, Name::Written(span) if span.text(self.source).split('.').next() == Some(variable));
                let pointer = match variables.get(index).copied().flatten().filter(|it| !is_said(it.name)) {
                    Some(it) => Pointer::Variable([if it.is_address { "&" } else { "" }, &shortened(&unescaped(it.name), MAX_NAME)].concat()),
                    None if matches!(name, Name::Number(_)) => place,
                    None => continue,
                };
                pointers.insert(self.name(name), pointer);
            }
            pointers
        })
    }
}
