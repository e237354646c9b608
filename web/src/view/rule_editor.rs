//! The reader's own rules, with their errors and what running the result found.

use wasm_bindgen::closure::Closure;
use whyasm_core::{Finding, RuleFault};
use yew::prelude::*;

use super::card::{Cards, Deck};
use super::check::{own_verdicts, verdicts};
use super::controls::button;
use super::source::Underline;
use super::{empty, prose};
use crate::app::{Action, App};
use crate::document::Change;
use crate::places::Places;
use crate::scripts::{SourceEditor, json_list};

const STARTER: &str = include_str!("../../starter.rules");
const MAX_CARDS: usize = 10;

pub fn rule_editor(app: &App) -> Html {
    let text = app.document.request.rules.clone().unwrap_or_default();
    let report = app.current_answer().map(|answer| &answer.report);
    let fault = report.map(|report| report.rule_fault.clone());
    let found = own_verdicts(app).filter(|found| found.iter().any(|verdict| verdict.finding != Finding::NotRun));
    let own = Deck::of(app).map(|deck| {
        let is_own = |index: &u32| deck.answer.rule_of(*index).source.as_ref().is_some_and(|rule| text.contains(rule));
        let decisions: Vec<_> = (0..deck.answer.deciding_rules.len() as u32).filter(is_own).take(MAX_CARDS).collect();
        if decisions.is_empty() {
            empty("No pattern of yours matches this IR.")
        } else {
            html! { <Cards {deck} {decisions} /> }
        }
    });
    html! {
        <div class="stack">
            <p class="aside">
                { "A rule with a built-in ID replaces that rule, and a new one is tried first. Both travel in the link." }
            </p>
            <Editor key={app.cues.replaced_rules} text={text.clone()} fault={fault.clone()} act={app.act.clone()} />
            <div class="stack" role="status">
                if let Some(Some(fault)) = fault {
                    <p class="fault">{ prose(&fault.message) }</p>
                } else if !text.trim().is_empty() {
                    { found.map(|found| verdicts("Verdicts", found)) }
                    <h3>{ "Their decisions" }</h3>
                    { own }
                }
            </div>
            if text.trim().is_empty() {
                { button("link", "Start from a small rule", app.act.reform(|()| Action::EditRule(STARTER.to_owned()))) }
            }
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct Props {
    text: String,
    /// Absent until the engine has answered this text.
    fault: Option<Option<RuleFault>>,
    act: Callback<Action>,
}

#[component]
fn Editor(Props { text, fault, act }: &Props) -> Html {
    let (host, editor) = (use_node_ref(), use_mut_ref(|| None::<SourceEditor>));
    use_effect_with((), {
        let (host, editor, text) = (host.clone(), editor.clone(), text.clone());
        let edit = act.reform(|text: String| Action::Change(Change::Rules(text)));
        move |()| {
            let on_edit = Closure::<dyn Fn(String)>::new(move |text| edit.emit(text)).into_js_value();
            let made = SourceEditor::new(&host.cast().expect("the host is rendered"), "rules", &on_edit);
            made.open(&text);
            editor.replace(Some(made));
            move || editor.take().iter().for_each(SourceEditor::destroy)
        }
    });
    use_effect_with((fault.clone(), text.clone()), move |(fault, text)| {
        if let Some((editor, fault)) = editor.borrow().as_ref().zip(fault.as_ref()) {
            let underline = |fault| {
                let RuleFault { message, span } = fault;
                Underline { range: Places::new(text).range(span), severity: "error", message }
            };
            editor.underline(&json_list(fault.clone().map(underline)));
        }
    });
    html! { <div class="editor rules" ref={host} /> }
}
