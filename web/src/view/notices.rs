//! What the page says about itself: links, drafts, switched rules and the engine's health.

use whyasm_core::{Request, VERSION};
use yew::prelude::*;

use crate::app::{Action, App};
use crate::document::{Change, Origin};
use crate::engine::{Failure, TIME_LIMIT_SECONDS};

pub fn banners(app: &App, act: &Callback<Action>) -> Html {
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
            { changed_since_shared(app) }
        </div>
    }
}

fn changed_since_shared(app: &App) -> Option<Html> {
    let Origin::Link(link) = &app.document.origin else { return None };
    let answer = app.answer.as_ref().filter(|answer| answer.request.source == link.request.source)?;
    link.differs_from(&answer.report.assembly).then(|| {
        html! {
            <div class="banner" role="status">
                <p>{ format!("When this link was shared, whyasm {} gave different assembly.", link.version) }</p>
                if let Some(assembly) = &link.assembly {
                    <details><summary>{ "The assembly then" }</summary><pre tabindex="0">{ assembly }</pre></details>
                }
            </div>
        }
    })
}

/// What stands in the assembly's place when there is none.
pub fn instead_of_assembly(app: &App, act: &Callback<Action>) -> Option<Html> {
    if let Some(failure) = &app.failure {
        return Some(failed(failure, act));
    }
    let report = &app.answer.as_ref()?.report;
    let has_errors = report.diagnostics.iter().any(|diagnostic| diagnostic.is_error());
    let words =
        if has_errors { "Nothing was lowered: see the errors under the text." } else { "No function to lower." };
    report.functions.is_empty().then(|| html! { <p class="empty">{ words }</p> })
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
pub fn footer(app: &App, act: &Callback<Action>) -> Html {
    let request = &app.document.request;
    let switched = |rules: &[String], state: &'static str, undo: &'static str| -> Html {
        let chip = |rule: &String| {
            let (id, label) = (rule.clone(), format!("{undo}: {rule}"));
            let onclick = act.reform(move |_| Action::Change(Change::Restore(id.clone())));
            html! { <li><code>{ rule }</code>{ state }<button aria-label={label} {onclick}>{ undo }</button></li> }
        };
        rules.iter().map(chip).collect()
    };
    let flags = flags(request);
    html! {
        <footer>
            if !(request.disabled_rules.is_empty() && request.enabled_rules.is_empty() && flags.is_empty()) {
                <ul class="switched" aria-label="Changed settings">
                    { switched(&request.disabled_rules, " is off", "Switch back on") }
                    { switched(&request.enabled_rules, " is on", "Switch back off") }
                    if !flags.is_empty() {
                        <li>
                            <code>{ flags }</code>{ " came with a link" }
                            <button onclick={act.reform(|_| Action::Change(Change::DropFlags))}>{ "Drop" }</button>
                        </li>
                    }
                </ul>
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
        flag("mattr", &request.features),
        flag("run-pass", &request.run_pass),
        request.language.map(|language| format!("-x {}", language.name())),
        request.opt_level.map(|level| format!("-O{level}")),
        request.verify.then(|| "-verify-machineinstrs".to_owned()),
        request.rules.as_ref().map(|_| "--rules".to_owned()),
    ];
    flags.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
