//! The stages that a function goes through, from its IR to its lines of assembly.

use crate::build::{Input, MAX_FRAME_BYTES};
use crate::emit::Emitter;
use crate::explain::{Explanation, explain};
use crate::listing::{Listed, Listing};
use crate::mir::{self, Operand};
use crate::rewrite::{Lowering, Question, Settings, demand, fold, lanes, passes};
use crate::sections::{Content, Section};
use crate::snapshot::{Camera, Snapshot};
use crate::target::Target;
use crate::{allocate, build, data, layout, legalise, schedule, symbols};
use itoa::Buffer;
use whyasm_ir::{Body, Diagnostic, DiagnosticKind, Function, Module, Symbol};
use whyasm_rules::{Decision, NodeId, Outcome, PassRule, RuleId};

/// A stage's name, what it does, and the step that it takes a function on. A fault ends the function's way.
type Row = (&'static str, &'static str, fn(&mut Job));

#[rustfmt::skip]
const STAGES: [Row; 10] = [
    ("build", "The IR becomes a graph of values. Pointers are integers, and memory is a value that effects pass on.", |job| job.build()),
    ("combine", "Constants fold and idioms are recognised, still at the IR's own types.", |job| job.cx.combine()),
    ("legalise", "Types and operations that the target lacks turn into those that it has.", |job| job.cx.legalise()),
    ("prepare", "The target studies the legal code, and reshapes it for selection.", |job| job.cx.target.prepare(&mut job.cx)),
    ("select", "Each operation is replaced with the target's instructions.", |job| job.cx.select()),
    ("refine", "The target improves the instructions' operands, such as by folding in constants and loads.", |job| job.cx.target.refine(&mut job.cx)),
    ("schedule", "The instructions of each block are put in order.", |job| job.order = schedule::schedule(&mut job.cx)),
    ("emit", "The graph becomes a list of instructions, with as many registers as it likes.", |job| job.emit()),
    ("allocate", "Each value gets a real register, with copies and spills where they are needed.", |job| job.allocate()),
    ("finish", "The frame is laid out, the last changes are made, and the code is printed.", |job| job.cx.target.finish(&mut job.cx, &mut job.function)),
];

/// Small functions go through each stage together, up to about this many instructions, while its code is in the
/// processor's cache.
const BATCH_INSTRUCTIONS: usize = 256;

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
    pub target: &'a dyn Target,
}

pub struct Lowered {
    /// The line of its label.
    pub line: u32,
    pub instructions: Vec<Listed>,
    /// Empty unless the settings ask for it.
    pub explanation: Explanation,
}

/// Why a function was not lowered.
pub struct Refusal {
    pub fault: Diagnostic,
    /// The rejection that ended its way, if that has a picture.
    pub decision: Option<Decision>,
    /// The rules that the fault names.
    pub culprits: Vec<RuleId>,
}

/// A function on its way through the stages.
struct Job<'a> {
    input: Input<'a>,
    definition: Definition<'a>,
    cx: Lowering<'a>,
    /// Each block's nodes, once they are scheduled.
    order: Vec<Vec<NodeId>>,
    function: mir::Function,
    /// Empty unless they are asked for.
    snapshots: Vec<Snapshot>,
    camera: Camera,
}

/// Lowers each function in turn and appends it to the listing. One with a fault appends nothing.
pub fn lower<'a>(
    settings: Settings<'a>,
    input: Input<'a>,
    definitions: &[Definition<'a>],
    listing: &mut Listing,
    mut report: impl FnMut(Definition<'a>, Result<Lowered, Box<Refusal>>),
) {
    let (mut batch, mut size) = (Vec::new(), 0);
    listing.explain = settings.draws();
    for (number, &definition) in definitions.iter().enumerate() {
        batch.push(Job::new(settings, input, definition, number));
        size += definition.body.insts.len();
        if size >= BATCH_INSTRUCTIONS || number + 1 == definitions.len() {
            for stage in STAGES {
                batch.iter_mut().filter(|job| job.cx.failure.is_none()).for_each(|job| job.run(stage));
            }
            batch.iter_mut().for_each(|job| report(job.definition, job.conclude(listing)));
            batch.clear();
            size = 0;
        }
    }
}

/// What would keep a function from being lowered. Nothing is printed.
pub fn first_fault<'a>(settings: Settings<'a>, input: Input<'a>, definition: Definition<'a>) -> Option<Diagnostic> {
    let mut job = Job::new(Settings { explain: false, question: None, ..settings }, input, definition, 0);
    STAGES.into_iter().find_map(|stage| {
        job.run(stage);
        job.cx.failure.take().map(|(fault, _)| fault)
    })
}

impl<'a> Job<'a> {
    fn new(settings: Settings<'a>, input: Input<'a>, definition: Definition<'a>, number: usize) -> Self {
        let cx = Lowering::new(definition.target, settings, number);
        let (order, function, snapshots, camera) = Default::default();
        Self { input, definition, cx, order, function, snapshots, camera }
    }

    fn run(&mut self, (stage, sentence, step): Row) {
        let (first, had_machine_code) = (self.cx.decision_count(), !self.function.blocks.is_empty());
        step(self);
        if matches!(self.cx.settings.question, Some(Question::Stages)) && !self.cx.has_failed() {
            let code = match self.snapshots.len() + 1 {
                // What the last stage makes is seen once it is printed.
                count if count == STAGES.len() => String::new(),
                _ if self.function.blocks.is_empty() => self.camera.graph(&self.cx, &self.order),
                _ => self.camera.machine(&self.cx, &self.function, had_machine_code),
            };
            self.snapshots.push(Snapshot { stage, sentence, code, decisions: first..self.cx.decision_count() });
        }
    }

