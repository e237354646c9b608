//! What a branch of the IR does about the loops round it and after it.

use super::Ir;
use smallvec::SmallVec;
use whyasm_ir::{Arrange, BinaryOp, InstKind, IntPredicate, Value};

/// Nothing is said of a branch that has more blocks after it.
const MAX_BLOCKS: usize = 96;

/// The headers that a way can come to: of loops that it enters, and of those that it goes round again.
#[derive(Default)]
struct Reach {
    entered: SmallVec<[u32; 4]>,
    repeated: SmallVec<[u32; 4]>,
}

impl Ir<'_> {
    fn reach(&self, from: u32, to: u32) -> Option<Reach> {
        let (mut reach, mut seen, mut pending) = (Reach::default(), Vec::new(), vec![(from, to)]);
        while let Some((from, block)) = pending.pop() {
            if self.goes_back(from, block) {
                if seen.contains(&block) { &mut reach.entered } else { &mut reach.repeated }.push(block);
            } else if !seen.contains(&block) {
                seen.push(block);
                let end = self.kind(self.body.blocks[block as usize].insts.end - 1);
                end.for_each_successor(|next| pending.push((block, next.0)));
            }
            if seen.len() + pending.len() > MAX_BLOCKS {
                return None;
            }
        }
        reach.entered.arrange_by_key(|&header| self.place_of(header));
        reach.entered.dedup();
        Some(reach)
    }

    /// "the loop at %body (in steps of 8)"
    pub(super) fn loop_name(&self, header: u32) -> String {
        let pace = self.pace(header).map(|step| format!(" (in steps of {step})")).unwrap_or_default();
        format!("the loop at {}{pace}", self.block(header).unwrap_or_default())
    }

    /// Absent unless one of a branch's ways goes round a loop again.
    pub fn next_round(&self, branch: u32) -> Option<String> {
        let &InstKind::CondBr(_, then, otherwise) = self.kind(branch) else { return None };
        let header = [then.0, otherwise.0].into_iter().find(|&to| self.goes_back(self.block_of(branch), to))?;
        Some(format!("That decides whether {} runs again.", self.loop_name(header)))
    }

    /// Absent for a branch that goes round a loop again, which says so itself.
    pub(super) fn choice_of_loops(&self, branch: u32) -> Option<String> {
        let &InstKind::CondBr(condition, then, otherwise) = self.kind(branch) else { return None };
        let (from, ways) = (self.block_of(branch), [then.0, otherwise.0]);
        if ways.iter().any(|&to| self.goes_back(from, to)) {
            return None;
        }
        let reaches = [self.reach(from, ways[0])?, self.reach(from, ways[1])?];
        let own = |way: usize, of: fn(&Reach) -> &[u32]| -> Vec<u32> {
            of(&reaches[way]).iter().copied().filter(|header| !of(&reaches[1 - way]).contains(header)).collect()
        };
        let only = |way, of| own(way, of).first().copied();
        let when =
            |way: usize| self.meaning(condition, way == 0).unwrap_or_else(|| self.condition(condition, way == 0));
        if let Some((way, header)) = (0..2).find_map(|way| Some((1 - way, only(way, |reach| &reach.repeated)?))) {
            return Some(format!("If {}, {} is left.", when(way), self.loop_name(header)));
        }
        match [0, 1].map(|way| only(way, |reach| &reach.entered)) {
            [Some(first), Some(second)] => {
                Some(format!("That chooses between {} and {}.", self.loop_name(first), self.loop_name(second)))
            }
            [None, None] => None,
            [first, _] => {
                let way = usize::from(first.is_none());
                let skipped = match own(way, |reach| &reach.entered)[..] {
                    [header] => format!("{} is", self.loop_name(header)),
                    [first, second] => {
                        format!("the loops at {} and {} are", self.block(first)?, self.block(second)?)
                    }
                    ref all => format!("the {} loops from {} on are", all.len(), self.block(*all.first()?)?),
                };
                Some(format!("If {}, {skipped} skipped.", when(1 - way)))
            }
        }
    }

    /// The test by which a loop that takes several elements at a time asks whether any are left over.
    fn meaning(&self, condition: Value, holds: bool) -> Option<String> {
        let &InstKind::ICmp(predicate @ (IntPredicate::Eq | IntPredicate::Ne), masked, other) =
            self.definition(condition)?
        else {
            return None;
        };
        let &InstKind::Binary(BinaryOp::And, count, mask) = self.definition(masked)? else { return None };
        let mask = self.number(mask)?;
        let round = match self.number(other) {
            Some(0) => mask.checked_add(1)?,
            None if other == count && (mask >> mask.trailing_zeros().min(63)).trailing_ones() >= 24 => {
                1 << mask.trailing_zeros()
            }
            _ => return None,
        };
        let is_even = holds == (predicate == IntPredicate::Eq);
        (is_even && round.is_power_of_two() && round > 1)
            .then(|| format!("nothing of {} is left over after groups of {round}", self.value(count)))
    }
}
