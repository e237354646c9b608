//! The order in which a line's decisions are shown, and which of them fold away.

use std::cmp::Reverse;

use whyasm_core::Outcome;

use crate::answer::{Answer, Subject};
use crate::focus::Focus;

/// A search can reject dozens of rules. Only the closest stay in sight.
const NEAR_MISSES_IN_SIGHT: usize = 3;

/// Indices of decisions.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Ranking {
    pub leading: Vec<u32>,
    pub folded: Vec<u32>,
}

/// The rule that the reader follows, the rule that made the line, the near misses, then whatever else was a choice.
pub fn rank(answer: &Answer, subject: Subject, focus: &Focus) -> Ranking {
    let made_by = answer.made_by(subject);
    let mut decisions = answer.decisions(subject).to_vec();
    decisions.sort_by_key(|&index| (Some(index) != made_by, standing(answer, index)));
    let followed = focus.decision_among(answer, &decisions);
    if let Some(at) = decisions.iter().position(|&index| Some(index) == followed) {
        decisions[..=at].rotate_right(1);
    }

    let mut ranking = Ranking::default();
    let mut near_misses = 0;
    for index in decisions {
        let decision = answer.decision(index);
        let repeats = ranking.leading.iter().any(|&shown| answer.decision(shown).rule == decision.rule);
        let leads = match decision.outcome {
            _ if ranking.leading.is_empty() || Some(index) == made_by => true,
            _ if repeats || is_routine(answer, index) => false,
            Outcome::Off | Outcome::Fired => true,
            Outcome::Rejected | Outcome::Outranked => {
                near_misses += 1;
                near_misses <= NEAR_MISSES_IN_SIGHT
            }
        };
        if leads { &mut ranking.leading } else { &mut ranking.folded }.push(index);
    }
    ranking
}

/// Decisions from all over a module: what shaped the code, then what nearly did, and routine last.
pub fn sort_overview(answer: &Answer, decisions: &mut [u32]) {
    let is_miss = |index| !matches!(answer.decision(index).outcome, Outcome::Fired | Outcome::Off);
    decisions.sort_by_cached_key(|&index| (is_routine(answer, index), is_miss(index), standing(answer, index)));
}

pub fn is_routine(answer: &Answer, index: u32) -> bool {
    let decision = answer.decision(index);
    answer.rule_of(index).required
        && match decision.outcome {
            // That the plain lowering would have done as well is no news.
            Outcome::Fired | Outcome::Outranked => true,
            // Such a rule is the plain lowering of some other case, and was never close.
            Outcome::Rejected => !decision.guards.iter().any(|guard| guard.passed),
            Outcome::Off => false,
        }
}

fn standing(answer: &Answer, index: u32) -> (u8, Reverse<usize>, bool) {
    let (decision, rule) = (answer.decision(index), answer.rule_of(index));
    let (kind, closeness) = match decision.outcome {
        Outcome::Off => (0, 0),
        Outcome::Outranked => (1, 0),
        Outcome::Rejected => (2, decision.guards.iter().filter(|guard| guard.passed).count()),
        Outcome::Fired => (3, 0),
    };
    // Of two misses that came as close, the optional rule is the improvement that was lost.
    (kind, Reverse(closeness), rule.required)
}

#[cfg(test)]
mod tests {
    use whyasm_core::Outcome::{Fired, Off, Outranked, Rejected};

    use super::*;
    use crate::sketch::{self, Sketched};

    fn ranked(decisions: &[Sketched], followed: Option<&str>) -> [String; 2] {
        let answer = sketch::answer("f:\n\tadd", &[(1, decisions)]);
        let Ranking { leading, folded } =
            rank(&answer, Subject::Instruction(0), &followed.map(Focus::on_rule).unwrap_or_default());
        [leading, folded]
            .map(|list| list.iter().map(|&at| answer.rule_of(at).id.as_str()).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn the_maker_and_the_closest_misses_lead_and_routine_folds_away() {
        let decisions = [
            ("required-maker", Fired, 0),
            ("required-routine", Fired, 0),
            ("choice", Fired, 0),
            ("far", Rejected, 0),
            ("near", Rejected, 1),
            ("nearest", Rejected, 3),
            ("nearest", Rejected, 3),
            ("nearer", Rejected, 2),
            ("off", Off, 0),
        ];
        let expected = ["required-maker off nearest nearer near choice", "nearest far required-routine"];
        assert_eq!(ranked(&decisions, None), expected);
    }

    #[test]
    fn a_required_rule_that_was_outranked_or_failed_at_once_is_no_near_miss() {
        let decisions = [
            ("maker", Fired, 0),
            ("required-other", Rejected, 0),
            ("required-close", Rejected, 1),
            ("required-plain", Outranked, 1),
        ];
        assert_eq!(ranked(&decisions, None), ["maker required-close", "required-plain required-other"]);
    }

    #[test]
    fn the_followed_rule_leads_even_if_it_is_routine() {
        let decisions = [("maker", Fired, 0), ("required-routine", Fired, 0)];
        assert_eq!(ranked(&decisions, Some("required-routine")), ["required-routine maker", ""]);
    }
}
