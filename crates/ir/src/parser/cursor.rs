//! Looking at tokens, taking them, and saying which one was expected.

use super::{Parser, keywords};
use crate::fault::{Fallible, Fault};
use crate::lexer::{Key, Lexer, Token, TokenKind, unquote};
use crate::{MAX_NESTING, Span};
use std::fmt::Display;
use std::str::FromStr;

const MAX_QUOTED_BYTES: usize = 60;

impl<'a> Parser<'a> {
    /// Starts afresh on a part of the text.
    pub(super) fn seek(&mut self, span: Span) {
        self.lexer = Lexer::new(self.text, span);
        self.advance_to(span.start);
        self.unresolved_types.clear();
    }

    /// Takes the current token.
    #[inline]
    pub(super) fn advance(&mut self) -> Token {
        let taken = self.token;
        self.pass();
        taken
    }

    #[inline(never)]
    fn pass(&mut self) {
        self.previous_end = self.token.span.end;
        self.token = self.lexer.next_token_inline();
    }

    /// Takes all from the current token up to this offset, where another token ends.
    pub(super) fn advance_to(&mut self, end: u32) {
        self.token.span.end = end;
        self.lexer.resume_at(end);
        self.pass();
    }

    pub(super) fn skip_tokens(&mut self, count: usize) {
        for _ in 0..count {
            self.advance();
        }
    }

    /// The token after the current one.
    pub(super) fn peek(&self) -> Token {
        let mut lexer = self.lexer;
        lexer.next_token()
    }

