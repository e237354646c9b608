//! When each value is live, on the line of points.

use super::flow::{CLOBBER, Flow, Point, READ, STEP, WRITE};
use super::liveness::Liveness;
use super::program::{Program, Step};
use super::webs::Webs;
use crate::lists::refill;
use crate::mir::{Constraint, RegOperand, Role, VReg};

/// From `start` up to, and not including, `end`.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: Point,
    pub end: Point,
}

/// Spans that do not touch, kept as two stacks that face each other. A web grows from one end of the function to
/// the other, so each insertion is near the last and moves few spans.
#[derive(Default)]
pub struct Lifetime {
    /// In rising order.
    early: Vec<Span>,
    /// The rest, in falling order.
    late: Vec<Span>,
}

impl Lifetime {
    pub fn clear(&mut self) {
        self.early.clear();
        self.late.clear();
    }

    pub fn span_count(&self) -> usize {
        self.early.len() + self.late.len()
    }

    /// In rising order.
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        self.early.iter().chain(self.late.iter().rev()).copied()
    }

    /// Whether this holds for every span, in no particular order.
    #[inline]
    pub fn all(&self, mut holds: impl FnMut(Span) -> bool) -> bool {
        self.late.iter().rev().all(|&span| holds(span)) && self.early.iter().all(|&span| holds(span))
    }

    pub fn start(&self) -> Option<Point> {
        self.early.first().or(self.late.last()).map(|span| span.start)
    }

    /// The spans that end after this point.
    pub fn after(&self, point: Point) -> impl Iterator<Item = Span> {
        let early = &self.early[self.early.partition_point(|span| span.end <= point)..];
        let late = &self.late[..self.late.partition_point(|span| span.end > point)];
        early.iter().chain(late.iter().rev()).copied()
    }

    /// The first span that ends after this point.
    fn first_after(&self, point: Point) -> Option<&Span> {
        match self.early.last() {
            Some(last) if last.end > point => self.early.get(self.early.partition_point(|span| span.end <= point)),
            _ if let Some(next) = self.late.last().filter(|next| next.end > point) => Some(next),
            _ => self.late[..self.late.partition_point(|span| span.end > point)].last(),
        }
    }

    pub fn covers(&self, point: Point) -> bool {
        self.first_after(point).is_some_and(|span| span.start <= point)
    }

    /// One span around all of it.
    pub fn hull(&self) -> Span {
        let last = self.late.first().or(self.early.last());
        Span { start: self.start().unwrap_or(0), end: last.map_or(0, |span| span.end) }
    }

    /// Quick when `shorter` is short, however long this is.
    pub fn overlaps(&self, shorter: &Self) -> bool {
        !shorter.all(|span| self.first_after(span.start).is_none_or(|own| own.start >= span.end))
    }

    /// Adds the spans of another that it does not overlap.
    pub fn absorb(&mut self, other: &Self) {
        other.late.iter().for_each(|&span| self.insert(span));
        other.early.iter().rev().for_each(|&span| self.insert(span));
    }

    #[inline]
    fn insert(&mut self, mut span: Span) {
        while self.late.last().is_some_and(|own| own.start < span.start) {
            self.early.extend(self.late.pop());
        }
        while let Some(own) = self.early.pop_if(|own| own.start > span.start) {
            self.late.push(own);
        }
        if let Some(earlier) = self.early.pop_if(|own| own.end == span.start) {
            span.start = earlier.start;
        }
        self.prepend(span);
    }

    /// Adds a span just before the late ones.
    fn prepend(&mut self, span: Span) {
        match self.late.last_mut() {
            Some(later) if later.start == span.end => later.start = span.start,
            _ => self.late.push(span),
        }
    }
}

/// Where a value's span ends while none is open.
const NOT_LIVE: Point = 0;

/// Gives each value a web of its own, with its lifetime. A fixed operand counts as copied just before or after its
/// instruction, where a claim stands in for it.
pub fn find(program: &Program, flow: &Flow, liveness: &Liveness, webs: &mut Webs, ends: &mut Vec<Point>) {
    webs.reset(program);
    let ends = refill(ends, program.value_count(), NOT_LIVE);
    let mut close = |value: VReg, start, end| {
        if start < end {
            webs.of_mut(value).lifetime.prepend(Span { start, end });
        }
    };
    for (index, block) in program.function.blocks.iter().enumerate().rev() {
        liveness.live_out(program, index).for_each(|value| ends[value.index()] = flow.end(index));
        for number in flow.steps(index).rev() {
            let (step, point) = (&program.steps[number], number as Point * STEP);
            for def in program.defs(step).iter().filter(|_| !step.is_undefined) {
                let start = point + def_start(program, step, def, ends);
                close(def.vreg, start, std::mem::replace(&mut ends[def.vreg.index()], NOT_LIVE).max(point + STEP));
            }
            for operand in program.uses(step).iter().filter(|operand| !program.is_undefined(operand.vreg)) {
                let end = point + if operand.constraint == Constraint::Any { CLOBBER } else { READ };
                ends[operand.vreg.index()] = ends[operand.vreg.index()].max(end);
            }
        }
        for &value in liveness.live_in[index].iter().chain(&block.params) {
            close(value, flow.start(index), std::mem::replace(&mut ends[value.index()], NOT_LIVE));
        }
    }
}

fn def_start(program: &Program, step: &Step, def: &RegOperand, ends: &[Point]) -> Point {
    let lives_on = |source: VReg| ends[source.index()] != NOT_LIVE;
    match def.constraint {
        Constraint::Fixed(_) => STEP,
        Constraint::Tied(index) => match program.tied_sources(step, index) {
            // With no source to overwrite, it begins as a copy, which must keep clear of the other uses.
            (source, other) if lives_on(source) && other.is_none_or(lives_on) => READ,
            _ => WRITE,
        },
        Constraint::Any if def.role == Role::EarlyDef => READ,
        Constraint::Any => WRITE,
    }
}
