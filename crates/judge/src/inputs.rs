//! Makes a trial: which lanes run, their arguments, and the objects that those point to.

use crate::events::{Outside, Returned};
use crate::survey::{Survey, space_of};
use crate::values::{Style, Values};
use crate::{Class, Leaf, Routine, Scalars, Subject, Trial, lanes_of};
use std::ops::Range;
use whyasm_ir::DataLayout;
use whyasm_ir::interpreter::{BigUint, Mapping, Memory, Promises, Stop, View};

/// The contents of an object repeat after so many bytes: a prime number of the widest common scalars.
const PATTERN_BYTES: usize = 8 * 67;

/// Any 32-bit index stays inside an object of this size.
const MAX_OBJECT_BYTES: u64 = 1 << 40;

/// The most room between the addresses that two lanes are given.
const MAX_LANE_BYTES: u64 = 1 << 16;

/// The seeds from here on are tame.
const FIRST_TAME_SEED: u64 = 1 << 20;

/// What the memory of tame trials holds, in turn.
const TAME_MEMORY: [Style; 5] = [Style::Random, Style::Small, Style::Mixed, Style::Near, Style::Edge];
pub const TAME_STYLES: u64 = TAME_MEMORY.len() as u64;

/// What a seed stands for.
#[derive(Clone, Copy)]
pub struct Recipe {
    number: u64,
    /// The style of every argument, and of all memory. Without one, each lane and object has its own.
    arguments: Option<Style>,
    memory: Option<Style>,
    /// Floats are whole numbers, each field of a struct has its own type, no two pointers meet, and all the waves of a
    /// work-group run.
    is_tame: bool,
}

impl Recipe {
    pub fn drawn(number: u64, is_small: bool) -> u64 {
        2 * number + u64::from(is_small)
    }

    pub fn tame(number: u64) -> u64 {
        FIRST_TAME_SEED + number
    }

    pub fn of(seed: u64) -> Self {
        if let Some(number) = seed.checked_sub(FIRST_TAME_SEED) {
            let memory = Some(TAME_MEMORY[(number % TAME_STYLES) as usize]);
            return Self { number, arguments: Some(Style::Small), memory, is_tame: true };
        }
        let style = if seed == 0 { Some(Style::Edge) } else { (seed % 2 == 1).then_some(Style::Small) };
        Self { number: seed / 2, arguments: style, memory: style, is_tame: false }
    }
}

pub struct Inputs<'a> {
    pub layout: &'a DataLayout,
    pub subject: &'a Subject<'a>,
    pub routine: &'a dyn Routine,
    pub survey: &'a Survey<'a>,
    pub views: &'a [(u32, View)],
    /// Whether two pointer arguments may reach the same bytes.
    pub may_alias: bool,
    pub may_be_null: bool,
    /// Whether a function outside the module may change memory that it is not given.
    pub may_be_disturbed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    Param(usize),
    /// The pointers that lie in memory.
    Loaded,
    /// Those that calls return.
    Returned,
}

struct Object {
    owner: Owner,
    space: u32,
    addresses: Range<u64>,
    /// What the first lane is given, and how much further on each later one.
    pointer: u64,
    stride: u64,
}

fn bytes_of(value: &BigUint, leaf: Leaf) -> Vec<u8> {
    let mut bytes = value.to_bytes_le();
    bytes.resize(leaf.width.div_ceil(8).next_power_of_two() as usize, 0);
    bytes
}

