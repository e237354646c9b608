//! What the page says about itself: links, drafts, switched rules and the engine's health.

use whyasm_core::{Request, SideView, VERSION};
use yew::prelude::*;

use super::code::difference;
use super::controls::button;
use super::empty;
use crate::app::{Action, App};
use crate::document::{Change, Origin};
use crate::engine::{Failure, TIME_LIMIT_SECONDS};
use crate::protocol::{Query, Reply};

pub fn banners(app: &App) -> Html {
    let act = &app.act;
    html! {
        <div>
            if let Some(error) = app.bad_link {
                <div class="banner" role="alert">
                    <p>{ format!("Not opened: {error}.") }</p>
                    <button onclick={act.reform(|_| Action::DismissBadLink)}>{ "Dismiss" }</button>
                </div>
            }
            if app.document.origin == Origin::Unsaved {
                <p class="banner" role="alert">
                    { "This browser would not store your draft. Copy the text, or use Share, before you leave." }
                </p>
            }
            if matches!(app.document.origin, Origin::Link(_)) && app.document.request.rules.is_some() {
                <div class="banner" role="status">
                    <p>{ "This link brings rules of its own, so the assembly is not plain whyasm's, and may be wrong." }</p>
                    { button("", "Read them", act.reform(|()| Action::show(|scene| scene.side = SideView::Editor))) }
                </div>
            }
            { changed_since_shared(app) }
        </div>
    }
}

fn changed_since_shared(app: &App) -> Option<Html> {
    let Origin::Link(link) = &app.document.origin else { return None };
    let answer = app.answer.as_ref().filter(|answer| answer.request.source == link.request.source)?;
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
    let has_errors = report.diagnostics.iter().any(|diagnostic| diagnostic.is_error());
    let words =
        if has_errors { "Nothing was lowered: see the errors under the text." } else { "No function to lower." };
    report.functions.is_empty().then(|| empty(words))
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

/// The switched rules are listed down here so that a switch does not move when it is flipped.
pub fn footer(app: &App) -> Html {
    let act = &app.act;
    let request = &app.document.request;
    let chip = |setting: &str, state: &'static str, undo: &'static str, change: fn(String) -> Change| {
        let (label, named) = (format!("{undo}: {setting}"), setting.to_owned());
        let onclick = act.reform(move |_| Action::Change(change(named.clone())));
        html! { <li><code>{ setting }</code>{ state }<button aria-label={label} {onclick}>{ undo }</button></li> }
    };
    let off = request.disabled_rules.iter().map(|rule| chip(rule, " is off", "Switch back on", Change::Restore));
    let on = request.enabled_rules.iter().map(|rule| chip(rule, " is on", "Switch back off", Change::Restore));
    let flags = Some(flags(request)).filter(|flags| !flags.is_empty());
    let offered = app.answer.iter().flat_map(|answer| &answer.report.options);
    let options: Vec<_> = offered
        .filter(|option| option.is_on && request.options.contains_key(&option.name))
        .map(|option| &*option.title)
        .collect();
    let others = [
        (!options.is_empty()).then(|| chip(&options.join(", "), "", "Reset", |_| Change::RestoreOptions)),
        request.features.as_ref().map(|list| chip(&format!("-mattr={list}"), "", "Reset", |_| Change::RestoreFeatures)),
        request.opt_level.map(|level| chip(&format!("-O{level}"), "", "Reset", |_| Change::OptLevel(None))),
        request.rules.as_ref().map(|_| chip("Edited rules", " are in use", "Discard", |_| Change::DiscardRules)),
        flags.map(|flags| chip(&flags, " came with a link", "Drop", |_| Change::DropFlags)),
    ];
    let chips: Vec<_> = off.chain(on).chain(others.into_iter().flatten()).collect();
    html! {
        <footer>
            if !chips.is_empty() {
                <ul class="switched" aria-label="Changed settings">{ for chips }</ul>
            }
            <p class="whose">
                { format!("This code comes from whyasm {VERSION}, a back end of its own, and not from LLVM.") }
            </p>
            <div role="status">
                if let Some((words, _)) = &app.toast {
                    <p class="toast">{ words }</p>
                }
            </div>
        </footer>
    }
}

/// The parts of a request that the page has no control for, as the command line spells them.
fn flags(request: &Request) -> String {
    let flag = |name: &str, value: &Option<String>| value.as_ref().map(|value| format!("-{name}={value}"));
    let flags = [
        flag("mtriple", &request.triple),
        flag("march", &request.arch),
        flag("mcpu", &request.cpu),
        flag("run-pass", &request.run_pass),
        request.language.map(|language| format!("-x {}", language.name())),
        request.verify.then(|| "-verify-machineinstrs".to_owned()),
    ];
    flags.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
