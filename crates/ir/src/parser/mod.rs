//! Reads a module in passes over its outline: types and attribute groups, then the heads of symbols,
//! then initializers and bodies. So only locals are ever met before their definition, and a fault
//! costs no more than the item it is in.

mod atomics;
mod attributes;
mod body;
mod calls;
mod constants;
mod cursor;
mod instructions;
mod keywords;
mod literals;
mod locals;
mod loose;
mod metadata;
mod named_types;
mod operations;
mod outline;
mod references;
mod repeats;
mod spelling;
mod symbols;
mod types;

use crate::fault::{Fallible, Fault};
use crate::lexer::{Key, Lexer, Token, TokenKind};
use crate::{
    Arrange, Attributes, ConstId, Constant, Diagnostic, DiagnosticKind, MAX_TEXT_BYTES, Mention, MentionKind, Module,
    Selection, Span, SymbolId, TypeId, Value, verify,
};
pub use keywords::{WordKind, word_kind};
use locals::Locals;
pub use loose::{Surroundings, surroundings};
use outline::{Item, ItemKind};
use rustc_hash::FxHashMap;
use spelling::Spelling;

/// Text that is not IR at all would otherwise give an error for each line that resembles an item.
const MAX_SYNTAX_ERRORS_OUTSIDE_FUNCTIONS: usize = 4;

/// Parses and verifies a module. The diagnostics are in source order, with one for each faulty function.
pub fn parse(text: &str) -> (Module, Vec<Diagnostic>) {
    if text.len() > MAX_TEXT_BYTES {
        let message = format!("the text is longer than the limit of {} MB", MAX_TEXT_BYTES >> 20);
        return (Module::default(), vec![Diagnostic::new(DiagnosticKind::Limit, message)]);
    }
    let mut parser = Parser::new(text);
    let items = outline::outline(text);
    for item in items.iter().filter(|item| !matches!(item.kind, ItemKind::Declaration | ItemKind::Definition)) {
        parser.read_item(item, item.span.start, |parser| parser.independent_item(item));
    }
    parser.define_named_types(&items);
    parser.define_symbols(&items);
    parser.read_metadata();
    parser.finish()
}

/// A value with the type that the text gives it.
#[derive(Clone, Copy)]
struct Operand {
    value: Value,
    ty: TypeId,
}

