//! Calls a function as the convention says, with garbage wherever that promises nothing, and checks how it returns.

use super::thread::{MAX_STEPS, Thread, stack_top};
use super::{Argument, Place, Plan, Processor, Prototype, Registers};
use super::{library, map, outline, runtime, unable, wrong};
use crate::arrays::Places;
use crate::{Answer, Calls, Effort, Ending, Failure, Machine, Ram};
use crate::{Role, Routine, Site, Subject, Trial, World};
use std::ops::Range;
use whyasm_ir::DataLayout;
use whyasm_ir::interpreter::{BigUint, ExternalCall, ListKind, Memory, Stop, View};

/// Code that takes this many steps for each of the IR's, and this many more, is taken to be in an endless loop.
const STEPS_PER_INTERPRETED: u64 = 1000;
const SPARE_STEPS: u64 = 1 << 20;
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
