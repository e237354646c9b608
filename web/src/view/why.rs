//! The explanation of one line: why it is there, its story, and the other decisions behind it.

use std::rc::Rc;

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
                <Cards deck={deck.clone()} opened={refusals.first().copied()} decisions={refusals.clone()} is_of_line=true />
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
    let in_first_card = ranking.opened.and_then(|index| answer.decision(index).picture);
    let pictures = own_pictures.iter().filter(|&&index| Some(index) != in_first_card);
    let drawn: Html = pictures.map(|&index| picture(answer.pictures.get(index))).collect();
    let is_function = matches!(subject, Subject::Function(_));
    let (above, below) = if is_function { (Some(drawn), None) } else { (None, Some(drawn)) };
    let parts = [
        (ranking.story.first(), if is_function { "What shaped it" } else { "From the IR to this line" }),
        (ranking.near_misses.first(), "Near misses"),
        (ranking.besides.as_ref(), "Also behind it"),
        (folded.first(), "Other decisions"),
    ];
    let headings: Vec<_> = parts.into_iter().filter_map(|(first, title)| Some((*first?, title))).collect();
    let decisions = [&ranking.in_sight(), folded].concat();
    let function = answer.function_of(*subject);
    let (whole, label) = (&answer.report.functions[function], Within::new(answer, Subject::Function(function)));
    html! {
        <>
            { heading(answer, *subject) }
            { slot(above) }
            <Cards deck={deck.clone()} {decisions} {headings} maker={answer.made_by(*subject)} opened={ranking.opened} is_of_line=true />
            if is_function && answer.decisions(*subject).is_empty() && own_pictures.is_empty() {
                { empty("No decision concerns the function as a whole.") }
            }
            { slot(below) }
            <div class="further">
                if !ranking.folded.is_empty() {
                    <button class="link" aria-expanded={unfolded.to_string()} {onclick}>
                        { format!("{} {}", if *unfolded { "Hide" } else { "Show" }, count(ranking.folded.len(), "other decision")) }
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
    let (code, why, description) = match subject {
        Subject::Function(index) => {
            let function = &answer.report.functions[index];
            let size = count(function.instruction_count as usize, "instruction");
            (format!("@{}", function.name), "", format!("The function as a whole: {size}."))
        }
        Subject::Instruction(index) => {
            let instruction = &answer.report.instructions[index];
            (answer.text(subject), instruction.why.as_str(), instruction.description.clone())
        }
    };
    let written = answer.origins(subject).iter().rev().find_map(|&origin| answer.report.source_line(origin));
    // Beside its program, the line is marked there.
    let written = written.filter(|_| answer.request.program.is_none());
    let description = written
        .iter()
        .fold(description, |text, it| format!("{text} It comes from line {} of {}.", it.line + 1, it.file));
    html! {
        <div class="subject" aria-live="polite">
            <h3>{ code }</h3>
            if !why.is_empty() {
                <p class="answer">{ prose(why) }</p>
            }
            <p class="help">{ prose(&description) }</p>
        </div>
    }
}