struct Parser<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    token: Token,
    previous_end: u32,
    /// How many types and constants are open around the current token.
    nesting: u32,

    module: Module,
    data_layout: String,
    constant_ids: FxHashMap<Constant, ConstId>,
    symbol_ids: FxHashMap<Key<'a>, SymbolId>,
    /// Each with what a copy of it would cost, in bytes.
    attribute_groups: FxHashMap<Key<'a>, (Attributes, usize)>,
    selections: FxHashMap<String, Selection>,
    metadata: metadata::Unread<'a>,
    /// The last symbol to have mentioned each word.
    mentioners: FxHashMap<(MentionKind, &'a str), SymbolId>,
    /// Symbols that are used without a declaration.
    undeclared: Vec<SymbolId>,
    attribute_bytes: usize,
    plain_types: FxHashMap<Spelling, TypeId>,
    /// Numbers, and words such as `poison`, by their types and their text.
    plain_constants: FxHashMap<(TypeId, Spelling), ConstId>,
    /// For a faulty definition, the kind of its fault.
    named_types: FxHashMap<Key<'a>, Result<TypeId, DiagnosticKind>>,
    /// The names in the type being read that have no definition so far, and are not behind a pointer.
    unresolved_types: Vec<Token>,
    /// What the type just read points to, if it was a typed pointer.
    pointee: Option<TypeId>,
    locals: Locals<'a>,
    /// The symbol that is being read.
    symbol: SymbolId,
    /// For each function, the numbers of the blocks whose address is taken.
    block_numbers: FxHashMap<SymbolId, FxHashMap<Key<'a>, u32>>,

    diagnostics: Vec<Diagnostic>,
    syntax_errors_outside_functions: Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text,
            lexer: Lexer::new(text, Span::default()),
            token: Token { kind: TokenKind::End, span: Span::default() },
            previous_end: 0,
            nesting: 0,
            module: Module::default(),
            data_layout: String::new(),
            constant_ids: FxHashMap::default(),
            symbol_ids: FxHashMap::default(),
            attribute_groups: FxHashMap::default(),
            selections: FxHashMap::default(),
            metadata: metadata::Unread::default(),
            mentioners: FxHashMap::default(),
            undeclared: Vec::new(),
            attribute_bytes: 0,
            plain_types: FxHashMap::default(),
            plain_constants: FxHashMap::default(),
            named_types: FxHashMap::default(),
            unresolved_types: Vec::new(),
            pointee: None,
            locals: Locals::default(),
            symbol: SymbolId(0),
            block_numbers: FxHashMap::default(),
            diagnostics: Vec::new(),
            syntax_errors_outside_functions: Vec::new(),
        }
    }

    /// Runs `read` on an item from the offset `start`, and reports its fault.
    fn read_item<T>(&mut self, item: &Item, start: u32, read: impl FnOnce(&mut Self) -> Fallible<T>) -> Option<T> {
        self.seek(Span { start, end: item.span.end });
        read(self).map_err(|fault| self.report(item, fault)).ok()
    }

    fn report(&mut self, item: &Item, fault: Fault) {
        let mut diagnostic = *fault.at(item.name.map_or(item.span, |name| name.span)).0;
        diagnostic.symbol =
            item.name.filter(|name| name.kind == TokenKind::Global).map(|name| self.key(name).to_name());
        let in_function = item.kind == ItemKind::Definition && diagnostic.symbol.is_some();
        if diagnostic.kind == DiagnosticKind::Syntax && !in_function {
            self.syntax_errors_outside_functions.push(diagnostic);
        } else {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Keeps the current token as a word that the symbol mentions.
    fn mention(&mut self, kind: MentionKind) {
        let span = match self.token.kind {
            TokenKind::Word => self.token.span,
            TokenKind::Metadata => self.token.name_span(),
            TokenKind::String => Span { start: self.token.span.start + 1, end: self.token.span.end - 1 },
            _ => return,
        };
        if self.mentioners.insert((kind, span.text(self.text)), self.symbol) != Some(self.symbol) {
            self.module.mentions.push(Mention { symbol: self.symbol, kind, span });
        }
    }

    /// Reports text between a complete item and the next. The item itself stands.
    fn end_item(&mut self) {
        if self.token.kind != TokenKind::End && !self.word().starts_with("uselistorder") {
            let mut diagnostic = *self.unexpected("a function, a global or another top-level item").0;
            diagnostic.message += &keywords::suggestion(self.word(), ["define", "declare", "attributes", "target"]);
            self.syntax_errors_outside_functions.push(diagnostic);
        }
    }

    /// Reads an item if it is one that refers to no other.
    fn independent_item(&mut self, item: &Item) -> Fallible<()> {
        match item.kind {
            ItemKind::Preamble => {}
            ItemKind::Directive => self.directive()?,
            ItemKind::AttributeGroup => self.attribute_group(),
            ItemKind::Metadata => self.metadata_definition(),
            ItemKind::Comdat => {
                let name = self.key(self.token).to_name();
                self.skip_tokens(2);
                self.expect_word("comdat")?;
                let selection = self.eat_listed(keywords::SELECTIONS).ok_or_else(|| {
                    self.expected_one_of("a selection kind such as `any`", keywords::words(keywords::SELECTIONS))
                })?;
                self.selections.insert(name, selection);
            }
            ItemKind::Type | ItemKind::Global | ItemKind::Declaration | ItemKind::Definition => return Ok(()),
        }
        self.end_item();
        Ok(())
    }

    /// `target triple`, `target datalayout`, `source_filename` or `module asm`.
    fn directive(&mut self) -> Fallible<()> {
        let start = self.token.span.start;
        if self.eat_word("module") {
            self.advance();
            self.string()?;
            self.module.inline_assembly.push(self.span_from(start));
            return Ok(());
        }
        self.eat_word("target");
        let property = self.word();
        self.advance();
        self.expect(b'=')?;
        let span = self.token.span;
        let value = self.string()?;
        match property {
            "triple" => self.module.triple = Some((value, span)),
            "datalayout" => self.data_layout = value,
            _ => {}
        }
        Ok(())
    }

    fn finish(mut self) -> (Module, Vec<Diagnostic>) {
        self.diagnostics.extend(verify::aliases::remove_cycles(&mut self.module));
        self.note_undeclared();
        self.retain_used();
        self.refuse_inspected_blocks();
        let mut outside = self.syntax_errors_outside_functions;
        outside.arrange_by_key(|diagnostic| diagnostic.span);
        if let Some(first_hidden) = outside.get(MAX_SYNTAX_ERRORS_OUTSIDE_FUNCTIONS) {
            let hidden = outside.len() - MAX_SYNTAX_ERRORS_OUTSIDE_FUNCTIONS;
            let message = format!("syntax errors outside functions are not shown from here on ({hidden} more)");
            let note = Diagnostic { span: first_hidden.span, ..Diagnostic::new(DiagnosticKind::Note, message) };
            outside.splice(MAX_SYNTAX_ERRORS_OUTSIDE_FUNCTIONS.., [note]);
        }
        self.diagnostics.extend(outside);
        self.diagnostics.arrange_by_key(|diagnostic| diagnostic.span);
        (self.module, self.diagnostics)
    }
}
