//! Reads types.

use super::cursor::too_deep;
use super::spelling::Spelling;
use super::{Parser, keywords};
use crate::fault::{Fallible, Fault};
use crate::lexer::TokenKind;
use crate::verify::typing;
use crate::{FloatKind, MAX_INTEGER_BITS, MAX_NESTING, MAX_VECTOR_LANES, Type, TypeId};

fn integer_digits(word: &str) -> Option<&str> {
    word.strip_prefix('i').filter(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

fn float_kind(word: &str) -> Option<FloatKind> {
    FloatKind::ALL.into_iter().find(|kind| kind.name() == word)
}

pub fn is_type_word(word: &str) -> bool {
    integer_digits(word).is_some() || keywords::TYPE_WORDS.contains(&word) || float_kind(word).is_some()
}

impl Parser<'_> {
    pub(super) fn intern(&mut self, ty: Type) -> TypeId {
        self.module.types.intern(ty)
    }

    /// A type whose names all have definitions.
    pub(super) fn ty(&mut self) -> Fallible<TypeId> {
        let ty = self.type_with_unresolved_names()?;
        match self.unresolved_types.first() {
            None => Ok(ty),
            Some(&name) => Err(self.unresolved_type_fault(name)),
        }
    }

    /// A type that a value may have.
    pub(super) fn sized_type(&mut self) -> Fallible<TypeId> {
        let start = self.token.span.start;
        let ty = self.ty()?;
        typing::require_sized(&self.module.types, ty).map_err(|fault| fault.at(self.span_from(start)))?;
        Ok(ty)
    }

    /// Leaves the names that it cannot resolve in `unresolved_types`, and uses opaque types for them.
    pub(super) fn type_with_unresolved_names(&mut self) -> Fallible<TypeId> {
        let start = self.token.span.start;
        let unresolved_before = self.unresolved_types.len();
        let ty = self.base_type().map_err(|fault| fault.at(self.span_from(start)))?;
        self.pointee = None;
        let goes_on = self.at(b'(') || self.at(b'*') || self.at_word("addrspace");
        if goes_on || self.module.types.depth(ty) > MAX_NESTING {
            return self.derived_type(ty, start, unresolved_before);
        }
        Ok(ty)
    }

    /// What the parameters and stars after a type make of it.
    #[inline(never)]
    fn derived_type(&mut self, mut ty: TypeId, start: u32, unresolved_before: usize) -> Fallible<TypeId> {
        let mut pointee = None;
        loop {
            if self.module.types.depth(ty) > MAX_NESTING {
                return Err(too_deep().at(self.span_from(start)));
            }
            if self.eat(b'(') {
                pointee = None;
                ty = self.nested(|parser| parser.function_type(ty)).map_err(|fault| fault.at(self.span_from(start)))?;
            } else if self.at(b'*') || self.at_word("addrspace") {
                let address_space = self.address_space()?;
                self.expect(b'*')?;
                // A pointer needs nothing of its target, which is how a type can mention itself.
                self.unresolved_types.truncate(unresolved_before);
                pointee = Some(ty);
                ty = self.intern(Type::Ptr { address_space });
            } else {
                self.pointee = pointee;
                return Ok(ty);
            }
        }
    }

    /// The text of a plain type that may start here, such as `i32` or `<4 x float>`. Its meaning never changes.
    fn plain_spelling(&self) -> Option<Spelling> {
        match self.token.kind {
            TokenKind::Word if !self.at_word("target") => Spelling::of(self.text, self.token.span),
            TokenKind::Punctuation(b'<') => {
                Spelling::up_to(b'>', &self.text.as_bytes()[self.token.span.start as usize..self.lexer.end()])
            }
            _ => None,
        }
    }

    /// Most of a module's tokens spell the same few types again, so each spelling is read once.
    #[inline]
    fn base_type(&mut self) -> Fallible<TypeId> {
        let (start, spelling) = (self.token.span.start, self.plain_spelling());
        if let Some(spelling) = spelling
            && let Some(&ty) = self.plain_types.get(&spelling)
        {
            self.advance_to(start + spelling.len());
            if !self.at_word("addrspace") {
                return Ok(ty);
            }
            // That may belong to `ptr`.
            self.advance_to(start);
        }
        let ty = self.new_base_type()?;
        let is_plain = |spelling: &Spelling| spelling.is_plain() && start + spelling.len() == self.previous_end;
        self.plain_types.extend(spelling.filter(is_plain).map(|spelling| (spelling, ty)));
        Ok(ty)
    }

    #[inline(never)]
    fn new_base_type(&mut self) -> Fallible<TypeId> {
        let ty = match self.token.kind {
            TokenKind::Word if is_type_word(self.word()) => self.word_type()?,
            TokenKind::Local if !self.at_next_statement() => return Ok(self.named_type()),
            TokenKind::Punctuation(b'[') => self.nested(Self::array_type)?,
            TokenKind::Punctuation(b'{') => self.nested(Self::struct_type)?,
            TokenKind::Punctuation(b'<') if self.peek().kind == TokenKind::Punctuation(b'{') => {
                self.nested(Self::struct_type)?
            }
            TokenKind::Punctuation(b'<') => self.nested(Self::vector_type)?,
            _ => {
                let candidates = keywords::TYPE_WORDS.iter().copied().chain(FloatKind::ALL.map(FloatKind::name));
                return Err(self.expected_one_of("a type", candidates));
            }
        };
        Ok(self.intern(ty))
    }

    fn word_type(&mut self) -> Fallible<Type> {
        let word = self.word();
        let start = self.advance().span.start;
        if let Some(digits) = integer_digits(word) {
            return match digits.parse() {
                Ok(0) => Err(Fault::invalid("an integer type needs at least one bit")),
                Ok(bits) if bits <= MAX_INTEGER_BITS => Ok(Type::Int(bits)),
                _ => Err(Fault::limit(format!("an integer type may have at most {MAX_INTEGER_BITS} bits"))),
            };
        }
        Ok(match word {
            "ptr" => Type::Ptr { address_space: self.address_space()? },
            "void" => Type::Void,
            // What LLVM replaced it with.
            "x86_mmx" => Type::Vector { lanes: 1, element: self.intern(Type::Int(64)) },
            "target" => {
                self.skip_arguments()?;
                Type::Other(self.span_from(start).text(self.text).to_owned())
            }
            _ => float_kind(word).map_or_else(|| Type::Other(word.to_owned()), Type::Float),
        })
    }

    /// `addrspace(N)`, or 0 if that does not stand here.
    pub(super) fn address_space(&mut self) -> Fallible<u32> {
        if !self.eat_word("addrspace") {
            return Ok(0);
        }
        self.expect(b'(')?;
        let address_space = if self.token.kind == TokenKind::String {
            // "A", "G" and "P" name entries of the data layout.
            let letter = self.string()?;
            self.data_layout.split('-').find_map(|entry| entry.strip_prefix(&letter)?.parse().ok()).unwrap_or(0)
        } else {
            self.number("the number of an address space")?
        };
        self.expect(b')')?;
        Ok(address_space)
    }

    fn member_type(&mut self) -> Fallible<TypeId> {
        let start = self.token.span.start;
        let ty = self.type_with_unresolved_names()?;
        if matches!(self.module.types[ty], Type::Void | Type::Function { .. }) {
            let message = format!("`{}` cannot be part of another type", self.module.types.display(ty));
            return Err(Fault::invalid(message).at(self.span_from(start)));
        }
        Ok(ty)
    }

    fn array_type(&mut self) -> Fallible<Type> {
        self.advance();
        let length = self.number("the length of the array")?;
        self.expect_word("x")?;
        let element = self.member_type()?;
        self.expect(b']')?;
        Ok(Type::Array { length, element })
    }

    fn struct_type(&mut self) -> Fallible<Type> {
        let packed = self.eat(b'<');
        self.advance();
        let fields = self.list(b'}', Self::member_type)?;
        if packed {
            self.expect(b'>')?;
        }
        Ok(Type::Struct { fields, packed })
    }

    fn vector_type(&mut self) -> Fallible<Type> {
        self.advance();
        let scalable = self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let lanes: u128 = self.number("the number of lanes")?;
        self.expect_word("x")?;
        let unresolved_before = self.unresolved_types.len();
        let element = self.member_type()?;
        self.expect(b'>')?;
        let types = &self.module.types;
        let is_scalar = matches!(types[element], Type::Int(_) | Type::Float(_) | Type::Ptr { .. });
        if !is_scalar && self.unresolved_types.len() == unresolved_before {
            let found = types.display(element);
            return Err(Fault::invalid(format!("a vector holds integers, floats or pointers, not `{found}`")));
        }
        match u32::try_from(lanes) {
            Ok(0) => Err(Fault::invalid("a vector needs at least one lane")),
            _ if scalable => Ok(Type::Other(format!("<vscale x {lanes} x {}>", types.display(element)))),
            Ok(lanes) if lanes <= MAX_VECTOR_LANES => Ok(Type::Vector { lanes, element }),
            _ => Err(Fault::limit(format!("a vector may have at most {MAX_VECTOR_LANES} lanes"))),
        }
    }

    /// The parameters of a function type, after the opening bracket.
    fn function_type(&mut self, result: TypeId) -> Fallible<TypeId> {
        if matches!(self.module.types[result], Type::Function { .. }) {
            return Err(Fault::invalid("a function cannot return a function"));
        }
        let (params, variadic) = self.parameter_list(Self::member_type)?;
        Ok(self.intern(Type::Function { result, params, variadic }))
    }

    /// Reads parameters up to the closing bracket, and says whether they ended in `...`.
    pub(super) fn parameter_list<T>(
        &mut self,
        mut parameter: impl FnMut(&mut Self) -> Fallible<T>,
    ) -> Fallible<(Vec<T>, bool)> {
        let mut parameters = Vec::new();
        while !self.eat(b')') {
            if !parameters.is_empty() && !self.eat(b',') {
                return Err(self.expected("`,` or `)`"));
            }
            if self.eat_token(TokenKind::Ellipsis).is_some() {
                self.expect(b')')?;
                return Ok((parameters, true));
            }
            parameters.push(parameter(self)?);
        }
        Ok((parameters, false))
    }
}
