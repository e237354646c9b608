//! From a changed request to its answer, with the assembly before all else.

use std::rc::Rc;

use gloo::timers::callback::Timeout;

use super::{Action, App, Opening};
use crate::answer::Answer;
use crate::document::Origin;
use crate::drafts::Version;
use crate::engine::News;
use crate::protocol::{Job, Query, Reply};
use crate::{address, scripts};

/// After a keystroke, only the two editors are drawn for this long. It is time enough to paint most assembly.
const HURRY_MILLISECONDS: u32 = 60;
/// When this much text comes at once, its assembly is shown before it is explained.
const PREVIEW_BYTES: usize = 30_000;

impl App {
    /// The answer, if it is to the request as it stands now.
    pub(crate) fn current_answer(&self) -> Option<&Rc<Answer>> {
        self.answer.as_ref().filter(|answer| !answer.is_preview && Rc::ptr_eq(&answer.request, &self.document.request))
    }

    pub(crate) fn is_hurried(&self) -> bool {
        self.hurry.is_some()
    }

    pub(super) fn start_hurry(&mut self) {
        let act = self.act.clone();
        self.hurry.get_or_insert_with(|| Timeout::new(HURRY_MILLISECONDS, move || act.emit(Action::CatchUp)));
    }

    pub(super) fn catch_up(&mut self) {
        if self.hurry.take().is_some() {
            self.store();
        }
    }

    /// The same for an address that has been left, whose note can no longer be changed.
    pub(super) fn catch_up_behind(&mut self) {
        self.hurry = None;
        self.document.store(&self.scene, &mut self.drafts);
    }

    pub(super) fn store(&mut self) {
        self.document.store(&self.scene, &mut self.drafts);
        // A browser limits how often the history may change, so a mere new version is noted only with the link.
        let key = |note: String| Version::of_note(&note).map_or(note, |version| version.key);
        let note = self.document.note();
        if note.clone().map(key) != address::note().map(key) {
            address::set_note(note.as_deref());
        }
    }

    pub(super) fn outdate_answer(&mut self) {
        self.is_answer_outdated = true;
        self.helper.forget();
    }

    pub(super) fn submit(&mut self) {
        self.failure = None;
        let request = self.document.request.clone();
        let answered = self.answer.as_ref().map_or(0, |answer| answer.request.source.len());
        let query = if request.source.len() > answered + PREVIEW_BYTES { Query::Preview } else { Query::Report };
        self.engine.want(Some(Job { request, query }));
        // A new draft cannot wait, as the address must lead to it before the page is reloaded.
        if !self.is_hurried() || !self.document.is_stored_by_this_tab() {
            self.store();
        }
    }

    pub(super) fn receive(&mut self, news: News) {
        match news {
            News::Ready(catalogue) => {
                self.catalogue = Rc::new(catalogue);
                if self.document.origin == Origin::Nowhere {
                    self.open(Opening::Example(0));
                }
                // The answer is the same, so what is lit stays so.
                return;
            }
            News::Answered(job, Reply::Report(outline), pages) => {
                // Not sooner, as it fetches every file.
                if self.answer.is_none() {
                    scripts::keep_for_offline();
                    scripts::load_later();
                    self.helper.start();
                }
                // An edit may have been undone while the engine worked.
                let request =
                    Some(self.document.request.clone()).filter(|now| *now == job.request).unwrap_or(job.request);
                self.is_answer_outdated &= !Rc::ptr_eq(&request, &self.document.request);
                self.answer = Some(Rc::new(Answer::new(Job { request, query: job.query.clone() }, *outline, pages)));
                if job.query == Query::Preview && !self.engine.is_busy() {
                    self.submit();
                }
                self.find_focus();
                if !self.is_answer_outdated {
                    self.tie_run();
                }
                self.stir();
            }
            News::Answered(..) | News::Part(..) => {}
            News::Failed(_, failure) => (self.answer, self.chosen, self.failure) = (None, None, Some(failure)),
        }
        self.lit = Rc::default();
    }
}
