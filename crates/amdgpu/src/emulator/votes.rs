//! What the intrinsics mean whose result comes from other lanes.

use super::transfer::permuted_lane;
use crate::hardware::Chip;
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
        // The IR numbers its tests from 32: `eq` and `ne`, four without a sign, and the same four with one.
        let test = self.number(lane, 2)?;
        let width = self.argument(lane, 0)?.first().map_or(64, Scalar::width).clamp(1, 64);
        let flip = u64::from(test >= 38) << (width - 1);
        let (a, b) = (self.number(lane, 0)? ^ flip, self.number(lane, 1)? ^ flip);
        Ok(u64::from(match test {
            32 => a == b,
            33 => a != b,
            34 | 38 => a > b,
            35 | 39 => a >= b,
            36 | 40 => a < b,
            37 | 41 => a <= b,
            _ => return Err(Undefined::PoisonUsed.into()),
        }))
    }

    fn ballot(&self, width: u32, vote: &dyn Fn(usize) -> Result<u64, Stop>) -> Outcome {
        let bits = self.all.iter().map(|caller| Ok(vote(caller.lane)? << caller.lane));
        Ok(vec![Scalar::new(width, bits.sum::<Result<u64, Stop>>()?)])
    }
}
