//! Advice for the walk: which values should share a register, and which register to keep free for them.
//!
//! The plan never splits or spills. A web that does not fit gets no register, and the walk makes room for it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::desires::{self, Desire, FREE_ROOT, Roots, param_root, register_root};
use super::flow::{Flow, Point, STEP};
use super::lifetimes::{Claims, Span, lifetimes};
use super::liveness::Liveness;
use super::program::Program;
use super::runs::{Run, Runs};
use super::webs::Webs;
use crate::mir::{Reg, RegSet, VReg};

/// How far the walk looks ahead, which bounds the cost of each of its questions.
const HORIZON: Point = 512 * STEP;
const HORIZON_SPANS: usize = 8;

pub struct Plan<'a> {
    program: &'a Program<'a>,
    pub webs: Webs,
    /// The callee-saved units that no web takes.
    pub untouched: RegSet,
    first_fixed_use: Vec<Option<(Reg, Point)>>,
    claims: Claims,
    /// The starts of the reserved spans, by their units and ends.
    reservations: BTreeMap<(u16, Point), Point>,
}

impl<'a> Plan<'a> {
    pub fn new(program: &'a Program<'a>, flow: &Flow, liveness: &Liveness, hints: bool) -> Self {
        let mut plan = Self {
            program,
            webs: Webs::new(program, lifetimes(program, flow, liveness)),
            untouched: program.file.callee_saved,
            first_fixed_use: Vec::new(),
            claims: Claims::new(program, flow),
            reservations: BTreeMap::new(),
        };
        if hints {
            let desires = desires::collect(program, flow, &plan.webs, &plan.claims);
            let mut planner = Planner::new(&mut plan);
            desires.ranked.iter().for_each(|&(desire, point)| planner.grant(desire, point, &desires.roots));
            if program.has_runs {
                planner.reserve_runs();
            }
            planner.reserve_the_rest(&desires.weights);
            plan.first_fixed_use = desires.first_fixed_use;
        }
        plan
    }

    pub fn first_fixed_use(&self, value: VReg) -> Option<(Reg, Point)> {
        *self.first_fixed_use.get(value.index())?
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
    pub fn next_claim(&self, value: VReg, reg: Reg, now: Point) -> Option<Point> {
        self.ahead(value, now).find_map(|span| self.claim_during(value, reg, span))
    }

    /// When an instruction or the plan would next take this register from the value's web.
    pub fn next_conflict(&self, value: VReg, reg: Reg, now: Point) -> Option<Point> {
        self.ahead(value, now).find_map(|span| {
            let reserved = self.reservation_during(value, reg, span).map(|other| other.start.max(span.start));
            reserved.into_iter().chain(self.claim_during(value, reg, span)).min()
        })
    }

    pub fn meets_call(&self, value: VReg, now: Point) -> bool {
        self.claims.clobbers_during(self.ahead(value, now))
    }

    fn claim_during(&self, value: VReg, reg: Reg, span: Span) -> Option<Point> {
        let root = self.webs.root(value);
        let first_of = |unit: Reg| {
            let claims = &self.claims.by_unit[unit.0.into()];
            let later = claims[claims.partition_point(|claim| claim.point < span.start)..].iter();
            let mut during = later.take_while(|claim| claim.point < span.end);
            during.find(|claim| claim.value.is_none_or(|owner| self.webs.root(owner) != root)).map(|claim| claim.point)
        };
        reg.span(self.program.width(value)).filter_map(first_of).min()
    }

    fn reservation_during(&self, value: VReg, reg: Reg, span: Span) -> Option<Span> {
        let first_of = |unit: Reg| {
            let (&(found, end), &start) = self.reservations.range((unit.0, span.start + 1)..).next()?;
            (found == unit.0 && start < span.end).then_some(Span { start, end })
        };
        reg.span(self.program.width(value)).filter_map(first_of).min_by_key(|other| other.start)
    }
}

struct Planner<'p, 'a> {
    plan: &'p mut Plan<'a>,
    /// For each web, by its root, the parameters that it holds.
    params: Vec<Roots>,
    /// Webs only grow, so a refusal is final. Remembering it keeps a large web from being searched again.
    refused_registers: FxHashSet<(VReg, Reg)>,
    refused_partners: FxHashSet<(VReg, VReg)>,
    /// For each unit, the reservation last seen there, which usually rules it out for the next web as well.
    last_seen: Vec<Span>,
}

impl<'p, 'a> Planner<'p, 'a> {
    fn new(plan: &'p mut Plan<'a>) -> Self {
        let mut params = vec![0; plan.program.value_count()];
        for &param in plan.program.function.blocks.iter().flat_map(|block| &block.params) {
            params[param.index()] = param_root(param);
        }
        let last_seen = vec![Span { start: 0, end: 0 }; plan.program.unit_count];
        Self {
            plan,
            params,
            refused_registers: FxHashSet::default(),
            refused_partners: FxHashSet::default(),
            last_seen,
        }
    }

