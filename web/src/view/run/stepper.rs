//! The steps of a run: the code around one, and what it changed.

use std::rc::Rc;

use web_sys::HtmlInputElement;
use whyasm_core::{Finding, Notation, Store};
use yew::prelude::*;

use super::registers::{FEW_LANES, registers};
use crate::protocol::Reply;
use crate::scripts::bring_into_sight;
use crate::view::code::excerpt;
use crate::view::controls::{button, checkbox, setter};
use crate::view::{empty, prose, slot};

const FEW_STORES: usize = 8;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub reply: Option<Rc<Reply>>,
    pub assembly: String,
    pub steps: usize,
    /// The step is scrolled into sight, if it is the first that is shown.
    pub reveals: bool,
    pub notation: Notation,
    pub go: Callback<usize>,
}

#[component]
pub fn Stepper(Props { reply, assembly, steps, reveals, notation, go }: &Props) -> Html {
    let all_lanes = use_state(|| false);
    let (code, is_new) = (use_node_ref(), use_mut_ref(|| true));
    use_effect({
        let (code, reveals) = (code.clone(), *reveals);
        move || code.cast().filter(|_| is_new.take() && reveals).iter().for_each(bring_into_sight)
    });
    let Some(Reply::Trace(Ok(trace))) = reply.as_deref() else { return Html::default() };
    let (Some(first), count) = (trace.steps.first(), trace.steps.len()) else { return Html::default() };
    let done = (*steps).min(count);
    let last = done.checked_sub(1).map(|index| &trace.steps[index]);
    let astray = trace.astray.filter(|_| trace.finding == Finding::Differs);
    let astray = astray.and_then(|index| Some((index + 1, trace.steps.get(index)?.lines.clone())));
    let lead = astray.clone().map(|(number, lines)| {
        let step = button("link", &format!("step {number}, on line {}", lines.start + 1), go.reform(move |()| number));
        html! { <p class="lead">{ "The run seems to go astray at " }{ step }{ ". That is a lead, and the cause may lie earlier." }</p> }
    });
    let oninput =
        go.reform(|event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value_as_number() as usize);
    let go = |title, to: usize| html! { <button aria-disabled={(to == done).to_string()} onclick={go.reform(move |_| to)}>{ title }</button> };
    let current = last.map_or(first.lines.start..first.lines.start, |step| step.lines.clone());
    let note = last.and_then(|step| step.note.as_ref()).map(|note| html! { <p>{ prose(note) }</p> });
    let is_wide = trace.registers.iter().any(|register| register.lanes.len() > FEW_LANES);
    html! {
        <>
            <div class="stepper">
                { go("Back", done.saturating_sub(1)) }{ go("Step", count.min(done + 1)) }
                <input type="range" aria-label="Steps taken" min="0" max={count.to_string()} value={done.to_string()} {oninput} />
                <span aria-live="polite">{ format!("{done} of {count}") }</span>
            </div>
            { slot((trace.is_cut && done == count).then(|| empty("The run went on, but its later steps were not kept."))) }
            { slot(lead) }
            <div ref={code}>{ excerpt("The instruction that has just run", assembly, current, astray.map_or(0..0, |it| it.1)) }</div>
            <div>{ slot(note) }{ for last.iter().flat_map(|step| &step.stores).take(FEW_STORES).map(store) }</div>
            { registers(trace, done, *notation, *all_lanes) }
            { slot(is_wide.then(|| checkbox("Show every lane of the registers", *all_lanes, setter(&all_lanes)))) }
        </>
    }
}

fn store(Store { area, address, bytes, .. }: &Store) -> Html {
    let bytes: Vec<_> = bytes.iter().take(32).map(|byte| format!("{byte:02x}")).collect();
    html! { <p class="stored">{ format!("Stored at {address:#x} ({area}): ") }<mark>{ bytes.join(" ") }</mark></p> }
}
