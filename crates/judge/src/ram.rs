//! The memory that machine code sees: the interpreter's, as it was before the call, and what has been stored since.

use crate::{Edits, Path, Recorder, scramble};
use rustc_hash::FxHashMap;
use whyasm_ir::interpreter::Memory;

pub struct Ram<'a> {
    pub(crate) initial: &'a Memory,
    edits: Option<&'a Edits>,
    stored: FxHashMap<u64, u8>,
    pub(crate) recorder: Option<Recorder>,
    pub path: Path,
}

impl<'a> Ram<'a> {
    pub(crate) fn new(initial: &'a Memory) -> Self {
        Self { initial, edits: None, stored: FxHashMap::default(), recorder: None, path: Path::default() }
    }

    pub(crate) fn with_edits(self, edits: &'a Edits) -> Self {
        Self { edits: Some(edits).filter(|edits| !edits.is_empty()), ..self }
    }

    /// Present while the run's steps are being kept.
    pub fn recorder(&mut self) -> Option<&mut Recorder> {
        self.recorder.as_mut().filter(|recorder| !recorder.is_cut)
    }

    pub fn is_recording(&self) -> bool {
        self.recorder.as_ref().is_some_and(|recorder| !recorder.is_cut)
    }

    /// The running instruction computes with a register, which is named as its reading is.
    pub fn reads(&mut self, register: impl FnOnce() -> String) {
        if let Some(recorder) = self.recorder() {
            recorder.flow.reads(&register(), false);
        }
    }

    pub fn writes(&mut self, register: impl FnOnce() -> String) {
        if let Some(recorder) = self.recorder() {
            recorder.writes(register());
        }
    }

    /// Replaces what the running instruction is taken to have read.
    pub fn swap_sources(&mut self, sources: Vec<usize>) -> Vec<usize> {
        self.recorder().map_or(Vec::new(), |recorder| recorder.flow.swap_sources(sources))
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

    pub(crate) fn stored(&self) -> impl Iterator<Item = (u64, u8)> {
        self.stored.iter().map(|(&address, &byte)| (address, byte))
    }
}
