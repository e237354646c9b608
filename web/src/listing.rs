//! The assembly as it is shown: rows that know their subject, without the assembler's bookkeeping unless asked.

use crate::answer::{Answer, Subject};

/// Directives that put no byte into the code or its data.
const BOOKKEEPING: [&str; 14] = [
    ".text",
    ".data",
    ".bss",
    ".section",
    ".globl",
    ".local",
    ".weak",
    ".hidden",
    ".protected",
    ".p2align",
    ".type",
    ".size",
    ".file",
    ".ident",
];

#[derive(Debug, PartialEq, Eq)]
pub struct Listing {
    pub text: String,
    /// One for each line of the text.
    pub rows: Vec<Option<Subject>>,
}

impl Listing {
    pub fn new(answer: &Answer, directives: bool) -> Self {
        let report = &answer.report;
        let mut all: Vec<_> = report.assembly.lines().map(|line| (line, None)).collect();
        let functions = (0..report.functions.len()).map(Subject::Function);
        for subject in functions.chain((0..report.instructions.len()).map(Subject::Instruction)) {
            all[answer.line(subject) as usize].1 = Some(subject);
        }

        let (mut lines, mut rows) = (Vec::new(), Vec::new());
        let mut left_out = false;
        for (line, subject) in all {
            if !directives && subject.is_none() && is_bookkeeping(line) {
                left_out = true;
                continue;
            }
            // The directives set functions and data apart, and a blank line takes their place.
            if std::mem::take(&mut left_out) && !lines.is_empty() && starts_symbol(line) {
                lines.push("");
                rows.push(None);
            }
            lines.push(line);
            rows.push(subject);
        }
        Self { text: lines.join("\n"), rows }
    }
}

fn is_bookkeeping(line: &str) -> bool {
    let Some(word) = line.split_whitespace().next() else { return true };
    let is_banner = line.contains("-- End function") || line.contains("-- Begin function");
    let ends_function = word.trim_start_matches('.').starts_with("Lfunc_end");
    let lists_register = line.starts_with("  - { id: ") && line.contains("class: ") || word == "registers:";
    BOOKKEEPING.contains(&word) || lists_register || word.starts_with(".cfi_") || is_banner || ends_function
}

/// Whether the line is a label, other than that of a basic block.
fn starts_symbol(line: &str) -> bool {
    let is_label = line.split_whitespace().next().is_some_and(|word| word.ends_with(':') && word != "liveins:");
    is_label && !line.trim_start_matches('.').starts_with("LBB")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sketch;

    const ASSEMBLY: &str =
        "\t.text\nf:\n\t.cfi_startproc\n\t.p2align 4\n.LBB0_1:\n\tret\n.Lfunc_end0:\n\t.data\n.Lg:\n\t.long 1";

    #[test]
    fn bookkeeping_goes_and_data_stays() {
        let listing = Listing::new(&sketch::answer(ASSEMBLY, &[(5, &[])]), false);
        assert_eq!(listing.text, "f:\n.LBB0_1:\n\tret\n\n.Lg:\n\t.long 1");
        assert_eq!(listing.rows, [Some(Subject::Function(0)), None, Some(Subject::Instruction(0)), None, None, None]);
    }

    #[test]
    fn with_directives_the_text_is_the_engines() {
        let listing = Listing::new(&sketch::answer(ASSEMBLY, &[(5, &[])]), true);
        assert_eq!((listing.text.as_str(), listing.rows[5]), (ASSEMBLY, Some(Subject::Instruction(0))));
    }
}
