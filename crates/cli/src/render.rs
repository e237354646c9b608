//! A report as text for a terminal.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::fmt::Write;
use whyasm_core::{Diagnostic, Report, RuleInfo};

pub fn json(report: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(report).unwrap_or_default() + "\n"
}

pub fn rules(rules: &[RuleInfo], as_json: bool) -> String {
    if as_json {
        return serde_json::to_string_pretty(rules).unwrap_or_default() + "\n";
    }
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
    let line = |rule: &RuleInfo| {
        let state = [(rule.required, "required"), (rule.on_by_default, "on")]
            .iter()
            .find(|state| state.0)
            .map_or("off", |state| state.1);
        format!("{:width$}  {:8}  {state:8}  {}\n", rule.id, rule.stage, rule.sentence)
    };
    rules.iter().map(line).collect()
}

/// The diagnostics must be in source order.
pub fn diagnostics(diagnostics: &[Diagnostic], path: &str, source: &str) -> String {
    let (mut text, mut counted, mut line) = (String::new(), 0, 1);
    for diagnostic in diagnostics {
        let message = match &diagnostic.symbol {
            Some(symbol) => format!("in @{symbol}: {}", diagnostic.message),
            None => diagnostic.message.clone(),
        };
        let title = if diagnostic.is_error() {
            Level::ERROR.primary_title(message).id(diagnostic.kind.name())
        } else {
            Level::NOTE.primary_title(message)
        };
        let mut group = Group::with_title(title);
        if let Some((span, before)) = diagnostic.span.and_then(|span| Some((span, source.get(..span.start as usize)?)))
        {
            let start = before.rfind('\n').map_or(0, |end| end + 1);
            line += source[counted..start].matches('\n').count();
            counted = start;
            let shown = source[start..].lines().next().unwrap_or_default();
            let marked = (before.len() - start).min(shown.len())..(span.end as usize - start).min(shown.len());
            group = group.element(
                Snippet::source(shown).path(path).line_start(line).annotation(AnnotationKind::Primary.span(marked)),
            );
        }
        _ = writeln!(text, "{}", Renderer::plain().render(&[group]));
    }
    text
}

/// The assembly with a caption above each run of instructions that serves one purpose, and each one's reason.
pub fn with_reasons(report: &Report) -> String {
    let (mut instructions, mut caption, mut text) = (report.instructions.iter().peekable(), "", String::new());
    for (line, number) in report.assembly.lines().zip(0..) {
        match instructions.next_if(|instruction| instruction.line == number) {
            Some(instruction) => {
                if std::mem::replace(&mut caption, &instruction.caption) != caption && !caption.is_empty() {
                    comment(report, line, &["== ", caption], &mut text);
                }
                if !instruction.why.is_empty() {
                    comment(report, line, &[&instruction.why], &mut text);
                }
            }
            None if line.contains(':') => caption = "",
            None => {}
        }
        text.extend([line, "\n"]);
    }
    text
}

/// Appends a comment that stands above `line`.
fn comment(report: &Report, line: &str, pieces: &[&str], text: &mut String) {
    // YAML, and so machine IR, is indented with spaces alone.
    let indent = if line.starts_with(' ') { &line[..line.len() - line.trim_start().len()] } else { "\t" };
    text.extend([indent, &report.comment_mark, " "]);
    for &piece in pieces {
        // A name in the IR may hold a line break, which would end the comment.
        if memchr::memchr2(b'\n', b'\r', piece.as_bytes()).is_some() {
            text.push_str(&piece.replace(['\n', '\r'], " "));
        } else {
            text.push_str(piece);
        }
    }
    text.push('\n');
}

/// The assembly with each decision once: above the first instruction that it concerns, or below its function's label.
pub fn explained(report: &Report) -> String {
    let of_functions = report.functions.iter().map(|function| (function.line + 1, &function.decisions));
    let mut places: Vec<_> = of_functions
        .chain(report.instructions.iter().map(|instruction| (instruction.line, &instruction.decisions)))
        .collect();
    places.sort_by_key(|&(line, _)| line);
    let size = report.decisions.iter().fold(report.assembly.len(), |size, decision| size + 64 + decision.reason.len());
    let (mut places, mut is_shown, mut text) =
        (places.into_iter().peekable(), vec![false; report.decisions.len()], String::with_capacity(size));
    for (line, number) in report.assembly.lines().zip(0..) {
        while let Some((_, indices)) = places.next_if(|&(line, _)| line == number) {
            for &index in indices.iter().filter(|&&index| !std::mem::replace(&mut is_shown[index as usize], true)) {
                let decision = &report.decisions[index as usize];
                let id = &report.rules[decision.rule as usize].id;
                comment(report, line, &[decision.outcome.name(), " ", id, ": ", &decision.reason], &mut text);
            }
        }
        text.extend([line, "\n"]);
    }
    text
}
