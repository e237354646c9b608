//! Decides what is in which register where paths meet, from the predecessors that the walk has seen.

use super::Walk;
use crate::mir::{Reg, RegSet, VReg};
use crate::regalloc::Cause;
use crate::regalloc::liveness::{LoopNeeds, exit_distance};
use crate::regalloc::registers::{MAX_BANKS, PerBank};
use whyasm_ir::Arrange;

/// A live-in value or a parameter, as the earlier predecessors deliver it.
struct Arrival {
    value: VReg,
    is_param: bool,
    /// The register that the first of them with one has it in.
    reg: Option<Reg>,
    /// None has it in another.
    is_agreed: bool,
    /// It is in its slot, and a register would take a reload.
    needs_reload: bool,
    stored: bool,
    /// All of them deliver members of its own web.
    is_in_web: bool,
}

/// The ways to find a register, each tried for every value before the next.
#[derive(Clone, Copy)]
enum Round {
    Stay,
    Preferred,
    FirstPath,
    AnyFree,
}

impl Walk<'_> {
    pub(super) fn enter_join(&mut self) -> Result<(), String> {
        let (flow, block) = (self.flow, self.block);
        let preds = &flow.loops.preds[block];
        let earlier = &preds[..preds.partition_point(|&pred| (pred as usize) < block)];
        let needs = self.liveness.loops.get(&block);
        let mut arrivals = self.arrivals(earlier);
        arrivals.arrange_by_key(|arrival| (self.next_use[arrival.value.index()], arrival.value));
        self.admit(&mut arrivals, needs);
        for round in [Round::Stay, Round::Preferred, Round::FirstPath, Round::AnyFree] {
            arrivals.retain(|arrival| {
                let reg = self.entry_register(arrival, round, needs);
                reg.inspect(|&reg| self.settle_arrival(arrival, reg, needs.is_some())).is_none()
            });
        }
        for arrival in &arrivals {
            let destroyer =
                needs.filter(|needs| !arrival.is_param && arrival.reg.is_some_and(|reg| needs.destroyed.contains(reg)));
            match destroyer.and_then(|needs| needs.destroyer) {
                Some(at) => {
                    self.spill_reasons.insert(arrival.value, (Cause::SpillClobber, at));
                }
                None => self.blame_pressure(arrival.value, needs),
            }
        }
        self.entries[block] = self.record_residents();
        earlier.iter().try_for_each(|&pred| self.resolve_edge(pred as usize))
    }

    fn arrivals(&self, earlier: &[u32]) -> Vec<Arrival> {
        let blocks = &self.program.function.blocks;
        let passing = self.liveness.live_in[self.block].iter().map(|&value| (value, None));
        let params = blocks[self.block].params.iter().enumerate().map(|(index, &param)| (param, Some(index)));
        let arrival = |(value, param): (VReg, Option<usize>)| {
            let is_param = param.is_some();
            let mut arrival = Arrival {
                value,
                is_param,
                reg: None,
                is_agreed: true,
                needs_reload: is_param,
                stored: !is_param,
                is_in_web: true,
            };
            for &pred in earlier {
                let sent = param.map_or(value, |index| blocks[pred as usize].successors[0].args[index]);
                let resident = self.find_resident(&self.exits[pred as usize], sent);
                let is_in_web = !is_param || self.plan.webs.root(sent) == self.plan.webs.root(value);
                arrival.is_in_web &= is_in_web;
                if let Some(resident) = resident {
                    arrival.is_agreed &= *arrival.reg.get_or_insert(resident.reg) == resident.reg;
                    arrival.stored &= resident.stored;
                }
                // One path without a register is enough to leave a value in its slot, since that costs the other
                // paths nothing. A parameter would cost them a store each.
                if is_param {
                    arrival.needs_reload &= resident.is_none() && is_in_web && !self.program.is_repeatable(sent);
                } else {
                    arrival.needs_reload |= resident.is_none();
                }
            }
            arrival
        };
        passing.chain(params).filter(|&(value, _)| self.is_live(value)).map(arrival).collect()
    }

    fn is_unused_in_loop(&self, value: VReg) -> bool {
        self.next_use[value.index()] >= exit_distance(self.flow.loops.depth[self.block])
    }

    /// Keeps the arrivals that deserve a register. A value that a loop does not use only gets one that the loop can
    /// spare, and one that it uses is loaded ahead only if it can then stay.
    fn admit(&mut self, arrivals: &mut Vec<Arrival>, needs: Option<&LoopNeeds>) {
        let program = self.program;
        let mut room: PerBank = program.registers.capacities;
        let values = arrivals.iter().map(|arrival| arrival.value);
        let unused = program.units_taken(values.filter(|&value| needs.is_some() && self.is_unused_in_loop(value)));
        let spare_in = |bank: usize| room[bank].checked_sub(needs?.pressure[bank].saturating_sub(unused[bank]));
        let mut spare: [Option<u32>; MAX_BANKS] = std::array::from_fn(spare_in);
        arrivals.retain(|arrival| {
            let (bank, width) = (program.bank(arrival.value), u32::from(program.width(arrival.value)));
            let is_unused = needs.is_some() && self.is_unused_in_loop(arrival.value);
            if arrival.needs_reload && (is_unused || spare[bank].is_none()) {
                return false;
            }
            if room[bank] < width || is_unused && spare[bank] < Some(width) {
                self.blame_pressure(arrival.value, needs);
                return false;
            }
            room[bank] -= width;
            if is_unused {
                spare[bank] = spare[bank].map(|units| units - width);
            }
            true
        });
    }

    fn blame_pressure(&mut self, value: VReg, needs: Option<&LoopNeeds>) {
        let cause = self.pressure_cause(value, needs.map_or(&self.live_units, |needs| &needs.pressure));
        self.spill_reasons.insert(value, (cause, self.program.step_at(self.now).origin));
    }

    fn entry_register(&self, arrival: &Arrival, round: Round, needs: Option<&LoopNeeds>) -> Option<Reg> {
        let value = arrival.value;
        // A value that passes through a loop must survive all of it. A parameter is made anew each time round.
        let destroyed = needs.filter(|_| !arrival.is_param).map_or_else(RegSet::default, |needs| needs.destroyed);
        let mut blocked = self.homes.taken() | destroyed;
        if self.program.is_repeatable(value) {
            blocked = blocked | self.out.untouched;
        }
        let is_free = |reg: Reg| self.program.allows(value, reg) && !blocked.overlaps(reg, self.program.width(value));
        let reg = match round {
            Round::Stay => arrival
                .reg
                .filter(|&reg| arrival.is_agreed && !(needs.is_some() && self.loop_wants_it_elsewhere(arrival, reg))),
            Round::Preferred => self.preferred(value),
            Round::FirstPath => arrival.reg,
            Round::AnyFree if arrival.stored && needs.is_some() && self.is_unused_in_loop(value) => None,
            Round::AnyFree => self.choose(value, self.now, is_free),
        };
        reg.filter(|&reg| is_free(reg))
    }

    fn loop_wants_it_elsewhere(&self, arrival: &Arrival, reg: Reg) -> bool {
        self.preferred(arrival.value).is_some_and(|preferred| preferred != reg)
            && (!arrival.is_in_web || self.plan.next_claim(self.program, arrival.value, reg, self.now).is_some())
    }

    fn settle_arrival(&mut self, arrival: &Arrival, reg: Reg, is_loop: bool) {
        self.homes.settle(arrival.value, reg, arrival.stored);
        self.out.untouched.remove_span(reg, self.program.width(arrival.value));
        if arrival.is_param {
            self.out.param_regs.push((arrival.value, reg));
        }
        // The back edge will want it here.
        if is_loop {
            self.prefer(arrival.value, reg);
        }
    }
}
