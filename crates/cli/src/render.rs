//! A report as text for a terminal.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::fmt::Write;
use whyasm_core::{Diagnostic, Program, Report, RuleInfo, Span};
use whyasm_ir::DebugInfo;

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

/// Each at the line of the program that its IR was made of, or else in that IR.
pub fn of_program(found: &[Diagnostic], path: &str, program: &str, ir: &str) -> String {
    let DebugInfo { file, places, .. } = if found.is_empty() { DebugInfo::default() } else { DebugInfo::read(ir) };
    let in_program = |span: Span| {
        let place = places.get(places.partition_point(|place| place.span.end <= span.start))?;
        let is_its = place.span.start < span.end && place.file == file;
        let start: usize = program.split_inclusive('\n').take(place.line as usize - 1).map(str::len).sum();
        let line = program[start..].lines().next().filter(|_| is_its)?.trim_end();
        Some(Span { start: (start + line.len() - line.trim_start().len()) as u32, end: (start + line.len()) as u32 })
    };
    let one = |diagnostic: &Diagnostic| match diagnostic.span.and_then(in_program) {
        Some(span) => diagnostics(&[Diagnostic { span: Some(span), ..diagnostic.clone() }], path, program),
        None => diagnostics(std::slice::from_ref(diagnostic), &format!("<the IR of {path}>"), ir),
    };
    found.iter().map(one).collect()
}

/// The assembly with each instruction's reason, a caption above each run that serves one purpose, and the line of the
/// source wherever that changes.
pub fn with_reasons(report: &Report, program: Option<&Program>) -> String {
    let written: Vec<_> = program.iter().flat_map(|program| program.text.lines()).collect();
    let mut shown = None;
    let (mut instructions, mut caption, mut text) = (report.instructions.iter().peekable(), "", String::new());
    for (line, number) in report.assembly.lines().zip(0..) {
        match instructions.next_if(|instruction| instruction.line == number) {
            Some(instruction) => {
                let own = instruction.origins.iter().rev().find_map(|&origin| report.source_line(origin));
                if let Some(own) = own.filter(|it| shown.replace((&it.file, it.line)) != Some((&it.file, it.line))) {
                    let code = written.get(own.line as usize).filter(|_| own.file == report.source_file);
                    let code = code.map(|code| format!(": {}", code.trim())).unwrap_or_default();
                    comment(report, line, &["-- ", &own.file, &format!(":{}{code}", own.line + 1)], &mut text);
                }
                if std::mem::replace(&mut caption, &instruction.caption) != caption && !caption.is_empty() {
                    comment(report, line, &["== ", caption], &mut text);
                }
                if !instruction.why.is_empty() {
                    comment(report, line, &[&instruction.why], &mut text);
                }
            }
            None if line.contains(':') => (caption, shown) = ("", None),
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
