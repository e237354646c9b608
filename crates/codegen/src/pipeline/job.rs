//! The driver: it takes functions through a family's passes.

use super::print::{Printed, print};
use super::{Code, Pass, Step};
use crate::build::{self, Input};
use crate::context::Context;
use crate::emit::Emitter;
use crate::explain::{Explanation, explain};
use crate::journal::{Failure, Journal, Question, Settings};
use crate::listing::{Listed, Listing};
use crate::reasons::Ir;
use crate::rewrite::{Builder, RuleFunction, Storage, rule_functions_of};
use crate::sections::{Content, Section};
use crate::snapshot::{Camera, Snapshot};
use crate::target::{Machinery, Target};
use crate::{mir, regalloc, schedule};
use whyasm_ir::{Body, Diagnostic, DiagnosticKind, Function, Symbol};
use whyasm_rules::{Decision, Outcome, RuleId, Stage};

/// Small functions go through each pass together, up to about this many instructions, while its code is in the
/// processor's cache. With more, their graphs are not.
const BATCH_INSTRUCTIONS: usize = 32;

/// A function with more instructions gives each pass's memory back, so that the next pass can have it.
const LONG_FUNCTION: usize = 2048;

/// What follows the last pass of every family.
const PRINT: (&str, &str) = ("print", "The code is printed, with the directives that an assembler needs.");

/// A function's definition.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub symbol: &'a Symbol,
    pub function: &'a Function,
    pub body: &'a Body,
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

/// The memory that passes work in. It is kept from one function to the next, and no result depends on what is in it.
#[derive(Default)]
pub struct Workspace {
    /// What the functions that are done have left.
    spare: Vec<Storage>,
    schedule: schedule::Workspace,
    pub(crate) registers: regalloc::Workspace,
}

/// A function on its way through the passes.
pub(super) struct Job<'a, T: Machinery> {
    input: Input<'a>,
    definition: Definition<'a>,
    cx: Builder<'a, T>,
    order: schedule::Schedule,
    function: mir::Function,
    code: Code<T>,
    /// Absent unless the code after each pass is asked for.
    camera: Option<Box<Camera>>,
}

/// Lowers each function in turn and appends it to the listing. One with a fault appends nothing.
pub(super) fn lower<'a, T: Machinery>(
    settings: Settings<'a>,
    input: Input<'a>,
    (definitions, functions): (&'a [(Definition<'a>, T)], &'a [RuleFunction<T>]),
    listing: &mut Listing,
    mut report: impl FnMut(Definition<'a>, Result<Lowered, Box<Refusal>>),
) -> Vec<Printed<'a, T>> {
    let (mut batch, mut size, mut workspace, mut printed) = (Vec::new(), 0, Workspace::default(), Vec::new());
    listing.explain = settings.draws();
    for (number, &(definition, ref target)) in definitions.iter().enumerate() {
        let (journal, storage) =
            (journal_for(settings, input, definition, target), workspace.spare.pop().unwrap_or_default());
        let cx = Builder::new(target, functions, journal, number, storage);
        batch.push(Job::new(input, definition, cx));
        size += definition.body.insts.len();
        if size < BATCH_INSTRUCTIONS && number + 1 < definitions.len() {
            continue;
        }
        for pass in T::PASSES {
            batch.iter_mut().filter(|job| !job.cx.has_failed()).for_each(|job| job.run(pass, &mut workspace));
        }
        for mut job in batch.drain(..) {
            let (outcome, definition, target) = (job.conclude(listing, &mut workspace), job.definition, job.cx.target);
            let (state, storage) = job.cx.into_parts();
            workspace.spare.push(storage);
            printed.extend(outcome.is_ok().then_some(Printed { definition, target, state }));
            report(definition, outcome);
        }
        size = 0;
    }
    printed
}

fn journal_for<'a>(
    settings: Settings<'a>,
    input: Input<'a>,
    Definition { function, body, .. }: Definition<'a>,
    target: &dyn Target,
) -> Journal<'a> {
    Journal::new(settings, Ir::new((input.module, function, body), input.source, settings, target.lane_word()))
}

/// What would keep a function from being lowered. Nothing is printed.
pub(super) fn first_fault<T: Machinery>(
    settings: Settings,
    input: Input,
    definition: Definition,
    target: &T,
) -> Option<Diagnostic> {
    let (settings, functions) = (Settings { explain: false, question: None, ..settings }, rule_functions_of::<T>());
    let journal = journal_for(settings, input, definition, target);
    let mut job = Job::new(input, definition, Builder::new(target, &functions, journal, 0, Storage::default()));
    let mut workspace = Workspace::default();
    T::PASSES.iter().find_map(|pass| {
        job.run(pass, &mut workspace);
        job.cx.journal.failure.take().map(|failure| failure.fault)
    })
}

