//! The page's state, and what each action does to it. `view` draws it.

mod asking;
mod choosing;
mod compiling;
mod learning;
mod opening;
mod program;
mod reporting;
mod running;
mod sharing;

use std::rc::Rc;

use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use wasm_bindgen::closure::Closure;
use whyasm_core::{Feature, Input, MAX_TEXT_BYTES, PermalinkError, Preset, Scene, SideView, Span};
use yew::Callback;

use crate::answer::{Answer, Subject, Within};
use crate::change::Change;
use crate::document::Document;
use crate::drafts::Drafts;
use crate::engine::{Engine, Extent, Failure, Signal};
use crate::focus::Focus;
use crate::helper::Helper;
use crate::pointing::{Lit, Pointed};
use crate::protocol::Catalogue;
use crate::ranking::Ranking;
use crate::reload::Handover;
use crate::view::Kept;
use crate::{address, scripts, switches};
pub use opening::Opening;
pub use program::FromProgram;
use reporting::Reporting;
pub use sharing::Export;

const TOAST_MILLISECONDS: u32 = 4000;
/// A long message stays until it can have been read.
const MILLISECONDS_PER_LETTER: u32 = 80;
/// What no keystroke should wait for is done after this long without one.
const QUIET_MILLISECONDS: u32 = 400;

pub struct App {
    pub(crate) act: Callback<Action>,
    pub(crate) engine: Engine,
    pub(crate) helper: Helper,
    pub(crate) catalogue: Rc<Catalogue>,
    pub(crate) drafts: Drafts,
    pub(crate) document: Document,
    /// The views. The chosen line and rule are in `focus`.
    pub(crate) scene: Scene,
    /// The last answer stays in sight while the engine works on a newer request.
    pub(crate) answer: Option<Rc<Answer>>,
    pub(crate) failure: Option<Failure>,
    pub(crate) chosen: Option<(Subject, Rc<Ranking>)>,
    pub(crate) lit: Rc<Lit>,
    pub(crate) bad_link: Option<PermalinkError>,
    pub(crate) toast: Option<(String, Timeout)>,
    pub(crate) cues: Cues,
    pub(crate) is_embedded: bool,
    pub(crate) rule_editor: Kept,
    pub(crate) assembly_editor: Kept,
    /// A smaller input is being sought for the run.
    pub(crate) is_shrinking: bool,
    /// Clang is at work on the program, or about to be.
    pub(crate) is_making: bool,
    /// The IDs of the lessons whose tasks have been done in this browser.
    pub(crate) done_lessons: String,
    reporting: Option<Reporting>,
    focus: Focus,
    /// The answer is to another document, or to other settings, so nothing more is asked about it.
    is_answer_outdated: bool,
    /// The line that defines the function for which the scene's arguments were typed.
    run_of: Option<String>,
    /// The rule whose example is being fetched.
    sought_example: Option<String>,
    /// The reader is typing, so the next answer must not scroll the panes.
    typing: bool,
    /// Runs until things have been quiet for a moment.
    unrest: Option<Timeout>,
    /// Runs while a keystroke's assembly comes before the rest of the page, and before storing the draft.
    hurry: Option<Timeout>,
    /// The address stays as it was opened until the reader does something.
    is_touched: bool,
    handover: Handover,
    _listeners: [EventListener; 4],
}

/// Counts of events that the panes react to once.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Cues {
    /// The text was replaced, other than by typing.
    pub opened: u32,
    /// The reader's rules were, within one document.
    pub replaced_rules: u32,
    /// Clang has replaced the IR.
    pub made: u32,
    /// The reader chose another line.
    pub chose: u32,
    /// The chosen line, or its IR, should be scrolled into sight.
    pub reveal_line: u32,
    pub reveal_source: u32,
}

