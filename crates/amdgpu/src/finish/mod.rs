//! The passes on allocated code.

pub mod encoding;
pub mod hazards;
pub mod measure;
pub mod peephole;
pub mod prologue;
pub mod stack;
mod teller;
pub mod waits;
pub mod watch;
