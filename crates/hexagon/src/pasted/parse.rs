//! Reads one instruction, by trying the syntax of each row.

use crate::instruction::{Instruction, MAX_OPERANDS};
use crate::registers::{FP, LR, SP};
use crate::table::{ALIASES, Kind, Piece, ROWS, Range, Row, Syntax};

pub(super) struct Parsed<'a> {
    /// Its symbol is still to be numbered.
    pub instruction: Instruction,
    pub symbol: Option<&'a str>,
    pub warning: Option<String>,
}

/// An operand as it is written.
#[derive(Clone, Copy, Default)]
struct Written<'a> {
    text: &'a str,
    value: i64,
    symbol: Option<&'a str>,
    asks_extender: bool,
}

#[derive(Default)]
struct Match<'a> {
    operands: [Option<Written<'a>>; MAX_OPERANDS],
    /// The text of `[!]`, `[.new]` and `[:t]`.
    optional: [&'a str; 3],
}

pub(super) fn is_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.$@".contains(c)
}

/// Takes `expected` from the start of `text`, whatever the spaces and the case.
fn literal<'a>(mut text: &'a str, expected: &str) -> Option<&'a str> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut follows_word = false;
    for wanted in expected.chars() {
        if wanted == ' ' {
            (!(follows_word && text.starts_with(is_word))).then_some(())?;
        } else {
            let start = if follows_word && is_word(wanted) { text } else { text.trim_start() };
            text = start.strip_prefix(|c: char| c.eq_ignore_ascii_case(&wanted))?;
        }
        follows_word = is_word(wanted);
    }
    Some(text)
}

fn number(text: &str) -> Option<(i64, &str)> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    let digits = &text[..text.len() - rest.len()];
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &digits[2..]),
        [b'0', b'b' | b'B', ..] => (2, &digits[2..]),
        [b'0', ..] => (8, digits),
        _ => (10, digits),
    };
    Some((u64::from_str_radix(digits, radix).ok()? as i64, rest))
}

fn register(text: &str, letter: char, count: i64) -> Option<(i64, &str)> {
    let named = [("sp", SP), ("fp", FP), ("lr", LR)].into_iter().filter(|_| letter == 'r');
    let numbered = || {
        number(text.strip_prefix([letter, letter.to_ascii_uppercase()])?).filter(|found| (0..count).contains(&found.0))
    };
    named.into_iter().find_map(|(name, number)| Some((number.into(), literal(text, name)?))).or_else(numbered)
}

/// A sum of numbers and at most one symbol, in brackets or not.
fn sum<'a>(text: &'a str, written: &mut Written<'a>) -> Option<&'a str> {
    let (mut rest, mut depth) = (text, 0);
    loop {
        while let Some(inner) = literal(rest, "(") {
            (rest, depth) = (inner, depth + 1);
        }
        let negated = literal(rest, "-");
        rest = negated.or(literal(rest, "+")).unwrap_or(rest).trim_start();
        if let Some((value, after)) = number(rest).filter(|_| rest.starts_with(|c: char| c.is_ascii_digit())) {
            (written.value, rest) =
                (written.value.wrapping_add(if negated.is_some() { value.wrapping_neg() } else { value }), after);
        } else {
            let quoted = rest.strip_prefix('"').and_then(|inner| Some(&inner[inner.find('"')? + 1..]));
            let after = quoted.unwrap_or(rest.trim_start_matches(is_name));
            let name = &rest[..rest.len() - after.len()];
            let is_register = [('r', 32), ('p', 4)]
                .iter()
                .any(|&(letter, count)| register(name, letter, count).is_some_and(|found| found.1.is_empty()));
            (!name.is_empty() && !is_register && negated.is_none() && written.symbol.replace(name).is_none())
                .then_some(())?;
            rest = after;
        }
        while let Some(outer) = literal(rest, ")").filter(|_| depth > 0) {
            (rest, depth) = (outer, depth - 1);
        }
        if literal(rest, "+#").is_some() || !rest.trim_start().starts_with(['+', '-']) {
            return (depth == 0).then_some(rest);
        }
    }
}

/// `is_bare` allows a constant without its `#`.
fn operand(text: &str, kind: Kind, is_bare: bool) -> Option<(Written<'_>, &str)> {
    let (text, mut written) = (text.trim_start(), Written::default());
    let rest;
    (written.value, rest) = match kind {
        Kind::Word | Kind::New => register(text, 'r', 32)?,
        Kind::Predicate => register(text, 'p', 4)?,
        Kind::Pair => {
            let (high, rest) = register(text, 'r', 32)?;
            let rest = literal(rest, ":")?.trim_start();
            number(rest).or_else(|| register(rest, 'r', 32)).filter(|&(low, _)| low % 2 == 0 && high - 1 == low)?
        }
        Kind::Constant(_) | Kind::Label(_) => {
            written.asks_extender = text.starts_with("##");
            let marked = text.strip_prefix("##").or(text.strip_prefix('#'));
            let rest = sum(marked.or((is_bare || matches!(kind, Kind::Label(_))).then_some(text))?, &mut written)?;
            (written.value, rest)
        }
    };
    Some((Written { text: &text[..text.len() - rest.len()], ..written }, rest))
}

