//! The explanation of one line: what it is, and the decisions behind it.

use std::rc::Rc;

use whyasm_core::Outcome;
use yew::prelude::*;

use super::card::{Cards, Deck};
use super::controls::button;
use super::pictures::picture;
use super::{count, empty, prose, slot};
use crate::answer::{Answer, Subject, Within};
use crate::app::{Action, App};
use crate::ranking::Ranking;

const MAX_REFUSALS: usize = 3;

pub fn why(app: &App) -> Html {
    let Some(deck) = Deck::of(app) else { return empty("The decisions behind an instruction appear here.") };
    let refusals: Vec<_> = deck.answer.report.refusals.iter().copied().take(MAX_REFUSALS).collect();
    let explanation = app.chosen.clone().map(|(subject, ranking)| {
        let key = format!("{} {}", app.cues.opened, app.cues.chose);
        html! { <Explanation {key} deck={deck.clone()} {subject} {ranking} /> }
    });
    html! {
        <>
            if !refusals.is_empty() {
                <div class="subject"><h3>{ "Not lowered" }</h3></div>
                <Cards deck={deck.clone()} decisions={refusals} opens_first=true />
            } else if explanation.is_none() {
                { empty("The decisions behind an instruction appear here.") }
            }
            <div>{ explanation }</div>
        </>
    }
}

#[derive(PartialEq, Properties)]
struct Props {
    deck: Rc<Deck>,
    subject: Subject,
    ranking: Rc<Ranking>,
}

#[component]
fn Explanation(Props { deck, subject, ranking }: &Props) -> Html {
    let (answer, unfolded) = (&deck.answer, use_state(|| false));
    let folded = if *unfolded { &ranking.folded[..] } else { &[] };
    let onclick = {
        let unfolded = unfolded.clone();
        move |_| unfolded.set(!*unfolded)
    };
    let own_pictures = match *subject {
        Subject::Function(index) => &answer.report.functions[index].pictures[..],
        Subject::Instruction(index) => answer.report.instructions[index].picture.as_slice(),
    };
    let in_first_card = ranking.leading.first().and_then(|&index| answer.decision(index).picture);
    let pictures = own_pictures.iter().filter(|&&index| Some(index) != in_first_card);
    let drawn: Html = pictures.map(|&index| picture(answer.pictures.get(index))).collect();
    let (above, below) = if in_first_card.is_some() { (None, Some(drawn)) } else { (Some(drawn), None) };
    let function = answer.function_of(*subject);
    let (whole, label) = (&answer.report.functions[function], Within::new(answer, Subject::Function(function)));
    html! {
        <>
            { heading(answer, *subject) }
            { slot(above) }
            <Cards deck={deck.clone()} decisions={[&ranking.leading, folded].concat()} maker={answer.made_by(*subject)} opens_first=true />
            if ranking.leading.is_empty() && own_pictures.is_empty() {
                { empty("No decision concerns this line alone.") }
            }
            { slot(below) }
            <div class="further">
                if !ranking.folded.is_empty() {
                    <button class="link" aria-expanded={unfolded.to_string()} {onclick}>
                        { format!("{} {}", if *unfolded { "Hide" } else { "Show" }, describe_folded(answer, ranking)) }
                    </button>
                }
                if *subject != Subject::Function(function) && !whole.pictures.is_empty() {
                    { button("link", "See the whole function drawn", deck.act.reform(move |()| Action::Choose(label.clone()))) }
                }
            </div>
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
        Subject::Instruction(index) => (answer.text(subject), answer.report.instructions[index].description.clone()),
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
