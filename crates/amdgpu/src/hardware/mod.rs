//! Facts of the chips: their registers, their instructions and the memory that those reach.

pub mod access;
pub mod chip;
pub mod code;
pub mod meanings;
pub mod ops;
pub mod registers;
pub mod space;
pub mod table;
mod timing;
pub mod trap;

pub use chip::{Chip, Generation, System};