fn matched<'a>(syntax: &Syntax, mut text: &'a str) -> Option<Match<'a>> {
    let (mut found, mut before) = (Match::default(), "");
    for (at, &piece) in syntax.pieces.iter().enumerate() {
        let mut optional = |index: usize, choices: &[&'static str]| {
            let taken = choices.iter().find_map(|&choice| Some((choice, literal(text, choice)?)));
            (found.optional[index], text) = taken.unwrap_or(("", text));
        };
        match piece {
            Piece::Not => optional(0, &["!"]),
            Piece::New => optional(1, &[".new"]),
            Piece::Hint => optional(2, &[":t", ":nt"]),
            // An offset of zero may be left out.
            Piece::Text("+") if literal(text, ")").is_some() => {
                let Some(&Piece::Operand(index)) = syntax.pieces.get(at + 1) else { return None };
                found.operands[index] = Some(Written::default()).filter(|_| syntax.operands[index].range().is_some());
                found.operands[index]?;
                before = "left out";
            }
            Piece::Text(expected) => (text, before) = (literal(text, expected)?, expected),
            Piece::Operand(_) if before == "left out" => before = "",
            Piece::Operand(index) => {
                let written;
                (written, text) = operand(text, syntax.operands[index].kind, before.ends_with("#-"))?;
                found.operands[index].replace(written).is_none_or(|first| first.value == written.value).then_some(())?;
            }
        }
    }
    text.trim().is_empty().then_some(found)
}

/// The value for a field and whether it needs an extender, or why it cannot have this one.
fn fitted(written: Written, range: Range, warning: &mut Option<String>) -> Result<(i32, bool), String> {
    let text = written.text.trim_start_matches('#');
    if !(i64::from(i32::MIN)..=i64::from(u32::MAX)).contains(&written.value) {
        return Err(format!("{text} does not fit 32 bits"));
    }
    let (value, (least, most)) = (written.value as i32, range.limits());
    let (wide, span) = (i64::from(value), 1i64 << (range.bits + range.scale));
    if written.asks_extender || written.symbol.is_some() {
        return if range.is_extendable {
            Ok((value, true))
        } else {
            Err(format!("no extender can widen this {range} to hold {text}"))
        };
    }
    match range.holds(wide) {
        true => Ok((value, false)),
        false if range.is_extendable && !(least..=most).contains(&wide) => Ok((value, true)),
        false if value.trailing_zeros() < range.scale.into() => {
            Err(format!("{text} is not a multiple of {}", 1 << range.scale))
        }
        // `llvm-mc` lets these through without a word.
        false if !range.is_signed && (-span..0).contains(&wide) => {
            *warning = Some(format!("{range} is unsigned, so {text} is encoded as {}", wide + span));
            Ok(((wide + span) as i32, false))
        }
        false => Err(format!("{text} is past {range}, which holds {least} to {most}")),
    }
}

fn built<'a>(row: &'static Row, found: &Match<'a>) -> Result<Parsed<'a>, String> {
    let [not, new, hint] = found.optional;
    let mut instruction =
        Instruction { is_negated: !not.is_empty(), is_likely: hint == ":t", ..Instruction::new(row, &[], None) };
    instruction.is_new |= !new.is_empty();
    let (mut symbol, mut warning) = (None, None);
    for (index, (operand, written)) in row.syntax.operands.iter().zip(found.operands.into_iter().flatten()).enumerate()
    {
        let (value, is_extended) = match operand.kind {
            Kind::Constant(range) => fitted(written, range, &mut warning)?,
            Kind::Label(_) if written.value % 4 != 0 => {
                return Err(format!("{} is not a multiple of 4", written.value));
            }
            Kind::Label(_) => (written.value as i32, written.asks_extender),
            _ => (written.value as i32, false),
        };
        (instruction.values[index], symbol) = (value, symbol.or(written.symbol));
        instruction.is_extended |= is_extended;
    }
    Ok(Parsed { instruction, symbol, warning })
}

/// What an alias stands for, if the text is one.
pub(super) fn unaliased(text: &str) -> Option<String> {
    ALIASES.iter().find_map(|(syntax, meaning)| {
        let found = matched(syntax, text)?;
        let mut names: Vec<(String, String)> = Vec::new();
        for (operand, written) in syntax.operands.iter().zip(found.operands.into_iter().flatten()) {
            let halves = [(".high", 1), (".low", 0)].into_iter().filter(|_| operand.kind == Kind::Pair);
            names.extend(
                halves.map(|(half, above)| ([operand.name, half].concat(), format!("r{}", written.value + above))),
            );
            let is_bare = operand.range().is_some() && !written.text.starts_with('#') && !meaning.contains("#-#");
            names.push((operand.name.to_owned(), [if is_bare { "#" } else { "" }, written.text].concat()));
        }
        names.extend(
            Piece::OPTIONAL.iter().zip(found.optional).map(|((name, _), text)| ((*name).to_owned(), text.to_owned())),
        );
        Some(names.iter().fold((*meaning).to_owned(), |meaning, (name, text)| meaning.replace(name, text)))
    })
}

/// Fails with the reason if a row's syntax matches but its constants do not fit, and else with none.
pub(super) fn instruction(text: &str) -> Result<Parsed<'_>, Option<String>> {
    let (mut reason, mut wrapped) = (None, None);
    for (row, found) in ROWS.iter().filter_map(|row| Some((row, matched(&row.syntax, text)?))) {
        match built(row, &found) {
            // A later row may hold the constant as it is, as a jump's comparison with -1 does.
            Ok(parsed) if parsed.warning.is_some() => _ = wrapped.get_or_insert(parsed),
            Ok(parsed) => return Ok(parsed),
            Err(why) => _ = reason.get_or_insert(why),
        }
    }
    wrapped.ok_or(reason)
}

/// An instruction or an alias, with the symbol that it names. It fails as [`instruction`] does.
pub(crate) fn parse_instruction(text: &str) -> Result<(Instruction, Option<String>), Option<String>> {
    let read = |text: &str| instruction(text).map(|parsed| (parsed.instruction, parsed.symbol.map(str::to_owned)));
    read(text).or_else(|reason| unaliased(text).map_or(Err(reason), |meaning| read(&meaning)))
}
