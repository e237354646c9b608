//! The passes between legalising and selecting.

pub mod anchors;
pub mod calls;
mod checks;
pub mod divergence;
pub mod merge;
pub mod offsets;
pub mod params;
pub mod reasons;
pub mod shape;
pub mod variables;
