//! What the decisions behind an instruction say of its form, and how much of that its reason has room for.

use super::compose::{Composer, Level};
use super::sentence::shortened;
use crate::graph::FLOATING;
use crate::mir::Origin;
use smallvec::SmallVec;
use whyasm_ir::Arrange;
use whyasm_rules::{NodeId, RuleId, Stage};

/// A reason has at most so many characters, and so many remarks after its purpose.
pub(super) const MAX_LENGTH: usize = 240;
const MAX_REMARKS: usize = 2;
/// So deep and so wide a rule's result is searched for a constant.
const CONSTANT_DEPTH: u32 = 3;
const MAX_OPERANDS: usize = 4;

/// How much a remark deserves its room.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    /// What the IR amounts to, which is a part of the purpose.
    Insight,
    /// Why it is this instruction.
    Form,
    /// Why there is a sequence.
    Strategy,
    /// Another rewriting on the way.
    Step,
    /// What its notation means.
    Note,
    Background,
}

/// With the index of its decision, by which those that are chosen are put in order.
pub(super) type Remark = (Rank, u32, String);

impl Composer<'_> {
    /// A constant that is a part of a sequence is explained by that sequence.
    pub(super) fn strategy_of_user(&self, origin: Origin) -> Option<Remark> {
        let cx = self.cx;
        let is_constant = |node: &NodeId| cx.graph[*node].block == FLOATING;
        let (_, placing) = cx.makers(origin).last().filter(|made| made.1.subject.as_ref().is_some_and(is_constant))?;
        let levels = self.levels(*placing.covered.first().filter(|user| !is_constant(user))?);
        let remark_of = |index| Some((index, self.words(index)?.remark.clone().filter(|remark| !remark.is_empty())?));
        let sequences = levels.iter().rev().filter_map(|level| level.within);
        let (number, forms) = (cx.name_of(placing.subject?), cx.journal.lineage.forms(placing.subject?));
        let derivation = sequences.clone().filter_map(remark_of).find(|(_, remark)| remark.contains(&number));
        // One that the IR does not show has been brought in by a rule that rewrote its user.
        let forms: SmallVec<[NodeId; 4]> = forms.map(|form| form.0).collect();
        let takes_it = |node: Option<NodeId>| node.is_some_and(|node| self.reaches(node, &forms, CONSTANT_DEPTH));
        let brings_it = |&index: &u32| takes_it(self.decision(index).result) && !takes_it(self.decision(index).subject);
        let rewritings = levels[0].decisions.iter().copied().chain(sequences.rev());
        let invention = || rewritings.filter(brings_it).find_map(remark_of);
        derivation.or_else(invention).map(|(index, remark)| (Rank::Insight, index, remark))
    }

    fn reaches(&self, node: NodeId, targets: &[NodeId], depth: u32) -> bool {
        let mut operands = self.cx.graph[node].operands.iter().take(MAX_OPERANDS).filter(|_| depth > 0);
        targets.contains(&node) || operands.any(|&operand| self.reaches(operand, targets, depth - 1))
    }

    /// Says if the instruction, or the one that a constant is made for, is as it is only because a rule is off.
    pub(super) fn switched_off(&self, origin: Origin, own: Option<&Level>) -> Option<Remark> {
        let cx = self.cx;
        let user =
            cx.makers(origin).last().and_then(|made| made.1.covered.first().filter(|_| made.1.subject.is_some()));
        let takes_it = |index: &&u32| {
            own.is_some_and(|own| self.decision(**index).covered.iter().any(|node| own.forms.contains(node)))
        };
        let of_user = user
            .and_then(|&user| cx.journal.lineage.forms(user).find_map(|form| self.off.get(&form.0).filter(takes_it)));
        let &index = of_user.or_else(|| own?.forms.iter().find_map(|form| self.off.get(form)))?;
        let id = &cx.journal.settings.rulebook.set.rule(self.decision(index).rule).id;
        Some((Rank::Strategy, u32::MAX, format!("The rule {id} would change this, but is switched off.")))
    }

    /// What a decision says of this function, or else what its rule says of any.
    pub(super) fn general_remark(&self, index: u32) -> String {
        let said = self.words(index).and_then(|words| words.remark.clone());
        said.unwrap_or_else(|| self.cx.journal.settings.rulebook.set.rule(self.decision(index).rule).sentence.clone())
    }

    /// Each with the index of its decision.
    pub(super) fn remarks(&self, origin: Origin, later: &[u32], levels: &[Level]) -> Vec<Remark> {
        let is_said = |index| self.words(index).is_some_and(|words| words.remark.is_some());
        let has_purpose = |index| self.words(index).is_some_and(|words| words.purpose.is_some());
        let is_written = |index| self.cx.journal.settings.rulebook.set.rule(self.decision(index).rule).source.is_some();
        let has_say = |&&index: &&u32| is_said(index) || !has_purpose(index) && self.words(index).is_none();
        let rank = |index| if self.words(index).is_some_and(|words| words.is_note) { Rank::Note } else { Rank::Form };
        // Those with a result have built an operand, such as an address, which matters less than the instruction.
        let (of_operands, own): (Vec<u32>, Vec<u32>) =
            later.iter().filter(has_say).partition(|&&index| self.decision(index).result.is_some());
        let mut ranked: Vec<(Rank, u32)> = own.into_iter().map(|index| (rank(index), index)).collect();
        let is_remade = self.cx.makers(origin).any(|(index, _)| !has_purpose(index));
        let maker = levels.first().and_then(|level| self.cx.graph.source(level.forms[0]).maker).map(|maker| maker.0);
        let mut strategies = Vec::new();
        for (depth, level) in levels.iter().enumerate() {
            for &index in &level.decisions {
                let is_maker = Some(index) == maker;
                let rank = match depth {
                    0 if is_maker && is_remade => continue,
                    0 if is_maker && is_said(index) => Rank::Form,
                    0 if is_maker && !has_purpose(index) && levels.len() > 1 => Rank::Background,
                    0 if is_said(index) && self.decision(index).stage == Stage::Combine => Rank::Insight,
                    0 if is_said(index) || is_written(index) || is_maker && !has_purpose(index) => Rank::Step,
                    // The IR's own arithmetic has been changed, so its formula alone would puzzle.
                    _ if is_said(index)
                        && depth + 1 == levels.len()
                        && self.decision(index).stage == Stage::Combine =>
                    {
                        Rank::Strategy
                    }
                    _ if is_said(index) => Rank::Background,
                    _ => continue,
                };
                ranked.push((rank, index));
            }
            let is_unlabelled = depth == 0 && self.cx.journal.lineage.label(level.forms[0]).is_none();
            let is_telling = |&index: &u32| {
                is_said(index)
                    || is_unlabelled
                        && !has_purpose(index)
                        && (levels.len() > 1 || self.decision(index).result.is_none())
            };
            match level.within.filter(is_telling) {
                Some(index) if depth == 0 && Some(index) == maker && is_said(index) && !is_written(index) => {
                    ranked.push((Rank::Form, index));
                }
                within => strategies.extend(within.filter(|&index| !self.general_remark(index).is_empty())),
            }
        }
        ranked.extend(of_operands.into_iter().map(|index| (Rank::Step, index)));
        // A rule that is applied to its own result says the same again, of a part.
        let mut rules = SmallVec::<[RuleId; 4]>::new();
        strategies.reverse();
        strategies.retain(|&index| {
            let rule = self.decision(index).rule;
            let is_new = !rules.contains(&rule);
            rules.push(rule);
            is_new
        });
        // The outermost says why there is a sequence at all, and the innermost what this part of it is about.
        let is_end = |at: usize| at == 0 || at + 1 == strategies.len();
        ranked.extend(
            strategies
                .iter()
                .enumerate()
                .map(|(at, &index)| (if is_end(at) { Rank::Strategy } else { Rank::Background }, index)),
        );
        let remark =
            |(rank, index)| Some((rank, index, self.general_remark(index))).filter(|remark| !remark.2.is_empty());
        ranked.into_iter().filter_map(remark).collect()
    }

    /// The fullest purpose that leaves room for the most deserving remark, and then what else fits.
    pub(super) fn fit(&self, purposes: &[String], mut remarks: Vec<Remark>) -> String {
        let (cx, ir) = (self.cx, &self.cx.journal.ir);
        let finished = |text: &str| cx.sentence(text);
        remarks.retain(|remark| !remark.2.is_empty());
        remarks.arrange_by_key(|remark| remark.0);
        remarks.iter_mut().for_each(|remark| remark.2 = finished(&remark.2));
        let purposes: Vec<String> = purposes.iter().map(|purpose| finished(purpose)).collect();
        let join = |purpose: &str, remarks: &[&Remark]| {
            let mut ordered = remarks.to_vec();
            ordered.arrange_by_key(|remark| remark.1);
            let texts: Vec<&str> = [purpose].into_iter().chain(ordered.iter().map(|remark| &*remark.2)).collect();
            Some(ir.with_pointers(&texts.join(" "))).filter(|text| text.chars().count() <= MAX_LENGTH)
        };
        let best = Vec::from_iter(remarks.first().filter(|remark| remark.0 < Rank::Background));
        let with_best =
            || purposes.iter().take(purposes.len().max(2) - 1).find(|purpose| join(purpose, &best).is_some());
        // A step of a sequence, which names no user, may name its IR instruction briefly to say why there is a sequence.
        let both = Vec::from_iter(remarks.iter().take(MAX_REMARKS).filter(|remark| remark.0 <= Rank::Strategy));
        let with_both = purposes.iter().filter(|_| purposes.len() == 2).find(|purpose| join(purpose, &both).is_some());
        let with_best = with_both.filter(|_| !both.is_empty()).or_else(with_best);
        let Some(purpose) = with_best.or_else(|| purposes.iter().find(|purpose| join(purpose, &[]).is_some())) else {
            let last = purposes.last().map_or("", String::as_str);
            let mut openings = last.rmatch_indices(". ").map(|(end, _)| &last[..=end]).chain([last]);
            return openings.find_map(|opening| join(opening, &[])).unwrap_or_else(|| shortened(last, MAX_LENGTH));
        };
        let (mut chosen, mut why) = (Vec::new(), join(purpose, &[]).unwrap_or_default());
        for remark in &remarks {
            if chosen.len() == MAX_REMARKS || remark.0 == Rank::Background && !chosen.is_empty() {
                break;
            } else if chosen.iter().all(|other: &&Remark| other.2 != remark.2) {
                chosen.push(remark);
                match join(purpose, &chosen) {
                    Some(longer) => why = longer,
                    None => _ = chosen.pop(),
                }
            }
        }
        why
    }
}
