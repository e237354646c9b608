//! One run of the chosen function: its input, what the IR and the machine make of that, and each step.

mod fields;
mod outcome;
mod registers;
mod stepper;

use whyasm_core::{Finding, Forms, Input, Language, Notation};
use yew::prelude::*;

use super::controls::{Menu, button, checkbox, option};
use super::notices::pending;
use super::stages::function_menu;
use super::verdicts::{finding, report_button};
use super::{empty, prose, slot};
use crate::app::{Action, App};
use crate::protocol::{Query, Reply};
use stepper::Stepper;

const NOTATIONS: [(Notation, &str); 3] =
    [(Notation::Signed, "Signed"), (Notation::Unsigned, "Unsigned"), (Notation::Hex, "Hex")];

pub fn run(app: &App) -> Html {
    let Some((answer, function)) = app.answer.as_ref().zip(app.run_function()) else {
        return empty("No function was lowered.");
    };
    if answer.report.language != Language::Ir {
        return empty("Running needs LLVM IR, which says how the code is called.");
    }
    let (notation, other, (input, steps, seeks_astray)) = (app.scene.notation, app.other_assembly_to_run(), app.run());
    let found = app.helper.fresh_replies().find_map(|reply| match &**reply {
        Reply::Trace(trace) => Some((reply, trace)),
        _ => None,
    });
    let trace = found.and_then(|(_, trace)| trace.as_ref().ok());
    let known = app.helper.replies().find_map(|reply| match &**reply {
        Reply::Parameters(parameters) => Some(parameters),
        _ => None,
    });
    let parameters = trace.map(|trace| &trace.parameters).or(known).map_or(&[][..], |all| all);
    let seed = trace.map_or(input.seed, |trace| trace.seed).wrapping_add(1);
    let draw = app.act.reform(move |()| {
        Action::run(move |scene| (scene.input, scene.steps) = (Input { seed, ..Input::default() }, 0))
    });
    let status = match found {
        Some((_, Ok(trace))) => {
            let detail =
                if trace.detail.is_empty() { "on this input, in the result and in memory" } else { &trace.detail };
            html! { <p>{ finding(trace.finding) }{ " " }{ prose(detail) }</p> }
        }
        Some((_, Err(fault))) => html! { <p class="fault">{ prose(fault) }</p> },
        None => pending(app, |query| matches!(query, Query::Trace(..))),
    };
    let actions = trace.filter(|trace| trace.finding == Finding::Differs).map(|_| {
        let title = if app.is_shrinking { "Shrinking…" } else { "Shrink the input" };
        let shrink = button("link", title, app.act.reform(|()| Action::Shrink));
        html! { <div class="actions">{ shrink }{ slot(other.map(|_| report_button(app))) }</div> }
    });
    let astray = trace.and_then(|trace| trace.astray).filter(|_| seeks_astray);
    let go = app.act.reform(|steps| Action::run(move |scene| (scene.steps, scene.seeks_astray) = (steps, false)));
    let (menu, code) = (function_menu(app, function), choice_of_code(app));
    let choices =
        (menu.is_some() || code.is_some()).then(|| html! { <div class="spread">{ slot(menu) }{ slot(code) }</div> });
    html! {
        <div class="stack">
            { slot(choices) }
            { fields::fields(app, parameters, &input) }
            <div class="spread">{ button("", "Take random inputs", draw) }{ notation_menu(app) }</div>
            <div role="status">{ status }</div>
            { slot(trace.map(|trace| outcome::tables(trace, notation))) }
            { slot(actions) }
            <Stepper
                reply={found.map(|(reply, _)| reply.clone())}
                assembly={other.unwrap_or(&answer.report.assembly).to_owned()}
                steps={astray.map_or(steps, |index| index + 1)}
                reveals={seeks_astray}
                {notation}
                {go}
            />
        </div>
    }
}

fn choice_of_code(app: &App) -> Option<Html> {
    let choose = app.act.reform(|other| Action::run(move |scene| (scene.runs_other, scene.steps) = (other, 0)));
    app.other_assembly().map(|_| match app.unlowered() {
        Some(_) => empty("The other assembly is run, as whyasm has none."),
        None => checkbox("Run the other assembly", app.scene.runs_other, choose),
    })
}

fn notation_menu(app: &App) -> Html {
    let value = NOTATIONS.iter().find(|it| it.0 == app.scene.notation).map_or("", |it| it.1);
    let on_choose = app.act.reform(|title: String| {
        let notation = NOTATIONS.iter().find(|it| it.1 == title).map(|it| it.0).unwrap_or_default();
        Action::show(move |scene| scene.notation = notation)
    });
    html! { <Menu label="Notation" {value} {on_choose}>{ for NOTATIONS.map(|(_, title)| option(title, title)) }</Menu> }
}

fn written(forms: &Forms, notation: Notation) -> &str {
    match notation {
        Notation::Signed => &forms.signed,
        Notation::Unsigned => &forms.unsigned,
        Notation::Hex => &forms.hex,
    }
}

/// For a tooltip.
fn in_each_notation(forms: &Forms) -> String {
    format!("signed {}\nunsigned {}\nhex {}", forms.signed, forms.unsigned, forms.hex)
}
