//! Whether the assembly did what the IR says when both were run: whyasm's, and any that the reader pastes.

use whyasm_core::Language;
use whyasm_views::diff::Mark;
use yew::prelude::*;

use super::code::difference;
use super::kept_editor::KeptEditor;
use super::verdicts::{found, never_run, verdicts};
use super::{empty, prose, slot};
use crate::app::{Action, App};
use crate::protocol::Reply;
use crate::scripts::json_list;

pub fn check(app: &App) -> Html {
    let Some(report) = app.answer.as_ref().map(|answer| &answer.report) else { return empty("Working…") };
    if report.language != Language::Ir {
        return empty("Checking needs LLVM IR, which says what the code should compute.");
    }
    let other = app.other_assembly();
    let of_other = other.and_then(|other| found(app, Some(other)));
    let idle_lines = of_other.iter().flat_map(|all| all.iter()).flat_map(never_run).cloned().flatten();
    let note = |note: &String| html! { <p class="aside">{ prose(&format!("Note: {note}.")) }</p> };
    let changes = app.helper.fresh_replies().find_map(|reply| match &**reply {
        // Where no instruction is alike, as in another syntax, the difference would only repeat both texts.
        Reply::OtherChanges(lines)
            if lines.iter().any(|line| line.mark != Mark::Same)
                && lines.iter().any(|line| line.mark == Mark::Same && !line.text.ends_with(':')) =>
        {
            Some(html! {
                <>
                    <h3>{ "From whyasm's assembly to the other, but for the choice of registers" }</h3>
                    { difference("From whyasm's assembly to the other".to_owned(), lines, false) }
                </>
            })
        }
        _ => None,
    });
    html! {
        <div class="stack">
            <p>{ "The IR is interpreted and the assembly emulated, on the same inputs. This is testing, not proof." }</p>
            { verdicts(app, None) }
            <h3>{ "Check other assembly" }</h3>
            <p class="aside">{ prose(&format!("Such as the output of `llc {}` for this IR.", report.llc_flags.join(" "))) }</p>
            <KeptEditor
                kept={app.assembly_editor.clone()}
                kind="assembly"
                text={app.scene.other_assembly.clone().unwrap_or_default()}
                opened={app.cues.opened}
                idle_lines={json_list(idle_lines)}
                on_edit={app.act.reform(Action::TypeAssembly)}
            />
            { slot(other.map(|other| verdicts(app, Some(other)))) }
            { of_other.iter().flat_map(|all| &all.notes).map(note).collect::<Html>() }
            { slot(changes) }
        </div>
    }
}
