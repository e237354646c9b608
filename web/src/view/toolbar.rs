//! The bar at the top: what to open, the target, and Share.

use std::rc::Rc;

use web_sys::HtmlSelectElement;
use whyasm_core::Preset;
use yew::prelude::*;

use crate::app::{Action, App};
use crate::document::{Change, Origin};
use crate::drafts::{self, Draft};
use crate::protocol::Catalogue;

pub fn toolbar(app: &App, act: &Callback<Action>) -> Html {
    let target = app.document.request.target.as_ref();
    let choice = |preset: &Preset| {
        let id = preset.id.clone();
        let onchange = act.reform(move |_| Action::Change(Change::Target(id.clone())));
        html! {
            <label>
                <input type="radio" name="target" checked={target == Some(&preset.id)} {onchange} />
                { &preset.label }
            </label>
        }
    };
    html! {
        <header>
            <h1><span>{ "why" }</span>{ "asm" }</h1>
            <OpenMenu
                catalogue={app.catalogue.clone()}
                drafts={drafts::list()}
                origin={app.document.origin.clone()}
                act={act.clone()}
            />
            <div class="targets" role="radiogroup" aria-label="Target">
                for family in app.catalogue.presets.chunk_by(|a, b| a.family == b.family) {
                    <div class="family">
                        <span>{ &family[0].family }</span>
                        <div class="segments">{ for family.iter().map(choice) }</div>
                    </div>
                }
            </div>
            <button class="share" onclick={act.reform(|_| Action::Share)}>{ "Share" }</button>
        </header>
    }
}

#[derive(PartialEq, Properties)]
struct OpenMenuProps {
    catalogue: Rc<Catalogue>,
    drafts: Vec<Draft>,
    origin: Origin,
    act: Callback<Action>,
}

/// An example's value is its index, and a draft's is its key.
#[component]
fn OpenMenu(OpenMenuProps { catalogue, drafts, origin, act }: &OpenMenuProps) -> Html {
    let (value, unlisted) = match origin {
        Origin::Example(index) => (index.to_string(), None),
        Origin::Draft(key) => (key.clone(), None),
        Origin::Link(_) => (String::new(), Some("Shared link")),
        Origin::Unsaved => (String::new(), Some("Unsaved text")),
        Origin::Nowhere => (String::new(), Some("Examples")),
    };
    let menu = use_node_ref();
    // The `selected` attribute stops counting once the reader has used the menu.
    use_effect({
        let menu = menu.clone();
        move || menu.cast::<HtmlSelectElement>().expect("the menu is rendered").set_value(&value)
    });
    let onchange = act.reform(|event: Event| {
        let value = event.target_unchecked_into::<HtmlSelectElement>().value();
        value.parse().map_or(Action::OpenDraft(value), Action::OpenExample)
    });
    html! {
        <label class="open">
            <span>{ "Open" }</span>
            <select ref={menu} aria-label="Open an example or a draft" {onchange}>
                if let Some(title) = unlisted {
                    <option value="" disabled=true>{ title }</option>
                }
                <optgroup label="Examples">
                    for (index, example) in catalogue.examples.iter().enumerate() {
                        <option value={index.to_string()}>{ &example.title }</option>
                    }
                </optgroup>
                if !drafts.is_empty() {
                    <optgroup label="Your drafts, newest first">
                        for draft in drafts {
                            <option value={draft.key.clone()}>{ format!("Draft: {}", draft.title) }</option>
                        }
                    </optgroup>
                }
            </select>
        </label>
    }
}
