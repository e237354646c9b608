//! What the page says about itself: links, drafts, other targets and the engine's health.

use whyasm_core::SideView;
use yew::prelude::*;

use super::code::difference;
use super::controls::button;
use super::empty;
use crate::app::{Action, App};
use crate::change::Change;
use crate::engine::{Failure, TIME_LIMIT_SECONDS};
use crate::protocol::{Query, Reply};

pub fn banners(app: &App) -> Html {
    let act = &app.act;
    let link = if app.unchanged_link().is_some() { "This link brings" } else { "A link brought" };
    html! {
        <div>
            if let Some(error) = app.bad_link {
                <div class="banner" role="alert">
                    <p>{ format!("Not opened: {error}.") }</p>
                    <button onclick={act.reform(|_| Action::DismissBadLink)}>{ "Dismiss" }</button>
                </div>
            }
            if !app.drafts.are_all_stored() {
                <p class="banner" role="alert">
                    { "This browser would not store your draft. Before you leave, copy the text, use Share, \
                       or make room by deleting drafts under More." }
                </p>
            }
            if app.document.has_link_rules() {
                <div class="banner" role="status">
                    <p>{ format!("{link} rules of its own, so the assembly is not plain whyasm's, and may be wrong.") }</p>
                    { button("", "Read them", act.reform(|()| Action::show(|scene| scene.side = SideView::Editor))) }
                </div>
            }
            if let Some(Err(reason)) = app.exercise() {
                <p class="banner" role="alert">{ format!("The link's text is open, but {reason}.") }</p>
            }
            { changed_since_shared(app) }
        </div>
    }
}

fn changed_since_shared(app: &App) -> Option<Html> {
    let (link, answer) = (app.unchanged_link()?, app.current_answer()?);
    let changes = app.helper.replies().find_map(|reply| match &**reply {
        Reply::Since(lines) => Some(difference("What has changed since".to_owned(), lines, false)),
        _ => None,
    });
    link.differs_from(&answer.report.assembly).then(|| {
        html! {
            <div class="banner" role="status">
                <p>{ format!("When this link was shared, whyasm {} gave different assembly.", link.version) }</p>
                if let Some(changes) = changes {
                    <details><summary>{ "What has changed since" }</summary>{ changes }</details>
                }
            </div>
        }
    })
}

/// What stands in the assembly's place when there is none.
pub fn instead_of_assembly(app: &App) -> Option<Html> {
    if let Some(failure) = &app.failure {
        return Some(failed(failure, &app.act));
    }
    let report = &app.answer.as_ref()?.report;
    if report.is_program {
        return Some(super::program::adoption(&app.act));
    }
    let has_errors = report.diagnostics.iter().any(|diagnostic| diagnostic.is_error());
    let words = match (has_errors, &app.document.request.program) {
        (true, _) => "Nothing was lowered: see the errors under the text.",
        (false, Some(_)) => "No function to lower. Clang drops those that are static or inline, if nothing uses them.",
        (false, None) => "No function to lower.",
    };
    report.functions.is_empty().then(|| html! { <div class="stack">{ empty(words) }{ other_targets(app) }</div> })
}

/// Those that get past an error about the target.
pub fn other_targets(app: &App) -> Option<Html> {
    let offer = |id: &String| {
        let change = Change::Target(Some(id.clone()));
        button("", &app.catalogue.title_of(id), app.act.reform(move |()| Action::Change(change.clone())))
    };
    let targets = Some(&app.answer.as_ref()?.report.other_targets).filter(|targets| !targets.is_empty())?;
    Some(html! { <p class="remedies">{ "Lower it for" }{ for targets.iter().map(offer) }</p> })
}

/// What stands in for a reply that has not come.
pub fn pending(app: &App, is_meant: impl Fn(&Query) -> bool) -> Html {
    app.helper.failure(is_meant).map_or_else(|| empty("Working…"), |failure| failed(failure, &app.act))
}

fn failed(failure: &Failure, act: &Callback<Action>) -> Html {
    let replaced = "A fresh one has taken its place, and your text is safe. If this is a fault in whyasm, \
                    Share gives a link that shows it.";
    let (title, advice) = match failure {
        Failure::NotLoaded => ("The engine could not be loaded.".to_owned(), "Check the connection."),
        Failure::Crashed(_) => ("The engine crashed.".to_owned(), replaced),
        Failure::TimedOut => (format!("The engine was stopped after {TIME_LIMIT_SECONDS} seconds."), replaced),
    };
    html! {
        <div class="failure" role="alert">
            <h3>{ title }</h3>
            if let Failure::Crashed(words) = failure {
                <pre>{ words }</pre>
            }
            <p>{ advice }</p>
            <button onclick={act.reform(|_| Action::Retry)}>{ "Try again" }</button>
        </div>
    }
}
