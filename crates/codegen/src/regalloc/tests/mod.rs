mod builder;
mod corruption;
mod generator;
mod quality;
mod random;
mod refusals;

use super::{Cause, Event, Options, allocate, check};
use crate::mir::{Function, Opcode, Operand, Origin, RegisterFile};

const EVERY_RULE: Options = Options { hints: true, repeat: true, fold_reloads: true };

/// Allocates a copy, and insists that the checker agrees and that the events match the code.
fn allocate_checked(
    before: &Function,
    file: &RegisterFile,
    options: &Options,
) -> Result<(Function, Vec<Event>), String> {
    let mut after = before.clone();
    let events = allocate(&mut after, file, options)?;
    check(before, &after, file)?;
    let mut told = vec![0; events.len()];
    for inst in after.blocks.iter().flat_map(|block| &block.insts) {
        let Origin::Allocator(index) = inst.origin else { continue };
        told[index as usize] += 1;
        let cause = events[index as usize].cause;

        let agrees = match (inst.opcode, &inst.operands[..]) {
            (Opcode::Move(_), [_, Operand::Slot(_)]) => cause == Cause::Reload,
            (Opcode::Move(_) | Opcode::Swap(_), _) => !matches!(cause, Cause::Reload | Cause::Repeat),
            _ => cause == Cause::Repeat,
        };
        if !agrees {
            return Err(format!("{cause:?} does not describe {inst:?}"));
        }
    }
    match events.iter().zip(told).find(|(event, count)| *count != usize::from(event.cause != Cause::FoldedReload)) {
        Some((event, count)) => Err(format!("{event:?} has {count} instructions")),
        None => Ok((after, events)),
    }
}
