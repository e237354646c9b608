//! What the hardware or a caller puts in registers besides the arguments.
//!
//! A kernel gets only the scalar inputs that its descriptor asks for, one after another. So their registers are known
//! only when the code is, and until then each has a stand-in.

use super::Subtarget;
use super::abi::Entry;
use crate::hardware::registers;
use crate::hardware::registers::{FIRST_INPUT, FLAT_SCRATCH, vector};
use whyasm_codegen::mir::Reg;

/// Each with its width, and whether a stand-in is needed for it.
pub const INPUTS: [(Input, u16, bool); 10] = [
    (Input::ScratchBuffer, 4, true),
    (Input::Dispatch, 2, true),
    (Input::Queue, 2, true),
    (Input::Kernarg, 2, true),
    (Input::DispatchId, 2, true),
    (Input::FlatScratch, 2, false),
    (Input::GroupX, 1, true),
    (Input::GroupY, 1, true),
    (Input::GroupZ, 1, true),
    (Input::WaveOffset, 1, false),
];

/// What an ordinary function gets: its first register and width, and the attribute that says it does not.
pub const PASSED: [(Option<Input>, u16, u16, &str); 8] = [
    (Some(Input::Dispatch), 4, 2, "amdgpu-no-dispatch-ptr"),
    (Some(Input::Queue), 6, 2, "amdgpu-no-queue-ptr"),
    (None, PASSED_IMPLICIT.0, 2, IMPLICIT_DENIAL),
    (Some(Input::DispatchId), 10, 2, "amdgpu-no-dispatch-id"),
    (Some(Input::GroupX), 12, 1, "amdgpu-no-workgroup-id-x"),
    (Some(Input::GroupY), 13, 1, "amdgpu-no-workgroup-id-y"),
    (Some(Input::GroupZ), 14, 1, "amdgpu-no-workgroup-id-z"),
    (None, 15, 1, "amdgpu-no-lds-kernel-id"),
];

pub const WORK_ITEM_DENIALS: [&str; 3] =
    ["amdgpu-no-workitem-id-x", "amdgpu-no-workitem-id-y", "amdgpu-no-workitem-id-z"];
pub const IMPLICIT_DENIAL: &str = "amdgpu-no-implicitarg-ptr";
pub const PASSED_IMPLICIT: Reg = Reg(8);
pub const PASSED_WORK_ITEM: Reg = vector(31);

/// In the order in which a kernel gets them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    ScratchBuffer,
    Dispatch,
    Queue,
    Kernarg,
    DispatchId,
    FlatScratch,
    GroupX,
    GroupY,
    GroupZ,
    WaveOffset,
}

impl Input {
    /// What reasons call it.
    pub fn noun(self) -> &'static str {
        match self {
            Input::ScratchBuffer => "the descriptor of private memory",
            Input::Dispatch => "the dispatch pointer",
            Input::Queue => "the queue pointer",
            Input::Kernarg => "the pointer to the kernel's arguments",
            Input::DispatchId => "the dispatch ID",
            Input::FlatScratch => "the base of private memory",
            Input::GroupX => "the work-group's x ID",
            Input::GroupY => "the work-group's y ID",
            Input::GroupZ => "the work-group's z ID",
            Input::WaveOffset => "the wave's offset in private memory",
        }
    }

    /// What stands for its registers in code, until it has some.
    pub fn name(self) -> &'static str {
        [
            "scratch",
            "dispatch",
            "queue",
            "kernarg",
            "dispatch-id",
            "flat-scratch",
            "group.x",
            "group.y",
            "group.z",
            "wave-offset",
        ][self as usize]
    }
}

pub fn denials() -> impl Iterator<Item = &'static str> {
    PASSED.iter().map(|passed| passed.3).chain(WORK_ITEM_DENIALS)
}

pub fn stand_in(input: Input) -> Reg {
    Reg(FIRST_INPUT.0 + INPUTS[..input as usize].iter().filter(|before| before.2).map(|before| before.1).sum::<u16>())
}

/// The input that a register stands in for, and which word of it.
pub fn stood_for(reg: Reg) -> Option<(Input, u16)> {
    (FIRST_INPUT..FLAT_SCRATCH).contains(&reg).then_some(())?;
    let &(input, ..) =
        INPUTS.iter().find(|&&(input, width, has_one)| has_one && stand_in(input).overlaps(width, reg, 1))?;
    Some((input, reg.0 - stand_in(input).0))
}

/// The descriptor through which gfx900 and gfx1010 reach private memory.
pub fn scratch_buffer(gpu: &Subtarget) -> Reg {
    if gpu.abi.entry.is_launched() { stand_in(Input::ScratchBuffer) } else { Reg(0) }
}

pub fn is_work_item(gpu: &Subtarget, reg: Reg) -> bool {
    gpu.abi.entry == Entry::Kernel || gpu.abi.entry == Entry::Function && reg == PASSED_WORK_ITEM
}

/// As an explanation writes a register, which may be a stand-in for an input.
pub fn register_name(first: Reg, width: u16) -> String {
    match stood_for(first) {
        Some((input, word)) => input.name().to_owned() + ["", ".hi", "", ""][usize::from(word)],
        None => registers::name(first, width),
    }
}
