//! The shape of the control flow: predecessors, loops, and one line of points through all blocks.

use std::ops::Range;

use crate::lists::refill;
use crate::loops::Loops;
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
    pub loops: Loops,
    starts: Vec<Point>,
}

impl Flow {
    pub fn follow(&mut self, function: &Function) {
        self.loops.follow(function);
        refill(&mut self.starts, 1, 0);
        let mut point = 0;
        for block in &function.blocks {
            point += (block.insts.len() as Point + 2) * STEP;
            self.starts.push(point);
        }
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
