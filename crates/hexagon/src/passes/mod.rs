//! The pipeline of Hexagon, and its part in the shared passes.

mod allocate;
mod choices;
mod emit;
mod encode;
mod expand;
pub mod frame;
mod interleave;
mod jumps;
mod loops;
mod merge;
mod notes;
mod overlap;
mod packets;
mod predicate;
mod print;
pub mod select;
mod tidy;
mod words;

use crate::code::memory::Sums;
use crate::code::{Code, Item};
use crate::subtarget::{Builder, Context, Emitter, Subtarget};
use crate::{abi, variadic};
use rustc_hash::FxHashMap;
use select::{address, atomic, functions, intrinsics, lanes};
use whyasm_codegen::abi::VariadicList;
use whyasm_codegen::graph::{Graph, op};
use whyasm_codegen::listing::Listing;
use whyasm_codegen::mir::VRegInfo;
use whyasm_codegen::pipeline::Pass;
use whyasm_codegen::rewrite::RuleFunction;
use whyasm_codegen::target::{Intrinsic, Machinery};
use whyasm_ir::Diagnostic;
use whyasm_rules::Stage::{Finish, Frame, Legalise, Schedule};
use whyasm_rules::{NodeId, PassRule};

pub const RULES: &[&[&PassRule]] = &[
    address::RULES,
    atomic::RULES,
    intrinsics::RULES,
    lanes::RULES,
    loops::hardware::RULES,
    loops::pointers::RULES,
    loops::hoist::RULES,
    choices::RULES,
    words::RULES,
    overlap::RULES,
    interleave::RULES,
    allocate::RULES,
    frame::RULES,
    expand::RULES,
    tidy::RULES,
    merge::RULES,
    predicate::RULES,
    jumps::RULES,
    packets::RULES,
    packets::fill::RULES,
    packets::new_jump::RULES,
    packets::stalls::RULES,
    encode::RULES,
];

#[derive(Default)]
pub struct State {
    /// The decision on the order of registers, which is shown with the first instruction.
    preference: Option<u32>,
    /// By its number, the most rounds that a hardware loop can have.
    most_rounds: FxHashMap<u16, u32>,
    notes: notes::Notes,
    /// Empty unless a loop has been planned.
    sums: Sums,
    frame: frame::Frame,
    /// The symbols from this one on are the labels of the blocks, by their places.
    first_label: u32,
    encoded: encode::Encoded,
}

impl Machinery for Subtarget {
    type State = State;
    type Instruction = Item;

    #[rustfmt::skip]
    const PASSES: &[Pass<Self>] = &[
        Pass::BUILD,
        Pass::COMBINE,
        Pass::LEGALISE,
        Pass::on_graph(Legalise, "hardware loops", loops::hardware::run, "A loop whose number of rounds is known on entry is left to the core to count."),
        Pass::on_graph(Legalise, "pointers", loops::pointers::run, "An address that moves by the same in every round of a loop gets a pointer that steps with it."),
        Pass::SELECT,
        Pass::SCHEDULE,
        Pass::EMIT,
        Pass::on_machine_ir(Schedule, "hoist", loops::hoist::run, "What is the same in every round of a loop moves before it."),
        Pass::on_machine_ir(Schedule, "loop set-up", loops::hardware::set_up_after_calls, "A hardware loop is set up only after the calls before it, which may use the loop's registers."),
        Pass::on_machine_ir(Schedule, "choices", choices::run, "A choice becomes an instruction with a condition, where it can overwrite one of its values."),
        Pass::on_machine_ir(Schedule, "words", words::run, "The words of a pair are read and changed where they lie."),
        Pass::on_machine_ir(Schedule, "overlap", overlap::run, "The packets of a hardware loop are planned, and a round may start before the last has ended."),
        Pass::on_machine_ir(Schedule, "interleave", interleave::run, "Instructions that do not wait for each other are put side by side, so that they get different registers."),
        Pass::allocate(allocate::run),
        Pass::on_machine_ir(Frame, "frame", frame::lay_out, "Each slot gets its place on the stack, and the registers to save are chosen."),
        Pass::expanding(Frame, "expand", expand::run, "Copies, spills, calls and the frame become real instructions."),
        Pass::on_code(Finish, "tidy", tidy::run, "Needless copies are dropped, with whatever nothing reads."),
        Pass::on_code(Finish, "merge", merge::run, "Two instructions become one where their registers have turned out to suit."),
        Pass::on_code(Finish, "predicate", predicate::run, "A short block runs under its branch's condition, and blocks that then always follow each other are joined."),
        Pass::LAYOUT,
        Pass::on_code(Finish, "jumps", jumps::run, "Branches get their labels, and jumps become instructions, so that they can share packets."),
        Pass::on_code(Finish, "packets", packets::run, "Instructions go into packets of up to four, which run together."),
        Pass::on_code(Finish, "encode", encode::run, "Each packet becomes words, and two small instructions may share one. Only the bytes show it."),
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

    fn print(cx: &mut Context, code: &Code, listing: &mut Listing) {
        print::print(cx, code, listing);
    }
}
