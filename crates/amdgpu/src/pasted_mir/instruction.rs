//! One instruction of machine IR. Only its virtual registers are understood; the rest is kept as text.

use super::Piece;
use rustc_hash::FxHashMap;
use whyasm_codegen::transcript::Transcribed;
use whyasm_ir::Diagnostic;

/// What may follow `%` without naming a virtual register.
const OTHER_SIGILS: [&str; 8] =
    ["bb.", "subreg.", "stack.", "fixed-stack.", "const.", "jump-table.", "ir.", "ir-block."];

pub(super) struct Register<'a> {
    /// Where it is first named; absent if the pass made it.
    pub mention: Option<Piece<'a>>,
    pub class: Option<&'a str>,
    pub definitions: u32,
}

/// Numbered as LLVM does: in the order they are first named.
#[derive(Default)]
pub(super) struct Registers<'a> {
    pub all: Vec<Register<'a>>,
    by_name: FxHashMap<&'a str, usize>,
}

impl<'a> Registers<'a> {
    pub fn named(&mut self, name: Piece<'a>) -> usize {
        *self.by_name.entry(name.text).or_insert_with(|| {
            self.all.push(Register { mention: Some(name), class: None, definitions: 0 });
            self.all.len() - 1
        })
    }

    pub fn add(&mut self, class: &'a str) -> usize {
        self.all.push(Register { mention: None, class: Some(class), definitions: 1 });
        self.all.len() - 1
    }

    pub fn set_class(&mut self, register: usize, class: Piece<'a>) -> Result<(), Diagnostic> {
        match self.all[register].class.replace(class.text) {
            Some(old) if old != class.text => Err(class.fault(format!("this register is a `{old}` already"))),
            _ => Ok(()),
        }
    }

    /// A register with a name keeps it, though it takes a number too.
    pub fn name(&self, register: usize) -> String {
        match self.all[register].mention.filter(|name| !name.text.starts_with(|c: char| c.is_ascii_digit())) {
            Some(name) => format!("%{}", name.text),
            None => format!("%{register}"),
        }
    }
}

/// A virtual register, or a part of one such as `.sub0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Value<'a> {
    pub register: usize,
    pub part: &'a str,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Operand<'a> {
    /// With words such as `killed` before it, and what follows its class, such as a type.
    Virtual {
        flags: Vec<&'a str>,
        value: Value<'a>,
        suffix: &'a str,
    },
    Integer(i64),
    Other(&'a str),
}

impl<'a> Operand<'a> {
    pub fn of(value: Value<'a>, flags: &[&'a str]) -> Self {
        Self::Virtual { flags: flags.to_vec(), value, suffix: "" }
    }

    pub fn value(&self) -> Option<Value<'a>> {
        if let Self::Virtual { value, .. } = self { Some(*value) } else { None }
    }
}

#[derive(Default)]
pub(super) struct Instruction<'a> {
    pub results: Vec<Operand<'a>>,
    /// Such as `nsw`.
    pub flags: Vec<&'a str>,
    /// `}` for the end of a bundle.
    pub opcode: &'a str,
    pub operands: Vec<Operand<'a>>,
    /// What follows `::`.
    pub memory: Option<&'a str>,
    pub opens_bundle: bool,
    pub is_bundled: bool,
    pub known: Transcribed,
}

/// The place of each character that is outside brackets and quotes. A `;` there ends the line.
fn outermost(line: Piece) -> Result<Vec<(usize, char)>, Diagnostic> {
    let (mut found, mut open, mut quote) = (Vec::new(), Vec::new(), None);
    for (at, c) in line.text.char_indices() {
        match c {
            _ if quote.is_some() => _ = quote.take_if(|quote| *quote == c),
            '"' | '`' => quote = Some(c),
            '(' => open.push(at),
            ')' if open.pop().is_none() => return Err(line.after(at).before(1).fault("this `)` closes nothing")),
            _ if open.is_empty() => found.push((at, c)),
            _ => {}
        }
        if c == ';' && quote.is_none() {
            break;
        }
    }
    match (open.pop(), quote) {
        (_, Some(quote)) => Err(line.fault(format!("a {quote} on this line is never closed"))),
        (Some(at), _) => Err(line.after(at).before(1).fault("this `(` is never closed")),
        _ => Ok(found),
    }
}

