//! Interprets a trial's lanes, and leaves out those of which the IR says nothing definite.
//!
//! The lanes run one after another, while the machine runs them in step. Both orders give the same outcome once
//! the lanes that race are gone.

use crate::bench::{Bench, Fuel};
use crate::events::{Event, History, Setting, cut_short};
use crate::races::Races;
use crate::{Answer, Caller, Effort, Tally, Trial, World, lanes_of};
use std::ops::Range;
use whyasm_ir::interpreter::{ExternalCall, Memory, Obstacle, Outcome, Reply, Run, Scalar, Status, Stop};

/// Leaving out a lane can change what the others do. After so many rounds, one lane runs alone.
const MAX_ROUNDS: usize = 3;

/// When so many lanes in a row are left out, the rest are not tried.
const MAX_MISSES: u32 = 12;

/// The most IR instructions that all the lanes of a round may run.
const MAX_ROUND_WORK: u64 = 400_000;

/// So many of the values that the IR computes are kept for a trace.
const MAX_KEPT_VALUES: usize = 20_000;

pub struct Reference<'a> {
    pub bench: &'a Bench<'a>,
    pub fuel: Fuel,
    pub keeps_values: bool,
}

pub struct Expected {
    pub finish: Finish,
    /// The objects that were written.
    pub memory: Memory,
    /// By lane.
    pub events: Vec<Vec<Event>>,
    pub touched: Vec<Touch>,
    /// What the IR computed on its way, with the lane, if that was asked for.
    pub values: Vec<(usize, Vec<Scalar>)>,
    pub effort: Effort,
}

pub enum Finish {
    /// With the results by lane.
    Return(Vec<Vec<Scalar>>),
    Trap,
    /// Its last call does not return.
    InCall,
}

pub struct Touch {
    pub object: u64,
    pub offsets: Range<u64>,
    pub is_read: bool,
}

/// A call that concerns all lanes.
enum Meeting {
    Together(Tally, Vec<Vec<Scalar>>),
    Barrier,
}

struct Lane<'a> {
    /// Those of a group's later waves go on after the first's.
    number: usize,
    run: Run<'a>,
    history: History,
    waits_at: Option<Meeting>,
    reply: Option<Vec<Scalar>>,
}

struct Round {
    memory: Memory,
    races: Races,
    results: Vec<Vec<Scalar>>,
    events: Vec<Vec<Event>>,
    touched: Vec<Touch>,
    values: Vec<(usize, Vec<Scalar>)>,
    finished: Vec<usize>,
    /// The lanes that trapped or stayed in a call. Such a lane is judged only when it runs alone.
    halted: Vec<(usize, Finish)>,
    /// Whether a lane that was left out may have affected another.
    is_tainted: bool,
    reason: Option<Stop>,
    effort: Effort,
}

impl Round {
    fn is_stuck(&self) -> bool {
        matches!(self.reason, Some(Stop::NotRun(Obstacle::Unknown(_))))
    }

    fn expected(self, finish: Option<Finish>) -> Expected {
        let Self { memory, results, events, touched, values, effort, .. } = self;
        let effort = Effort { ends_in_trap: matches!(finish, Some(Finish::Trap)), ..effort };
        let finish = finish.unwrap_or(Finish::Return(results));
        Expected { finish, memory: memory.changes(), events, touched, values, effort }
    }
}

