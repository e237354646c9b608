//! The engine, tested through `compile` alone.

mod awkward;
mod cases;
mod examples;
mod families;
mod guide;
mod machine_ir;
mod support;
mod user_rules;
