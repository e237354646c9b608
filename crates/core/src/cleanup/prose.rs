//! Sentences before, between and after pieces of code, with nothing to set them apart.

use super::lines::{Line, Lines, language, starts_item};
use crate::Language;

pub(super) fn without<'a>(lines: &[Line<'a>]) -> Option<Lines<'a>> {
    let is_code = match language(lines)? {
        Language::Ir => within_items(lines),
        Language::Mir => within_documents(lines),
        Language::Asm => {
            lines.iter().map(|line| is_statement(line) || !(is_sentence(line.text) || is_name(line.text))).collect()
        }
    };
    let marked: Vec<_> = lines.iter().copied().zip(is_code).collect();
    let runs = marked.chunk_by(|a, b| a.1 == b.1);
    // A stray word is more likely a slip in the code, and keeps its error.
    let is_prose = |run: &[(Line, bool)]| {
        !run[0].1 && run.iter().any(|(line, _)| is_sentence(line.text) || ["EOF", "=>"].contains(&line.text))
    };
    Some(runs.filter(|run| !is_prose(run)).flatten().map(|(line, _)| *line).collect())
}

fn is_sentence(text: &str) -> bool {
    let is_word = |word: &&str| word.trim_end_matches([',', '.', ':', '?', '!']).chars().all(char::is_alphabetic);
    let words = text.split_whitespace().filter(is_word).count();
    words >= 3 || words >= 1 && text.trim_end().ends_with([',', '.', ':', '?', '!'])
}

/// As under a letter.
fn is_name(text: &str) -> bool {
    text.starts_with(char::is_uppercase)
        && text.ends_with(char::is_lowercase)
        && text.chars().all(|c| c.is_alphabetic() || c == ' ')
}

fn is_statement(line: &Line) -> bool {
    let text = line.text.trim();
    let is_label = text.ends_with(':') && !text.contains(' ');
    line.language().is_some() || is_label || text.starts_with(['{', '}', '.', '/', '#']) || text.contains("//")
}

/// What is in brackets, and what starts as an item does or nearly so.
fn within_items(lines: &[Line]) -> Vec<bool> {
    let (mut depth, mut is_continued) = (0_usize, false);
    let is_code = |line: &Line| {
        let code = without_comment(line.text).trim();
        let is_heading = code.contains('@') && code.ends_with(['{', '(']) || ["define", "declare"].contains(&code);
        let is_instruction = code.starts_with(['%', '{', '}']) || code.starts_with("ret ");
        let is_code = depth > 0
            || is_continued
            || line.language() == Some(Language::Ir)
            || is_heading
            || is_instruction
            || starts_item(code)
            || code.is_empty() && !line.is_blank();
        if is_code {
            let count = |brackets: [char; 3]| {
                code.split('"').step_by(2).map(|part| part.matches(brackets).count()).sum::<usize>()
            };
            depth = (depth + count(['(', '[', '{'])).saturating_sub(count([')', ']', '}']));
            is_continued = code.ends_with([',', '=']);
        }
        is_code
    };
    lines.iter().map(is_code).collect()
}

fn without_comment(line: &str) -> &str {
    let mut in_string = false;
    let starts_comment = |c| {
        in_string ^= c == '"';
        c == ';' && !in_string
    };
    &line[..line.find(starts_comment).unwrap_or(line.len())]
}

/// From each `---` to its `...`, and comments. Where a document has no end, it is all that stays indented.
fn within_documents(lines: &[Line]) -> Vec<bool> {
    let margin = lines.iter().find(|line| line.text.trim_start().starts_with("---")).map(Line::margin);
    let (mut is_open, mut is_deep) = (margin.is_none(), false);
    let is_code = |line: &Line| {
        let (text, is_outermost) = (line.text.trim(), line.margin() <= margin.unwrap_or(0));
        let is_field = text.split_once(':').is_some_and(|(key, _)| !key.contains(' '));
        let is_border = text.starts_with("---") || text.starts_with("...");
        let has_left = is_deep && is_outermost && !is_field && is_sentence(text) && !text.starts_with('#');
        is_open = if is_border { text.starts_with("---") } else { is_open && !has_left };
        is_deep = if text.is_empty() { is_deep } else { !is_outermost };
        is_open || is_border || text.starts_with('#')
    };
    lines.iter().map(is_code).collect()
}