impl Reference<'_> {
    /// Turns off the lanes that cannot be judged, and fails if that is all of them. Adds its work to `spent`.
    pub fn expect(&self, trial: &mut Trial, initial: &Memory, spent: &mut u64) -> Result<Expected, Stop> {
        let lowest = |mask: u64| mask & mask.wrapping_neg();
        for number in 1.. {
            let mut round = self.round(trial, initial);
            *spent += round.effort.total;
            if trial.waves.len() > 1 {
                let is_whole = round.finished.len() == trial.waves.len() * trial.arguments.len();
                let stop = round.reason.take().unwrap_or(Obstacle::OpenChoice.into());
                return if is_whole { Ok(round.expected(None)) } else { Err(stop) };
            }
            let finished = round.finished.iter().fold(0, |mask, lane| mask | 1 << lane);
            let halted = round.halted.iter().fold(0, |mask, (lane, _)| mask | 1 << lane);
            if halted == trial.active && trial.active.is_power_of_two() {
                let finish = round.halted.pop().map(|(_, finish)| finish);
                return Ok(round.expected(finish));
            } else if halted != 0 && (finished == 0 || trial.seed.is_multiple_of(4)) {
                trial.active = lowest(halted);
            } else if finished == 0 || round.is_stuck() {
                return Err(round.reason.unwrap_or(Stop::OutOfFuel));
            } else if finished == trial.active || !round.is_tainted {
                trial.active = finished;
                return Ok(round.expected(None));
            } else {
                trial.active = if number < MAX_ROUNDS { finished } else { lowest(finished) };
            }
        }
        Err(Stop::OutOfFuel)
    }

    fn round(&self, trial: &Trial, initial: &Memory) -> Round {
        let (lanes, is_group) = (trial.arguments.len(), trial.waves.len() > 1);
        let mut round = Round {
            memory: initial.clone(),
            races: Races::default(),
            results: vec![Vec::new(); lanes * trial.waves.len()],
            events: (0..lanes * trial.waves.len()).map(|_| Vec::new()).collect(),
            touched: Vec::new(),
            values: Vec::new(),
            finished: Vec::new(),
            halted: Vec::new(),
            is_tainted: false,
            reason: None,
            effort: Effort::default(),
        };
        round.memory.watch();
        // Of lanes that race the first survives, so that is not always the same one.
        let mut order: Vec<usize> = trial.lanes().collect();
        order.sort_by_key(|&lane| (lane as u64 + (trial.seed >> 8)) % 64);
        let (most_work, most_misses) = if is_group { (MAX_ROUND_WORK, 1) } else { (self.fuel.for_round, MAX_MISSES) };
        let (mut waiting, mut misses) = (Vec::new(), 0);
        for number in order {
            if misses == most_misses || round.effort.total > most_work {
                break;
            }
            let before = (round.finished.len(), waiting.len());
            match self.start(number, trial, &mut round.memory) {
                Ok(lane) => waiting.extend(self.advance(lane, trial, &mut round)),
                Err(stop) => round.reason = Some(stop),
            }
            misses = if before == (round.finished.len(), waiting.len()) { misses + 1 } else { 0 };
        }
        while !waiting.is_empty() && (!is_group || round.reason.is_none()) {
            let released = Self::meet(waiting, lanes, &mut round).into_iter();
            let affordable = |lane, round: &mut Round| {
                (round.effort.total <= MAX_ROUND_WORK).then(|| self.advance(lane, trial, round)).flatten()
            };
            waiting = released.filter_map(|lane| affordable(lane, &mut round)).collect();
        }
        round
    }

    fn start(&self, number: usize, trial: &Trial, memory: &mut Memory) -> Result<Lane<'_>, Stop> {
        let values = &trial.arguments[number % trial.arguments.len()];
        let arguments = self.bench.subject.params.iter().zip(values).map(|(shape, value)| {
            shape.scalars().zip(value).map(|(leaf, bits)| Scalar::new(leaf.width, bits.clone())).collect()
        });
        let run = Run::new(self.bench.program, memory, self.bench.id, arguments.collect(), self.fuel.for_lane)?;
        Ok(Lane { number, run, history: History::default(), waits_at: None, reply: None })
    }

    fn resume(&self, lane: &mut Lane, trial: &Trial, round: &mut Round) -> Status {
        let Bench { program, subject, routine, inputs, .. } = self.bench;
        let setting = Setting {
            subject,
            layout: inputs.layout,
            constants: &inputs.survey.constants,
            outside: &trial.outside,
            seed: trial.seed,
            lane: lane.number,
            is_alone: trial.active.is_power_of_two() && trial.waves.len() == 1,
        };
        let mut hook = |call: &ExternalCall, memory: &mut Memory| {
            if let Some(value) = lane.reply.take() {
                return Ok(Reply::Value(value));
            }
            lane.waits_at = Some(match routine.answer(trial, lane.number as u32, call, World { program, memory })? {
                Answer::Value(value) => return Ok(Reply::Value(value)),
                Answer::Intrinsic(name) => return Ok(Reply::Intrinsic(name)),
                Answer::Event => return lane.history.call(&setting, call, memory).map(Reply::Value),
                Answer::Unknown => return Ok(Reply::Unknown),
                Answer::Together(tally) => Meeting::Together(tally, call.arguments.to_vec()),
                Answer::Barrier => Meeting::Barrier,
            });
            Ok(Reply::Wait)
        };
        let mut room = if self.keeps_values { MAX_KEPT_VALUES } else { 0 };
        loop {
            match lane.run.step(&mut round.memory, &mut hook) {
                Status::Running if room > 0 => {
                    room -= 1;
                    round.values.push((lane.number, lane.run.latest().to_vec()));
                }
                Status::Running => {}
                status => return status,
            }
        }
    }

    /// Gives the lane back if it waits for the others.
    fn advance<'r>(&self, mut lane: Lane<'r>, trial: &Trial, round: &mut Round) -> Option<Lane<'r>> {
        let (number, fuel) = (lane.number, lane.run.fuel_left());
        let status = self.resume(&mut lane, trial, round);
        let accesses = round.memory.take_accesses();
        let bytes: u64 = accesses.iter().map(|access| access.offsets.end - access.offsets.start).sum();
        round.effort.total += fuel - lane.run.fuel_left() + bytes / 8 + lane.history.work();
        round.effort.longest_lane = round.effort.longest_lane.max(self.fuel.for_lane - lane.run.fuel_left());
        round.touched.extend(accesses.iter().map(|access| Touch {
            object: access.object,
            offsets: access.offsets.clone(),
            is_read: access.written.is_none(),
        }));
        let may_race = trial.arguments.len() > 1;
        match status {
            Status::Ended(Outcome::Stopped(stop, _)) => {
                let finish = match stop {
                    Stop::Trapped => Some(Finish::Trap),
                    Stop::NotRun(Obstacle::Unknown(_)) => None,
                    _ => cut_short(&mut lane.history.events).map(|()| Finish::InCall),
                };
                round.halted.extend(finish.map(|finish| (number, finish)));
                round.events[number] = lane.history.events;
                if !round.is_stuck() {
                    round.reason = Some(stop);
                }
            }
            _ if may_race && !round.races.admit(number, &accesses) => {}
            Status::Ended(Outcome::Returned(value)) => {
                (round.results[number], round.events[number]) = (value, lane.history.events);
                round.finished.push(number);
                return None;
            }
            _ => return Some(lane),
        }
        round.is_tainted |= accesses.iter().any(|access| access.written.is_some());
        None
    }

    /// Releases the lanes that have surely come together, and leaves out the others. A wave has `width` lanes.
    fn meet<'r>(mut lanes: Vec<Lane<'r>>, width: usize, round: &mut Round) -> Vec<Lane<'r>> {
        round.is_tainted = true;
        lanes.sort_by_key(|lane| lane.number);
        let Some(first) = lanes.first() else { return lanes };
        let (position, fuel) = (first.run.position(), first.run.fuel_left());
        let is_barrier = matches!(first.waits_at, Some(Meeting::Barrier));
        // Lanes that came by another path may be in another turn of a loop.
        lanes.retain(|lane| lane.run.position() == position && (is_barrier || lane.run.fuel_left() == fuel));
        if is_barrier {
            round.races = Races::default();
            round.finished.clear();
        }
        for wave in lanes.chunk_by_mut(|a, b| a.number / width == b.number / width) {
            let (mut tallies, mut callers) = (Vec::new(), Vec::new());
            for lane in wave.iter_mut() {
                if let Some(Meeting::Together(tally, arguments)) = lane.waits_at.take() {
                    tallies.push(tally);
                    callers.push(Caller { lane: lane.number % width, arguments });
                }
            }
            let mut replies = tallies.iter().map(|tally| tally(&callers));
            for lane in wave {
                lane.reply = replies.next().unwrap_or(Ok(Vec::new())).map_err(|stop| round.reason = Some(stop)).ok();
            }
        }
        lanes.retain(|lane| lane.reply.is_some());
        lanes
    }
}

