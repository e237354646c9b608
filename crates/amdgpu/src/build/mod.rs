//! AMDGPU's part in building the graph.

pub mod arguments;
pub mod given;
pub mod intrinsics;
pub mod local;
pub mod pointers;
