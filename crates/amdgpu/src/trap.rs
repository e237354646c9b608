//! Stopping a wave for good.

use crate::code::{self, number};
use crate::{Chip, Generation, System, ops};
use whyasm_codegen::mir::{Inst, Origin};
use whyasm_codegen::rewrite::Lowering;
use whyasm_rules::{NodeId, Op, Ty};

const ABORT: i64 = 2;

/// What `ops::HALT` stands for, up to its loop: it tells the queue's doorbell to abort, as the handler would. It runs
/// only with the handler's privileges, so the handler's registers are free.
pub const ABORT_QUEUE: [(&str, &str); 5] = [
    ("s_sendmsg_rtn_b32", " ttmp2, sendmsg(MSG_RTN_GET_DOORBELL)"),
    ("s_waitcnt", " lgkmcnt(0)"),
    ("s_and_b32", " ttmp2, ttmp2, 0x3ff"),
    ("s_or_b32", " m0, ttmp2, 0x400"),
    ("s_sendmsg", " sendmsg(MSG_INTERRUPT)"),
];

/// gfx1100 takes the trap for a nop in a wave that has the handler's privileges.
pub fn may_be_ignored(chip: Chip) -> bool {
    chip.system == System::Hsa && chip.generation == Generation::Gfx11
}

/// Each instruction with its number. Only amdhsa has a handler; elsewhere the wave just ends.
fn steps(chip: Chip) -> impl Iterator<Item = (Op, Option<i64>)> {
    let first = match chip.system {
        System::Hsa => (ops::named("s_trap"), Some(ABORT)),
        _ => (ops::named("s_endpgm"), None),
    };
    [first].into_iter().chain(may_be_ignored(chip).then_some((ops::HALT, None)))
}

pub fn nodes(chip: Chip, cx: &mut Lowering, memory: NodeId) -> NodeId {
    steps(chip).fold(memory, |memory, (op, code)| {
        let code = code.map(|code| cx.int(Ty::int(32), code));
        cx.intern(op, Ty::MEMORY, 0, &[&[memory], code.as_slice()].concat())
    })
}

pub fn instructions(chip: Chip, origin: Origin) -> impl Iterator<Item = Inst> {
    steps(chip).map(move |(op, code)| code::instruction(op, code.map(number), origin))
}
