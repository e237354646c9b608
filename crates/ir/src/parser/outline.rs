//! Splits the text into top-level items by how they start, so that a lost bracket cannot hide the next one.

use super::keywords;
use crate::Span;
use crate::lexer::{Lexer, Token, TokenKind};
use memchr::memchr2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    /// What stands before the first item: nothing, in good text.
    Preamble,
    Directive,
    Type,
    Comdat,
    AttributeGroup,
    Metadata,
    /// A variable, an alias or an ifunc.
    Global,
    Declaration,
    Definition,
}

pub struct Item {
    pub kind: ItemKind,
    /// Up to the start of the next item.
    pub span: Span,
    /// The name of the type or symbol that it defines.
    pub name: Option<Token>,
}

pub fn outline(text: &str) -> Vec<Item> {
    let whole = Span { start: 0, end: text.len() as u32 };
    let mut lexer = Lexer::new(text, whole);
    let mut items = Vec::new();
    let mut current = Item { kind: ItemKind::Preamble, span: whole, name: None };
    let mut awaits_name = false;
    let mut next = lexer.next_token();
    while next.kind != TokenKind::End {
        let token = std::mem::replace(&mut next, lexer.next_token());
        let assigns = next.kind == TokenKind::Punctuation(b'=');
        if !assigns && !matches!(token.kind, TokenKind::Word | TokenKind::Global) {
            continue;
        }
        let mut ahead = lexer;
        let third = assigns.then(|| ahead.next_token());
        let mut is_heading = false;
        let kind = match third {
            Some(third) if token.kind != TokenKind::Word => item_assigned(text, token, third),
            _ => item_opened(text, token, next),
        };
        if let Some(kind) = kind {
            current.span.end = token.span.start;
            let name = matches!(kind, ItemKind::Type | ItemKind::Global).then_some(token);
            let span = Span { start: token.span.start, ..whole };
            items.push(std::mem::replace(&mut current, Item { kind, span, name }));
            awaits_name = matches!(kind, ItemKind::Declaration | ItemKind::Definition);
        } else if awaits_name && token.kind == TokenKind::Global {
            current.name = Some(token);
            is_heading = current.kind == ItemKind::Definition;
            awaits_name = false;
        } else if awaits_name && keywords::opcode(token.bytes(text)).is_some() {
            // The body has begun, and a symbol that it mentions must not pass for a missing name.
            awaits_name = false;
        }
        // No item starts in the rest of an instruction or of a function's heading.
        let is_assignment = token.kind == TokenKind::Local && kind.is_none();
        if !awaits_name && (is_assignment || is_heading || token.bytes(text) == b"store") {
            let third = third.unwrap_or_else(|| ahead.next_token());
            let so_far = Token { span: Span { end: third.span.end, ..token.span }, ..token }.bytes(text);
            let is_one_line = memchr2(b'\n', b'\r', so_far).is_none();
            if is_one_line && !matches!(third.bytes(text), b"define" | b"declare") && ahead.skip_plain_line() {
                lexer = ahead;
                next = lexer.next_token();
            }
        }
    }
    items.push(current);
    items
}

/// The item that starts with a keyword, if this is one.
fn item_opened(text: &str, first: Token, second: Token) -> Option<ItemKind> {
    Some(match first.bytes(text) {
        b"define" => ItemKind::Definition,
        b"declare" => ItemKind::Declaration,
        b"attributes" if second.kind == TokenKind::AttributeGroup => ItemKind::AttributeGroup,
        b"source_filename" if second.kind == TokenKind::Punctuation(b'=') => ItemKind::Directive,
        b"target" if matches!(second.bytes(text), b"triple" | b"datalayout") => ItemKind::Directive,
        b"module" if second.bytes(text) == b"asm" => ItemKind::Directive,
        _ => return None,
    })
}

/// The item that starts with this name, `=` and this token, if any does.
fn item_assigned(text: &str, name: Token, value: Token) -> Option<ItemKind> {
    Some(match name.kind {
        TokenKind::Local if value.bytes(text) == b"type" => ItemKind::Type,
        TokenKind::Local => return None,
        // `@x = add ...` is a slip inside a function.
        _ if keywords::opcode(value.bytes(text)).is_some() => return None,
        TokenKind::Global => ItemKind::Global,
        TokenKind::Comdat => ItemKind::Comdat,
        TokenKind::Metadata => ItemKind::Metadata,
        _ => return None,
    })
}
