//! The difference between two texts, line by line.

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices, group_diff_ops};

const CONTEXT: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Same,
    Added,
    Removed,
    /// It stands for lines that are left out.
    Skipped,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    pub mark: Mark,
    pub text: String,
}

/// Every line of both.
pub fn whole(before: &str, after: &str) -> Vec<Line> {
    let (before, after): (Vec<_>, Vec<_>) = (before.lines().collect(), after.lines().collect());
    marked(&capture_diff_slices(Algorithm::Patience, &before, &after), &before, &after)
}

/// The lines that differ, with a few around them. Empty if there are none.
pub fn changes(before: &str, after: &str) -> Vec<Line> {
    let (before, after): (Vec<_>, Vec<_>) = (before.lines().collect(), after.lines().collect());
    let groups = group_diff_ops(capture_diff_slices(Algorithm::Patience, &before, &after), CONTEXT);
    let hunks: Vec<_> = groups.iter().map(|group| marked(group, &before, &after)).collect();
    hunks.join(&Line { mark: Mark::Skipped, text: "⋯".to_owned() })
}

fn marked(steps: &[DiffOp], before: &[&str], after: &[&str]) -> Vec<Line> {
    let mut lines = Vec::new();
    for (tag, old, new) in steps.iter().map(DiffOp::as_tag_tuple) {
        let mut add = |mark, texts: &[&str]| lines.extend(texts.iter().map(|&text| Line { mark, text: text.into() }));
        if tag == DiffTag::Equal {
            add(Mark::Same, &after[new]);
        } else {
            add(Mark::Removed, &before[old]);
            add(Mark::Added, &after[new]);
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelt(lines: Vec<Line>) -> String {
        lines.iter().map(|line| format!("{}{}", ["", "+", "-", ""][line.mark as usize], line.text)).collect()
    }

    #[test]
    fn changes_keep_two_lines_around_them() {
        let [before, after] = ["abcdefghijk", "aXcdefghij"].map(|text| text.replace("", "\n").trim().to_owned());
        assert_eq!(spelt(whole(&before, &after)), "a-b+Xcdefghij-k");
        assert_eq!(spelt(changes(&before, &after)), "a-b+Xcd⋯ij-k");
        assert_eq!(changes(&before, &before), []);
    }
}
