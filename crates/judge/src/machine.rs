//! What the judge needs from a target.

use crate::events::Outside;
use crate::{Calls, Ram, Shape, Site};
use std::ops::Range;
use whyasm_ir::interpreter::{BigUint, ExternalCall, ListKind, Memory, Program, Scalar, Stop, View};
use whyasm_ir::{BinaryOp, Body, DataLayout, Function, Inst, InstKind, Module, Name, Symbol, Type};

/// The scalars of a value, in source order.
pub type Scalars = Vec<BigUint>;

/// The bytes, by address, in which the assembly's variables start otherwise than the IR's.
pub type Edits = rustc_hash::FxHashMap<u64, u8>;

/// An emulator that has read some assembly.
pub trait Machine {
    fn layout(&self) -> &'static DataLayout;

    /// What a `va_list` is, if the target has one.
    fn list_kind(&self) -> Option<ListKind> {
        None
    }

    /// How each address space other than 0 lies within that one.
    fn views(&self) -> Vec<(u32, View)>;

    /// Where the symbols of an address space may go. Absent if the compiler chooses their addresses.
    fn symbol_area(&self, space: u32) -> Option<Range<u64>>;

    /// `memory` holds the IR's variables, at the addresses of `symbols`.
    fn edits(&self, symbols: &[(&Symbol, u64)], memory: &Memory) -> Edits;

    /// The ways in which a function may be meant to be called, or why it cannot be. There is one, unless neither
    /// the IR nor the assembly settles it; then the code is right if it is right under any.
    fn prepare<'a>(&'a self, subject: &'a Subject<'a>) -> Result<Vec<Box<dyn Routine + 'a>>, String>;
}

/// The function that is judged.
pub struct Subject<'a> {
    pub module: &'a Module,
    pub symbol: &'a Symbol,
    pub function: &'a Function,
    pub body: &'a Body,
    pub params: Vec<Shape>,
    pub result: Shape,
    /// The symbols that the body names, by their place in the module.
    pub mentions: Vec<&'a Symbol>,
    /// The symbols that the judge has placed.
    pub addresses: &'a [(&'a Symbol, u64)],
    pub edits: &'a Edits,
}

impl Subject<'_> {
    /// A remainder of floats may take a round for each step between their exponents, and a wide quotient one for each
    /// bit. Such code runs far longer than its IR, without being stuck.
    pub fn may_divide_by_loops(&self) -> bool {
        let types = &self.module.types;
        let is_long = |inst: &Inst| match inst.kind {
            InstKind::Binary(BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem, ..) => {
                matches!(types[types.scalar(inst.ty)], Type::Int(65..))
            }
            ref kind => matches!(kind, InstKind::Binary(BinaryOp::FRem, ..)),
        };
        self.body.insts.iter().any(is_long) || self.mentions.iter().any(|symbol| symbol.name.contains("div.fix"))
    }

    /// Without its `%`.
    pub(crate) fn param_name(&self, param: usize, source: &str) -> String {
        match self.body.param_names.get(param) {
            Some(Name::Written(span)) => span.text(source).to_owned(),
            Some(Name::Number(number)) => number.to_string(),
            _ => format!("arg.{param}"),
        }
    }
}

/// A function's machine code, ready to be called in many lanes at once. On a CPU there is one lane.
pub trait Routine {
    /// From 1 to 64.
    fn lanes(&self) -> u32;

    fn role(&self, param: usize) -> Role;

    /// Whether lanes with equal arguments can still tell each other apart.
    fn knows_its_lane(&self) -> bool;

    /// The addresses at which objects for pointers of a space may be put. The first range is the usual one.
    fn arenas(&self, space: u32) -> Vec<Range<u64>>;

    fn is_read_only(&self, space: u32) -> bool;

    /// Memory that exists though no argument points to it, by address space.
    fn fixtures(&self) -> Vec<(u32, Range<u64>)>;

    /// How many waves a work-group may have, if they can wait for one another.
    fn group_waves(&self) -> Vec<u32> {
        Vec::new()
    }

    /// The function's own instructions, in order.
    fn outline(&self) -> Vec<Site>;

    /// What a call of a function without a body means, such as an intrinsic of the target.
    fn answer(&self, trial: &Trial, lane: u32, call: &ExternalCall, world: World) -> Result<Answer, Stop>;

    /// Runs about `effort`'s worth of instructions at most.
    fn run(&self, trial: &Trial, effort: Effort, ram: &mut Ram, calls: &mut Calls) -> Result<Ending, Failure>;
}

#[derive(Clone, Copy)]
pub struct Role {
    /// Every lane gets the same value.
    pub is_uniform: bool,
    /// Makes the value from the address of some memory, as for a buffer's descriptor.
    pub from_address: Option<fn(u64) -> Scalars>,
}

/// The interpreter's side, for an intrinsic that reaches memory.
pub struct World<'a> {
    pub program: &'a Program<'a>,
    pub memory: &'a mut Memory,
}

pub enum Answer {
    Value(Vec<Scalar>),
    /// The value depends on all the lanes that make the call together.
    Together(Tally),
    /// No lane goes on until all have come. What they did before does not race with what they do after.
    Barrier,
    /// It means the same as the target-independent intrinsic of this name.
    Intrinsic(&'static str),
    /// The machine must make the same call.
    Event,
    Unknown,
}

/// From those lanes, in the order of their numbers, to the value for one of them.
pub type Tally = Box<dyn Fn(&[Caller]) -> Result<Vec<Scalar>, Stop>>;

pub struct Caller {
    pub lane: usize,
    pub arguments: Vec<Vec<Scalar>>,
}

/// One call.
#[derive(Clone, Debug)]
pub struct Trial {
    /// For whatever else varies: work-item IDs, the garbage in registers.
    pub seed: u64,
    /// A bit for each lane that runs.
    pub active: u64,
    /// By lane and then by parameter. Lanes that do not run may have none.
    pub arguments: Vec<Vec<Scalars>>,
    /// The numbers of the waves, in the order in which they take turns. Several are a whole work-group, and each then
    /// has the same lanes and arguments.
    pub waves: Vec<u32>,
    pub outside: Outside,
    /// The addresses of the variables that do not hold what the module starts them with.
    pub(crate) varied: Vec<u64>,
}

impl Trial {
    pub fn first_lane(&self) -> usize {
        self.active.trailing_zeros() as usize
    }

    /// Those that run. The numbers go on from one wave to the next.
    pub(crate) fn lanes(&self) -> impl Iterator<Item = usize> {
        let (active, width) = (self.active, self.arguments.len());
        (0..self.waves.len()).flat_map(move |wave| lanes_of(active).map(move |lane| wave * width + lane))
    }
}

/// The numbers of the bits that are set.
pub fn lanes_of(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// How many instructions the IR took, and how it ended.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    pub total: u64,
    pub longest_lane: u64,
    pub ends_in_trap: bool,
}

pub enum Ending {
    Returned {
        /// By lane, and then by scalar. One that is absent has no place of its own, and is not compared.
        results: Vec<Vec<Option<BigUint>>>,
        /// The width to which `zeroext` or `signext` extends the result.
        extended_bits: u32,
        /// How many instructions the lanes ran, all together.
        work: u64,
    },
    /// With the words for where and how it stopped.
    Trapped(String),
    /// In a call that does not return.
    InCall,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The code did what right code never does.
    Wrong(String),
    /// The emulator cannot say what the code does.
    Unable(String),
}
