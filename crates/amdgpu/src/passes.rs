//! The pipeline of AMDGPU, and its part in the shared passes.

use crate::build::{arguments, given, intrinsics, local, pointers};
use crate::{allocate, describe, emit, hoist, operands, overlap, print, reuse};

use crate::finish::{encoding, hazards, measure, peephole, prologue, waits};

use crate::prepare::{anchors, calls, divergence, indices, merge, shape, variables};

use crate::select::{functions, search};
use crate::state::State;
use crate::subtarget::{Builder, Context, Emitter, Subtarget};
use whyasm_codegen::abi::{Field, Part};
use whyasm_codegen::build::Input;
use whyasm_codegen::graph::{Access, Atomic, Graph};
use whyasm_codegen::listing::Listing;
use whyasm_codegen::mir::{Function, Inst, VRegInfo};
use whyasm_codegen::pipeline::{Pass, Printed};
use whyasm_codegen::rewrite::RuleFunction;
use whyasm_codegen::target::{Intrinsic, Machinery};
use whyasm_ir::{Body, Diagnostic, Module, Symbol};
use whyasm_rules::NodeId;
use whyasm_rules::Stage::{Allocate, Combine, Finish, Frame, Legalise, Refine, Schedule};

impl Machinery for Subtarget {
    type State = State;
    type Instruction = Inst;

    #[rustfmt::skip]
    const PASSES: &[Pass<Self>] = &[
        Pass::BUILD,
        Pass::on_graph(Combine, "indices", indices::expose_constants, "A constant that is added to an index is added to the address instead, where an offset field can take it."),
        Pass::COMBINE,
        Pass::LEGALISE,
        Pass::on_graph(Legalise, "calls", calls::pass_inputs, "Each call also passes on the kernel's inputs that its callee may read."),
        Pass::on_graph(Legalise, "shape", shape::normalise, "The function gets one exit, each loop one way in and one way back, and the blocks the order in which a wave runs them."),
        Pass::on_graph(Legalise, "divergence", divergence::analyse, "Values and branches that are the same in every lane are told from those that may differ."),
        Pass::on_graph(Legalise, "variables", variables::lay_out, "Each variable in private memory gets its offset."),
        Pass::LOWER,
        Pass::on_graph(Legalise, "merge", merge::merge_accesses, "Loads and stores of neighbouring words become wider ones, and those in local memory that lie apart go in pairs."),
        Pass::on_graph(Refine, "anchors", anchors::promote_offsets, "Accesses whose offsets are too large for their instructions share one 64-bit add."),
        Pass::SELECT,
        Pass::on_graph(Refine, "reuse", reuse::run, "An instruction that an earlier block has run on the same values is left out."),
        Pass::on_graph(Refine, "operands", operands::legalise, "Each operand becomes a constant in its instruction, or registers of the bank that the instruction reads."),
        Pass::on_graph(Refine, "hoist", hoist::run, "An instruction that gives the same in every round of a loop moves before the loop."),
        Pass::SCHEDULE,
        Pass::EMIT,
        Pass::on_machine_ir(Schedule, "overlap", overlap::run, "Loads start early and together, as far as the registers allow without the loss of a wave."),
        Pass::expanding(Allocate, "allocate", allocate::allocate, "Vector registers are given out along the paths of single lanes. Then comes the code that moves lanes in and out of exec, and scalar registers are given out along the path of the wave."),
        Pass::on_code(Frame, "frame", prologue::enclose, "The code is added that finds private memory, and that keeps what a call or a spill would destroy."),
        Pass::on_code(Finish, "peephole", peephole::shorten, "Moves that fill a pair of scalar registers, or that both ways of a branch make, become one, and a branch round a few cheap instructions is dropped."),
        Pass::on_code(Finish, "waits", waits::insert, "The wave waits for each load before it touches the result, and for earlier accesses where their order matters."),
        Pass::LAYOUT,
        Pass::on_code(Finish, "hazards", hazards::insert, "Instructions that the hardware does not keep apart by itself get a nop or a wait between them."),
        Pass::on_code(Finish, "encoding", encoding::choose_encodings, "A vector instruction takes the short encoding if its operands fit that."),
        Pass::on_code(Finish, "measure", measure::measure, "The registers in use are counted, since a wave is given only so many, and no branch may be out of reach."),
    ];

    fn rule_functions() -> Vec<RuleFunction<Self>> {
        functions::all()
    }

    fn study(cx: &mut Builder, module: &Module, body: &Body) {
        given::study(cx, module, body);
        local::study(cx, module, body);
    }

    fn admit(cx: &mut Builder, parts: &[Part], is_result: bool) -> Result<(), (usize, Diagnostic)> {
        arguments::admit(cx, parts, is_result)
    }

    fn argument_block(cx: &mut Builder, fields: &[Field]) -> Option<(NodeId, Access)> {
        arguments::argument_block(cx, fields)
    }

    fn intrinsic(cx: &mut Builder, call: Intrinsic) -> Option<Result<Vec<NodeId>, Diagnostic>> {
        intrinsics::build(cx, call)
    }

    fn unshared_test(cx: &mut Builder, atomic: Atomic, address: NodeId) -> Option<NodeId> {
        pointers::unshared_test(cx, atomic, address)
    }

    fn place_variable(cx: &mut Builder, module: &Module, symbol: &Symbol) -> Option<Result<NodeId, Diagnostic>> {
        local::place_variable(cx, module, symbol)
    }

    fn cast_pointer(cx: &mut Builder, pointer: NodeId, from: u32, to: u32) -> Option<NodeId> {
        pointers::cast(cx, pointer, from, to)
    }

    fn select(cx: &mut Builder, node: NodeId) -> Option<NodeId> {
        search(cx, node)
    }

    fn emit(&self, emitter: &mut Emitter, node: NodeId) -> Result<(), String> {
        emit::emit(self, emitter, node)
    }

    fn register_class(&self, state: &State, graph: &Graph, node: NodeId) -> VRegInfo {
        state.bank(graph, node).class(self.chip)
    }

    fn print(cx: &mut Context, function: &Function, listing: &mut Listing) {
        describe::print_inline(cx.target, cx.state, listing);
        print::print(cx, function, listing);
    }

    fn print_before(&self, state: &State, name: &str, listing: &mut Listing) {
        describe::print_before(self, state, name, listing);
    }

    fn print_after(&self, state: &mut State, name: &str, listing: &mut Listing) {
        describe::print_after(self, state, name, listing);
    }

    fn begin_file(&self, module: &Module, listing: &mut Listing) {
        describe::begin_file(self.chip, module, listing);
    }

    fn end_file(&self, input: Input, functions: &[Printed<Self>], listing: &mut Listing) {
        describe::end_file(self.chip, input, functions, listing);
    }
}
