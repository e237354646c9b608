//! From a request to a report.

use crate::blame::Blame;
use crate::choice::Choice;
use crate::families::BackEnds;
use crate::inquiry::inquire;
use crate::promises::Review;
use crate::recorder::Recorder;
use crate::rulebook::configure;
use crate::{
    Language, Question, Report, Request, SourceLine, VERSION, cleanup, elsewhere, own_language, promises, question,
    run_line,
};
use whyasm_codegen::build::Input;
use whyasm_codegen::journal::{Question as Asked, Settings};
use whyasm_codegen::pipeline::{Definition, Lowered, Outcomes, Pipeline, Refusal};
use whyasm_family::definitions;
use whyasm_ir::{Arrange, DebugInfo, Diagnostic, Module, Symbol, SymbolId};

/// Lowers what can be lowered, and says what could not. The same request always gives the same report.
pub fn compile(request: &Request) -> Report {
    let back_ends = BackEnds::all();
    compile_with(&back_ends, request, |request, line_starts| {
        let Some(Question::Inquiry { name, function, at }) = &request.question else {
            return with_lines(&back_ends, request, line_starts);
        };
        let explained = Request { explain: true, brief: false, question: None, ..request.clone() };
        let report = with_lines(&back_ends, &explained, line_starts);
        Report { inquiry: inquire(&explained, line_starts, &report, (name, function.as_deref(), *at)), ..report }
    })
}

/// The same report, or nothing if it shows instructions' bytes or takes the back end of another family than the first,
/// as an inquiry may. A program that calls only this links neither.
pub fn compile_for_first_family(request: &Request) -> Option<Report> {
    if request.verify || matches!(request.question, Some(Question::Inquiry { .. })) {
        return None;
    }
    BackEnds::with_first(|back_ends| {
        compile_with(back_ends, request, |request, line_starts| with_lines(back_ends, request, line_starts))
    })
    .filter(|report| !report.options.iter().any(|option| option.name == "bytes" && option.is_on))
}

/// `answer` takes the request for the code within the text, and where the text's lines start in that.
fn compile_with(back_ends: &BackEnds, request: &Request, answer: impl Fn(&Request, &[u32]) -> Report) -> Report {
    let pasted = &request.source;
    let report = cleanup::read(request, |request, cleaned| {
        let has_reasons = request.explain && !request.brief || request.question.is_some();
        let line_starts = if has_reasons { cleanup::line_starts(pasted, cleaned) } else { Vec::new() };
        let mut report = answer(request, &line_starts);
        elsewhere::name_takers(request, &mut report, |request| as_written(back_ends, request));
        report
    });
    Report { is_program: report.diagnostics.iter().any(|it| it.message == whyasm_pasted::PROGRAM), ..report }
}

pub(crate) fn as_written(back_ends: &BackEnds, request: &Request) -> Report {
    with_lines(back_ends, request, &[])
}

fn with_lines(back_ends: &BackEnds, request: &Request, line_starts: &[u32]) -> Report {
    let mut report = Report { version: VERSION.to_owned(), ..Report::default() };
    if let Err(fault) = fill(back_ends, request, line_starts, &mut report) {
        report.diagnostics.push(fault);
    }
    report.diagnostics.arrange_by_key(|diagnostic| diagnostic.span);
    report
}

/// The report as far as it goes before any IR is lowered: the code within the text, its language and its family.
pub fn read(request: &Request) -> Report {
    cleanup::read(request, |request, _| {
        // The faults of another language show only as it is transcribed.
        if request.language() != Language::Ir {
            return as_written(&BackEnds::all(), request);
        }
        let mut report = Report { version: VERSION.to_owned(), ..Report::default() };
        let fault = choose(request, &mut report).err();
        report.diagnostics.extend(fault);
        report
    })
}

/// Reads the module, and settles its target.
pub(crate) fn choose(request: &Request, report: &mut Report) -> Result<(Module, Choice), Diagnostic> {
    let choice = Choice::of_request(request).inspect_err(|_| report.bad_request = true)?;
    report.language = request.language();
    run_line::offer(request, report)?;
    own_language::check_pass(request, report.language)?;
    let (module, diagnostics) = whyasm_ir::parse(&own_language::ir_within(&request.source, report.language));
    // The IR within machine IR is read only for its target.
    report.diagnostics.extend(diagnostics.into_iter().filter(|_| report.language == Language::Ir));
    let choice = settle(choice, &request.source, &module, report)?;
    Ok((module, choice))
}

/// Fails with a fault that stops the whole module.
fn fill(back_ends: &BackEnds, request: &Request, line_starts: &[u32], report: &mut Report) -> Result<(), Diagnostic> {
    let (module, choice) = choose(request, report)?;
    let back_end = back_ends.of(choice.family)?;
    let (rulebook, switches) = configure(back_ends, request, choice.family, report).inspect_err(|_| {
        report.bad_request = true;
        report.diagnostics.clear();
    })?;
    let functions = || definitions(&module).map(|(_, function)| Some(function));
    let pipeline = back_end.pipeline(&choice.flags, &module);
    let is_accepted = |(symbol, function)| pipeline.accepts(symbol).then_some(Some(function));
    let accepted = definitions(&module).find_map(is_accepted);
    let machine = choice.machine(&module, accepted.or(functions().next()).flatten());
    (report.target, report.features, report.options) = (machine.title, machine.features, machine.options);
    report.llc_flags = choice.llc_flags(request, &module);
    let variants;
    let question = match &request.question {
        Some(Question::WhyNot { rule, at }) => {
            let origin = functions().find_map(|function| question::instruction_at(function?.body.as_ref()?, *at));
            let (Some(rule), Some(origin)) = (rulebook.set.find(rule), origin) else { return Ok(()) };
            variants = rulebook.set.variants_of(rule);
            Some(Asked::WhyNot { variants: &variants, origin: Some(origin) })
        }
        stages => stages.as_ref().map(|_| Asked::Stages),
    };
    let explain = request.explain || question.is_some();
    let is_brief = request.brief && question.is_none();
    let debug = if explain && !is_brief { DebugInfo::read(&request.source) } else { DebugInfo::default() };
    report.source_file = whyasm_ir::unescaped(debug.file);
    report.source_lines = debug.places.iter().map(SourceLine::of).collect();
    let settings = Settings {
        rulebook: &rulebook,
        switches: &switches,
        explain,
        is_brief,
        checker: back_ends.checker.filter(|_| request.verify),
        line_starts,
        variables: &debug.variables,
        most_registers: request.most_registers(),
        question,
    };
    if report.language != Language::Ir {
        return own_language::transcribe(request, &choice, back_end, &module, settings, report);
    }
    let input = Input { module: &module, source: &request.source };
    lower_module(&choice, &*pipeline, settings, input, request.question.as_ref(), report)
}

