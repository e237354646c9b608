//! The instructions of a function, for the count of those that ran.

use super::{Image, Processor};
use crate::Site;
use std::ops::Range;

/// What a statement is to that count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Instruction,
    /// It goes on in one of two ways.
    Branch,
    /// It only aligns what follows.
    Padding,
}

impl Image<'_> {
    /// The statement after a packet and the marks that follow it, or after a lone instruction.
    fn after(&self, at: usize) -> usize {
        let texts = || self.statements[at..].iter().map(|statement| statement.text);
        let closing = texts().position(|text| text == "}").filter(|_| texts().next() == Some("{"));
        at + closing.map_or(1, |end| end + 1 + usize::from(texts().nth(end + 1).is_some_and(|it| it.starts_with(':'))))
    }
}

pub(super) fn outline(processor: &impl Processor, statements: Range<usize>) -> Vec<Site> {
    let (image, mut sites, mut at) = (processor.image(), Vec::new(), statements.start);
    while at < statements.end {
        let next = image.after(at);
        let texts = || {
            image.statements[at..next]
                .iter()
                .filter(|it| it.obstacle().is_none())
                .map(|it| it.text)
                .filter(|text| !matches!(*text, "{" | "}"))
        };
        let instructions =
            texts().filter(|text| !text.starts_with(':') && processor.part(text) != Part::Padding).count();
        let is_branch = texts().any(|text| processor.part(text) == Part::Branch);
        sites.extend((instructions > 0).then(|| Site {
            statement: at,
            lines: image.lines(at),
            instructions,
            is_branch,
        }));
        at = next;
    }
    sites
}
