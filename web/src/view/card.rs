//! One decision: its rule, its outcome, and the evidence.

use std::collections::HashMap;
use std::rc::Rc;

use web_sys::HtmlElement;
use whyasm_core::{Decision, Guard, Outcome, Request, RuleInfo};
use whyasm_views::Remedy;
use yew::prelude::*;

use super::controls::button;
use super::pictures::picture;
use super::prose;
use super::slot;
use crate::answer::{Answer, Within};
use crate::app::{Action, App};
use crate::change::{Change, is_on, is_on_by_default};
use crate::indent::indented;
use crate::pointing::{Lit, Pointed};
use crate::protocol::Reply;
use crate::scripts;

/// What all the cards in sight share.
#[derive(PartialEq)]
pub struct Deck {
    pub answer: Rc<Answer>,
    /// It may be newer than the answer, so that a switch moves at once.
    pub request: Rc<Request>,
    pub lit: Rc<Lit>,
    /// The decision that is followed, with the ways to make its rule fire, or with what that saves.
    pub findings: Option<(u32, Html)>,
    /// The one that was opened in a list.
    pub listed: Option<u32>,
    pub act: Callback<Action>,
}

impl Deck {
    pub fn of(app: &App) -> Option<Rc<Self>> {
        let (answer, request) = (app.answer.clone()?, app.document.request.clone());
        let findings = app.followed_decision().zip(remedies(app).or_else(|| saving(app)));
        let listed = app.listed_decision();
        Some(Rc::new(Self { answer, request, lit: app.lit.clone(), findings, listed, act: app.act.clone() }))
    }
}

/// The changes of target with which the rejected rule in sight was found to fire.
pub fn remedies(app: &App) -> Option<Html> {
    let found = app.helper.fresh_replies().find_map(|reply| match &**reply {
        Reply::Remedies(found) => Some(found),
        _ => None,
    })?;
    offers(app, "It fires".into(), found)
}

fn saving(app: &App) -> Option<Html> {
    app.helper.fresh_replies().find_map(|reply| match &**reply {
        Reply::Saving(words) if !words.is_empty() => Some(html! { <p class="reason saving">{ prose(words) }</p> }),
        _ => None,
    })
}

/// A button for each change, after these words.
pub fn offers(app: &App, lead: Html, found: &[Remedy]) -> Option<Html> {
    let features = &app.answer.as_ref().filter(|_| !found.is_empty())?.report.features;
    let offer = |remedy: &Remedy| {
        let title = match remedy {
            Remedy::Target(id) => format!("on {}", app.catalogue.title_of(id)),
            Remedy::Feature(name, on) => {
                let title =
                    features.iter().find(|feature| feature.name == *name).map_or(name, |feature| &feature.title);
                format!("{} {title}", if *on { "with" } else { "without" })
            }
        };
        let remedy = remedy.clone();
        let change = move |()| match remedy.clone() {
            Remedy::Target(id) => Action::Change(Change::Target(Some(id))),
            Remedy::Feature(name, on) => Action::Change(Change::Feature(name, on)),
        };
        button("", &title, app.act.reform(change))
    };
    Some(html! { <p class="remedies">{ lead }{ for found.iter().map(offer) }</p> })
}

