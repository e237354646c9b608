//! Interprets a trial's lanes, and leaves out those of which the IR says nothing definite.
//!
//! The lanes run one after another, while the machine runs them in step. Both orders give the same outcome once
//! the lanes that race are gone.

use crate::races::Races;
use crate::{Answer, Caller, Effort, Routine, Subject, Tally, Trial, World, lanes_of};
use whyasm_ir::SymbolId;
use whyasm_ir::interpreter::{Memory, Obstacle, Outcome, Program, Reply, Run, Scalar, Status, Stop};

/// Leaving out a lane can change what the others do. After so many rounds, one lane runs alone.
const MAX_ROUNDS: usize = 3;

/// When so many lanes in a row are left out, the rest are not tried.
const MAX_MISSES: u32 = 12;

pub struct Reference<'a> {
    pub program: &'a Program<'a>,
    pub id: SymbolId,
    pub subject: &'a Subject<'a>,
    pub routine: &'a dyn Routine,
    /// For each lane. A round starts no more lanes once it has used four times as much.
    pub fuel: u64,
}

pub enum Expected {
    /// With the results by lane.
    Return(Vec<Vec<Scalar>>, Memory),
    Trap,
}

/// A call that concerns all lanes.
enum Meeting {
    Together(Tally, Vec<Vec<Scalar>>),
    Barrier,
}

struct Lane<'a> {
    number: usize,
    run: Run<'a>,
    waits_at: Option<Meeting>,
    reply: Option<Vec<Scalar>>,
}

struct Round {
    memory: Memory,
    races: Races,
    results: Vec<Vec<Scalar>>,
    finished: u64,
    trapped: u64,
    /// Whether a lane that was left out may have affected another.
    is_tainted: bool,
    reason: Option<Stop>,
    effort: Effort,
}

