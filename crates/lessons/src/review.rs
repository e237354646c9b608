//! Tests a lesson's file: what each step claims, that its task can be judged, and that it tells its answers apart.

use crate::facts::Facts;
use crate::written::{Edits, Setup, Written};
use crate::{Progress, Step};
use whyasm_core::{Question, Request, compile, presets};

/// Its faults, in words.
pub(crate) fn review(written: &Written) -> Vec<String> {
    let steps = written.steps();
    let Some(task) = steps.last() else { return vec!["there are no steps".to_owned()] };
    let start = written.setup.applied_to(&Request::default());
    let mut faults = Vec::from_iter(missed_edit(&written.setup, &Request::default()));
    for ((step, own), number) in steps.iter().zip(&written.steps).zip(1..) {
        let found = missed_edit(&own.setup, &start).into_iter().chain(of_step(step, own.claim.as_ref()));
        faults.extend(found.map(|fault| format!("step {number}: {fault}")));
    }
    if faults.is_empty() {
        faults.extend(written.goal.fault(task).map(|fault| format!("the goal: {fault}")));
    }
    for (name, answers) in [("right", &written.right), ("wrong", &written.wrong)] {
        for (answer, number) in answers.iter().zip(1..) {
            let fault =
                match (name, written.goal.judge(task, &answer.applied_to(&task.request), answer.assembly.as_deref())) {
                    ("right", Progress::Reached) => continue,
                    ("wrong", Progress::Missed(reason)) if reason.contains(&answer.told) => continue,
                    (_, Progress::Reached) => "it passes".to_owned(),
                    (_, Progress::Missed(reason)) => format!("it is told \"{reason}\""),
                    (_, Progress::Open) => "it changes nothing that the task is about".to_owned(),
                };
            faults.push(format!("{name} answer {number}: {fault}"));
        }
    }
    faults
}

fn missed_edit(setup: &Setup, before: &Request) -> Option<String> {
    missed(&setup.unedited(before).source, &setup.edits)
}

/// An edit that finds nothing to change is a slip.
pub(crate) fn missed(text: &str, edits: &Edits) -> Option<String> {
    let make = |text: String, (old, new): &(String, String)| match text.contains(old) {
        true => Ok(text.replace(old, new)),
        false => Err(format!("the text has no `{old}` to edit")),
    };
    edits.iter().try_fold(text.to_owned(), make).err()
}

fn of_step(Step { request, scene, .. }: &Step, claim: Option<&Facts>) -> Vec<String> {
    let report = compile(request);
    let ask = |question| compile(&Request { question: Some(question), ..request.clone() });
    let stages =
        || report.functions.iter().take(1).flat_map(|it| ask(Question::Stages { function: it.name.clone() }).stages);
    let why_not = |rule: &String| ask(Question::WhyNot { rule: rule.clone(), at: scene.asked_at? }).why_not;
    let needs = [
        ("`source`, `file` or `example` in the setup", !request.source.trim().is_empty()),
        ("decision of the scene's rule", scene.rule.iter().all(|id| report.rules.iter().any(|rule| rule.id == *id))),
        ("such function", scene.function.iter().all(|name| report.functions.iter().any(|it| it.name == *name))),
        ("such stage", scene.stage.iter().all(|name| stages().any(|stage| stage.name == *name))),
        ("such target to compare", scene.compared.iter().all(|id| presets().iter().any(|preset| preset.id == *id))),
        ("answer to why not", scene.asked_rule.iter().all(|rule| why_not(rule).is_some())),
    ];
    let missing = needs.iter().filter(|need| !need.1).map(|need| format!("there is no {}", need.0));
    claim.unwrap_or(&Facts::default()).unmet(request, &report).into_iter().chain(missing).collect()
}
