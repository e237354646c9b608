//! The Hexagon target: the scalar core of v5 to v68.

mod abi;
mod code;
mod cost;
mod emulator;
mod facts;
mod family;
pub mod instruction;
pub mod packet;
mod passes;
pub mod pasted;
pub mod registers;
mod subtarget;
pub mod table;
mod variadic;

pub use emulator::Emulator;
pub use family::Hexagon;
pub use subtarget::{Core, Subtarget};

use whyasm_codegen::target::Dialect;

/// An example of each of its rules.
pub static RULE_EXAMPLES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/rules/examples");

/// The instructions, functions and rules of Hexagon.
pub fn dialect() -> Dialect {
    Dialect {
        instructions: code::ops::infos(),
        words: Vec::new(),
        pass_rules: [passes::RULES, &[packet::compound::RULES, packet::duplex::RULES]].concat().concat(),
        rule_files: vec![
            ("memory.rules", include_str!("../rules/memory.rules")),
            ("predicate.rules", include_str!("../rules/predicate.rules")),
            ("signal.rules", include_str!("../rules/signal.rules")),
            ("vector.rules", include_str!("../rules/vector.rules")),
            ("integer.rules", include_str!("../rules/integer.rules")),
            ("pair.rules", include_str!("../rules/pair.rules")),
            ("float.rules", include_str!("../rules/float.rules")),
        ],
    }
}
