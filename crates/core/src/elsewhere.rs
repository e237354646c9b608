//! Tells the reader which targets take a function that belongs to another family than the chosen one.

use crate::families::FAMILIES;
use crate::{Report, Request, presets};
use std::collections::HashSet;
use whyasm_family::Family;
use whyasm_ir::{Diagnostic, DiagnosticKind};

/// The name of an intrinsic or of a calling convention hints at a family, and each of its presets is then tried.
pub(crate) fn name_takers(request: &Request, report: &mut Report, lower: impl Fn(&Request) -> Report) {
    for family in FAMILIES.iter().copied().filter(|family| family.name() != report.family) {
        let relatives =
            || presets().into_iter().filter(|preset| preset.family == family.name()).map(|preset| preset.id);
        if family.own_language().is_some_and(|own| own.language == report.language) && !report.family.is_empty() {
            report.other_targets.extend(relatives());
        }
        let mut faults: Vec<_> = report.diagnostics.iter_mut().filter(|fault| hints_at(fault, family)).collect();
        if faults.is_empty() {
            continue;
        }
        let attempt = |id: String| {
            let report = lower(&Request { explain: false, question: None, ..request.on_target(&id) });
            (id, report.functions.into_iter().map(|function| function.name).collect::<HashSet<_>>())
        };
        let attempts: Vec<_> = relatives().map(attempt).collect();
        for fault in &mut faults {
            let takers = attempts.iter().filter(|(_, lowered)| fault.symbol.iter().any(|name| lowered.contains(name)));
            let takers: Vec<_> = takers.map(|(id, _)| id.as_str()).collect();
            if !takers.is_empty() {
                fault.kind = DiagnosticKind::Target;
                fault.message += &format!(" on {}; these targets take it: {}", report.target, takers.join(", "));
            }
            for id in takers {
                if !report.other_targets.iter().any(|known| known == id) {
                    report.other_targets.push(id.to_owned());
                }
            }
        }
    }
}

fn hints_at(fault: &Diagnostic, family: &dyn Family) -> bool {
    let is_familys = |word: &str| family.serves(word) || word.eq_ignore_ascii_case(family.name());
    let mut quoted = fault.message.split('`').skip(1).step_by(2);
    fault.kind == DiagnosticKind::Unsupported && quoted.any(|name| name.split(['.', '_']).take(2).any(is_familys))
}
