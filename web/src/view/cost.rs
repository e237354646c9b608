//! What the chosen function's code would cost, and the same for assembly that the reader pastes.

use std::rc::Rc;

use web_sys::Element;
use whyasm_core::Language;
use yew::prelude::*;

use super::card::offers;
use super::controls::{Menu, option};
use super::kept_editor::KeptEditor;
use super::notices::pending;
use super::stages::function_menu;
use super::{empty, prose, slot};
use crate::answer::{Subject, Within};
use crate::app::{Action, App};
use crate::protocol::{Query, Reply};
use crate::scripts::build_trees;

/// Those of the assembly in sight.
pub fn figures(app: &App) -> Option<&Rc<Reply>> {
    app.helper.replies_about(&app.answer.as_ref()?.request).find(|reply| matches!(***reply, Reply::Figures(..)))
}

/// The feature with which some calls of the library would be instructions.
pub fn against_calls(app: &App) -> Option<Html> {
    let Reply::Figures(_, remedies, calls) = &**figures(app)? else { return None };
    offers(app, html! { <span>{ prose(calls) }{ " would go away" }</span> }, remedies)
}

pub fn cost(app: &App) -> Html {
    let Some(answer) = &app.answer else { return empty("Working…") };
    let found = app.helper.replies().find_map(|reply| match &**reply {
        Reply::Cost(models, trees) => Some((models, trees)),
        _ => None,
    });
    let chosen = app.subject().map_or("", |subject| &answer.report.functions[answer.function_of(subject)].name);
    let on_choose =
        app.act.reform(|name: String| Action::show(|scene| scene.model = Some(name).filter(|it| !it.is_empty())));
    let models = found.map(|found| found.0).filter(|models| !models.is_empty()).map(|models| {
        html! {
            <Menu label="Model" value={app.scene.model.clone().unwrap_or_default()} {on_choose}>
                { option("", "The target's own model") }{ for models.iter().map(|(name, title)| option(name, title)) }
            </Menu>
        }
    });
    let (answer, act, is_ir) = (answer.clone(), app.act.clone(), answer.report.language == Language::Ir);
    let functions = function_menu(app, chosen);
    let onclick = move |event: MouseEvent| {
        let row = event.target_unchecked_into::<Element>().closest("[data-line]").ok().flatten();
        let line = row.and_then(|row| row.get_attribute("data-line")?.parse().ok());
        if let Some(index) = answer.report.instructions.iter().position(|instruction| Some(instruction.line) == line) {
            act.emit(Action::Choose(Within::new(&answer, Subject::Instruction(index))));
        }
    };
    let trees = |index: usize| found.map(|found| html! { <Trees json={found.1[index].clone()} /> });
    html! {
        <div class="stack costs" {onclick}>
            <div class="menus">{ slot(functions) }{ slot(models) }</div>
            { trees(0).unwrap_or_else(|| pending(app, |query| matches!(query, Query::Cost(..)))) }
            <p class="aside">{ "These are estimates. They take every load to hit the cache, and every branch to be foreseen." }</p>
            if is_ir {
                <h3>{ "Compare other assembly for this IR" }</h3>
                <KeptEditor
                    kept={app.assembly_editor.clone()}
                    kind="assembly"
                    text={app.scene.other_assembly.clone().unwrap_or_default()}
                    opened={app.cues.opened}
                    on_edit={app.act.reform(Action::TypeAssembly)}
                />
            }
            { slot(trees(1)) }
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct Props {
    json: String,
}

#[component]
fn Trees(Props { json }: &Props) -> Html {
    let host = use_node_ref();
    use_effect_with(json.clone(), {
        let host = host.clone();
        move |json| build_trees(&host.cast().expect("the host is rendered"), json)
    });
    html! { <div class="stack" ref={host} /> }
}
