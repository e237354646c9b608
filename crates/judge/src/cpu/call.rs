//! Calls a function as the convention says, with garbage wherever that promises nothing, and checks how it returns.

use super::destination::Destination;
use super::{Argument, Flow, Passed, Place, Plan, Processor, Prototype, Registers, Roles, Space};
use super::{library, little_endian, map, outline, runtime, unable, wrong};
use crate::arrays::Places;
use crate::{Answer, Calls, Effort, Ending, Failure, Leaf, Machine, Ram, Random, Recorder};
use crate::{Role, Routine, Site, Subject, Trial, World};
use std::ops::{Range, RangeInclusive};
use whyasm_ir::interpreter::{BigUint, ExternalCall, ListKind, Memory, Stop, View};
use whyasm_ir::{DataLayout, Extension};

/// Code that takes this many steps for each of the IR's, and this many more, is taken to be in an endless loop.
const STEPS_PER_INTERPRETED: u64 = 1000;
const SPARE_STEPS: u64 = 1 << 20;
const MAX_STEPS: u64 = 1 << 24;
/// The caller's own part of the stack, between the arguments and a result in memory.
const GUARD_BYTES: u64 = 256;

/// A processor, as the judge's machine.
pub struct Cpu<P>(pub P);

struct Callee<'a, P> {
    processor: &'a P,
    subject: &'a Subject<'a>,
    statements: Range<usize>,
    plan: Plan,
    byvals: Vec<Option<(u64, u64)>>,
}

impl<P: Processor> Machine for Cpu<P> {
    fn layout(&self) -> &'static DataLayout {
        self.0.layout()
    }

    fn list_kind(&self) -> Option<ListKind> {
        Some(self.0.list_kind())
    }

    fn views(&self) -> Vec<(u32, View)> {
        Vec::new()
    }

    fn symbol_area(&self, space: u32) -> Option<Range<u64>> {
        (space == 0).then_some(map::SYMBOLS)
    }

    fn edits(&self, symbols: &[(&whyasm_ir::Symbol, u64)], memory: &Memory) -> crate::Edits {
        self.0.image().edits(symbols, memory)
    }

    fn prepare<'a>(&'a self, subject: &'a Subject<'a>) -> Result<Vec<Box<dyn Routine + 'a>>, String> {
        let statements = super::admission::admit(&self.0, subject)?;
        let shapes = (&subject.params[..], &subject.result);
        let prototype = Prototype::of(&subject.function.signature, shapes, subject.module, self.layout())?;
        if subject.mentions.iter().any(|symbol| symbol.address_space != 0) {
            return Err("the emulator has only address space 0".to_owned());
        }
        let (plan, byvals) = (self.0.plan(&prototype)?, prototype.params.iter().map(|param| param.byval).collect());
        Ok(vec![Box::new(Callee { processor: &self.0, subject, statements, plan, byvals })])
    }
}

/// One run of machine code.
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

fn stack_top(roles: &Roles) -> u64 {
    if roles.word_bytes == 8 { map::STACK_TOP_64 } else { map::STACK_TOP_32 }
}

