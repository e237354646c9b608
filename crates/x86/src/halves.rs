//! Conversions between `half`, which is held as an integer, and `float`.

use crate::features::Feature;
use crate::subtarget::Builder;
use crate::table::isa;
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    CONVERT = optional Build "x86.half.convert" "F16C converts between `half` and `float` in one instruction, with no call of the runtime library."
        llvm "X86TargetLowering::LowerFP_EXTEND in Target/X86/X86ISelLowering.cpp";
}

/// It rounds as the control register says, like all arithmetic.
const CURRENT_DIRECTION: i64 = 4;

/// From whichever of the two the value is, to the other.
pub fn convert(cx: &mut Builder, value: NodeId) -> Option<NodeId> {
    let from = cx.graph[value].ty;
    let remark = || match from.is_float() {
        true => "F16C rounds to `half` in one instruction; the 4 says to round as other arithmetic does.".to_owned(),
        false => "x86 does not compute with `half`, but F16C widens it to `float` in one instruction.".to_owned(),
    };
    let attempt = cx.target.features.require(cx.attempt(&CONVERT, None), Feature::F16c, "converting a half");
    let fired = cx.decide(attempt.remarking(remark))?;
    Some(cx.as_work_of(Some(fired), |cx| {
        if from.is_vector() {
            return in_lanes(cx, value);
        }
        let (mut lanes, ty) = (vec![cx.poison(from); 4], from.with_lanes(4));
        lanes[0] = value;
        let vector = cx.assemble(ty, &lanes);
        let converted = in_lanes(cx, vector);
        cx.extract(converted, 0)
    }))
}

fn in_lanes(cx: &mut Builder, vector: NodeId) -> NodeId {
    let from = cx.graph[vector].ty;
    let count = from.lanes().next_power_of_two().max(4);
    let converted = if count > 8 {
        let [low, high] = [0, count / 2].map(|first| {
            let half = cx.slice(vector, first, count / 2);
            in_lanes(cx, half)
        });
        cx.join(low, high)
    } else if from.is_float() {
        let floats = cx.slice(vector, 0, count);
        cx.make(isa::VCVTPS2PH, Ty::int(16).with_lanes(8), CURRENT_DIRECTION, &[floats])
    } else {
        let halves = cx.slice(vector, 0, 8);
        cx.make(isa::VCVTPH2PS, Ty::float(32).with_lanes(count), 0, &[halves])
    };
    cx.slice(converted, 0, from.lanes())
}
