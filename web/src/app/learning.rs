//! The lesson or the exercise that is open, and the tasks that have been done.

use whyasm_core::Scene;
use whyasm_lessons::{Lesson, Progress, Step};

use super::App;
use crate::document::{Document, as_asked};
use crate::drafts::storage;
use crate::protocol::{Query, Reply};
use crate::tab;

const DONE_KEY: &str = "whyasm.lessons.done";

/// Their IDs, each with a space after it.
pub fn done() -> String {
    storage().and_then(|storage| storage.get_item(DONE_KEY).ok()?).unwrap_or_default()
}

impl App {
    /// That of the scene, once it has been read.
    pub(crate) fn exercise(&self) -> Option<&Result<Lesson, String>> {
        self.helper
            .fresh_replies()
            .find_map(|reply| if let Reply::Exercise(read) = &**reply { Some(read) } else { None })
    }

    /// With the step that is shown, and its index.
    pub(crate) fn lesson(&self) -> Option<(&Lesson, &Step, usize)> {
        let (id, index) = self.scene.lesson.as_ref()?;
        let lesson = match self.scene.exercise {
            Some(_) => self.exercise()?.as_ref().ok()?,
            None => self.helper.lessons.iter().find(|lesson| lesson.id == *id)?,
        };
        Some((lesson, lesson.steps.get(*index)?, *index))
    }

    pub(super) fn goal_query(&self) -> Option<Query> {
        let (lesson, ..) = self.lesson().filter(|(lesson, _, index)| index + 1 == lesson.steps.len())?;
        Some(Query::Goal(lesson.id.clone(), self.scene.exercise.clone(), self.scene.other_assembly.clone()))
    }

    pub(crate) fn progress(&self) -> Option<&Progress> {
        self.helper
            .fresh_replies()
            .find_map(|reply| if let Reply::Goal(progress) = &**reply { Some(progress) } else { None })
    }

    pub(crate) fn has_done(&self, lesson: &Lesson) -> bool {
        self.done_lessons.split(' ').any(|id| id == lesson.id)
    }

    /// To open someone's finished answer is not to do the task.
    pub(super) fn note_progress(&mut self) {
        let is_own = self.progress() == Some(&Progress::Reached) && self.unchanged_link().is_none();
        if let Some((lesson, ..)) = self.lesson().filter(|(it, ..)| is_own && !it.part.is_empty() && !self.has_done(it))
        {
            self.done_lessons = format!("{}{} ", self.done_lessons, lesson.id);
            storage().map(|storage| storage.set_item(DONE_KEY, &self.done_lessons));
        }
    }

    /// As the reader left it.
    pub(super) fn resume_step(&mut self, id: String, index: usize) {
        self.keep_attempt();
        match tab::attempt(&id, index).map(|(note, link)| Document::of_link(Some(&note), link, &self.drafts)) {
            Some((document, scene)) => self.replace(document, scene),
            None => self.open_step(id, index),
        }
    }

    pub(super) fn open_step(&mut self, id: String, index: usize) {
        let of_course = self.helper.lessons.iter().find(|lesson| lesson.id == id);
        let exercise = self.scene.exercise.clone().filter(|_| of_course.is_none());
        let Some(step) = of_course.or_else(|| self.exercise()?.as_ref().ok()).and_then(|it| it.steps.get(index)) else {
            return;
        };
        let open = if exercise.is_some() { Document::of_exercise } else { Document::built_in };
        self.replace(open(step.request.clone()), Scene { lesson: Some((id, index)), exercise, ..step.scene.clone() });
    }

    /// Whether the reader has changed what the lesson's step set up.
    pub(crate) fn has_attempt(&self) -> bool {
        self.lesson().is_some_and(|(_, step, _)| {
            *self.document.request != as_asked(step.request.clone())
                || self.scene.other_assembly != step.scene.other_assembly
        })
    }

    pub(super) fn keep_attempt(&self) {
        if let Some((lesson, _, index)) = self.lesson() {
            tab::keep_attempt(&lesson.id, index, self.has_attempt().then(|| (self.document.note(), self.permalink())));
        }
    }
}
