//! Splits the text into top-level items by how they start, so that a lost bracket cannot hide the next one.

use super::keywords;
use crate::Span;
use crate::lexer::{Lexer, Token, TokenKind};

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
    let mut window: [Token; 3] = std::array::from_fn(|_| lexer.next_token());
    while window[0].kind != TokenKind::End {
        let token = window[0];
        if let Some(kind) = item_starting_at(text, &window) {
            current.span.end = token.span.start;
            let name = matches!(kind, ItemKind::Type | ItemKind::Global).then_some(token);
            let span = Span { start: token.span.start, ..whole };
            items.push(std::mem::replace(&mut current, Item { kind, span, name }));
            awaits_name = matches!(kind, ItemKind::Declaration | ItemKind::Definition);
        } else if awaits_name && token.kind == TokenKind::Global {
            current.name = Some(token);
            awaits_name = false;
        } else if awaits_name && keywords::opcode(token.span.text(text)).is_some() {
            // The body has begun, and a symbol that it mentions must not pass for a missing name.
            awaits_name = false;
        }
        // No item starts in the rest of an instruction or of a function's heading.
        let is_assignment = token.kind == TokenKind::Local
            && window[1].kind == TokenKind::Punctuation(b'=')
            && window[2].span.text(text) != "type";
        let is_store = token.kind == TokenKind::Word && token.span.text(text) == "store";
        let is_heading =
            current.kind == ItemKind::Definition && current.name.is_some_and(|name| name.span == token.span);
        let is_one_line = || !text[token.span.start as usize..window[2].span.end as usize].contains(['\n', '\r']);
        window = if (is_assignment || is_store || is_heading)
            && !awaits_name
            && is_one_line()
            && item_starting_at(text, &[window[2]; 3]).is_none()
            && lexer.skip_plain_line()
        {
            std::array::from_fn(|_| lexer.next_token())
        } else {
            [window[1], window[2], lexer.next_token()]
        };
    }
    items.push(current);
    items
}

fn item_starting_at(text: &str, [first, second, third]: &[Token; 3]) -> Option<ItemKind> {
    let assigns = second.kind == TokenKind::Punctuation(b'=');
    Some(match first.kind {
        TokenKind::Word => match first.span.text(text) {
            "define" => ItemKind::Definition,
            "declare" => ItemKind::Declaration,
            "attributes" if second.kind == TokenKind::AttributeGroup => ItemKind::AttributeGroup,
            "source_filename" if assigns => ItemKind::Directive,
            "target" if matches!(second.span.text(text), "triple" | "datalayout") => ItemKind::Directive,
            "module" if second.span.text(text) == "asm" => ItemKind::Directive,
            _ => return None,
        },
        _ if !assigns => return None,
        TokenKind::Local if third.span.text(text) == "type" => ItemKind::Type,
        TokenKind::Local => return None,
        // `@x = add ...` is a slip inside a function.
        _ if keywords::opcode(third.span.text(text)).is_some() => return None,
        TokenKind::Global => ItemKind::Global,
        TokenKind::Comdat => ItemKind::Comdat,
        TokenKind::Metadata => ItemKind::Metadata,
        _ => return None,
    })
}
