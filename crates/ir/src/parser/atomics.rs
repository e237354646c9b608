//! Reads atomic accesses and fences.

use super::operations::{Context::Instruction, Typed};
use super::{Parser, keywords};
use crate::fault::{Fallible, Fault};
use crate::verify::typing;
use crate::{Atomic, AtomicAction, InstKind, Ordering, Type, TypeId};

impl Parser<'_> {
    /// What follows the opcode, and for a load or a store the word `atomic`. `Swap` stands for any `atomicrmw`.
    pub(super) fn atomic(&mut self, mut action: AtomicAction) -> Fallible<Typed> {
        _ = action == AtomicAction::CompareSwap && self.eat_word("weak");
        let volatile = self.eat_word("volatile");
        if action == AtomicAction::Swap {
            let updates = &AtomicAction::WORDS[AtomicAction::Swap as usize..];
            let found = self.eat_listed(updates);
            action =
                found.ok_or_else(|| self.expected_one_of("an operation such as `add`", keywords::words(updates)))?;
        }
        let (operands, ty) = match action {
            AtomicAction::Fence => (Vec::new(), self.intern(Type::Void)),
            AtomicAction::Load => {
                let ty = self.sized_type()?;
                (vec![self.next_operand(Instruction)?], ty)
            }
            _ => {
                let mut operands = vec![self.operand(Instruction)?, self.next_operand(Instruction)?];
                operands.rotate_left(usize::from(action == AtomicAction::Store));
                let ty = operands[1].ty;
                if action == AtomicAction::CompareSwap {
                    operands.push(self.next_operand(Instruction)?);
                    typing::require_same(&self.module.types, "the new value", operands[2].ty, ty)?;
                }
                (operands, ty)
            }
        };
        if let Some(address) = operands.first() {
            typing::require_pointer(&self.module.types, "the address", address.ty)?;
            self.require_atomic_type(action, ty)?;
        }
        let scope = self.scope()?;
        let mut ordering = self.ordering()?;
        if action == AtomicAction::CompareSwap {
            ordering = ordering.and(self.ordering()?);
        }
        let align = if self.eat_operand_comma() { Some(self.alignment()?) } else { None };
        let result = match action {
            AtomicAction::Store => self.intern(Type::Void),
            AtomicAction::CompareSwap => {
                let fields = [ty, self.intern(Type::Int(1))].into();
                self.intern(Type::Struct { fields, packed: false })
            }
            _ => ty,
        };
        let operands = operands.iter().map(|operand| operand.value).collect();
        Ok((
            InstKind::Atomic(Box::new(Atomic { action, operands, ordering, scope, align, volatile, is_coarse: false })),
            result,
        ))
    }

    fn require_atomic_type(&self, action: AtomicAction, ty: TypeId) -> Fallible<()> {
        let types = &self.module.types;
        let only_moves = matches!(action, AtomicAction::Load | AtomicAction::Store | AtomicAction::Swap);
        let fits = match types[types.scalar(ty)] {
            Type::Int(bits) => bits >= 8 && bits.is_power_of_two() && !action.is_on_floats(),
            Type::Float(_) => only_moves || action.is_on_floats(),
            Type::Ptr { .. } => only_moves || action == AtomicAction::CompareSwap,
            _ => false,
        };
        if fits && types.lanes(ty).is_none_or(|lanes| lanes.is_power_of_two() && (only_moves || action.is_on_floats()))
        {
            return Ok(());
        }
        Err(Fault::invalid(format!("an atomic `{}` cannot work on `{}`", action.word(), types.display(ty))))
    }

    fn scope(&mut self) -> Fallible<Option<String>> {
        if self.eat_word("singlethread") {
            return Ok(Some("singlethread".to_owned()));
        }
        if !self.eat_word("syncscope") {
            return Ok(None);
        }
        self.expect(b'(')?;
        let name = self.string()?;
        self.expect(b')')?;
        Ok(Some(name).filter(|name| !name.is_empty()))
    }

    fn ordering(&mut self) -> Fallible<Ordering> {
        let found = self.eat_listed(&Ordering::WORDS);
        found.ok_or_else(|| self.expected_one_of("an ordering such as `seq_cst`", keywords::words(&Ordering::WORDS)))
    }
}
