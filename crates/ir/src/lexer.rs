//! Cuts text into tokens on demand. It never fails and never allocates: a token is a kind and a span.

use crate::Span;
use memchr::{memchr2, memchr3};
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    /// `name:`, `7:` or `"a name":`.
    Label,
    /// `%name`.
    Local,
    /// `@name`.
    Global,
    /// `$name`.
    Comdat,
    /// `!name`, `!7`, `^7` or a lone `!`.
    Metadata,
    /// `#7`.
    AttributeGroup,
    /// `#dbg_value` and its like.
    DebugRecord,
    /// Anything that starts like a number; the type that it is read for settles what is allowed.
    Number,
    String,
    Ellipsis,
    Punctuation(u8),
    /// A stray character, or a string or comment that is never closed.
    Unknown,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    bytes: &'a [u8],
    position: usize,
}

/// The bytes of a word. A name or a number may also have `-`.
const IS_WORD_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'$' | b'.' | b'_');
        byte += 1;
    }
    table
};

const IS_NAME_BYTE: [bool; 256] = {
    let mut table = IS_WORD_BYTE;
    table[b'-' as usize] = true;
    table
};

const IS_PUNCTUATION: [bool; 256] = {
    let (mut table, mut rest) = ([false; 256], b",=()[]{}<>*".as_slice());
    while let [byte, later @ ..] = rest {
        (table[*byte as usize], rest) = (true, later);
    }
    table
};

impl<'a> Lexer<'a> {
    /// Reads the part of `text` that `span` covers.
    pub fn new(text: &'a str, span: Span) -> Self {
        Self { bytes: &text.as_bytes()[..span.end as usize], position: span.start as usize }
    }

    #[inline(never)]
    pub fn next_token(&mut self) -> Token {
        self.next_token_inline()
    }

    /// Knows the tokens that make up most of any text, and leaves the others to `any_token`.
    #[inline(always)]
    pub fn next_token_inline(&mut self) -> Token {
        let mut start = self.position;
        let (kind, end) = loop {
            let Some(&first) = self.bytes.get(start) else { return self.any_token(start) };
            let word_end = || self.end_of_run(start + 1, |byte| IS_WORD_BYTE[usize::from(byte)]);
            if first == b' ' || first == b'\n' {
                start += 1;
            } else if first.is_ascii_lowercase() {
                break (TokenKind::Word, word_end());
            } else if IS_PUNCTUATION[usize::from(first)] {
                return self.take(TokenKind::Punctuation(first), start, start + 1);
            } else if first == b'%'
                && let end = word_end()
                && end > start + 1
            {
                break (TokenKind::Local, end);
            } else if first.is_ascii_digit() {
                break (TokenKind::Number, self.end_of_run(start + 1, |byte| byte.is_ascii_digit()));
            } else {
                return self.any_token(start);
            }
        };
        match self.bytes.get(end) {
            Some(b' ' | b',' | b'\n' | b')' | b'>') => self.take(kind, start, end),
            _ => self.any_token(start),
        }
    }

    fn take(&mut self, kind: TokenKind, start: usize, end: usize) -> Token {
        self.position = end;
        Token { kind, span: Span { start: start as u32, end: end as u32 } }
    }

    #[inline(never)]
    fn any_token(&mut self, from: usize) -> Token {
        self.position = from;
        self.skip_blanks();
        let start = self.position;
        let kind = self.scan();
        self.take(kind, start, self.position)
    }

    /// Where the part of the text that it reads ends.
    pub fn end(&self) -> usize {
        self.bytes.len()
    }

    pub fn resume_at(&mut self, position: u32) {
        self.position = position as usize;
    }

    /// Moves to the end of the line, unless a string, a block comment or the end of a function may lie before it.
    pub fn skip_plain_line(&mut self) -> bool {
        let rest = self.rest();
        let end = memchr2(b'\n', b'\r', rest).filter(|&end| memchr3(b'"', b'/', b'}', &rest[..end]).is_none());
        self.position += end.unwrap_or(0);
        end.is_some()
    }

