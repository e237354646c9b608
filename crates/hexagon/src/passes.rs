//! The pipeline of Hexagon, and its part in the shared passes.

use crate::code::{Code, expand, frame, merge, predicate, tidy};
use crate::finish::{Finished, finish};
use crate::schedule::early;
use crate::select::{atomic, emit, functions, intrinsics, lanes, loops};
use crate::subtarget::{Builder, Context, Emitter, Subtarget};
use crate::{abi, variadic};
use whyasm_codegen::abi::VariadicList;
use whyasm_codegen::graph::{Graph, op};
use whyasm_codegen::listing::Listing;
use whyasm_codegen::mir::{Function, VRegInfo};
use whyasm_codegen::pipeline::Pass;
use whyasm_codegen::rewrite::RuleFunction;
use whyasm_codegen::target::{Intrinsic, Machinery};
use whyasm_ir::{Diagnostic, DiagnosticKind};
use whyasm_rules::Stage::{Finish, Frame, Legalise, Schedule};
use whyasm_rules::{NodeId, pass_rules};

pass_rules! {
    SHORT = optional Allocate "hexagon.allocate.short" "Registers that sub-instructions can name, r0-r7 and r16-r23, are taken before the others of their kind.";
}

#[derive(Default)]
pub struct State {
    /// The decision on the order of registers, which is shown with the first instruction.
    preference: Option<u32>,
    pub(crate) code: Code,
    pub(crate) finished: Finished,
}

impl Machinery for Subtarget {
    type State = State;

    #[rustfmt::skip]
    const PASSES: &[Pass<Self>] = &[
        Pass::BUILD,
        Pass::COMBINE,
        Pass::LEGALISE,
        Pass::on_graph(Legalise, "hardware loops", loops::run, "A loop whose number of rounds is known on entry is left to the core to count."),
        Pass::SELECT,
        Pass::SCHEDULE,
        Pass::EMIT,
        Pass::on_code(Schedule, "interleave", interleave, "Instructions that do not wait for each other are put side by side, so that they get different registers."),
        Pass::allocate(allocate),
        Pass::on_code(Frame, "frame", expand::lay_out_frame, "Each slot gets its place on the stack, and the registers to save are chosen."),
        Pass::on_code(Frame, "expand", expand::run, "Copies, spills, calls and the frame become real instructions."),
        Pass::on_code(Finish, "tidy", |cx, _| on_code(cx, tidy::run), "Needless copies are dropped, with whatever nothing reads."),
        Pass::on_code(Finish, "merge", |cx, _| on_code(cx, merge::run), "Two instructions become one where their registers have turned out to suit."),
        Pass::on_code(Finish, "predicate", |cx, _| on_code(cx, predicate::run), "A short block runs under its branch's condition, which saves the jump."),
        Pass::on_code(Finish, "packets", packets, "The blocks are put in order, and their instructions into packets of up to four."),
    ];

    fn rule_functions() -> Vec<RuleFunction<Self>> {
        functions::all()
    }

    fn variadic_list(&self) -> Option<&dyn VariadicList<Self>> {
        Some(if self.core.is_musl { &variadic::InRegisters } else { &variadic::ON_STACK })
    }

    fn intrinsic(cx: &mut Builder, call: Intrinsic) -> Option<Result<Vec<NodeId>, Diagnostic>> {
        intrinsics::build(cx.target.core.version, cx, call)
    }

    fn select(cx: &mut Builder, node: NodeId) -> Option<NodeId> {
        if cx.graph[node].op == op::ATOMIC { atomic::select(cx, node) } else { lanes::select(cx, node) }
    }

    fn emit(&self, emitter: &mut Emitter, node: NodeId) -> Result<(), String> {
        emit::emit(emitter, node)
    }

    fn register_class(&self, _: &State, graph: &Graph, node: NodeId) -> VRegInfo {
        abi::class_of(graph[node].ty)
    }

    fn print(cx: &mut Context, _: &Function, listing: &mut Listing) {
        std::mem::take(&mut cx.state.finished).print(listing);
    }
}

fn interleave(cx: &mut Context, function: &mut Function) {
    loops::set_up_after_calls(function);
    early::run(cx, function);
}

fn allocate(cx: &mut Context, function: &mut Function) {
    let next = cx.journal.decision_count();
    let fired = cx.decide(cx.attempt(&SHORT));
    cx.state.preference = (cx.journal.decision_count() > next).then_some(next);
    let file = abi::register_file(fired.is_some(), frame::needs_base(function));
    whyasm_codegen::allocate::allocate(cx, function, &file);
    if let Some(demand) = cx.target.unmet_demand(function) {
        cx.fail(DiagnosticKind::Unsupported, format!("{demand} is not supported on Hexagon"));
    }
}

fn on_code(cx: &mut Context, run: fn(&mut Context, &mut Code)) {
    let mut code = std::mem::take(&mut cx.state.code);
    run(cx, &mut code);
    cx.state.code = code;
}

fn packets(cx: &mut Context, _: &mut Function) {
    match finish(cx) {
        Ok(finished) => cx.state.finished = finished.with_first_decision(cx.state.preference),
        Err(message) => cx.fail(DiagnosticKind::Internal, message),
    }
}
