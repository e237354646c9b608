//! Reads the metadata that is named, attached to a symbol or a promise, and steps over the rest.

use super::{Parser, keywords};
use crate::fault::Fallible;
use crate::lexer::{Token, TokenKind};
use crate::{Annotation, AnnotationKind, InstId, MentionKind, Metadata, MetadataId, NamedMetadata, Span};
use rustc_hash::FxHashMap;

/// Metadata may name any symbol, so it waits until those are read.
#[derive(Default)]
pub struct Unread<'a> {
    /// Where the value of each `!7 = ...` stands.
    numbered: FxHashMap<&'a str, Span>,
    ids: FxHashMap<&'a str, MetadataId>,
    /// The nodes that something refers to, and where they stand.
    wanted: Vec<(MetadataId, Span)>,
    /// Those of the body that is being read.
    pub annotations: Vec<Annotation>,
}

impl<'a> Parser<'a> {
    /// `!7`, `!{...}`, `!"text"` or `!DILocation(...)`.
    fn skip_metadata_node(&mut self) -> Fallible<()> {
        self.eat_word("distinct");
        let Some(node) = self.eat_token(TokenKind::Metadata) else { return Ok(()) };
        if self.text_of(node) == "!" { self.skip_balanced() } else { self.skip_arguments().map(drop) }
    }

    /// `!kind !node` on a symbol, any number of times.
    pub(super) fn symbol_attachments(&mut self) -> Fallible<()> {
        while self.token.kind == TokenKind::Metadata {
            let (name, value) = self.attachment()?;
            if self.text_of(name) != "!dbg" {
                let attachment = self.named_metadata(name, value);
                self.symbol_mut(self.symbol).attachments.push(attachment);
            }
        }
        Ok(())
    }

    /// The kind, and where the node stands.
    fn attachment(&mut self) -> Fallible<(Token, Span)> {
        self.mention(MentionKind::Attachment);
        let (name, start) = (self.advance(), self.token.span.start);
        self.skip_metadata_node()?;
        Ok((name, self.span_from(start)))
    }

    /// `, !kind !node` after an instruction, any number of times. Only promises are kept.
    pub(super) fn trailing_attachments(&mut self, inst: InstId) -> Fallible<()> {
        while self.eat(b',') {
            if self.token.kind != TokenKind::Metadata {
                return Err(self.expected("metadata after the last operand"));
            }
            while self.token.kind == TokenKind::Metadata {
                let (name, value) = self.attachment()?;
                if let Some(kind) = keywords::look_up(&AnnotationKind::WORDS, self.text_of(name)) {
                    let node = self.node_at(value);
                    self.metadata.annotations.push(Annotation { inst, kind, node });
                }
            }
        }
        Ok(())
    }

    pub(super) fn skip_debug_records(&mut self) -> Fallible<()> {
        while self.eat_token(TokenKind::DebugRecord).is_some() {
            self.skip_arguments()?;
        }
        Ok(())
    }

    /// What follows the type `metadata` among a call's arguments.
    pub(super) fn skip_metadata_argument(&mut self) -> Fallible<()> {
        while !self.at(b',') && !self.at(b')') {
            // The commas of a vector constant do not end the argument.
            if self.eat(b'<') {
                while !self.eat(b'>') {
                    self.skip_balanced()?;
                }
            } else {
                self.skip_balanced()?;
            }
        }
        Ok(())
    }

    /// `!7 = ...`, `!name = ...` or `^7 = ...`. Even one that is cut short is no error.
    pub(super) fn metadata_definition(&mut self) {
        let name = self.advance();
        self.advance();
        let start = self.token.span.start;
        let mut well_formed = self.skip_metadata_node().is_ok();
        let value = self.span_from(start);
        match self.text_of(name).as_bytes() {
            [b'!', b'0'..=b'9', ..] => _ = self.metadata.numbered.insert(self.text_of(name), value),
            [b'!', ..] => {
                let list = self.named_metadata(name, value);
                self.module.metadata_lists.push(list);
            }
            _ => {}
        }
        while well_formed && !self.at_line_start() {
            well_formed = self.skip_balanced().is_ok();
        }
    }

    fn named_metadata(&mut self, name: Token, value: Span) -> NamedMetadata {
        NamedMetadata { name: name.name_span().text(self.text).to_owned(), span: name.span, value: self.node_at(value) }
    }

    fn node_at(&mut self, span: Span) -> MetadataId {
        let written = span.text(self.text);
        if self.metadata.numbered.contains_key(written) { self.numbered(written) } else { self.wanted(span) }
    }

    fn numbered(&mut self, name: &'a str) -> MetadataId {
        let id = match self.metadata.ids.get(name) {
            Some(&id) => id,
            None => self.wanted(self.metadata.numbered.get(name).copied().unwrap_or_default()),
        };
        self.metadata.ids.insert(name, id);
        id
    }

    fn wanted(&mut self, span: Span) -> MetadataId {
        let id = self.add_metadata(Metadata::Other);
        self.metadata.wanted.push((id, span));
        id
    }

    fn add_metadata(&mut self, metadata: Metadata) -> MetadataId {
        self.module.metadata.push(metadata);
        MetadataId(self.module.metadata.len() as u32 - 1)
    }

    /// Reads all that can be reached from a name or a symbol, each node once.
    pub(super) fn read_metadata(&mut self) {
        let mut next = 0;
        while let Some(&(id, span)) = self.metadata.wanted.get(next) {
            self.seek(span);
            self.module.metadata[id.0 as usize] = self.metadata_value().unwrap_or(Metadata::Other);
            next += 1;
        }
        let (module, wanted) = (&self.module, &self.metadata.wanted);
        let flag = |id| {
            let &[_, name, value] = module.metadata_members(id) else { return None };
            let place = wanted.binary_search_by_key(&id.0, |(wanted, _)| wanted.0).ok().map(|at| wanted[at].1);
            let span = place.unwrap_or_default();
            Some(NamedMetadata { name: module.metadata_text(name)?.to_owned(), span, value })
        };
        self.module.flags = module.named_metadata("llvm.module.flags").filter_map(flag).collect();
    }

    fn metadata_value(&mut self) -> Fallible<Metadata> {
        self.eat_word("distinct");
        if self.eat_word("null") {
            Ok(Metadata::Other)
        } else if self.token.kind != TokenKind::Metadata {
            self.typed_constant().map(Metadata::Value)
        } else if self.text_of(self.token) != "!" {
            self.skip_metadata_node().map(|()| Metadata::Other)
        } else if self.peek().kind == TokenKind::String {
            self.advance();
            self.string().map(Metadata::Text)
        } else {
            self.advance();
            self.expect(b'{')?;
            self.nested(|parser| parser.list(b'}', Self::metadata_member)).map(Metadata::Node)
        }
    }

    fn metadata_member(&mut self) -> Fallible<MetadataId> {
        self.eat_word("metadata");
        if let [b'!', b'0'..=b'9', ..] = self.text_of(self.token).as_bytes() {
            let name = self.advance();
            return Ok(self.numbered(self.text_of(name)));
        }
        let member = self.metadata_value()?;
        Ok(self.add_metadata(member))
    }
}
