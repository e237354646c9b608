//! Whether the assembly did what the IR says when both were run: whyasm's, and any that the reader pastes.

use whyasm_core::{Finding, Language, Verdict};
use whyasm_views::diff::Mark;
use yew::prelude::*;

use super::code::difference;
use super::kept_editor::KeptEditor;
use super::notices::pending;
use super::{empty, prose};
use crate::app::{Action, App};
use crate::protocol::{Query, Reply};

const MAX_LISTED: usize = 200;

pub fn check(app: &App) -> Html {
    let Some(answer) = app.answer.as_ref().filter(|answer| !answer.report.functions.is_empty()) else {
        return empty("No function was lowered.");
    };
    if answer.report.language != Language::Ir {
        return empty("Checking needs LLVM IR, which says what the code should compute.");
    }
    let other = app.scene.other_assembly.clone().unwrap_or_default();
    let of_other = app.helper.fresh_replies().find_map(|reply| match &**reply {
        Reply::OtherVerdicts(found, lines) => Some(html! {
            <>
                { verdicts("Verdicts on the other assembly", found) }
                if lines.iter().any(|line| line.mark != Mark::Same) {
                    <h3>{ "From whyasm's assembly to the other, but for the choice of registers" }</h3>
                    { difference("From whyasm's assembly to the other".to_owned(), lines, false) }
                }
            </>
        }),
        _ => None,
    });
    html! {
        <div class="stack">
            <p>{ "The IR is interpreted and the assembly emulated, on the same inputs. This is testing, not proof." }</p>
            { own_verdicts(app).map_or_else(|| pending(app, |query| *query == Query::Verdicts), |found| verdicts("Verdicts", found)) }
            <h3>{ "Check other assembly" }</h3>
            <p class="aside">{ prose(&format!("Such as the output of `llc {}` for this IR.", answer.report.llc_flags.join(" "))) }</p>
            <KeptEditor
                kept={app.assembly_editor.clone()}
                kind="assembly"
                text={other.clone()}
                opened={app.cues.opened}
                on_edit={app.act.reform(Action::TypeAssembly)}
            />
            if !other.trim().is_empty() {
                { of_other.unwrap_or_else(|| pending(app, |query| matches!(query, Query::OtherVerdicts(_)))) }
            }
        </div>
    }
}

pub fn own_verdicts(app: &App) -> Option<&[Verdict]> {
    app.helper.fresh_replies().find_map(|reply| match &**reply {
        Reply::Verdicts(verdicts) => Some(&verdicts[..]),
        _ => None,
    })
}

pub fn finding(finding: Finding) -> Html {
    let (tone, word) = match finding {
        Finding::Agrees => ("fired", "agrees"),
        Finding::Differs => ("rejected", "differs"),
        Finding::NotRun => ("off", "not run"),
    };
    html! { <span class={classes!("verdict", tone)}>{ word }</span> }
}

/// Those that differ come first.
pub fn verdicts(label: &'static str, verdicts: &[Verdict]) -> Html {
    let (wrong, others): (Vec<_>, Vec<_>) = verdicts.iter().partition(|verdict| verdict.finding == Finding::Differs);
    let item = |verdict: &Verdict| {
        html! {
            <li>
                <code>{ format!("@{}", verdict.function) }</code>{ " " }
                { finding(verdict.finding) }{ " " }{ prose(&verdict.detail) }
            </li>
        }
    };
    html! {
        <ul class="verdicts" aria-label={label}>
            { for wrong.into_iter().chain(others).take(MAX_LISTED).map(item) }
            if verdicts.len() > MAX_LISTED {
                <li>{ format!("and {} more", verdicts.len() - MAX_LISTED) }</li>
            }
        </ul>
    }
}
