//! Makes a loop's constants before it, as far as registers are free. The others are read by their users, where those can.

use super::Loop;
use crate::emit::Details;
use crate::fold::MEMORY;
use crate::registers::{self, VECTOR};
use crate::subtarget::Context;
use crate::table::{LOAD, op_of, row_of};
use rustc_hash::FxHashMap;
use whyasm_codegen::loops::Loops;
use whyasm_codegen::mir::{Constraint, Function, Inst, Operand, VReg};
use whyasm_codegen::reorder::{Banks, Conduct, Reorderer, peak};
use whyasm_rules::{NodeId, pass_rules};

pass_rules! {
    pub HOIST = optional Schedule "x86.loop.constant" "A constant that a loop needs is made once, before it, if a register is free to keep it."
        llvm "MachineLICMImpl::IsProfitableToHoist in CodeGen/MachineLICM.cpp";
}

/// Of each bank, so many registers are left for the copies that allocation will add.
const SPARE: u32 = 1;

/// For each constant, whether it has a reader that would gain if it were made elsewhere.
type Gains = FxHashMap<VReg, bool>;

/// What a loop and those within it take.
#[derive(Clone, Copy, Default)]
struct Load {
    taken: Banks,
    has_calls: bool,
}

fn is_pooled(cx: &Context, inst: &Inst) -> bool {
    let symbol = inst.address().map(|at| inst.operands[at + 3]);
    inst.repeatable
        && row_of(inst).is_some_and(|row| row.has(LOAD))
        && matches!(symbol, Some(Operand::Symbol(symbol, _)) if cx.graph.pool.contains_key(&symbol))
}

pub fn run(cx: &mut Context, function: &mut Function) {
    if function.blocks.len() == 1 {
        return;
    }
    let loops = super::list(&Loops::of_function(function));
    let own_insts = || loops.iter().flat_map(|one| &one.blocks).flat_map(|&block| &function.blocks[block].insts);
    let mut gains = Gains::default();
    for inst in own_insts() {
        for (at, operand) in inst.operands.iter().enumerate() {
            if let Operand::Reg(read) = operand
                && let Some(gains) = gains.get_mut(&read.vreg)
            {
                // A copy of a vector is cheaper than its load. A number is made as quickly as it is copied.
                let is_overwritten = inst.def_tied_to(at).is_some() && inst.commutes.is_none();
                let is_vector = function.vregs[read.vreg.index()].class == VECTOR;
                *gains |= is_vector || read.constraint == Constraint::Any && !is_overwritten;
            }
        }
        gains.extend(inst.repeatable_def().filter(|_| op_of(inst).is_some()).map(|def| (def.vreg, false)));
    }
    gains.retain(|_, gains| *gains);
    if !gains.is_empty() {
        hoist_all(cx, function, &loops, &gains);
        loops.iter().flat_map(|one| &one.blocks).for_each(|&block| fold_the_rest(cx, function, block));
    }
}

fn hoist_all(cx: &mut Context, function: &mut Function, loops: &[Loop], gains: &Gains) {
    let Some(mut whole) = Reorderer::new(function, |info| (usize::from(info.class == VECTOR), 1)) else { return };
    let mut loads = vec![Load::default(); loops.len()];
    for (one, load) in loops.iter().zip(&mut loads) {
        let mut insts = one.blocks.iter().flat_map(|&block| &function.blocks[block].insts);
        load.has_calls = insts.any(|inst| inst.clobbers.is_some());
        for &block in one.blocks.iter().filter(|_| !load.has_calls) {
            load.taken = peak(&[load.taken, peak(&whole.open(function, block, &|_| Conduct::default()).taken)]);
        }
    }
    let mut renamed = FxHashMap::default();
    for (index, one) in loops.iter().enumerate().rev() {
        hoist(cx, function, one, &mut loads[index], gains, &mut renamed);
        if let Some(outer) = one.outer {
            loads[outer].taken = peak(&[loads[outer].taken, loads[index].taken]);
            loads[outer].has_calls |= loads[index].has_calls;
        }
    }
    let name = |value: VReg| std::iter::successors(Some(value), |it| renamed.get(it).copied()).last().unwrap_or(value);
    function.blocks.iter_mut().filter(|_| !renamed.is_empty()).for_each(|block| block.rename(name));
}

