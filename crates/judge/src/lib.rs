//! Runs a function's IR and its assembly on the same inputs, and compares results and memory.
//!
//! A target plugs in its emulator as a [`Machine`]. The judge knows no instruction and no calling convention.

mod compare;
pub mod cpu;
mod inputs;
mod judge;
mod machine;
mod notation;
mod races;
mod ram;
mod random;
mod recorder;
mod reference;
mod shape;
mod survey;
mod trace;
mod trials;
mod values;
mod variadic;

pub use judge::{Finding, Judge, Verdict};
pub use machine::*;
pub use ram::Ram;
pub use random::{Random, scramble};
pub use recorder::{Reading, Recorder, Register, Step, Store};
pub use shape::{Class, Leaf, Shape, low_bits};
pub use trace::{LaneResult, Parameter, Trace};
pub use trials::Input;
pub use variadic::add_variable_arguments;