pub enum Action {
    Engine(Signal),
    Helper(Signal),
    Retry,
    Quiet,
    CatchUp,
    /// The page is left, or shown again.
    Hide,
    Return,
    Change(Change),
    /// Adds this text to the reader's rules, and shows them.
    EditRule(String),
    /// The text under Check.
    TypeAssembly(String),
    Open(Opening),
    /// These take a draft's key.
    DeleteDraft(String),
    RestoreDraft(String),
    /// Another tab may have changed them.
    RefreshDrafts,
    DismissBadLink,
    Show(Box<dyn FnOnce(&mut Scene)>),
    /// Changes the input or the step of the chosen function's run.
    Run(Box<dyn FnOnce(&mut Scene)>),
    /// Runs a function on an input with which it differs, and if so said, in the other assembly.
    Examine(String, Input, bool),
    Shrink,
    ChooseFunction(String),
    Point(Option<Pointed>),
    Choose(Within<Subject>),
    /// A line and a column of the source, from 0.
    ChooseSource(usize, usize),
    /// What the pane of the program reports.
    Program(FromProgram),
    /// One that was opened in a list, so that its line is chosen too.
    ChooseDecision(Within<u32>),
    /// Keeps to this rule when the report changes, and if it can, to this decision.
    Follow(String, Option<Within<u32>>),
    /// Goes to a rule's decision about some IR, on another target.
    Visit(Change, String, Option<Span>),
    Export(Export),
    Toast(String),
    HideToast,
}

impl Action {
    pub fn show(change: impl FnOnce(&mut Scene) + 'static) -> Self {
        Self::Show(Box::new(change))
    }

    pub fn run(change: impl FnOnce(&mut Scene) + 'static) -> Self {
        Self::Run(Box::new(change))
    }

    fn is_the_readers(&self) -> bool {
        use Action::*;
        let is_the_pages = matches!(self, Engine(_) | Helper(_) | Quiet | CatchUp | Toast(_) | HideToast);
        let is_the_browsers = matches!(self, Hide | Return | RefreshDrafts | Open(Opening::Address));
        !is_the_pages && !is_the_browsers && !matches!(self, Point(_) | Program(FromProgram::Busy(_)))
    }
}

impl App {
    pub(crate) fn new(act: Callback<Action>) -> Self {
        let on = |event, action: fn() -> Action| {
            let act = act.clone();
            EventListener::new(&gloo::utils::window(), event, move |_| act.emit(action()))
        };
        let listeners = [
            on("popstate", || Action::Open(Opening::Address)),
            on("pagehide", || Action::Hide),
            on("pageshow", || Action::Return),
            on("storage", || Action::RefreshDrafts),
        ];
        let open_file = act.reform(|text| Action::Open(Opening::File(text)));
        let open_file = Closure::<dyn Fn(Option<String>)>::new(move |text| open_file.emit(text));
        scripts::watch_files(MAX_TEXT_BYTES, &open_file.into_js_value());
        program::connect(&act);
        let mut app = Self {
            engine: Engine::new(Extent::Starter, act.reform(Action::Engine)),
            helper: Helper::new(act.reform(Action::Helper)),
            act,
            catalogue: Rc::default(),
            drafts: Drafts::open(),
            document: Document::default(),
            scene: Scene::default(),
            answer: None,
            failure: None,
            chosen: None,
            lit: Rc::default(),
            bad_link: None,
            toast: None,
            cues: Cues::default(),
            is_embedded: address::is_embedded(),
            rule_editor: Kept::default(),
            assembly_editor: Kept::default(),
            is_shrinking: false,
            is_making: false,
            done_lessons: learning::done(),
            reporting: None,
            focus: Focus::default(),
            is_answer_outdated: false,
            run_of: None,
            sought_example: None,
            typing: false,
            unrest: None,
            hurry: None,
            is_touched: false,
            handover: Handover::receive(),
            _listeners: listeners,
        };
        app.open_first();
        app.engine.start();
        app
    }

