//! What the targets share.

pub mod mir;
pub mod regalloc;
