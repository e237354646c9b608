//! Reads an instruction's syntax: text with places for operands.

use whyasm_tables::list;

const OPTIONAL: [(&str, &str); 3] = [("[!]", "Piece::Not"), ("[.new]", "Piece::New"), ("[:t]", "Piece::Hint")];

fn number(text: &str) -> Option<(u8, &str)> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    Some((text[..text.len() - rest.len()].parse().ok()?, rest))
}

fn is_extendable(operand: &str) -> bool {
    operand.starts_with('L') || operand.starts_with("##")
}

/// Reads `#u4:2` or `##s16` from the start of a text, and gives the rest.
pub fn range(text: &str) -> Option<(String, &str)> {
    let letter = text.trim_start_matches(['#', 'L']);
    let (bits, rest) = number(letter.strip_prefix(['s', 'S', 'u', 'U', 'r'])?)?;
    let (scale, rest) = rest.strip_prefix(':').and_then(number).unwrap_or((0, rest));
    let (is_signed, scale) = (!letter.starts_with(['u', 'U']), if text.starts_with('L') { 2 } else { scale });
    let is_extendable = is_extendable(text);
    Some((
        format!("Range {{ is_signed: {is_signed}, bits: {bits}, scale: {scale}, is_extendable: {is_extendable} }}"),
        rest,
    ))
}

/// Reads one from the start of a text, and gives its spelling first.
fn operand(text: &str) -> Option<(&str, String)> {
    let (kind, letter, length) = match *text.as_bytes() {
        [b'R', letter, again, ..] if letter == again => ("Pair".to_owned(), letter, 3),
        [b'R', letter, ..] => ("Word".to_owned(), letter, 2),
        [b'P', letter, ..] => ("Predicate".to_owned(), letter, 2),
        [b'N', letter, ..] => ("New".to_owned(), letter, 2),
        [first @ (b'#' | b'L'), ..] => {
            let (range, rest) = range(text)?;
            let letter = if text.trim_start_matches('#').starts_with(['S', 'U']) { b'I' } else { b'i' };
            (format!("{}({range})", if first == b'L' { "Label" } else { "Constant" }), letter, text.len() - rest.len())
        }
        _ => return None,
    };
    let name = &text[..length];
    Some((name, format!("Operand::new(Kind::{kind}, {letter}, {name:?})")))
}

pub fn syntax(text: &str) -> String {
    let (mut pieces, mut operands) = (Vec::new(), Vec::<(&str, String)>::new());
    let (mut start, mut at) = (0, 0);
    let words = |start: usize, end: usize| (start < end).then(|| format!("Piece::Text({:?})", &text[start..end]));
    while at < text.len() {
        let optional = OPTIONAL.iter().find(|known| text[at..].starts_with(known.0));
        let found = optional.map(|&(name, piece)| (name, piece.to_owned())).or_else(|| {
            let (name, operand) = operand(&text[at..])?;
            let index = operands.iter().position(|known| known.0 == name).unwrap_or(operands.len());
            operands.extend((index == operands.len()).then_some((name, operand)));
            Some((name, format!("Piece::Operand({index})")))
        });
        let Some((name, piece)) = found else {
            at += 1;
            continue;
        };
        pieces.extend(words(start, at).into_iter().chain([piece]));
        at += name.len();
        start = at;
    }
    pieces.extend(words(start, at));
    format!(
        "Syntax {{ pieces: {}, operands: {}, is_conditional: {}, is_always_new: {}, extendable: {:?} }}",
        list(pieces),
        list(operands.iter().map(|operand| &operand.1)),
        text.starts_with("if ([!]Pu"),
        text.starts_with("if ([!]Pu.new"),
        operands.iter().position(|operand| is_extendable(operand.0))
    )
}
