//! Changes to a text, and the layout that it gets after them.

use crate::draft::{Draft, Tokens, nesting, tokens_of};
use std::cmp::Reverse;
use whyasm_ir::TokenKind;

/// Puts a text in the place of some tokens, or before a token if there are none.
#[derive(Clone)]
pub struct Change {
    pub tokens: Tokens,
    pub with: String,
}

/// Changes that make sense only together.
pub type Edit = Vec<Change>;

pub fn cut(tokens: Tokens) -> Change {
    replace(tokens, "")
}

pub fn replace(tokens: Tokens, with: impl Into<String>) -> Change {
    Change { tokens, with: with.into() }
}

/// A change within the tokens of another is passed over.
pub fn applied(draft: &Draft, changes: &[Change]) -> String {
    let mut changes: Vec<_> = changes.iter().map(|change| (draft.bytes(&change.tokens), &change.with)).collect();
    changes.sort_by_key(|(bytes, _)| (bytes.start, !bytes.is_empty(), Reverse(bytes.end)));
    let (mut text, mut done) = (String::new(), 0);
    for (bytes, with) in changes {
        if bytes.start >= done {
            text.extend([&draft.text[done..bytes.start], with]);
            done = bytes.end;
        }
    }
    laid_out(&(text + &draft.text[done..]))
}

/// Without comments, blank lines within a function, and the commas that cuts leave in a list.
fn laid_out(text: &str) -> String {
    let tokens = tokens_of(text);
    let (mut out, mut depth, mut last, mut end) = (String::new(), 0, "", 0);
    for (at, token) in tokens.iter().enumerate() {
        let (word, next) = (token.span.text(text), tokens.get(at + 1).map(|next| next.span.text(text)));
        let gap = &text[std::mem::replace(&mut end, token.span.end as usize)..token.span.start as usize];
        if word == "," && (last == "(" || matches!(next, Some("," | ")"))) {
            continue;
        }
        depth += nesting(token.kind).min(0);
        if gap.contains(['\n', '\r']) && !out.is_empty() {
            let is_apart = word == "define" || depth == 0 && out.ends_with("\n}");
            let indent = if token.kind == TokenKind::Label { 0 } else { depth.clamp(0, 2) as usize };
            out.extend([if is_apart { "\n\n" } else { "\n" }, &"  ".repeat(indent)]);
        } else if !gap.is_empty() && !["", "("].contains(&last) && ![",", ")"].contains(&word) {
            out.push(' ');
        }
        depth += nesting(token.kind).max(0);
        out += word;
        last = word;
    }
    out + "\n"
}
