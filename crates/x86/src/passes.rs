//! The pipeline of x86, and its part in the shared passes.

use crate::features::Mode;
use crate::subtarget::{Builder, Context, Emitter, Subtarget};
use crate::{abi, atomic, branch_marks, build, byte_registers, calls, emit, fold, frame, functions, intrinsics, moves};
use crate::{choices, halves, hasten, idioms, loops, peephole, print, registers, shuffle, tails, upper_halves};
use whyasm_codegen::abi::VariadicList;
use whyasm_codegen::allocate::limit::limited;
use whyasm_codegen::build::Input;
use whyasm_codegen::graph::{Atomic, Graph, op};
use whyasm_codegen::listing::Listing;
use whyasm_codegen::mir::{Function, Inst, Origin, VRegInfo};
use whyasm_codegen::pipeline::{Pass, Printed};
use whyasm_codegen::rewrite::RuleFunction;
use whyasm_codegen::target::{Intrinsic, Machinery};
use whyasm_ir::{AnnotationKind, Body, Diagnostic, DiagnosticKind, Module};
use whyasm_rules::NodeId;
use whyasm_rules::Stage::{Combine, Finish, Frame, Refine, Schedule};

/// What is found out about one function.
#[derive(Default)]
pub struct State {
    /// The positions of the IR instructions that are marked `!unpredictable`, in rising order.
    unpredictable: Vec<u32>,
    /// A choice has become a branch, and its flags are read again after it.
    pub(crate) has_flags_across_blocks: bool,
    pub(crate) extent: Option<frame::extent::Extent>,
}

impl State {
    pub(crate) fn is_unpredictable(&self, graph: &Graph, choice: NodeId) -> bool {
        self.unpredictable.binary_search(&graph.facts(choice).position).is_ok()
    }
}

impl Machinery for Subtarget {
    type State = State;
    type Instruction = Inst;

    #[rustfmt::skip]
    const PASSES: &[Pass<Self>] = &[
        Pass::BUILD,
        Pass::on_graph(Combine, "counters", loops::counters::run, "An unrolled loop's indices become sums, and it keeps one counter where it had two."),
        Pass::COMBINE,
        Pass::on_graph(Combine, "sums", idioms::sums::run, "Where only the sum of a vector's lanes is wanted, some are added up on the way."),
        Pass::LEGALISE,
        Pass::SELECT,
        Pass::on_graph(Refine, "fold", fold::fold_operands, "Constants and loads go into the instructions that use them."),
        Pass::SCHEDULE,
        Pass::EMIT,
        Pass::on_machine_ir(Schedule, "hasten", hasten::run, "The longest chain of a block goes ahead of work that can wait."),
        Pass::on_machine_ir(Schedule, "choices", choices::run, "A choice becomes a branch where there is no conditional move, or where that would hold a loop up."),
        Pass::on_machine_ir(Schedule, "constants", loops::constants::run, "A loop's constants are made before it, as far as registers are free."),
        Pass::on_machine_ir(Schedule, "runtime jumps", tails::jump_to_runtime, "A call of the runtime library that is the last thing to do becomes a jump."),
        Pass::allocate(allocate),
        Pass::on_machine_ir(Finish, "late copies", frame::copies::run, "A copy to a register that needs saving moves to the way that reads it."),
        Pass::on_machine_ir(Finish, "latches", loops::latches::run, "The copies for a loop's next round go ahead of its last jump."),
        Pass::expanding(Finish, "moves", moves::expand, "The allocator's copies, spills and reloads become instructions."),
        Pass::on_code(Finish, "peephole", peephole::run, "Shorter instructions are taken where the registers and the flags allow."),
        Pass::on_code(Finish, "false dependences", loops::merges::run, "In a loop, a register is cleared where an instruction would wait for it in vain."),
        Pass::on_code(Finish, "upper halves", upper_halves::clear, "The upper halves of 256-bit registers are cleared before each call and return."),
        Pass::on_code(Finish, "byte registers", byte_registers::borrow_registers, "In 32 bits, a byte moves for a moment to a register that has a name for it."),
        Pass::on_code(Frame, "frame", frame::lay_out, "Each slot gets its place on the stack, and the code that sets the frame up and takes it down is added."),
        Pass::on_code(Finish, "branch marks", branch_marks::run, "Under control-flow protection, each place where an indirect jump may land is marked."),
        Pass::on_code(Finish, "branch jumps", tails::jump_from_branches, "A branch to a block that only jumps to another function goes there itself."),
        Pass::LAYOUT,
        Pass::on_code(Frame, "unwinding", frame::extent::describe, "Where only some blocks have the frame, an unwinder is told which."),
    ];

