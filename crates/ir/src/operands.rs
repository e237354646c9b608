//! Walks over the values and blocks that an instruction mentions.

use crate::{Atomic, BlockId, Call, InstKind, Value};

/// One list of where operands stand, for both shared and mutable references.
macro_rules! visit_operands {
    ($kind:expr, $visit:ident, $iter:ident, $unbox:ident) => {
        match $kind {
            InstKind::FNeg(value)
            | InstKind::Freeze(value)
            | InstKind::Cast(_, value)
            | InstKind::ExtractValue { aggregate: value, .. }
            | InstKind::Alloca { count: Some(value), .. }
            | InstKind::Load { address: value, .. }
            | InstKind::Ret(Some(value))
            | InstKind::VaArg(value)
            | InstKind::Resume(value)
            | InstKind::IndirectBr(value, _)
            | InstKind::CondBr(value, ..)
            | InstKind::Switch { value, .. } => $visit(value),
            InstKind::Binary(_, first, second)
            | InstKind::ICmp(_, first, second)
            | InstKind::FCmp(_, first, second)
            | InstKind::ExtractElement { vector: first, index: second }
            | InstKind::ShuffleVector { first, second, .. }
            | InstKind::InsertValue { aggregate: first, element: second, .. }
            | InstKind::Store { value: first, address: second, .. } => [first, second].into_iter().for_each($visit),
            InstKind::Select(first, second, third)
            | InstKind::InsertElement { vector: first, element: second, index: third } => {
                [first, second, third].into_iter().for_each($visit)
            }
            InstKind::GetElementPtr { base, indices, .. } => [base].into_iter().chain(indices).for_each($visit),
            InstKind::Phi(entries) => entries.$iter().for_each(|(value, _)| $visit(value)),
            InstKind::Atomic(atomic) => {
                let Atomic { operands, .. } = atomic.$unbox();
                operands.$iter().for_each($visit)
            }
            InstKind::Call(call) | InstKind::Invoke { call, .. } => {
                let Call { callee, args, .. } = call.$unbox();
                [callee].into_iter().chain(args).for_each($visit)
            }
            InstKind::Alloca { count: None, .. } | InstKind::LandingPad { .. } => {}
            InstKind::Ret(None) | InstKind::Br(_) | InstKind::Unreachable => {}
        }
    };
}

macro_rules! visit_successors {
    ($kind:expr, $visit:ident, $iter:ident) => {
        match $kind {
            InstKind::Br(target) => $visit(target),
            InstKind::CondBr(_, taken, not_taken) => [taken, not_taken].into_iter().for_each($visit),
            InstKind::Invoke { normal, unwind, .. } => [normal, unwind].into_iter().for_each($visit),
            InstKind::IndirectBr(_, targets) => targets.$iter().map(|(_, target)| target).for_each($visit),
            InstKind::Switch { default, cases, .. } => {
                [default].into_iter().chain(cases.$iter().map(|(_, target)| target)).for_each($visit)
            }
            _ => {}
        }
    };
}

impl InstKind {
    pub fn is_terminator(&self) -> bool {
        matches!(self, Self::Ret(_) | Self::Br(_) | Self::CondBr(..) | Self::Switch { .. } | Self::Unreachable)
            || matches!(self, Self::Invoke { .. } | Self::Resume(_) | Self::IndirectBr(..))
    }

    /// Visits the operands in source order. The constants of a switch's cases are not among them.
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        let mut visit = |value: &Value| visit(*value);
        visit_operands!(self, visit, iter, as_ref);
    }

    /// Visits the target of every edge, so a block may come more than once.
    pub fn for_each_successor(&self, mut visit: impl FnMut(BlockId)) {
        let mut visit = |block: &BlockId| visit(*block);
        visit_successors!(self, visit, iter);
    }

    pub(crate) fn update_operands(&mut self, mut update: impl FnMut(&mut Value)) {
        visit_operands!(self, update, iter_mut, as_mut);
    }

    /// Visits the successors of a terminator, and the predecessors that a phi names.
    pub(crate) fn update_blocks(&mut self, mut update: impl FnMut(&mut BlockId)) {
        match self {
            Self::Phi(entries) => entries.iter_mut().for_each(|(_, block)| update(block)),
            _ => visit_successors!(self, update, iter_mut),
        }
    }
}
