//! Draws the page. Text from the reader or the engine only ever becomes text nodes.

mod assembly;
mod card;
mod notices;
mod source;
mod splitter;
mod toolbar;
mod why;

use yew::prelude::*;

use crate::app::{Action, App};
use crate::document::Change;
use assembly::AssemblyPane;
use source::SourcePane;
use splitter::Splitter;
use why::WhyPane;

pub fn page(app: &App, act: &Callback<Action>) -> Html {
    let request = &app.document.request;
    let subject = app.chosen.as_ref().map(|(subject, _)| *subject);
    let explanation = app.answer.clone().zip(app.chosen.clone()).map(|(answer, (subject, ranking))| {
        let key = format!("{} {}", app.cues.opened, app.cues.chose);
        html! { <WhyPane {key} {answer} {subject} {ranking} request={request.clone()} act={act.clone()} /> }
    });
    html! {
        <>
            { toolbar::toolbar(app, act) }
            <main>
                { notices::banners(app, act) }
                <div class="panes">
                    <SourcePane
                        request={request.clone()}
                        answer={app.answer.clone()}
                        {subject}
                        cues={app.cues}
                        on_edit={act.reform(|text| Action::Change(Change::Text(text)))}
                    />
                    <Splitter label="Width of the IR" property="--source-width" initial=35 />
                    <AssemblyPane
                        answer={app.answer.clone()}
                        {subject}
                        busy={app.engine.is_busy()}
                        cues={app.cues}
                        instead={notices::instead_of_assembly(app, act)}
                        on_choose={act.reform(Action::Choose)}
                    />
                    <Splitter label="Width of the explanation" property="--why-width" initial=30 from_right=true />
                    <section class="pane why" aria-labelledby="why-title">
                        <div class="pane-head"><h2 id="why-title">{ "Why" }</h2></div>
                        <div class="pane-body">
                            { explanation.unwrap_or_else(|| html! {
                                <p class="empty">{ "The decisions behind an instruction appear here." }</p>
                            }) }
                        </div>
                    </section>
                </div>
            </main>
            { notices::footer(app, act) }
        </>
    }
}

/// Text in which backticks set code apart.
fn prose(text: &str) -> Html {
    if text.matches('`').count() % 2 == 1 {
        return text.into();
    }
    let piece = |(index, piece): (usize, &str)| match index % 2 {
        0 => piece.into(),
        _ => html! { <code>{ piece }</code> },
    };
    text.split('`').enumerate().map(piece).collect()
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
