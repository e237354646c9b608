//! What x86 does for the sake of loops.

pub mod constants;
pub mod counters;
pub mod latches;
pub mod lines;
pub mod merges;

use whyasm_codegen::loops::Loops;
use whyasm_rules::PassRule;

pub fn rules() -> impl Iterator<Item = &'static PassRule> {
    [counters::RULES, constants::RULES, latches::RULES, merges::RULES, lines::RULES].into_iter().flatten().copied()
}

/// A loop, with its blocks by their places in reverse postorder.
#[derive(Default)]
pub struct Loop {
    /// Those that are in no loop within it, the header first.
    pub blocks: Vec<usize>,
    /// The index of the loop around it.
    pub outer: Option<usize>,
    pub has_inner: bool,
    /// The block from which it is entered, if there is only that way in.
    pub entry: Option<usize>,
}

/// Each comes after the one around it.
pub fn list(loops: &Loops) -> Vec<Loop> {
    let (mut found, mut indices) = (Vec::<Loop>::new(), vec![0; loops.depth.len()]);
    // For each loop, the first block that leads into it other than by its header.
    let mut first_ways = Vec::new();
    for block in 0..loops.depth.len() {
        let (outer, preds) = (loops.enclosing[block].map(|header| indices[header as usize]), &loops.preds[block]);
        if let Some(outer) = outer {
            first_ways[outer] = u32::min(first_ways[outer], preds[0]);
        }
        if loops.is_header(block) {
            let entry = (preds.partition_point(|&from| (from as usize) < block) == 1).then(|| preds[0] as usize);
            indices[block] = found.len();
            found.push(Loop { blocks: vec![block], outer, has_inner: false, entry });
            first_ways.push(u32::MAX);
        } else if let Some(outer) = outer {
            found[outer].blocks.push(block);
        }
    }
    for index in (0..found.len()).rev() {
        if (first_ways[index] as usize) < found[index].blocks[0] {
            found[index].entry = None;
        }
        if let Some(outer) = found[index].outer {
            (found[outer].has_inner, first_ways[outer]) = (true, first_ways[outer].min(first_ways[index]));
        }
    }
    found
}
