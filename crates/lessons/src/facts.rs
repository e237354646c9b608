//! What a lesson says of a report.

use serde::Deserialize;
use whyasm_core::{Outcome, Report, Request, estimate};

#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Facts {
    /// The IDs of rules that have a decision with that outcome. One that is listed twice has two.
    fired: Vec<String>,
    rejected: Vec<String>,
    off: Vec<String>,
    never_rejected: Vec<String>,
    /// Pieces of the IR.
    ir: Vec<String>,
    /// Pieces of the assembly.
    shows: Vec<String>,
    lacks: Vec<String>,
    /// Pieces of the decisions' reasons, or of the diagnostics.
    says: Vec<String>,
    /// Pieces of what `whyasm cost` prints.
    costs: Vec<String>,
    /// No loop's estimate is higher.
    most_cycles: Option<u32>,
    /// Whether something is refused. Unless this is set, nothing may be.
    is_refused: bool,
}

type Test<'a> = dyn Fn(&str) -> bool + 'a;

impl Facts {
    /// Those that do not hold, in words.
    pub fn unmet(&self, request: &Request, report: &Report) -> Vec<String> {
        let is_timed = !self.costs.is_empty() || self.most_cycles.is_some();
        let functions = if is_timed { estimate(request, None, None).functions } else { Vec::new() };
        let has = |id: &str, outcome, listed: &[String]| {
            let decisions = report.decisions.iter().filter(|found| found.outcome == outcome);
            let count = decisions.filter(|found| report.rules[found.rule as usize].id == id).count();
            count >= listed.iter().filter(|other| *other == id).count()
        };
        let reasons = report.decisions.iter().map(|decision| &decision.reason);
        let words = reasons.chain(report.diagnostics.iter().map(|diagnostic| &diagnostic.message));
        let tests: [(_, _, &Test); 9] = [
            ("ir", &self.ir, &|piece| request.source.contains(piece)),
            ("fired", &self.fired, &|id| has(id, Outcome::Fired, &self.fired)),
            ("rejected", &self.rejected, &|id| has(id, Outcome::Rejected, &self.rejected)),
            ("off", &self.off, &|id| has(id, Outcome::Off, &self.off)),
            ("never_rejected", &self.never_rejected, &|id| !has(id, Outcome::Rejected, &self.never_rejected)),
            ("shows", &self.shows, &|piece| report.assembly.contains(piece)),
            ("lacks", &self.lacks, &|piece| !report.assembly.contains(piece)),
            ("says", &self.says, &|piece| words.clone().any(|text| text.contains(piece))),
            ("costs", &self.costs, &|piece| functions.iter().any(|function| function.to_string().contains(piece))),
        ];
        let mut stretches = functions.iter().flat_map(|function| &function.stretches);
        let exceeded = self.most_cycles.filter(|&most| stretches.any(|stretch| stretch.cycles > most.into()));
        let mut unmet = Vec::from_iter(exceeded.map(|most| format!("something takes more than {most} cycles")));
        for (name, items, holds) in tests {
            unmet.extend(
                items
                    .iter()
                    .filter(|item| !holds(item))
                    .map(|item| format!("the claim `{name}` does not hold of \"{item}\"")),
            );
        }
        match (report.diagnostics.iter().find(|diagnostic| diagnostic.is_error()), self.is_refused) {
            (Some(error), false) => unmet.push(error.message.clone()),
            (None, true) => unmet.push("nothing is refused".to_owned()),
            _ => {}
        }
        unmet
    }
}
