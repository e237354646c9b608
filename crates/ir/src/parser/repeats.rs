//! Symbols that the text has twice, or not at all: pasted IR is often several dumps, or a part of one.

use super::Parser;
use super::outline::{Item, ItemKind};
use super::symbols::external_symbol;
use super::types::is_type_word;
use crate::fault::{Fallible, Fault};
use crate::lexer::{Token, TokenKind};
use crate::{Diagnostic, DiagnosticKind, SymbolId};
use rustc_hash::{FxHashMap, FxHashSet};

const MAX_NAMED: usize = 5;

#[derive(Default)]
pub(super) struct Owners<'i> {
    /// By symbol, the item that stands for it.
    items: Vec<&'i Item>,
    /// By the first version of a symbol, the number of its last.
    versions: FxHashMap<SymbolId, u32>,
}

impl Owners<'_> {
    pub fn is_current(&self, id: SymbolId, item: &Item) -> bool {
        self.items[id.0 as usize].span == item.span
    }

    pub fn has_versions(&self) -> bool {
        !self.versions.is_empty()
    }
}

impl<'a> Parser<'a> {
    /// The symbol that an item stands for. Absent if it only repeats another.
    pub(super) fn register<'i>(&mut self, item: &'i Item, owners: &mut Owners<'i>) -> Fallible<Option<SymbolId>> {
        let Some(name) = item.name else { return Err(self.nameless()) };
        let (key, id) = (self.key(name), SymbolId(self.module.symbols.len() as u32));
        let mut symbol = external_symbol(key.to_name(), name.span);
        let first = *self.symbol_ids.entry(key).or_insert(id);
        if let Some(&earlier) = owners.items.get(first.0 as usize) {
            match (earlier.kind, item.kind) {
                (ItemKind::Declaration | ItemKind::Definition, ItemKind::Declaration) => return Ok(None),
                (ItemKind::Global, ItemKind::Global) if self.is_repeat(earlier, item) => return Ok(None),
                (ItemKind::Declaration, ItemKind::Definition) => {
                    (owners.items[first.0 as usize], self.module.symbols[first.0 as usize]) = (item, symbol);
                    return Ok(Some(first));
                }
                (earlier, later) if earlier == later => *owners.versions.entry(first).or_insert(1) += 1,
                _ => return Err(Fault::invalid(format!("{} is defined or declared twice", self.quoted(name)))),
            }
            symbol.name = format!("{}.{}", symbol.name, owners.versions[&first]);
        }
        self.module.symbols.push(symbol);
        owners.items.push(item);
        Ok(Some(id))
    }

    /// Blames what stands between a function's type and its parameters, if anything does.
    fn nameless(&mut self) -> Fault {
        let keyword = self.advance();
        while self.token.kind != TokenKind::End && !self.at_line_start() {
            let before = self.advance();
            let follows_type =
                is_type_word(self.text_of(before)) || [">", "]", "}", "*"].contains(&self.text_of(before));
            let is_name = self.peek().kind == TokenKind::Punctuation(b'(') && self.word() != "addrspace";
            if follows_type && (is_name || self.token.kind == TokenKind::Unknown) {
                return self.unexpected("the function's name, which starts with `@`");
            }
        }
        let message = format!("{} must be followed by a type and a name such as `@f`", self.quoted(keyword));
        Fault::syntax(message).at(keyword.span)
    }

    /// Makes sure that each later version has a name of its own, and says what that is.
    pub(super) fn name_versions(&mut self, owners: &Owners) {
        let is_first = |&(index, item): &(usize, &&Item)| {
            item.name.and_then(|name| self.symbol_ids.get(&self.key(name))) == Some(&SymbolId(index as u32))
        };
        let (firsts, later): (Vec<_>, Vec<_>) = owners.items.iter().enumerate().partition(is_first);
        let mut taken: FxHashSet<_> =
            firsts.iter().map(|(index, _)| self.module.symbols[*index].name.clone()).collect();
        for (index, _) in later {
            let symbol = &mut self.module.symbols[index];
            while !taken.insert(symbol.name.clone()) {
                symbol.name.push('_');
            }
            let message =
                format!("this name is defined above too, so this version is `@{}`", symbol.name.escape_debug());
            self.diagnostics.push(Diagnostic::new(DiagnosticKind::Note, message).at(symbol.span));
        }
    }

    /// Whether two items of one line say the same.
    pub(super) fn is_repeat(&self, first: &Item, second: &Item) -> bool {
        let words = |item: &Item| item.span.text(self.text).lines().next().unwrap_or_default().trim_end();
        words(first) == words(second) && !words(first).ends_with(['{', '[', ',', '='])
    }

    /// One that the text lacks is declared on the spot.
    pub(super) fn symbol_or_external(&mut self, name: Token, address_space: u32) -> SymbolId {
        let (key, symbols) = (self.key(name), &mut self.module.symbols);
        *self.symbol_ids.entry(key).or_insert_with_key(|key| {
            let id = SymbolId(symbols.len() as u32);
            symbols.push(crate::Symbol { address_space, ..external_symbol(key.to_name(), name.span) });
            self.undeclared.push(id);
            id
        })
    }

    pub(super) fn note_undeclared(&mut self) {
        let symbols = || self.undeclared.iter().map(|&id| self.module.symbol(id));
        let Some(first) = symbols().next() else { return };
        let mut names: Vec<_> =
            symbols().take(MAX_NAMED).map(|symbol| format!("`@{}`", symbol.name.escape_debug())).collect();
        names
            .extend((self.undeclared.len() > MAX_NAMED).then(|| format!("{} more", self.undeclared.len() - MAX_NAMED)));
        let message = format!("not declared, and taken to be defined elsewhere: {}", names.join(", "));
        self.diagnostics.push(Diagnostic::new(DiagnosticKind::Note, message).at(first.span));
    }
}
