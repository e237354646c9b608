//! The pipeline of x86, and its part in the shared passes.

use crate::features::Mode;
use crate::subtarget::{Builder, Context, Emitter, Subtarget};
use crate::{abi, atomic, branch_marks, build, byte_registers, calls, emit, fold, frame, functions, intrinsics, moves};
use crate::{hasten, peephole, print, registers, shuffle, upper_halves};
use whyasm_codegen::abi::VariadicList;
use whyasm_codegen::build::Input;
use whyasm_codegen::graph::{Graph, op};
use whyasm_codegen::listing::Listing;
use whyasm_codegen::mir::{Function, Inst, Origin, VRegInfo};
use whyasm_codegen::pipeline::{Pass, Printed};
use whyasm_codegen::rewrite::RuleFunction;
use whyasm_codegen::target::{Intrinsic, Machinery};
use whyasm_ir::{Diagnostic, DiagnosticKind, Module};
use whyasm_rules::NodeId;
use whyasm_rules::Stage::{Finish, Frame, Refine, Schedule};

impl Machinery for Subtarget {
    type State = ();
    type Instruction = Inst;

    #[rustfmt::skip]
    const PASSES: &[Pass<Self>] = &[
        Pass::BUILD,
        Pass::COMBINE,
        Pass::LEGALISE,
        Pass::SELECT,
        Pass::on_graph(Refine, "fold", fold::fold_operands, "Constants and loads go into the instructions that use them."),
        Pass::SCHEDULE,
        Pass::EMIT,
        Pass::on_machine_ir(Schedule, "hasten", hasten::run, "The longest chain of a block goes ahead of work that can wait."),
        Pass::allocate(allocate),
        Pass::expanding(Finish, "moves", moves::expand, "The allocator's copies, spills and reloads become instructions."),
        Pass::on_code(Finish, "peephole", peephole::run, "Shorter instructions are taken where the registers and the flags allow."),
        Pass::on_code(Finish, "upper halves", upper_halves::clear, "The upper halves of 256-bit registers are cleared before each call and return."),
        Pass::on_code(Finish, "byte registers", byte_registers::borrow_registers, "In 32 bits, a byte moves for a moment to a register that has a name for it."),
        Pass::on_code(Frame, "frame", frame::lay_out, "Each slot gets its place on the stack, and the code that sets the frame up and takes it down is added."),
        Pass::on_code(Finish, "branch marks", branch_marks::run, "Under control-flow protection, each place where an indirect jump may land is marked."),
        Pass::LAYOUT,
    ];

    fn rule_functions() -> Vec<RuleFunction<Self>> {
        functions::all()
    }

    fn variadic_list(&self) -> Option<&dyn VariadicList<Self>> {
        Some(abi::variadic_list(self.features))
    }

    fn intrinsic(cx: &mut Builder, call: Intrinsic) -> Option<Result<Vec<NodeId>, Diagnostic>> {
        intrinsics::lower(cx.target.features, cx, call)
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

    fn register_class(&self, _: &(), graph: &Graph, node: NodeId) -> VRegInfo {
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
