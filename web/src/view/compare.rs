//! One text on several targets, and the decisions on which they part.

use whyasm_core::{Outcome, Preset};
use whyasm_views::{Column, Comparison, Parting};
use yew::prelude::*;

use super::code::code;
use super::controls::checkbox;
use super::notices::pending;
use super::{count, empty, prose};
use crate::app::{Action, App};
use crate::change::Change;
use crate::protocol::{Query, Reply};

const MAX_ERRORS: usize = 3;

pub fn comparison(app: &App) -> Html {
    let compared = app.compared();
    let choice = |preset: &Preset| {
        let (id, others) = (preset.id.clone(), compared.iter().filter(|id| **id != preset.id).cloned());
        let others: Vec<_> = others.collect();
        let on_change = app.act.reform(move |on: bool| {
            let compared = others.iter().cloned().chain(on.then(|| id.clone())).collect();
            Action::show(|scene| scene.compared = compared)
        });
        checkbox(&preset.label, compared.contains(&preset.id), on_change)
    };
    let found = app.helper.replies().find_map(|reply| match &**reply {
        Reply::Comparison(comparison) => Some(comparison),
        _ => None,
    });
    html! {
        <div class="stack">
            <div class="choices" role="group" aria-label="Targets to compare">
                for family in app.catalogue.presets.chunk_by(|a, b| a.family == b.family) {
                    <div class="family"><span>{ &family[0].family }</span>{ for family.iter().map(choice) }</div>
                }
            </div>
            if let Some(comparison) = found {
                { columns(app, &comparison.columns) }
                { partings(app, comparison) }
            } else {
                { pending(app, |query| matches!(query, Query::Comparison(_))) }
            }
        </div>
    }
}

fn columns(app: &App, columns: &[Column]) -> Html {
    let column = |column: &Column| {
        let title = app.catalogue.title_of(&column.target);
        html! {
            <article aria-label={title.clone()}>
                <h3>
                    { &title }{ " " }<span class="aside">{ count(column.instruction_count, "instruction") }</span>
                    if let Some(features) = &column.features {
                        { " " }<code class="aside">{ features }</code>
                    }
                    if !column.merit.is_empty() {
                        { " " }<span class="verdict fired">{ &column.merit }</span>
                    }
                </h3>
                <p class="aside">{ &column.cost }</p>
                for error in column.errors.iter().take(MAX_ERRORS) {
                    <p class="fault">{ prose(error) }</p>
                }
                if !column.code.is_empty() {
                    { code(format!("Assembly for {title}"), &column.code) }
                }
            </article>
        }
    };
    html! { <div class="columns">{ for columns.iter().map(column) }</div> }
}

fn partings(app: &App, Comparison { columns, partings, partings_left_out }: &Comparison) -> Html {
    if partings.is_empty() {
        return empty(if columns.len() < 2 {
            "Tick another target."
        } else {
            "These targets part on no optional rule."
        });
    }
    let parting = |parting: &Parting| {
        let ir =
            app.answer.as_ref().zip(parting.origin).map(|(answer, origin)| answer.places.text_around(origin.start));
        // Targets with the same outcome share a line.
        let mut groups: Vec<((Outcome, &str), Vec<&Column>)> = Vec::new();
        for (column, (outcome, reason)) in
            columns.iter().zip(&parting.outcomes).filter_map(|(a, b)| Some((a, b.as_ref()?)))
        {
            let verdict = (*outcome, if *outcome == Outcome::Fired { "" } else { reason.as_str() });
            match groups.iter_mut().find(|group| group.0 == verdict) {
                Some(group) => group.1.push(column),
                None => groups.push((verdict, vec![column])),
            }
        }
        let visit = |column: &&Column| {
            let Column { target, features, .. } = column;
            let change = Change::TargetWith(target.clone(), features.clone());
            let (rule, origin) = (parting.rule.clone(), parting.origin);
            let onclick = app.act.reform(move |_| Action::Visit(change.clone(), rule.clone(), origin));
            let label = app.catalogue.presets.iter().find(|preset| preset.id == *target).map(|preset| &preset.label);
            html! { <button class="link" title="See this decision" {onclick}>{ label.cloned() }</button> }
        };
        html! {
            <li>
                <p><code><b>{ &parting.rule }</b></code>{ " " }<code class="aside">{ ir }</code></p>
                for ((outcome, reason), targets) in groups {
                    <p class="outcome">
                        <span class={classes!("verdict", outcome.name())}>{ outcome.name() }</span>
                        { for targets.iter().map(visit) }
                        <span>{ prose(reason) }</span>
                    </p>
                }
            </li>
        }
    };
    html! {
        <>
            <h3>{ "Where they part" }</h3>
            <ul class="partings" aria-label="Where they part">{ for partings.iter().map(parting) }</ul>
            { (*partings_left_out > 0).then(|| empty(&format!("And {partings_left_out} more."))) }
        </>
    }
}
