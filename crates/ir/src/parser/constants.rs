//! Reads constants, and checks each against the type that it is written for.

use super::Parser;
use super::keywords::{self, Opcode, Operation};
use super::literals::{self, FloatError};
use super::operations::Context;
use super::spelling::Spelling;
use crate::fault::{Fallible, Fault};
use crate::lexer::{Token, TokenKind, unquote};
use crate::verify::typing;
use crate::{
    CastOp, ConstId, ConstKind, Constant, Flags, FloatKind, InstKind, SymbolId, SymbolKind, Type, TypeId, Value,
};
use smallvec::smallvec;

/// Forms that are read, and left for the back end to refuse by name.
const UNMODELLED_POINTERS: [&str; 3] = ["dso_local_equivalent", "no_cfi", "ptrauth"];

pub fn is_constant_word(word: &str) -> bool {
    keywords::CONSTANT_WORDS.contains(&word)
        || literals::is_hexadecimal_integer(word)
        || keywords::opcode(word).is_some()
}

impl Parser<'_> {
    /// Equal constants get equal IDs.
    pub(super) fn add_constant(&mut self, ty: TypeId, kind: ConstKind) -> ConstId {
        let constants = &mut self.module.constants;
        *self.constant_ids.entry(Constant { ty, kind }).or_insert_with_key(|constant| {
            constants.push(constant.clone());
            ConstId(constants.len() as u32 - 1)
        })
    }

    pub(super) fn typed_constant(&mut self) -> Fallible<ConstId> {
        let ty = self.sized_type()?;
        self.constant(ty)
    }

    /// A constant of one token is read once for each type and spelling.
    pub(super) fn constant(&mut self, ty: TypeId) -> Fallible<ConstId> {
        let token = self.token;
        let is_plain = matches!(token.kind, TokenKind::Number | TokenKind::Word);
        let Some(spelling) = Spelling::of(self.text, token.span).filter(|_| is_plain) else {
            return self.new_constant(ty);
        };
        if let Some(&id) = self.plain_constants.get(&(ty, spelling)) {
            self.advance();
            return Ok(id);
        }
        let id = self.new_constant(ty)?;
        if self.previous_end == token.span.end {
            self.plain_constants.insert((ty, spelling), id);
        }
        Ok(id)
    }

    #[inline(never)]
    fn new_constant(&mut self, ty: TypeId) -> Fallible<ConstId> {
        let start = self.token.span.start;
        let kind = match self.token.kind {
            TokenKind::Number => self.number_constant(ty),
            TokenKind::Global => self.address_constant(ty),
            TokenKind::Punctuation(b'[' | b'{' | b'<') => self.nested(|parser| parser.aggregate_constant(ty)),
            TokenKind::Local => {
                Err(Fault::invalid(format!("a constant is needed here, not {}", self.quoted(self.token)))
                    .at(self.token.span))
            }
            _ if keywords::CONSTANT_WORDS.contains(&self.word()) => self.word_constant(ty),
            _ if literals::is_hexadecimal_integer(self.word()) => self.number_constant(ty),
            _ => {
                let id = self.constant_expression()?;
                return self.require_constant_type(id, ty, start);
            }
        };
        let kind = kind.map_err(|fault| fault.at(self.span_from(start)))?;
        Ok(self.add_constant(ty, kind))
    }

    fn require_constant_type(&self, id: ConstId, ty: TypeId, start: u32) -> Fallible<ConstId> {
        typing::require_same(&self.module.types, "this constant", self.module.constant(id).ty, ty)
            .map_err(|fault| fault.at(self.span_from(start)))?;
        Ok(id)
    }

    fn not_of_type(&self, what: &str, ty: TypeId) -> Fault {
        Fault::invalid(format!("{what} cannot have the type `{}`", self.module.types.display(ty)))
    }

    fn number_constant(&mut self, ty: TypeId) -> Fallible<ConstKind> {
        let token = self.advance();
        let text = self.text_of(token);
        let words = match self.module.types[ty] {
            Type::Int(bits) => {
                literals::integer(text, bits).ok_or_else(|| match literals::float(text, FloatKind::Double) {
                    Ok(_) => self.not_of_type(&format!("the floating-point constant {}", self.quoted(token)), ty),
                    Err(_) => Fault::syntax(format!("{} is not an integer", self.quoted(token))),
                })
            }
            Type::Float(kind) => literals::float(text, kind).map_err(|error| {
                let (number, name, letter) = (self.quoted(token), kind.name(), literals::hexadecimal_letter(kind));
                match error {
                    FloatError::Malformed if literals::integer(text, 1).is_some() => {
                        Fault::invalid(format!("{number} is an integer; a `{name}` needs a decimal point"))
                    }
                    FloatError::Malformed => Fault::syntax(format!("{number} is not a floating-point number")),
                    FloatError::TooLong => {
                        Fault::invalid(format!("a decimal float may have at most {} characters", literals::MAX_DECIMAL))
                    }
                    FloatError::WrongForm => {
                        Fault::invalid(format!("{number} is not a `{name}`, whose bits are written `0x{letter}...`"))
                    }
                    FloatError::Inexact => Fault::invalid(format!("a `{name}` cannot hold {number} exactly")),
                }
            }),
            _ => Err(self.not_of_type("a number", ty)),
        };
        words.map(ConstKind::Bits)
    }

    fn address_constant(&mut self, ty: TypeId) -> Fallible<ConstKind> {
        let name = self.advance();
        let Type::Ptr { address_space } = self.module.types[ty] else {
            return Err(self.not_of_type(&format!("the address {}", self.quoted(name)), ty));
        };
        let id = self.symbol_or_external(name, address_space);
        let symbol = self.module.symbol(id);
        if address_space != symbol.address_space && !matches!(symbol.kind, SymbolKind::Unknown) {
            let what = format!("{}, which is in address space {},", self.quoted(name), symbol.address_space);
            return Err(self.not_of_type(&what, ty));
        }
        if symbol.name.starts_with("llvm.") && matches!(symbol.kind, SymbolKind::Function(_)) {
            return Err(Fault::invalid(format!("the intrinsic {} can only be called", self.quoted(name))));
        }
        self.symbol_mut(id).uses += 1;
        Ok(ConstKind::Address(id))
    }

    fn word_constant(&mut self, ty: TypeId) -> Fallible<ConstKind> {
        let word = self.word();
        self.advance();
        Ok(match (word, &self.module.types[ty]) {
            ("undef", _) => ConstKind::Undef,
            ("poison", _) => ConstKind::Poison,
            ("true" | "false", Type::Int(1)) => ConstKind::Bits(smallvec![u64::from(word == "true")]),
            // So that a number has one form, and equal numbers have equal IDs.
            ("zeroinitializer", Type::Int(bits)) => ConstKind::Bits(literals::zero_words(*bits)),
            ("zeroinitializer", Type::Float(kind)) => ConstKind::Bits(literals::zero_words(kind.bits())),
            ("zeroinitializer", _) | ("null", Type::Ptr { .. }) => ConstKind::Zero,
            ("c", _) => self.string_constant(ty)?,
            ("splat", &Type::Vector { element, .. }) => {
                self.expect(b'(')?;
                let lane = self.nested(|parser| parser.member_constant(element))?;
                self.expect(b')')?;
                ConstKind::Splat(lane)
            }
            ("asm", _) => self.inline_assembly()?,
            ("blockaddress", Type::Ptr { .. }) => self.block_address()?,
            (_, Type::Ptr { .. }) if let Some(name) = UNMODELLED_POINTERS.into_iter().find(|name| *name == word) => {
                self.skip_balanced()?;
                ConstKind::Other(name)
            }
            _ => return Err(self.not_of_type(&format!("`{word}`"), ty)),
        })
    }

    fn inline_assembly(&mut self) -> Fallible<ConstKind> {
        while self.eat_token(TokenKind::Word).is_some() {}
        let text = self.string()?.into();
        self.expect(b',')?;
        Ok(ConstKind::Assembly { text, constraints: self.string()?.into() })
    }

    fn block_address(&mut self) -> Fallible<ConstKind> {
        self.expect(b'(')?;
        let name = self.expect_token(TokenKind::Global, "the name of a function")?;
        let function = self.symbol_named(name)?;
        self.expect(b',')?;
        let block = self.expect_token(TokenKind::Local, "the name of a block")?;
        self.expect(b')')?;
        Ok(ConstKind::BlockAddress(self.block_number(function, block)))
    }

    pub(super) fn block_number(&mut self, function: SymbolId, block: Token) -> u32 {
        let key = self.key(block);
        let numbers = self.block_numbers.entry(function).or_default();
        let next = numbers.len() as u32 + 1;
        *numbers.entry(key).or_insert(next)
    }

    fn symbol_named(&self, name: Token) -> Fallible<SymbolId> {
        let found = self.symbol_ids.get(&self.key(name)).copied();
        found.ok_or_else(|| Fault::invalid(format!("{} is neither defined nor declared", self.quoted(name))))
    }

    fn string_constant(&mut self, ty: TypeId) -> Fallible<ConstKind> {
        let token = self.expect_token(TokenKind::String, "a string")?;
        let bytes = unquote(self.text_of(token)).into_owned();
        let element = self.intern(Type::Int(8));
        let found = self.intern(Type::Array { length: bytes.len() as u64, element });
        typing::require_same(&self.module.types, "this string", found, ty)?;
        Ok(ConstKind::Bytes(bytes))
    }

    fn member_constant(&mut self, ty: TypeId) -> Fallible<ConstId> {
        let start = self.token.span.start;
        let id = self.typed_constant()?;
        self.require_constant_type(id, ty, start)
    }

    fn aggregate_constant(&mut self, ty: TypeId) -> Fallible<ConstKind> {
        let opening = self.advance().kind;
        let is_packed = opening == TokenKind::Punctuation(b'<') && self.eat(b'{');
        let (close, length) = match (opening, &self.module.types[ty]) {
            (TokenKind::Punctuation(b'['), Type::Array { length, .. }) => (b']', *length),
            (TokenKind::Punctuation(b'{'), Type::Struct { fields, packed: false }) => (b'}', fields.len() as u64),
            (_, Type::Struct { fields, packed: true }) if is_packed => (b'}', fields.len() as u64),
            (TokenKind::Punctuation(b'<'), Type::Vector { lanes, .. }) if !is_packed => (b'>', u64::from(*lanes)),
            _ => return Err(self.not_of_type("a constant in these brackets", ty)),
        };
        let mut index = 0;
        let members = self.list(close, |parser| {
            let types = &parser.module.types;
            let member = types.lanes(ty).map(|_| types.scalar(ty)).or(types.member(ty, index));
            index += 1;
            match member {
                Some(member) => parser.member_constant(member),
                None => parser.typed_constant(),
            }
        })?;
        if is_packed {
            self.expect(b'>')?;
        }
        if members.len() as u64 != length {
            let (name, found) = (self.module.types.display(ty), members.len());
            return Err(Fault::invalid(format!("`{name}` has {length} members, but this constant has {found}")));
        }
        Ok(ConstKind::Aggregate(members))
    }

    pub(super) fn constant_expression(&mut self) -> Fallible<ConstId> {
        let Some((Opcode::Operation(operation), allowed)) = keywords::opcode(self.word()) else {
            return Err(self.expected_one_of("a value", keywords::CONSTANT_WORDS.iter().copied()));
        };
        self.nested(|parser| parser.expression(operation, allowed))
    }

    fn expression(&mut self, operation: Operation, allowed: Flags) -> Fallible<ConstId> {
        let opcode = self.advance();
        self.flags(opcode, allowed)?;
        let (kind, ty) = self
            .operation(operation, self.text_of(opcode), Context::Constant)
            .map_err(|fault| fault.at(self.span_from(opcode.span.start)))?;
        Ok(match kind {
            // A cast between typed pointers changes nothing now, and must not hide a direct call.
            InstKind::Cast(CastOp::BitCast, Value::Const(id)) if self.module.constant(id).ty == ty => id,
            _ => self.add_constant(ty, ConstKind::Expression(Box::new(kind))),
        })
    }
}
