//! `whyasm cost`: what is printed, and the exit status.

use crate::arguments::{CostOptions, Options};
use crate::{BAD_USAGE, complain, input, named, other_assembly, render, write};
use std::fmt::Write;
use whyasm_core::FunctionCost;

pub fn run(options: &Options, own: &CostOptions, as_json: bool) -> Result<u8, String> {
    let given = other_assembly(options, &own.asm)?;
    let (request, carried) = input(options, false)?;
    if given.is_none() && carried.is_some() {
        eprintln!("note: estimating the assembly that the link carries");
    }
    let estimate = whyasm_core::estimate(&request, given.or(carried).as_deref(), own.model.as_deref());
    complain(&estimate.diagnostics, options, &request);
    let lines =
        |function: &FunctionCost| function.to_string() + &if own.details { details(function) } else { String::new() };
    let text = if as_json { render::json(&estimate) } else { estimate.functions.iter().map(lines).collect() };
    write(named(&options.output), &text)?;
    let has_failed = estimate.diagnostics.iter().any(|diagnostic| diagnostic.is_error())
        || estimate.functions.iter().any(|function| function.refusal.is_some());
    Ok(if estimate.bad_request { BAD_USAGE } else { has_failed.into() })
}

/// A star marks the instructions of the chain that is named, and those at the ends of a stall.
fn details(function: &FunctionCost) -> String {
    let mut text = String::new();
    for stretch in &function.stretches {
        _ = writeln!(text, "\n  {}:", stretch.label.as_ref().unwrap_or(&function.name));
        for step in &stretch.steps {
            let timing = &function.instructions[step.instruction];
            _ = writeln!(text, "  {} {:44} {timing}", if step.is_critical { '*' } else { ' ' }, timing.text);
        }
        for bound in &stretch.bounds {
            _ = writeln!(text, "  {:>7.2}  {}", bound.cycles, bound.cause);
        }
        text.push('\n');
    }
    text
}
