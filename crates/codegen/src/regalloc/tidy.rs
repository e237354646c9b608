//! What can only be settled once the walk is over: where stores stand, and which instructions are needless.

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::flow::Flow;
use super::output::{Output, Place, copy_inst};
use super::program::Program;
use super::{Cause, Event};
use crate::mir::{Inst, Opcode, Operand, Origin, Reg, RegSet, VReg};

pub fn run(program: &Program, flow: &Flow, out: &mut Output) {
    drop_repeated_copies(program, flow, out);
    store_at_definitions(program, flow, out);
    drop_unread(program, flow, out);
    drop_unused_events(out);
}

/// The walk stores a value on each path where it leaves its register. One store at the definition serves them all,
/// and is chosen unless the definition is deeper in loops than every one of them.
fn store_at_definitions(program: &Program, flow: &Flow, out: &mut Output) {
    let mut hoisted = FxHashMap::default();
    for spill in &out.spills {
        if flow.depth[spill.block] >= flow.depth[program.def_block(spill.value)] {
            hoisted.entry(spill.value).or_insert((spill.slot, spill.event));
        }
    }
    if hoisted.is_empty() {
        return;
    }
    let mut replaced = vec![false; out.events.len()];
    out.spills.iter().for_each(|spill| replaced[spill.event as usize] = hoisted.contains_key(&spill.value));
    let store = |value: VReg, reg: Reg| {
        let &(slot, event) = hoisted.get(&value)?;
        Some(copy_inst(Opcode::Move(value), Place::Slot(slot), Place::Reg(reg), event))
    };
    let mut params = out.param_regs.iter().peekable();
    let mut rewritten = Vec::new();
    let mut stores = Vec::new();
    for (block, insts) in out.blocks.iter_mut().enumerate() {
        while let Some(&(param, reg)) = params.next_if(|&&(param, _)| program.def_block(param) == block) {
            rewritten.extend(store(param, reg));
        }
        for inst in insts.drain(..) {
            if !matches!(inst.origin, Origin::Allocator(event) if replaced[event as usize]) {
                stores.extend(inst.reg_defs().filter_map(|def| store(def.vreg, def.reg)));
                rewritten.push(inst);
                rewritten.append(&mut stores);
            }
        }
        insts.append(&mut rewritten);
    }
}

/// The value and the register that a move or a repeatable instruction fills, which is all that it does.
fn filled_register(inst: &Inst) -> Option<(VReg, Reg)> {
    match (inst.opcode, &inst.operands[..]) {
        (Opcode::Move(value), &[Operand::Physical(to), _]) => Some((value, to)),
        _ => inst.repeatable_def().map(|def| (def.vreg, def.reg)),
    }
}

/// The walk knows one register for each value, so it may copy a value to a register that still has it.
fn drop_repeated_copies(program: &Program, flow: &Flow, out: &mut Output) {
    if out.events.is_empty() {
        return;
    }
    let mut contents: Vec<Option<(VReg, Reg)>> = vec![None; program.unit_count];
    for (block, insts) in out.blocks.iter_mut().enumerate() {
        if !matches!(flow.preds[block], [pred] if pred as usize + 1 == block) {
            contents.fill(None);
        }
        let edge_moves = insts.len() - out.edge_move_counts[block];
        let mut position = 0;
        insts.retain(|inst| {
            // A move on an edge may bear the name of the parameter whose next value it carries.
            let on_edge = position >= edge_moves;
            position += 1;
            let units = |value: VReg, reg: Reg| usize::from(reg.0)..usize::from(reg.0 + program.width(value));
            if let Some((value, reg)) = filled_register(inst) {
                let known = (!on_edge).then_some((value, reg));
                let contents = &mut contents[units(value, reg)];
                let is_there = known.is_some() && contents.iter().all(|&content| content == known);
                contents.fill(known);
                return !is_there;
            }
            if let (Opcode::Swap(value), &[Operand::Physical(left), Operand::Physical(right)]) =
                (inst.opcode, &inst.operands[..])
            {
                contents[units(value, left)].fill(None);
                contents[units(value, right)].fill(None);
            }
            if inst.clobbers.is_some() {
                let destroyed = program.function.clobbered_by(inst).units().map(|unit| usize::from(unit.0));
                destroyed.take_while(|&unit| unit < program.unit_count).for_each(|unit| contents[unit] = None);
            }
            inst.reg_defs().for_each(|def| contents[units(def.vreg, def.reg)].fill(Some((def.vreg, def.reg))));
            true
        });
    }
}

/// Steps backwards over an instruction, and tells whether it is needed.
fn step_back(program: &Program, inst: &Inst, live: &mut RegSet) -> bool {
    if let Some((value, reg)) = filled_register(inst) {
        if !live.overlaps(reg, program.width(value)) {
            return false;
        }
        live.remove_span(reg, program.width(value));
    }
    let (value, read) = match inst.opcode {
        Opcode::Move(value) => (value, &inst.operands[1..]),
        Opcode::Swap(value) => (value, &inst.operands[..]),
        _ => {
            inst.reg_defs().for_each(|def| live.remove_span(def.reg, program.width(def.vreg)));
            if inst.clobbers.is_some() {
                *live = *live - program.function.clobbered_by(inst);
            }
            for operand in inst.reg_uses().filter(|operand| !program.is_undefined(operand.vreg)) {
                live.insert_span(operand.reg, program.width(operand.vreg));
            }
            return true;
        }
    };
    for operand in read {
        if let Operand::Physical(reg) = *operand {
            live.insert_span(reg, program.width(value));
        }
    }
    true
}

/// Drops the moves and repeatable definitions whose registers nothing reads.
fn drop_unread(program: &Program, flow: &Flow, out: &mut Output) {
    let count = out.blocks.len();
    let mut live_in = vec![RegSet::default(); count];
    let live_out = |live_in: &[RegSet], block: usize| {
        let edges = program.function.blocks[block].successors.iter();
        edges.fold(RegSet::default(), |live, edge| live | live_in[edge.block as usize])
    };
    let mut is_pending = vec![true; count];
    let mut pending: BinaryHeap<usize> = (1..count).collect();
    while let Some(block) = pending.pop() {
        is_pending[block] = false;
        let mut live = live_out(&live_in, block);
        for inst in out.blocks[block].iter().rev() {
            step_back(program, inst, &mut live);
        }
        if std::mem::replace(&mut live_in[block], live) != live {
            let preds = flow.preds[block].iter().map(|&pred| pred as usize);
            pending.extend(preds.filter(|&pred| !std::mem::replace(&mut is_pending[pred], true)));
        }
    }
    let mut needed = Vec::with_capacity(64);
    for (block, insts) in out.blocks.iter_mut().enumerate() {
        let mut live = live_out(&live_in, block);
        needed.extend(insts.iter().rev().map(|inst| step_back(program, inst, &mut live)));
        insts.retain(|_| needed.pop() == Some(true));
    }
}

/// Renumbers the events so that each tells of something in the final code.
fn drop_unused_events(out: &mut Output) {
    let mut kept: Vec<Event> = Vec::new();
    for inst in out.blocks.iter_mut().flatten() {
        if let Origin::Allocator(event) = &mut inst.origin {
            kept.push(out.events[*event as usize]);
            *event = kept.len() as u32 - 1;
        }
    }
    kept.extend(out.events.iter().filter(|event| event.cause == Cause::FoldedReload));
    out.events = kept;
}
