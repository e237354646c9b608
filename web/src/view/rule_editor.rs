//! The reader's own rules, with their errors and what running the result found.

use whyasm_core::{Language, RuleFault};
use yew::prelude::*;

use super::card::{Cards, Deck};
use super::controls::button;
use super::kept_editor::KeptEditor;
use super::source::Underline;
use super::verdicts::verdicts;
use super::{empty, prose};
use crate::app::{Action, App};
use crate::change::Change;
use crate::places::Places;
use crate::scripts::json_list;

const STARTER: &str = include_str!("../../starter.rules");
const MAX_CARDS: usize = 10;

pub fn rule_editor(app: &App) -> Html {
    let text = app.document.request.rules.clone().unwrap_or_default();
    let report = app.current_answer().map(|answer| &answer.report);
    let fault = report.map(|report| report.rule_fault.clone());
    let is_ir = app.answer.as_ref().is_some_and(|answer| answer.report.language == Language::Ir);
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
    let underline = |RuleFault { message, span, .. }| Underline {
        range: Places::new(&text).range(span),
        severity: "error",
        message,
    };
    let underlines = fault.clone().map(|fault| json_list(fault.map(underline)));
    let restore = |rules: String| {
        let action = app.act.reform(move |()| Action::Change(Change::RestoreRules(rules.clone())));
        button("link", "Take back the rules that you discarded", action)
    };
    html! {
        <div class="stack">
            <p class="aside">
                { "A rule with a built-in ID replaces that rule, and a new one is tried first. Both travel in the link." }
            </p>
            <KeptEditor
                kept={app.rule_editor.clone()}
                kind="rules"
                text={text.clone()}
                opened={app.cues.opened}
                replaced={app.cues.replaced_rules}
                {underlines}
                on_edit={app.act.reform(|text| Action::Change(Change::Rules(text)))}
            />
            <div class="stack" role="status">
                if let Some(Some(fault)) = fault {
                    <p class="fault">{ prose(&fault.message) }</p>
                } else if !text.trim().is_empty() {
                    { is_ir.then(|| verdicts(app, None)) }
                    <h3>{ "Their decisions" }</h3>
                    { own }
                }
            </div>
            if text.trim().is_empty() {
                { button("link", "Start from a small rule", app.act.reform(|()| Action::EditRule(STARTER.to_owned()))) }
                { app.document.discarded_rules.clone().map(restore) }
            }
        </div>
    }
}
