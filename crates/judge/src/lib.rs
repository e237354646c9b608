//! Runs a function's IR and its assembly on the same inputs, and compares results and memory.
//!
//! A target plugs in its emulator as a [`Machine`]. The judge knows no instruction and no calling convention.

mod altered;
mod arrays;
mod bench;
mod compare;
mod coverage;
pub mod cpu;
mod drawing;
pub mod events;
mod flow;
mod input;
mod judge;
mod lengths;
mod machine;
mod notation;
mod pointees;
mod races;
mod ram;
mod random;
mod recorder;
mod reference;
mod shape;
mod shrink;
mod steering;
mod survey;
mod trace;
mod trials;
mod values;
mod variadic;

pub use coverage::{Coverage, Path, Site};
pub use events::Calls;
pub use input::Input;
pub use judge::{Finding, Judge, Verdict};
pub use machine::*;
pub use notation::Forms;
pub use ram::Ram;
pub use random::{Random, scramble};
pub use recorder::{Reading, Recorder, Register, Step, Store};
pub use shape::{Class, Leaf, Shape, low_bits};
pub use trace::{Cell, LaneResult, Parameter, Pointed, Trace};
pub use variadic::add_variable_arguments;