    fn rule_functions() -> Vec<RuleFunction<Self>> {
        functions::all()
    }

    fn study(cx: &mut Builder, _: &Module, body: &Body) {
        let marks = body.annotations.iter().filter(|mark| mark.kind == AnnotationKind::Unpredictable);
        cx.state.unpredictable.extend(marks.map(|mark| mark.inst.0 + 1));
    }

    fn variadic_list(&self) -> Option<&dyn VariadicList<Self>> {
        Some(abi::variadic_list(self.features))
    }

    fn intrinsic(cx: &mut Builder, call: Intrinsic) -> Option<Result<Vec<NodeId>, Diagnostic>> {
        intrinsics::lower(cx.target.features, cx, call)
    }

    fn convert_halves(cx: &mut Builder, value: NodeId) -> Option<NodeId> {
        halves::convert(cx, value)
    }

    fn change_bit(cx: &mut Builder, atomic: Atomic, operands: [NodeId; 3]) -> Option<[NodeId; 2]> {
        atomic::change_bit(cx, atomic, operands)
    }

    fn select(cx: &mut Builder, node: NodeId) -> Option<NodeId> {
        match cx.graph[node].op {
            op::SHUFFLE | op::ZEXT_LOW | op::PACK => Some(shuffle::select(cx, node)),
            op::BUILD => build::select(cx, node),
            op::ATOMIC => atomic::select(cx, node),
            _ => None,
        }
    }

    fn emit(&self, emitter: &mut Emitter, node: NodeId) -> Result<(), String> {
        emit::emit(self.features, emitter, node)
    }

    fn register_class(&self, _: &State, graph: &Graph, node: NodeId) -> VRegInfo {
        registers::class_of(graph[node].ty)
    }

    fn print(cx: &mut Context, function: &Function, listing: &mut Listing) {
        print::print(cx, function, listing);
    }

    fn begin_file(&self, _: &Module, listing: &mut Listing) {
        if self.features.is(Mode::IntelSyntax) {
            listing.join(&["\t.intel_syntax noprefix"]);
        }
    }

    fn end_file(&self, _: Input, _: &[Printed<Self>], listing: &mut Listing) {
        print::print_pointers(listing);
        branch_marks::print_note(self.features, self.duties.protections, listing);
    }
}

fn allocate(cx: &mut Context, function: &mut Function) {
    let file = registers::file(cx.target.features, &frame::reserved(cx.target, function));
    let file = limited(cx, function, &file, &[registers::GENERAL, registers::VECTOR]).unwrap_or(file);
    whyasm_codegen::allocate::allocate(cx, function, &file);
    if let Err(message) = calls::check_unwinding(function) {
        cx.fail(DiagnosticKind::Internal, message);
    }
    check_names(cx);
    check_vectors(cx, function);
}

fn check_vectors(cx: &mut Context, function: &Function) {
    if let Some(ban) = cx.target.duties.vector_ban
        && let Some(index) = function.vregs.iter().position(|info| info.class == registers::VECTOR)
    {
        let message = format!("this needs vector registers, and {ban}");
        cx.fail_at(Origin::Node(function.holders[index].0), DiagnosticKind::Unsupported, message);
    }
}

/// In Intel's syntax nothing marks a register, and quotes do not protect a symbol.
fn check_names(cx: &mut Context) {
    let mut names = cx.graph.symbols.iter().map(|symbol| &symbol.name);
    if cx.target.features.is(Mode::IntelSyntax)
        && let Some(name) = names.find(|name| print::is_intel_word(name))
    {
        cx.fail(DiagnosticKind::Unsupported, format!("Intel syntax cannot name the symbol `{name}`; AT&T syntax can"));
    }
}
