//! Stands in for the functions that the assembly lacks: those of the runtime, and those that the IR only declares.
//! Each spoils all that the convention lets it.

use super::thread::Thread;
use super::{Argument, Flow, Place, Plan, Processor, Prototype, Registers, little_endian, runtime, wrong};
use crate::events::{CallSite, Form, Made, Target};
use crate::{Calls, Failure, Ram, Scalars, Shape, Subject, low_bits};
use whyasm_ir::Extension;
use whyasm_ir::interpreter::BigUint;

/// How much of the stack a callee spoils.
const FRAME_BYTES: u64 = 160;

/// A variadic function may be told of more vector registers than it is given, up to all that there are for arguments.
const MAX_VECTOR_COUNT: u8 = 8;

/// A thread that has just come to a function.
struct Entry<'t, 'a, 'r, P: Processor> {
    thread: &'t mut Thread<'a, 'r, P>,
    /// The stack pointer.
    top: u64,
    /// The return address.
    back: u64,
    /// The address of the arguments in memory.
    arguments: u64,
}

struct Declared<'t, 'a, 'r, P: Processor> {
    entry: Entry<'t, 'a, 'r, P>,
    subject: &'t Subject<'t>,
}

impl<'t, 'a, 'r, P: Processor> Entry<'t, 'a, 'r, P> {
    fn of(thread: &'t mut Thread<'a, 'r, P>) -> Result<Self, Failure> {
        let (roles, top) = (thread.roles, thread.word(thread.roles.stack_pointer));
        let (back, arguments) = match roles.link {
            Some(link) => (thread.word(link), top),
            None => (thread.space.load(top, roles.word_bytes)?, top.wrapping_add(roles.word_bytes as u64)),
        };
        if !arguments.is_multiple_of(roles.call_align) {
            return wrong(format!("the stack is not aligned to {} bytes for the call", roles.call_align));
        }
        thread.state.disorder().map_or(Ok(()), wrong)?;
        thread.settle();
        Ok(Self { thread, top, back, arguments })
    }

    /// Returns to the caller.
    fn leave(
        self,
        plan: &Plan,
        shape: &Shape,
        (value, extension): (&[BigUint], Option<Extension>),
    ) -> Result<Flow, Failure> {
        let (roles, thread) = (self.thread.roles, &mut *self.thread);
        let hidden = match plan.hidden {
            Some(Place::Register(register)) => Some(thread.word(register)),
            Some(Place::Stack(offset)) => {
                Some(thread.space.load(self.arguments.wrapping_add(offset), roles.word_bytes)?)
            }
            None => None,
        };
        let kept: Vec<_> = roles.preserved.iter().map(|&(register, _)| (register, thread.word(register))).collect();
        thread.state = P::State::new(&mut thread.random);
        kept.into_iter().for_each(|(register, value)| thread.set_word(register, value));
        thread.set_word(roles.stack_pointer, self.arguments.wrapping_add(plan.popped_bytes));
        let spoilt = FRAME_BYTES + (self.arguments.wrapping_sub(self.top) + plan.stack_bytes).min(1 << 12);
        thread.space.spoil(self.top.wrapping_sub(FRAME_BYTES), spoilt, thread.random.bits())?;
        if let Some(address) = hidden {
            let mut bytes = vec![0; shape.size as usize];
            thread.space.read(address, &mut bytes)?;
            shape.store(value, &mut bytes);
            thread.space.write(address, &bytes)?;
            plan.returned_address.into_iter().for_each(|register| thread.set_word(register, address));
        }
        let mut rest = value;
        let leaves = shape
            .leaves
            .iter()
            .zip(&plan.result)
            .map(|(&leaf, passed)| (leaf, passed, rest.split_off(..leaf.count as usize).unwrap_or_default()));
        // The first of two floats on the x87 stack is its top.
        for (leaf, passed, lanes) in leaves.collect::<Vec<_>>().into_iter().rev() {
            thread.pass(passed, (leaf, lanes, extension.map(|kind| (kind, plan.extended_bits))), 0)?;
        }
        thread.steps += FRAME_BYTES;
        Ok(Flow::Jump(self.back))
    }
}

impl<P: Processor> Declared<'_, '_, '_, P> {
    fn plan(&self, form: &Form) -> Result<Plan, Failure> {
        let processor = self.entry.thread.processor;
        let prototype =
            Prototype::of(&form.signature, (&form.params, &form.result), self.subject.module, processor.layout());
        prototype.and_then(|prototype| processor.plan(&prototype)).map_err(Failure::Unable)
    }
}

