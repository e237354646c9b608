//! The moments when instructions take particular units: for a fixed operand's value, or to destroy them.

use super::flow::{CLOBBER, Point, READ, STEP, WRITE};
use super::lifetimes::Span;
use super::points::{Points, Schedule};
use super::program::Program;
use crate::mir::{Constraint, Reg, RegOperand, RegSet, Role, VReg};

#[derive(Default)]
pub struct Claims {
    fixed: Schedule,
    /// For each of the function's clobber sets.
    clobbers: Vec<Points>,
    touched: RegSet,
    end: Point,
}

fn moment(operand: &RegOperand) -> Point {
    if operand.role == Role::Def { WRITE } else { READ }
}

impl Claims {
    pub fn find(&mut self, program: &Program) {
        self.clobbers.resize_with(program.function.clobbers.len(), Points::default);
        self.clobbers.iter_mut().for_each(|points| points.clear(self.end));
        self.end = program.steps.len() as Point * STEP;
        self.fixed.reset(program.unit_count, self.end);
        for (number, step) in (0..).zip(program.steps) {
            let at = |moment| Span { start: number * STEP + moment, end: number * STEP + moment + 1 };
            if let Some(set) = step.clobbers {
                self.clobbers[usize::from(set)].insert(at(CLOBBER));
            }
            if !step.has_fixed {
                continue;
            }
            for operand in &program.operands[step.operands()] {
                let Constraint::Fixed(reg) = operand.constraint else { continue };
                reg.span(program.width(operand.vreg))
                    .for_each(|unit| self.fixed.of_mut(unit).insert(at(moment(operand))));
            }
        }
        self.touched = program.function.clobbers.iter().fold(self.fixed.used, |all, &units| all | units);
    }

    /// Whether an instruction destroys any registers during these spans.
    pub fn clobbers_during(&self, mut spans: impl Iterator<Item = Span>) -> bool {
        !self.clobbers.is_empty()
            && spans.any(|span| self.clobbers.iter().any(|points| points.first_in(span).is_some()))
    }

    /// Whether any instruction takes the unit at any time.
    pub fn touch(&self, unit: Reg) -> bool {
        self.touched.contains(unit)
    }

    /// When the unit is first destroyed during a span, or taken for a value that is not one of its own.
    #[inline]
    pub fn first(&self, program: &Program, unit: Reg, mut span: Span, is_own: impl Fn(VReg) -> bool) -> Option<Point> {
        let mut first = None;
        for (points, units) in self.clobbers.iter().zip(&program.function.clobbers) {
            if let Some(point) = points.first_in(span).filter(|_| units.contains(unit)) {
                (first, span.end) = (Some(point), point);
            }
        }
        while let Some(point) = self.fixed.of(unit).first_in(span) {
            let takes_it = |operand: &RegOperand| {
                matches!(operand.constraint, Constraint::Fixed(reg) if reg.overlaps(program.width(operand.vreg), unit, 1))
                    && moment(operand) == point % STEP
                    && !is_own(operand.vreg)
            };
            if program.operands[program.step_at(point).operands()].iter().any(takes_it) {
                return Some(point);
            }
            span.start = point + 1;
        }
        first
    }
}
