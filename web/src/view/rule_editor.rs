//! The reader's own rules, with their errors and what running the result found.

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::closure::Closure;
use whyasm_core::{Finding, RuleFault};
use yew::prelude::*;

use super::card::{Cards, Deck};
use super::check::{own_verdicts, verdicts};
use super::controls::button;
use super::source::Underline;
use super::{empty, prose};
use crate::app::{Action, App, Cues};
use crate::change::Change;
use crate::places::Places;
use crate::scripts::{SourceEditor, json_list};

const STARTER: &str = include_str!("../../starter.rules");
const MAX_CARDS: usize = 10;

/// The editor, with the cues that it has been told of. It outlasts its tab, so that its undo history does.
#[derive(Clone, Default)]
pub struct RuleEditor(Rc<RefCell<Option<(SourceEditor, Cues)>>>);

impl PartialEq for RuleEditor {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

pub fn rule_editor(app: &App) -> Html {
    let text = app.document.request.rules.clone().unwrap_or_default();
    let report = app.current_answer().map(|answer| &answer.report);
    let fault = report.map(|report| report.rule_fault.clone());
    let found = own_verdicts(app).filter(|found| found.iter().any(|verdict| verdict.finding != Finding::NotRun));
    let own = Deck::of(app).map(|deck| {
        let is_own = |index: &u32| deck.answer.rule_of(*index).source.as_ref().is_some_and(|rule| text.contains(rule));
        let decisions: Vec<_> = (0..deck.answer.deciding_rules.len() as u32).filter(is_own).take(MAX_CARDS).collect();
        if deck.answer.report.functions.is_empty() && decisions.is_empty() {
            empty("Nothing was lowered, so no rule was tried.")
        } else if decisions.is_empty() {
            empty("No rule of yours took a decision here. Find one under Why not to see what stops it.")
        } else {
            html! { <Cards {deck} {decisions} /> }
        }
    });
    html! {
        <div class="stack">
            <p class="aside">
                { "A rule with a built-in ID replaces that rule, and a new one is tried first. Both travel in the link." }
            </p>
            <Editor kept={app.rule_editor.clone()} cues={app.cues} text={text.clone()} fault={fault.clone()} act={app.act.clone()} />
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
    kept: RuleEditor,
    cues: Cues,
    text: String,
    /// Absent until the engine has answered this text.
    fault: Option<Option<RuleFault>>,
    act: Callback<Action>,
}

#[component]
fn Editor(Props { kept, cues, text, fault, act }: &Props) -> Html {
    let host = use_node_ref();
    use_effect_with((cues.opened, cues.replaced_rules), {
        let (host, kept, cues, text) = (host.clone(), kept.clone(), *cues, text.clone());
        let edit = act.reform(|text: String| Action::Change(Change::Rules(text)));
        move |_| {
            let (host, mut kept) = (host.cast().expect("the host is rendered"), kept.0.borrow_mut());
            let (editor, told) = kept.get_or_insert_with(|| {
                let on_edit = Closure::<dyn Fn(String)>::new(move |text| edit.emit(text)).into_js_value();
                (SourceEditor::new(&host, "rules", &on_edit), Cues::default())
            });
            editor.move_to(&host);
            match std::mem::replace(told, cues) {
                told if told.opened != cues.opened => editor.open(&text),
                told if told.replaced_rules != cues.replaced_rules => editor.replace(&text),
                _ => {}
            }
        }
    });
    let kept = kept.clone();
    use_effect_with((fault.clone(), text.clone()), move |(fault, text)| {
        if let Some(((editor, _), fault)) = kept.0.borrow().as_ref().zip(fault.as_ref()) {
            let underline = |fault| {
                let RuleFault { message, span } = fault;
                Underline { range: Places::new(text).range(span), severity: "error", message }
            };
            editor.underline(&json_list(fault.clone().map(underline)));
        }
    });
    html! { <div class="editor rules" ref={host} /> }
}
