//! What a target makes of pasted text that is not IR, with the decisions behind each line.

use crate::journal::Settings;
use std::rc::Rc;
use whyasm_ir::{Diagnostic, Span};
use whyasm_rules::picture::Picture;
use whyasm_rules::{Attempt, Decision, Outcome};

pub struct Transcript<'a> {
    pub settings: Settings<'a>,
    pub text: String,
    pub comment_mark: &'static str,
    /// Each with the text that it concerns.
    pub decisions: Vec<(Decision, Span)>,
    pub functions: Vec<TranscribedFunction>,
    pub diagnostics: Vec<Diagnostic>,
    lines: u32,
}

pub struct TranscribedFunction {
    pub name: String,
    pub span: Span,
    pub line: u32,
    pub instructions: Vec<(u32, Transcribed)>,
}

/// What is known of a printed instruction.
#[derive(Clone, Debug, Default)]
pub struct Transcribed {
    pub description: &'static str,
    pub origin: Span,
    pub made_by: Option<u32>,
    pub decisions: Vec<u32>,
    pub picture: Option<Rc<Picture>>,
}

impl<'a> Transcript<'a> {
    pub fn new(settings: Settings<'a>, comment_mark: &'static str) -> Self {
        let (decisions, functions, diagnostics) = Default::default();
        Self { settings, text: String::new(), comment_mark, decisions, functions, diagnostics, lines: 0 }
    }

    /// Says whether the rule fires, and gives the index of its decision if one is recorded.
    pub fn decide(&mut self, attempt: Attempt, span: Span) -> (bool, Option<u32>) {
        let Some(rule) = self.settings.rulebook.set.find_declared(attempt.rule) else { return (false, None) };
        let Some(outcome) = Outcome::of(attempt.passed, self.settings.switches.is_on(rule)) else {
            return (false, None);
        };
        let index = self.settings.explain.then(|| {
            let stage = attempt.rule.stage;
            let mut decision = attempt.into_decision(rule, stage, outcome);
            if let Some(words) = decision.words.take().filter(|_| decision.reason.is_empty()) {
                decision.reason = words.purpose.into_iter().chain(words.remark).collect::<Vec<_>>().join(" ");
            }
            self.decisions.push((decision, span));
            self.decisions.len() as u32 - 1
        });
        (outcome == Outcome::Fired, index)
    }

    pub fn line(&mut self, text: &str) {
        self.text.extend([text, "\n"]);
        self.lines += 1;
    }

    /// The next line is the function's label.
    pub fn start_function(&mut self, name: &str, span: Span) {
        let function = TranscribedFunction { name: name.to_owned(), span, line: self.lines, instructions: Vec::new() };
        self.functions.push(function);
    }

    pub fn instruction(&mut self, text: &str, known: Transcribed) {
        if let Some(function) = self.functions.last_mut() {
            function.instructions.push((self.lines, known));
        }
        self.line(text);
    }
}