    fn grant(&mut self, desire: Desire, point: Point, roots: &[Roots]) {
        let satisfied = match desire {
            Desire::UsedIn(value, reg) => self.pin(value, reg).then_some(value),
            Desire::Edge { param, arg } => self.share(param, arg).then_some(param),
            Desire::DefinedIn(value, reg) => {
                self.pin(value, reg);
                None
            }
            Desire::Tie { def, source, other } => {
                self.tie(def, source, other, roots);
                None
            }
        };
        if let Some(value) = satisfied {
            let web = self.plan.webs.of_mut(value);
            web.wanted_until = web.wanted_until.max(point);
        }
    }

    fn tie(&mut self, def: VReg, source: VReg, other: Option<VReg>, roots: &[Roots]) {
        let webs = &self.plan.webs;
        let wanted = self.params[webs.root(def).index()] | webs.of(def).reserved.map_or(0, register_root);
        let promise = |source: VReg| (roots[source.index()] & wanted != 0, roots[source.index()] & FREE_ROOT != 0);
        let sources = match other {
            Some(other) if promise(other) > promise(source) => [Some(other), Some(source)],
            _ => [Some(source), other],
        };
        for source in sources.into_iter().flatten() {
            if self.share(def, source) {
                break;
            }
        }
    }

    /// Tries to give a value's web this register.
    fn pin(&mut self, value: VReg, reg: Reg) -> bool {
        let root = self.plan.webs.root(value);
        if let Some(reserved) = self.plan.webs.of(root).reserved {
            return reserved == reg;
        }
        if !self.plan.program.allows(root, reg) || self.refused_registers.contains(&(root, reg)) {
            return false;
        }
        let fits = self.fits(root, reg);
        if fits {
            self.reserve(root, reg);
        } else if self.plan.webs.of(root).lifetime.span_count() > 1 {
            self.refused_registers.insert((root, reg));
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
        let program = self.plan.program;
        if program.class_index(left) != program.class_index(right) || self.refused_partners.contains(&(left, right)) {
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
            self.params[self.plan.webs.root(left).index()] = self.params[left.index()] | self.params[right.index()];
        } else if !self.plan.webs.is_alone(left) && !self.plan.webs.is_alone(right) {
            self.refused_partners.insert((left, right));
        }
        possible
    }

    fn fits(&mut self, root: VReg, reg: Reg) -> bool {
        let last_seen = &mut self.last_seen[usize::from(reg.0)];
        for span in self.plan.webs.of(root).lifetime.spans() {
            if last_seen.start < span.end && span.start < last_seen.end {
                return false;
            }
            if let Some(other) = self.plan.reservation_during(root, reg, span) {
                // For a tuple it may lie on another of the units.
                if self.plan.program.width(root) == 1 {
                    *last_seen = other;
                }
                return false;
            }
            if self.plan.claim_during(root, reg, span).is_some() {
                return false;
            }
        }
        true
    }

    fn reserve(&mut self, root: VReg, reg: Reg) {
        let width = self.plan.program.width(root);
        let web = self.plan.webs.of_mut(root);
        web.reserved = Some(reg);
        for Reg(unit) in reg.span(width) {
            for span in web.lifetime.spans().rev() {
                self.plan.reservations.insert((unit, span.end), span.start);
                self.last_seen[usize::from(unit)] = span;
            }
        }
        self.plan.untouched.remove_span(reg, width);
    }

    /// Runs are harder to place than single webs, so they go first: around members that have a register already, and
    /// then each where it fits, followed at once by the runs that share its members.
    fn reserve_runs(&mut self) {
        let runs = Runs::new(self.plan.program, &self.plan.webs);
        let mut is_done = vec![false; runs.all.len()];
        for must_be_anchored in [true, false] {
            for start in 0..runs.all.len() {
                let mut pending = VecDeque::from([start]);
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
        let program = self.plan.program;
        let members = || run.iter().zip(0u16..).filter_map(|(root, place)| Some(((*root)?, place)));
        let Some((leader, _)) = members().next() else { return SmallVec::new() };
        let open: SmallVec<[_; 4]> =
            members().filter(|&(root, _)| self.plan.webs.of(root).reserved.is_none()).collect();
        let anchored: SmallVec<[Reg; 4]> = members()
            .filter_map(|(root, place)| self.plan.webs.of(root).reserved?.0.checked_sub(place).map(Reg))
            .collect();
        let is_allowed = |first: &Reg| program.allows_run(leader, *first, run.len());
        let mut fitting =
            |first: Reg| open.iter().filter(|&&(root, place)| self.fits(root, Reg(first.0 + place))).count();
        // Each member that is not in its place costs a copy. Elsewhere, those are the ones with a register already.
        let in_place = |first: Reg| anchored.iter().filter(|&&other| other == first).count();
        let near =
            anchored.iter().copied().filter(is_allowed).map(|first| (in_place(first) + fitting(first), first)).max();
        let start = near.filter(|&(count, _)| count >= open.len()).map(|(_, first)| first).or_else(|| {
            program.class(leader).order.iter().copied().filter(is_allowed).find(|&first| fitting(first) == open.len())
        });
        let Some(first) = start else { return SmallVec::new() };
        open.into_iter().filter(|&(root, place)| self.pin(root, Reg(first.0 + place))).map(|(root, _)| root).collect()
    }

    /// Webs that live across calls compete for few registers, so the busiest go first. The others go in program
    /// order, which packs SSA lifetimes tightly. Repeatable values take what is left.
    fn reserve_the_rest(&mut self, weights: &[u32]) {
        let (program, webs) = (self.plan.program, &self.plan.webs);
        let values = (0..program.value_count() as u32).map(VReg);
        let mut totals = vec![0u64; weights.len()];
        values.clone().for_each(|value| totals[webs.root(value).index()] += u64::from(weights[value.index()]));
        let is_open = |value: &VReg| {
            webs.root(*value) == *value
                && webs.of(*value).reserved.is_none()
                && webs.of(*value).lifetime.span_count() > 0
        };
        let turn = |root: VReg| {
            let lifetime = &webs.of(root).lifetime;
            let weight = if self.plan.claims.clobbers_during(lifetime.spans()) { totals[root.index()] + 1 } else { 0 };
            (program.is_repeatable(root) && webs.is_alone(root), Reverse(weight), lifetime.hull().start, root)
        };
        let mut queue: Vec<_> = values.filter(is_open).map(turn).collect();
        queue.sort_unstable();
        for (repeatable, _, _, root) in queue {
            let (class, untouched) = (program.class(root), self.plan.untouched);
            let costly = |reg: &&Reg| untouched.overlaps(**reg, class.width);
            let cheap = class.order.iter().filter(|reg| !costly(reg));
            let mut candidates = cheap.chain(class.order.iter().filter(|reg| !repeatable && costly(reg)));
            if let Some(&reg) = candidates.find(|&&reg| self.fits(root, reg)) {
                self.reserve(root, reg);
            }
        }
    }
}
