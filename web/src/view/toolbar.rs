//! The bar at the top: what to open, the target, and the ways to share.

use whyasm_core::{Example, Preset, Request};
use yew::prelude::*;

use super::controls::{Menu, button, option};
use super::{course, menus};
use crate::app::{Action, App, Export, Opening};
use crate::change::Change;
use crate::document::Origin;

const SAMPLE: char = '*';

pub fn toolbar(app: &App) -> Html {
    let act = &app.act;
    let target = app.document.request.target.as_ref();
    let choice = |preset: &Preset| {
        let id = preset.id.clone();
        let onchange = act.reform(move |_| Action::Change(Change::Target(Some(id.clone()))));
        html! {
            <label key={&*preset.id}>
                <input type="radio" name="target" checked={target == Some(&preset.id)} {onchange} />
                { &preset.label }
            </label>
        }
    };
    // One that was chosen under Options stands beside its family's buttons.
    let processor = |family: &[Preset]| app.processor().filter(|chosen| chosen.family == family[0].family);
    html! {
        <header>
            <h1><span>{ "why" }</span>{ "asm" }</h1>
            { (!app.is_embedded).then(|| open_menu(app)) }
            <div class="targets" role="radiogroup" aria-label="Target">
                for family in app.catalogue.presets.chunk_by(|a, b| a.family == b.family) {
                    <div class="family">
                        <span>{ &family[0].family }</span>
                        <div class="segments">{ for family.iter().chain(processor(family)).map(choice) }</div>
                    </div>
                }
            </div>
            <div class="actions">
                { menus::options(app) }
                if app.is_embedded {
                    { button("share", "Open in whyasm", act.reform(|()| Action::Export(Export::WholePage))) }
                } else {
                    { course::course(app) }
                    { menus::exports(app) }
                    { button("share", "Share", act.reform(|()| Action::Export(Export::Link))) }
                }
            </div>
        </header>
    }
}

/// An example's value is its index, a sample's the same after a mark, and a draft's its key.
fn open_menu(app: &App) -> Html {
    let (examples, drafts) = (&app.catalogue.examples, &app.drafts.entries);
    let (samples, source) = (&app.helper.samples, &app.document.request.source);
    let text_of = |request: &Request| request.program.as_ref().map(|program| program.text.clone());
    let sample = samples.iter().position(|sample| text_of(&sample.request) == text_of(&app.document.request));
    let is_shown =
        |example: &Example| example.source == *source || sample.is_some_and(|at| samples[at].example == example.file);
    let example = examples.iter().position(is_shown).map(|index| index.to_string());
    let example = example.or(sample.map(|index| format!("{SAMPLE}{index}")));
    let (value, unlisted) = match (&app.document.origin, example) {
        (Origin::Draft(version), _)
            if drafts.iter().any(|entry| (&entry.key, entry.edited) == (&version.key, version.edited)) =>
        {
            (version.key.clone(), None)
        }
        (Origin::Draft(_), _) => (String::new(), Some("No longer in a draft")),
        (Origin::BuiltIn, _) if app.lesson().is_some() => (String::new(), Some("A lesson")),
        (Origin::BuiltIn, Some(value)) => (value, None),
        (Origin::BuiltIn, None) => (String::new(), Some("A rule's example")),
        (Origin::Link(_), _) => (String::new(), Some("Shared link")),
        (Origin::Nowhere, _) => (String::new(), Some("Examples")),
    };
    let on_choose = app.act.reform(|value: String| {
        let open = if value.starts_with(SAMPLE) { Opening::Sample } else { Opening::Example };
        Action::Open(value.trim_start_matches(SAMPLE).parse().map_or(Opening::Draft(value), open))
    });
    let starts = samples.iter().enumerate().filter(|(_, sample)| !sample.title.is_empty());
    let numbered: Vec<_> = examples.iter().enumerate().collect();
    let family =
        |target: &str| app.catalogue.presets.iter().find(|preset| preset.id == target).map(|preset| &preset.family);
    html! {
        <div class="open">
            <Menu label="Open an example or a draft" {value} {on_choose}>
                if let Some(title) = unlisted {
                    <option value="" disabled=true>{ title }</option>
                }
                <optgroup label="Write your own" hidden={samples.is_empty()}>
                    { for starts.map(|(index, sample)| option(&format!("{SAMPLE}{index}"), &format!("Start from {}", sample.title))) }
                </optgroup>
                for group in numbered.chunk_by(|a, b| family(&a.1.target) == family(&b.1.target)) {
                    <optgroup label={family(&group[0].1.target).map(|family| format!("Examples for {family}"))}>
                        { for group.iter().map(|(index, example)| option(&index.to_string(), &example.title)) }
                    </optgroup>
                }
                if !drafts.is_empty() {
                    <optgroup label="Your drafts, newest first">
                        { for drafts.iter().map(|draft| option(&draft.key, &format!("Draft: {}, {}", draft.title, draft.date()))) }
                    </optgroup>
                }
            </Menu>
        </div>
    }
}
