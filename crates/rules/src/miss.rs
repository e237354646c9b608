//! Why a rule does not fit a node: the first place where its pattern or a guard fails.

use crate::evaluate::evaluate;
use crate::expression::ROOT;
use crate::matcher::spell;
use crate::pattern::{Pattern, Payload, Shape};
use crate::rule::Step;
use crate::{Bindings, GuardTrace, Host, Kind, NodeId, Outcome, RuleId, Variant, Verdict};

#[derive(Clone, Debug)]
pub struct Miss {
    /// How many tests passed before the one that failed.
    pub progress: usize,
    pub obstacle: Obstacle,
    pub reason: String,
    pub guards: Vec<GuardTrace>,
}

/// Where a rule came closest.
#[derive(Clone, Debug)]
pub struct Stop {
    pub rule: RuleId,
    /// The index of the IR instruction that was being lowered.
    pub origin: Option<u32>,
    pub miss: Miss,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Pattern,
    /// The pattern fits, but another rule took the node before this one had its turn.
    EarlierRule,
    /// The pattern fits, and the last of the guards failed.
    Guard,
    /// The pattern fits and every guard passed, with this outcome.
    Passed(Outcome),
}

/// Outweighs the progress of any pattern that does not fit.
const WHOLE_PATTERN: usize = 1 << 16;

impl Miss {
    /// It is closer than any pattern that does not fit, and less so than a rule that was tried on all of its pattern.
    pub fn forestalled(reason: String) -> Self {
        Self { progress: WHOLE_PATTERN - 1, obstacle: Obstacle::EarlierRule, reason, guards: Vec::new() }
    }
}

impl Variant {
    /// Whether the pattern alone fits. No condition is evaluated, so this may be asked at any stage.
    pub fn fits(&self, host: &impl Host, node: NodeId) -> bool {
        self.patterns.iter().any(|pattern| pattern.fit(host, node, "", &mut Bindings::default(), &mut 0).is_ok())
    }

    /// In the order of the pattern that gets farthest. Absent if the rule would fire.
    pub fn miss(&self, host: &mut impl Host, node: NodeId) -> Option<Miss> {
        let mut bindings = Bindings::default();
        match self.test(host, node, &mut bindings) {
            Verdict::Passed => None,
            verdict @ Verdict::Failed(step) => {
                let (guards, reason) = (self.trace(host, &bindings, verdict), self.reason(host, &bindings, verdict));
                Some(Miss { progress: 2 * WHOLE_PATTERN + step, obstacle: Obstacle::Guard, reason, guards })
            }
            Verdict::Unmatched => {
                let misses = self.patterns.iter().rev().filter_map(|pattern| self.misfit(pattern, host, node));
                misses.max_by_key(|miss| miss.progress)
            }
        }
    }

    /// For a node on which it has no miss. That is closer than any, and the more so the nearer it came to firing.
    pub fn passed(&self, host: &mut impl Host, node: NodeId, outcome: Outcome, reason: String) -> Miss {
        let mut bindings = Bindings::default();
        let verdict = self.test(host, node, &mut bindings);
        let nearness = usize::from(outcome == Outcome::Off) + 2 * usize::from(outcome == Outcome::Fired);
        let guards = self.trace(host, &bindings, verdict);
        Miss { progress: 3 * WHOLE_PATTERN + nearness, obstacle: Obstacle::Passed(outcome), reason, guards }
    }

