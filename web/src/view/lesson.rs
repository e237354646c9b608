//! The step of a lesson, above the panes that it drives.

use whyasm_lessons::Progress;
use yew::prelude::*;

use super::controls::{button, focus_first};
use super::{prose, slot};
use crate::app::{Action, App, Opening};
use crate::protocol::Reply;

pub fn guide(app: &App) -> Option<Html> {
    let (lesson, step, index) = app.lesson()?;
    let go = |id: &str, index: usize| {
        let id = id.to_owned();
        app.act.reform(move |_| Action::Open(Opening::Lesson(id.clone(), index)))
    };
    let next_lesson = app.helper.lessons.iter().skip_while(|other| other.id != lesson.id).nth(1);
    let leave = app.act.reform(|()| {
        focus_first(r#".drop[popovertarget="lessons"], .source .cm-content"#);
        Action::show(|scene| scene.lesson = None)
    });
    let afresh = app.act.reform(|()| {
        focus_first(".lesson .primary");
        Action::Open(Opening::LessonAfresh)
    });
    let (onward, onclick) = match next_lesson {
        _ if index + 1 < lesson.steps.len() => ("Next", go(&lesson.id, index + 1)),
        Some(next) => ("Next lesson", go(&next.id, 0)),
        None => ("Finish", leave.reform(|_| ())),
    };
    let progress = app.helper.fresh_replies().find_map(|reply| match &**reply {
        Reply::Goal(progress) => Some(progress),
        _ => None,
    });
    Some(html! {
        <section class="lesson" aria-label="Lesson">
            <div aria-live="polite">
                <h2>{ &lesson.title }{ " " }<span class="aside">{ format!("step {} of {}", index + 1, lesson.steps.len()) }</span></h2>
                <p>
                    if step.goal.is_some() {
                        <b>{ "Your turn. " }</b>
                    }
                    { prose(&step.text) }
                    if progress == Some(&Progress::Reached) {
                        { " " }<span class="verdict fired">{ "✓ You did it" }</span>
                    } else if let Some(Progress::Missed(reason)) = progress {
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
        </section>
    })
}
