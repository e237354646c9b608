//! The objects that runs share, and the rules for reaching them.

use super::journal::Journal;
use super::outcome::require;
use super::pointer::Origin;
use super::region::{Chunk, Mark, Region};
use super::{Access, Byte, Obstacle, Scalar, Stop, Undefined};
use num_traits::ToPrimitive;
use std::collections::BTreeMap;
use std::ops::Range;

/// In units of `Region::weight`: 16 MB of written bytes.
const MAX_WEIGHT: usize = 1 << 18;

const MAX_ACCESS_BYTES: u64 = 1 << 22;

/// Far enough from null for small negative offsets, and within 16 bits.
const HIDDEN_START: u64 = 1 << 12;

/// An object at an address of the caller's choice.
#[derive(Clone, Debug)]
pub struct Mapping {
    pub space: u32,
    pub address: u64,
    pub size: u64,
    /// The first contents, repeated to fill the size. If it is empty, they are uninitialised.
    pub pattern: Vec<u8>,
    pub writable: bool,
}

/// Makes an address space a window on another, as AMDGPU's are on its flat one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    pub host: u32,
    /// Where the space's address 0 is in the host.
    pub base: u64,
    /// The address that `addrspacecast` takes for no object.
    pub null: u64,
}

/// A checked position in an object.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub region: u64,
    pub offset: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Memory {
    views: BTreeMap<u32, View>,
    /// Numbers are never used again, so that a dangling pointer finds nothing.
    pub(super) regions: BTreeMap<u64, Region>,
    next_region: u64,
    /// By host space and address there. Hidden objects are not listed.
    pub(super) mapped: BTreeMap<(u32, u64), Origin>,
    weight: usize,
    pub(super) journal: Journal,
    /// Changes are marked only for a module that has an invariant load.
    pub(super) has_invariants: bool,
}

impl Memory {
    /// An address space without a view is separate from all others.
    pub fn with_views(views: impl IntoIterator<Item = (u32, View)>) -> Self {
        Self { views: views.into_iter().collect(), ..Self::default() }
    }

    /// Adds an object, which must not overlap another.
    pub fn map(&mut self, mapping: Mapping) -> Result<(), Stop> {
        self.map_object(mapping).map(drop)
    }

    /// The bytes at an address, if they lie in one object. An emulator gets the values of globals from here.
    pub fn bytes(&self, space: u32, address: u64, length: u64) -> Result<Vec<Byte>, Stop> {
        let place = self.locate(space, &Scalar::new(64, address), length, 1)?;
        Ok(self.read(place, length)?.bytes)
    }

    /// One byte of a mapped object, by its address in a host space, and whether it may be written.
    pub fn peek(&self, host: u32, address: u64) -> Option<(Byte, bool)> {
        let (&(_, start), origin) = self.mapped.range((host, 0)..=(host, address)).next_back()?;
        let region = self.regions.get(&origin.region).filter(|_| address - start < origin.size)?;
        Some((region.byte(address - start), region.writable))
    }

    /// From now on, records the accesses to the objects that exist now. Later ones belong to a single run.
    pub fn watch(&mut self) {
        self.journal = Journal::up_to(self.next_region);
    }

    /// The accesses since the last call, in order.
    pub fn take_accesses(&mut self) -> Vec<Access> {
        self.journal.take()
    }

    /// Sets bytes of an object, even a constant one: for example a global that the module only declares.
    pub fn set_bytes(&mut self, space: u32, address: u64, bytes: &[u8]) -> Result<(), Stop> {
        let place = self.locate(space, &Scalar::new(64, address), bytes.len() as u64, 1)?;
        self.initialise(place, Chunk::known(bytes))
    }

    /// The first address at which `actual` holds what the IR does not allow. A float that is cut by an end
    /// of the range is judged only by its known bits.
    pub fn first_difference(&self, space: u32, address: u64, actual: &[u8]) -> Result<Option<u64>, Stop> {
        let length = actual.len() as u64;
        let chunk = self.read(self.locate(space, &Scalar::new(64, address), length, 1)?, length)?;
        Ok(chunk.first_difference(actual).map(|index| address.wrapping_add(index)))
    }

    /// Ranges, by host space, that cover every write to a mapped object. All else is as it was mapped.
    pub fn written(&self) -> Vec<(u32, Range<u64>)> {
        let mut ranges = Vec::new();
        for (&(space, start), origin) in &self.mapped {
            let first = ranges.len();
            for page in self.regions.get(&origin.region).into_iter().flat_map(Region::written) {
                let page = start + page.start.min(origin.size)..start + page.end.min(origin.size);
                match ranges[first..].last_mut() {
                    Some((_, Range { start, end })) if *end == page.start && page.end - *start <= MAX_ACCESS_BYTES => {
                        *end = page.end;
                    }
                    _ => ranges.push((space, page)),
                }
            }
        }
        ranges
    }

    pub(super) fn view(&self, space: u32) -> View {
        self.views.get(&space).copied().unwrap_or(View { host: space, base: 0, null: 0 })
    }

