//! The memory behind pointer parameters, as arrays that can be named, read and typed.

use crate::notation::write_scalar;
use crate::{Class, Leaf};
use std::collections::BTreeSet;
use std::ops::Range;
use whyasm_ir::interpreter::{BigUint, Memory, View};
use whyasm_ir::{Symbol, SymbolKind};

/// An address so far past a variable's start is still called by its name.
const MAX_NAMED_OFFSET: u64 = 1 << 20;

/// Elements by index, in rising order. All others are zero.
pub type Elements = Vec<(i64, BigUint)>;

#[derive(Clone)]
pub struct Array {
    pub param: usize,
    /// With its `%`.
    pub name: String,
    /// Where element 0 is, in address space 0.
    pub address: u64,
    pub object: Range<u64>,
    pub leaf: Leaf,
}

impl Array {
    pub fn element_bytes(&self) -> u64 {
        u64::from(self.leaf.width / 8)
    }

    pub fn index_of(&self, address: u64) -> i64 {
        (address.wrapping_sub(self.address) as i64).div_euclid(self.element_bytes() as i64)
    }

    pub fn address_of(&self, index: i64) -> u64 {
        self.address.wrapping_add((index as u64).wrapping_mul(self.element_bytes()))
    }

    pub fn bytes<T>(&self, index: i64, byte: impl Fn(u64) -> Option<T>) -> Option<Vec<T>> {
        (0..self.element_bytes()).map(|offset| byte(self.address_of(index).wrapping_add(offset))).collect()
    }

    pub fn element(&self, index: i64, byte: impl Fn(u64) -> Option<u8>) -> Option<BigUint> {
        self.bytes(index, byte).map(|bytes| BigUint::from_bytes_le(&bytes))
    }

    pub fn elements(&self, memory: &Memory, indices: impl IntoIterator<Item = i64>) -> Elements {
        let element = |index| Some((index, self.element(index, |at| Some(memory.peek(0, at)?.0.value))?));
        indices.into_iter().filter_map(element).collect()
    }
}

/// What the addresses of one trial are called.
#[derive(Default)]
pub struct Places<'a> {
    pub arrays: Vec<Array>,
    pub symbols: &'a [(&'a Symbol, u64)],
    pub views: &'a [(u32, View)],
}

impl Places<'_> {
    /// Of pointers into one object, the nearest below the address.
    pub fn array_at(&self, address: u64) -> Option<&Array> {
        let arrays = self.arrays.iter().filter(|array| array.object.contains(&address));
        arrays.min_by_key(|array| address.wrapping_sub(array.address))
    }

    /// Where an array lies in the object of another that starts before it, as that would be typed.
    pub fn within_another(&self, array: &Array) -> Option<String> {
        let first =
            self.arrays.iter().filter(|other| other.object == array.object).min_by_key(|other| other.address)?;
        (first.param != array.param).then(|| match array.address - first.address {
            0 => first.name.clone(),
            bytes => format!("{} + {bytes}", first.name),
        })
    }

    /// The first so many of an array's elements that lie in these ranges.
    pub fn indices(&self, array: &Array, ranges: impl Iterator<Item = Range<u64>>, most: usize) -> BTreeSet<i64> {
        let is_own = |range: &Range<u64>| self.array_at(range.start).is_some_and(|owner| owner.param == array.param);
        let mut indices = BTreeSet::new();
        for range in ranges.filter(|range| !range.is_empty() && is_own(range)) {
            indices.extend((array.index_of(range.start)..=array.index_of(range.end - 1)).take(most));
            while indices.len() > most {
                indices.pop_last();
            }
        }
        indices
    }

    /// As a pointer is typed: `%p + 8`, `@table`, or a number.
    pub fn pointer(&self, address: u64) -> String {
        let is_near = |(symbol, start): &&(&Symbol, u64)| match symbol.kind {
            SymbolKind::Variable { .. } => address.wrapping_sub(*start) < MAX_NAMED_OFFSET,
            _ => address == *start,
        };
        let symbol = || self.symbols.iter().rfind(is_near).map(|(symbol, start)| (format!("@{}", symbol.name), *start));
        match self.array_at(address).map(|array| (array.name.clone(), array.address)).or_else(symbol) {
            Some((name, start)) if start == address => name,
            Some((name, start)) if start < address => format!("{name} + {}", address - start),
            Some((name, start)) => format!("{name} - {}", start - address),
            None if address == 0 => "null".to_owned(),
            None => format!("{address:#x}"),
        }
    }

    pub fn scalar(&self, leaf: Leaf, bits: &BigUint) -> String {
        let (Class::Pointer(space), Ok(address)) = (leaf.class, u64::try_from(bits)) else {
            return write_scalar(leaf, bits);
        };
        match self.views.iter().find(|view| view.0 == space).map_or(0, |view| view.1.base) {
            0 => self.pointer(address),
            base if self.array_at(base.wrapping_add(address)).is_some() => self.pointer(base.wrapping_add(address)),
            _ => write_scalar(leaf, bits),
        }
    }
}
