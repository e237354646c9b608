//! What a piece of IR lacks to be whole: a function around its instructions, or its last brace.

use crate::likeness::{code_of, is_any_heading, is_heading, opened_braces, resembles_ir, starts_item};
use crate::lines::{BREAK, Line, split};
use crate::rewritten::Rewritten;
use whyasm_ir::{Span, Surroundings, WordKind, surroundings, word_kind};

const NAME: &str = "pasted";
const MAX_NAMED: usize = 8;
/// The last line of a block has one of these.
const LAST_WORDS: [&str; 5] = ["ret", "label", "unreachable", "resume", "]"];

/// The whole text, and what was added in words, each with its place in the given text. Absent if nothing is missing.
pub(crate) fn completed(text: &str) -> Option<(Rewritten, Vec<(String, Span)>)> {
    let lines = split(text);
    let (parts, unclosed) = survey(&lines);
    let (mut edits, mut notes) = (Vec::new(), Vec::new());
    let found = if parts.is_empty() { Vec::new() } else { surroundings(text, &parts) };
    for ((part, found), number) in parts.iter().zip(found).zip(1..) {
        let name = if number == 1 { NAME.to_owned() } else { format!("{NAME}.{number}") };
        let parameters: Vec<_> = found.parameters.iter().map(|(ty, name)| format!("{ty} {name}")).collect();
        // A block without a name would take one of the instructions' numbers.
        let entry = if found.starts_with_label { String::new() } else { format!("{NAME}:\n") };
        let heading = format!("define {} @{name}({}) {{\n{entry}", found.result, parameters.join(", "));
        let end = found.returned.as_ref().map_or("\n}".to_owned(), |value| format!("\n  ret {value}\n}}"));
        edits.extend([(part.start, heading), (part.end, end)]);
        notes.push((describe(&name, &found), Span { end: part.start, ..*part }));
    }
    if let Some(end) = unclosed {
        edits.push((end, "\n}".to_owned()));
        notes.push(("the last function has no `}`, so it is taken to end here".to_owned(), Span { start: end, end }));
    }
    let edits = edits.into_iter().map(|(at, added)| (at as usize..at as usize, added)).collect();
    Some((Rewritten::edited(text, edits)?, notes))
}

fn describe(name: &str, found: &Surroundings) -> String {
    let listed = |names: Vec<&String>| {
        let shown: Vec<_> = names.iter().take(MAX_NAMED).map(|name| format!("`{name}`")).collect();
        shown.join(", ") + if names.len() > MAX_NAMED { " and more" } else { "" }
    };
    let mut words = format!("these instructions are in no function, so they are put in `@{name}`, which takes ");
    words += &match found.parameters.is_empty() {
        true => "no arguments".to_owned(),
        false => format!("what they do not define ({})", listed(found.parameters.iter().map(|one| &one.1).collect())),
    };
    if let Some(value) = found.returned.as_ref().filter(|value| *value != "void") {
        words += &format!(" and returns the last value (`{value}`)");
    }
    if !found.unused.is_empty() {
        words += &format!("; nothing uses {}", listed(found.unused.iter().collect()));
    }
    words
}

fn end_of(line: &Line) -> u32 {
    (line.start + line.text.len()) as u32
}

/// The runs of instructions that belong to no function, and the end of a last function that lacks only its brace.
fn survey(lines: &[Line]) -> (Vec<Span>, Option<u32>) {
    let (mut parts, mut depth, mut last) = (Vec::new(), None, None);
    let (mut start, mut blanks) = (0, 0);
    for end in 0..=lines.len() {
        blanks = if lines.get(end).is_some_and(Line::is_blank) { blanks + 1 } else { 0 };
        if blanks != BREAK && end < lines.len() {
            continue;
        }
        let part = lines[std::mem::replace(&mut start, end)..end].iter().map(|line| (line, code_of(line.text)));
        // A piece of a function, even of one with a slip, is not made into another.
        let (mut is_loose, mut is_instruction, mut span, mut is_continued) = (depth.is_none(), false, None, false);
        for (line, code) in part.filter(|(_, code)| !code.is_empty()) {
            depth = if is_heading(code, "define") { Some(0) } else { depth };
            is_loose &= depth.is_none() && !code.starts_with('}') && !code.ends_with('{');
            depth = depth.map(|depth| depth + opened_braces(code)).filter(|&depth| depth > 0 || !code.ends_with('}'));
            if !(is_continued && span.is_none() || starts_item(code) || is_any_heading(code)) {
                let first = code.split(' ').next().unwrap_or_default();
                let has_shape = first.starts_with('%') || word_kind(first) == Some(WordKind::Opcode);
                is_instruction = is_instruction || is_loose && has_shape && resembles_ir(code);
                span = Some(Span { start: span.map_or(line.start as u32, |span: Span| span.start), end: end_of(line) });
            }
            (last, is_continued) = (Some((line, code)), code.ends_with([',', '=', '(', '[']));
        }
        parts.extend(span.filter(|_| is_loose && is_instruction));
    }
    let ends_block = |code: &str| code.split_whitespace().any(|word| LAST_WORDS.contains(&word));
    (parts, last.filter(|&(_, code)| depth == Some(1) && ends_block(code)).map(|(line, _)| end_of(line)))
}
