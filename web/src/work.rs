//! What a worker does with a job. Only the worker calls this, so only it links the engine.

use serde::Serialize;
use whyasm_core::{Question, Report, Request, brief, check, compile, compile_for_first_family};
use whyasm_views::diff;

use crate::protocol::{Catalogue, FromWorker, Outline, PAGE, Query, Reply};

/// Left alone, a panic would reach JavaScript as a bare trap.
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}

pub fn greeting() -> Vec<String> {
    let (presets, examples, lessons) = (whyasm_core::presets(), whyasm_core::examples(), whyasm_lessons::all());
    let switches = presets.iter().map(|preset| whyasm_core::switches_of(&preset.id)).collect();
    vec![json(&FromWorker::Ready(Catalogue { presets, switches, examples, lessons }))]
}

fn read(job: &str) -> (Request, Query) {
    serde_json::from_str(job).expect("the page posts a job")
}

/// What the starter posts: the same as [`carry_out`], or else that it lacks something.
pub fn carry_out_or_decline(job: &str) -> Vec<String> {
    let report = match read(job) {
        (request, Query::Report) => compile_for_first_family(&request),
        (request, Query::Preview) => compile_for_first_family(&Request { explain: false, ..request }),
        _ => None,
    };
    report.map_or_else(|| vec![json(&FromWorker::Declined)], paged)
}

/// The texts to post.
pub fn carry_out(job: &str) -> Vec<String> {
    let (request, query) = read(job);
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
            Reply::WhatIf(
                usual.instruction_count(),
                diff::changes(&brief::code(&usual.assembly), &brief::code(&switched.assembly)),
            )
        }
        Query::Since(assembly) => Reply::Since(diff::changes(&assembly, &compile(&unexplained).assembly)),
        Query::Goal(claim) => Reply::Goal(claim.judge(&request)),
        Query::Verdicts => Reply::Verdicts(check(&unexplained, None).verdicts),
        Query::Parameters(function) => {
            Reply::Parameters(whyasm_core::parameters(&unexplained, &function).unwrap_or_default())
        }
        Query::Trace(function, input, assembly) => {
            Reply::Trace(whyasm_core::trace(&unexplained, assembly.as_deref(), &function, &input).map(Box::new))
        }
        Query::OtherVerdicts(assembly) => {
            let changes = diff::listings(&compile(&request), &assembly);
            Reply::OtherVerdicts(check(&unexplained, Some(&assembly)).verdicts, changes)
        }
    };
    vec![json(&FromWorker::Reply(reply))]
}

fn paged(mut report: Report) -> Vec<String> {
    let (decisions, pictures) = (std::mem::take(&mut report.decisions), std::mem::take(&mut report.pictures));
    let deciding_rules = decisions.iter().map(|decision| decision.rule).collect();
    let outline = json(&FromWorker::Reply(Reply::Report(Box::new(Outline { report, deciding_rules }))));
    [outline].into_iter().chain(decisions.chunks(PAGE).map(json)).chain(pictures.chunks(PAGE).map(json)).collect()
}

pub fn json(value: &(impl Serialize + ?Sized)) -> String {
    serde_json::to_string(value).expect("a message is plain data")
}
