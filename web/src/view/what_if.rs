//! What the reader's switches have done to the assembly.

use yew::prelude::*;

use super::code::difference;
use super::count;
use crate::app::App;
use crate::protocol::Reply;

pub fn what_if(app: &App) -> Option<Html> {
    let now = app.answer.as_ref()?.report.instruction_count();
    let (usual, cost, lines) = app.helper.replies().find_map(|reply| match &**reply {
        Reply::WhatIf(usual, cost, lines) => Some((*usual, cost, lines)),
        _ => None,
    })?;
    let size = match count(now, "instruction") {
        size if now == usual => format!("still {size}"),
        size => format!("{size}, {} from {usual}", if now > usual { "up" } else { "down" }),
    };
    let cause = if app.document.request.rules.is_some() { "rules" } else { "switches" };
    Some(html! {
        if lines.is_empty() {
            <p class="what-if">{ format!("Your {cause} change nothing here.") }</p>
        } else {
            <details class="what-if" open=true>
                <summary>{ format!("What your {cause} changed: {size}{}{cost}", if cost.is_empty() { "" } else { "; " }) }</summary>
                { difference(format!("What your {cause} changed"), lines, false) }
            </details>
        }
    })
}
