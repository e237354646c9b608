//! Sizes, alignments and field offsets of types, in bytes, under a target's data layout.

use crate::{Type, TypeId, Types};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// What holds where a data layout string is silent.
const DEFAULTS: &str = "p:64:64-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:0:64";

/// Sizes that overflow stop at `u64::MAX`. A type without a size has size 0 and alignment 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    /// The address space of `alloca`.
    pub stack_space: u32,
    /// Width in bits and alignment, by address space.
    pointers: BTreeMap<u32, (u32, Alignment)>,
    /// This and the next two go by width in bits.
    integers: BTreeMap<u64, Alignment>,
    floats: BTreeMap<u64, Alignment>,
    vectors: BTreeMap<u64, Alignment>,
    aggregates: Alignment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Alignment {
    required: u64,
    preferred: u64,
}

impl Alignment {
    const BYTE: Self = Self { required: 1, preferred: 1 };

    /// From the `required[:preferred]` fields of an entry, which count bits.
    fn from_fields(fields: &[u32]) -> Option<Self> {
        let bytes = |bits: &u32| u64::from(bits / 8).next_power_of_two();
        let required = bytes(fields.first()?);
        Some(Self { required, preferred: fields.get(1).map_or(required, bytes).max(required) })
    }

    fn natural(bits: u64) -> Self {
        let bytes = bits.div_ceil(8).next_power_of_two();
        Self { required: bytes, preferred: bytes }
    }
}

#[derive(Clone, Copy)]
struct Extent {
    store_size: u64,
    alignment: Alignment,
}

impl Extent {
    fn alloc_size(self) -> u64 {
        round_up(self.store_size, self.alignment.required)
    }
}

fn round_up(size: u64, alignment: u64) -> u64 {
    size.checked_next_multiple_of(alignment).unwrap_or(u64::MAX)
}

impl DataLayout {
    /// Reads a data layout string. Entries that are malformed, or say nothing about sizes, are passed over.
    pub fn parse(spec: &str) -> DataLayout {
        let mut layout = DataLayout {
            pointers: BTreeMap::new(),
            integers: BTreeMap::new(),
            floats: BTreeMap::new(),
            vectors: BTreeMap::new(),
            aggregates: Alignment::BYTE,
            stack_space: 0,
        };
        for entry in DEFAULTS.split('-').chain(spec.split('-')) {
            layout.read_entry(entry);
        }
        layout
    }

    fn read_entry(&mut self, entry: &str) -> Option<()> {
        let (letter, fields) = entry.split_at_checked(1)?;
        if letter == "A" {
            self.stack_space = fields.parse().ok()?;
        }
        let (key, fields) = fields.split_once(':')?;
        let key: u32 = if key.is_empty() { 0 } else { key.parse().ok()? };
        let fields: &[u32] = &fields.split(':').map(|field| field.parse().ok()).collect::<Option<Vec<_>>>()?;
        let table = match letter {
            "i" => &mut self.integers,
            "f" => &mut self.floats,
            "v" => &mut self.vectors,
            "a" => {
                self.aggregates = Alignment::from_fields(fields)?;
                return Some(());
            }
            "p" => {
                let (&bits, fields) = fields.split_first()?;
                self.pointers.insert(key, (bits, Alignment::from_fields(fields)?));
                return Some(());
            }
            _ => return None,
        };
        table.insert(key.into(), Alignment::from_fields(fields)?);
        Some(())
    }

