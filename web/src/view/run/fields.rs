//! The input of a run: each argument, and the memory behind each pointer.

use web_sys::HtmlInputElement;
use whyasm_core::{Input, Parameter};
use yew::prelude::*;

use super::written;
use crate::app::{Action, App};

/// One that is left empty is random, and shows what was drawn.
struct Field<'a> {
    label: String,
    typed: &'a str,
    drawn: &'a str,
    is_editable: bool,
    /// The list of an input that it is in.
    list: fn(&mut Input) -> &mut Vec<String>,
}

pub fn fields(app: &App, parameters: &[Parameter], input: &Input) -> Html {
    let mut rows = Vec::new();
    for (index, Parameter { name, ty, value, forms, is_editable, memory, .. }) in parameters.iter().enumerate() {
        let [argument, elements] =
            [&input.arguments, &input.memory].map(|list| list.get(index).map_or("", |text| text));
        // A pointer into another's array is known by that name.
        let drawn = if value.contains('%') { value } else { written(forms, app.scene.notation) };
        let label = format!("{ty} %{name}");
        rows.push(row(
            app,
            index,
            Field { label, typed: argument, drawn, is_editable: *is_editable, list: |it| &mut it.arguments },
        ));
        // What was typed stays in reach when the IR no longer reads it.
        if memory.is_some() || !elements.is_empty() {
            let (element, drawn) = memory.as_ref().map_or(("", ""), |memory| (&memory.element, &memory.value));
            let label = format!("{element} %{name}[]");
            rows.push(row(
                app,
                index,
                Field { label, typed: elements, drawn, is_editable: true, list: |it| &mut it.memory },
            ));
        }
    }
    html! { <div class="arguments">{ for rows }</div> }
}

fn row(app: &App, index: usize, Field { label, typed, drawn, is_editable, list }: Field) -> Html {
    let oninput = app.act.reform(move |event: InputEvent| {
        let text = event.target_unchecked_into::<HtmlInputElement>().value();
        Action::run(move |scene| {
            let texts = list(&mut scene.input);
            texts.resize(texts.len().max(index + 1), String::new());
            texts[index] = text;
        })
    });
    html! {
        <label>
            <code>{ label }</code>
            <input type="text" spellcheck="false" readonly={!is_editable} placeholder={drawn.to_owned()} title={drawn.to_owned()} value={typed.to_owned()} {oninput} />
        </label>
    }
}
