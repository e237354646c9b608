//! Puts the allocated code into the function. A block that gains and loses nothing keeps its instructions in place.

use smallvec::smallvec;

use super::flow::Flow;
use super::output::{Item, Output, Place};
use super::program::{Program, Step};
use super::{Cause, Event};
use crate::mir::{Function, Inst, Opcode, Operand, Origin, Reg, Role, SlotId};

#[derive(Default)]
pub struct Writer {
    /// The instructions that the allocator adds, in their order.
    additions: Vec<Inst>,
    spare: Vec<Inst>,
}

impl Writer {
    /// Makes the added instructions while those that they repeat are still in place. Returns the events, renumbered
    /// so that each tells of something in the final code.
    pub fn make_additions(&mut self, program: &Program, out: &Output) -> Vec<Event> {
        let mut events = Vec::with_capacity(out.events.len());
        if out.events.is_empty() {
            return events;
        }
        for &item in out.blocks[..program.function.blocks.len()].iter().flatten() {
            let origin = Origin::Allocator(events.len() as u32);
            let (inst, event) = match item {
                Item::Original { .. } => continue,
                Item::Move { value, to, from, event } => (copy(Opcode::Move(value), to, from, origin), event),
                Item::Swap { value, left, right, event } => {
                    (copy(Opcode::Swap(value), Place::Reg(left), Place::Reg(right), origin), event)
                }
                Item::Repeat { value, to, event } => (repeat(program.definition(value), to, origin), event),
            };
            self.additions.push(inst);
            events.push(out.events[event as usize]);
        }
        events.extend(out.events.iter().filter(|event| event.cause == Cause::FoldedReload));
        events
    }

    pub fn write(&mut self, function: &mut Function, steps: &[Step], flow: &Flow, out: &Output) {
        let mut additions = self.additions.drain(..);
        for (index, (block, items)) in function.blocks.iter_mut().zip(&out.blocks).enumerate() {
            let (first, mut originals) = (flow.steps(index).start, 0);
            for &item in items {
                let Item::Original { step, folded } = item else { continue };
                fill(&mut block.insts[step as usize - first], &steps[step as usize], folded, out);
                originals += 1;
            }
            if originals == items.len() && originals == block.insts.len() {
                continue;
            }
            self.spare.reserve(items.len());
            let (mut old, mut next) = (block.insts.drain(..), first);
            for &item in items {
                self.spare.extend(match item {
                    Item::Original { step, .. } => {
                        old.nth(step as usize - std::mem::replace(&mut next, step as usize + 1))
                    }
                    _ => additions.next(),
                });
            }
            drop(old);
            std::mem::swap(&mut block.insts, &mut self.spare);
        }
        function.slots.extend_from_slice(&out.slots[function.slots.len()..]);
    }
}

fn fill(inst: &mut Inst, step: &Step, folded: Option<(u32, SlotId)>, out: &Output) {
    let (mut next_use, mut next_def) = (step.uses().start, step.defs().start);
    let folded = folded.map(|(index, slot)| (step.uses().start + index as usize, slot));
    for operand in &mut inst.operands {
        let Operand::Reg(own) = operand else { continue };
        let next = if own.role == Role::Use { &mut next_use } else { &mut next_def };
        (own.vreg, own.reg) = (out.operands[*next].vreg, out.operands[*next].reg);
        if let Some((_, slot)) = folded.filter(|(index, _)| index == next) {
            *operand = Operand::Slot(slot);
        }
        *next += 1;
    }
}

/// A move or a swap.
fn copy(opcode: Opcode, to: Place, from: Place, origin: Origin) -> Inst {
    let operands = smallvec![to.into(), from.into()];
    Inst { opcode, operands, detail: [0; 4], commutes: None, clobbers: None, repeatable: false, origin }
}

fn repeat(definition: &Inst, to: Reg, origin: Origin) -> Inst {
    let mut inst = Inst { origin, ..definition.clone() };
    for operand in &mut inst.operands {
        if let Operand::Reg(def) = operand {
            def.reg = to;
        }
    }
    inst
}
