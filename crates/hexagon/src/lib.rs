//! The Hexagon target: the scalar core of v5 to v68.

mod abi;
mod code;
mod emulator;
mod family;
mod finish;
pub mod instruction;
pub mod packet;
mod passes;
pub mod pasted;
pub mod registers;
mod schedule;
mod select;
mod subtarget;
pub mod table;
mod variadic;

pub use emulator::Emulator;
pub use family::Hexagon;
pub use subtarget::Subtarget;

use whyasm_codegen::target::Dialect;

/// An example of each of its rules.
pub static RULE_EXAMPLES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/rules/examples");

/// The instructions, functions and rules of Hexagon.
pub fn dialect() -> Dialect {
    let pass_rules = [
        select::address::RULES,
        select::atomic::RULES,
        select::intrinsics::RULES,
        select::lanes::RULES,
        select::loops::RULES,
        schedule::early::RULES,
        passes::RULES,
        code::frame::RULES,
        code::expand::RULES,
        code::tidy::RULES,
        code::merge::RULES,
        code::predicate::RULES,
        schedule::packets::RULES,
        schedule::new_jump::RULES,
        packet::compound::RULES,
        packet::duplex::RULES,
    ];
    Dialect {
        instructions: select::ops::infos(),
        words: Vec::new(),
        pass_rules: pass_rules.concat(),
        rule_files: vec![
            ("memory.rules", include_str!("../rules/memory.rules")),
            ("predicate.rules", include_str!("../rules/predicate.rules")),
            ("vector.rules", include_str!("../rules/vector.rules")),
            ("integer.rules", include_str!("../rules/integer.rules")),
            ("pair.rules", include_str!("../rules/pair.rules")),
            ("float.rules", include_str!("../rules/float.rules")),
        ],
    }
}

/// A processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Core {
    /// 66 for `hexagonv66`.
    pub version: u8,
    /// Its callers pass long vectors in HVX's registers.
    pub has_hvx: bool,
    /// Variadic arguments may go in registers, as they do on Linux.
    pub is_musl: bool,
    /// It may change a value where it lies in memory.
    pub has_memops: bool,
    pub is_position_independent: bool,
}