impl Reference<'_> {
    /// Turns off the lanes that cannot be judged, and fails if that is all of them. Adds its work to `spent`.
    pub fn expect(&self, trial: &mut Trial, initial: &Memory, spent: &mut u64) -> Result<(Expected, Effort), Stop> {
        let lowest = |mask: u64| mask & mask.wrapping_neg();
        for number in 1.. {
            let round = self.round(trial, initial);
            *spent += round.effort.total;
            let is_settled = round.finished == trial.active || !round.is_tainted;
            if round.trapped == trial.active && trial.active.is_power_of_two() {
                return Ok((Expected::Trap, Effort { ends_in_trap: true, ..round.effort }));
            } else if round.trapped != 0 && (round.finished == 0 || trial.seed.is_multiple_of(4)) {
                trial.active = lowest(round.trapped);
            } else if round.finished == 0 || matches!(round.reason, Some(Stop::NotRun(Obstacle::Unknown(_)))) {
                return Err(round.reason.unwrap_or(Stop::OutOfFuel));
            } else if is_settled {
                trial.active = round.finished;
                return Ok((Expected::Return(round.results, round.memory), round.effort));
            } else {
                trial.active = if number < MAX_ROUNDS { round.finished } else { lowest(round.finished) };
            }
        }
        Err(Stop::OutOfFuel)
    }

    fn round(&self, trial: &Trial, initial: &Memory) -> Round {
        let mut round = Round {
            memory: initial.clone(),
            races: Races::default(),
            results: vec![Vec::new(); trial.arguments.len()],
            finished: 0,
            trapped: 0,
            is_tainted: false,
            reason: None,
            effort: Effort::default(),
        };
        round.memory.watch();
        // Of lanes that race the first survives, so that is not always the same one.
        let mut order: Vec<usize> = lanes_of(trial.active).collect();
        order.sort_by_key(|&lane| (lane as u64 + (trial.seed >> 8)) % 64);
        let (mut waiting, mut misses) = (Vec::new(), 0);
        for number in order {
            if misses == MAX_MISSES || round.effort.total > 4 * self.fuel {
                break;
            }
            let before = (round.finished, waiting.len());
            match self.start(number, trial, &mut round.memory) {
                Ok(lane) => waiting.extend(self.advance(lane, trial, &mut round)),
                Err(stop) => round.reason = Some(stop),
            }
            misses = if before == (round.finished, waiting.len()) { misses + 1 } else { 0 };
        }
        while !waiting.is_empty() {
            let released = Self::meet(waiting, &mut round);
            waiting = released.into_iter().filter_map(|lane| self.advance(lane, trial, &mut round)).collect();
        }
        round
    }

    fn start(&self, number: usize, trial: &Trial, memory: &mut Memory) -> Result<Lane<'_>, Stop> {
        let arguments = self.subject.params.iter().zip(&trial.arguments[number]).map(|(shape, value)| {
            shape.scalars().zip(value).map(|(leaf, bits)| Scalar::new(leaf.width, bits.clone())).collect()
        });
        let run = Run::new(self.program, memory, self.id, arguments.collect(), self.fuel)?;
        Ok(Lane { number, run, waits_at: None, reply: None })
    }

    /// Gives the lane back if it waits for the others.
    fn advance<'r>(&self, mut lane: Lane<'r>, trial: &Trial, round: &mut Round) -> Option<Lane<'r>> {
        let (number, fuel) = (lane.number, lane.run.fuel_left());
        let status = lane.run.resume(&mut round.memory, &mut |call, memory| {
            if let Some(value) = lane.reply.take() {
                return Ok(Reply::Value(value));
            }
            let world = World { program: self.program, memory };
            lane.waits_at = Some(match self.routine.answer(trial.seed, number as u32, call, world)? {
                Answer::Value(value) => return Ok(Reply::Value(value)),
                Answer::Unknown => return Ok(Reply::Unknown),
                Answer::Together(tally) => Meeting::Together(tally, call.arguments.to_vec()),
                Answer::Barrier => Meeting::Barrier,
            });
            Ok(Reply::Wait)
        });
        let accesses = round.memory.take_accesses();
        let bytes: u64 = accesses.iter().map(|access| access.offsets.end - access.offsets.start).sum();
        round.effort.total += fuel - lane.run.fuel_left() + bytes / 8;
        round.effort.longest_lane = round.effort.longest_lane.max(self.fuel - lane.run.fuel_left());
        match status {
            Status::Ended(Outcome::Stopped(stop, _)) => {
                round.trapped |= u64::from(stop == Stop::Trapped) << number;
                if !matches!(round.reason, Some(Stop::NotRun(Obstacle::Unknown(_)))) {
                    round.reason = Some(stop);
                }
            }
            _ if !round.races.admit(number, &accesses) => {}
            Status::Ended(Outcome::Returned(value)) => {
                round.results[number] = value;
                round.finished |= 1 << number;
                return None;
            }
            _ => return Some(lane),
        }
        round.is_tainted |= accesses.iter().any(|access| access.written.is_some());
        None
    }

    /// Releases the lanes that have surely come together, and leaves out the others.
    fn meet<'r>(mut lanes: Vec<Lane<'r>>, round: &mut Round) -> Vec<Lane<'r>> {
        round.is_tainted = true;
        lanes.sort_by_key(|lane| lane.number);
        let Some(first) = lanes.first() else { return lanes };
        let (position, fuel) = (first.run.position(), first.run.fuel_left());
        let is_barrier = matches!(first.waits_at, Some(Meeting::Barrier));
        // Lanes that came by another path may be in another turn of a loop.
        lanes.retain(|lane| lane.run.position() == position && (is_barrier || lane.run.fuel_left() == fuel));
        if is_barrier {
            (round.races, round.finished) = (Races::default(), 0);
        }
        let (mut tallies, mut callers) = (Vec::new(), Vec::new());
        for lane in &mut lanes {
            if let Some(Meeting::Together(tally, arguments)) = lane.waits_at.take() {
                tallies.push(tally);
                callers.push(Caller { lane: lane.number, arguments });
            }
        }
        let mut replies = tallies.iter().map(|tally| tally(&callers));
        lanes.retain_mut(|lane| {
            lane.reply = replies.next().unwrap_or(Ok(Vec::new())).map_err(|stop| round.reason = Some(stop)).ok();
            lane.reply.is_some()
        });
        lanes
    }
}
