//! What a hook needs to stand in for a function: the memory behind its pointers, as bytes.

use super::memory::Place;
use super::region::Chunk;
use super::scalar::ones;
use super::{Byte, Memory, Run, Scalar, Stop};
use num_traits::ToPrimitive;
use std::ops::Range;

/// Where a pointer is in an object whose address only the machine code knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hidden {
    /// A number that no other object of the memory has.
    pub object: u64,
    /// It wraps below the object's start.
    pub offset: u64,
    pub size: u64,
    pub align: u64,
}

/// Some bytes of memory, with all that is known of the values in them.
#[derive(Clone, Debug)]
pub struct Contents(Chunk);

impl Contents {
    pub fn of(bytes: &[u8]) -> Self {
        Self(Chunk::known(bytes))
    }

    pub fn bytes(&self) -> &[Byte] {
        &self.0.bytes
    }

    /// The pointers to hidden objects among them, by offset.
    pub fn hidden_pointers(&self) -> impl Iterator<Item = &(u64, Scalar)> {
        self.0.noted.iter().filter(|(_, lane)| lane.hidden().is_some())
    }

    /// The index of the first byte that correct machine code could not have there. `actual` is as long.
    pub fn first_difference(&self, actual: &[u8]) -> Option<u64> {
        self.0.first_difference(actual.get(..self.0.bytes.len())?)
    }
}

impl Scalar {
    pub fn hidden(&self) -> Option<Hidden> {
        let origin = self.origin()?;
        let offset = self.bits.to_u64()?.wrapping_sub(origin.start);
        let spare = u64::BITS.checked_sub(self.width)?;
        let offset = ((offset << spare) as i64 >> spare) as u64;
        Some(Hidden { object: origin.region, offset, size: origin.size, align: origin.hidden? })
    }

    /// A pointer into the same object.
    pub fn advanced(&self, bytes: u64) -> Self {
        Self { bits: (&self.bits + bytes) & ones(self.width), ..self.clone() }
    }

    /// Any value with this sign bit.
    pub fn with_sign(width: u32, is_negative: bool) -> Self {
        Self::partly_known(width, if is_negative { ones(width) } else { 1u8.into() }, ones(width - 1))
    }
}

impl Memory {
    /// As an access would read them.
    pub fn contents(&self, space: u32, pointer: &Scalar, length: u64) -> Result<Contents, Stop> {
        self.read(self.locate(space, pointer, length, 1)?, length).map(Contents)
    }

    /// As an access would write them.
    pub fn overwrite(&mut self, space: u32, pointer: &Scalar, contents: Contents) -> Result<(), Stop> {
        self.write(self.locate(space, pointer, contents.0.bytes.len() as u64, 1)?, contents.0)
    }

    /// Absent if its life has ended.
    pub fn hidden_contents(&self, object: u64, offsets: Range<u64>) -> Option<Contents> {
        self.regions.get(&object).filter(|region| region.alive).map(|region| Contents(region.read(offsets)))
    }

    pub fn overwrite_hidden(&mut self, object: u64, offset: u64, bytes: &[u8]) -> Result<(), Stop> {
        self.write(Place { region: object, offset }, Chunk::known(bytes))
    }

    pub fn holds(&self, object: u64) -> bool {
        self.regions.contains_key(&object)
    }

    /// Whether an object was made since [`Memory::watch`], and so belongs to one run.
    pub fn is_own(&self, object: u64) -> bool {
        !self.journal.watches(object)
    }

    /// The address in its host space.
    pub fn host_address(&self, space: u32, address: u64) -> u64 {
        self.view(space).base.wrapping_add(address)
    }

    /// The addresses of the mapped object that holds one of space 0.
    pub fn extent(&self, address: u64) -> Option<Range<u64>> {
        let (&(_, start), origin) = self.mapped.range((0, 0)..=(0, address)).next_back()?;
        Some(start..start + origin.size).filter(|extent| extent.contains(&address))
    }

    /// The number of the mapped object that holds an address of space 0, as an [`Access`](super::Access) has it.
    pub fn object_at(&self, address: u64) -> Option<u64> {
        self.mapped.get(&(0, self.extent(address)?.start)).map(|origin| origin.region)
    }

    /// The address in its host space of a mapped object.
    pub fn start_of(&self, object: u64) -> Option<u64> {
        self.mapped.iter().find(|(_, origin)| origin.region == object).map(|(key, _)| key.1)
    }

    /// Makes the object at an address all zeros, but for what has been written.
    pub fn clear(&mut self, address: u64) {
        self.object_at(address).and_then(|object| self.regions.get_mut(&object)).into_iter().for_each(|it| it.clear());
    }

    /// Only the mapped objects that have been written since [`Memory::watch`].
    pub fn changes(&self) -> Self {
        let mut changes = Self::default();
        for (&key, origin) in self.mapped.iter().filter(|(_, origin)| self.journal.has_changed(origin.region)) {
            changes.mapped.insert(key, *origin);
            changes.regions.extend(self.regions.get(&origin.region).map(|region| (origin.region, region.clone())));
        }
        changes
    }
}

impl Run<'_> {
    /// The result of the instruction before the next one.
    pub fn latest(&self) -> &[Scalar] {
        self.frame.next.checked_sub(1).map_or(&[], |index| &self.frame.results[index])
    }
}
