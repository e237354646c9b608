//! The variables that the assembly starts with other bytes than the IR does. Inputs are steered to those bytes, and
//! code that reads or names such a variable does not agree.

use crate::Edits;
use crate::bench::{Attempt, Bench};
use crate::coverage::Comparison;
use whyasm_ir::Symbol;
use whyasm_ir::interpreter::Memory;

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

    /// The first altered byte of a variable that the function names. Its address may be returned or stored.
    pub(crate) fn altered_named(&self) -> Option<u64> {
        let is_named =
            |&&(symbol, _): &&(&Symbol, u64)| self.subject.mentions.iter().any(|it| std::ptr::eq(*it, symbol));
        self.altered.iter().copied().find(|&address| {
            let start = self.memory.extent(address).map(|extent| extent.start);
            self.subject.addresses.iter().filter(is_named).any(|placed| Some(placed.1) == start)
        })
    }

    /// The first such byte of each variable.
    pub(crate) fn first_altered(edits: &Edits, memory: &Memory) -> Vec<u64> {
        // What the IR leaves open, such as padding or a label's address, is the assembly's to choose.
        let is_known = |&(&address, &actual): &(&u64, &u8)| {
            memory.peek(0, address).is_some_and(|(byte, _)| (byte.value ^ actual) & !byte.unknown != 0)
        };
        let mut addresses: Vec<_> = edits.iter().filter(is_known).map(|edit| *edit.0).collect();
        addresses.sort_unstable();
        addresses.dedup_by_key(|address| memory.object_at(*address));
        addresses
    }
}
