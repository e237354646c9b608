//! Interleaves independent chains before allocation. Otherwise they would share registers, and so never a packet.

use super::overlap::latency;
use crate::abi::{PAIR, PREDICATE};
use crate::code::memory::{Access, Sums};
use crate::code::ops::{self, overwritten, planned_packet, row_of_inst};
use crate::code::urgency::{STRETCH, Urgency, Waits, members};
use crate::packet::MAX_WORDS;
use crate::subtarget::Context;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use whyasm_codegen::mir::{Function, Inst, Opcode, VReg};
use whyasm_rules::pass_rules;

pass_rules! {
    INTERLEAVE = optional Schedule "hexagon.schedule.interleave" "Instructions that do not wait for each other are put side by side, while registers last, so that they can share packets."
        llvm "ConvergingVLIWScheduler::SchedulingCost in CodeGen/VLIWMachineScheduler.cpp";
}

/// With this many words or predicates of a stretch live, instructions keep their order.
const CROWDED: [u32; 2] = [10, 3];
/// A bit for each slot of the two halves of a packet: memory, and the more complex arithmetic.
const HALVES: [u8; 2] = [0b0011, 0b1100];

struct Scheduler<'a> {
    function: &'a Function,
    sums: &'a Sums,
    /// For the next value of a loop's variable, the variable, whose register it should get.
    heirs: FxHashMap<VReg, VReg>,
    /// How many uses of each value are still to be placed. It is kept exact for those of the present stretch.
    uses: Vec<u32>,
    /// The index within the present stretch of each value's definition.
    makers: Vec<Option<u8>>,
}

fn is_copy(inst: &Inst) -> bool {
    inst.opcode == Opcode::Undefined || ops::is_copy(inst)
}

pub fn run(cx: &mut Context, function: &mut Function) {
    let can_move = |inst: &Inst| (row_of_inst(inst).is_some() || is_copy(inst)) && planned_packet(inst) == 0;
    if !function.blocks.iter().any(|block| block.insts.windows(2).any(|pair| pair.iter().all(can_move))) {
        return;
    }
    let (uses, makers) = (vec![0; function.vregs.len()], vec![None; function.vregs.len()]);
    let mut scheduler = Scheduler { function, sums: &cx.state.sums, heirs: FxHashMap::default(), uses, makers };
    for (block, number) in function.blocks.iter().zip(0..) {
        for edge in block.successors.iter().filter(|edge| edge.block <= number) {
            scheduler
                .heirs
                .extend(edge.args.iter().copied().zip(function.blocks[edge.block as usize].params.iter().copied()));
        }
        let passed = block.successors.iter().flat_map(|edge| edge.args.iter().copied());
        let read = block.insts.iter().flat_map(Inst::reg_uses).map(|operand| operand.vreg);
        read.chain(passed).for_each(|value| scheduler.uses[value.index()] += 1);
    }
    let mut order = |insts: &[Inst]| {
        let mut order = Vec::with_capacity(insts.len());
        for stretch in insts.chunk_by(|a, b| can_move(a) && can_move(b)).flat_map(|run| run.chunks(STRETCH)) {
            scheduler.order(stretch, &mut order);
        }
        order
    };
    let orders: Vec<Vec<usize>> = function.blocks.iter().map(|block| order(&block.insts)).collect();
    let moved =
        orders.iter().flat_map(|order| order.iter().enumerate()).filter(|&(place, &index)| place != index).count();
    if moved > 0 && cx.decide(cx.attempt(&INTERLEAVE).saying(|| describe(cx, function, &orders, moved))).is_some() {
        for (block, mut order) in function.blocks.iter_mut().zip(orders) {
            reorder(&mut block.insts, &mut order);
        }
    }
}

/// Brings to each place the instruction whose index `order` has there, one cycle of exchanges after another.
fn reorder(insts: &mut [Inst], order: &mut [usize]) {
    for start in 0..order.len() {
        let mut place = start;
        while order[place] != start {
            let from = std::mem::replace(&mut order[place], place);
            insts.swap(place, from);
            place = from;
        }
        order[place] = place;
    }
}

/// Names the first instruction that moves ahead.
fn describe(cx: &Context, function: &Function, orders: &[Vec<usize>], moved: usize) -> String {
    let first = function.blocks.iter().zip(orders).find_map(|(block, order)| {
        let (place, &index) = order.iter().enumerate().find(|&(place, &index)| place != index)?;
        Some([index, place].map(|at| title(cx, function, &block.insts[at])))
    });
    let [early, late] = first.unwrap_or_default();
    format!("{early} does not wait for {late}, so it goes first; {moved} instructions change places in all")
}

