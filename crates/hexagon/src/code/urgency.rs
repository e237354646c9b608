//! Which instructions to place first, so that four can run at once. It serves before allocation and after.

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

/// The indices, with those first that the longest chain waits for.
pub fn by_urgency(waits: &[Waits]) -> smallvec::SmallVec<[usize; 16]> {
    let mut heights = [0u32; STRETCH];
    for (index, waits) in waits.iter().enumerate().rev() {
        for before in members(waits.all) {
            // A wait within one packet counts for little, but breaks ties.
            heights[before] =
                heights[before].max(heights[index] + if waits.earlier >> before & 1 == 1 { 8 } else { 1 });
        }
    }
    let mut order: smallvec::SmallVec<_> = (0..waits.len()).collect();
    order.sort_by_key(|&index| std::cmp::Reverse(heights[index]));
    order
}
