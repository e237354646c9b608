//! The interpreter's side of a call: what the callee can see, what it writes, and what it returns.

use super::{Event, Form, Sight, Spot, Target};
use crate::values::{Style, Values};
use crate::{Class, Leaf, Shape, Subject, scramble};
use std::ops::Range;
use whyasm_ir::interpreter::{
    BigUint, Callee, Contents, Effects, ExternalCall, Hidden, Memory, Obstacle, Promises, Scalar, Stop,
};
use whyasm_ir::{DataLayout, Linkage, Param, SymbolKind};

/// The run of a lane ends at so many calls.
const MAX_EVENTS: usize = 200;
const WORK_PER_EVENT: u64 = 40;
const MAX_OBJECTS: usize = 32;
const MAX_OBJECT_BYTES: u64 = 1 << 12;
/// How much a callee writes at a pointer into an object of no particular size.
const WRITTEN_BYTES: u64 = 32;

/// The room for the objects that calls return is cut into so many.
const SLOTS: u64 = 1 << 15;

/// An object in which the pointers of one address space that calls return lie.
#[derive(Clone, Debug)]
pub(crate) struct Returned {
    pub space: u32,
    pub addresses: Range<u64>,
}

/// What the functions outside the module have to work with, in one trial.
#[derive(Clone, Debug, Default)]
pub struct Outside {
    /// What they write.
    pub(crate) pattern: Vec<u8>,
    /// Whether they write over what is there, and not only into what is uninitialised.
    pub(crate) overwrites: bool,
    /// Whether they also write to what they are not given: variables, and the `known` addresses.
    pub(crate) disturbs: bool,
    /// In space 0.
    pub(crate) known: Vec<u64>,
    /// The objects that they cannot reach without being given them.
    pub(crate) private: Vec<Range<u64>>,
    pub(crate) returned: Vec<Returned>,
    pub(crate) gives_null: bool,
    pub(crate) style: Style,
}

pub(crate) struct Setting<'a> {
    pub subject: &'a Subject<'a>,
    pub layout: &'a DataLayout,
    pub constants: &'a [(u32, BigUint)],
    pub outside: &'a Outside,
    pub seed: u64,
    pub lane: usize,
    /// Among other lanes, only a lane's own stack is in a known state at a call.
    pub is_alone: bool,
}

/// The calls that one lane has made.
#[derive(Default)]
pub(crate) struct History {
    pub events: Vec<Event>,
    /// The pointers that callees may have kept.
    kept: Vec<Pointer>,
}

#[derive(Clone, PartialEq)]
struct Pointer {
    space: u32,
    value: Scalar,
}

impl Returned {
    fn stride(&self) -> u64 {
        ((self.addresses.end - self.addresses.start) / SLOTS).min(1 << 20) & !255
    }

    fn slot(&self, number: u64) -> u64 {
        self.addresses.start + number % SLOTS * self.stride()
    }
}

impl Pointer {
    /// In space 0.
    fn address(&self, memory: &Memory) -> Option<u64> {
        Some(memory.host_address(self.space, self.value.exact()?.try_into().ok()?))
    }
}

