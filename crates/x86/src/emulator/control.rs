//! Jumps, calls, the stack, and instructions that move data without computing.

use super::reader::{Operand, split_size};
use super::state::{RAX, RBP, RBX, RCX, RDI, RDX, RSI, RSP};
use super::step::{Handled, Step, low, signed};
use whyasm_judge::Failure;
use whyasm_judge::cpu::{Flow, address_of, unable};

/// The most elements that one `rep` may move.
const MAX_REPEATS: u64 = 1 << 20;

/// Those that extend the accumulator's sign within it, and those that extend it into `rdx`, by the bytes that they read.
const WIDENINGS: [(&str, &str, usize); 4] =
    [("cbtw", "", 1), ("cwtl", "cwtd", 2), ("cltq", "cltd", 4), ("", "cqto", 8)];

impl Step<'_, '_, '_> {
    fn push(&mut self, value: u64) -> Result<(), Failure> {
        self.set(RSP, self.word, self.state.general[RSP].wrapping_sub(self.word as u64));
        self.space.store(self.state.general[RSP], self.word, value)
    }

    fn pop(&mut self, more: u64) -> Result<u64, Failure> {
        let top = low(self.state.general[RSP], self.word);
        self.set(RSP, self.word, top.wrapping_add(self.word as u64).wrapping_add(more));
        self.space.load(top, self.word)
    }

    fn destination(&mut self) -> Result<u64, Failure> {
        if self.instruction.is_indirect { self.get(0, self.word) } else { self.address(self.operand(0)?) }
    }

    fn string(&mut self, copies: bool, bytes: usize) -> Result<(), Failure> {
        let count = if self.instruction.repeats { low(self.state.general[RCX], self.word) } else { 1 };
        if count > MAX_REPEATS {
            return unable("it moves too much memory");
        }
        for _ in 0..count {
            let [from, to] = [RSI, RDI].map(|number| low(self.state.general[number], self.word));
            let value = if copies { self.space.load(from, bytes)? } else { self.state.general[RAX] };
            self.space.store(to, bytes, value)?;
            self.set(RDI, self.word, to.wrapping_add(bytes as u64));
            self.set(RSI, self.word, from.wrapping_add(if copies { bytes as u64 } else { 0 }));
        }
        self.state.general[RCX] *= u64::from(!self.instruction.repeats);
        Ok(())
    }

    /// `cmpxchg8b` and `cmpxchg16b`, on two halves of this size.
    fn swap_pair(&mut self, bytes: usize) -> Result<(), Failure> {
        let address = self.address(self.operand(0)?)?;
        let places = [(address, RAX, RBX), (address.wrapping_add(bytes as u64), RDX, RCX)];
        let found = [self.space.load(places[0].0, bytes)?, self.space.load(places[1].0, bytes)?];
        self.state.flags.zero = found == [RAX, RDX].map(|number| low(self.state.general[number], bytes));
        for ((address, expected, new), found) in places.into_iter().zip(found) {
            match self.state.flags.zero {
                true => self.space.store(address, bytes, self.state.general[new])?,
                false => self.set(expected, bytes, found),
            }
        }
        Ok(())
    }

    fn conditional(&mut self, name: &str, bytes: usize) -> Handled {
        let flags = self.state.flags;
        let holds = |prefix| flags.holds(name.strip_prefix(prefix)?);
        if let Some(holds) = holds("cmov") {
            let (old, new) = (self.get(0, bytes)?, self.get(1, bytes)?);
            self.give(bytes, if holds { new } else { old })?;
        } else if let Some(holds) = holds("set") {
            self.give(1, holds.into())?;
        } else if let Some(holds) = holds("j") {
            self.flow = if holds { Flow::Jump(self.destination()?) } else { Flow::Next(self.at + 1) };
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    pub fn control(&mut self, name: &str, bytes: usize) -> Handled {
        let accumulator = self.state.general[RAX];
        match name {
            "mov" | "movabs" | "movnti" => self.get(1, bytes).and_then(|value| self.give(bytes, value))?,
            "movbe" => self.get(1, bytes).and_then(|value| self.give(bytes, value.swap_bytes() >> (64 - 8 * bytes)))?,
            "lea" => {
                if let Operand::Memory(sum) = self.operand(1)? {
                    sum.base.iter().chain(&sum.index).for_each(|register| self.note_read(register));
                }
                self.address(self.operand(1)?).and_then(|address| self.give(bytes, address))?;
            }
            "xchg" => {
                let (first, second) = (self.get(0, bytes)?, self.get(1, bytes)?);
                let order =
                    if self.operand(1)?.is_memory() { [(1, first), (0, second)] } else { [(0, second), (1, first)] };
                order.into_iter().try_for_each(|(index, value)| self.write(self.operand(index)?, bytes, value))?;
            }
            "cmpxchg8b" | "cmpxchg16b" => self.swap_pair(if name == "cmpxchg8b" { 4 } else { 8 })?,
            "movs" | "stos" => self.string(name == "movs", bytes)?,
            "push" => self.get(0, self.word).and_then(|value| self.push(value))?,
            "pop" => self.pop(0).and_then(|value| self.give(self.word, value))?,
            "leave" => {
                self.state.general[RSP] = self.state.general[RBP];
                self.state.general[RBP] = self.pop(0)?;
            }
            "jmp" => self.flow = Flow::Jump(self.destination()?),
            "call" => {
                self.flow = Flow::Jump(self.destination()?);
                self.push(address_of(self.at + 1))?;
            }
            "ret" => {
                let more = if self.instruction.operands.is_empty() { 0 } else { self.get(0, 2)? };
                self.flow = Flow::Jump(self.pop(more)?);
            }
            "ud2" | "ud1" => self.flow = Flow::Trap("the processor stops"),
            "nop" | "pause" | "wait" | "mfence" | "lfence" | "sfence" | "endbr64" | "endbr32" => {}
            _ if name.starts_with("prefetch") => {}
            _ if let Some((extension @ ("movs" | "movz"), from)) = split_size(name) => {
                let value = self.get(1, from)?;
                self.give(bytes, if extension == "movs" { signed(value, from) as u64 } else { value })?;
            }
            _ if let Some(&(within, _, from)) =
                WIDENINGS.iter().find(|it| !name.is_empty() && [it.0, it.1].contains(&name)) =>
            {
                let extended = signed(accumulator, from);
                if name == within {
                    self.set(RAX, 2 * from, extended as u64)
                } else {
                    self.set(RDX, from, (extended >> 63) as u64)
                }
            }
            _ => return self.conditional(name, bytes),
        }
        Ok(true)
    }
}
