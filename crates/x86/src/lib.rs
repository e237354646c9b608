//! The x86 target, in 64 and 32 bits, from SSE2 to AVX2 and XOP.

mod abi;
mod address;
mod atomic;
mod branch_marks;
mod build;
mod byte_registers;
mod calls;
mod carry;
mod choices;
mod condition;
mod cost;
mod duties;
mod emit;
mod emulator;
mod family;
mod features;
mod fold;
mod frame;
mod functions;
mod fused;
mod halves;
mod hasten;
mod idioms;
mod intrinsics;
mod lanes;
mod loops;
mod models;
mod moves;
mod passes;
mod peephole;
mod print;
mod registers;
mod repertoire;
mod shuffle;
mod subtarget;
mod table;
mod tails;
mod upper_halves;

pub use emulator::Emulator;
pub use family::{X86, X86_WITHOUT_BYTES};
pub use features::{Features, Mode};
pub use subtarget::Subtarget;

use features::Feature;
use whyasm_codegen::target::Dialect;

/// An example of each of its rules.
pub static RULE_EXAMPLES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/rules/examples");

/// The instructions, functions and rules of x86.
pub fn dialect() -> Dialect {
    let pass_rules = [
        address::RULES,
        atomic::RULES,
        intrinsics::RULES,
        build::RULES,
        shuffle::RULES,
        fold::RULES,
        fused::RULES,
        idioms::sums::RULES,
        hasten::RULES,
        choices::RULES,
        peephole::RULES,
        upper_halves::RULES,
        byte_registers::RULES,
        frame::RULES,
        frame::copies::RULES,
        frame::extent::RULES,
        tails::RULES,
        halves::RULES,
        branch_marks::RULES,
        calls::RULES,
        print::RULES,
    ];
    Dialect {
        instructions: table::ROWS.iter().map(table::Row::op_info).collect(),
        words: vec![
            (features::FAMILY, Feature::names().collect()),
            (condition::FAMILY, condition::WORDS.to_vec()),
            (models::FAMILY, models::Model::ALL.map(models::Model::name).into()),
        ],
        pass_rules: pass_rules.into_iter().flatten().copied().chain(loops::rules()).collect(),
        rule_files: vec![
            ("idioms.rules", include_str!("../rules/idioms.rules")),
            ("carry.rules", include_str!("../rules/carry.rules")),
            ("memory.rules", include_str!("../rules/memory.rules")),
            ("integer.rules", include_str!("../rules/integer.rules")),
            ("condition.rules", include_str!("../rules/condition.rules")),
            ("float.rules", include_str!("../rules/float.rules")),
            ("lanes.rules", include_str!("../rules/lanes.rules")),
            ("vector.rules", include_str!("../rules/vector.rules")),
            ("shift.rules", include_str!("../rules/shift.rules")),
        ],
    }
}
