//! Whether a frame needs a pointer of its own, or more alignment than its caller gives.

use super::{STACK_ALIGN, insts, is_call};
use crate::Subtarget;
use crate::duties::{Duties, FramePointer};
use crate::features::{Features, Mode};
use crate::registers::{R15, RBP, RBX, RSI};
use whyasm_codegen::mir::{Function, Reg, Slot, SlotKind};

/// What is known of a frame before its slots are placed.
pub struct Shape {
    pub features: Features,
    pub duties: Duties,
    /// What the stack pointer is rounded down to, if the caller's alignment is not enough, and what needs that.
    pub realignment: Option<(u64, &'static str)>,
    pub is_dynamic: bool,
    pub calls: bool,
    pub has_pointer: bool,
}

impl Shape {
    pub fn of(&Subtarget { features, duties, .. }: &Subtarget, function: &Function) -> Self {
        let is_dynamic = function.slots.iter().any(|slot| slot.kind == SlotKind::Dynamic);
        let calls = insts(function).any(is_call);
        // A spilled scalar is moved by instructions that take any address.
        let insists = |slot: &&Slot| match slot.kind {
            SlotKind::Incoming(_) => false,
            kind => kind != SlotKind::Spill || slot.align >= STACK_ALIGN,
        };
        let needs = [
            (if calls { duties.call_align } else { 1 }, "the functions that it calls expect"),
            (if is_dynamic { STACK_ALIGN } else { 1 }, "memory taken while running must be at"),
            (
                function.slots.iter().filter(insists).map(|slot| slot.align).fold(1, u64::max),
                "a value on the stack must be at",
            ),
            (duties.own_align, "`alignstack` asks for"),
        ];
        let realignment = needs.into_iter().max_by_key(|need| need.0).filter(|need| need.0 > duties.incoming_align);
        let is_asked = match duties.frame_pointer {
            FramePointer::Always => true,
            FramePointer::WhereCalling { .. } => calls,
            FramePointer::Reserved | FramePointer::Free => false,
        };
        Self {
            features,
            duties,
            realignment,
            is_dynamic,
            calls,
            has_pointer: is_asked || is_dynamic || realignment.is_some(),
        }
    }

    pub fn align(&self) -> Option<u64> {
        self.realignment.map(|(bytes, _)| bytes)
    }

    /// Neither the frame pointer nor the stack pointer is a known distance from realigned locals, if the stack grows.
    pub fn base_pointer(&self) -> Option<Reg> {
        self.realignment.filter(|_| self.is_dynamic).map(|_| if self.features.is(Mode::Bits32) { RSI } else { R15 })
    }
}

/// The registers that allocation must leave to the frame.
pub fn reserved(subtarget: &Subtarget, function: &Function) -> Vec<Reg> {
    let shape = Shape::of(subtarget, function);
    let may_realign = shape.duties.incoming_align < STACK_ALIGN
        && function.vregs.iter().any(|info| u64::from(info.bytes) >= STACK_ALIGN);
    let is_spared =
        matches!(shape.duties.frame_pointer, FramePointer::Reserved | FramePointer::WhereCalling { is_reserved: true });
    let pointer = (shape.has_pointer || may_realign || is_spared).then_some(RBP);
    [pointer, shape.base_pointer(), shape.features.has_table_register().then_some(RBX)].into_iter().flatten().collect()
}
