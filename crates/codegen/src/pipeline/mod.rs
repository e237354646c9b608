//! The passes that take a function from its IR to its lines of assembly. Each family lists its own, among those here.

mod file;
mod job;
mod print;

pub use file::{Assembly, Outcomes, Pipeline};
pub use job::{Definition, Lowered, Refusal, Workspace};
pub use print::Printed;

use crate::context::Context;
use crate::rewrite::{Builder, demand, fold, lanes, passes};
use crate::target::Machinery;
use crate::{allocate, build, layout, legalise, mir, schedule};
use job::Job;
use whyasm_rules::{PassRule, Stage};

/// A row of a family's pipeline. The driver runs the rows in order, until one of them finds a fault.
pub struct Pass<T: Machinery> {
    /// That of the decisions that it takes.
    pub stage: Stage,
    pub name: &'static str,
    /// What it does, for a reader.
    pub sentence: &'static str,
    step: Step<T>,
}

/// A function whose registers are chosen, in the real instructions of its family.
type Code<T> = mir::Function<<T as Machinery>::Instruction>;

enum Step<T: Machinery> {
    Graph(fn(&mut Builder<T>)),
    MachineIr(fn(&mut Context<T>, &mut mir::Function)),
    Expand(fn(&mut Context<T>, mir::Function) -> Code<T>),
    Code(fn(&mut Context<T>, &mut Code<T>)),
    /// It turns the function from one form into the next.
    Change(fn(&mut Job<T>, &mut Workspace)),
}

#[rustfmt::skip]
impl<T: Machinery> Pass<T> {
    pub const BUILD: Self = Self::change(Stage::Build, "build", |job, _| job.build(), "The IR becomes a graph of values. Pointers are integers, and memory is a value that effects pass on.");
    pub const COMBINE: Self = Self::on_graph(Stage::Combine, "combine", passes::combine, "Constants fold and idioms are recognised, still at the IR's own types.");
    pub const LEGALISE: Self = Self::on_graph(Stage::Legalise, "legalise", passes::legalise, "Types and operations that the target lacks turn into those that it has.");
    /// For a target whose rules depend on what its own passes have found out about the legal code.
    pub const LOWER: Self = Self::on_graph(Stage::Legalise, "lower", passes::lower, "Operations are rewritten in the way that suits what is now known of their operands.");
    pub const SELECT: Self = Self::on_graph(Stage::Select, "select", crate::rewrite::select::run, "Each operation is replaced with the target's instructions.");
    pub const SCHEDULE: Self = Self::change(Stage::Schedule, "schedule", |job, workspace| job.schedule(workspace), "The instructions of each block are put in order.");
    pub const EMIT: Self = Self::change(Stage::Schedule, "emit", |job, workspace| job.emit(workspace), "The graph becomes a list of instructions, with as many registers as it likes.");
    pub const LAYOUT: Self = Self::on_code(Stage::Finish, "layout", |cx, function| function.layout = layout::lay_out(cx, function), "The blocks are put in order, with a jump wherever the next is not the one that runs next.");

    /// A pass that comes before [`Self::SCHEDULE`].
    pub const fn on_graph(stage: Stage, name: &'static str, run: fn(&mut Builder<T>), sentence: &'static str) -> Self {
        Self { stage, name, sentence, step: Step::Graph(run) }
    }

    /// A pass that comes after [`Self::EMIT`], and before the one that expands.
    pub const fn on_machine_ir(stage: Stage, name: &'static str, run: fn(&mut Context<T>, &mut mir::Function), sentence: &'static str) -> Self {
        Self { stage, name, sentence, step: Step::MachineIr(run) }
    }

    /// The one pass after which there are only real instructions on real registers.
    pub const fn expanding(stage: Stage, name: &'static str, run: fn(&mut Context<T>, mir::Function) -> Code<T>, sentence: &'static str) -> Self {
        Self { stage, name, sentence, step: Step::Expand(run) }
    }

    /// A pass that comes after that.
    pub const fn on_code(stage: Stage, name: &'static str, run: fn(&mut Context<T>, &mut Code<T>), sentence: &'static str) -> Self {
        Self { stage, name, sentence, step: Step::Code(run) }
    }

    /// `run` calls [`allocate`](allocate::allocate) with the target's registers.
    pub const fn allocate(run: fn(&mut Context<T>, &mut mir::Function)) -> Self {
        Self::on_machine_ir(Stage::Allocate, "allocate", run, "Each value gets a real register, with copies and spills where they are needed.")
    }

    const fn change(stage: Stage, name: &'static str, run: fn(&mut Job<T>, &mut Workspace), sentence: &'static str) -> Self {
        Self { stage, name, sentence, step: Step::Change(run) }
    }
}

/// The rules of the shared passes.
pub(crate) fn pass_rules() -> impl Iterator<Item = &'static PassRule> {
    let on_graph = [fold::RULES, demand::RULES, lanes::RULES, passes::RULES, legalise::RULES, schedule::RULES];
    build::pass_rules()
        .chain(on_graph.into_iter().chain([allocate::RULES, allocate::limit::RULES, layout::RULES]).flatten().copied())
}
