//! Values within a reason. A value is named only when the function is done: while rules are still at work on it, what
//! it stands for is not known. So `format!("the sign of {node}")` leaves a mark, and [`resolve`] puts the name there.

use crate::NodeId;
use std::fmt;

/// Control characters, which no sentence has.
const OPEN: char = '\u{1}';
const CLOSE: char = '\u{2}';

impl fmt::Display for NodeId {
    fn fmt(&self, text: &mut fmt::Formatter) -> fmt::Result {
        write!(text, "{OPEN}{}{CLOSE}", self.0)
    }
}

pub fn has_mentions(text: &str) -> bool {
    text.contains(OPEN)
}

/// The text, with what `write_name` appends in the place of each value.
pub fn resolve(mut text: &str, mut write_name: impl FnMut(NodeId, &mut String)) -> String {
    let mut resolved = String::with_capacity(text.len() + 32);
    while let Some((before, mark)) = text.split_once(OPEN) {
        resolved.push_str(before);
        let (number, after) = mark.split_once(CLOSE).unwrap_or(("", mark));
        number.parse().into_iter().for_each(|number| write_name(NodeId(number), &mut resolved));
        text = after;
    }
    resolved + text
}
