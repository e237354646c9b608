//! Judges a reader's answer to a lesson's task.

use crate::bounds::Answer;
use crate::facts::Facts;
use crate::probe::with_stand_in;
use crate::review::missed;
use crate::written::{Edits, edited};
use crate::{Progress, Step};
use serde::Deserialize;
use whyasm_core::{
    CodeView, Finding, Report, Request, Scene, SideView, Verdict, brief, check, compile, is_instruction,
};
use whyasm_family::definitions;

/// Each number that is tried in the place of `{any}` costs a run.
const MAX_NUMBERS: usize = 32;
const UNCOMPILED: &str = "it is the IR that is judged, and clang has not made any of this text";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Goal {
    pub changes: Part,
    /// The first that fails gives the reason. They are judged before the fields below.
    needs: Vec<Need>,
    /// Each function must still do what it does in the task's text. Unless there are needs, this is the default.
    pub agrees: Option<bool>,
    /// Mnemonics.
    pub uses: Vec<String>,
    pub avoids: Vec<String>,
    pub most_instructions: Option<usize>,
    /// For a round of any innermost loop, or for a function that has none.
    pub most_cycles: Option<f64>,
}

/// What the task lets the reader change. All else is judged as the lesson set it, so it can neither help nor harm.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Part {
    #[default]
    Text,
    /// What stands under Check.
    Assembly,
    /// With the number of registers.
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

impl Goal {
    /// `assembly` is what the reader has under Check.
    pub fn judge(&self, task: &Step, request: &Request, assembly: Option<&str>) -> Progress {
        let (answer, given) = (self.changes.taken(request, &task.request), task.scene.other_assembly.as_deref());
        let assembly =
            assembly.filter(|text| self.changes == Part::Assembly && !text.trim().is_empty() && assembly != given);
        if answer == task.request && assembly.is_none() {
            return match request.program.as_ref().filter(|it| it.is_ahead()) {
                Some(_) if self.changes.is_text() => Progress::Missed(UNCOMPILED.to_owned()),
                _ => Progress::Open,
            };
        }
        let Err(reason) = self.meets(task, &answer, assembly) else { return Progress::Reached };
        let is_what_they_see = assembly.is_some() || compile(&answer).assembly == compile(request).assembly;
        Progress::Missed(if is_what_they_see { reason } else { format!("{reason} ({})", self.changes.caveat()) })
    }

    fn meets(&self, task: &Step, answer: &Request, assembly: Option<&str>) -> Result<(), String> {
        self.needs.iter().try_for_each(|need| need.judge(&task.request, answer))?;
        let own = assembly.is_none().then(|| lowered(answer)).transpose()?.unwrap_or_default().assembly;
        let model = task.scene.model.as_deref();
        self.judge_bounds(&Answer { start: &task.request, assembly: assembly.unwrap_or(&own), model })
    }

    pub fn has_needs(&self) -> bool {
        !self.needs.is_empty()
    }

    /// What keeps it from telling good answers to this task from bad ones.
    pub fn fault(&self, task: &Step) -> Option<String> {
        let (start, model) = (&task.request, task.scene.model.as_deref());
        let Report { family, assembly, .. } = compile(start);
        let own = Answer { start, assembly: &assembly, model };
        let unknown = self.uses.iter().chain(&self.avoids).find(|name| is_instruction(&family, name, "").is_none());
        let edits = |need: &Need| need.after.iter().chain(need.does.iter().flatten()).cloned().collect();
        let given = task.scene.other_assembly.as_deref().filter(|_| self.changes == Part::Assembly);
        if let Some(name) = unknown {
            Some(format!("whyasm knows no instruction `{name}` of {family}"))
        } else if self.changes == Part::Assembly && self.has_needs() {
            Some("`needs` are about whyasm's own code, so they cannot judge assembly".to_owned())
        } else if let Some(fault) = self.needs.iter().find_map(|need| missed(&start.source, &edits(need))) {
            Some(fault)
        } else if let Some(Err(reason)) = self.must_agree().then(|| own.agreement()) {
            Some(format!("not even the task's own code agrees, as {reason}"))
        } else if let Some(Err(reason)) = self.most_cycles.map(|_| own.judge_cycles(f64::MAX)) {
            Some(reason)
        } else {
            let is_set = self.changes != Part::Assembly || given.is_some();
            let words = "it is met before a student has done anything, by clang or by whyasm; ask for more, with `most_cycles`, `uses` or their like";
            (is_set && self.meets(task, start, given).is_ok()).then(|| words.to_owned())
        }
    }
}

impl Part {
    pub fn is_text(self) -> bool {
        self == Self::Text
    }

    /// Brings the editor for it into sight.
    pub fn show(self, scene: &mut Scene) {
        match self {
            Self::Assembly => scene.code = CodeView::Check,
            Self::Rules => scene.side = SideView::Editor,
            Self::Text | Self::Switches => {}
        }
    }

    fn taken(self, from: &Request, start: &Request) -> Request {
        let (Request { source, disabled_rules, enabled_rules, rules, registers, .. }, start) =
            (from.clone(), start.clone());
        match self {
            Self::Text => Request { source, ..start },
            Self::Assembly => start,
            Self::Switches => Request { disabled_rules, enabled_rules, registers, ..start },
            Self::Rules => Request { disabled_rules, enabled_rules, rules, ..start },
        }
    }

    fn caveat(self) -> &'static str {
        if self.is_text() { "with the lesson's own target and rules" } else { "with the lesson's own text and target" }
    }
}

/// Fails with the first error.
fn lowered(request: &Request) -> Result<Report, String> {
    let report = compile(request);
    match report.diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        Some(error) => Err(report.rule_fault.as_ref().map_or(&error.message, |fault| &fault.message).clone()),
        None => Ok(report),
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
        let report = lowered(&answer)?;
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
            Some(Verdict { finding: Finding::NotRun, detail, .. }) => {
                format!("{}, and it could not be run: {detail}", reason.trim_end_matches(": {difference}"))
            }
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
