//! The reader's drafts, each with its date, to delete and to take back.

use std::cmp::Reverse;
use whyasm_core::Arrange;

use yew::prelude::*;

use crate::app::{Action, App};
use crate::drafts::Entry;

pub fn draft_list(app: &App) -> Option<Html> {
    let kept = app.drafts.entries.iter().map(|entry| (entry, false));
    let mut all: Vec<_> = kept.chain(app.drafts.deleted.iter().map(|(entry, _)| (entry, true))).collect();
    // A row stays in its place, so that a second click is on Undo and not on the next draft.
    all.arrange_by_key(|(entry, _)| (Reverse(entry.edited), entry.key.clone()));
    let row = |&(entry, is_deleted): &(&Entry, bool)| {
        let (verb, action): (_, fn(_) -> _) =
            if is_deleted { ("Undo", Action::RestoreDraft) } else { ("Delete", Action::DeleteDraft) };
        let (key, date) = (entry.key.clone(), entry.date());
        let onclick = app.act.reform(move |_| action(key.clone()));
        html! {
            <li key={entry.key.clone()} class={is_deleted.then_some("deleted")}>
                <code>{ &entry.title }</code>{ " " }
                <span class="aside">{ if is_deleted { "deleted" } else { &date } }</span>{ " " }
                <button class="link" aria-label={format!("{verb}: {}, {date}", entry.title)} {onclick}>{ verb }</button>
            </li>
        }
    };
    (!all.is_empty()).then(|| {
        html! {
            <details class="drafts">
                <summary class="item">
                    <b>{ "Your drafts" }</b>{ " " }
                    <span class="aside">{ format!("{} in this browser, until you delete them", app.drafts.entries.len()) }</span>
                </summary>
                <ul aria-label="Your drafts">{ for all.iter().map(row) }</ul>
            </details>
        }
    })
}
