//! How the lanes of a value lie in memory.

use super::memory::Place;
use super::outcome::require;
use super::region::Chunk;
use super::scalar::ones;
use super::{Byte, Memory, Obstacle, Program, Scalar, Stop};
use crate::{MAX_INTEGER_BITS, Type, TypeId};
use num_bigint::BigUint;
use num_traits::Zero;

/// The most lanes in one value. Objects in memory may have more.
const MAX_LANES: u64 = 1 << 14;

/// A scalar or vector inside a value. Its lanes are packed without gaps.
#[derive(Clone, Copy)]
struct Leaf {
    offset: u64,
    lanes: u32,
    width: u32,
}

impl Leaf {
    fn bits(self) -> u64 {
        u64::from(self.lanes) * u64::from(self.width)
    }

    fn lane_starts(self) -> impl Iterator<Item = u64> {
        (0..u64::from(self.lanes)).map(move |lane| 8 * self.offset + lane * u64::from(self.width))
    }
}

/// Writes a lane over bits that are still unknown. `start` counts bits.
fn put(chunk: &mut Chunk, start: u64, lane: &Scalar) {
    let [covered, values, unknown] =
        [&ones(lane.width), &lane.bits, &lane.unknown].map(|bits| (bits << (start % 8)).to_bytes_le());
    let bytes = chunk.bytes.iter_mut().skip((start / 8) as usize);
    for (index, (byte, covered)) in bytes.zip(covered).enumerate() {
        byte.value |= values.get(index).unwrap_or(&0);
        byte.unknown = byte.unknown & !covered | unknown.get(index).unwrap_or(&0);
        byte.poison |= if lane.poison { covered } else { 0 };
    }
    let is_whole_bytes = lane.width.is_multiple_of(8) && start.is_multiple_of(8);
    if lane.note.is_some() && is_whole_bytes && start + u64::from(lane.width) <= 8 * chunk.bytes.len() as u64 {
        chunk.noted.push((start / 8, lane.clone()));
    }
}

fn get(chunk: &Chunk, start: u64, width: u32) -> Scalar {
    if let Ok(index) = chunk.noted.binary_search_by_key(&start, |(at, _)| 8 * at)
        && chunk.noted[index].1.width == width
    {
        return chunk.noted[index].1.clone();
    }
    let field = |part: fn(&Byte) -> u8| {
        let bytes = chunk.bytes.iter().skip((start / 8) as usize).take(width.div_ceil(8) as usize + 1);
        BigUint::from_bytes_le(&bytes.map(part).collect::<Vec<_>>()) >> (start % 8) & ones(width)
    };
    Scalar::partly_known(width, field(|byte| byte.value), field(|byte| byte.unknown))
        .poison_if(!field(|byte| byte.poison).is_zero())
}

/// Padding is left unknown.
fn encode(leaves: &[Leaf], size: u64, value: &[Scalar]) -> Chunk {
    let mut chunk = Chunk::filled(size, Byte::UNKNOWN);
    let starts = leaves.iter().flat_map(|leaf| leaf.lane_starts());
    starts.zip(value).for_each(|(start, lane)| put(&mut chunk, start, lane));
    chunk
}

fn decode(chunk: &Chunk, leaf: Leaf) -> impl Iterator<Item = Scalar> {
    // A type that does not fill its last byte may only be loaded from a store of that type, and machine
    // code relies on such a store having cleared the rest.
    let spare = (leaf.bits().next_multiple_of(8) - leaf.bits()) as u32;
    let is_foreign = spare > 0 && !get(chunk, 8 * leaf.offset + leaf.bits(), spare).least().is_zero();
    leaf.lane_starts().map(move |start| get(chunk, start, leaf.width).poison_if(is_foreign))
}

impl Memory {
    /// The width is a whole number of bytes.
    pub(super) fn read_lane(&self, place: Place, width: u32) -> Result<Scalar, Stop> {
        Ok(get(&self.read(place, (width / 8).into())?, 0, width))
    }

    /// Stores a lane of whole bytes anywhere, for a hook that has no type for it.
    pub fn store_lane(&mut self, space: u32, at: &Scalar, lane: &Scalar) -> Result<(), Stop> {
        self.write_lane(self.locate(space, at, (lane.width / 8).into(), 1)?, lane)
    }

    /// Fails unless so many bytes can be read there.
    pub fn probe(&self, space: u32, at: &Scalar, bytes: u64) -> Result<(), Stop> {
        self.locate(space, at, bytes, 1).map(drop)
    }

    pub(super) fn write_lane(&mut self, place: Place, lane: &Scalar) -> Result<(), Stop> {
        let leaf = Leaf { offset: 0, lanes: 1, width: lane.width };
        self.write(place, encode(&[leaf], (lane.width / 8).into(), std::slice::from_ref(lane)))
    }
}

