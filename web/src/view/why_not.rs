//! Any rule at any IR instruction, and the first thing that stops it.

use whyasm_core::{Language, Reach, RuleInfo, WhyNot};
use yew::prelude::*;

use super::card::{Switch, guards, remedies, titled_code};
use super::catalogue::{Rules, rules};
use super::controls::{focus_first, search, setter};
use super::notices::pending;
use super::{empty, prose, slot};
use crate::app::{Action, App};
use crate::protocol::{Query, Reply};

const MAX_OFFERED: usize = 8;

pub fn why_not(app: &App) -> Html {
    let Some(answer) = app.answer.as_ref().filter(|answer| answer.report.language == Language::Ir) else {
        return empty("This asks about an instruction of LLVM IR.");
    };
    let Some(rules) = rules(app) else { return pending(app, |query| matches!(query, Query::Rules(_))) };
    let ir = app.asked_at().map(|at| answer.places.text_around(at));
    let asked = app.scene.asked_rule.as_ref();
    let rule = asked.and_then(|id| rules.matching(id).into_iter().find(|rule| rule.id == *id));
    let found = app.helper.fresh_replies().find_map(|reply| match &**reply {
        Reply::WhyNot(found) => Some(found),
        _ => None,
    });
    let fault = answer.report.rule_fault.as_ref().filter(|_| rule.is_none() || found == Some(&None));
    let outcome = match (asked, rule, found) {
        (Some(_), ..) if let Some(fault) = fault => {
            html! { <p class="fault">{ "A fault under Yours comes first: " }{ prose(&fault.message) }</p> }
        }
        (None, ..) => empty("Choose any rule, and see the first thing that stops it here."),
        (Some(id), None, _) => empty(&format!("`{id}` is not a rule of this target.")),
        (_, _, Some(None)) => empty("That line holds no instruction that was lowered."),
        (.., None) if ir.is_none() => Html::default(),
        (_, Some(rule), found) => card(app, rule, found.and_then(Option::as_ref)),
    };
    html! {
        <div class="stack">
            <div class="subject">
                <h3>{ ir.unwrap_or("No instruction is chosen") }</h3>
                <p>{ "Put the cursor on another line of IR to ask about that." }</p>
            </div>
            <RulePicker rules={rules.clone()} act={app.act.clone()} />
            <div aria-live="polite">{ outcome }</div>
        </div>
    }
}

/// It stands while the answer is awaited, as its switch may have the keyboard's focus.
fn card(app: &App, rule: &RuleInfo, found: Option<&WhyNot>) -> Html {
    let (tone, verdict) = match found.map(|found| found.reach) {
        None => ("off", "…"),
        Some(Reach::Untried) => ("off", "not tried"),
        Some(Reach::Unmatched) => ("rejected", "no match"),
        Some(Reach::Decided(outcome)) => (outcome.name(), outcome.name()),
    };
    let reason = match found {
        Some(found) => html! { <p class="reason">{ prose(&found.reason) }</p> },
        None => html! { <div class="reason">{ pending(app, |query| matches!(query, Query::WhyNot(..))) }</div> },
    };
    html! {
        <article class="card" aria-label={rule.id.clone()}>
            <div class="card-head">
                <h4 class="plain"><span class={classes!("verdict", tone)}>{ verdict }</span>{ " " }<code>{ &rule.id }</code></h4>
                <Switch rule={rule.clone()} request={app.document.request.clone()} first=false act={app.act.clone()} />
            </div>
            { reason }
            { slot(remedies(app)) }
            <div class="evidence">
                <p class="sentence">{ prose(&rule.sentence) }</p>
                { slot(found.and_then(|found| guards(&found.guards))) }
                { slot(found.and_then(|found| titled_code("Tried on", &found.code))) }
                if let Some(source) = &rule.source {
                    <div class="code"><h5>{ "The rule" }</h5><pre class="rule-source" tabindex="0">{ source }</pre></div>
                }
            </div>
        </article>
    }
}

#[derive(PartialEq, Properties)]
struct Props {
    rules: Rules,
    act: Callback<Action>,
}

#[component]
fn RulePicker(Props { rules, act }: &Props) -> Html {
    let words = use_state(String::new);
    let found = if words.trim().is_empty() { Vec::new() } else { rules.matching(&words) };
    let pick = {
        let (act, words) = (act.clone(), words.setter());
        Callback::from(move |id: String| {
            focus_first(".why .filters input");
            words.set(String::new());
            act.emit(Action::show(|scene| scene.asked_rule = Some(id)));
        })
    };
    let best = found.first().map(|rule| rule.id.clone());
    let on_enter = pick.filter_reform(move |event: KeyboardEvent| best.clone().filter(|_| event.key() == "Enter"));
    let offer = |rule: &&RuleInfo| {
        let id = rule.id.clone();
        html! {
            <li>
                <button onclick={pick.reform(move |_| id.clone())}>
                    <code>{ &rule.id }</code>{ " " }<span class="aside">{ prose(&rule.sentence) }</span>
                </button>
            </li>
        }
    };
    html! {
        <>
            <div class="filters" onkeydown={move |event| _ = on_enter.emit(event)}>
                { search("Find a rule, by name or instruction", &words, setter(&words)) }
            </div>
            if !found.is_empty() {
                <ul class="offers" aria-label="Rules found">{ for found.iter().take(MAX_OFFERED).map(offer) }</ul>
            } else if !words.trim().is_empty() {
                { empty("No rule of this target has those words.") }
            }
        </>
    }
}
