//! Strings in the YAML that the assembler turns into metadata.

use std::fmt::Write;

/// The assembler takes these for truth values or numbers, even in quotes, unless they are tagged.
const NOT_STRINGS: [&str; 12] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null", "inf", "infinity", "nan"];

pub fn string(text: &str) -> String {
    let is_word = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_.-".contains(letter);
    // The assembler reads the lines first, so nothing in them may look like a comment or the end of a statement.
    let is_safe = |letter: char| matches!(letter, ' '..='~') && !"'\"#;/".contains(letter);
    let may_be_number = !is_word && !text.contains(':');
    let tag = if may_be_number || NOT_STRINGS.contains(&&*text.to_ascii_lowercase()) { "!str " } else { "" };
    if is_word && text.chars().all(is_plain) {
        return [tag, text].concat();
    } else if text.chars().all(is_safe) {
        return [tag, "'", text, "'"].concat();
    }
    let mut quoted = [tag, "\""].concat();
    for letter in text.chars() {
        _ = match u32::from(letter) {
            _ if is_safe(letter) && letter != '\\' => quoted.write_char(letter),
            code @ ..0x80 => write!(quoted, "\\x{code:02x}"),
            code => write!(quoted, "\\U{code:08x}"),
        };
    }
    quoted + "\""
}

/// A symbol's name as the assembly spells it, with a suffix.
pub fn symbol(spelt: &str, suffix: &str) -> String {
    match spelt.strip_suffix('"') {
        Some(open) => format!("!str {open}{suffix}\""),
        None => string(&[spelt, suffix].concat()),
    }
}
