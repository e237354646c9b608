//! A type, taken apart into its scalars and vectors.

use crate::Scalars;
use whyasm_ir::interpreter::BigUint;
use whyasm_ir::{DataLayout, FloatKind, Type, TypeId, Types};

/// Bounds the members and lanes of one value.
const MAX_PARTS: u32 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Integer,
    Float(FloatKind),
    /// With its address space.
    Pointer(u32),
}

/// A scalar or a vector. In memory its lanes are packed without gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leaf {
    pub offset: u64,
    pub class: Class,
    pub width: u32,
    pub count: u32,
    pub is_vector: bool,
}

impl Leaf {
    /// One of its lanes, alone.
    pub fn scalar(self) -> Self {
        Self { offset: 0, count: 1, is_vector: false, ..self }
    }

    fn bytes(self) -> usize {
        (self.width as usize * self.count as usize).div_ceil(8)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Shape {
    pub leaves: Vec<Leaf>,
    pub size: u64,
    pub align: u64,
}

pub fn low_bits(value: &BigUint, width: u32) -> BigUint {
    if value.bits() <= width.into() { value.clone() } else { value & ((BigUint::from(1u8) << width) - 1u8) }
}

impl Shape {
    /// Absent if the type has too many parts.
    pub fn of(types: &Types, layout: &DataLayout, ty: TypeId) -> Option<Self> {
        let (size, align) = (layout.alloc_size(types, ty), layout.align_of(types, ty));
        let mut shape = Self { leaves: Vec::new(), size, align };
        shape.add(types, layout, (ty, 0), &mut { MAX_PARTS })?;
        Some(shape)
    }

    fn add(&mut self, types: &Types, layout: &DataLayout, (ty, offset): (TypeId, u64), room: &mut u32) -> Option<()> {
        let count = types.lanes(ty).unwrap_or(1);
        *room = room.checked_sub(count.max(1))?;
        let (class, width) = match types[types.scalar(ty)] {
            Type::Int(bits) => (Class::Integer, bits),
            Type::Float(kind) => (Class::Float(kind), kind.bits()),
            Type::Ptr { address_space } => (Class::Pointer(address_space), layout.pointer_bits(address_space)),
            _ => {
                return (0..).map_while(|index| Some((types.member(ty, index)?, index))).try_for_each(
                    |(member, index)| {
                        let at = offset.checked_add(layout.field_offset(types, ty, index as usize))?;
                        self.add(types, layout, (member, at), room)
                    },
                );
            }
        };
        self.leaves.push(Leaf { offset, class, width, count, is_vector: types.lanes(ty).is_some() });
        Some(())
    }

    /// The leaf of each scalar.
    pub fn scalars(&self) -> impl Iterator<Item = Leaf> {
        self.leaves.iter().flat_map(|&leaf| std::iter::repeat_n(leaf, leaf.count as usize))
    }

    /// Writes a value as `store` does, into `size` bytes. Padding is left alone.
    pub fn store(&self, value: &[BigUint], bytes: &mut [u8]) {
        let mut scalars = value.iter();
        for leaf in &self.leaves {
            let placed = (0..leaf.count).zip(&mut scalars).map(|(lane, scalar)| scalar << (lane * leaf.width));
            let source = placed.sum::<BigUint>().to_bytes_le().into_iter().chain(std::iter::repeat(0));
            let target = bytes.iter_mut().skip(leaf.offset as usize).take(leaf.bytes());
            target.zip(source).for_each(|(target, byte)| *target = byte);
        }
    }

    pub fn load(&self, bytes: &[u8]) -> Scalars {
        let lanes = |leaf: Leaf| {
            let start = leaf.offset as usize;
            let whole = BigUint::from_bytes_le(bytes.get(start..start + leaf.bytes()).unwrap_or_default());
            (0..leaf.count).map(move |lane| low_bits(&(&whole >> (lane * leaf.width)), leaf.width))
        };
        self.leaves.iter().copied().flat_map(lanes).collect()
    }
}
