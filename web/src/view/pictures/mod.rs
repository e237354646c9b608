//! Draws the report's pictures. Each has a caption that says in words what it shows.

mod clashes;
mod flow;
mod halves;
mod lanes;
mod live;
mod offsets;
mod overlap;
mod packet;
mod registers;

use whyasm_core::Picture;
use yew::prelude::*;

/// About the room in a card. A drawing shrinks a little to fit, and one that is wider scrolls.
const WIDTH: i32 = 380;
/// How many colours the style sheet has for telling values apart.
const HUES: usize = 8;

pub fn picture(picture: &Picture) -> Html {
    let (drawing, caption) = match picture {
        Picture::Lanes(lanes) => lanes::draw(lanes),
        Picture::Halves(values) => halves::draw(values),
        Picture::Offsets(offsets) => offsets::draw(offsets),
        Picture::Registers(registers) => registers::draw(registers),
        Picture::Packet(packet) => packet::draw(packet),
        Picture::LiveRanges(ranges) => live::draw(ranges),
        Picture::Flow(blocks) => flow::draw(blocks),
        Picture::Overlap(overlap) => overlap::draw(overlap),
    };
    let clashes = if let Picture::LiveRanges(ranges) = picture { clashes::draw(ranges) } else { None };
    html! {
        <figure class={classes!("picture", picture.kind())}>
            <div class="drawing" tabindex="0">{ drawing }</div>
            <figcaption>{ super::prose(&caption) }{ clashes }</figcaption>
        </figure>
    }
}

/// Shapes, in the order they are painted.
#[derive(Default)]
struct Canvas(Vec<Html>);

impl Canvas {
    fn rect(&mut self, class: &str, (x, y): (i32, i32), (width, height): (i32, i32)) {
        let [x, y, width, height] = [x, y, width, height].map(|number| number.to_string());
        self.0.push(html! { <rect class={class.to_owned()} {x} {y} {width} {height} rx="2" /> });
    }

    /// The class `middle` or `end` anchors it there.
    fn text(&mut self, class: &str, (x, y): (i32, i32), words: &str) {
        self.0.push(html! { <text class={class.to_owned()} x={x.to_string()} y={y.to_string()}>{ words }</text> });
    }

    fn path(&mut self, class: &str, d: String) {
        self.0.push(html! { <path class={class.to_owned()} {d} /> });
    }

    /// `label` stands for the drawing with a screen reader.
    fn finish(self, (width, height): (i32, i32), label: String) -> Html {
        let (class, frame) = ((width <= WIDTH).then_some("fits"), format!("0 0 {width} {height}"));
        let [width, height] = [width, height].map(|number| number.to_string());
        html! { <svg {class} role="img" aria-label={label} viewBox={frame} {width} {height}>{ for self.0 }</svg> }
    }
}

fn hue(index: usize) -> String {
    format!("hue{}", index % HUES)
}
