//! Puts the back end's decisions and pictures into a report, each rule and each picture once.

use crate::rulebook::rule_info;
use crate::{Decision, FunctionReport, Guard, Instruction, Outcome, Picture, Report};
use rustc_hash::FxHashMap as HashMap;
use std::rc::Rc;
use whyasm_codegen::explain::Told;
use whyasm_codegen::journal::Settings;
use whyasm_codegen::pipeline::{Definition, Lowered};
use whyasm_ir::Span;
use whyasm_rules::{GuardTrace, RuleId, RuleSet};

pub(crate) struct Recorder<'a> {
    rules: &'a RuleSet,
    is_brief: bool,
    rule_numbers: HashMap<RuleId, u32>,
    /// By address. Each is kept, so that no other takes its address.
    picture_numbers: HashMap<*const Picture, (u32, Rc<Picture>)>,
}

impl<'a> Recorder<'a> {
    pub fn new(settings: Settings<'a>) -> Self {
        Self {
            rules: &settings.rulebook.set,
            is_brief: settings.is_brief,
            rule_numbers: HashMap::default(),
            picture_numbers: HashMap::default(),
        }
    }

    pub fn function(&mut self, report: &mut Report, definition: Definition, lowered: Lowered) {
        let Lowered { line, instructions, explanation } = lowered;
        let first = report.decisions.len() as u32;
        let numbered = |indices: Vec<u32>| indices.into_iter().map(|index| first + index).collect();
        let span = |origin: u32| definition.body.insts[origin as usize].span;

        for (decision, told) in explanation.decisions {
            let origin = decision.origin.map(span);
            self.decision(report, decision, told, origin);
        }
        for (listed, behind) in instructions.iter().zip(explanation.instructions) {
            let picture = behind.picture.map(|picture| self.picture(report, picture));
            report.instructions.push(Instruction {
                line: listed.line,
                description: if self.is_brief { "" } else { listed.description }.to_owned(),
                origins: behind.origins.into_iter().filter(|_| !self.is_brief).map(span).collect(),
                made_by: behind.made_by.map(|index| first + index),
                decisions: numbered(behind.decisions),
                why: behind.reason.why,
                caption: behind.reason.caption,
                story: numbered(behind.reason.story),
                near_misses: numbered(behind.reason.near_misses),
                picture,
            });
        }
        let pictures = explanation.pictures.into_iter().map(|picture| self.picture(report, picture)).collect();
        report.functions.push(FunctionReport {
            name: definition.symbol.name.clone(),
            span: definition.symbol.span,
            line,
            instruction_count: instructions.len() as u32,
            decisions: numbered(explanation.leftover),
            pictures,
        });
    }

    pub fn picture(&mut self, report: &mut Report, picture: Rc<Picture>) -> u32 {
        let entry = self.picture_numbers.entry(Rc::as_ptr(&picture));
        let add = || {
            report.pictures.push(Picture::clone(&picture));
            (report.pictures.len() as u32 - 1, picture)
        };
        entry.or_insert_with(add).0
    }

    /// Takes a decision with the code before and after it, and gives its index.
    pub fn decision(
        &mut self,
        report: &mut Report,
        decision: whyasm_rules::Decision,
        Told { said, before, after }: Told,
        origin: Option<Span>,
    ) -> u32 {
        let rules = self.rules;
        let rule = *self.rule_numbers.entry(decision.rule).or_insert_with(|| {
            report.rules.push(rule_info(rules.rule(decision.rule)));
            report.rules.len() as u32 - 1
        });
        let (outcome, reason) = match decision.outcome {
            whyasm_rules::Outcome::Rejected => (Outcome::Rejected, decision.reason),
            whyasm_rules::Outcome::Off => (Outcome::Off, "it would have fired, but is switched off".to_owned()),
            whyasm_rules::Outcome::Outranked(by) => (Outcome::Outranked, [&rules.rule(by).id, " comes first"].concat()),
            whyasm_rules::Outcome::Fired if !decision.reason.is_empty() => (Outcome::Fired, decision.reason),
            whyasm_rules::Outcome::Fired => (Outcome::Fired, rules.rule(decision.rule).sentence.clone()),
        };
        let (guards, picture) =
            (guards(decision.guards), decision.picture.map(|picture| self.picture(report, picture)));
        let (stage, origins, before, after) = match self.is_brief {
            true => Default::default(),
            false => (decision.stage.name().to_owned(), Vec::from_iter(origin), before, after),
        };
        report.decisions.push(Decision { rule, stage, outcome, reason, said, guards, origins, before, after, picture });
        report.decisions.len() as u32 - 1
    }
}

pub(crate) fn guards(traces: Vec<GuardTrace>) -> Vec<Guard> {
    traces.into_iter().map(|GuardTrace { condition, passed, values }| Guard { condition, passed, values }).collect()
}
