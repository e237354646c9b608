//! Advice for the walk: which values should share a register, and which register to keep free for them.
//!
//! The plan never splits or spills. A web that does not fit gets no register, and the walk makes room for it.

use std::cmp::Reverse;
use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::claims::Claims;
use super::desires::{Desire, Desires, FREE_ROOT, register_root};
use super::flow::{Flow, Point, STEP};
use super::lifetimes::{self, Span};
use super::liveness::Liveness;
use super::points::Schedule;
use super::program::Program;
use super::runs::{Run, Runs};
use super::webs::{Web, Webs};
use crate::mir::{Reg, RegSet, VReg};
use whyasm_ir::Arrange;

/// How far the walk looks ahead, which bounds the cost of each of its questions.
const HORIZON: Point = 512 * STEP;
const HORIZON_SPANS: usize = 8;

#[derive(Default)]
pub struct Plan {
    pub webs: Webs,
    /// The callee-saved units that no web takes.
    pub untouched: RegSet,
    claims: Claims,
    reservations: Schedule,
    desires: Desires,
    /// Webs only grow, so a refusal is final. Remembering it keeps a large web from being searched again.
    refused_registers: FxHashSet<(VReg, Reg)>,
    refused_partners: FxHashSet<(VReg, VReg)>,
    ends: Vec<Point>,
    turns: Vec<Turn>,
}

/// When a web gets to pick among the registers that are left: whether it is repeatable, its weight if it meets a
/// call, its start, and its root.
type Turn = (bool, Reverse<u64>, Point, VReg);

impl Plan {
    pub fn make(&mut self, program: &Program, flow: &Flow, liveness: &Liveness, hints: bool) {
        lifetimes::find(program, flow, liveness, &mut self.webs, &mut self.ends);
        self.untouched = program.file.callee_saved;
        self.claims.find(program);
        self.reservations.reset(program.unit_count, program.steps.len() as Point * STEP);
        if !hints {
            return self.desires.leanings.clear();
        }
        self.refused_registers.clear();
        self.refused_partners.clear();
        let mut desires = std::mem::take(&mut self.desires);
        desires.collect(program, flow, &mut self.webs, &self.claims);
        let mut planner = Planner { program, plan: self, desires: &desires };
        desires.for_each(|desire, point| planner.grant(desire, point));
        if program.has_runs {
            planner.reserve_runs();
        }
        planner.reserve_the_rest();
        self.desires = desires;
    }

    pub fn first_fixed_use(&self, value: VReg) -> Option<(Reg, Point)> {
        self.desires.leanings.get(value.index())?.first_fixed_use
    }

    /// The near future of a value's web.
    fn ahead(&self, value: VReg, now: Point) -> impl Iterator<Item = Span> {
        let spans = self.webs.of(value).lifetime.after(now).take(HORIZON_SPANS);
        let limit = now + HORIZON;
        spans
            .take_while(move |span| span.start < limit)
            .map(move |span| Span { start: span.start.max(now), end: span.end.min(limit) })
    }

    /// When an instruction would next take this register from the value's web.
    pub fn next_claim(&self, program: &Program, value: VReg, reg: Reg, now: Point) -> Option<Point> {
        let units = || reg.span(program.width(value));
        self.ahead(value, now).find_map(|span| units().filter_map(|unit| self.claim(program, value, unit, span)).min())
    }

    /// When an instruction or the plan would next take this register from the value's web.
    pub fn next_conflict(&self, program: &Program, value: VReg, reg: Reg, now: Point) -> Option<Point> {
        let conflict = |unit: Reg, span: Span| {
            let reserved = self.reservations.of(unit).first_in(span);
            self.claim(program, value, unit, Span { end: reserved.unwrap_or(span.end), ..span }).or(reserved)
        };
        let units = || reg.span(program.width(value));
        self.ahead(value, now).find_map(|span| units().filter_map(|unit| conflict(unit, span)).min())
    }

    pub fn meets_call(&self, value: VReg, now: Point) -> bool {
        self.claims.clobbers_during(self.ahead(value, now))
    }

