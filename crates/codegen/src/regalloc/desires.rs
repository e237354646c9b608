//! Every copy that a good choice of registers would save, most valuable first.

use super::claims::Claims;
use super::flow::{Flow, Point, READ, STEP, WRITE};
use super::program::{Program, Step};
use super::webs::Webs;
use crate::lists::refill;
use crate::mir::{Constraint, Reg, RegOperand, Role, VReg};

#[derive(Clone, Copy)]
pub enum Desire {
    UsedIn(VReg, Reg),
    DefinedIn(VReg, Reg),
    Edge {
        param: VReg,
        arg: VReg,
    },
    /// A tied definition, a source that dies there, and the other source if they commute and it dies too.
    Tie {
        def: VReg,
        source: VReg,
        other: Option<VReg>,
    },
}

/// The order among desires of one loop depth.
#[derive(Clone, Copy)]
enum Rank {
    FixedUse,
    /// Before fixed definitions, since a copy on an edge may cost a jump as well.
    Edge,
    FixedDef,
    Tie,
    TieWithChoice,
    /// A value that arrives in one register and is used in another takes a copy in any case.
    SecondRegister,
}

const RANKS: usize = Rank::SecondRegister as usize + 1;

/// A rough set of the places where chains of tied definitions begin: fixed registers and block parameters, hashed
/// to a bit each. It tells which source of a commutative instruction leads back to where the result is wanted.
pub type Roots = u64;

/// The chain begins at a definition that can take any register.
pub const FREE_ROOT: Roots = 1 << 63;

pub fn register_root(reg: Reg) -> Roots {
    1 << (reg.0 % 32)
}

fn param_root(param: VReg) -> Roots {
    1 << (32 + param.0 % 31)
}

/// What the instructions say of one value.
#[derive(Clone, Copy)]
pub struct Leaning {
    pub roots: Roots,
    pub first_fixed_use: Option<(Reg, Point)>,
    defined_in: Option<Reg>,
}

#[derive(Default)]
pub struct Desires {
    /// By value.
    pub leanings: Vec<Leaning>,
    /// By level and rank, each in program order.
    lists: Vec<[Vec<(Desire, Point)>; RANKS]>,
    level_count: usize,
}

struct Collector<'a> {
    program: &'a Program<'a>,
    webs: &'a mut Webs,
    claims: &'a Claims,
    depth: u32,
    leanings: &'a mut [Leaning],
    lists: &'a mut [[Vec<(Desire, Point)>; RANKS]],
}

impl Desires {
    /// `webs` still has a web for each value, and gets their weights and parameters.
    pub fn collect(&mut self, program: &Program, flow: &Flow, webs: &mut Webs, claims: &Claims) {
        self.level_count = flow.loops.depth.iter().max().map_or(0, |&depth| depth as usize + 2);
        if self.lists.len() < self.level_count {
            self.lists.resize_with(self.level_count, Default::default);
        }
        let lists = &mut self.lists[..self.level_count];
        lists.as_flattened_mut().iter_mut().for_each(Vec::clear);
        let free = Leaning { roots: FREE_ROOT, first_fixed_use: None, defined_in: None };
        let leanings = refill(&mut self.leanings, program.value_count(), free);
        let mut collector = Collector { program, webs, claims, depth: 0, leanings, lists };
        (0..program.function.blocks.len()).for_each(|block| collector.block(flow, block));
    }

    /// Shows each, the most valuable first. Among equals that is the later instruction's, so that a register spreads
    /// backwards from the use that needs it.
    pub fn for_each(&self, mut visit: impl FnMut(Desire, Point)) {
        for list in self.lists[..self.level_count].iter().rev().flatten().filter(|list| !list.is_empty()) {
            for together in list.chunk_by(|left, right| left.1 == right.1).rev() {
                together.iter().for_each(|&(desire, point)| visit(desire, point));
            }
        }
    }
}

