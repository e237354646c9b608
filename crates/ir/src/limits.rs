//! The limits on input. Text past one of them gets a diagnostic of kind `Limit`.

pub const MAX_TEXT_BYTES: usize = 64 << 20;

/// How deep types and constants may nest, also through named types. Code that walks them may recurse.
pub const MAX_NESTING: u32 = 200;

pub const MAX_INTEGER_BITS: u32 = 4096;

pub const MAX_VECTOR_LANES: u32 = 1024;

/// Each use of an attribute group copies it, so without this a short text could fill memory.
pub const MAX_ATTRIBUTE_BYTES: usize = 256 << 20;
