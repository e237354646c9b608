//! Choosing instructions: what the rule files call, and what takes more than a pattern.

pub mod address;
pub mod atomic;
mod clamp;
pub mod functions;
pub mod intrinsics;
pub mod lanes;
mod unaligned;
