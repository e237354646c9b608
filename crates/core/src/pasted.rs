//! Input that is not IR, from the text to the report.

use crate::choice::Choice;
use crate::family::{Machine, definitions, fault};
use crate::recorder::Recorder;
use crate::run_line::RunLine;
use crate::{FunctionReport, Instruction, Language, Report, Request};
use std::borrow::Cow;
use std::collections::HashMap;
use whyasm_amdgpu::pasted_mir;
use whyasm_codegen::rewrite::Settings;
use whyasm_codegen::transcript::Transcript;
use whyasm_ir::{Diagnostic, DiagnosticKind, MAX_TEXT_BYTES, Module};

/// The IR in a text. What stands before it is blanked, so that places stay true.
pub(crate) fn ir_within(source: &str, language: Language) -> Cow<'_, str> {
    let embedded = match language {
        Language::Ir => return source.into(),
        Language::Mir => pasted_mir::embedded_module(source),
        Language::Asm => None,
    };
    embedded.map(|range| " ".repeat(range.start) + &source[range]).unwrap_or_default().into()
}

/// Refuses any pass but the one that is modelled, and that one on anything but machine IR.
pub(crate) fn check_pass(request: &Request, language: Language) -> Result<(), Diagnostic> {
    let is_open = request.run_pass.is_none() && language == Language::Mir;
    let run_line = is_open.then(|| RunLine::chosen(&request.source, request.run_line)).flatten();
    let written = || run_line.as_ref().and_then(|line| line.flag("run-pass").or_else(|| line.flag("passes")));
    let Some(passes) = request.run_pass.clone().or_else(written) else { return Ok(()) };
    let message = match passes.split(',').find(|&pass| pass != pasted_mir::PASS) {
        Some(pass) => format!("whyasm cannot run the pass `{pass}`; the one that it models is {}", pasted_mir::PASS),
        None if language == Language::Mir => return Ok(()),
        None => format!("the pass {} takes machine IR, such as the output of `llc -stop-before`", pasted_mir::PASS),
    };
    Err(Diagnostic { span: run_line.map(|line| line.span), ..Diagnostic::new(DiagnosticKind::Unsupported, message) })
}

pub(crate) fn transcribe(
    request: &Request,
    choice: &Choice,
    module: &Module,
    settings: Settings,
    report: &mut Report,
) -> Result<(), Diagnostic> {
    if request.source.len() > MAX_TEXT_BYTES {
        return Err(Diagnostic::new(DiagnosticKind::Limit, format!("a text has at most {MAX_TEXT_BYTES} bytes")));
    }
    let transcript = match (report.language, choice.machine(None)) {
        (Language::Mir, Machine::Amdgpu(usual)) => {
            let functions: HashMap<&str, _> =
                definitions(module).map(|(symbol, found)| (&*symbol.name, found)).collect();
            let chip = |name: &str| match choice.machine(functions.get(name).copied()) {
                Machine::Amdgpu(chip) => chip,
                _ => usual,
            };
            pasted_mir::run(&request.source, &chip, settings)
        }
        (Language::Mir, _) => {
            let way = "choose a target such as gfx1010 if it is a GPU's, or else give the LLVM IR that it came from";
            return Err(fault(format!("machine IR is read only for AMDGPU: {way}")));
        }
        (_, Machine::Hexagon(core)) => whyasm_hexagon::pasted::run(&request.source, core.version, settings),
        _ => return Err(fault("assembly is read only for Hexagon: choose that target".to_owned())),
    };
    if report.language == Language::Mir {
        report.llc_flags.push(format!("-run-pass={}", pasted_mir::PASS));
    }
    add(report, transcript);
    Ok(())
}

fn add(report: &mut Report, transcript: Transcript) {
    let Transcript { settings, text, comment_mark, decisions, functions, diagnostics, .. } = transcript;
    (report.assembly, report.comment_mark) = (text, comment_mark.to_owned());
    report.diagnostics.extend(diagnostics);
    let mut recorder = Recorder::new(settings);
    for (decision, span) in decisions {
        recorder.decision(report, (decision, String::new(), String::new()), Some(span));
    }
    for function in functions {
        let (name, span, line, instruction_count) =
            (function.name, function.span, function.line, function.instructions.len() as u32);
        let (decisions, pictures) = Default::default();
        report.functions.push(FunctionReport { name, span, line, instruction_count, decisions, pictures });
        for (line, known) in function.instructions.into_iter().filter(|_| settings.explain) {
            let picture = known.picture.map(|picture| recorder.picture(report, picture));
            report.instructions.push(Instruction {
                line,
                description: known.description.to_owned(),
                origins: vec![known.origin],
                made_by: known.made_by,
                decisions: known.decisions,
                picture,
            });
        }
    }
}
