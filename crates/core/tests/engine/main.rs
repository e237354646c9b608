//! The engine, tested through `compile` and `check` alone.

mod awkward;
mod cases;
mod emulation;
mod examples;
mod families;
mod guide;
mod hazards;
mod intrinsics;
mod judging;
mod machine_ir;
mod packets;
mod support;
mod user_rules;
