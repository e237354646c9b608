//! What the targets share.

pub mod mir;
