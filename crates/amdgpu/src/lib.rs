//! The AMDGPU target: gfx900, gfx1010 and gfx1100.

mod abi;
mod allocate;
mod atomic;
mod calls;
mod chip;
mod code;
mod describe;
mod divergence;
mod emit;
mod emulator;
mod family;
mod finish;
mod flow;
mod frame;
mod functions;
mod hazards;
mod inputs;
mod intrinsics;
mod local;
mod memory;
mod merge;
mod mode;
pub mod offsets;
mod operands;
mod ops;
mod pack;
mod passes;
pub mod pasted_mir;
mod print;
mod reader;
mod registers;
mod space;
mod state;
mod subtarget;
pub mod table;
mod trap;
mod waits;
mod watch;

pub use chip::{Chip, Generation, System};
pub use describe::CODE_OBJECT_VERSIONS;
pub use emulator::Emulator;
pub use family::Amdgpu;
pub use space::flat_local_variable;
pub use subtarget::Subtarget;

use whyasm_codegen::target::Dialect;

/// An example of each of its rules.
pub static RULE_EXAMPLES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/rules/examples");

/// The instructions, functions and rules of AMDGPU.
pub fn dialect() -> Dialect {
    let pass_rules = [
        abi::RULES,
        intrinsics::RULES,
        atomic::RULES,
        calls::RULES,
        space::RULES,
        divergence::RULES,
        merge::RULES,
        offsets::RULES,
        memory::RULES,
        flow::RULES,
        operands::RULES,
        flow::linear::RULES,
        local::RULES,
        frame::RULES,
        waits::RULES,
        hazards::RULES,
        finish::RULES,
    ];
    Dialect {
        instructions: ops::infos(),
        words: Vec::new(),
        pass_rules: pass_rules.into_iter().flatten().copied().collect(),
        rule_files: vec![
            ("lower.rules", include_str!("../rules/lower.rules")),
            ("divide.rules", include_str!("../rules/divide.rules")),
            ("float.rules", include_str!("../rules/float.rules")),
            ("maths.rules", include_str!("../rules/maths.rules")),
            ("values.rules", include_str!("../rules/values.rules")),
            ("wide.rules", include_str!("../rules/wide.rules")),
            ("scalar.rules", include_str!("../rules/scalar.rules")),
            ("vector.rules", include_str!("../rules/vector.rules")),
        ],
    }
}
