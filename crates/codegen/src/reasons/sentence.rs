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
    match &shown[..] {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        all => all.concat(),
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

/// The template with its operands in the place of `{0}`, `{1}` and so on.
pub(super) fn filled(template: &str, operands: &[String]) -> String {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for (index, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
        text.extend([index.parse().ok().and_then(|index: usize| operands.get(index)).map_or("", String::as_str), rest]);
    }
    text
}
