//! A list of verdicts, as far as they have come, each with where it leads.

use std::ops::Range;
use std::rc::Rc;

use whyasm_core::{CodeView, Finding, Verdict};
use yew::prelude::*;

use super::controls::{button, focus_first};
use super::notices::pending;
use super::{empty, prose, slot};
use crate::answer::{Subject, Within};
use crate::app::{Action, App, Export};
use crate::protocol::{Query, Verdicts};

const MAX_LISTED: usize = 200;
/// A longer list scrolls, and has a tally.
const FEW: usize = 4;

/// On this assembly, or else on whyasm's.
pub fn found<'a>(app: &'a App, other: Option<&str>) -> Option<&'a Rc<Verdicts>> {
    app.helper.checks.of(&app.current_answer()?.request, other)
}

pub fn never_run(verdict: &Verdict) -> &[Range<usize>] {
    verdict.coverage.as_ref().map_or(&[], |coverage| &coverage.never_run)
}

pub fn finding(finding: Finding) -> Html {
    let (tone, word) = match finding {
        Finding::Agrees => ("fired", "agrees"),
        Finding::Differs => ("rejected", "differs"),
        Finding::NotRun => ("off", "not run"),
    };
    html! { <span class={classes!("verdict", tone)}>{ word }</span> }
}

pub fn report_button(app: &App) -> Html {
    button("link", "Copy a bug report", app.act.reform(|()| Action::Export(Export::BugReport)))
}

/// Those that differ come first, and then the chosen function.
pub fn verdicts(app: &App, other: Option<&str>) -> Html {
    let is_meant = |query: &Query| match query {
        Query::Verdicts(_) => other.is_none(),
        query => matches!(query, Query::OtherVerdicts(..)) && other.is_some(),
    };
    let Some(all) = found(app, other) else { return pending(app, is_meant) };
    if all.count == 0 {
        return empty("There is no function to check.");
    }
    let chosen = app.run_function().filter(|_| all.count > FEW);
    let rank =
        |it: &Verdict| if it.finding == Finding::Differs { 0 } else { 2 - usize::from(Some(&*it.function) == chosen) };
    let ranked = (0..3).flat_map(|wanted| all.iter().filter(move |verdict| rank(verdict) == wanted));
    let label = if other.is_some() { "Verdicts on the other assembly" } else { "Verdicts" };
    let is_long = all.count > FEW;
    html! {
        <>
            { slot((is_long || !all.is_complete()).then(|| empty(&tally(all)))) }
            <ul class={classes!("verdicts", is_long.then_some("long"))} aria-label={label} tabindex={is_long.then_some("0")}>
                { for ranked.take(MAX_LISTED).map(|verdict| item(app, verdict, other.is_some())) }
            </ul>
            { slot(app.helper.failure(is_meant).map(|_| pending(app, is_meant))) }
        </>
    }
}

fn tally(all: &Verdicts) -> String {
    let [agree, differ, not_run] = [Finding::Agrees, Finding::Differs, Finding::NotRun]
        .map(|finding| all.iter().filter(|verdict| verdict.finding == finding).count());
    let (done, count) = (all.found.len(), all.count);
    let cut = if done > MAX_LISTED { format!(" The first {MAX_LISTED} are listed.") } else { String::new() };
    format!("Checked {done} of {count} functions. Agree: {agree}. Differ: {differ}. Not run: {not_run}.{cut}")
}

fn item(app: &App, verdict: &Verdict, is_other: bool) -> Html {
    let examine = verdict.input.clone().map(|input| {
        let function = verdict.function.clone();
        let action = move |()| {
            focus_first("[role=tab][name=Run]");
            Action::Examine(function.clone(), input.clone(), is_other)
        };
        button("link", "Open in Run", app.act.reform(action))
    });
    let report = (is_other && examine.is_some()).then(|| report_button(app));
    let show = never_run(verdict)
        .first()
        .map(|lines| button("link", "Show what never ran", reveal(app, lines.start, is_other)));
    html! {
        <li>
            <code>{ format!("@{}", verdict.function) }</code>{ " " }
            { finding(verdict.finding) }{ " " }{ prose(&verdict.detail) }
            <div class="actions">{ for [examine, report, show].into_iter().flatten() }</div>
        </li>
    }
}

/// Brings a line into sight, in the editor of the other assembly or in whyasm's.
fn reveal(app: &App, line: usize, is_other: bool) -> Callback<()> {
    let (editor, answer, act) = (app.assembly_editor.clone(), app.answer.clone(), app.act.clone());
    Callback::from(move |()| match &answer {
        Some(answer) if !is_other => {
            focus_first("[role=tab][name=Assembly]");
            act.emit(Action::show(|scene| scene.code = CodeView::Assembly));
            let index = answer.report.instructions.iter().position(|instruction| instruction.line as usize >= line);
            index
                .into_iter()
                .for_each(|index| act.emit(Action::Choose(Within::new(answer, Subject::Instruction(index)))));
        }
        _ => editor.reveal_line(line),
    })
}