impl Inputs<'_> {
    /// Whether every lane does the same, so that one says as much as all.
    pub fn is_uniform(&self) -> bool {
        !self.routine.knows_its_lane()
            && (0..self.subject.params.len()).all(|param| self.routine.role(param).is_uniform)
    }

    /// Adds the trial's objects to `memory`.
    pub fn trial(&self, recipe: Recipe, memory: &mut Memory) -> Result<Trial, Stop> {
        let Recipe { number, is_tame, .. } = recipe;
        let mut values = Values::new(number, &self.survey.constants);
        values.has_whole_floats = is_tame;

        let objects = self.objects(recipe, &mut values);
        let areas = objects.iter().map(|object| (Some(object.owner), object.space, object.addresses.clone()));
        let fixtures = self.routine.fixtures().into_iter().map(|(space, addresses)| (None, space, addresses));
        for (owner, space, Range { start, end }) in areas.chain(fixtures) {
            let style = recipe.memory.unwrap_or_else(|| values.any_style());
            let pattern = self.pattern(owner, (&objects, is_tame), style, &mut values);
            let writable = !self.routine.is_read_only(space);
            memory.map(Mapping { space, address: start, size: end - start, pattern, writable })?;
        }
        let waves = self.waves(recipe);
        let active = self.active_lanes(if waves.len() > 1 { None } else { Some(number) }, &mut values);
        let mut arguments = vec![Vec::<Scalars>::new(); self.routine.lanes() as usize];
        let first = active.trailing_zeros() as usize;
        // Lanes that agree are rare by chance, and only then does a wave skip a branch.
        let is_shared: Vec<bool> = (0..self.subject.params.len())
            .map(|param| {
                self.routine.role(param).is_uniform || number % 4 == 3 && self.is_shareable(param, &mut values)
            })
            .collect();
        let aliases = self.may_alias && number % 8 == 5 && !is_tame;
        for lane in lanes_of(active) {
            let style = recipe.arguments.unwrap_or_else(|| values.any_style());
            for (param, &is_shared) in is_shared.iter().enumerate() {
                let value = match arguments[first].get(param) {
                    Some(value) if is_shared => value.clone(),
                    _ => self.argument(param, lane as u64, (&objects, aliases), style, &mut values),
                };
                arguments[lane].push(value);
            }
        }
        let seed = values.random.bits();
        for lane in lanes_of(active).take(if self.is_uniform() { 1 } else { usize::MAX }).filter(|_| is_tame) {
            self.fill_fields(&arguments[lane], &objects, &mut values, memory);
        }
        let outside = self.outside(recipe, &objects, &mut values);
        Ok(Trial { seed, active, arguments, waves, outside })
    }

    /// Forwards, backwards, or from the second on.
    fn waves(&self, Recipe { number, is_tame, .. }: Recipe) -> Vec<u32> {
        let counts = self.routine.group_waves();
        let chosen = (number / 3).checked_rem(counts.len() as u64).filter(|_| is_tame && number % 4 != 0);
        let mut waves: Vec<u32> = (0..chosen.map_or(1, |index| counts[index as usize])).collect();
        match number % 3 {
            0 => waves.rotate_left(1),
            1 => {}
            _ => waves.reverse(),
        }
        waves
    }

    /// Where a function loads values of several types at fixed places, each gets one of its own type.
    fn fill_fields(&self, arguments: &[Scalars], objects: &[Object], values: &mut Values, memory: &mut Memory) {
        for ((pointee, shape), argument) in self.survey.pointees.iter().zip(&self.subject.params).zip(arguments) {
            let space = shape.leaves.first().copied().and_then(space_of).filter(|_| pointee.loaded.len() > 1);
            let Some((space, start)) = space.zip(argument.first().and_then(|it| u64::try_from(it).ok())) else {
                continue;
            };
            for &field in pointee.fields.iter().filter(|field| field.count == 1) {
                let style = if field.width == 8 && values.random.one_in(2) { Style::Edge } else { Style::Small };
                let value = self.stored_value(field, (objects, false), style, values);
                // A field may lie outside the object, and loading it is then undefined anyway.
                _ = memory.set_bytes(space, start.wrapping_add(field.offset), &bytes_of(&value, field));
            }
        }
    }

    fn outside(&self, recipe: Recipe, objects: &[Object], values: &mut Values) -> Outside {
        if !self.survey.calls_outside {
            return Outside::default();
        }
        let style = recipe.memory.unwrap_or_else(|| values.any_style());
        let (params, mut outside) = (&self.subject.function.signature.params, Outside { style, ..Outside::default() });
        outside.pattern = self.pattern(None, (objects, false), style, values);
        (outside.overwrites, outside.gives_null) = (values.random.one_in(2), self.survey.tests_pointers);
        outside.disturbs = outside.overwrites && self.may_be_disturbed;
        for Object { owner, space, addresses, pointer, .. } in objects {
            let base = self.view(*space).base;
            let is_private =
                |param: usize| params[param].is_unaliased || params[param].sret || params[param].byval.is_some();
            match *owner {
                Owner::Param(param) if is_private(param) => {
                    outside.private.push(base + addresses.start..base + addresses.end)
                }
                Owner::Param(param) if !params[param].is_read_only => outside.known.push(base + pointer),
                Owner::Returned => {
                    outside.private.push(base + addresses.start..base + addresses.end);
                    outside.returned.push(Returned { space: *space, addresses: addresses.clone() });
                }
                _ => {}
            }
        }
        outside
    }

    fn is_shareable(&self, param: usize, values: &mut Values) -> bool {
        self.spaces(param).is_empty() && !values.random.one_in(3)
    }

    /// Without a trial's number, all of them.
    fn active_lanes(&self, number: Option<u64>, values: &mut Values) -> u64 {
        let (lanes, random) = (self.routine.lanes(), &mut values.random);
        let (all, one) = (u64::MAX >> (64 - lanes), 1 << random.below(lanes.into()));
        let few = one | 1 << random.below(lanes.into());
        let Some(number) = number else { return all };
        match number % 6 {
            // Only a lane that is alone has all of memory compared at its calls.
            2 | 4 if self.survey.calls_outside => one,
            _ if self.is_uniform() && number != 1 => few,
            2 | 3 => random.bits() & all | one,
            4 => few,
            _ => all,
        }
    }

    /// The address spaces in which a parameter needs an object.
    fn spaces(&self, param: usize) -> Vec<u32> {
        let pointers = self.subject.params[param].leaves.iter().copied().filter_map(space_of);
        let mut spaces: Vec<_> = pointers.chain(self.routine.role(param).from_address.map(|_| 0)).collect();
        spaces.sort_unstable();
        spaces.dedup();
        spaces
    }

    pub fn view(&self, space: u32) -> View {
        self.views.iter().find(|view| view.0 == space).map_or(View { host: 0, base: 0, null: 0 }, |view| view.1)
    }

    /// Shares out each arena evenly among those who need an object in it.
    fn objects(&self, Recipe { number, is_tame, .. }: Recipe, values: &mut Values) -> Vec<Object> {
        let of_param = |param| self.spaces(param).into_iter().map(move |space| (Owner::Param(param), space));
        let loaded = self.survey.loaded_spaces().map(|space| (Owner::Loaded, space));
        let returned = self.survey.returned_spaces.iter().map(|&space| (Owner::Returned, space));
        let mut wanted = Vec::new();
        for (owner, space) in (0..self.subject.params.len()).flat_map(of_param).chain(loaded).chain(returned) {
            let arenas = self.routine.arenas(space);
            let arena = if number % 3 == 2 && matches!(owner, Owner::Param(_)) {
                values.random.pick(&arenas)
            } else {
                arenas.first()
            };
            wanted.extend(arena.map(|arena| (owner, space, arena.clone(), self.view(space).base + arena.start)));
        }
        let mut objects = Vec::new();
        for (index, (owner, space, arena, place)) in wanted.iter().enumerate() {
            let sharers = |among: &[(_, _, _, u64)]| among.iter().filter(|other| other.3 == *place).count() as u64;
            let size = ((arena.end - arena.start) / sharers(&wanted)).min(MAX_OBJECT_BYTES) & !255;
            let start = arena.start + size * sharers(&wanted[..index]);
            let declared = self.declared_alignment(*owner);
            let align = self.claimed_alignment(is_tame, values).max(declared);
            let stride =
                ((size / 2 / u64::from(self.routine.lanes())).min(MAX_LANE_BYTES) / align).saturating_sub(1) | 1;
            // Just below the middle of a huge object, a small offset carries into the high half of the address.
            let near = if size > 1 << 33 { (start + size / 2) & !0xffff_ffff } else { start + (size / 32).min(1024) };
            let back = if number % 2 == 1 { 0 } else { align * values.random.below(4) };
            // An odd offset may be what makes an access aligned.
            let skew = if number % 4 == 2 && number > 8 && !is_tame {
                values.random.below(align) / declared * declared
            } else {
                0
            };
            let pointer = near.saturating_sub(back).max(start).next_multiple_of(align) + skew;
            if size > 0 {
                let addresses = start..start + size;
                objects.push(Object { owner: *owner, space: *space, addresses, pointer, stride: stride * align });
            }
        }
        objects
    }

    /// No more than the function asks for, and at times only what some of its accesses do.
    fn claimed_alignment(&self, is_tame: bool, values: &mut Values) -> u64 {
        let claimed = &self.survey.alignments;
        let chosen = if values.random.one_in(6) && !is_tame { values.random.pick(claimed) } else { claimed.last() };
        // The accesses of the functions that it calls are not among those claims.
        let least = if is_tame && self.survey.calls_inside { 16 } else { 1 };
        chosen.copied().unwrap_or(16).clamp(least, MAX_LANE_BYTES)
    }

    fn declared_alignment(&self, owner: Owner) -> u64 {
        let declared = match owner {
            Owner::Param(param) => self.subject.function.signature.params[param].align,
            _ => None,
        };
        declared.unwrap_or(1).clamp(1, MAX_LANE_BYTES)
    }

    /// `has_ends` puts nulls among pointers, so that lists end.
    fn stored_value(
        &self,
        leaf: Leaf,
        (objects, has_ends): (&[Object], bool),
        style: Style,
        values: &mut Values,
    ) -> BigUint {
        let target =
            objects.iter().find(|object| object.owner == Owner::Loaded && leaf.class == Class::Pointer(object.space));
        match target {
            Some(object) if has_ends && self.survey.tests_pointers && values.random.one_in(4) => {
                self.view(object.space).null.into()
            }
            Some(object) => BigUint::from(object.pointer + object.stride * values.random.below(64)),
            None => values.draw(leaf.class, leaf.width, style),
        }
    }

    /// Scalars of one of the kinds that the function loads: through the owner's pointer, if that is known.
    fn pattern(&self, owner: Option<Owner>, objects: (&[Object], bool), style: Style, values: &mut Values) -> Vec<u8> {
        let plain = Leaf { offset: 0, class: Class::Integer, width: 64, count: 1, is_vector: false };
        let own = if let Some(Owner::Param(param)) = owner { &self.survey.pointees[param].loaded[..] } else { &[] };
        let kinds = if own.is_empty() { &self.survey.loaded } else { own };
        let (leaf, style) = values.random.pick(kinds).map_or((plain, Style::Random), |&leaf| (leaf, style));
        let mut pattern = Vec::new();
        while pattern.len() < PATTERN_BYTES {
            pattern.extend(bytes_of(&self.stored_value(leaf, objects, style, values), leaf));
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
        let promises = [Promises::of_param(self.subject.module, &params[param])];
        let may_be_null = self.may_be_null && style == Style::Mixed && params[param].byval.is_none();
        let scalar = |(leaf, index): (Leaf, u64)| match leaf.class {
            Class::Pointer(space) if may_be_null && values.random.one_in(3) => self.view(space).null.into(),
            Class::Pointer(space) if let Some(address) = address(space) => (address + 128 * index).into(),
            Class::Pointer(_) => values.draw(leaf.class, leaf.width, style),
            _ => values.draw_promised(leaf, style, &promises),
        };
        self.subject.params[param].scalars().zip(0..).map(scalar).collect()
    }
}