pub(super) fn without_comment(line: Piece) -> Result<Piece, Diagnostic> {
    let comment = outermost(line)?.into_iter().find(|&(_, c)| c == ';');
    Ok(line.before(comment.map_or(line.text.len(), |(at, _)| at)).trim())
}

/// Splits at each `mark` that is outside brackets and quotes.
pub(super) fn split<'a>(line: Piece<'a>, mark: &str) -> Result<Vec<Piece<'a>>, Diagnostic> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (at, _) in outermost(line)? {
        if at >= start && line.text[at..].starts_with(mark) {
            pieces.push(line.before(at).after(start).trim());
            start = at + mark.len();
        }
    }
    pieces.push(line.after(start).trim());
    Ok(pieces)
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

/// Takes the leading words in lower case, such as `implicit killed`.
fn flags(mut text: Piece<'_>) -> (Vec<&str>, Piece<'_>) {
    let mut flags = Vec::new();
    loop {
        let (word, rest) = text.take_while(|c| c.is_ascii_lowercase() || c == '-');
        if word.is_empty() || !rest.text.starts_with([' ', '\t']) {
            return (flags, text);
        }
        flags.push(word);
        text = rest.trim();
    }
}

fn operand<'a>(text: Piece<'a>, is_result: bool, registers: &mut Registers<'a>) -> Result<Operand<'a>, Diagnostic> {
    let (flags, rest) = flags(text);
    let sigilled = rest.strip_prefix("%").filter(|name| !OTHER_SIGILS.iter().any(|sigil| name.text.starts_with(sigil)));
    let Some(name) = sigilled else {
        if text.text.is_empty() || is_result && !rest.text.starts_with('$') {
            return Err(text.fault(if is_result { "expected a register" } else { "expected an operand" }));
        }
        if text.text.contains(" = ") && split(text, " = ")?.len() > 1 {
            return Err(text.fault("expected one operand; each instruction has a line of its own"));
        }
        return Ok(text.text.parse().map_or(Operand::Other(text.text), Operand::Integer));
    };
    let (word, rest) = name.take_while(is_word);
    if word.is_empty() {
        return Err(text.fault("expected a register's name after `%`"));
    }
    let register = registers.named(name.before(word.len()));
    let (part, mut rest) = rest.take_while(|c| is_word(c) || c == '.');
    if let Some(class) = rest.strip_prefix(":").map(Piece::trim) {
        let (word, after) = class.take_while(is_word);
        registers.set_class(register, class.before(word.len()))?;
        rest = after;
    }
    if !rest.text.is_empty() && !rest.trim().text.starts_with(['(', '{']) {
        return Err(rest.trim().fault("expected `,` after a register"));
    }
    let defines = is_result || flags.iter().any(|flag| matches!(*flag, "def" | "implicit-def"));
    registers.all[register].definitions += u32::from(defines);
    Ok(Operand::Virtual { flags, value: Value { register, part }, suffix: rest.text })
}

impl<'a> Instruction<'a> {
    /// The line has no comment.
    pub fn read(line: Piece<'a>, registers: &mut Registers<'a>) -> Result<Self, Diagnostic> {
        let known = Transcribed { origin: line.span(), ..Transcribed::default() };
        if line.text == "}" {
            return Ok(Self { opcode: "}", known, ..Self::default() });
        }
        let opens_bundle = line.text.ends_with('{');
        let line = line.before(line.text.len() - usize::from(opens_bundle)).trim();
        let code = split(line, "::")?[0];
        let memory =
            line.after(code.span().end as usize - line.start).trim().strip_prefix("::").map(|rest| rest.trim().text);
        let mut list = |text: Piece<'a>, is_result: bool| -> Result<Vec<_>, Diagnostic> {
            let items = if text.text.is_empty() && !is_result { Vec::new() } else { split(text, ",")? };
            items.into_iter().map(|item| operand(item, is_result, registers)).collect()
        };
        let (results, rest) = match split(code, "=")?[..] {
            [results, rest, ..] => (list(results, true)?, code.after(rest.start - code.start)),
            _ => (Vec::new(), code),
        };
        let (flags, rest) = flags(rest);
        let (opcode, operands) = rest.take_while(is_word);
        if !opcode.starts_with(|c: char| c.is_ascii_uppercase()) {
            return Err(rest.fault("expected an instruction's name, such as `COPY`"));
        }
        let operands = list(operands.trim(), false)?;
        Ok(Self { results, flags, opcode, operands, memory, opens_bundle, is_bundled: false, known })
    }
}
