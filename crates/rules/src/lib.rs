//! The rule language: its parser, checker and matcher, and the decisions that rules leave behind.
//!
//! The crate knows no operation and no target. A [`Vocabulary`] names the operations and functions that rules may
//! use, and a [`Host`] holds the graph that they match and build.

mod decision;
mod evaluate;
mod expression;
mod hiding;
mod lexer;
mod matcher;
pub mod mention;
mod miss;
mod parser;
mod pattern;
pub mod picture;
mod products;
mod rule;
mod set;
mod sieve;
mod template;
mod ty;
mod vocabulary;

pub use decision::{Attempt, Decision, DecisionId, GuardTrace, Outcome, Words};
pub use evaluate::{Host, MAX_ARGUMENTS};
pub use lexer::RuleError;
pub use matcher::{Bindings, Verdict};
pub use miss::{Miss, Obstacle, Stop};
pub use products::Product;
pub use rule::{Group, PassRule, Rule, RuleId, Stage, Variant};
pub use set::{Overlaid, RuleSet, Switches};
pub use sieve::Outline;
pub use ty::{Class, Ty, sign_extended};
pub use vocabulary::{FunctionInfo, Kind, NodeId, Op, OpInfo, ResultType, RuleValue, Vocabulary};
