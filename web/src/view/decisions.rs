//! Every decision in the module, ranked, with filters.

use std::rc::Rc;

use whyasm_core::{Arrange, DecisionList, Outcome};
use yew::prelude::*;

use super::card::{Cards, Deck};
use super::controls::{Menu, checkbox, option, search, use_paging};
use super::{count, empty, is_found, slot};
use crate::answer::Answer;
use crate::app::{Action, App};
use crate::ranking::{is_routine, sort_overview};

const OUTCOMES: [Outcome; 4] = [Outcome::Fired, Outcome::Rejected, Outcome::Off, Outcome::Outranked];

pub fn decisions(app: &App) -> Html {
    let list = app.scene.decisions.clone();
    Deck::of(app).map_or_else(
        || empty("Nothing was lowered."),
        |deck| html! { <Overview key={app.cues.opened} {deck} {list} /> },
    )
}

fn let_through(answer: &Answer, filter: &DecisionList) -> Vec<u32> {
    let functions = &answer.report.functions;
    let mut found: Vec<u32> = match functions.iter().position(|function| function.name == filter.function) {
        Some(function) => answer.subjects_of(function).flat_map(|line| answer.decisions(line)).copied().collect(),
        None => (0..answer.deciding_rules.len() as u32).collect(),
    };
    found.arrange_by_key(|&it| it);
    found.dedup();
    found.retain(|&index| {
        let (decision, rule) = (answer.decision(index), answer.rule_of(index));
        let ir = decision.origins.first().map_or("", |origin| answer.places.text_around(origin.start));
        (filter.stage.is_empty() || filter.stage == decision.stage)
            && (filter.outcome.is_empty() || filter.outcome == decision.outcome.name())
            && is_found(&filter.text, &[&rule.id, &rule.sentence, &decision.reason, &decision.said, ir])
    });
    sort_overview(answer, &mut found);
    found
}

#[derive(PartialEq, Properties)]
struct Props {
    deck: Rc<Deck>,
    list: DecisionList,
}

#[component]
fn Overview(Props { deck, list: filter }: &Props) -> Html {
    let answer = &deck.answer;
    let searched = DecisionList { with_routine: false, is_opened: false, ..filter.clone() };
    let found = use_memo((answer.clone(), searched), |(answer, filter)| let_through(answer, filter));
    let telling = found.partition_point(|&index| !is_routine(answer, index));
    let listed = if filter.with_routine { found.len() } else { telling };
    let (shown, more) = use_paging(listed, found.iter().position(|&index| Some(index) == deck.listed));
    let set = |field: fn(&mut DecisionList) -> &mut String| {
        deck.act.reform(move |value| Action::show(move |scene| *field(&mut scene.decisions) = value))
    };
    let set_routine = deck.act.reform(|on| Action::show(move |scene| scene.decisions.with_routine = on));
    let mut stages: Vec<&str> = Vec::new();
    for rule in &answer.report.rules {
        if !stages.contains(&rule.stage.as_str()) {
            stages.push(&rule.stage);
        }
    }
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
                { checkbox(&format!("Routine ones too ({})", found.len() - telling), filter.with_routine, set_routine) }
            </div>
            <Cards deck={deck.clone()} decisions={found[..shown].to_vec()} />
            { slot(more) }
        </div>
    }
}
