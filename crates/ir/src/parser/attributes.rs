//! Reads attributes. They are known by where they stand, not by name, so that new ones do no harm.

use super::constants::is_constant_word;
use super::types::is_type_word;
use super::{Parser, keywords};
use crate::fault::{Fallible, Fault};
use crate::lexer::TokenKind;
use crate::{
    Attribute, Attributes, ConstId, Extension, MAX_ATTRIBUTE_BYTES, MentionKind, Param, Promised, Span, TypeId,
};
use smallvec::SmallVec;

const MAX_ALIGNMENT: u64 = 1 << 32;

/// Roughly what two strings cost beyond their text. Not `size_of`, so that wasm and native agree.
const ATTRIBUTE_OVERHEAD_BYTES: usize = 64;

/// The words of `nofpclass`, as masks of `llvm.is.fpclass`.
const FLOAT_CLASSES: [(&str, u16); 16] = [
    ("snan", 0x1),
    ("qnan", 0x2),
    ("nan", 0x3),
    ("ninf", 0x4),
    ("nnorm", 0x8),
    ("nsub", 0x10),
    ("nzero", 0x20),
    ("pzero", 0x40),
    ("psub", 0x80),
    ("pnorm", 0x100),
    ("pinf", 0x200),
    ("zero", 0x60),
    ("sub", 0x90),
    ("norm", 0x108),
    ("inf", 0x204),
    ("all", 0x3ff),
];

pub fn plain_param(ty: TypeId, span: Span) -> Param {
    Param {
        ty,
        extension: None,
        inreg: false,
        sret: false,
        is_unnamed: false,
        byval: None,
        byref: None,
        align: None,
        is_unaliased: false,
        is_read_only: false,
        is_write_only: false,
        promised: Promised::default(),
        special: None,
        span,
    }
}

