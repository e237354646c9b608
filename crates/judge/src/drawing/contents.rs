//! What memory holds when a trial starts, and what functions outside the module have to write.

use super::objects::{Object, Owner};
use super::{Inputs, Recipe};
use crate::events::{Outside, Returned};
use crate::survey::space_of;
use crate::values::{Style, Values};
use crate::{Class, Leaf, Scalars, Shape, low_bits};
use whyasm_ir::SymbolKind;
use whyasm_ir::interpreter::{BigUint, Memory};

/// The contents of an object repeat after so many bytes: a prime number of the widest common scalars.
const PATTERN_BYTES: usize = 8 * 67;

/// So much of a variable is given other contents.
const MAX_VARIED_BYTES: u64 = 1 << 13;

fn bytes_of(value: &BigUint, leaf: Leaf) -> Vec<u8> {
    let mut bytes = value.to_bytes_le();
    bytes.resize(leaf.width.div_ceil(8).next_power_of_two() as usize, 0);
    bytes
}

impl Inputs<'_> {
    /// Each field of a struct gets a value of its own type. Pointers side by side often bound one array.
    pub(super) fn fill_fields(
        &self,
        arguments: &[Scalars],
        objects: &[Object],
        values: &mut Values,
        memory: &mut Memory,
    ) {
        let numbers = self.survey.loaded.iter().filter(|&&leaf| space_of(leaf).is_none());
        let element = numbers.map(|leaf| u64::from(leaf.width.div_ceil(8).next_power_of_two())).max().unwrap_or(8);
        for ((pointee, shape), argument) in self.survey.pointees.iter().zip(&self.subject.params).zip(arguments) {
            let space = shape.leaves.first().copied().and_then(space_of).filter(|_| pointee.is_struct());
            let Some((space, start)) = space.zip(argument.first().and_then(|it| u64::try_from(it).ok())) else {
                continue;
            };
            let mut fields: Vec<_> = pointee.fields.iter().copied().filter(|field| field.count == 1).collect();
            fields.sort_by_key(|field| field.offset);
            let (has_bounds, mut bound) = (!values.random.one_in(4), None::<(u64, BigUint)>);
            for field in fields {
                let most =
                    *values.random.pick(if self.survey.repeats { &[2, 8, 40, 300] } else { &[2, 8] }).unwrap_or(&2);
                let (count, is_pointer) = (values.random.below(most), space_of(field).is_some());
                let value = match bound.take() {
                    Some((end, before)) if is_pointer && end == field.offset => before + count * element,
                    _ if field.class == Class::Integer && values.random.one_in(2) => {
                        low_bits(&count.into(), field.width)
                    }
                    _ => self.stored_value(field, (objects, !has_bounds), Style::Small, values),
                };
                // A field may lie outside the object, and loading it is then undefined anyway.
                _ = memory.set_bytes(space, start.wrapping_add(field.offset), &bytes_of(&value, field));
                bound =
                    (is_pointer && has_bounds).then(|| (field.offset.wrapping_add(u64::from(field.width / 8)), value));
            }
        }
    }

    pub(super) fn outside(&self, recipe: Recipe, objects: &[Object], values: &mut Values) -> Outside {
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
    pub(super) fn pattern(
        &self,
        owner: Option<Owner>,
        objects: (&[Object], bool),
        style: Style,
        values: &mut Values,
    ) -> Vec<u8> {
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

    /// By the time of a call, a variable may hold anything. Gives the addresses of those that were changed.
    pub(super) fn vary_variables(
        &self,
        objects: &[Object],
        style: Style,
        values: &mut Values,
        memory: &mut Memory,
    ) -> Vec<u64> {
        let (subject, mut varied) = (self.subject, Vec::new());
        for &(symbol, address) in subject.addresses {
            let SymbolKind::Variable { ty, constant, initializer, .. } = symbol.kind else { continue };
            let size = self.layout.alloc_size(&subject.module.types, ty);
            // What the assembly starts otherwise must be compared as it is.
            let is_altered = || subject.edits.keys().any(|edited| (address..address + size).contains(edited));
            if constant && initializer.is_some()
                || !subject.mentions.iter().any(|it| std::ptr::eq(*it, symbol))
                || is_altered()
            {
                continue;
            }
            let mut bytes: Vec<u8> = self.pattern(None, (objects, false), style, values);
            bytes = bytes.into_iter().cycle().take(size.min(MAX_VARIED_BYTES) as usize).collect();
            let is_small = size <= PATTERN_BYTES as u64;
            if let Some(shape) = is_small.then(|| Shape::of(&subject.module.types, self.layout, ty)).flatten() {
                let value: Vec<_> =
                    shape.scalars().map(|leaf| self.stored_value(leaf, (objects, true), style, values)).collect();
                shape.store(&value, &mut bytes);
            }
            varied.extend(memory.set_bytes(symbol.address_space, address, &bytes).ok().map(|()| address));
        }
        varied
    }
}
