//! The rules that a request runs with.

use crate::families::{BackEnds, FAMILIES};
use crate::own_rules::{Stranger, without_strangers};
use crate::{Report, Request, RuleFault, RuleInfo};
use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::HashSet;
use whyasm_codegen::rewrite::Rulebook;
use whyasm_family::{Family, note};
use whyasm_ir::{Diagnostic, DiagnosticKind, Span};
use whyasm_rules::{Rule, RuleError, Switches};

fn built_in(back_ends: &BackEnds, family: &dyn Family) -> Result<&'static Rulebook, Diagnostic> {
    let rulebook = back_ends.of(family)?.rulebook();
    rulebook.as_ref().map_err(|message| Diagnostic::new(DiagnosticKind::Internal, message.clone()))
}

/// The built-in rules of the family with this name, the shared ones among them, and a user's as far as it can read them.
pub fn rules_with_own(name: &str, own: Option<&str>) -> Vec<RuleInfo> {
    let Some(family) = FAMILIES.iter().copied().find(|family| family.name() == name) else { return Vec::new() };
    let back_ends = BackEnds::all();
    let Ok(usual) = built_in(&back_ends, family) else { return Vec::new() };
    let overlaid = own.and_then(|text| overlaid(&back_ends, usual, family, text, true).ok());
    overlaid.as_ref().map_or(usual, |(rulebook, _)| rulebook).set.rules().iter().map(rule_info).collect()
}

/// Every built-in rule once: family by family, in the order they are tried. Empty if any fails to load.
pub fn rules() -> Vec<RuleInfo> {
    of_all_families(&BackEnds::all())
}

fn of_all_families(back_ends: &BackEnds) -> Vec<RuleInfo> {
    let rulebooks: Result<Vec<_>, _> = FAMILIES.iter().copied().map(|family| built_in(back_ends, family)).collect();
    let mut seen = HashSet::new();
    let all = rulebooks.iter().flatten().flat_map(|rulebook| rulebook.set.rules());
    all.filter(|rule| seen.insert(&rule.id)).map(rule_info).collect()
}

pub(crate) fn rule_info(rule: &Rule) -> RuleInfo {
    let Rule { id, stage, sentence, llvm, required, on_by_default, group, source } = rule.clone();
    let (stage, group) = (stage.name().to_owned(), group.map(str::to_owned));
    let llvm_url = llvm.as_deref().and_then(llvm_url);
    RuleInfo { id, stage, sentence, llvm, llvm_url, required, on_by_default, group, source }
}

/// The link for `NAME in FILE`. A user's rule may say anything, so only plain names and paths get one.
fn llvm_url(counterpart: &str) -> Option<String> {
    let (name, path) = counterpart.split_once(" in ")?;
    let is_made_of = |text: &str, marks: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c));
    (is_made_of(name, "_:") && is_made_of(path, "_/.") && !path.contains(".."))
        .then(|| format!("https://github.com/llvm/llvm-project/blob/release/22.x/llvm/lib/{path}#:~:text={name}"))
}

/// If `is_lenient`, it leaves out the rules that are another family's, and gives them too.
fn overlaid(
    back_ends: &BackEnds,
    usual: &Rulebook,
    family: &dyn Family,
    text: &str,
    is_lenient: bool,
) -> Result<(Rulebook, Vec<Stranger>), RuleError> {
    let with = |text: &str| {
        let mut rulebook = usual.clone();
        rulebook.set.overlay(text).map(|()| rulebook)
    };
    match with(text) {
        Err(_) if is_lenient => {
            let others = FAMILIES.iter().copied().filter(|other| other.name() != family.name());
            let others = others.filter_map(|other| Some((other.name(), built_in(back_ends, other).ok()?.set.clone())));
            let (kept, strangers) = without_strangers(text, usual.set.clone(), others.collect());
            Ok((with(&kept)?, strangers))
        }
        outcome => Ok((outcome?, Vec::new())),
    }
}

fn in_rule_file(text: &str, RuleError { message, range }: RuleError, report: &mut Report) -> Diagnostic {
    let before = text.get(..range.start).unwrap_or_default();
    let (line, column) =
        (before.matches('\n').count() + 1, before.chars().rev().take_while(|&c| c != '\n').count() + 1);
    let words = format!("in the rule file, at line {line}, column {column}: {message}");
    report.rule_fault = Some(RuleFault { message, span: Span { start: range.start as u32, end: range.end as u32 } });
    Diagnostic::new(DiagnosticKind::Syntax, words)
}

pub(crate) fn configure(
    back_ends: &BackEnds,
    request: &Request,
    family: &dyn Family,
    report: &mut Report,
) -> Result<(Cow<'static, Rulebook>, Switches), Diagnostic> {
    let (mut rulebook, mut strangers) = (Cow::Borrowed(built_in(back_ends, family)?), Vec::new());
    if let Some(text) = &request.rules {
        let own = overlaid(back_ends, &rulebook, family, text, request.lenient)
            .map_err(|error| in_rule_file(text, error, report))?;
        (rulebook, strangers) = (Cow::Owned(own.0), own.1);
    }
    for Stranger { id, family, reason } in &strangers {
        report.diagnostics.push(note(format!("the rule {id} suits {family}, and is left out here: {reason}")));
    }
    let set = &rulebook.set;
    // A link keeps its switches when the target changes, so another family's rule is no fault.
    let of_any_family = LazyCell::new(|| of_all_families(back_ends));
    for (index, id) in request.disabled_rules.iter().chain(&request.enabled_rules).enumerate() {
        let fault = match set.find(id) {
            Some(rule) if set.rule(rule).required && index < request.disabled_rules.len() => {
                format!("the rule {id} is required: without it some code could not be lowered")
            }
            Some(_) => continue,
            None if strangers.iter().any(|rule| rule.id == *id) => continue,
            None if of_any_family.iter().any(|rule| rule.id == *id) => continue,
            None if request.lenient => format!("there is no rule {}", shortened(id)),
            None => {
                let (start, ids) = (shortened(id), set.rules().iter().map(|rule| &rule.id));
                let ids = ids.chain(of_any_family.iter().map(|rule| &rule.id));
                let nearest = ids.min_by_key(|known| strsim::levenshtein(known, &start));
                format!("there is no rule {start}; the nearest is {}", nearest.map_or("", String::as_str))
            }
        };
        if !request.lenient {
            return Err(Diagnostic::new(DiagnosticKind::Invalid, fault));
        }
        report.diagnostics.push(note(format!("a switch is passed over, as {fault}")));
    }
    let is_on = |rule: &Rule| {
        !request.disabled_rules.contains(&rule.id)
            && (request.enabled_rules.contains(&rule.id) || rule.on_by_default && request.opt_level != Some(0))
    };
    let switches = Switches::new(set, is_on);
    Ok((rulebook, switches))
}

fn shortened(id: &str) -> String {
    id.chars().take(100).collect()
}
