//! The variables that the assembly starts with other bytes than the IR does. Inputs are steered to those bytes, and
//! code that reads such a variable does not agree.

use crate::bench::{Attempt, Bench};
use crate::coverage::Comparison;

impl Bench<'_> {
    /// The first altered byte of a variable that the IR read, and the first read of it as a comparison: of the element
    /// that was read with the one that holds the byte.
    pub(crate) fn altered_read(&self, Attempt { case, expected, .. }: &Attempt) -> Option<(u64, Comparison)> {
        self.altered.iter().find_map(|&address| {
            let start = case.memory.extent(address)?.start;
            let read = expected.touched(&case.memory, address, true).find(|read| !read.is_empty())?;
            let [left, right] = [read.start, address].map(|at| (at - start) / (read.end - read.start));
            Some((address, Comparison { statement: usize::MAX, bits: 32, left, right }))
        })
    }

    /// The first such byte of each variable.
    pub(crate) fn first_altered(edits: &crate::Edits, memory: &whyasm_ir::interpreter::Memory) -> Vec<u64> {
        let mut addresses: Vec<_> = edits.keys().copied().collect();
        addresses.sort_unstable();
        addresses.dedup_by_key(|address| memory.object_at(*address));
        addresses
    }
}
