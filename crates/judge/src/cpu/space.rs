//! The addresses that code can reach: the IR's objects, the stack, and the assembly's own data.

use super::data::Content;
use super::expression::{Expression, Term};
use super::{Image, little_endian, map, runtime, unable, wrong};
use crate::{Failure, Ram, scramble};
use whyasm_ir::{Linkage, Symbol};

/// An alias may name another, but not itself.
const MAX_ALIASES: u32 = 8;

/// x86's. Thread-locals lie below it.
pub const THREAD_POINTER: u64 = map::SYMBOLS.end;

/// Where the statement of this number lies.
pub fn address_of(statement: usize) -> u64 {
    map::CODE + statement as u64
}

pub struct Space<'a, 'r> {
    pub image: &'a Image<'a>,
    pub(super) symbols: &'a [(&'a Symbol, u64)],
    pub ram: &'a mut Ram<'r>,
    seed: u64,
    top: u64,
    /// From the top down, as far as it has been written.
    stack: Vec<u8>,
    /// The part of the stack that belongs to the caller.
    pub(super) guarded: std::ops::Range<u64>,
    /// The entries of the offset table, made as they are named.
    offsets: Vec<u64>,
    /// How many times memory has been written.
    pub(super) changes: u64,
}

impl<'a, 'r> Space<'a, 'r> {
    pub(super) fn new(
        image: &'a Image<'a>,
        symbols: &'a [(&'a Symbol, u64)],
        ram: &'a mut Ram<'r>,
        top: u64,
        seed: u64,
    ) -> Self {
        Self { image, symbols, ram, seed, top, stack: Vec::new(), guarded: 0..0, offsets: Vec::new(), changes: 0 }
    }

    /// How far below the top of the stack a byte lies.
    fn depth(&self, address: u64) -> Option<usize> {
        (self.top - 1).checked_sub(address).filter(|&depth| depth < map::STACK_BYTES).map(|depth| depth as usize)
    }

    fn is_below_stack(&self, address: u64) -> bool {
        (self.top - 16 * map::STACK_BYTES..self.top).contains(&address)
    }

    fn garbage(&self, address: u64) -> u8 {
        scramble(address ^ self.seed) as u8
    }

    fn byte(&mut self, address: u64) -> Result<u8, Failure> {
        if let Some(depth) = self.depth(address) {
            return Ok(self.stack.get(depth).copied().unwrap_or_else(|| self.garbage(address)));
        }
        let (image, entry) =
            (self.image, usize::try_from(address.wrapping_sub(map::OFFSET_TABLE)).unwrap_or(usize::MAX));
        if let Some(piece) = image.data.piece_at(address) {
            let offset = (address - piece.address) as usize;
            return match &piece.content {
                Content::Bytes(bytes) | Content::Text(bytes) => Ok(bytes[offset % bytes.len()]),
                Content::Value(value) => Ok(self.resolve(value, piece.address)?.to_le_bytes()[offset]),
                Content::Unreadable => unable("it reads data whose directive the emulator cannot read"),
            };
        } else if image.statement_at(address).is_some() {
            return unable("it reads from a label whose data is not in the text");
        }
        let found = self.offsets.get(entry / 8).map(|value| value.to_le_bytes()[entry % 8]);
        match found.or_else(|| self.ram.load(address)) {
            Some(byte) => Ok(byte),
            // An aligned load may reach past the end of a variable, since it stays in its page.
            None if (map::DATA..map::SYMBOLS.end).contains(&address) => Ok(self.garbage(address)),
            None if self.is_below_stack(address) => unable("it needs too much stack"),
            None => wrong(format!("it reads {address:#x}, where nothing is")),
        }
    }

    pub fn read(&mut self, address: u64, bytes: &mut [u8]) -> Result<(), Failure> {
        for (byte, index) in bytes.iter_mut().zip(0..) {
            *byte = self.byte(address.wrapping_add(index))?;
            self.ram.recorder().into_iter().for_each(|recorder| recorder.flow.loads(address.wrapping_add(index)));
        }
        Ok(())
    }

    pub fn write(&mut self, start: u64, bytes: &[u8]) -> Result<(), Failure> {
        self.changes += 1;
        for (&byte, index) in bytes.iter().zip(0..) {
            let address = start.wrapping_add(index);
            match self.depth(address) {
                Some(_) if self.guarded.contains(&address) => return wrong("it writes into its caller's frame"),
                Some(depth) => {
                    while self.stack.len() <= depth {
                        self.stack.push(self.garbage(self.top - 1 - self.stack.len() as u64));
                    }
                    self.stack[depth] = byte;
                    self.ram.record("stack", address, byte);
                }
                None if self.ram.store(address, byte).is_some() => {}
                // Where only words are atomic, the bytes after a short variable are written back as they were.
                None if byte == self.garbage(address) && self.ram.load(address & !3).is_some() => {}
                None if self.is_below_stack(address) => return unable("it needs too much stack"),
                None if self.image.data.piece_at(address).is_some() => {
                    return unable("it writes to data that has no name in the IR");
                }
                None => return wrong(format!("it writes {address:#x}, where nothing may be written")),
            }
        }
        if self.ram.is_full() { unable("it writes too much memory") } else { Ok(()) }
    }

    /// Fills a part of the stack with garbage, as a callee may. It is no part of a step.
    pub(super) fn spoil(&mut self, start: u64, length: u64, seed: u64) -> Result<(), Failure> {
        let garbage: Vec<u8> = (0..length).map(|index| scramble(seed ^ index) as u8).collect();
        let recorder = self.ram.recorder.take();
        let written = self.write(start, &garbage);
        self.ram.recorder = recorder;
        written
    }

    /// Takes at most 8 bytes.
    pub fn load(&mut self, address: u64, bytes: usize) -> Result<u64, Failure> {
        let mut buffer = [0; 8];
        self.read(address, &mut buffer[..bytes])?;
        Ok(little_endian(&buffer) as u64)
    }

    pub fn store(&mut self, address: u64, bytes: usize, value: u64) -> Result<(), Failure> {
        self.write(address, &value.to_le_bytes()[..bytes])
    }

    /// The value of an expression that stands at `here`.
    pub fn resolve(&mut self, expression: &Expression, here: u64) -> Result<u64, Failure> {
        self.sum(expression, here, MAX_ALIASES)
    }

    fn sum(&mut self, expression: &Expression, here: u64, aliases_left: u32) -> Result<u64, Failure> {
        expression.terms.iter().try_fold(expression.constant as u64, |sum, &term| {
            let value = self.term(term, here, aliases_left)?;
            Ok(if term.is_negated { sum.wrapping_sub(value) } else { sum.wrapping_add(value) })
        })
    }

    /// Hexagon's thread pointer is zero, so there a thread-local's offset is its address.
    fn term(&mut self, Term { name, relocation, .. }: Term, here: u64, aliases_left: u32) -> Result<u64, Failure> {
        let address = match name {
            "." => here,
            "_GLOBAL_OFFSET_TABLE_" => return Ok(map::OFFSET_TABLE.wrapping_sub(here)),
            _ => self.symbol(name, here, aliases_left)?,
        };
        let relocation_name = relocation.to_ascii_uppercase();
        let is_per_thread = || self.symbols.iter().any(|(symbol, at)| *at == address && symbol.thread_local.is_some());
        if matches!(&relocation_name[..], "" | "PCREL" | "GOT" | "GOTOFF" | "GOTPCREL") && is_per_thread() {
            return unable(format!("`{name}` is thread-local, and no linker takes it for an ordinary variable"));
        }
        let from_thread = address.wrapping_sub(THREAD_POINTER);
        Ok(match &relocation_name[..] {
            "" | "PLT" | "TPREL" => address,
            "TPOFF" | "NTPOFF" => from_thread,
            "GOTTPOFF" | "INDNTPOFF" => map::OFFSET_TABLE + self.entry_for(from_thread),
            "PCREL" => address.wrapping_sub(here),
            "GOTOFF" => address.wrapping_sub(map::OFFSET_TABLE),
            "GOTPCREL" | "IE" => map::OFFSET_TABLE + self.entry_for(address),
            "GOT" => self.entry_for(address),
            _ => return unable(format!("the emulator lacks the relocation `@{relocation}`")),
        })
    }

    fn entry_for(&mut self, address: u64) -> u64 {
        let known = self.offsets.iter().position(|&entry| entry == address);
        let index = known.unwrap_or(self.offsets.len());
        self.offsets.extend(known.is_none().then_some(address));
        8 * index as u64
    }

    /// Compilers name strings as they like, so one that has no name of the IR is known by its bytes.
    fn equal_string(&self, name: &str) -> Option<u64> {
        let Content::Text(bytes) = &self.image.data.pieces.get(*self.image.variables.get(name)?)?.content else {
            return None;
        };
        let is_equal = |&&(symbol, start): &&(&Symbol, u64)| {
            let mut wanted = (start..).zip(bytes.iter().copied().map(Some).chain([None]));
            symbol.unnamed_addr
                && symbol.linkage == Linkage::Private
                && wanted.all(|it| self.ram.original(it.0) == it.1)
        };
        self.symbols.iter().find(is_equal).map(|found| found.1)
    }

    fn symbol(&mut self, name: &str, here: u64, aliases_left: u32) -> Result<u64, Failure> {
        let image = self.image;
        let placed = |plain| self.symbols.iter().find(|(symbol, _)| symbol.name == plain).map(|found| found.1);
        let of_runtime = |plain| runtime::number(plain).map(|number| map::RUNTIME + 4 * number as u64);
        let found = (image.plain_names(name).find_map(placed))
            .or_else(|| self.equal_string(name))
            .or_else(|| image.labels.get(name).copied());
        match (found.or_else(|| image.plain_names(name).find_map(of_runtime)), image.aliases.get(name)) {
            (Some(address), _) => Ok(address),
            (None, Some(value)) if aliases_left > 0 => self.sum(value, here, aliases_left - 1),
            // What lies there is garbage that stays the same for a run, as a stack protector's secret should be.
            _ if image.plain_names(name).any(|plain| plain == "__stack_chk_guard") => Ok(map::SYMBOLS.end - 8),
            _ => unable(format!("`{name}` is neither in the assembly nor in the emulator's runtime")),
        }
    }
}
