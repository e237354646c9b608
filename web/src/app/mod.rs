//! The page's state, and what each action does to it. `view` draws it.

mod asking;
mod choosing;
mod compiling;
mod opening;
mod sharing;

use std::rc::Rc;

use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use wasm_bindgen::closure::Closure;
use whyasm_core::{MAX_TEXT_BYTES, PermalinkError, Scene, SideView, Span};
use yew::{Callback, Component, Context, Html};

use crate::answer::{Answer, Subject};
use crate::document::{Change, Document};
use crate::drafts::Draft;
use crate::engine::{Engine, Failure, Signal};
use crate::focus::Focus;
use crate::helper::Helper;
use crate::pointing::{Lit, Pointed};
use crate::protocol::Catalogue;
use crate::ranking::Ranking;
use crate::{address, drafts, scripts, view};
pub use opening::Opening;
pub use sharing::Export;

const TOAST_MILLISECONDS: u32 = 4000;
/// What no keystroke should wait for is done after this long without one.
const QUIET_MILLISECONDS: u32 = 400;

pub struct App {
    pub(crate) act: Callback<Action>,
    pub(crate) engine: Engine,
    pub(crate) helper: Helper,
    pub(crate) catalogue: Rc<Catalogue>,
    pub(crate) drafts: Vec<Draft>,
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
    focus: Focus,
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
    _listeners: [EventListener; 2],
}

/// Counts of events that the panes react to once.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Cues {
    /// The text was replaced, other than by typing.
    pub opened: u32,
    /// So were the reader's rules.
    pub replaced_rules: u32,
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
    Change(Change),
    /// Adds this text to the reader's rules, and shows them.
    EditRule(String),
    Open(Opening),
    DismissBadLink,
    Show(Box<dyn FnOnce(&mut Scene)>),
    Point(Option<Pointed>),
    Choose(Subject),
    /// A line of the source, from 0.
    ChooseSource(usize),
    ChooseDecision(u32),
    /// Keeps to this rule's decision when the report changes.
    Follow(String),
    /// Goes to a rule's decision about some IR, on a preset.
    Visit(String, String, Option<Span>),
    Export(Export),
    Toast(String),
    HideToast,
}

impl Action {
    pub fn show(change: impl FnOnce(&mut Scene) + 'static) -> Self {
        Self::Show(Box::new(change))
    }

    fn is_the_readers(&self) -> bool {
        use Action::*;
        let is_the_pages = matches!(self, Engine(_) | Helper(_) | Quiet | CatchUp | Toast(_) | HideToast);
        !is_the_pages && !matches!(self, Open(Opening::Address) | Point(_))
    }
}

impl Component for App {
    type Message = Action;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let act = context.link().callback(|action: Action| action);
        let on = |event, action: fn() -> Action| {
            let act = act.clone();
            EventListener::new(&gloo::utils::window(), event, move |_| act.emit(action()))
        };
        let listeners = [on("hashchange", || Action::Open(Opening::Address)), on("pagehide", || Action::CatchUp)];
        let open_file = act.reform(|text| Action::Open(Opening::File(text)));
        let open_file = Closure::<dyn Fn(Option<String>)>::new(move |text| open_file.emit(text));
        scripts::watch_files(MAX_TEXT_BYTES, &open_file.into_js_value());
        let mut app = Self {
            engine: Engine::new(act.reform(Action::Engine)),
            helper: Helper::new(act.reform(Action::Helper)),
            act,
            catalogue: Rc::default(),
            drafts: drafts::list(),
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
            focus: Focus::default(),
            sought_example: None,
            typing: false,
            unrest: None,
            hurry: None,
            is_touched: false,
            _listeners: listeners,
        };
        app.open_first();
        app.engine.start_small();
        app
    }

    fn update(&mut self, context: &Context<Self>, action: Action) -> bool {
        if action.is_the_readers() {
            self.is_touched = true;
            self.stir();
        }
        match action {
            Action::Change(Change::Text(_)) => self.start_hurry(),
            Action::Engine(_) | Action::Helper(_) => {}
            _ if !self.is_hurried() => {}
            // The card under the pointer may be one of an older answer.
            Action::Point(Some(Pointed::Decision(_))) => return false,
            Action::Point(_) => {}
            _ => self.catch_up(),
        }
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
            Action::Change(change) => self.change(change),
            Action::EditRule(text) => self.edit_rule(&text),
            Action::Open(opening) => self.open(opening),
            Action::DismissBadLink => self.bad_link = None,
            Action::Show(change) => change(&mut self.scene),
            Action::Point(pointed) => return self.point(pointed),
            Action::Choose(subject) => self.choose(subject, None),
            Action::ChooseSource(line) => self.choose_source(line),
            Action::ChooseDecision(decision) => self.choose_decision(decision),
            Action::Follow(rule) => self.follow(rule),
            Action::Visit(preset, rule, origin) => self.visit(preset, &rule, origin),
            Action::Export(export) => self.export(export, context),
            Action::Toast(words) => self.say(words),
            Action::HideToast => self.toast = None,
        }
        if !self.is_hurried() {
            self.helper.want(self.wanted_jobs());
        }
        true
    }

    fn view(&self, _: &Context<Self>) -> Html {
        view::page(self)
    }
}

impl App {
    fn stir(&mut self) {
        let act = self.act.clone();
        self.unrest = Some(Timeout::new(QUIET_MILLISECONDS, move || act.emit(Action::Quiet)));
    }

    fn say(&mut self, words: String) {
        let act = self.act.clone();
        self.toast = Some((words, Timeout::new(TOAST_MILLISECONDS, move || act.emit(Action::HideToast))));
    }

    fn change(&mut self, change: Change) {
        self.typing = change.is_typed();
        if matches!(change, Change::Text(_)) {
            self.scene.asked_at = None;
        }
        self.cues.replaced_rules += u32::from(matches!(change, Change::DiscardRules));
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
