//! How many registers, and how much private memory, a wave may have.

use super::Subtarget;
use crate::hardware::Generation;

/// How many vector registers a wave may have if a work-group of this size is to fit.
pub fn vector_budget(gpu: &Subtarget, group_size: u32) -> u16 {
    let (file, granule) = match gpu.chip.generation {
        Generation::Gfx11 => (768, 24),
        Generation::Gfx10 => (512, 8),
        _ => (256, 4),
    };
    (file / group_size.div_ceil(256) / granule * granule).min(256) as u16
}

pub fn scalar_budget(gpu: &Subtarget) -> u16 {
    match gpu.chip.generation {
        Generation::Gfx6 | Generation::Gfx8 => 80,
        Generation::Gfx9 => 102,
        _ => 106,
    }
}

/// The most private bytes that a lane can have.
pub fn max_bytes(gpu: &Subtarget) -> u64 {
    (8191 << 10) / u64::from(gpu.chip.lanes)
}
