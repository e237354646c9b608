//! From the value graph to machine IR: what the rule files call, and what takes more than a pattern.

pub mod address;
pub mod atomic;
pub mod emit;
pub mod functions;
pub mod intrinsics;
pub mod lanes;
pub mod loops;
pub mod ops;
mod unaligned;
