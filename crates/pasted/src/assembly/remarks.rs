//! What stands among the lines of assembly and is none: comments in another style, sentences, IR and metadata.

use super::words::{code, obstacle, split_label, unquoted};
use super::{Dialect, Sheet};
use crate::likeness::{is_any_heading, starts_item};
use crate::lines::{enclosed, split};

/// In Intel's syntax these stand between other words.
const OPERAND_WORDS: [&str; 6] = ["ptr", "offset", "short", "byte", "word", "flat"];

/// A line with a slip must keep its error, so one that has the shape of an instruction is no sentence.
fn is_prose(text: &str) -> bool {
    let words: Vec<_> = text.split_whitespace().collect();
    let is_word = |word: &&str| {
        let lower = word.to_lowercase();
        word.chars().all(|c| c.is_alphabetic() || c == '\'')
            && !OPERAND_WORDS.iter().any(|known| lower.ends_with(known))
    };
    let mut letters = text.chars();
    let is_capitalised = letters.next().is_some_and(char::is_uppercase)
        && letters.next().is_some_and(|c| c.is_lowercase() || " '".contains(c));
    let has_operands = words.get(1).is_some_and(|second| second.contains([',', '%', '$', '[', '=']) && words.len() > 2);
    let is_marked =
        text.contains("://") || ["(gdb)", "**", "--", "==", "…"].iter().any(|start| text.starts_with(start));
    is_marked
        || !text.contains('_') && words.windows(4).any(|run| run.iter().all(is_word))
        || is_capitalised && !has_operands && !text.contains('=')
        || words.len() > 1 && text.ends_with([':', '.', '?', '!'])
}

/// Where a comment starts that the dialect's own reader would not know for one.
fn foreign_comment(line: &str, dialect: &Dialect) -> Option<usize> {
    let is_statement = |rest: &str| {
        let next = rest.split(';').next().unwrap_or_default().trim();
        next.starts_with('.') || dialect.takes(next)
    };
    let starts = |&(at, c): &(usize, char)| match c {
        _ if line[at..].starts_with(dialect.comment) => true,
        '#' | ';' if line[..at].trim().is_empty() => true,
        ';' => !dialect.has_packets && line[..at].ends_with([' ', '\t']) && !is_statement(&line[at + 1..]),
        '/' => line[at..].starts_with("//"),
        _ => false,
    };
    unquoted(line).find(starts).map(|found| found.0).filter(|&at| !line[at..].starts_with(dialect.comment))
}

impl Sheet<'_> {
    /// A GPU's metadata is a YAML document, which outlasts the directives around it when those are filtered out.
    pub(super) fn without_metadata(&mut self) {
        let mut from = 0;
        while let Some(start) = (from..self.lines.len()).find(|&at| self.lines[at].trim() == "---") {
            let is_document = self.lines.get(start + 1).is_some_and(|next| next.starts_with("amd"));
            let length = || self.lines[start..].iter().position(|line| line.trim() == "...");
            from = if is_document { length().map_or(self.lines.len(), |length| start + length) } else { start };
            if is_document {
                self.metadata +=
                    &format!("\n.amdgpu_metadata\n{}\n.end_amdgpu_metadata", self.lines[start..from].join("\n"));
            }
            self.lines[start..from].fill(String::new());
            self.lines.get_mut(from).into_iter().for_each(String::clear);
        }
    }

    fn without_block_comments(&mut self) {
        let (comment, mut is_open) = (self.purpose.dialect.comment, false);
        for line in &mut self.lines {
            while is_open || line.contains("/*") {
                let starts = |&(at, _): &(usize, char)| line[at..].starts_with("/*") || line[at..].starts_with(comment);
                let opening = || unquoted(line).find(starts).map(|it| it.0).filter(|&at| line[at..].starts_with("/*"));
                let Some(start) = is_open.then_some(0).or_else(opening) else { break };
                let end = line[start..].find("*/").map(|length| start + length + 2);
                line.replace_range(start..end.unwrap_or(line.len()), " ");
                is_open = end.is_none();
                if is_open {
                    break;
                }
            }
        }
    }

    /// For each line, whether it is part of some IR.
    pub(super) fn lines_of_ir(&self) -> Vec<bool> {
        let text: String = self.lines.iter().flat_map(|line| [line, "\n"]).collect();
        let lines = split(&text);
        let has_ir = lines.iter().any(|line| line.text.trim_start().starts_with("define "));
        let within = if has_ir { enclosed(&lines) } else { vec![false; lines.len()] };
        let is_item = |text| has_ir && (starts_item(text) || is_any_heading(text));
        lines.iter().zip(within).map(|(line, is_within)| is_within || is_item(line.text)).collect()
    }

    pub(super) fn without_remarks(&mut self) {
        self.without_block_comments();
        let (dialect, mut is_in_record) = (self.purpose.dialect, false);
        for (at, is_ir) in self.lines_of_ir().into_iter().enumerate() {
            let line = &mut self.lines[at];
            if let Some(inline) = line.trim().strip_prefix('`').and_then(|rest| rest.strip_suffix('`')) {
                *line = inline.to_owned();
            }
            line.truncate(foreign_comment(line, dialect).unwrap_or(line.len()));
            let text = code(line, dialect.comment);
            is_in_record = text.starts_with(".amd_kernel_code_t") || is_in_record && !text.starts_with(".end");
            let is_labelled = || split_label(text).is_some_and(|(_, rest)| rest.is_empty() || !is_prose(rest));
            // The emulator names the assembler that writes these.
            let is_masm = || text.ends_with(" PROC");
            let is_code = || {
                text.starts_with(['.', '{', '}']) || is_in_record || is_labelled() || is_masm() || dialect.takes(text)
            };
            if ["...", "…", "[...]"].contains(&text) {
                *line = obstacle("the text leaves lines out");
            } else if is_ir {
                line.clear();
                self.sets_aside("the IR");
            } else if is_prose(text) && !is_code() {
                line.clear();
                self.sets_aside("the words around the code");
                let follows_code = at > 0 && !self.lines[at - 1].trim().is_empty();
                if follows_code && self.lines.get(at + 1).is_some_and(|next| dialect.takes(next)) {
                    self.doubts.push((at, format!("line {} is taken for words, though it stands in the code", at + 1)));
                }
            }
        }
    }
}
