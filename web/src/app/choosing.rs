//! Choosing and pointing at IR, lines and decisions.

use std::rc::Rc;

use whyasm_core::{CodeView, SideView, Span};

use super::App;
use crate::answer::{Subject, overlap};
use crate::document::Change;
use crate::focus::Focus;
use crate::pointing::{Lit, Pointed};
use crate::ranking::rank;

impl App {
    pub(crate) fn subject(&self) -> Option<Subject> {
        self.chosen.as_ref().map(|(subject, _)| *subject)
    }

    /// The decision that the reader opened last, or else the chosen line's first.
    pub(crate) fn followed_decision(&self) -> Option<u32> {
        let (answer, (subject, ranking)) = (self.answer.as_ref()?, self.chosen.as_ref()?);
        let is_followed = |index: &&u32| Some(&answer.rule_of(**index).id) == self.focus.rule.as_ref();
        ranking.leading.iter().chain(answer.decisions(*subject)).find(is_followed).or(ranking.leading.first()).copied()
    }

    /// Chooses the line of a new answer that is most like the last.
    pub(super) fn find_focus(&mut self) {
        let Some(answer) = &self.answer else { return };
        let ranked = |subject| (subject, Rc::new(rank(answer, subject, self.focus.rule.as_deref())));
        self.chosen = self.focus.find(answer).filter(|&subject| answer.has(subject)).map(ranked);
        self.cues.reveal_line += u32::from(!self.typing);
        self.cues.reveal_source += u32::from(!self.typing);
    }

    /// Says whether anything looks different.
    pub(super) fn point(&mut self, pointed: Option<Pointed>) -> bool {
        let lit = pointed.zip(self.current_answer()).map(|(pointed, answer)| Lit::by(pointed, answer));
        let lit = Rc::new(lit.unwrap_or_default());
        *std::mem::replace(&mut self.lit, lit) != *self.lit
    }

    pub(super) fn choose(&mut self, subject: Subject, rule: Option<String>) {
        let Some(answer) = self.answer.as_ref().filter(|answer| answer.has(subject)) else { return };
        let ranking = rank(answer, subject, rule.as_deref());
        let rule = ranking.leading.first().map(|&decision| answer.rule_of(decision).id.clone());
        if self.subject().map(|old| answer.function_of(old)) != Some(answer.function_of(subject)) {
            self.scene.input.arguments.clear();
        }
        self.focus = Focus::on(answer, subject, rule);
        self.chosen = Some((subject, Rc::new(ranking)));
        self.scene.asked_at = None;
        self.cues.chose += 1;
        self.cues.reveal_line += 1;
        self.cues.reveal_source += 1;
    }

    pub(super) fn choose_source(&mut self, line: usize) {
        let Some(answer) = self.current_answer().cloned() else { return };
        let line = answer.places.line(line);
        // The instruction that a rule made of this very line says more than a copy, or one that only took it in.
        let is_own = |subject: &Subject| {
            let maker = answer.made_by(*subject).map(|decision| answer.decision(decision));
            maker.is_some_and(|maker| {
                !maker.after.is_empty() && maker.origins.iter().any(|&origin| overlap(origin, line))
            })
        };
        let label = answer.report.functions.iter().position(|function| overlap(function.span, line));
        let found = answer.made_of(line).find(is_own).or(answer.made_of(line).next()).or(label.map(Subject::Function));
        if let Some(subject) = found.filter(|&subject| Some(subject) != self.subject()) {
            let scrolled = self.cues.reveal_source;
            self.choose(subject, None);
            self.cues.reveal_source = scrolled;
        }
        let text = line.text(&answer.request.source);
        self.scene.asked_at = Some(line.end - text.trim_start().len() as u32).filter(|&at| at < line.end);
    }

    pub(super) fn choose_decision(&mut self, decision: u32) {
        let Some(answer) = self.answer.clone() else { return };
        if let Some(subject) = answer.shaped_by(decision).next() {
            self.choose(subject, Some(answer.rule_of(decision).id.clone()));
        }
    }

    pub(super) fn follow(&mut self, rule: String) {
        self.focus = match self.answer.as_ref().zip(self.subject()) {
            Some((answer, subject)) => Focus::on(answer, subject, Some(rule)),
            None => Focus::on_rule(&rule),
        };
    }

    pub(super) fn visit(&mut self, preset: String, rule: &str, origin: Option<Span>) {
        (self.scene.code, self.scene.side) = (CodeView::Assembly, SideView::Why);
        self.focus = Focus::on_decision(rule, origin);
        self.cues.chose += 1;
        self.change(Change::Target(Some(preset)));
    }
}