impl Expected {
    pub fn addresses_written(&self) -> impl Iterator<Item = u64> {
        let writes = self.touched.iter().filter(|touch| !touch.is_read);
        let writes = writes.filter_map(|touch| Some((self.memory.start_of(touch.object)?, touch.offsets.clone())));
        writes.flat_map(|(start, offsets)| offsets.map(move |at| start + at))
    }

    /// Whether it stores to memory, and only what may be anything.
    fn stores_nothing_definite(&self) -> bool {
        let mut bytes = self.addresses_written().filter_map(|address| self.memory.peek(0, address)).peekable();
        bytes.peek().is_some() && bytes.all(|(byte, _)| byte.unknown == u8::MAX)
    }

    /// The lanes that leave something to compare: a result that is not all poison, a call or a store.
    pub fn count_defined(&self, trial: &Trial) -> u64 {
        let Finish::Return(results) = &self.finish else { return 1 };
        let has_effect = self.events.iter().any(|events| !events.is_empty()) || !self.stores_nothing_definite();
        let is_defined = |&lane: &usize| match &results[lane][..] {
            [] => has_effect,
            result => !result.iter().all(Scalar::is_poison),
        };
        (lanes_of(trial.active).filter(is_defined).count() * trial.waves.len()) as u64
    }

    /// The addresses that were read in the object that holds `address`, or also those that were written.
    pub fn touched(&self, initial: &Memory, address: u64, only_reads: bool) -> impl Iterator<Item = Range<u64>> {
        let (object, start) = (initial.object_at(address), initial.extent(address).map_or(0, |extent| extent.start));
        let own = self.touched.iter().filter(move |it| Some(it.object) == object && (it.is_read || !only_reads));
        own.map(move |touch| start + touch.offsets.start..start + touch.offsets.end)
    }
}