impl Collector<'_> {
    fn block(&mut self, flow: &Flow, index: usize) {
        let (program, blocks) = (self.program, &self.program.function.blocks);
        self.depth = flow.loops.depth[index];
        for &param in &blocks[index].params {
            self.leanings[param.index()].roots = param_root(param);
            self.webs.of_mut(param).params = param_root(param);
        }
        let weight = 1 << (3 * self.depth.min(6));
        for number in flow.steps(index) {
            let step = &program.steps[number];
            // Weights only rank the webs that meet a call.
            if !program.function.clobbers.is_empty() {
                program.operands[step.operands()]
                    .iter()
                    .for_each(|operand| self.webs.of_mut(operand.vreg).weight += weight);
            }
            let constrained = match (step.has_fixed, step.has_ties) {
                (true, _) => &program.operands[step.operands()],
                (false, true) => program.defs(step),
                (false, false) => continue,
            };
            for operand in constrained.iter().filter(|operand| !program.is_undefined(operand.vreg)) {
                self.operand(step, operand, number as Point * STEP);
            }
        }
        for edge in &blocks[index].successors {
            for (&param, &arg) in blocks[edge.block as usize].params.iter().zip(&edge.args) {
                if self.may_share(arg) {
                    self.add(Desire::Edge { param, arg }, Rank::Edge, flow.end(index) - 1, arg);
                }
            }
        }
    }

    /// A repeatable value is as cheap in one place as in another, so its desires come last.
    fn add(&mut self, desire: Desire, rank: Rank, point: Point, copied: VReg) {
        let level = if self.program.is_repeatable(copied) { 0 } else { self.depth + 1 };
        self.lists[level as usize][rank as usize].push((desire, point));
    }

    /// A repeatable value that lives across a call would drag its web into a callee-saved register.
    fn may_share(&self, value: VReg) -> bool {
        let crosses_call = || self.claims.clobbers_during(self.webs.of(value).lifetime.spans());
        !(self.program.is_undefined(value) || self.program.is_repeatable(value) && crosses_call())
    }

    fn operand(&mut self, step: &Step, operand: &RegOperand, point: Point) {
        let value = operand.vreg;
        match operand.constraint {
            Constraint::Any => {}
            Constraint::Fixed(reg) if operand.role == Role::Use => {
                let leaning = &mut self.leanings[value.index()];
                leaning.first_fixed_use.get_or_insert((reg, point + READ));
                let arrives_elsewhere = leaning.defined_in.is_some_and(|first| first != reg);
                let rank = if arrives_elsewhere { Rank::SecondRegister } else { Rank::FixedUse };
                self.add(Desire::UsedIn(value, reg), rank, point, value);
            }
            Constraint::Fixed(reg) => self.fixed_def(value, reg, point),
            Constraint::Tied(index) => match self.program.uses(step)[usize::from(index)].constraint {
                Constraint::Fixed(reg) => self.fixed_def(value, reg, point),
                _ => self.tied_def(step, value, index, point),
            },
        }
    }

    fn fixed_def(&mut self, value: VReg, reg: Reg, point: Point) {
        self.leanings[value.index()].defined_in = Some(reg);
        self.leanings[value.index()].roots = register_root(reg);
        self.add(Desire::DefinedIn(value, reg), Rank::FixedDef, point, value);
    }

    fn tied_def(&mut self, step: &Step, def: VReg, index: u8, point: Point) {
        let dies = |&source: &VReg| self.may_share(source) && !self.webs.of(source).lifetime.covers(point + WRITE);
        let (own, partner) = self.program.tied_sources(step, index);
        let (own, partner) = (Some(own).filter(dies), partner.filter(dies));
        let Some(source) = own.or(partner) else { return };
        let other = partner.filter(|&other| other != source);
        let roots = |value: VReg| self.leanings[value.index()].roots;
        self.leanings[def.index()].roots = roots(source) | other.map_or(0, roots);
        let rank = if other.is_some() { Rank::TieWithChoice } else { Rank::Tie };
        self.add(Desire::Tie { def, source, other }, rank, point, if other.is_some() { def } else { source });
    }
}
