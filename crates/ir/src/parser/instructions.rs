//! Reads one instruction: memory, phis and terminators here, and the rest in files of their own.

use super::keywords::{self, Opcode};
use super::operations::{Context::Instruction, Typed};
use super::{Operand, Parser};
use crate::fault::{Fallible, Fault};
use crate::lexer::TokenKind;
use crate::verify::typing;
use crate::{AtomicAction, BlockId, Clause, ConstKind, Flags, InstKind, Tail, Type, TypeId, Value};
use rustc_hash::FxHashSet;

impl Parser<'_> {
    /// From the opcode to the last operand, in a function that returns `result`.
    pub(super) fn instruction(&mut self, result: TypeId) -> Fallible<(Typed, Flags)> {
        let name = self.word();
        let Some((opcode, allowed)) = keywords::opcode(name) else {
            return Err(self.expected_one_of("an instruction", keywords::words(keywords::OPCODES)));
        };
        let token = self.advance();
        let mut flags = self.flags(token, allowed)?;
        let typed = match opcode {
            Opcode::Operation(operation) => self.operation(operation, name, Instruction)?,
            Opcode::Freeze => self.operand(Instruction).map(|Operand { value, ty }| (InstKind::Freeze(value), ty))?,
            Opcode::Alloca => self.alloca()?,
            Opcode::Load if self.eat_word("atomic") => self.atomic(AtomicAction::Load)?,
            Opcode::Store if self.eat_word("atomic") => self.atomic(AtomicAction::Store)?,
            Opcode::AtomicUpdate => self.atomic(AtomicAction::Swap)?,
            Opcode::CompareSwap => self.atomic(AtomicAction::CompareSwap)?,
            Opcode::Fence => self.atomic(AtomicAction::Fence)?,
            Opcode::VaArg => self.variadic_argument()?,
            Opcode::Invoke => self.invoke()?,
            Opcode::LandingPad => self.landing_pad()?,
            Opcode::Resume => (InstKind::Resume(self.operand(Instruction)?.value), self.intern(Type::Void)),
            Opcode::IndirectBr => (self.indirect_branch()?, self.intern(Type::Void)),
            Opcode::Load => self.load()?,
            Opcode::Store => (self.store()?, self.intern(Type::Void)),
            Opcode::Phi => self.phi()?,
            Opcode::Call => self.call(Tail::No).map(|(call, ty)| (InstKind::Call(call), ty))?,
            Opcode::TailMarker(tail) => {
                let call = self.token;
                self.expect_word("call")?;
                flags = self.flags(call, Flags::FAST)?;
                self.call(tail).map(|(call, ty)| (InstKind::Call(call), ty))?
            }
            Opcode::Ret => (self.ret(result)?, self.intern(Type::Void)),
            Opcode::Br => (self.branch()?, self.intern(Type::Void)),
            Opcode::Switch => (self.switch()?, self.intern(Type::Void)),
            Opcode::Unreachable => (InstKind::Unreachable, self.intern(Type::Void)),
            Opcode::Unsupported(feature) => {
                return Err(Fault::unsupported(&format!("`{name}` ({feature})")).at(token.span));
            }
        };
        Ok((typed, flags))
    }

    fn alloca(&mut self) -> Fallible<Typed> {
        if let marker @ ("inalloca" | "swifterror") = self.word() {
            return Err(Fault::unsupported(&format!("`alloca {marker}`")).at(self.token.span));
        }
        let ty = self.sized_type()?;
        let (mut count, mut align, mut address_space) = (None, None, 0);
        while self.eat_operand_comma() {
            match self.word() {
                "align" => align = Some(self.alignment()?),
                "addrspace" => address_space = self.address_space()?,
                _ if count.is_some() => return Err(self.expected("`align` or `addrspace`")),
                _ => {
                    let operand = self.operand(Instruction)?;
                    typing::require_integer(&self.module.types, "the count of an `alloca`", operand.ty)?;
                    count = Some(operand.value);
                }
            }
        }
        Ok((InstKind::Alloca { ty, count, align }, self.intern(Type::Ptr { address_space })))
    }

    fn address_and_alignment(&mut self) -> Fallible<(Value, Option<u64>)> {
        let address = self.next_operand(Instruction)?;
        typing::require_pointer(&self.module.types, "the address", address.ty)?;
        let align = if self.eat_operand_comma() { Some(self.alignment()?) } else { None };
        Ok((address.value, align))
    }

    fn load(&mut self) -> Fallible<Typed> {
        let volatile = self.eat_word("volatile");
        let ty = self.sized_type()?;
        let (address, align) = self.address_and_alignment()?;
        Ok((InstKind::Load { address, align, volatile }, ty))
    }

    fn store(&mut self) -> Fallible<InstKind> {
        let volatile = self.eat_word("volatile");
        let value = self.operand(Instruction)?.value;
        let (address, align) = self.address_and_alignment()?;
        Ok(InstKind::Store { value, address, align, volatile })
    }

    fn variadic_argument(&mut self) -> Fallible<Typed> {
        let list = self.operand(Instruction)?;
        typing::require_pointer(&self.module.types, "the list", list.ty)?;
        self.expect(b',')?;
        Ok((InstKind::VaArg(list.value), self.sized_type()?))
    }

    fn invoke(&mut self) -> Fallible<Typed> {
        let (call, ty) = self.call(Tail::No)?;
        self.expect_word("to")?;
        let normal = self.label()?;
        self.expect_word("unwind")?;
        Ok((InstKind::Invoke { call, normal, unwind: self.label()? }, ty))
    }

    fn landing_pad(&mut self) -> Fallible<Typed> {
        let ty = self.sized_type()?;
        let (is_cleanup, mut clauses) = (self.eat_word("cleanup"), Vec::new());
        while let Some(clause) = self.eat_listed::<fn(_) -> _>(&[("catch", Clause::Catch), ("filter", Clause::Filter)])
        {
            clauses.push(clause(self.typed_constant()?));
        }
        if !is_cleanup && clauses.is_empty() {
            return Err(self.expected("`cleanup`, `catch` or `filter`"));
        }
        Ok((InstKind::LandingPad { is_cleanup, clauses }, ty))
    }

    fn indirect_branch(&mut self) -> Fallible<InstKind> {
        let address = self.operand(Instruction)?;
        typing::require_pointer(&self.module.types, "the address", address.ty)?;
        self.expect(b',')?;
        self.expect(b'[')?;
        let targets = self.list(b']', |parser| {
            let name = parser.peek();
            let block = parser.label()?;
            Ok((parser.block_number(parser.symbol, name), block))
        })?;
        Ok(InstKind::IndirectBr(address.value, targets))
    }

    fn phi(&mut self) -> Fallible<Typed> {
        let ty = self.sized_type()?;
        let mut entries = Vec::new();
        // A block without predecessors has phis without entries.
        let mut more = self.at(b'[');
        while more {
            self.expect(b'[')?;
            let value = self.value(ty)?;
            self.expect(b',')?;
            entries.push((value, self.block_reference()?));
            self.expect(b']')?;
            more = self.eat_operand_comma();
        }
        Ok((InstKind::Phi(entries), ty))
    }

    fn ret(&mut self, result: TypeId) -> Fallible<InstKind> {
        let start = self.token.span.start;
        let ty = self.ty()?;
        let types = &self.module.types;
        if ty != result {
            let (returned, declared) = (types.display(ty), types.display(result));
            let message = format!("this returns `{returned}`, but the function's result is `{declared}`");
            return Err(Fault::invalid(message).at(self.span_from(start)));
        }
        Ok(InstKind::Ret(if types[ty] == Type::Void { None } else { Some(self.value(ty)?) }))
    }

    fn label(&mut self) -> Fallible<BlockId> {
        self.expect_word("label")?;
        self.block_reference()
    }

    fn next_label(&mut self) -> Fallible<BlockId> {
        self.expect(b',')?;
        self.label()
    }

    fn branch(&mut self) -> Fallible<InstKind> {
        if self.at_word("label") || self.token.kind == TokenKind::Local {
            return Ok(InstKind::Br(self.label()?));
        }
        let condition = self.operand(Instruction)?;
        let boolean = self.intern(Type::Int(1));
        typing::require_same(&self.module.types, "the condition", condition.ty, boolean)?;
        Ok(InstKind::CondBr(condition.value, self.next_label()?, self.next_label()?))
    }

    fn switch(&mut self) -> Fallible<InstKind> {
        let Operand { value, ty } = self.operand(Instruction)?;
        typing::require_integer(&self.module.types, "the value of a `switch`", ty)?;
        let default = self.next_label()?;
        self.expect(b'[')?;
        let mut cases = Vec::new();
        let mut seen = FxHashSet::default();
        while !self.eat(b']') {
            let start = self.token.span.start;
            let case = self.typed_constant()?;
            let (constant, span) = (self.module.constant(case), self.span_from(start));
            typing::require_same(&self.module.types, "this case", constant.ty, ty).map_err(|fault| fault.at(span))?;
            if !matches!(constant.kind, ConstKind::Bits(_)) {
                return Err(Fault::invalid("a case of a `switch` must be a plain integer").at(span));
            }
            if !seen.insert(case) {
                return Err(Fault::invalid("this `switch` has a case for that value already").at(span));
            }
            cases.push((case, self.next_label()?));
        }
        Ok(InstKind::Switch { value, default, cases })
    }
}
