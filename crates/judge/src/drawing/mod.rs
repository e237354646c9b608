//! Makes a trial: which lanes run, their arguments, and the objects that those point to.

mod contents;
mod objects;
mod recipe;

pub use recipe::{Recipe, TAME_STYLES};

use crate::survey::Survey;
use crate::values::{Style, Values};
use crate::{Class, Leaf, Routine, Scalars, Subject, Trial, lanes_of};
use objects::{Object, Owner};
use std::ops::Range;
use whyasm_ir::DataLayout;
use whyasm_ir::interpreter::{BigUint, Mapping, Memory, Promises, Stop, View};

pub struct Inputs<'a> {
    pub layout: &'a DataLayout,
    pub subject: &'a Subject<'a>,
    pub routine: &'a dyn Routine,
    pub survey: &'a Survey<'a>,
    pub views: &'a [(u32, View)],
    /// Whether two pointer arguments may reach the same bytes.
    pub may_alias: bool,
    /// Whether a function outside the module may change memory that it is not given.
    pub may_be_disturbed: bool,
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
        let style = recipe.memory.unwrap_or_else(|| values.any_style());
        let varied =
            if number % 3 == 0 { Vec::new() } else { self.vary_variables(&objects, style, &mut values, memory) };
        // A count for shifts is taken from the low half of a vector, so only a small one tells anything.
        if number % 12 == 7
            && let Some(last) = self.subject.params.iter().rposition(|shape| shape.scalars().count() > 1)
        {
            let has_numbers = self.spaces(last).is_empty();
            let lanes = arguments.iter_mut().filter_map(|lane| lane.get_mut(last)).filter(|_| has_numbers);
            lanes.for_each(|scalars| scalars[1..].fill(BigUint::ZERO));
        }
        Ok(Trial { seed, active, arguments, waves, outside, varied })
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

    pub fn view(&self, space: u32) -> View {
        self.views.iter().find(|view| view.0 == space).map_or(View { host: 0, base: 0, null: 0 }, |view| view.1)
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
        let may_be_null = self.survey.tests_pointers
            && !promises[0].is_nonnull
            && promises[0].bytes == 0
            && style == Style::Mixed
            && params[param].byval.is_none();
        let scalar = |(leaf, index): (Leaf, u64)| match leaf.class {
            Class::Pointer(space) if may_be_null && values.random.one_in(3) => self.view(space).null.into(),
            Class::Pointer(space) if let Some(address) = address(space) => (address + 128 * index).into(),
            Class::Pointer(_) => values.draw(leaf.class, leaf.width, style),
            _ => values.draw_promised(leaf, style, &promises),
        };
        self.subject.params[param].scalars().zip(0..).map(scalar).collect()
    }
}
