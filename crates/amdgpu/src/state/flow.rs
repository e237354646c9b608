//! Control flow. A wave runs the blocks in one fixed order, and `exec` says which lanes take part in each.

use smallvec::SmallVec;

/// For each place in the order, the places that it leads to. An edge to one that is no later closes a loop.
pub type Successors = Vec<SmallVec<[usize; 2]>>;

/// There is one exit, which comes last. No edge is critical. A loop has one way in, from the block just before it,
/// and one way back, from its last block. The blocks of a loop stay together, and otherwise so do those that a block
/// dominates. All this is empty for a function of one block.
#[derive(Debug, Default)]
pub struct Shape {
    pub order: Vec<u32>,
    /// By block.
    pub places: Vec<usize>,
    pub successors: Successors,
    /// By block, what explanations call it. It is empty unless they are asked for.
    pub names: Vec<String>,
}

impl Shape {
    pub fn name(&self, block: u32) -> &str {
        self.names.get(block as usize).map_or("", String::as_str)
    }
}
