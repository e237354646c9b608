//! Follows lanes through shuffles, built vectors, inserts and extracts, and drops the moves that lead nowhere.

use super::Builder;
use crate::graph::{Access, Lane, Operands, op};
use crate::target::Machinery;
use smallvec::SmallVec;
use whyasm_rules::{NodeId, Stage, Ty, pass_rules};

pass_rules! {
    EXTRACT = optional Combine "lanes.extract" "A lane is read from where it came from, rather than from the vector that it was put in."
        llvm "DAGCombiner::visitEXTRACT_VECTOR_ELT in CodeGen/SelectionDAG/DAGCombiner.cpp";
    BUILD = optional Combine "lanes.build" "Lanes that are put into a vector one by one become one built vector."
        llvm "DAGCombiner::visitINSERT_VECTOR_ELT in CodeGen/SelectionDAG/DAGCombiner.cpp";
    SHUFFLE = optional Combine "lanes.shuffle" "Lanes that are taken out of vectors only to be put into another become one shuffle.";
    MERGE = optional Combine "lanes.merge-shuffles" "A shuffle of shuffles becomes one shuffle, if it then reads at most two vectors.";
    NARROW = optional Combine "lanes.narrow-load" "Where only some lanes of a loaded vector are used, only those are loaded.";
    UNIFORM = required Combine "lanes.uniform" "A vector with one constant, or nothing, in every lane is that constant.";
}

/// The vectors that lanes come from, in order of appearance.
pub(crate) fn sources(lanes: &[Lane]) -> SmallVec<[NodeId; 4]> {
    let (mut found, mut last) = (SmallVec::new(), None);
    for &(source, _) in lanes.iter().flatten() {
        if last.replace(source) != Some(source) && !found.contains(&source) {
            found.push(source);
        }
    }
    found
}