    fn rest(&self) -> &'a [u8] {
        &self.bytes[self.position..]
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.bytes.get(self.position) == Some(&byte);
        self.position += usize::from(found);
        found
    }

    fn end_of_run(&self, mut position: usize, wanted: impl Fn(u8) -> bool) -> usize {
        while self.bytes.get(position).is_some_and(|&byte| wanted(byte)) {
            position += 1;
        }
        position
    }

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        self.position = self.end_of_run(self.position, wanted);
    }

    fn skip_line(&mut self) {
        self.position += memchr2(b'\n', b'\r', self.rest()).unwrap_or(self.rest().len());
    }

    fn skip_name(&mut self) {
        self.skip_while(|byte| IS_NAME_BYTE[usize::from(byte)]);
    }

    fn skip_blanks(&mut self) {
        loop {
            match self.rest() {
                [b' ' | b'\t' | b'\n' | b'\r', ..] => self.position += 1,
                [b';', ..] => self.skip_line(),
                // A byte-order mark, which joined files also have in the middle.
                [0xef, 0xbb, 0xbf, ..] => self.position += 3,
                [b'/', b'*', inside @ ..] => match inside.windows(2).position(|pair| pair == b"*/") {
                    Some(length) => self.position += length + 4,
                    None => return,
                },
                _ => return,
            }
        }
    }

    fn scan(&mut self) -> TokenKind {
        let start = self.position;
        let Some(&first) = self.bytes.get(start) else { return TokenKind::End };
        self.position += 1;
        match first {
            _ if IS_PUNCTUATION[usize::from(first)] => TokenKind::Punctuation(first),
            b'%' => self.name_after_sigil(TokenKind::Local),
            b'@' => self.name_after_sigil(TokenKind::Global),
            b'$' => match self.name_after_sigil(TokenKind::Comdat) {
                _ if self.eat(b':') => TokenKind::Label,
                kind => kind,
            },
            b'!' | b'^' => {
                self.skip_while(|byte| IS_NAME_BYTE[usize::from(byte)] || byte == b'\\');
                TokenKind::Metadata
            }
            b'#' => {
                self.skip_name();
                match &self.bytes[start + 1..self.position] {
                    [b'0'..=b'9', ..] => TokenKind::AttributeGroup,
                    name if name.starts_with(b"dbg_") => TokenKind::DebugRecord,
                    _ => TokenKind::Unknown,
                }
            }
            b'"' if !self.close_string() => TokenKind::Unknown,
            b'"' if self.eat(b':') => TokenKind::Label,
            b'"' => TokenKind::String,
            b'/' if self.eat(b'*') => {
                self.position = self.bytes.len();
                TokenKind::Unknown
            }
            _ if first == b'+' || IS_NAME_BYTE[usize::from(first)] => self.bare_token(start),
            _ => {
                // The rest of a UTF-8 sequence, so that a span never splits a character.
                self.skip_while(|byte| byte & 0xc0 == 0x80);
                TokenKind::Unknown
            }
        }
    }

    fn name_after_sigil(&mut self, kind: TokenKind) -> TokenKind {
        let start = self.position;
        let found = if self.eat(b'"') {
            self.close_string()
        } else {
            self.skip_name();
            self.position > start
        };
        if found { kind } else { TokenKind::Unknown }
    }

    /// Moves past the closing quote. A string may span lines, but a lost quote must not swallow the next function.
    fn close_string(&mut self) -> bool {
        let (start, mut has_wrapped) = (self.position, false);
        loop {
            self.skip_while(|byte| byte != b'"' && byte != b'\n');
            // On a later line, a quote with a word after it opens the next string.
            let opens_another = has_wrapped && self.rest().get(1).is_some_and(|&next| IS_NAME_BYTE[usize::from(next)]);
            if !opens_another && self.eat(b'"') {
                return true;
            }
            if !self.eat(b'\n') || self.rest().starts_with(b"define ") || self.rest().starts_with(b"declare ") {
                self.position = start;
                self.skip_line();
                return false;
            }
            has_wrapped = true;
        }
    }

    fn bare_token(&mut self, start: usize) -> TokenKind {
        self.skip_name();
        if self.eat(b':') {
            return TokenKind::Label;
        }
        match &self.bytes[start..self.position] {
            b"..." => TokenKind::Ellipsis,
            [b'.', ..] => TokenKind::Unknown,
            // The `4x` of `[4x i8]`.
            [b'0'..=b'9', .., b'x'] => {
                self.position -= 1;
                TokenKind::Number
            }
            [b'0'..=b'9' | b'-' | b'+', rest @ ..] => {
                if matches!(rest.last(), Some(b'e' | b'E')) && self.eat(b'+') {
                    self.skip_name();
                }
                TokenKind::Number
            }
            word => {
                // `i32-1` is a type and a number.
                self.position = start + word.iter().position(|&byte| byte == b'-').unwrap_or(word.len());
                TokenKind::Word
            }
        }
    }
}

/// The bytes that a quoted string stands for. A backslash that starts no escape stands for itself.
pub fn unquote(quoted: &str) -> Cow<'_, [u8]> {
    let mut rest = &quoted.as_bytes()[1..quoted.len() - 1];
    if !rest.contains(&b'\\') {
        return Cow::Borrowed(rest);
    }
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let mut bytes = Vec::with_capacity(rest.len());
    loop {
        let (byte, length) = match rest {
            [] => return Cow::Owned(bytes),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => match (digit(high), digit(low)) {
                (Some(high), Some(low)) => ((high << 4 | low) as u8, 3),
                _ => (b'\\', 1),
            },
            [byte, ..] => (*byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// What a name is looked up by: `%a` and `%"\61"` are the same name, while `%1` and `%"1"` are not.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key<'a> {
    Number(u32),
    Text(Cow<'a, [u8]>),
}

impl<'a> Key<'a> {
    /// From a name as written, without its sigil or colon.
    #[inline]
    pub fn new(name: &'a str) -> Self {
        match name.as_bytes() {
            [b'"', ..] => Key::Text(unquote(name)),
            [b'0'..=b'9', ..] if let Ok(number) = name.parse() => Key::Number(number),
            bytes => Key::Text(Cow::Borrowed(bytes)),
        }
    }

    pub fn to_name(&self) -> String {
        match self {
            Key::Number(number) => number.to_string(),
            Key::Text(bytes) => {
                str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into_owned(), str::to_owned)
            }
        }
    }
}

impl Token {
    /// Quicker than its text, which must be checked for split characters.
    pub fn bytes(self, text: &str) -> &[u8] {
        &text.as_bytes()[self.span.start as usize..self.span.end as usize]
    }

    /// The span without the sigil of a name or the colon of a label.
    pub fn name_span(self) -> Span {
        match self.kind {
            TokenKind::Label => Span { end: self.span.end - 1, ..self.span },
            _ => Span { start: self.span.start + 1, ..self.span },
        }
    }
}
