//! What the views in sight need to know beside the report.

use std::rc::Rc;

use whyasm_core::{CodeView, Language, Outcome, Reach, Request, SideView};

use super::App;
use crate::answer::{Answer, Subject};
use crate::protocol::{Job, Query, Reply};

/// In instructions. Checking more takes seconds, and waits until it is asked for.
const MAX_CHECKED_UNASKED: usize = 2000;

impl App {
    /// The most urgent first.
    pub(super) fn wanted_jobs(&self) -> Vec<Job> {
        let scene = &self.scene;
        let rules =
            self.family().filter(|_| matches!(scene.side, SideView::Rules | SideView::WhyNot)).map(|family| Job {
                request: Rc::new(Request { rules: self.document.request.rules.clone(), ..Request::default() }),
                query: Query::Rules(family.to_owned()),
            });
        let example =
            self.sought_example.clone().map(|rule| Job { request: Rc::default(), query: Query::Example(rule) });
        let answer = self.answer.as_ref().filter(|answer| !answer.is_preview && !self.is_answer_outdated);
        let exercise = scene.exercise.clone().map(|text| Job { request: Rc::default(), query: Query::Exercise(text) });
        [exercise, example, rules]
            .into_iter()
            .flatten()
            .chain(answer.into_iter().flat_map(|answer| self.jobs_about(answer)))
            .collect()
    }

