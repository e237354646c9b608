//! Atomic accesses. A run is one thread and an instruction is one step, so every ordering is met already.

use super::integer::{and, binary, compare, or, select, xor};
use super::integer_intrinsics::extreme;
use super::operations::{Evaluated, lanewise};
use super::{Memory, Run, Scalar, Stop, pointer};
use crate::IntPredicate::{Eq, Sgt, Slt, Uge, Ugt, Ult};
use crate::ieee::Operation;
use crate::{Atomic, AtomicAction as Action, BinaryOp, Flags, TypeId};
use std::cmp::Ordering::{Greater, Less};

impl Run<'_> {
    pub(super) fn atomic(&self, memory: &mut Memory, atomic: &Atomic) -> Evaluated {
        let mut operands = self.operands(memory, &atomic.operands)?;
        let (program, Some(at)) = (self.program, operands.first()) else { return Ok(Vec::new()) };
        let (ty, space) = (operands.get(1).map_or(self.context().ty, |value| value.ty), program.space(at.ty));
        let (address, natural) = (at.lanes[0].clone(), program.layout.store_size(&program.module.types, ty));
        let align = atomic.align.unwrap_or(natural);
        if atomic.action == Action::Store {
            return program.store(memory, space, &address, (ty, &operands[1].lanes), align).map(|()| Vec::new());
        }
        let mut result = program.load(memory, space, &address, ty, align)?;
        let new = match atomic.action {
            Action::Load => return Ok(result),
            Action::CompareSwap => {
                let is_expected = pointer::compare(
                    memory,
                    program.space(ty),
                    Eq,
                    Flags::default(),
                    &result[0],
                    &operands[1].lanes[0],
                );
                let is_kept = is_expected.decisive()? == 0;
                result.push(is_expected);
                if is_kept {
                    return Ok(result);
                }
                operands.swap_remove(2).lanes
            }
            action => {
                operands[0].lanes.clone_from(&result);
                lanewise(&operands, |pair| self.changed(action, ty, pair))?
            }
        };
        program.store(memory, space, &address, (ty, &new), align).map(|()| result)
    }

    /// `pair` is the old value and the operand.
    fn changed(&self, action: Action, ty: TypeId, pair: &[Scalar]) -> Result<Scalar, Stop> {
        let (old, value, flags, unit) = (&pair[0], &pair[1], Flags::default(), || self.context().unit(ty));
        let [zero, one] = [0u8, 1].map(|number| Scalar::new(old.width, number));
        let holds = |predicate, a, b| compare(predicate, flags, a, b, false);
        let difference = || binary(BinaryOp::Sub, flags, old, value);
        let new = match action {
            Action::Add => binary(BinaryOp::Add, flags, old, value)?,
            Action::Sub => difference()?,
            Action::And => and(old, value),
            Action::Nand => xor(&and(old, value), &binary(BinaryOp::Sub, flags, &zero, &one)?),
            Action::Or => or(old, value),
            Action::Xor => xor(old, value),
            Action::Max => extreme(Sgt, pair),
            Action::Min => extreme(Slt, pair),
            Action::UMax => extreme(Ugt, pair),
            Action::UMin => extreme(Ult, pair),
            Action::IncrementWrap => select(&holds(Uge, old, value), &zero, &binary(BinaryOp::Add, flags, old, &one)?),
            Action::DecrementWrap => {
                let wraps = or(&holds(Eq, old, &zero), &holds(Ugt, old, value));
                select(&wraps, value, &binary(BinaryOp::Sub, flags, old, &one)?)
            }
            Action::SubIfEnough => select(&holds(Uge, old, value), &difference()?, old),
            Action::SubSaturating => select(&holds(Uge, old, value), &difference()?, &zero),
            Action::FAdd => unit()?.arithmetic(Operation::Add, pair),
            Action::FSub => unit()?.arithmetic(Operation::Subtract, pair),
            Action::FMax | Action::FMaximum => unit()?.extreme(Greater, action == Action::FMaximum, pair),
            Action::FMin | Action::FMinimum => unit()?.extreme(Less, action == Action::FMinimum, pair),
            Action::Load | Action::Store | Action::Fence | Action::CompareSwap | Action::Swap => value.clone(),
        };
        Ok(new.poison_if(value.poison || old.poison && action != Action::Swap))
    }
}
