//! One run of the chosen function: its arguments, the IR's result beside the machine's, and each step.

use std::rc::Rc;

use web_sys::HtmlInputElement;
use whyasm_core::{Finding, Input, LaneResult, Language, Parameter, Register, Store, Trace};
use yew::prelude::*;

use super::check::finding;
use super::code::excerpt;
use super::controls::{button, checkbox, setter};
use super::notices::pending;
use super::stages::function_menu;
use super::{empty, prose, slot};
use crate::app::{Action, App};
use crate::protocol::{Query, Reply};

/// A wave has 64 lanes, and a few show what goes on.
const FEW_LANES: usize = 8;
const FEW_RESULTS: usize = 4;

pub fn run(app: &App) -> Html {
    let Some(answer) = app.answer.as_ref().filter(|_| app.subject().is_some()) else {
        return empty("No function was lowered.");
    };
    if answer.report.language != Language::Ir {
        return empty("Running needs LLVM IR, which says how the code is called.");
    }
    let (input, steps) = app.run();
    let found = app.helper.fresh_replies().find_map(|reply| match &**reply {
        Reply::Trace(trace) => Some((reply.clone(), trace)),
        _ => None,
    });
    let trace = found.as_ref().and_then(|(_, trace)| trace.as_ref().ok());
    let known = app.helper.replies().find_map(|reply| match &**reply {
        Reply::Parameters(parameters) => Some(parameters),
        _ => None,
    });
    let parameters = trace.map(|trace| &trace.parameters).or(known).into_iter().flatten();
    let field = |(index, parameter)| argument(app, index, parameter, input.arguments.get(index));
    let seed = trace.map_or(input.seed, |trace| trace.seed).wrapping_add(1);
    let draw = app.act.reform(move |()| {
        Action::run(move |scene| (scene.input, scene.steps) = (Input { seed, ..Input::default() }, 0))
    });
    let choose_code = app.act.reform(|other| Action::run(move |scene| (scene.runs_other, scene.steps) = (other, 0)));
    let assembly = app.other_assembly_to_run().unwrap_or(&answer.report.assembly).to_owned();
    let status = match &found {
        Some((_, Ok(trace))) => outcome(trace),
        Some((_, Err(fault))) => html! { <p class="fault">{ prose(fault) }</p> },
        None => pending(app, |query| matches!(query, Query::Trace(..))),
    };
    let go = app.act.reform(|steps| Action::run(move |scene| scene.steps = steps));
    html! {
        <div class="stack">
            { slot(function_menu(app)) }
            <div class="arguments">{ for parameters.enumerate().map(field) }</div>
            <div class="spread">
                { button("", "Take random inputs", draw) }
                { slot(app.scene.other_assembly.as_ref().map(|_| checkbox("Run the other assembly", app.scene.runs_other, choose_code))) }
            </div>
            <div role="status">{ status }</div>
            <Stepper reply={found.map(|(reply, _)| reply)} {assembly} {steps} {go} />
        </div>
    }
}

/// One that is left empty is random, and shows what was drawn.
fn argument(
    app: &App,
    index: usize,
    Parameter { name, value, is_editable, .. }: &Parameter,
    typed: Option<&String>,
) -> Html {
    let oninput = app.act.reform(move |event: InputEvent| {
        let text = event.target_unchecked_into::<HtmlInputElement>().value();
        Action::run(move |scene| {
            let arguments = &mut scene.input.arguments;
            arguments.resize(arguments.len().max(index + 1), String::new());
            arguments[index] = text;
        })
    });
    let typed = typed.cloned().unwrap_or_default();
    html! {
        <label>
            <code>{ format!("%{name}") }</code>
            <input type="text" spellcheck="false" readonly={!is_editable} placeholder={value.clone()} value={typed} {oninput} />
        </label>
    }
}

