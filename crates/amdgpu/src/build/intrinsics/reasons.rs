//! What each intrinsic means, in words.

use super::Meaning;
use crate::build::given::AXES;
use crate::hardware::table::isa;
use whyasm_rules::Attempt;

pub(super) fn told(attempt: Attempt, meaning: Meaning, name: &str) -> Attempt {
    let effect = |attempt: Attempt, purpose: &str, caption: &str| {
        attempt.for_purpose(|| purpose.to_owned()).captioned(|| caption.to_owned())
    };
    let attempt = attempt.saying(|| format!("the IR calls @llvm.amdgcn.{name}"));
    let remark = match meaning {
        Meaning::WorkItem(dimension) => {
            return attempt
                .remarking(String::new)
                .captioned(|| format!("find the work-item's {} index", AXES[usize::from(dimension)]));
        }
        Meaning::Effect(isa::S_BARRIER) => {
            let purpose = "The IR asks for a barrier: this wave of threads stops here until every wave of its work-group has arrived, so that none runs ahead of what the others have still to do.";
            return effect(attempt, purpose, "wait for the work-group");
        }
        Meaning::Effect(isa::S_SLEEP) => {
            return effect(attempt, "The IR asks the wave to sleep for a while, so that others can run.", "sleep");
        }
        Meaning::Effect(isa::S_SETPRIO) => {
            let purpose = "The IR sets the wave's priority, which decides how soon it runs when others are ready too.";
            return effect(attempt, purpose, "set the wave's priority");
        }
        Meaning::DebugTrap => {
            let purpose = "The IR asks to stop in the debugger, and 3 is the number of the trap for that.";
            return effect(attempt, purpose, "stop in the debugger");
        }
        Meaning::IsIn(_) => "The high half of a flat address says which memory it is in.",
        Meaning::ReadLane => "That is one lane's value, which goes to a scalar register for all lanes to share.",
        Meaning::WriteLane => "One lane takes the new value, so each finds its own number and chooses by that.",
        Meaning::Ballot | Meaning::Compare => {
            "That is a bit for each running lane in which the condition holds, so exec masks out the others."
        }
        Meaning::Exchange(isa::DS_BPERMUTE_B32) => {
            "That is another lane's value: the first operand is 4 times the number of the lane to read."
        }
        Meaning::Exchange(_) => {
            "Each lane sends its value to another: the first operand is 4 times that lane's number."
        }
        Meaning::BufferLoad | Meaning::ConstantBufferLoad | Meaning::BufferStore => {
            "Four scalar registers describe the buffer, and each lane gives its own offset into that."
        }
        Meaning::DivisionScale | Meaning::Direct => "The intrinsic stands for this very instruction.",
        _ => "",
    };
    attempt.remarking(|| remark.to_owned())
}
