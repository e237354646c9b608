//! The passes on the graph before selection.

pub mod anchors;
pub mod calls;
mod checks;
pub mod divergence;
pub mod indices;
pub mod merge;
pub mod offsets;
pub mod pairs;
pub mod params;
pub mod reasons;
pub mod shape;
pub mod variables;
