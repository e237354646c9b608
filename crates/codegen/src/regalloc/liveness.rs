//! Which values are live into each block, how far off their next uses are, and what each loop needs.

use rustc_hash::FxHashMap;

use super::Fault;
use super::flow::Flow;
use super::program::{Program, Step};
use super::registers::PerBank;
use crate::lists::{Lists, refill};
use crate::mir::{Constraint, Origin, RegSet, VReg};

/// Instructions from the start of a block to a use, where leaving a loop counts as very many.
pub type Distance = u64;

pub const DEAD: Distance = Distance::MAX;
const FAR: Distance = 1 << 60;

/// Time and memory grow with the values that are live into each block, summed over the blocks. The sum may be so much,
/// and so much more for each block.
const MAX_LIVE_IN: (usize, usize) = (4_000_000, 100);

/// What leaving a loop of this depth adds to a distance. An outer loop adds more than its inner loops together, so
/// a value is used within a loop just when its distance from the header is less than this.
pub fn exit_distance(depth: u32) -> Distance {
    1 << (48 - 6 * depth.min(6))
}

#[derive(Clone, Default)]
pub struct LoopNeeds {
    /// The most units that are live at once.
    pub pressure: PerBank,
    /// The units that some instruction overwrites whatever they hold, and one such instruction.
    pub destroyed: RegSet,
    pub destroyer: Option<Origin>,
}

#[derive(Default)]
pub struct Liveness {
    /// In rising order, without the block's own parameters.
    pub live_in: Lists<VReg>,
    /// By header.
    pub loops: FxHashMap<usize, LoopNeeds>,
    live_in_distances: Vec<Distance>,
    param_distances: Vec<Distance>,
    next_use: Vec<Distance>,
    search: Search,
}

/// The memory of the search for live-in values.
#[derive(Default)]
struct Search {
    using_blocks: Lists<u32>,
    last_added: Vec<Option<VReg>>,
    pending: Vec<u32>,
    found: Vec<(u32, VReg)>,
}

impl Liveness {
    pub fn measure(&mut self, program: &Program, flow: &Flow) -> Result<(), Fault> {
        let block_count = program.function.blocks.len();
        self.loops.clear();
        if block_count == 1 {
            self.live_in.regroup(1, &[]);
            return Ok(());
        }
        self.live_in.regroup(block_count, self.search.live_in(program, flow)?);
        refill(&mut self.live_in_distances, self.live_in.total(), FAR);
        refill(&mut self.param_distances, program.value_count(), FAR);
        let mut next_use = std::mem::take(&mut self.next_use);
        refill(&mut next_use, program.value_count(), DEAD);
        self.measure_distances(program, flow, &mut next_use);
        if flow.loops.has_any {
            // A second round carries distances over back edges. They only rank values, so they need not converge.
            self.measure_distances(program, flow, &mut next_use);
            self.measure_loops(program, flow, &mut next_use);
        }
        self.next_use = next_use;
        Ok(())
    }

    pub fn is_param_live(&self, param: VReg) -> bool {
        self.param_distances[param.index()] != DEAD
    }

    /// The values that are live at the end of a block, some perhaps twice.
    pub fn live_out<'a>(&'a self, program: &'a Program, block: usize) -> impl Iterator<Item = VReg> + 'a {
        let edges = program.function.blocks[block].successors.iter();
        let values = edges.flat_map(|edge| self.live_in[edge.block as usize].iter().chain(&edge.args));
        values.copied().filter(|&value| !program.is_undefined(value))
    }

    /// Walks a block backwards, showing `visit` each instruction and the next uses after it. `next_use` must be all
    /// `DEAD`, and ends with the first uses of the parameters and the live-in values.
    pub fn scan(
        &self,
        program: &Program,
        flow: &Flow,
        block: usize,
        next_use: &mut [Distance],
        mut visit: impl FnMut(&Step, &[Distance]),
    ) {
        let blocks = &program.function.blocks;
        for edge in &blocks[block].successors {
            let target = edge.block as usize;
            let leaves_loop = flow.loops.depth[target] < flow.loops.depth[block];
            let exit = if leaves_loop { exit_distance(flow.loops.depth[target] + 1) } else { 0 };
            let base = blocks[block].insts.len() as Distance + exit;
            let passing = self.live_in[target].iter().zip(&self.live_in_distances[self.live_in.range(target)]);
            let params = blocks[target].params.iter().map(|param| &self.param_distances[param.index()]);
            let args = edge.args.iter().zip(params).filter(|&(&arg, _)| !program.is_undefined(arg));
            for (value, &distance) in passing.chain(args) {
                next_use[value.index()] = next_use[value.index()].min(base + distance.min(FAR)).min(FAR);
            }
        }
        for (index, step) in program.steps[flow.steps(block)].iter().enumerate().rev() {
            visit(step, next_use);
            program.defs(step).iter().for_each(|def| next_use[def.vreg.index()] = DEAD);
            for operand in program.uses(step).iter().filter(|operand| !program.is_undefined(operand.vreg)) {
                next_use[operand.vreg.index()] = index as Distance;
            }
        }
    }

