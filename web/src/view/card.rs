//! One decision: its rule, its outcome, and the evidence.

use web_sys::HtmlElement;
use whyasm_core::{Decision, Guard, RuleInfo};
use yew::prelude::*;

use super::prose;
use crate::app::Action;
use crate::document::Change;
use crate::indent::indented;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub rule: RuleInfo,
    pub decision: Decision,
    /// This is the decision that made the chosen instruction.
    pub made_it: bool,
    /// The first card is open until the reader closes it.
    pub first: bool,
    pub on: bool,
    pub act: Callback<Action>,
}

#[component]
pub fn Card(Props { rule, decision, made_it, first, on, act }: &Props) -> Html {
    let toggled = use_state(|| None);
    let open = toggled.unwrap_or(*first);
    let toggle = {
        let (act, id) = (act.clone(), rule.id.clone());
        move |_| {
            toggled.set(Some(!open));
            if !open {
                act.emit(Action::Follow(id.clone()));
            }
        }
    };
    let outcome = decision.outcome.name();
    let verdict = if *made_it { "made it" } else { outcome };
    // A reason that only spells out the code before and after is better read in the open card.
    let reason = if decision.reason.is_empty() || restates_code(decision) { &rule.sentence } else { &decision.reason };
    html! {
        <article class={classes!("card", outcome)} aria-label={rule.id.clone()}>
            <div class="card-head">
                <h4>
                    <button aria-expanded={open.to_string()} onclick={toggle}>
                        <span class="verdict">{ verdict }</span>{ " " }<code>{ &rule.id }</code>
                    </button>
                </h4>
                if !rule.required {
                    <Switch rule={rule.clone()} on={*on} first={*first} act={act.clone()} />
                }
            </div>
            if !(open && *reason == rule.sentence) {
                <p class="reason">{ prose(reason) }</p>
            }
            if open {
                { evidence(decision, rule) }
            }
        </article>
    }
}

fn restates_code(Decision { reason, before, after, .. }: &Decision) -> bool {
    [before, after].iter().all(|code| !code.is_empty() && reason.contains(*code))
}

fn evidence(decision: &Decision, rule: &RuleInfo) -> Html {
    let looked_at = if decision.after.is_empty() { "Looked at" } else { "Before" };
    let code = [(looked_at, &decision.before), ("After", &decision.after)];
    let stage =
        format!("Stage: {}.{}", decision.stage, if rule.required { " Required, so it has no switch." } else { "" });
    html! {
        <div class="evidence">
            <p class="sentence">{ prose(&rule.sentence) }</p>
            if !decision.guards.is_empty() {
                <ul class="guards" aria-label="Guards">{ for decision.guards.iter().map(guard) }</ul>
            }
            for (title, code) in code.into_iter().filter(|(_, code)| !code.is_empty()) {
                <div class="code"><h5>{ title }</h5><pre>{ indented(code) }</pre></div>
            }
            <p class="aside">
                { stage }
                if let Some(counterpart) = &rule.llvm {
                    { " In LLVM: " }{ prose(counterpart) }
                }
            </p>
            if let Some(source) = &rule.source {
                <details><summary>{ "The rule's source" }</summary><pre tabindex="0">{ source }</pre></details>
            }
        </div>
    }
}

fn guard(guard: &Guard) -> Html {
    let (class, sign) = if guard.passed { ("passed", "✓") } else { ("failed", "✗") };
    html! {
        <li {class}>
            <span class="sign" role="img" aria-label={class}>{ sign }</span>
            <code>{ &guard.condition }</code>
            if !guard.values.is_empty() {
                <dl>
                    for (name, value) in &guard.values {
                        <div><dt>{ name }</dt><dd>{ value }</dd></div>
                    }
                </dl>
            }
        </li>
    }
}

#[derive(PartialEq, Properties)]
struct SwitchProps {
    rule: RuleInfo,
    on: bool,
    first: bool,
    act: Callback<Action>,
}

#[component]
fn Switch(SwitchProps { rule, on, first, act }: &SwitchProps) -> Html {
    let button = use_node_ref();
    let flipped = use_mut_ref(|| false);
    // A flipped rule's card moves to the top, and an element that is moved loses the keyboard's focus.
    use_effect_with(*first, {
        let (button, flipped) = (button.clone(), flipped.clone());
        move |_| {
            if let Some(button) = button.cast::<HtmlElement>().filter(|_| flipped.take()) {
                button.focus().ok();
            }
        }
    });
    let onclick = {
        let (act, id, on, on_by_default, first) = (act.clone(), rule.id.clone(), !on, rule.on_by_default, *first);
        move |_| {
            flipped.replace(!first);
            act.emit(Action::Follow(id.clone()));
            act.emit(Action::Change(Change::Switch { rule: id.clone(), on, on_by_default }));
        }
    };
    let title = if *on { "Switch this rule off, and see what happens" } else { "Switch this rule on" };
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