/// Where the target cannot be had, the report still names its family, and the preset to take instead.
fn settle(asked: Choice, source: &str, module: &Module, report: &mut Report) -> Result<Choice, Diagnostic> {
    let offer = |choice: &Choice| choice.stand_in(module).map(str::to_owned);
    let choice =
        asked.clone().with_family_of(source, module).inspect_err(|_| report.other_targets.extend(offer(&asked)))?;
    report.family = choice.family.name().to_owned();
    choice.clone().settled(module, &mut report.diagnostics).inspect_err(|_| report.other_targets.extend(offer(&choice)))
}

fn in_source_order(module: &Module) -> Vec<(SymbolId, &Symbol)> {
    let mut symbols: Vec<_> = (0..).map(SymbolId).zip(&module.symbols).collect();
    symbols.arrange_by_key(|(_, symbol)| symbol.span);
    symbols
}

fn lower_module(
    choice: &Choice,
    pipeline: &dyn Pipeline,
    settings: Settings,
    input: Input,
    question: Option<&Question>,
    report: &mut Report,
) -> Result<(), Diagnostic> {
    let mut symbols = in_source_order(input.module);
    for (what, spans) in
        [("`module asm`", &input.module.inline_assembly), ("an `ifunc`", &input.module.indirect_functions)]
    {
        let refusal = |&span| Diagnostic::unsupported(what).at(span);
        report.diagnostics.extend(spans.iter().map(refusal));
    }
    let Review { mut refusals, diagnostics, .. } = promises::review(choice, input)?;
    report.diagnostics.extend(diagnostics);
    symbols.retain(|(id, symbol)| {
        let refusal = refusals.remove(id).map(|fault| report.diagnostics.push(fault.within(&symbol.name)));
        refusal.is_none()
    });
    let symbols: Vec<&Symbol> = symbols.into_iter().map(|(_, symbol)| symbol).collect();
    let (recorder, blame) = (Recorder::new(settings), Blame::new(pipeline, settings, input));
    let mut taker = Taker { report, recorder, blame, settings, source: input.source, question };
    let assembly = pipeline.lower(settings, input, &symbols, &mut taker)?;
    report.diagnostics.extend(assembly.faults);
    (report.assembly, report.comment_mark) = (assembly.text, assembly.comment_mark.to_owned());
    Ok(())
}

/// Takes each function's outcome into the report.
struct Taker<'a> {
    report: &'a mut Report,
    recorder: Recorder<'a>,
    blame: Blame<'a>,
    settings: Settings<'a>,
    source: &'a str,
    question: Option<&'a Question>,
}

impl Outcomes for Taker<'_> {
    fn wants(&self, Definition { symbol, body, .. }: Definition) -> bool {
        self.question.is_none_or(|question| question.concerns(symbol, body))
    }

    fn take(&mut self, definition: Definition, outcome: Result<Lowered, Box<Refusal>>) {
        let Self { report, recorder, blame, settings, source, question } = self;
        match outcome {
            Ok(lowered) => add_function(report, recorder, (*settings, *question), source, definition, lowered),
            Err(mut refusal) => {
                report.rule_fault = report.rule_fault.take().or_else(|| blame.rule_fault(definition, &mut refusal));
                let span = refusal.fault.span;
                let index = refusal.decision.map(|last| recorder.decision(report, last, Default::default(), span));
                report.refusals.extend(index);
                report.diagnostics.push(refusal.fault.within(&definition.symbol.name));
            }
        }
    }
}

/// Adds a function to the report, with the answer to the request's question.
fn add_function(
    report: &mut Report,
    recorder: &mut Recorder,
    (settings, question): (Settings, Option<&Question>),
    source: &str,
    definition: Definition,
    mut lowered: Lowered,
) {
    let (stages, miss) = (std::mem::take(&mut lowered.explanation.stages), lowered.explanation.closest_misses.pop());
    recorder.function(report, definition, lowered);
    let (insts, name) = (&definition.body.insts, definition.symbol.span.start as usize);
    match question {
        Some(Question::Stages { .. }) => {
            let start = source[..name].rfind("define").unwrap_or(name);
            let end = insts.last().map_or(name, |last| last.span.end as usize);
            report.stages = question::stages(report, &format!("{}\n}}\n", &source[start..end]), stages);
        }
        Some(Question::WhyNot { rule, at }) => {
            let (set, miss) = (&settings.rulebook.set, miss.map(|(stop, code)| (stop.miss, code)));
            let asked = set.find(rule).zip(question::instruction_at(definition.body, *at));
            report.why_not =
                asked.map(|(rule, at)| question::why_not(report, set.rule(rule), insts[at as usize].span, miss));
        }
        _ => {}
    }
}
