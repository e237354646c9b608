//! Webs: groups of values that are never live together, and so can share one register and one spill slot.

use super::desires::Roots;
use super::flow::Point;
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
    /// How often its members are read or written, counting loops as several times. 0 in a function without calls.
    pub weight: u64,
    /// The block parameters among its members.
    pub params: Roots,
    size: u32,
}

#[derive(Clone, Copy)]
struct Member {
    root: VReg,
    /// The members of a web form a ring.
    next: VReg,
}

#[derive(Default)]
pub struct Webs {
    members: Vec<Member>,
    /// By root. There may be more than values, kept for their memory.
    webs: Vec<Web>,
}

impl Webs {
    /// A web for each value, not yet live anywhere.
    pub fn reset(&mut self, program: &Program) {
        let values = &program.function.vregs;
        self.members.clear();
        self.members.extend((0..values.len() as u32).map(VReg).map(|value| Member { root: value, next: value }));
        if self.webs.len() < values.len() {
            self.webs.resize_with(values.len(), Web::default);
        }
        for (web, info) in self.webs.iter_mut().zip(values) {
            web.lifetime.clear();
            (web.bytes, web.size) = (info.bytes, 1);
            (web.reserved, web.wanted_until, web.weight, web.params) = Default::default();
        }
    }

    /// The member that stands for a value's web.
    pub fn root(&self, value: VReg) -> VReg {
        self.members[value.index()].root
    }

    /// Each web with its root.
    pub fn all(&self) -> impl Iterator<Item = (VReg, &Web)> {
        let webs = (0..).map(VReg).zip(self.members.iter().zip(&self.webs));
        webs.filter(|(value, (member, _))| member.root == *value).map(|(root, (_, web))| (root, web))
    }

    pub fn of(&self, value: VReg) -> &Web {
        &self.webs[self.root(value).index()]
    }

    pub fn of_mut(&mut self, value: VReg) -> &mut Web {
        let root = self.root(value);
        &mut self.webs[root.index()]
    }

    pub fn is_alone(&self, value: VReg) -> bool {
        self.members[value.index()].next == value
    }

    pub fn overlap(&self, left: VReg, right: VReg) -> bool {
        let (left, right) = (&self.of(left).lifetime, &self.of(right).lifetime);
        if left.span_count() < right.span_count() { right.overlaps(left) } else { left.overlaps(right) }
    }

    /// Joins two webs, given by their roots, that do not overlap. The smaller one changes its root.
    pub fn join(&mut self, left: VReg, right: VReg) {
        let is_smaller = self.webs[left.index()].size < self.webs[right.index()].size;
        let (root, other) = if is_smaller { (right, left) } else { (left, right) };
        let Ok([kept, gone]) = self.webs.get_disjoint_mut([root.index(), other.index()]) else { return };
        let mut member = other;
        for _ in 0..gone.size {
            self.members[member.index()].root = root;
            member = self.members[member.index()].next;
        }
        let after_root = self.members[root.index()].next;
        self.members[root.index()].next = std::mem::replace(&mut self.members[other.index()].next, after_root);
        if kept.lifetime.span_count() < gone.lifetime.span_count() {
            std::mem::swap(&mut kept.lifetime, &mut gone.lifetime);
        }
        kept.lifetime.absorb(&gone.lifetime);
        kept.size += gone.size;
        kept.weight += gone.weight;
        kept.params |= gone.params;
        kept.bytes = kept.bytes.max(gone.bytes);
        kept.reserved = kept.reserved.or(gone.reserved);
        kept.wanted_until = kept.wanted_until.max(gone.wanted_until);
    }
}