#[derive(PartialEq, Properties)]
pub struct CardsProps {
    pub deck: Rc<Deck>,
    pub decisions: Vec<u32>,
    /// Each stands before the card of a decision.
    #[prop_or_default]
    pub headings: Vec<(u32, &'static str)>,
    /// The decision that made the chosen instruction.
    #[prop_or_default]
    pub maker: Option<u32>,
    /// It is open until the reader closes it.
    #[prop_or_default]
    pub opened: Option<u32>,
    /// They belong to one line. In any other list, opening a card chooses its line.
    #[prop_or_default]
    pub is_of_line: bool,
}

#[component]
pub fn Cards(CardsProps { deck, decisions, headings, maker, opened, is_of_line }: &CardsProps) -> Html {
    let mut seen = HashMap::new();
    let entries = decisions.iter().flat_map(|&index| {
        let id = &deck.answer.rule_of(index).id;
        // Keyed by rule, so that a card stays open, and keeps the keyboard's focus, from one report to the next.
        let key = format!("{id} {}", seen.entry(id).and_modify(|repeat| *repeat += 1).or_insert(0));
        let (made_it, first) = (*maker == Some(index), *opened == Some(index));
        let heading = headings.iter().find(|heading| heading.0 == index);
        let heading = heading.map(|&(_, title)| html! { <h4 key={title} class="part">{ title }</h4> });
        heading
            .into_iter()
            .chain([html! { <Card {key} deck={deck.clone()} {index} {made_it} {first} is_loose={!is_of_line} /> }])
    });
    html! { <div class="cards">{ for entries }</div> }
}

#[derive(PartialEq, Properties)]
struct Props {
    deck: Rc<Deck>,
    index: u32,
    made_it: bool,
    /// It is open until the reader closes it.
    first: bool,
    is_loose: bool,
}

#[component]
fn Card(&Props { ref deck, index, made_it, first, is_loose }: &Props) -> Html {
    let Deck { answer, request, lit, findings, listed, act } = &**deck;
    let (decision, rule, named) = (answer.decision(index), answer.rule_of(index), Within::new(answer, index));
    let (toggled, card) = (use_state(|| None), use_node_ref());
    let is_listed = is_loose && *listed == Some(index);
    let open = toggled.unwrap_or(first || is_listed);
    use_effect_with((), {
        let card = card.clone();
        move |()| card.cast().filter(|_| is_listed).iter().for_each(scripts::bring_into_sight)
    });
    // The rule that the reader follows may stand below a long story.
    let words_shown = use_node_ref();
    use_effect_with(first && !made_it, {
        let words_shown = words_shown.clone();
        move |&is_followed| words_shown.cast().filter(|_| is_followed).iter().for_each(scripts::bring_into_sight)
    });
    let toggle = {
        let (act, id, named) = (act.clone(), rule.id.clone(), named.clone());
        move |_| {
            toggled.set(Some(!open));
            match (open, is_loose) {
                (false, true) => act.emit(Action::ChooseDecision(named.clone())),
                (false, false) => act.emit(Action::Follow(id.clone(), Some(named.clone()))),
                _ if is_listed => act.emit(Action::show(|scene| scene.decisions.is_opened = false)),
                _ => {}
            }
        }
    };
    let outcome = decision.outcome.name();
    let ir = decision.origins.first().filter(|_| is_loose).map(|origin| answer.places.text_around(origin.start));
    let point = act.reform(move |()| Action::Point(Some(Pointed::Decision(named.clone()))));
    let leave = act.reform(|()| Action::Point(None));
    html! {
        <article
            ref={card}
            class={classes!("card", lit.decisions.contains(&index).then_some("lit"))}
            aria-label={rule.id.clone()}
            onmouseenter={point.reform(|_| ())}
            onmouseleave={leave.reform(|_| ())}
            onfocusin={point.reform(|_| ())}
            onfocusout={leave.reform(|_| ())}
        >
            <div class="card-head">
                <h4>
                    <button aria-expanded={open.to_string()} onclick={toggle}>
                        <span class={classes!("verdict", outcome)}>{ if made_it { "made it" } else { outcome } }</span>
                        { " " }<code>{ &rule.id }</code>
                    </button>
                </h4>
                <Switch rule={rule.clone()} request={request.clone()} outcome={decision.outcome} act={act.clone()} />
            </div>
            if let Some(ir) = ir {
                <p class="reason aside"><code>{ ir }</code></p>
            }
            <p class="reason" ref={words_shown}>{ prose(words(decision, rule)) }</p>
            { slot(findings.as_ref().filter(|(followed, _)| *followed == index).map(|(_, found)| found.clone())) }
            if open {
                { evidence(deck, decision, rule) }
            }
        </article>
    }
}

/// The two sides of a reason that only spells out the code before and after, in the rules' notation.
fn notation<'a>(decision: &'a Decision, rule: &RuleInfo) -> Option<[&'a str; 2]> {
    let (before, after) = decision.reason.split_once(" becomes ").filter(|_| decision.outcome == Outcome::Fired)?;
    let is_code = rule.source.is_some() || before.starts_with('(') || after.starts_with('(') || !before.contains(' ');
    (is_code && !decision.after.is_empty() && decision.reason != decision.said).then_some([before, after])
}

/// What a decision says in words: of this function if it can, and else in general.
fn words<'a>(decision: &'a Decision, rule: &'a RuleInfo) -> &'a str {
    let reason = if notation(decision, rule).is_none() { decision.reason.as_str() } else { "" };
    [&decision.said, reason].into_iter().find(|words| !words.is_empty()).unwrap_or(&rule.sentence)
}

