//! Elements as data, which `web/js/tree.js` builds. The drawings of costs are made here, in the whole engine, so
//! that a first visit need not wait for their code.

use serde_json::{Map, Value, json};

/// A text, or a list of a tag, its attributes and its children.
pub type Node = Value;

pub fn element(tag: &str, attributes: &[(&str, &dyn ToString)], children: impl IntoIterator<Item = Node>) -> Node {
    let attributes: Map<_, _> =
        attributes.iter().map(|(name, value)| ((*name).to_owned(), value.to_string().into())).collect();
    [json!(tag), attributes.into()].into_iter().chain(children).collect()
}

pub fn classed(tag: &str, class: &str, children: impl IntoIterator<Item = Node>) -> Node {
    element(tag, &[("class", &class)], children)
}

/// Text in which backticks set code apart.
pub fn prose(text: &str) -> Vec<Node> {
    let piece = |(index, piece): (usize, &str)| {
        if index % 2 == 0 { piece.into() } else { element("code", &[], [piece.into()]) }
    };
    text.split('`').enumerate().map(piece).collect()
}

/// The class `middle` or `end` anchors it there.
pub fn text(class: &str, (x, y): (f64, f64), words: &str) -> Node {
    element("text", &[("class", &class), ("x", &x), ("y", &y)], [words.into()])
}

pub fn rect(class: &str, (x, y): (f64, f64), (width, height): (f64, f64)) -> Node {
    element("rect", &[("class", &class), ("x", &x), ("y", &y), ("width", &width), ("height", &height), ("rx", &2)], [])
}

pub fn path(class: &str, d: &str, hint: Option<String>) -> Node {
    element("path", &[("class", &class), ("d", &d)], hint.map(title))
}

/// What shows while the pointer rests on a shape.
pub fn title(words: String) -> Node {
    element("title", &[], [words.into()])
}

/// `label` heads it, and stands for the drawing with a screen reader.
pub fn figure(label: &str, (width, height): (f64, f64), shapes: Vec<Node>, caption: &str) -> Node {
    let frame = format!("0 0 {width} {height}");
    let attributes: [(_, &dyn ToString); 5] =
        [("role", &"img"), ("aria-label", &label), ("viewBox", &frame), ("width", &width), ("height", &height)];
    let drawing = element("div", &[("class", &"drawing"), ("tabindex", &0)], [element("svg", &attributes, shapes)]);
    classed(
        "figure",
        "picture",
        [element("h4", &[], [label.into()]), drawing, element("figcaption", &[], prose(caption))],
    )
}
