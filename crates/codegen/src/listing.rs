//! Assembly text, with a record of which line is which instruction.

use crate::mir::Origin;
use crate::symbols::Format;
use crate::text::Append;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::fmt::{Arguments, Write};
use std::ops::Range;
use whyasm_rules::picture::Picture;

/// As wide as the column at which comments start.
const PADDING: &str = "                                        ";

#[derive(Clone, Copy, Debug)]
pub struct Listed {
    pub line: u32,
    pub description: &'static str,
    pub origin: Origin,
}

#[derive(Debug)]
pub struct Listing {
    pub text: String,
    pub lines: u32,
    pub format: Format,
    /// The instructions of the function being printed.
    pub instructions: Vec<Listed>,
    /// Decisions that concern one of those, by its index, though they did not make it.
    pub(crate) remarks: Vec<(usize, u32)>,
    /// Pictures of some of those, by their indices.
    pub(crate) pictures: Vec<(Range<usize>, Picture)>,
    pub(crate) explain: bool,
    /// Whether that function needs directives for unwinding.
    pub unwinds: bool,
    /// What functions leave for the target to print at the end of the file, by subject.
    pub records: BTreeMap<String, String>,
    /// The flags that each named section was first given.
    pub(crate) section_flags: FxHashMap<String, u32>,
    comment_mark: &'static str,
    section: String,
}

impl Listing {
    pub fn new(comment_mark: &'static str) -> Self {
        Self {
            text: String::new(),
            lines: 0,
            format: Format::Elf,
            instructions: Vec::new(),
            remarks: Vec::new(),
            pictures: Vec::new(),
            explain: false,
            unwinds: false,
            records: BTreeMap::new(),
            section_flags: FxHashMap::default(),
            comment_mark,
            section: String::new(),
        }
    }

    pub fn line(&mut self, text: Arguments) {
        _ = self.text.write_fmt(text);
        self.text.push('\n');
        self.lines += 1;
    }

    /// Adds a comment to the last line.
    pub fn comment(&mut self, text: &str) {
        self.write_comment(|line| line.push_str(text));
    }

    /// Likewise, where `write` appends it.
    pub fn write_comment(&mut self, write: impl FnOnce(&mut String)) {
        self.text.pop();
        let start = self.text.as_bytes().iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        let advance = |column: usize, &byte: &u8| (if byte == b'\t' { column | 7 } else { column }) + 1;
        let column = self.text.as_bytes()[start..].iter().fold(0, advance);
        self.text.put(&[&PADDING[column.min(PADDING.len() - 1)..], self.comment_mark, " "]);
        write(&mut self.text);
        self.text.push('\n');
    }

    /// A line made of these pieces, which is much faster than formatting them.
    #[inline]
    pub fn join(&mut self, pieces: &[&str]) {
        self.text.put(pieces);
        self.text.push('\n');
        self.lines += 1;
    }

    pub fn instruction(&mut self, text: &str, description: &'static str, origin: Origin) {
        self.write_instruction(description, origin, |line| line.push_str(text));
    }

    /// Likewise, where `write` appends it.
    pub fn write_instruction(&mut self, description: &'static str, origin: Origin, write: impl FnOnce(&mut String)) {
        self.instructions.push(Listed { line: self.lines, description, origin });
        self.text.push('\t');
        write(&mut self.text);
        self.join(&[]);
    }

    /// Adds decisions to the last instruction.
    pub fn remark(&mut self, decisions: &[u32]) {
        let last = self.instructions.len().checked_sub(1);
        self.remarks.extend(decisions.iter().filter_map(|&decision| Some((last?, decision))));
    }

    /// Adds a picture of the last `count` instructions, if explanations were asked for.
    pub fn illustrate(&mut self, count: usize, picture: impl FnOnce() -> Picture) {
        let end = self.instructions.len();
        self.pictures.extend(self.explain.then(|| (end.saturating_sub(count)..end, picture())));
    }

    /// Switches to the section that `directive` names, unless it is current.
    pub fn section(&mut self, directive: &str) {
        if self.section != directive {
            directive.clone_into(&mut self.section);
            self.join(&["\t", directive]);
        }
    }
}
