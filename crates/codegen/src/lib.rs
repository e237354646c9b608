//! What whyasm's targets share: the value graph and its rewriting, legalising, scheduling, register allocation and
//! the printing of data. Nothing here asks which target it serves.

pub mod abi;
pub mod allocate;
pub mod allocated;
pub mod build;
pub mod context;
mod data;
pub mod emit;
pub mod explain;
mod globals;
pub mod graph;
pub mod journal;
pub mod layout;
pub mod legalise;
pub mod listing;
mod lists;
pub mod loops;
pub mod maths;
pub mod mir;
pub mod pictures;
pub mod pipeline;
pub mod reasons;
pub mod regalloc;
pub mod reorder;
pub mod rewrite;
pub mod schedule;
mod sections;
pub mod snapshot;
pub mod symbols;
pub mod target;
pub mod text;
pub mod transcript;
pub mod unwind;
pub mod view;

/// An example of each of its rules.
pub static RULE_EXAMPLES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/rules/examples");
