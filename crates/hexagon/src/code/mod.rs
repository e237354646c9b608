//! What the passes work on: pseudo-instructions before registers are chosen, and real ones after.

mod cargo;
mod item;
pub mod memory;
pub mod ops;
pub mod urgency;
pub mod uses;

pub use cargo::Cargo;
pub use item::{End, Item, Purpose};

use whyasm_codegen::mir;

pub type Code = mir::Function<Item>;
pub type Block = mir::Block<Item>;

/// Takes the instructions at these rising indices out of a block.
pub fn remove_items<I>(block: &mut mir::Block<I>, indices: &[usize]) {
    if !indices.is_empty() {
        let (mut places, mut indices) = (0.., indices.iter().peekable());
        block.insts.retain(|_| places.next().is_some_and(|place| indices.next_if_eq(&&place).is_none()));
    }
}