fn outcome(trace: &Trace) -> Html {
    let has_value = |side: &Option<String>| side.as_ref().is_some_and(|value| value != "void");
    let mut lanes: Vec<_> =
        trace.results.iter().filter(|lane| has_value(&lane.interpreted) || has_value(&lane.emulated)).collect();
    lanes.sort_by_key(|lane| trace.finding != Finding::Differs || lane.interpreted == lane.emulated);
    let is_wave = trace.results.iter().any(|lane| lane.lane > 0);
    let row = |LaneResult { lane, interpreted, emulated, .. }: &LaneResult| {
        html! {
            <tr>
                { is_wave.then(|| html! { <th scope="row">{ lane }</th> }) }
                { for [interpreted, emulated].map(|side| html! { <td>{ side.as_deref().unwrap_or("no result") }</td> }) }
            </tr>
        }
    };
    let detail = if trace.detail.is_empty() { "on this input, in the result and in memory" } else { &trace.detail };
    html! {
        <>
            <p>{ finding(trace.finding) }{ " " }{ prose(detail) }</p>
            if !lanes.is_empty() {
                <table class="values" aria-label="Results">
                    <thead>
                        <tr>{ is_wave.then(|| html! { <th>{ "Lane" }</th> }) }<th>{ "The IR gives" }</th><th>{ "The machine gives" }</th></tr>
                    </thead>
                    <tbody>{ for lanes.into_iter().take(FEW_RESULTS).map(row) }</tbody>
                </table>
            }
        </>
    }
}

#[derive(PartialEq, Properties)]
struct Props {
    reply: Option<Rc<Reply>>,
    assembly: String,
    steps: usize,
    go: Callback<usize>,
}

#[component]
fn Stepper(Props { reply, assembly, steps, go }: &Props) -> Html {
    let all_lanes = use_state(|| false);
    let Some(Reply::Trace(Ok(trace))) = reply.as_deref() else { return Html::default() };
    let (Some(first), count) = (trace.steps.first(), trace.steps.len()) else { return Html::default() };
    let done = (*steps).min(count);
    let last = done.checked_sub(1).map(|index| &trace.steps[index]);
    let oninput =
        go.reform(|event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value_as_number() as usize);
    let go = |title, to: usize| html! { <button aria-disabled={(to == done).to_string()} onclick={go.reform(move |_| to)}>{ title }</button> };
    let before = |register: &'_ Register| {
        let earlier = trace.steps[..done.saturating_sub(1)].iter().rev().flat_map(|step| &step.changes);
        earlier.into_iter().find(|change| change.name == register.name).cloned().unwrap_or_else(|| register.clone())
    };
    let is_wide = trace.registers.iter().any(|register| register.lanes.len() > FEW_LANES);
    let row = |register: &Register| {
        let changed = last.and_then(|step| step.changes.iter().find(|change| change.name == register.name));
        register_row(&before(register), changed, if *all_lanes { usize::MAX } else { FEW_LANES })
    };
    html! {
        <>
            <div class="stepper">
                { go("Back", done.saturating_sub(1)) }{ go("Step", count.min(done + 1)) }
                <input type="range" aria-label="Steps taken" min="0" max={count.to_string()} value={done.to_string()} {oninput} />
                <span aria-live="polite">{ format!("{done} of {count}") }</span>
            </div>
            { slot((trace.is_cut && done == count).then(|| empty("The run went on, but its later steps were not kept."))) }
            { excerpt("The instruction that has just run", assembly, last.map_or(first.lines.start..first.lines.start, |step| step.lines.clone())) }
            <div>{ for last.iter().flat_map(|step| &step.stores).take(FEW_LANES).map(store) }</div>
            <table class="values" aria-label="Registers"><tbody>{ for trace.registers.iter().map(row) }</tbody></table>
            { slot(is_wide.then(|| checkbox("Show all lanes, lowest first", *all_lanes, setter(&all_lanes)))) }
        </>
    }
}

fn register_row(before: &Register, changed: Option<&Register>, most: usize) -> Html {
    let now = changed.unwrap_or(before);
    let lane = |(index, value): (usize, &String)| match before.lanes.get(index).filter(|old| *old != value) {
        Some(old) => html! { <><mark title={format!("It was {old}")}>{ value }</mark>{ " " }</> },
        None => html! { <>{ value }{ " " }</> },
    };
    html! {
        <tr>
            <th scope="row" class={changed.map(|_| "changed")}>{ &now.name }</th>
            <td>{ for now.lanes.iter().enumerate().take(most).map(lane) }{ (now.lanes.len() > most).then_some("…") }</td>
        </tr>
    }
}

fn store(Store { area, address, bytes, .. }: &Store) -> Html {
    let bytes: Vec<_> = bytes.iter().take(32).map(|byte| format!("{byte:02x}")).collect();
    html! { <p class="stored">{ format!("Stored at {address:#x} ({area}): ") }<mark>{ bytes.join(" ") }</mark></p> }
}
