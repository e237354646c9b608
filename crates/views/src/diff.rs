//! The difference between two texts, line by line.

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices, group_diff_ops};
use whyasm_core::{Report, brief};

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

/// From a report's assembly to another compiler's, looking past comments and the numbers of registers. Each of the
/// report's instructions that differs names the rule that made it.
pub fn listings(report: &Report, other: &str) -> Vec<Line> {
    let comment = format!("{} ", report.comment_mark);
    let statements = |assembly| -> Vec<(usize, &str)> {
        let lines = brief::lines(assembly).into_iter().filter_map(|(index, line)| Some((index?, line)));
        let code = lines.map(|(index, line)| (index, line.split(&comment).next().unwrap_or(line).trim_end()));
        code.filter(|(_, code)| !code.is_empty()).collect()
    };
    let (ours, theirs) = (statements(&report.assembly), statements(other));
    let explained = |&(line, code): &(usize, &str)| {
        let found = report.instructions.binary_search_by_key(&line, |instruction| instruction.line as usize).ok();
        let maker =
            found.and_then(|index| report.instructions[index].made_by).map(|index| &report.decisions[index as usize]);
        maker.map_or(code.to_owned(), |maker| format!("{code}  {comment}{}", report.rules[maker.rule as usize].id))
    };
    let before: Vec<_> = ours.iter().map(explained).collect();
    let [old, new] = [&ours, &theirs].map(|side| side.iter().map(|(_, code)| shape(code)).collect::<Vec<_>>());
    let after: Vec<_> = theirs.iter().map(|(_, code)| *code).collect();
    marked(
        &capture_diff_slices(Algorithm::Patience, &old, &new),
        &before.iter().map(String::as_str).collect::<Vec<_>>(),
        &after,
    )
}

/// A statement's words, with each register reduced to its kind: `%` for all that start so, and else its letter.
fn shape(code: &str) -> Vec<&str> {
    let is_register = |word: &str| {
        word.get(1..)
            .is_some_and(|number| !number.is_empty() && number.chars().all(|c| c.is_ascii_digit() || "[:]".contains(c)))
    };
    let words = code.split(|c: char| c.is_whitespace() || ",(){}!+".contains(c)).filter(|word| !word.is_empty());
    words
        .map(|word| {
            if word.starts_with('%') || word.starts_with(['v', 's', 'r', 'p']) && is_register(word) {
                &word[..1]
            } else {
                word
            }
        })
        .collect()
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
    fn listings_that_differ_only_in_registers_are_the_same_and_a_difference_names_its_rule() {
        let source = "define i32 @f(i32 %a, i32 %b) {\n%x = xor i32 %a, %b\nret i32 %x\n}".to_owned();
        let report = whyasm_core::compile(&whyasm_core::Request { source, explain: true, ..Default::default() });
        let marks = |other: &str| listings(&report, other).into_iter().filter(|line| line.mark != Mark::Same).collect();
        assert_eq!(spelt(marks("f:\n movl %esi,%eax # copy\n xorl %edi, %eax\n retq")), "");
        assert_eq!(
            spelt(marks("f:\n movl %edi, %eax\n orl %esi, %eax\n retq")),
            "-\txorl\t%esi, %eax  # x86.arithmetic+ orl %esi, %eax"
        );
    }

    #[test]
    fn changes_keep_two_lines_around_them() {
        let [before, after] = ["abcdefghijk", "aXcdefghij"].map(|text| text.replace("", "\n").trim().to_owned());
        assert_eq!(spelt(whole(&before, &after)), "a-b+Xcdefghij-k");
        assert_eq!(spelt(changes(&before, &after)), "a-b+Xcd⋯ij-k");
        assert_eq!(changes(&before, &before), []);
    }
}
