//! Small helps for writing English.

/// "1 byte", "8 bytes".
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(0) {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}

/// "a, b and c". Past `most`, several are only counted.
pub fn listed(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(most).collect();
    let next = items.next();
    shown.extend(next.map(|next| match items.count() {
        0 => next,
        more => format!("{} more", more + 1),
    }));
    joined(&shown, "and")
}

/// `a, b and c`, with this word before the last.
pub fn joined(items: &[impl std::borrow::Borrow<str>], word: &str) -> String {
    match items {
        [first @ .., last] if !first.is_empty() => format!("{} {word} {}", first.join(", "), last.borrow()),
        all => all.join(""),
    }
}

/// With a capital and a full stop. A name such as `x86` or `va_arg` keeps its spelling.
pub(super) fn sentence(text: &str) -> String {
    let mut sentence = text.to_owned();
    let word = text.split([' ', '\'']).next().unwrap_or_default();
    let is_name = word == "whyasm" || word.contains(|c: char| c.is_ascii_digit() || c == '_');
    if let Some(first) = sentence.get_mut(..1).filter(|_| !is_name) {
        first.make_ascii_uppercase();
    }
    sentence.extend((!text.ends_with('.')).then_some('.'));
    sentence
}

/// At most so many characters on one line, with a mark where it is cut.
pub(super) fn shortened(text: &str, most: usize) -> String {
    if text.contains(char::is_control) {
        let escaped = |c: char| if c.is_control() { format!("\\{:02X}", c as u32) } else { c.to_string() };
        return shortened(&text.chars().take(most + 1).map(escaped).collect::<String>(), most);
    }
    match text.char_indices().nth(most - 1).filter(|_| text.len() > most && text.chars().count() > most) {
        Some((end, _)) => [&text[..end], "…"].concat(),
        None => text.to_owned(),
    }
}

/// A symbol with its `@`. A mangled name is cut at its start, as its end says most, less Rust's hash.
pub(super) fn symbol(name: &str, most: usize) -> String {
    const HASH: usize = "17h0123456789abcdefE".len();
    let count = name.chars().count();
    if count <= most {
        return ["@", &shortened(name, most)].concat();
    }
    let has_hash = name.starts_with("_ZN")
        && name.get(name.len().saturating_sub(HASH)..).is_some_and(|end| end.starts_with("17h"));
    let end = if has_hash { count - HASH } else { count };
    let tail: String = name.chars().take(end).skip(end.saturating_sub(most - 1)).collect();
    ["@…", &shortened(&tail, most)].concat()
}

/// The template with its operands in the place of `{0}`, `{1}` and so on.
pub(super) fn filled(template: &str, operands: &[String]) -> String {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for (index, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
        text.extend([index.parse().ok().and_then(|index: usize| operands.get(index)).map_or("", String::as_str), rest]);
    }
    text
}
