//! A report with the request that it answers, and the things in it that can be chosen.

use std::rc::{Rc, Weak};

use wasm_bindgen::JsValue;
use whyasm_core::{Decision, Picture, Program, Report, Request, RuleInfo, SourceLine, Span};

use crate::places::Places;
use crate::protocol::{Job, Outline, PAGE, Query};
use crate::shelf::Shelf;

pub struct Answer {
    pub request: Rc<Request>,
    /// It has only the assembly and the diagnostics, and the explained answer follows.
    pub is_preview: bool,
    /// Its decisions and pictures are on the shelves.
    pub report: Report,
    pub deciding_rules: Vec<u32>,
    pub decisions: Shelf<Decision>,
    pub pictures: Shelf<Picture>,
    pub places: Places,
}

/// Views ask only whether they still have the same one.
impl PartialEq for Answer {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// A line of assembly that has decisions behind it, as an index into the report's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Function(usize),
    Instruction(usize),
}

/// An index with the answer that it was made for. Whatever leaves a view carries one, as a newer answer may come first.
#[derive(Clone, Debug)]
pub struct Within<T>(Weak<Answer>, T);

impl<T: Copy> Within<T> {
    pub fn new(answer: &Rc<Answer>, index: T) -> Self {
        Self(Rc::downgrade(answer), index)
    }

    /// Nothing, for another answer.
    pub fn of(&self, answer: &Answer) -> Option<T> {
        std::ptr::eq(self.0.as_ptr(), answer).then_some(self.1)
    }
}

impl Answer {
    pub fn new(
        Job { request, query }: Job,
        Outline { report, deciding_rules }: Outline,
        mut pages: Vec<JsValue>,
    ) -> Self {
        let pictures = Shelf::unread(pages.split_off(deciding_rules.len().div_ceil(PAGE)));
        let places = Places::new(&request.source);
        Self {
            request,
            is_preview: query == Query::Preview,
            report,
            deciding_rules,
            decisions: Shelf::unread(pages),
            pictures,
            places,
        }
    }

    pub fn decision(&self, index: u32) -> &Decision {
        self.decisions.get(index)
    }

    pub fn rule_of(&self, decision: u32) -> &RuleInfo {
        &self.report.rules[self.deciding_rules[decision as usize] as usize]
    }

    /// The instructions that come of the IR in some spans, or of some of it.
    pub fn made_of(&self, spans: &[Span]) -> Vec<Subject> {
        let is_touched = |subject: &Subject| any_overlap(self.origins(*subject), spans);
        (0..self.report.instructions.len()).map(Subject::Instruction).filter(is_touched).collect()
    }

    /// The instruction that a rule made of this very IR says more than a copy, or one that only took it in.
    pub fn best_of(&self, spans: &[Span]) -> Option<Subject> {
        let is_own = |subject: &&Subject| {
            let maker = self.made_by(**subject).map(|decision| self.decision(decision));
            maker.is_some_and(|maker| !maker.after.is_empty() && any_overlap(&maker.origins, spans))
        };
        let label = self.report.functions.iter().position(|function| any_overlap(&[function.span], spans));
        let made = self.made_of(spans);
        made.iter().find(is_own).or(made.first()).copied().or(label.map(Subject::Function))
    }

    /// Whether a line is one of the text that stands beside the IR.
    fn is_in_program(&self, line: &SourceLine) -> bool {
        line.file == self.report.source_file && !self.request.program.as_ref().is_some_and(Program::has_other_lines)
    }

    /// The IR that a line of the program has become. The line counts from 0.
    pub fn ir_of(&self, line: usize) -> Vec<Span> {
        let on_line = self.report.source_lines.iter().filter(|it| it.line as usize == line && self.is_in_program(it));
        on_line.map(|it| it.span).collect()
    }

    /// The other way round.
    pub fn program_lines(&self, spans: &[Span]) -> Vec<u32> {
        let lines = spans.iter().filter_map(|&span| self.report.source_line(span));
        lines.filter(|it| self.is_in_program(it)).map(|it| it.line).collect()
    }

    /// The lines that a decision is behind.
    pub fn shaped_by(&self, decision: u32) -> impl Iterator<Item = Subject> {
        let subjects = (0..self.report.functions.len()).flat_map(|function| self.subjects_of(function));
        subjects.filter(move |&subject| self.decisions(subject).contains(&decision))
    }

    /// The decisions of the rule with this ID, in the order they were taken.
    pub fn taken_by(&self, rule: &str) -> impl Iterator<Item = u32> {
        let rule = self.report.rules.iter().position(|known| known.id == rule).map(|index| index as u32);
        (0..).zip(&self.deciding_rules).filter(move |(_, deciding)| Some(**deciding) == rule).map(|(index, _)| index)
    }

    pub fn line(&self, subject: Subject) -> u32 {
        match subject {
            Subject::Function(index) => self.report.functions[index].line,
            Subject::Instruction(index) => self.report.instructions[index].line,
        }
    }

    /// Its line of the assembly, without padding or a comment.
    pub fn text(&self, subject: Subject) -> String {
        let line = self.report.assembly.lines().nth(self.line(subject) as usize).unwrap_or_default();
        line.split_whitespace().take_while(|word| *word != self.report.comment_mark).collect::<Vec<_>>().join(" ")
    }

    pub fn decisions(&self, subject: Subject) -> &[u32] {
        match subject {
            Subject::Function(index) => &self.report.functions[index].decisions,
            Subject::Instruction(index) => &self.report.instructions[index].decisions,
        }
    }

    pub fn made_by(&self, subject: Subject) -> Option<u32> {
        match subject {
            Subject::Function(_) => None,
            Subject::Instruction(index) => self.report.instructions[index].made_by,
        }
    }

    pub fn origins(&self, subject: Subject) -> &[Span] {
        match subject {
            Subject::Function(index) => std::slice::from_ref(&self.report.functions[index].span),
            Subject::Instruction(index) => &self.report.instructions[index].origins,
        }
    }

    /// The index of the function that the subject lies in.
    pub fn function_of(&self, subject: Subject) -> usize {
        let line = self.line(subject);
        self.report.functions.partition_point(|function| function.line <= line).saturating_sub(1)
    }

    /// A function's label, then its instructions.
    pub fn subjects_of(&self, function: usize) -> impl Iterator<Item = Subject> {
        let Report { functions, instructions, .. } = &self.report;
        let first_of = |function: usize| match functions.get(function) {
            Some(function) => instructions.partition_point(|instruction| instruction.line < function.line),
            None => instructions.len(),
        };
        let body = first_of(function)..first_of(function + 1);
        std::iter::once(Subject::Function(function)).chain(body.map(Subject::Instruction))
    }
}

pub fn any_overlap(some: &[Span], others: &[Span]) -> bool {
    some.iter().any(|&one| others.iter().any(|&other| overlap(one, other)))
}

pub fn overlap(a: Span, b: Span) -> bool {
    a.start < b.end && b.start < a.end
}
