//! Every copy that a good choice of registers would save, most valuable first.

use std::cmp::Reverse;

use super::flow::{Flow, Point, READ, WRITE};
use super::lifetimes::{Claims, tied_sources};
use super::program::Program;
use super::webs::Webs;
use crate::mir::{Constraint, Inst, Reg, RegOperand, Role, VReg};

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
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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

/// A rough set of the places where chains of tied definitions begin: fixed registers and block parameters, hashed
/// to a bit each. It tells which source of a commutative instruction leads back to where the result is wanted.
pub type Roots = u64;

/// The chain begins at a definition that can take any register.
pub const FREE_ROOT: Roots = 1 << 63;

pub fn register_root(reg: Reg) -> Roots {
    1 << (reg.0 % 32)
}

pub fn param_root(param: VReg) -> Roots {
    1 << (32 + param.0 % 31)
}

pub struct Desires {
    pub ranked: Vec<(Desire, Point)>,
    pub roots: Vec<Roots>,
    /// How often each value is read or written, counting loops as several times.
    pub weights: Vec<u32>,
    pub first_fixed_use: Vec<Option<(Reg, Point)>>,
}

struct Collector<'a> {
    program: &'a Program<'a>,
    webs: &'a Webs,
    claims: &'a Claims,
    depth: u32,
    defined_in: Vec<Option<Reg>>,
    found: Vec<(Reverse<u32>, Rank, Reverse<Point>, Desire)>,
    desires: Desires,
}

/// `webs` still has a web for each value.
pub fn collect(program: &Program, flow: &Flow, webs: &Webs, claims: &Claims) -> Desires {
    let count = program.value_count();
    let desires = Desires {
        ranked: Vec::new(),
        roots: vec![FREE_ROOT; count],
        weights: vec![0; count],
        first_fixed_use: vec![None; count],
    };
    let mut collector = Collector {
        program,
        webs,
        claims,
        depth: 0,
        defined_in: vec![None; count],
        found: Vec::with_capacity(2 * count),
        desires,
    };
    let blocks = &program.function.blocks;
    for (index, block) in blocks.iter().enumerate() {
        collector.depth = flow.depth[index];
        block.params.iter().for_each(|&param| collector.desires.roots[param.index()] = param_root(param));
        for (position, inst) in block.insts.iter().enumerate() {
            for operand in inst.reg_operands().filter(|operand| !program.is_undefined(operand.vreg)) {
                collector.operand(inst, operand, flow.point(index, position));
            }
        }
        for edge in &block.successors {
            for (&param, &arg) in blocks[edge.block as usize].params.iter().zip(&edge.args) {
                if collector.may_share(arg) {
                    collector.add(Desire::Edge { param, arg }, Rank::Edge, flow.end(index) - 1, arg);
                }
            }
        }
    }
    // Later ones first, so that a register spreads backwards from the use that needs it.
    collector.found.sort_by_key(|&(level, rank, point, _)| (level, rank, point));
    let ranked = collector.found.iter().map(|&(_, _, Reverse(point), desire)| (desire, point)).collect();
    Desires { ranked, ..collector.desires }
}

impl Collector<'_> {
    /// A repeatable value is as cheap in one place as in another, so its desires come last.
    fn add(&mut self, desire: Desire, rank: Rank, point: Point, copied: VReg) {
        let level = if self.program.is_repeatable(copied) { 0 } else { self.depth + 1 };
        self.found.push((Reverse(level), rank, Reverse(point), desire));
    }

    /// A repeatable value that lives across a call would drag its web into a callee-saved register.
    fn may_share(&self, value: VReg) -> bool {
        let crosses_call = || self.claims.clobbers_during(self.webs.of(value).lifetime.spans());
        !(self.program.is_undefined(value) || self.program.is_repeatable(value) && crosses_call())
    }

    fn operand(&mut self, inst: &Inst, operand: &RegOperand, point: Point) {
        let value = operand.vreg;
        let weight = &mut self.desires.weights[value.index()];
        *weight = weight.saturating_add(1 << (3 * self.depth.min(6)));
        match operand.constraint {
            Constraint::Any => {}
            Constraint::Fixed(reg) if operand.role == Role::Use => {
                self.desires.first_fixed_use[value.index()].get_or_insert((reg, point + READ));
                let arrives_elsewhere = self.defined_in[value.index()].is_some_and(|first| first != reg);
                let rank = if arrives_elsewhere { Rank::SecondRegister } else { Rank::FixedUse };
                self.add(Desire::UsedIn(value, reg), rank, point, value);
            }
            Constraint::Fixed(reg) => self.fixed_def(value, reg, point),
            Constraint::Tied(index) => match inst.reg_operand(index.into()).map(|source| source.constraint) {
                Some(Constraint::Fixed(reg)) => self.fixed_def(value, reg, point),
                _ => self.tied_def(inst, value, index, point),
            },
        }
    }

    fn fixed_def(&mut self, value: VReg, reg: Reg, point: Point) {
        self.defined_in[value.index()] = Some(reg);
        self.desires.roots[value.index()] = register_root(reg);
        self.add(Desire::DefinedIn(value, reg), Rank::FixedDef, point, value);
    }

    fn tied_def(&mut self, inst: &Inst, def: VReg, index: u8, point: Point) {
        let mut dying = tied_sources(inst, index)
            .filter(|&source| self.may_share(source) && !self.webs.of(source).lifetime.covers(point + WRITE));
        let Some(source) = dying.next() else { return };
        let other = dying.next().filter(|&other| other != source);
        let roots = &mut self.desires.roots;
        roots[def.index()] = roots[source.index()] | other.map_or(0, |other| roots[other.index()]);
        let rank = if other.is_some() { Rank::TieWithChoice } else { Rank::Tie };
        self.add(Desire::Tie { def, source, other }, rank, point, if other.is_some() { def } else { source });
    }
}
