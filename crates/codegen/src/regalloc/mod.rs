//! The register allocator of every target, and the checker that proves its work.
//!
//! Allocation takes three steps. `plan` joins values that should share a register into webs and reserves a register
//! for each web that fits. `walk` goes through the blocks once and takes the real decisions: it follows the plan
//! where it can, and copies, spills and reloads where it cannot. `tidy` places the stores and drops what nothing
//! reads. The plan is only advice, so a poor one costs copies and never correctness.
//!
//! All three work on tables that `read` fills, and only `write` changes the function.

mod checker;
mod claims;
mod desires;
mod flow;
mod lifetimes;
mod liveness;
mod output;
mod plan;
mod points;
mod program;
mod ranges;
mod read;
mod registers;
mod runs;
mod shuffle;
#[cfg(test)]
mod tests;
mod tidy;
mod walk;
mod webs;
mod write;

pub use checker::check;
pub use ranges::{Bank, banks};

use crate::mir::{Function, Origin, Reg, RegisterFile, VReg};

/// The type of [`check`].
pub type Checker = fn(&Function, &Function, &RegisterFile) -> Result<(), String>;

/// The rules that can be turned off. The code stays right without them.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Look ahead to where each value is wanted, instead of taking the first free register.
    pub hints: bool,
    /// Emit a repeatable definition again instead of spilling its value.
    pub repeat: bool,
    /// Let an instruction read a spilled value straight from its slot.
    pub fold_reloads: bool,
}

/// One decision. An inserted instruction names its event by `Origin::Allocator`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    pub vreg: VReg,
    pub cause: Cause,
    /// What a reload or a repetition is for. For any other event it is the cause.
    pub need: Cause,
    /// The origin of the instruction that forced it, or for an edge, of one near by.
    pub at: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Copied because a two-address instruction overwrites a value that is still needed.
    Tied,
    /// Copied ahead of a two-address instruction so that its result lands where it is wanted, perhaps by an
    /// instruction that takes it only there.
    Hinted(Reg, Option<Origin>),
    /// Copied to where an instruction or the calling convention needs it.
    Fixed(Reg),
    /// Copied next to the other values of a run.
    Tuple(Reg),
    /// Moved out of a register that an instruction needs or destroys.
    Displaced(Reg),
    /// Moved from where it arrives to the register that is reserved for it.
    Planned {
        /// The plan has another value for the register that it leaves.
        makes_room: bool,
    },
    /// Likewise, because an edge further on expects it there.
    Awaited,
    /// Moved to where the next block expects it, or the parameter that it becomes.
    Edge {
        block: u32,
        param: Option<VReg>,
        /// The value that the edge carries.
        sent: VReg,
        goes_back: bool,
    },
    /// Set aside for a moment, as several values need each other's registers.
    Parked,
    /// Stored for a moment, while its register serves other moves.
    Lent,
    /// Stored because its class ran out of registers, and its next use was farthest. Both numbers count registers
    /// of the value's class; `live` includes values of the classes that share them.
    SpillPressure {
        live: u32,
        available: u32,
    },
    /// Stored because a call destroys its register and no safe one was free.
    SpillClobber,
    Reload,
    /// Its repeatable definition was emitted again instead of a reload or a copy.
    Repeat,
    /// An operand became `Operand::Slot`. The instruction keeps its origin, which is the event's `at`.
    FoldedReload,
}

#[derive(Debug)]
pub enum Fault {
    /// The function is sound, but would take too long.
    Limit(String),
    /// It asks for what cannot be done.
    Invalid(String),
}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        Self::Invalid(message)
    }
}

impl From<Fault> for String {
    fn from((Fault::Limit(message) | Fault::Invalid(message)): Fault) -> Self {
        message
    }
}

/// The allocator's memory, kept from one function to the next. What it held before changes no result.
#[derive(Default)]
pub struct Workspace {
    registers: Vec<registers::Registers>,
    tables: read::Tables,
    flow: flow::Flow,
    liveness: liveness::Liveness,
    plan: plan::Plan,
    walk: walk::Buffers,
    tidy: tidy::Buffers,
    output: output::Output,
    writer: write::Writer,
}

/// [`allocate_in`] a workspace of its own.
pub fn allocate(function: &mut Function, file: &RegisterFile, options: &Options) -> Result<Vec<Event>, Fault> {
    allocate_in(&mut Workspace::default(), function, file, options)
}

/// Gives every register operand its register, and adds the moves and spill slots that this takes.
///
/// `Opcode::Undefined` instructions and repeatable ones that nothing reads are dropped. Where tuples need no
/// alignment, the two sides of an `Opcode::Move` may overlap; those of an `Opcode::Swap` never do. On an error the
/// function is left as it was.
pub fn allocate_in(
    workspace: &mut Workspace,
    function: &mut Function,
    file: &RegisterFile,
    options: &Options,
) -> Result<Vec<Event>, Fault> {
    let Workspace { registers, tables, flow, liveness, plan, walk, tidy, output, writer } = workspace;
    let program = tables.read(function, file, registers::Registers::find(registers, file)?, options.repeat)?;
    flow.follow(function);
    liveness.measure(&program, flow)?;
    plan.make(&program, flow, liveness, options.hints && !function.is_reentered);
    walk::run(&program, flow, liveness, plan, options, walk, output)?;
    tidy::run(&program, flow, tidy, output);
    let events = writer.make_additions(&program, output);
    writer.write(function, tables.steps(), flow, output);
    Ok(events)
}
