//! Where the assembly gives a variable of the IR other bytes than the IR does.

use super::data::{Content, Piece};
use super::{Expression, Image, Space, map};
use crate::{Edits, Ram, scramble};
use whyasm_ir::interpreter::Memory;
use whyasm_ir::{Symbol, SymbolKind};

/// Of a run of equal bytes, so many are compared at each end.
const COMPARED_BYTES: u64 = 1 << 14;

/// The most that are noted of one variable's bytes.
const MAX_EDITS: usize = 1 << 16;

impl Image<'_> {
    /// `memory` holds the IR's variables, at the addresses of `symbols`.
    pub fn edits(&self, symbols: &[(&Symbol, u64)], memory: &Memory) -> Edits {
        let (mut edits, mut ram) = (Edits::default(), Ram::new(memory));
        let mut space = Space::new(self, symbols, &mut ram, map::STACK_TOP_32, 0);
        for &(symbol, address) in symbols {
            // Darwin's label of a thread-local is that of its descriptor.
            let has_bytes = matches!(symbol.kind, SymbolKind::Variable { initializer: Some(_), .. })
                && !(symbol.thread_local.is_some() && self.is_darwin);
            let first = self.spellings(&symbol.name).find_map(|name| self.variables.get(name.as_str()));
            if let Some(&first) = first.filter(|_| has_bytes) {
                compare(&self.data.pieces[first..], address, memory, &mut space, &mut edits);
            }
        }
        edits
    }
}

/// Goes on to the end of the variable, as the machine would read on into whatever follows.
fn compare(pieces: &[Piece], mut start: u64, memory: &Memory, space: &mut Space, edits: &mut Edits) {
    let mut note = |address, actual: u8| {
        let (byte, _) = memory.peek(0, address)?;
        // Only the assembly knows what the IR leaves open, such as the addresses in a table of labels.
        edits.extend((byte.value != actual || byte.unknown != 0).then_some((address, actual)));
        Some(())
    };
    for piece in pieces {
        let pointer;
        let bytes: &[u8] = match &piece.content {
            Content::Bytes(bytes) | Content::Text(bytes) => bytes,
            Content::Value(value) => {
                pointer = pointer_to(value, start, space).map(u64::to_le_bytes);
                pointer.as_ref().map_or(&[], |bytes| bytes)
            }
            Content::Unreadable => return,
        };
        let head = piece.length.min(COMPARED_BYTES.max(bytes.len() as u64));
        let tail = piece.length.saturating_sub(COMPARED_BYTES).max(head)..piece.length;
        for offset in (0..head).chain(tail).filter(|_| !bytes.is_empty()) {
            if note(start.saturating_add(offset), bytes[(offset % bytes.len() as u64) as usize]).is_none() {
                return;
            }
        }
        start = start.saturating_add(piece.length);
        if memory.peek(0, start).is_none() {
            return;
        }
    }
    _ = (start..).take(MAX_EDITS).try_for_each(|address| note(address, scramble(address) as u8));
}

/// Absent if the IR's pointer stands in: the assembly's is to data that has no name in the IR, or is not known.
fn pointer_to(value: &Expression, here: u64, space: &mut Space) -> Option<u64> {
    for term in &value.terms {
        let target = space.resolve(&Expression { constant: 0, terms: vec![term.positive()] }, here).ok()?;
        (target >= map::CODE && matches!(term.relocation, "" | "PLT")).then_some(())?;
    }
    space.resolve(value, here).ok()
}
