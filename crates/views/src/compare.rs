//! One text on several targets, and the decisions on which they part.

use crate::cost::Measure;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use whyasm_core::{Outcome, Preset, Report, Request, Span, brief, compile, presets, read};

/// The list is for reading, and the rest are the least telling.
const MAX_PARTINGS: usize = 50;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comparison {
    pub columns: Vec<Column>,
    /// Those in which a rule fired on one target and failed on another come first.
    pub partings: Vec<Parting>,
    pub partings_left_out: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    /// The ID of a preset.
    pub target: String,
    /// The request's, if the preset is of the family that they were chosen for.
    pub features: Option<String>,
    /// Without the assembler's bookkeeping.
    pub code: String,
    pub instruction_count: usize,
    pub errors: Vec<String>,
    /// Its estimate in words; empty if it has none.
    pub cost: String,
    /// "fastest" where that is known, or else "fewest"; empty for the others.
    pub merit: String,
}

/// A rule that fired at one place in the text on some of the targets, and not on all.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parting {
    pub rule: String,
    pub origin: Option<Span>,
    /// For each column, the outcome and its reason; absent where the rule took no decision.
    pub outcomes: Outcomes,
}

type Outcomes = Vec<Option<(Outcome, String)>>;

pub fn compare(request: &Request, targets: &[String]) -> Comparison {
    let (mut columns, mut measures) = (Vec::new(), Vec::new());
    let mut found: BTreeMap<(Option<Span>, String), (bool, Outcomes)> = BTreeMap::new();
    let request = Request { explain: false, question: None, lenient: true, ..request.clone() };
    // Features mean something only within their family.
    let own_family = request.features.as_ref().map(|_| read(&request).family);
    for (index, target) in targets.iter().enumerate() {
        let is_relative = |preset: &Preset| preset.id == *target && Some(&preset.family) == own_family.as_ref();
        let features = request.features.clone().filter(|_| presets().iter().any(is_relative));
        let own = Request { features: features.clone(), ..request.on_target(target) };
        let report = compile(&Request { explain: true, ..own.clone() });
        let column = Column { features, ..column(target, &report) };
        measures.push(Measure::of_request(&own, None).filter(|_| column.errors.is_empty()));
        columns.push(column);
        for decision in report.decisions {
            let rule = &report.rules[decision.rule as usize];
            let place = found.entry((decision.origins.first().copied(), rule.id.clone()));
            let known = &mut place.or_insert_with(|| (rule.required, vec![None; targets.len()])).1[index];
            if known.as_ref().is_none_or(|(outcome, _)| outcome.nearness() < decision.outcome.nearness()) {
                *known = Some((decision.outcome, decision.reason));
            }
        }
    }
    rank(&mut columns, &measures);
    let mut partings = Vec::new();
    for ((origin, rule), (is_required, outcomes)) in found {
        let count = |wanted: fn(Outcome) -> bool| outcomes.iter().flatten().filter(|found| wanted(found.0)).count();
        let (fired, failed) = (count(|outcome| outcome == Outcome::Fired), count(|outcome| outcome != Outcome::Fired));
        // Every family has plain lowerings of its own, and that the others lack them is no news.
        if fired > 0 && fired < targets.len() && (failed > 0 || !is_required) {
            let rejected = count(|outcome| outcome == Outcome::Rejected);
            partings.push(((failed == 0, is_required, Reverse(rejected)), Parting { rule, origin, outcomes }));
        }
    }
    partings.sort_by_key(|(rank, _)| *rank);
    let partings_left_out = partings.len().saturating_sub(MAX_PARTINGS);
    let partings = partings.into_iter().take(MAX_PARTINGS).map(|(_, parting)| parting).collect();
    Comparison { columns, partings, partings_left_out }
}

fn column(target: &str, report: &Report) -> Column {
    let errors = report.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    Column {
        target: target.to_owned(),
        features: None,
        code: brief::code(&report.assembly),
        instruction_count: report.instruction_count(),
        errors: errors.map(|error| error.message.clone()).collect(),
        cost: String::new(),
        merit: String::new(),
    }
}

/// Cycles are compared only on one processor, so the winner names that if there are others.
fn rank(columns: &mut [Column], measures: &[Option<Measure>]) {
    let known: Vec<_> = measures.iter().flatten().collect();
    let counts = || columns.iter().filter(|column| column.errors.is_empty()).map(|column| column.instruction_count);
    let fewest = counts().min().filter(|&fewest| counts().any(|count| count > fewest));
    let fewest = fewest.filter(|_| !known.iter().any(|measure| measure.is_fastest(&known)));
    for (column, measure) in columns.iter_mut().zip(measures) {
        column.cost = measure.as_ref().map(Measure::words).unwrap_or_default();
        column.merit = match measure.as_ref().filter(|measure| measure.is_fastest(&known)) {
            Some(best) if known.iter().any(|other| other.model() != best.model()) => {
                format!("fastest on {}", best.model())
            }
            Some(_) => "fastest".to_owned(),
            None if column.errors.is_empty() && Some(column.instruction_count) == fewest => "fewest".to_owned(),
            None => String::new(),
        };
    }
}