    /// Says whether anything looks different.
    pub(crate) fn update(&mut self, action: Action) -> bool {
        if action.is_the_readers() {
            // A smaller input must not take the place of one that has been typed since.
            (self.is_touched, self.is_shrinking) = (true, false);
            self.stir();
        }
        match action {
            Action::Change(Change::Text(_)) => self.start_hurry(),
            Action::Engine(_) | Action::Helper(_) | Action::Point(_) => {}
            Action::Open(Opening::Address) => self.catch_up_behind(),
            _ => self.catch_up(),
        }
        let request = self.document.request.clone();
        match action {
            Action::Engine(signal) => match self.engine.handle(signal) {
                Some(news) => self.receive(news),
                None => return false,
            },
            Action::Helper(signal) => {
                if !self.helper.handle(signal) {
                    return false;
                }
                // The helper has the whole engine, so that has been downloaded.
                if self.helper.replies().next().is_some() {
                    self.engine.grow();
                }
                self.open_found_example();
                self.take_shrunk();
                self.note_progress();
            }
            Action::Retry => {
                self.helper.forget();
                self.submit();
            }
            Action::Quiet => {
                self.unrest = None;
                self.update_address();
            }
            Action::CatchUp => {}
            Action::Hide => self.hand_over(),
            Action::Return => {
                Handover::withdraw();
                self.drafts.refresh();
            }
            Action::Change(change) => self.change(change),
            Action::EditRule(text) => self.edit_rule(&text),
            Action::TypeAssembly(text) => {
                self.scene.other_assembly = Some(text).filter(|text| !text.is_empty());
                self.document.mark_typed();
                self.store();
            }
            Action::Open(opening) => self.open(opening),
            Action::DeleteDraft(key) => self.drafts.delete(&key),
            Action::RestoreDraft(key) => self.drafts.restore(&key),
            Action::RefreshDrafts => {
                self.drafts.refresh();
                self.done_lessons = learning::done();
            }
            Action::DismissBadLink => self.bad_link = None,
            Action::Show(change) => change(&mut self.scene),
            Action::Run(change) => self.change_run(change),
            Action::Examine(function, input, is_other) => self.examine(function, input, is_other),
            Action::Shrink => self.shrink(),
            Action::ChooseFunction(name) => self.choose_function(name),
            Action::Point(pointed) => return self.point(pointed),
            Action::Choose(subject) => self.choose_line(&subject),
            Action::ChooseSource(line, column) => self.choose_source(line, column),
            Action::Program(report) => self.take_from_program(report),
            Action::ChooseDecision(decision) => self.choose_decision(&decision),
            Action::Follow(rule, decision) => self.follow(rule, decision),
            Action::Visit(target, rule, origin) => self.visit(target, &rule, origin),
            Action::Export(export) => self.export(export),
            Action::Toast(words) => self.say(words),
            Action::HideToast => self.toast = None,
        }
        self.follow_report();
        // Back must find the settings, and only a draft's text is kept elsewhere.
        if !self.typing && !Rc::ptr_eq(&request, &self.document.request) {
            self.update_address();
        }
        if !self.is_hurried() {
            self.helper.want(self.wanted_jobs());
        }
        true
    }

    pub(crate) fn family(&self) -> Option<&str> {
        switches::family(&self.catalogue, &self.document.request, self.answer.as_deref())
    }

    /// The target, if it is a whole processor.
    pub(crate) fn processor(&self) -> Option<&Preset> {
        self.catalogue.processors.iter().find(|processor| Some(&processor.id) == self.document.request.target.as_ref())
    }

    pub(crate) fn boxes(&self, kind: switches::Kind) -> Vec<Feature> {
        switches::boxes(kind, &self.catalogue, &self.document.request, self.answer.as_deref())
    }

    fn stir(&mut self) {
        let act = self.act.clone();
        self.unrest = Some(Timeout::new(QUIET_MILLISECONDS, move || act.emit(Action::Quiet)));
    }

    fn say(&mut self, words: String) {
        let act = self.act.clone();
        let time = TOAST_MILLISECONDS.max(words.len() as u32 * MILLISECONDS_PER_LETTER);
        self.toast = Some((words, Timeout::new(time, move || act.emit(Action::HideToast))));
    }

    fn change(&mut self, change: Change) {
        let replaces_ir = matches!(change, Change::Made { .. } | Change::Adopt(_));
        self.typing = change.is_typed() || replaces_ir;
        self.cues.made += u32::from(replaces_ir);
        self.scene.steps = 0;
        match change {
            Change::Text(_) | Change::Made { .. } => self.scene.asked_at = None,
            Change::Program(_) => {}
            _ => self.outdate_answer(),
        }
        self.cues.replaced_rules += u32::from(matches!(change, Change::DiscardRules | Change::RestoreRules(_)));
        self.document.change(change);
        self.bad_link = None;
        self.submit();
    }

    fn edit_rule(&mut self, text: &str) {
        let rules = self.document.request.rules.clone().unwrap_or_default();
        let id = text.lines().find(|line| line.starts_with("rule ")).unwrap_or(text);
        if !rules.lines().any(|line| line == id) {
            self.change(Change::Rules(format!("{rules}\n{}\n", text.trim()).trim_start().to_owned()));
            self.cues.replaced_rules += 1;
        }
        self.scene.side = SideView::Editor;
    }
}
