//! Which values interfere: the graph that allocation colours.

use std::fmt::Write;

use js_sys::Math;
use whyasm_core::picture::LiveRanges;
use yew::prelude::*;

use super::{Canvas, WIDTH, hue};
use crate::clip::clipped;

const RADIUS: f64 = 100.0;
const HEIGHT: i32 = 270;
const DOT: i32 = 12;

/// It is folded away while there are registers to spare.
pub fn draw(LiveRanges { capacity, pressure, values, .. }: &LiveRanges) -> Option<Html> {
    values.iter().find(|value| !value.clashes.is_empty())?;
    let place = |index: usize, radius: f64| {
        let angle = std::f64::consts::TAU * (index as f64 + 0.5) / values.len() as f64;
        (WIDTH / 2 + (radius * Math::sin(angle)) as i32, HEIGHT / 2 - (radius * Math::cos(angle)) as i32)
    };
    let (mut canvas, mut lines, mut words, mut registers) =
        (Canvas::default(), String::new(), String::new(), Vec::new());
    for (index, value) in values.iter().enumerate() {
        for &other in value.clashes.iter().filter(|&&other| other as usize > index) {
            let [(x, y), (to_x, to_y)] = [index, other as usize].map(|end| place(end, RADIUS));
            _ = write!(lines, "M{x} {y}L{to_x} {to_y}");
            _ = write!(words, " {} and {}.", value.name, values[other as usize].name);
        }
    }
    canvas.path("clash", lines);
    for (index, value) in values.iter().enumerate() {
        let colour = registers.iter().position(|&known| known == &value.register).unwrap_or(registers.len());
        registers.extend((colour == registers.len() && !value.is_spilled).then_some(&value.register));
        let (class, home) =
            if value.is_spilled { ("unread".to_owned(), "spilled") } else { (hue(colour), &*value.register) };
        let [(x, y), (label_x, label_y)] = [RADIUS, RADIUS + 18.0].map(|radius| place(index, radius));
        let side = if 2 * index < values.len() { "" } else { "end " };
        canvas.rect(&format!("dot {class}"), (x - DOT / 2, y - DOT / 2), (DOT, DOT));
        canvas.text(&format!("{side}strong"), (label_x, label_y - 1), &clipped(&value.name, 11));
        canvas.text(&format!("{side}faint"), (label_x, label_y + 10), home);
    }
    let is_short = pressure.iter().any(|needed| needed >= capacity);
    Some(html! {
        <details class="clashes" open={is_short}>
            <summary>{ "Which values interfere" }</summary>
            { canvas.finish((WIDTH, HEIGHT), format!("These are alive at once:{words}")) }
            { "A line joins two values that are alive at once. A dot has the colour of the register that its value starts \
               in. If a line joins two of one register, the older has been moved out of the way." }
        </details>
    })
}
