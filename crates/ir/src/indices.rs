//! What each index of a `getelementptr` adds to its address.

use crate::{DataLayout, Type, TypeId, Types};

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexStep {
    /// The index names a field, which starts here.
    Field(u64),
    /// The index counts elements of this size.
    Stride(u64),
}

pub struct IndexWalk<'a> {
    layout: &'a DataLayout,
    types: &'a Types,
    reached: TypeId,
    /// The first index counts whole values of the source type.
    is_first: bool,
}

impl<'a> IndexWalk<'a> {
    pub fn new(layout: &'a DataLayout, types: &'a Types, source: TypeId) -> Self {
        Self { layout, types, reached: source, is_first: true }
    }

    /// Takes the next index of a verified instruction. Its value is asked for only if it names a field.
    pub fn step(&mut self, value: impl FnOnce() -> Option<u64>) -> IndexStep {
        match (std::mem::take(&mut self.is_first), &self.types[self.reached]) {
            (false, Type::Struct { fields, .. }) => {
                let field = value().unwrap_or(0) as usize;
                let record = std::mem::replace(&mut self.reached, fields[field]);
                return IndexStep::Field(self.layout.field_offset(self.types, record, field));
            }
            (false, &(Type::Array { element, .. } | Type::Vector { element, .. })) => self.reached = element,
            _ => {}
        }
        IndexStep::Stride(self.layout.alloc_size(self.types, self.reached))
    }
}
