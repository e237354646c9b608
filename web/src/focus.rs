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
    function: Option<String>,
    origins: Vec<Span>,
    /// Counted from the function's label.
    position: Option<usize>,
}

impl Focus {
    pub fn on_rule(rule: &str) -> Self {
        Self { rule: Some(rule.to_owned()), ..Self::default() }
    }

    pub fn of_scene(scene: &Scene) -> Self {
        let Scene { rule, function, position, .. } = scene.clone();
        Self { rule, function, origins: Vec::new(), position }
    }

    /// The decision of a rule on some IR, in whichever function that is.
    pub fn on_decision(rule: &str, origin: Option<Span>) -> Self {
        Self { origins: Vec::from_iter(origin), ..Self::on_rule(rule) }
    }

    pub fn within(self, scene: Scene) -> Scene {
        Scene { rule: self.rule, function: self.function, position: self.position, ..scene }
    }

    pub fn on(answer: &Answer, subject: Subject, rule: Option<String>) -> Self {
        let function = answer.function_of(subject);
        Self {
            rule,
            function: Some(answer.report.functions[function].name.clone()),
            origins: answer.origins(subject).to_vec(),
            position: answer.subjects_of(function).position(|other| other == subject),
        }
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
            let rule = answer.made_by(subject).map(|decision| answer.rule_of(decision).id.clone());
            assert_eq!(Focus::on(&answer, subject, rule).find(&answer), Some(subject));
        }
    }

    #[test]
    fn a_rule_is_followed_to_the_line_where_it_is_now_rejected() {
        let focus = Focus::on(&two_functions(), Subject::Instruction(3), Some("special".to_owned()));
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
