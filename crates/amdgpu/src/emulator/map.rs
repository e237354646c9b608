//! Where everything lies in the flat address space.

use crate::hardware::Generation;
use std::ops::Range;
use whyasm_ir::interpreter::View;

pub const FLAT: u32 = 0;
pub const GLOBAL: u32 = 1;
pub const LOCAL: u32 = 3;
pub const CONSTANT: u32 = 4;
pub const PRIVATE: u32 = 5;
pub const CONSTANT_32: u32 = 6;

/// Null is an address like any other in global memory, and small numbers are cast to pointers.
pub const LOW_MEMORY: Range<u64> = 0..1 << 24;
pub const CONSTANT_32_OBJECTS: Range<u64> = 1 << 24..1 << 31;
/// Below the code, so that a relative address is negative and needs its high half.
pub const SYMBOLS: Range<u64> = 0x20_f000_0000..0x60_0000_0000;
pub const OFFSET_TABLE: u64 = 0x61_8000_0000;
pub const CODE: u64 = 0x70_0000_1000;
/// Where PAL and Mesa keep the scratch descriptor. Under PAL a shader forms the address from the high half of its
/// own and from its first argument, which may be anything here.
pub const DRIVER_TABLE: Range<u64> = 0x70_0000_0000..0x71_0000_1000;
pub const RETURN_ADDRESS: u64 = 0x71_2345_6780;
pub const DISPATCH_PACKET: u64 = 0x72_0000_0040;
pub const DISPATCH_ID: u64 = 0x3_0000_0007;
pub const QUEUE: u64 = 0x72_0000_1000;
pub const KERNEL_ARGUMENTS: u64 = 0x73_ffff_ff00;
/// The scratch memory of all waves, and how far into it this wave's starts. Adding the two carries.
pub const SCRATCH: u64 = 0x75_ffff_0000;
pub const WAVE_OFFSET: u32 = 0x3_0000;
pub const GLOBAL_OBJECTS: Range<u64> = 1 << 40..1 << 46;

/// The windows through which flat addresses reach LDS and scratch memory.
pub const LOCAL_APERTURE: u64 = 1 << 48;
pub const PRIVATE_APERTURE: u64 = 2 << 48;

pub const LOCAL_BYTES: u64 = 1 << 16;
/// The most that a lane's stack can hold in a wave of 64.
pub const STACK_BYTES: u64 = 131_056;
/// What private pointers in arguments reach. Each lane is given addresses of its own.
pub const PRIVATE_OBJECTS: Range<u64> = 1 << 18..1 << 25;

pub fn views() -> Vec<(u32, View)> {
    let whole = View { host: FLAT, base: 0, null: 0 };
    let window = |base| View { host: FLAT, base, null: u32::MAX.into() };
    let windows = [(LOCAL, window(LOCAL_APERTURE)), (PRIVATE, window(PRIVATE_APERTURE))];
    [GLOBAL, CONSTANT, CONSTANT_32].map(|space| (space, whole)).into_iter().chain(windows).collect()
}

/// In a buffer descriptor's last word: each lane adds its number to the index, as scratch memory needs.
pub const ADDS_LANE: u32 = 1 << 23;

/// The descriptor of scratch memory that starts at `base`.
pub fn scratch_descriptor(base: u64, generation: Generation) -> [u32; 4] {
    let format = if generation >= Generation::Gfx10 { 0x3101_6000 } else { 0 };
    [base as u32, (base >> 32) as u32 | 1 << 31, u32::MAX, ADDS_LANE | 3 << 21 | format]
}
