//! The panel under Learn: the course's lessons in their order, with how far the reader has come.

use whyasm_lessons::Lesson;
use yew::prelude::*;

use super::empty;
use super::menus::{item, panel};
use crate::app::{Action, App, Opening};
use crate::scripts::call_later;
use crate::work::json;

pub fn course(app: &App) -> Html {
    let lessons = &app.helper.lessons;
    let next = lessons.iter().find(|lesson| !app.has_done(lesson));
    let entry = |lesson: &Lesson| {
        let id = lesson.id.clone();
        let open = app.act.reform(move |_| Action::Open(Opening::Lesson(id.clone(), 0)));
        let mark = if app.has_done(lesson) {
            "done"
        } else if Some(lesson) == next {
            "next"
        } else {
            ""
        };
        html! { <li class={mark}>{ item("lessons", &lesson.title, &lesson.summary, Some(open)) }<span>{ mark }</span></li> }
    };
    let part = |lessons: &[Lesson]| {
        let done = format!("{} of {} done", lessons.iter().filter(|it| app.has_done(it)).count(), lessons.len());
        html! {
            <>
                <h2>{ &lessons[0].part }{ " " }<span class="aside">{ done }</span></h2>
                <ol>{ for lessons.iter().map(entry) }</ol>
            </>
        }
    };
    let request = app.document.request.clone();
    let set = Callback::from(move |_| call_later("setExercise", &json(&*request), None));
    let content = html! {
        <>
            { for lessons.chunk_by(|a, b| a.part == b.part).map(part) }
            { item("lessons", "Set an exercise", "For lecturers: a task of your own, in a link", Some(set)) }
        </>
    };
    panel("lessons", "Learn", if lessons.is_empty() { empty("Loading…") } else { content })
}
