//! The bug report on other assembly. It waits for the verdicts, and the second worker writes it.

use std::rc::Rc;

use whyasm_core::{CodeView, Finding, Input, Permalink, PermalinkError, Request, Verdict};

use super::App;
use super::sharing::Export;
use crate::address;
use crate::protocol::{Query, Reply};

/// What the reader saw on asking for it.
pub struct Reporting {
    request: Rc<Request>,
    other: String,
    link: String,
    /// A run that differs. It may have an input that the check did not try.
    run: Option<Verdict>,
}

impl App {
    pub(super) fn start_report(&mut self, other: String) -> Result<(), PermalinkError> {
        let trace = self.trace().filter(|trace| trace.finding == Finding::Differs);
        let shown = trace.zip(self.run_function()).filter(|_| self.other_assembly_to_run().is_some());
        let run = shown.map(|(trace, function)| {
            let mut verdict = Verdict::not_run(function, &trace.detail);
            (verdict.finding, verdict.input) = (Finding::Differs, Some(Input { seed: trace.seed, ..self.run().0 }));
            verdict
        });
        let mut link: Permalink = self.permalink();
        link.scene.code = if run.is_some() { CodeView::Run } else { CodeView::Check };
        let link = address::link(&link.encode()?);
        self.reporting = Some(Reporting { request: self.document.request.clone(), other, link, run });
        self.say("Writing the report…".to_owned());
        Ok(())
    }

    /// Absent until every function has its verdict.
    pub(super) fn report_query(&self) -> Option<Query> {
        let Reporting { request, other, link, run } = self.reporting.as_ref()?;
        let verdicts = self.helper.checks.of(request, Some(other)).filter(|verdicts| verdicts.is_complete())?;
        let told = |found: &Verdict| {
            run.as_ref()
                .filter(|run| run.function == found.function && run.input != found.input)
                .unwrap_or(found)
                .clone()
        };
        Some(Query::CheckReport(other.clone(), verdicts.iter().map(told).collect(), link.clone()))
    }

    /// Copies the report if it has come, and gives it up if it cannot be had, or would be of texts that are gone.
    pub(super) fn follow_report(&mut self) {
        let Some(Reporting { request, other, .. }) = &self.reporting else { return };
        let text = self.helper.fresh_replies().find_map(|reply| match &**reply {
            Reply::CheckReport(text) => Some(text.clone()),
            _ => None,
        });
        let failure = self.helper.failure(|query| matches!(query, Query::CheckReport(..) | Query::OtherVerdicts(..)));
        if *request != self.document.request || self.other_assembly() != Some(other) {
            self.say("No report was made, as the text or the target has changed.".to_owned());
        } else if failure.is_some() {
            self.say("No report was made, as the engine failed. Share gives a link that shows it.".to_owned());
        } else if let Some(text) = text {
            self.copy(Export::BugReport, text, "Bug report");
        } else {
            return;
        }
        self.reporting = None;
    }
}
