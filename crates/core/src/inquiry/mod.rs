//! Answers "why not?" for a name: the mnemonic of an instruction, or the ID of a rule.

mod candidates;
mod scope;
mod skeleton;

use crate::compile::{as_written, choose};
use crate::families::{BackEnds, REPERTOIRES};
use crate::rulebook::configure;
use crate::{Language, Report, Request, RuleInfo, WhyNot, presets, rules};
use candidates::{Search, Wanted};
use scope::Scope;
use serde::{Deserialize, Serialize};
use whyasm_codegen::graph::op::FIRST_INSTRUCTION;
use whyasm_family::{Mnemonic, Repertoire};
use whyasm_ir::Span;
use whyasm_rules::{Op, RuleSet};

const MAX_NAME_CHARS: usize = 100;
const MAX_SIMILAR: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// The instruction is in the code that was asked about.
    Present,
    /// The target lacks it.
    Lacked,
    /// Rules can make it, and it is not there.
    Stopped,
    /// It has a row in the table, but only its intrinsic makes it, or nothing does.
    NoRule,
    /// It is an instruction or a rule of another family.
    Foreign,
    /// No table has a row for it, and no rule has that ID.
    #[default]
    Unknown,
    /// It is the ID of a rule.
    Rule,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Inquiry {
    pub standing: Standing,
    /// In a few sentences.
    pub answer: String,
    /// What the instruction does; may be empty.
    pub description: String,
    /// The IR instruction that it was asked of, if it was of one.
    pub at: Option<Span>,
    /// Indices into `Report::instructions`: where it is, or else where another form of it is, or else where it is
    /// outside the code that was asked about.
    pub found: Vec<u32>,
    /// The rules that can make it, nearest first. Empty if it is there.
    pub candidates: Vec<Candidate>,
    /// The IDs of the presets on which it is there. Each was tried.
    pub targets: Vec<String>,
    /// Or else the name of a feature with which it is.
    pub feature: Option<String>,
    /// The text of a rule that builds it, to start from. If a line was asked about, it matches that line. It never
    /// fires as it stands.
    pub skeleton: Option<String>,
    /// For an unknown name, those that are like it.
    pub similar: Vec<String>,
}

/// A rule, at the place where it came nearest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Candidate {
    pub rule: RuleInfo,
    /// The IR instruction there.
    pub origin: Option<Span>,
    /// Present if it does not build the instruction, but this operation, of which another rule does.
    pub by_way_of: Option<String>,
    #[serde(flatten)]
    pub stop: WhyNot,
}

