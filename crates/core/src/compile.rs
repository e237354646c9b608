//! From a request to a report.

use crate::choice::Choice;
use crate::family::definitions;
use crate::rulebook::{configure, rule_info};
use crate::{Decision, FunctionReport, Guard, Instruction, Language, Outcome, Report, Request, VERSION, pasted};
use std::collections::HashMap;
use whyasm_codegen::build::Input;
use whyasm_codegen::data::DataPrinter;
use whyasm_codegen::listing::Listing;
use whyasm_codegen::pipeline::{Definition, Lowered, lower};
use whyasm_codegen::rewrite::Settings;
use whyasm_ir::{Diagnostic, Function, Linkage, Module, Span, Symbol, SymbolKind};
use whyasm_rules::{RuleId, RuleSet};

/// Lowers what can be lowered, and says what could not. The same request always gives the same report.
pub fn compile(request: &Request) -> Report {
    let mut report = Report { version: VERSION.to_owned(), ..Report::default() };
    if let Err(fault) = fill(request, &mut report) {
        report.diagnostics.push(fault);
    }
    report.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    report
}

/// Fails with a fault that stops the whole module.
fn fill(request: &Request, report: &mut Report) -> Result<(), Diagnostic> {
    let choice = Choice::of_request(request).inspect_err(|_| report.bad_request = true)?;
    report.language = request.language();
    pasted::check_pass(request, report.language)?;
    let (module, mut diagnostics) = whyasm_ir::parse(&pasted::ir_within(&request.source, report.language));
    // The IR within machine IR is read only for its target.
    diagnostics.retain(|_| report.language == Language::Ir);
    let choice = choice.for_module(&request.source, &module, &mut diagnostics);
    report.diagnostics = diagnostics;
    let choice = choice?;
    let (rulebook, switches) = configure(request, choice.family).inspect_err(|_| {
        report.bad_request = true;
        report.diagnostics.clear();
    })?;
    report.family = choice.family.name().to_owned();
    let functions = || definitions(&module).map(|(_, function)| Some(function));
    let accepted = functions().find(|&function| choice.machine(function).back_end(function).is_ok());
    report.target = choice.machine(accepted.or(functions().next()).flatten()).describe();
    let settings =
        Settings { rulebook: &rulebook, switches: &switches, explain: request.explain, verify: request.verify };
    if report.language != Language::Ir {
        return pasted::transcribe(request, &choice, &module, settings, report);
    }
    lower_module(&choice, settings, Input { module: &module, source: &request.source }, report)
}

fn in_source_order(module: &Module) -> Vec<&Symbol> {
    let mut symbols: Vec<&Symbol> = module.symbols.iter().collect();
    symbols.sort_by_key(|symbol| symbol.span);
    symbols
}

fn lower_module(choice: &Choice, settings: Settings, input: Input, report: &mut Report) -> Result<(), Diagnostic> {
    let (symbols, plain) = (in_source_order(input.module), choice.machine(None).back_end(None)?);
    let mut listing = Listing::new(plain.comment_mark());
    let mut rule_numbers = HashMap::new();
    report.comment_mark = plain.comment_mark().to_owned();
    for (what, spans) in
        [("`module asm`", &input.module.inline_assembly), ("an `ifunc`", &input.module.indirect_functions)]
    {
        let refusal = |&span| Diagnostic::unsupported(what).at(span);
        report.diagnostics.extend(spans.iter().map(refusal));
    }

    let mut defined = Vec::new();
    for symbol in symbols.iter().copied().filter(|symbol| symbol.linkage != Linkage::AvailableExternally) {
        let SymbolKind::Function(function @ Function { body: Some(body), .. }) = &symbol.kind else { continue };
        match choice.machine(Some(function)).back_end(Some(function)) {
            Ok(target) => defined.push((symbol, function, body, target)),
            Err(fault) => report.diagnostics.push(fault.at(symbol.span).within(&symbol.name)),
        }
    }
    let definitions: Vec<_> = defined
        .iter()
        .map(|(symbol, function, body, target)| Definition { symbol, function, body, target: &**target })
        .collect();
    if !symbols.is_empty() {
        plain.begin_file(&mut listing);
    }
    lower(settings, input, &definitions, &mut listing, |definition, outcome| match outcome {
        Ok(lowered) => add_function(report, &settings.rulebook.set, &mut rule_numbers, definition, lowered),
        Err(fault) => report.diagnostics.push(fault.within(&definition.symbol.name)),
    });
    let data = DataPrinter { module: input.module, layout: plain.data_layout() };
    for symbol in symbols.into_iter().filter(|symbol| plain.prints_variables(symbol.address_space)) {
        report
            .diagnostics
            .extend(data.print(&mut listing, symbol).err().map(|fault| fault.at(symbol.span).within(&symbol.name)));
    }
    if listing.lines > 0 {
        listing.section(".section\t\".note.GNU-stack\",\"\",@progbits");
        plain.end_file(&mut listing);
    }
    report.assembly = listing.text;
    Ok(())
}

