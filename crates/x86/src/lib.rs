//! The x86 target.