/// `report` explains `request`, which asks nothing. Absent if no function that is asked about was lowered.
pub(crate) fn inquire(
    request: &Request,
    line_starts: &[u32],
    report: &Report,
    (name, function, at): (&str, Option<&str>, Option<u32>),
) -> Option<Inquiry> {
    let (back_ends, mut scratch) = (BackEnds::all(), Report::default());
    let (module, choice) = choose(request, &mut scratch).ok().filter(|_| report.language == Language::Ir)?;
    let (rulebook, switches) = configure(&back_ends, request, choice.family, &mut scratch).ok()?;
    let (scope, set) = (Scope::new(&module, report, function, at)?, &rulebook.set);
    let pipeline = back_ends.of(choice.family).ok()?.pipeline(&choice.flags, &module);
    let (source, module) = (request.source.as_str(), &module);
    let search = Search {
        pipeline: &*pipeline,
        rulebook: &rulebook,
        switches: &switches,
        module,
        source,
        line_starts,
        most_registers: request.most_registers(),
        report,
        scope: &scope,
    };
    let name: String = name.trim().chars().filter(|&letter| letter != '`').take(MAX_NAME_CHARS).collect();
    let blank = Inquiry { at: scope.span(), ..Inquiry::default() };
    if let Some(rule) = set.find(&name) {
        let answer = format!("This is how far the rule {name} came in making {scope}.");
        return Some(Inquiry {
            standing: Standing::Rule,
            answer,
            candidates: search.run(Wanted::rule(set, rule)),
            ..blank
        });
    }
    let (name, own) = (name.to_lowercase(), *REPERTOIRES.iter().find(|it| it.name() == report.family)?);
    let asked = Asked { request, name: &name, repertoire: own, mnemonics: own.mnemonics(&name), scope: &scope };
    let Some(description) = asked.mnemonics.first().map(|first| first.description.clone()) else {
        return Some(asked.foreign(&blank).unwrap_or_else(|| asked.unknown(set, blank)));
    };
    let found = asked.lines(report, true, true);
    if let Some(&first) = found.first() {
        let answer = format!("`{name}` is in {scope}: `{}`{}.", text_of(report, first), others(&found));
        return Some(Inquiry { standing: Standing::Present, answer, description, found, ..blank });
    }

    let rows: Vec<Op> = asked.mnemonics.iter().flat_map(|mnemonic| mnemonic.rows.iter().copied()).collect();
    let wanted = Wanted::makers(set, own.makers(), &rows);
    let (has_rules, has_intrinsic) = (wanted.has_rules(), wanted.has_intrinsic());
    let lacked = scope.functions.iter().map(|definition| {
        let each = asked.mnemonics.iter().map(|mnemonic| own.lacked(mnemonic, &choice.flags, definition.function));
        each.collect::<Option<Vec<_>>>()?.first().copied()
    });
    let lacked = lacked.collect::<Option<Vec<_>>>().and_then(|all| all.first().copied());
    let (other_forms, outside) = (asked.lines(report, false, true), asked.lines(report, true, false));
    let skeleton = skeleton::for_any(&set.vocabulary, &rows, &description, &search.patterns());

    let mut sentences = Vec::new();
    if let Some(feature) = lacked {
        let target = choice.machine(module, scope.functions.first().map(|first| first.function)).title;
        sentences.push(format!("`{name}` needs {feature}, and the target is {target}."));
    } else if has_rules && other_forms.is_empty() {
        sentences.push(format!("`{name}` is not in {scope}."));
    }
    if let Some(&first) = other_forms.first() {
        sentences.push(format!("`{name}` is in {scope} only in another form: `{}`.", text_of(report, first)));
    } else if let Some(&first) = outside.first() {
        sentences.push(format!("It is elsewhere, in @{}{}.", scope::function_of(report, first), others(&outside)));
    }
    if !has_rules {
        let instead = match has_intrinsic {
            true => "It appears only where the IR calls its intrinsic.",
            false => "It is in the table of instructions, but nothing builds it.",
        };
        sentences.push(format!("whyasm has no rule for `{name}`. {instead}"));
        sentences.extend(
            skeleton.is_none().then(|| "The rule language cannot build it, so it would take code in Rust.".into()),
        );
    }
    let standing = match (lacked, has_rules) {
        (Some(_), _) => Standing::Lacked,
        (_, true) => Standing::Stopped,
        _ => Standing::NoRule,
    };
    let (candidates, targets) = (search.run(wanted), asked.targets());
    let feature = targets.is_empty().then(|| asked.feature(report, lacked, &candidates)).flatten();
    let (answer, found) = (sentences.join(" "), if other_forms.is_empty() { outside } else { other_forms });
    Some(Inquiry { standing, answer, description, found, candidates, targets, feature, skeleton, ..blank })
}

/// With `is_exact`, it must also have any size or condition that was asked for.
fn is_among(asked: &[Mnemonic], printed: &Mnemonic, is_exact: bool) -> bool {
    let agrees = |asked: &Mnemonic| !is_exact || asked.details.iter().all(|it| printed.details.contains(it));
    asked.iter().any(|asked| asked.stem == printed.stem && agrees(asked))
}

/// Whether a line of assembly, without its comment, is the instruction of this name. Absent if the family has none such.
pub fn is_instruction(family: &str, name: &str, line: &str) -> Option<bool> {
    let repertoire = REPERTOIRES.iter().find(|it| it.name() == family)?;
    let asked = Some(repertoire.mnemonics(&name.to_lowercase())).filter(|asked| !asked.is_empty())?;
    Some(repertoire.mnemonics(&line.to_lowercase()).iter().any(|printed| is_among(&asked, printed, true)))
}

/// The first of some instructions that no function of the request could have, with what its processor lacks for it.
pub fn first_lacked<'a>(
    request: &Request,
    mut lines: impl Iterator<Item = &'a str>,
) -> Option<(&'a str, &'static str)> {
    let (module, choice) = choose(request, &mut Report::default()).ok()?;
    let repertoire = REPERTOIRES.iter().find(|it| it.name() == choice.family.name())?;
    lines.find_map(|line| {
        let mnemonics = repertoire.mnemonics(&line.to_lowercase());
        let functions = whyasm_family::definitions(&module).map(|(_, function)| function);
        let each =
            functions.flat_map(|function| mnemonics.iter().map(|it| repertoire.lacked(it, &choice.flags, function)));
        Some((line, *each.collect::<Option<Vec<_>>>()?.first()?))
    })
}

/// A name as one family understands it.
struct Asked<'a> {
    request: &'a Request,
    name: &'a str,
    repertoire: &'a dyn Repertoire,
    mnemonics: Vec<Mnemonic>,
    scope: &'a Scope<'a>,
}

