//! The settings that the reader has changed, each with its way back. They are listed down here so that a switch does
//! not move when it is flipped.

use whyasm_core::{Feature, Request, VERSION};
use yew::prelude::*;

use crate::app::{Action, App};
use crate::change::Change;
use crate::switches::Kind;

pub fn footer(app: &App) -> Html {
    let request = &app.document.request;
    let chip = |setting: &str, state: &'static str, undo: &'static str, change: Change| {
        let onclick = app.act.reform(move |_| Action::Change(change.clone()));
        html! {
            <li><code>{ setting }</code>{ state }<button aria-label={format!("{undo}: {setting}")} {onclick}>{ undo }</button></li>
        }
    };
    let switched = |state, undo| move |rule: &String| chip(rule, state, undo, Change::Restore(rule.clone()));
    let off = request.disabled_rules.iter().map(switched(" is off", "Switch back on"));
    let on = request.enabled_rules.iter().map(switched(" is on", "Switch back off"));
    let (options, flags) = (options(app), flags(request));
    let discarded = app.document.discarded_rules.clone().filter(|_| app.document.has_just_discarded);
    let others = [
        (!options.is_empty()).then(|| chip(&options, "", "Reset", Change::RestoreOptions)),
        request.features.as_ref().map(|list| chip(&format!("-mattr={list}"), "", "Reset", Change::RestoreFeatures)),
        request.opt_level.map(|level| chip(&format!("-O{level}"), "", "Reset", Change::OptLevel(None))),
        request.registers.map(|most| chip(&format!("--registers {most}"), "", "Reset", Change::Registers(None))),
        request.rules.as_ref().map(|_| chip("Edited rules", " are in use", "Discard", Change::DiscardRules)),
        discarded.map(|rules| chip("Edited rules", " are discarded", "Undo", Change::RestoreRules(rules))),
        (!flags.is_empty()).then(|| chip(&flags, " came with a link", "Drop", Change::DropFlags)),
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

/// A box that was ticked and cleared again is no news, unless it may be why nothing is lowered.
fn options(app: &App) -> String {
    let is_stuck = app.failure.is_some() || app.answer.as_ref().is_some_and(|answer| answer.report.target.is_empty());
    let spelt = |option: Feature| match (app.document.request.options.get(&option.name)?, option.is_on) {
        (true, true) => Some(option.title),
        (false, false) if is_stuck => Some(format!("not {}", option.title)),
        _ => None,
    };
    app.boxes(Kind::Options).into_iter().filter_map(spelt).collect::<Vec<_>>().join(", ")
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
