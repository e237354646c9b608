//! Strings in the YAML that the assembler turns into metadata.

use std::borrow::Cow;
use std::fmt::Write;

/// The assembler takes these for truth values or numbers, even in quotes, unless they are tagged.
const NOT_STRINGS: [&str; 12] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null", "inf", "infinity", "nan"];

pub fn string(text: &str) -> Cow<'_, str> {
    let is_word = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    let is_plain = |letter: u8| letter.is_ascii_alphanumeric() || matches!(letter, b'_' | b'.' | b'-');
    // The assembler reads the lines first, so nothing in them may look like a comment or the end of a statement.
    let is_safe = |letter: char| matches!(letter, ' '..='~') && !"'\"#;/".contains(letter);
    let may_be_number = !is_word && !text.contains(':');
    let tag =
        if may_be_number || NOT_STRINGS.iter().any(|word| word.eq_ignore_ascii_case(text)) { "!str " } else { "" };
    if is_word && text.bytes().all(is_plain) {
        return if tag.is_empty() { text.into() } else { [tag, text].concat().into() };
    } else if text.chars().all(is_safe) {
        return [tag, "'", text, "'"].concat().into();
    }
    let mut quoted = [tag, "\""].concat();
    for letter in text.chars() {
        _ = match u32::from(letter) {
            _ if is_safe(letter) && letter != '\\' => quoted.write_char(letter),
            code @ ..0x80 => write!(quoted, "\\x{code:02x}"),
            code => write!(quoted, "\\U{code:08x}"),
        };
    }
    (quoted + "\"").into()
}

/// A symbol's name as the assembly spells it, with a suffix.
pub fn symbol(spelt: &str, suffix: &str) -> String {
    match spelt.strip_suffix('"') {
        Some(open) => format!("!str {open}{suffix}\""),
        None => string(&[spelt, suffix].concat()).into_owned(),
    }
}
