//! Code that is only read: coloured, and with the lines of a difference marked.

use std::ops::Range;

use whyasm_views::diff::{Line, Mark};
use yew::prelude::*;

use crate::scripts::{json_list, paint_code};

/// Unlike the editors, this draws every line that it is given.
const MAX_LINES: usize = 1500;
const EXCERPT_LINES: usize = 8;

pub fn code(label: String, text: &str) -> Html {
    let lines: Vec<_> = text.lines().map(|text| Line { mark: Mark::Same, text: text.to_owned() }).collect();
    difference(label, &lines, false)
}

/// A few numbered lines around some that are marked. There are always as many, so that what follows does not jump.
pub fn excerpt(label: &str, text: &str, current: Range<usize>, astray: Range<usize>) -> Html {
    let lines = text.lines().map(Some).chain(std::iter::repeat(None)).enumerate();
    let line = |(index, text): (usize, Option<&str>)| {
        let marks = [["same", "astray"], ["current", "current astray"]];
        let mark = marks[usize::from(current.contains(&index))][usize::from(astray.contains(&index))];
        serde_json::json!({ "mark": mark, "text": text.unwrap_or_default(), "number": text.map(|_| index + 1) })
    };
    let lines = lines.skip(current.start.saturating_sub(2)).take(EXCERPT_LINES).map(line);
    html! { <Painted label={label.to_owned()} lines={json_list(lines)} is_marked=true is_ir=false /> }
}

pub fn difference(label: String, lines: &[Line], is_ir: bool) -> Html {
    let rest = lines.len().saturating_sub(MAX_LINES);
    let rest = (rest > 0).then(|| Line { mark: Mark::Skipped, text: format!("{rest} more lines") });
    let is_marked = lines.iter().any(|line| line.mark != Mark::Same);
    html! { <Painted {label} lines={json_list(lines.iter().take(MAX_LINES).chain(&rest))} {is_marked} {is_ir} /> }
}

#[derive(PartialEq, Properties)]
struct Props {
    label: String,
    lines: String,
    is_marked: bool,
    is_ir: bool,
}

#[component]
fn Painted(Props { label, lines, is_marked, is_ir }: &Props) -> Html {
    let host = use_node_ref();
    use_effect_with((lines.clone(), *is_ir), {
        let host = host.clone();
        move |(lines, is_ir)| paint_code(&host.cast().expect("the host is rendered"), lines, *is_ir)
    });
    let class = classes!("painted", is_marked.then_some("marked"));
    html! { <pre ref={host} {class} role="group" aria-label={label.clone()} tabindex="0" /> }
}
