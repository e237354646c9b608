//! Finds the loops among blocks, for the graph, machine IR and assembly alike.

use crate::graph::Graph;
use crate::lists::{Lists, refill};
use crate::mir::Function;

/// Blocks go by their places in reverse postorder, so an edge to one that is no later closes a loop. A loop that has
/// several ways in counts as entered at its first block.
#[derive(Default)]
pub struct Loops {
    /// Each block's, in rising order.
    pub preds: Lists<u32>,
    /// The header of the innermost loop around each block. For a header, that is the loop around its own.
    pub enclosing: Vec<Option<u32>>,
    /// How many loops each block is in.
    pub depth: Vec<u32>,
    pub has_any: bool,
    /// Each as its end and then its start.
    edges: Vec<(u32, u32)>,
}

impl Loops {
    /// The places are those of `graph.order`.
    pub fn of_graph(graph: &Graph) -> Self {
        let mut places = vec![0; graph.blocks.len()];
        (0..).zip(&graph.order).for_each(|(place, &block)| places[block as usize] = place);
        let successors =
            |&block: &u32| graph.blocks[block as usize].successors.iter().map(|edge| places[edge.block as usize]);
        Self::among(graph.order.iter().map(successors))
    }

    /// Of blocks that have these successors.
    pub fn among(successors: impl ExactSizeIterator<Item = impl Iterator<Item = u32>>) -> Self {
        let mut loops = Self::default();
        loops.find(successors);
        loops
    }

    pub fn of_function<I>(function: &Function<I>) -> Self {
        let mut loops = Self::default();
        loops.follow(function);
        loops
    }

    /// Like `of_function`, in the memory that is here.
    pub fn follow<I>(&mut self, function: &Function<I>) {
        self.find(function.blocks.iter().map(|block| block.successors.iter().map(|edge| edge.block)));
    }

    fn find(&mut self, successors: impl ExactSizeIterator<Item = impl Iterator<Item = u32>>) {
        let count = successors.len();
        self.edges.clear();
        (0..).zip(successors).for_each(|(from, targets)| self.edges.extend(targets.map(|to| (to, from))));
        self.preds.regroup(count, &self.edges);
        refill(&mut self.enclosing, count, None);
        refill(&mut self.depth, count, 0);
        self.has_any = self.edges.iter().any(|&(to, from)| to <= from);
        if self.has_any {
            self.nest(count);
        }
    }

    /// Inner loops come first and collapse into their headers, so each edge is followed once.
    fn nest(&mut self, count: usize) {
        let (mut collapsed, mut pending): (Vec<u32>, _) = ((0..count as u32).collect(), Vec::new());
        for header in (0..count as u32).rev() {
            pending.extend(self.preds[header as usize].iter().filter(|&&from| from > header));
            while let Some(block) = pending.pop() {
                let block = find_root(&mut collapsed, block);
                if block > header {
                    collapsed[block as usize] = header;
                    self.enclosing[block as usize] = Some(header);
                    pending.extend(&self.preds[block as usize]);
                }
            }
        }
        for block in 0..count {
            let outer = self.enclosing[block].map_or(0, |header| self.depth[header as usize]);
            self.depth[block] = outer + u32::from(self.is_header(block));
        }
    }

    pub fn is_header(&self, block: usize) -> bool {
        self.preds[block].last().is_some_and(|&from| from as usize >= block)
    }
}

/// The representative of an item in a union-find forest, halving the path on the way.
fn find_root(parents: &mut [u32], mut item: u32) -> u32 {
    while parents[item as usize] != item {
        parents[item as usize] = parents[parents[item as usize] as usize];
        item = parents[item as usize];
    }
    item
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loops(successors: &[&[u32]]) -> Loops {
        Loops::among(successors.iter().map(|targets| targets.iter().copied()))
    }

    #[test]
    fn loops_nest() {
        let found = loops(&[&[1], &[2], &[3], &[2, 4], &[1, 5], &[5, 6], &[]]);
        assert_eq!(found.depth, [0, 1, 2, 2, 1, 1, 0]);
        assert_eq!(found.enclosing, [None, None, Some(1), Some(2), Some(1), None, None]);
    }

    #[test]
    fn a_loop_with_two_ways_in_starts_at_its_first_block() {
        let found = loops(&[&[1, 2], &[2], &[1, 3], &[]]);
        assert_eq!((found.depth, found.enclosing[2]), (vec![0, 1, 1, 0], Some(1)));
    }
}
