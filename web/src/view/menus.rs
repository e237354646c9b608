//! The panels that drop from the top bar: options, and ways in and out.

use whyasm_core::{FEWEST_REGISTERS, Feature, Language, Preset};
use yew::prelude::*;

use super::controls::{Menu, checkbox, option};
use super::drafts::draft_list;
use super::{prose, slot};
use crate::app::{Action, App, Export};
use crate::change::Change;
use crate::switches::Kind;

/// The largest number that the menu of registers offers.
const MOST_REGISTERS: u32 = 12;

/// The browser opens and closes it, also on Escape and on a click outside.
pub fn panel(id: &'static str, title: &'static str, content: Html) -> Html {
    html! {
        <>
            <button class="drop" popovertarget={id}>{ title }</button>
            <div {id} class="panel" popover="auto" role="group" aria-label={title}>{ content }</div>
        </>
    }
}

pub fn item(panel: &'static str, title: &str, detail: &str, onclick: Option<Callback<MouseEvent>>) -> Html {
    html! {
        <button class="item" popovertarget={panel} popovertargetaction="hide" disabled={onclick.is_none()} {onclick}>
            <b>{ title }</b>{ " " }<span class="aside">{ prose(detail) }</span>
        </button>
    }
}

pub fn options(app: &App) -> Html {
    let (request, change) = (&app.document.request, app.act.reform(Action::Change));
    let switches = |title: &'static str, kind: Kind, make: fn(String, bool) -> Change| {
        let switches = app.boxes(kind);
        let switch = |feature: &Feature| {
            let name = feature.name.clone();
            checkbox(&feature.title, feature.is_on, change.reform(move |on| make(name.clone(), on)))
        };
        let class = title.to_ascii_lowercase();
        (!switches.is_empty()).then(
            || html! { <fieldset {class}><legend>{ title }</legend>{ for switches.iter().map(switch) }</fieldset> },
        )
    };
    let first = app.catalogue.presets.iter().find(|preset| Some(&*preset.family) == app.family());
    let first = first.map(|preset| preset.id.clone());
    let by_text = change.reform(move |on: bool| Change::Target(first.clone().filter(|_| !on)));
    let plain = change.reform(|on: bool| Change::OptLevel(on.then_some(0)));
    let content = html! {
        <>
            { slot(processors(app)) }
            { slot(switches("Output", Kind::Options, Change::Option)) }
            <fieldset>
                <legend>{ "Beside the assembly" }</legend>
                { checkbox("Rule IDs, not captions", app.scene.rule_ids, app.act.reform(|on| Action::show(move |scene| scene.rule_ids = on))) }
            </fieldset>
            <fieldset>
                <legend>{ "Lowering" }</legend>
                { checkbox("Take the target from the text", request.target.is_none(), by_text) }
                { checkbox("Only the required rules (-O0)", request.opt_level == Some(0), plain) }
                { registers(app) }
            </fieldset>
            { slot(switches("Features", Kind::Features, Change::Feature)) }
        </>
    };
    panel("options", "Options", content)
}

/// With fewer than the target has, a short function spills.
fn registers(app: &App) -> Html {
    let now = app.document.request.registers;
    let unlisted = now.filter(|most| !(FEWEST_REGISTERS..=MOST_REGISTERS).contains(most));
    let entry = |most: u32| option(&most.to_string(), &format!("Only {most} registers of each kind"));
    let on_choose = app.act.reform(|most: String| Action::Change(Change::Registers(most.parse().ok())));
    html! {
        <Menu label="Registers" value={now.map(|most| most.to_string()).unwrap_or_default()} {on_choose}>
            { option("", "All of the target's registers") }
            { for (FEWEST_REGISTERS..=MOST_REGISTERS).rev().chain(unlisted).map(entry) }
        </Menu>
    }
}

/// Those of the family, each with all its features. The first entry leads back to the family's first button.
fn processors(app: &App) -> Option<Html> {
    let is_relative = |preset: &&Preset| Some(&*preset.family) == app.family();
    let own: Vec<_> = app.catalogue.processors.iter().filter(is_relative).collect();
    let first = app.catalogue.presets.iter().find(is_relative).filter(|_| !own.is_empty())?.id.clone();
    let value = app.processor().map_or(&first, |processor| &processor.id).clone();
    let on_choose = app.act.reform(|id| Action::Change(Change::Target(Some(id))));
    Some(html! {
        <fieldset>
            <legend>{ "Processor" }</legend>
            <Menu label="Processor" {value} {on_choose}>
                { option(&first, "None, only the target's features") }
                { for own.iter().map(|processor| option(&processor.id, &processor.label)) }
            </Menu>
        </fieldset>
    })
}

pub fn exports(app: &App) -> Html {
    let report = app.answer.as_ref().map(|answer| &answer.report);
    let has_code = report.is_some_and(|report| !report.functions.is_empty());
    let is_ir = report.is_some_and(|report| report.language == Language::Ir);
    let entries = [
        (
            Export::BugReport,
            report.is_some(),
            "Copy as a bug report",
            match app.other_assembly().filter(|_| is_ir) {
                Some(_) => "On the other assembly, with its verdicts and counterexamples",
                None => "Markdown, with the decisions and the llc command",
            },
        ),
        (Export::LitTest, has_code, "Copy as a lit test", "With a RUN line and CHECK lines"),
        (Export::Frame, true, "Copy the code to embed this", "An iframe for a course page"),
        (Export::CompilerExplorer, is_ir, "Open in Compiler Explorer", "Sends the IR to godbolt.org, for llc"),
        (Export::Download, has_code, "Download the assembly", "With its directives"),
    ];
    let entry = |(export, is_possible, title, detail): (Export, bool, &str, &str)| {
        item("exports", title, detail, is_possible.then(|| app.act.reform(move |_| Action::Export(export))))
    };
    let content = html! {
        <>
            { for entries.map(entry) }
            <label class="item">
                <b>{ "Open a file" }</b>{ " " }<span class="aside">{ "Or drop one anywhere on the page" }</span>
                <input type="file" class="unseen" />
            </label>
            { slot(draft_list(app)) }
        </>
    };
    panel("exports", "More", content)
}
