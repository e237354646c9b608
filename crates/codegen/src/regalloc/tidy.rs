//! What can only be settled once the walk is over: where stores stand, and which instructions are needless.

use std::collections::BinaryHeap;

use super::flow::Flow;
use super::output::{Item, Output, Place};
use super::program::Program;
use crate::lists::refill;
use crate::mir::{Reg, RegOperand, RegSet, SlotId, VReg};

#[derive(Default)]
pub struct Buffers {
    /// For each value that is stored at its definition, its slot and the event.
    hoisted: Vec<Option<(SlotId, u32)>>,
    /// By event.
    is_replaced: Vec<bool>,
    /// For each unit, the value last put there, and where its register starts.
    contents: Vec<(VReg, Reg)>,
    live_in: Vec<RegSet>,
    items: Vec<Item>,
}

pub fn run(program: &Program, flow: &Flow, buffers: &mut Buffers, out: &mut Output) {
    if !out.events.is_empty() {
        drop_repeated_copies(program, flow, buffers, out);
    }
    if !out.spills.is_empty() {
        store_at_definitions(program, flow, buffers, out);
    }
    if !out.events.is_empty() || program.steps.iter().any(|step| step.is_repeatable) {
        drop_unread(program, flow, buffers, out);
    }
}

/// The walk stores a value on each path where it leaves its register. One store at the definition serves them all,
/// and is chosen unless the definition is deeper in loops than every one of them.
fn store_at_definitions(program: &Program, flow: &Flow, buffers: &mut Buffers, out: &mut Output) {
    let hoisted = refill(&mut buffers.hoisted, program.value_count(), None);
    for spill in &out.spills {
        if flow.loops.depth[spill.block] >= flow.loops.depth[program.def_block(spill.value)] {
            hoisted[spill.value.index()].get_or_insert((spill.slot, spill.event));
        }
    }
    let is_replaced = refill(&mut buffers.is_replaced, out.events.len(), false);
    out.spills.iter().for_each(|spill| is_replaced[spill.event as usize] = hoisted[spill.value.index()].is_some());
    let store = |value: VReg, reg: Reg| {
        let (slot, event) = hoisted[value.index()]?;
        Some(Item::Move { value, to: Place::Slot(slot), from: Place::Reg(reg), event })
    };
    let mut params = out.param_regs.iter().peekable();
    let rewritten = &mut buffers.items;
    for (block, items) in out.blocks[..flow.loops.depth.len()].iter_mut().enumerate() {
        while let Some(&(param, reg)) = params.next_if(|&&(param, _)| program.def_block(param) == block) {
            rewritten.extend(store(param, reg));
        }
        for item in items.drain(..) {
            if !matches!(item, Item::Move { event, .. } if is_replaced[event as usize]) {
                rewritten.push(item);
            }
            if let Item::Original { step, .. } = item {
                let defs = &out.operands[program.steps[step as usize].defs()];
                rewritten.extend(defs.iter().filter_map(|def| store(def.vreg, def.reg)));
            }
        }
        items.append(rewritten);
    }
}

/// The value and the register that a move or a repeatable instruction fills, which is all that it does.
#[inline]
fn filled_register(program: &Program, operands: &[RegOperand], item: &Item) -> Option<(VReg, Reg)> {
    match *item {
        Item::Move { value, to: Place::Reg(to), .. } | Item::Repeat { value, to, .. } => Some((value, to)),
        Item::Move { .. } | Item::Swap { .. } => None,
        Item::Original { step, .. } => {
            let step = Some(&program.steps[step as usize]).filter(|step| step.is_repeatable)?;
            operands.get(step.defs().start).map(|def| (def.vreg, def.reg))
        }
    }
}

