//! Asks about any instruction or rule, and shows the first thing that stops a rule at an IR instruction.

use whyasm_core::{Language, Reach, RuleInfo, SideView, WhyNot};
use yew::prelude::*;

use super::card::{Switch, guards, provenance, remedies, titled_code};
use super::catalogue::{Rules, rules};
use super::controls::{focus_first, search, setter};
use super::notices::pending;
use super::{empty, inquiry, prose, slot};
use crate::answer::Answer;
use crate::app::{Action, App};
use crate::protocol::{Query, Reply};

const MAX_OFFERED: usize = 8;

pub fn why_not(app: &App) -> Html {
    let Some(answer) = app.answer.as_ref().filter(|answer| answer.report.language == Language::Ir) else {
        return empty("This asks about an instruction of LLVM IR.");
    };
    let Some(rules) = rules(app) else { return pending(app, |query| matches!(query, Query::Rules(_))) };
    let (heading, outcome) = match &app.scene.asked_mnemonic {
        Some(name) => (inquiry::heading(app, answer, name), inquiry::outcome(app, answer)),
        None => of_rule(app, answer, &rules),
    };
    html! {
        <div class="stack">
            <div class="subject">{ heading }</div>
            <Picker {rules} act={app.act.clone()} />
            <div aria-live="polite">{ outcome }</div>
        </div>
    }
}

/// The heading, and the answer.
fn of_rule(app: &App, answer: &Answer, rules: &Rules) -> (Html, Html) {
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
        (None, ..) => {
            empty("Type the mnemonic of an instruction that you expected, or find a rule, and see what stops it.")
        }
        (Some(id), None, _) => empty(&format!("`{id}` is not a rule of this target.")),
        (_, _, Some(None)) => empty("That line holds no instruction that was lowered."),
        (.., None) if ir.is_none() => Html::default(),
        (_, Some(rule), found) => card(app, rule, found.and_then(Option::as_ref)),
    };
    let heading = match asked {
        Some(_) => html! {
            <>
                <h3>{ ir.unwrap_or("No instruction is chosen") }</h3>
                <p>{ "Put the cursor on another line of IR to ask about that." }</p>
            </>
        },
        None => html! { <><h3>{ "Why not …?" }</h3><p>{ "Ask about what is not in the code." }</p></> },
    };
    (heading, outcome)
}

/// It stands while the answer is awaited, as its switch may have the keyboard's focus.
fn card(app: &App, rule: &RuleInfo, found: Option<&WhyNot>) -> Html {
    let reason = match found {
        Some(found) => html! { <p class="reason">{ prose(&found.reason) }</p> },
        None => html! { <div class="reason">{ pending(app, |query| matches!(query, Query::WhyNot(..))) }</div> },
    };
    html! {
        <article class="card" aria-label={rule.id.clone()}>
            { head(app, rule, found.map(|found| found.reach)) }
            { reason }
            { slot(remedies(app)) }
            { evidence(rule, found) }
        </article>
    }
}

pub fn head(app: &App, rule: &RuleInfo, reach: Option<Reach>) -> Html {
    let tone = match reach {
        None | Some(Reach::Untried) => "off",
        Some(Reach::Unmatched) => "rejected",
        Some(Reach::Decided(outcome)) => outcome.name(),
    };
    html! {
        <div class="card-head">
            <h4 class="plain">
                <span class={classes!("verdict", tone)}>{ reach.map_or("…", Reach::name) }</span>{ " " }<code>{ &rule.id }</code>
            </h4>
            <Switch rule={rule.clone()} request={app.document.request.clone()} act={app.act.clone()} />
        </div>
    }
}

pub fn evidence(rule: &RuleInfo, found: Option<&WhyNot>) -> Html {
    html! {
        <div class="evidence">
            <p class="sentence">{ prose(&rule.sentence) }</p>
            { slot(found.and_then(|found| guards(&found.guards))) }
            { slot(found.and_then(|found| titled_code("Tried on", &found.code))) }
            { provenance(rule, &rule.stage) }
            if let Some(source) = &rule.source {
                <div class="code"><h5>{ "The rule" }</h5><pre class="rule-source" tabindex="0">{ source }</pre></div>
            }
        </div>
    }
}

pub fn ask_about_rule(id: String) -> Action {
    Action::show(|scene| (scene.side, scene.asked_rule, scene.asked_mnemonic) = (SideView::WhyNot, Some(id), None))
}

pub fn ask_about_mnemonic(name: String) -> Action {
    Action::show(|scene| (scene.asked_rule, scene.asked_mnemonic) = (None, Some(name)))
}

#[derive(PartialEq, Properties)]
struct Props {
    rules: Rules,
    act: Callback<Action>,
}

/// What to ask, the name that it is about, and some words on that.
type Offer = (fn(String) -> Action, String, String);

/// The words as a mnemonic come first, unless they look more like a rule's ID, or a search for one.
fn offers(rules: &Rules, words: &str) -> Vec<Offer> {
    if words.is_empty() {
        return Vec::new();
    }
    let found = rules.matching(words);
    let of_rule = |rule: &&RuleInfo| -> Offer { (ask_about_rule, rule.id.clone(), rule.sentence.clone()) };
    let mut offers: Vec<_> = found.iter().take(MAX_OFFERED).map(of_rule).collect();
    let starts_id = found.iter().any(|rule| rule.id == words || words.contains('.') && rule.id.starts_with(words));
    let place = if starts_id || words.contains([' ', '-']) { offers.len() } else { 0 };
    offers.insert(place, (ask_about_mnemonic, words.to_owned(), "Why not this instruction?".to_owned()));
    offers
}

#[component]
fn Picker(Props { rules, act }: &Props) -> Html {
    let words = use_state(String::new);
    let offers = offers(rules, words.trim());
    let pick = {
        let (act, words) = (act.clone(), words.setter());
        Callback::from(move |(ask, name, _): Offer| {
            focus_first(".why .filters input");
            words.set(String::new());
            act.emit(ask(name));
        })
    };
    let best = offers.first().cloned();
    let on_enter = pick.filter_reform(move |event: KeyboardEvent| best.clone().filter(|_| event.key() == "Enter"));
    let entry = |offer: &Offer| {
        let picked = offer.clone();
        html! {
            <li>
                <button onclick={pick.reform(move |_| picked.clone())}>
                    <code>{ &offer.1 }</code>{ " " }<span class="aside">{ prose(&offer.2) }</span>
                </button>
            </li>
        }
    };
    html! {
        <>
            <div class="filters" onkeydown={move |event| _ = on_enter.emit(event)}>
                { search("An instruction or a rule", &words, setter(&words)) }
            </div>
            if !offers.is_empty() {
                <ul class="offers" aria-label="What to ask about">{ for offers.iter().map(entry) }</ul>
            }
        </>
    }
}
