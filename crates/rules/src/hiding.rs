//! Finds a rule that can never fire because an earlier one takes everything it matches.

use crate::Variant;
use crate::pattern::{Pattern, Payload, Shape};
use crate::rule::Step;

impl Variant {
    /// Only a rule that cannot fail hides another: one with no guard and no instruction that a subtarget may lack.
    pub(crate) fn hides(&self, later: &Variant) -> bool {
        self.instructions.is_empty()
            && self.conditions.iter().all(|step| matches!(step, Step::Let(..)))
            && later.patterns.iter().all(|inner| self.patterns.iter().any(|outer| covers(outer, inner, &mut 0)))
    }
}

/// `named` collects the outer pattern's names: one that repeats is a condition, which may fail.
fn covers(outer: &Pattern, inner: &Pattern, named: &mut u32) -> bool {
    let is_new = |slot: u8, named: &mut u32| std::mem::replace(named, *named | 1 << slot) >> slot & 1 == 0;
    let types = outer.types.is_empty()
        || !inner.types.is_empty() && inner.types.iter().all(|&ty| outer.types.iter().any(|wider| wider.covers(ty)));
    types
        && outer.name.is_none_or(|slot| is_new(slot, named))
        && match (&outer.shape, &inner.shape) {
            (Shape::Any, _) | (Shape::Constant, Shape::Constant | Shape::Equal(_)) => true,
            (Shape::Equal(a), Shape::Equal(b)) => a == b,
            (
                Shape::Node { op, payload, operands, open },
                Shape::Node { op: inner_op, payload: inner_payload, operands: inner_operands, open: inner_open },
            ) => {
                op == inner_op
                    && match *payload {
                        Payload::Any => true,
                        Payload::Named(slot) => is_new(slot, named),
                        Payload::Equal(_) => payload == inner_payload,
                    }
                    && if *open {
                        operands.len() <= inner_operands.len()
                    } else {
                        !inner_open && operands.len() == inner_operands.len()
                    }
                    && operands.iter().zip(inner_operands).all(|(outer, inner)| covers(outer, inner, named))
            }
            _ => false,
        }
}