impl<'a, T: Machinery> Job<'a, T> {
    fn new(input: Input<'a>, definition: Definition<'a>, cx: Builder<'a, T>) -> Self {
        let camera = matches!(cx.journal.settings.question, Some(Question::Stages)).then(Box::default);
        let (order, function, code) = Default::default();
        Self { input, definition, cx, order, function, code, camera }
    }

    fn context<'c>(
        &'c mut self,
        workspace: &'c mut Workspace,
    ) -> (Context<'c, 'a, T>, &'c mut mir::Function, &'c mut Code<T>) {
        let Builder { target, ref mut state, ref mut graph, ref mut journal, habits, number, .. } = self.cx;
        (Context { target, state, graph, journal, habits, number, workspace }, &mut self.function, &mut self.code)
    }

    fn run(&mut self, pass: &Pass<T>, workspace: &mut Workspace) {
        self.cx.journal.stage = pass.stage;
        match pass.step {
            Step::Graph(run) => run(self.cx.start_pass()),
            Step::MachineIr(run) => {
                let (mut cx, function, _) = self.context(workspace);
                run(&mut cx, function);
            }
            Step::Expand(run) => {
                let (mut cx, function, code) = self.context(workspace);
                *code = run(&mut cx, std::mem::take(function));
            }
            Step::Code(run) => {
                let (mut cx, _, code) = self.context(workspace);
                run(&mut cx, code);
            }
            Step::Change(run) => run(self, workspace),
        }
        if self.definition.body.insts.len() > LONG_FUNCTION && pass.stage >= Stage::Schedule {
            *workspace = Workspace::default();
            self.cx.release();
        }
        if let Some(camera) = self.camera.as_mut().filter(|_| !self.cx.has_failed()) {
            let code = match (&self.function.blocks[..], &self.code.blocks[..]) {
                ([], []) => camera.graph(self.cx.view(), &self.order),
                (_, []) => camera.machine(self.cx.view(), &self.function, self.cx.number),
                _ => camera.machine(self.cx.view(), &self.code, self.cx.number),
            };
            camera.keep((pass.name, pass.sentence), code, self.cx.journal.decision_count());
        }
    }

    pub(super) fn build(&mut self) {
        if let Err(fault) = build::build(&mut self.cx, self.input, self.definition.function, self.definition.body) {
            self.cx.journal.fail(fault, None);
        }
    }

    pub(super) fn schedule(&mut self, workspace: &mut Workspace) {
        self.order = schedule::schedule(&mut self.cx, &mut workspace.schedule);
    }

    pub(super) fn emit(&mut self, _: &mut Workspace) {
        let mut emitter = Emitter::new(&self.cx.graph, self.cx.target, &self.cx.state);
        let emitted = emitter.emit(&self.order);
        self.function = emitter.function;
        if let Err((message, node)) = emitted {
            self.cx.journal.fail(Diagnostic::new(DiagnosticKind::Internal, message), self.cx.graph.origin(node));
        }
    }

    fn conclude(&mut self, listing: &mut Listing, workspace: &mut Workspace) -> Result<Lowered, Box<Refusal>> {
        let (definition, module, journal) = (self.definition, self.input.module, &mut self.cx.journal);
        if let Some(failure) = journal.failure.take() {
            let Failure { fault, origin, culprits } = *failure;
            let span = origin.map_or(definition.symbol.span, |index| definition.body.insts[index as usize].span);
            let decision =
                journal.decisions.pop().filter(|last| last.outcome == Outcome::Rejected && last.picture.is_some());
            return Err(Box::new(Refusal { fault: fault.at(span), decision, culprits }));
        }
        let section = Section::of(module, listing.format, definition.symbol, Content::Code).map_err(|fault| {
            Refusal { fault: fault.at(definition.symbol.span), decision: None, culprits: Vec::new() }
        })?;
        journal.stage = Stage::Finish;
        let (mut cx, _, function) = self.context(workspace);
        listing.instructions.reserve(function.blocks.iter().map(|block| block.insts.len() + 1).sum());
        let line = print(&mut cx, function, module, definition, &section, listing);
        let stages = self.camera.take().map(|camera| self.with_listing(*camera, listing, line)).unwrap_or_default();
        let Builder { graph, journal, target, .. } = &mut self.cx;
        let explanation =
            if journal.settings.explain { explain(graph, journal, *target, listing) } else { Explanation::default() };
        listing.remarks.clear();
        let instructions = std::mem::take(&mut listing.instructions);
        Ok(Lowered { line, instructions, explanation: Explanation { stages, ..explanation } })
    }

    /// The code after each pass, and last as it was printed from this line on.
    fn with_listing(&self, mut camera: Camera, listing: &Listing, line: u32) -> Vec<Snapshot> {
        let lines = listing.text.split_inclusive('\n').skip(line as usize);
        let code = lines.take_while(|text| !text.trim_start_matches('.').starts_with("Lfunc_end")).collect();
        camera.keep(PRINT, code, self.cx.journal.decision_count());
        camera.snapshots
    }
}