impl<T: Machinery> Builder<'_, T> {
    /// A vector of these lanes, which may come from any vectors.
    pub fn gather(&mut self, ty: Ty, lanes: &[Lane]) -> NodeId {
        if self.stage() >= Stage::Legalise {
            return self.gather_legally(ty, lanes);
        }
        let sources = sources(lanes);
        let is_alike = |&source: &NodeId| self.graph[source].ty == self.graph[sources[0]].ty;
        if sources.len() <= 2 && sources.iter().all(is_alike) {
            return self.shuffle(ty, lanes);
        }
        // Each vector's lanes are moved to their places, and then blended with those before.
        let (mut whole, mut placed) = (self.poison(ty), vec![None; lanes.len()]);
        for source in sources {
            let own: Vec<Lane> = lanes.iter().map(|lane| lane.filter(|lane| lane.0 == source)).collect();
            let moved = self.shuffle(ty, &own);
            for ((place, own), at) in placed.iter_mut().zip(own).zip(0..) {
                *place = own.map(|_| (moved, at)).or(place.map(|_| (whole, at)));
            }
            whole = self.shuffle(ty, &placed);
        }
        whole
    }

    /// `count` lanes from `first` on, with poison past the end. A scalar stands for itself.
    pub fn slice(&mut self, vector: NodeId, first: u32, count: u32) -> NodeId {
        let ty = self.graph[vector].ty;
        if !ty.is_vector() || first == 0 && count == ty.lanes() {
            return vector;
        }
        if let Some(half) = self.half_at_hand(vector, first, count) {
            return half;
        }
        let lanes: Vec<Lane> =
            (first..first + count).map(|lane| (lane < ty.lanes()).then_some((vector, lane))).collect();
        self.gather(ty.with_lanes(count), &lanes)
    }

    /// Two vectors of one type, end to end.
    pub fn join(&mut self, low: NodeId, high: NodeId) -> NodeId {
        let ty = self.graph[low].ty;
        if !ty.is_vector() || ty != self.graph[high].ty || ty.lanes() > 1 << 12 {
            return self.misuse(ty, format!("one vector of a {ty} and a {}", self.graph[high].ty));
        }
        if let Some(whole) = self.wrapped_halves(low, high) {
            return whole;
        }
        let count = ty.lanes();
        let lanes: Vec<Lane> =
            (0..2 * count).map(|at| Some(if at < count { (low, at) } else { (high, at - count) })).collect();
        self.gather(ty.with_lanes(2 * ty.lanes()), &lanes)
    }

    /// A shuffle node, for lanes from at most two vectors of one type.
    pub(crate) fn shuffle(&mut self, ty: Ty, lanes: &[Lane]) -> NodeId {
        let lanes: Vec<Lane> =
            lanes.iter().map(|lane| lane.filter(|&(source, _)| self.graph[source].op != op::POISON)).collect();
        let sources = sources(&lanes);
        let Some(&first) = sources.first() else { return self.poison(ty) };
        let from = self.graph[first].ty;
        if sources.len() == 1
            && from == ty
            && lanes.iter().zip(0..).all(|(lane, at)| lane.is_none_or(|(_, index)| index == at))
        {
            return first;
        }
        let second = sources.get(1).copied().unwrap_or_else(|| self.poison(from));
        let position = |(source, index): (NodeId, u32)| (index + if source == first { 0 } else { from.lanes() }) as u16;
        let mask: Vec<_> = lanes.iter().map(|lane| lane.map(position)).collect();
        let mask = self.graph.intern_mask(&mask);
        self.make(op::SHUFFLE, ty, mask, &[first, second])
    }

    /// Whether a vector's lanes are at hand as scalars.
    pub(crate) fn is_built(&self, id: NodeId) -> bool {
        matches!(self.graph[id].op, op::BUILD | op::CONST | op::POISON | op::UNDEF)
    }

    pub(crate) fn built_lane(&mut self, id: NodeId, lane: u32) -> NodeId {
        let node = &self.graph[id];
        if node.op == op::BUILD {
            node.operands[lane as usize]
        } else {
            self.intern(node.op, node.ty.lane(), node.payload, &[])
        }
    }

    /// A built vector of lanes that are at hand as scalars.
    pub(crate) fn rebuild(&mut self, ty: Ty, lanes: &[Lane]) -> NodeId {
        let scalar = |lane: &Lane| match *lane {
            Some((source, index)) if self.is_built(source) => self.built_lane(source, index),
            Some((source, index)) => self.extract(source, index),
            None => self.poison(ty.lane()),
        };
        let scalars: Operands = lanes.iter().map(scalar).collect();
        self.make(op::BUILD, ty, 0, &scalars)
    }

    pub(super) fn simplify_lanes(&mut self, id: NodeId) -> Option<NodeId> {
        match self.graph[id].op {
            op::EXTRACT => self.simplify_extract(id),
            op::INSERT => self.simplify_insert(id),
            op::BUILD => self.simplify_build(id),
            op::SHUFFLE | op::HALF | op::CONCAT => self.simplify_shuffle(id),
            _ => None,
        }
    }

    fn simplify_extract(&mut self, id: NodeId) -> Option<NodeId> {
        let (ty, start) = (self.graph[id].ty, self.graph[id].operands[0]);
        let (mut vector, mut lane) = (start, self.graph[id].payload as u32);
        loop {
            let node = &self.graph[vector];
            match (node.op, self.graph.moved_lane(vector, lane)) {
                (op::INSERT, _) if node.payload == i64::from(lane) => {
                    let scalar = node.operands[1];
                    return self.fire(self.attempt(&EXTRACT, id).covering([start]), |_| scalar);
                }
                (op::INSERT, _) => vector = node.operands[0],
                (op::SHUFFLE | op::CONCAT, Some(Some(source))) => (vector, lane) = source,
                (op::SHUFFLE | op::CONCAT, _) => return self.fire_rule(&EXTRACT, id, |cx| cx.poison(ty)),
                _ => break,
            }
        }
        if self.is_built(vector) {
            return self.fire(self.attempt(&EXTRACT, id).covering([start]), |cx| cx.built_lane(vector, lane));
        }
        if vector != start {
            return self.fire(self.attempt(&EXTRACT, id).covering([start]), |cx| cx.extract(vector, lane));
        }
        self.narrow_load(id, vector, lane)
    }

    /// `id` is the lanes of `vector` from `first` on.
    fn narrow_load(&mut self, id: NodeId, vector: NodeId, first: u32) -> Option<NodeId> {
        let (ty, load) = (self.graph[id].ty, &self.graph[vector]);
        // The count of uses is only an estimate once legalising has made the load.
        let is_counted = self.uses.get(vector.index()) == Some(&1) && self.stage() == Stage::Combine;
        if load.op != op::LOAD
            || !is_counted
            || Access::unpack(load.payload).volatile
            || !ty.bits.is_multiple_of(8)
            || !self.may_narrow(vector, ty)
        {
            return None;
        }
        self.fire(self.attempt(&NARROW, id).covering([vector]), |cx| {
            cx.load_part(vector, ty, (first * ty.bits / 8).into())
        })
    }

    fn simplify_insert(&mut self, id: NodeId) -> Option<NodeId> {
        let node = &self.graph[id];
        let (ty, at, vector, scalar) = (node.ty, node.payload as u32, node.operands[0], node.operands[1]);
        if self.is_built(vector) {
            return self.fire(self.attempt(&BUILD, id).covering([vector]), |cx| {
                let lanes: Operands =
                    (0..ty.lanes()).map(|lane| if lane == at { scalar } else { cx.built_lane(vector, lane) }).collect();
                cx.make(op::BUILD, ty, 0, &lanes)
            });
        }
        let inserted = self.as_lane(scalar, ty).filter(|&(source, _)| self.graph[source].ty == ty)?;
        let lanes: Vec<Lane> =
            (0..ty.lanes()).map(|lane| Some(if lane == at { inserted } else { (vector, lane) })).collect();
        self.fire(self.attempt(&SHUFFLE, id).covering([scalar]), |cx| cx.gather(ty, &lanes))
    }

    /// The lane that a scalar was extracted from. Zero is a lane of the zero vector of type `zeros`.
    fn as_lane(&mut self, scalar: NodeId, zeros: Ty) -> Lane {
        match &self.graph[scalar] {
            node if node.op == op::EXTRACT => {
                Some((node.operands[0], node.payload as u32)).filter(|&(source, _)| !self.is_built(source))
            }
            node if node.op == op::CONST && node.payload == 0 => Some((self.int(zeros, 0), 0)),
            _ => None,
        }
    }

    fn simplify_build(&mut self, id: NodeId) -> Option<NodeId> {
        let (ty, scalars) = (self.graph[id].ty, self.graph[id].operands.clone());
        let defined: Operands = scalars.iter().copied().filter(|&scalar| !self.graph.is_undefined(scalar)).collect();
        let Some(&first) = defined.first() else {
            let is_poison = scalars.iter().all(|&scalar| self.graph[scalar].op == op::POISON);
            return self
                .fire_rule(&UNIFORM, id, |cx| cx.intern(if is_poison { op::POISON } else { op::UNDEF }, ty, 0, &[]));
        };
        if let Some(value) = self.graph.constant(first).filter(|_| defined.iter().all(|&scalar| scalar == first)) {
            return self.fire_rule(&UNIFORM, id, |cx| cx.int(ty, value));
        }
        let extract = defined.iter().find(|&&scalar| self.graph[scalar].op == op::EXTRACT)?;
        let from = self.graph[self.graph[*extract].operands[0]].ty;
        let mut lanes = Vec::new();
        for &scalar in &scalars {
            lanes.push(match self.graph[scalar].op {
                op::POISON => None,
                op::UNDEF => Some(self.as_lane(first, from)?),
                _ => Some(self.as_lane(scalar, from)?),
            });
        }
        let sources = sources(&lanes);
        let is_one_shuffle = sources.len() <= 2 && sources.iter().all(|&source| self.graph[source].ty == from);
        if !is_one_shuffle || ty.lanes() == 1 || from.lanes() == 1 {
            return None;
        }
        self.fire(self.attempt(&SHUFFLE, id).covering(defined), |cx| cx.gather(ty, &lanes))
    }

    fn simplify_shuffle(&mut self, id: NodeId) -> Option<NodeId> {
        let (op, ty, lanes) = (self.graph[id].op, self.graph[id].ty, self.graph.moved_lanes(id));
        let outer = sources(&lanes);
        let is_cheap = |source: NodeId| self.graph.is_constant(source) || self.graph.is_undefined(source);
        if outer.iter().all(|&source| is_cheap(source)) {
            return self.fire_rule(&UNIFORM, id, |cx| cx.rebuild(ty, &lanes));
        }
        // A wide vector is built from its halves after legalising, so those must stay apart.
        let may_rebuild = op == op::HALF || self.stage() == Stage::Combine;
        if may_rebuild
            && outer.iter().all(|&source| is_cheap(source) || self.is_built(source) && self.is_used_once(source))
        {
            return self.fire(self.attempt(&BUILD, id).covering(outer), |cx| cx.rebuild(ty, &lanes));
        }
        if let Some(Some((source, first))) = lanes.first().copied()
            && ty.lanes() < self.graph[source].ty.lanes()
            && lanes.iter().zip(first..).all(|(&lane, at)| lane == Some((source, at)))
            && let Some(narrower) = self.narrow_load(id, source, first)
        {
            return Some(narrower);
        }
        self.merge_shuffles(id, &lanes, &outer)
    }

    fn merge_shuffles(&mut self, id: NodeId, lanes: &[Lane], outer: &[NodeId]) -> Option<NodeId> {
        let (op, ty) = (self.graph[id].op, self.graph[id].ty);
        let inner: Operands =
            outer.iter().copied().filter(|&source| self.graph.moved_lane(source, 0).is_some()).collect();
        let choices = std::iter::once(&inner[..]).chain(inner.chunks(1).filter(|_| inner.len() > 1));
        for through in choices.filter(|through| !through.is_empty()) {
            let follow = |(source, index)| {
                if through.contains(&source) {
                    self.graph.moved_lane(source, index).flatten()
                } else {
                    Some((source, index))
                }
            };
            let merged: Vec<Lane> = lanes.iter().map(|lane| lane.and_then(follow)).collect();
            let sources = sources(&merged);
            let from = sources.first().map_or(ty, |&source| self.graph[source].ty);
            let is_identity = sources.len() <= 1
                && merged.iter().zip(0..).all(|(lane, at)| lane.is_none_or(|(_, index)| index == at));
            // After legalising, a shuffle keeps to one size of register, and halves are only taken or joined to no end.
            let keeps_form = self.stage() == Stage::Combine || from == ty && (op == op::SHUFFLE || is_identity);
            let pays = sources.len() <= outer.len() || through.iter().all(|&source| self.is_used_once(source));
            if sources.len() <= 2 && sources.iter().all(|&source| self.graph[source].ty == from) && keeps_form && pays {
                return self
                    .fire(self.attempt(&MERGE, id).covering(through.iter().copied()), |cx| cx.gather(ty, &merged));
            }
        }
        None
    }
}
