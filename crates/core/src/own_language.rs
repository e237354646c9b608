//! Input that is not IR, from the text to the report.

use crate::choice::Choice;
use crate::families::{FAMILIES, reader_of};
use crate::recorder::Recorder;
use crate::run_line::RunLine;
use crate::{FunctionReport, Instruction, Language, Outcome, Report, Request};
use std::borrow::Cow;
use whyasm_codegen::journal::Settings;
use whyasm_codegen::transcript::Transcript;
use whyasm_family::{BackEnd, fault};
use whyasm_ir::{Diagnostic, DiagnosticKind, MAX_TEXT_BYTES, Module};

/// The IR in a text. What stands before it is blanked, so that places stay true.
pub(crate) fn ir_within(source: &str, language: Language) -> Cow<'_, str> {
    let Some((_, own)) = reader_of(language) else { return source.into() };
    (own.embedded_module)(source).map(|range| " ".repeat(range.start) + &source[range]).unwrap_or_default().into()
}

/// Refuses any pass but the one that is modelled, and that one on anything but machine IR.
pub(crate) fn check_pass(request: &Request, language: Language) -> Result<(), Diagnostic> {
    let is_open = request.run_pass.is_none() && language == Language::Mir;
    let run_line = is_open.then(|| RunLine::chosen(&request.source, request.run_line)).flatten();
    let written = || run_line.as_ref().and_then(|line| line.flag("run-pass").or_else(|| line.flag("passes")));
    let Some(passes) = request.run_pass.clone().or_else(written) else { return Ok(()) };
    let modelled = FAMILIES.iter().find_map(|family| family.own_language()?.pass).unwrap_or_default();
    let message = match passes.split(',').find(|&pass| pass != modelled) {
        Some(pass) => format!("whyasm cannot run the pass `{pass}`; the one that it models is {modelled}"),
        None if language == Language::Mir => return Ok(()),
        None => format!("the pass {modelled} takes machine IR, such as the output of `llc -stop-before`"),
    };
    Err(Diagnostic { span: run_line.map(|line| line.span), ..Diagnostic::new(DiagnosticKind::Unsupported, message) })
}

pub(crate) fn transcribe(
    request: &Request,
    choice: &Choice,
    back_end: &dyn BackEnd,
    module: &Module,
    settings: Settings,
    report: &mut Report,
) -> Result<(), Diagnostic> {
    if request.source.len() > MAX_TEXT_BYTES {
        return Err(Diagnostic::new(DiagnosticKind::Limit, format!("a text has at most {MAX_TEXT_BYTES} bytes")));
    }
    let own = choice.family.own_language().filter(|own| own.language == report.language);
    let Some(transcript) = own.and_then(|_| back_end.transcribe(&request.source, &choice.flags, module, settings))
    else {
        return Err(fault(reader_of(report.language).map(|(_, own)| own.refusal).unwrap_or_default().to_owned()));
    };
    report.llc_flags.extend(own.and_then(|own| own.pass).map(|pass| format!("-run-pass={pass}")));
    add(report, transcript);
    Ok(())
}

fn add(report: &mut Report, transcript: Transcript) {
    let Transcript { settings, text, comment_mark, decisions, functions, diagnostics, .. } = transcript;
    (report.assembly, report.comment_mark) = (text, comment_mark.to_owned());
    report.diagnostics.extend(diagnostics);
    let mut recorder = Recorder::new(settings);
    for (decision, span) in decisions {
        recorder.decision(report, decision, Default::default(), Some(span));
    }
    for function in functions {
        let (name, span, line, instruction_count) =
            (function.name, function.span, function.line, function.instructions.len() as u32);
        let (decisions, pictures) = Default::default();
        report.functions.push(FunctionReport { name, span, line, instruction_count, decisions, pictures });
        for (line, known) in function.instructions.into_iter().filter(|_| settings.explain) {
            let picture = known.picture.map(|picture| recorder.picture(report, picture));
            let has_fired = |index: &u32| report.decisions[*index as usize].outcome == Outcome::Fired;
            let (story, near_misses) = known.decisions.iter().copied().partition(has_fired);
            let why = why(report, known.made_by);
            report.instructions.push(Instruction {
                line,
                description: known.description.to_owned(),
                why,
                caption: String::new(),
                story,
                near_misses,
                origins: vec![known.origin],
                made_by: known.made_by,
                decisions: known.decisions,
                picture,
            });
        }
    }
}

/// Pasted code has no IR to give it a purpose.
fn why(report: &Report, made_by: Option<u32>) -> String {
    let Some(decision) = made_by.map(|index| &report.decisions[index as usize]) else {
        return "The pasted text has this instruction, and no rule has changed it.".to_owned();
    };
    report.rules[decision.rule as usize].sentence.clone()
}
