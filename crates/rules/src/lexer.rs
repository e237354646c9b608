//! Cuts a rule file into tokens.

use std::ops::Range;

/// A fault in a rule file, at a range of its bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleError {
    pub message: String,
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Word,
    /// A word directly before `(`.
    Function,
    Number(i64),
    /// The text leaves out the quotes.
    Text,
    /// A `///` line.
    Doc,
    Mark,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub start: usize,
    pub end: usize,
}

impl Token<'_> {
    pub fn error(&self, message: impl Into<String>) -> RuleError {
        RuleError { message: message.into(), range: self.start..self.end }
    }

    pub fn is(&self, text: &str) -> bool {
        // Every start reads all the rules, and a call of `memcmp` costs more than these few bytes.
        let is_same = self.text.len() == text.len() && self.text.bytes().eq(text.bytes());
        is_same && matches!(self.kind, TokenKind::Word | TokenKind::Mark)
    }
}

const PAIRED_MARKS: [&str; 7] = ["==", "!=", "<=", ">=", "<<", ">>", ".."];

fn number(word: &str) -> Option<i64> {
    match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|bits| bits as i64),
        None => word.parse().ok(),
    }
}

fn is_word_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$')
}

/// The tokens of `source`, ending with one of kind `End`.
pub(crate) fn tokens(source: &str) -> Result<Vec<Token<'_>>, RuleError> {
    let mut tokens: Vec<Token> = Vec::with_capacity(source.len() / 6);
    let mut rest = source.trim_start_matches('\u{feff}');
    loop {
        rest = rest.trim_start();
        let start = source.len() - rest.len();
        let line = || &rest[..rest.find('\n').unwrap_or(rest.len())];
        let Some(first) = rest.chars().next() else {
            tokens.push(Token { kind: TokenKind::End, text: "the end of the file", start, end: start });
            return Ok(tokens);
        };
        let negative = first == '-' && rest[1..].starts_with(|c: char| c.is_ascii_digit());
        let (kind, text, length) = if rest.starts_with("///") {
            (TokenKind::Doc, line()[3..].trim(), line().len())
        } else if rest.starts_with("//") {
            rest = &rest[line().len()..];
            continue;
        } else if first == '"' {
            let unclosed = || RuleError { message: "this text has no closing quote".into(), range: start..start + 1 };
            let length = line()[1..].find('"').ok_or_else(unclosed)?;
            (TokenKind::Text, &rest[1..=length], length + 2)
        } else if negative || first != '.' && is_word_part(first) {
            let is_id = tokens.last().is_some_and(|token| token.is("rule"));
            let is_part = |&byte: &u8| is_word_part(byte.into()) || is_id && byte == b'-';
            let length = 1 + rest.bytes().skip(1).take_while(is_part).count();
            let word = &rest[..length];
            let kind = if rest[length..].starts_with('(') { TokenKind::Function } else { TokenKind::Word };
            (number(word).map_or(kind, TokenKind::Number), word, length)
        } else {
            let length = if PAIRED_MARKS.iter().any(|mark| rest.starts_with(mark)) { 2 } else { first.len_utf8() };
            (TokenKind::Mark, &rest[..length], length)
        };
        tokens.push(Token { kind, text, start, end: start + length });
        rest = &rest[length..];
    }
}

/// A place in a list of tokens. It stays on the last one.
pub(crate) struct Cursor<'a, 't> {
    pub tokens: &'t [Token<'a>],
    pub at: usize,
}

impl<'a> Cursor<'a, '_> {
    pub fn ahead(&self, distance: usize) -> Token<'a> {
        self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn previous(&self) -> Token<'a> {
        self.tokens[self.at.saturating_sub(1).min(self.tokens.len() - 1)]
    }

    pub fn take(&mut self) -> Token<'a> {
        self.at += 1;
        self.previous()
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().is(text);
        self.at += usize::from(found);
        found
    }

    pub fn unexpected(&self, wanted: &str) -> RuleError {
        let token = self.peek();
        match token.kind {
            TokenKind::End => token.error(format!("expected {wanted} before the rule ends")),
            _ => token.error(format!("expected {wanted}, found `{}`", token.text)),
        }
    }

    pub fn expect(&mut self, text: &str) -> Result<(), RuleError> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    pub fn of_kind(&mut self, kind: TokenKind, wanted: &str) -> Result<Token<'a>, RuleError> {
        if self.peek().kind == kind { Ok(self.take()) } else { Err(self.unexpected(wanted)) }
    }
}
