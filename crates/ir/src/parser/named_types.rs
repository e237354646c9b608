//! Resolves `%name = type ...`, in whatever order the definitions stand.

use super::Parser;
use super::outline::{Item, ItemKind};
use crate::fault::{Fallible, Fault};
use crate::lexer::Token;
use crate::order::{dependency_order, left_out};
use crate::{DiagnosticKind, Type, TypeId};
use rustc_hash::FxHashMap;

/// A definition that mentions later ones, and is read again once they are known.
struct Deferred<'i> {
    item: &'i Item,
    name: Token,
    needs: Vec<Token>,
}

impl Parser<'_> {
    pub(super) fn define_named_types(&mut self, items: &[Item]) {
        let mut seen = FxHashMap::default();
        let mut deferred = Vec::new();
        for item in items.iter().filter(|item| item.kind == ItemKind::Type) {
            let Some(name) = item.name else { continue };
            let first: &Item = seen.entry(self.key(name)).or_insert(item);
            if first.span != item.span {
                if !self.is_repeat(first, item) {
                    self.report(item, Fault::invalid(format!("the type {} is defined twice", self.quoted(name))));
                }
                continue;
            }
            let body = self.type_body(item, name);
            if body.is_ok() && !self.unresolved_types.is_empty() {
                deferred.push(Deferred { item, name, needs: std::mem::take(&mut self.unresolved_types) });
            } else {
                self.settle_type(item, name, body);
            }
        }
        self.define_deferred_types(&deferred);
    }

    fn define_deferred_types(&mut self, deferred: &[Deferred]) {
        let indices: FxHashMap<_, _> =
            deferred.iter().enumerate().map(|(index, it)| (self.key(it.name), index)).collect();
        let index_of = |&name: &Token| indices.get(&self.key(name)).copied();
        let dependencies: Vec<_> = deferred.iter().map(|it| it.needs.iter().filter_map(index_of).collect()).collect();
        let order = dependency_order(&dependencies);
        for &Deferred { item, name, .. } in order.iter().map(|&index| &deferred[index]) {
            let body = self.type_body(item, name);
            match self.unresolved_types.first() {
                // That fault has been reported, and a chain of types must not repeat it.
                Some(&missing) if let Some(&faulty) = self.named_types.get(&self.key(missing)) => {
                    self.named_types.insert(self.key(name), faulty);
                }
                Some(&missing) => self.settle_type(item, name, Err(self.unresolved_type_fault(missing))),
                None => self.settle_type(item, name, body),
            }
        }
        for (count, index) in left_out(&order, deferred.len()).enumerate() {
            let Deferred { item, name, .. } = deferred[index];
            self.named_types.insert(self.key(name), Err(DiagnosticKind::Invalid));
            if count == 0 {
                let message =
                    format!("the type {} has no end: it, or a type in it, contains itself", self.quoted(name));
                self.report(item, Fault::invalid(message));
            }
        }
    }

    fn type_body(&mut self, item: &Item, name: Token) -> Fallible<TypeId> {
        self.seek(item.span);
        self.skip_tokens(3);
        if self.eat_word("opaque") { Ok(self.opaque_type(name)) } else { self.type_with_unresolved_names() }
    }

    fn settle_type(&mut self, item: &Item, name: Token, body: Fallible<TypeId>) {
        self.named_types.insert(self.key(name), body.as_ref().copied().map_err(|fault| fault.0.kind));
        match body {
            Ok(_) => self.end_item(),
            Err(fault) => self.report(item, fault),
        }
    }

    fn opaque_type(&mut self, name: Token) -> TypeId {
        self.intern(Type::Other(self.text_of(name).to_owned()))
    }

    /// A use of `%name` as a type.
    pub(super) fn named_type(&mut self) -> TypeId {
        let name = self.advance();
        if let Some(&Ok(ty)) = self.named_types.get(&self.key(name)) {
            return ty;
        }
        self.unresolved_types.push(name);
        self.opaque_type(name)
    }

    pub(super) fn unresolved_type_fault(&self, name: Token) -> Fault {
        let quoted = self.quoted(name);
        let fault = match self.named_types.get(&self.key(name)) {
            Some(&Err(kind)) => Fault::new(kind, format!("the definition of the type {quoted} has a fault")),
            _ => Fault::invalid(format!("a type is needed here, and none is named {quoted}")),
        };
        fault.at(name.span)
    }
}
