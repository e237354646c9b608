//! Every decision in the module, ranked, with filters.

use std::rc::Rc;

use whyasm_core::Outcome;
use yew::prelude::*;

use super::card::{Cards, Deck};
use super::controls::{Menu, button, checkbox, option, search, setter};
use super::{count, empty, is_found, slot};
use crate::answer::Answer;
use crate::app::App;
use crate::ranking::{is_routine, sort_overview};

const OUTCOMES: [Outcome; 4] = [Outcome::Fired, Outcome::Rejected, Outcome::Off, Outcome::Outranked];
const AT_A_TIME: usize = 40;

pub fn decisions(app: &App) -> Html {
    Deck::of(app)
        .map_or_else(|| empty("Nothing was lowered."), |deck| html! { <Overview key={app.cues.opened} {deck} /> })
}

/// An empty field lets everything through.
#[derive(Clone, Default, PartialEq)]
struct Filter {
    function: String,
    stage: String,
    outcome: String,
    text: String,
}

impl Filter {
    fn apply(&self, answer: &Answer) -> Vec<u32> {
        let functions = &answer.report.functions;
        let mut found: Vec<u32> = match functions.iter().position(|function| function.name == self.function) {
            Some(function) => answer.subjects_of(function).flat_map(|line| answer.decisions(line)).copied().collect(),
            None => (0..answer.deciding_rules.len() as u32).collect(),
        };
        found.sort_unstable();
        found.dedup();
        found.retain(|&index| {
            let (decision, rule) = (answer.decision(index), answer.rule_of(index));
            let ir = decision.origins.first().map_or("", |origin| answer.places.text_around(origin.start));
            (self.stage.is_empty() || self.stage == decision.stage)
                && (self.outcome.is_empty() || self.outcome == decision.outcome.name())
                && is_found(&self.text, &[&rule.id, &rule.sentence, &decision.reason, ir])
        });
        sort_overview(answer, &mut found);
        found
    }
}

#[derive(PartialEq, Properties)]
struct Props {
    deck: Rc<Deck>,
}

#[component]
fn Overview(Props { deck }: &Props) -> Html {
    let (filter, with_routine, limit) = (use_state(Filter::default), use_state(|| false), use_state(|| AT_A_TIME));
    let answer = &deck.answer;
    let found = use_memo((answer.clone(), (*filter).clone()), |(answer, filter)| filter.apply(answer));
    let telling = found.partition_point(|&index| !is_routine(answer, index));
    let listed = if *with_routine { found.len() } else { telling };
    let set = |field: fn(&mut Filter) -> &mut String| {
        let now = (*filter).clone();
        setter(&filter).reform(move |value| {
            let mut next = now.clone();
            *field(&mut next) = value;
            next
        })
    };
    let mut stages: Vec<&str> = Vec::new();
    for rule in &answer.report.rules {
        if !stages.contains(&rule.stage.as_str()) {
            stages.push(&rule.stage);
        }
    }
    let more = *limit + AT_A_TIME;
    html! {
        <div class="stack">
            <div class="filters">
                { search("Search the decisions", &filter.text, set(|filter| &mut filter.text)) }
                <Menu label="Function" value={filter.function.clone()} on_choose={set(|filter| &mut filter.function)}>
                    { option("", "Any function") }
                    { for answer.report.functions.iter().map(|function| option(&function.name, &format!("@{}", function.name))) }
                </Menu>
                <Menu label="Stage" value={filter.stage.clone()} on_choose={set(|filter| &mut filter.stage)}>
                    { option("", "Any stage") }{ for stages.into_iter().map(|stage| option(stage, stage)) }
                </Menu>
                <Menu label="Outcome" value={filter.outcome.clone()} on_choose={set(|filter| &mut filter.outcome)}>
                    { option("", "Any outcome") }{ for OUTCOMES.map(|outcome| option(outcome.name(), outcome.name())) }
                </Menu>
            </div>
            <div class="spread">
                <h3 aria-live="polite">{ count(listed, "decision") }</h3>
                { checkbox(&format!("Routine ones too ({})", found.len() - telling), *with_routine, setter(&with_routine)) }
            </div>
            <Cards deck={deck.clone()} decisions={found[..listed.min(*limit)].to_vec()} />
            { slot((listed > *limit).then(|| button("link", "Show more", setter(&limit).reform(move |()| more)))) }
        </div>
    }
}
