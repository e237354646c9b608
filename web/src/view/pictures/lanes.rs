//! Vectors as rows of lanes, with a line from each lane to its copies.

use whyasm_core::picture::{LaneRow, Lanes};
use yew::Html;

use super::{Canvas, WIDTH, hue};
use crate::clip::clipped;

const LABELS: i32 = 76;
const ROW: i32 = 46;
const CELL: i32 = 20;

pub fn draw(Lanes { lane_bits, rows }: &Lanes) -> (Html, String) {
    let most = rows.iter().map(|row| row.lanes.len()).max().unwrap_or(0).max(1) as i32;
    let step = ((WIDTH - LABELS) / most).clamp(if most > 16 { 24 } else { 19 }, 64);
    let corner = |row: usize, lane: usize| (LABELS + lane as i32 * step, 1 + row as i32 * ROW);
    let (mut canvas, mut cells) = (Canvas::default(), Canvas::default());
    // A lane has the colour of the one that it is first copied from, and these are numbered as they come.
    let (mut hues, mut sources) = (Vec::<Vec<usize>>::new(), 0..);
    for (row, LaneRow { label, lanes }) in rows.iter().enumerate() {
        cells.text("end", (LABELS - 6, corner(row, 0).1 + 14), &clipped(label, 10));
        let mut own = Vec::new();
        for (index, lane) in lanes.iter().enumerate() {
            let from = lane.from.map(|(row, lane)| (row as usize, lane as usize));
            let inherited = from.and_then(|(row, lane)| hues.get(row)?.get(lane).copied());
            own.push(inherited.or_else(|| sources.next()).unwrap_or(0));
            let class = if lane.text.is_empty() { "unread".to_owned() } else { hue(own[index]) };
            let (x, y) = corner(row, index);
            if let Some((start, top)) = from.map(|(row, lane)| corner(row, lane)) {
                let (start, end, top) = (start + step / 2, x + step / 2, top + CELL);
                canvas.path(&class, format!("M{start} {top}C{start} {} {end} {} {end} {y}", top + 14, y - 14));
            }
            cells.rect(&class, (x + 1, y), (step - 2, CELL));
            let size = if step < 30 { "middle tiny" } else { "middle" };
            cells.text(size, (x + step / 2, y + 14), &clipped(&lane.text, (step as usize / 7).max(3)));
        }
        hues.push(own);
    }
    canvas.0.append(&mut cells.0);
    let spoken = |row: &LaneRow| {
        let lanes = row.lanes.iter().map(|lane| if lane.text.is_empty() { "unread" } else { &lane.text });
        format!("{}: {}. ", row.label, lanes.collect::<Vec<_>>().join(", "))
    };
    let size = (LABELS + most * step, rows.len() as i32 * ROW - ROW + CELL + 2);
    let has_unread = rows.iter().flat_map(|row| &row.lanes).any(|lane| lane.text.is_empty());
    let unread = if has_unread { " Nothing reads a dashed lane." } else { "" };
    let caption = format!("Lanes of {lane_bits} bits, lane 0 on the left. The last row is the result.{unread}");
    (canvas.finish(size, rows.iter().map(spoken).collect()), caption)
}