    pub(super) fn map_object(&mut self, mapping: Mapping) -> Result<Origin, Stop> {
        let (View { host, base, .. }, size) = (self.view(mapping.space), mapping.size);
        let start = base.wrapping_add(mapping.address);
        let end = start.checked_add(size.max(1)).ok_or(Obstacle::Misuse("an object passes the last address"))?;
        let previous = self.mapped.range((host, 0)..(host, end)).next_back();
        let is_free = previous.is_none_or(|(&(_, other), origin)| other + origin.size.max(1) <= start);
        require(is_free, Obstacle::Misuse("two objects overlap"))?;
        let region = self.add(Region::new(mapping.pattern, mapping.writable))?;
        let origin = Origin { region, start: mapping.address, size, hidden: None };
        self.mapped.insert((host, start), origin);
        Ok(origin)
    }

    /// Adds an object whose address only the machine code knows.
    pub(super) fn add_hidden(&mut self, region: Region, size: u64, align: u64) -> Result<Origin, Stop> {
        Ok(Origin { region: self.add(region)?, start: align.max(HIDDEN_START), size, hidden: Some(align) })
    }

    fn add(&mut self, region: Region) -> Result<u64, Stop> {
        require(self.weight < MAX_WEIGHT, Obstacle::Limit("objects in memory"))?;
        self.weight += region.weight();
        self.next_region += 1;
        self.regions.insert(self.next_region, region);
        Ok(self.next_region)
    }

    pub(super) fn release(&mut self, region: u64) {
        self.weight -= self.regions.remove(&region).map_or(0, |region| region.weight());
    }

    /// Starts or ends the life of a stack object. Either way its contents are lost.
    pub(super) fn set_alive(&mut self, origin: Origin, alive: bool) {
        if let Some(region) = self.regions.get_mut(&origin.region) {
            self.weight -= region.weight();
            *region = Region::new(Vec::new(), region.writable);
            region.alive = alive;
            self.weight += region.weight();
        }
    }

    pub(super) fn is_alive(&self, origin: Origin) -> bool {
        self.regions.get(&origin.region).is_some_and(|region| region.alive)
    }

    /// A pointer that was made from a number belongs to the object that it points into, or just past.
    pub(super) fn origin_of(&self, space: u32, pointer: &Scalar) -> Option<Origin> {
        pointer.origin().or_else(|| {
            let View { host, base, .. } = self.view(space);
            let address = base.wrapping_add(pointer.exact()?.to_u64()?);
            let (&(_, start), &origin) = self.mapped.range((host, 0)..=(host, address)).next_back()?;
            (address - start <= origin.size).then_some(Origin { start: start.wrapping_sub(base), ..origin })
        })
    }

    pub(super) fn locate(&self, space: u32, pointer: &Scalar, length: u64, align: u64) -> Result<Place, Stop> {
        let Some(origin) = self.origin_of(space, pointer) else {
            return pointer.settled().and(Err(Undefined::OutOfBounds.into()));
        };
        require(self.is_alive(origin), Undefined::DeadObject)?;
        let offset = origin.offset(pointer).filter(|offset| length <= origin.size - offset);
        let offset = offset.ok_or(Undefined::OutOfBounds)?;
        require(pointer.is_aligned(align), Undefined::Misaligned)?;
        require(length <= MAX_ACCESS_BYTES, Obstacle::Limit("bytes in one access"))?;
        Ok(Place { region: origin.region, offset })
    }

    pub(super) fn read(&self, place: Place, length: u64) -> Result<Chunk, Stop> {
        let region = self.regions.get(&place.region).ok_or(Undefined::DeadObject)?;
        self.journal.record(place, length, None);
        Ok(region.read(place.offset..place.offset + length))
    }

    pub(super) fn write(&mut self, place: Place, chunk: Chunk) -> Result<(), Stop> {
        require(self.regions.get(&place.region).is_none_or(|region| region.writable), Undefined::ReadOnly)?;
        if let Some(region) = self.regions.get_mut(&place.region).filter(|_| self.has_invariants) {
            for (at, &byte) in (place.offset..).zip(&chunk.bytes) {
                let is_same = byte.unknown == 0 && region.byte(at) == byte;
                require(is_same || !region.mark(at, Mark::Changed), Undefined::InvariantChanged)?;
            }
        }
        self.journal.record(place, chunk.bytes.len() as u64, Some(&chunk.bytes));
        self.initialise(place, chunk)
    }

    /// No store may change these bytes, earlier or later.
    pub(super) fn hold_invariant(&mut self, place: Place, length: u64) -> Result<(), Stop> {
        let region = self.regions.get_mut(&place.region).ok_or(Undefined::DeadObject)?;
        let has_changed = (place.offset..place.offset + length).any(|at| region.mark(at, Mark::Invariant));
        require(!has_changed, Undefined::InvariantChanged)
    }

    /// Makes part of a new object unknown.
    pub(super) fn forget(&mut self, place: Place, length: u64) -> Result<(), Stop> {
        if self.regions.get(&place.region).is_some_and(Region::starts_unknown) {
            return Ok(());
        }
        require(length <= MAX_ACCESS_BYTES, Obstacle::Limit("undefined bytes in an initialiser"))?;
        self.initialise(place, Chunk::filled(length, Byte::UNKNOWN))
    }

    pub(super) fn initialise(&mut self, place: Place, chunk: Chunk) -> Result<(), Stop> {
        require(self.weight < MAX_WEIGHT, Obstacle::Limit("bytes written to memory"))?;
        let region = self.regions.get_mut(&place.region).ok_or(Undefined::DeadObject)?;
        self.weight -= region.weight();
        region.write(place.offset, chunk);
        self.weight += region.weight();
        Ok(())
    }
}
