//! Accesses on a number line, with the reach of their anchor.

use whyasm_core::Arrange;
use whyasm_core::picture::Offsets;
use yew::Html;

use super::{Canvas, WIDTH};

const MARGIN: i32 = 36;
const AXIS: i32 = 46;
/// The room that a label needs beside the last one on its level.
const LABEL: i32 = 52;
const LEVELS: usize = 3;

pub fn draw(&Offsets { own, ref later, anchor, reach }: &Offsets) -> (Html, String) {
    let centre = anchor.unwrap_or(own);
    let reached = centre.saturating_add(reach.0)..=centre.saturating_add(reach.1);
    let mut accesses: Vec<i64> = later.iter().copied().chain([own]).collect();
    accesses.arrange_by_key(|&it| it);
    accesses.dedup();
    let (least, most) = accesses.iter().fold((*reached.start(), *reached.end()), |(a, b), &at| (a.min(at), b.max(at)));
    let scale = f64::from(WIDTH - 2 * MARGIN) / (most as f64 - least as f64).max(1.0);
    let place = |offset: i64| MARGIN + ((offset as f64 - least as f64) * scale) as i32;

    let mut canvas = Canvas::default();
    let (left, right) = (place(*reached.start()), place(*reached.end()));
    canvas.rect("hue0", (left, AXIS - 12), ((right - left).max(2), 24));
    let range = format!("{}..{}", reached.start(), reached.end());
    canvas.text("middle faint", (((left + right) / 2).clamp(80, WIDTH - 80), 12), &format!("in reach: {range}"));
    canvas.path("", format!("M4 {AXIS}H{}", WIDTH - 4));
    let (mut taken, mut height) = ([i32::MIN; LEVELS], 0);
    for &offset in &accesses {
        let x = place(offset);
        canvas.rect(if reached.contains(&offset) { "one" } else { "unread" }, (x - 4, AXIS - 4), (8, 8));
        let Some(level) = taken.iter().position(|&end| end <= x) else { continue };
        let y = AXIS + 26 + 14 * level as i32;
        (taken[level], height) = (x + LABEL, height.max(y));
        canvas.text(if offset == own { "middle strong" } else { "middle" }, (x, y), &offset.to_string());
    }
    let role = if anchor.is_some() { "anchor" } else { "this access" };
    canvas.text("middle strong", (place(centre).clamp(40, WIDTH - 40), AXIS - 17), role);

    let listed = accesses.iter().map(i64::to_string).collect::<Vec<_>>().join(", ");
    let drawing = canvas.finish((WIDTH, height + 4), format!("Accesses at {listed}. In reach: {range}."));
    let (low, high) = reach;
    let outcome = anchor.map_or("has no anchor".to_owned(), |anchor| format!("takes {anchor} as its anchor"));
    let caption =
        format!("An offset field holds {low}..{high}. The access at {own} {outcome}; a hollow mark is out of reach.");
    (drawing, caption)
}
