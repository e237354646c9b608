//! The names of a function's values and blocks, which may be used before they are defined.

use super::Parser;
use crate::fault::{Fallible, Fault};
use crate::lexer::{Key, Token, TokenKind};
use crate::{BlockId, Body, InstId, Name, TypeId, Value};
use rustc_hash::FxHashMap;

/// An `InstId` from here up counts into `Locals::early_uses` until the function ends. No text is long
/// enough to hold this many instructions.
const FIRST_EARLY_USE: u32 = 1 << 31;

const KEPT_NAMES: usize = 50;

#[derive(Clone, Copy)]
pub enum Local {
    Value(Value, TypeId),
    Block(BlockId),
}

#[derive(Default)]
pub struct Locals<'a> {
    defined: FxHashMap<Key<'a>, Local>,
    next_number: u64,
    /// Uses of values that were not defined yet, with the type that each expects.
    early_uses: Vec<(Token, TypeId)>,
    /// Every use of a block. Until the function ends, a `BlockId` in an instruction counts into this.
    block_uses: Vec<Token>,
}

impl Locals<'_> {
    /// Forgets the last function's names. Emptying a table takes time by its size, so a large one is not kept.
    pub fn restart(&mut self, next_number: u64, likely_names: usize) {
        self.defined.clear();
        self.defined.shrink_to(KEPT_NAMES.max(likely_names));
        self.defined.reserve(likely_names);
        self.next_number = next_number;
        self.early_uses.clear();
        self.block_uses.clear();
    }
}

impl Parser<'_> {
    /// Defines a value or block, under the next number if no name is written.
    pub(super) fn define_local(&mut self, written: Option<Token>, local: Local) -> Fallible<Name> {
        let next = self.locals.next_number;
        let (key, name) = match written.map(|token| (token, self.key(token))) {
            None => {
                let number = u32::try_from(next).map_err(|_| Fault::invalid("no number is left for this value"))?;
                (Key::Number(number), Name::Number(number))
            }
            Some((token, Key::Number(number))) if u64::from(number) < next => {
                let message = format!("numbers must rise: this is {number}, and the next free one is {next}");
                return Err(Fault::invalid(message).at(token.span));
            }
            Some((_, Key::Number(number))) => (Key::Number(number), Name::Number(number)),
            Some((token, key)) => (key, Name::Written(token.name_span())),
        };
        if let Key::Number(number) = key {
            self.locals.next_number = u64::from(number) + 1;
        }
        match (self.locals.defined.insert(key, local), written) {
            (Some(_), Some(token)) => {
                Err(Fault::invalid(format!("{} is defined twice in this function", self.quoted(token))).at(token.span))
            }
            _ => Ok(name),
        }
    }

    /// A local or a constant of type `ty`.
    pub(super) fn value(&mut self, ty: TypeId) -> Fallible<Value> {
        if self.token.kind != TokenKind::Local {
            return self.constant(ty).map(Value::Const);
        }
        if self.at_next_statement() {
            return Err(self.expected("a value"));
        }
        let name = self.advance();
        if let Some(value) = self.defined_value(name, ty)? {
            return Ok(value);
        }
        self.locals.early_uses.push((name, ty));
        Ok(Value::Inst(InstId(FIRST_EARLY_USE + self.locals.early_uses.len() as u32 - 1)))
    }

    pub(super) fn block_reference(&mut self) -> Fallible<BlockId> {
        let name = self.expect_token(TokenKind::Local, "the name of a block")?;
        self.locals.block_uses.push(name);
        Ok(BlockId(self.locals.block_uses.len() as u32 - 1))
    }

    fn defined_value(&self, name: Token, expected: TypeId) -> Fallible<Option<Value>> {
        let message = match self.locals.defined.get(&self.key(name)) {
            None => return Ok(None),
            Some(&Local::Value(value, ty)) if ty == expected => return Ok(Some(value)),
            Some(&Local::Value(_, ty)) => {
                let [found, expected] = [ty, expected].map(|ty| self.module.types.display(ty));
                format!("{} has the type `{found}`, but is used as `{expected}`", self.quoted(name))
            }
            Some(Local::Block(_)) => format!("{} is a block, not a value", self.quoted(name)),
        };
        Err(Fault::invalid(message).at(name.span))
    }

    fn defined_block(&self, name: Token) -> Fallible<BlockId> {
        match self.locals.defined.get(&self.key(name)) {
            Some(&Local::Block(block)) => Ok(block),
            Some(_) => Err(Fault::invalid(format!("{} is a value, not a block", self.quoted(name))).at(name.span)),
            None => Err(self.undefined("block", name)),
        }
    }

    fn undefined(&self, what: &str, name: Token) -> Fault {
        Fault::invalid(format!("this function has no {what} named {}", self.quoted(name))).at(name.span)
    }

    /// Each use so far of a name that has no definition, with its type.
    pub(super) fn undefined_values(&self) -> Vec<(Token, TypeId)> {
        let is_undefined = |&(name, _): &(Token, TypeId)| !self.locals.defined.contains_key(&self.key(name));
        self.locals.early_uses.iter().copied().filter(is_undefined).collect()
    }

    /// Those that were used above their definitions.
    pub(super) fn early_values(&self) -> impl Iterator<Item = Value> {
        self.locals.early_uses.iter().filter_map(|&(name, ty)| self.defined_value(name, ty).ok()?)
    }

    /// Replaces the stand-ins in a body that has been read to its end.
    pub(super) fn resolve_locals(&self, body: &mut Body) -> Fallible<()> {
        if self.locals.early_uses.is_empty() && self.locals.block_uses.is_empty() {
            return Ok(());
        }
        let resolve =
            |&(name, ty): &(Token, TypeId)| self.defined_value(name, ty)?.ok_or_else(|| self.undefined("value", name));
        let values: Vec<Value> = self.locals.early_uses.iter().map(resolve).collect::<Fallible<_>>()?;
        let blocks: Vec<BlockId> =
            self.locals.block_uses.iter().map(|&name| self.defined_block(name)).collect::<Fallible<_>>()?;
        for inst in &mut body.insts {
            inst.kind.update_blocks(|block| *block = blocks[block.0 as usize]);
            inst.kind.update_operands(|value| {
                if let Value::Inst(InstId(id @ FIRST_EARLY_USE..)) = *value {
                    *value = values[(id - FIRST_EARLY_USE) as usize];
                }
            });
        }
        Ok(())
    }
}
