//! Makes a trial: which lanes run, their arguments, and the objects that those point to.

use crate::survey::Survey;
use crate::values::{Style, Values};
use crate::{Class, Leaf, Routine, Scalars, Subject, Trial, lanes_of};
use std::ops::Range;
use whyasm_ir::interpreter::{BigUint, Mapping, Memory, Stop, View};

/// The contents of an object repeat after so many bytes: a prime number of the widest common scalars.
const PATTERN_BYTES: usize = 8 * 67;

/// Any 32-bit index stays inside an object of this size.
const MAX_OBJECT_BYTES: u64 = 1 << 40;

/// The most room between the addresses that two lanes are given.
const MAX_LANE_BYTES: u64 = 1 << 16;

pub struct Inputs<'a> {
    pub subject: &'a Subject<'a>,
    pub routine: &'a dyn Routine,
    pub survey: &'a Survey<'a>,
    pub views: &'a [(u32, View)],
    /// Whether two pointer arguments may reach the same bytes.
    pub may_alias: bool,
    pub may_be_null: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    Param(usize),
    /// The pointers that lie in memory.
    Loaded,
}

struct Object {
    owner: Owner,
    space: u32,
    addresses: Range<u64>,
    /// What the first lane is given, and how much further on each later one.
    pointer: u64,
    stride: u64,
}

