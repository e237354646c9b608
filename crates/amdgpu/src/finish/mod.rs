//! The passes on allocated code.

pub mod encoding;
pub mod hazards;
pub mod measure;
pub mod peephole;
pub mod prologue;
pub mod stack;
pub mod waits;
pub mod watch;

use crate::allocate;
use crate::subtarget::{Context, budget};
use whyasm_codegen::mir::Function;

pub fn enclose(cx: &mut Context, function: &mut Function) {
    if prologue::enclose(cx, function).is_none() || cx.state.frame.bytes > budget::max_bytes(cx.target) {
        allocate::refuse_spills(cx);
    }
}
