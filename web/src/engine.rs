//! Keeps a worker at work on the newest job, and replaces it when it dies or hangs.

use gloo::events::{EventListener, EventListenerOptions};
use gloo::timers::callback::Timeout;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{ErrorEvent, MessageEvent, Worker, WorkerOptions, WorkerType};
use yew::Callback;

use crate::protocol::{Catalogue, FromWorker, Job, Reply};

const SCRIPT: &str = "./worker.js";
/// For a job, or for each part of one.
pub const TIME_LIMIT_SECONDS: u32 = 10;
/// A job that has run this long is given up as soon as it is not wanted.
const PATIENCE_SECONDS: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    NotLoaded,
    /// A panic or a stack overflow, in the engine's or the browser's words.
    Crashed(String),
    TimedOut,
}

/// How much of the engine a worker loads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// It declines all but reports for the first family, and the whole then takes its place.
    Starter,
    Whole,
}

/// What the page should show.
pub enum News {
    Ready(Catalogue),
    /// With the pages of a report.
    Answered(Job, Reply, Vec<JsValue>),
    /// Of the job that is under way.
    Part(Job, Reply),
    Failed(Option<Job>, Failure),
}

/// Something that happened to a worker. The owner of the [`Engine`] hands it to [`Engine::handle`].
pub struct Signal {
    /// A replaced worker's last signals may still be on their way.
    generation: u32,
    event: Event,
}

enum Event {
    Message(FromWorker, Vec<JsValue>),
    Error(String),
    Slow,
    Overdue,
}

enum Activity {
    Absent,
    Starting,
    Idle,
    Working { job: Job, is_slow: bool, is_wanted: bool, _patience: Timeout, deadline: Timeout },
}

pub struct Engine {
    signals: Callback<Signal>,
    /// What it starts on, and goes back to if more cannot be loaded.
    least: Extent,
    extent: Extent,
    generation: u32,
    worker: Option<(Worker, [EventListener; 2])>,
    activity: Activity,
    /// Typing outruns the engine, so only the newest job waits.
    waiting: Option<Job>,
}

impl Engine {
    /// It has no worker until its first job, or until [`Engine::start`].
    pub fn new(extent: Extent, signals: Callback<Signal>) -> Self {
        let activity = Activity::Absent;
        Self { signals, least: extent, extent, generation: 0, worker: None, activity, waiting: None }
    }

    /// Starts a worker, unless a job has done that already.
    pub fn start(&mut self) {
        if self.generation == 0 {
            self.restart();
        }
    }

    pub fn is_busy(&self) -> bool {
        matches!(self.activity, Activity::Starting | Activity::Working { .. })
    }

    /// Changes to the whole engine if there is nothing else to do. It is faster, and no later job then waits for it.
    pub fn grow(&mut self) {
        if self.extent == Extent::Starter && matches!(self.activity, Activity::Idle) {
            self.extent = Extent::Whole;
            self.restart();
        }
    }

    /// Replaces the job that waits, unless this one is under way.
    pub fn want(&mut self, wanted: Option<Job>) {
        self.waiting = wanted;
        if let Activity::Working { job, is_wanted, .. } = &mut self.activity {
            *is_wanted = self.waiting.take_if(|wanted| wanted == job).is_some();
        }
        self.advance();
    }

    pub fn handle(&mut self, signal: Signal) -> Option<News> {
        if signal.generation != self.generation {
            return None;
        }
        let news = match signal.event {
            Event::Message(FromWorker::Ready(catalogue), _) => {
                self.activity = Activity::Idle;
                Some(News::Ready(catalogue))
            }
            Event::Message(FromWorker::Reply(reply), pages) => {
                match std::mem::replace(&mut self.activity, Activity::Idle) {
                    Activity::Working { job, .. } => Some(News::Answered(job, reply, pages)),
                    _ => None,
                }
            }
            Event::Message(FromWorker::Part(reply), _) => {
                let later = self.after(TIME_LIMIT_SECONDS, Event::Overdue);
                let Activity::Working { job, deadline, .. } = &mut self.activity else { return None };
                *deadline = later;
                Some(News::Part(job.clone(), reply))
            }
            Event::Message(FromWorker::Declined, _) => {
                // A newer job may well do without the rest.
                if let (Activity::Working { job, .. }, None) =
                    (std::mem::replace(&mut self.activity, Activity::Idle), &self.waiting)
                {
                    (self.waiting, self.extent) = (Some(job), Extent::Whole);
                    self.restart();
                }
                None
            }
            Event::Error(words) => return self.fail(Failure::Crashed(words)),
            Event::Overdue => return self.fail(Failure::TimedOut),
            Event::Slow => {
                if let Activity::Working { is_slow, .. } = &mut self.activity {
                    *is_slow = true;
                }
                None
            }
        };
        self.advance();
        news
    }

    fn fail(&mut self, failure: Failure) -> Option<News> {
        if matches!(self.activity, Activity::Starting) {
            // Another start would most likely fail too, for ever. The next job tries again.
            self.stop();
            self.extent = self.least;
            return Some(News::Failed(self.waiting.take(), Failure::NotLoaded));
        }
        let job = if let Activity::Working { job, .. } = &self.activity { Some(job.clone()) } else { None };
        self.restart();
        self.waiting.is_none().then_some(News::Failed(job, failure))
    }

    /// Takes the next step towards answering the waiting job.
    fn advance(&mut self) {
        match (&self.activity, &self.worker) {
            (Activity::Absent, _) if self.waiting.is_some() => self.restart(),
            (Activity::Working { is_slow: true, is_wanted: false, .. }, _) => self.restart(),
            (Activity::Idle, Some((worker, _))) => {
                let Some(job) = self.waiting.take() else { return };
                let json = serde_json::to_string(&(&*job.request, &job.query)).expect("a job is plain data");
                worker.post_message(&json.into()).expect("text can always be posted");
                let (_patience, deadline) =
                    (self.after(PATIENCE_SECONDS, Event::Slow), self.after(TIME_LIMIT_SECONDS, Event::Overdue));
                self.activity = Activity::Working { job, is_slow: false, is_wanted: true, _patience, deadline };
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
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        options.set_name(if self.extent == Extent::Whole { "whole" } else { "starter" });
        let Ok(worker) = Worker::new_with_options(SCRIPT, &options) else {
            return self.events().emit(Event::Error(String::new()));
        };
        let events = self.events();
        let on_message = EventListener::new(&worker, "message", move |event| {
            let mut texts = js_sys::Array::from(&event.unchecked_ref::<MessageEvent>().data()).into_iter();
            let json = texts.next().and_then(|text| text.as_string()).unwrap_or_default();
            let message = |message| Event::Message(message, texts.collect());
            let unreadable = |error| Event::Error(format!("its answer could not be read: {error}"));
            events.emit(serde_json::from_str(&json).map_or_else(unreadable, message));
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
