//! What a worker does with a job. Only the worker calls this, so only it links the engine.

use serde::{Deserialize, Serialize};
use whyasm_core::{
    Example, Feature, Preset, Question, Report, Request, Scene, brief, compile, compile_for_first_family,
};
use whyasm_lessons::{Progress, Task};
use whyasm_views::cost::{Measure, saving};
use whyasm_views::diff;

use crate::protocol::{Callee, Catalogue, FromWorker, Outline, PAGE, Query, Reply};

mod checking;
mod cost;
pub mod errands;

/// The queries and the reply that the starter knows. With all of [`Query`] and [`Reply`] it would link their readers
/// and writers.
#[derive(Deserialize)]
enum FirstQuery {
    Report,
    Preview,
}

#[derive(Serialize)]
enum FirstReply {
    Report(Outline),
}

#[derive(Serialize)]
enum FromStarter {
    Ready { presets: Vec<Preset>, processors: Vec<Preset>, switches: Vec<[Vec<Feature>; 2]>, examples: Vec<Example> },
    Reply(Box<FirstReply>),
    Declined,
}

/// Left alone, a panic would reach JavaScript as a bare trap.
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}

fn catalogue() -> Catalogue {
    let (presets, processors, examples) = (whyasm_core::presets(), whyasm_core::processors(), whyasm_core::examples());
    let switches = presets.iter().map(|preset| whyasm_core::switches_of(&preset.id)).collect();
    Catalogue { presets, processors, switches, examples, ..Catalogue::default() }
}

pub fn greeting() -> Vec<String> {
    let (lessons, samples) = (whyasm_lessons::all(), whyasm_clang::samples());
    vec![json(&FromWorker::Ready(Catalogue { lessons, samples, ..catalogue() }))]
}

/// The same without the lessons and the samples. Its type is apart, so that the starter does not link what writes them.
pub fn first_greeting() -> Vec<String> {
    let Catalogue { presets, processors, switches, examples, .. } = catalogue();
    vec![json(&FromStarter::Ready { presets, processors, switches, examples })]
}

/// What the starter posts: the same as [`carry_out`], or else that it lacks something.
pub fn carry_out_or_decline(job: &str) -> Vec<String> {
    let report = match serde_json::from_str(job) {
        Ok((request, FirstQuery::Report)) => compile_for_first_family(&request),
        Ok((request, FirstQuery::Preview)) => compile_for_first_family(&Request { explain: false, ..request }),
        Err(_) => None,
    };
    report.map_or_else(|| vec![json(&FromStarter::Declined)], paged)
}

/// The texts to post. `post` gets any message that goes before them.
pub fn carry_out(job: &str, post: &dyn Fn(String)) -> Vec<String> {
    let (request, query): (Request, Query) = serde_json::from_str(job).expect("the page posts a job");
    let post_part = |part| post(json(&FromWorker::Part(Reply::Verdicts(part))));
    let ask = |question| compile(&Request { question: Some(question), ..request.clone() });
    let unexplained = Request { explain: false, ..request.clone() };
    let reply = match query {
        Query::Report => return paged(compile(&request)),
        Query::Preview => return paged(compile(&unexplained)),
        Query::Stages(function) => {
            let stages = ask(Question::Stages { function }).stages;
            let before = |index: usize| &stages[index.saturating_sub(1)].code;
            let changes: Vec<_> = (0..stages.len()).map(|at| diff::whole(before(at), &stages[at].code)).collect();
            Reply::Stages(stages.into_iter().zip(changes).collect())
        }
        Query::Comparison(targets) => Reply::Comparison(whyasm_views::compare(&request, &targets)),
        Query::WhyNot(rule, at) => Reply::WhyNot(ask(Question::WhyNot { rule, at }).why_not),
        Query::Remedies(rule, at) => Reply::Remedies(whyasm_views::remedies(&request, &rule, at)),
        Query::Inquiry(name, function, at) => {
            Reply::Inquiry(ask(Question::Inquiry { name, function, at }).inquiry.map(Box::new))
        }
        Query::Rules(family) => Reply::Rules(whyasm_core::rules_with_own(&family, request.rules.as_deref())),
        Query::Example(rule) => Reply::Example(whyasm_core::example_of(&rule).map(Box::new)),
        Query::WhatIf => {
            let (usual, switched) = (compile(&unexplained.unswitched()), compile(&unexplained));
            let [before, now] = [&unexplained.unswitched(), &unexplained].map(|it| Measure::of_request(it, None));
            Reply::WhatIf(
                usual.instruction_count(),
                now.zip(before).map(|(now, before)| now.since(&before)).unwrap_or_default(),
                diff::changes(&brief::code(&usual.assembly), &brief::code(&switched.assembly)),
            )
        }
        Query::Figures(model) => {
            let (remedy, calls) = whyasm_views::against_calls(&request).unzip();
            Reply::Figures(
                cost::figures(&unexplained, model.as_deref()),
                Vec::from_iter(remedy),
                calls.unwrap_or_default(),
            )
        }
        Query::Cost(model, function, other) => {
            let (models, trees) = cost::view(&unexplained, &function, model.as_deref(), other.as_deref());
            Reply::Cost(models, trees)
        }
        Query::Saving(rule, function) => Reply::Saving(saving(&request, &rule, &function).unwrap_or_default()),
        Query::Since(assembly) => Reply::Since(diff::changes(&assembly, &compile(&unexplained).assembly)),
        Query::Exercise(exercise) => Reply::Exercise(Task::of_exercise(&exercise).map(|task| task.lesson)),
        Query::Goal(id, exercise, other) => {
            let task = Task::of_scene(&Scene { lesson: Some((id, 0)), exercise, ..Scene::default() });
            Reply::Goal(task.map_or_else(Progress::Missed, |task| task.judge(&request, other.as_deref())))
        }
        Query::Verdicts(plan) => Reply::Verdicts(checking::verdicts(&unexplained, None, plan, &post_part)),
        Query::OtherVerdicts(other, plan) => {
            Reply::Verdicts(checking::verdicts(&unexplained, Some(&other), plan, &post_part))
        }
        Query::OtherChanges(other) => Reply::OtherChanges(diff::listings(&compile(&request), &other)),
        Query::Functions => Reply::Functions(checking::functions(&unexplained)),
        Query::Parameters(Callee(function, other)) => {
            Reply::Parameters(whyasm_core::parameters(&unexplained, other.as_deref(), &function).unwrap_or_default())
        }
        Query::Trace(Callee(function, other), input) => {
            Reply::Trace(whyasm_core::trace(&unexplained, other.as_deref(), &function, &input).map(Box::new))
        }
        Query::Shrunk(Callee(function, other), input) => {
            Reply::Shrunk(whyasm_core::shrink(&unexplained, other.as_deref(), &function, &input))
        }
        Query::CheckReport(other, verdicts, link) => {
            Reply::CheckReport(checking::report(&unexplained, &other, verdicts, &link))
        }
    };
    vec![json(&FromWorker::Reply(reply))]
}

fn paged(mut report: Report) -> Vec<String> {
    let (decisions, pictures) = (std::mem::take(&mut report.decisions), std::mem::take(&mut report.pictures));
    let deciding_rules = decisions.iter().map(|decision| decision.rule).collect();
    let outline = json(&FromStarter::Reply(Box::new(FirstReply::Report(Outline { report, deciding_rules }))));
    [outline].into_iter().chain(decisions.chunks(PAGE).map(json)).chain(pictures.chunks(PAGE).map(json)).collect()
}

pub fn json(value: &(impl Serialize + ?Sized)) -> String {
    serde_json::to_string(value).expect("a message is plain data")
}
