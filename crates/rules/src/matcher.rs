//! Tries a rule on a node. Nothing here allocates or formats, but for `reason` and `trace`.

use crate::evaluate::evaluate;
use crate::expression::{Expr, ROOT};
use crate::rule::Step;
use crate::{GuardTrace, Host, Kind, NodeId, Op, Ty, Variant};

pub(crate) const MAX_NAMES: usize = 24;

/// The values of a rule's names.
#[derive(Clone, Debug, Default)]
pub struct Bindings {
    values: [i64; MAX_NAMES],
    bound: u32,
    /// Which order of the pattern they come from.
    order: usize,
}

impl Bindings {
    /// Binds a name, or compares with what it holds already.
    pub(crate) fn bind(&mut self, slot: u8, value: i64) -> bool {
        if self.bound >> slot & 1 == 0 {
            self.bound |= 1 << slot;
            self.set(slot, value);
        }
        self.get(slot) == value
    }

    pub(crate) fn get(&self, slot: u8) -> i64 {
        self.values[usize::from(slot)]
    }

    pub(crate) fn set(&mut self, slot: u8, value: i64) {
        self.values[usize::from(slot)] = value;
    }

    pub(crate) fn node(&self, slot: u8) -> NodeId {
        NodeId(self.get(slot) as u32)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The pattern does not fit.
    Unmatched,
    /// The pattern fits, and the guard at this index fails. The checks on instructions count as the last guards.
    Failed(usize),
    Passed,
}

impl Variant {
    /// Leaves in `bindings` the order of the pattern that got farthest.
    #[inline]
    pub fn test(&self, host: &mut impl Host, node: NodeId, bindings: &mut Bindings) -> Verdict {
        if self.patterns.len() == 1 {
            self.test_order(0, host, node, bindings)
        } else {
            self.test_orders(host, node, bindings)
        }
    }

    fn test_orders(&self, host: &mut impl Host, node: NodeId, bindings: &mut Bindings) -> Verdict {
        let mut farthest: Option<(usize, usize)> = None;
        for order in 0..self.patterns.len() {
            match self.test_order(order, host, node, bindings) {
                Verdict::Passed => return Verdict::Passed,
                Verdict::Failed(step) if farthest.is_none_or(|(best, _)| step > best) => farthest = Some((step, order)),
                _ => {}
            }
        }
        match farthest {
            None => Verdict::Unmatched,
            Some((step, order)) if order + 1 == self.patterns.len() => Verdict::Failed(step),
            Some((_, order)) => self.test_order(order, host, node, bindings),
        }
    }

    fn test_order(&self, order: usize, host: &mut impl Host, node: NodeId, bindings: &mut Bindings) -> Verdict {
        (bindings.bound, bindings.order) = (1 << ROOT, order);
        bindings.set(ROOT, node.0.into());
        if !self.patterns[order].matches(host, node, bindings) {
            return Verdict::Unmatched;
        }
        for (index, step) in self.conditions.iter().enumerate() {
            match step {
                Step::Let(slot, expr) => bindings.set(*slot, evaluate(expr, host, bindings)),
                Step::When(guard) if evaluate(&guard.condition, host, bindings) == 0 => return Verdict::Failed(index),
                Step::Where(guard) if evaluate(&guard.condition, host, bindings) == 0 => return Verdict::Unmatched,
                Step::When(_) | Step::Where(_) => {}
            }
        }
        let lacking =
            self.instructions.iter().position(|needed| matches!(requirement(needed, host, bindings), Some((_, false))));
        lacking.map_or(Verdict::Passed, |index| Verdict::Failed(self.conditions.len() + index))
    }

    /// Builds the result of a rule that passed.
    pub fn apply(&self, host: &mut impl Host, bindings: &mut Bindings) -> NodeId {
        for (slot, expr) in &self.definitions {
            bindings.set(*slot, evaluate(expr, host, bindings));
        }
        crate::evaluate::result(&self.result, host, bindings)
    }

    /// The nodes below the root that the pattern took in.
    pub fn covered(&self, host: &impl Host, bindings: &Bindings) -> Vec<NodeId> {
        let mut found = Vec::new();
        self.patterns[bindings.order].covered(host, bindings.node(ROOT), &mut found);
        found
    }

    /// Why the guard that `test` has just stopped at failed; empty if none did.
    pub fn reason(&self, host: &mut impl Host, bindings: &Bindings, verdict: Verdict) -> String {
        let Verdict::Failed(index) = verdict else { return String::new() };
        let Some(Step::When(guard)) = self.conditions.get(index) else {
            let needed = self.instructions.get(index.wrapping_sub(self.conditions.len()));
            let lacked = needed.and_then(|needed| Some((needed.0, requirement(needed, host, bindings)?.0)));
            return lacked.map_or_else(String::new, |(op, feature)| [&mnemonic(host, op), " needs ", feature].concat());
        };
        guard.reason.spell(host, bindings)
    }

    /// What a rule that has been applied says of its result.
    pub fn remark(&self, host: &mut impl Host, bindings: &Bindings) -> Option<String> {
        self.remark.as_ref().map(|remark| remark.mention(host, bindings))
    }

    /// The guards that `test` has just tried, with the values they saw.
    pub fn trace(&self, host: &mut impl Host, bindings: &Bindings, verdict: Verdict) -> Vec<GuardTrace> {
        let failed = if let Verdict::Failed(index) = verdict { index } else { usize::MAX };
        let mut guards = Vec::new();
        for (index, step) in self.conditions.iter().enumerate() {
            let Step::When(guard) = step else { continue };
            let values =
                guard.probes.iter().map(|(text, kind, expr)| (text.clone(), spell(*kind, expr, host, bindings)));
            guards.push(GuardTrace {
                condition: guard.text.clone(),
                passed: index != failed,
                values: values.collect(),
            });
            if index == failed {
                return guards;
            }
        }
        for needed in &self.instructions {
            let Some((feature, passed)) = requirement(needed, host, bindings) else { continue };
            let (condition, as_written) =
                (format!("the target has {feature}"), format!("has({})", feature.to_ascii_lowercase()));
            if guards.iter().all(|guard| guard.condition != condition && guard.condition != as_written) {
                guards.push(GuardTrace {
                    condition,
                    passed,
                    values: vec![("instruction".to_owned(), mnemonic(host, needed.0))],
                });
            }
            if !passed {
                break;
            }
        }
        guards
    }
}

fn mnemonic(host: &impl Host, op: Op) -> String {
    host.vocabulary().op(op).name.split('.').next().unwrap_or_default().to_ascii_lowercase()
}

fn requirement(
    (op, ty): &(Op, Option<Expr>),
    host: &mut impl Host,
    bindings: &Bindings,
) -> Option<(&'static str, bool)> {
    let ty = ty.as_ref().map(|expr| Ty::unpack(evaluate(expr, host, bindings)));
    host.requirement(*op, ty, bindings.node(ROOT))
}

pub(crate) fn spell(kind: Kind, expr: &Expr, host: &mut impl Host, bindings: &Bindings) -> String {
    match (kind, evaluate(expr, host, bindings)) {
        (Kind::Node, node) => host.name(NodeId(node as u32)),
        (_, value) => host.vocabulary().spell(kind, value),
    }
}
