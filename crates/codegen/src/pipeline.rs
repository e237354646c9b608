//! The stages that a function goes through, from its IR to its lines of assembly.

use crate::build::{Input, MAX_FRAME_BYTES};
use crate::emit::Emitter;
use crate::explain::{Explanation, explain};
use crate::listing::{Listed, Listing};
use crate::mir::{self, Operand};
use crate::rewrite::{Lowering, Settings, demand, fold, lanes, passes};
use crate::target::Target;
use crate::{allocate, build, data, layout, legalise, schedule};
use whyasm_ir::{Body, Diagnostic, DiagnosticKind, Function, Symbol};
use whyasm_rules::PassRule;

/// The stages that work on the value graph, in order.
const GRAPH_STAGES: [fn(&mut Lowering); 4] =
    [|cx| cx.combine(), |cx| cx.legalise(), |cx| cx.select(), |cx| cx.target.refine(cx)];

pub(crate) fn pass_rules() -> impl Iterator<Item = &'static PassRule> {
    let shared =
        [fold::RULES, demand::RULES, lanes::RULES, passes::RULES, legalise::RULES, allocate::RULES, layout::RULES];
    build::pass_rules().chain(shared.into_iter().flatten().copied())
}

/// A function's definition.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub symbol: &'a Symbol,
    pub function: &'a Function,
    pub body: &'a Body,
    /// Its number among the module's definitions.
    pub number: usize,
}

pub struct Lowered {
    /// The line of its label.
    pub line: u32,
    pub instructions: Vec<Listed>,
    /// Empty unless the settings ask for it.
    pub explanation: Explanation,
}

/// Lowers a function and appends it to the listing. On a fault, nothing is appended.
pub fn lower(
    target: &dyn Target,
    settings: Settings,
    input: Input,
    definition: Definition,
    listing: &mut Listing,
) -> Result<Lowered, Diagnostic> {
    let mut cx = Lowering::new(target, settings, definition.number);
    let place = |fault: Diagnostic, origin: Option<u32>| {
        fault.at(origin.map_or(definition.symbol.span, |index| definition.body.insts[index as usize].span))
    };
    let internal = |message| Diagnostic::new(DiagnosticKind::Internal, message);
    let check = |cx: &mut Lowering| cx.failure.take().map_or(Ok(()), |(fault, origin)| Err(place(fault, origin)));

    let built = build::build(&mut cx, input, definition.function, definition.body);
    check(&mut cx)?;
    built.map_err(|fault| place(fault, None))?;
    for stage in GRAPH_STAGES {
        stage(&mut cx);
        check(&mut cx)?;
    }
    let order = schedule::schedule(&mut cx);
    let mut emitter = Emitter::new(&cx.graph, target);
    emitter.emit(&order).map_err(|(message, node)| place(internal(message), cx.graph.source(node).origin))?;
    let Emitter { mut function, holders, .. } = emitter;
    allocate::allocate(&mut cx, &mut function, &holders).map_err(|message| place(internal(message), None))?;
    if function.slots.iter().fold(0u64, |total, slot| total.saturating_add(slot.bytes).saturating_add(slot.align))
        > MAX_FRAME_BYTES
    {
        return Err(place(
            Diagnostic::new(DiagnosticKind::Limit, format!("a stack frame has at most {MAX_FRAME_BYTES} bytes")),
            None,
        ));
    }
    target.finish(&mut cx, &mut function);
    check(&mut cx)?;

    let line = print(&mut cx, &function, definition, listing);
    let instructions = std::mem::take(&mut listing.instructions);
    let explanation = if settings.explain { explain(&mut cx, &instructions) } else { Explanation::default() };
    Ok(Lowered { line, instructions, explanation })
}

/// Returns the line of the function's label.
fn print(cx: &mut Lowering, function: &mir::Function, definition: Definition, listing: &mut Listing) -> u32 {
    let Definition { symbol, number, .. } = definition;
    let operands = function.blocks.iter().flat_map(|block| &block.insts).flat_map(|inst| &inst.operands);
    let mut used: Vec<u32> = operands
        .filter_map(|operand| if let Operand::Symbol(symbol, _) = *operand { Some(symbol) } else { None })
        .collect();
    used.sort_unstable();
    used.dedup();
    for (index, entry) in used.into_iter().filter_map(|index| Some((index, cx.graph.pool.get(&index)?))) {
        data::print_pool_entry(listing, &function.symbols[index as usize], entry);
    }

    let name = data::symbol_name(symbol);
    data::enter_section(listing, symbol, "text");
    data::print_linkage(listing, symbol, &name);
    listing.line(format_args!("\t.p2align\t{}", symbol.align.unwrap_or(1).max(16).ilog2()));
    listing.line(format_args!("\t.type\t{name},@function"));
    let line = listing.lines;
    listing.line(format_args!("{name}:"));
    listing.comment(format_args!("@{name}"));
    listing.unwinds =
        definition.function.attribute("nounwind").is_none() || definition.function.attribute("uwtable").is_some();
    if listing.unwinds {
        listing.line(format_args!("\t.cfi_startproc"));
    }
    cx.target.print(cx, function, listing);
    listing.line(format_args!(".Lfunc_end{number}:"));
    listing.line(format_args!("\t.size\t{name}, .Lfunc_end{number}-{name}"));
    if listing.unwinds {
        listing.line(format_args!("\t.cfi_endproc"));
    }
    line
}
