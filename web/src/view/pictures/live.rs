//! How long each value lives, under the number of registers that each step needs.

use std::fmt::Write;

use whyasm_core::picture::LiveRanges;
use yew::Html;

use super::{Canvas, WIDTH};
use crate::clip::clipped;

const LEFT: i32 = 66;
const RIGHT: i32 = WIDTH - 56;
const CHART: i32 = 54;
const ROW: i32 = 13;

pub fn draw(LiveRanges { bank, capacity, pressure, calls, values, left_out }: &LiveRanges) -> (Html, String) {
    let peak = pressure.iter().copied().max().unwrap_or(0);
    let place = |step: u32| LEFT + (i64::from(step) * i64::from(RIGHT - LEFT) / pressure.len().max(1) as i64) as i32;
    // A bank of 256 would flatten the usual handful of values, so a capacity that is far off is not drawn.
    let ceiling = if *capacity <= 4 * peak { peak.max(*capacity) } else { peak }.max(1);
    let level = |count: u32| CHART - (i64::from(count) * i64::from(CHART - 10) / i64::from(ceiling)) as i32;
    let height = CHART + 8 + values.len() as i32 * ROW;

    let mut canvas = Canvas::default();
    let mut outline = format!("M{LEFT} {CHART}");
    for (&count, step) in pressure.iter().zip(1..) {
        _ = write!(outline, "V{}H{}", level(count), place(step));
    }
    canvas.path("area", format!("{outline}V{CHART}Z"));
    canvas.text("end faint", (LEFT - 6, CHART - 2), "pressure");
    canvas.text("end", (LEFT - 6, level(peak).min(CHART - 18) + 4), &format!("peak {peak}"));
    if *capacity <= ceiling {
        canvas.path("limit", format!("M{LEFT} {}H{RIGHT}", level(*capacity)));
        canvas.text("", (RIGHT + 4, level(*capacity) + 4), &format!("has {capacity}"));
    }
    for (value, top) in values.iter().zip((CHART + 8..).step_by(ROW as usize)) {
        canvas.text("end tiny", (LEFT - 6, top + 8), &clipped(&value.name, 10));
        for &(first, last) in &value.spans {
            let class = if value.is_spilled { "over" } else { "hue0" };
            canvas.rect(class, (place(first), top), ((place(last + 1) - place(first)).max(2), ROW - 4));
        }
        let (class, home) = if value.is_spilled { ("tiny strong", "spilled") } else { ("tiny", &*value.register) };
        canvas.text(class, (RIGHT + 4, top + 8), &clipped(home, 9));
    }
    for &call in calls {
        canvas.path("call", format!("M{} 0V{height}", (place(call) + place(call + 1)) / 2));
    }

    let spilled: Vec<_> = values.iter().filter(|value| value.is_spilled).map(|value| value.name.as_str()).collect();
    let spilled = if spilled.is_empty() { "nothing".to_owned() } else { spilled.join(", ") };
    let mut caption =
        format!("Live ranges in `{bank}`, left to right: at most {peak} at once, in {capacity} registers.");
    if !calls.is_empty() {
        caption += " A dotted line is a call.";
    }
    if *left_out > 0 {
        _ = write!(caption, " {left_out} shorter ranges are left out.");
    }
    (canvas.finish((WIDTH, height), format!("Peak pressure {peak} of {capacity}. Spilled: {spilled}.")), caption)
}
