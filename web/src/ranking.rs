//! The order in which a line's decisions are shown, and which of them fold away.

use std::cmp::Reverse;
use std::collections::HashSet;

use whyasm_core::{Arrange, Outcome};

use crate::answer::{Answer, Subject};
use crate::focus::Focus;

/// A search can reject dozens of rules. Of a function's own, only the closest stay in sight.
const NEAR_MISSES_IN_SIGHT: usize = 3;

/// Indices of decisions. None is in two lists.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Ranking {
    /// From the IR down to the line.
    pub story: Vec<u32>,
    pub near_misses: Vec<u32>,
    /// One that would be folded, if the reader did not follow it.
    pub besides: Option<u32>,
    pub folded: Vec<u32>,
    /// The one in sight that is open at first: the reader's, or else the one that made the line.
    pub opened: Option<u32>,
}

impl Ranking {
    pub fn in_sight(&self) -> Vec<u32> {
        [&self.story, &self.near_misses, self.besides.as_slice()].concat()
    }
}

pub fn rank(answer: &Answer, subject: Subject, focus: &Focus) -> Ranking {
    let (made_by, mut folded) = (answer.made_by(subject), answer.decisions(subject).to_vec());
    folded.arrange_by_key(|&index| standing(answer, index));
    let (mut story, mut near_misses) = match subject {
        Subject::Function(_) => choices(answer, &folded),
        Subject::Instruction(index) => {
            let instruction = &answer.report.instructions[index];
            (instruction.story.clone(), instruction.near_misses.clone())
        }
    };
    story.extend(made_by.filter(|maker| !story.contains(maker)));
    // The way back from a switch stays in sight.
    near_misses.extend(folded.iter().filter(|&&index| answer.decision(index).outcome == Outcome::Off));
    near_misses.arrange_by_key(|&index| standing(answer, index));
    let mut seen = HashSet::new();
    for list in [&mut story, &mut near_misses, &mut folded] {
        list.retain(|&index| seen.insert(index));
    }

    let followed = focus.decision_among(answer, &[made_by.as_slice(), &story, &near_misses, &folded].concat());
    let unfolded = folded.iter().position(|&index| Some(index) == followed).map(|at| folded.remove(at));
    let besides = unfolded.filter(|&index| answer.decision(index).outcome == Outcome::Fired);
    near_misses.extend(unfolded.filter(|_| besides.is_none()));
    let opened = followed.or(made_by).or(story.first().or(near_misses.first()).copied());
    Ranking { story, near_misses, besides, folded, opened }
}

/// Of a function's own decisions, one for each rule that was a choice: those that fired, and the closest that did not.
fn choices(answer: &Answer, by_standing: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let mut rules = HashSet::new();
    let is_news = |&index: &u32| !is_routine(answer, index) && rules.insert(answer.decision(index).rule);
    let (mut fired, mut missed): (Vec<_>, Vec<_>) = by_standing
        .iter()
        .copied()
        .filter(is_news)
        .partition(|&index| answer.decision(index).outcome == Outcome::Fired);
    fired.arrange_by_key(|&it| it);
    missed.truncate(NEAR_MISSES_IN_SIGHT);
    (fired, missed)
}

/// Decisions from all over a module: what shaped the code, then what nearly did, and routine last.
pub fn sort_overview(answer: &Answer, decisions: &mut [u32]) {
    let is_miss = |index| !matches!(answer.decision(index).outcome, Outcome::Fired | Outcome::Off);
    decisions.arrange_by_key(|&index| (is_routine(answer, index), is_miss(index), standing(answer, index)));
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

    const DECISIONS: [Sketched; 8] = [
        ("maker", Fired, 0),
        ("first", Fired, 0),
        ("undone", Fired, 0),
        ("near", Rejected, 1),
        ("nearest", Rejected, 3),
        ("far", Rejected, 0),
        ("off", Off, 0),
        ("required-plain", Outranked, 1),
    ];

    /// The story, the near misses, what stands besides, what is folded, and what is open.
    fn ranked(answer: &Answer, subject: Subject, followed: Option<&str>) -> [String; 5] {
        let Ranking { story, near_misses, besides, folded, opened } =
            rank(answer, subject, &followed.map(Focus::on_rule).unwrap_or_default());
        [story, near_misses, Vec::from_iter(besides), folded, Vec::from_iter(opened)]
            .map(|list| list.iter().map(|&at| answer.rule_of(at).id.as_str()).collect::<Vec<_>>().join(" "))
    }

    fn of_instruction(followed: Option<&str>) -> [String; 5] {
        let mut answer = sketch::answer("f:\n\tadd", &[(1, &DECISIONS)]);
        let instruction = &mut answer.report.instructions[0];
        (instruction.story, instruction.near_misses) = (vec![1, 0], vec![3, 4, 6]);
        ranked(&answer, Subject::Instruction(0), followed)
    }

    #[test]
    fn the_story_keeps_its_order_the_closest_miss_leads_and_nothing_comes_twice() {
        assert_eq!(of_instruction(None), ["first maker", "off nearest near", "", "required-plain far undone", "maker"]);
    }

    #[test]
    fn the_followed_rule_is_in_sight_and_open_even_if_it_would_be_folded() {
        assert_eq!(of_instruction(Some("undone"))[2..], ["undone", "required-plain far", "undone"]);
        assert_eq!(of_instruction(Some("far"))[1..], ["off nearest near far", "", "required-plain undone", "far"]);
    }

    #[test]
    fn a_function_shows_its_choices_and_folds_its_routine() {
        let mut answer = sketch::answer("f:\n\tadd", &[(1, &DECISIONS)]);
        answer.report.functions[0].decisions = (0..DECISIONS.len() as u32).collect();
        let expected = ["maker first undone", "off nearest near", "", "required-plain far", "maker"];
        assert_eq!(ranked(&answer, Subject::Function(0), None), expected);
    }
}
