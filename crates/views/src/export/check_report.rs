//! A report on another compiler's assembly, for that compiler's tracker.

use super::markdown::{block, code, link, section};
use super::{command, source_for_llvm};
use std::fmt::Write;
use whyasm_core::{Cell, Finding, Forms, Report, Request, Trace, Verdict, brief};

/// So many lanes, and so many elements behind each pointer, are shown to differ.
const MAX_SHOWN: usize = 8;

/// What is known of one function of the other assembly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evidence {
    pub verdict: Verdict,
    /// The run of the verdict's input, if it differs.
    pub trace: Option<Trace>,
    /// The verdict on whyasm's code, which the report holds.
    pub own: Option<Verdict>,
}

/// Markdown. It speaks of a fault only if a verdict is `differs`.
pub fn check_report(
    request: &Request,
    report: &Report,
    other_assembly: &str,
    evidence: &[Evidence],
    link_address: &str,
) -> String {
    let (wrong, others): (Vec<_>, Vec<_>) = evidence.iter().partition(|it| it.verdict.finding == Finding::Differs);
    let (version, target) = (&report.version, code(&report.target));
    let mut text = match (wrong.is_empty(), others.is_empty()) {
        (true, true) => format!("whyasm {version} judged no function of the code below, for {target}.\n\n"),
        (true, false) => format!(
            "whyasm {version} found no difference between the IR and the code below, for {target}. The verdicts say \
             how much was run.\n\n"
        ),
        (false, _) => format!(
            "The code below does not do what its IR says. whyasm {version} ran the IR in its interpreter, and the code \
             in its emulator for {target}, on the same input.\n\n"
        ),
    };
    text += &section(report.language.title(), "llvm", &source_for_llvm(request, report));
    let commands = format!("{} input.ll\nllc --version  # (its version goes here)", command(report));
    text += &section("The command for this target", "sh", &commands);
    text += &section("The code", "asm", other_assembly);
    for Evidence { verdict, trace, .. } in &wrong {
        let run = trace.iter().filter(|trace| trace.finding == Finding::Differs);
        let run: String = run.map(|trace| counterexample(trace, other_assembly)).collect();
        text += &section("Counterexample", "text", &format!("{verdict}\n\n{run}"));
    }
    let title = if wrong.is_empty() { "Verdicts" } else { "The other functions" };
    text += &section(title, "text", &lines(others.iter().map(|it| &it.verdict)));
    text + &own_code(report, &wrong) + &link("Open the check in whyasm", link_address)
}

fn lines<'a>(verdicts: impl Iterator<Item = &'a Verdict>) -> String {
    verdicts.map(|verdict| format!("{verdict}\n")).collect()
}

/// The verdicts are there even if they are bad, as a fault in both codes casts doubt on the judge.
fn own_code(report: &Report, wrong: &[&Evidence]) -> String {
    let verdicts = || wrong.iter().filter_map(|it| it.own.as_ref());
    match verdicts().filter(|verdict| verdict.finding == Finding::Agrees).count() {
        0 => section("The same check of whyasm's own code", "text", &lines(verdicts())),
        count => {
            let title = if count == wrong.len() { "Code that agrees, from whyasm" } else { "whyasm's own code" };
            section(title, "text", &lines(verdicts())) + &block("asm", &brief::code(&report.assembly))
        }
    }
}

/// The input, what each side makes of it, and where they part.
fn counterexample(trace: &Trace, assembly: &str) -> String {
    let mut text = String::new();
    let has_lanes = trace.steps.iter().any(|step| step.active.is_some());
    let in_lane = |lane: usize| if has_lanes { format!(" in lane {lane}") } else { String::new() };
    if !trace.parameters.is_empty() {
        _ = writeln!(text, "Input{}", in_lane(trace.results.first().map_or(0, |result| result.lane)));
    }
    for parameter in &trace.parameters {
        _ = write!(text, "  {} %{} = {}", parameter.ty, parameter.name, parameter.value);
        if let Some(memory) = parameter.memory.as_ref().filter(|memory| !memory.value.is_empty()) {
            _ = write!(text, ", which points to {} [{}]", memory.element, memory.value);
        }
        text.push('\n');
    }

    let mut outcome = String::new();
    let mut results: Vec<_> = trace.results.iter().filter(|result| result.differs).collect();
    results.dedup_by(|next, kept| (&next.interpreted, &next.emulated) == (&kept.interpreted, &kept.emulated));
    for result in results.into_iter().take(MAX_SHOWN) {
        if let (Some(wanted), Some(got)) = (&result.interpreted, &result.emulated) {
            _ = writeln!(outcome, "  the IR returns {wanted}, the code {got}{}", in_lane(result.lane));
        }
    }
    for (name, memory) in trace.parameters.iter().filter_map(|it| Some((&it.name, it.memory.as_ref()?))) {
        for Cell { index, before, interpreted, emulated, .. } in
            memory.cells.iter().filter(|cell| cell.differs).take(MAX_SHOWN)
        {
            let left = |after: &Option<Forms>| after.as_ref().unwrap_or(before).signed.clone();
            _ = writeln!(
                outcome,
                "  %{name}[{index}]: the IR leaves {}, the code {}",
                left(interpreted),
                left(emulated)
            );
        }
    }
    if !outcome.is_empty() {
        _ = write!(text, "Results\n{outcome}");
    }

    if let Some(step) = trace.astray.and_then(|index| trace.steps.get(index)) {
        text += "The code probably goes astray at\n";
        for (number, line) in (1..).zip(assembly.lines()).take(step.lines.end).skip(step.lines.start) {
            _ = writeln!(text, "  line {number}: {}", line.trim());
        }
    }
    text
}