impl Parser<'_> {
    /// `align N`, or `align(N)`.
    pub(super) fn alignment(&mut self) -> Fallible<u64> {
        self.expect_word("align")?;
        let bracketed = self.eat(b'(');
        let span = self.token.span;
        let bytes: u64 = self.number("an alignment")?;
        if !bytes.is_power_of_two() || bytes > MAX_ALIGNMENT {
            return Err(
                Fault::invalid(format!("an alignment is a power of two up to 2^32, and {bytes} is not")).at(span)
            );
        }
        if bracketed {
            self.expect(b')')?;
        }
        Ok(bytes)
    }

    pub(super) fn convention(&mut self) -> Fallible<Option<String>> {
        let word = self.word();
        let joined_number = word.strip_prefix("cc").and_then(|digits| digits.parse::<u32>().ok());
        if joined_number.is_none() && !keywords::is_convention(word) {
            return Ok(None);
        }
        self.advance();
        self.skip_arguments()?;
        let number =
            if word == "cc" { Some(self.number("the number of a calling convention")?) } else { joined_number };
        Ok(match (word, number) {
            ("ccc", _) | (_, Some(0)) => None,
            (_, Some(number)) => Some(format!("cc {number}")),
            (_, None) => Some(word.to_owned()),
        })
    }

    /// Attributes and then a type, and the address space that a call may state between the two.
    pub(super) fn result(&mut self) -> Fallible<(Param, u32)> {
        let start = self.token.span.start;
        let mut result = plain_param(TypeId(0), self.token.span);
        // A linkage or convention in the wrong place must not be lost as an unknown attribute.
        let is_misplaced =
            |word: &str| keywords::is_convention(word) || keywords::look_up(keywords::LINKAGES, word).is_some();
        // A word right before the function's name was meant as the type.
        while self.at_attribute(|word| is_type_word(word) || word == "addrspace" || is_misplaced(word))
            && self.peek().kind != TokenKind::Global
        {
            self.value_attribute(&mut result, None)?;
        }
        let address_space = self.address_space()?;
        let ty = self.ty()?;
        Ok((Param { ty, span: self.span_from(start), ..result }, address_space))
    }

    /// A type and then attributes.
    pub(super) fn parameter(&mut self) -> Fallible<Param> {
        let start = self.token.span.start;
        let mut param = plain_param(self.ty()?, self.token.span);
        let pointee = self.pointee;
        while self.at_attribute(|word| is_constant_word(word) || is_type_word(word)) {
            self.value_attribute(&mut param, pointee)?;
        }
        Ok(Param { span: self.span_from(start), ..param })
    }

    fn at_attribute(&self, is_something_else: impl Fn(&str) -> bool) -> bool {
        self.token.kind == TokenKind::String || self.token.kind == TokenKind::Word && !is_something_else(self.word())
    }

    fn value_attribute(&mut self, param: &mut Param, pointee: Option<TypeId>) -> Fallible<()> {
        let word = self.word();
        self.mention(MentionKind::ValueAttribute);
        match word {
            "align" => return self.alignment().map(|bytes| param.align = Some(bytes)),
            "byval" => return self.byval_type(pointee).map(|ty| param.byval = Some(ty)),
            "byref" => return self.byval_type(pointee).map(|ty| param.byref = Some(ty)),
            "zeroext" => param.extension = Some(Extension::Zero),
            "signext" => param.extension = Some(Extension::Sign),
            "inreg" => param.inreg = true,
            "sret" => param.sret = true,
            "noalias" => param.is_unaliased = true,
            "readonly" => param.is_read_only = true,
            "readnone" => (param.is_read_only, param.promised.is_unread) = (true, true),
            "noundef" => param.promised.is_defined = true,
            "nonnull" => param.promised.is_nonnull = true,
            "returned" => param.promised.is_returned = true,
            "nocapture" => param.promised.is_uncaptured = true,
            "range" => return self.range().map(|bounds| param.promised.range = Some(bounds)),
            "captures" | "nofpclass" | "dereferenceable" | "dereferenceable_or_null" => {
                self.advance();
                let (text, promised) = (self.skip_arguments()?.trim(), &mut param.promised);
                let number = |text: &str| text.parse::<u64>().map_or(0, |number| number.min(u32::MAX.into()) as u32);
                let class = |word| keywords::look_up(&FLOAT_CLASSES, word).unwrap_or(number(word) as u16);
                match word {
                    "captures" => promised.is_uncaptured = text == "none",
                    "nofpclass" => promised.excluded_classes = text.split(' ').fold(0, |all, word| all | class(word)),
                    "dereferenceable" => promised.bytes = number(text),
                    _ => promised.bytes_unless_null = number(text),
                }
                return Ok(());
            }
            "writeonly" => param.is_write_only = true,
            _ => {
                param.special =
                    param.special.or(keywords::SPECIAL_ATTRIBUTES.iter().copied().find(|name| *name == word))
            }
        }
        self.skip_attribute()
    }

    /// `range(i32 0, 10)`.
    fn range(&mut self) -> Fallible<[ConstId; 2]> {
        self.advance();
        self.expect(b'(')?;
        let first = self.typed_constant()?;
        self.expect(b',')?;
        let end = self.constant(self.module.constant(first).ty)?;
        self.expect(b')')?;
        Ok([first, end])
    }

    /// Older IR leaves the type out, and means what the pointer points to.
    fn byval_type(&mut self, pointee: Option<TypeId>) -> Fallible<TypeId> {
        self.advance();
        if !self.eat(b'(') {
            return pointee.ok_or_else(|| self.expected("the type that it points to, in brackets"));
        }
        let ty = self.ty()?;
        self.expect(b')')?;
        Ok(ty)
    }

    /// `name`, `name(...)`, `"name"` or `"name"="value"`.
    fn skip_attribute(&mut self) -> Fallible<()> {
        self.advance();
        if self.eat(b'=') { self.skip_balanced() } else { self.skip_arguments().map(drop) }
    }

    /// One attribute of a function, or a reference to a group.
    pub(super) fn function_attribute(&mut self) -> Fallible<Attributes> {
        let Some(group) = self.eat_token(TokenKind::AttributeGroup) else {
            return self.single_attribute().map(|attribute| Attributes([attribute].into()));
        };
        let (members, bytes) = self.attribute_groups.get(&self.key(group)).cloned().unwrap_or_default();
        if self.attribute_bytes > MAX_ATTRIBUTE_BYTES {
            let message = format!("attribute groups may expand to at most {} MB in all", MAX_ATTRIBUTE_BYTES >> 20);
            return Err(Fault::limit(message).at(group.span));
        }
        self.attribute_bytes += bytes;
        Ok(members)
    }

    fn single_attribute(&mut self) -> Fallible<Attribute> {
        let start = self.token.span.start;
        let name = self.attribute_text()?;
        let value = if self.eat(b'=') { self.attribute_text()? } else { self.skip_arguments()?.to_owned() };
        Ok(Attribute { name, value, span: self.span_from(start) })
    }

    fn attribute_text(&mut self) -> Fallible<String> {
        match self.token.kind {
            TokenKind::Word | TokenKind::Number => Ok(self.advance().span.text(self.text).to_owned()),
            _ => self.string(),
        }
    }

    /// Nothing closes the attributes of a call or a declaration, so this decides where they end.
    pub(super) fn at_function_attribute(&self) -> bool {
        let word = self.word();
        match self.token.kind {
            TokenKind::AttributeGroup | TokenKind::String => true,
            TokenKind::Word if word == "to" => false,
            TokenKind::Word if self.at_line_start() => {
                keywords::opcode(word).is_none()
                    && keywords::COMMON_FUNCTION_ATTRIBUTES.split(' ').any(|common| common == word)
            }
            TokenKind::Word => keywords::opcode(word).is_none(),
            _ => false,
        }
    }

    /// Attributes for as long as `is_next` holds.
    pub(super) fn attributes_while(&mut self, is_next: impl Fn(&Self) -> bool) -> Fallible<Attributes> {
        let mut lists = Lists::new();
        while is_next(self) {
            lists.push(self.function_attribute()?);
        }
        Ok(joined(lists))
    }

    /// `attributes #7 = { ... }`. What cannot be read is passed over.
    pub(super) fn attribute_group(&mut self) {
        self.advance();
        let name = self.advance();
        let mut members = Vec::new();
        while !self.eat(b'}') && self.token.kind != TokenKind::End {
            let readable = matches!(self.token.kind, TokenKind::Word | TokenKind::String);
            match readable.then(|| self.single_attribute()) {
                Some(Ok(attribute)) => members.push(attribute),
                _ => _ = self.advance(),
            }
        }
        let bytes = members.iter().map(|it| ATTRIBUTE_OVERHEAD_BYTES + it.name.len() + it.value.len()).sum();
        // As in LLVM, a later group of the same number replaces an earlier one.
        self.attribute_groups.insert(self.key(name), (Attributes(members.into()), bytes));
    }
}

pub type Lists = SmallVec<[Attributes; 2]>;

pub fn joined(mut lists: Lists) -> Attributes {
    match lists.len() {
        0 | 1 => lists.pop().unwrap_or_default(),
        _ => Attributes(lists.iter().flat_map(|list| list.0.iter().cloned()).collect()),
    }
}