    fn misfit(&self, pattern: &Pattern, host: &mut impl Host, node: NodeId) -> Option<Miss> {
        let (mut bindings, mut progress) = (Bindings::default(), 0);
        bindings.bind(ROOT, node.0.into());
        if let Err(reason) = pattern.fit(host, node, "", &mut bindings, &mut progress) {
            return Some(Miss { progress, obstacle: Obstacle::Pattern, reason, guards: Vec::new() });
        }
        for (index, step) in self.conditions.iter().enumerate() {
            match step {
                Step::Let(slot, expr) => bindings.set(*slot, evaluate(expr, host, &bindings)),
                Step::Where(guard) if evaluate(&guard.condition, host, &bindings) == 0 => {
                    let probe =
                        |(text, kind, expr): &(String, Kind, _)| (text.clone(), spell(*kind, expr, host, &bindings));
                    let values = guard.probes.iter().map(probe).collect();
                    return Some(Miss {
                        progress: WHOLE_PATTERN + index,
                        obstacle: Obstacle::Pattern,
                        reason: Some(guard.reason.spell(host, &bindings))
                            .filter(|reason| !reason.is_empty())
                            .unwrap_or_else(|| format!("the pattern holds only where `{}`", guard.text)),
                        guards: vec![GuardTrace { condition: guard.text.clone(), passed: false, values }],
                    });
                }
                Step::Where(_) | Step::When(_) => {}
            }
        }
        None
    }
}

impl Pattern {
    /// Takes the tests of `matches`, and puts the first that fails into words. `place` says where in the pattern.
    fn fit(
        &self,
        host: &impl Host,
        node: NodeId,
        place: &str,
        bindings: &mut Bindings,
        progress: &mut usize,
    ) -> Result<(), String> {
        let (vocabulary, name) = (host.vocabulary(), host.name(node));
        let wants = |wanted: &str, found: &str| Err(format!("the pattern wants {wanted}{place}, but {found}"));
        let own_op = &vocabulary.op(host.op(node)).name;
        if let Shape::Node { op, .. } = self.shape {
            if host.op(node) != op {
                let found = match host.constant(node) {
                    Some(_) => format!("finds the constant `{name}`"),
                    None => format!("`{name}` comes from `{own_op}`"),
                };
                return wants(&format!("`{}`", vocabulary.op(op).name), &found);
            }
            *progress += 1;
        }
        if !self.types.is_empty() && !self.types.iter().any(|pattern| pattern.matches(host.ty(node))) {
            let types: Vec<_> = self.types.iter().map(|pattern| format!("`{pattern}`")).collect();
            return wants(&format!("the type {}", types.join(" or ")), &format!("`{name}` is `{}`", host.ty(node)));
        }
        // That a bare name fits anything is no progress, or the swapped order would always seem the closer.
        *progress += usize::from(!self.types.is_empty() || !matches!(self.shape, Shape::Any));
        match &self.shape {
            Shape::Any => {}
            Shape::Constant if host.constant(node).is_some() => {}
            Shape::Constant => return wants("a constant", &format!("finds `{name}`")),
            Shape::Equal(value) if host.constant(node) == Some(crate::sign_extended(*value, host.ty(node).bits)) => {}
            Shape::Equal(value) => return wants(&format!("the constant {value}"), &format!("finds `{name}`")),
            Shape::Node { op, payload, operands, open } => {
                let spelt = |value| vocabulary.spell(vocabulary.op(*op).payload.unwrap_or(Kind::Int), value);
                let wanted = match *payload {
                    Payload::Named(slot) if !bindings.bind(slot, host.payload(node)) => Some(bindings.get(slot)),
                    Payload::Equal(value) if host.payload(node) != value => Some(value),
                    _ => None,
                };
                if let Some(wanted) = wanted {
                    let found = format!("`{name}` has `{}`", spelt(host.payload(node)));
                    return wants(&format!("`{own_op} {}`", spelt(wanted)), &found);
                }
                let found = host.operands(node);
                if found.len() < operands.len() || !open && found.len() > operands.len() {
                    return wants(&format!("{} operands", operands.len()), &format!("`{name}` has {}", found.len()));
                }
                for (index, (pattern, &operand)) in operands.iter().zip(found).enumerate() {
                    pattern.fit(
                        host,
                        operand,
                        &format!(" as operand {} of `{own_op}`", index + 1),
                        bindings,
                        progress,
                    )?;
                }
            }
        }
        match self.name {
            Some(slot) if !bindings.bind(slot, node.0.into()) => {
                wants(&format!("`{}` again", host.name(bindings.node(slot))), &format!("finds `{name}`"))
            }
            _ => Ok(()),
        }
    }
}
