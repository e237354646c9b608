//! Where the objects of a trial lie, and how the pointers into them are aligned.

use super::{Inputs, Recipe};
use crate::scramble;
use crate::survey::space_of;
use crate::values::Values;
use std::ops::Range;

/// Any 32-bit index stays inside an object of this size.
const MAX_OBJECT_BYTES: u64 = 1 << 40;

/// The most room between the addresses that two lanes are given.
const MAX_LANE_BYTES: u64 = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Param(usize),
    /// The pointers that lie in memory.
    Loaded,
    /// Those that calls return.
    Returned,
}

pub struct Object {
    pub owner: Owner,
    pub space: u32,
    pub addresses: Range<u64>,
    /// What the first lane is given, and how much further on each later one.
    pub pointer: u64,
    pub stride: u64,
}

impl Inputs<'_> {
    /// The address spaces in which a parameter needs an object.
    pub(super) fn spaces(&self, param: usize) -> Vec<u32> {
        let pointers = self.subject.params[param].leaves.iter().copied().filter_map(space_of);
        let mut spaces: Vec<_> = pointers.chain(self.routine.role(param).from_address.map(|_| 0)).collect();
        spaces.sort_unstable();
        spaces.dedup();
        spaces
    }

    /// Shares out each arena evenly among those who need an object in it.
    pub(super) fn objects(&self, Recipe { number, is_tame, .. }: Recipe, values: &mut Values) -> Vec<Object> {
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
            // Just below the middle of a huge object, a small offset carries into the high half of the address. But
            // there the low half would pass for a small number, so at times the pointer lies far from it.
            let far = if scramble(number).is_multiple_of(3) { scramble(number + index as u64) >> 50 << 16 } else { 0 };
            let near =
                if size > 1 << 33 { (start + size / 2) & !0xffff_ffff | far } else { start + (size / 32).min(1024) };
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
}
