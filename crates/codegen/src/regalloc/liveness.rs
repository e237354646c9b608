//! Which values are live into each block, how far off their next uses are, and what each loop needs.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Fault;
use super::flow::Flow;
use super::program::{PerBank, Program};
use crate::lists::Lists;
use crate::mir::{Constraint, Inst, Origin, RegSet, VReg};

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

pub struct Liveness {
    /// In rising order, without the block's own parameters.
    pub live_in: Lists<VReg>,
    /// By header.
    pub loops: FxHashMap<usize, LoopNeeds>,
    live_in_distances: Vec<Distance>,
    param_distances: Vec<Distance>,
}

impl Liveness {
    pub fn new(program: &Program, flow: &Flow) -> Result<Self, Fault> {
        let live_in = find_live_in(program, flow)?;
        let mut liveness = Self {
            live_in_distances: vec![FAR; live_in.total()],
            param_distances: vec![FAR; program.value_count()],
            live_in,
            loops: FxHashMap::default(),
        };
        let mut next_use = vec![DEAD; program.value_count()];
        liveness.measure_distances(program, flow, &mut next_use);
        if flow.depth.iter().any(|&depth| depth > 0) {
            // A second round carries distances over back edges. They only rank values, so they need not converge.
            liveness.measure_distances(program, flow, &mut next_use);
            liveness.measure_loops(program, flow, &mut next_use);
        }
        Ok(liveness)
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
        mut visit: impl FnMut(&Inst, &[Distance]),
    ) {
        let blocks = &program.function.blocks;
        for edge in &blocks[block].successors {
            let target = edge.block as usize;
            let leaves_loop = flow.depth[target] < flow.depth[block];
            let exit = if leaves_loop { exit_distance(flow.depth[target] + 1) } else { 0 };
            let base = blocks[block].insts.len() as Distance + exit;
            let passing = self.live_in[target].iter().zip(&self.live_in_distances[self.live_in.range(target)]);
            let params = blocks[target].params.iter().map(|param| &self.param_distances[param.index()]);
            let args = edge.args.iter().zip(params).filter(|&(&arg, _)| !program.is_undefined(arg));
            for (value, &distance) in passing.chain(args) {
                next_use[value.index()] = next_use[value.index()].min(base + distance.min(FAR)).min(FAR);
            }
        }
        for (index, inst) in blocks[block].insts.iter().enumerate().rev() {
            visit(inst, next_use);
            inst.reg_defs().for_each(|def| next_use[def.vreg.index()] = DEAD);
            for operand in inst.reg_uses().filter(|operand| !program.is_undefined(operand.vreg)) {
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
        for block in (0..flow.depth.len()).rev().filter(|&block| flow.depth[block] > 0) {
            let mut needs = self.measure_block(program, flow, block, next_use);
            if flow.is_header(block) {
                needs = self.add_to_loop(block, &needs).clone();
            }
            if let Some(header) = flow.enclosing[block] {
                self.add_to_loop(header as usize, &needs);
            }
        }
    }

    fn add_to_loop(&mut self, header: usize, part: &LoopNeeds) -> &LoopNeeds {
        let needs = self.loops.entry(header).or_default();
        needs.pressure.resize(part.pressure.len(), 0);
        needs.pressure.iter_mut().zip(&part.pressure).for_each(|(most, &units)| *most = units.max(*most));
        needs.destroyed = needs.destroyed | part.destroyed;
        needs.destroyer = part.destroyer.or(needs.destroyer);
        needs
    }

    fn measure_block(&self, program: &Program, flow: &Flow, block: usize, next_use: &mut [Distance]) -> LoopNeeds {
        let mut needs = LoopNeeds::default();
        // The units in use are counted relative to the end of the block, until its start gives the true number.
        let mut level = SmallVec::<[i32; 4]>::from_elem(0, program.banks.len());
        let mut peak = level.clone();
        let mut change = |value: VReg, sign: i32| {
            let bank = program.bank(value);
            level[bank] += sign * i32::from(program.width(value));
            peak[bank] = peak[bank].max(level[bank]);
        };
        self.scan(program, flow, block, next_use, |inst, after| {
            let defs = || inst.reg_defs().filter(|def| !program.is_undefined(def.vreg));
            defs().filter(|def| after[def.vreg.index()] == DEAD).for_each(|def| change(def.vreg, 1));
            let mut destroyed = program.function.clobbered_by(inst);
            for def in defs() {
                change(def.vreg, -1);
                if let Constraint::Fixed(reg) = def.constraint {
                    destroyed.insert_span(reg, program.width(def.vreg));
                }
            }
            for (index, value) in inst.reg_uses().map(|operand| operand.vreg).enumerate() {
                let is_first = || inst.reg_uses().take(index).all(|earlier| earlier.vreg != value);
                if after[value.index()] == DEAD && !program.is_undefined(value) && is_first() {
                    change(value, 1);
                }
            }
            if !destroyed.is_empty() {
                needs.destroyed = needs.destroyed | destroyed;
                needs.destroyer = Some(inst.origin);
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

/// Follows each value from its uses up to its definition, which takes time in proportion to the answer.
fn find_live_in(program: &Program, flow: &Flow) -> Result<Lists<VReg>, Fault> {
    let blocks = &program.function.blocks;
    let mut distant_uses = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let operands = block.insts.iter().flat_map(|inst| inst.reg_uses().map(|operand| operand.vreg));
        let values = operands.chain(block.successors.iter().flat_map(|edge| edge.args.iter().copied()));
        let distant = values.filter(|&value| program.def_block(value) != index && !program.is_undefined(value));
        distant_uses.extend(distant.map(|value| (value.0, index as u32)));
    }
    let using_blocks = Lists::group(program.value_count(), &distant_uses);
    let mut last_added = vec![None; blocks.len()];
    let (mut live, most) = (Vec::new(), MAX_LIVE_IN.0 + MAX_LIVE_IN.1 * blocks.len());
    let mut pending = Vec::new();
    for value in (0..program.value_count() as u32).map(VReg) {
        pending.extend(&using_blocks[value.index()]);
        while let Some(block) = pending.pop() {
            let index = block as usize;
            if index == program.def_block(value) || last_added[index].replace(value) == Some(value) {
                continue;
            }
            if index == 0 {
                return Err(format!("v{} is not defined on every path to its uses", value.0).into());
            }
            live.push((block, value));
            pending.extend(&flow.preds[index]);
        }
        if live.len() > most {
            return Err(Fault::Limit(format!(
                "too many values are live across too many blocks: summed over this function's {} blocks, at most {most} may be",
                blocks.len()
            )));
        }
    }
    Ok(Lists::group(blocks.len(), &live))
}