impl Inputs<'_> {
    /// Whether every lane does the same, so that one says as much as all.
    pub fn is_uniform(&self) -> bool {
        !self.routine.knows_its_lane()
            && (0..self.subject.params.len()).all(|param| self.routine.role(param).is_uniform)
    }

    /// Adds the trial's objects to `memory`. Unless a style is fixed, each lane and object has its own.
    pub fn trial(&self, number: u64, fixed: Option<Style>, memory: &mut Memory) -> Result<Trial, Stop> {
        let mut values = Values::new(number, &self.survey.constants);

        let objects = self.objects(number, &mut values);
        let areas = objects.iter().map(|object| (object.space, object.addresses.clone()));
        for (space, Range { start, end }) in areas.chain(self.routine.fixtures()) {
            let style = fixed.unwrap_or_else(|| values.any_style());
            let (pattern, writable) = (self.pattern(&objects, style, &mut values), !self.routine.is_read_only(space));
            memory.map(Mapping { space, address: start, size: end - start, pattern, writable })?;
        }
        let active = self.active_lanes(number, &mut values);
        let mut arguments = vec![Vec::<Scalars>::new(); self.routine.lanes() as usize];
        let first = active.trailing_zeros() as usize;
        // Lanes that agree are rare by chance, and only then does a wave skip a branch.
        let is_shared: Vec<bool> = (0..self.subject.params.len())
            .map(|param| {
                self.routine.role(param).is_uniform || number % 4 == 3 && self.is_shareable(param, &mut values)
            })
            .collect();
        let aliases = self.may_alias && number % 8 == 5;
        for lane in lanes_of(active) {
            let style = fixed.unwrap_or_else(|| values.any_style());
            for (param, &is_shared) in is_shared.iter().enumerate() {
                let value = match arguments[first].get(param) {
                    Some(value) if is_shared => value.clone(),
                    _ => self.argument(param, lane as u64, (&objects, aliases), style, &mut values),
                };
                arguments[lane].push(value);
            }
        }
        Ok(Trial { seed: values.random.bits(), active, arguments })
    }

    fn is_shareable(&self, param: usize, values: &mut Values) -> bool {
        self.spaces(param).is_empty() && !values.random.one_in(3)
    }

    fn active_lanes(&self, number: u64, values: &mut Values) -> u64 {
        let (lanes, random) = (self.routine.lanes(), &mut values.random);
        let (all, one) = (u64::MAX >> (64 - lanes), 1 << random.below(lanes.into()));
        let few = one | 1 << random.below(lanes.into());
        match number % 6 {
            _ if self.is_uniform() && number != 1 => few,
            2 | 3 => random.bits() & all | one,
            4 => few,
            _ => all,
        }
    }

    /// The address spaces in which a parameter needs an object.
    fn spaces(&self, param: usize) -> Vec<u32> {
        let pointers = self.subject.params[param].leaves.iter().filter_map(|leaf| match leaf.class {
            Class::Pointer(space) => Some(space),
            _ => None,
        });
        let mut spaces: Vec<_> = pointers.chain(self.routine.role(param).from_address.map(|_| 0)).collect();
        spaces.sort_unstable();
        spaces.dedup();
        spaces
    }

    fn view(&self, space: u32) -> View {
        self.views.iter().find(|view| view.0 == space).map_or(View { host: 0, base: 0, null: 0 }, |view| view.1)
    }

    /// Shares out each arena evenly among those who need an object in it.
    fn objects(&self, number: u64, values: &mut Values) -> Vec<Object> {
        let of_param = |param| self.spaces(param).into_iter().map(move |space| (Owner::Param(param), space));
        let loaded = self.survey.loaded_spaces().map(|space| (Owner::Loaded, space));
        let mut wanted = Vec::new();
        for (owner, space) in (0..self.subject.params.len()).flat_map(of_param).chain(loaded) {
            let arenas = self.routine.arenas(space);
            let arena =
                if number % 3 == 2 && owner != Owner::Loaded { values.random.pick(&arenas) } else { arenas.first() };
            wanted.extend(arena.map(|arena| (owner, space, arena.clone(), self.view(space).base + arena.start)));
        }
        let mut objects = Vec::new();
        for (index, (owner, space, arena, place)) in wanted.iter().enumerate() {
            let sharers = |among: &[(_, _, _, u64)]| among.iter().filter(|other| other.3 == *place).count() as u64;
            let size = ((arena.end - arena.start) / sharers(&wanted)).min(MAX_OBJECT_BYTES) & !255;
            let start = arena.start + size * sharers(&wanted[..index]);
            let declared = self.declared_alignment(*owner);
            let align = self.claimed_alignment(values).max(declared);
            let stride =
                ((size / 2 / u64::from(self.routine.lanes())).min(MAX_LANE_BYTES) / align).saturating_sub(1) | 1;
            // Just below the middle of a huge object, a small offset carries into the high half of the address.
            let near = if size > 1 << 33 { (start + size / 2) & !0xffff_ffff } else { start + (size / 32).min(1024) };
            let back = if number % 2 == 1 { 0 } else { align * values.random.below(4) };
            // An odd offset may be what makes an access aligned.
            let skew = if number % 4 == 2 && number > 8 { values.random.below(align) / declared * declared } else { 0 };
            let pointer = near.saturating_sub(back).max(start).next_multiple_of(align) + skew;
            if size > 0 {
                let addresses = start..start + size;
                objects.push(Object { owner: *owner, space: *space, addresses, pointer, stride: stride * align });
            }
        }
        objects
    }

    /// No more than the function asks for, and at times only what some of its accesses do.
    fn claimed_alignment(&self, values: &mut Values) -> u64 {
        let claimed = &self.survey.alignments;
        let chosen = if values.random.one_in(6) { values.random.pick(claimed) } else { claimed.last() };
        chosen.copied().unwrap_or(16).clamp(1, MAX_LANE_BYTES)
    }

    fn declared_alignment(&self, owner: Owner) -> u64 {
        let declared = match owner {
            Owner::Param(param) => self.subject.function.signature.params[param].align,
            Owner::Loaded => None,
        };
        declared.unwrap_or(1).clamp(1, MAX_LANE_BYTES)
    }

    /// Scalars of one of the kinds that the function loads.
    fn pattern(&self, objects: &[Object], style: Style, values: &mut Values) -> Vec<u8> {
        let plain = Leaf { offset: 0, class: Class::Integer, width: 64, count: 1, is_vector: false };
        let (leaf, style) =
            values.random.pick(&self.survey.loaded).map_or((plain, Style::Random), |&leaf| (leaf, style));
        let target =
            objects.iter().find(|object| object.owner == Owner::Loaded && leaf.class == Class::Pointer(object.space));
        let (size, mut pattern) = (leaf.width.div_ceil(8).next_power_of_two() as usize, Vec::new());
        while pattern.len() < PATTERN_BYTES {
            let value = match target {
                Some(object) => BigUint::from(object.pointer + object.stride * values.random.below(64)),
                None => values.draw(leaf.class, leaf.width, style),
            };
            pattern.extend(value.to_bytes_le().into_iter().chain(std::iter::repeat(0)).take(size));
        }
        pattern
    }

    fn argument(
        &self,
        param: usize,
        lane: u64,
        (objects, aliases): (&[Object], bool),
        style: Style,
        values: &mut Values,
    ) -> Scalars {
        let params = &self.subject.function.signature.params;
        let address = |space: u32| {
            let own = objects.iter().find(|object| object.space == space && object.owner == Owner::Param(param))?;
            let is_alike = |other: &&Object| {
                other.space == space
                    && matches!(other.owner, Owner::Param(other) if params[other].align == params[param].align)
            };
            let object = objects.iter().find(is_alike).filter(|_| aliases).unwrap_or(own);
            Some(object.pointer + lane * object.stride)
        };
        if let Some((make, address)) = self.routine.role(param).from_address.zip(address(0)) {
            return make(address);
        }
        let may_be_null = self.may_be_null && style == Style::Mixed && params[param].byval.is_none();
        let scalar = |(leaf, index): (Leaf, u64)| match leaf.class {
            Class::Pointer(space) if may_be_null && values.random.one_in(3) => self.view(space).null.into(),
            Class::Pointer(space) if let Some(address) = address(space) => (address + 128 * index).into(),
            class => values.draw(class, leaf.width, style),
        };
        self.subject.params[param].scalars().zip(0..).map(scalar).collect()
    }
}
