//! The rules of AMDGPU, and what they may name.

use crate::hardware::ops;
use crate::{allocate, build, finish, hoist, operands, overlap, prepare, print, reuse, select};
use whyasm_codegen::target::Dialect;

/// An example of each of its rules.
pub static RULE_EXAMPLES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/rules/examples");

/// The instructions, functions and rules of AMDGPU.
pub fn dialect() -> Dialect {
    let pass_rules = [
        build::arguments::RULES,
        build::given::RULES,
        build::intrinsics::RULES,
        build::local::RULES,
        build::pointers::RULES,
        prepare::indices::RULES,
        prepare::calls::RULES,
        prepare::shape::RULES,
        prepare::params::RULES,
        prepare::divergence::RULES,
        prepare::variables::RULES,
        prepare::merge::RULES,
        prepare::pairs::RULES,
        prepare::offsets::RULES,
        select::memory::RULES,
        select::atomic::RULES,
        select::branch::RULES,
        reuse::RULES,
        operands::RULES,
        hoist::RULES,
        overlap::RULES,
        allocate::kept::RULES,
        allocate::linear::RULES,
        allocate::spills::RULES,
        allocate::tight::RULES,
        finish::prologue::RULES,
        finish::stack::RULES,
        finish::peephole::RULES,
        finish::waits::RULES,
        finish::hazards::RULES,
        finish::encoding::RULES,
        print::RULES,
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
