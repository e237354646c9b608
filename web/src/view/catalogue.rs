//! The rules of the target's family, to search.

use std::rc::Rc;

use web_sys::Element;
use whyasm_core::{Request, RuleInfo, SideView};
use yew::prelude::*;

use super::card::{Switch, edit_button, provenance};
use super::controls::{button, search, use_paging};
use super::notices::pending;
use super::why_not::ask_about_rule;
use super::{count, is_found, prose, slot};
use crate::app::{Action, App, Opening};
use crate::protocol::{Query, Reply};
use crate::scripts;

pub fn catalogue(app: &App) -> Html {
    let (Some(rules), Some(family)) = (rules(app), app.family().map(str::to_owned)) else {
        return pending(app, |query| matches!(query, Query::Rules(_)));
    };
    let (words, opened) = (app.scene.rule_search.clone(), app.scene.opened_rule.clone());
    html! { <Catalogue {rules} {family} {words} {opened} request={app.document.request.clone()} act={app.act.clone()} /> }
}

#[derive(Clone, PartialEq)]
pub struct Rules(Rc<Reply>);

pub fn rules(app: &App) -> Option<Rules> {
    app.helper.replies().find(|reply| matches!(***reply, Reply::Rules(_))).cloned().map(Rules)
}

impl Rules {
    /// One with just this ID comes first, then those whose ID has the words, then those whose text does.
    pub fn matching(&self, words: &str) -> Vec<&RuleInfo> {
        let Reply::Rules(all) = &*self.0 else { return Vec::new() };
        let is_meant = |rule: &&RuleInfo| {
            let (llvm, source) = (rule.llvm.as_deref().unwrap_or_default(), rule.source.as_deref().unwrap_or_default());
            is_found(words, &[&rule.id, &rule.sentence, llvm, source])
        };
        let (named, others): (Vec<_>, _) = all.iter().filter(is_meant).partition(|rule| is_found(words, &[&rule.id]));
        let (exact, named) = named.into_iter().partition(|rule| rule.id.eq_ignore_ascii_case(words.trim()));
        [exact, named, others].concat()
    }
}

#[derive(PartialEq, Properties)]
struct Props {
    rules: Rules,
    family: String,
    words: String,
    opened: Option<String>,
    request: Rc<Request>,
    act: Callback<Action>,
}

#[component]
fn Catalogue(Props { rules, family, words, opened, request, act }: &Props) -> Html {
    let found = rules.matching(words);
    let (shown, more) = use_paging(found.len(), found.iter().position(|rule| Some(&rule.id) == opened.as_ref()));
    let list = use_node_ref();
    use_effect_with((), {
        let list = list.clone();
        move |()| {
            let open = list.cast::<Element>().and_then(|list| list.query_selector(".card:has(.evidence)").ok()?);
            open.iter().for_each(scripts::bring_into_sight);
        }
    });
    let entry = |rule: &&RuleInfo| {
        let is_open = opened.as_ref() == Some(&rule.id);
        let toggled = (!is_open).then(|| rule.id.clone());
        let toggle = act.reform(move |_| {
            let toggled = toggled.clone();
            Action::show(|scene| scene.opened_rule = toggled)
        });
        html! {
            <article class="card" key={rule.id.clone()} aria-label={rule.id.clone()}>
                <div class="card-head">
                    <h4>
                        <button aria-expanded={is_open.to_string()} onclick={toggle}>
                            <code>{ &rule.id }</code>
                        </button>
                    </h4>
                    <Switch rule={(*rule).clone()} request={request.clone()} act={act.clone()} />
                </div>
                <p class="reason">{ prose(&rule.sentence) }</p>
                { slot(is_open.then(|| details(rule, act))) }
            </article>
        }
    };
    html! {
        <div class="stack">
            <div class="filters">{ search("Search the rules", words, act.reform(|words| Action::show(|scene| scene.rule_search = words))) }</div>
            <div class="spread">
                <h3 aria-live="polite">{ format!("{} for {family}", count(found.len(), "rule")) }</h3>
                { button("link", "Write your own", act.reform(|()| Action::show(|scene| scene.side = SideView::Editor))) }
            </div>
            <div class="cards" ref={list}>{ for found.iter().take(shown).map(entry) }</div>
            { slot(more) }
        </div>
    }
}

fn details(rule: &RuleInfo, act: &Callback<Action>) -> Html {
    let with_id = |action: fn(String) -> Action| {
        let id = rule.id.clone();
        act.reform(move |()| action(id.clone()))
    };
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
                { button("link", "Why not here?", with_id(ask_about_rule)) }
                { edit_button(rule, act) }
            </div>
        </div>
    }
}
