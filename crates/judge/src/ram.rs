//! The memory that machine code sees: the interpreter's, as it was before the call, and what has been stored since.

use crate::scramble;
use rustc_hash::FxHashMap;
use whyasm_ir::interpreter::Memory;

pub struct Ram<'a> {
    initial: &'a Memory,
    stored: FxHashMap<u64, u8>,
}

impl<'a> Ram<'a> {
    pub(crate) fn new(initial: &'a Memory) -> Self {
        Self { initial, stored: FxHashMap::default() }
    }

    /// A byte as it was before the call; absent if no object holds it.
    pub fn original(&self, address: u64) -> Option<u8> {
        let (byte, _) = self.initial.peek(0, address)?;
        Some(byte.value & !byte.unknown | scramble(address) as u8 & byte.unknown)
    }

    pub fn load(&self, address: u64) -> Option<u8> {
        self.stored.get(&address).copied().or_else(|| self.original(address))
    }

    /// Absent if no writable object holds the address.
    pub fn store(&mut self, address: u64, byte: u8) -> Option<()> {
        self.initial.peek(0, address).filter(|&(_, writable)| writable)?;
        self.stored.insert(address, byte);
        Some(())
    }

    /// Whether so much has been stored that the run should be given up.
    pub fn is_full(&self) -> bool {
        self.stored.len() > 1 << 22
    }

    /// In order of address.
    pub(crate) fn stored(&self) -> Vec<(u64, u8)> {
        let mut stored: Vec<_> = self.stored.iter().map(|(&address, &byte)| (address, byte)).collect();
        stored.sort_unstable();
        stored
    }
}
