//! Choosing and pointing at IR, lines and decisions.

use std::rc::Rc;

use whyasm_core::{CodeView, SideView, Span};

use super::App;
use crate::answer::{Subject, Within, overlap};
use crate::change::Change;
use crate::focus::Focus;
use crate::pointing::{Lit, Pointed};
use crate::ranking::rank;

impl App {
    pub(crate) fn subject(&self) -> Option<Subject> {
        self.chosen.as_ref().map(|(subject, _)| *subject)
    }

    /// The decision that the reader opened last, or else the one that made the chosen line.
    pub(crate) fn followed_decision(&self) -> Option<u32> {
        let (answer, (subject, ranking)) = (self.answer.as_ref()?, self.chosen.as_ref()?);
        let followed =
            || self.focus.decision_among(answer, &[ranking.opened.as_slice(), answer.decisions(*subject)].concat());
        self.listed_decision().or_else(followed).or(ranking.opened)
    }

    /// The one that the reader opened in the list that is in sight.
    pub(crate) fn listed_decision(&self) -> Option<u32> {
        let is_listed = self.scene.decisions.is_opened && self.scene.side != SideView::Why;
        self.focus.decision(self.answer.as_ref().filter(|_| is_listed)?)
    }

    /// Chooses the line of a new answer that is most like the last.
    pub(super) fn find_focus(&mut self) {
        let Some(answer) = &self.answer else { return };
        let ranked = |subject| (subject, Rc::new(rank(answer, subject, &self.focus)));
        self.chosen = self.focus.find(answer).filter(|_| !answer.is_preview).map(ranked);
        self.cues.reveal_line += u32::from(!self.typing);
        self.cues.reveal_source += u32::from(!self.typing);
    }

    /// Says whether anything looks different.
    pub(super) fn point(&mut self, pointed: Option<Pointed>) -> bool {
        let lit = pointed.zip(self.current_answer()).and_then(|(pointed, answer)| Lit::by(pointed, answer));
        let lit = Rc::new(lit.unwrap_or_default());
        *std::mem::replace(&mut self.lit, lit) != *self.lit
    }

    pub(super) fn choose_line(&mut self, subject: &Within<Subject>) {
        if let Some(subject) = self.answer.as_ref().and_then(|answer| subject.of(answer)) {
            self.choose(subject, None);
        }
    }

    pub(super) fn choose(&mut self, subject: Subject, decision: Option<u32>) {
        let Some(answer) = self.answer.as_ref().filter(|answer| !answer.is_preview) else { return };
        let ranking = rank(answer, subject, &Focus::default().with_decision(answer, decision));
        self.focus = Focus::on(answer, subject).with_decision(answer, ranking.opened);
        self.chosen = Some((subject, Rc::new(ranking)));
        (self.scene.asked_at, self.scene.decisions.is_opened) = (None, false);
        self.cues.chose += 1;
        self.cues.reveal_line += 1;
        self.cues.reveal_source += 1;
    }

    pub(super) fn choose_source(&mut self, line: usize, column: usize) {
        let Some(answer) = self.current_answer().cloned() else { return };
        let (at, line) = (answer.places.byte(line, column), answer.places.line(line));
        // A line may hold several instructions, as a packet does.
        let on_line = answer
            .made_of(&[line])
            .into_iter()
            .flat_map(|subject| answer.origins(subject))
            .filter(|&&it| overlap(it, line));
        let distance =
            |origin: &&Span| (origin.start.saturating_sub(at) + at.saturating_sub(origin.end), origin.end <= at);
        let clicked = on_line.min_by_key(distance).copied();
        let place = clicked.unwrap_or(line);
        let found = answer.best_of(&[place]).or_else(|| answer.best_of(&[line]));
        if let Some(subject) = found.filter(|&subject| Some(subject) != self.subject()) {
            let scrolled = self.cues.reveal_source;
            self.choose(subject, None);
            self.cues.reveal_source = scrolled;
        }
        let first_word = line.end - line.text(&answer.request.source).trim_start().len() as u32;
        self.scene.asked_at = Some(clicked.map_or(first_word, |origin| origin.start)).filter(|&at| at < line.end);
    }

    pub(super) fn choose_decision(&mut self, decision: &Within<u32>) {
        let Some(answer) = self.answer.clone() else { return };
        let Some(decision) = decision.of(&answer) else { return };
        match answer.shaped_by(decision).next() {
            Some(subject) => self.choose(subject, Some(decision)),
            None => self.focus = self.focus.clone().with_decision(&answer, Some(decision)),
        }
        self.scene.decisions.is_opened = true;
    }

    pub(super) fn follow(&mut self, rule: String, decision: Option<Within<u32>>) {
        let Some((answer, subject)) = self.answer.as_ref().zip(self.subject()) else {
            return self.focus = Focus::on_rule(&rule);
        };
        let focus = Focus::on(answer, subject);
        self.focus = match decision.and_then(|decision| decision.of(answer)) {
            Some(decision) => focus.with_decision(answer, Some(decision)),
            None => focus.with_rule(rule),
        };
        self.scene.decisions.is_opened = false;
    }

    pub(super) fn visit(&mut self, target: Change, rule: &str, origin: Option<Span>) {
        (self.scene.code, self.scene.side) = (CodeView::Assembly, SideView::Why);
        self.focus = Focus::on_decision(rule, origin);
        self.cues.chose += 1;
        self.change(target);
    }
}