fn hoist(
    cx: &mut Context,
    function: &mut Function,
    one: &Loop,
    load: &mut Load,
    gains: &Gains,
    renamed: &mut FxHashMap<VReg, VReg>,
) {
    let Some(entry) = one.entry.filter(|_| !function.is_reentered) else { return };
    let free = registers::unsaved_counts(cx.target.features);
    let mut made: FxHashMap<NodeId, VReg> = FxHashMap::default();
    for &block in &one.blocks {
        for mut inst in std::mem::take(&mut function.blocks[block].insts) {
            let Some(value) = inst.repeatable_def().map(|def| def.vreg).filter(|it| gains.contains_key(it)) else {
                function.blocks[block].insts.push(inst);
                continue;
            };
            let (node, info) = (function.holders[value.index()], function.vregs[value.index()]);
            if let Some(&twin) = made.get(&node) {
                let kept = &mut function.vregs[twin.index()].bytes;
                *kept = info.bytes.max(*kept);
                renamed.insert(value, twin);
                continue;
            }
            let bank = usize::from(info.class == VECTOR);
            let (taken, free) = (load.taken[bank], free[bank]);
            let attempt = (cx.attempt_on(&HOIST, inst.origin))
                .guard("the loop calls nothing", !load.has_calls, || match load.has_calls {
                    true => "it has a call, which may change the register".to_owned(),
                    false => "it has no call".to_owned(),
                })
                .guard("a register that needs no saving is free throughout", taken + SPARE < free, || {
                    format!("the loop takes {taken} of {free} such registers, and {SPARE} is kept for copies")
                })
                .remarking(|| "It never changes, so it is made once, before the loop.".to_owned());
            let fired = cx.decide(attempt);
            if let Some(fired) = fired {
                inst.origin = if fired.decision.is_some() { fired.origin() } else { inst.origin };
                load.taken[bank] += 1;
                made.insert(node, value);
            }
            function.blocks[if fired.is_some() { entry } else { block }].insts.push(inst);
        }
    }
}

/// The pass that folds loads has left those of a loop's constants alone. Allocation drops one that nothing reads.
fn fold_the_rest(cx: &mut Context, function: &mut Function, block: usize) {
    let block = &mut function.blocks[block];
    let mut loads: FxHashMap<VReg, usize> = FxHashMap::default();
    for at in 0..block.insts.len() {
        let (before, [inst, ..]) = block.insts.split_at_mut(at) else { break };
        let pooled = |inst: &Inst, place: u8| loads.get(&inst.reg_operand(place.into())?.vreg).copied();
        let takes_memory = |inst: &Inst, place: u8| inst.reg_operand(place.into()).is_some_and(|it| it.slot_bytes > 0);
        if inst.commutes.is_some_and(|(left, right)| pooled(inst, left).is_some() && takes_memory(inst, right)) {
            inst.commute_uses();
        }
        let mut places = (0..inst.operands.len() as u8).filter(|&place| takes_memory(inst, place));
        if let Some((place, load)) = places.find_map(|place| Some((usize::from(place), &before[pooled(inst, place)?])))
        {
            let remark = || "It reads its constant from memory, as no register keeps that through the loop.".to_owned();
            if cx.decide(cx.attempt_on(&MEMORY, inst.origin).remarking(remark)).is_some() {
                read_from_memory(inst, place, &load.operands[1..5]);
            }
        }
        loads.extend(inst.repeatable_def().filter(|_| is_pooled(cx, inst)).map(|def| (def.vreg, at)));
    }
}

fn read_from_memory(inst: &mut Inst, place: usize, address: &[Operand]) {
    inst.operands.remove(place);
    inst.operands.insert_from_slice(place, address);
    inst.set_address(place);
    inst.commutes = None;
    for operand in &mut inst.operands {
        if let Operand::Reg(read) = operand {
            read.slot_bytes = 0;
        }
    }
}
