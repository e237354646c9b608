//! One run of machine code: its steps, and the values that cross its calls.

use super::destination::Destination;
use super::{Flow, Passed, Place, Processor, Registers, Roles, Space, little_endian, map, unable, wrong};
use crate::{Calls, Ending, Failure, Leaf, Ram, Random, Recorder};
use std::ops::RangeInclusive;
use whyasm_ir::Extension;
use whyasm_ir::interpreter::BigUint;

pub const MAX_STEPS: u64 = 1 << 24;

/// In so many last steps, a state that comes again shows an endless loop.
const WATCHED_STEPS: u64 = 256;

pub(super) struct Thread<'a, 'r, P: Processor> {
    pub processor: &'a P,
    pub roles: &'static Roles,
    pub state: P::State,
    pub space: Space<'a, 'r>,
    pub random: Random,
    pub steps: u64,
    /// The registers in which it was given arguments.
    given: Vec<u8>,
}

pub fn stack_top(roles: &Roles) -> u64 {
    if roles.word_bytes == 8 { map::STACK_TOP_64 } else { map::STACK_TOP_32 }
}

impl<'a, 'r, P: Processor> Thread<'a, 'r, P> {
    pub fn new(processor: &'a P, symbols: &'a [(&'a whyasm_ir::Symbol, u64)], ram: &'a mut Ram<'r>, seed: u64) -> Self {
        let (roles, mut random) = (processor.roles(), Random::new(seed));
        let space = Space::new(processor.image(), symbols, ram, stack_top(roles), seed);
        Self { processor, roles, state: P::State::new(&mut random), space, random, steps: 0, given: Vec::new() }
    }

    pub fn word(&mut self, register: u8) -> u64 {
        little_endian(&self.state.take(register, self.roles.word_bytes)) as u64
    }

    pub fn set_word(&mut self, register: u8, value: u64) {
        self.state.put(register, &value.to_le_bytes()[..self.roles.word_bytes]);
    }

    /// Those that hold so many bytes.
    fn registers(&self, first: u8, bytes: usize) -> RangeInclusive<u8> {
        first..=first + u8::from(self.roles.has_pairs && bytes > self.roles.word_bytes)
    }

    /// There are none unless steps are being kept.
    fn names(&self, registers: RangeInclusive<u8>) -> Vec<String> {
        let readings = self.space.ram.is_recording().then(|| self.state.readings(self.roles.word_bytes));
        readings.into_iter().flatten().filter(|it| registers.contains(&it.0)).map(|it| it.1.name).collect()
    }

    /// Lets what the running step has written be read, as arguments or as a result.
    pub fn settle(&mut self) {
        self.record_registers();
        self.space.ram.recorder().into_iter().for_each(Recorder::settle);
        self.space.ram.swap_sources(Vec::new());
    }

    /// `arguments` is the address of those in memory.
    pub fn put(&mut self, place: Place, arguments: u64, bytes: &[u8]) -> Result<(), Failure> {
        match place {
            Place::Register(register) => {
                self.state.put(register, bytes);
                let registers = self.registers(register, bytes.len());
                self.given.extend(registers.clone().filter(|_| self.steps == 0));
                self.names(registers).into_iter().for_each(|name| self.space.ram.writes(|| name));
            }
            Place::Stack(offset) => self.space.write(arguments + offset, bytes)?,
        }
        Ok(())
    }

    pub fn pass(
        &mut self,
        passed: &Passed,
        value: (Leaf, &[BigUint], Option<(Extension, u32)>),
        arguments: u64,
    ) -> Result<(), Failure> {
        let bytes = passed.spread(value.0, value.1, value.2, &mut self.random);
        let mut parts = passed.places.iter().zip(bytes.chunks(passed.part_bytes));
        parts.try_for_each(|(&place, part)| self.put(place, arguments, part))
    }

    pub fn receive(&mut self, passed: &Passed, leaf: Leaf, arguments: u64) -> Result<Vec<BigUint>, Failure> {
        let mut bytes = vec![0; passed.places.len() * passed.part_bytes];
        for (place, part) in passed.places.iter().zip(bytes.chunks_mut(passed.part_bytes)) {
            match *place {
                Place::Register(register) => {
                    let names = self.names(self.registers(register, part.len()));
                    names.into_iter().for_each(|name| self.space.ram.reads(|| name));
                    part.copy_from_slice(&self.state.take(register, part.len()));
                }
                Place::Stack(offset) => self.space.read(arguments.wrapping_add(offset), part)?,
            }
        }
        Ok(passed.gather(leaf, &bytes))
    }

    fn record_registers(&mut self) {
        if let Some(recorder) = self.space.ram.recorder() {
            let readings = self.state.readings(self.roles.word_bytes).into_iter();
            readings.for_each(|(number, reading)| recorder.see(reading, self.given.contains(&number)));
        }
    }

    /// Runs a function to its return, or else says how it ended.
    pub fn call(
        &mut self,
        mut at: usize,
        arguments: u64,
        limit: u64,
        calls: &mut Calls,
    ) -> Result<Option<Ending>, Failure> {
        let (roles, image) = (self.roles, self.processor.image());
        let pushed = if roles.link.is_some() { 0 } else { roles.word_bytes };
        self.set_word(roles.stack_pointer, arguments - pushed as u64);
        self.space.store(arguments - pushed as u64, pushed, map::RETURN_ADDRESS)?;
        roles.link.into_iter().for_each(|link| self.set_word(link, map::RETURN_ADDRESS));
        let mut watched = None;
        while self.steps < limit.min(MAX_STEPS) {
            if self.steps + WATCHED_STEPS >= limit.min(MAX_STEPS) {
                let readings = self.state.readings(roles.word_bytes).into_iter();
                let now = (at, self.space.changes, readings.map(|reading| reading.1.lanes).collect::<Vec<_>>());
                if watched.as_ref() == Some(&now) {
                    return wrong(format!(
                        "it has not returned after {} steps, and never will: {} comes round unchanged",
                        self.steps,
                        image.quote(at)
                    ));
                }
                watched.get_or_insert(now);
            }
            self.record_registers();
            self.steps += 1;
            let here = at;
            let located = |failure| match failure {
                Failure::Wrong(what) => Failure::Wrong(format!("at {}, {what}", image.quote(here))),
                Failure::Unable(why) => Failure::Unable(format!("at {}, {why}", image.quote(here))),
            };
            if image.statements.get(at).is_none_or(|statement| statement.text.is_empty()) {
                return wrong(format!("it runs past its end, at {}", image.quote(at)));
            }
            self.space.ram.recorder().into_iter().for_each(|recorder| recorder.begin(image.lines(at), None));
            self.space.ram.path.visit(at, false);
            let mut flow = self.processor.step(at, &mut self.state, &mut self.space).map_err(located)?;
            at = loop {
                flow = match flow {
                    Flow::Next(next) => break next,
                    Flow::Trap(why) => return Ok(Some(Ending::Trapped(format!("at {}, {why}", image.quote(at))))),
                    Flow::Jump(address) => match self.space.destination(address, calls).map_err(located)? {
                        Destination::Statement(next) => break next,
                        Destination::Caller => {
                            self.settle();
                            return Ok(None);
                        }
                        Destination::Runtime(_) if self.steps >= limit => break at,
                        Destination::Runtime(function) => self.serve(function).map_err(located)?,
                        Destination::Outside(_) if self.steps >= limit => break at,
                        Destination::Outside(target) => match self.call_outside(&target, calls).map_err(located)? {
                            Some(flow) => flow,
                            None => return Ok(Some(Ending::InCall)),
                        },
                    },
                };
            };
        }
        if limit > MAX_STEPS {
            unable("it runs for too long")
        } else {
            // It may be only slow, and that is no limit of one instruction's.
            self.space.ram.path.leave();
            unable(format!("it has not returned after {limit} steps, far more than the IR takes"))
        }
    }
}
