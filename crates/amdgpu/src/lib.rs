//! The AMDGPU target: gfx900, gfx1010 and gfx1100.

mod chip;

pub use chip::{Chip, Generation, System};
