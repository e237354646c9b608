//! The machine's side of a call: it is matched with one of the interpreter's, and gets the same done to it.

use super::{Event, Form, Spot, Target};
use crate::arrays::Places;
use crate::compare::show_bytes;
use crate::cpu::{unable, wrong};
use crate::notation::{shown, write_with};
use crate::{Failure, Ram, Scalars, Subject, Trial, low_bits};
use rustc_hash::FxHashMap;
use whyasm_ir::interpreter::{BigUint, Contents, Hidden, Scalar};

/// A caller extends a narrow argument to so many bits, on every target.
const EXTENDED_BITS: u32 = 32;

const MAX_COPIED_BYTES: u64 = 1 << 16;

/// One lane of a machine, which is just entering a function.
pub trait CallSite {
    /// A scalar keeps the bits above it. For a `byval` parameter it is the address of the copy, in space 0.
    fn arguments(&mut self, form: &Form) -> Result<Vec<Scalars>, Failure>;
    /// The address in space 0 that a pointer of so many bits to a variable of the code's own stands for. One that
    /// `is_shared` belongs to the module, and not to a frame.
    fn widened(&self, pointer: u64, bits: u32, is_shared: bool) -> u64;
    /// Whether the callee's own frame may come to lie at an address.
    fn is_unclaimed(&self, address: u64) -> bool;
    /// Whether an address is that of a label which has no name in the IR.
    fn is_in_text(&self, _address: u64) -> bool {
        false
    }
    fn read(&mut self, address: u64, length: u64) -> Result<Vec<u8>, Failure>;
    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Failure>;
    fn ram(&self) -> &Ram<'_>;
}

/// The calls that the machine has yet to make.
pub struct Calls<'a> {
    pub(crate) subject: Option<&'a Subject<'a>>,
    places: &'a Places<'a>,
    /// By lane.
    events: &'a [Vec<Event>],
    /// By lane: the number of the first event that it has not passed.
    passed: FxHashMap<usize, usize>,
    /// Where the machine keeps each stack object that a callee has been shown, and the least offset that it was shown.
    addresses: FxHashMap<u64, (u64, u64)>,
    /// The lane that passed a wrong value.
    pub(crate) misled: Option<usize>,
}

/// The assembly may have a constant of the IR under a label of its own. Gives what must lie there, and the address.
fn own_copy(allowed: &Scalar, actual: &BigUint, site: &dyn CallSite) -> Option<(Contents, u64)> {
    let (memory, address) = (site.ram().initial, u64::try_from(low_bits(actual, allowed.width())).ok()?);
    let start = u64::try_from(allowed.exact()?).ok().filter(|&start| memory.peek(0, start).is_some_and(|it| !it.1))?;
    let length = (memory.extent(start)?.end - start).min(MAX_COPIED_BYTES);
    site.is_in_text(address).then(|| memory.contents(0, &Scalar::new(64, start), length).ok().zip(Some(address)))?
}

impl<'a> Calls<'a> {
    pub(crate) fn new(subject: Option<&'a Subject<'a>>, places: &'a Places<'a>, events: &'a [Vec<Event>]) -> Self {
        Self { subject, places, events, passed: FxHashMap::default(), addresses: FxHashMap::default(), misled: None }
    }

    /// Whether the IR calls a function through a pointer to this address.
    pub fn leads_outside(&self, address: u64) -> bool {
        self.events.iter().flatten().any(|event| event.target == Target::At(address))
    }

    fn due(&self, lane: usize) -> Option<(usize, &'a Event)> {
        let later = self.events.get(lane)?.iter().enumerate().skip(self.passed.get(&lane).copied().unwrap_or(0));
        later.into_iter().find(|(_, event)| !event.is_optional)
    }

    /// The words for a call that the code has ended without.
    pub(crate) fn missing(&self, trial: &Trial) -> Option<String> {
        let (_, event) = trial.lanes().find_map(|lane| self.due(lane))?;
        Some(format!("it ends without calling {}", event.target))
    }

