//! What the reader is looking at, in terms that outlast one report.
//!
//! Another target or a switched rule changes every index, yet the reader wants to see what became of the same
//! decision. So each new report is searched for the line that is most like the chosen one.

use std::cmp::Reverse;

use whyasm_core::{Scene, Span};

use crate::answer::{Answer, Subject};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Focus {
    /// The ID of the rule whose decision was opened last.
    pub rule: Option<String>,
    /// Which of that rule's decisions, as it may have several on one line.
    decision: Option<usize>,
    pub function: Option<String>,
    origins: Vec<Span>,
    /// Counted from the function's label.
    position: Option<usize>,
}

impl Focus {
    pub fn on_rule(rule: &str) -> Self {
        Self { rule: Some(rule.to_owned()), ..Self::default() }
    }

    pub fn on_function(name: String) -> Self {
        Self { function: Some(name), ..Self::default() }
    }

    pub fn of_scene(scene: &Scene) -> Self {
        let Scene { rule, decision, function, position, .. } = scene.clone();
        Self { rule, decision, function, origins: Vec::new(), position }
    }

    /// The decision of a rule on some IR, in whichever function that is.
    pub fn on_decision(rule: &str, origin: Option<Span>) -> Self {
        Self { origins: Vec::from_iter(origin), ..Self::on_rule(rule) }
    }

    pub fn within(self, scene: Scene) -> Scene {
        Scene { rule: self.rule, decision: self.decision, function: self.function, position: self.position, ..scene }
    }

    pub fn on(answer: &Answer, subject: Subject) -> Self {
        let function = answer.function_of(subject);
        Self {
            function: Some(answer.report.functions[function].name.clone()),
            origins: answer.origins(subject).to_vec(),
            position: answer.subjects_of(function).position(|other| other == subject),
            ..Self::default()
        }
    }

    pub fn with_rule(self, rule: String) -> Self {
        Self { rule: Some(rule), decision: None, ..self }
    }

    pub fn with_decision(self, answer: &Answer, index: Option<u32>) -> Self {
        let rule = index.map(|index| answer.rule_of(index).id.clone());
        let decision = rule.as_ref().and_then(|rule| answer.taken_by(rule).position(|other| Some(other) == index));
        Self { rule, decision, ..self }
    }

    pub fn decision(&self, answer: &Answer) -> Option<u32> {
        answer.taken_by(self.rule.as_ref()?).nth(self.decision?)
    }

    /// The very decision if it is among these, or else the first of its rule.
    pub fn decision_among(&self, answer: &Answer, decisions: &[u32]) -> Option<u32> {
        let is_followed = |index: &u32| Some(&answer.rule_of(*index).id) == self.rule.as_ref();
        self.decision(answer).filter(|index| decisions.contains(index)).or(decisions.iter().copied().find(is_followed))
    }

    pub fn find(&self, answer: &Answer) -> Option<Subject> {
        let functions = &answer.report.functions;
        let named = functions.iter().position(|function| Some(&function.name) == self.function.as_ref());
        let searched = named.map_or(0..functions.len(), |function| function..function + 1);
        let position = named.and(self.position);
        let is_followed = |decision: u32| Some(&answer.rule_of(decision).id) == self.rule.as_ref();
        // A focus on another text, such as the one before a paste, says nothing about this one.
        let applies = named.is_some() || self.function.is_none();
        let likeness = |&(at, subject): &(usize, Subject)| {
            (
                applies && answer.decisions(subject).iter().any(|&decision| is_followed(decision)),
                matches!(subject, Subject::Function(_)) == (position == Some(0)),
                applies && answer.origins(subject).iter().any(|origin| self.origins.contains(origin)),
                Reverse(position.map(|position| position.abs_diff(at))),
                applies && answer.made_by(subject).is_some_and(is_followed),
                Reverse(answer.line(subject)),
            )
        };
        let candidates = searched.flat_map(|function| answer.subjects_of(function).enumerate());
        candidates.max_by_key(likeness).map(|(_, subject)| subject)
    }
}

#[cfg(test)]
mod tests {
    use whyasm_core::Outcome::{Fired, Rejected};

    use super::*;
    use crate::sketch;

    fn two_functions() -> Answer {
        let (plain, special) = (&[("plain", Fired, 0)][..], &[("special", Fired, 0)][..]);
        sketch::answer("f:\n\ta\ng:\n\tb\n\tb\n\tc", &[(1, plain), (3, plain), (4, plain), (5, special)])
    }

    #[test]
    fn a_chosen_line_is_found_again_in_the_same_report() {
        let answer = two_functions();
        for subject in (0..2).flat_map(|function| answer.subjects_of(function)) {
            let focus = Focus::on(&answer, subject).with_decision(&answer, answer.made_by(subject));
            assert_eq!(focus.find(&answer), Some(subject));
        }
    }

    #[test]
    fn a_scene_tells_two_decisions_of_one_rule_on_one_line_apart() {
        let answer = sketch::answer("f:\n\ta", &[(1, &[("twice", Fired, 0), ("twice", Rejected, 0)])]);
        for index in [0, 1] {
            let scene = Focus::default().with_decision(&answer, Some(index)).within(Scene::default());
            assert_eq!(Focus::of_scene(&scene).decision_among(&answer, &[0, 1]), Some(index));
        }
    }

    #[test]
    fn a_rule_is_followed_to_the_line_where_it_is_now_rejected() {
        let focus = Focus::on(&two_functions(), Subject::Instruction(3)).with_rule("special".to_owned());
        let (plain, missed) = (&[("plain", Fired, 0)][..], &[("plain", Fired, 0), ("special", Rejected, 0)][..]);
        let next = sketch::answer("f:\n\ta\ng:\n\td\n\tb\n\tb", &[(1, missed), (3, missed), (4, plain), (5, plain)]);
        assert_eq!(focus.find(&next), Some(Subject::Instruction(1)));
    }

    #[test]
    fn an_example_opens_on_its_rule_and_other_text_on_its_first_instruction() {
        assert_eq!(Focus::on_rule("special").find(&two_functions()), Some(Subject::Instruction(3)));
        assert_eq!(Focus::default().find(&two_functions()), Some(Subject::Instruction(0)));
        assert_eq!(Focus::default().find(&sketch::answer("", &[])), None);
    }
}
