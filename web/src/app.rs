//! The page's state, and what each action does to it. `view` draws it.

use std::rc::Rc;

use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use whyasm_core::{Permalink, PermalinkError};
use yew::{Component, Context, Html};

use crate::answer::{Answer, Subject};
use crate::document::{Change, Document, Origin};
use crate::engine::{Engine, Failure, News, Signal};
use crate::focus::Focus;
use crate::protocol::Catalogue;
use crate::ranking::{Ranking, rank};
use crate::{address, drafts, view};

const TOAST_MILLISECONDS: u32 = 4000;

pub struct App {
    pub(crate) engine: Engine,
    pub(crate) catalogue: Rc<Catalogue>,
    pub(crate) document: Document,
    /// The last answer stays in sight while the engine works on a newer request.
    pub(crate) answer: Option<Rc<Answer>>,
    pub(crate) failure: Option<Failure>,
    pub(crate) chosen: Option<(Subject, Rc<Ranking>)>,
    pub(crate) bad_link: Option<PermalinkError>,
    pub(crate) toast: Option<(String, Timeout)>,
    pub(crate) cues: Cues,
    focus: Focus,
    /// The reader is typing, so the next answer must not scroll the panes.
    typing: bool,
    _address_listener: EventListener,
}

/// Counts of events that the panes react to once.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Cues {
    /// The text was replaced, other than by typing.
    pub opened: u32,
    /// The reader chose another line.
    pub chose: u32,
    /// The chosen line and its IR should be scrolled into sight.
    pub reveal: u32,
}

pub enum Action {
    Engine(Signal),
    Retry,
    Change(Change),
    OpenExample(usize),
    OpenDraft(String),
    OpenAddress,
    DismissBadLink,
    Choose(Subject),
    /// Keeps to this rule's decision when the report changes.
    Follow(String),
    Share,
    Toast(String),
    HideToast,
}

impl Component for App {
    type Message = Action;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let open_address = context.link().callback(|()| Action::OpenAddress);
        let mut app = Self {
            engine: Engine::new(context.link().callback(Action::Engine)),
            catalogue: Rc::default(),
            document: Document::default(),
            answer: None,
            failure: None,
            chosen: None,
            bad_link: None,
            toast: None,
            cues: Cues::default(),
            focus: Focus::default(),
            typing: false,
            _address_listener: EventListener::new(&gloo::utils::window(), "hashchange", move |_| open_address.emit(())),
        };
        app.open_address();
        if app.document.origin == Origin::Nowhere
            && let Some(draft) = drafts::list().into_iter().find_map(|draft| Document::draft(draft.key))
        {
            app.open(draft, Focus::default());
        }
        app
    }

    fn update(&mut self, context: &Context<Self>, action: Action) -> bool {
        match action {
            Action::Engine(signal) => match self.engine.handle(signal) {
                Some(news) => self.receive(news),
                None => return false,
            },
            Action::Retry => self.submit(),
            Action::Change(change) => {
                self.typing = matches!(change, Change::Text(_));
                self.document.change(change);
                self.leave_link();
                self.submit();
            }
            Action::OpenExample(index) => {
                self.leave_link();
                self.open_example(index);
            }
            Action::OpenDraft(key) => {
                let Some(draft) = Document::draft(key) else { return true };
                self.leave_link();
                self.open(draft, Focus::default());
            }
            Action::OpenAddress => self.open_address(),
            Action::DismissBadLink => self.leave_link(),
            Action::Choose(subject) => self.choose(subject),
            Action::Follow(rule) => {
                let (Some(answer), Some((subject, _))) = (&self.answer, &self.chosen) else { return false };
                self.focus = Focus::on(answer, *subject, Some(rule));
            }
            Action::Share => self.share(context),
            Action::Toast(words) => {
                let link = context.link().clone();
                self.toast =
                    Some((words, Timeout::new(TOAST_MILLISECONDS, move || link.send_message(Action::HideToast))));
            }
            Action::HideToast => self.toast = None,
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        view::page(self, &context.link().callback(|action: Action| action))
    }
}

impl App {
    /// The answer, if it is to the request as it stands now.
    pub(crate) fn current_answer(&self) -> Option<&Rc<Answer>> {
        self.answer.as_ref().filter(|answer| Rc::ptr_eq(&answer.request, &self.document.request))
    }

    fn submit(&mut self) {
        self.failure = None;
        self.engine.submit(self.document.request.clone());
    }

    fn receive(&mut self, news: News) {
        match news {
            News::Ready(catalogue) => {
                self.catalogue = Rc::new(catalogue);
                if self.document.origin == Origin::Nowhere {
                    self.open_example(0);
                }
            }
            News::Answered(request, report) => {
                let answer = Answer { request, report };
                let ranked = |subject| (subject, Rc::new(rank(&answer, subject, self.focus.rule.as_deref())));
                self.chosen = self.focus.find(&answer).map(ranked);
                self.answer = Some(Rc::new(answer));
                self.cues.reveal += u32::from(!self.typing);
            }
            News::Failed(failure) => (self.answer, self.chosen, self.failure) = (None, None, Some(failure)),
        }
    }

    fn open(&mut self, document: Document, focus: Focus) {
        (self.document, self.focus, self.typing) = (document, focus, false);
        self.cues.opened += 1;
        self.submit();
    }

    fn open_example(&mut self, index: usize) {
        if let Some(example) = self.catalogue.examples.get(index) {
            self.open(Document::example(index, example), Focus::on_rule(&example.rule));
        }
    }

    fn open_address(&mut self) {
        self.bad_link = None;
        match address::read() {
            Ok(link) => self.open(Document::link(link), Focus::default()),
            Err(PermalinkError::NotALink) => {}
            Err(error) => self.bad_link = Some(error),
        }
    }

    /// A link left in the address would open again on a reload, in place of the newer work.
    fn leave_link(&mut self) {
        self.bad_link = None;
        address::write("");
    }

    fn choose(&mut self, subject: Subject) {
        let Some(answer) = &self.answer else { return };
        let ranking = rank(answer, subject, None);
        let rule = ranking.leading.first().map(|&decision| answer.rule_of(decision).id.clone());
        self.focus = Focus::on(answer, subject, rule);
        self.chosen = Some((subject, Rc::new(ranking)));
        self.cues.chose += 1;
        self.cues.reveal += 1;
    }

    fn share(&mut self, context: &Context<Self>) {
        let report = self.current_answer().map(|answer| &answer.report);
        let link = Permalink::new((*self.document.request).clone(), report).encode();
        let address = link.map(|fragment| address::write(&fragment));
        self.bad_link = None;
        context.link().send_future(async move {
            Action::Toast(match address {
                Ok(address) if address::copy(&address).await => "Link copied.".to_owned(),
                Ok(_) => "The link is in the address bar: copy it from there.".to_owned(),
                Err(error) => format!("Not shared: {error}."),
            })
        });
    }
}