    fn jobs_about(&self, answer: &Answer) -> Vec<Job> {
        let (scene, request, report) = (&self.scene, &answer.request, &answer.report);
        let job = |query| Job { request: request.clone(), query };
        let function = self.subject().map(|subject| report.functions[answer.function_of(subject)].name.clone());
        let callee = || self.callee().filter(|_| scene.code == CodeView::Run);
        let mnemonic = scene.asked_mnemonic.clone().filter(|_| scene.side == SideView::WhyNot);
        let inquiry = mnemonic.map(|name| job(Query::Inquiry(name, function.clone(), scene.asked_at)));
        let (is_ir, other) = (report.language == Language::Ir, self.other_assembly());
        let is_checking = is_ir && scene.code == CodeView::Check;
        let is_current = self.current_answer().is_some();
        let check = |other| self.helper.checks.rest(request, other, self.run_function()).filter(|_| is_current);
        let is_small = !report.functions.is_empty() && report.instructions.len() <= MAX_CHECKED_UNASKED;
        let is_own_wanted =
            is_checking || is_ir && (is_small || scene.side == SideView::Editor && request.rules.is_some());
        // Checking takes long, and would take a core from the engine while the reader types.
        let may_check = self.unrest.is_none() || self.helper.checks.of(request, None).is_some();
        // Costs wait for a pause in the typing too.
        let unhurried =
            |query| Some(job(query)).filter(|it| !self.typing || self.unrest.is_none() || self.helper.has_done(it));
        let has_lines = scene.code == CodeView::Assembly && !report.functions.is_empty();
        let cost = || Query::Cost(scene.model.clone(), function.clone().unwrap_or_default(), other.map(str::to_owned));
        [
            (scene.code == CodeView::Run && self.may_run_unlowered()).then(|| job(Query::Functions)),
            callee().map(|callee| job(Query::Parameters(callee))),
            callee().map(|callee| job(Query::Trace(callee, self.run().0))),
            callee().filter(|_| self.is_shrinking).map(|callee| job(Query::Shrunk(callee, self.run().0))),
            self.report_query().map(job),
            (scene.code == CodeView::Cost).then(|| job(cost())),
            function.clone().filter(|_| scene.code == CodeView::Stages).map(Query::Stages).map(job),
            (scene.code == CodeView::Compare).then(|| job(Query::Comparison(self.compared()))),
            inquiry,
            self.why_not().map(|(rule, at)| job(Query::WhyNot(rule, at))),
            (request.is_switched() && scene.code == CodeView::Assembly).then(|| job(Query::WhatIf)),
            self.assembly_when_shared().map(|assembly| job(Query::Since(assembly.to_owned()))),
            self.goal_query().map(job),
            self.rejection().map(|(rule, at)| job(Query::Remedies(rule, at))),
            has_lines.then(|| Query::Figures(scene.model.clone())).and_then(unhurried),
            self.useful_rule().zip(function.clone()).and_then(|(rule, name)| unhurried(Query::Saving(rule, name))),
            other.filter(|_| is_checking || self.reporting.is_some()).and_then(|other| check(Some(other))).map(job),
            other.filter(|_| is_checking).map(|other| job(Query::OtherChanges(other.to_owned()))),
            (is_own_wanted && may_check).then(|| check(None)).flatten().map(job),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    /// The presets that the reader chose, or else the present family's, or else one of each family.
    pub(crate) fn compared(&self) -> Vec<String> {
        let presets = &self.catalogue.presets;
        let family = self.family();
        let chosen: Vec<_> = presets.iter().filter(|preset| self.scene.compared.contains(&preset.id)).collect();
        let relatives: Vec<_> = presets.iter().filter(|preset| Some(&*preset.family) == family).collect();
        let shown = match (chosen.len(), relatives.len()) {
            (1.., _) => chosen,
            (_, 2..) => relatives,
            _ => presets.chunk_by(|a, b| a.family == b.family).map(|family| &family[0]).collect(),
        };
        shown.into_iter().map(|preset| preset.id.clone()).collect()
    }

    /// The IR that "why not" is about: where the cursor was put, or else what the chosen line comes from.
    pub(crate) fn asked_at(&self) -> Option<u32> {
        let answer = self.answer.as_ref()?;
        let subject = self.subject().filter(|subject| matches!(subject, Subject::Instruction(_)));
        let made = subject.and_then(|subject| answer.decision(answer.made_by(subject)?).origins.first());
        self.scene.asked_at.or(made.or_else(|| answer.origins(subject?).last()).map(|origin| origin.start))
    }

    fn why_not(&self) -> Option<(String, u32)> {
        let is_asked = self.scene.side == SideView::WhyNot && self.scene.asked_mnemonic.is_none();
        self.scene.asked_rule.clone().filter(|_| is_asked).zip(self.asked_at())
    }

    /// The optional rule that the reader is looking at, if it fired.
    fn useful_rule(&self) -> Option<String> {
        let (answer, index) = (self.answer.as_ref()?, self.followed_decision()?);
        let rule = Some(answer.rule_of(index)).filter(|rule| !rule.required && self.scene.code != CodeView::Compare)?;
        (answer.decision(index).outcome == Outcome::Fired).then(|| rule.id.clone())
    }

    /// The rejected rule that the reader is looking at, and where.
    fn rejection(&self) -> Option<(String, u32)> {
        let answer = self.answer.as_ref().filter(|answer| answer.report.language == Language::Ir)?;
        if self.scene.side == SideView::WhyNot {
            let is_stopped = |reply: &Rc<Reply>| match &**reply {
                Reply::WhyNot(Some(found)) => found.reach == Reach::Decided(Outcome::Rejected),
                _ => false,
            };
            return self.why_not().filter(|_| self.helper.fresh_replies().any(is_stopped));
        }
        let index = self.followed_decision()?;
        let origin =
            Some(answer.decision(index)).filter(|found| found.outcome == Outcome::Rejected)?.origins.first()?;
        Some((answer.rule_of(index).id.clone(), origin.start))
    }

    /// What a link's author saw, if the link has it and the engine now says otherwise.
    fn assembly_when_shared(&self) -> Option<&str> {
        let link = self.unchanged_link()?;
        link.assembly
            .as_deref()
            .filter(|_| self.current_answer().is_some_and(|now| link.differs_from(&now.report.assembly)))
    }
}
