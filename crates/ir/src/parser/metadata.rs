//! Steps over metadata and debug records, none of which changes the code.

use super::Parser;
use crate::fault::Fallible;
use crate::lexer::TokenKind;

impl Parser<'_> {
    /// `!7`, `!{...}`, `!"text"` or `!DILocation(...)`.
    fn skip_metadata_node(&mut self) -> Fallible<()> {
        self.eat_word("distinct");
        let Some(node) = self.eat_token(TokenKind::Metadata) else { return Ok(()) };
        if self.text_of(node) == "!" { self.skip_balanced() } else { self.skip_arguments().map(drop) }
    }

    /// `!kind !node`, any number of times.
    pub(super) fn skip_attachments(&mut self) -> Fallible<()> {
        while self.eat_token(TokenKind::Metadata).is_some() {
            self.skip_metadata_node()?;
        }
        Ok(())
    }

    /// `, !kind !node` after an instruction, any number of times.
    pub(super) fn skip_trailing_attachments(&mut self) -> Fallible<()> {
        while self.eat(b',') {
            if self.token.kind != TokenKind::Metadata {
                return Err(self.expected("metadata after the last operand"));
            }
            self.skip_attachments()?;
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

    /// `!7 = ...` or `^7 = ...`. Even one that is cut short is no error.
    pub(super) fn skip_metadata_definition(&mut self) {
        let start = self.token.span.start;
        self.skip_tokens(2);
        let mut well_formed = self.skip_metadata_node().is_ok();
        let span = self.span_from(start);
        // In this module flag, 1 means small.
        if span.text(self.text).split_once("!\"Code Model\"").is_some_and(|(_, value)| !value.contains(" 1")) {
            self.module.other_code_model.get_or_insert(span);
        }
        while well_formed && !self.at_line_start() {
            well_formed = self.skip_balanced().is_ok();
        }
    }
}