    /// Checks a call, and does to memory what the callee does. The machine then gives it the result.
    pub fn make(&mut self, lane: usize, target: &Target, site: &mut dyn CallSite) -> Result<Made<'a>, Failure> {
        let due = self.due(lane);
        let optional = self.events.get(lane).into_iter().flatten().enumerate().filter(|(_, event)| event.is_optional);
        let passed = self.passed.get(&lane).copied().unwrap_or(0);
        let (earlier, later): (Vec<_>, Vec<_>) = optional.partition(|&(number, _)| number < passed);
        let mut first_fault = None;
        for (number, event) in due.into_iter().chain(later).chain(earlier).filter(|found| found.1.target == *target) {
            let addresses = self.addresses.clone();
            match self.matched(event, site) {
                Ok(arguments) => {
                    self.passed.extend((!event.is_optional).then_some((lane, number + 1)));
                    return self.carry_out(event, arguments, site);
                }
                Err(fault) => (self.addresses, first_fault) = (addresses, first_fault.or(Some(fault))),
            }
        }
        match (first_fault, due) {
            _ if self.may_be_the_compilers(target) => {
                unable(format!("it calls {target}, which is not in the assembly"))
            }
            (Some(fault), _) => {
                self.misled = Some(lane);
                Err(fault)
            }
            (None, Some((_, event))) => wrong(format!("it calls {target} where the IR calls {}", event.target)),
            (None, None) => wrong(format!("it calls {target}, which the IR does not call here")),
        }
    }

    /// A compiler calls its runtime for what the target lacks, and may call early what is `speculatable`.
    fn may_be_the_compilers(&self, target: &Target) -> bool {
        let (Target::Named(name), Some(subject)) = (target, self.subject) else { return false };
        let stands_for = |intrinsic: &str| intrinsic.split('.').nth(1).is_some_and(|stem| name.starts_with(stem));
        let mut symbols = subject.module.symbols.iter();
        match subject.mentions.iter().find(|symbol| symbol.name == *name) {
            Some(symbol) => symbol.function().is_some_and(|function| function.attribute("speculatable").is_some()),
            None => name.starts_with("__") || symbols.any(|it| it.name.starts_with("llvm.") && stands_for(&it.name)),
        }
    }

    /// Gives the arguments that the machine passes.
    fn matched(&mut self, event: &Event, site: &mut dyn CallSite) -> Result<Vec<Scalars>, Failure> {
        let (form, target) = (&event.form, &event.target);
        let arguments = site.arguments(form)?;
        for (index, (allowed, actual)) in event.arguments.iter().zip(&arguments).enumerate() {
            let name = format!("argument {} of {target}", index + 1);
            if let Some(copy) = &event.copies[index] {
                let address = actual.first().and_then(|address| address.try_into().ok()).unwrap_or(0);
                self.same_bytes(copy, address, &name, site)?;
                continue;
            }
            let extension = form.signature.params[index].extension.filter(|_| allowed.len() == 1);
            let scalars = form.params[index].scalars().zip(allowed.iter().zip(actual));
            for (element, (leaf, (allowed_lane, actual))) in scalars.enumerate() {
                let name = if allowed.len() == 1 { name.clone() } else { format!("element {element} of {name}") };
                if allowed_lane.hidden().is_some() {
                    self.locate(allowed_lane, actual, &name, site)?;
                    let align = form.signature.params[index].align.unwrap_or(1);
                    if actual.iter_u64_digits().next().is_some_and(|low| !low.is_multiple_of(align))
                        && !allowed_lane.is_poison()
                    {
                        return wrong(format!("{name} is not aligned to {align} bytes"));
                    }
                } else if let Some((constant, address)) = own_copy(allowed_lane, actual, site) {
                    self.same_bytes(&constant, address, &format!("the data at {name}"), site)?;
                } else if let Some(fault) =
                    self.places.in_scalar(leaf, allowed_lane, actual, extension.map(|kind| (kind, EXTENDED_BITS)))
                {
                    return wrong(format!("{name} {fault}"));
                }
            }
        }
        let mut taken: Vec<std::ops::Range<u64>> = Vec::new();
        for (hidden, contents) in &event.objects {
            let Some(&(start, shown)) = self.addresses.get(&hidden.object).filter(|_| hidden.size > 0) else {
                continue;
            };
            let (name, own) = (
                format!("a stack object that {target} can read"),
                start.saturating_add(shown)..start.saturating_add(hidden.size),
            );
            if taken.iter().any(|other| other.start < own.end && own.start < other.end) {
                return wrong(format!("{name} overlaps another"));
            }
            taken.push(own);
            self.same_bytes(contents, start, &name, site)?;
        }
        let Some(sight) = &event.sight else { return Ok(arguments) };
        let holds = |ranges: &[std::ops::Range<u64>], address| ranges.iter().any(|range| range.contains(&address));
        let is_seen =
            |address| holds(&sight.shown, address) || sight.all_but.as_ref().is_some_and(|it| !holds(it, address));
        let ram = site.ram();
        let is_altered = |&address: &u64| {
            let allowed = sight.changes.peek(0, address).or_else(|| ram.initial.peek(0, address));
            allowed.zip(ram.load(address)).is_some_and(|((byte, _), actual)| (byte.value ^ actual) & !byte.unknown != 0)
        };
        let edited = self.subject.into_iter().flat_map(|subject| subject.edits.keys().copied());
        if let Some(address) = edited.filter(|&address| holds(&sight.shown, address)).filter(is_altered).min() {
            return wrong(format!("{target} is given data that is not the IR's, at {}", self.places.pointer(address)));
        }
        match self.places.in_memory(&sight.changes, site.ram(), &is_seen) {
            Some(found) => wrong(format!("when {target} is called, {}", found.what)),
            None => Ok(arguments),
        }
    }

    /// Learns where a stack object lies from a pointer into it.
    fn locate(&mut self, pointer: &Scalar, actual: &BigUint, name: &str, site: &dyn CallSite) -> Result<(), Failure> {
        let Some(Hidden { object, offset, size, align }) = pointer.hidden() else { return Ok(()) };
        let actual = low_bits(actual, pointer.width()).try_into().unwrap_or(0);
        let is_shared = site.ram().initial.holds(object);
        let start = site.widened(actual, pointer.width(), is_shared).wrapping_sub(offset);
        let (known, shown) = self.addresses.entry(object).or_insert((start, offset));
        *shown = offset.min(size).min(*shown);
        // clang raises the alignment of arrays to 16 of its own accord, and the source's other compilers need not.
        let align = if align == 16 { 8 } else { align };
        let fault = if *known != start {
            "is not where an earlier pointer into that stack object put it".to_owned()
        } else if !start.is_multiple_of(align) {
            format!("points into a stack object that is not aligned to {align} bytes")
        } else if offset < size && site.is_unclaimed(start.wrapping_add(offset)) {
            "points to a part of the stack that the callee may use".to_owned()
        } else {
            return Ok(());
        };
        wrong(format!("{name}, {actual:#x}, {fault}"))
    }

    fn same_bytes(&mut self, allowed: &Contents, at: u64, name: &str, site: &mut dyn CallSite) -> Result<(), Failure> {
        let actual = site.read(at, allowed.bytes().len() as u64)?;
        if let Some(offset) = allowed.first_difference(&actual).map(|offset| offset as usize) {
            let allowed = show_bytes(allowed.bytes()[offset..].iter().map(|byte| byte.value));
            let actual = show_bytes(actual[offset..].iter().copied());
            return wrong(format!("{name} holds {actual} at offset {offset}, not {allowed}"));
        }
        allowed.hidden_pointers().try_for_each(|(offset, pointer)| {
            let bytes = actual.get(*offset as usize..).and_then(|rest| rest.get(..pointer.width() as usize / 8));
            self.locate(
                pointer,
                &BigUint::from_bytes_le(bytes.unwrap_or_default()),
                &format!("a pointer in {name}"),
                site,
            )
        })
    }

    fn carry_out(
        &self,
        event: &'a Event,
        arguments: Vec<Scalars>,
        site: &mut dyn CallSite,
    ) -> Result<Made<'a>, Failure> {
        for (spot, bytes) in event.writes.iter().filter(|_| event.result.is_some()) {
            let address = match *spot {
                Spot::Address(address) => Some(address),
                Spot::Hidden(object, offset) => self.addresses.get(&object).map(|found| found.0.wrapping_add(offset)),
            };
            address.into_iter().try_for_each(|address| site.write(address, bytes))?;
        }
        let Form { signature, params, result: shape } = &event.form;
        let returned = signature.params.iter().position(|param| param.promised.is_returned);
        let result = event.result.as_ref().map(|result| returned.map_or(result, |param| &arguments[param]));
        let result: Option<Scalars> =
            result.map(|it| shape.scalars().zip(it).map(|(leaf, bits)| low_bits(bits, leaf.width)).collect());
        let note = site.ram().is_recording().then(|| {
            let write = |shape, value| write_with(&shown(shape, value), |leaf, bits| self.places.scalar(leaf, bits));
            let given: Vec<_> = params.iter().zip(&arguments).map(|(shape, value)| write(shape, value)).collect();
            let outcome = match result.as_deref() {
                None => ", which does not return".to_owned(),
                Some([]) => String::new(),
                Some(value) => format!(", which is taken to give {}", write(shape, value)),
            };
            format!("It calls {}({}){outcome}.", event.target, given.join(", "))
        });
        Ok(Made { form: &event.form, result, note })
    }
}

/// A call that was right.
pub struct Made<'a> {
    pub form: &'a Form,
    /// Absent if the callee does not return.
    pub result: Option<Scalars>,
    /// The words for it, while steps are kept.
    pub note: Option<String>,
}
