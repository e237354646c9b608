//! Says what each instruction of the prologue and the epilogue carries, and what forced it.

use super::{ALIGN, ALLOCATE, MAX_ALLOCATED, SAVE, STACK_ALIGN, is_dynamic};
use crate::abi::BASE;
use crate::code::ops::Pseudo;
use crate::registers::{Units, pair_name};
use crate::subtarget::Context;
use whyasm_codegen::mir::Function;
use whyasm_codegen::reasons::listed;
use whyasm_rules::Attempt;

const SET_UP: &str = "set up the frame";

/// A frame's bytes, and how many of them serve each end.
pub(super) struct Sizes {
    pub bytes: i32,
    pub arguments: u64,
    pub locals: u64,
    pub spills: u64,
    pub saved: u64,
}

impl Sizes {
    fn derivation(&self) -> String {
        let parts = [
            (self.saved, "for saved registers"),
            (self.locals, "for the stack variables"),
            (self.spills, "for spilled values"),
            (self.arguments, "for the arguments of calls"),
            (self.bytes as u64 - self.saved - self.locals - self.spills - self.arguments, "to make a multiple of 8"),
        ];
        let parts: Vec<_> = parts.into_iter().filter(|part| part.0 > 0).collect();
        match parts[..] {
            [] => "Nothing else goes on the stack, so the size is 0.".to_owned(),
            [(bytes, end)] => format!("The {bytes} bytes are {end}."),
            _ => {
                let parts = parts.iter().map(|(bytes, end)| format!("{bytes} {end}"));
                format!("The {} bytes are {}.", self.bytes, listed(parts, 5))
            }
        }
    }
}

pub(super) fn allocation(cx: &Context, function: &Function, sizes: &Sizes) -> Attempt {
    let purpose = || {
        let mut insts = function.blocks.iter().flat_map(|block| &block.insts);
        let call = insts.find(|inst| Pseudo::of_inst(inst) == Some(Pseudo::Call));
        match call.and_then(|call| cx.view().node_of(call.origin)) {
            Some(call) => {
                let call = cx.view().instruction_for(call);
                format!("{call} will overwrite the return address in r31, so a frame is set up to save it.")
            }
            None if is_dynamic(function) => "The stack will grow at run time, so a frame remembers where it began.".to_owned(),
            None if sizes.bytes > 0 => "The function needs room on the stack, so it sets up a frame.".to_owned(),
            None => r#"The IR asks for a frame pointer ("frame-pointer"="all"), so a frame is set up, with r30 pointing to it."#.to_owned(),
        }
    };
    let remark = || match sizes.bytes {
        ..=MAX_ALLOCATED => sizes.derivation(),
        bytes => format!("Its {bytes} bytes are too many for `allocframe`, so an `add` takes them."),
    };
    cx.attempt(&ALLOCATE).for_purpose(purpose).remarking(remark).captioned(|| SET_UP.to_owned())
}

/// For the instruction that takes the bytes of a large frame.
pub(super) fn rest(cx: &Context, sizes: &Sizes) -> Attempt {
    let purpose =
        || format!("An `allocframe` takes at most {MAX_ALLOCATED} bytes, so this lowers the stack pointer instead.");
    cx.attempt(&ALLOCATE).for_purpose(purpose).remarking(|| sizes.derivation()).captioned(|| SET_UP.to_owned())
}

pub(super) fn release(cx: &Context) -> Attempt {
    let purpose = "The function ends by jumping to another, so it first gives back its frame, and restores r30 and the return address in r31.";
    cx.attempt(&ALLOCATE).for_purpose(|| purpose.to_owned()).captioned(|| "give back the frame".to_owned())
}

/// For the store of a pair of which the function writes `written`, or for its load.
pub(super) fn save(cx: &Context, low: i32, written: Units, is_back: bool) -> Attempt {
    let used = || listed((low..low + 2).filter(|at| written >> at & 1 == 1).map(|at| format!("r{at}")), 2);
    let purpose = || match (used(), pair_name(low)) {
        (used, pair) if is_back => {
            format!(
                "The function uses {used}, which the caller expects to find unchanged, so the saved {pair} is loaded back before leaving."
            )
        }
        (used, pair) => {
            format!(
                "The function uses {used}, which by the calling convention the caller gets back unchanged, so {pair} is saved in the frame first."
            )
        }
    };
    let caption = || format!("{} the caller's registers", if is_back { "restore" } else { "save" });
    cx.attempt(&SAVE).for_purpose(purpose).captioned(caption)
}

pub(super) fn alignment(cx: &Context, align: u64) -> Attempt {
    let purpose = || {
        format!(
            "A local must be aligned to {align} bytes and the stack is only to {STACK_ALIGN}, so the mask -{align} rounds the stack pointer down."
        )
    };
    cx.attempt(&ALIGN).for_purpose(purpose).captioned(|| "align the stack".to_owned())
}

pub(super) fn base(cx: &Context) -> Attempt {
    let purpose = || {
        format!(
            "The stack pointer has been rounded and will move again at run time, so r{BASE} keeps the place of the locals."
        )
    };
    cx.attempt(&ALIGN).for_purpose(purpose).captioned(|| "align the stack".to_owned())
}
