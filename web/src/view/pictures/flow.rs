//! The control-flow graph: blocks in their written order, with jumps forward on the right and back on the left.

use whyasm_core::picture::FlowBlock;
use yew::Html;

use super::{Canvas, WIDTH};
use crate::clip::clipped;

const MAX_BLOCKS: usize = 60;
const BLOCK: (i32, i32) = (190, 22);
const ROW: i32 = 40;
const LEFT: i32 = (WIDTH - BLOCK.0) / 2;
const RIGHT: i32 = LEFT + BLOCK.0;

pub fn draw(blocks: &[FlowBlock]) -> (Html, String) {
    let shown = &blocks[..blocks.len().min(MAX_BLOCKS)];
    let mut canvas = Canvas::default();
    for (block, index) in shown.iter().zip(0..) {
        let (top, is_divergent) = (1 + index * ROW, block.is_divergent == Some(true));
        let class = if is_divergent { "divergent" } else { "" };
        for next in block.successors.iter().filter(|&&next| (next as usize) < shown.len()) {
            canvas.path(class, edge(index, *next as i32));
        }
        canvas.rect(if is_divergent { "over" } else { "plain" }, (LEFT, top), BLOCK);
        canvas.text(
            "",
            (LEFT + 8, top + 15),
            &clipped(&block.name, if block.is_divergent.is_some() { 16 } else { 25 }),
        );
        canvas.text("end strong", (RIGHT - 8, top + 15), kind(block));
    }
    let spoken = |block: &FlowBlock| {
        let names = block.successors.iter().filter_map(|&next| Some(blocks.get(next as usize)?.name.as_str()));
        let names = names.collect::<Vec<_>>().join(" or ");
        format!("{} {} goes to {}. ", block.name, kind(block), if names.is_empty() { "the end" } else { &names })
    };
    let mut caption = "The control flow of the IR.".to_owned();
    if blocks.iter().any(|block| block.is_divergent.is_some()) {
        caption += " Lanes may part at a divergent branch, and all go one way at a uniform one.";
    }
    if blocks.len() > shown.len() {
        caption += &format!(" The first {MAX_BLOCKS} of {} blocks are drawn.", blocks.len());
    }
    let size = (WIDTH, shown.len() as i32 * ROW - ROW + BLOCK.1 + 2);
    (canvas.finish(size, shown.iter().map(spoken).collect()), caption)
}

fn kind(block: &FlowBlock) -> &'static str {
    block.is_divergent.map_or("", |is_divergent| if is_divergent { "divergent" } else { "uniform" })
}

/// A line from one row to another, with its arrowhead.
fn edge(from: i32, to: i32) -> String {
    let (start, end) = (from * ROW + BLOCK.1 - 5, to * ROW + 7);
    let bulge = (26 + 12 * (to - from).abs()).min(LEFT + 20);
    let (side, out, barb) = match to - from {
        1 => return format!("M{} {}V{}m-4 -6l4 6l4 -6", WIDTH / 2, start + 6, to * ROW),
        2.. => (RIGHT, RIGHT + bulge, 6),
        _ => (LEFT, LEFT - bulge, -6),
    };
    format!("M{side} {start}C{out} {start} {out} {end} {side} {end}m{barb} -4l{} 4l{barb} 4", -barb)
}