impl<P: Processor> CallSite for Declared<'_, '_, '_, P> {
    fn arguments(&mut self, form: &Form) -> Result<Vec<Scalars>, Failure> {
        let (plan, Entry { thread, arguments, .. }) = (self.plan(form)?, &mut self.entry);
        if let Some((register, passed)) = plan.vector_count
            && let count = thread.word(register) as u8
            && !(passed..=MAX_VECTOR_COUNT).contains(&count)
        {
            return wrong(format!("it tells a variadic function of {count} vector registers, and passes {passed}"));
        }
        let mut values = Vec::new();
        for ((param, shape), parts) in form.signature.params.iter().zip(&form.params).zip(&plan.params) {
            values.push(match parts.first().and_then(|passed| passed.places.first()) {
                Some(&Place::Stack(offset)) if param.byval.is_some() => vec![arguments.wrapping_add(offset).into()],
                _ => {
                    let leaves =
                        shape.leaves.iter().zip(parts).map(|(&leaf, passed)| thread.receive(passed, leaf, *arguments));
                    leaves.collect::<Result<Vec<_>, _>>()?.concat()
                }
            });
        }
        Ok(values)
    }

    fn widened(&self, pointer: u64, _: u32, _: bool) -> u64 {
        pointer
    }

    fn is_unclaimed(&self, address: u64) -> bool {
        (self.entry.arguments.saturating_sub(super::map::STACK_BYTES)..self.entry.arguments).contains(&address)
    }

    fn is_in_text(&self, address: u64) -> bool {
        (super::map::DATA..super::map::SYMBOLS.start).contains(&address)
    }

    fn read(&mut self, address: u64, length: u64) -> Result<Vec<u8>, Failure> {
        let mut bytes = vec![0; length as usize];
        self.entry.thread.space.read(address, &mut bytes).map(|()| bytes)
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Failure> {
        self.entry.thread.space.write(address, bytes)
    }

    fn ram(&self) -> &Ram<'_> {
        self.entry.thread.space.ram
    }
}

impl<P: Processor> Thread<'_, '_, P> {
    pub(super) fn serve(&mut self, function: &runtime::Function) -> Result<Flow, Failure> {
        let word = self.roles.word_bytes;
        let (leaves, result): (Vec<_>, _) =
            (function.params.iter().map(|kind| kind.leaf(word)).collect(), function.result.leaf(word));
        let params = leaves.chunks(1).map(|leaves| Argument { leaves, ..Argument::default() }).collect();
        let prototype = Prototype { params, result: &[result], is_runtime: true, ..Prototype::default() };
        let plan = self.processor.plan(&prototype).map_err(Failure::Unable)?;
        let (entry, mut values) = (Entry::of(self)?, Vec::new());
        for (passed, &leaf) in plan.params.iter().flatten().zip(&leaves) {
            let lanes = entry.thread.receive(passed, leaf, entry.arguments)?;
            values.extend(lanes.iter().map(|lane| little_endian(&low_bits(lane, leaf.width).to_bytes_le())));
        }
        // LLVM counts on the runtime to leave its arguments in memory as they are, and uses them for the next call.
        let plan = Plan { stack_bytes: 0, ..plan };
        let Some(value) = function.run(&values, &mut entry.thread.space)? else {
            return Ok(Flow::Trap("the runtime aborts"));
        };
        let shape = Shape { leaves: vec![result], size: u64::from(result.width / 8), align: 1 };
        entry.leave(&plan, &shape, (&[low_bits(&value.into(), result.width)], None))
    }

    /// Absent if the callee does not return.
    pub(super) fn call_outside(&mut self, target: &Target, calls: &mut Calls) -> Result<Option<Flow>, Failure> {
        let Some(subject) = calls.subject else { return wrong(format!("it calls {target}")) };
        let mut site = Declared { entry: Entry::of(self)?, subject };
        let Made { form, result, note } = calls.make(0, target, &mut site)?;
        let (plan, ram) = (site.plan(form)?, &mut *site.entry.thread.space.ram);
        ram.swap_sources(Vec::new());
        ram.recorder().into_iter().for_each(|recorder| recorder.note(note.clone()));
        let Some(result) = result else { return Ok(None) };
        // What is returned in memory comes back with its address.
        let sret = form.signature.params.iter().position(|param| param.sret).zip(plan.returned_address);
        let address =
            sret.map(|(param, register)| Ok((register, site.arguments(form)?.swap_remove(param)))).transpose()?;
        let flow = site.entry.leave(&plan, &form.result, (&result, form.signature.result.extension))?;
        if let Some((register, address)) = address.filter(|_| result.is_empty()) {
            self.set_word(register, address.first().and_then(|it| it.iter_u64_digits().next()).unwrap_or(0));
        }
        Ok(Some(flow))
    }
}
