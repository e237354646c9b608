//! The rounds of a loop that are under way at once, side by side, with the cycles from the top down.

use whyasm_core::picture::Overlap;
use yew::Html;

use super::{Canvas, WIDTH, hue};
use crate::clip::clipped;

const LEFT: i32 = 8;
const ROW: i32 = 15;

pub fn draw(Overlap { interval, cycles }: &Overlap) -> (Html, String) {
    let (interval, length) = ((*interval).max(1) as i32, cycles.len() as i32);
    let rounds = ((length + interval - 1) / interval).max(1);
    let (width, top) = ((WIDTH - LEFT) / rounds, |cycle: i32| (cycle + 1) * ROW + 2);
    let mut canvas = Canvas::default();
    for round in 0..rounds {
        let left = LEFT + round * width;
        canvas.text("strong", (left + 4, ROW - 3), &format!("round {}", round + 1));
        for (work, cycle) in cycles.iter().zip(round * interval..) {
            canvas.rect(&hue(round as usize), (left + 1, top(cycle)), (width - 2, ROW - 1));
            canvas.text("tiny", (left + 4, top(cycle) + 10), &clipped(&work.join(", "), width as usize / 6));
        }
    }
    for cycle in [(rounds - 1) * interval, rounds * interval] {
        canvas.path("limit", format!("M0 {}H{WIDTH}", top(cycle)));
    }
    let caption = format!(
        "A row is a cycle. A round takes {length}, and one starts every {interval}. The loop repeats what lies between the lines."
    );
    let spoken = cycles.iter().map(|work| work.join(", ") + ". ").collect();
    (canvas.finish((WIDTH, top((rounds - 1) * interval + length) + 1), spoken), caption)
}
