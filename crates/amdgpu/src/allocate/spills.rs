//! Says where a spilled value really goes, and why no register keeps it.

use crate::hardware::{ops, registers};
use crate::prepare::calls;
use crate::subtarget::Context;
use whyasm_codegen::mir::{Origin, Reg};
use whyasm_codegen::regalloc::{Cause, Event};
use whyasm_codegen::view::View;
use whyasm_rules::{NodeId, pass_rules};

pass_rules! {
    LANE = required Allocate "amdgpu.spill.lane" "A scalar that no register keeps is parked in one lane of a vector register, which is quicker than memory.";
    MEMORY = required Allocate "amdgpu.spill.memory" "A vector value that no register keeps goes to each lane's frame in private memory.";
}

/// One word of a scalar, on its way between a register and a lane.
pub(super) struct Parking {
    pub scalar: Reg,
    pub holder: Reg,
    pub lane: u32,
    /// Which word of how many.
    pub word: (u16, u16),
    pub is_fetched: bool,
}

fn moved(cx: &Context, origin: Origin) -> Option<(Event, NodeId)> {
    cx.journal.cause_of_move(origin).zip(cx.view().value_of(origin))
}

fn user(view: View, event: &Event) -> String {
    view.node_of(event.at).map_or_else(|| "the code below".to_owned(), |node| view.instruction_for(node))
}

/// The origin of the instruction that does it, in the place of the allocator's spill or reload.
pub(super) fn park(cx: &mut Context, origin: Origin, parking: Parking) -> Origin {
    let Some((event, value)) = moved(cx, origin) else { return origin };
    let (view, [scalar, holder]) = (cx.view(), [parking.scalar, parking.holder].map(|reg| registers::name(reg, 1)));
    let name = match parking.word {
        (_, 1) => view.register_value(event.vreg, value),
        (word, _) => {
            let half = if word == 0 { "low" } else { "high" };
            format!("the {half} half of {}", view.register_value(event.vreg, value))
        }
    };
    let (user, place) = (user(view, &event), format!("lane {} of {holder}", parking.lane));
    let is_call = view.node_of(event.at).is_some_and(|node| calls::is_call(view.graph[node].op));
    let purpose = match (parking.is_fetched, event.need) {
        (true, Cause::Fixed(_)) if is_call => {
            format!(
                "The callee may read {name}, so {user} passes that on in {scalar}. It is fetched back from {place}, where it was parked."
            )
        }
        (true, _) if view.graph[value].op == ops::BRANCH_LANES => {
            format!(
                "The code below needs {name}, to tell which lanes are to run, so it is fetched back from {place}, where it was parked."
            )
        }
        (true, Cause::Edge { .. } | Cause::Awaited) => {
            format!(
                "The block that follows expects {name} in {scalar}, so it is fetched back from {place}, where it was parked."
            )
        }
        (true, _) => format!("{user} needs {name}, so it is fetched back from {place}, where it was parked."),
        (false, Cause::SpillClobber) if cx.target.abi.entry.is_launched() => {
            format!(
                "{name} must outlive {user}, and no scalar register that a call keeps is free, so it is parked in {place}."
            )
        }
        (false, Cause::SpillClobber) => {
            format!(
                "{name} must outlive {user}, which may change {scalar}, so it is parked in {place}. A callee-saved register would first have to be saved itself."
            )
        }
        (false, Cause::SpillPressure { .. }) => {
            format!(
                "At {user}, whyasm's allocator has no scalar register left for {name}, so it is parked in {place}, which is quicker than memory."
            )
        }
        (false, _) => format!("The code that follows expects to find {name} parked in {place}, so it is put there."),
    };
    let caption = || format!("{} scalar registers", if parking.is_fetched { "fetch parked" } else { "park" });
    let attempt = cx.attempt_on(&LANE, origin).for_purpose(|| purpose).captioned(caption);
    cx.decide(attempt).map_or(origin, |fired| fired.origin())
}

/// Adds to the allocator's reason for a spill or a reload at this offset of the frame.
pub(super) fn explain_slot(cx: &mut Context, origin: Origin, reg: Reg, offset: u64) {
    let Some((event, value)) = moved(cx, origin) else { return };
    let attempt = cx.attempt_on(&MEMORY, origin);
    let attempt = match event.cause {
        Cause::SpillClobber if !cx.target.abi.entry.is_launched() => attempt.for_purpose(|| {
            let (user, reg, name) = (user(cx.view(), &event), registers::name(reg, 1), cx.view().operand_name(value));
            format!("{name} must outlive {user}, which may change {reg}, so it is saved at offset {offset} of the stack frame. A callee-saved register would first have to be saved itself.")
        }),
        _ => attempt.remarking(|| format!("Its slot is at offset {offset} of each lane's frame.")),
    };
    cx.decide(attempt);
}
