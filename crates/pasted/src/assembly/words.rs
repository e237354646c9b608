//! The parts of a line of assembly.

const ERROR: &str = ".error ";

pub(super) fn is_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.$".contains(c)
}

pub(super) fn is_plain(name: &str) -> bool {
    name.chars().all(is_name)
}

/// A name as an assembler takes it.
pub fn quoted(name: &str) -> String {
    if is_plain(name) { name.to_owned() } else { format!("\"{name}\"") }
}

/// Where each character outside quotes stands.
pub(super) fn unquoted(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    text.char_indices().filter(move |&(_, c)| {
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        !is_quoted
    })
}

/// A line without its comment and its margins. A demangled name may hold a `#`, as in `{lambda()#1}`.
pub(super) fn code<'a>(line: &'a str, comment: &str) -> &'a str {
    let starts = |&(at, _): &(usize, char)| line[at..].starts_with(comment) && !line[..at].ends_with(')');
    let found = line.contains(comment).then(|| unquoted(line).find(starts)).flatten();
    found.map_or(line, |(at, _)| &line[..at]).trim()
}

/// The label that code starts with, which may be a demangled name, and the rest.
pub(super) fn split_label(code: &str) -> Option<(&str, &str)> {
    if let Some(inner) = code.strip_prefix('"') {
        return inner.split_once("\":").map(|(name, rest)| (name, rest.trim_start()));
    }
    let whole = code.strip_suffix(':').filter(|name| name.contains('(') || name.contains("::"));
    whole.map(|name| (name, "")).or_else(|| {
        let (name, rest) = code.split_once(':')?;
        // So starts a pair of registers.
        let is_pair = rest.starts_with(|c: char| c.is_ascii_digit());
        (!name.is_empty() && is_plain(name) && !is_pair).then(|| (name, rest.trim_start()))
    })
}

/// A line's labels, and its statement.
pub(super) fn split_labels(mut code: &str) -> (Vec<&str>, &str) {
    let mut labels = Vec::new();
    while let Some((label, rest)) = split_label(code) {
        labels.push(label);
        code = rest;
    }
    (labels, code)
}

/// The words and the quoted names of some code.
pub(super) fn tokens(code: &str) -> impl Iterator<Item = &str> {
    let parts = code.split('"').enumerate();
    let words = parts.flat_map(|(index, part)| part.split(move |c| index % 2 == 0 && !is_name(c)));
    words.map(|word| word.trim_start_matches('$')).filter(|word| !word.is_empty())
}

pub(super) fn hexadecimal(digits: &str) -> Option<u64> {
    let digits = digits.strip_prefix("0x").unwrap_or(digits);
    u64::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}

/// What stands where the code cannot be followed.
pub(super) fn obstacle(reason: &str) -> String {
    format!("{ERROR}\"{}\"", reason.replace('"', "'"))
}

/// The same for an instruction, within the braces that it has.
pub(super) fn obstacle_for(instruction: &str, lack: &str) -> String {
    let (opening, rest) = instruction.strip_prefix("{ ").map_or(("", instruction), |rest| ("{ ", rest));
    let closing = rest.rfind(" }").unwrap_or(rest.len());
    let words = rest[..closing].split_whitespace().collect::<Vec<_>>().join(" ");
    format!("{opening}{}{}", obstacle(&format!("`{words}` {lack}")), &rest[closing..])
}

pub(super) fn is_obstacle(statement: &str) -> bool {
    statement.starts_with(ERROR)
}
