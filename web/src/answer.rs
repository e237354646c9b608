//! A report with the request that it answers, and the things in it that can be chosen.

use std::rc::Rc;

use whyasm_core::{Decision, Report, Request, RuleInfo, Span};

#[derive(Debug, PartialEq, Eq)]
pub struct Answer {
    pub request: Rc<Request>,
    pub report: Report,
}

/// A line of assembly that has decisions behind it, as an index into the report's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Function(usize),
    Instruction(usize),
}

impl Answer {
    pub fn decision(&self, index: u32) -> &Decision {
        &self.report.decisions[index as usize]
    }

    pub fn rule_of(&self, decision: u32) -> &RuleInfo {
        &self.report.rules[self.decision(decision).rule as usize]
    }

    pub fn line(&self, subject: Subject) -> u32 {
        match subject {
            Subject::Function(index) => self.report.functions[index].line,
            Subject::Instruction(index) => self.report.instructions[index].line,
        }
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
