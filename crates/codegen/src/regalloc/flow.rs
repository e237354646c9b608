//! The shape of the control flow: predecessors, loops, and one line of points through all blocks.

use crate::lists::Lists;
use crate::mir::{Function, Origin};

/// A moment in the function. Each instruction has four, and a block has four more at either end.
pub type Point = u32;

/// The moments of an instruction, counted from its first, which belongs to the copies before it.
pub const READ: Point = 1;
pub const CLOBBER: Point = 2;
pub const WRITE: Point = 3;
pub const STEP: Point = 4;

pub struct Flow {
    pub preds: Lists<u32>,
    /// The header of the innermost loop around each block. For a header, that is the loop around its own.
    pub enclosing: Vec<Option<u32>>,
    pub depth: Vec<u32>,
    starts: Vec<Point>,
    origins: Vec<Origin>,
}

impl Flow {
    pub fn new(function: &Function) -> Self {
        let count = function.blocks.len();
        let mut edges = Vec::new();
        let mut starts = Vec::with_capacity(count + 1);
        let mut origins = Vec::with_capacity(function.blocks.iter().map(|block| block.insts.len() + 2).sum());
        let mut near = Origin::Node(0);
        for (index, block) in (0..).zip(&function.blocks) {
            edges.extend(block.successors.iter().map(|edge| (edge.block, index)));
            starts.push(origins.len() as Point * STEP);
            origins.push(block.insts.first().map_or(near, |inst| inst.origin));
            origins.extend(block.insts.iter().map(|inst| inst.origin));
            near = block.insts.last().map_or(near, |inst| inst.origin);
            origins.push(near);
        }
        starts.push(origins.len() as Point * STEP);
        let preds = Lists::group(count, &edges);
        let mut flow = Self { preds, enclosing: vec![None; count], depth: vec![0; count], starts, origins };
        flow.find_loops();
        flow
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

    /// The origin of the instruction at this point, or of the nearest one.
    pub fn origin(&self, point: Point) -> Origin {
        self.origins[(point / STEP) as usize]
    }
}

/// The representative of an item in a union-find forest, halving the path on the way.
pub fn find_root(parents: &mut [u32], mut item: u32) -> u32 {
    while parents[item as usize] != item {
        parents[item as usize] = parents[parents[item as usize] as usize];
        item = parents[item as usize];
    }
    item
}