    pub fn pointer_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).0
    }

    /// The bytes that a store of this type may write.
    pub fn store_size(&self, types: &Types, ty: TypeId) -> u64 {
        Measurer::new(self, types).extent(ty).store_size
    }

    /// The distance between neighbours in an array.
    pub fn alloc_size(&self, types: &Types, ty: TypeId) -> u64 {
        Measurer::new(self, types).extent(ty).alloc_size()
    }

    /// The alignment that the ABI requires.
    pub fn align_of(&self, types: &Types, ty: TypeId) -> u64 {
        Measurer::new(self, types).extent(ty).alignment.required
    }

    /// The alignment of a global or `alloca` that states none.
    pub fn preferred_align_of(&self, types: &Types, ty: TypeId) -> u64 {
        Measurer::new(self, types).extent(ty).alignment.preferred
    }

    /// Where a struct's field, or an array's or vector's element, starts.
    pub fn field_offset(&self, types: &Types, ty: TypeId, index: usize) -> u64 {
        let mut measurer = Measurer::new(self, types);
        match &types[ty] {
            Type::Struct { fields, packed } => {
                let mut last = 0;
                measurer.place_fields(&fields[..fields.len().min(index.saturating_add(1))], *packed, |at| last = at);
                last
            }
            Type::Array { element, .. } => measurer.extent(*element).alloc_size().saturating_mul(index as u64),
            Type::Vector { element, .. } => measurer.scalar_bits(*element).saturating_mul(index as u64) / 8,
            _ => 0,
        }
    }

    /// Where every field of a struct starts, for the price of one `field_offset`. Empty for other types.
    pub fn field_offsets(&self, types: &Types, ty: TypeId) -> Vec<u64> {
        let mut offsets = Vec::new();
        if let Type::Struct { fields, packed } = &types[ty] {
            Measurer::new(self, types).place_fields(fields, *packed, |at| offsets.push(at));
        }
        offsets
    }

    fn pointer(&self, address_space: u32) -> (u32, Alignment) {
        *self.pointers.get(&address_space).unwrap_or_else(|| &self.pointers[&0])
    }
}

/// Answers one question. It remembers the structs it has met, since one may be reached along many paths.
struct Measurer<'a> {
    layout: &'a DataLayout,
    types: &'a Types,
    structs: FxHashMap<TypeId, Extent>,
}

impl<'a> Measurer<'a> {
    fn new(layout: &'a DataLayout, types: &'a Types) -> Self {
        Self { layout, types, structs: FxHashMap::default() }
    }

    fn scalar_bits(&self, ty: TypeId) -> u64 {
        u64::from(match self.types[ty] {
            Type::Int(bits) => bits,
            Type::Float(kind) => kind.bits(),
            Type::Ptr { address_space } => self.layout.pointer_bits(address_space),
            _ => 0,
        })
    }

    fn extent(&mut self, ty: TypeId) -> Extent {
        let (layout, types) = (self.layout, self.types);
        let bits = self.scalar_bits(types.scalar(ty)) * u64::from(types.lanes(ty).unwrap_or(1));
        let listed = |table: &BTreeMap<u64, Alignment>| table.get(&bits).copied().unwrap_or(Alignment::natural(bits));
        let alignment = match &types[ty] {
            // An unlisted width goes with the next wider one, or else the widest.
            Type::Int(_) => {
                let entry = layout.integers.range(bits..).next().or(layout.integers.last_key_value());
                entry.map_or(Alignment::BYTE, |(_, alignment)| *alignment)
            }
            Type::Float(_) => listed(&layout.floats),
            Type::Vector { .. } => listed(&layout.vectors),
            Type::Ptr { address_space } => layout.pointer(*address_space).1,
            Type::Array { length, element } => {
                let element = self.extent(*element);
                return Extent { store_size: element.alloc_size().saturating_mul(*length), ..element };
            }
            Type::Struct { fields, packed } if types.is_sized(ty) => return self.struct_extent(ty, fields, *packed),
            _ => Alignment::BYTE,
        };
        Extent { store_size: bits.div_ceil(8), alignment }
    }

    fn struct_extent(&mut self, ty: TypeId, fields: &[TypeId], packed: bool) -> Extent {
        if let Some(&known) = self.structs.get(&ty) {
            return known;
        }
        let (end, strictest) = self.place_fields(fields, packed, |_| {});
        let floor = self.layout.aggregates;
        let required = if packed { 1 } else { strictest.max(floor.required) };
        let alignment = Alignment { required, preferred: strictest.max(floor.preferred) };
        let extent = Extent { store_size: round_up(end, strictest), alignment };
        self.structs.insert(ty, extent);
        extent
    }

    /// Reports each field's offset, and returns the end of the last field and the strictest alignment.
    fn place_fields(&mut self, fields: &[TypeId], packed: bool, mut placed: impl FnMut(u64)) -> (u64, u64) {
        let (mut end, mut strictest) = (0, 1);
        for &field in fields {
            let extent = self.extent(field);
            let alignment = if packed { 1 } else { extent.alignment.required };
            let offset = round_up(end, alignment);
            placed(offset);
            end = offset.saturating_add(extent.alloc_size());
            strictest = strictest.max(alignment);
        }
        (end, strictest)
    }
}
