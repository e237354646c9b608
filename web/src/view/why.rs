//! The explanation of one line: what it is, and the decisions behind it.

use std::collections::HashMap;
use std::rc::Rc;

use whyasm_core::{Outcome, Request};
use yew::prelude::*;

use super::card::Card;
use super::{count, prose};
use crate::answer::{Answer, Subject};
use crate::app::Action;
use crate::document::is_on;
use crate::ranking::Ranking;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub answer: Rc<Answer>,
    pub subject: Subject,
    pub ranking: Rc<Ranking>,
    /// It may be newer than the answer, so that a switch moves at once.
    pub request: Rc<Request>,
    pub act: Callback<Action>,
}

#[component]
pub fn WhyPane(Props { answer, subject, ranking, request, act }: &Props) -> Html {
    let unfolded = use_state(|| false);
    let folded = if *unfolded { &ranking.folded[..] } else { &[] };
    let mut seen = HashMap::new();
    let cards = ranking.leading.iter().chain(folded).enumerate().map(|(place, &index)| {
        let rule = answer.rule_of(index);
        // Keyed by rule, so that a card stays open, and keeps the keyboard's focus, from one report to the next.
        let repeat = seen.entry(&rule.id).and_modify(|repeat| *repeat += 1).or_insert(0);
        html! {
            <Card
                key={format!("{} {repeat}", rule.id)}
                rule={rule.clone()}
                decision={answer.decision(index).clone()}
                made_it={answer.made_by(*subject) == Some(index)}
                first={place == 0}
                on={is_on(rule, request)}
                act={act.clone()}
            />
        }
    });
    let onclick = {
        let unfolded = unfolded.clone();
        move |_| unfolded.set(!*unfolded)
    };
    html! {
        <>
            { heading(answer, *subject) }
            <div class="cards">{ for cards }</div>
            if ranking.leading.is_empty() {
                <p class="empty">{ "No decision concerns this line alone." }</p>
            }
            if !ranking.folded.is_empty() {
                <button class="fold" aria-expanded={unfolded.to_string()} {onclick}>
                    { format!("{} {}", if *unfolded { "Hide" } else { "Show" }, describe_folded(answer, ranking)) }
                </button>
            }
        </>
    }
}

fn heading(answer: &Answer, subject: Subject) -> Html {
    let (code, description) = match subject {
        Subject::Function(index) => {
            let function = &answer.report.functions[index];
            let size = count(function.instruction_count as usize, "instruction");
            (format!("@{}", function.name), format!("The function as a whole: {size}."))
        }
        Subject::Instruction(index) => {
            let instruction = &answer.report.instructions[index];
            let line = answer.report.assembly.lines().nth(instruction.line as usize).unwrap_or_default();
            let words = line.split_whitespace().take_while(|word| *word != answer.report.comment_mark);
            (words.collect::<Vec<_>>().join(" "), instruction.description.clone())
        }
    };
    html! {
        <div class="subject" aria-live="polite">
            <h3>{ code }</h3>
            <p>{ prose(&description) }</p>
        </div>
    }
}

fn describe_folded(answer: &Answer, ranking: &Ranking) -> String {
    let fired = ranking.folded.iter().filter(|&&index| answer.decision(index).outcome == Outcome::Fired).count();
    let parts = [(fired, "routine step"), (ranking.folded.len() - fired, "other candidate")];
    let parts = parts.into_iter().filter(|&(number, _)| number > 0).map(|(number, noun)| count(number, noun));
    parts.collect::<Vec<_>>().join(" and ")
}