/// The walk knows one register for each value, so it may copy a value to a register that still has it.
fn drop_repeated_copies(program: &Program, flow: &Flow, buffers: &mut Buffers, out: &mut Output) {
    buffers.contents.resize(RegSet::CAPACITY, (VReg(0), Reg(0)));
    // The units whose contents still hold.
    let (contents, mut known) = (&mut buffers.contents[..], RegSet::EMPTY);
    let put = |contents: &mut [(VReg, Reg)], known: &mut RegSet, value: VReg, reg: Reg| {
        for unit in reg.span(program.width(value)) {
            contents[usize::from(unit.0)] = (value, reg);
            known.insert(unit);
        }
    };
    for (block, items) in out.blocks[..flow.loops.depth.len()].iter_mut().enumerate() {
        if !matches!(flow.loops.preds[block], [pred] if pred as usize + 1 == block) {
            known = RegSet::EMPTY;
        }
        let edge_moves = items.len() - out.edge_move_counts[block];
        let mut position = 0;
        items.retain(|item| {
            // A move on an edge may bear the name of the parameter whose next value it carries.
            let on_edge = position >= edge_moves;
            position += 1;
            match (filled_register(program, &out.operands, item), *item) {
                (Some((value, reg)), _) if on_edge => known.remove_span(reg, program.width(value)),
                (Some((value, reg)), _) => {
                    let has_it = |unit: Reg| contents[usize::from(unit.0)] == (value, reg) && known.contains(unit);
                    if reg.span(program.width(value)).all(has_it) {
                        return false;
                    }
                    put(contents, &mut known, value, reg);
                }
                (None, Item::Swap { value, left, right, .. }) => {
                    known.remove_span(left, program.width(value));
                    known.remove_span(right, program.width(value));
                }
                (None, Item::Original { step, .. }) => {
                    let step = &program.steps[step as usize];
                    if step.clobbers.is_some() {
                        known = known - *program.clobbers(step);
                    }
                    out.operands[step.defs()].iter().for_each(|def| put(contents, &mut known, def.vreg, def.reg));
                }
                (None, _) => {}
            }
            true
        });
    }
}

/// Steps backwards over an instruction, and tells whether it is needed.
#[inline(always)]
fn step_back(program: &Program, operands: &[RegOperand], item: &Item, live: &mut RegSet) -> bool {
    if let Some((value, reg)) = filled_register(program, operands, item) {
        if !live.overlaps(reg, program.width(value)) {
            return false;
        }
        live.remove_span(reg, program.width(value));
    }
    match *item {
        Item::Move { value, from: Place::Reg(from), .. } => live.insert_span(from, program.width(value)),
        Item::Move { .. } | Item::Repeat { .. } => {}
        Item::Swap { value, left, right, .. } => {
            live.insert_span(left, program.width(value));
            live.insert_span(right, program.width(value));
        }
        Item::Original { step, folded } => {
            let step = &program.steps[step as usize];
            operands[step.defs()].iter().for_each(|def| live.remove_span(def.reg, program.width(def.vreg)));
            if step.clobbers.is_some() {
                *live = *live - *program.clobbers(step);
            }
            for (index, operand) in (0..).zip(&operands[step.uses()]) {
                if !program.is_undefined(operand.vreg) && folded.is_none_or(|(folded, _)| folded != index) {
                    live.insert_span(operand.reg, program.width(operand.vreg));
                }
            }
        }
    }
    true
}

fn live_out(program: &Program, live_in: &[RegSet], block: usize) -> RegSet {
    let edges = program.function.blocks[block].successors.iter();
    edges.fold(RegSet::EMPTY, |live, edge| live | live_in[edge.block as usize])
}

/// Drops the moves and repeatable definitions whose registers nothing reads.
fn drop_unread(program: &Program, flow: &Flow, buffers: &mut Buffers, out: &mut Output) {
    let live_in = refill(&mut buffers.live_in, flow.loops.depth.len(), RegSet::EMPTY);
    if flow.loops.has_any {
        carry_round_loops(program, flow, out, live_in);
    }
    for (block, items) in out.blocks[..live_in.len()].iter_mut().enumerate().rev() {
        let mut live = live_out(program, live_in, block);
        let mut kept = items.len();
        for index in (0..items.len()).rev() {
            if step_back(program, &out.operands, &items[index], &mut live) {
                kept -= 1;
                items[kept] = items[index];
            }
        }
        items.drain(..kept);
        live_in[block] = live;
    }
}

/// Finds the units that are live into each block, where one pass from the end would not do.
fn carry_round_loops(program: &Program, flow: &Flow, out: &Output, live_in: &mut [RegSet]) {
    let mut is_pending = vec![true; live_in.len()];
    let mut pending: BinaryHeap<usize> = (1..live_in.len()).collect();
    while let Some(block) = pending.pop() {
        is_pending[block] = false;
        let mut live = live_out(program, live_in, block);
        for item in out.blocks[block].iter().rev() {
            step_back(program, &out.operands, item, &mut live);
        }
        if std::mem::replace(&mut live_in[block], live) != live {
            let preds = flow.loops.preds[block].iter().map(|&pred| pred as usize);
            pending.extend(preds.filter(|&pred| !std::mem::replace(&mut is_pending[pred], true)));
        }
    }
}
