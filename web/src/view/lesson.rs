//! The step of a lesson, above the panes that it drives.

use whyasm_lessons::Progress;
use yew::prelude::*;

use super::controls::{button, focus_first};
use super::later::Later;
use super::{prose, slot};
use crate::app::{Action, App, Export, Opening};

pub fn guide(app: &App) -> Option<Html> {
    let (lesson, step, index) = app.lesson()?;
    let go = |id: &str, index: usize| {
        let id = id.to_owned();
        app.act.reform(move |_| Action::Open(Opening::Lesson(id.clone(), index)))
    };
    let place = app.helper.lessons.iter().position(|other| other.id == lesson.id);
    let leave = app.act.reform(|()| {
        focus_first(r#".drop[popovertarget="lessons"], .source .cm-content"#);
        Action::show(|scene| (scene.lesson, scene.exercise) = (None, None))
    });
    let afresh = app.act.reform(|()| {
        focus_first(".lesson .primary");
        Action::Open(Opening::LessonAfresh)
    });
    let is_task = index + 1 == lesson.steps.len();
    let (onward, onclick) = match place.map(|place| app.helper.lessons.get(place + 1)) {
        _ if !is_task => ("Next", go(&lesson.id, index + 1)),
        Some(Some(next)) => ("Next lesson", go(&next.id, 0)),
        Some(None) => ("Finish", leave.reform(|_| ())),
        None => ("Copy my answer", app.act.reform(|_| Action::Export(Export::Link))),
    };
    let of_part = |lessons: &[whyasm_lessons::Lesson]| lessons.iter().filter(|other| other.part == lesson.part).count();
    let whereabouts = place.map_or("An exercise from a link".to_owned(), |place| {
        format!(
            "{}, lesson {} of {}",
            lesson.part,
            of_part(&app.helper.lessons[..=place]),
            of_part(&app.helper.lessons)
        )
    });
    Some(html! {
        <section class="lesson" aria-label="Lesson">
            <div aria-live="polite">
                <span class="aside whereabouts">{ whereabouts }</span>
                <h2>{ &lesson.title }{ " " }<span class="aside">{ format!("step {} of {}", index + 1, lesson.steps.len()) }</span></h2>
                <p>
                    if is_task {
                        <b>{ "Your turn. " }</b>
                    }
                    { prose(&step.text) }
                    if app.progress() == Some(&Progress::Reached) {
                        { " " }<span class="verdict fired">{ "✓ You did it" }</span>
                    } else if let Some(Progress::Missed(reason)) = app.progress() {
                        { " " }<span class="verdict rejected">{ "Not yet" }</span>{ " " }{ prose(reason) }
                    }
                </p>
            </div>
            <div class="actions">
                { slot(app.has_attempt().then(|| button("link", "Start over", afresh))) }
                <button aria-disabled={(index == 0).to_string()} onclick={index.checked_sub(1).map(|index| go(&lesson.id, index))}>{ "Back" }</button>
                <button class="primary" {onclick}>{ onward }</button>
                { button("link", "Close", leave) }
            </div>
            <Later name="lookAt" class="unseen" state={format!("{} {}", step.look, app.cues.opened)} />
        </section>
    })
}
