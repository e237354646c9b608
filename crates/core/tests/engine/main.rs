//! The engine, tested through `compile` and `check` alone.

mod asking;
mod atomics;
mod awkward;
mod cases;
mod emulation;
mod examples;
mod exports;
mod families;
mod gpu_calls;
mod gpu_data;
mod guide;
mod hazards;
mod hexagon;
mod hostile;
mod intrinsics;
mod judging;
mod lessons;
mod machine_ir;
mod packets;
mod pasting;
mod pictures;
mod printing;
mod running;
mod support;
mod user_rules;
