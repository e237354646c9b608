//! Small reports for tests of how the page orders and finds things, whatever the engine's rules are today.

use whyasm_core::{Decision, FunctionReport, Guard, Instruction, Outcome, Report, RuleInfo};

use crate::answer::Answer;
use crate::places::Places;
use crate::shelf::Shelf;

/// A rule's ID, its outcome, and how many guards passed. IDs that start with `required` are.
pub type Sketched<'a> = (&'a str, Outcome, usize);

/// Labels start functions. Each entry of `behind` is a line of the assembly and its decisions, of which the first
/// made it.
pub fn answer(assembly: &str, behind: &[(u32, &[Sketched])]) -> Answer {
    let mut report = Report::default();
    report.assembly = assembly.to_owned();
    for (text, line) in assembly.lines().zip(0..) {
        if let Some(name) = text.strip_suffix(':').filter(|name| !name.starts_with('.')) {
            let mut function = FunctionReport::default();
            (function.name, function.line) = (name.to_owned(), line);
            report.functions.push(function);
        }
    }
    for &(line, sketches) in behind {
        let decisions: Vec<_> = sketches.iter().map(|&sketched| decide(&mut report, sketched)).collect();
        let mut instruction = Instruction::default();
        (instruction.line, instruction.made_by, instruction.decisions) = (line, decisions.first().copied(), decisions);
        report.instructions.push(instruction);
    }
    let deciding_rules = report.decisions.iter().map(|decision| decision.rule).collect();
    let (decisions, pictures) = (Shelf::of(&report.decisions), Shelf::of(&report.pictures));
    Answer {
        request: Default::default(),
        is_preview: false,
        report,
        deciding_rules,
        decisions,
        pictures,
        places: Places::new(""),
    }
}

fn decide(report: &mut Report, (id, outcome, passed): Sketched) -> u32 {
    let rule = report.rules.iter().position(|rule| rule.id == id).unwrap_or_else(|| {
        let mut rule = RuleInfo::default();
        (rule.id, rule.required, rule.on_by_default) = (id.to_owned(), id.starts_with("required"), true);
        report.rules.push(rule);
        report.rules.len() - 1
    });
    let (mut guard, mut decision) = (Guard::default(), Decision::default());
    guard.passed = true;
    (decision.rule, decision.outcome, decision.guards) = (rule as u32, outcome, vec![guard; passed]);
    report.decisions.push(decision);
    report.decisions.len() as u32 - 1
}
