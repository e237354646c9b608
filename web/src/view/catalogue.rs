//! The rules of the target's family, to search.

use std::rc::Rc;

use whyasm_core::{Request, RuleInfo, SideView};
use yew::prelude::*;

use super::card::{Switch, edit_button, provenance};
use super::controls::{button, search, setter};
use super::notices::pending;
use super::{count, is_found, prose, slot};
use crate::app::{Action, App, Opening};
use crate::protocol::{Query, Reply};

const AT_A_TIME: usize = 40;

pub fn catalogue(app: &App) -> Html {
    let (Some(rules), Some(answer)) = (rules(app), &app.answer) else {
        return pending(app, |query| matches!(query, Query::Rules(_)));
    };
    let (request, family) = (app.document.request.clone(), answer.report.family.clone());
    html! { <Catalogue {rules} {family} {request} act={app.act.clone()} /> }
}

#[derive(Clone, PartialEq)]
pub struct Rules(Rc<Reply>);

pub fn rules(app: &App) -> Option<Rules> {
    app.helper.replies().find(|reply| matches!(***reply, Reply::Rules(_))).cloned().map(Rules)
}

impl Rules {
    /// Those whose ID has the words come before those whose text does.
    pub fn matching(&self, words: &str) -> Vec<&RuleInfo> {
        let Reply::Rules(all) = &*self.0 else { return Vec::new() };
        let is_meant = |rule: &&RuleInfo| {
            let (llvm, source) = (rule.llvm.as_deref().unwrap_or_default(), rule.source.as_deref().unwrap_or_default());
            is_found(words, &[&rule.id, &rule.sentence, llvm, source])
        };
        let (named, others): (Vec<_>, _) = all.iter().filter(is_meant).partition(|rule| is_found(words, &[&rule.id]));
        [named, others].concat()
    }
}

#[derive(PartialEq, Properties)]
struct Props {
    rules: Rules,
    family: String,
    request: Rc<Request>,
    act: Callback<Action>,
}

#[component]
fn Catalogue(Props { rules, family, request, act }: &Props) -> Html {
    let (words, limit, opened) = (use_state(String::new), use_state(|| AT_A_TIME), use_state(|| None::<String>));
    let found = rules.matching(&words);
    let entry = |rule: &&RuleInfo| {
        let is_open = opened.as_ref() == Some(&rule.id);
        let toggled = (!is_open).then(|| rule.id.clone());
        html! {
            <article class="card" key={rule.id.clone()} aria-label={rule.id.clone()}>
                <div class="card-head">
                    <h4>
                        <button aria-expanded={is_open.to_string()} onclick={setter(&opened).reform(move |_| toggled.clone())}>
                            <code>{ &rule.id }</code>
                        </button>
                    </h4>
                    <Switch rule={(*rule).clone()} request={request.clone()} first=false act={act.clone()} />
                </div>
                <p class="reason">{ prose(&rule.sentence) }</p>
                { slot(is_open.then(|| details(rule, act))) }
            </article>
        }
    };
    let more = *limit + AT_A_TIME;
    html! {
        <div class="stack">
            <div class="filters">{ search("Search the rules", &words, setter(&words)) }</div>
            <div class="spread">
                <h3 aria-live="polite">{ format!("{} for {family}", count(found.len(), "rule")) }</h3>
                { button("link", "Write your own", act.reform(|()| Action::show(|scene| scene.side = SideView::Editor))) }
            </div>
            <div class="cards">{ for found.iter().take(*limit).map(entry) }</div>
            { slot((found.len() > *limit).then(|| button("link", "Show more", setter(&limit).reform(move |()| more)))) }
        </div>
    }
}

fn details(rule: &RuleInfo, act: &Callback<Action>) -> Html {
    let with_id = |action: fn(String) -> Action| {
        let id = rule.id.clone();
        act.reform(move |()| action(id.clone()))
    };
    let ask = |id| Action::show(|scene| (scene.side, scene.asked_rule) = (SideView::WhyNot, Some(id)));
    html! {
        <div class="evidence">
            if let Some(source) = &rule.source {
                <pre class="rule-source" tabindex="0">{ source }</pre>
            } else {
                <p class="aside">{ "This rule is part of a pass, and is written in Rust." }</p>
            }
            { provenance(rule, &rule.stage) }
            <div class="actions">
                { button("link", "Open its example", with_id(|id| Action::Open(Opening::ExampleOf(id)))) }
                { button("link", "Why not here?", with_id(ask)) }
                { edit_button(rule, act) }
            </div>
        </div>
    }
}
