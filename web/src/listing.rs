//! The assembly as it is shown: rows that know their subject, without the assembler's bookkeeping unless asked.

use whyasm_core::brief;

use crate::answer::{Answer, Subject};

#[derive(Debug, PartialEq, Eq)]
pub struct Listing {
    pub text: String,
    /// One for each line of the text.
    pub rows: Vec<Option<Subject>>,
    /// Likewise, the line of the assembly that it shows.
    pub lines: Vec<Option<usize>>,
}

impl Listing {
    pub fn new(answer: &Answer, directives: bool) -> Self {
        let report = &answer.report;
        let all: Vec<_> = report.assembly.lines().enumerate().map(|(index, line)| (Some(index), line)).collect();
        let mut subjects = vec![None; all.len()];
        let functions = (0..report.functions.len()).map(Subject::Function);
        for subject in functions.chain((0..report.instructions.len()).map(Subject::Instruction)) {
            subjects[answer.line(subject) as usize] = Some(subject);
        }
        let shown = if directives { all } else { brief::lines(&report.assembly) };
        let (lines, texts): (Vec<_>, Vec<_>) = shown.into_iter().unzip();
        Self {
            text: texts.join("\n"),
            rows: lines.iter().map(|line| line.and_then(|it| subjects[it])).collect(),
            lines,
        }
    }
}

/// Whether the instruction of this index has another caption than the one before it in its function.
pub fn starts_run(answer: &Answer, index: usize) -> bool {
    let of = |index| (answer.function_of(Subject::Instruction(index)), &answer.report.instructions[index].caption);
    index == 0 || of(index - 1) != of(index)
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
    fn a_run_ends_where_the_caption_or_the_function_changes() {
        let mut answer = sketch::answer("f:\n\ta\n\tb\n\tc\ng:\n\td", &[(1, &[]), (2, &[]), (3, &[]), (5, &[])]);
        for (instruction, caption) in
            answer.report.instructions.iter_mut().zip(["divide", "divide", "return", "return"])
        {
            instruction.caption = caption.to_owned();
        }
        assert_eq!([0, 1, 2, 3].map(|index| starts_run(&answer, index)), [true, false, true, true]);
    }

    #[test]
    fn with_directives_the_text_is_the_engines() {
        let listing = Listing::new(&sketch::answer(ASSEMBLY, &[(5, &[])]), true);
        assert_eq!((listing.text.as_str(), listing.rows[5]), (ASSEMBLY, Some(Subject::Instruction(0))));
    }
}
