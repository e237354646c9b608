//! What the intrinsics mean whose result comes from other lanes.

use super::transfer::permuted_lane;
use crate::hardware::Chip;
use crate::hardware::meanings::{COMPARISONS, FIRST_COMPARISON};
use whyasm_ir::interpreter::{Scalar, Stop, Undefined};
use whyasm_judge::Caller;

pub struct Vote<'a> {
    pub chip: Chip,
    pub lane: usize,
    /// In the order of their numbers.
    pub all: &'a [Caller],
}

type Outcome = Result<Vec<Scalar>, Stop>;
type Meaning = fn(&Vote) -> Outcome;

pub const VOTES: &[(&str, Meaning)] = &[
    ("readfirstlane", |vote| vote.argument(vote.all[0].lane, 0)),
    ("readlane", |vote| vote.argument(vote.shared_lane()?, 0)),
    ("writelane", |vote| {
        let is_uniform = vote.all.iter().all(|caller| caller.arguments.first() == vote.all[0].arguments.first());
        let is_written = vote.shared_lane()? == vote.lane;
        if is_uniform {
            vote.argument(vote.lane, if is_written { 0 } else { 2 })
        } else {
            Err(Undefined::PoisonUsed.into())
        }
    }),
    ("ballot.i32", |vote| vote.ballot(32, &|lane| vote.number(lane, 0))),
    ("ballot.i64", |vote| vote.ballot(64, &|lane| vote.number(lane, 0))),
    ("icmp.i32", |vote| vote.ballot(32, &|lane| vote.compares(lane))),
    ("icmp.i64", |vote| vote.ballot(64, &|lane| vote.compares(lane))),
    ("ds.bpermute", |vote| vote.argument(vote.named_by(vote.lane)?, 1).or_else(|_| Ok(vec![Scalar::new(32, 0u8)]))),
    ("ds.permute", |vote| {
        let mut value = vec![Scalar::new(32, 0u8)];
        for caller in vote.all {
            if vote.named_by(caller.lane)? == vote.lane {
                value = vote.argument(caller.lane, 1)?;
            }
        }
        Ok(value)
    }),
];

impl Vote<'_> {
    /// That of a lane which does not make the call is undefined.
    fn argument(&self, lane: usize, index: usize) -> Outcome {
        let found = self.all.iter().find(|caller| caller.lane == lane).and_then(|caller| caller.arguments.get(index));
        found.cloned().ok_or(Undefined::PoisonUsed.into())
    }

    fn number(&self, lane: usize, index: usize) -> Result<u64, Stop> {
        self.argument(lane, index)?.first().map_or(Ok(0), Scalar::decisive)
    }

    /// The lane that the second argument names, on which all have to agree.
    fn shared_lane(&self) -> Result<usize, Stop> {
        let named = self.number(self.lane, 1)?;
        let is_shared = self.all.iter().all(|caller| self.number(caller.lane, 1) == Ok(named));
        if is_shared && named < self.chip.lanes.into() { Ok(named as usize) } else { Err(Undefined::PoisonUsed.into()) }
    }

    fn named_by(&self, lane: usize) -> Result<usize, Stop> {
        Ok(permuted_lane(self.chip, lane, self.number(lane, 0)?))
    }

    fn compares(&self, lane: usize) -> Result<u64, Stop> {
        let index = self.number(lane, 2)?.wrapping_sub(FIRST_COMPARISON as u64);
        let predicate = COMPARISONS.get(index.min(u16::MAX.into()) as usize).ok_or(Undefined::PoisonUsed)?;
        let width = self.argument(lane, 0)?.first().map_or(64, Scalar::width).clamp(1, 64);
        let flip = u64::from(predicate.is_signed()) << (width - 1);
        Ok(predicate.accepts((self.number(lane, 0)? ^ flip).cmp(&(self.number(lane, 1)? ^ flip))).into())
    }

    fn ballot(&self, width: u32, vote: &dyn Fn(usize) -> Result<u64, Stop>) -> Outcome {
        let bits = self.all.iter().map(|caller| Ok(vote(caller.lane)? << caller.lane));
        Ok(vec![Scalar::new(width, bits.sum::<Result<u64, Stop>>()?)])
    }
}
