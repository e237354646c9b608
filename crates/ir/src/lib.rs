//! LLVM IR: its types, a parser that goes on after a fault, a verifier and an interpreter.

mod atomic;
mod attributes;
mod diagnostic;
mod fault;
mod function;
pub mod ieee;
mod indices;
pub mod interpreter;
mod intrinsic_names;
mod layout;
mod lexer;
mod limits;
mod metadata;
mod module;
mod operands;
mod order;
mod parser;
mod promised;
mod types;
mod verify;

pub use atomic::*;
pub use attributes::*;
pub use diagnostic::*;
pub use function::*;
pub use indices::{IndexStep, IndexWalk};
pub use intrinsic_names::intrinsic_name;
pub use layout::*;
pub use lexer::{Lexer, Token, TokenKind};
pub use limits::*;
pub use metadata::*;
pub use module::*;
pub use parser::{Surroundings, WordKind, parse, surroundings, word_kind};
pub use promised::*;
pub use types::*;
pub use verify::dominators::{Dominators, Edges};
