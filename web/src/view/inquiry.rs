//! Why an instruction is not in the code: the answer, the rules that can make it, and what to do about it.

use std::rc::Rc;

use whyasm_core::{Candidate, Inquiry, Reach, Standing};
use whyasm_views::Remedy;
use yew::prelude::*;

use super::card::offers;
use super::controls::button;
use super::notices::pending;
use super::why_not::{ask_about_mnemonic, evidence, head};
use super::{count, empty, prose, slot};
use crate::answer::{Answer, Subject, Within};
use crate::app::{Action, App};
use crate::protocol::{Query, Reply};

const MAX_LINES: usize = 8;
const RULES_IN_SIGHT: usize = 4;

fn found(app: &App) -> Option<Option<&Inquiry>> {
    app.helper.fresh_replies().find_map(|reply| match &**reply {
        Reply::Inquiry(found) => Some(found.as_deref()),
        _ => None,
    })
}

pub fn heading(app: &App, answer: &Answer, name: &str) -> Html {
    let function = app.subject().map(|subject| &answer.report.functions[answer.function_of(subject)].name);
    let widen = app.act.reform(|()| Action::show(|scene| scene.asked_at = None));
    let scope = match (found(app).flatten().and_then(|found| found.at), function) {
        (Some(at), _) => html! {
            <>{ "For " }<code>{ answer.places.text_around(at.start) }</code>{ ". " }{ button("link", "Ask about the whole function", widen) }</>
        },
        (None, Some(name)) => format!("Anywhere in @{name}. Put the cursor on a line of IR to ask about that.").into(),
        (None, None) => Html::default(),
    };
    html! { <><h3>{ format!("Why not {name}?") }</h3><p>{ scope }</p></> }
}

pub fn outcome(app: &App, answer: &Rc<Answer>) -> Html {
    let inquiry = match (found(app), &answer.report.rule_fault) {
        (None, _) => return pending(app, |query| matches!(query, Query::Inquiry(..))),
        (Some(None), Some(fault)) => {
            return html! { <p class="fault">{ "A fault under Yours comes first: " }{ prose(&fault.message) }</p> };
        }
        (Some(None), None) => return empty("That code was not lowered, so no rule was tried on it."),
        (Some(Some(inquiry)), _) => inquiry,
    };
    let targets = inquiry.targets.iter().cloned().map(Remedy::Target);
    let remedies: Vec<_> = targets.chain(inquiry.feature.clone().map(|name| Remedy::Feature(name, true))).collect();
    let start = |skeleton: &String| {
        let skeleton = skeleton.clone();
        let class = if inquiry.standing == Standing::NoRule { "" } else { "link" };
        html! {
            <>
                <p>{ button(class, "Start a rule for it", app.act.reform(move |()| Action::EditRule(skeleton.clone()))) }</p>
                if inquiry.at.is_none() {
                    <p class="aside">{ "With the cursor on a line of IR, the rule's pattern is written for that line." }</p>
                }
            </>
        }
    };
    let similar = |name: &String| {
        let asked = name.clone();
        button("", name, app.act.reform(move |()| ask_about_mnemonic(asked.clone())))
    };
    html! {
        <div class="inquiry stack">
            <p class="answer">{ prose(&inquiry.answer) }</p>
            if !inquiry.description.is_empty() {
                <p class="aside">{ prose(&inquiry.description) }</p>
            }
            { slot(lines(app, answer, &inquiry.found)) }
            { slot(offers(app, "It is there".into(), &remedies)) }
            if !inquiry.similar.is_empty() {
                <p class="remedies">{ "Names like it" }{ for inquiry.similar.iter().map(similar) }</p>
            }
            { candidates(app, answer, &inquiry.candidates) }
            { slot(inquiry.skeleton.as_ref().map(start)) }
        </div>
    }
}

/// Each chooses its line.
fn lines(app: &App, answer: &Rc<Answer>, found: &[u32]) -> Option<Html> {
    let entry = |index: usize| {
        let subject = Subject::Instruction(index);
        let (named, function) = (Within::new(answer, subject), &answer.report.functions[answer.function_of(subject)]);
        html! {
            <li>
                <button onclick={app.act.reform(move |_| Action::Choose(named.clone()))}>
                    <code>{ answer.text(subject) }</code>{ " " }<span class="aside">{ format!("in @{}", function.name) }</span>
                </button>
            </li>
        }
    };
    let indices = found.iter().map(|&index| index as usize).filter(|&index| index < answer.report.instructions.len());
    let entries: Vec<_> = indices.take(MAX_LINES).map(entry).collect();
    (!entries.is_empty()).then(|| html! { <ul class="offers" aria-label="Where it is">{ for entries }</ul> })
}

/// Those that met nothing of their kind stay in sight only if all did.
fn candidates(app: &App, answer: &Answer, all: &[Candidate]) -> Html {
    let met = all.iter().take_while(|it| it.origin.is_some() || it.stop.reach != Reach::Untried).count();
    let (near, far) = all.split_at(if met == 0 { all.len() } else { met }.min(RULES_IN_SIGHT));
    let cards =
        |list: &[Candidate]| html! { <div class="cards">{ for list.iter().map(|it| card(app, answer, it)) }</div> };
    html! {
        <>
            if !near.is_empty() {
                { cards(near) }
            }
            if !far.is_empty() {
                <details><summary>{ format!("{} that can make it", count(far.len(), "other rule")) }</summary>{ cards(far) }</details>
            }
        </>
    }
}

fn card(app: &App, answer: &Answer, Candidate { rule, origin, by_way_of, stop, .. }: &Candidate) -> Html {
    html! {
        <article class="card" key={rule.id.clone()} aria-label={rule.id.clone()}>
            { head(app, rule, Some(stop.reach)) }
            if let Some(origin) = origin {
                <p class="reason aside"><code>{ answer.places.text_around(origin.start) }</code></p>
            }
            <p class="reason">{ prose(&stop.reason) }</p>
            if let Some(operation) = by_way_of {
                <p class="reason aside">{ "It builds the " }<code>{ operation }</code>{ " that another rule needs." }</p>
            }
            <details><summary>{ "The rule, and what it saw" }</summary>{ evidence(rule, Some(stop)) }</details>
        </article>
    }
}
