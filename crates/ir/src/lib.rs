//! LLVM IR: its types, a parser that goes on after a fault, and a verifier.

mod diagnostic;
mod function;
mod layout;
mod module;
mod types;

pub use diagnostic::*;
pub use function::*;
pub use layout::*;
pub use module::*;
pub use types::*;
