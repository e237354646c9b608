//! Values filling registers, up to a limit and past it.

use whyasm_core::picture::Registers;
use yew::prelude::*;

use super::{Canvas, WIDTH, hue};

const COLUMNS: u32 = 11;
const CELL: (i32, i32) = (WIDTH / COLUMNS as i32, 22);
const MAX_LISTED: usize = 12;

pub fn draw(Registers { prefix, limit, values }: &Registers) -> (Html, String) {
    let asked = values.iter().fold(0_u32, |sum, (_, count)| sum.saturating_add(*count));
    let shown = asked.clamp(*limit, limit + 2 * COLUMNS);
    let mut owners = values.iter().enumerate().flat_map(|(index, (_, count))| (0..*count).map(move |_| index));
    let mut canvas = Canvas::default();
    for number in 0..shown {
        let (x, y) = ((number % COLUMNS) as i32 * CELL.0 + 1, (number / COLUMNS) as i32 * CELL.1 + 1);
        let (class, name) = match owners.next() {
            _ if number >= *limit => ("over".to_owned(), "✗".to_owned()),
            owner => (owner.map_or("unread".to_owned(), hue), format!("{prefix}{number}")),
        };
        canvas.rect(&class, (x, y), (CELL.0 - 3, CELL.1 - 3));
        canvas.text("middle", (x + CELL.0 / 2 - 1, y + 13), &name);
    }
    let words = format!("{asked} of {limit} registers are asked for");
    let mut next = 0_u32;
    let entry = |(index, (name, count)): (usize, &(String, u32))| {
        let first = next;
        next = next.saturating_add(*count);
        let place = match (count, next > *limit) {
            (_, true) => "does not fit".to_owned(),
            (1, _) => format!("{prefix}{first}"),
            _ => format!("{prefix}{first} to {prefix}{}", next.saturating_sub(1)),
        };
        html! { <li class={hue(index)}>{ format!("{name}: {place}") }</li> }
    };
    let entries: Vec<_> = values.iter().enumerate().map(entry).collect();
    let skipped = entries.len().saturating_sub(MAX_LISTED);
    let drawing = html! {
        <>
            { canvas.finish((WIDTH, shown.div_ceil(COLUMNS) as i32 * CELL.1), words.clone()) }
            <ul class="legend">
                if skipped > 0 {
                    <li>{ format!("{skipped} earlier values") }</li>
                }
                { for entries.into_iter().skip(skipped) }
            </ul>
        </>
    };
    (drawing, words + if asked > *limit { ". A cross is one too many." } else { "." })
}