fn title(cx: &Context, function: &Function, inst: &Inst) -> String {
    match inst.reg_defs().next() {
        Some(def) => cx.view().name_of(function.holders[def.vreg.index()]),
        None if Access::of(function, &cx.state.sums, inst).is_some_and(|access| access.is_store) => {
            "a store".to_owned()
        }
        None => "another instruction".to_owned(),
    }
}

impl Scheduler<'_> {
    /// Whether it is a predicate, and how many registers it takes.
    fn weight(&self, value: VReg) -> (usize, u32) {
        let class = self.function.vregs[value.index()].class;
        ((class == PREDICATE.class).into(), if class == PAIR.class { 2 } else { 1 })
    }

    fn waits(&mut self, insts: &[Inst]) -> SmallVec<[Waits; 16]> {
        let (mut all, mut accesses) = (SmallVec::new(), SmallVec::<[(usize, Access); 16]>::new());
        for (index, inst) in insts.iter().enumerate() {
            let mut waits = Waits::default();
            for (at, operand) in (0..inst.operands.len()).filter_map(|at| Some((at, inst.reg_operand(at)?))) {
                let Some(maker) = self.makers[operand.vreg.index()] else { continue };
                let made = &insts[usize::from(maker)];
                waits.all |= 1 << maker;
                waits.earlier |= u64::from(!is_copy(made) && !latency(made, operand.vreg, inst, at).1) << maker;
            }
            // Before those that read what it overwrites, it would need a copy.
            let inherited = inst.reg_defs().filter_map(|def| self.heirs.get(&def.vreg).copied());
            for old in inherited.chain(overwritten(inst).map(|(_, _, old)| old)) {
                let readers = (0..index).filter(|&other| insts[other].reg_uses().any(|operand| operand.vreg == old));
                readers.for_each(|reader| waits.all |= 1 << reader);
            }
            if let Some(access) = Access::of(self.function, self.sums, inst) {
                for &(other, earlier) in accesses.iter().filter(|(_, earlier)| earlier.conflicts(access)) {
                    waits.all |= 1 << other;
                    waits.earlier |= u64::from(earlier.is_store && !access.is_store) << other;
                }
                accesses.push((index, access));
            }
            inst.reg_defs().for_each(|operand| self.makers[operand.vreg.index()] = Some(index as u8));
            all.push(waits);
        }
        all
    }

    /// Appends the stretch's indices within its block, by filling imagined packets.
    fn order(&mut self, insts: &[Inst], order: &mut Vec<usize>) {
        let start = order.len();
        if insts.len() == 1 {
            return order.push(start);
        }
        let waits = self.waits(insts);
        let (urgent, mut left, mut live) = (Urgency::of(&waits), u64::MAX >> (STRETCH - insts.len()), [0; 2]);
        let mut ready = urgent.ready_at_first;
        while left != 0 {
            let (left_before, mut words, mut halves) = (left, 0, [0; 2]);
            while words < MAX_WORDS {
                let half = |index: usize| {
                    row_of_inst(&insts[index]).and_then(|row| HALVES.iter().position(|&half| row.slots & !half == 0))
                };
                let suits = |&index: &usize| {
                    let has_room = |(kind, _): (usize, u32)| live[kind] < CROWDED[kind];
                    waits[index].earlier & left_before == 0
                        && half(index).is_none_or(|half| halves[half] < 2)
                        && (members(left).next() == Some(index)
                            || insts[index].reg_defs().all(|def| has_room(self.weight(def.vreg))))
                };
                let suitable = members(ready).filter(suits).fold(0, |set, index| set | 1 << index);
                let Some(index) = urgent.first_of(suitable) else { break };
                half(index).into_iter().for_each(|half| halves[half] += 1);
                (left, words) = (left & !(1 << index), words + usize::from(!is_copy(&insts[index])));
                ready = urgent.ready_after(index, ready, left);
                order.push(start + index);
                for value in insts[index].reg_uses().map(|operand| operand.vreg) {
                    self.uses[value.index()] -= 1;
                    let (kind, width) = self.weight(value);
                    live[kind] -=
                        if self.uses[value.index()] == 0 && self.makers[value.index()].is_some() { width } else { 0 };
                }
                insts[index].reg_defs().map(|def| self.weight(def.vreg)).for_each(|(kind, width)| live[kind] += width);
            }
        }
        insts.iter().flat_map(Inst::reg_defs).for_each(|def| self.makers[def.vreg.index()] = None);
    }
}
