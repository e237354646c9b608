//! `--why-not`: its question, and its answer as text for a terminal.

use crate::arguments::{Options, Place};
use std::fmt::Write;
use whyasm_core::{Candidate, Inquiry, Question, Reach, Report, Request, Standing};
use whyasm_ir::DebugInfo;

const MAX_LINES: usize = 10;

pub fn question(options: &Options, request: &Request) -> Option<Question> {
    let source = &request.source;
    let (function, at) = match &options.at {
        // A line of C may be many instructions. The last that gives a value stands for it.
        Some(Place::Line(number)) if crate::is_made(request) => {
            let DebugInfo { file, places, .. } = DebugInfo::read(source);
            let on_line = || places.iter().rev().filter(|it| it.line as usize == number.get() && it.file == file);
            let last = on_line().find(|place| place.span.text(source).starts_with('%')).or(on_line().next());
            (None, Some(last.map_or(source.len() as u32, |place| place.span.start)))
        }
        Some(Place::Function(name)) => (Some(name.clone()), None),
        Some(Place::Line(number)) => {
            let start: usize = source.split_inclusive('\n').take(number.get() - 1).map(str::len).sum();
            let line = source[start..].lines().next().unwrap_or_default();
            (None, Some((start + line.len() - line.trim_start().len()) as u32))
        }
        None => (None, None),
    };
    Some(Question::Inquiry { name: options.why_not.clone()?, function, at })
}

/// Fails if `--at` names nothing that was lowered.
pub fn answer(options: &Options, request: &Request, report: &Report) -> Result<String, String> {
    let inquiry = match (&options.at, &report.inquiry) {
        (Some(Place::Line(number)), None | Some(Inquiry { at: None, .. })) => {
            return Err(format!("line {number} starts no instruction that was lowered"));
        }
        (Some(Place::Function(name)), None) => return Err(format!("no function @{name} was lowered")),
        (None, None) => return Ok("No function of LLVM IR was lowered, so no rule was tried.\n".to_owned()),
        (_, Some(inquiry)) => inquiry,
    };
    let mut text = format!("{}\n", inquiry.answer);
    if !inquiry.description.is_empty() {
        _ = writeln!(text, "The instruction: {}", inquiry.description);
    }
    let lines: Vec<_> = report.assembly.lines().collect();
    for line in inquiry.found.iter().take(MAX_LINES).map(|&index| report.instructions[index as usize].line as usize) {
        let words: Vec<_> = lines[line].split_whitespace().collect();
        _ = writeln!(text, "  line {} of the assembly: {}", line + 1, words.join(" "));
    }
    let flags = inquiry.targets.iter().map(|id| format!("--target {id}"));
    let flags: Vec<_> = flags.chain(inquiry.feature.iter().map(|name| format!("-mattr=+{name}"))).collect();
    if !flags.is_empty() {
        _ = writeln!(text, "It is there with {}.", flags.join(", or "));
    }
    if !inquiry.similar.is_empty() {
        _ = writeln!(text, "Names like it: {}.", inquiry.similar.join(", "));
    }
    let is_tried = |candidate: &&Candidate| candidate.origin.is_some() || candidate.stop.reach != Reach::Untried;
    let shown = inquiry.candidates.iter().filter(is_tried).count().max(MAX_LINES);
    text.extend(inquiry.candidates.iter().take(shown).map(|candidate| stop(candidate, request, report)));
    if let Some(rest) = inquiry.candidates.get(shown..).filter(|rest| !rest.is_empty()) {
        let ids: Vec<_> = rest.iter().map(|candidate| candidate.rule.id.as_str()).collect();
        _ = writeln!(text, "\nNot tried either: {}.", ids.join(", "));
    }
    if let Some(skeleton) = inquiry.skeleton.as_ref().filter(|_| inquiry.standing == Standing::NoRule) {
        _ = write!(text, "\nTo start one, save this and give it to --rules:\n\n{skeleton}");
        if inquiry.at.is_none() {
            text.push_str("\nWith --at LINE, its pattern is written for that line of IR.\n");
        }
    }
    Ok(text)
}

fn stop(Candidate { rule, origin, by_way_of, stop, .. }: &Candidate, request: &Request, report: &Report) -> String {
    let source = &request.source;
    let mut text = format!("\n{} {}: {}\n", stop.reach.name(), rule.id, stop.reason);
    if let Some((span, before)) = origin.and_then(|span| Some((span, source.get(..span.start as usize)?))) {
        let ir = source[span.start as usize..].lines().next().unwrap_or_default();
        _ = match report.source_line(span).filter(|_| crate::is_made(request)) {
            Some(own) => writeln!(text, "  at {}:{}: {}", own.file, own.line + 1, ir.trim_end()),
            None => writeln!(text, "  at line {}: {}", before.matches('\n').count() + 1, ir.trim_end()),
        };
    }
    let way = by_way_of.as_ref().map(|operation| format!(" It builds the `{operation}` that another rule needs."));
    _ = writeln!(text, "  {}{}", rule.sentence, way.unwrap_or_default());
    text
}
