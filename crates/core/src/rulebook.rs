//! The rules that a request runs with.

use crate::family::{FAMILIES, Family};
use crate::{Request, RuleFault, RuleInfo};
use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::HashSet;
use std::sync::OnceLock;
use whyasm_codegen::rewrite::Rulebook;
use whyasm_ir::{Diagnostic, DiagnosticKind, Span};
use whyasm_rules::{Rule, RuleError, Switches};

/// Reading a family's rules costs more than lowering a small module, so it is done once.
fn built_in(family: &dyn Family) -> Result<&'static Rulebook, Diagnostic> {
    static READ: [OnceLock<Result<Rulebook, String>>; 3] = [const { OnceLock::new() }; 3];
    let (_, read) =
        FAMILIES.iter().zip(&READ).find(|(known, _)| known.name() == family.name()).unwrap_or((&FAMILIES[0], &READ[0]));
    let rulebook = read.get_or_init(|| Rulebook::new(family.dialect()));
    rulebook.as_ref().map_err(|message| Diagnostic::new(DiagnosticKind::Internal, message.clone()))
}

/// The built-in rules of the family with this name, the shared ones among them.
pub fn rules_of_family(name: &str) -> Vec<RuleInfo> {
    let rulebooks = FAMILIES.into_iter().filter(|family| family.name() == name).flat_map(built_in);
    rulebooks.flat_map(|rulebook| rulebook.set.rules()).map(rule_info).collect()
}

/// Every built-in rule once: family by family, in the order they are tried. Empty if any fails to load.
pub fn rules() -> Vec<RuleInfo> {
    let rulebooks: Result<Vec<_>, _> = FAMILIES.into_iter().map(built_in).collect();
    let mut seen = HashSet::new();
    let all = rulebooks.iter().flatten().flat_map(|rulebook| rulebook.set.rules());
    all.filter(|rule| seen.insert(&rule.id)).map(rule_info).collect()
}

pub(crate) fn rule_info(rule: &Rule) -> RuleInfo {
    let Rule { id, stage, sentence, llvm, required, on_by_default, group, source } = rule.clone();
    let (stage, group) = (stage.name().to_owned(), group.map(str::to_owned));
    RuleInfo { id, stage, sentence, llvm, required, on_by_default, group, source }
}

pub(crate) fn configure(
    request: &Request,
    family: &dyn Family,
    rule_fault: &mut Option<RuleFault>,
) -> Result<(Cow<'static, Rulebook>, Switches), Diagnostic> {
    let mut rulebook = Cow::Borrowed(built_in(family)?);
    if let Some(text) = &request.rules {
        rulebook.to_mut().set.overlay(text).map_err(|RuleError { message, range }| {
            let span = Span { start: range.start as u32, end: range.end as u32 };
            *rule_fault = Some(RuleFault { message: message.clone(), span });
            let before = text.get(..range.start).unwrap_or_default();
            let (line, column) =
                (before.matches('\n').count() + 1, before.chars().rev().take_while(|&c| c != '\n').count() + 1);
            Diagnostic::new(
                DiagnosticKind::Syntax,
                format!("in the rule file, at line {line}, column {column}: {message}"),
            )
        })?;
    }
    let set = &rulebook.set;
    let invalid = |message| Err(Diagnostic::new(DiagnosticKind::Invalid, message));
    // A link keeps its switches when the target changes, so another family's rule is no fault.
    let of_any_family = LazyCell::new(rules);
    for id in request.disabled_rules.iter().chain(&request.enabled_rules) {
        match set.find(id) {
            Some(rule) if set.rule(rule).required && request.disabled_rules.contains(id) => {
                return invalid(format!("the rule {id} is required: without it some code could not be lowered"));
            }
            Some(_) => {}
            None if of_any_family.iter().any(|rule| rule.id == *id) => {}
            None => {
                let start: String = id.chars().take(100).collect();
                let ids = set.rules().iter().map(|rule| &rule.id).chain(of_any_family.iter().map(|rule| &rule.id));
                let nearest = ids.min_by_key(|known| strsim::levenshtein(known, &start));
                return invalid(format!(
                    "there is no rule {start}; the nearest is {}",
                    nearest.map_or("", String::as_str)
                ));
            }
        }
    }
    let is_on = |rule: &Rule| {
        !request.disabled_rules.contains(&rule.id)
            && (request.enabled_rules.contains(&rule.id) || rule.on_by_default && request.opt_level != Some(0))
    };
    let switches = Switches::new(set, is_on);
    Ok((rulebook, switches))
}
