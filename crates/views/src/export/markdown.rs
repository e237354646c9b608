//! Pieces of Markdown in which any text stays text.

/// More backticks than the text has in a row, and at least so many.
fn fence(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(least, usize::max))
}

/// Nothing if the body is blank. Its lines keep their numbers.
pub fn block(language: &str, body: &str) -> String {
    let (fence, body) = (fence(body, 3), body.trim_end());
    if body.is_empty() { String::new() } else { format!("{fence}{language}\n{body}\n{fence}\n\n") }
}

/// Nothing if the body is blank.
pub fn section(title: &str, language: &str, body: &str) -> String {
    if body.trim_end().is_empty() { String::new() } else { format!("### {title}\n\n{}", block(language, body)) }
}

/// Within a sentence.
pub fn code(text: &str) -> String {
    let (fence, gap) = (fence(text, 1), if text.is_empty() || text.contains('`') { " " } else { "" });
    format!("{fence}{gap}{}{gap}{fence}", text.replace(['\n', '\r'], " "))
}

pub fn link(words: &str, address: &str) -> String {
    let escape = |c: char| if "<>\\ \n\r".contains(c) { format!("%{:02X}", c as u8) } else { c.into() };
    format!("[{words}](<{}>)\n", address.chars().map(escape).collect::<String>())
}