/// `rule_numbers` gives the place in the report of each rule that it names already.
fn add_function(
    report: &mut Report,
    rules: &RuleSet,
    rule_numbers: &mut HashMap<RuleId, u32>,
    definition: Definition,
    lowered: Lowered,
) {
    let Lowered { line, instructions, explanation } = lowered;
    let first = report.decisions.len() as u32;
    let numbered = |indices: Vec<u32>| indices.into_iter().map(|index| first + index).collect();
    let span = |origin: u32| definition.body.insts[origin as usize].span;

    for with_code in explanation.decisions {
        let origin = with_code.0.origin.map(span);
        add_decision(report, rules, rule_numbers, with_code, origin);
    }
    report.instructions.extend(instructions.iter().zip(explanation.instructions).map(|(listed, behind)| Instruction {
        line: listed.line,
        description: listed.description.to_owned(),
        origins: behind.origins.into_iter().map(span).collect(),
        made_by: behind.made_by.map(|index| first + index),
        decisions: numbered(behind.decisions),
    }));
    let (name, span) = (definition.symbol.name.clone(), definition.symbol.span);
    report.functions.push(FunctionReport {
        name,
        span,
        line,
        instruction_count: instructions.len() as u32,
        decisions: numbered(explanation.leftover),
    });
}

pub(crate) fn add_decision(
    report: &mut Report,
    rules: &RuleSet,
    rule_numbers: &mut HashMap<RuleId, u32>,
    (decision, before, after): (whyasm_rules::Decision, String, String),
    origin: Option<Span>,
) {
    let rule = *rule_numbers.entry(decision.rule).or_insert_with(|| {
        report.rules.push(rule_info(rules.rule(decision.rule)));
        report.rules.len() as u32 - 1
    });
    let (outcome, reason) = match decision.outcome {
        whyasm_rules::Outcome::Rejected => (Outcome::Rejected, decision.reason),
        whyasm_rules::Outcome::Off => (Outcome::Off, "it would have fired, but is switched off".to_owned()),
        whyasm_rules::Outcome::Outranked(by) => (Outcome::Outranked, format!("{} comes first", rules.rule(by).id)),
        whyasm_rules::Outcome::Fired if !decision.reason.is_empty() => (Outcome::Fired, decision.reason),
        whyasm_rules::Outcome::Fired if !before.is_empty() && !after.is_empty() => {
            (Outcome::Fired, format!("{before} becomes {after}"))
        }
        whyasm_rules::Outcome::Fired => (Outcome::Fired, rules.rule(decision.rule).sentence.clone()),
    };
    let guards = decision
        .guards
        .into_iter()
        .map(|guard| Guard { condition: guard.condition, passed: guard.passed, values: guard.values })
        .collect();
    let (stage, origins) = (decision.stage.name().to_owned(), Vec::from_iter(origin));
    report.decisions.push(Decision { rule, stage, outcome, reason, guards, origins, before, after });
}