impl Setting<'_> {
    fn form(&self, call: &ExternalCall) -> Result<Form, Stop> {
        let shape = |param: &Param| {
            Shape::of(&self.subject.module.types, self.layout, param.ty).ok_or(Obstacle::Limit("parts in an argument"))
        };
        let params = call.signature.params.iter().map(shape).collect::<Result<_, _>>()?;
        Ok(Form { signature: call.signature.clone(), params, result: shape(&call.signature.result)? })
    }

    fn hidden(&self, pointer: &Scalar, memory: &Memory) -> Option<Hidden> {
        pointer.hidden().filter(|hidden| self.is_alone || memory.is_own(hidden.object))
    }

    /// The stack objects that pointers lead to, directly or through one another.
    fn objects(&self, pointers: &[Pointer], follows: bool, memory: &Memory) -> Vec<(Hidden, Contents)> {
        let mut waiting: Vec<_> = pointers.iter().rev().map(|pointer| pointer.value.clone()).collect();
        let mut objects: Vec<(Hidden, Contents)> = Vec::new();
        while let Some(pointer) = waiting.pop().filter(|_| objects.len() < MAX_OBJECTS) {
            if let Some(hidden) = self.hidden(&pointer, memory)
                && objects.iter().all(|(other, _)| other.object != hidden.object)
                && let Some(contents) = memory.hidden_contents(hidden.object, 0..hidden.size.min(MAX_OBJECT_BYTES))
            {
                waiting.extend(contents.hidden_pointers().filter(|_| follows).map(|(_, pointer)| pointer.clone()));
                objects.push((hidden, contents));
            }
        }
        objects
    }

    fn sight(&self, pointers: &[Pointer], sees_all: bool, memory: &Memory) -> Option<Sight> {
        let extent = |pointer: &Pointer| {
            let (address, mut returned) = (pointer.address(memory)?, self.outside.returned.iter());
            let object = memory.extent(address)?;
            let slots = returned.find(|it| memory.host_address(it.space, it.addresses.start) == object.start);
            let slot = slots.map(Returned::stride).and_then(|stride| {
                let start = address - (address - object.start).checked_rem(stride)?;
                Some(start..start + stride)
            });
            slot.or(Some(object))
        };
        (self.is_alone && (sees_all || !pointers.is_empty())).then(|| Sight {
            changes: memory.changes(),
            shown: pointers.iter().filter_map(extent).collect(),
            all_but: sees_all.then(|| self.outside.private.clone()),
        })
    }

    /// Each stretch of bytes that a callee writes, as offsets.
    fn stretches(&self, known: &Contents, overwrites: bool) -> Vec<Range<u64>> {
        let is_written = |byte: &whyasm_ir::interpreter::Byte| overwrites || byte.unknown == u8::MAX;
        let (mut stretches, mut start) = (Vec::new(), 0);
        for run in known.bytes().chunk_by(|a, b| is_written(a) == is_written(b)) {
            stretches.extend(is_written(&run[0]).then_some(start..start + run.len() as u64));
            start += run.len() as u64;
        }
        stretches
    }

    fn bytes(&self, salt: u64, offsets: Range<u64>) -> Vec<u8> {
        let pattern = &self.outside.pattern;
        let byte = |offset: u64| (16 * (salt % 1024) + offset).checked_rem(pattern.len() as u64);
        offsets.map(|offset| byte(offset).map_or(0, |at| pattern[at as usize])).collect()
    }

    /// What cannot be written is left alone.
    fn write_at(&self, address: u64, salt: u64, memory: &mut Memory) -> Option<(Spot, Vec<u8>)> {
        let length = (memory.extent(address)?.end - address).min(WRITTEN_BYTES);
        let bytes = self.bytes(salt ^ scramble(address), 0..length);
        memory.overwrite(0, &Scalar::new(64, address), Contents::of(&bytes)).ok()?;
        Some((Spot::Address(address), bytes))
    }

    fn write_through(
        &self,
        pointer: &Pointer,
        is_result: bool,
        salt: u64,
        memory: &mut Memory,
    ) -> Vec<(Spot, Vec<u8>)> {
        let overwrites = is_result || self.outside.overwrites;
        let Some(Hidden { object, offset: start, size, .. }) = self.hidden(&pointer.value, memory) else {
            let address = pointer.address(memory).filter(|_| overwrites && self.is_alone);
            return address.and_then(|address| self.write_at(address, salt, memory)).into_iter().collect();
        };
        let offsets = start.min(size)..size.min(start.saturating_add(MAX_OBJECT_BYTES));
        let stretches = memory.hidden_contents(object, offsets).map(|known| self.stretches(&known, overwrites));
        let write = |stretch: Range<u64>| {
            let bytes = self.bytes(salt ^ scramble(object), start + stretch.start..start + stretch.end);
            memory.overwrite_hidden(object, start + stretch.start, &bytes).ok()?;
            Some((Spot::Hidden(object, start + stretch.start), bytes))
        };
        stretches.into_iter().flatten().filter_map(write).collect()
    }

    /// The variables that any function can name, and what the caller may have told it of.
    fn known_addresses(&self) -> impl Iterator<Item = u64> {
        let is_public = |symbol: &whyasm_ir::Symbol| {
            matches!(symbol.kind, SymbolKind::Variable { .. })
                && !matches!(symbol.linkage, Linkage::Private | Linkage::Internal)
                && self.subject.mentions.iter().any(|other| std::ptr::eq(*other, symbol))
        };
        let variables = self.subject.addresses.iter().filter(move |placed| is_public(placed.0));
        variables.map(|placed| placed.1).chain(self.outside.known.iter().copied())
    }

    fn result(&self, call: &ExternalCall, shape: &Shape, (salt, slot): (u64, u64)) -> Vec<Scalar> {
        let (module, mut values) = (self.subject.module, Values::new(salt, self.constants));
        let declared = call.callee.symbol().and_then(|symbol| symbol.function()).map(|it| &it.signature.result);
        let promises: Vec<_> = ([&call.signature.result].into_iter().chain(declared))
            .map(|result| Promises::of_param(module, result))
            .chain([Promises::of_instruction(module, call.body, call.inst)])
            .collect();
        let may_be_null = self.outside.gives_null && promises.iter().all(|it| !it.is_nonnull && it.bytes == 0);
        let scalar = |(leaf, index): (Leaf, u64)| {
            let room = self.outside.returned.iter().find(|it| leaf.class == Class::Pointer(it.space));
            let bits = match room {
                Some(_) if may_be_null && values.random.one_in(3) => BigUint::ZERO,
                Some(room) => room.slot(slot + index * SLOTS / 4).into(),
                None => values.draw_promised(leaf, self.outside.style, &promises),
            };
            Scalar::new(leaf.width, bits)
        };
        shape.scalars().zip(0..).map(scalar).collect()
    }
}

