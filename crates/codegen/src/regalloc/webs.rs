//! Webs: groups of values that are never live together, and so can share one register and one spill slot.

use super::flow::{Point, find_root};
use super::lifetimes::Lifetime;
use super::program::Program;
use crate::mir::{Reg, VReg};

#[derive(Default)]
pub struct Web {
    pub lifetime: Lifetime,
    /// The most bytes of any member.
    pub bytes: u16,
    /// The register that the plan keeps free for it.
    pub reserved: Option<Reg>,
    /// Up to here, a member in any other register will cost a copy at a fixed use or on an edge.
    pub wanted_until: Point,
}

pub struct Webs {
    parents: Vec<u32>,
    sizes: Vec<u32>,
    webs: Vec<Web>,
}

impl Webs {
    /// A web for each value.
    pub fn new(program: &Program, lifetimes: Vec<Lifetime>) -> Self {
        let web = |(lifetime, value)| Web { lifetime, bytes: program.bytes(VReg(value)), ..Web::default() };
        let webs: Vec<Web> = lifetimes.into_iter().zip(0..).map(web).collect();
        Self { parents: (0..webs.len() as u32).collect(), sizes: vec![1; webs.len()], webs }
    }

    /// The member that stands for a value's web. Joining by size keeps the path short.
    pub fn root(&self, mut value: VReg) -> VReg {
        while self.parents[value.index()] != value.0 {
            value = VReg(self.parents[value.index()]);
        }
        value
    }

    pub fn of(&self, value: VReg) -> &Web {
        &self.webs[self.root(value).index()]
    }

    pub fn of_mut(&mut self, value: VReg) -> &mut Web {
        &mut self.webs[find_root(&mut self.parents, value.0) as usize]
    }

    pub fn is_alone(&self, value: VReg) -> bool {
        self.sizes[self.root(value).index()] == 1
    }

    pub fn overlap(&self, left: VReg, right: VReg) -> bool {
        let (left, right) = (&self.of(left).lifetime, &self.of(right).lifetime);
        if left.span_count() < right.span_count() { right.overlaps(left) } else { left.overlaps(right) }
    }

    /// Joins two webs, given by their roots, that do not overlap.
    pub fn join(&mut self, left: VReg, right: VReg) {
        let (kept, gone) =
            if self.sizes[left.index()] < self.sizes[right.index()] { (right, left) } else { (left, right) };
        self.parents[gone.index()] = kept.0;
        self.sizes[kept.index()] += self.sizes[gone.index()];
        let mut gone = std::mem::take(&mut self.webs[gone.index()]);
        let kept = &mut self.webs[kept.index()];
        if kept.lifetime.span_count() < gone.lifetime.span_count() {
            std::mem::swap(&mut kept.lifetime, &mut gone.lifetime);
        }
        gone.lifetime.spans().rev().for_each(|span| kept.lifetime.insert(span));
        kept.bytes = kept.bytes.max(gone.bytes);
        kept.reserved = kept.reserved.or(gone.reserved);
        kept.wanted_until = kept.wanted_until.max(gone.wanted_until);
    }
}
