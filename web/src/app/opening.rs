//! Putting something else in the editor.

use std::rc::Rc;

use whyasm_core::{CodeView, PermalinkError, Request, Scene};

use super::App;
use crate::address;
use crate::document::{Document, Origin};
use crate::focus::Focus;
use crate::protocol::Reply;

pub enum Opening {
    Address,
    /// An index into the catalogue's examples.
    Example(usize),
    /// The example of the rule with this ID.
    ExampleOf(String),
    /// A lesson's ID, and the index of a step.
    Lesson(String, usize),
    Draft(String),
    /// A file's text, unless it could not be read.
    File(Option<String>),
}

impl App {
    pub(super) fn open_first(&mut self) {
        self.open(Opening::Address);
        if self.document.origin == Origin::Nowhere && !self.is_embedded {
            let keys: Vec<_> = self.drafts.iter().map(|draft| draft.key.clone()).collect();
            if let Some(draft) = keys.into_iter().find_map(Document::draft) {
                self.replace(draft, Scene::default());
            }
        }
    }

    pub(super) fn open(&mut self, opening: Opening) {
        match opening {
            Opening::Address => match address::read() {
                Ok(link) => {
                    let scene = link.scene.clone();
                    (self.bad_link, self.is_touched) = (None, false);
                    self.replace(Document::at_address(link), scene);
                }
                Err(PermalinkError::NotALink) => self.bad_link = None,
                Err(error) => (self.bad_link, self.is_touched) = (Some(error), false),
            },
            Opening::Example(index) => {
                let Some(example) = self.catalogue.examples.get(index) else { return };
                let mut scene = self.same_views(Some(example.rule.clone()));
                if example.other_assembly.is_some() {
                    (scene.code, scene.other_assembly) = (CodeView::Check, example.other_assembly.clone());
                }
                let request = Request { options: self.document.request.options.clone(), ..example.request() };
                self.replace(Document::new(request, Origin::BuiltIn), scene);
            }
            Opening::ExampleOf(rule) => self.sought_example = Some(rule),
            Opening::Lesson(id, index) => {
                let lesson = self.catalogue.lessons.iter().find(|lesson| lesson.id == id);
                let Some(step) = lesson.and_then(|lesson| lesson.steps.get(index)) else { return };
                let scene = Scene { lesson: Some((id, index)), ..step.scene.clone() };
                self.replace(Document::new(step.request.clone(), Origin::BuiltIn), scene);
            }
            Opening::Draft(key) => {
                let Some(draft) = Document::draft(key) else { return };
                self.replace(draft, self.same_views(None));
            }
            Opening::File(Some(text)) => self.replace(self.document.with_text(text), self.same_views(None)),
            Opening::File(None) => self.say("That file could not be read.".to_owned()),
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
            Some(request) => {
                let request = Request { rules: self.document.request.rules.clone(), ..*request };
                self.replace(Document::new(request, Origin::BuiltIn), self.same_views(Some(rule)));
            }
            None => self.say(format!("{rule} has no example.")),
        }
    }

    /// Another text is looked at in the same way, but from its start.
    fn same_views(&self, rule: Option<String>) -> Scene {
        let Scene { code, side, compared, stage, .. } = self.scene.clone();
        Scene { code, side, compared, stage, rule, ..Scene::default() }
    }

    fn replace(&mut self, document: Document, scene: Scene) {
        self.catch_up();
        (self.document, self.focus, self.scene) = (document, Focus::of_scene(&scene), scene);
        (self.typing, self.lit) = (false, Rc::default());
        self.bad_link = self.bad_link.filter(|_| !self.is_touched);
        self.cues.opened += 1;
        self.cues.replaced_rules += 1;
        self.helper.forget();
        self.submit();
    }
}
