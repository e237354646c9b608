//! Small reports for tests of how the page orders and finds things, whatever the engine's rules are today.

use whyasm_core::{Decision, FunctionReport, Guard, Instruction, Outcome, Report, RuleInfo, Span};

use crate::answer::Answer;
use crate::places::Places;
use crate::shelf::Shelf;

/// A rule's ID, its outcome, and how many guards passed. IDs that start with `required` are.
pub type Sketched<'a> = (&'a str, Outcome, usize);

/// Labels start functions. Each entry of `behind` is a line of the assembly and its decisions, of which the first
/// made it.
pub fn answer(assembly: &str, behind: &[(u32, &[Sketched])]) -> Answer {
    let mut report = Report { assembly: assembly.to_owned(), ..Report::default() };
    for (text, line) in assembly.lines().zip(0..) {
        if let Some(name) = text.strip_suffix(':').filter(|name| !name.starts_with('.')) {
            let (name, span) = (name.to_owned(), Span::default());
            report.functions.push(FunctionReport {
                name,
                span,
                line,
                instruction_count: 0,
                decisions: Vec::new(),
                pictures: Vec::new(),
            });
        }
    }
    for &(line, sketches) in behind {
        let decisions: Vec<_> = sketches.iter().map(|&sketched| decide(&mut report, sketched)).collect();
        let made_by = decisions.first().copied();
        report.instructions.push(Instruction {
            line,
            description: String::new(),
            origins: Vec::new(),
            made_by,
            decisions,
            picture: None,
        });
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
        report.rules.push(RuleInfo {
            id: id.to_owned(),
            stage: String::new(),
            sentence: String::new(),
            llvm: None,
            required: id.starts_with("required"),
            on_by_default: true,
            group: None,
            source: None,
        });
        report.rules.len() - 1
    });
    report.decisions.push(Decision {
        rule: rule as u32,
        stage: String::new(),
        outcome,
        reason: String::new(),
        guards: vec![Guard { condition: String::new(), passed: true, values: Vec::new() }; passed],
        origins: Vec::new(),
        before: String::new(),
        after: String::new(),
        picture: None,
    });
    report.decisions.len() as u32 - 1
}
