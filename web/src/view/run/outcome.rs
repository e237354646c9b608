//! What each side returned, and what it left in memory. What differs comes first.

use whyasm_core::{Cell, Forms, LaneResult, Notation, Trace};
use yew::prelude::*;

use super::{in_each_notation, written};
use crate::view::controls::{checkbox, setter};
use crate::view::{count, slot};

const FEW_ROWS: usize = 4;

pub fn tables(trace: &Trace, notation: Notation) -> Html {
    let cell = |forms: Option<&Forms>, differs: bool| {
        let text = forms.map_or("no result", |forms| written(forms, notation));
        html! { <td class={differs.then_some("wrong")} title={forms.map(in_each_notation)}>{ text }</td> }
    };
    let row = |name: Option<String>, values: &[Option<&Forms>], differs: bool| {
        let cells =
            values.iter().enumerate().map(|(column, &forms)| cell(forms, differs && column + 1 == values.len()));
        (differs, html! { <tr>{ name.map(|name| html! { <th scope="row">{ name }</th> }) }{ for cells }</tr> })
    };
    let is_wave = trace.steps.first().is_some_and(|step| step.active.is_some());
    let result = |LaneResult { lane, interpreted_forms, emulated_forms, differs, .. }: &LaneResult| {
        let sides = [interpreted_forms.as_ref(), emulated_forms.as_ref()];
        let has_value = sides.iter().flatten().any(|forms| forms.hex != "void");
        has_value.then(|| row(is_wave.then(|| lane.to_string()), &sides, *differs))
    };
    let heads = &["Lane", "The IR gives", "The machine gives"][usize::from(!is_wave)..];
    let results = table("Results".to_owned(), heads, "lane", trace.results.iter().filter_map(result).collect());

    let arrays = trace.parameters.iter().filter_map(|it| Some((&it.name, &it.memory.as_ref()?.cells)));
    let arrays = arrays.filter(|(_, cells)| !cells.is_empty()).map(|(name, cells)| {
        let element = |Cell { index, before, interpreted, emulated, differs, .. }: &Cell| {
            let values = [&None, interpreted, emulated].map(|after| after.as_ref().or(Some(before)));
            row(Some(format!("[{index}]")), &values, *differs)
        };
        let (label, wrong) = (format!("Memory at %{name}"), cells.iter().filter(|cell| cell.differs).count());
        let summary = match wrong {
            0 => format!("{label}: {}", count(cells.len(), "element")),
            _ => format!("{label}: a difference in {wrong} of {}", count(cells.len(), "element")),
        };
        let heads = &["Element", "Before", "The IR leaves", "The machine leaves"];
        let table = table(label, heads, "element", cells.iter().map(element).collect());
        html! { <details class="memory" open={wrong > 0}><summary>{ summary }</summary>{ table }</details> }
    });
    html! { <>{ results }{ arrays.collect::<Html>() }</> }
}

fn table(label: String, heads: &'static [&'static str], noun: &'static str, rows: Vec<(bool, Html)>) -> Html {
    slot((!rows.is_empty()).then(|| html! { <Table {label} {heads} {noun} {rows} /> }))
}

#[derive(PartialEq, Properties)]
struct Props {
    label: String,
    heads: &'static [&'static str],
    noun: &'static str,
    /// Each with whether it differs.
    rows: Vec<(bool, Html)>,
}

/// A few rows, those that differ first, or else all in their order.
#[component]
fn Table(Props { label, heads, noun, rows }: &Props) -> Html {
    let wants_all = use_state(|| false);
    let is_long = rows.len() > FEW_ROWS;
    let those = |differs| rows.iter().filter(move |row| row.0 == differs);
    let shown: Vec<_> = match is_long && !*wants_all {
        true => those(true).chain(those(false)).take(FEW_ROWS).collect(),
        false => rows.iter().collect(),
    };
    let all =
        is_long.then(|| checkbox(&format!("Show all {}", count(rows.len(), noun)), *wants_all, setter(&wants_all)));
    html! {
        <div>
            <table class="values" aria-label={label.clone()}>
                <thead><tr>{ for heads.iter().map(|head| html! { <th>{ *head }</th> }) }</tr></thead>
                <tbody>{ for shown.into_iter().map(|row| row.1.clone()) }</tbody>
            </table>
            { slot(all) }
        </div>
    }
}
