//! The intrinsics with which the lanes of a wave see one another.

use super::{WORD, from_words, words};
use crate::hardware::ops;
use crate::hardware::ops::OnMasks;
use crate::hardware::registers::EXEC;
use crate::hardware::table::isa;
use crate::subtarget::Builder;
use whyasm_codegen::graph::{Predicate, op};
use whyasm_rules::{NodeId, Ty};

/// A value as one lane has it, or else the first that runs.
pub(super) fn read(cx: &mut Builder, value: NodeId, lane: Option<NodeId>) -> NodeId {
    let op = if lane.is_some() { isa::V_READLANE_B32 } else { isa::V_READFIRSTLANE_B32 };
    let read = |cx: &mut Builder, word| cx.intern(op, WORD, 0, &[&[word], lane.as_slice()].concat());
    let words: Vec<_> = words(cx, value).into_iter().map(|word| read(cx, word)).collect();
    from_words(cx, cx.graph[value].ty, &words)
}

/// `v_writelane_b32` would also write a lane that is not running, whose register may hold another value.
pub(super) fn write(cx: &mut Builder, value: NodeId, lane: NodeId, old: NodeId) -> NodeId {
    let (all, zero) = (cx.int(WORD, -1), cx.int(WORD, 0));
    let halves =
        [isa::V_MBCNT_LO_U32_B32, isa::V_MBCNT_HI_U32_B32].into_iter().take(cx.target.chip.lanes as usize / 32);
    let own = halves.fold(zero, |count, half| {
        let role = || "the lane's own number, by counting the lanes before it, 32 at a time".to_owned();
        cx.as_part(role, |cx| cx.intern(half, WORD, 0, &[all, count]))
    });
    let (value, lane) = (read(cx, value, None), read(cx, lane, None));
    let lane = cx.binary_with(op::AND, lane, i64::from(cx.target.chip.lanes) - 1);
    let is_own = cx.compare(Predicate::EQ, own, lane);
    let (new, kept) = (words(cx, value), words(cx, old));
    let chosen: Vec<_> = new.into_iter().zip(kept).map(|(new, kept)| cx.choose(is_own, new, kept)).collect();
    from_words(cx, cx.graph[old].ty, &chosen)
}

/// A truth value is a mask already, but its bits mean nothing in the lanes that are not running.
pub(super) fn ballot(cx: &mut Builder, ty: Ty, condition: NodeId) -> NodeId {
    let exec = cx.intern(ops::REGISTER, Ty::BOOL, EXEC.0.into(), &[]);
    let mask =
        cx.intern(ops::for_masks(OnMasks::And, cx.target.chip), Ty::int(cx.target.chip.lanes), 0, &[exec, condition]);
    cx.resize(op::ZEXT, ty.bits, mask)
}
