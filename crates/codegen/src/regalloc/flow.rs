//! The shape of the control flow: predecessors, loops, and one line of points through all blocks.

use std::ops::Range;

use crate::lists::{Lists, refill};
use crate::mir::Function;

/// A moment in the function. Each instruction has four, and a block has four more at either end.
pub type Point = u32;

/// The moments of an instruction, counted from its first, which belongs to the copies before it.
pub const READ: Point = 1;
pub const CLOBBER: Point = 2;
pub const WRITE: Point = 3;
pub const STEP: Point = 4;

#[derive(Default)]
pub struct Flow {
    pub preds: Lists<u32>,
    /// The header of the innermost loop around each block. For a header, that is the loop around its own.
    pub enclosing: Vec<Option<u32>>,
    pub depth: Vec<u32>,
    /// Some edge leads back, or to its own block.
    pub has_loops: bool,
    starts: Vec<Point>,
    edges: Vec<(u32, u32)>,
}

impl Flow {
    pub fn follow(&mut self, function: &Function) {
        let count = function.blocks.len();
        self.edges.clear();
        refill(&mut self.starts, 1, 0);
        let mut point = 0;
        for (index, block) in (0..).zip(&function.blocks) {
            self.edges.extend(block.successors.iter().map(|edge| (edge.block, index)));
            point += (block.insts.len() as Point + 2) * STEP;
            self.starts.push(point);
        }
        self.preds.regroup(count, &self.edges);
        refill(&mut self.enclosing, count, None);
        refill(&mut self.depth, count, 0);
        self.has_loops = self.edges.iter().any(|&(to, from)| to <= from);
        if self.has_loops {
            self.find_loops();
        }
    }

    /// Inner loops come first and collapse into their headers, so each edge is followed once. An irreducible loop
    /// counts as entered at its first block, which is close enough for weighing costs.
    fn find_loops(&mut self) {
        let count = self.depth.len();
        let mut collapsed: Vec<u32> = (0..count as u32).collect();
        let mut pending = Vec::new();
        for header in (0..count as u32).rev() {
            pending.extend(self.preds[header as usize].iter().filter(|&&pred| pred > header));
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
        self.preds[block].last().is_some_and(|&pred| pred as usize >= block)
    }

    pub fn start(&self, block: usize) -> Point {
        self.starts[block]
    }

    /// The first point after the block.
    pub fn end(&self, block: usize) -> Point {
        self.starts[block + 1]
    }

    pub fn point(&self, block: usize, inst: usize) -> Point {
        self.starts[block] + (inst as Point + 1) * STEP
    }

    /// The numbers of the steps that are the block's instructions. Each starts at `STEP` times its number.
    pub fn steps(&self, block: usize) -> Range<usize> {
        (self.start(block) / STEP + 1) as usize..(self.end(block) / STEP - 1) as usize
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
