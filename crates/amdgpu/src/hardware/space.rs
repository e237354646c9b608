//! The address spaces.

pub const FLAT: u32 = 0;
pub const GLOBAL: u32 = 1;
pub const REGION: u32 = 2;
pub const LOCAL: u32 = 3;
pub const CONSTANT: u32 = 4;
pub const PRIVATE: u32 = 5;
pub const CONSTANT_32: u32 = 6;

pub fn is_constant(space: u32) -> bool {
    matches!(space, CONSTANT | CONSTANT_32)
}