    fn measure_distances(&mut self, program: &Program, flow: &Flow, next_use: &mut [Distance]) {
        for (index, block) in program.function.blocks.iter().enumerate().skip(1).rev() {
            self.scan(program, flow, index, next_use, |_, _| {});
            let mut take = |value: &VReg| std::mem::replace(&mut next_use[value.index()], DEAD);
            for (value, entry) in self.live_in[index].iter().zip(self.live_in.range(index)) {
                self.live_in_distances[entry] = take(value);
            }
            block.params.iter().for_each(|param| self.param_distances[param.index()] = take(param));
        }
    }

    fn measure_loops(&mut self, program: &Program, flow: &Flow, next_use: &mut [Distance]) {
        for block in (0..flow.loops.depth.len()).rev().filter(|&block| flow.loops.depth[block] > 0) {
            let mut needs = self.measure_block(program, flow, block, next_use);
            if flow.loops.is_header(block) {
                needs = self.add_to_loop(block, &needs).clone();
            }
            if let Some(header) = flow.loops.enclosing[block] {
                self.add_to_loop(header as usize, &needs);
            }
        }
    }

    fn add_to_loop(&mut self, header: usize, part: &LoopNeeds) -> &LoopNeeds {
        let needs = self.loops.entry(header).or_default();
        needs.pressure.iter_mut().zip(&part.pressure).for_each(|(most, &units)| *most = units.max(*most));
        needs.destroyed = needs.destroyed | part.destroyed;
        needs.destroyer = part.destroyer.or(needs.destroyer);
        needs
    }

    fn measure_block(&self, program: &Program, flow: &Flow, block: usize, next_use: &mut [Distance]) -> LoopNeeds {
        let mut needs = LoopNeeds::default();
        // The units in use are counted relative to the end of the block, until its start gives the true number.
        let mut level = PerBank::default().map(u32::cast_signed);
        let mut peak = level;
        let mut change = |value: VReg, sign: i32| {
            let bank = program.bank(value);
            level[bank] += sign * i32::from(program.width(value));
            peak[bank] = peak[bank].max(level[bank]);
        };
        self.scan(program, flow, block, next_use, |step, after| {
            let (defs, uses) = (|| program.defs(step).iter().filter(|_| !step.is_undefined), program.uses(step));
            defs().filter(|def| after[def.vreg.index()] == DEAD).for_each(|def| change(def.vreg, 1));
            let mut destroyed = *program.clobbers(step);
            for def in defs() {
                change(def.vreg, -1);
                if let Constraint::Fixed(reg) = def.constraint {
                    destroyed.insert_span(reg, program.width(def.vreg));
                }
            }
            for (index, value) in uses.iter().map(|operand| operand.vreg).enumerate() {
                let is_first = || uses[..index].iter().all(|earlier| earlier.vreg != value);
                if after[value.index()] == DEAD && !program.is_undefined(value) && is_first() {
                    change(value, 1);
                }
            }
            if !destroyed.is_empty() {
                needs.destroyed = needs.destroyed | destroyed;
                needs.destroyer = Some(step.origin);
            }
        });
        let entering = self.live_in[block].iter().chain(&program.function.blocks[block].params).copied();
        let live = entering.filter(|value| std::mem::replace(&mut next_use[value.index()], DEAD) != DEAD);
        needs.pressure = program.units_taken(live);
        for (bank, units) in needs.pressure.iter_mut().enumerate() {
            *units += peak[bank].abs_diff(level[bank]);
        }
        needs
    }
}

impl Search {
    /// Follows each value from its uses up to its definition, which takes time in proportion to the answer.
    fn live_in(&mut self, program: &Program, flow: &Flow) -> Result<&[(u32, VReg)], Fault> {
        let (blocks, Self { using_blocks, last_added, pending, found: live }) = (&program.function.blocks, self);
        using_blocks.regroup(program.value_count(), program.distant_uses);
        let last_added = refill(last_added, blocks.len(), None);
        let most = MAX_LIVE_IN.0 + MAX_LIVE_IN.1 * blocks.len();
        live.clear();
        pending.clear();
        for value in (0..program.value_count() as u32).map(VReg) {
            pending.extend(using_blocks[value.index()].iter().copied());
            while let Some(block) = pending.pop() {
                let index = block as usize;
                if index == program.def_block(value) || last_added[index].replace(value) == Some(value) {
                    continue;
                }
                if index == 0 {
                    return Err(format!("v{} is not defined on every path to its uses", value.0).into());
                }
                live.push((block, value));
                pending.extend(flow.loops.preds[index].iter().copied());
            }
            if live.len() > most {
                return Err(Fault::Limit(format!(
                    "too many values are live across too many blocks: summed over this function's {} blocks, at most {most} may be",
                    blocks.len()
                )));
            }
        }
        Ok(live)
    }
}
