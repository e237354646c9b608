//! Reads the operations that instructions and constant expressions have in common.

use super::keywords::{self, Operation};
use super::{Operand, Parser};
use crate::fault::{Fallible, Fault};
use crate::lexer::Token;
use crate::verify::typing::{self, Class};
use crate::{BinaryOp, CastOp, Flags, InstKind, Type, TypeId, Value};

/// An instruction, and the type of its result.
pub type Typed = (InstKind, TypeId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Instruction,
    /// The operands stand in brackets, and each is a constant with a type of its own.
    Constant,
}

impl Parser<'_> {
    pub(super) fn flags(&mut self, opcode: Token, allowed: Flags) -> Fallible<Flags> {
        let mut flags = Flags::default();
        while let Some(flag) = keywords::look_up(keywords::FLAGS, self.word()) {
            let word = self.advance();
            if !allowed.has(flag) {
                let message = format!("{} does not take the flag {}", self.quoted(opcode), self.quoted(word));
                return Err(Fault::syntax(message).at(word.span));
            }
            flags.0 |= flag.0;
        }
        Ok(flags)
    }

    /// A type and a value.
    pub(super) fn operand(&mut self, context: Context) -> Fallible<Operand> {
        let ty = self.sized_type()?;
        let value = match context {
            Context::Instruction => self.value(ty)?,
            Context::Constant => Value::Const(self.constant(ty)?),
        };
        Ok(Operand { value, ty })
    }

    pub(super) fn next_operand(&mut self, context: Context) -> Fallible<Operand> {
        self.expect(b',')?;
        self.operand(context)
    }

    /// What follows the opcode, which is spelt `name`, and its flags.
    pub(super) fn operation(&mut self, operation: Operation, name: &str, context: Context) -> Fallible<Typed> {
        let typed = match operation {
            Operation::Binary(op) => self.binary(op, name, context),
            Operation::Cast(op) => self.cast(op, name, context),
            Operation::FNeg => self.negation(context),
            Operation::ICmp => self.integer_comparison(context),
            Operation::FCmp => self.float_comparison(context),
            Operation::Select => self.select(context),
            Operation::ExtractElement => self.extract_element(context),
            Operation::InsertElement => self.insert_element(context),
            Operation::ShuffleVector => self.shuffle(context),
            Operation::ExtractValue => self.extract_value(context),
            Operation::InsertValue => self.insert_value(context),
            Operation::GetElementPtr => self.element_pointer(context),
        }?;
        if context == Context::Constant {
            self.expect(b')')?;
        }
        Ok(typed)
    }

    fn open_operands(&mut self, context: Context) -> Fallible<()> {
        if context == Context::Constant { self.expect(b'(') } else { Ok(()) }
    }

    fn first_operand(&mut self, context: Context) -> Fallible<Operand> {
        self.open_operands(context)?;
        self.operand(context)
    }

    /// Two operands of one type, which an instruction writes only once.
    fn pair(&mut self, name: &str, class: Class, context: Context) -> Fallible<(Value, Value, TypeId)> {
        let Operand { value: first, ty } = self.first_operand(context)?;
        typing::require_class(&self.module.types, name, ty, class)?;
        self.expect(b',')?;
        if context == Context::Instruction {
            return Ok((first, self.value(ty)?, ty));
        }
        let second = self.operand(context)?;
        typing::require_same(&self.module.types, "the second operand", second.ty, ty)?;
        Ok((first, second.value, ty))
    }

    fn binary(&mut self, op: BinaryOp, name: &str, context: Context) -> Fallible<Typed> {
        let (first, second, ty) = self.pair(name, typing::operand_class(op), context)?;
        Ok((InstKind::Binary(op, first, second), ty))
    }

    fn negation(&mut self, context: Context) -> Fallible<Typed> {
        let Operand { value, ty } = self.first_operand(context)?;
        typing::require_class(&self.module.types, "fneg", ty, Class::Float)?;
        Ok((InstKind::FNeg(value), ty))
    }

    fn cast(&mut self, op: CastOp, name: &str, context: Context) -> Fallible<Typed> {
        let source = self.first_operand(context)?;
        self.expect_word("to")?;
        let ty = self.sized_type()?;
        typing::cast(&self.module.types, op, name, source.ty, ty)?;
        Ok((InstKind::Cast(op, source.value), ty))
    }

    fn predicate<T: Copy>(&mut self, table: &'static [(&str, T)]) -> Fallible<T> {
        self.eat_listed(table).ok_or_else(|| {
            let all: Vec<_> = keywords::words(table).collect();
            self.expected(&format!("a predicate ({})", all.join(", ")))
        })
    }

    fn comparison_type(&mut self, operands: TypeId) -> TypeId {
        let element = self.intern(Type::Int(1));
        self.module.types.lanes(operands).map_or(element, |lanes| self.intern(Type::Vector { lanes, element }))
    }

    fn integer_comparison(&mut self, context: Context) -> Fallible<Typed> {
        let predicate = self.predicate(keywords::INT_PREDICATES)?;
        let (first, second, ty) = self.pair("icmp", Class::IntegerOrPointer, context)?;
        Ok((InstKind::ICmp(predicate, first, second), self.comparison_type(ty)))
    }

    fn float_comparison(&mut self, context: Context) -> Fallible<Typed> {
        let predicate = self.predicate(keywords::FLOAT_PREDICATES)?;
        let (first, second, ty) = self.pair("fcmp", Class::Float, context)?;
        Ok((InstKind::FCmp(predicate, first, second), self.comparison_type(ty)))
    }

    fn select(&mut self, context: Context) -> Fallible<Typed> {
        let condition = self.first_operand(context)?;
        let (chosen, other) = (self.next_operand(context)?, self.next_operand(context)?);
        typing::select(&self.module.types, condition.ty, chosen.ty, other.ty)?;
        Ok((InstKind::Select(condition.value, chosen.value, other.value), chosen.ty))
    }

    fn extract_element(&mut self, context: Context) -> Fallible<Typed> {
        let (vector, index) = (self.first_operand(context)?, self.next_operand(context)?);
        let lane = typing::lane(&self.module.types, "extractelement", vector.ty, index.ty)?;
        Ok((InstKind::ExtractElement { vector: vector.value, index: index.value }, lane))
    }

    fn insert_element(&mut self, context: Context) -> Fallible<Typed> {
        let vector = self.first_operand(context)?;
        let (element, index) = (self.next_operand(context)?, self.next_operand(context)?);
        let lane = typing::lane(&self.module.types, "insertelement", vector.ty, index.ty)?;
        typing::require_same(&self.module.types, "the inserted element", element.ty, lane)?;
        Ok((InstKind::InsertElement { vector: vector.value, element: element.value, index: index.value }, vector.ty))
    }

    fn shuffle(&mut self, context: Context) -> Fallible<Typed> {
        let (first, second) = (self.first_operand(context)?, self.next_operand(context)?);
        self.expect(b',')?;
        let mask = self.typed_constant()?;
        let mask = typing::shuffle_mask(&self.module, first.ty, second.ty, mask)?;
        let ty = self.intern(Type::Vector { lanes: mask.len() as u32, element: self.module.types.scalar(first.ty) });
        Ok((InstKind::ShuffleVector { first: first.value, second: second.value, mask }, ty))
    }

    /// The indices into an aggregate, and the type that they lead to.
    fn path(&mut self, aggregate: TypeId) -> Fallible<(Vec<u32>, TypeId)> {
        self.expect(b',')?;
        let mut path = vec![self.number("an index without a type")?];
        while self.eat_operand_comma() {
            path.push(self.number("an index without a type")?);
        }
        let member =
            path.iter().try_fold(aggregate, |ty, &index| typing::member(&self.module.types, ty, u64::from(index)))?;
        Ok((path, member))
    }

    fn extract_value(&mut self, context: Context) -> Fallible<Typed> {
        let aggregate = self.first_operand(context)?;
        let (path, member) = self.path(aggregate.ty)?;
        Ok((InstKind::ExtractValue { aggregate: aggregate.value, path }, member))
    }

    fn insert_value(&mut self, context: Context) -> Fallible<Typed> {
        let (aggregate, element) = (self.first_operand(context)?, self.next_operand(context)?);
        let (path, member) = self.path(aggregate.ty)?;
        typing::require_same(&self.module.types, "the inserted value", element.ty, member)?;
        Ok((InstKind::InsertValue { aggregate: aggregate.value, element: element.value, path }, aggregate.ty))
    }

    fn element_pointer(&mut self, context: Context) -> Fallible<Typed> {
        if self.eat_word("inrange") {
            self.skip_arguments()?;
        }
        self.open_operands(context)?;
        let source = self.sized_type()?;
        let base = self.next_operand(context)?;
        let mut indices = Vec::new();
        let mut walk = typing::AddressWalk::new(&self.module.types, source, base.ty)?;
        while self.eat_operand_comma() {
            // Where older IR has it.
            self.eat_word("inrange");
            let index = self.operand(context)?;
            walk.step(&self.module, index.value, index.ty)?;
            indices.push(index.value);
        }
        let element = self.module.types.scalar(base.ty);
        let ty = walk.lanes.map_or(element, |lanes| self.intern(Type::Vector { lanes, element }));
        Ok((InstKind::GetElementPtr { source, base: base.value, indices }, ty))
    }
}
