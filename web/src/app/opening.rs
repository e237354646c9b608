//! Putting something else in the editor.

use std::rc::Rc;

use whyasm_core::{CodeView, PermalinkError, Request, Scene};

use super::App;
use crate::address;
use crate::document::{BUILT_IN, Document, Origin};
use crate::focus::Focus;
use crate::protocol::Reply;

pub enum Opening {
    Address,
    /// An index into the catalogue's examples.
    Example(usize),
    /// An index into the second worker's samples.
    Sample(usize),
    /// The example of the rule with this ID.
    ExampleOf(String),
    /// A lesson's ID and the index of a step, as the reader left it.
    Lesson(String, usize),
    /// The step that is shown, as the lesson sets it up.
    LessonAfresh,
    Draft(String),
    /// A file's text, unless it could not be read.
    File(Option<String>),
}

impl App {
    /// An address that says nothing leads to the newest draft.
    pub(super) fn open_first(&mut self) {
        self.open(Opening::Address);
        if self.document.origin == Origin::Nowhere && !self.is_embedded && address::note().as_deref() != Some(BUILT_IN)
        {
            let mut keys = self.drafts.entries.iter().map(|entry| &entry.key);
            if let Some((draft, scene)) = keys.find_map(|key| Document::draft(key, Scene::default(), &self.drafts)) {
                self.replace(draft, scene);
            }
        }
    }

    pub(super) fn open(&mut self, opening: Opening) {
        match opening {
            Opening::Address => self.open_address(),
            Opening::Example(index) => {
                let Some(example) = self.catalogue.examples.get(index) else { return };
                let mut scene = self.same_views(Some(example.rule.clone()));
                if example.other_assembly.is_some() {
                    (scene.code, scene.other_assembly) = (CodeView::Check, example.other_assembly.clone());
                }
                let sample = self.helper.samples.iter().find(|sample| sample.example == example.file);
                self.open_built_in(sample.map_or_else(|| example.request(), |sample| sample.request.clone()), scene);
            }
            Opening::Sample(index) => {
                let Some(sample) = self.helper.samples.get(index) else { return };
                self.open_built_in(sample.request.clone(), self.same_views(None));
            }
            Opening::ExampleOf(rule) => self.sought_example = Some(rule),
            Opening::Lesson(id, index) => self.resume_step(id, index),
            Opening::LessonAfresh => {
                if let Some((id, index)) = self.scene.lesson.clone() {
                    self.open_step(id, index);
                }
            }
            Opening::Draft(key) => match Document::draft(&key, self.same_views(None), &self.drafts) {
                Some((draft, scene)) => self.replace(draft, scene),
                None => self.say("That draft could not be read.".to_owned()),
            },
            Opening::File(Some(text)) => self.replace(self.document.with_text(text), self.same_views(None)),
            Opening::File(None) => self.say("That file could not be read.".to_owned()),
        }
    }

    fn open_built_in(&mut self, request: Request, scene: Scene) {
        self.replace(Document::built_in(Request { options: self.document.request.options.clone(), ..request }), scene);
    }

    fn open_address(&mut self) {
        let (note, link) = (address::note(), address::read());
        self.bad_link = link.as_ref().err().copied().filter(|error| *error != PermalinkError::NotALink);
        self.is_touched = false;
        match Document::at(note.as_deref(), link.ok(), &self.drafts) {
            Some((document, scene)) => self.replace(document, scene),
            None if note.as_deref() == Some(BUILT_IN) => self.open(Opening::Example(0)),
            // What is shown stays, so this address now leads to it.
            None if self.document.origin != Origin::Nowhere => address::set_note(self.document.note().as_deref()),
            None => {}
        }
    }

    pub(super) fn open_found_example(&mut self) {
        let found = self.helper.fresh_replies().find_map(|reply| match &**reply {
            Reply::Example(request) => Some(request.clone()),
            _ => None,
        });
        let Some((request, rule)) = found.and_then(|request| Some((request, self.sought_example.take()?))) else {
            return;
        };
        match request {
            Some(request) => self.replace(self.document.with_rules_on(*request), self.same_views(Some(rule))),
            None => self.say(format!("{rule} has no example.")),
        }
    }

    /// Another text is looked at in the same way, but from its start.
    fn same_views(&self, rule: Option<String>) -> Scene {
        let Scene {
            code, side, compared, stage, directives, rule_ids, rule_search, opened_rule, notation, model, ..
        } = self.scene.clone();
        Scene {
            code,
            side,
            compared,
            stage,
            directives,
            rule_ids,
            rule_search,
            opened_rule,
            notation,
            model,
            rule,
            ..Scene::default()
        }
    }

    pub(super) fn replace(&mut self, document: Document, scene: Scene) {
        self.catch_up();
        self.keep_attempt();
        (self.document, self.focus, self.scene) = (document, Focus::of_scene(&scene), scene);
        (self.typing, self.lit, self.run_of, self.sought_example) = (false, Rc::default(), None, None);
        self.bad_link = self.bad_link.filter(|_| !self.is_touched);
        (self.is_shrinking, self.is_making) = (false, false);
        self.cues.opened += 1;
        self.outdate_answer();
        self.submit();
    }
}
