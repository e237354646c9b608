//! Where the lanes of a shuffle come from.

use super::{Graph, op};
use whyasm_rules::NodeId;

/// Where a lane comes from: a vector and a lane of it. Poison comes from nowhere.
pub type Lane = Option<(NodeId, u32)>;

impl Graph {
    /// Where a lane of a shuffle, a half or a concatenation comes from; absent for any other node.
    #[inline]
    pub fn moved_lane(&self, id: NodeId, lane: u32) -> Option<Lane> {
        let node = &self[id];
        let position = match node.op {
            op::SHUFFLE => self.mask(node)[lane as usize].map(u32::from),
            op::CONCAT => Some(lane),
            op::HALF => Some(lane + node.payload as u32 * node.ty.lanes()),
            _ => return None,
        };
        let count = self[node.operands[0]].ty.lanes();
        let found = position.map(|at| if at < count { (node.operands[0], at) } else { (node.operands[1], at - count) });
        Some(found.filter(|&(source, _)| self[source].op != op::POISON))
    }

    pub fn moved_lanes(&self, id: NodeId) -> Vec<Lane> {
        let node = &self[id];
        let (op::SHUFFLE, &[first, second]) = (node.op, node.operands.as_slice()) else {
            return (0..node.ty.lanes()).map(|lane| self.moved_lane(id, lane).flatten()).collect();
        };
        let count = self[first].ty.lanes();
        let [first, second] = [first, second].map(|source| (self[source].op != op::POISON).then_some(source));
        let lane = |at: u32| if at < count { first.zip(Some(at)) } else { second.zip(Some(at - count)) };
        self.mask(node).iter().map(|position| lane(u32::from((*position)?))).collect()
    }
}