impl<'a, 'r, P: Processor> Thread<'a, 'r, P> {
    fn new(processor: &'a P, symbols: &'a [(&'a whyasm_ir::Symbol, u64)], ram: &'a mut Ram<'r>, seed: u64) -> Self {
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
    fn put(&mut self, place: Place, arguments: u64, bytes: &[u8]) -> Result<(), Failure> {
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
    fn call(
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
        while self.steps < limit.min(MAX_STEPS) {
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
            wrong(format!("it has not returned after {limit} steps"))
        }
    }
}

impl<P: Processor> Callee<'_, P> {
    /// Gives the address of the result in memory, if there is one.
    fn pass_arguments(
        &self,
        thread: &mut Thread<P>,
        trial: &Trial,
        arguments: u64,
        hidden: u64,
    ) -> Result<Option<u64>, Failure> {
        let (word, mut result) = (thread.roles.word_bytes, self.plan.hidden.map(|_| hidden));
        self.plan
            .hidden
            .into_iter()
            .try_for_each(|place| thread.put(place, arguments, &hidden.to_le_bytes()[..word]))?;
        self.plan.vector_count.into_iter().for_each(|(register, count)| thread.state.put(register, &[count]));
        for (index, param) in self.subject.function.signature.params.iter().enumerate() {
            let mut scalars = &trial.arguments[0][index][..];
            let address = scalars.first().and_then(|first| first.iter_u64_digits().next()).unwrap_or(0);
            result = result.or(param.sret.then_some(address));
            for (&leaf, passed) in self.subject.params[index].leaves.iter().zip(&self.plan.params[index]) {
                if let Some(((bytes, _), &place)) = self.byvals[index].zip(passed.places.first()) {
                    let mut copy = vec![0; bytes as usize];
                    thread.space.read(address, &mut copy)?;
                    thread.put(place, arguments, &copy)?;
                } else {
                    let lanes;
                    (lanes, scalars) = scalars.split_at(leaf.count as usize);
                    thread.pass(passed, (leaf, lanes, param.extension.map(|kind| (kind, 32))), arguments)?;
                }
            }
        }
        Ok(result)
    }

    fn results(&self, thread: &mut Thread<P>, hidden: u64) -> Result<Vec<BigUint>, Failure> {
        let shape = &self.subject.result;
        if self.plan.hidden.is_some() {
            let mut bytes = vec![0; shape.size as usize];
            thread.space.read(hidden, &mut bytes)?;
            return Ok(shape.load(&bytes));
        }
        let leaves = shape.leaves.iter().zip(&self.plan.result).map(|(&leaf, passed)| thread.receive(passed, leaf, 0));
        Ok(leaves.collect::<Result<Vec<_>, _>>()?.concat())
    }
}

impl<P: Processor> Routine for Callee<'_, P> {
    fn lanes(&self) -> u32 {
        1
    }

    fn role(&self, _: usize) -> Role {
        Role { is_uniform: true, from_address: None }
    }

    fn knows_its_lane(&self) -> bool {
        false
    }

    fn arenas(&self, space: u32) -> Vec<Range<u64>> {
        match space {
            0 if self.processor.roles().word_bytes == 8 => vec![map::OBJECTS_64],
            0 => map::OBJECTS_32.to_vec(),
            _ => Vec::new(),
        }
    }

    fn is_read_only(&self, _: u32) -> bool {
        false
    }

    fn fixtures(&self) -> Vec<(u32, Range<u64>)> {
        Vec::new()
    }

    fn outline(&self) -> Vec<Site> {
        outline::outline(self.processor, self.statements.clone())
    }

    fn answer(&self, _: &Trial, _: u32, call: &ExternalCall, world: World) -> Result<Answer, Stop> {
        match call.name.starts_with("llvm.") {
            true => self.processor.answer(call, world),
            false => library::answer(call, self.subject.module, self.processor.layout(), world),
        }
    }

    fn run(&self, trial: &Trial, effort: Effort, ram: &mut Ram, calls: &mut Calls) -> Result<Ending, Failure> {
        let (plan, mut thread) = (&self.plan, Thread::new(self.processor, self.subject.addresses, ram, trial.seed));
        let (roles, result) = (thread.roles, &self.subject.result);
        let hidden = (stack_top(roles) - result.size) / result.align.max(64) * result.align.max(64);
        // The stack is no better aligned than the arguments on it need.
        let on_stack =
            plan.params.iter().flatten().filter(|passed| matches!(passed.places.last(), Some(Place::Stack(_))));
        let aligns =
            on_stack.map(|passed| passed.part_bytes as u64).chain(self.byvals.iter().flatten().map(|byval| byval.1));
        let align = aligns.fold(roles.stack_align, u64::max);
        let arguments = ((hidden - GUARD_BYTES - plan.stack_bytes) / align - thread.random.below(8)) * align;
        let result_address = self.pass_arguments(&mut thread, trial, arguments, hidden)?;
        thread.space.guarded = arguments + plan.stack_bytes..hidden;
        let kept: Vec<u64> = roles.preserved.iter().map(|&(register, _)| thread.word(register)).collect();
        let spare = if self.subject.may_divide_by_loops() { MAX_STEPS } else { SPARE_STEPS };
        let ending =
            thread.call(self.statements.start, arguments, STEPS_PER_INTERPRETED * effort.total + spare, calls)?;
        thread.space.ram.path.leave();
        if let Some(ending) = ending {
            return Ok(ending);
        }
        let mut changed =
            roles.preserved.iter().zip(kept).filter(|&(&(register, _), value)| thread.word(register) != value);
        if let Some(((_, name), _)) = changed.next() {
            return wrong(format!("it returns without restoring {name}"));
        } else if thread.word(roles.stack_pointer) != arguments + plan.popped_bytes {
            return wrong("it returns without restoring the stack pointer");
        } else if plan
            .returned_address
            .zip(result_address)
            .is_some_and(|(register, address)| thread.word(register) != address)
        {
            return wrong("it does not return the address of its result");
        }
        let results = self.results(&mut thread, hidden)?.into_iter().map(Some).collect();
        thread.state.disorder().map_or(Ok(()), wrong)?;
        let extended_bits = if plan.hidden.is_some() { 0 } else { plan.extended_bits };
        Ok(Ending::Returned { results: vec![results], extended_bits, work: thread.steps })
    }
}

/// Calls a label with one argument: the address of a copy of `bytes`, which is aligned to 64 and then copied back. This
/// is how an emulator is compared with a real processor. What the instruction set leaves open depends on `seed`.
pub fn run_on_bytes<P: Processor>(processor: &P, label: &str, bytes: &mut [u8], seed: u64) -> Result<(), Failure> {
    let (memory, leaves) = (Memory::default(), [runtime::Kind::Word.leaf(processor.roles().word_bytes)]);
    let mut ram = Ram::new(&memory);
    let mut thread = Thread::new(processor, &[], &mut ram, seed);
    let params = vec![Argument { leaves: &leaves, ..Argument::default() }];
    let plan = processor.plan(&Prototype { params, result: &[], ..Prototype::default() });
    let address = stack_top(thread.roles) - (bytes.len() as u64).next_multiple_of(64);
    let arguments = address - GUARD_BYTES;
    for passed in plan.map_err(Failure::Unable)?.params.iter().flatten() {
        thread.pass(passed, (leaves[0], &[address.into()], None), arguments)?;
    }
    thread.space.write(address, bytes)?;
    let Some(entry) = processor.image().entry(label) else { return unable("it is not in the assembly") };
    if let Some(Ending::Trapped(how)) =
        thread.call(entry, arguments, MAX_STEPS, &mut Calls::new(None, &Places::default(), &[]))?
    {
        return wrong(how);
    }
    thread.space.read(address, bytes)
}
