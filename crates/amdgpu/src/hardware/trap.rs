//! Stopping a wave for good.

use super::code::number;
use super::table::isa;
use super::{Chip, Generation, System, code, ops};
use whyasm_codegen::mir::{Inst, Origin};
use whyasm_rules::Op;

const ABORT: i64 = 2;

/// What `ops::HALT` stands for, up to its loop: it tells the queue's doorbell to abort, as the handler would. It runs
/// only with the handler's privileges, so the handler's registers are free.
pub const ABORT_QUEUE: [(Op, &str); 5] = [
    (isa::S_SENDMSG_RTN_B32, " ttmp2, sendmsg(MSG_RTN_GET_DOORBELL)"),
    (isa::S_WAITCNT, " lgkmcnt(0)"),
    (isa::S_AND_B32, " ttmp2, ttmp2, 0x3ff"),
    (isa::S_OR_B32, " m0, ttmp2, 0x400"),
    (isa::S_SENDMSG, " sendmsg(MSG_INTERRUPT)"),
];

/// gfx1100 takes the trap for a nop in a wave that has the handler's privileges.
pub fn may_be_ignored(chip: Chip) -> bool {
    chip.system == System::Hsa && chip.generation == Generation::Gfx11
}

/// Each instruction with its number. Only amdhsa has a handler; elsewhere the wave just ends.
pub fn steps(chip: Chip) -> impl Iterator<Item = (Op, Option<i64>)> {
    let first = match chip.system {
        System::Hsa => (isa::S_TRAP, Some(ABORT)),
        _ => (isa::S_ENDPGM, None),
    };
    [first].into_iter().chain(may_be_ignored(chip).then_some((ops::HALT, None)))
}

pub fn instructions(chip: Chip, origin: Origin) -> impl Iterator<Item = Inst> {
    steps(chip).map(move |(op, code)| code::instruction(op, code.map(number).as_slice(), origin))
}
