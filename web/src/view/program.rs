//! The C beside the IR, and the ways into it and out of it. Its pane is `web/js/later/program-pane.js`.

use whyasm_core::{Dialect, Program, Report, Request};
use yew::prelude::*;

use super::controls::{button, focus_first};
use super::later::Later;
use crate::app::{Action, App};
use crate::change::Change;
use crate::scripts::json_list;
use crate::work::json;

pub fn pane(app: &App) -> Option<Html> {
    let (request, cues) = (&app.document.request, app.cues);
    let is_ahead = request.program.as_ref()?.is_ahead();
    let lines = |answer: &std::rc::Rc<crate::answer::Answer>| {
        let chosen = app.subject().map_or(&[][..], |subject| answer.origins(subject));
        json_list([chosen, &app.lit.spans].map(|spans| answer.program_lines(spans)))
    };
    let lines = app.current_answer().map_or("null".to_owned(), lines);
    let (opened, revealed, request) = (cues.opened, cues.reveal_source, json(&**request));
    let state = format!(
        r#"{{"opened":{opened},"revealed":{revealed},"isAhead":{is_ahead},"lines":{lines},"request":{request}}}"#
    );
    Some(html! { <Later name="showProgram" class="pane program" {state} /> })
}

/// For the head of the IR's pane: to take clang's IR over, or to put its source beside IR that has lines.
pub fn offer(request: &Request, report: Option<&Report>, act: &Callback<Action>) -> Option<Html> {
    let (title, program) = match &request.program {
        Some(program) if program.is_detached => return None,
        Some(program) => ("Edit the IR".to_owned(), program.clone()),
        None => {
            let report = report.filter(|report| report.source_lines.iter().any(|it| it.file == report.source_file))?;
            (format!("Show {} beside it", report.source_file.rsplit(['/', '\\']).next()?), Program::default())
        }
    };
    let change = Change::Program(Some(Program { is_detached: true, ..program }));
    let take = act.reform(move |()| {
        focus_first(".source .cm-content");
        Action::Change(change.clone())
    });
    Some(button("link", &title, take))
}

/// For a text that is no IR, but looks like C.
pub fn adoption(act: &Callback<Action>) -> Html {
    let offer = |(title, dialect)| button("", title, act.reform(move |()| Action::Change(Change::Adopt(dialect))));
    let offers = [("C", Dialect::C), ("C++", Dialect::Cpp), ("OpenCL", Dialect::OpenCl)].map(offer);
    html! { <div class="stack"><p class="remedies">{ "This looks like source code. Compile it as" }{ for offers }</p></div> }
}
