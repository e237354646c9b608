//! The AMDGPU target: gfx900, gfx1010 and gfx1100.

mod chip;
mod emulator;
pub mod offsets;
pub mod pasted_mir;
mod reader;
pub mod table;

pub use chip::{Chip, Generation, System};
pub use emulator::Emulator;

use whyasm_codegen::target::Dialect;

/// The instructions, functions and rules of AMDGPU.
pub fn dialect() -> Dialect {
    Dialect {
        instructions: Vec::new(),
        words: Vec::new(),
        functions: Vec::new(),
        pass_rules: offsets::RULES.to_vec(),
        rule_files: Vec::new(),
    }
}
