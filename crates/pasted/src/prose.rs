//! Sentences before, between and after pieces of code, with nothing to set them apart.

use crate::likeness::{code_of, is_label, is_sentence, resembles_ir};
use crate::lines::{Line, Lines, enclosed, push_break};
use crate::{Language, Languages};

pub(crate) fn without<'a>(languages: Languages, lines: &[Line<'a>]) -> Option<Lines<'a>> {
    let language = languages.of_lines(lines)?;
    let is_code = match language {
        Language::Ir => in_ir(languages, lines),
        Language::Mir => in_documents(languages, lines),
        Language::Asm => lines.iter().map(|line| languages.may_be(language, line.text)).collect(),
    };
    let marked: Vec<_> = lines.iter().copied().zip(is_code).collect();
    let (mut kept, mut follows_prose) = (Lines::new(), false);
    for run in marked.chunk_by(|a, b| a.1 == b.1) {
        // A stray word is more likely a slip in the code, and keeps its error.
        let is_prose =
            !run[0].1 && run.iter().any(|(line, _)| is_sentence(line.text) || ["EOF", "=>"].contains(&line.text));
        if std::mem::replace(&mut follows_prose, is_prose) && language == Language::Ir {
            push_break(&mut kept, run[0].0);
        }
        kept.extend(run.iter().filter(|_| !is_prose).map(|(line, _)| *line));
    }
    Some(kept)
}

/// Whole functions, the lines that may be IR, and what goes on from those or labels them.
fn in_ir(languages: Languages, lines: &[Line]) -> Vec<bool> {
    let (mut is_code, mut above) = (enclosed(lines), "");
    for (at, line) in lines.iter().enumerate() {
        let code = code_of(line.text);
        let goes_on = above.ends_with([',', '=', '(', '[', '{'])
            || !above.is_empty() && !above.ends_with('}') && line.margin() > 0 && !is_sentence(code);
        let labels = || {
            let mut below = lines[at + 1..].iter().map(|line| code_of(line.text)).filter(|code| !code.is_empty());
            below
                .next()
                .is_some_and(|next| !next.starts_with(['d', '@']) && resembles_ir(next) || next == "unreachable")
        };
        is_code[at] = is_code[at]
            || goes_on && !line.is_blank()
            || languages.may_be(Language::Ir, line.text)
            || is_label(code) && labels();
        above = if is_code[at] { code } else { "" };
    }
    is_code
}

/// The lines that may be machine IR, and all that is indented below them.
fn in_documents(languages: Languages, lines: &[Line]) -> Vec<bool> {
    let mut margin = None;
    let is_code = |line: &Line| {
        if line.is_blank() || margin.is_some_and(|margin| line.margin() > margin) {
            return margin.is_some();
        }
        if line.text.trim_start().starts_with('#') {
            return true;
        }
        let is_code = languages.may_be(Language::Mir, line.text);
        // A stray word does not end a document.
        let has_ended = line.text.trim() == "..." || !is_code && is_sentence(line.text);
        margin = if has_ended { None } else { Some(line.margin()).filter(|_| is_code).or(margin) };
        is_code || margin.is_some()
    };
    lines.iter().map(is_code).collect()
}
