//! Legalises the operations that move lanes.

use super::Action;
use crate::graph::{Lane, Node, Operands, op};
use crate::rewrite::Builder;
use crate::rewrite::lanes::sources;
use crate::target::Machinery;
use whyasm_rules::{NodeId, Stage, Ty};

impl<T: Machinery> Builder<'_, T> {
    pub(super) fn legalise_lanes(&mut self, id: NodeId) -> NodeId {
        let node = self.graph[id].clone();
        let lane = node.payload as u32;
        let vector = if node.op == op::EXTRACT { self.graph[node.operands[0]].ty } else { node.ty };
        match node.op {
            _ if node.op != op::SHUFFLE && self.action(vector) == Action::Legal => self.move_halves(&node, vector),
            op::BUILD => self.legalise_build(node.ty, &node.operands),
            op::EXTRACT => self.legalise_extract(node.operands[0], lane),
            op::INSERT => self.legalise_insert(node.operands[0], lane, node.operands[1]),
            _ => self.gather_legally(node.ty, &self.graph.moved_lanes(id)),
        }
    }

    /// Where a vector is legal and its lanes are not, each goes in or out as two.
    fn move_halves(&mut self, node: &Node, vector: Ty) -> NodeId {
        let (ty, lane) = (vector.recut(vector.lane().half()), 2 * node.payload as u32);
        if node.op == op::BUILD {
            let halves: Operands =
                node.operands.iter().flat_map(|&scalar| [0, 1].map(|at| self.part(scalar, at))).collect();
            let built = self.assemble(ty, &halves);
            return self.cast(op::BITCAST, vector, built);
        }
        let mut recut = self.cast(op::BITCAST, ty, node.operands[0]);
        let &[_, scalar] = &node.operands[..] else {
            let halves = [0, 1].map(|at| self.extract(recut, lane + at));
            return self.wrap(node.ty, &halves);
        };
        for at in 0..2 {
            let half = self.part(scalar, at);
            recut = self.make(op::INSERT, ty, (lane + at).into(), &[recut, half]);
        }
        self.cast(op::BITCAST, vector, recut)
    }

    /// A scalar as a lane of the vector that stands for `ty`.
    fn lane_for(&mut self, ty: Ty, bits: u32, scalar: NodeId) -> NodeId {
        match self.action(ty) {
            Action::Mask => self.resize(op::SEXT, bits, scalar),
            Action::Promote => self.resize(op::ANYEXT, bits, scalar),
            _ => scalar,
        }
    }

    fn legalise_build(&mut self, ty: Ty, scalars: &[NodeId]) -> NodeId {
        let (part, _) = self.part_type(ty);
        let mut lanes: Vec<NodeId> = scalars.iter().map(|&scalar| self.lane_for(ty, part.bits, scalar)).collect();
        lanes.resize(lanes.len().max(part.lanes() as usize), self.poison(part.lane()));
        let parts: Operands = lanes.chunks(part.lanes() as usize).map(|chunk| self.assemble(part, chunk)).collect();
        self.wrap(ty, &parts)
    }

    /// The part that holds a lane, and the lane's place in it.
    fn place(&self, ty: Ty, lane: u32) -> (u32, u32) {
        let count = self.part_type(ty).0.lanes();
        (lane / count, lane % count)
    }

    fn legalise_extract(&mut self, vector: NodeId, lane: u32) -> NodeId {
        let ty = self.graph[vector].ty;
        let (index, lane) = self.place(ty, lane);
        let part = self.part(vector, index);
        let scalar = self.extract(part, lane);
        self.cast(op::TRUNC, ty.lane(), scalar)
    }

    fn legalise_insert(&mut self, vector: NodeId, lane: u32, scalar: NodeId) -> NodeId {
        let ty = self.graph[vector].ty;
        let (index, lane) = self.place(ty, lane);
        let mut parts: Operands = (0..self.part_type(ty).1).map(|index| self.part(vector, index)).collect();
        let (old, part) = (parts[index as usize], self.graph[parts[index as usize]].ty);
        let scalar = self.lane_for(ty, part.bits, scalar);
        parts[index as usize] =
            if part.is_vector() { self.make(op::INSERT, part, lane.into(), &[old, scalar]) } else { scalar };
        self.wrap(ty, &parts)
    }

    /// Follows a lane into the register that holds it, as far as the lane keeps its width.
    fn in_register(&self, (mut vector, mut lane): (NodeId, u32)) -> Lane {
        while self.graph[vector].op == op::PARTS
            && matches!(self.action(self.graph[vector].ty), Action::Widen | Action::Split)
        {
            let (index, within) = self.place(self.graph[vector].ty, lane);
            (vector, lane) = (self.graph[vector].operands[index as usize], within);
        }
        (self.graph[vector].op != op::POISON).then_some((vector, lane))
    }

    /// These lanes of a vector, if it has been split and they are one of its halves.
    pub(crate) fn half_at_hand(&self, vector: NodeId, first: u32, count: u32) -> Option<NodeId> {
        let node = &self.graph[vector];
        let (op::PARTS, &[low, high]) = (node.op, node.operands.as_slice()) else { return None };
        let half = node.ty.half();
        let is_half = half.lanes() == count && self.graph[low].ty == half && first + count <= node.ty.lanes();
        (is_half && first.is_multiple_of(count)).then_some(if first == 0 { low } else { high })
    }

    /// The vector of two halves, if it is one that is kept split.
    pub(crate) fn wrapped_halves(&mut self, low: NodeId, high: NodeId) -> Option<NodeId> {
        let ty = self.graph[low].ty.with_lanes(2 * self.graph[low].ty.lanes());
        let is_split = self.stage() >= Stage::Legalise && self.action(ty) == Action::Split;
        (is_split && !(self.graph.is_constant(low) && self.graph.is_constant(high)))
            .then(|| self.wrap(ty, &[low, high]))
    }

    /// The common case, without following each lane: one half of a split vector, or two halves that make one.
    fn whole_part(&mut self, ty: Ty, lanes: &[Lane]) -> Option<NodeId> {
        let run = |lanes: &[Lane]| {
            lanes[0].filter(|&(source, first)| lanes.iter().zip(first..).all(|(&lane, at)| lane == Some((source, at))))
        };
        if let Some((source, first)) = run(lanes) {
            return self.half_at_hand(source, first, ty.lanes()).filter(|&half| self.graph[half].ty == ty);
        }
        let (low, high) = lanes.split_at(lanes.len() / 2);
        let whole = |lanes| run(lanes).map(|(source, _)| source).filter(|&source| self.graph[source].ty == ty.half());
        let [low, high] = (self.action(ty) == Action::Split).then(|| Some([whole(low)?, whole(high)?]))??;
        self.wrapped_halves(low, high)
    }

    pub(crate) fn gather_legally(&mut self, ty: Ty, lanes: &[Lane]) -> NodeId {
        if let Some(part) = self.whole_part(ty, lanes) {
            return part;
        }
        let lanes: Vec<Lane> = lanes.iter().map(|lane| lane.and_then(|lane| self.in_register(lane))).collect();
        let sources = sources(&lanes);
        let is_identity = || lanes.iter().zip(0..).all(|(lane, at)| lane.is_none_or(|(_, index)| index == at));
        match sources[..] {
            [] => return self.poison(ty),
            [only] if self.graph[only].ty == ty && is_identity() => return only,
            _ if self.has_failed() => return self.poison(ty),
            _ => {}
        }
        let is_constant = |&source: &NodeId| self.graph.is_constant(source) || self.graph.is_undefined(source);
        if sources.iter().all(is_constant)
            || sources.iter().any(|&source| self.action(self.graph[source].ty) == Action::Scalarise)
        {
            return self.rebuild(ty, &lanes);
        }
        let (part, count) = self.part_type(ty);
        let parts: Operands = match self.action(ty) {
            Action::Legal => return self.gather_registers(ty, lanes),
            Action::Scalarise => lanes.iter().flatten().map(|&(source, lane)| self.extract(source, lane)).collect(),
            action @ (Action::Mask | Action::Promote) => {
                let computed = sources.iter().find(|&&source| self.graph[source].op == op::PARTS);
                let bits = computed.map_or(part.bits, |&source| self.graph[self.graph[source].operands[0]].ty.bits);
                let widen = |&source: &NodeId| {
                    if action == Action::Mask { self.mask_as(source, bits) } else { self.part(source, 0) }
                };
                let wide: Operands = sources.iter().map(widen).collect();
                let lanes = replaced(&lanes, &sources, |index, lane| (wide[index], lane));
                [self.gather_legally(ty.with_bits(bits), &lanes)].into_iter().collect()
            }
            _ => {
                let mut padded = lanes;
                padded.resize((count * part.lanes()) as usize, None);
                padded.chunks(part.lanes() as usize).map(|chunk| self.gather_legally(part, chunk)).collect()
            }
        };
        self.wrap(ty, &parts)
    }

    /// Gathers one register's lanes from registers of any size.
    fn gather_registers(&mut self, ty: Ty, mut lanes: Vec<Lane>) -> NodeId {
        // Constants go into one vector, each where it is wanted.
        let is_constant = |cx: &Self, lane: &Lane| {
            lane.is_some_and(|(source, _)| cx.graph.is_constant(source) || cx.graph.is_undefined(source))
        };
        let constants: Vec<Lane> = lanes.iter().map(|lane| lane.filter(|_| is_constant(self, lane))).collect();
        if constants.iter().any(Option::is_some) {
            let constant = self.rebuild(ty, &constants);
            (0..lanes.len())
                .filter(|&at| constants[at].is_some())
                .for_each(|at| lanes[at] = Some((constant, at as u32)));
        }
        let count = ty.lanes();
        for lane in lanes.iter_mut().flatten() {
            while let from = self.graph[lane.0].ty
                && from.lanes() > count
                && !self.has_failed()
            {
                let half = from.half();
                *lane = (self.make(op::HALF, half, (lane.1 / half.lanes()).into(), &[lane.0]), lane.1 % half.lanes());
            }
        }
        let sources = sources(&lanes);
        let is_short = |&source: &NodeId| self.graph[source].ty.lanes() < count;
        let is_broadcast = lanes.iter().flatten().all(|lane| Some(lane) == lanes.iter().flatten().next());
        if sources.iter().all(|source| is_short(source) || self.graph.is_constant(*source))
            && sources.iter().any(is_short)
            && !is_broadcast
        {
            let halves: Operands =
                lanes.chunks(lanes.len() / 2).map(|chunk| self.gather_legally(ty.half(), chunk)).collect();
            return self.make(op::CONCAT, ty, 0, &halves);
        }
        let lengthen = |&source: &NodeId| {
            let mut long = source;
            while let from = self.graph[long].ty
                && from.lanes() < count
            {
                let poison = self.poison(from);
                long = self.make(op::CONCAT, from.with_lanes(2 * from.lanes()), 0, &[long, poison]);
            }
            long
        };
        let long: Operands = sources.iter().map(lengthen).collect();
        let lanes = replaced(&lanes, &sources, |index, lane| (long[index], lane));
        self.shuffle_many(ty, &lanes)
    }

    /// A tree of shuffles, for lanes from any number of vectors of the result's type.
    fn shuffle_many(&mut self, ty: Ty, lanes: &[Lane]) -> NodeId {
        let sources = sources(lanes);
        if sources.len() <= 2 {
            return self.shuffle(ty, lanes);
        }
        // Wide registers move lanes across at a high price, so those that can are first blended where they lie.
        let mut in_place = vec![None; lanes.len()];
        let is_moved = lanes.iter().zip(0..).any(|(lane, at)| lane.is_some_and(|(_, from)| from != at));
        let claim = |&lane: &(NodeId, u32)| *in_place[lane.1 as usize].get_or_insert(lane) == lane;
        if ty.size() > 128 && is_moved && lanes.iter().flatten().all(claim) {
            let blended = self.shuffle_many(ty, &in_place);
            return self.shuffle(ty, &replaced(lanes, &sources, |_, lane| (blended, lane)));
        }
        let mut merged = lanes.to_vec();
        for group in sources.chunks(sources.len().next_power_of_two() / 2).filter(|group| group.len() > 1) {
            let own: Vec<Lane> = lanes.iter().map(|lane| lane.filter(|(source, _)| group.contains(source))).collect();
            let gathered = self.shuffle_many(ty, &own);
            (0..own.len()).filter(|&at| own[at].is_some()).for_each(|at| merged[at] = Some((gathered, at as u32)));
        }
        self.shuffle(ty, &merged)
    }
}

/// The lanes with each source, by its index in `sources`, put through `map`.
fn replaced(lanes: &[Lane], sources: &[NodeId], map: impl Fn(usize, u32) -> (NodeId, u32)) -> Vec<Lane> {
    let replace = |(source, lane)| sources.iter().position(|&known| known == source).map(|index| map(index, lane));
    lanes.iter().map(|lane| lane.and_then(replace)).collect()
}
