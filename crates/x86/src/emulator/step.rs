//! One instruction as it runs: its operands, and the group that knows it.

use super::reader::{Address, Instruction, Operand};
use super::state::{State, general_name, half_name};
use whyasm_judge::cpu::{Flow, Space, THREAD_POINTER, address_of, unable};
use whyasm_judge::{Failure, scramble};

/// Whether a group knew the instruction, and so has run it.
pub type Handled = Result<bool, Failure>;

pub struct Step<'s, 'a, 'm> {
    pub instruction: &'s Instruction<'s>,
    pub state: &'s mut State,
    pub space: &'s mut Space<'a, 'm>,
    /// The statement's number.
    pub at: usize,
    /// The bytes of an address.
    pub word: usize,
    pub flow: Flow,
}

pub fn low(value: u64, bytes: usize) -> u64 {
    value & u64::MAX >> (64 - 8 * bytes)
}

pub fn signed(value: u64, bytes: usize) -> i64 {
    (value << (64 - 8 * bytes)) as i64 >> (64 - 8 * bytes)
}

impl<'s> Step<'s, '_, '_> {
    pub fn run(mut self) -> Result<Flow, Failure> {
        let Instruction { mnemonic, operands, bytes, .. } = self.instruction;
        let is_known =
            if mnemonic.starts_with('v') || mnemonic.starts_with("cvt") || operands.iter().any(Operand::is_vector) {
                self.vector_instruction()?
            } else if mnemonic.starts_with('f') {
                self.x87()?
            } else {
                self.control(mnemonic, *bytes)? || self.special(mnemonic, *bytes)? || self.integer(mnemonic, *bytes)?
            };
        if is_known { Ok(self.flow) } else { unable(format!("the emulator lacks `{mnemonic}`")) }
    }

    pub fn operand(&self, index: usize) -> Result<&'s Operand<'s>, Failure> {
        self.instruction.operands.get(index).map_or_else(|| unable("it has too few operands"), Ok)
    }

    /// `index` is the value of its index register, which may be a vector's lane.
    pub fn indexed(&mut self, address: &Address, index: u64) -> Result<u64, Failure> {
        let base = address.base.as_ref().map_or(Ok(0), |base| self.read(base, 8))?;
        let displacement = self.space.resolve(&address.displacement, address_of(self.at))?;
        let sum = displacement.wrapping_add(base).wrapping_add(index.wrapping_mul(address.scale));
        let registers = address.base.iter().chain(&address.index).filter_map(Operand::bytes);
        let start = if address.is_per_thread { THREAD_POINTER } else { 0 };
        Ok(low(low(sum, registers.fold(self.word, usize::min)).wrapping_add(start), self.word))
    }

    pub fn address(&mut self, operand: &Operand) -> Result<u64, Failure> {
        let Operand::Memory(address) = operand else { return unable("an operand is of the wrong kind") };
        let index = address.index.as_ref().map_or(Ok(0), |index| self.read(index, 8))?;
        self.indexed(address, index)
    }

    /// Takes at most 8 bytes.
    pub fn read(&mut self, operand: &Operand, bytes: usize) -> Result<u64, Failure> {
        let value = match operand {
            &Operand::General { number, bytes } => low(self.state.general[number], bytes),
            &Operand::HighByte(number) => low(self.state.general[number] >> 8, 1),
            &Operand::Vector { number, .. } => self.state.vectors[number].lane(8, 0),
            Operand::Immediate(value) => self.space.resolve(value, address_of(self.at))?,
            // The thread's own block holds its address, and the stack protector's secret.
            Operand::Memory(place)
                if place.is_per_thread && place.displacement.is_constant() && place.base.is_none() =>
            {
                (place.displacement.constant as u64).wrapping_mul(scramble(0)).wrapping_add(THREAD_POINTER)
            }
            _ => {
                let address = self.address(operand)?;
                self.space.load(address, bytes)?
            }
        };
        Ok(low(value, bytes))
    }

    pub fn set(&mut self, number: usize, bytes: usize, value: u64) {
        let kept = if bytes < 4 { self.state.general[number] >> (8 * bytes) << (8 * bytes) } else { 0 };
        self.state.general[number] = kept | low(value, bytes);
        self.space.ram.writes(|| general_name(number, self.word));
    }

    /// A register is written at its own size.
    pub fn write(&mut self, operand: &Operand, bytes: usize, value: u64) -> Result<(), Failure> {
        match *operand {
            Operand::General { number, bytes: own } => self.set(number, own, low(value, bytes)),
            Operand::HighByte(number) => self.set(number, 2, low(self.state.general[number], 1) | value << 8),
            _ => {
                let address = self.address(operand)?;
                self.space.store(address, bytes, value)?;
            }
        }
        Ok(())
    }

    pub fn get(&mut self, index: usize, bytes: usize) -> Result<u64, Failure> {
        self.note_read(self.operand(index)?);
        self.read(self.operand(index)?, bytes)
    }

    /// For the trail of a wrong value, which does not lead into addresses.
    pub fn note_read(&mut self, operand: &Operand) {
        let ram = &mut *self.space.ram;
        match *operand {
            Operand::General { number, .. } | Operand::HighByte(number) => {
                ram.reads(|| general_name(number, self.word))
            }
            Operand::Vector { number, bytes } => (0..bytes / 16).for_each(|half| ram.reads(|| half_name(number, half))),
            _ => {}
        }
    }

    /// `sub` and `xor` compare too, if a branch or the like is next to read their flags.
    pub fn compares(&mut self, name: &str, left: u64, right: u64, bytes: usize) {
        let next = self.space.image.statements.get(self.at + 1).map_or("", |statement| statement.text);
        if matches!(name, "cmp" | "test") || ["j", "set", "cmov"].iter().any(|start| next.starts_with(start)) {
            self.space.ram.path.compare(left, right, 8 * bytes as u32);
        }
    }

    /// Writes the destination.
    pub fn give(&mut self, bytes: usize, value: u64) -> Result<(), Failure> {
        self.write(self.operand(0)?, bytes, value)
    }
}
