//! A second worker, for all that is not the report, so that none of it delays typing.

use std::mem::discriminant;
use std::rc::Rc;

use whyasm_clang::Sample;
use whyasm_core::Request;
use whyasm_lessons::Lesson;
use yew::Callback;

use crate::checks::Checks;
use crate::engine::{Engine, Extent, Failure, News, Signal};
use crate::protocol::{Job, Query, Reply};

pub struct Helper {
    engine: Engine,
    pub checks: Checks,
    /// Only the whole engine has these two, so there are none until that has been loaded.
    pub lessons: Vec<Lesson>,
    pub samples: Vec<Sample>,
    /// The last of each kind of query. While the reader types, it stays until the same query is answered again.
    findings: Vec<(Job, Result<Rc<Reply>, Failure>)>,
    /// The most urgent first.
    wanted: Vec<Job>,
    /// The job under way was begun before the findings were forgotten.
    is_behind: bool,
}

impl Helper {
    pub fn new(signals: Callback<Signal>) -> Self {
        let engine = Engine::new(Extent::Whole, signals);
        let (checks, lessons, samples, findings, wanted) = Default::default();
        Self { engine, checks, lessons, samples, findings, wanted, is_behind: false }
    }

    /// Starts its worker, unless a job has done that already.
    pub fn start(&mut self) {
        self.engine.start();
    }

    pub fn is_busy(&self) -> bool {
        self.next().is_some()
    }

    /// At most one of each kind.
    pub fn want(&mut self, jobs: Vec<Job>) {
        self.wanted = jobs;
        let wanted = &self.wanted;
        self.findings.retain(|(done, _)| wanted.iter().any(|job| can_stand_in(&done.query, &job.query)));
        self.engine.want(self.next().cloned());
    }

    /// What was found of one text or target must not be shown beside another.
    pub fn forget(&mut self) {
        self.is_behind = true;
        self.findings
            .retain(|(job, outcome)| outcome.is_ok() && matches!(job.query, Query::Rules(_) | Query::Exercise(_)));
    }

    /// Says whether anything was found.
    pub fn handle(&mut self, signal: Signal) -> bool {
        let (job, outcome) = match self.engine.handle(signal) {
            Some(News::Ready(catalogue)) => {
                (self.lessons, self.samples) = (catalogue.lessons, catalogue.samples);
                return true;
            }
            Some(News::Part(job, reply)) => return self.checks.add(&job, &reply),
            Some(News::Answered(job, reply, _)) => {
                self.checks.add(&job, &reply);
                (job, Ok(Rc::new(reply)))
            }
            Some(News::Failed(Some(job), failure)) => (job, Err(failure)),
            _ => return false,
        };
        if !std::mem::take(&mut self.is_behind) || self.wanted.contains(&job) {
            self.findings.retain(|(done, _)| discriminant(&done.query) != discriminant(&job.query));
            self.findings.push((job, outcome));
        }
        true
    }

    /// The replies, some of which may be about the text as it was some keystrokes ago.
    pub fn replies(&self) -> impl Iterator<Item = &Rc<Reply>> {
        self.findings.iter().flat_map(|(_, outcome)| outcome)
    }

    /// Those that answer just what is wanted now.
    pub fn fresh_replies(&self) -> impl Iterator<Item = &Rc<Reply>> {
        self.findings.iter().filter(|(job, _)| self.wanted.contains(job)).flat_map(|(_, outcome)| outcome)
    }

    /// Those that are about this very request, and so name its lines rightly.
    pub fn replies_about<'a>(&'a self, request: &'a Rc<Request>) -> impl Iterator<Item = &'a Rc<Reply>> {
        self.findings.iter().filter(move |(job, _)| job.request == *request).flat_map(|(_, outcome)| outcome)
    }

    pub fn failure(&self, is_meant: impl Fn(&Query) -> bool) -> Option<&Failure> {
        self.findings.iter().find(|(job, _)| is_meant(&job.query) && self.wanted.contains(job))?.1.as_ref().err()
    }

    pub fn has_done(&self, job: &Job) -> bool {
        self.findings.iter().any(|(done, _)| done == job)
    }

    fn next(&self) -> Option<&Job> {
        self.wanted.iter().find(|job| !self.has_done(job))
    }
}

/// A comparison names its targets, so it can stay while another is added.
fn can_stand_in(done: &Query, wanted: &Query) -> bool {
    done == wanted || matches!((done, wanted), (Query::Comparison(_), Query::Comparison(_)))
}
