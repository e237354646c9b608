//! What the emulators of CPUs share: the assembly's labels and data, the address space, the runtime library, and
//! calling a function. A target adds its instructions and its calling convention, as a [`Processor`].

mod admission;
mod call;
mod data;
mod destination;
mod edits;
mod expression;
pub mod float;
mod functions;
mod image;
mod library;
mod outline;
mod passing;
mod quad;
mod runtime;
mod space;
mod stand_in;
mod thread;

pub use call::{Cpu, run_on_bytes};
pub use expression::{Expression, is_name, names_in};
pub use image::{Image, Statement, Syntax};
pub use outline::Part;
pub use passing::{Argument, Passed, Place, Plan, Prototype};
pub use space::{Space, THREAD_POINTER, address_of};

use crate::{Answer, Failure, Random, Reading, Subject, World};
use std::ops::Range;
use whyasm_ir::DataLayout;
use whyasm_ir::interpreter::{ExternalCall, ListKind, Stop};

/// An instruction set, with the assembly that it is to run.
pub trait Processor {
    type State: Registers;

    fn image(&self) -> &Image<'_>;
    fn layout(&self) -> &'static DataLayout;
    fn roles(&self) -> &'static Roles;
    fn list_kind(&self) -> ListKind;
    /// Where arguments and results go, or why that is not known.
    fn plan(&self, prototype: &Prototype) -> Result<Plan, String>;
    /// Why a function's statements are no code for this processor. There are none if the text lacks the function.
    fn objection(&self, _subject: &Subject, _statements: Range<usize>) -> Option<String> {
        None
    }
    fn part(&self, statement: &str) -> Part;
    /// Runs the statement of this number, or the packet that it opens.
    fn step(&self, at: usize, state: &mut Self::State, space: &mut Space) -> Result<Flow, Failure>;
    /// What the target's intrinsics mean.
    fn answer(&self, _call: &ExternalCall, _world: World) -> Result<Answer, Stop> {
        Ok(Answer::Unknown)
    }
}

/// What a calling convention says of registers, whatever the function.
pub struct Roles {
    pub word_bytes: usize,
    /// A value of two words takes a register and the next.
    pub has_pairs: bool,
    pub stack_pointer: u8,
    /// The stack pointer is a multiple of this at a call: as the function is given it, and as it must leave it.
    pub stack_align: u64,
    pub call_align: u64,
    /// Absent if a call pushes its return address.
    pub link: Option<u8>,
    /// Those that a function must give back as it found them, with their names.
    pub preserved: &'static [(u8, &'static str)],
}

/// A processor's registers, by numbers of its own choosing.
pub trait Registers {
    /// With garbage everywhere.
    fn new(random: &mut Random) -> Self;
    /// Its low bytes. A register on a stack is popped.
    fn take(&mut self, register: u8, bytes: usize) -> Vec<u8>;
    /// Writes its low bytes. A register on a stack is pushed.
    fn put(&mut self, register: u8, bytes: &[u8]);
    /// Each register, with its number.
    fn readings(&self, word_bytes: usize) -> Vec<(u8, Reading)>;
    /// What is amiss where control passes from one function to another, and the values passed have been taken.
    fn disorder(&self) -> Option<String> {
        None
    }
}

pub enum Flow {
    /// To the statement of this number.
    Next(usize),
    Jump(u64),
    /// With the words for why the processor stops.
    Trap(&'static str),
}

pub fn wrong<T>(what: impl Into<String>) -> Result<T, Failure> {
    Err(Failure::Wrong(what.into()))
}

pub fn unable<T>(why: impl Into<String>) -> Result<T, Failure> {
    Err(Failure::Unable(why.into()))
}

/// The number that these bytes hold, lowest first. Any past the sixteenth are left out.
pub fn little_endian(bytes: &[u8]) -> u128 {
    bytes.iter().rev().fold(0, |high, &byte| high << 8 | u128::from(byte))
}

/// Where everything lies. All but the objects of a 64-bit program is within reach of 32 bits.
mod map {
    use super::Range;

    pub const RETURN_ADDRESS: u64 = 0x00ab_cde0;
    pub const RUNTIME: u64 = 0x0100_0000;
    pub const OFFSET_TABLE: u64 = 0x0200_0000;
    pub const DATA: u64 = 0x0400_0000;
    /// Each statement takes one byte, as does the `pop` from which 32-bit x86 counts to its offset table.
    pub const CODE: u64 = 0x0800_0000;
    pub const SYMBOLS: Range<u64> = 0x1000_0000..0x3000_0000;
    pub const OBJECTS_32: [Range<u64>; 2] = [0x8000_0000..0xf000_0000, 0x4000_0000..0x7000_0000];
    pub const OBJECTS_64: Range<u64> = 1 << 40..1 << 46;
    pub const STACK_TOP_32: u64 = 0x7ff0_0000;
    pub const STACK_TOP_64: u64 = 0x7fff_fff0_0000;
    pub const STACK_BYTES: u64 = 1 << 24;
}