/// Equal calls of a function that writes nothing must give equal results.
fn digest(target: &Target, arguments: &[Vec<Scalar>]) -> u64 {
    let name = target.to_string().into_bytes().into_iter().map(u64::from);
    let words = arguments.iter().flatten().flat_map(|lane| {
        [lane.hidden().map_or(0, |hidden| hidden.object)].into_iter().chain(lane.example().iter_u64_digits())
    });
    name.chain(words).fold(0, |sum, word| scramble(sum ^ word))
}

impl History {
    /// What noting its calls has cost, in IR instructions.
    pub fn work(&self) -> u64 {
        WORK_PER_EVENT * self.events.len() as u64
    }

    /// Notes the call, does to memory what the callee is taken to do, and gives its result.
    pub fn call(&mut self, setting: &Setting, call: &ExternalCall, memory: &mut Memory) -> Result<Vec<Scalar>, Stop> {
        if self.events.len() == MAX_EVENTS {
            return Err(Stop::OutOfFuel);
        }
        let (form, Effects { will_return, arguments, inaccessible, other, .. }) = (setting.form(call)?, call.effects());
        let target = match call.callee {
            Callee::Symbol(symbol) => Target::Named(symbol.name.clone()),
            Callee::At(address) => Target::At(address),
        };
        let (mut given, mut copies) = (Vec::new(), Vec::new());
        for ((param, shape), value) in call.signature.params.iter().zip(&form.params).zip(call.arguments) {
            let pointers = shape.scalars().zip(value).filter_map(|(leaf, value)| match leaf.class {
                Class::Pointer(space) => Some(Pointer { space, value: value.clone() }),
                _ => None,
            });
            let mut pointers = pointers.peekable();
            let copy = param.byval.zip(pointers.next_if(|_| param.byval.is_some())).map(|(ty, source)| {
                memory.contents(
                    source.space,
                    &source.value,
                    setting.layout.alloc_size(&setting.subject.module.types, ty),
                )
            });
            copies.push(copy.transpose()?);
            given.extend(pointers.filter(|_| !param.promised.is_unread).map(|pointer| (param, pointer)));
        }
        let is_read = |param: &Param| arguments.reads && !param.is_write_only && !param.sret;
        let read = given.iter().filter(|(param, _)| is_read(param)).map(|(_, pointer)| pointer);
        let read: Vec<_> = read.chain(self.kept.iter().filter(|_| other.reads)).cloned().collect();
        let (objects, sight) = (setting.objects(&read, other.reads, memory), setting.sight(&read, other.reads, memory));

        let is_optional = !(arguments.writes || inaccessible.writes || other.writes);
        let number = (self.events.len() * 64 + setting.lane % 64) as u64;
        let key = if is_optional { digest(&target, call.arguments) } else { number };
        let (salt, mut writes) = (scramble(setting.seed ^ scramble(key)), Vec::new());
        for (param, pointer) in given {
            if arguments.writes && !param.is_read_only {
                writes.extend(setting.write_through(&pointer, param.sret, salt, memory));
            }
            let is_kept = other.writes && !param.promised.is_uncaptured && !param.sret;
            if is_kept && self.kept.len() < MAX_OBJECTS && !self.kept.contains(&pointer) {
                self.kept.push(pointer);
            }
        }
        if other.writes && setting.outside.disturbs && setting.is_alone {
            writes.extend(setting.known_addresses().filter_map(|address| setting.write_at(address, salt, memory)));
        }

        let slot = if is_optional { SLOTS / 2 + key % (SLOTS / 4) } else { number };
        let invented = setting.result(call, &form.result, (salt, slot));
        let mut returned = call.signature.params.iter().zip(call.arguments).filter(|it| it.0.promised.is_returned);
        let is_open = |lane: &Scalar| lane.exact().is_none() && lane.hidden().is_none();
        let (value, result) = match returned.next() {
            Some((_, argument)) => (argument.clone(), argument.iter().map(|lane| lane.example().clone()).collect()),
            None => (invented.clone(), invented.iter().map(|lane| lane.example().clone()).collect()),
        };
        // The machine's call may be taken for another that its arguments also fit.
        let is_ambiguous = is_optional && call.arguments.iter().flatten().any(is_open);
        self.events.push(Event {
            form,
            result: Some(result),
            target,
            arguments: call.arguments.to_vec(),
            is_optional,
            may_stay: !will_return && !is_optional || call.effects().never_returns,
            copies,
            objects,
            sight,
            writes,
        });
        Ok(if is_ambiguous { value.iter().map(|lane| Scalar::any(lane.width())).collect() } else { value })
    }
}
