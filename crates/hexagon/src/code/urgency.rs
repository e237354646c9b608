//! Which instructions to place first, so that four can run at once. It serves before allocation and after.

use smallvec::SmallVec;
use std::cmp::Reverse;

/// Instructions are ordered in stretches of this many, so that a set of them is one word and the time stays linear.
pub const STRETCH: usize = 64;

/// The indices in a set.
pub fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(lowest)
    })
}

/// What an instruction of a stretch waits for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Waits {
    /// These must not come after it.
    pub all: u64,
    /// These are in an earlier packet as a rule.
    pub earlier: u64,
}

/// What waits for each instruction of a stretch.
pub struct Urgency<'a> {
    waits: &'a [Waits],
    /// For each, how long the longest chain is that waits for it, and the set that waits for it directly.
    followers: SmallVec<[(u32, u64); 16]>,
    /// Those that wait for nothing.
    pub ready_at_first: u64,
}

impl<'a> Urgency<'a> {
    pub fn of(waits: &'a [Waits]) -> Self {
        let (mut all, mut ready_at_first) = (SmallVec::from_elem((0, 0), waits.len()), 0);
        let followers: &mut [(u32, u64)] = &mut all;
        for (index, own) in waits.iter().enumerate().rev() {
            ready_at_first |= u64::from(own.all == 0) << index;
            for before in members(own.all) {
                // A wait within one packet counts for little, but breaks ties.
                let height = followers[index].0 + if own.earlier >> before & 1 == 1 { 8 } else { 1 };
                followers[before] = (followers[before].0.max(height), followers[before].1 | 1 << index);
            }
        }
        Self { waits, followers: all, ready_at_first }
    }

    /// The one of a set that the longest chain waits for, or the earliest of several.
    pub fn first_of(&self, set: u64) -> Option<usize> {
        members(set).min_by_key(|&index| Reverse(self.followers[index].0))
    }

    /// Those that are ready once one more is placed. `left` are still to be placed.
    pub fn ready_after(&self, placed: usize, ready: u64, left: u64) -> u64 {
        let freed = members(self.followers[placed].1).filter(|&index| self.waits[index].all & left == 0);
        freed.fold(ready & left, |ready, index| ready | 1 << index)
    }
}