    #[inline]
    fn claim(&self, program: &Program, value: VReg, unit: Reg, span: Span) -> Option<Point> {
        self.claims.first(program, unit, span, |owner| self.webs.root(owner) == self.webs.root(value))
    }
}

struct Planner<'a> {
    program: &'a Program<'a>,
    plan: &'a mut Plan,
    desires: &'a Desires,
}

impl Planner<'_> {
    fn grant(&mut self, desire: Desire, point: Point) {
        let satisfied = match desire {
            Desire::UsedIn(value, reg) => self.pin(value, reg).then_some(value),
            Desire::Edge { param, arg } => self.share(param, arg).then_some(param),
            Desire::DefinedIn(value, reg) => {
                self.pin(value, reg);
                None
            }
            Desire::Tie { def, source, other } => {
                self.tie(def, source, other);
                None
            }
        };
        if let Some(value) = satisfied {
            let web = self.plan.webs.of_mut(value);
            web.wanted_until = web.wanted_until.max(point);
        }
    }

    fn tie(&mut self, def: VReg, source: VReg, other: Option<VReg>) {
        let web = self.plan.webs.of(def);
        let wanted = web.params | web.reserved.map_or(0, register_root);
        let roots = |source: VReg| self.desires.leanings[source.index()].roots;
        let promise = |source: VReg| (roots(source) & wanted != 0, roots(source) & FREE_ROOT != 0);
        let (first, second) = match other {
            Some(other) if promise(other) > promise(source) => (other, Some(source)),
            _ => (source, other),
        };
        if !self.share(def, first)
            && let Some(second) = second
        {
            self.share(def, second);
        }
    }

    /// Tries to give a value's web this register.
    fn pin(&mut self, value: VReg, reg: Reg) -> bool {
        let root = self.plan.webs.root(value);
        if let Some(reserved) = self.plan.webs.of(root).reserved {
            return reserved == reg;
        }
        if !self.program.allows(root, reg) || self.plan.refused_registers.contains(&(root, reg)) {
            return false;
        }
        let fits = self.fits(root, reg);
        if fits {
            self.reserve(root, reg);
        } else if self.plan.webs.of(root).lifetime.span_count() > 1 {
            self.plan.refused_registers.insert((root, reg));
        }
        fits
    }

    /// Tries to put two values in one web.
    fn share(&mut self, left: VReg, right: VReg) -> bool {
        let webs = &self.plan.webs;
        let (left, right) = (webs.root(left), webs.root(right));
        if left == right {
            return true;
        }
        let program = self.program;
        if program.class_index(left) != program.class_index(right)
            || self.plan.refused_partners.contains(&(left, right))
        {
            return false;
        }
        let possible = !webs.overlap(left, right)
            && match (webs.of(left).reserved, webs.of(right).reserved) {
                (Some(reg), _) => self.pin(right, reg),
                (_, Some(reg)) => self.pin(left, reg),
                (None, None) => true,
            };
        if possible {
            self.plan.webs.join(left, right);
        } else if !self.plan.webs.is_alone(left) && !self.plan.webs.is_alone(right) {
            self.plan.refused_partners.insert((left, right));
        }
        possible
    }

    fn fits(&self, root: VReg, reg: Reg) -> bool {
        let (plan, lifetime) = (&*self.plan, &self.plan.webs.of(root).lifetime);
        for unit in reg.span(self.program.width(root)) {
            let reserved = plan.reservations.of(unit);
            if !lifetime.all(|span| reserved.first_in(span).is_none())
                || plan.claims.touch(unit) && !lifetime.all(|span| plan.claim(self.program, root, unit, span).is_none())
            {
                return false;
            }
        }
        true
    }

    fn reserve(&mut self, root: VReg, reg: Reg) {
        let width = self.program.width(root);
        let web = self.plan.webs.of_mut(root);
        web.reserved = Some(reg);
        for unit in reg.span(width) {
            let reserved = self.plan.reservations.of_mut(unit);
            web.lifetime.spans().for_each(|span| reserved.insert(span));
        }
        self.plan.untouched.remove_span(reg, width);
    }

    /// Runs are harder to place than single webs, so they go first: around members that have a register already, and
    /// then each where it fits, followed at once by the runs that share its members.
    fn reserve_runs(&mut self) {
        let runs = Runs::new(self.program, &self.plan.webs);
        let mut is_done = vec![false; runs.all.len()];
        let mut pending = VecDeque::new();
        for must_be_anchored in [true, false] {
            for start in 0..runs.all.len() {
                pending.push_back(start);
                while let Some(index) = pending.pop_front() {
                    let run = &runs.all[index];
                    let is_anchored = || run.iter().flatten().any(|&root| self.plan.webs.of(root).reserved.is_some());
                    if is_done[index] || must_be_anchored && !is_anchored() {
                        continue;
                    }
                    is_done[index] = true;
                    for root in self.reserve_run(run) {
                        pending.extend(runs.of(root).iter().map(|&index| index as usize));
                    }
                }
            }
        }
    }

    /// Returns the members that it has given a register.
    fn reserve_run(&mut self, run: &Run) -> SmallVec<[VReg; 4]> {
        let program = self.program;
        let members = || run.iter().zip(0u16..).filter_map(|(root, place)| Some(((*root)?, place)));
        let open: SmallVec<[_; 4]> =
            members().filter(|&(root, _)| self.plan.webs.of(root).reserved.is_none()).collect();
        let Some((leader, _)) = members().next().filter(|_| !open.is_empty()) else { return SmallVec::new() };
        let anchored: SmallVec<[Reg; 4]> = members()
            .filter_map(|(root, place)| self.plan.webs.of(root).reserved?.0.checked_sub(place).map(Reg))
            .collect();
        let is_allowed = |first: &Reg| program.allows_run(leader, *first, run.len());
        let fits = |first: Reg, &(root, place): &(VReg, u16)| self.fits(root, Reg(first.0 + place));
        let fitting = |first: Reg| open.iter().filter(|member| fits(first, member)).count();
        // Each member that is not in its place costs a copy. Elsewhere, those are the ones with a register already.
        let in_place = |first: Reg| anchored.iter().filter(|&&other| other == first).count();
        let near =
            anchored.iter().copied().filter(is_allowed).map(|first| (in_place(first) + fitting(first), first)).max();
        let start = near.filter(|&(count, _)| count >= open.len()).map(|(_, first)| first).or_else(|| {
            program
                .class(leader)
                .order
                .iter()
                .copied()
                .filter(is_allowed)
                .find(|&first| open.iter().all(|member| fits(first, member)))
        });
        let Some(first) = start else { return SmallVec::new() };
        open.into_iter().filter(|&(root, place)| self.pin(root, Reg(first.0 + place))).map(|(root, _)| root).collect()
    }

    /// Webs that live across calls compete for few registers, so the busiest go first. The others go in program
    /// order, which packs SSA lifetimes tightly. Repeatable values take what is left.
    fn reserve_the_rest(&mut self) {
        let (program, mut turns) = (self.program, std::mem::take(&mut self.plan.turns));
        let (webs, claims) = (&self.plan.webs, &self.plan.claims);
        let turn = |(root, web): (VReg, &Web)| {
            let start = web.lifetime.start().filter(|_| web.reserved.is_none())?;
            let weight = if claims.clobbers_during(web.lifetime.spans()) { web.weight + 1 } else { 0 };
            Some((program.is_repeatable(root) && webs.is_alone(root), Reverse(weight), start, root))
        };
        turns.extend(webs.all().filter_map(turn));
        turns.arrange();
        for (repeatable, _, start, root) in turns.drain(..) {
            let (class, plan) = (program.class(root), &*self.plan);
            // Most registers that do not fit are taken at the very start, which is quick to see.
            let is_open = |reg: &Reg| !plan.reservations.of(*reg).contains(start);
            let first_fit = |costly: bool| {
                let mut open = class.order.iter().copied().filter(is_open);
                open.find(|&reg| plan.untouched.overlaps(reg, class.width) == costly && self.fits(root, reg))
            };
            if let Some(reg) = first_fit(false).or_else(|| if repeatable { None } else { first_fit(true) }) {
                self.reserve(root, reg);
            }
        }
        self.plan.turns = turns;
    }
}
