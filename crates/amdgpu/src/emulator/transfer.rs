//! Loads and stores: the bytes that move between memory and registers.

use super::decode::Op;
use super::execute::Execution;
use super::integer::extend;
use super::map;
use super::memory::Address;
use super::waits::Reach;
use crate::hardware::table::{Form, HIGH, LOAD, LOW, SIGNED, STRIDED, TWO, isa};
use crate::hardware::{Chip, Generation, System};
use crate::reader::Instruction;
use whyasm_judge::{Failure, lanes_of};

impl Execution<'_, '_, '_> {
    pub fn transfer(&mut self, op: &Op) -> Result<Reach, Failure> {
        let mut reach = Reach::default();
        let (instruction, row) = (&op.instruction, op.instruction.row);
        let number = |name| instruction.number(name).unwrap_or(0);
        let (bytes, offsets) = if row.has(TWO) {
            let unit = i64::from(row.bytes / 2) * if row.has(STRIDED) { 64 } else { 1 };
            (row.bytes / 2, vec![number("offset0").wrapping_mul(unit), number("offset1").wrapping_mul(unit)])
        } else {
            (row.bytes, vec![number("offset")])
        };
        let data = if row.has(LOAD) { &instruction.results } else { &instruction.sources };
        let registers: Vec<_> = data.iter().flat_map(|operand| operand.registers()).collect();
        for lane in lanes_of(if row.form == Form::Smem { 1 } else { self.wave.exec() }) {
            // A load may overwrite its own address, so all addresses come first.
            let mut addresses = [None; 2];
            for (address, &offset) in addresses.iter_mut().zip(&offsets) {
                *address = self.address(instruction, offset, lane)?;
                address.map_or(Ok(()), |address| self.require_aligned(row.form, address, bytes))?;
            }
            match addresses[0] {
                Some(Address::Local(_)) => reach.lds = true,
                _ => reach.elsewhere = true,
            }
            for (address, registers) in addresses.into_iter().zip(registers.chunks(bytes.div_ceil(4) as usize)) {
                for (&register, index) in registers.iter().zip(0..) {
                    let (at, old) = (address.map(|address| address.plus(4 * index)), self.wave.get(register, lane));
                    if row.has(LOAD) {
                        let word = at.map_or(Ok(0), |at| self.load_word(at, bytes.min(4), index))?;
                        let word = extend(word.into(), 8 * bytes.min(4), row.has(SIGNED)) as u32;
                        let merged = match (row.has(LOW), row.has(HIGH)) {
                            (true, _) => old & 0xffff_0000 | word & 0xffff,
                            (_, true) => old & 0xffff | word << 16,
                            _ => word,
                        };
                        self.wave.set(register, lane, merged);
                    } else if let Some(at) = at {
                        let word = if row.has(HIGH) { old >> 16 } else { old };
                        self.memory.store_all(at, &word.to_le_bytes()[..bytes.min(4) as usize])?;
                    }
                }
            }
        }
        Ok(reach)
    }

    /// A lane that gets nothing from a running lane gets zero.
    pub fn permute(&mut self, instruction: &Instruction) -> Result<Reach, Failure> {
        let (exec, mut values, mut sent) = (self.wave.exec(), [0; 64], [0; 64]);
        let (pulls, offset) = (instruction.row.op == isa::DS_BPERMUTE_B32, instruction.number("offset").unwrap_or(0));
        lanes_of(exec).for_each(|lane| sent[lane] = self.wave.get(instruction.sources[0].registers().start, lane));
        for lane in lanes_of(exec) {
            let address = self.value(&instruction.address[0], lane)?.wrapping_add_signed(offset);
            let other = permuted_lane(self.chip(), lane, address);
            if pulls { values[lane] = sent[other] } else { values[other] = sent[lane] }
        }
        lanes_of(exec).for_each(|lane| self.wave.set(instruction.results[0].registers().start, lane, values[lane]));
        Ok(Reach { lds: true, elsewhere: false })
    }

    fn load_word(&self, address: Address, bytes: u32, index: u32) -> Result<u32, Failure> {
        if matches!(address, Address::Cached(at) if map::DRIVER_TABLE.contains(&at))
            && self.chip().system != System::Hsa
        {
            return Ok(map::scratch_descriptor(map::SCRATCH, self.chip().generation)[index as usize % 4]);
        }
        (0..bytes).try_fold(0, |word, byte| Ok(word | u32::from(self.memory.load(address.plus(byte))?) << (8 * byte)))
    }
}

/// The lane that an address names. From gfx10 on, that is in the same half of a wave of 64.
pub fn permuted_lane(chip: Chip, lane: usize, address: u64) -> usize {
    let reach = if chip.generation >= Generation::Gfx10 { 31 } else { 63 };
    lane & !reach | address as usize >> 2 & reach
}
