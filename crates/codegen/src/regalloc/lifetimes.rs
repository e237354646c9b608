//! When each value is live and when instructions claim particular units, on the line of points.

use smallvec::SmallVec;

use super::flow::{CLOBBER, Flow, Point, READ, STEP, WRITE};
use super::liveness::Liveness;
use super::program::Program;
use crate::lists::Lists;
use crate::mir::{Constraint, Inst, RegOperand, Role, VReg};

/// From `start` up to, and not including, `end`.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: Point,
    pub end: Point,
}

/// Spans that do not touch, kept as two stacks that face each other. A web grows from one end of the function to
/// the other, so each insertion is near the last and moves few spans.
#[derive(Clone, Default)]
pub struct Lifetime {
    /// In rising order.
    early: Vec<Span>,
    /// The rest, in falling order.
    late: SmallVec<[Span; 2]>,
}

impl Lifetime {
    pub fn span_count(&self) -> usize {
        self.early.len() + self.late.len()
    }

    /// In rising order.
    pub fn spans(&self) -> impl DoubleEndedIterator<Item = Span> {
        self.early.iter().chain(self.late.iter().rev()).copied()
    }

    /// The spans that end after this point.
    pub fn after(&self, point: Point) -> impl Iterator<Item = Span> {
        let early = &self.early[self.early.partition_point(|span| span.end <= point)..];
        let late = &self.late[..self.late.partition_point(|span| span.end > point)];
        early.iter().chain(late.iter().rev()).copied()
    }

    pub fn covers(&self, point: Point) -> bool {
        self.after(point).next().is_some_and(|span| span.start <= point)
    }

    /// One span around all of it.
    pub fn hull(&self) -> Span {
        let (first, last) = (self.spans().next(), self.spans().next_back());
        Span { start: first.map_or(0, |span| span.start), end: last.map_or(0, |span| span.end) }
    }

    /// Quick when `shorter` is short, however long this is.
    pub fn overlaps(&self, shorter: &Self) -> bool {
        shorter.spans().any(|span| self.after(span.start).next().is_some_and(|own| own.start < span.end))
    }

    /// Adds a span that does not overlap the others.
    pub fn insert(&mut self, mut span: Span) {
        while self.late.last().is_some_and(|own| own.start < span.start) {
            self.early.extend(self.late.pop());
        }
        while let Some(own) = self.early.pop_if(|own| own.start > span.start) {
            self.late.push(own);
        }
        if let Some(earlier) = self.early.pop_if(|own| own.end == span.start) {
            span.start = earlier.start;
        }
        match self.late.last_mut() {
            Some(later) if later.start == span.end => later.start = span.start,
            _ => self.late.push(span),
        }
    }
}

/// The lifetime of each value. A fixed operand counts as copied just before or after its instruction, where a claim
/// stands in for it.
pub fn lifetimes(program: &Program, flow: &Flow, liveness: &Liveness) -> Vec<Lifetime> {
    let mut lifetimes = vec![Lifetime::default(); program.value_count()];
    let mut ends: Vec<Option<Point>> = vec![None; program.value_count()];
    let mut close = |value: VReg, start, end| lifetimes[value.index()].insert(Span { start, end });
    for (index, block) in program.function.blocks.iter().enumerate().rev() {
        liveness.live_out(program, index).for_each(|value| ends[value.index()] = Some(flow.end(index)));
        for (position, inst) in block.insts.iter().enumerate().rev() {
            let point = flow.point(index, position);
            for def in inst.reg_defs().filter(|def| !program.is_undefined(def.vreg)) {
                let start = point + def_start(inst, def, &ends);
                let end = ends[def.vreg.index()].take().unwrap_or(point + STEP);
                if start < end {
                    close(def.vreg, start, end);
                }
            }
            for operand in inst.reg_uses().filter(|operand| !program.is_undefined(operand.vreg)) {
                let end = point + if operand.constraint == Constraint::Any { CLOBBER } else { READ };
                ends[operand.vreg.index()] = ends[operand.vreg.index()].max(Some(end));
            }
        }
        for &value in liveness.live_in[index].iter().chain(&block.params) {
            if let Some(end) = ends[value.index()].take() {
                close(value, flow.start(index), end);
            }
        }
    }
    lifetimes
}

fn def_start(inst: &Inst, def: &RegOperand, ends: &[Option<Point>]) -> Point {
    match def.constraint {
        Constraint::Fixed(_) => STEP,
        // With no source to overwrite, it begins as a copy, which must keep clear of the other uses.
        Constraint::Tied(index) if tied_sources(inst, index).all(|source| ends[source.index()].is_some()) => READ,
        Constraint::Any if def.role == Role::EarlyDef => READ,
        _ => WRITE,
    }
}

/// The values that a definition tied to this operand may overwrite: its own, and the one it commutes with.
pub fn tied_sources(inst: &Inst, index: u8) -> impl Iterator<Item = VReg> {
    let partner = match inst.commutes {
        Some((left, right)) if left == index => Some(right),
        Some((left, right)) if right == index => Some(left),
        _ => None,
    };
    [Some(index), partner].into_iter().filter_map(|index| Some(inst.reg_operand(index?.into())?.vreg))
}

/// A moment when an instruction takes a unit: for a fixed operand's value, or to destroy it.
#[derive(Clone, Copy)]
pub struct Claim {
    pub point: Point,
    pub value: Option<VReg>,
}

pub struct Claims {
    /// For each unit, in rising order.
    pub by_unit: Lists<Claim>,
    clobber_points: Vec<Point>,
}

impl Claims {
    pub fn new(program: &Program, flow: &Flow) -> Self {
        let mut claims = Vec::with_capacity(64);
        let mut clobber_points = Vec::new();
        for (index, block) in program.function.blocks.iter().enumerate() {
            for (position, inst) in block.insts.iter().enumerate() {
                let point = flow.point(index, position);
                let first = claims.len();
                if inst.clobbers.is_some() {
                    clobber_points.push(point + CLOBBER);
                    let units = program.function.clobbered_by(inst).units();
                    let claim = Claim { point: point + CLOBBER, value: None };
                    claims.extend(
                        units
                            .map(|unit| (u32::from(unit.0), claim))
                            .take_while(|&(unit, _)| (unit as usize) < program.unit_count),
                    );
                }
                for operand in inst.reg_operands() {
                    let Constraint::Fixed(reg) = operand.constraint else { continue };
                    let moment = if operand.role == Role::Def { WRITE } else { READ };
                    let claim = Claim { point: point + moment, value: Some(operand.vreg) };
                    claims.extend(reg.span(program.width(operand.vreg)).map(|unit| (u32::from(unit.0), claim)));
                }
                claims[first..].sort_by_key(|(_, claim)| claim.point);
            }
        }
        Self { by_unit: Lists::group(program.unit_count, &claims), clobber_points }
    }

    /// Whether an instruction destroys any registers during these spans.
    pub fn clobbers_during(&self, mut spans: impl Iterator<Item = Span>) -> bool {
        spans.any(|span| {
            let next = self.clobber_points.partition_point(|&point| point < span.start);
            self.clobber_points.get(next).is_some_and(|&point| point < span.end)
        })
    }
}
