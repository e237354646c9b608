//! The memory that machine code sees: the interpreter's, as it was before the call, and what has been stored since.

use crate::{Edits, Recorder, scramble};
use rustc_hash::FxHashMap;
use whyasm_ir::interpreter::Memory;

pub struct Ram<'a> {
    initial: &'a Memory,
    edits: Option<&'a Edits>,
    stored: FxHashMap<u64, u8>,
    pub(crate) recorder: Option<Recorder>,
}

impl<'a> Ram<'a> {
    pub(crate) fn new(initial: &'a Memory) -> Self {
        Self { initial, edits: None, stored: FxHashMap::default(), recorder: None }
    }

    pub(crate) fn with_edits(self, edits: &'a Edits) -> Self {
        Self { edits: Some(edits).filter(|edits| !edits.is_empty()), ..self }
    }

    /// Present while the run's steps are being kept.
    pub fn recorder(&mut self) -> Option<&mut Recorder> {
        self.recorder.as_mut().filter(|recorder| !recorder.is_cut)
    }

    /// For a store to memory that the emulator keeps itself.
    pub fn record(&mut self, area: &str, address: u64, byte: u8) {
        self.recorder().into_iter().for_each(|recorder| recorder.store(area, address, byte));
    }

    /// A byte as it was before the call; absent if no object holds it.
    pub fn original(&self, address: u64) -> Option<u8> {
        let (byte, _) = self.initial.peek(0, address)?;
        let edited = self.edits.and_then(|edits| edits.get(&address).copied());
        edited.or(Some(byte.value & !byte.unknown | scramble(address) as u8 & byte.unknown))
    }

    pub fn load(&self, address: u64) -> Option<u8> {
        self.stored.get(&address).copied().or_else(|| self.original(address))
    }

    /// Absent if no writable object holds the address.
    pub fn store(&mut self, address: u64, byte: u8) -> Option<()> {
        self.initial.peek(0, address).filter(|&(_, writable)| writable)?;
        self.stored.insert(address, byte);
        self.record("memory", address, byte);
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
