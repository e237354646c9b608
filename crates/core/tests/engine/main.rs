//! The engine, tested through `compile` and `check` alone.

mod asking;
mod awkward;
mod cases;
mod emulation;
mod examples;
mod exports;
mod families;
mod guide;
mod hazards;
mod intrinsics;
mod judging;
mod machine_ir;
mod packets;
mod pictures;
mod support;
mod user_rules;