impl Program<'_> {
    /// The width of each lane of a value of this type.
    pub fn lane_widths(&self, ty: TypeId) -> Result<Vec<u32>, Stop> {
        Ok(self.leaves(ty)?.iter().flat_map(|leaf| std::iter::repeat_n(leaf.width, leaf.lanes as usize)).collect())
    }

    /// Reads memory as `load` does, for the use of a hook.
    pub fn load(&self, memory: &Memory, space: u32, at: &Scalar, ty: TypeId, align: u64) -> Result<Vec<Scalar>, Stop> {
        let (leaves, size) = (self.leaves(ty)?, self.layout.store_size(&self.module.types, ty));
        let chunk = memory.read(memory.locate(space, at, size, align)?, size)?;
        Ok(leaves.into_iter().flat_map(|leaf| decode(&chunk, leaf)).collect())
    }

    /// Writes memory as `store` does, for the use of a hook.
    pub fn store(
        &self,
        memory: &mut Memory,
        space: u32,
        at: &Scalar,
        (ty, value): (TypeId, &[Scalar]),
        align: u64,
    ) -> Result<(), Stop> {
        self.require_type(ty, value)?;
        let place = memory.locate(space, at, self.layout.store_size(&self.module.types, ty), align)?;
        memory.write(place, self.encode(ty, value)?)
    }

    pub(super) fn encode(&self, ty: TypeId, value: &[Scalar]) -> Result<Chunk, Stop> {
        Ok(encode(&self.leaves(ty)?, self.layout.store_size(&self.module.types, ty), value))
    }

    pub(super) fn bitcast(&self, value: &[Scalar], from: TypeId, to: TypeId) -> Result<Vec<Scalar>, Stop> {
        Ok(decode(&self.encode(from, value)?, self.leaf(to, 0)).collect())
    }

    /// Checks a value that comes from outside the module.
    pub(super) fn require_type(&self, ty: TypeId, value: &[Scalar]) -> Result<(), Stop> {
        let suits = value.iter().map(Scalar::width).eq(self.lane_widths(ty)?);
        require(suits, Obstacle::Misuse("a value does not suit its type"))
    }

    /// The width of a scalar, or of each lane of a vector.
    pub(super) fn width(&self, ty: TypeId) -> u32 {
        match self.module.types[self.module.types.scalar(ty)] {
            Type::Int(bits) => bits,
            Type::Float(kind) => kind.bits(),
            Type::Ptr { address_space } => self.pointer_width(address_space),
            _ => 0,
        }
    }

    /// The address space of a pointer, or of a vector of them.
    pub(super) fn space(&self, ty: TypeId) -> u32 {
        let types = &self.module.types;
        if let Type::Ptr { address_space } = types[types.scalar(ty)] { address_space } else { 0 }
    }

    pub(super) fn pointer_width(&self, space: u32) -> u32 {
        self.layout.pointer_bits(space).clamp(1, MAX_INTEGER_BITS)
    }

    fn leaf(&self, ty: TypeId, offset: u64) -> Leaf {
        Leaf { offset, lanes: self.module.types.lanes(ty).unwrap_or(1), width: self.width(ty) }
    }

    /// Saturates. It is remembered, because shared members make a walk of a type exponentially long.
    pub(super) fn lane_count(&self, ty: TypeId) -> u64 {
        if let Some(&count) = self.lane_counts.borrow().get(&ty) {
            return count;
        }
        let count = match &self.module.types[ty] {
            Type::Void | Type::Function { .. } | Type::Other(_) => 0,
            Type::Int(_) | Type::Float(_) | Type::Ptr { .. } => 1,
            Type::Vector { lanes, .. } => u64::from(*lanes),
            Type::Array { length, element } => self.lane_count(*element).saturating_mul(*length),
            Type::Struct { fields, .. } => {
                fields.iter().map(|&field| self.lane_count(field)).fold(0, u64::saturating_add)
            }
        };
        self.lane_counts.borrow_mut().insert(ty, count);
        count
    }

    pub(super) fn require_small(&self, ty: TypeId) -> Result<(), Stop> {
        require(self.lane_count(ty) <= MAX_LANES, Obstacle::Limit("lanes in one value"))
    }

    fn leaves(&self, ty: TypeId) -> Result<Vec<Leaf>, Stop> {
        self.require_small(ty)?;
        let mut leaves = Vec::new();
        self.collect_leaves(ty, 0, &mut leaves);
        Ok(leaves)
    }

    fn collect_leaves(&self, ty: TypeId, offset: u64, leaves: &mut Vec<Leaf>) {
        match self.module.types[ty] {
            _ if self.lane_count(ty) == 0 => {}
            Type::Array { .. } | Type::Struct { .. } => {
                self.members(ty).for_each(|(member, at)| self.collect_leaves(member, offset + at, leaves));
            }
            _ => leaves.push(self.leaf(ty, offset)),
        }
    }

    /// The type and offset of each member of a struct or array.
    pub(super) fn members(&self, ty: TypeId) -> impl Iterator<Item = (TypeId, u64)> {
        let types = &self.module.types;
        let (fields, stride) = (self.layout.field_offsets(types, ty), self.layout.field_offset(types, ty, 1));
        (0..).map_while(move |index| {
            let offset = fields.get(index as usize).copied().unwrap_or(stride.saturating_mul(index));
            Some((types.member(ty, index)?, offset))
        })
    }
}
