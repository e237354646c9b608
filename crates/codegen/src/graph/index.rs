//! Finds a node by its hash. Nodes are numbered densely and never removed, so a chain through them is all it takes.

use whyasm_rules::NodeId;

const END: u32 = u32::MAX;

#[derive(Debug, Default)]
pub(super) struct NodeIndex {
    /// The newest node of each bucket. Their number is a power of two.
    buckets: Vec<u32>,
    /// For each bucket, a bit for each hash in it. Most nodes are new, and this tells so from little memory.
    marks: Vec<u8>,
    /// For each node, its hash and the one before it in its bucket.
    links: Vec<(u32, u32)>,
}

fn mark(hash: u32) -> u8 {
    1 << (hash >> 29)
}

impl NodeIndex {
    /// Empties it, with room for so many nodes.
    pub fn reset(&mut self, room: usize) {
        self.links.clear();
        self.links.reserve(room);
        self.spread(room);
    }

    #[cold]
    fn spread(&mut self, room: usize) {
        self.buckets.clear();
        self.buckets.resize(room.next_power_of_two(), END);
        self.marks.clear();
        self.marks.resize(self.buckets.len(), 0);
        let mask = self.buckets.len() - 1;
        for ((hash, next), id) in self.links.iter_mut().zip(0..) {
            *next = std::mem::replace(&mut self.buckets[*hash as usize & mask], id);
            self.marks[*hash as usize & mask] |= mark(*hash);
        }
    }

    #[inline]
    pub fn find(&self, hash: u32, is_wanted: impl Fn(NodeId) -> bool) -> Option<NodeId> {
        let bucket = hash as usize & self.marks.len().wrapping_sub(1);
        self.marks.get(bucket).filter(|&marks| marks & mark(hash) != 0)?;
        let mut id = self.buckets[bucket];
        loop {
            let &(own, next) = self.links.get(id as usize)?;
            if own == hash && is_wanted(NodeId(id)) {
                return Some(NodeId(id));
            }
            id = next;
        }
    }

    /// Adds the next node.
    #[inline]
    pub fn push(&mut self, hash: u32) {
        if self.links.len() >= self.buckets.len() {
            self.spread(4 * self.links.len());
        }
        let bucket = hash as usize & (self.buckets.len() - 1);
        let next = std::mem::replace(&mut self.buckets[bucket], self.links.len() as u32);
        self.marks[bucket] |= mark(hash);
        self.links.push((hash, next));
    }
}