    pub(super) fn text_of(&self, token: Token) -> &'a str {
        token.span.text(self.text)
    }

    #[inline]
    pub(super) fn key(&self, name: Token) -> Key<'a> {
        Key::new(name.name_span().text(self.text))
    }

    /// The current token if it is a word, and the empty string if not.
    #[inline]
    pub(super) fn word(&self) -> &'a str {
        if self.token.kind == TokenKind::Word { self.text_of(self.token) } else { "" }
    }

    #[inline]
    pub(super) fn at_word(&self, word: &str) -> bool {
        self.token.kind == TokenKind::Word && self.token.bytes(self.text) == word.as_bytes()
    }

    /// From `start` to the end of the last token taken.
    pub(super) fn span_from(&self, start: u32) -> Span {
        Span { start, end: self.previous_end.max(start) }
    }

    pub(super) fn at_line_start(&self) -> bool {
        (self.previous_end..self.token.span.start).any(|offset| self.text.as_bytes()[offset as usize] == b'\n')
    }

    /// Whether a new line starts here with what can only be an instruction, a block or the end of a function.
    #[inline]
    pub(super) fn at_next_statement(&self) -> bool {
        self.at_line_start()
            && match self.token.kind {
                TokenKind::Local => self.peek().kind == TokenKind::Punctuation(b'='),
                TokenKind::Word => keywords::opcode(self.word()).is_some(),
                kind => matches!(kind, TokenKind::Label | TokenKind::Punctuation(b'}')),
            }
    }

    pub(super) fn at(&self, punctuation: u8) -> bool {
        self.token.kind == TokenKind::Punctuation(punctuation)
    }

    #[inline]
    fn advance_if(&mut self, wanted: bool) -> bool {
        if wanted {
            self.advance();
        }
        wanted
    }

    #[inline]
    pub(super) fn eat(&mut self, punctuation: u8) -> bool {
        self.advance_if(self.at(punctuation))
    }

    #[inline]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.advance_if(self.at_word(word))
    }

    #[inline]
    pub(super) fn eat_token(&mut self, kind: TokenKind) -> Option<Token> {
        (self.token.kind == kind).then(|| self.advance())
    }

    /// Takes a comma, unless it only introduces trailing metadata.
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        self.advance_if(self.at(b',') && self.peek().kind != TokenKind::Metadata)
    }

    /// Takes the current word if `table` has it.
    pub(super) fn eat_listed<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        let found = keywords::look_up(table, self.word());
        self.advance_if(found.is_some());
        found
    }

    #[inline]
    pub(super) fn expect(&mut self, punctuation: u8) -> Fallible<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected_exactly(&char::from(punctuation))) }
    }

    #[inline]
    pub(super) fn expect_word(&mut self, word: &str) -> Fallible<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected_exactly(&word)) }
    }

    pub(super) fn expect_token(&mut self, kind: TokenKind, description: &str) -> Fallible<Token> {
        self.eat_token(kind).ok_or_else(|| self.expected(description))
    }

    pub(super) fn string(&mut self) -> Fallible<String> {
        let token = self.expect_token(TokenKind::String, "a string")?;
        Ok(String::from_utf8_lossy(&unquote(self.text_of(token))).into_owned())
    }

    pub(super) fn number<T: FromStr>(&mut self, description: &str) -> Fallible<T> {
        let number = self.text_of(self.token).parse().map_err(|_| self.expected(description))?;
        self.advance();
        Ok(number)
    }

    /// Reads members with commas between them, and the closing bracket.
    pub(super) fn list<T>(&mut self, close: u8, mut member: impl FnMut(&mut Self) -> Fallible<T>) -> Fallible<Vec<T>> {
        let mut members = Vec::new();
        while !self.eat(close) {
            if !members.is_empty() && !self.eat(b',') {
                return Err(self.expected(&format!("`,` or `{}`", char::from(close))));
            }
            members.push(member(self)?);
        }
        Ok(members)
    }

    /// Every recursion in the parser passes through here, which is what bounds its stack.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        if self.nesting >= MAX_NESTING {
            return Err(too_deep().at(self.token.span));
        }
        self.nesting += 1;
        let result = read(self);
        self.nesting -= 1;
        result
    }

    /// Skips one token or, from an opening bracket, all up to its partner.
    pub(super) fn skip_balanced(&mut self) -> Fallible<()> {
        let opening = self.token;
        let mut open = 0u32;
        loop {
            match self.advance().kind {
                TokenKind::Punctuation(b'(' | b'[' | b'{') => open += 1,
                TokenKind::Punctuation(b')' | b']' | b'}') => open = open.saturating_sub(1),
                TokenKind::End if open == 0 => return Err(self.expected("more text")),
                TokenKind::End => {
                    return Err(
                        Fault::syntax(format!("this {} is never closed", self.quoted(opening))).at(opening.span)
                    );
                }
                _ => {}
            }
            if open == 0 {
                return Ok(());
            }
        }
    }

    /// Skips `(...)` if it stands here, and returns the text inside.
    pub(super) fn skip_arguments(&mut self) -> Fallible<&'a str> {
        if !self.at(b'(') {
            return Ok("");
        }
        let start = self.token.span.end;
        self.skip_balanced()?;
        Ok(Span { start, end: self.previous_end - 1 }.text(self.text))
    }

    /// A token as a message shows it.
    #[cold]
    pub(super) fn quoted(&self, token: Token) -> String {
        let text = self.text_of(token);
        let shown = text[..text.floor_char_boundary(MAX_QUOTED_BYTES)].lines().next().unwrap_or_default();
        let printable: String =
            shown.chars().map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c }).collect();
        format!("`{printable}{}`", if shown.len() < text.len() { "..." } else { "" })
    }

    /// What a line lacks belongs after its last token, not after its comment or in the next line.
    #[cold]
    pub(super) fn expected(&self, description: &str) -> Fault {
        let is_unjoined =
            description.starts_with("`,`") && self.at_line_start() && self.token.kind != TokenKind::Unknown;
        if self.token.kind != TokenKind::End && !is_unjoined && !self.at_next_statement() {
            return self.unexpected(description);
        }
        let end = self.text[..self.previous_end as usize].trim_end().len() as u32;
        Fault::syntax(format!("expected {description} after this")).at(Span { start: end, end })
    }

    #[cold]
    fn expected_exactly(&self, text: &dyn Display) -> Fault {
        self.expected(&format!("`{text}`"))
    }

    /// Blames the current token.
    pub(super) fn unexpected(&self, description: &str) -> Fault {
        let text = self.text_of(self.token);
        let found = match self.token.kind {
            TokenKind::Unknown if text.starts_with("/*") => "a comment that is never closed".to_owned(),
            TokenKind::Unknown if text.contains('"') => "a string that is never closed".to_owned(),
            TokenKind::Unknown if let Some(stray) = text.chars().find(|c| !c.is_ascii_graphic()) => {
                format!("the character U+{:04X}", u32::from(stray))
            }
            _ => self.quoted(self.token),
        };
        Fault::syntax(format!("expected {description}, found {found}")).at(self.token.span)
    }

    /// Like `expected`, with the nearest of `candidates` as a suggestion.
    pub(super) fn expected_one_of<'w>(
        &self,
        description: &str,
        candidates: impl IntoIterator<Item = &'w str>,
    ) -> Fault {
        let mut fault = self.expected(description);
        if !self.at_next_statement() {
            fault.0.message += &keywords::suggestion(self.word(), candidates);
        }
        fault
    }
}

pub fn too_deep() -> Fault {
    Fault::limit(format!("types and constants may nest at most {MAX_NESTING} deep"))
}
