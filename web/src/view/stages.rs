//! The chosen function after each pass of its family's pipeline.

use whyasm_core::{Language, StageCode};
use whyasm_views::diff::{Line, Mark};
use yew::prelude::*;

use super::code::difference;
use super::controls::{Menu, checkbox, option, setter};
use super::notices::pending;
use super::{empty, prose, slot};
use crate::app::{Action, App};
use crate::protocol::{Query, Reply};

const FEW_LINES: usize = 10;

pub fn stages(app: &App) -> Html {
    let Some(answer) = app.answer.as_ref().filter(|_| app.subject().is_some()) else {
        return empty("No function was lowered.");
    };
    if answer.report.language != Language::Ir {
        return empty("Only LLVM IR goes through the whole pipeline.");
    }
    let found = app.helper.replies().find_map(|reply| match &**reply {
        Reply::Stages(stages) if !stages.is_empty() => Some(stages),
        _ => None,
    });
    let body = found.map_or_else(|| pending(app, |query| matches!(query, Query::Stages(_))), |found| steps(app, found));
    let chosen = app.subject().map_or("", |subject| &answer.report.functions[answer.function_of(subject)].name);
    html! { <div class="stack">{ slot(function_menu(app, chosen)) }{ body }</div> }
}

/// A stored link may name a whole group of passes, and then opens on the last of them.
fn place_of(name: &str, stages: &[(StageCode, Vec<Line>)]) -> Option<usize> {
    let find = |name: &str| stages.iter().position(|(stage, _)| stage.name == name);
    let end = || match name {
        "prepare" => find("select"),
        "refine" => find("schedule"),
        "finish" => Some(stages.len()),
        _ => None,
    };
    find(name).or_else(|| end()?.checked_sub(1))
}

fn steps(app: &App, stages: &[(StageCode, Vec<Line>)]) -> Html {
    let shown = app.scene.stage.as_deref().and_then(|name| place_of(name, stages)).unwrap_or(0);
    let step = |(index, (stage, lines)): (usize, &(StageCode, Vec<Line>))| {
        let name = stage.name.clone();
        let onchange = app.act.reform(move |_| {
            let name = name.clone();
            Action::show(|scene| scene.stage = Some(name))
        });
        html! {
            <label class={(index > 0 && !has_changes(lines)).then_some("idle")}>
                <input type="radio" name="stage" checked={index == shown} {onchange} />{ &stage.name }
            </label>
        }
    };
    let (stage, lines) = stages[shown].clone();
    html! {
        <>
            <div class="segments steps" role="radiogroup" aria-label="Stage">{ for stages.iter().enumerate().map(step) }</div>
            <Stage {stage} {lines} is_first={shown == 0} />
        </>
    }
}

/// Absent if there is no choice.
pub fn function_menu(app: &App, chosen: &str) -> Option<Html> {
    let lowered = || app.answer.iter().flat_map(|answer| &answer.report.functions).map(|it| &it.name).collect();
    let names: Vec<_> = app.defined_functions().map_or_else(lowered, |all| all.iter().collect());
    (names.len() > 1).then(|| {
        html! {
            <Menu label="Function" value={chosen.to_owned()} on_choose={app.act.reform(Action::ChooseFunction)}>
                for name in names {
                    { option(name, &format!("@{name}")) }
                }
            </Menu>
        }
    })
}

fn has_changes(lines: &[Line]) -> bool {
    lines.iter().any(|line| line.mark != Mark::Same)
}

#[derive(PartialEq, Properties)]
struct Props {
    stage: StageCode,
    lines: Vec<Line>,
    is_first: bool,
}

#[component]
fn Stage(Props { stage, lines, is_first }: &Props) -> Html {
    // Where a stage rewrites every line, the old ones would only push the new out of sight.
    let number = |mark| lines.iter().filter(|line| line.mark == mark).count();
    let chosen = use_state(|| None);
    let with_removed = chosen.unwrap_or(number(Mark::Removed) <= number(Mark::Same).max(FEW_LINES));
    let shown: Vec<_> = lines.iter().filter(|line| with_removed || line.mark != Mark::Removed).cloned().collect();
    html! {
        <>
            <p aria-live="polite">
                { prose(&stage.sentence) }
                { (!is_first && !has_changes(lines)).then_some(" It changes nothing here.") }
            </p>
            if has_changes(lines) {
                { checkbox("Show the lines that it removed", with_removed, setter(&chosen).reform(Some)) }
            }
            { difference(format!("The code after {}", stage.name), &shown, *is_first) }
            if !stage.fired.is_empty() {
                <h3>{ "Rules that fired in this pass" }</h3>
                <ul class="chips">
                    for (rule, times) in &stage.fired {
                        <li><code>{ rule }</code>{ (*times > 1).then(|| format!(" × {times}")) }</li>
                    }
                </ul>
            }
        </>
    }
}
