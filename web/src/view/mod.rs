//! Draws the page. Text from the reader or the engine only ever becomes text nodes.

mod assembly;
mod card;
mod catalogue;
mod check;
mod code;
mod compare;
mod controls;
mod cost;
mod course;
mod decisions;
mod deferred;
mod drafts;
mod footer;
mod inquiry;
mod kept_editor;
mod later;
mod lesson;
mod menus;
mod notices;
mod pictures;
mod program;
mod rule_editor;
mod run;
mod source;
mod splitter;
mod stages;
mod toolbar;
mod verdicts;
mod what_if;
mod why;
mod why_not;

use whyasm_core::{CodeView, Language, SideView};
use yew::prelude::*;

use crate::app::{Action, App};
use assembly::AssemblyEditor;
use controls::tabs;
use deferred::deferred;
pub use kept_editor::Kept;
use source::SourcePane;
use splitter::{Splitter, WIDEST};

pub fn page(app: &App) -> Html {
    let is_wide = app.scene.code == CodeView::Compare;
    let has_what_if = app.scene.code == CodeView::Assembly && app.document.request.is_switched();
    let program = program::pane(app);
    let why = if program.is_some() { ("--beside-why-width", 24) } else { ("--why-width", 30) };
    let is_busy = app.engine.is_busy() || app.helper.is_busy() || app.is_hurried() || app.is_making;
    let has_program = program.is_some();
    html! {
        <>
            { deferred(app, toolbar::toolbar) }
            <main aria-busy={is_busy.to_string()}>
                { notices::banners(app) }
                { deferred(app, |app| slot(lesson::guide(app))) }
                <div class={classes!("panes", is_wide.then_some("comparing"), has_what_if.then_some("what-ifs"), has_program.then_some("with-program"))}>
                    { slot(program) }
                    <SourcePane
                        request={app.document.request.clone()}
                        answer={app.answer.clone()}
                        subject={app.subject()}
                        lit={app.lit.clone()}
                        cues={app.cues}
                        act={app.act.clone()}
                    />
                    { source_splitter(is_wide, has_program) }
                    { code_pane(app) }
                    <Splitter label="Width of the explanation" property={why.0} initial={why.1} from_right=true />
                    { slot((!is_wide).then(|| deferred(app, side_pane))) }
                </div>
            </main>
            { deferred(app, footer::footer) }
        </>
    }
}

/// Beside a comparison the IR has a width of its own, which leaves room for four targets.
fn source_splitter(is_comparing: bool, has_program: bool) -> Html {
    let (property, initial, widest) = match (is_comparing, has_program) {
        (true, _) => ("--compared-source-width", 25, WIDEST),
        // The program and its IR share it.
        (_, true) => ("--sources-width", 48, 60),
        _ => ("--source-width", 35, WIDEST),
    };
    html! { <Splitter label="Width of the IR" {property} {initial} {widest} /> }
}

fn code_pane(app: &App) -> Html {
    let is_mir = app.answer.as_ref().is_some_and(|answer| answer.report.language == Language::Mir);
    let views = [
        (CodeView::Assembly, if is_mir { "After the pass" } else { "Assembly" }),
        (CodeView::Stages, "Stages"),
        (CodeView::Compare, "Compare"),
        (CodeView::Cost, "Cost"),
        (CodeView::Run, "Run"),
        (CodeView::Check, "Check"),
    ];
    let (title, tabs) =
        tabs(&views, app.scene.code, app.act.reform(|code| Action::show(move |scene| scene.code = code)));
    let instead = match app.scene.code {
        _ if app.failure.is_some() => notices::instead_of_assembly(app),
        CodeView::Assembly => notices::instead_of_assembly(app),
        CodeView::Stages => Some(stages::stages(app)),
        CodeView::Compare => Some(compare::comparison(app)),
        CodeView::Cost => Some(cost::cost(app)),
        CodeView::Run => Some(run::run(app)),
        CodeView::Check => Some(check::check(app)),
    };
    let is_slow = app.engine.is_busy() && !app.is_hurried();
    html! {
        <section class="pane assembly" aria-label={title} aria-busy={is_slow.to_string()}>
            <div class="pane-head"><h2 class="unseen">{ title }</h2>{ tabs }</div>
            <AssemblyEditor
                answer={app.answer.clone()}
                subject={app.subject()}
                lit={app.lit.clone()}
                verdicts={verdicts::found(app, None).cloned()}
                figures={cost::figures(app).cloned()}
                hidden={instead.is_some()}
                directives={app.scene.directives}
                rule_ids={app.scene.rule_ids}
                cues={app.cues}
                act={app.act.clone()}
            />
            if let Some(instead) = instead {
                <div class="pane-body">{ instead }</div>
            } else {
                { slot(notices::other_targets(app)) }
                { slot(cost::against_calls(app)) }
                { slot(what_if::what_if(app)) }
            }
        </section>
    }
}

fn side_pane(app: &App) -> Html {
    let mut views = vec![
        (SideView::Why, "Why"),
        (SideView::WhyNot, "Why not"),
        (SideView::Decisions, "Decisions"),
        (SideView::Rules, "Rules"),
    ];
    if app.document.request.rules.is_some()
        || app.document.discarded_rules.is_some()
        || app.scene.side == SideView::Editor
    {
        views.push((SideView::Editor, "Yours"));
    }
    let (title, tabs) =
        tabs(&views, app.scene.side, app.act.reform(|side| Action::show(move |scene| scene.side = side)));
    let body = match app.scene.side {
        SideView::Why => why::why(app),
        SideView::WhyNot => why_not::why_not(app),
        SideView::Decisions => decisions::decisions(app),
        SideView::Rules => catalogue::catalogue(app),
        SideView::Editor => rule_editor::rule_editor(app),
    };
    html! {
        <section class="pane why" aria-label={title}>
            <div class="pane-head"><h2 class="unseen">{ title }</h2>{ tabs }</div>
            <div class="pane-body">{ body }</div>
        </section>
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

/// Yew pairs old and new siblings by their places, counting from the last. One that comes and goes must keep its
/// place, or those before it are made anew and lose their state and the keyboard's focus.
fn slot(content: Option<Html>) -> Html {
    content.unwrap_or_default()
}

fn empty(words: &str) -> Html {
    html! { <p class="empty">{ prose(words) }</p> }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Whether each word of a search is in one of the texts.
fn is_found(search: &str, texts: &[&str]) -> bool {
    let has = |word: &str| texts.iter().any(|text| text.to_ascii_lowercase().contains(word));
    search.to_ascii_lowercase().split_whitespace().all(has)
}
