//! Keeps a worker at work on the newest request, and replaces it when it dies or hangs.

use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use gloo::timers::callback::Timeout;
use wasm_bindgen::JsCast;
use web_sys::{ErrorEvent, MessageEvent, Worker};
use whyasm_core::{Report, Request};
use yew::Callback;

use crate::protocol::{Catalogue, FromWorker};

const SCRIPT: &str = "./start-worker.js";
pub const TIME_LIMIT_SECONDS: u32 = 10;
/// A job that has run this long is given up as soon as there is a newer request.
const PATIENCE_SECONDS: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    NotLoaded,
    /// A panic or a stack overflow, in the engine's or the browser's words.
    Crashed(String),
    TimedOut,
}

/// What the page should show.
pub enum News {
    Ready(Catalogue),
    Answered(Rc<Request>, Report),
    Failed(Failure),
}

/// Something that happened to a worker. The owner of the [`Engine`] hands it to [`Engine::handle`].
pub struct Signal {
    /// A replaced worker's last signals may still be on their way.
    generation: u32,
    event: Event,
}

enum Event {
    Message(FromWorker),
    Error(String),
    Slow,
    Overdue,
}

enum Activity {
    Absent,
    Starting,
    Idle,
    Working { request: Rc<Request>, slow: bool, _timers: [Timeout; 2] },
}

pub struct Engine {
    signals: Callback<Signal>,
    generation: u32,
    worker: Option<(Worker, [EventListener; 2])>,
    activity: Activity,
    /// Typing outruns the engine, so only the newest request waits.
    waiting: Option<Rc<Request>>,
}

impl Engine {
    pub fn new(signals: Callback<Signal>) -> Self {
        let mut engine = Self { signals, generation: 0, worker: None, activity: Activity::Absent, waiting: None };
        engine.restart();
        engine
    }

    pub fn is_busy(&self) -> bool {
        matches!(self.activity, Activity::Starting | Activity::Working { .. })
    }

    pub fn submit(&mut self, request: Rc<Request>) {
        self.waiting = Some(request);
        self.advance();
    }

    pub fn handle(&mut self, signal: Signal) -> Option<News> {
        if signal.generation != self.generation {
            return None;
        }
        let news = match signal.event {
            Event::Message(FromWorker::Ready(catalogue)) => {
                self.activity = Activity::Idle;
                Some(News::Ready(catalogue))
            }
            Event::Message(FromWorker::Report(report)) => match std::mem::replace(&mut self.activity, Activity::Idle) {
                Activity::Working { request, .. } => Some(News::Answered(request, report)),
                _ => None,
            },
            Event::Message(FromWorker::Panic(words)) | Event::Error(words) => {
                return self.fail(Failure::Crashed(words));
            }
            Event::Overdue => return self.fail(Failure::TimedOut),
            Event::Slow => {
                if let Activity::Working { slow, .. } = &mut self.activity {
                    *slow = true;
                }
                None
            }
        };
        self.advance();
        news
    }

    fn fail(&mut self, failure: Failure) -> Option<News> {
        if matches!(self.activity, Activity::Starting) {
            // Another start would most likely fail too, for ever. The next request tries again.
            self.stop();
            return Some(News::Failed(Failure::NotLoaded));
        }
        self.restart();
        self.waiting.is_none().then_some(News::Failed(failure))
    }

    /// Takes the next step towards answering the waiting request.
    fn advance(&mut self) {
        match (&self.activity, &self.worker) {
            (Activity::Absent | Activity::Working { slow: true, .. }, _) if self.waiting.is_some() => self.restart(),
            (Activity::Idle, Some((worker, _))) => {
                let Some(request) = self.waiting.take() else { return };
                let json = serde_json::to_string(&*request).expect("a request is plain data");
                worker.post_message(&json.into()).expect("text can always be posted");
                let timers =
                    [self.after(PATIENCE_SECONDS, Event::Slow), self.after(TIME_LIMIT_SECONDS, Event::Overdue)];
                self.activity = Activity::Working { request, slow: false, _timers: timers };
            }
            _ => {}
        }
    }

    fn stop(&mut self) {
        if let Some((worker, _)) = self.worker.take() {
            worker.terminate();
        }
        self.generation += 1;
        self.activity = Activity::Absent;
    }

    fn restart(&mut self) {
        self.stop();
        self.activity = Activity::Starting;
        let Ok(worker) = Worker::new(SCRIPT) else { return self.events().emit(Event::Error(String::new())) };
        let events = self.events();
        let on_message = EventListener::new(&worker, "message", move |event| {
            let json = event.unchecked_ref::<MessageEvent>().data().as_string().unwrap_or_default();
            let unreadable = |error| Event::Error(format!("its answer could not be read: {error}"));
            events.emit(serde_json::from_str(&json).map_or_else(unreadable, Event::Message));
        });
        let events = self.events();
        let options = EventListenerOptions::enable_prevent_default();
        let on_error = EventListener::new_with_options(&worker, "error", options, move |event| {
            event.prevent_default();
            events.emit(Event::Error(event.dyn_ref().map(ErrorEvent::message).unwrap_or_default()));
        });
        self.worker = Some((worker, [on_message, on_error]));
    }

    fn after(&self, seconds: u32, event: Event) -> Timeout {
        let events = self.events();
        Timeout::new(seconds * 1000, move || events.emit(event))
    }

    fn events(&self) -> Callback<Event> {
        let generation = self.generation;
        self.signals.reform(move |event| Signal { generation, event })
    }
}