fn evidence(deck: &Deck, decision: &Decision, rule: &RuleInfo) -> Html {
    let looked_at = if decision.after.is_empty() { "Looked at" } else { "Before" };
    let (notation, shown) = (notation(decision, rule), words(decision, rule));
    let reason =
        Some(&decision.reason).filter(|reason| notation.is_none() && !reason.is_empty() && **reason != rule.sentence);
    let unsaid = reason.into_iter().chain([&rule.sentence]).filter(|words| *words != shown);
    let rewriting =
        notation.map(|sides| html! { <pre class="notation">{ sides.map(indented).join("\nbecomes\n") }</pre> });
    html! {
        <div class="evidence">
            { unsaid.map(|words| html! { <p class="sentence">{ prose(words) }</p> }).collect::<Html>() }
            { decision.picture.map(|index| picture(deck.answer.pictures.get(index))) }
            { guards(&decision.guards) }
            { titled_code(looked_at, &decision.before) }
            { titled_code("After", &decision.after) }
            { provenance(rule, &decision.stage) }
            if let Some(source) = &rule.source {
                <details>
                    <summary>{ "The rule's source" }</summary>
                    <pre class="rule-source" tabindex="0">{ source }</pre>
                    { slot(rewriting) }
                    { edit_button(rule, &deck.act) }
                </details>
            } else if let Some(rewriting) = rewriting {
                <details><summary>{ "In the rules' notation" }</summary>{ rewriting }</details>
            }
        </div>
    }
}

pub fn provenance(rule: &RuleInfo, stage: &str) -> Html {
    let counterpart =
        rule.llvm.as_deref().map(|name| match rule.llvm_url.clone().filter(|url| url.starts_with("https://")) {
            Some(href) => html! { <a {href} target="_blank" rel="noopener noreferrer">{ prose(name) }</a> },
            None => prose(name),
        });
    html! {
        <p class="aside">
            { format!("Stage: {stage}.{}", if rule.required { " Required, so it has no switch." } else { "" }) }
            if let Some(counterpart) = counterpart {
                { " In LLVM: " }{ counterpart }
            }
        </p>
    }
}

pub fn edit_button(rule: &RuleInfo, act: &Callback<Action>) -> Option<Html> {
    let text = format!("group {}\n\n{}", rule.group.as_ref()?, rule.source.as_ref()?);
    Some(button("link", "Edit this rule", act.reform(move |()| Action::EditRule(text.clone()))))
}

pub fn titled_code(title: &'static str, code: &str) -> Option<Html> {
    (!code.is_empty()).then(|| html! { <div class="code"><h5>{ title }</h5><pre>{ code }</pre></div> })
}

pub fn guards(guards: &[Guard]) -> Option<Html> {
    (!guards.is_empty()).then(|| html! { <ul class="guards" aria-label="Guards">{ for guards.iter().map(guard) }</ul> })
}

fn guard(guard: &Guard) -> Html {
    let (class, sign) = if guard.passed { ("passed", "✓") } else { ("failed", "✗") };
    html! {
        <li {class}>
            <span class="sign" role="img" aria-label={class}>{ sign }</span>
            <code>{ guard.condition.replace('`', "") }</code>
            if !guard.values.is_empty() {
                <dl>
                    for (name, value) in &guard.values {
                        <div><dt>{ name }</dt><dd>{ value.replace('`', "") }</dd></div>
                    }
                </dl>
            }
        </li>
    }
}

#[derive(PartialEq, Properties)]
pub struct SwitchProps {
    pub rule: RuleInfo,
    pub request: Rc<Request>,
    /// That of the decision whose card it is on.
    #[prop_or_default]
    pub outcome: Option<Outcome>,
    pub act: Callback<Action>,
}

/// A required rule has none.
#[component]
pub fn Switch(SwitchProps { rule, request, outcome, act }: &SwitchProps) -> Html {
    let (on, on_by_default) = (is_on(rule, request), is_on_by_default(rule, request));
    let button = use_node_ref();
    let flipped = use_mut_ref(|| false);
    // A flipped rule's card moves, and an element that is moved loses the keyboard's focus.
    use_effect_with(*outcome, {
        let (button, flipped) = (button.clone(), flipped.clone());
        move |_| {
            if let Some(button) = button.cast::<HtmlElement>().filter(|_| flipped.take()) {
                button.focus().ok();
            }
        }
    });
    if rule.required {
        return Html::default();
    }
    let onclick = {
        let (act, id, on) = (act.clone(), rule.id.clone(), !on);
        move |_| {
            flipped.replace(true);
            act.emit(Action::Follow(id.clone(), None));
            act.emit(Action::Change(Change::Switch { rule: id.clone(), on, on_by_default }));
        }
    };
    let title = if on { "Switch this rule off, and see what happens" } else { "Switch this rule on" };
    html! {
        <button
            ref={button}
            class="switch"
            role="switch"
            aria-checked={on.to_string()}
            aria-label={format!("Use {}", rule.id)}
            {title}
            {onclick}
        />
    }
}
