//! Names as a demangler shows them, such as `@ns::twice<int>(int) const`. IR takes them only in quotes.

use crate::likeness::{code_of, is_any_heading, is_name};
use crate::lines::split;
use crate::rewritten::Rewritten;

/// What may stand between a member function's own parameters and those of the IR.
const QUALIFIERS: [&str; 5] = [" const", " volatile", " &&", " &", " restrict"];
/// What follows a name that is not called.
const ENDS: &str = "= to { } ! # unordered monotonic acquire release acq_rel seq_cst syncscope";

const COMDAT: &str = "comdat($";

/// Absent if the text has none.
pub(crate) fn quoted(text: &str) -> Option<Rewritten> {
    let mut quotes = Vec::new();
    for line in split(text) {
        let code = code_of(line.text);
        let start = line.start + line.text.len() - line.text.trim_start().len();
        let (mut at, mut depth, mut in_string) = (0, 0, false);
        let mut words = code.split('@').next().unwrap_or_default().split(|c| !is_name(c) && c != '%');
        let mut awaits_callee = is_any_heading(code) || words.any(|word| ["call", "invoke"].contains(&word));
        let comdat = if code.starts_with('$') { Some(1) } else { code.find(COMDAT).map(|at| at + COMDAT.len()) };
        while let Some(&byte) = code.as_bytes().get(at) {
            at += 1;
            match byte {
                b'"' => in_string = !in_string,
                _ if in_string => {}
                b'(' => depth += 1,
                b')' => depth -= 1,
                b'@' | b'$' if byte == b'@' || Some(at) == comdat => {
                    let is_callee = depth == 0 && std::mem::take(&mut awaits_callee);
                    let is_value =
                        at == 1 || depth > 0 || ["ptr @", "* @", ") @"].iter().any(|end| code[..at].ends_with(end));
                    let rest = if is_callee || is_value { &code[at..] } else { "" };
                    // No name holds these, and they keep the search short.
                    let rest = &rest[..rest.find(['@', '"']).unwrap_or(rest.len())];
                    let length = if is_callee { callee_length(&code[at..]) } else { value_length(rest) };
                    if let Some(name) = rest.get(..length).map(str::trim_end).filter(|name| is_demangled(name)) {
                        quotes.extend([at, at + name.len()].map(|at| (start + at..start + at, "\"".to_owned())));
                        at += name.len();
                    }
                }
                _ => {}
            }
        }
    }
    Rewritten::edited(text, quotes)
}

/// No one slip in a plain name makes any of these.
fn is_demangled(name: &str) -> bool {
    let is_templated = name.contains('<') && name.ends_with('>');
    let is_function = name.contains('(') && unqualified(name).ends_with(')');
    !name.replace("operator%", "").contains('%')
        && (is_function || is_templated || ["::", " for ", "[abi:"].iter().any(|mark| name.contains(mark)))
}

fn unqualified(name: &str) -> &str {
    QUALIFIERS.iter().rfold(name, |name, qualifier| name.strip_suffix(qualifier).unwrap_or(name))
}

/// Each byte that stands outside all brackets, with its place. The brackets themselves are among them.
fn outermost(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let (mut round, mut angled, mut operator_end) = (0_usize, 0_usize, 0);
    text.bytes().enumerate().filter(move |&(at, byte)| {
        if text.as_bytes()[..at].ends_with(b"operator") {
            let signs = ["<=>", "<<=", ">>=", "<<", ">>", "->", "()", "<", ">", ","];
            operator_end = at + signs.iter().find(|&sign| text[at..].starts_with(sign)).map_or(0, |sign| sign.len());
        }
        let was_outside = round + angled == 0;
        match byte {
            _ if at < operator_end => return false,
            b'(' | b'[' | b'{' => round += 1,
            b')' | b']' | b'}' => round = round.saturating_sub(1),
            b'<' if round == 0 => angled += 1,
            b'>' if round == 0 => angled = angled.saturating_sub(1),
            _ => {}
        }
        was_outside || round + angled == 0
    })
}

/// Up to the IR's parameters, which are the first brackets that no more of the name follows. 0 if there are none.
fn callee_length(text: &str) -> usize {
    let mut opened = None;
    for (at, byte) in outermost(text) {
        match byte {
            b'(' => opened = Some(at).filter(|_| !text[..at].ends_with(' ') && at > 0),
            b')' if let Some(start) = opened => {
                let rest = &text[at + 1..];
                let rest = QUALIFIERS.iter().fold(rest, |rest, qualifier| rest.strip_prefix(qualifier).unwrap_or(rest));
                if !["(", "::", " (.", " [clone"].iter().any(|more| rest.starts_with(more)) {
                    return start;
                }
            }
            _ => {}
        }
    }
    0
}

fn value_length(text: &str) -> usize {
    let mut is_open = false;
    let is_end = |&(at, byte): &(usize, u8)| match byte {
        b'(' | b'[' | b'{' | b'<' => {
            is_open = true;
            false
        }
        b')' | b']' | b'}' | b'>' => !std::mem::take(&mut is_open),
        b' ' => ENDS.split(' ').any(|end| {
            text[at + 1..].strip_prefix(end).is_some_and(|rest| end.len() == 1 || !rest.starts_with(is_name))
        }),
        _ => byte == b',',
    };
    outermost(text).find(is_end).map_or(text.len(), |(at, _)| at)
}
