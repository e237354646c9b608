//! Judges a reader's answer to a lesson's task.

use crate::probe::with_stand_in;
use crate::{Edits, Facts, Progress, edited};
use serde::Deserialize;
use whyasm_core::{Finding, Report, Request, brief, check, compile};
use whyasm_family::definitions;

/// Each number that is tried in the place of `{any}` costs a run.
const MAX_NUMBERS: usize = 32;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Goal {
    changes: Part,
    /// The first that fails gives the reason.
    needs: Vec<Need>,
}

/// What the task lets the reader change. All else is judged as the lesson set it, so it can neither help nor harm.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Part {
    Text,
    Switches,
    /// With their switches.
    Rules,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Need {
    /// It must be met with each of these in the place of `{each}`.
    each: Vec<String>,
    /// Made to the reader's text and to the lesson's, before they are looked at.
    after: Edits,
    /// Likewise: the index of an argument, and an instruction whose result takes its place.
    instead_of: Option<(usize, String)>,
    keeps: Option<Kept>,
    /// The reader's code must do what the lesson's text does with these edits. `{any}` is a number of the reader's.
    does: Option<Edits>,
    /// IR that defines what both of them call.
    beside: String,
    has: Facts,
    /// `{difference}` is what running the code found.
    #[serde(rename = "else")]
    reason: String,
}

/// What must be as it is in the lesson's text.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kept {
    /// Each function's calling convention, and the types of its result and its arguments.
    Signature,
    /// Each packet's instructions, in any order.
    Packets,
}

/// One for each lesson.
pub(crate) fn all() -> Vec<Goal> {
    serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/goals.json"))).expect("the tests read the same goals")
}

impl Goal {
    pub fn judge(&self, start: &Request, request: &Request) -> Progress {
        let answer = self.changes.taken(request, start);
        if answer == *start {
            return Progress::Open;
        }
        let Err(reason) = self.needs.iter().try_for_each(|need| need.judge(start, &answer)) else {
            return Progress::Reached;
        };
        let is_what_they_see = compile(&answer).assembly == compile(request).assembly;
        Progress::Missed(if is_what_they_see { reason } else { format!("{reason} ({})", self.changes.caveat()) })
    }
}

impl Part {
    fn taken(self, from: &Request, start: &Request) -> Request {
        let (Request { source, disabled_rules, enabled_rules, rules, .. }, start) = (from.clone(), start.clone());
        match self {
            Self::Text => Request { source, ..start },
            Self::Switches => Request { disabled_rules, enabled_rules, ..start },
            Self::Rules => Request { disabled_rules, enabled_rules, rules, ..start },
        }
    }

    fn caveat(self) -> &'static str {
        match self {
            Self::Text => "with the lesson's own target and rules",
            Self::Switches | Self::Rules => "with the lesson's own text and target",
        }
    }
}

impl Need {
    fn judge(&self, start: &Request, answer: &Request) -> Result<(), String> {
        let once = [String::new()];
        let values = if self.each.is_empty() { &once[..] } else { &self.each };
        values.iter().try_for_each(|value| self.judge_with(value, start, answer))
    }

    fn probed(&self, request: Request) -> Request {
        let Some(stand_in) = &self.instead_of else { return request };
        let code = compile(&request).cleaned_source.unwrap_or_else(|| request.source.clone());
        Request { source: with_stand_in(&code, stand_in), ..request }
    }

    fn judge_with(&self, value: &str, start: &Request, answer: &Request) -> Result<(), String> {
        let prepared = |request: &Request| Request {
            source: edited(&request.source, &self.after).replace("{each}", value),
            ..request.clone()
        };
        let (start, answer) = (prepared(start), self.probed(prepared(answer)));
        let report = compile(&answer);
        let error = report.diagnostics.iter().find(|diagnostic| diagnostic.is_error());
        if let Some(error) = error {
            return Err(report.rule_fault.as_ref().map_or(&error.message, |fault| &fault.message).clone());
        }
        let text = report.cleaned_source.as_ref().unwrap_or(&answer.source);
        let is_kept = |kept| match kept {
            Kept::Signature => signatures(&start.source).iter().all(|wanted| signatures(text).contains(wanted)),
            Kept::Packets => packets(&report.assembly) == packets(&compile(&start).assembly),
        };
        let reason = self.reason.replace('\n', " ").replace("{each}", value);
        if !self.keeps.is_none_or(is_kept) || !self.has.unmet(&answer, &report).is_empty() {
            return Err(reason);
        }
        let Some(edits) = &self.does else { return Ok(()) };
        let model =
            self.probed(Request { source: edited(&start.source, edits), ..start.clone() }).source + &self.beside;
        let callees = compile(&Request { source: self.beside.clone(), ..start.clone() }).assembly;
        let (assembly, mut found) = (brief::code(&callees) + &report.assembly, None);
        for source in models(&model, text, &report) {
            let verdicts = check(&Request { source, ..start.clone() }, Some(&assembly)).verdicts;
            match verdicts.into_iter().next() {
                Some(verdict) if verdict.finding == Finding::Agrees => return Ok(()),
                verdict => found = found.or(verdict),
            }
        }
        Err(match found {
            Some(verdict) if verdict.finding == Finding::NotRun => format!("it could not be run: {}", verdict.detail),
            verdict => reason.replace("{difference}", &verdict.map(|verdict| verdict.detail).unwrap_or_default()),
        })
    }
}

/// The IR that the reader's code may stand for: with any of their numbers for `{any}`, and the name of their function.
fn models(model: &str, text: &str, report: &Report) -> Vec<String> {
    let name = model.split_once("define ").and_then(|(_, rest)| rest.split(['@', '(']).nth(1)).unwrap_or_default();
    let names = || report.functions.iter().map(|function| function.name.as_str());
    let Some(own) = names().find(|&own| own == name).or(names().next()) else { return Vec::new() };
    let model = model.replace(&format!("@{name}("), &format!("@\"{own}\"("));
    if !model.contains("{any}") {
        return vec![model];
    }
    let code = text.lines().flat_map(|line| line.split(';').next());
    let words = code.flat_map(|line| line.split([' ', '\t', ',']));
    let mut numbers: Vec<i64> = words.flat_map(str::parse).collect();
    numbers.sort_unstable();
    numbers.dedup();
    numbers.iter().take(MAX_NUMBERS).map(|number| model.replace("{any}", &number.to_string())).collect()
}

fn signatures(text: &str) -> Vec<(Option<String>, Vec<String>)> {
    let (module, _) = whyasm_ir::parse(text);
    let spelt = definitions(&module).map(|(_, function)| {
        let parts = [&function.signature.result].into_iter().chain(&function.signature.params);
        (function.signature.convention.clone(), parts.map(|part| module.types.display(part.ty)).collect())
    });
    spelt.collect()
}

fn packets(assembly: &str) -> Vec<Vec<&str>> {
    let insides = assembly.split('{').skip(1).flat_map(|packet| packet.split('}').next());
    let mut packets: Vec<Vec<_>> = insides.map(|inside| inside.lines().map(str::trim).collect()).collect();
    packets.iter_mut().for_each(|packet| packet.sort_unstable());
    packets
}
