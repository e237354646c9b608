//! What a request can ask beside the assembly. But for an inquiry, only the function that it concerns is lowered.

use crate::recorder::guards;
use crate::{Decision, Guard, Outcome, Report};
use serde::{Deserialize, Serialize};
use whyasm_codegen::snapshot::Snapshot;
use whyasm_ir::{Body, Span, Symbol};
use whyasm_rules::{Miss, Obstacle, Rule};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    /// The code of the function with this name after each stage.
    Stages { function: String },
    /// What stops a rule at the IR instruction that holds this byte of the text.
    WhyNot { rule: String, at: u32 },
    /// Why the instruction with this mnemonic is not there, or what stops the rule with this ID. It is asked of the IR
    /// instruction that holds the byte `at`, or else of the function, or else of all.
    Inquiry {
        name: String,
        #[serde(default)]
        function: Option<String>,
        #[serde(default)]
        at: Option<u32>,
    },
}

/// A function after one stage of the pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StageCode {
    pub name: String,
    /// What the stage does.
    pub sentence: String,
    pub code: String,
    /// The IDs of the rules that fired in it, each with how often.
    pub fired: Vec<(String, u32)>,
}

/// How far a rule got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reach {
    /// It was not tried there.
    Untried,
    /// Its pattern does not fit.
    Unmatched,
    Decided(Outcome),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WhyNot {
    pub reach: Reach,
    pub reason: String,
    /// In the order they were tried.
    pub guards: Vec<Guard>,
    /// The code that the rule was tried on; may be empty.
    pub code: String,
}

impl Reach {
    pub fn name(self) -> &'static str {
        match self {
            Self::Untried => "not tried",
            Self::Unmatched => "no match",
            Self::Decided(outcome) => outcome.name(),
        }
    }
}

impl WhyNot {
    pub(crate) fn untried(reason: String) -> Self {
        Self { reach: Reach::Untried, reason, guards: Vec::new(), code: String::new() }
    }

    pub(crate) fn of_decision(decision: &Decision) -> Self {
        let (reason, guards, code) = (decision.reason.clone(), decision.guards.clone(), decision.before.clone());
        Self { reach: Reach::Decided(decision.outcome), reason, guards, code }
    }

    pub(crate) fn of_miss(Miss { obstacle, reason, guards: tried, .. }: Miss, code: String) -> Self {
        let reach = match obstacle {
            Obstacle::Pattern => Reach::Unmatched,
            Obstacle::EarlierRule => Reach::Untried,
            Obstacle::Guard => Reach::Decided(Outcome::Rejected),
            Obstacle::Passed(whyasm_rules::Outcome::Off) => Reach::Decided(Outcome::Off),
            Obstacle::Passed(whyasm_rules::Outcome::Outranked(_)) => Reach::Decided(Outcome::Outranked),
            Obstacle::Passed(_) => Reach::Decided(Outcome::Fired),
        };
        Self { reach, reason, guards: guards(tried), code }
    }
}

impl Question {
    pub(crate) fn concerns(&self, symbol: &Symbol, body: &Body) -> bool {
        match self {
            Self::Stages { function } => symbol.name == *function,
            Self::WhyNot { at, .. } => instruction_at(body, *at).is_some(),
            Self::Inquiry { .. } => true,
        }
    }
}

pub(crate) fn instruction_at(body: &Body, at: u32) -> Option<u32> {
    let index = body.insts.partition_point(|inst| inst.span.end <= at);
    body.insts.get(index).filter(|inst| inst.span.start <= at).map(|_| index as u32)
}

/// The first stage is the function as it was written.
pub(crate) fn stages(report: &Report, written: &str, snapshots: Vec<Snapshot>) -> Vec<StageCode> {
    let stage = |Snapshot { stage, sentence, code, decisions }| {
        let mut fired: Vec<(String, u32)> = Vec::new();
        let taken = report.decisions.iter().take(decisions.end as usize).skip(decisions.start as usize);
        for decision in taken.filter(|decision| decision.outcome == Outcome::Fired) {
            let id = &report.rules[decision.rule as usize].id;
            match fired.iter_mut().find(|(known, _)| known == id) {
                Some((_, count)) => *count += 1,
                None => fired.push((id.clone(), 1)),
            }
        }
        StageCode { name: stage.to_owned(), sentence: sentence.to_owned(), code, fired }
    };
    let read =
        Snapshot { stage: "read", sentence: "The IR, as it was written.", code: written.to_owned(), decisions: 0..0 };
    [read].into_iter().chain(snapshots).map(stage).collect()
}

/// A decision of the rule's is the answer if there is one, and otherwise the closest miss.
pub(crate) fn why_not(report: &Report, rule: &Rule, instruction: Span, miss: Option<(Miss, String)>) -> WhyNot {
    let id = |decision: &Decision| report.rules[decision.rule as usize].id.as_str();
    let here = || report.decisions.iter().filter(|decision| decision.origins.contains(&instruction));
    let own = here().rev().filter(|decision| id(decision) == rule.id);
    if let Some(decision) = own.max_by_key(|decision| (decision.outcome.nearness(), decision.guards.len())) {
        return WhyNot::of_decision(decision);
    }
    if let Some((miss, code)) = miss {
        return WhyNot::of_miss(miss, code);
    }
    let mut fired: Vec<_> = here().filter(|decision| decision.outcome == Outcome::Fired).map(id).collect();
    fired.dedup();
    let stage = rule.stage.name();
    let reason = match &rule.source {
        None => format!("it belongs to a pass of the stage {stage}, which found nothing of its kind here"),
        Some(_) => format!("nothing that came of this instruction was offered to such rules in the stage {stage}"),
    };
    let instead = match &fired[..] {
        [] => "; the instruction is unused, or was taken in by a rule for another".to_owned(),
        _ => format!("; what fired on it was {}", fired.join(", ")),
    };
    WhyNot::untried(reason + &instead)
}
