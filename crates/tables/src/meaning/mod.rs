//! What an instruction computes, as a formula that can be run on numbers or on symbols.
//!
//! A [`Formula`] applies named functions to operands. A family writes each function once, on [`Value`]s, and those need
//! only the few operations of [`Bits`]. [`Number`] has them for an emulator, and a solver's terms can have them too.

mod bits;
mod formula;
mod machine;
mod value;

pub use bits::{Bits, Number, Operation};
pub use formula::{Formula, Register, Term};
pub use machine::{Call, Machine, Outcome};
pub use value::Value;
