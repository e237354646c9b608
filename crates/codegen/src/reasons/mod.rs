//! Puts code into a reader's words: the IR's instructions, the values that passes make of them, and the one reason
//! of each printed instruction.

mod compose;
mod gloss;
mod insights;
mod instructions;
mod ir;
mod lineage;
mod names;
mod needs;
mod operations;
mod pointers;
mod purpose;
mod remarks;
mod sentence;
mod ways;

pub(crate) use compose::Composer;
pub use compose::Reason;
pub use gloss::Gloss;
pub use ir::Ir;
pub(crate) use lineage::{Label, Lineage};
pub use sentence::{counted, joined, listed};
