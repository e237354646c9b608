//! Reductions of a vector to one value.

use super::{Built, Translator};
use crate::graph::{Predicate, op};
use crate::target::Machinery;
use whyasm_ir::Flags;
use whyasm_rules::{NodeId, Op, Ty, pass_rules};

pass_rules! {
    BITS = optional Build "build.reduce.bits" "Truth values are reduced by gathering them into the bits of an integer and testing that.";
    TREE = optional Build "build.reduce.tree" "A reduction that may be regrouped combines the two halves of the vector until one lane is left."
        llvm "llvm::getShuffleReduction in Transforms/Utils/LoopUtils.cpp";
}

impl<T: Machinery> Translator<'_, '_, T> {
    /// `start` is the value that a float sum or product starts from.
    pub(super) fn reduce(&mut self, op: Op, flags: Flags, start: Option<NodeId>, mut vector: NodeId) -> NodeId {
        let ty = self.type_at(vector);
        if ty.bits == 1 && self.cx.decide(self.cx.attempt(&BITS, None)).is_some() {
            return self.reduce_bits(op, vector);
        }
        let payload =
            if ty.is_float() && start.is_none() { (flags.0 & (Flags::NNAN.0 | Flags::NSZ.0)).into() } else { 0 };
        let may_regroup = start.is_none() || flags.has(Flags::REASSOC);
        let attempt = self.cx.attempt(&TREE, None).guard("the order of the lanes does not matter", may_regroup, || {
            if may_regroup {
                "it does not".into()
            } else {
                "floats round at each step, and the call is not marked reassoc".into()
            }
        });
        let attempt = attempt.remarking(|| {
            "Each round combines the upper half of the lanes with the lower half, until one is left.".to_owned()
        });
        let mut scalars: Vec<NodeId> = start.into_iter().collect();
        if self.cx.decide(attempt).is_some() {
            while let count @ 2.. = self.type_at(vector).lanes() {
                scalars.extend((count % 2 == 1).then(|| self.cx.extract(vector, count - 1)));
                let halves = [0, count / 2].map(|first| {
                    let (first_new, half) =
                        (self.cx.graph.node_count(), self.half_for_reduction(vector, first, count / 2));
                    let role = || match first {
                        0 => format!("the lower {} of {count} lanes", count / 2),
                        _ => format!("the upper {} of {count} lanes, moved down to meet the others", count / 2),
                    };
                    self.cx.name_part(half, first_new, role);
                    half
                });
                let (ty, role) = (self.type_at(halves[0]), || match count / 2 {
                    1 => "the last round's result, in lane 0".to_owned(),
                    left => format!("the {left}-lane partial result, from {count} lanes"),
                });
                vector = self.cx.as_part(role, |cx| cx.make(op, ty, payload, &halves));
                if count / 2 == 1 {
                    let role = || "the reduced value, taken out of lane 0".to_owned();
                    scalars.push(self.cx.as_part(role, |cx| cx.extract(vector, 0)));
                    return self.chain(op, payload, &scalars);
                }
            }
        }
        scalars.extend((0..self.type_at(vector).lanes()).map(|lane| self.cx.extract(vector, lane)));
        self.chain(op, payload, &scalars)
    }

    /// Soft floats are computed one at a time in any case, so their lanes are taken in order.
    pub(super) fn reduce_soft(&mut self, op: Op, ty: Ty, start: Option<NodeId>, vector: NodeId) -> Built<NodeId> {
        let scalars: Vec<_> = start.into_iter().chain((0..ty.lanes()).map(|at| self.cx.extract(vector, at))).collect();
        scalars[1..].iter().try_fold(scalars[0], |all, &next| self.float_operation(op, ty.lane(), &[all, next]))
    }

    /// The last step stays in a vector of two lanes, as a vector of one would be taken out of its register first.
    fn half_for_reduction(&mut self, vector: NodeId, first: u32, count: u32) -> NodeId {
        let ty = self.type_at(vector);
        if count > 1 {
            self.cx.slice(vector, first, count)
        } else {
            self.cx.gather(ty.with_lanes(2), &[Some((vector, first)), None])
        }
    }

    fn chain(&mut self, op: Op, payload: i64, scalars: &[NodeId]) -> NodeId {
        scalars[1..].iter().fold(scalars[0], |all, &next| self.cx.make(op, self.type_at(all), payload, &[all, next]))
    }

    fn reduce_bits(&mut self, op: Op, vector: NodeId) -> NodeId {
        let ty = Ty::int(self.type_at(vector).lanes());
        let bits = self.cx.cast(op::BITCAST, ty, vector);
        match op {
            op::AND | op::MUL | op::UMIN | op::SMAX => self.cx.compare_with(Predicate::EQ, bits, -1),
            op::OR | op::UMAX | op::SMIN => self.cx.compare_with(Predicate::NE, bits, 0),
            _ => {
                let count = self.cx.cast(op::CTPOP, ty, bits);
                self.cx.cast(op::TRUNC, Ty::BOOL, count)
            }
        }
    }
}