impl Asked<'_> {
    /// The instructions that are it, exactly as it was spelt or in any form, and within the scope or anywhere.
    fn lines(&self, report: &Report, is_exact: bool, is_within: bool) -> Vec<u32> {
        let is_asked = |printed: &Mnemonic| is_among(&self.mnemonics, printed, is_exact);
        let lines: Vec<_> = report.assembly.lines().collect();
        let is_found = |&index: &u32| {
            let line = lines.get(report.instructions[index as usize].line as usize).copied().unwrap_or_default();
            self.repertoire.mnemonics(&without_comment(report, line)).iter().any(is_asked)
        };
        let all = || (0..report.instructions.len() as u32).collect();
        (if is_within { self.scope.instructions(report) } else { all() }).into_iter().filter(is_found).collect()
    }

    fn is_made_by(&self, request: &Request) -> bool {
        let report = as_written(&BackEnds::all(), &Request { brief: self.scope.span().is_none(), ..request.clone() });
        !self.lines(&report, true, true).is_empty()
    }

    fn targets(&self) -> Vec<String> {
        let relatives = presets().into_iter().filter(|preset| preset.family == self.repertoire.name());
        relatives.map(|preset| preset.id).filter(|id| self.is_made_by(&self.request.on_target(id))).collect()
    }

    /// Only those are tried that the instruction or a guard has missed.
    fn feature(&self, report: &Report, lacked: Option<&str>, candidates: &[Candidate]) -> Option<String> {
        let is_missed =
            |title: &str| lacked == Some(title) || candidates.iter().any(|it| it.stop.reason.contains(title));
        let mut missed = report.features.iter().filter(|feature| !feature.is_on && is_missed(&feature.title));
        missed.find(|it| self.is_made_by(&self.request.with_feature(&it.name, true))).map(|it| it.name.clone())
    }

    fn foreign(&self, blank: &Inquiry) -> Option<Inquiry> {
        let (name, own) = (self.name, self.repertoire.name());
        let blank = Inquiry { standing: Standing::Foreign, ..blank.clone() };
        let theirs = |&repertoire: &&'static dyn Repertoire| Asked {
            repertoire,
            mnemonics: repertoire.mnemonics(name),
            ..*self
        };
        let Some(theirs) = REPERTOIRES.iter().map(theirs).find(|theirs| !theirs.mnemonics.is_empty()) else {
            let answer = format!("{name} is a rule of another family than {own}.");
            return rules().iter().any(|rule| rule.id == name).then_some(Inquiry { answer, ..blank });
        };
        let answer = format!(
            "`{name}` is an instruction of {}, and whyasm's table for {own} has none of that name.",
            theirs.repertoire.name()
        );
        Some(Inquiry {
            answer,
            description: theirs.mnemonics[0].description.clone(),
            targets: theirs.targets(),
            ..blank
        })
    }

    fn unknown(&self, set: &RuleSet, blank: Inquiry) -> Inquiry {
        let (name, family, table) = (self.name, self.repertoire.name(), self.repertoire.table());
        let answer = format!(
            "whyasm has no rule for `{name}`, and no instruction of that name in its table for {family}. If it is an \
             instruction, it needs a row in `{table}` before a rule can build it."
        );
        let rows = (FIRST_INSTRUCTION..set.vocabulary.op_count() as u16).map(|op| &set.vocabulary.op(Op(op)).name);
        let stems = rows.map(|row| row.split('.').next().unwrap_or_default().to_lowercase());
        let is_close = |known: &String| strsim::levenshtein(known, name) <= name.len().div_ceil(6).min(2);
        let stems = stems.filter(|stem| is_close(stem) && !self.repertoire.mnemonics(stem).is_empty());
        let ids = set.rules().iter().map(|rule| rule.id.clone());
        let mut similar: Vec<_> =
            stems.chain(ids.filter(|id| is_close(id) || name.len() > 2 && id.contains(name))).collect();
        similar.sort_by_cached_key(|known| (strsim::levenshtein(known, name), known.clone()));
        similar.dedup();
        similar.truncate(MAX_SIMILAR);
        Inquiry { answer, similar, ..blank }
    }
}

fn without_comment(report: &Report, line: &str) -> String {
    line.split_whitespace().take_while(|word| *word != report.comment_mark).collect::<Vec<_>>().join(" ")
}

/// The instruction of this index, as it is printed.
fn text_of(report: &Report, index: u32) -> String {
    let line = report.assembly.lines().nth(report.instructions[index as usize].line as usize);
    without_comment(report, line.unwrap_or_default())
}

fn others(found: &[u32]) -> String {
    match found.len() {
        0 | 1 => String::new(),
        2 => ", and once more".to_owned(),
        count => format!(", and {} more times", count - 1),
    }
}
