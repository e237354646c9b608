//! Characters that a web page, a word processor or a terminal puts in.

use crate::rewritten::Rewritten;

/// What to call them, the characters, and what each stands for.
const STAND_INS: [(&str, &str, &str); 5] = [
    ("no-break spaces", "\u{a0}\u{2002}\u{2003}\u{2007}\u{2009}\u{202f}\u{3000}", " "),
    ("invisible characters", "\u{ad}\u{200b}\u{200c}\u{200d}\u{200e}\u{200f}\u{2060}\u{feff}", ""),
    ("curled quotes", "“”„", "\""),
    ("long dashes", "−–‑", "-"),
    ("line separators", "\u{85}\u{2028}\u{2029}", "\n"),
];

const ENTITIES: [(&str, &str); 5] = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&nbsp;", " "), ("&amp;", "&")];

/// Strings and comments stay as they are. Absent if nothing else needs to change.
pub(crate) fn plain(source: &str, set_aside: &mut Vec<&'static str>) -> Option<Rewritten> {
    let (mut plain, mut kept, mut at) = (Rewritten::default(), 0, 0);
    let (mut in_string, mut in_comment) = (false, false);
    while let Some(character) = source[at..].chars().next() {
        let rest = &source[at..];
        let found = colour(rest).or_else(|| stand_in(rest, character).filter(|_| !in_string && !in_comment));
        let Some((name, length, meaning)) = found else {
            match character {
                '\n' | '\r' => (in_string, in_comment) = (false, false),
                '"' => in_string = !in_string,
                // In a packet a semicolon parts instructions, and it follows one directly.
                ';' => in_comment |= !in_string && source[..at].chars().next_back().is_none_or(char::is_whitespace),
                _ => {}
            }
            at += character.len_utf8();
            continue;
        };
        // Every reader takes a byte-order mark at the start.
        if !(at == 0 && character == '\u{feff}' || set_aside.contains(&name)) {
            set_aside.push(name);
        }
        plain.push(&source[kept..at], kept, at - kept);
        plain.push(meaning, at, length);
        at += length;
        kept = at;
    }
    plain.push(&source[kept..], kept, source.len() - kept);
    (!set_aside.is_empty()).then_some(plain)
}

/// What it is called, how long it is, and what it stands for.
type Found = (&'static str, usize, &'static str);

fn colour(text: &str) -> Option<Found> {
    let end = text.strip_prefix("\x1b[")?.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
    end.starts_with(['m', 'K']).then_some(("a terminal's colours", text.len() - end.len() + 1, ""))
}

fn stand_in(text: &str, first: char) -> Option<Found> {
    if first == '&' {
        let (entity, meaning) = ENTITIES.iter().find(|(entity, _)| text.starts_with(entity))?;
        return Some(("HTML's escapes", entity.len(), meaning));
    }
    let (name, _, meaning) =
        STAND_INS.iter().find(|(_, characters, _)| !first.is_ascii() && characters.contains(first))?;
    Some((name, first.len_utf8(), meaning))
}