    fn build(&mut self) {
        if let Err(fault) = build::build(&mut self.cx, self.input, self.definition.function, self.definition.body) {
            self.cx.failure.get_or_insert((fault, None));
        }
    }

    fn emit(&mut self) {
        let mut emitter = Emitter::new(&self.cx.graph, self.cx.target);
        let emitted = emitter.emit(&self.order);
        self.function = emitter.function;
        if let Err((message, node)) = emitted {
            self.cx.focus(node);
            self.cx.fail(DiagnosticKind::Internal, message);
        }
    }

    fn allocate(&mut self) {
        let allocated = self.cx.target.allocate(&mut self.cx, &mut self.function);
        let bytes = self
            .function
            .slots
            .iter()
            .fold(0u64, |total, slot| total.saturating_add(slot.bytes).saturating_add(slot.align));
        self.cx.source.origin = None;
        if let Err(message) = allocated {
            self.cx.fail(DiagnosticKind::Internal, message);
        } else if bytes > MAX_FRAME_BYTES {
            self.cx.fail(DiagnosticKind::Limit, format!("a stack frame has at most {MAX_FRAME_BYTES} bytes"));
        }
    }

    fn conclude(&mut self, listing: &mut Listing) -> Result<Lowered, Box<Refusal>> {
        let Self { cx, function, definition, snapshots, input, .. } = self;
        if let Some((fault, origin)) = cx.failure.take() {
            let span = origin.map_or(definition.symbol.span, |index| definition.body.insts[index as usize].span);
            let decision =
                cx.decisions.pop().filter(|last| last.outcome == Outcome::Rejected && last.picture.is_some());
            return Err(Box::new(Refusal {
                fault: fault.at(span),
                decision,
                culprits: std::mem::take(&mut cx.culprits),
            }));
        }
        let section = Section::of(input.module, listing.format, definition.symbol, Content::Code).map_err(|fault| {
            Refusal { fault: fault.at(definition.symbol.span), decision: None, culprits: Vec::new() }
        })?;
        listing.instructions.reserve(function.blocks.iter().map(|block| block.insts.len() + 1).sum());
        let line = print(cx, function, input.module, *definition, &section, listing);
        if let Some(last) = snapshots.last_mut() {
            let lines = listing.text.split_inclusive('\n').skip(line as usize);
            last.code = lines.take_while(|text| !text.trim_start_matches('.').starts_with("Lfunc_end")).collect();
            last.decisions.end = cx.decision_count();
        }
        let mut explanation = if cx.settings.explain { explain(cx, listing) } else { Explanation::default() };
        explanation.stages = std::mem::take(snapshots);
        listing.remarks.clear();
        Ok(Lowered { line, instructions: std::mem::take(&mut listing.instructions), explanation })
    }
}

/// Returns the line of the function's label.
fn print(
    cx: &mut Lowering,
    function: &mir::Function,
    module: &Module,
    definition: Definition,
    section: &Section,
    listing: &mut Listing,
) -> u32 {
    let symbol = definition.symbol;
    let operands = function.blocks.iter().flat_map(|block| &block.insts).flat_map(|inst| &inst.operands);
    let mut used: Vec<u32> = operands
        .filter_map(|operand| if let Operand::Symbol(symbol, _) = *operand { Some(symbol) } else { None })
        .collect();
    used.sort_unstable();
    used.dedup();
    for (index, entry) in used.into_iter().filter_map(|index| Some((index, cx.graph.pool.get(&index)?))) {
        data::print_pool_entry(listing, &function.symbols[index as usize], entry);
    }

    let name = listing.format.symbol_name(symbol);
    cx.target.print_before(&name, listing);
    section.enter(listing);
    symbols::print_linkage(listing, symbol, &name);
    listing
        .join(&["\t.p2align\t", Buffer::new().format(symbol.align.unwrap_or(1).max(cx.habits.function_align).ilog2())]);
    let is_elf = listing.format == symbols::Format::Elf;
    if is_elf {
        listing.join(&["\t.type\t", &name, ",@function"]);
    }
    let line = listing.lines;
    listing.join(&[&name, ":"]);
    listing.comment(&["@", &name].concat());
    symbols::local_alias(module, cx.habits, symbol).inspect(|alias| listing.join(&[alias, ":"]));
    let catches = !cx.graph.handlers.is_empty();
    let has = |attribute| definition.function.attribute(attribute).is_some();
    listing.unwinds = cx.habits.unwinds && (!has("nounwind") || has("uwtable") || catches);
    if listing.unwinds {
        listing.join(&["\t.cfi_startproc"]);
    }
    if catches {
        cx.graph.handlers.print_start(listing, cx.number, cx.pointer_type().bytes());
    }
    cx.target.print(cx, function, listing);
    let mut digits = Buffer::new();
    let number = digits.format(cx.number);
    if is_elf || catches {
        listing.join(&[listing.format.private(), "func_end", number, ":"]);
    }
    if is_elf {
        listing.join(&["\t.size\t", &name, ", .Lfunc_end", number, "-", &name]);
    }
    if listing.unwinds {
        listing.join(&["\t.cfi_endproc"]);
    }
    let pointer_bytes = cx.pointer_type().bytes();
    for table in cx.graph.tables.iter().filter(|table| table.is_placed) {
        // Mach-O has no relocation for a distance between two sections' private labels.
        if is_elf {
            Section::beside(symbol, Content::Constant).enter(listing);
        }
        let entry_bytes = (!cx.habits.is_position_independent).then_some(pointer_bytes);
        data::print_jump_table(listing, &function.symbols[table.symbol as usize], table, cx.number, entry_bytes);
    }
    if catches {
        cx.graph.handlers.print_table(listing, symbol, cx.number, pointer_bytes);
    }
    cx.target.print_after(&name, listing);
    line
}
